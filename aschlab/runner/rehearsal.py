"""Plays a study at random as people would meet it: with panels, a bonus, and answers that never come."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from aschlab.agents.turn import Answer, Turn
from aschlab.core.errors import Key, Mistake, StudyError
from aschlab.graphs.bonus import KEY, bonus_of
from aschlab.graphs.panel import panel_of
from aschlab.graphs.scope import Scope
from aschlab.graphs.services import RunServices
from aschlab.graphs.short_loops import ShortLoops
from aschlab.graphs.state import MEASURE
from aschlab.models.backends.random import RandomBackend
from aschlab.models.gateway.gateway import ModelGateway
from aschlab.results.outcome import Outcome
from aschlab.runner.dry_run import covering
from aschlab.runner.sampling import Sampler, Tally
from aschlab.runner.trials import TrialPlayer
from aschlab.study.design import Cell, Slot
from aschlab.study.spec import StudySpec

_PASSES = 3  # of each loop

Absent = list[tuple[str, str]]
"""Each step and seat with no answer."""


async def rehearse(trials: TrialPlayer) -> None:
    """Raise `StudyError` if a panel or the bonus fails, or if a needed answer could be skipped."""
    blueprint, spec = trials.blueprint, trials.blueprint.spec
    if not (_panel_key(spec) or spec.people.bonus is not None or spec.people.skips):
        return
    gateway = ModelGateway(open_backend=lambda _: RandomBackend(), warn=lambda _: None)
    try:
        for cell in _with_new_levels(covering(blueprint.design.cells)):
            await _rehearse(
                trials, Sampler(trials, gateway), Slot(cell, next(iter(blueprint.design.items)), 1)
            )
    except StudyError as error:
        raise blueprint.document.located(*error.mistakes) from None
    finally:
        await gateway.close()


def _with_new_levels(cells: list[Cell]) -> Iterator[Cell]:
    seen: set[tuple[str, object]] = set()
    for cell in cells:
        if not (seen and seen.issuperset(cell.labels.items())):
            seen.update(cell.labels.items())
            yield cell


def _panel_key(spec: StudySpec) -> Key:
    return ("game", "panel") if spec.game and spec.game.panel else ("panel",) if spec.panel else ()


async def _rehearse(trials: TrialPlayer, sampler: Sampler, slot: Slot) -> None:
    async def play(**changes: Any) -> Outcome:
        services: RunServices = sampler.services(Tally(), ShortLoops(most_passes=_PASSES))
        return await trials.steps_of(slot, replace(services, placebo="lot", **changes))

    async def problem_without(absent: Absent) -> str | None:
        try:
            return (await play(absent=absent)).error
        except StudyError as error:
            return str(error)

    spec = trials.blueprint.spec
    try:
        whole = await play(room=(room := _Room(spec)))
    except StudyError:  # the dry run judges the steps themselves
        return
    if whole.error:
        return
    room.raise_mistakes()
    problems = []
    for seats in _parties(whole.record["seats"]) if spec.people.skips else ():
        for absent in _absences(whole, seats, spec.people.misses):
            if problem := await problem_without(absent):
                problems.append((absent[0][0], problem))
                break
        else:
            return
    if problems:
        setting = "drop_out" if spec.people.drop_out == "go_on" else "misses"
        advice = (
            "Give that ask a value or `random` as its `fallback`, or write `drop_out: model`, "
            "or `drop_out: end` with `misses: 1`."
        )
        raise StudyError(
            Mistake(
                f"This skips a person's answer at {problems[0][0]}, which the study needs. {problems[0][1]}",
                ("people", setting),
                advice,
            )
        )


def _parties(seats: dict[str, Any]) -> list[list[str]]:
    """The seats of people. Where none is named yet, any one group of models' seats may become theirs."""
    if people := [seat for seat, one in seats.items() if one["player"] == "human"]:
        return [people]
    groups: dict[str, list[str]] = {}
    for seat, one in seats.items():
        if one["model"]:
            groups.setdefault(one["group"], []).append(seat)
    return list(groups.values())


def _absences(whole: Outcome, people: list[str], misses: int) -> Iterator[Absent]:
    """For each step: its first person, its last, and as many as can be silent without ending the trial."""
    asked: dict[str, dict[str, None]] = {}
    for answer in (one for one in whole.answers if one["seat"] in people):
        asked.setdefault(answer["step"], {})[answer["seat"]] = None
    most = len(people) - (misses == 1)
    for step, seats in asked.items() if most else ():
        listed = tuple(seats)
        for silent in dict.fromkeys([listed[:1], listed[-1:], listed[:most]]):
            yield [(step, seat) for seat in silent]


class _Room:
    """Stands for the browsers, and notes what goes wrong in what they would be sent."""

    is_last = True

    def __init__(self, spec: StudySpec) -> None:
        self._spec, self._mistakes = spec, list[Mistake]()
        self._panels: set[bool] = set()  # whether it could be shown, at each ask

    def raise_mistakes(self) -> None:
        if self._panels == {False} and not self._mistakes:
            problem = "Whenever a seat is asked, this reads a name that has no value yet."
            self._mistakes.append(Mistake(problem, _panel_key(self._spec), "Set it before the first ask."))
        if self._mistakes:
            raise StudyError(self._mistakes[0])

    def follow(self, scope: Scope) -> None:
        if scope.place.step == MEASURE and self._spec.people.bonus is not None:
            found = [self._bonus_mistakes(scope, seats) for seats in _parties(scope.state["seats"])]
            self._mistakes += found[0] if found and all(found) else []

    def _bonus_mistakes(self, scope: Scope, seats: list[str]) -> list[Mistake]:
        try:
            amounts = [bonus_of(scope, self._spec.people.bonus, seat, {}) for seat in seats]
        except StudyError as error:
            return list(error.mistakes)
        return [Mistake("This gives no amount.", KEY, "Give 0 where nothing is earned.")] * (None in amounts)

    async def pace(self, scope: Scope, turns: list[Turn], answers: list[Answer]) -> None:
        key = _panel_key(self._spec)
        if not key or (key[0] == "game" and not scope.place.game and not self._spec.panel):
            return
        seats = {seat for party in _parties(scope.state["seats"]) for seat in party}
        try:
            self._panels |= {
                panel_of(scope, one.seat["id"]) is not None for one in turns if one.seat["id"] in seats
            }
        except StudyError as error:
            self._mistakes += error.mistakes

    async def ask(self, turn: Turn, request: dict[str, Any]) -> dict[str, Any]:
        raise NotImplementedError("In a dry run, a person's seat answers by lot.")
