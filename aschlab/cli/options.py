"""The arguments that several commands share, and the studies that they name."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aschlab.core.errors import InputError, suggest

if TYPE_CHECKING:
    from aschlab.lab.study import Study

StudyName = Annotated[
    str, typer.Argument(metavar="STUDY", help="A file, a bundled name (asch) or a folder (cogmir).")
]
Models = Annotated[
    list[str] | None,
    typer.Option(
        "--model",
        metavar="[NAME=]SPEC",
        help="Replace a model (default: subject). Several make `model` a factor. `random` replaces them all.",
    ),
]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Set a dotted key to a YAML value.")
]
Limit = Annotated[int | None, typer.Option(min=1, help="At most this many trials, balanced over the cells.")]
Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A run folder.")]


def load_studies(name: str, models: list[str] | None, settings: list[str] | None) -> dict[Path, "Study"]:
    from aschlab.files import parse_yaml_value
    from aschlab.lab.study import load
    from aschlab.study.bundled import find_studies

    files = find_studies(name)
    changes = {}
    for setting in settings or ():
        key, equals, value = setting.partition("=")
        if not (equals and key.strip()):
            raise InputError(f"--set {setting}: write KEY=VALUE, such as repetitions=4.")
        changes[key.strip()] = parse_yaml_value(value)
    bare, named = _models(models or [])
    held = {file: _model_names(file) if len(files) > 1 else set(named) for file in files}
    known = sorted(set().union(*held.values()))
    if lacking := [one for one in named if one not in known]:
        raise InputError(f"No study of {name} has a model named '{lacking[0]}'. {suggest(lacking[0], known)}")
    return {
        file: load(file, [*bare, {one: named[one] for one in named if one in held[file]}], set=changes)
        for file in files
    }


def _model_names(file: Path) -> set[str]:
    from aschlab.study.document import from_file

    models = from_file(file).data.get("models")
    return set(map(str, models)) if isinstance(models, dict) else set()


def load_study(name: str, models: list[str] | None, settings: list[str] | None) -> "Study":
    from aschlab.study.bundled import find_study

    [study] = load_studies(str(find_study(name)), models, settings).values()
    return study


def _models(written: list[str]) -> tuple[list[str], dict[str, str]]:
    bare: list[str] = []
    named: dict[str, str] = {}
    for one in written:
        name, equals, spec = one.partition("=")
        if not equals or ":" in name:
            bare.append(one)
        elif named.setdefault(name, spec) != spec:
            raise InputError(f"--model {name}= is given twice. Only a bare --model can be repeated.")
    return bare, named
