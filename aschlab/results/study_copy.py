"""A run folder's own copy of its study: the resolved keys with every row, and the files that they name."""

import ast
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from aschlab.files.writing import write_whole
from aschlab.graphs.game_spec import GameSpec, rules_class
from aschlab.study.document import COPY
from aschlab.study.exact_json import with_pairs
from aschlab.study.loading import Blueprint

FOLDER = "study"

_EMBEDDED = re.compile(r"(items|data|factors|conditions|analysis)\b")  # keys whose files become rows
_DATA = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".xlsx", ".yaml", ".yml")
_WRITES = re.compile(rb"""\.(write\w*|dump|to_csv|to_json|save\w*)\(|file=|logging""")
_PRIVATE = re.compile(
    r"apikey|(?<![a-z])(?<!answer.)keys?(?![a-z])|secret|token|credential|password|(^|/)\.", re.I
)


def resolved(blueprint: Blueprint) -> dict[str, Any]:
    """The study with rows in place of the files and functions that gave them."""
    study, spec, design = dict(blueprint.document.data), blueprint.spec, blueprint.design
    if spec.items is not None:
        study["items"] = list(design.items.values())
    if spec.data:
        study["data"] = blueprint.compiled.library["data"]
    if spec.factors:
        study["factors"] = {
            name: {cell.labels[name]: cell.levels[name] for cell in design.cells}
            if isinstance(levels, str) or (isinstance(levels, dict) and levels.keys() & {"file", "function"})
            else levels
            for name, levels in spec.factors.items()
        }
    if spec.conditions is not None:
        own = [name for name in design.factors if name not in spec.factors]
        rows = {repr([cell.labels[name] for name in own]): cell.levels for cell in design.cells}
        study["conditions"] = [{name: levels[name] for name in own} for levels in rows.values()]
    return study


def game_texts(blueprint: Blueprint) -> dict[str, Any]:
    """The wording that the study's game has built in."""
    return dict(rules_class(blueprint.compiled).texts) if isinstance(blueprint.spec.game, GameSpec) else {}


def code_files(blueprint: Blueprint) -> dict[str, Path]:
    return {name: file for files in blueprint.code.files.values() for name, file in files.items()}


def named_files(blueprint: Blueprint) -> dict[tuple[str, str], Path]:
    """The files that a trial needs whole, such as networks, by their key and their path as written."""
    return {place: file for place, file in blueprint.document.named.items() if not _EMBEDDED.match(place[0])}


def data_files(blueprint: Blueprint, study: Any) -> dict[str, Path]:
    """The data files that lie beside the code that `study` names, and whose names stand in that code."""
    text = repr(study)
    called = (files for reference, files in blueprint.code.files.items() if reference in text)
    return {
        (Path(name).parent / written).as_posix(): file.parent / written
        for files in called
        for name, file in files.items()
        for written in _paths_in(file)
    }


def script_files(blueprint: Blueprint) -> dict[str, Path]:
    """The data files of the seats' functions, which a replay does not call.

    Code that writes files is left out, since the one that it names may be its log.
    """
    scripts = [
        seat.script
        for _, seat in blueprint.compiled.variants
        if seat.script_is_code and isinstance(seat.script, str)
        if not any(_WRITES.search(file.read_bytes()) for file in blueprint.code.files[seat.script].values())
    ]
    return data_files(blueprint, scripts)


def _paths_in(module: Path) -> Iterator[str]:
    constants = (
        node.value for node in ast.walk(ast.parse(module.read_bytes())) if isinstance(node, ast.Constant)
    )
    words = sorted(
        {one for one in constants if isinstance(one, str) and re.fullmatch(r"\w[\w ./-]{0,99}", one)}
    )
    for folder in ["", *(f"{word}/" for word in words if (module.parent / word).is_dir())]:
        for path in (folder + word for word in words if word.lower().endswith(_DATA)):
            if not _PRIVATE.search(path) and (module.parent / path).is_file():
                yield path


def copy_of(blueprint: Blueprint) -> dict[str, bytes] | None:
    """The copy's files by name. None if the study holds Python objects, which no file can stand for."""
    study, objects = resolved(blueprint), list[Any]()
    rosters = (blueprint.roster.resolve(cell.levels) for cell in blueprint.design.cells)
    files = data_files(blueprint, study) | code_files(blueprint)
    listed = []
    for number, ((key, written), file) in enumerate(named_files(blueprint).items(), start=1):
        name = file.name if blueprint.document.is_copy else f"{number}-{file.name}"
        if picture := blueprint.compiled.pictures.get((key, written)):
            name = picture.name
        else:
            files[name] = file
        listed.append([key, written, name])
    texts = {"game_texts": game_texts(blueprint)} if isinstance(blueprint.spec.game, GameSpec) else {}
    text = as_json({"files": listed, "study": study} | texts, objects.append)
    if objects or any(model.client is not None for models in rosters for model in models.values()):
        return None
    return (
        {name: file.read_bytes() for name, file in files.items()}
        | picture_files(blueprint)
        | {COPY: text.encode()}
    )


def picture_files(blueprint: Blueprint) -> dict[str, bytes]:
    """Each picture once, named by its hash."""
    return {name: picture.data for name, picture in blueprint.compiled.pictures_by_name.items()}


def as_json(value: Any, otherwise: Callable[[Any], Any]) -> str:
    return json.dumps(with_pairs(value), indent=1, default=otherwise) + "\n"


def write_copy(blueprint: Blueprint, run: Path) -> bool:
    """Write the copy into a run folder, and say whether the study allows one. Pictures are always kept."""
    if (files := copy_of(blueprint)) is None:
        (run / FOLDER / COPY).unlink(missing_ok=True)
    for name, content in (files or picture_files(blueprint)).items():
        path = run / FOLDER / name
        if not (path.is_file() and path.read_bytes() == content):
            write_whole(path, content)
    return files is not None
