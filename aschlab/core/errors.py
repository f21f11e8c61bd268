"""The ways in which a run can fail. Each kind has its own exit status or trial status."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal

Key = tuple[str | int, ...]
"""The path to a value in a study, such as ("steps", 0, "ask")."""

Cause = Literal[
    "refused", "unreadable", "truncated", "unscored", "overflow", "missing", "rejected", "timed_out",
    "absent", "other",
]  # fmt: skip
"""Why a trial ended invalid. Code decides by this, and never by an error's text, which may quote a reply."""


@dataclass(frozen=True)
class Mistake:
    """One thing wrong in a user's file. Lower packages give the key; `study` adds the file and line."""

    problem: str
    key: Key = ()
    advice: str = ""
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        heading = ": ".join(part for part in (place, dotted(self.key), self.problem) if part)
        return f"{heading} {self.advice}".rstrip()


class InputError(Exception):
    """Bad input or credentials: the user must change something (exit status 2)."""


class StudyError(InputError):
    """Every mistake found in a study or in the files that it names."""

    def __init__(self, *mistakes: Mistake) -> None:
        super().__init__(*mistakes)
        self.mistakes = tuple(dict.fromkeys(mistakes))

    def __str__(self) -> str:
        return "\n".join(map(str, self.mistakes))


class Stopped(Exception):
    """The run cannot go on now, and the same command resumes it (exit status 3)."""


class Outage(Stopped):
    """A model's service does not answer for now."""


class TrialError(Exception):
    """This trial cannot go on and ends `invalid`; the others are not affected."""

    cause: Cause = "other"

    def __init__(self, problem: str, cause: Cause | None = None) -> None:
        super().__init__(problem)
        self.cause = cause or self.cause


def dotted(key: Key) -> str:
    return ".".join(map(str, key))


def suggest(word: object, known: Iterable[object]) -> str:
    """Advice for a name that was not found: the nearest known one, else the known ones."""
    names = [str(name) for name in known]
    by_folded = {name.casefold(): name for name in names}
    if near := get_close_matches(str(word).casefold(), by_folded, n=1):
        return f"Did you mean '{by_folded[near[0]]}'?"
    if not names:
        return "None is defined."
    return f"Use one of: {', '.join(names[:15])}{', ...' if len(names) > 15 else '.'}"
