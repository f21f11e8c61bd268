"""Plays some finished trials again from the journal, to find an edit that the study's text does not show."""

import asyncio
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from aschlab.core.errors import InputError, StudyError, TrialError
from aschlab.core.journal import Call, CallKey
from aschlab.graphs.context import Services
from aschlab.memory.store import ChromaStore, Entry
from aschlab.models.backend import ModelInfo, Need
from aschlab.models.gateway import ModelGateway
from aschlab.models.random import RandomBackend
from aschlab.results.folder import OpenFolder
from aschlab.results.journal_reader import Recorded, read_outcome, read_recorded
from aschlab.results.outcome import Outcome
from aschlab.runner.trials import TrialPlayer, is_closing
from aschlab.study.design import Slot

MOST_TRIALS = 300
ENOUGH_CALLS = 1_500  # no further trial is replayed after this many

_LEARNING = "learning"


class _Replay:
    """A journal that ends the trial at the first request that it lacks."""

    def __init__(self, recorded: list[Recorded]) -> None:
        self.recorded = recorded
        self.missed: CallKey | None = None
        self.relearned = False
        self.used: set[CallKey] = set()
        self._calls = {(one.key, one.digest): one for one in recorded}

    def find(self, key: CallKey, digest: str) -> dict[str, Any] | None:
        if (call := self._calls.get((key, digest))) is None:
            self.missed = self.missed or key
            raise TrialError("The journal lacks this request.")
        self.used.add(key)
        return None if _is_start(call) else call.reply  # a starting strategy is read afresh

    async def record(self, call: Call) -> None:
        self.relearned |= self._calls[call.key, call.digest].reply != call.reply


class _Unwritten(ChromaStore):
    async def put(self, entries: Sequence[Entry]) -> None:
        """Keep nothing, since every search is in the journal."""


class _AsKnown(RandomBackend):
    """Scores as the run's model did. It is never asked for a reply."""

    def __init__(self, info: ModelInfo | None) -> None:
        super().__init__()
        self._info = info or ModelInfo()

    async def prepare(self, needs: frozenset[Need]) -> ModelInfo:
        return self._info


async def check_by_replay(trials: TrialPlayer, folder: OpenFolder) -> None:
    """Raise `InputError` if a recorded trial would now send another request."""
    known, calls = folder.known_models(), 0
    gateway = ModelGateway(open_backend=lambda model: _AsKnown(known.get(model.spec)), warn=lambda _: None)
    try:
        for slot in await asyncio.to_thread(_sample, trials, folder):
            old, replay = await asyncio.to_thread(_load, folder.path, slot.id)
            if old is None and not any(map(_is_start, replay.recorded)):
                continue
            try:
                new = await trials.steps_of(slot, Services(gateway, replay, _Unwritten()))
            except StudyError as error:
                change = f"it now meets a mistake ({error})" if old and not _has_retries(old) else None
            else:
                change = _change(old, new, replay)
            if change:
                raise InputError(
                    f"{folder.path} holds finished trials, and something that shaped them has changed: when "
                    f"trial {slot.id} is played again, {change}. Look for an edit to a value, a pool, a file "
                    "that your code reads or a saved strategy, or for chance or the clock in your code. Undo "
                    "the change to resume, or give another --out for a new run."
                )
            if (calls := calls + len(replay.recorded)) >= ENOUGH_CALLS:
                return
    finally:
        await gateway.close()


def _sample(trials: TrialPlayer, folder: OpenFolder) -> list[Slot]:
    """Recorded trials in a fixed, mixed order, with those first that bring a new cell or item."""
    recorded = (
        slot for slot in trials.design.slots() if slot.id in folder.finished or slot.id in folder.begun
    )
    seen: set[str] = set()
    ranked = []
    for slot in sorted(recorded, key=lambda slot: (slot.id not in folder.finished, slot.id)):
        ranked.append((2 * (slot.cell.id in seen) + (slot.item in seen), slot))
        seen |= {slot.cell.id, slot.item}
    return [slot for _, slot in sorted(ranked, key=lambda one: one[0])[:MOST_TRIALS]]


def _load(folder: Path, trial: str) -> tuple[Outcome | None, _Replay]:
    recorded = [one for one in read_recorded(folder, trial) if not is_closing(one.key.step)]
    return read_outcome(folder, trial), _Replay(recorded)


def _is_start(call: Recorded) -> bool:
    return call.kind == "recall" and call.key.module == _LEARNING


def _has_retries(old: Outcome) -> bool:
    return any(answer["status"] != "valid" for answer in old.answers)


def _change(old: Outcome | None, new: dict[str, Any], replay: _Replay) -> str | None:
    if replay.relearned:
        return "its `learning.start` gives other strategies"
    if old is None or _read_differently(old, new, replay):
        return None
    if missed := replay.missed:
        where = " for ".join(filter(None, (missed.step, missed.seat)))
        if any(one.key == missed for one in replay.recorded):
            return f"its request at {where} differs from the recorded one"
        return f"it makes a new request at {where}" if old.status == "done" else None
    told = [event["text"] for event in old.record["events"] if not is_closing(event["step"])]
    current = "replaced" in old.record  # the first release worded some events differently
    return (
        "other things are said in it" if current and told != [one["text"] for one in new["events"]] else None
    )


def _read_differently(old: Outcome, new: dict[str, Any], replay: _Replay) -> bool:
    """Whether this version reads some reply as the recording one did not, which is no edit of the study."""
    before = dict(_readings(old.answers))
    if any(before.get(place, reading) != reading for place, reading in _readings(new["answers"])):
        return True
    if not (missed := replay.missed):
        return False
    places = [one.key for one in replay.recorded]
    if missed not in places:
        return _is_second_look(missed)
    return any(_is_second_look(key) and key not in replay.used for key in places[: places.index(missed)])


def _is_second_look(key: CallKey) -> bool:
    return key.attempt > 1 or key.module.endswith("reader")


def _readings(answers: list[dict[str, Any]]) -> Iterator[tuple[str, tuple[Any, Any]]]:
    for one in answers:
        if one["reply"] is not None:
            place = repr([one.get(name) for name in ("step", "loop", "seat", "attempt", "reply", "options")])
            yield place, (one["status"], one["value"])
