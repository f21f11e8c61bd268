"""Reads a file of rows, in whichever format its name says."""

import json
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, StrictInt

from aschlab.core.cells import as_type
from aschlab.core.errors import suggest
from aschlab.core.spec import Spec, Words
from aschlab.files.json_file import read_json
from aschlab.files.tables import Rows, column_name, split_cells, to_rows
from aschlab.files.text import raise_all, read_text, wrong
from aschlab.files.yaml_file import read_yaml


class FileSpec(Spec):
    """A file of rows, and how to read it."""

    file: str
    key: str | None = None
    columns: list[Words] | None = Field(None, min_length=1)
    skip: StrictInt | None = Field(None, ge=0)
    types: dict[str, Literal["int", "float", "bool"]] = Field(default_factory=dict)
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
    rows, lines = read_values(Path(path), FileSpec(file=str(path), **options))
    if odd := [line for row, line in zip(rows, lines, strict=True) if not isinstance(row, dict)]:
        raise wrong(path, "A row must have names and values.", 'Write it like {"text": ...}.', odd[0])
    return rows, lines


def read_values(path: Path, spec: FileSpec) -> tuple[list[Any], list[int]]:
    """Read as `read_rows` does, but allow a list of plain values too."""
    suffix = path.suffix.lower()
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
    else:
        rows, lines = _from_document(path, spec) if takes else _from_data_set(path)
    if not rows:
        raise wrong(path, "The file holds no rows.", "Add at least one.")
    _convert(path, rows, lines, spec.types)
    return rows, lines


def _from_document(path: Path, spec: FileSpec) -> tuple[list[Any], list[int]]:
    """Find the list of rows in JSON or YAML: the whole file, its `key`, or its only list of objects."""
    if is_yaml := path.suffix.lower() in (".yaml", ".yml"):
        value, by_key = read_yaml(path)
    else:
        values, by_id = read_json(path, read_text(path, spec.encoding))
        alone = len(values) == 1 and (spec.key or path.suffix.lower() == ".json" or type(values[0]) is list)
        value = values[0] if alone else values
    keys = [] if spec.key is None else [spec.key] if spec.key in (value or ()) else spec.key.split(".")
    if isinstance(value, dict) and not keys and "id" not in value:
        keys = [key for key, one in value.items() if isinstance(one, list) and one and type(one[0]) is dict]
        if len(keys) > 1:
            raise wrong(
                path, f"Several lists could hold the rows: {', '.join(keys)}.", "Name one under `key`."
            )
    for key in keys:
        if not isinstance(value, dict) or not isinstance(value.get(key), list | dict):
            raise wrong(
                path, f"There is no list '{key}'.", suggest(key, value if type(value) is dict else ())
            )
        value = value[key]
    if not isinstance(value, list) and (is_yaml or keys):
        raise wrong(path, "This is not a list of rows.", "Give a list, or name the one inside under `key`.")
    rows = value if isinstance(value, list) else [value]
    return rows, [by_key[*keys, n] if is_yaml else by_id.get(id(row), 1) for n, row in enumerate(rows)]


def _from_data_set(path: Path) -> Rows:
    """Read Parquet, Stata or SPSS. Labeled values give their labels, and a row's number is its line."""
    import pandas as pd

    readers: dict[str, Any] = {".parquet": pd.read_parquet, ".dta": pd.read_stata, ".sav": pd.read_spss}
    try:
        frame = readers[path.suffix.lower()](path)
    except Exception as error:  # each library has its own errors for a damaged file
        raise wrong(path, f"The file cannot be read: {error}") from None
    frame = frame.reset_index(drop=not any(frame.index.names)).convert_dtypes()
    frame = frame.rename(columns=lambda name: column_name(str(name)))
    rows = json.loads(frame.to_json(orient="records", date_format="iso", double_precision=15))
    return rows, list(range(1, len(rows) + 1))


def _convert(path: Path, rows: list[Any], lines: list[int], types: dict[str, Any]) -> None:
    names, errors = {name for row in rows if isinstance(row, dict) for name in row}, []
    for written, kind in types.items():
        if (name := written if written in names else column_name(written)) not in names:
            raise wrong(
                path, f"`types` names the column '{written}', which is not here.", suggest(name, names)
            )
        for row, line in zip(rows, lines, strict=True):
            try:
                row[name] = as_type(row.get(name), kind)
            except ValueError as error:
                errors.append(wrong(path, f"In the column {name}, {error}", "Correct it or empty it.", line))
    raise_all(errors)
