"""Scales the calls of a dry run's sample up to the whole run."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from aschlab.core.journal import MODEL_KINDS, Call, CallKey
from aschlab.core.templates import render
from aschlab.graphs.short_loops import Cut, ShortLoops
from aschlab.results.outcome import Outcome
from aschlab.runner.branches import is_before_branch
from aschlab.runner.forecast import Usage
from aschlab.runner.trials import PROBE, is_closing
from aschlab.study.design import Slot
from aschlab.study.loading import Blueprint


class Played(NamedTuple):
    slot: Slot
    outcome: Outcome
    calls: list[Call]
    loops: ShortLoops
    more: float = 1  # scales these calls up to estimate another cell's
    longer: float = 1  # and how many times as long
    weight: float = 1  # a usual game's length over this one's


def scaled(
    trials: int,
    played: Sequence[Played],
    blueprint: Blueprint,
    saved: Mapping[CallKey, float],
    most_passes: float,
) -> tuple[dict[str, Usage], dict[str, Usage]]:
    """All the run's calls, and those that measures make. `saved` is what a cache takes off each call."""
    samples = Counter(one.slot.cell.id for one in played)
    per_pass = {f"measures.{name}" for name, measure in blueprint.spec.measures.items() if measure.per}
    every, measuring = dict[str, Usage](), dict[str, Usage]()
    branches = len(blueprint.design.factors.get(blueprint.compiled.branch or "", [None]))
    for one in played:
        weight = (
            trials
            / len(samples)
            / samples[one.slot.cell.id]
            * (one.weight if most_passes < math.inf or not blueprint.spec.written_game else 1)
        )
        games = games_in(blueprint, one)
        cuts = [cut._replace(passes=int(min(cut.passes, most_passes))) for cut in one.loops.cuts]
        calls = [call for call in one.calls if call.kind in MODEL_KINDS]
        steps = [call for call in calls if not is_closing(call.key.step)]
        calls_at = Counter(call.key for call in calls)
        busiest = _with_every_round(steps, one.outcome) if most_passes == math.inf else {}
        for call in steps:
            times, longer = _with_later_passes(call, cuts, _grows(call, one.outcome))
            times *= 1 if call.key.step.startswith("steps.") else games * busiest.get(id(call), 1)
            if id(call) in busiest and _grows(call, one.outcome):
                longer *= (busiest[id(call)] + 1) / 2 / call.key.loop[1]
            times /= branches if is_before_branch(blueprint, call.key.step) else 1
            by_cache = saved.get(call.key, 0.0) / calls_at[call.key]
            every.setdefault(call.model, Usage()).add(
                call, weight * times * one.more, longer * one.longer, by_cache
            )
        rows = _passes_over_played(one.outcome, cuts)
        for call in (call for call in calls if is_closing(call.key.step)):
            for part in (every, measuring):
                times = (
                    weight
                    * (1 if call.key.step == PROBE else games)
                    * (rows if call.key.step in per_pass else 1)
                )
                part.setdefault(call.model, Usage()).add(call, times, 1, saved.get(call.key, 0.0))
    return every, measuring


def games_in(blueprint: Blueprint, played: Played) -> float:
    """How many games a real trial has for each one that was played, since a dry run cuts a series short."""
    slot, record = played.slot, played.outcome.record
    if not (blueprint.spec.game and record["games"]):
        return 1
    names = slot.cell.levels | record["values"] | {"item": blueprint.design.items[slot.item]}
    return float(render(blueprint.spec.game.series, names, ("game", "series")) / len(record["games"]))


def answers_in(blueprint: Blueprint, played: Played, most_passes: int) -> float:
    cuts = [cut._replace(passes=min(cut.passes, most_passes)) for cut in played.loops.cuts]
    return (
        len(played.outcome.answers) * _passes_over_played(played.outcome, cuts) * games_in(blueprint, played)
    )


def _with_every_round(calls: Sequence[Call], outcome: Outcome) -> dict[int, float]:
    """For a game in YAML that lasts all its `rounds`: each step's busiest round stands for every round.

    Gives how many calls each one stands for, by its id.
    """
    rounds = next((game.get("most_rounds") for game in outcome.record["games"]), None)
    by_step: dict[tuple[str, str], dict[int, list[Call]]] = {}
    for call in (call for call in calls if rounds and call.key.step.startswith("game.phases.")):
        by_step.setdefault((call.key.step, call.key.module), {}).setdefault(call.key.loop[1], []).append(call)
    weights: dict[int, float] = {}
    for by_round in by_step.values():
        busiest = max(reversed(by_round.values()), key=len)
        weights |= {id(call): (rounds or 0) * (own is busiest) for own in by_round.values() for call in own}
    return weights


def _with_later_passes(call: Call, cuts: Iterable[Cut], grows: bool) -> tuple[float, float]:
    """How many calls this one stands for, and how much longer they are on average."""
    times = longer = 1.0
    for cut in _ending_with(call.key.step, call.key.loop, cuts):
        times *= cut.passes - cut.played + 1
        longer *= (cut.played + cut.passes) / 2 / cut.played if grows else 1
    return times, longer


def _ending_with(step: str, loop: Sequence[int], cuts: Iterable[Cut]) -> list[Cut]:
    """The loops whose last played pass holds this place. That pass stands for those that were left out."""
    return [
        cut
        for cut in cuts
        if step.startswith(f"{cut.step}.") and tuple(loop[: len(cut.outer) + 1]) == (*cut.outer, cut.played)
    ]


def _passes_over_played(outcome: Outcome, cuts: Sequence[Cut]) -> float:
    if not cuts or not outcome.answers:
        return 1
    endings = (_ending_with(one["step"], one["loop"], cuts) for one in outcome.answers)
    whole = sum(math.prod(cut.passes - cut.played + 1 for cut in own) for own in endings)
    return whole / len(outcome.answers)


def _grows(call: Call, outcome: Outcome) -> bool:
    """Whether the call's prompt holds its seat's whole past."""
    seat = outcome.record["seats"].get(call.key.seat)
    settings = seat["settings"] if seat else {}
    return bool(seat) and not settings.get("view") and "memory" not in settings.get("modules", ())
