"""Writes tables as CSV that is safe to open in a spreadsheet, or as exact JSON Lines or Parquet."""

import json
import math
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any, Literal

import numpy as np
import pandas as pd

from aschlab.core.errors import InputError
from aschlab.files.writing import replacing

Format = Literal["csv", "jsonl", "parquet"]

_FORMULA = re.compile(r"[\t\r\n]|[\s\x00-\x1f\ufeff]*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"-([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_QUOTED = re.compile(r'[",;\t\r\n]')
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# Legal in JSON as they stand, but readers take some for line ends and UTF-8 cannot hold the others.
_FRAGILE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def write_table(
    table: pd.DataFrame | Iterable[pd.DataFrame],
    format: Format,
    output: Path | None,
    types: Mapping[str, str] = {},
    header: bool = True,
) -> None:
    """Write a table to a file, whole or not at all, or to stdout if `output` is None.

    It may come in parts. Parquet then needs the `types` of the columns that are not text.
    """

    def write(file: IO[bytes]) -> None:
        if format != "parquet":
            for number, part in enumerate([table] if isinstance(table, pd.DataFrame) else table):
                _write_csv(part, file, header and not number) if format == "csv" else _write_jsonl(part, file)
        elif isinstance(table, pd.DataFrame):
            _write_parquet(table, file)
        else:
            _write_parquet_in_parts(table, file, types)

    if output is None:
        if format == "parquet" and sys.stdout.isatty():
            raise InputError("Parquet is not text. Name a file with --output.")
        sys.stdout.flush()
        write(sys.stdout.buffer)
        sys.stdout.buffer.flush()
    else:
        with replacing(output) as file:
            write(file)


def plain(value: Any) -> Any:
    """Convert a value to JSON's types. Whatever is missing becomes None, and infinities become text."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return None if math.isnan(value) else str(value) if math.isinf(value) else float(value)
    if isinstance(value, np.generic | np.ndarray):
        return plain(value.tolist())
    if isinstance(value, Mapping):
        return {key if isinstance(key, str) else _json(plain(key)): plain(v) for key, v in value.items()}
    if isinstance(value, list | tuple):
        return [plain(element) for element in value]
    return None if value is pd.NA or value is pd.NaT else str(value)


def _json(value: Any) -> str:
    return _FRAGILE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))


def _rows(frame: pd.DataFrame, batch: int = 10_000) -> Iterator[tuple[Any, ...]]:
    # Column by column, because a row of a DataFrame turns its integers into floats.
    for start in range(0, len(frame), batch):
        columns = (column.tolist() for _, column in frame.iloc[start : start + batch].items())
        yield from zip(*columns, strict=True)


def _csv_cell(value: Any) -> str:
    if isinstance(value, float) and not math.isnan(value):
        return "-Inf" if value == -math.inf else "Inf" if value == math.inf else repr(float(value))
    value = plain(value)
    if value is None:
        return ""
    if isinstance(value, bool):  # R reads True as text, and Stata reads TRUE as text too
        return str(int(value))
    text = _json(value) if isinstance(value, list | dict) else str(value)
    if _FORMULA.match(text) and not _NUMBER.fullmatch(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _QUOTED.search(text) else text


def _write_csv(frame: pd.DataFrame, file: IO[bytes], header: bool) -> None:
    terminal = file.isatty()

    def write(cells: Iterable[Any]) -> None:
        line = ",".join(map(_csv_cell, cells)) or '""'  # readers skip an empty line
        if terminal:
            line = _CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", line)
        file.write(f"{line}\n".encode(errors="backslashreplace"))

    if header:
        write(frame.columns)
    for row in _rows(frame):
        write(row)


def _write_jsonl(frame: pd.DataFrame, file: IO[bytes]) -> None:
    names = [str(name) for name in frame.columns]
    for row in _rows(frame):
        file.write(f"{_json(dict(zip(names, map(plain, row), strict=True)))}\n".encode())


def _write_parquet(frame: pd.DataFrame, file: IO[bytes]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    columns: dict[str, Any] = {}
    encoded = []
    for name, column in frame.reset_index(drop=True).items():
        if not pd.api.types.is_object_dtype(column.dtype):
            columns[str(name)] = column
            continue
        values = [plain(value) for value in column]
        if (typed := _typed(values)) is None:
            typed = pd.Series([None if value is None else _json(value) for value in values], dtype="string")
            encoded.append(str(name))
        columns[str(name)] = typed
    table = pa.Table.from_pandas(pd.DataFrame(columns), preserve_index=False)
    metadata = {**table.schema.metadata, b"aschlab.json_columns": json.dumps(encoded).encode()}
    buffer = pa.BufferOutputStream()  # stdout cannot tell its position, which the writer asks for
    pq.write_table(table.replace_schema_metadata(metadata), buffer)
    file.write(buffer.getvalue())


def _write_parquet_in_parts(parts: Iterable[pd.DataFrame], file: IO[bytes], types: Mapping[str, str]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    def column(name: str, cells: list[Any]) -> Any:
        kind, values = types.get(name, "string"), [plain(cell) for cell in cells]
        if kind in ("json", "string"):
            texts = (one if one is None or kind == "string" else _json(one) for one in values)
            return pa.array([text and text.encode(errors="backslashreplace") for text in texts], pa.string())
        inner = pa.type_for_alias(kind.removeprefix("list<").removesuffix(">"))
        return pa.array(values, pa.list_(inner) if kind.startswith("list") else inner)

    encoded = {
        b"aschlab.json_columns": json.dumps([name for name in types if types[name] == "json"]).encode()
    }
    with tempfile.TemporaryFile() as scratch:  # stdout cannot tell its position, which the writer asks for
        writer = None
        for part in parts:
            table = pa.table(
                {name: column(name, part[name].tolist()) for name in part.columns}, metadata=encoded
            )
            writer = writer or pq.ParquetWriter(scratch, table.schema)
            writer.write_table(table)
        if writer:
            writer.close()
        scratch.seek(0)
        shutil.copyfileobj(scratch, file)


def _typed(values: list[Any]) -> "pd.Series[Any] | None":
    """Convert values to a column of one Parquet type. None if no type holds them all unchanged."""
    if dtype := _dtype(values):
        return pd.Series(values, dtype=dtype)
    lists = [value for value in values if value is not None]
    if all(isinstance(value, list) for value in lists) and _dtype([v for value in lists for v in value]):
        return pd.Series(values, dtype=object)
    return None


def _dtype(values: list[Any]) -> Literal["string", "boolean", "Int64", "Float64"] | None:
    kinds = {type(value) for value in values if value is not None}
    if kinds <= {str}:
        return None if any(value and _SURROGATE.search(value) for value in values) else "string"
    if kinds == {bool}:
        return "boolean"
    if kinds <= {int, float}:
        limit = 2**53 if float in kinds else 2**63 - 1
        if all(abs(value) <= limit for value in values if isinstance(value, int)):
            return "Float64" if float in kinds else "Int64"
    return None
