"""Loads the study that a run folder recorded."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from aschlab.core.errors import InputError
from aschlab.results.journal_reader import read_design
from aschlab.results.manifest import MANIFEST, read_manifest
from aschlab.results.origin import is_bundled, source_file
from aschlab.results.study_copy import FOLDER
from aschlab.study import bundled
from aschlab.study.document import COPY, Document, Origin, from_file, from_mapping
from aschlab.study.loading import NO_ITEM, Blueprint, load_blueprint, source_from


def recorded_blueprint(
    folder: Path, model: Any = None, settings: Mapping[str, Any] | None = None
) -> Blueprint:
    """Load a folder's own copy of its study. `model` and `settings` are those of `aschlab.load`."""
    manifest, copy = read_manifest(folder), folder / FOLDER / COPY
    if manifest.get("has_copy") is False:
        raise InputError(
            f"The study of {folder} holds Python objects, such as a function or a LangChain model, so the "
            "folder has no copy of it. Use the script that began the run."
        )
    if "has_copy" in manifest and not copy.is_file():
        raise InputError(f"{copy} is missing. Give the study itself: aschlab run STUDY --out {folder}")
    document = from_file(copy) if "has_copy" in manifest else _rebuilt(folder, manifest)
    if file := source_file(manifest, folder):
        for seat in document.data.get("seats") or ():  # a saved run is looked for beside the study
            document.origins["seats", seat, "learning", "start"] = Origin(str(copy), None, file.parent)
    source = replace(source_from({}, model, settings or {}), study=document)
    blueprint = as_begun(load_blueprint(source), folder)
    cells = {cell.id for cell in read_design(folder, 1).cells}
    if "has_copy" not in manifest and not settings and cells != {cell.id for cell in blueprint.design.cells}:
        raise InputError(
            f"{folder} does not record its factors' levels in full. Give the study itself: "
            f"aschlab run STUDY --out {folder}"
        )
    return blueprint


def as_begun(blueprint: Blueprint, folder: Path) -> Blueprint:
    """Have agents store their memories as they did when the folder's run began."""
    seats = {
        name: seat["memory"]
        for name, seat in blueprint.document.data["seats"].items()
        if isinstance(seat, dict) and isinstance(seat.get("memory"), dict)
    }
    if not (seats and (folder / MANIFEST).is_file()):
        return blueprint
    manifest, settings = read_manifest(folder), {}
    for name, memory in seats.items():
        seat = manifest["study"]["seats"].get(name)
        before = (seat.get("memory") if isinstance(seat, dict) else None) or {}
        usual = "rounds" if "has_copy" in manifest else "versions"
        if "stores" not in memory and before.get("stores", usual) == "versions":
            settings[f"seats.{name}.memory.stores"] = "versions"
    source = blueprint.source
    return (
        load_blueprint(replace(source, settings={**source.settings, **settings})) if settings else blueprint
    )


def _rebuilt(folder: Path, manifest: dict[str, Any]) -> Document:
    """The study of a folder from the first release, which kept its keys and items, but no pools or code.

    Those come from the study's file as it now stands, and are held to the recorded fingerprints.
    """
    file, source = source_file(manifest, folder), manifest["source"]
    if file and is_bundled(file):
        inner = file.as_posix().rpartition("/".join(bundled.FOLDER.parts[-2:]) + "/")[2]
        places = [bundled.FOLDER / inner]
    else:
        places = [file, folder.parent / file.name, Path(file.name)] if file else []
    found = next((place for place in places if place.is_file()), None)
    document = from_file(found) if found else from_mapping({})
    for key, value in source["set"].items() if found else ():
        if key.partition(".")[0] == "data":
            document.set(tuple(key.split(".")), value, Origin("--set", None, Path(source["folder"])))
    design = read_design(folder, 1)
    data = _with_keys(manifest["study"], document.data)
    for name, levels in (data.get("factors") or {}).items():
        data["factors"][name] = _with_keys(levels, dict.fromkeys(design.factors[name]))
    data |= {} if design.items == NO_ITEM else {"items": list(design.items.values())}
    data |= {"data": document.data["data"]} if "data" in document.data else {}
    origins = {key: replace(origin, line=None) for key, origin in document.origins.items()}
    origins["analysis",] = Origin(str(folder / MANIFEST), None, folder)
    return Document(data, origins)


def _with_keys(recorded: Any, current: Any) -> Any:
    """Give back their types to the keys that JSON made into text."""
    if isinstance(recorded, list) and isinstance(current, list) and len(recorded) == len(current):
        return list(map(_with_keys, recorded, current))
    if not (isinstance(recorded, dict) and isinstance(current, dict)):
        return recorded
    keys = {str(key): key for key in current}
    return {keys.get(key, key): _with_keys(one, current.get(keys.get(key))) for key, one in recorded.items()}
