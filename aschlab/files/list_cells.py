"""Reads a list that is written in one cell, as JSON or as Python prints it."""

import ast
import json
import re
from contextlib import suppress
from typing import Any

_STRING = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'""")


def as_list(cell: Any) -> list[Any] | None:
    """Convert a cell to a list, or raise `ValueError`. An empty cell gives None."""
    if cell is None or isinstance(cell, list):
        return cell
    if not (text := str(cell).strip()):
        return None
    # NumPy prints ['a' 'b'], which Python would read as ['ab'].
    if not re.search(r'"\s*"', _STRING.sub('"', text)):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                if isinstance(value := parse(text), list | tuple):
                    return list(json.loads(json.dumps(value, allow_nan=False)))
    raise ValueError(f'{text[:80]!r} is not a list such as ["Yes", "No"].')
