"""Plays some finished trials again from the journal, to find an edit that the study's text does not show."""

import asyncio
from pathlib import Path

from aschlab.core.errors import InputError, StudyError
from aschlab.core.version import __version__
from aschlab.evaluation.measures.spec import names_in
from aschlab.graphs.services import RunServices
from aschlab.results.folder import OpenFolder
from aschlab.results.journal_codec import dumps
from aschlab.results.journal_reader import Recorded, read_outcome, read_recorded
from aschlab.results.outcome import Outcome
from aschlab.results.resume_check import as_recorded
from aschlab.runner.replay.comparison import by_another_version, first_difference
from aschlab.runner.replay.playback import Playback, playing_back
from aschlab.runner.trials import TrialPlayer, unmeasured
from aschlab.study.design import Slot
from aschlab.study.spec import StudySpec

MOST_TRIALS = 300
ENOUGH_CALLS = 1_500  # no further trial is replayed after this many

_LEARNING = "learning"


async def check_by_replay(trials: TrialPlayer, folder: OpenFolder) -> None:
    """Raise `InputError` if a recorded trial would now send another request, or read a reply otherwise."""
    calls, older = 0, [version for version in folder.manifest["versions"] if version != __version__]
    unedited = folder.manifest["study"] == as_recorded(trials.blueprint)
    async with playing_back(folder.known_models()) as services:
        # A mended default may show in any one trial, so those of another version are all played.
        for slot in await asyncio.to_thread(_sample, trials, folder, None if older else MOST_TRIALS):
            old, replay = await asyncio.to_thread(_load, folder.path, slot.id)
            whole = old is not None and old.record["version"] != __version__
            whole &= slot.id not in folder.stale and not measures_use_code(trials.blueprint.spec)
            if old is None and not (older or any(map(_is_start, replay.recorded))):
                continue
            change = await _change(trials, slot, old, replay, services(replay), whole)
            if old is None and older and unedited and replay.request_differs:  # it would be paid for again
                change = change or replay.lacking()
            if change:
                version = old.record["version"] if old else [__version__, *older][-1]
                raise InputError(
                    f"{folder.path} holds trials, and something that shaped them has changed. When trial "
                    f"{slot.id} is played again, {change} Look for an edit to a value, a pool, a file that "
                    "your code reads or a saved strategy, or for chance or the clock in your code. Undo the "
                    f"change to resume, or give another --out for a new run.{by_another_version(version)}"
                )
            if (calls := calls + len(replay.recorded)) >= ENOUGH_CALLS and not older:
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


def _sample(trials: TrialPlayer, folder: OpenFolder, most: int | None) -> list[Slot]:
    """Recorded trials in a fixed, mixed order, with those first that bring a new cell or item."""
    recorded = (
        slot for slot in trials.design.slots() if slot.id in folder.finished or slot.id in folder.begun
    )
    seen: set[str] = set()
    ranked = []
    for slot in sorted(recorded, key=lambda slot: (slot.id not in folder.finished, slot.id)):
        ranked.append((2 * (slot.cell.id in seen) + (slot.item in seen), slot))
        seen |= {slot.cell.id, slot.item}
    return [slot for _, slot in sorted(ranked, key=lambda one: one[0])[:most]]


def _load(folder: Path, trial: str) -> tuple[Outcome | None, Playback]:
    return read_outcome(folder, trial), Playback(list(read_recorded(folder, trial)), afresh=_is_start)


def _is_start(call: Recorded) -> bool:
    return call.kind == "recall" and call.key.module == _LEARNING


async def _change(
    trials: TrialPlayer, slot: Slot, old: Outcome | None, replay: Playback, services: RunServices, whole: bool
) -> str | None:
    """With `whole` the measures must be the same too, or two versions' rules would be mixed."""
    try:
        new = await (trials.take if whole else trials.steps_of)(slot, services)
    except StudyError as error:
        return f"it now meets a mistake. {error}" if old else None
    if replay.changed:
        return "its `learning.start` gives other strategies."
    return first_difference(old if whole else unmeasured(old), new, replay) if old else None
