"""Loads the study that a run folder recorded."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from aschlab.core.errors import InputError
from aschlab.results.journal_reader import read_design, select
from aschlab.results.manifest import JOURNAL, MANIFEST, read_manifest
from aschlab.results.origin import bundled_mark, given_keys, is_bundled, source_file
from aschlab.results.preregistration import PROSE, plan_of
from aschlab.results.rebuilt_study import rebuilt_study
from aschlab.results.study_copy import FOLDER, game_texts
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


def as_begun(blueprint: Blueprint, folder: Path) -> Blueprint | None:
    """The folder's own copy of a bundled study, if the installed one has changed and would play other trials.

    The same `--model` and `--set` are applied to it, so a change of the user's own is still noticed.
    """
    source = blueprint.source
    if not (isinstance(source.study, Path) and is_bundled(source.study)):
        return None
    if not all((folder / name).is_file() for name in (MANIFEST, JOURNAL)):
        return None
    manifest = read_manifest(folder)
    origin, file = manifest["source"], source_file(manifest, folder)
    if (
        manifest["study"]["name"] != blueprint.spec.name
        or (file and not is_bundled(file))
        or origin.get("bundled") == bundled_mark(blueprint)
        or not {*origin.get("given", ())} <= {*given_keys(blueprint)}
    ):
        return None
    try:
        if not list(
            select(folder, "SELECT 1 FROM calls WHERE trial != '' UNION ALL SELECT 1 FROM trials LIMIT 1")
        ):
            return None
        copy = recorded_blueprint(folder, [*source.models, dict(source.named_models)], source.settings)
    except InputError:  # the run itself then says what stands in its way
        return None
    return copy if _played(copy) != _played(blueprint) else None


def _played(blueprint: Blueprint) -> Any:
    plan = plan_of(blueprint)
    study = {key: part for key, part in plan["study"].items() if key not in (*PROSE, "measures", "analysis")}
    return study, plan["code"], game_texts(blueprint)
