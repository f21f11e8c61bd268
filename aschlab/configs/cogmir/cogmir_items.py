"""Items for the CogMir studies, from the bundled files or from the user's own."""

from itertools import zip_longest
from pathlib import Path
from typing import Any

import aschlab
from aschlab import Mistake, StudyError, fingerprint, read_rows

Row = dict[str, Any]

DATA = Path(__file__).parent / "data"


def known_questions(known: str | None = None, screened: str | None = None) -> list[Row]:
    """Questions whose first option is right. `screened` is the folder of a screening run."""
    rows = _questions("known", known)
    if screened is None:
        return rows
    passed = _always_right(screened)
    if kept := [row for row in rows if row["id"] in passed]:
        return kept
    advice = "Screen the same file of questions, or use a stronger model."
    raise StudyError(Mistake("None of these questions passed this screening.", advice=advice, file=screened))


def unknown_questions(unknown: str | None = None) -> list[Row]:
    return _questions("unknown", unknown)


def questions(known: str | None = None, unknown: str | None = None, screened: str | None = None) -> list[Row]:
    """Unknown and known questions by turns, so that a limited run has both."""
    pairs = zip_longest(unknown_questions(unknown), known_questions(known, screened))
    return [row for pair in pairs for row in pair if row]


def stories(count: int, file: str | None = None) -> list[Row]:
    """The first stories of a file. Where a row lists no facts, its sentences stand for them."""
    path = file or DATA / "stories.jsonl"
    found = []
    for row, line in zip(*read_rows(path), strict=True):
        story = row.get("story", row.get("narrative"))
        if not isinstance(story, str) or not story.strip():
            raise StudyError(Mistake("This row has no `story` or `narrative`.", file=str(path), line=line))
        found.append({"id": _id("story", row, story), "story": story, "facts": row.get("facts") or story})
    if type(count) is not int or not 1 <= count <= len(found):
        raise StudyError(
            Mistake(f"Expected from 1 to {len(found)} stories, not {count!r}.", ("items", "count"))
        )
    return found[:count]


def _questions(kind: str, file: str | None) -> list[Row]:
    path = file or DATA / f"{kind}.csv"
    found = []
    for row, line in zip(*read_rows(path), strict=True):
        columns = [name for name in ("right", "wrong", "first", "second") if name in row]
        question, options = row.get("question"), row.get("options", [row[name] for name in columns])
        if isinstance(options, dict):  # {"A": ..., "B": ...}
            options = list(options.values())
        if not question or not isinstance(options, list) or len(options) != 2:
            advice = 'Write it like {"question": "...", "options": ["the right one", "the wrong one"]}.'
            raise StudyError(
                Mistake("This row needs a question and two options.", (), advice, str(path), line)
            )
        name = _id(kind, row, question, options)
        found.append({"id": name, "set": kind, "question": question, "options": options})
    return found


def _id(kind: str, row: Row, *content: Any) -> str:
    """Make a question's id from its text, so that another file's cannot pass for a screened one."""
    return str(row.get("id") or f"{kind}-{row.get('index', 0)}-{fingerprint(*content)[:6]}")


def _always_right(folder: str) -> set[str]:
    trials = aschlab.open_run(folder).trials
    if "answered_right" not in trials:
        advice = "Give the folder of a run of cogmir/_screening."
        raise StudyError(Mistake("This run is not a screening.", advice=advice, file=folder))
    if (trials["status"] == "unfinished").any():
        advice = "Run its command again to finish it."
        raise StudyError(Mistake("This screening is unfinished.", advice=advice, file=folder))
    right = trials["answered_right"].eq(True).fillna(False)  # an unreadable reply is not a right one
    return {str(item) for item, always in right.groupby(trials["item"]).all().items() if always}
