"""Counts the replies that the rules settle and misread, and how a model reads those that they leave.

    python benchmarks/reading.py REPLIES.jsonl... [--source NAME] [--unmarked] [--reader SPEC] [--most N]

A line has `question` (an answer type, as in a study), `reply` and its right `value`, which is null where
the reply gives none. It may have `source`, `asked` (the question's text) and `language`.
"""

import argparse
import asyncio
import json
import random
import re
from collections import Counter
from pathlib import Path
from typing import Any

from aschlab.core.answers import Reading
from aschlab.core.questions import ANSWER_TYPES, Question
from aschlab.core.reading import read

Row = dict[str, Any]


def question_of(row: Row) -> Question:
    spec = row["question"]
    kind = next(kind for kind in ANSWER_TYPES if kind in spec)
    return ANSWER_TYPES[kind].from_yaml(spec[kind], {"show": "letters", "rotate": False} | spec)


def by_rules(row: Row) -> Reading:
    language, asked = row.get("language", "en"), row.get("asked", "")
    return read(row["reply"], question_of(row), language=language, asked=asked)


def outcome(row: Row, reading: Reading | None) -> str:
    """A refusal counts as a misreading where the reply gave an answer."""
    if reading is None or reading.doubtful or reading.status not in ("valid", "refused"):
        return "left"
    return "right" if reading.value == row["value"] else "misread"


async def by_reader(rows: list[Row], spec: str) -> list[Reading | None]:
    from aschlab.agents.prompting.prompts import Prompts
    from aschlab.agents.reader import ask_reader
    from aschlab.core.journal import CallKey, MemoryJournal
    from aschlab.models.gateway.caller import Caller
    from aschlab.models.gateway.gateway import ModelGateway
    from aschlab.models.spec import ModelSpec

    gateway, model = ModelGateway(), ModelSpec(spec=spec, max_tokens=64).as_reader()
    caller = Caller(gateway, MemoryJournal(), CallKey("reading"), 0)
    try:
        return [
            await ask_reader(
                caller,
                model,
                Prompts(language=row.get("language", "en")),
                row.get("asked", "(not recorded)"),
                question_of(row),
                row["reply"],
            )
            for row in rows
        ]
    finally:
        await gateway.close()


def report(name: str, rows: list[Row], readings: list[Any], show: bool) -> None:
    counts = Counter(map(outcome, rows, readings))
    settled = (len(rows) - counts["left"]) / len(rows)
    print(f"{name}: {len(rows)} replies, {settled:.1%} settled, {counts['misread']} misread")
    for row, reading in zip(rows, readings, strict=True):
        if show and outcome(row, reading) == "misread":
            print(f"  {row['reply'][:300]!r} is {row['value']!r}, not {reading.value!r} ({reading.status})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--source", action="append", help="only the replies of this source")
    parser.add_argument("--unmarked", action="store_true", help="take the square brackets out of the replies")
    parser.add_argument("--reader", help="a model that reads what the rules leave")
    parser.add_argument("--most", type=int, default=200, help="the size of the reader's sample")
    parser.add_argument("--show", action="store_true", help="print the replies that were misread")
    given = parser.parse_args()
    rows = [json.loads(line) for file in given.files for line in file.read_text("utf-8").splitlines()]
    rows = [row for row in rows if not given.source or row.get("source") in given.source]
    if given.unmarked:
        rows = [row | {"reply": re.sub(r"[][]", "", row["reply"])} for row in rows]
    for source in sorted({row["source"] for row in rows if "source" in row}):
        part = [row for row in rows if row.get("source") == source]
        report(source, part, list(map(by_rules, part)), False)
    report("The rules", rows, list(map(by_rules, rows)), given.show)
    if given.reader:
        left = [row for row in rows if outcome(row, by_rules(row)) == "left"]
        random.Random(0).shuffle(left)
        left = left[: given.most]
        report(given.reader, left, asyncio.run(by_reader(left, given.reader)), given.show)


if __name__ == "__main__":
    main()
