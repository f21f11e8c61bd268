"""Splits delimited text into cells, finds a table's header, and checks that every cell has a column."""

import csv
import io
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from aschlab.core.notices import notice
from aschlab.files.survey_headers import is_second_header, joined, may_be_labels, qualtrics_rows
from aschlab.files.text import MOST_BYTES, raise_all, wrong

Rows = tuple[list[dict[str, Any]], list[int]]
"""Rows, and the line on which each begins."""

MOST_TITLE_ROWS = 20

_NUMBER = re.compile(r"[-+]?[\d.,]+")
_SENTENCE = re.compile(r"^[^ ]* .*[.!]$")
_PROSE = re.compile(r"^[^ ]* .*[.?!]$")
_TOTAL = re.compile(r"(?i)((grand |sub)?totals?|sum|summe|gesamt|totale|totaal|合计|合計|итого):?")
_UNIT = re.compile(r"[-–%$€£¥]+|:?-+:?|\(.{1,12}\)|\[.{1,12}\]")


class Line(NamedTuple):
    number: int
    cells: list[str]

    @property
    def texts(self) -> list[str]:
        return [text for cell in self.cells if (text := cell.strip())]


def column_name(cell: str) -> str:
    return "_".join(
        re.sub("[\ufeff\u200b\u200e\u200f\u2060]", "", unicodedata.normalize("NFC", cell)).lower().split()
    )


def split_cells(path: Path, text: str, usual: str) -> list[Line]:
    """The lines that are not empty. `usual` is the separator of a file in which none is found."""
    csv.field_size_limit(max(csv.field_size_limit(), MOST_BYTES))
    if declared := re.match(r'(?i)"?sep=(.)"?[,;\t]*(?=\n)', text):
        text, separator = text[declared.end() :], declared[1]
    else:
        separator = _separator(text[:100_000]) or usual
    lines = _split(path, _trimmed(text, separator), separator)
    if (start := find_header(lines)) and len(lines[0].cells) == 1:
        number = lines[start].number
        rest = text.split("\n", number)[number - 1].split(separator)[1:]
        if number == lines[0].number + start and any(rest) and all(one[0] == " " for one in rest if one):
            problem = (
                "This could be a header below a title, or a cell of a single column that holds a separator."
            )
            raise wrong(path, problem, "Leave an empty line below a title, or quote the cell.", number)
    return lines


def _trimmed(text: str, separator: str) -> str:
    """Drop the spaces around each cell, but not those inside its quotes. `csv` cannot tell the two apart."""
    ends = re.escape(separator) + r"\n"
    cell = rf'[^\S{ends}]*+("(?:[^"]++|"")*+")[^\S{ends}]*+(?![^{ends}])|[^{ends}]+'
    return re.sub(cell, lambda found: found[1] or found[0].strip(), text)


def _separator(sample: str) -> str | None:
    """The separator that splits the header. Among several, CleverCSV finds the one that fits the rows."""
    splitting = []
    for one in "\t,;|":
        rows = enumerate(csv.reader(io.StringIO(sample), delimiter=one), 1)
        lines = [line for row in rows if (line := Line(*row)).texts]
        splitting += [one] if lines and lines[find_header(lines)].cells[1:] else []
    if splitting[1:]:
        import clevercsv  # slow to import

        return getattr(clevercsv.Sniffer().sniff(sample, splitting), "delimiter", None) or splitting[0]
    return next(iter(splitting), None)


def _split(path: Path, text: str, separator: str) -> list[Line]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, strict=True)
    lines, number = [], 1
    advice = 'Put quotes around the whole cell and double those inside it: """Yes,"" she said".'
    try:
        for cells in reader:
            tabs = {part.count("\t") for part in "\t".join(cells).split("\n")}
            if separator == "\t" and reader.line_num > number and tabs == {len(cells) - 1} != {0}:
                raise wrong(
                    path, "A double quote here joins lines that each look like a row.", advice, number
                )
            lines.append(Line(number, cells))
            number = reader.line_num + 1
    except csv.Error:
        raise wrong(
            path, "A cell begins with a double quote but does not end with one.", advice, number
        ) from None
    return [line for line in lines if line.texts]


def find_header(lines: Sequence[Line]) -> int:
    """The header's position: the first line, unless a title stands above it."""
    widest = 0
    for index in range(1, min(len(lines) - 1, MOST_TITLE_ROWS + 1)):
        above, line, below = lines[index - 1 : index + 2]
        widest, set_apart = max(widest, len(above.texts)), line.number > above.number + 1
        names = not _NUMBER.fullmatch(line.texts[0]) and not any(map(_SENTENCE.search, line.cells))
        numbered = len(line.texts) == 2 and lines[0].cells[:2] == ["", *lines[0].texts]  # as pandas writes
        if len(line.texts) > widest and names and not numbered:
            if widest == 1 or (set_apart and len(below.cells) == len(line.cells)):
                return index
        elif index == 1 and set_apart and len(above.cells) == len(line.cells) == 1:
            return int(len(above.cells[0].split()) > 2 and column_name(line.cells[0]).isidentifier())
    return 0


def to_rows(path: Path, lines: Sequence[Line], columns: list[str] | None, skip: int | None) -> Rows:
    """The rows below the header, less `skip` of them. With `columns`, the file has no header."""
    header, *body = [Line(0, columns), *lines] if columns else lines[find_header(lines) :] or [Line(1, [])]
    if body and not columns and skip != 0 and is_second_header(header.cells, [line.cells for line in body]):
        header, skip = Line(header.number, joined(header.cells, body[0].cells)), skip or 1
    body = body[_rows_of_labels(path, header, body) if skip is None else skip :]
    if not body:
        raise wrong(path, "The file is empty, or has a header but no row.", "Add a row.", header.number)
    names = list(map(column_name, header.cells))
    while not names[-1]:
        names.pop()
    names[0] = names[0] or ("column_1" if any(line.cells[0].strip() for line in body) else "")
    width, errors = len(names), []
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise wrong(path, f"Two columns are named {twice[0]!r}.", "Rename one.", header.number)
    if not columns and all(map(_NUMBER.fullmatch, header.texts)):
        raise wrong(
            path,
            "The first row holds numbers, not column names.",
            "Add a header or `columns`.",
            header.number,
        )
    if not columns and _PROSE.search(header.cells[0]) and any(_PROSE.search(one.cells[0]) for one in body):
        problem = f"{header.cells[0]!r} could be a column's name or the first row."
        advice = "Put a row of short names on top, or give `columns` (with `skip: 1` if this is a header)."
        raise wrong(path, problem, advice, header.number)
    for line in body:
        unnamed = [cell for n, cell in enumerate(line.cells) if cell.strip() and (n >= width or not names[n])]
        if unnamed:
            advice = "Put double quotes around a cell that holds a separator, or give the column a name."
            errors.append(
                wrong(path, f"The cell {unnamed[0][:40]!r} lies in no named column.", advice, line.number)
            )
        elif len(line.cells) < width:
            problem = f"This row has {len(line.cells)} of the {width} cells of the header."
            errors.append(
                wrong(path, problem, "Give it every cell, even empty ones, or delete it.", line.number)
            )
        elif width > 1 and (what := _describes_the_table(line, names, body)):
            errors.append(wrong(path, f"This row {what}.", "Delete it.", line.number))
    raise_all(errors)
    rows = [{name: cell for name, cell in zip(names, line.cells, strict=False) if name} for line in body]
    return rows, [line.number for line in body]


def _rows_of_labels(path: Path, header: Line, body: Sequence[Line]) -> int:
    """Count the rows under the header that describe the columns."""
    rows = [line.cells for line in body]
    if count := qualtrics_rows(header.cells, rows):
        notice(f"{path} is a Qualtrics export, so {count} row(s) under its header are skipped.")
    elif may_be_labels(rows):
        problem = "This row has words where all the others have numbers, so it may be a second header."
        advice = "Delete it or give `skip: 1`. If it is a row like the others, give `skip: 0`."
        raise wrong(path, problem, advice, body[0].number)
    return count


def _describes_the_table(line: Line, names: list[str], body: Sequence[Line]) -> str | None:
    if all(column_name(cell) == name for cell, name in zip(line.cells, names, strict=False)):
        return "repeats the header"
    if line is body[0] and all(map(_UNIT.fullmatch, line.texts)) > all(map(_UNIT.fullmatch, body[-1].texts)):
        return "holds only units or dashes"
    total = line is body[-1] and _TOTAL.fullmatch(line.texts[0]) and len(line.texts) < len(body[0].texts)
    return "looks like a total" if total and all(map(_NUMBER.fullmatch, line.texts[1:])) else None
