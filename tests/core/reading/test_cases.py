import json
from pathlib import Path

import pytest

from aschlab.core.questions import Choice, Number, Pick, Scale
from aschlab.core.reading import read


def question_of(spec):
    if "choice" in spec:
        return Choice(*spec["choice"], show=spec.get("show", "letters"))
    if "pick" in spec:
        return Pick(spec["pick"]["from"], spec["pick"]["count"])
    return Scale(*spec["scale"]) if "scale" in spec else Number(**spec["number"])


@pytest.mark.parametrize("file", ["replies.jsonl", "replies_in_prose.jsonl", "replies_unseen.jsonl"])
def test_every_stored_case_reads_as_given(file):
    """The cases are model-written. One that is `prose` may be left to a reader, but never misread."""
    rows = list(map(json.loads, Path(__file__).with_name(file).read_text("utf-8").splitlines()))
    readings = [
        read(row["reply"], question_of(row["question"]), language=row.get("language", "en")) for row in rows
    ]
    assert rows
    assert [
        (row["reply"], reading)
        for row, reading in zip(rows, readings, strict=True)
        if (reading.status, reading.value) != (row["status"], row["value"])
        and not ("prose" in row and reading.status == "unreadable")
    ] == []
