"""Who took part in browsers, and which trials they played. Nothing here holds a platform's id.

The file gains a line whenever a person or a party changes, and the last line for each one counts.
"""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from aschlab.core.errors import InputError
from aschlab.results.manifest import PARTICIPANTS


@dataclass
class Person:
    id: str
    stage: Literal["instructions", "lobby", "playing", "ended"] = "instructions"
    ending: str | None = None
    failed_checks: int = 0
    misses: int = 0  # timed-out answers in a row
    arrived: int = 0  # their turn in the lobby. A time could be matched with the platform's records
    last_trial: int | None = None  # where in their party's plan they ended


@dataclass
class Party:
    """People who left the lobby together, and play the same trials."""

    id: str
    people: list[str | None]  # one for each person's seat; None where the lobby found nobody
    plan: list[tuple[str, str, int]]  # each trial's cell, item and repetition
    at: int = 0  # how many of them are over
    ended: bool = False
    partners: dict[str, list[str]] = field(default_factory=dict)  # kind of player -> the seats' names


def read_participants(folder: Path) -> tuple[dict[str, Person], dict[str, Party]]:
    people: dict[str, Person] = {}
    parties: dict[str, Party] = {}
    path = folder / PARTICIPANTS
    *lines, _unfinished = path.read_bytes().split(b"\n")
    for number, line in enumerate(lines, start=1):
        try:
            row = json.loads(line)
            if "plan" in row:
                parties[row["id"]] = Party(**row | {"plan": list(map(tuple, row["plan"]))})
            else:
                people[row["id"]] = Person(**row)
        except (ValueError, TypeError, KeyError) as error:
            raise InputError(f"{path}:{number} is damaged: {error!r}") from None
    return people, parties
