"""The arguments that several commands share, and the studies that they name."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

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
    from aschlab.lab.study import load
    from aschlab.study.bundled import find_studies

    files, changes = find_studies(name), _changes(settings)
    bare, named = _models(models or [])
    held = {file: _model_names(file) if len(files) > 1 else set(named) for file in files}
    known = sorted(set().union(*held.values()))
    if lacking := [one for one in named if one not in known]:
        raise InputError(f"No study of {name} has a model named '{lacking[0]}'. {suggest(lacking[0], known)}")
    return {
        file: load(file, [*bare, {one: named[one] for one in named if one in held[file]}], set=changes)
        for file in files
    }


def load_recorded(
    name: str, out: Path | None, models: list[str] | None, settings: list[str] | None
) -> dict["Study", Path]:
    """The studies that a run folder, or a folder of them, recorded. Empty if `name` stands for a study."""
    from aschlab.lab.recorded import recorded_blueprint
    from aschlab.lab.study import Study
    from aschlab.results.manifest import MANIFEST, runs_in
    from aschlab.results.origin import is_bundled
    from aschlab.study.bundled import find_studies

    folder = Path(name).expanduser()
    runs = [run for run in runs_in(folder) if (run / MANIFEST).is_file()]
    if not runs:
        return {}
    with suppress(InputError):
        studies = find_studies(name)
        if out or not is_bundled(studies[0]):  # as in `run asch --out asch`, or mine.yaml beside mine/
            return {}
    if out and out.resolve() != folder.resolve():
        raise InputError(f"{name} is a run folder, and goes on in place. Leave out --out.")
    bare, named = _models(models or [])
    return {Study(recorded_blueprint(run, [*bare, named], _changes(settings))): run for run in runs}


def _changes(settings: list[str] | None) -> dict[str, Any]:
    from aschlab.files import parse_yaml_value

    changes = {}
    for setting in settings or ():
        key, equals, value = setting.partition("=")
        if not (equals and key.strip()):
            raise InputError(f"--set {setting}: write KEY=VALUE, such as repetitions=4.")
        changes[key.strip()] = parse_yaml_value(value)
    return changes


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
