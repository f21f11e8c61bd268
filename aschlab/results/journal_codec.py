"""How values and requests are written into the journal."""

import json
import zlib
from typing import Any

dumps = json.JSONEncoder(separators=(",", ":"), default=str).encode

_PAIRS = "\0pairs"
_WORTH_SHARING = 200


def pack(record: dict[str, Any]) -> bytes:
    """Compressed JSON. Mappings made by a study may have numbers as keys, which JSON would turn into text."""
    kept = record | {
        key: _with_pairs(record[key]) for key in ("values", "saved", "replaced", "games") if key in record
    }
    return zlib.compress(dumps(kept).encode(), 1)


def unpack(blob: bytes) -> dict[str, Any]:
    record: dict[str, Any] = json.loads(zlib.decompress(blob), object_hook=_from_pairs)
    return record


def _with_pairs(value: Any) -> Any:
    if isinstance(value, list):
        return [_with_pairs(inner) for inner in value]
    if not isinstance(value, dict):
        return value
    if all(isinstance(key, str) for key in value):
        return {key: _with_pairs(inner) for key, inner in value.items()}
    return {_PAIRS: [[key, _with_pairs(inner)] for key, inner in value.items()]}


def _from_pairs(mapping: dict[str, Any]) -> dict[Any, Any]:
    return dict(mapping[_PAIRS]) if _PAIRS in mapping else mapping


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
