"""Reads people's own rows, which an analysis entry names under `human`."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

from aschlab.evaluation.analysis.spec import Analysis, same_label

PERSON_COLUMNS = ("participant", "person", "subject", "id", "item")
"""People's rows are clustered by the first of these columns that they have."""

_MISSING = ("", "na", "n/a", "nan", "null", "none", ".")
_TRUTHS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


def column_for(name: str, columns: Iterable[str]) -> str | None:
    """Find the column of people's rows that stands for one of ours: `item.topic` may be `topic` there."""

    def folded(text: str) -> str:
        return re.sub(r"[\W_]+", "_", text.casefold()).strip("_")

    known = {folded(column): column for column in columns}
    return known.get(folded(name)) or known.get(folded(name.removeprefix("item.")))


def columns_of(rows: Sequence[dict[str, Any]]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def matched_columns(analysis: Analysis, columns: Sequence[str]) -> dict[str, str]:
    """Map each `by` and `where` column that people's rows also have to its name there."""
    names = [name for name in (*analysis.by, *analysis.where) if name not in ("model", "read")]
    return {name: column for name in names if (column := column_for(name, columns))}


def person_column(columns: Sequence[str]) -> str | None:
    """Find the column that tells people apart, if there is one."""
    names = [f"{name}{ending}" for name in PERSON_COLUMNS for ending in ("", "_id")]
    return next(filter(None, (column_for(name, columns) for name in names)), None)


def level_for(cell: Any, levels: Sequence[Any]) -> Any:
    """The level that a cell names: exactly, or else the only one that it spells another way. Or None."""

    def folded(label: Any) -> str:
        return " ".join(unicodedata.normalize("NFKC", str(label)).casefold().replace("_", " ").split())

    number = number_in(cell)
    exact = [level for level in levels if same_label(cell, level)]
    alike = [
        level
        for level in levels
        if folded(level) == folded(cell) or (number is not None and number == number_in(level))
    ]
    return exact[0] if exact else alike[0] if len(alike) == 1 and cell is not None else None


def is_missing(cell: Any) -> bool:
    return cell is None or str(cell).strip().casefold() in _MISSING


def number_in(cell: Any) -> float | None:
    """Read a cell as a number, with true and yes as 1. None if it is neither."""
    text = str(cell).strip().casefold()
    try:
        number = _TRUTHS[text] if text in _TRUTHS else float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None
