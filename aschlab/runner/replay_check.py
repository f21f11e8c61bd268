"""Plays some finished trials again from the journal, to find an edit that the study's text does not show."""

import asyncio
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from aschlab.core.errors import InputError, StudyError
from aschlab.core.journal import CallKey
from aschlab.evaluation.measures.spec import names_in
from aschlab.results.folder import OpenFolder
from aschlab.results.journal_codec import dumps
from aschlab.results.journal_reader import Recorded, read_outcome, read_recorded
from aschlab.results.outcome import Outcome
from aschlab.runner.playback import Playback, as_stored, playing_back
from aschlab.runner.trials import TrialPlayer, is_closing
from aschlab.study.design import Slot
from aschlab.study.spec import StudySpec

MOST_TRIALS = 300
ENOUGH_CALLS = 1_500  # no further trial is replayed after this many

_LEARNING = "learning"


async def check_by_replay(trials: TrialPlayer, folder: OpenFolder) -> None:
    """Raise `InputError` if a recorded trial would now send another request."""
    calls = 0
    async with playing_back(folder.known_models()) as services:
        for slot in await asyncio.to_thread(_sample, trials, folder):
            old, replay = await asyncio.to_thread(_load, folder.path, slot.id)
            if old is None and not any(map(_is_start, replay.recorded)):
                continue
            try:
                new = await trials.steps_of(slot, services(replay))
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


def measures_use_code(spec: StudySpec) -> bool:
    """Whether a measure calls one of the study's functions, which may read a file that has been edited."""
    functions = {reference.partition(":")[2] for reference in spec.functions}
    return any(functions & names_in(measure) for measure in spec.measures.values())


async def find_stale_measures(trials: TrialPlayer, folder: OpenFolder) -> None:
    """Mark the finished trials as stale if any of them would now be measured differently."""
    current = folder.finished - folder.invalid - folder.stale
    if not (current and measures_use_code(trials.blueprint.spec)):
        return

    def load(trial: str) -> tuple[Outcome | None, Playback]:
        return read_outcome(folder.path, trial), Playback(list(read_recorded(folder.path, trial)))

    async with playing_back(folder.known_models()) as services:
        for slot in (slot for slot in trials.design.slots() if slot.id in current):
            old, replay = await asyncio.to_thread(load, slot.id)
            assert old is not None
            try:
                new = await trials.take(slot, services(replay), old)
            except StudyError:  # measuring again will report it
                new = None
            if (
                new is None
                or replay.missed
                or dumps([new.measures, new.rows]) != dumps([old.measures, old.rows])
            ):
                folder.stale |= current
                return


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


def _load(folder: Path, trial: str) -> tuple[Outcome | None, Playback]:
    recorded = [one for one in read_recorded(folder, trial) if not is_closing(one.key.step)]
    return read_outcome(folder, trial), Playback(recorded, afresh=_is_start)


def _is_start(call: Recorded) -> bool:
    return call.kind == "recall" and call.key.module == _LEARNING


def _has_retries(old: Outcome) -> bool:
    return any(answer["status"] != "valid" for answer in old.answers)


def _change(old: Outcome | None, new: dict[str, Any], replay: Playback) -> str | None:
    if replay.changed:
        return "its `learning.start` gives other strategies"
    if old is None or _read_differently(old, new, replay):
        return None
    if missed := replay.missed:
        where = " for ".join(filter(None, (missed.step, missed.seat)))
        if any(one.key == missed for one in replay.recorded):
            return f"its request at {where} differs from the recorded one"
        return f"it makes a new request at {where}" if old.status == "done" else None
    told = [event["text"] for event in old.record["events"] if not is_closing(event["step"])]
    if "replaced" not in old.record:  # the first release worded some events differently
        return None
    if told != [one["text"] for one in new["events"]]:
        return "other things are said in it"
    before, now = old.record["values"], as_stored(new["values"])
    other = [name for name in before if dumps(before[name]) != dumps(now.get(name))]
    return f"its value `{other[0]}` comes out differently" if other and old.status == "done" else None


def _read_differently(old: Outcome, new: dict[str, Any], replay: Playback) -> bool:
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
