"""Lays rows out as tables whose columns keep their types."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from aschlab.evaluation.analysis.findings import CONTRASTS, ESTIMATES, Row

_TAKEN = {"analysis", "measure", "group", "cluster", "value", *ESTIMATES, *CONTRASTS}
_COUNTS = {
    "analysis",
    "n",
    "n_control",
    "n_human",
    "missing",
    "unfinished",
    "clusters",
    "games",
    "won",
    "drawn",
    "lost",
    "questions",
}
_TEXTS = {
    "measure", "category", "control", "effect_name", "method", "note", "test", "within", "term", "unit",
    "symbol", "title", "group", "first", "second", "first_gave", "second_gave", "meaning", "human_source",
    "wording",
}  # fmt: skip


def table_name(column: str) -> str:
    """The name that the tables give a `by` column."""
    return f"by.{column}" if column in _TAKEN else column


def records(frame: pd.DataFrame) -> list[Row]:
    return [{str(name): cell for name, cell in row.items()} for row in frame.to_dict("records")]


def table(rows: Sequence[Row], columns: Sequence[str], labels: Sequence[str] = ()) -> pd.DataFrame:
    """Build a table whose columns have the same types however many rows there are."""
    frame = {}
    for name in columns:
        cells = [row.get(name) for row in rows]
        dtype: Any = float
        if name in (*labels, "level", "opponent"):
            dtype = object
        elif name in _TEXTS or (name == "statistic" and "symbol" not in columns):
            dtype = "str"
        elif name in _COUNTS:
            dtype = "int64"
        elif name in ("hyper_accurate", "robust", "at_least", "scripted"):
            dtype = "boolean"
        frame[name] = pd.Series(cells, dtype=dtype)
    return pd.DataFrame(frame)


def group_table(head: Row, by: Sequence[str], rows: Sequence[Row], columns: Sequence[str]) -> pd.DataFrame:
    """Build a table of `head`, each row's `labels` under the `by` columns, and then `columns`."""
    by = [f"by.{name}" if name in columns else name for name in by]
    whole = [head | row | dict(zip(by, row["labels"], strict=True)) for row in rows]
    return table(whole, [*head, *by, *columns], by)


def labels_in(frame: pd.DataFrame, columns: Sequence[str]) -> list[str]:
    """The `by` columns of a table that `group_table` built."""
    return [name for name in frame.columns if name not in ("analysis", "measure", *columns)]
