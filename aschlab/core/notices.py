"""Gathers the warnings that code far below the loader or the dry run has for the user."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_gathered: ContextVar[dict[str, None] | None] = ContextVar("notices", default=None)


@contextmanager
def gathering() -> Iterator[dict[str, None]]:
    """Collect each distinct notice that is given inside the block, as the keys of a dict."""
    notices: dict[str, None] = {}
    token = _gathered.set(notices)
    try:
        yield notices
    finally:
        _gathered.reset(token)


def notice(text: str) -> None:
    if (notices := _gathered.get()) is not None:
        notices[text] = None
