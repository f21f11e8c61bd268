"""Collects the mistakes of one file, so that its author sees all of them at once."""

from pathlib import Path

from aschlab.core.errors import Mistake, StudyError
from aschlab.files import limits


class Mistakes:
    def __init__(self, file: str | Path | None) -> None:
        self._file = None if file is None else str(file)
        self._found: list[Mistake] = []

    def add(self, problem: str, advice: str = "", line: int | None = None) -> None:
        self._found.append(Mistake(problem, advice=advice, file=self._file, line=line))

    def fatal(self, problem: str, advice: str = "", line: int | None = None) -> StudyError:
        """The error for a mistake that ends the reading, together with those found before it."""
        self.add(problem, advice, line)
        return self._error()

    def raise_any(self) -> None:
        if self._found:
            raise self._error()

    def _error(self) -> StudyError:
        found = sorted(dict.fromkeys(self._found), key=lambda mistake: mistake.line or 0)
        shown = found[: limits.MISTAKES_SHOWN]
        if more := len(found) - len(shown):
            shown.append(Mistake(f"There are {more:,} more mistakes in this file.", file=self._file))
        return StudyError(*shown)


def excerpt(text: str, length: int = 40) -> str:
    """The start of a user's text, quoted, for a message."""
    return repr(text if len(text) <= length else f"{text[:length]}...")
