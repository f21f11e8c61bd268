"""Reads the rows of a Parquet, Stata or SPSS file."""

import io
import json
from pathlib import Path
from typing import Any

from aschlab.files.tables import Rows, column_name
from aschlab.files.text import format_of, read_bytes, wrong


def read_data_set(path: Path) -> Rows:
    """Labeled values give their labels, and a row's number is its line."""
    import pandas as pd  # slow to import

    readers: dict[str, Any] = {".parquet": pd.read_parquet, ".dta": pd.read_stata, ".sav": pd.read_spss}
    data = io.BytesIO(read_bytes(path))
    try:
        frame = readers[format_of(path)](data)
    except Exception as error:  # each library has its own errors for a damaged file
        raise wrong(path, f"The file cannot be read: {error}") from None
    frame = frame.reset_index(drop=not any(frame.index.names))
    for name, column in frame.items():
        if str(column.dtype).lower() == "float32":
            frame[name] = _as_typed(column.to_numpy("float32", na_value=float("nan")))
        elif column.dtype == object:  # its cells may be lists
            frame[name] = column.map(_as_typed)
    frame = frame.convert_dtypes().rename(columns=lambda name: column_name(str(name)))
    rows = json.loads(frame.to_json(orient="records", date_format="iso", double_precision=15))
    return rows, list(range(1, len(rows) + 1))


def _as_typed(values: Any) -> Any:
    """Widen an array of single-precision numbers by their shortest digits, so that 1.3 stays 1.3."""
    if getattr(values, "dtype", None) != "float32":
        return values
    return [float(one) if one.is_integer() else float(str(one)) for one in values]
