"""Rebuilds the study of a folder from the first release, which kept no copy of it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from aschlab.results.journal_reader import read_design
from aschlab.results.manifest import MANIFEST
from aschlab.results.origin import is_bundled, source_file
from aschlab.study import bundled
from aschlab.study.document import Document, Origin, from_file, from_mapping
from aschlab.study.loading import NO_ITEM


def rebuilt_study(folder: Path, manifest: dict[str, Any]) -> Document:
    """The folder has the study's keys and items, but no pools or code.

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
