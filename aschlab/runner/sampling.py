"""Plays one trial of a dry run. Of a long game that is like one already played, the opening is enough."""

import asyncio
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean

from aschlab.core.journal import MODEL_KINDS, Call, MemoryJournal
from aschlab.core.templates import names_used
from aschlab.graphs.services import RunServices
from aschlab.graphs.short_loops import ShortLoops
from aschlab.memory.store import Entry, Labels, read_saved
from aschlab.models.backend import Postponed
from aschlab.models.gateway.gateway import ModelGateway
from aschlab.runner.scaling import Played
from aschlab.runner.trials import TrialPlayer, is_closing
from aschlab.study.design import Slot

_LONG_GAME = 300  # calls
_GAMES_FOR_LENGTH = 10


class Tally(MemoryJournal):
    """Keeps no requests, which together grow with the square of a conversation's turns.

    With `last`, it ends the game at the first call that comes later than that loop.
    """

    def __init__(self, last: tuple[int, ...] | None = None) -> None:
        super().__init__()
        self._last = last

    async def record(self, call: Call) -> None:
        if self._last is not None and call.key.loop > self._last:
            raise Postponed
        await super().record(replace(call, request={}))


@dataclass
class UnorderedStore:
    """A store for random vectors, where any entry is as near as any other. It spares starting Chroma."""

    _entries: dict[str, Entry] = field(default_factory=dict)

    async def put(self, entries: Sequence[Entry]) -> None:
        self._entries |= {
            one["id"]: Entry(id=one["id"], text=one["text"], labels=one["labels"]) for one in entries
        }

    async def flush(self) -> None:
        pass

    async def search(
        self, scope: Labels, among: Sequence[str], vectors: Sequence[Sequence[float]], count: int
    ) -> list[list[tuple[Entry, float]]]:
        entries = (self._entries[name] for name in among if name in self._entries)
        found = [(one, 1.0) for one in entries if scope.items() <= one["labels"].items()][-count:]
        return [found for _ in vectors]

    async def saved(self, run: str, scope: Labels) -> list[Entry]:
        return await asyncio.to_thread(read_saved, Path(run), scope)


class Sampler:
    def __init__(self, trials: TrialPlayer, gateway: ModelGateway) -> None:
        self._trials, self._gateway, self._store = trials, gateway, UnorderedStore()
        self._long_games: dict[Hashable, Played] = {}

    def services(self, journal: Tally, loops: ShortLoops | None = None) -> RunServices:
        return RunServices(self._gateway, journal, self._store, dry_run=True, short_loops=loops)

    async def play(self, slot: Slot, loops: ShortLoops) -> Played:
        kind = None if loops.ignores_until else self._kind_of_game(slot)
        if (like := self._long_games.get(kind)) and (guessed := await self._by_its_opening(slot, like)):
            return guessed
        outcome = await self._trials.take(slot, self.services(journal := Tally(), loops))
        played = Played(slot, outcome, list(journal.calls.values()), loops)
        if kind and outcome.status == "done" and len(played.calls) > _LONG_GAME:
            played = self._long_games[kind] = played._replace(weight=await self._usual_length(played))
        return played

    async def _usual_length(self, played: Played) -> float:
        """How long games of random moves are on average, as a multiple of this one."""
        services = replace(self.services(Tally()), placebo="lot")
        slots = (played.slot._replace(repetition=number) for number in range(2, _GAMES_FOR_LENGTH + 2))
        lengths = [len((await self._trials.steps_of(slot, services)).answers) for slot in slots]
        own = sum(one["attempt"] == 1 and not is_closing(one["step"]) for one in played.outcome.answers)
        return fmean([own, *lengths]) / own

    def _kind_of_game(self, slot: Slot) -> Hashable:
        """What games must share to be alike: their models, and their rules' options."""
        blueprint = self._trials.blueprint
        if blueprint.spec.game is None:
            return None
        models = tuple(blueprint.roster.resolve(slot.cell.levels).values())
        return models, slot.id if names_used(
            blueprint.spec.game.model_dump(exclude={"series", "panel"})
        ) else ""

    async def _by_its_opening(self, slot: Slot, like: Played) -> Played | None:
        """Scale another game's calls by how the two begin, and take this cell's measures of that game."""
        steps = [call for call in like.calls if not is_closing(call.key.step)]
        answers = like.outcome.answers[: len(like.outcome.record["seats"]) + 1]
        opening = Tally(last := tuple(answers[-1]["loop"]))
        with suppress(Postponed):
            await self._trials.take(slot, self.services(opening))
        ours, theirs = (
            [call.input_tokens or 0 for call in calls if call.kind in MODEL_KINDS and call.key.loop <= last]
            for calls in (opening.calls.values(), steps)
        )
        if not (sum(ours) and sum(theirs)):
            return None
        outcome = await self._trials.take(slot, self.services(closing := Tally()), like.outcome)
        more, longer = len(ours) / len(theirs), fmean(ours) / fmean(theirs)
        return Played(slot, outcome, [*steps, *closing.calls.values()], like.loops, more, longer, like.weight)
