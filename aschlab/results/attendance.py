"""Tells, for a folder that people played, who was in which trial and whose each answer was."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from aschlab.core.answers import DRAWN, STAND_IN, is_of_answers
from aschlab.evaluation.analysis.inputs import PEOPLE, PLAYED_BY, TEXTS
from aschlab.results.journal_codec import unpack
from aschlab.results.journal_reader import select
from aschlab.results.participants import read_participants
from aschlab.results.upgrade import FIRST, SECOND
from aschlab.study.design import Design, Slot

DROPPED_OUT = ("timed_out", "left", "removed")

_KINDS = {
    "human": PEOPLE,
    STAND_IN: PEOPLE,  # the seat stays a person's, and its values are missing
    "model": "models",
    "autogen": "models",
    "script": "scripts",
    "bot": "bots",
    "recorded": "recordings",
}


class Attendance:
    def __init__(self, folder: Path, design: Design, study: dict[str, Any]) -> None:
        self._people, parties = read_participants(folder)
        cells = {cell.id: cell for cell in design.cells}
        self._begun = {
            party.id: [Slot(cells[one[0]], *one[1:]).id for one in party.plan[: party.at + 1]]
            for party in parties.values()
        }
        self._party_of = {person: party.id for party in parties.values() for person in party.people}
        self.begun = {trial for trials in self._begun.values() for trial in trials}
        self._players: dict[tuple[str, int | None, str], str] = {}
        self._substituted: dict[str, set[tuple[int | None, str]]] = {}
        self._counts: Counter[tuple[str, str, str]] = Counter()
        for trial, stored in select(folder, "SELECT id, answers FROM trials"):
            for attempt in json.loads(stored):
                self._note(trial, attempt.get("game"), attempt)
        self._doubted: dict[str, set[tuple[str, int]]] = {}
        self._overall = {
            name
            for name, one in (study.get("measures") or {}).items()
            if not (isinstance(one, dict) and is_of_answers(one.get("per")))
        }
        self._role_players: dict[tuple[str, Any, Any], set[str | None]] = {}
        for trial, stored in select(folder, "SELECT id, record FROM trials"):
            whole = unpack(stored)
            if trial in self._substituted and whole["version"] not in (FIRST, SECOND):  # which noted no doubt
                self._doubted[trial] = {(name, row) for name, row in whole["doubted"]}
            for record in whole["games"]:
                for seat, role in record["roles"].items():
                    players = self._role_players.setdefault((trial, record["game"], role), set())
                    players.add(self._players.get((trial, record["game"], seat)))

    def _note(self, trial: str, game: int | None, attempt: dict[str, Any]) -> None:
        seat, player, status = attempt["seat"], attempt["player"], attempt["status"]
        if player in _KINDS:
            self._players[trial, game, seat] = _KINDS[player]
        if person := attempt.get("person"):
            self._counts[trial, person, status] += 1
        by_fallback = player == "human" and status == "fallback" and attempt["value"] is not None
        if player == STAND_IN or by_fallback or attempt.get("note") == DRAWN:
            self._substituted.setdefault(trial, set()).add((game, seat))

    def is_substituted(self, trial: str, game: Any = None, seat: Any = None) -> bool:
        """Whether a model or a fallback answered for a person, or the lot for a seat.

        None stands for any game or seat.
        """
        return any(
            (game is None or own_game in (None, game)) and seat in (None, own_seat)
            for own_game, own_seat in self._substituted.get(trial, ())
        )

    def attributed(self, rows: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
        """Measures' rows with who played their seat or role, and no value if another answered for a person.

        The row of one answer or one `record` keeps its value, unless it rests on such an answer.
        """
        counts: Counter[tuple[str, str]] = Counter()
        for row in rows:
            trial, measure = row["trial"], row["measure"]
            doubted = self._doubted.get(trial)
            stands = doubted is not None and (measure, counts[trial, measure]) not in doubted
            counts[trial, measure] += 1
            yield self._attributed(row, stands and measure not in self._overall)

    def _attributed(self, row: dict[str, Any], stands: bool) -> dict[str, Any]:
        trial, game, seat = row["trial"], row.get("game"), row.get("seat")
        seat = seat if isinstance(seat, str) else None
        player = self._players.get((trial, None, seat or "")) or self._players.get((trial, game, seat or ""))
        lost = not stands and self.is_substituted(trial, game, seat if player else None)
        if seat is None and isinstance(role := row.get("role"), str):
            players = self._role_players.get((trial, game, role), set())
            player = "mixed" if len(players) > 1 else next(iter(players), None)
        return row | {PLAYED_BY: player} | ({"value": None} if lost else {})

    def rows(self) -> Iterator[dict[str, Any]]:
        """One for each person and each trial that they began, or one with no trial if they began none."""
        for person in self._people.values():
            party = self._party_of.get(person.id)
            trials = self._begun[party] if party else [""]
            if person.last_trial is not None:
                trials = trials[: person.last_trial + 1]
            for trial in trials:
                yield {
                    "person": person.id,
                    "party": party,
                    "ending": person.ending,
                    "failed_checks": person.failed_checks,
                    "trial": trial or None,
                    "answered": self._counts[trial, person.id, "valid"],
                    "timed_out": self._counts[trial, person.id, "timed_out"],
                    "dropped_out": bool(trial) and trial == trials[-1] and person.ending in DROPPED_OUT,
                    **{page: ", ".join(map(str, person.saw.get(page, ()))) or None for page in TEXTS},
                }
