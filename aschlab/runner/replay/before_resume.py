"""Plays the finished trials again from the journal, to find an edit that the study's text does not show."""

from aschlab.core.errors import InputError, StudyError
from aschlab.core.version import __version__
from aschlab.evaluation.measures.spec import names_in
from aschlab.graphs.services import RunServices
from aschlab.results.folder import OpenFolder
from aschlab.results.journal_codec import dumps
from aschlab.results.journal_reader import Recorded
from aschlab.results.outcome import Outcome
from aschlab.results.resume_check import as_recorded
from aschlab.runner.replay.comparison import by_another_version, first_difference
from aschlab.runner.replay.playback import Playback, playing_back, recorded_trials
from aschlab.runner.trials import TrialPlayer, unmeasured
from aschlab.study.design import Slot
from aschlab.study.spec import StudySpec

_LEARNING = "learning"


async def check_by_replay(trials: TrialPlayer, folder: OpenFolder) -> None:
    """Raise `InputError` if a recorded trial would now send another request, or read a reply otherwise."""
    if folder.reads_the_same:
        return
    older = [version for version in folder.manifest["versions"] if version != __version__]
    unedited = folder.manifest["study"] == as_recorded(trials.blueprint)
    measured_alike = not measures_use_code(trials.blueprint.spec)
    async with playing_back(folder.known_models()) as services:
        async for slot, old, calls in recorded_trials(
            folder.path, trials.design, folder.finished | folder.begun
        ):
            if old is None and not (older or any(map(_is_start, calls))):
                continue
            replay = Playback(calls, afresh=_is_start)
            whole = old is not None and old.record["version"] != __version__
            whole &= measured_alike and slot.id not in folder.stale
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


def measures_use_code(spec: StudySpec) -> bool:
    """Whether a measure calls one of the study's functions, which may read a file that has been edited."""
    functions = {reference.partition(":")[2] for reference in spec.functions}
    return any(functions & names_in(measure) for measure in spec.measures.values())


async def find_stale_measures(trials: TrialPlayer, folder: OpenFolder) -> None:
    """Mark the finished trials as stale if any of them would now be measured differently."""
    current = folder.finished - folder.invalid - folder.stale
    if not (current and measures_use_code(trials.blueprint.spec)):
        return
    async with playing_back(folder.known_models()) as services:
        async for slot, old, calls in recorded_trials(folder.path, trials.design, current):
            assert old is not None
            replay = Playback(calls)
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
