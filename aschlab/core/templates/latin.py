"""Balanced Latin squares (Williams 1949)."""

from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def latin(row: int, things: Sequence[T]) -> list[T]:
    """One row's order. Over n rows, or 2n if n is odd, each thing takes each place and follows each other
    thing equally often."""
    if not (n := len(things := list(things))):
        return []
    first = [(place + 1) // 2 if place % 2 else -(place // 2) for place in range(n)]
    order = [things[(start + row) % n] for start in first]
    return order[::-1] if n % 2 and row // n % 2 else order
