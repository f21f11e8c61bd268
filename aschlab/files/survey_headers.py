"""Recognizes the rows that survey tools put under a table's header."""

from collections.abc import Sequence

from aschlab.core.cells import number_in

Cells = Sequence[str]

_QUALTRICS = {("ResponseId", "Response ID"), ("StartDate", "Start Date"), ("V1", "ResponseID")}
_ONLY_PART = ("Response", "Open-Ended Response")  # SurveyMonkey's label under a question of one column


def qualtrics_rows(header: Cells, rows: Sequence[Cells]) -> int:
    """Count the rows that Qualtrics puts under its header: the questions' texts, and their ImportId."""
    ids = [n for n, row in enumerate(rows[:2], 1) if all("ImportId" in cell for cell in row if cell)]
    return max(ids, default=1 if rows and _QUALTRICS & {*zip(header, rows[0], strict=False)} else 0)


def is_second_header(header: Cells, rows: Sequence[Cells]) -> bool:
    """Whether the first row names the parts of questions. It alone has nothing in the column of ids."""
    first, *rest = rows
    if not (header[0] and first[0] in ("", header[0]) and rest and all(row[0] for row in rest)):
        return False
    parts = [below for above, below in zip(header, first, strict=False) if below and not above]
    return any(cell in _ONLY_PART for cell in first) or any(number_in(part) is None for part in parts)


def joined(header: Cells, second: Cells) -> list[str]:
    """Name each column by its question and its part. A question stands above its first part only."""
    names, question = [], ""
    for above, below in zip(header, [*second, *[""] * len(header)], strict=False):
        question = above or question
        names.append(f"{question} {below}" if below not in ("", above, *_ONLY_PART) else above)
    return names


def may_be_labels(rows: Sequence[Cells]) -> bool:
    """Whether the first row has no number, but a question or several phrases above columns of numbers."""
    if len(rows) < 3 or any(number_in(cell) is not None for cell in rows[0]):
        return False
    phrases = [
        first
        for first, *below in zip(*rows[:1000], strict=False)
        if " " in first and any(below) and all(number_in(cell) is not None for cell in below if cell)
    ]
    return len(phrases) > 1 or any("?" in phrase for phrase in phrases)
