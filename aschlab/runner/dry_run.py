"""Plays a sample of the trials with random answers, to find mistakes and costs before a call is paid for."""

import asyncio
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

from aschlab.core.errors import Mistake, StudyError, dotted
from aschlab.core.journal import MODEL_KINDS, MemoryJournal
from aschlab.core.money import dollars
from aschlab.core.notices import gathering
from aschlab.core.templates import as_boolean, as_text, render
from aschlab.graphs.context import Services
from aschlab.graphs.spec import Asks
from aschlab.graphs.steps import walk
from aschlab.memory import open_store
from aschlab.models.backend import ModelInfo, Need
from aschlab.models.gateway import ModelGateway
from aschlab.models.providers import PROVIDERS, find_access
from aschlab.models.random import RandomBackend
from aschlab.models.spec import EMBEDDED, ModelSpec
from aschlab.results.outcome import Outcome
from aschlab.runner.item_checks import naming, odd_items, question_mistakes
from aschlab.runner.trials import TrialPlayer, is_closing
from aschlab.study.design import Cell, Design, Slot
from aschlab.study.loading import Blueprint

MOST_CELLS = 100
MOST_ITEMS = 100
MOST_ODD_ITEMS = 20
MOST_NOTICES = 10
ENOUGH_CALLS = 1_000  # no further items are tried after this many calls
_WORDS = 150  # in a free-text reply, unless max_tokens allows fewer


@dataclass
class Usage:
    calls: float = 0
    input_tokens: float = 0
    output_tokens: float = 0
    cost: float | None = 0.0


@dataclass
class Forecast:
    """What a run is expected to take, scaled up from a sample. Random answers decide how loops end."""

    cells: int
    items: int
    repetitions: int
    trials: int
    usage: dict[str, Usage] = field(default_factory=dict)
    measuring: dict[str, Usage] = field(default_factory=dict)  # the part of `usage` that measures make
    needs: dict[ModelSpec, set[Need]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    runs_code: list[str] = field(default_factory=list)
    remote: set[str] = field(default_factory=set)  # specs of unknown price that are not on this machine
    seats_a_person: bool = False

    @property
    def calls(self) -> int:
        return round(sum(usage.calls for usage in self.usage.values()))

    @property
    def cost(self) -> float | None:
        costs = [usage.cost for usage in self.usage.values()]
        return None if None in costs else sum(cost or 0.0 for cost in costs)

    def __repr__(self) -> str:
        return f"<Forecast: {self.trials:,} trials, about {self.calls:,} calls, cost {dollars(self.cost)}>"

    def as_dict(self) -> dict[str, Any]:
        """The forecast as `aschlab check --json` prints it."""
        counted = ("calls", "input_tokens", "output_tokens")
        models = {
            spec: {key: round(getattr(usage, key)) for key in counted} | {"cost": usage.cost}
            for spec, usage in self.usage.items()
        }
        totals = {key: sum(usage[key] or 0 for usage in models.values()) for key in counted}
        design = {key: getattr(self, key) for key in ("cells", "items", "repetitions", "trials")}
        tokens = totals["input_tokens"] + totals["output_tokens"]
        more = {"cost": self.cost, "models": models, "warnings": self.warnings, "runs_code": self.runs_code}
        return design | totals | {"tokens": tokens} | more


class _StandIn(RandomBackend):
    """Answers at random, scores as its model would, and notes what the model will be needed for."""

    def __init__(self, model: ModelSpec, needs: set[Need]) -> None:
        super().__init__(_WORDS)
        self._exact, self._needs = model.service in (*EMBEDDED, "random"), needs

    async def prepare(self, needs: frozenset[Need]) -> ModelInfo:
        self._needs |= needs
        return await super().prepare(needs) if self._exact else ModelInfo(None, "first_token", "first_token")


async def dry_run(trials: TrialPlayer, limit: int | None = None) -> Forecast:
    with gathering() as notices:
        forecast = await _dry_run(trials, limit)
    forecast.warnings += [text for text in notices if text not in forecast.warnings][:MOST_NOTICES]
    return forecast


async def _dry_run(trials: TrialPlayer, limit: int | None) -> Forecast:
    blueprint = trials.blueprint
    design, seats = blueprint.design, blueprint.spec.seats
    forecast = Forecast(len(design.cells), len(design.items), design.repetitions, design.within(limit))
    forecast.warnings += blueprint.warnings
    gateway = ModelGateway(
        open_backend=lambda model: _StandIn(model, forecast.needs.setdefault(model, set())), warn=_ignore
    )
    mistakes: list[Mistake] = []
    played: list[tuple[Slot, Outcome, MemoryJournal]] = []
    cells, store = _covering(design.cells[:limit]), open_store(None)
    try:
        for number, slot in enumerate(_sample(design, cells)):
            if number >= len(cells) and (gateway.spent.calls > ENOUGH_CALLS or mistakes):
                break
            journal = MemoryJournal()
            try:
                played.append(
                    (slot, await trials.take(slot, Services(gateway, journal, store, True)), journal)
                )
            except StudyError as error:
                new = [one for one in error.mistakes if all(one.key != seen.key for seen in mistakes)]
                mistakes += naming(slot.item, design, new)
                if "steps" in (one.key[-1] for one in error.mistakes if one.key):
                    break  # every further trial would run up to the same limit
        forecast.warnings += _own_warnings(blueprint, cells)
        if not mistakes:
            mistakes = question_mistakes(blueprint, cells, Services(gateway, MemoryJournal(), store, True))
    except StudyError as error:
        mistakes += error.mistakes
    finally:
        await gateway.close()
        await store.close()
    if mistakes:
        raise blueprint.document.located(*mistakes)
    _scale(forecast, played, blueprint)
    forecast.warnings += _warnings(blueprint, [outcome for _, outcome, _ in played], forecast)
    forecast.warnings = list(dict.fromkeys(forecast.warnings))
    forecast.runs_code = sorted(name for name in blueprint.code.sources if not name.startswith("aschlab."))
    forecast.seats_a_person = any(seat.human for seat in seats.values())
    for model in forecast.needs:
        if (usage := forecast.usage.get(model.spec)) and usage.cost is None:
            forecast.remote |= {model.spec} if await asyncio.to_thread(_is_remote, model) else set()
    return forecast


def _is_remote(model: ModelSpec) -> bool:
    if model.service not in PROVIDERS:
        return True
    host = urlsplit(find_access(model.service, model.base_url, None).place).hostname or ""
    return host not in ("localhost", "::1") and not host.startswith("127.")


def _ignore(_warning: str) -> None:
    """Drop a warning about random answers, which says nothing of the real ones."""


def _covering(cells: list[Cell]) -> list[Cell]:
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


def _sample(design: Design, cells: list[Cell]) -> Iterator[Slot]:
    first, *others = design.items
    yield from (
        Slot(cell, item, 1) for item in [first, *islice(odd_items(design), MOST_ODD_ITEMS)] for cell in cells
    )
    for number, item in enumerate(others[:: math.ceil(len(others) / MOST_ITEMS) or 1], start=1):
        yield Slot(cells[-number % len(cells)], item, 1)


def _scale(
    forecast: Forecast, played: list[tuple[Slot, Outcome, MemoryJournal]], blueprint: Blueprint
) -> None:
    samples = Counter(slot.cell.id for slot, _, _ in played)
    for slot, outcome, journal in played:
        weight = forecast.trials / len(samples) / samples[slot.cell.id]
        if blueprint.spec.game and (games := outcome.record["games"]):  # the series was cut short
            names = slot.cell.levels | outcome.record["values"] | {"item": blueprint.design.items[slot.item]}
            weight *= render(blueprint.spec.game.series, names, ("game", "series")) / len(games)
        for call in (call for call in journal.calls.values() if call.kind in MODEL_KINDS):
            for part in [forecast.usage, *([forecast.measuring] if is_closing(call.key.step) else [])]:
                usage = part.setdefault(call.model, Usage())
                usage.calls += weight
                usage.input_tokens += weight * (call.input_tokens or 0)
                usage.output_tokens += weight * (call.output_tokens or 0)
                usage.cost = (
                    None if call.cost is None or usage.cost is None else usage.cost + weight * call.cost
                )


def _own_warnings(blueprint: Blueprint, cells: list[Cell]) -> Iterator[str]:
    for cell in cells if blueprint.spec.warnings else ():
        models = {name: model.spec for name, model in blueprint.roster.resolve(cell.levels).items()}
        names = cell.levels | {"models": models}
        for index, warning in enumerate(blueprint.spec.warnings):
            key = ("warnings", index, "when")
            if as_boolean(render(warning.when, names, key), key):
                yield as_text(render(warning.text, names, ("warnings", index, "text")))


def _warnings(blueprint: Blueprint, outcomes: list[Outcome], forecast: Forecast) -> Iterator[str]:
    if invalid := [outcome for outcome in outcomes if outcome.status == "invalid"]:
        yield f"{len(invalid)} of the {len(outcomes)} trials of a dry run ended invalid. {invalid[0].error}"
    if forecast.trials < forecast.cells:
        yield f"--limit {forecast.trials} leaves some of the {forecast.cells} cells with no trial."
    for model, needs in forecast.needs.items():
        if "temperature" in model.essential and any(need.kind == "score" for need in needs):
            yield "Temperature is a factor, but scored options do not depend on it. Use `read: text`."
    rotated = {
        dotted(key)
        for key, step in walk(blueprint.spec.steps)
        if isinstance(step, Asks) and {"choice", "pick"} & set(step.answer_types())
        if step.show != "hidden" and step.rotate is not False and getattr(step, "style", "chat") == "chat"
    }
    repetitions = blueprint.design.repetitions
    for outcome in outcomes:
        for answer in outcome.answers:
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
