"""Plays every recorded trial of a run again from its journal."""

from collections.abc import Callable
from pathlib import Path

from langsmith import tracing_context

from aschlab.core.errors import StudyError
from aschlab.models.backend import ModelInfo
from aschlab.replication.records import in_requests
from aschlab.results.journal_reader import Recorded, select
from aschlab.results.manifest import read_manifest
from aschlab.results.outcome import Outcome
from aschlab.runner.event_loop import run_apart
from aschlab.runner.replay.comparison import by_another_version, first_difference
from aschlab.runner.replay.playback import Playback, playing_back, recorded_trials
from aschlab.runner.trials import TrialPlayer
from aschlab.study.loading import Blueprint


def check_trials(
    folder: Path, blueprint: Blueprint, journal_of: Callable[[list[Recorded]], Playback] = Playback
) -> tuple[int, str | None]:
    """How many finished trials come out the same, and the first difference."""
    manifest, player = read_manifest(folder), TrialPlayer(blueprint)
    known = {spec: ModelInfo(**info) for spec, info in manifest["models"].items()}
    recorded = {trial for (trial,) in select(folder, "SELECT trial FROM calls UNION SELECT id FROM trials")}
    query = "SELECT id FROM trials WHERE status != 'done' OR measured = ?"
    counted = {trial for (trial,) in select(folder, query, manifest["measured"])}

    async def check() -> tuple[int, str | None]:
        same = 0
        async with playing_back(known) as services:
            async for slot, old, calls in recorded_trials(folder, blueprint.design, recorded):
                journal = journal_of(calls)
                try:
                    new: Outcome | StudyError = await player.take(slot, services(journal))
                except StudyError as error:
                    new = error
                if old is not None and slot.id in counted:
                    found = _in_finished(folder, old, new, journal)
                    same += not found
                else:
                    found = None if journal.missed or isinstance(new, StudyError) else _NO_OUTCOME
                if found:
                    return same, f"Trial {slot.id}: {found}"
        return same, None

    with tracing_context(enabled=False):
        return run_apart(check())


_NO_OUTCOME = (
    "its recorded calls play it to the end, and the results leave it out. If the run was killed or is still "
    "going, let it go on first."
)


def _in_finished(folder: Path, old: Outcome, new: Outcome | StudyError, journal: Playback) -> str | None:
    found = (
        f"it now meets a mistake. {new}"
        if isinstance(new, StudyError)
        else first_difference(old, new, journal)
    )
    if found:
        return found + by_another_version(old.record["version"])
    return next(in_requests(folder, old.trial, journal), None)
