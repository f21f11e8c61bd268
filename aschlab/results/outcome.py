"""What the run folder keeps of a finished trial."""

from dataclasses import dataclass
from typing import Any

from aschlab.core.errors import Cause


@dataclass(frozen=True)
class Outcome:
    trial: str
    status: str
    error: str | None
    read: str | None  # how the model seats' answers were had
    expected: bool
    measures: dict[str, Any]
    rows: list[dict[str, Any]]
    answers: list[dict[str, Any]]
    record: dict[str, Any]  # what measures and transcripts need of the final state
    cause: Cause | None = None  # why it is invalid; known only to the command that played it
