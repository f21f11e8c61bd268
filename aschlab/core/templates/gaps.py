"""Answers that a player did not give, or not at first, and which of them a template has read."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Literal

from jinja2 import StrictUndefined

from aschlab.core.errors import TrialError

Doubt = Literal["fallback", "skipped", "second try", "derived"]
"""Why a value is not simply a first answer. One that is `derived` was worked out from such a value."""

NOT_GIVEN: set[Doubt] = {"fallback", "skipped"}

_read: ContextVar[set[Doubt] | None] = ContextVar("doubts", default=None)


class MissingValue(TrialError):
    """A template used an answer that was skipped, or a measure that is missing."""

    cause = "missing"


class Missing(StrictUndefined):
    """Stands for a skipped answer, so that comparing it can never give a quiet false."""

    def __init__(self, name: str) -> None:
        super().__init__(hint=f"{name} has no value, because it was skipped.", exc=MissingValue)  # type: ignore[arg-type]

    __abs__ = __round__ = __index__ = StrictUndefined._fail_with_undefined_error


@contextmanager
def watching() -> Iterator[set[Doubt]]:
    """Collect the doubts about the values that are read inside the block."""
    token = _read.set(doubts := set[Doubt]())
    try:
        yield doubts
    finally:
        _read.reset(token)


def note(*doubts: Doubt | None) -> None:
    if (read := _read.get()) is not None:
        read.update(filter(None, doubts))


class WithGaps(dict[str, Any]):
    """Values by key. A skipped one is not counted or listed, and looks up as missing.

    To read one that is in doubt notes that doubt.
    """

    def __init__(
        self, values: Mapping[str, Any], name: str, skipped: list[str], doubts: Mapping[str, Doubt]
    ) -> None:
        super().__init__(values)
        self._name, self._skipped, self._doubts = name, skipped, doubts

    def __missing__(self, seat: str) -> Missing:
        if seat not in self._skipped:
            raise KeyError(seat)
        note("skipped")
        return Missing(f"{self._name}.{seat}")

    def __getitem__(self, key: str) -> Any:
        note(self._doubts.get(key))
        return super().__getitem__(key)

    def __iter__(self) -> Iterator[str]:  # or dict() would copy the values without a look-up
        note("derived" if self._skipped else None)
        return super().__iter__()

    def __len__(self) -> int:
        note("derived" if self._skipped else None)
        return super().__len__()

    def __contains__(self, key: object) -> bool:
        note("skipped" if key in self._skipped else None)
        return super().__contains__(key)

    def get(self, key: str, default: Any = None) -> Any:
        note("skipped" if key in self._skipped else self._doubts.get(key))
        return super().get(key, default)

    def values(self) -> Any:
        note(*self._doubts.values(), "derived" if self._skipped else None)
        return super().values()

    def items(self) -> Any:
        note(*self._doubts.values(), "derived" if self._skipped else None)
        return super().items()
