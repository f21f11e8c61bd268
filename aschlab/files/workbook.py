"""XLSX: the text that the spreadsheet shows in each cell."""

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

from aschlab.files import limits
from aschlab.files.mistakes import Mistakes
from aschlab.files.table import Line, Rows, to_rows
from aschlab.files.text import read_bytes

PLAIN_FORMAT = re.compile(r"(?P<whole>0+)(\.(?P<decimals>0+))?(?P<percent>%?)")
EXCEL_DIGITS = 15


def read_workbook(path: Path) -> Rows:
    data, mistakes = read_bytes(path), Mistakes(path)
    sheet = _only_sheet(_open(data, mistakes, computed=False), mistakes)
    cells = _filled_cells(sheet)
    if any(cell.data_type == "f" for cell in cells):
        computed = _open(data, mistakes, computed=True)[sheet.title]
        cells = [_result(cell, computed, mistakes) for cell in cells]
    grid: dict[int, dict[int, str]] = defaultdict(dict)
    for cell in cells:
        if cell.data_type == "e":
            mistakes.add(f"Cell {cell.coordinate} holds the error {cell.value}.", "Correct it.", cell.row)
        grid[cell.row][cell.column] = _shown(cell.value, cell.number_format)
    filled = {number: row for number, row in sorted(grid.items()) if any(map(str.strip, row.values()))}
    _fill_merged(filled, sheet)
    columns = sorted({column for row in filled.values() for column in row})
    lines = [Line(number, [row.get(column, "") for column in columns]) for number, row in filled.items()]
    return to_rows(lines, mistakes, "Give the column a name, or clear the cell.")


def _open(data: bytes, mistakes: Mistakes, *, computed: bool) -> Any:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(part.file_size for part in archive.infolist())
        if unpacked <= limits.UNPACKED_WORKBOOK_BYTES:
            with warnings.catch_warnings(
                action="ignore"
            ):  # about styles and extensions that it would not save
                return openpyxl.load_workbook(io.BytesIO(data), data_only=computed, keep_links=False)
    except Exception as error:  # openpyxl lets through whatever a damaged part raises
        raise mistakes.fatal(
            "This is not an XLSX workbook, or it is damaged or has a password.",
            "Open it in a spreadsheet and save it as XLSX or as 'CSV UTF-8'.",
        ) from error
    size = limits.UNPACKED_WORKBOOK_BYTES // limits.MEGABYTE
    raise mistakes.fatal(
        f"Unpacked, the workbook is larger than the limit of {size} MB.", "Save it as 'CSV UTF-8'."
    )


def _only_sheet(book: Any, mistakes: Mistakes) -> Any:
    sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible" and _filled_cells(sheet)]
    if not sheets:
        raise mistakes.fatal("The workbook is empty.", "It needs a header and at least one row.")
    if len(sheets) > 1:
        titles = ", ".join(repr(sheet.title) for sheet in sheets)
        raise mistakes.fatal(f"Several sheets could hold the rows: {titles}.", "Hide or delete all but one.")
    return sheets[0]


def _filled_cells(sheet: Any) -> list[Any]:
    # iter_rows would create every cell up to the last one that was ever formatted, which can be billions.
    return [cell for cell in sheet._cells.values() if cell.value is not None]


def _result(cell: Any, computed: Any, mistakes: Mistakes) -> Any:
    result = computed[cell.coordinate]
    # A formula that gave empty text has no value either, but it does have a type.
    if cell.data_type == "f" and result.value is None and result.data_type == "n":
        mistakes.add(
            f"Cell {cell.coordinate} holds a formula that was never calculated.",
            "Open the workbook in a spreadsheet and save it again.",
            cell.row,
        )
    return result


def _fill_merged(rows: dict[int, dict[int, str]], sheet: Any) -> None:
    """A cell merged over several rows belongs to each of them."""
    for area in sheet.merged_cells.ranges:
        if text := rows.get(area.min_row, {}).get(area.min_col):
            for number in rows.keys() & range(area.min_row, area.max_row + 1):
                rows[number][area.min_col] = text


def _shown(value: Any, number_format: str) -> str:
    match value:
        case None:
            return ""
        case str():
            return unescape(value).replace("\r\n", "\n")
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
    """Keeps the zeros that the format shows (007, 1.10), and never rounds to it."""
    number = Decimal(value if isinstance(value, int) else f"{value:.{EXCEL_DIGITS}g}")
    plain = PLAIN_FORMAT.fullmatch(number_format)
    percent = plain["percent"] if plain else ""
    whole, _, decimals = f"{abs(number).scaleb(2 if percent else 0).normalize():f}".partition(".")
    if plain:
        whole, decimals = whole.zfill(len(plain["whole"])), decimals.ljust(len(plain["decimals"] or ""), "0")
    return f"{'-' if number < 0 else ''}{whole}{'.' if decimals else ''}{decimals}{percent}"
