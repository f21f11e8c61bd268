"""Finds the rows in a JSON or YAML file."""

from pathlib import Path
from typing import Any

from aschlab.core.errors import suggest
from aschlab.files.json_file import read_json
from aschlab.files.text import format_of, read_text, wrong
from aschlab.files.yaml_file import read_yaml


def read_document(
    path: Path, key: str | None, encoding: str | None, *, mappings: bool
) -> tuple[list[Any], list[int]]:
    """The rows and their lines: the whole file, its `key`, or its only list of objects."""
    if is_yaml := format_of(path) in (".yaml", ".yml"):
        value, by_key = read_yaml(path)
    else:
        values, by_id = read_json(path, read_text(path, encoding))
        alone = len(values) == 1 and (key or format_of(path) == ".json" or type(values[0]) is list)
        value = values[0] if alone else values
    keys = _only_key(path, value) if key is None else [key] if key in (value or ()) else key.split(".")
    for part in keys:
        if not isinstance(value, dict) or not isinstance(value.get(part), list | dict):
            known = value if isinstance(value, dict) else ()
            raise wrong(path, f"There is no list '{part}'.", suggest(part, known))
        value = value[part]
    if by_name := _is_keyed_by_id(value):
        if all(str(name).isdecimal() for row in value.values() for name in row):
            problem = "This seems to hold columns, not rows."
            raise wrong(path, problem, 'Save a list of rows: in pandas, to_json(orient="records").')
    elif not isinstance(value, list):
        lists = isinstance(value, dict) and value and all(isinstance(one, list) for one in value.values())
        if is_yaml or keys or (mappings and lists):
            advice = "Give a list, or name the one inside under `key`. Put [ ] around a single row."
            raise wrong(path, "This is not a list of rows.", advice)
        value = [value]
    placed = list(value.items() if by_name else enumerate(value))
    lines = [by_key[*keys, place] if is_yaml else by_id.get(id(row), 1) for place, row in placed]
    return [{"id": place} | row if by_name else row for place, row in placed], lines


def _only_key(path: Path, value: Any) -> list[str]:
    """The key under which an object holds its rows, if there is one."""
    if not isinstance(value, dict) or "id" in value:
        return []
    if len(value) == 1 and _is_keyed_by_id(*value.values()):
        return list(value)
    keys = [key for key, one in value.items() if isinstance(one, list) and one and type(one[0]) is dict]
    if len(keys) > 1:
        raise wrong(path, f"Several lists could hold the rows: {', '.join(keys)}.", "Name one under `key`.")
    return keys


def _is_keyed_by_id(value: Any) -> bool:
    """Whether an object holds nothing but objects that have a name in common."""
    rows = list(value.values()) if isinstance(value, dict) else []
    return (
        bool(rows) and all(isinstance(row, dict) for row in rows) and bool(set.intersection(*map(set, rows)))
    )
