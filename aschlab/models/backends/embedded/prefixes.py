"""Which slot of a bounded cache holds which token: a tree in which prompts share their beginnings."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from aschlab.models.backends.embedded.tokenizer import Tokens

Slots = NDArray[np.int64]


class PrefixTree:
    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._slots: dict[tuple[int, int], int] = {}  # (the slot before, token) -> slot
        self._keys: dict[int, tuple[int, int]] = {}
        self._free = list(reversed(range(capacity)))
        self._used = np.zeros(capacity, np.int64)
        self._clock = 0

    def place(self, rows: Sequence[Tokens]) -> list[tuple[Slots, int]]:
        """Each row's slots, and how many of them were filled before or belong to an earlier row.

        The rows together must fit the capacity. The least recently used tokens make room for them.
        """
        self._clock += self._capacity
        paths = [self._follow(row, []) for row in rows]
        for path in paths:
            self._touch(path)
        placed = []
        for row, path in zip(rows, paths, strict=True):
            reused = len(self._follow(row, path))
            self._make_room(len(row) - reused)
            for token in row[reused:]:
                key, slot = (path[-1] if path else -1, token), self._free.pop()
                self._slots[key], self._keys[slot] = slot, key
                path.append(slot)
            placed.append((self._touch(path), reused))
        return placed

    def _follow(self, row: Tokens, path: list[int]) -> list[int]:
        slot = path[-1] if path else -1
        for token in row[len(path) :]:
            if (slot := self._slots.get((slot, token), -1)) < 0:
                break
            path.append(slot)
        return path

    def _touch(self, path: list[int]) -> Slots:
        """Mark tokens as used. Each counts as older than the one before it, so it is dropped first."""
        slots = np.array(path, np.int64)
        self._used[slots] = self._clock - np.arange(len(slots))
        return slots

    def _make_room(self, count: int) -> None:
        if (lacking := count - len(self._free)) > 0:
            self._used[self._free] = self._clock
            for slot in np.argpartition(self._used, lacking - 1)[:lacking].tolist():
                del self._slots[self._keys.pop(slot)]
                self._free.append(slot)
