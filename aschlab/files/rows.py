"""Reads a file of rows, in whichever format its name says."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field, StrictInt

from aschlab.core.cells import as_type
from aschlab.core.errors import suggest
from aschlab.core.spec import Spec, Words
from aschlab.files.data_sets import read_data_set
from aschlab.files.documents import read_document
from aschlab.files.list_cells import as_list
from aschlab.files.tables import Rows, column_name, split_cells, to_rows
from aschlab.files.text import format_of, raise_all, read_text, wrong


class FileSpec(Spec):
    """A file of rows, and how to read it."""

    file: str
    key: str | None = None
    columns: list[Words] | None = Field(None, min_length=1)
    skip: StrictInt | None = Field(None, ge=0)
    types: dict[str, Literal["int", "float", "bool", "list"]] = Field(default_factory=dict)
    encoding: str | None = None
    sheet: Words | None = None


_TAKES = {
    ".csv .tsv .tab .txt": {"columns", "skip", "encoding"},
    ".xlsx .xlsm": {"columns", "skip", "sheet"},
    ".json .jsonl .ndjson": {"key", "encoding"},
    ".yaml .yml": {"key"},
    ".parquet .dta .sav": set(),
}


def read_rows(path: str | Path, **options: Any) -> Rows:
    """The rows of a file, and the line on which each begins. The options are those beside a study's `file`.

    A table's column names are in lower case with underscores. Its cells are text, unless `types` says.
    """
    rows, lines = read_values(Path(path), FileSpec(file=str(path), **options), mappings=True)
    if odd := [line for row, line in zip(rows, lines, strict=True) if not isinstance(row, dict)]:
        raise wrong(path, "A row must have names and values.", 'Write it like {"text": ...}.', odd[0])
    return rows, lines


def read_values(path: Path, spec: FileSpec, *, mappings: bool) -> tuple[list[Any], list[int]]:
    """Read as `read_rows` does, but allow plain values too. `mappings` says that the caller wants rows."""
    suffix = format_of(path)
    takes = next((keys for suffixes, keys in _TAKES.items() if suffix in suffixes.split()), None)
    if takes is None:
        raise wrong(path, "Rows cannot be read from this kind of file.", f"Use one of {' '.join(_TAKES)}.")
    if idle := sorted(spec.model_dump(exclude_none=True).keys() - takes - {"file", "types"}):
        raise wrong(path, f"`{idle[0]}` does not apply to this kind of file.", "Leave it out.")
    if "sheet" in takes:
        from aschlab.files.workbook import read_workbook  # openpyxl is slow to import

        rows, lines = to_rows(path, read_workbook(path, spec.sheet), spec.columns, spec.skip)
    elif "skip" in takes:
        cells = split_cells(path, read_text(path, spec.encoding), "," if suffix == ".csv" else "\t")
        rows, lines = to_rows(path, cells, spec.columns, spec.skip)
    elif takes:
        rows, lines = read_document(path, spec.key, spec.encoding, mappings=mappings)
    else:
        rows, lines = read_data_set(path)
    if not rows:
        raise wrong(path, "The file holds no rows.", "Add at least one.")
    _convert(path, rows, lines, spec.types)
    return rows, lines


def _convert(path: Path, rows: list[Any], lines: list[int], types: dict[str, Any]) -> None:
    names, errors = {name for row in rows if isinstance(row, dict) for name in row}, []
    for written, kind in types.items():
        if (name := written if written in names else column_name(written)) not in names:
            raise wrong(
                path, f"`types` names the column '{written}', which is not here.", suggest(name, names)
            )
        for row, line in zip(rows, lines, strict=True):
            try:
                row[name] = as_list(row.get(name)) if kind == "list" else as_type(row.get(name), kind)
            except ValueError as error:
                errors.append(wrong(path, f"In the column {name}, {error}", "Correct it or empty it.", line))
    raise_all(errors)
