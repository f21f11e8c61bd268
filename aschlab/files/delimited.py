"""CSV and TSV, with whichever separator the spreadsheet or its locale chose."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from aschlab.files import limits
from aschlab.files.mistakes import Mistakes
from aschlab.files.table import Line, Rows, find_header, to_rows
from aschlab.files.text import read_text

SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "vertical bar"}
DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*(?=\n)', re.IGNORECASE)
SAMPLE_ROWS = 200


def read_delimited(path: Path) -> Rows:
    text, mistakes = read_text(path), Mistakes(path)
    csv.field_size_limit(max(csv.field_size_limit(), limits.FILE_BYTES))
    if declared := DECLARATION.match(text):
        text, separator = text[declared.end() :], declared[1]
    else:
        separator = _separator(text, "," if path.suffix.lower() == ".csv" else "\t", mistakes)
    sample = _sample(text, separator)
    start = find_header(sample)
    spaced = bool(sample) and _is_spaced(sample[start])
    name = SEPARATORS.get(separator, "separator")
    advice = f"Put double quotes around a cell that holds a {name}, or give the column a name."
    if start and spaced and len(sample[0].cells) == 1 and sample[start].number == sample[0].number + start:
        raise mistakes.fatal(
            f"This could be a header below a title, or a cell of a single column that holds a {name}.",
            f"Leave an empty line below a title, or put double quotes around a cell that holds a {name}.",
            sample[start].number,
        )
    lines = list(_lines(text, separator, mistakes, spaced=spaced))
    if separator == "\t":
        _check_swallowed_rows(lines, mistakes)
    return to_rows(lines, mistakes, advice)


def _separator(text: str, usual: str, mistakes: Mistakes) -> str:
    """The separator that splits the header and gives most rows as many cells."""
    fits: dict[str, tuple[float, int, int]] = {}
    for separator in SEPARATORS:
        lines = _sample(text, separator)
        table = lines[find_header(lines) :]
        if table and (width := len(table[0].cells)) > 1:
            share = sum(len(line.cells) == width for line in table) / len(table)
            fits[separator] = (share, -table[0].number, width)
    if not fits:
        return usual
    best = max(fits, key=lambda separator: (*fits[separator][:2], separator == "\t", fits[separator][2]))
    rivals = [separator for separator in fits if fits[separator] == fits[best]]
    if len(rivals) > 1 and best != "\t":
        raise mistakes.fatal(
            f"The separators could be {' or '.join(f'{SEPARATORS[rival]}s' for rival in rivals)}.",
            f"Say which in a first line such as sep={best}",
            -fits[best][1],
        )
    return best


def _sample(text: str, separator: str) -> list[Line]:
    return list(islice(_lines(text[: limits.MEGABYTE], separator, Mistakes(None), spaced=False), SAMPLE_ROWS))


def _is_spaced(header: Line) -> bool:
    """Whether the file was typed with a space after each separator, which then belongs to no cell."""
    return len(header.cells) > 1 and all(cell.startswith(" ") for cell in header.cells[1:] if cell)


def _lines(text: str, separator: str, mistakes: Mistakes, *, spaced: bool) -> Iterator[Line]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=spaced, strict=True)
    while True:
        number = reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            mistakes.add(
                "A cell in this row begins with a double quote but does not end with one.",
                'Put quotes around the whole cell and double those inside it: """Yes,"" she said".',
                number,
            )
            continue
        if any(cell.strip() for cell in cells):
            yield Line(number, cells)


def _check_swallowed_rows(lines: list[Line], mistakes: Mistakes) -> None:
    """TSV is often written without quoting, so two stray quotes can join the rows between them."""
    for line in lines:
        parts = "\t".join(line.cells).split("\n")
        if len(parts) > 1 and {part.count("\t") for part in parts} == {len(line.cells) - 1} != {0}:
            mistakes.add(
                f"A double quote here joins {len(parts)} lines that each look like a row.",
                "Put quotes around the whole cell and double those inside it.",
                line.number,
            )
