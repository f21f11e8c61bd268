"""Brings a run folder up to date with edits to its study's measures and analysis."""

from pathlib import Path

from aschlab.core.errors import InputError
from aschlab.lab.study import Study
from aschlab.results.journal_reader import read_design
from aschlab.results.manifest import read_manifest
from aschlab.results.resume_check import Identity, as_recorded
from aschlab.runner.progress import Watcher
from aschlab.runner.runner import RunOptions
from aschlab.study.bundled import FOLDER
from aschlab.study.loading import Source, load_blueprint


def refresh(folder: Path, watcher: Watcher) -> None:
    """Measure the trials again. Leave the run unchanged if the file is missing, or if more has changed."""
    manifest = read_manifest(folder)
    source = manifest["source"]
    file = Path(source["file"] or "")
    if not file.is_file() or file.is_relative_to(FOLDER):
        return
    *models, named = source["models"]
    try:
        blueprint = load_blueprint(Source(file, models, named, source["set"], Path(source["folder"])))
        if (as_recorded(blueprint), Identity(blueprint).measured) == (
            manifest["study"],
            manifest["measured"],
        ):
            return
        old, new = read_design(folder, manifest["repetitions"]), blueprint.design
        if (old.factors, list(old.items), old.repetitions) != (new.factors, list(new.items), new.repetitions):
            raise InputError("Its levels, items or repetitions have changed, which takes `aschlab run`.")
        Study(blueprint).execute(RunOptions(folder, manifest["limit"], measure_only=True), watcher)
    except InputError as error:
        watcher.warn(f"The run is reported as it was recorded, and not as {file} now stands. {error}")
