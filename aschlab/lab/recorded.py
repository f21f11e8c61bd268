"""Loads the study that a run folder recorded."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from aschlab.core.errors import InputError
from aschlab.results.journal_reader import read_design
from aschlab.results.manifest import read_manifest
from aschlab.results.origin import source_file
from aschlab.results.rebuilt_study import rebuilt_study
from aschlab.results.study_copy import FOLDER
from aschlab.results.upgrade import require_playable, upgrade_study
from aschlab.study.document import COPY, Origin, from_file
from aschlab.study.loading import Blueprint, load_blueprint, source_from


def recorded_blueprint(
    folder: Path, model: Any = None, settings: Mapping[str, Any] | None = None
) -> Blueprint:
    """Load a folder's own copy of its study. `model` and `settings` are those of `aschlab.load`."""
    manifest, copy = read_manifest(folder), folder / FOLDER / COPY
    require_playable(manifest, folder)
    if (has_copy := manifest["has_copy"]) is False:
        raise InputError(
            f"The study of {folder} holds Python objects, such as a function or a LangChain model, so the "
            "folder has no copy of it. Use the script that began the run."
        )
    if has_copy and not copy.is_file():
        raise InputError(f"{copy} is missing. Give the study itself: aschlab run STUDY --out {folder}")
    document = from_file(copy) if has_copy else rebuilt_study(folder, manifest)
    upgrade_study(document.data)
    if file := source_file(manifest, folder):
        for seat in document.data.get("seats") or ():  # a saved run is looked for beside the study
            document.origins["seats", seat, "learning", "start"] = Origin(str(copy), None, file.parent)
    source = replace(source_from({}, model, settings or {}), study=document)
    blueprint = load_blueprint(source)
    cells = {cell.id for cell in read_design(folder, 1).cells}
    if not has_copy and not settings and cells != {cell.id for cell in blueprint.design.cells}:
        raise InputError(
            f"{folder} does not record its factors' levels in full. Give the study itself: "
            f"aschlab run STUDY --out {folder}"
        )
    return blueprint
