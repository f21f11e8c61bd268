"""Brings a run folder up to date with edits to its study's measures and analysis."""

from pathlib import Path

from aschlab.core.errors import InputError
from aschlab.lab.study import Study
from aschlab.results.journal_reader import read_design
from aschlab.results.manifest import PARTICIPANTS, read_manifest
from aschlab.results.origin import is_bundled, source_file
from aschlab.results.preregistration import frozen_path
from aschlab.results.resume_check import Identity, as_recorded
from aschlab.runner.progress import Watcher
from aschlab.runner.replay.before_resume import measures_use_code
from aschlab.runner.runner import RunOptions
from aschlab.study.loading import Source, load_blueprint


def refresh(folder: Path, watcher: Watcher) -> None:
    """Measure the trials again. If the file is missing or more has changed, warn and change nothing."""
    manifest = read_manifest(folder)
    source, file = manifest["source"], source_file(manifest, folder)
    if file is None or is_bundled(file):
        return
    if not file.is_file():
        watcher.warn(
            f"The run is reported as it was recorded. Its study is not at {file}, so no edit can be taken "
            f"up. To name its new place: aschlab run STUDY --out {folder}"
        )
        return
    *models, named = source["models"]
    try:
        blueprint = load_blueprint(
            Source(file, models, named, source["set"], folder.resolve() / source["folder"])
        )
        same = (as_recorded(blueprint), Identity(blueprint).measured) == (
            manifest["study"],
            manifest["measured"],
        )
        unplanned = not manifest["plan"] and frozen_path(file).is_file()
        if same and not unplanned and not measures_use_code(blueprint.spec):
            return
        old, new = read_design(folder, manifest["repetitions"]), blueprint.design
        if (old.factors, list(old.items), old.repetitions) != (new.factors, list(new.items), new.repetitions):
            raise InputError("Its levels, items or repetitions have changed, which takes `aschlab run`.")
        if (folder / PARTICIPANTS).exists() and as_recorded(blueprint).get("probe") != manifest["study"].get(
            "probe"
        ):
            raise InputError("Its probe has changed, and those who played cannot be asked again.")
        Study(blueprint).execute(RunOptions(folder, manifest["limit"], measure_only=True), watcher)
    except InputError as error:
        watcher.warn(f"The run is reported as it was recorded, and not as {file} now stands. {error}")
