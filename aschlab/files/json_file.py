"""Reads JSON, whole or line by line, with the line on which each object begins."""

import json
import re
from pathlib import Path
from typing import Any

from aschlab.core.errors import StudyError
from aschlab.files.text import MOST_NESTING, raise_all, wrong

_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*"|[][{}\n]')


def read_json(path: Path, text: str) -> tuple[list[Any], dict[int, int]]:
    """The file's one value or its values one after another, and each object's line by its `id`."""
    lines: dict[int, int] = {}
    values, errors, first = [], [], 1
    text = re.sub(r",(?=\s*\]\s*\}?\s*\Z)", "", text)
    parts = re.split(r"\n(?=\{)", text)
    for part in [text] if re.search(r"\A\s*\[|\[\s*\Z", parts[0]) else parts:
        try:
            values += [_load(path, part.rstrip().removesuffix(","), first, lines)] if part.strip() else []
        except StudyError as error:
            errors.append(error)
        first += part.count("\n") + 1
    raise_all(errors)
    return values, lines


def _load(path: Path, text: str, first: int, lines: dict[int, int]) -> Any:
    opened, closed, line = [], [], first
    for token in _TOKEN.findall(text):
        line += token == "\n"
        opened += [line] if token in "[{" else []
        closed += [start] if token in "]}" and opened and (start := opened.pop()) and token == "}" else []
        if len(opened) > MOST_NESTING:
            raise wrong(path, f"This is nested deeper than the limit of {MOST_NESTING} levels.", "", line)
    starts = iter(closed)  # objects are built in the order in which they close

    def build(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        lines[id(built := dict(pairs))] = next(starts)
        if twice := [key for key, value in pairs if built[key] is not value]:
            raise wrong(path, f"This row has the key {twice[0]!r} twice.", "Keep one.", lines[id(built)])
        return built

    try:
        value = json.loads(text, object_pairs_hook=build)
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()  # NaN, or half of a character
    except ValueError as error:
        problem = f"This is not valid JSON: {getattr(error, 'msg', error)}."
        advice = "Use straight double quotes, null for a missing value, and no comments."
        raise wrong(path, problem, advice, first + getattr(error, "lineno", 1) - 1) from None
    return value
