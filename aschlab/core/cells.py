"""Reads the number or the truth value that a table's cell spells."""

import math
import re
from typing import Any

TRUE, FALSE = ("true", "yes", "wahr", "vrai", "verdadero"), ("false", "no", "falsch", "faux", "falso")

_NUMBER = re.compile(r"[-+]?(?:\d{1,300}(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d{1,3})?")


def number_in(text: object) -> float | None:
    if not isinstance(text, str) or not _NUMBER.fullmatch(text := text.strip()):
        return None
    return int(text) if text.lstrip("+-").isdecimal() else float(text)


def truth_in(text: object) -> bool | None:
    word = text.strip().lower() if isinstance(text, str) else None
    return True if word in TRUE else False if word in FALSE else None


def as_type(value: Any, kind: str) -> Any:
    """Convert a cell to `int`, `float` or `bool`, or raise `ValueError`. An empty cell gives None."""
    if value is None or not str(value).strip():
        return None
    number = number_in(str(value))
    if kind == "bool" and (number in (0, 1) or truth_in(str(value)) is not None):
        return bool(number or truth_in(str(value)))
    if number is not None and math.isfinite(number) and kind == "float":
        return float(number)
    if number is not None and math.isfinite(number) and kind == "int" and number == int(number):
        return int(number)
    wanted = {"int": "a whole number", "float": "a number such as 1234.5", "bool": "true or false"}
    raise ValueError(f"{value!r} is not {wanted[kind]}.")
