"""How values and requests are written into the journal."""

import json
import zlib
from typing import Any

from aschlab.study.exact_json import from_pairs, with_pairs

dumps = json.JSONEncoder(separators=(",", ":"), default=str).encode

_WORTH_SHARING = 200


def pack(record: dict[str, Any]) -> bytes:
    """Compressed JSON. Mappings made by a study may have numbers as keys, which JSON would turn into text."""
    kept = record | {
        key: with_pairs(record[key])
        for key in ("values", "saved", "replaced", "games", "recorded")
        if key in record
    }
    return zlib.compress(dumps(kept).encode(), 1)


def unpack(blob: bytes) -> dict[str, Any]:
    record: dict[str, Any] = json.loads(zlib.decompress(blob), object_hook=from_pairs)
    return record


Fields = dict[str, str]
"""A request with each field as JSON text."""


def shorten(fields: Fields, before: Fields) -> str:
    """A request as it differs from the same seat's last one. A conversation repeats all that came before,
    so whole requests would make the journal grow with the square of the turns."""
    stored: dict[str, Any] = {}
    for name, text in fields.items():
        shared = _shared_length(text, before.get(name, "")) if len(text) > _WORTH_SHARING else 0
        stored[name] = [shared, text[shared:]]
    return dumps(stored)


def restore(stored: str, before: Fields) -> Fields:
    return {name: before.get(name, "")[:shared] + rest for name, (shared, rest) in json.loads(stored).items()}


def _shared_length(first: str, second: str) -> int:
    low, high = 0, min(len(first), len(second))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if first.startswith(second[low:middle], low) else (low, middle - 1)
    return low
