"""Reads the text that a spreadsheet shows in each cell of an XLSX file."""

import datetime
import io
import re
import warnings
import zipfile
from collections import defaultdict
from decimal import Decimal
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from aschlab.files.tables import Line
from aschlab.files.text import MOST_BYTES, raise_all, read_bytes, wrong


def read_workbook(path: Path, title: str | None) -> list[Line]:
    """The lines of the sheet with this title, or else of the one visible sheet that has cells."""
    written, computed = _open(path)
    sheets = [sheet.title for sheet in written.worksheets if _filled(sheet)]
    found = [one for one in sheets if (one == title if title else written[one].sheet_state == "visible")]
    if len(found) != 1:
        raise wrong(path, f"The sheets with cells are {sheets}.", "Name the one with the rows under `sheet`.")
    sheet, errors = computed[found[0]], []
    grid: dict[int, dict[int, str]] = defaultdict(dict)
    for source in _filled(written[found[0]]):
        cell = sheet[source.coordinate]
        if cell.data_type == "e" or (cell.value is None and cell.data_type == "n"):
            what = f"the error {cell.value}" if cell.value else "a formula that was never calculated"
            errors.append(
                wrong(path, f"Cell {cell.coordinate} holds {what}.", "Correct it and save.", cell.row)
            )
        if text := _shown(cell.value, cell.number_format):
            grid[cell.row][cell.column] = text
    raise_all(errors)
    for area in sheet.merged_cells.ranges:  # a cell merged over several rows belongs to each of them
        for number in grid.keys() & range(area.min_row, area.max_row + 1):
            grid[number][area.min_col] = grid.get(area.min_row, {}).get(area.min_col, "")
    columns = sorted({column for row in grid.values() for column in row})
    lines = (
        Line(number, [row.get(column, "") for column in columns]) for number, row in sorted(grid.items())
    )
    return [line for line in lines if line.texts]


def _open(path: Path) -> list[Any]:
    data = io.BytesIO(read_bytes(path))
    try:
        if sum(part.file_size for part in zipfile.ZipFile(data).infolist()) > MOST_BYTES:
            raise ValueError(f"unpacked, it is larger than the limit of {MOST_BYTES / 1e6:g} MB")
        with warnings.catch_warnings(action="ignore"):  # about styles that it would not save
            return [openpyxl.load_workbook(data, data_only=only, keep_links=False) for only in (False, True)]
    except Exception as error:  # openpyxl lets through whatever a damaged part raises
        raise wrong(
            path, f"This is not an XLSX workbook that can be read: {error}.", "Save it as CSV."
        ) from None


def _filled(sheet: Any) -> list[Any]:
    # iter_rows would create every cell up to the last one that was ever formatted, which can be billions.
    return [cell for cell in sheet._cells.values() if cell.value is not None]


def _shown(value: Any, number_format: str) -> str:
    match value:
        case None:
            return ""
        case str():
            return unescape(value).replace("\r\n", "\n").strip()
        case bool():
            return "TRUE" if value else "FALSE"
        case int() | float():
            return _number(value, number_format)
        case datetime.datetime() if value.time() == datetime.time():
            return value.date().isoformat()
        case datetime.time() if "s" not in number_format.lower() and not value.second:
            return value.isoformat("minutes")
    return str(value)


def _number(value: float, number_format: str) -> str:
    """Write a number with the zeros that its format shows (007, 1.10), never rounding to it."""
    number = Decimal(value if isinstance(value, int) else f"{value:.15g}")  # Excel keeps 15 digits
    plain = re.fullmatch(r"(?P<whole>0+)(\.(?P<decimals>0+))?(?P<percent>%?)", number_format)
    percent = plain["percent"] if plain else ""
    whole, _, decimals = f"{abs(number).scaleb(2 if percent else 0).normalize():f}".partition(".")
    if plain:
        whole, decimals = whole.zfill(len(plain["whole"])), decimals.ljust(len(plain["decimals"] or ""), "0")
    return f"{'-' if number < 0 else ''}{whole}{'.' if decimals else ''}{decimals}{percent}"
