"""Turns what goes wrong inside a user's rules or bots into a mistake with a file and a line."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from traceback import walk_tb

from aschlab.core.errors import InputError, Mistake, Stopped, StudyError, TrialError

KEY = ("game", "rules")
_LIBRARIES = {"aschlab", "pydantic", *sys.stdlib_module_names}


@contextmanager
def as_mistakes(where: str) -> Iterator[None]:
    """Turn an error into a mistake that begins with `where`, such as "The phase 'vote' of Werewolf"."""
    try:
        yield
    except (InputError, Stopped, TrialError):
        raise
    except Exception as error:
        file, line = _place(error)
        problem = f"{where} failed: {type(error).__name__}: {error}"
        raise StudyError(Mistake(problem, KEY, file=file, line=line)) from error


def _place(error: Exception) -> tuple[str | None, int | None]:
    """The innermost line of the user's file, though the error may come from a library that it called."""
    places = [
        (frame.f_code.co_filename, line)
        for frame, line in walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").partition(".")[0] not in _LIBRARIES
    ]
    return next((place for place in reversed(places) if place[0] == places[0][0]), (None, None))
