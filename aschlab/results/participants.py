"""Who took part in browsers, and which trials they played. Platforms' ids are in a file apart.

The file gains a line whenever a person or a party changes, and the last line for each one counts.
It also has a line for each version of a text that people were shown.
"""

import csv
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from aschlab.core.errors import InputError
from aschlab.results.manifest import PARTICIPANTS

PRIVATE = "private"
PLATFORM_IDS = f"{PRIVATE}/platform-ids.csv"


class PlatformId(NamedTuple):
    """What a participant's link says of them. A part that it lacks is empty."""

    id: str = ""
    study: str = ""
    session: str = ""


@dataclass
class Version:
    """One wording of the consent page, the instructions or the debriefing."""

    page: str
    version: int
    text: str


@dataclass
class Person:
    id: str
    stage: Literal["instructions", "lobby", "playing", "ended"] = "instructions"
    ending: str | None = None
    failed_checks: int = 0
    misses: int = 0  # timed-out answers in a row
    arrived: int = 0  # their turn in the lobby. A time could be matched with the platform's records
    last_trial: int | None = None  # where in their party's plan they ended
    saw: dict[str, list[int]] = field(default_factory=dict)  # page -> its versions
    orders: dict[str, list[int]] = field(default_factory=dict)  # of each set of options that they have met
    bonuses: list[float | None] = field(default_factory=list)  # for each trial that they began


@dataclass
class Party:
    """People who left the lobby together, and play the same trials."""

    id: str
    people: list[str | None]  # one for each person's seat; None where the lobby found nobody
    plan: list[tuple[str, str, int]]  # each trial's cell, item and repetition
    at: int = 0  # how many of them are over
    ended: bool = False
    partners: dict[str, list[str]] = field(default_factory=dict)  # kind of player -> the seats' names
    problem: str | None = None  # why its last trial broke off


def read_participants(folder: Path) -> tuple[dict[str, Person], dict[str, Party]]:
    rows = list(_rows(folder))
    people = {one.id: one for one in rows if isinstance(one, Person)}
    return people, {one.id: one for one in rows if isinstance(one, Party)}


def read_texts(folder: Path) -> list[Version]:
    return [one for one in _rows(folder) if isinstance(one, Version)]


def read_platform_ids(folder: Path) -> dict[str, PlatformId]:
    """By person, for those whose link had an id."""
    _, *rows = csv.reader((folder / PLATFORM_IDS).read_text("utf-8").splitlines())
    known = {row[0]: PlatformId(*row[1:4]) for row in rows if row}
    return {person: one for person, one in known.items() if one.id}


def _rows(folder: Path) -> Iterator[Person | Party | Version]:
    path = folder / PARTICIPANTS
    *lines, _unfinished = path.read_bytes().split(b"\n")
    for number, line in enumerate(lines, start=1):
        try:
            row: Any = json.loads(line)
            if "plan" in row:
                yield Party(**row | {"plan": list(map(tuple, row["plan"]))})
            else:
                yield Version(**row) if "page" in row else Person(**row)
        except (ValueError, TypeError, KeyError) as error:
            raise InputError(f"{path}:{number} is damaged: {error!r}") from None
