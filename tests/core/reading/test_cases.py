import json
from pathlib import Path

from aschlab.core.questions import Choice, Number, Pick, Scale
from aschlab.core.reading import read


def question_of(spec):
    if "choice" in spec:
        return Choice(*spec["choice"], show=spec.get("show", "letters"))
    if "pick" in spec:
        return Pick(spec["pick"]["from"], spec["pick"]["count"])
    return Scale(*spec["scale"]) if "scale" in spec else Number(**spec["number"])


def test_every_stored_case_reads_as_given():
    lines = Path(__file__).with_name("replies.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    readings = {row["reply"]: read(row["reply"], question_of(row["question"])) for row in rows}
    assert rows
    assert {reply: (reading.status, reading.value) for reply, reading in readings.items()} == {
        row["reply"]: (row["status"], row["value"]) for row in rows
    }
