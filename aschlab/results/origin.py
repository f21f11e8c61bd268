"""Records where a run's study came from, by paths that still hold when the project is moved."""

import os
from pathlib import Path
from typing import Any

from aschlab.core.chance import fingerprint
from aschlab.results.plain_data import written
from aschlab.results.study_copy import code_files, game_texts
from aschlab.study.bundled import FOLDER
from aschlab.study.loading import Blueprint

NO_FILE: dict[str, Any] = {"file": None, "folder": ".", "models": [], "set": {}}


def origin_of(blueprint: Blueprint, run: Path) -> dict[str, Any]:
    """The manifest's `source`. It has no `file` for a mapping or a bundled study."""
    source = blueprint.source
    if not isinstance(source.study, Path):
        return NO_FILE
    if is_bundled(source.study):
        return NO_FILE | {"bundled": bundled_mark(blueprint), "given": given_keys(blueprint)}
    return {
        "file": _relative(source.study.parent, run) + f"/{source.study.name}",
        "folder": _relative(source.folder, run),
        "models": written([*source.models, dict(source.named_models)]),
        "set": written(source.settings),
    }


def bundled_mark(blueprint: Blueprint) -> str:
    """A fingerprint of the installed files that a study was made from."""
    files = {*blueprint.document.files, *code_files(blueprint).values()}
    return fingerprint(
        [file.read_bytes() for file in sorted(files) if is_bundled(file)], game_texts(blueprint)
    )


def given_keys(blueprint: Blueprint) -> list[str]:
    """What `--model` and `--set` replaced."""
    source = blueprint.source
    return [
        *["--model"] * bool(source.models),
        *(f"--model {name}" for name in source.named_models),
        *source.settings,
    ]


def source_file(manifest: dict[str, Any], run: Path) -> Path | None:
    """Where the study's file should be."""
    file = manifest["source"]["file"]
    return Path(os.path.normpath(run.resolve() / file)) if file else None


def is_bundled(file: Path) -> bool:
    """Whether a file is a bundled study, of this installation or another."""
    return any(folder.parts[-2:] == FOLDER.parts[-2:] for folder in file.absolute().parents)


def without_paths(text: str, blueprint: Blueprint, run: Path) -> str:
    """Shorten the paths in a message, since a run folder is sent around."""
    folders = {run.absolute().parent, *(origin.folder for origin in blueprint.document.origins.values())}
    for folder in sorted((str(one) for one in folders if one.name), key=len, reverse=True):
        text = text.replace(folder + os.sep, "")
    return text


def _relative(path: Path, run: Path) -> str:
    try:
        return Path(os.path.relpath(path.resolve(), run.resolve())).as_posix()
    except ValueError:  # on another drive
        return path.resolve().as_posix()
