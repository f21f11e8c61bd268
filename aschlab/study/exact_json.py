"""Keeps the keys that are not text, such as numbers, when a mapping goes through JSON."""

from typing import Any

_PAIRS = "\0pairs"


def with_pairs(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [with_pairs(inner) for inner in value]
    if not isinstance(value, dict):
        return value
    if all(isinstance(key, str) for key in value):
        return {key: with_pairs(inner) for key, inner in value.items()}
    return {_PAIRS: [[key, with_pairs(inner)] for key, inner in value.items()]}


def from_pairs(mapping: dict[str, Any]) -> dict[Any, Any]:
    return dict(mapping[_PAIRS]) if _PAIRS in mapping else mapping
