"""Plays a sample of the trials with random answers, to find mistakes and costs before a call is paid for."""

import asyncio
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice
from statistics import fmean
from typing import Any

from aschlab.agents.tools.servers import require_adapters
from aschlab.agents.tools.spec import McpEntry
from aschlab.core.errors import Mistake, StudyError, dotted
from aschlab.core.journal import MODEL_KINDS
from aschlab.core.notices import gathering
from aschlab.core.pictures import Picture
from aschlab.core.templates import as_boolean, as_text, render
from aschlab.graphs.scope import READERS
from aschlab.graphs.short_loops import MOST_PASSES, ShortLoops
from aschlab.graphs.spec import Asks
from aschlab.models.backend import ModelInfo, Need, Reply, Request
from aschlab.models.backends.random import RandomBackend
from aschlab.models.catalog import PROVIDERS
from aschlab.models.gateway.cache_forecast import CacheForecast
from aschlab.models.gateway.caching import rules_of
from aschlab.models.gateway.gateway import ModelGateway
from aschlab.models.gateway.prefixes import Reuse
from aschlab.models.keys import find_access, is_loopback
from aschlab.models.providers.settings import setting_warnings
from aschlab.models.providers.sight import tokens_of
from aschlab.models.sameness import same_model
from aschlab.models.spec import EMBEDDED, ModelSpec
from aschlab.results.outcome import Outcome
from aschlab.runner.event_loop import collecting_rarely
from aschlab.runner.forecast import Forecast as Forecast
from aschlab.runner.forecast import Usage
from aschlab.runner.item_checks import naming, odd_items, question_mistakes
from aschlab.runner.judge_test import require_good_judges
from aschlab.runner.random_games import play_at_random
from aschlab.runner.sampling import Sampler, Tally
from aschlab.runner.scaling import Played, answers_in, scaled
from aschlab.runner.trials import TrialPlayer
from aschlab.study.design import Cell, Slot
from aschlab.study.loading import Blueprint

MOST_CELLS = 100
MOST_ITEMS = 100
MOST_ODD_ITEMS = 20
MOST_NOTICES = 10
ENOUGH_CALLS = 1_000  # no further items are tried after this many calls
_CALLS_IN_A_LIFETIME = 300  # of a cache entry: five minutes, at one call a second
_WORDS = 150  # in a free-text reply, unless max_tokens allows fewer


class _StandIn(RandomBackend):
    """Answers at random, scores as its model would, and notes what the model will be needed for."""

    def __init__(self, model: ModelSpec, needs: set[Need], pictures: Iterable[Picture]) -> None:
        super().__init__(_WORDS)
        self._model, self._unchecked = model, pictures
        self._exact, self._needs = model.service in (*EMBEDDED, "random"), needs

    async def prepare(self, needs: frozenset[Need]) -> ModelInfo:
        self._needs |= needs
        return await super().prepare(needs) if self._exact else ModelInfo(None, "first_token", "first_token")

    async def answer(self, request: Request) -> Reply:
        if request.pictures:  # the sample does not show them all
            tokens_of(self._model, self._unchecked)
            self._unchecked = ()
        return await super().answer(request)


async def dry_run(trials: TrialPlayer, limit: int | None = None, most: bool = True) -> Forecast:
    """Without `most`, the longest trials are not played, and the forecast has only what is expected."""
    with gathering() as notices, collecting_rarely():
        forecast = await _dry_run(trials, limit, most)
    forecast.warnings += [text for text in notices if text not in forecast.warnings][:MOST_NOTICES]
    return forecast


async def _dry_run(trials: TrialPlayer, limit: int | None, most: bool) -> Forecast:
    blueprint = trials.blueprint
    design, seats = blueprint.design, [seat for _, seat in blueprint.compiled.variants]
    forecast = Forecast(len(design.cells), len(design.items), design.repetitions, design.within(limit))
    forecast.warnings += blueprint.warnings
    pictures = blueprint.compiled.pictures_by_name.values()
    forecast.tool_calls = any(seat.tools for seat in seats)
    forecast.servers = list(
        dict.fromkeys(one.mcp.label for seat in seats for one in seat.tools if isinstance(one, McpEntry))
    )
    if forecast.servers:
        await asyncio.to_thread(require_adapters)
    gateway = ModelGateway(
        open_backend=lambda model: _StandIn(model, forecast.needs.setdefault(model, set()), pictures),
        warn=_ignore,
    )
    mistakes: list[Mistake] = []
    played: list[Played] = []
    longest: list[Played] = []
    sampler, tested, cache = Sampler(trials, gateway), Tally(), CacheForecast()
    cells, items = covering(design.cells[:limit]), design.items_within(limit)
    first = next(iter(items))

    def repeats_soon() -> bool:
        """Whether a cache would still hold one repetition's prompts when the next begins."""
        one_each = design.size / design.repetitions
        is_short = gateway.spent.calls * len(design.items) <= _CALLS_IN_A_LIFETIME
        return forecast.trials > one_each and is_short and any(map(rules_of, forecast.needs))

    try:
        for number, slot in enumerate(_sample(items, cells, repeats_soon)):
            if number >= len(cells) and (gateway.spent.calls > ENOUGH_CALLS or mistakes):
                break
            if slot.item != first and played and played[-1].slot.item == first:
                cache.close(counting=True)
            is_planned = not design.between or slot.cell in design.cells_of(slot.item)
            gateway.caching.reuse = cache if is_planned else Reuse()
            try:
                played.append(await sampler.play(slot, ShortLoops()))
            except StudyError as error:
                new = [one for one in error.mistakes if all(one.key != seen.key for seen in mistakes)]
                mistakes += naming(slot.item, design, new)
                if "steps" in (one.key[-1] for one in error.mistakes if one.key):
                    break  # every further trial would run up to the same limit
        cache.close(counting=all(one.slot.item == first for one in played))
        forecast.reuse, gateway.caching.reuse = cache.learned(), Reuse()
        forecast.warnings += _own_warnings(blueprint, cells)
        if not mistakes:
            mistakes = question_mistakes(blueprint, items, cells, sampler.services(Tally()))
        if not mistakes:
            await play_at_random(trials, cells, first, sampler.services(Tally(), ShortLoops()))
            await require_good_judges(blueprint, sampler.services(tested))
        if most and not mistakes:
            longest = await _longest(sampler, played)
    except StudyError as error:
        mistakes += error.mistakes
    finally:
        await gateway.close()
    for model, needs in forecast.needs.items():
        if "temperature" in model.essential and {need.kind for need in needs} == {"score"}:
            problem = "Temperature is a factor, but scored options do not depend on it."
            mistakes.append(Mistake(problem, ("models",), "Give the asks `read: text`."))
    if mistakes:
        raise blueprint.document.located(*mistakes)
    forecast.usage, forecast.measuring = scaled(forecast.trials, played, blueprint, cache.saved, MOST_PASSES)
    forecast.answers_in_a_trial = fmean(answers_in(blueprint, one, MOST_PASSES) for one in played)
    forecast.most = scaled(forecast.trials, longest or played, blueprint, {}, math.inf)[0]
    for usages in (forecast.usage, forecast.most):
        for call in (call for call in tested.calls.values() if call.kind in MODEL_KINDS):
            usages.setdefault(call.model, Usage()).add(call, 1)
    for model in forecast.needs:
        forecast.warnings += await asyncio.to_thread(list, setting_warnings(model))
    forecast.warnings += _warnings(blueprint, [one.outcome for one in played], forecast)
    forecast.warnings = list(dict.fromkeys(forecast.warnings))
    forecast.runs_code = sorted(name for name in blueprint.code.sources if not name.startswith("aschlab."))
    forecast.seats_a_person = any(seat.human for seat in seats)
    for model in forecast.needs:
        if (usage := forecast.most.get(model.spec)) and usage.cost is None:
            forecast.remote |= {model.spec} if await asyncio.to_thread(_is_remote, model) else set()
    return forecast


async def _longest(sampler: Sampler, played: list[Played]) -> list[Played]:
    """The sample again, with no `until` ending a loop. It covers each cell, and stops at enough calls."""
    longest: list[Played] = []
    cells, calls = set[str](), 0
    for one in played:
        if one.slot.cell.id in cells and calls > ENOUGH_CALLS:
            break
        for passes in (MOST_PASSES, 10, 3) if one.loops.ended_early and one.calls else ():
            with suppress(StudyError):  # a study may rely on its `until`, and nested loops may be too long
                new = await sampler.play(one.slot, ShortLoops(ignores_until=True, most_passes=passes))
                reached = {(call.key.step, call.key.module) for call in new.calls}
                rare = (call for call in one.calls if (call.key.step, call.key.module) not in reached)
                one = new._replace(
                    calls=[*new.calls, *(call for call in rare if call.key.step.startswith("game."))]
                )
                calls += len(one.calls)
                break
        longest.append(one)
        cells.add(one.slot.cell.id)
    return longest


def _is_remote(model: ModelSpec) -> bool:
    known = model.service in PROVIDERS
    return not is_loopback(
        find_access(model.service, model.base_url, None).url if known else model.base_url or ""
    )


def _ignore(_warning: str) -> None:
    """Drop a warning about random answers, which says nothing of the real ones."""


def covering(cells: list[Cell]) -> list[Cell]:
    """Every cell; of very many, an even spread of those that bring a new level."""
    if len(cells) <= MOST_CELLS:
        return cells
    seen: set[tuple[str, object]] = set()
    novel = []
    for cell in cells:
        if not seen.issuperset(cell.labels.items()):
            seen.update(cell.labels.items())
            novel.append(cell)
    stride = math.ceil(len(novel) / MOST_CELLS)
    return novel[::stride]


def _sample(
    items: Mapping[str, dict[str, Any]], cells: list[Cell], repeat: Callable[[], bool]
) -> Iterator[Slot]:
    first, *others = items
    yield from (Slot(cell, first, 1) for cell in cells)
    yield from (Slot(cell, first, 2) for cell in (cells if repeat() else ()))
    yield from (Slot(cell, item, 1) for item in islice(odd_items(items), MOST_ODD_ITEMS) for cell in cells)
    for number, item in enumerate(others[:: math.ceil(len(others) / MOST_ITEMS) or 1], start=1):
        yield Slot(cells[-number % len(cells)], item, 1)


def _own_warnings(blueprint: Blueprint, cells: list[Cell]) -> Iterator[str]:
    for cell in cells if blueprint.spec.warnings else ():
        roster = blueprint.roster.resolve(cell.levels)
        models = {name: model.spec for name, model in roster.items()}
        names = {"same_model": partial(same_model, roster)} | cell.levels | {"models": models}
        for index, warning in enumerate(blueprint.spec.warnings):
            key = ("warnings", index, "when")
            if as_boolean(render(warning.when, names, key), key):
                yield as_text(render(warning.text, names, ("warnings", index, "text")))


def _warnings(blueprint: Blueprint, outcomes: list[Outcome], forecast: Forecast) -> Iterator[str]:
    if invalid := [outcome for outcome in outcomes if outcome.status == "invalid"]:
        yield f"{len(invalid)} of the {len(outcomes)} trials of a dry run ended invalid. {invalid[0].error}"
    if forecast.trials < forecast.cells:
        yield f"--limit {forecast.trials} leaves some of the {forecast.cells} cells with no trial."
    rotated = {
        dotted(key)
        for key, step in blueprint.spec.all_steps().items()
        if key[0] == "steps" and isinstance(step, Asks) and {"choice", "pick"} & set(step.answer_types())
        if step.show != "hidden"
        and step.rotate not in (False, "each")
        and getattr(step, "style", "chat") == "chat"
    }
    repetitions = blueprint.design.repetitions
    for outcome in outcomes if len(blueprint.design.items) == 1 else ():  # several items vary the order
        seats = outcome.record["seats"].values()
        for answer in outcome.answers if sum(one["player"] in READERS for one in seats) == 1 else ():
            seat = outcome.record["seats"].get(answer["seat"], {})
            shown = seat.get("player") == "model" and seat["settings"].get("style") != "completion"
            if (
                answer["step"] in rotated
                and shown
                and repetitions % (count := len(answer.get("options", "1")))
            ):
                yield (
                    f"{answer['step']} rotates {count} options, which {repetitions} repetition(s) do not "
                    f"balance within an item. Use a multiple of {count}."
                )
