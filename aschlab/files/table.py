"""From a grid of text cells to rows: finds the header and checks that every cell has a column."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

from aschlab.files import limits
from aschlab.files.mistakes import Mistakes, excerpt

Rows = tuple[list[dict[str, Any]], list[int]]
"""Rows, and the line on which each begins."""

INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060"))
NUMBER = re.compile(r"[-+]?[\d.,]+")
SENTENCE = re.compile(r"^[^ ]* .*[.!]$")
TOTAL = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|totale|totaal|合计|合計|итого):?", re.IGNORECASE)
UNIT = re.compile(r"[-–%]+|:?-+:?|\(.{1,12}\)|\[.{1,12}\]")


class Line(NamedTuple):
    number: int
    cells: list[str]

    @property
    def filled(self) -> list[int]:
        return [index for index, cell in enumerate(self.cells) if cell.strip()]

    @property
    def texts(self) -> list[str]:
        return [text for cell in self.cells if (text := cell.strip())]


def column_name(cell: str) -> str:
    return "_".join(unicodedata.normalize("NFC", cell).translate(INVISIBLE).lower().split())


def find_header(lines: Sequence[Line]) -> int:
    """The header's position among lines that are not empty: the first, unless a title stands above it."""
    widest = 0
    for index in range(1, min(len(lines) - 1, limits.TITLE_ROWS + 1)):
        above, line, below = lines[index - 1 : index + 2]
        widest = max(widest, len(above.filled))
        set_apart = line.number > above.number + 1
        # A one-column table with unnamed row numbers also has one cell above two.
        numbered = lines[0].filled == [1] and line.filled == [0, 1]
        if len(line.filled) > widest and _holds_names(line) and not numbered:
            if widest == 1 or (set_apart and len(below.cells) == len(line.cells)):
                return index
        elif index == 1 and set_apart and _is_title_of_one_column(above, line):
            return index
    return 0


def _holds_names(line: Line) -> bool:
    return not NUMBER.fullmatch(line.texts[0]) and not any(map(SENTENCE.search, line.cells))


def _is_title_of_one_column(above: Line, line: Line) -> bool:
    alone = len(above.cells) == len(line.cells) == 1
    return alone and len(above.cells[0].split()) > 2 and column_name(line.cells[0]).isidentifier()


def to_rows(lines: Sequence[Line], mistakes: Mistakes, surplus_advice: str) -> Rows:
    """The rows below the header. `lines` holds no empty line."""
    if not lines:
        mistakes.raise_any()
        raise mistakes.fatal("The file is empty.", "It needs a header and at least one row.")
    header, *body = lines[find_header(lines) :]
    if not body:
        mistakes.raise_any()
        raise mistakes.fatal("There is a header but no row below it.", "Add a row.", header.number)
    columns = _columns(header, body, mistakes)
    names = [column_name(cell) for cell in header.cells[: header.filled[-1] + 1]]
    width, the_header = len(names), f"the header on line {header.number}"
    if width > 1:
        _check_margins(body, mistakes)
    rows = []
    for number, cells in body:
        if surplus := next((cell for cell in cells[width:] if cell.strip()), None):
            problem = f"The cell {excerpt(surplus)} lies beyond the last column of {the_header}."
            mistakes.add(problem, surplus_advice, number)
        elif len(cells) < width:
            problem = f"This row has {len(cells)} of the {width} cells of {the_header}."
            mistakes.add(
                problem, "Give it every cell, even empty ones, or delete it if it is a note.", number
            )
        elif width > 1 and all(column_name(cell) == name for cell, name in zip(cells, names, strict=False)):
            mistakes.add(f"This row repeats {the_header}.", "Delete it.", number)
        else:
            rows.append({name: cells[index] for name, index in columns.items()})
    mistakes.raise_any()
    return rows, [line.number for line in body]


def _columns(header: Line, body: Sequence[Line], mistakes: Mistakes) -> dict[str, int]:
    """The position of each column, by name."""
    if all(map(NUMBER.fullmatch, header.texts)):
        mistakes.add(
            "The first row holds numbers, not column names.", "Add a header above it.", header.number
        )
    columns: dict[str, int] = {}
    for index, cell in enumerate(header.cells[: header.filled[-1] + 1]):
        if name := column_name(cell):
            if name in columns:
                problem = f"Two columns are named {excerpt(name)}."
                mistakes.add(problem, "Rename one; case and spaces do not tell names apart.", header.number)
            columns[name] = index
        elif held := next((line.cells[index] for line in body if index in line.filled), None):
            if index == 0:
                columns["column_1"] = 0  # pandas and R write their row numbers under no name
            else:
                problem = f"The column that holds {excerpt(held)} has no name."
                mistakes.add(problem, "Name it. If the header takes two rows, keep one.", header.number)
    return columns


def _check_margins(body: Sequence[Line], mistakes: Mistakes) -> None:
    """Rows that describe the table would be run as items."""
    first, last = body[0], body[-1]
    if all(map(UNIT.fullmatch, first.texts)) and not all(map(UNIT.fullmatch, last.texts)):
        mistakes.add("This row holds only units or dashes.", "Delete it.", first.number)
    label, *rest = last.texts
    if TOTAL.fullmatch(label) and all(map(NUMBER.fullmatch, rest)) and len(last.filled) < len(first.filled):
        mistakes.add("This row looks like a total.", "Delete it, or fill its empty cells.", last.number)
