"""Puts a study in a form that can be sent around and still compared: no rows, and no folders of a machine."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from aschlab.core.chance import fingerprint

_ABSOLUTE = re.compile(r"(?:[a-z]{2,}:)?((?:/(?!/)|[A-Za-z]:[\\/])[^\n{]*[\\/])[^\\/\n]+[\\/]?")
_PATH_KEYS = ("file", "start", "spec", "factors", "conditions")


def sha256(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def tables_in(study: dict[str, Any]) -> dict[str, Any]:
    """The items and the pools, by the names that templates give them."""
    pools = {f"data.{name}": rows for name, rows in (study.get("data") or {}).items()}
    return ({"item": study["items"]} if study.get("items") else {}) | pools


def by_column(rows: Any) -> dict[str, Any]:
    """The number of rows, with a hash of each column. A plain value is in the column ""."""
    if isinstance(rows, dict):
        return rows
    cells = [row if isinstance(row, dict) else {"": row} for row in rows]
    names = dict.fromkeys(name for row in cells for name in row)
    return {"rows": len(rows), "columns": {name: sha256([row.get(name) for row in cells]) for name in names}}


def sealed(plan: dict[str, Any]) -> dict[str, Any]:
    """A plan with hashes for its rows and its folders. Sealing it again changes nothing."""
    study = dict(plan["study"])
    if study.get("items"):
        study["items"] = by_column(study["items"])
    if study.get("data"):
        study["data"] = {name: by_column(rows) for name, rows in study["data"].items()}
    paths = absolute_paths([study, {"file": list(plan["files"])}])
    found: dict[str, Any] = json.loads(with_short_paths(json.dumps(plan | {"study": study}), paths))
    return found


def absolute_paths(study: Any) -> list[str]:
    """The folders of the files, saved runs and models that a study names by an absolute path."""

    def inside(part: Any, is_path: bool) -> Iterator[str]:
        if isinstance(part, str):
            yield from [found[1]] if is_path and (found := _ABSOLUTE.fullmatch(part)) else ()
        elif isinstance(part, dict):
            for key, inner in part.items():
                yield from () if key in ("items", "data") else inside(inner, is_path or key in _PATH_KEYS)
        elif isinstance(part, list):
            for inner in part:
                yield from inside(inner, is_path)

    return list(dict.fromkeys(inside(study, False)))


def short_paths(folders: Iterable[str]) -> dict[str, str]:
    """Each folder, the longest first, with the hash that stands for it."""
    return {folder: f"{fingerprint(folder)[:8]}/" for folder in sorted(folders, key=len, reverse=True)}


def with_short_paths(text: str, folders: Iterable[str]) -> str:
    """JSON text with a hash in place of each of these folders."""
    for folder, short in short_paths(folders).items():
        text = text.replace(json.dumps(folder)[1:-1], short)
    return text
