"""Writes a new study for the user to edit, with the JSON Schema that gives editors completion."""

import json
import os
import re
from pathlib import Path
from typing import Any

from aschlab.core.errors import InputError
from aschlab.files import read_text
from aschlab.study.bundled import FOLDER
from aschlab.study.document import MORE_ANALYSIS
from aschlab.study.loading import load_blueprint, source_from
from aschlab.study.spec import StudySpec

SCHEMA_FILE = "aschlab.schema.json"


def study_schema() -> dict[str, Any]:
    """Build the JSON Schema. Nothing is required, since `extends` may supply any part."""
    schema = StudySpec.model_json_schema()
    schema.pop("required", None)
    schema["properties"][MORE_ANALYSIS] = schema["properties"]["analysis"]
    return schema


def start_study(name: Path, base: str | None, game: bool = False) -> list[Path]:
    """Write a new study, and list the files written. None of the user's is ever replaced."""
    if not name.name:
        raise InputError("Give the study a name.")
    target = name if name.suffix in (".yaml", ".yml") else name.with_name(f"{name.name}.yaml")
    if target.exists():
        raise InputError(f"{target} exists already. Choose another name.")
    if game and base:
        raise InputError("Give either --game or --from.")
    starter = Path(__file__).with_name("starter_game.yaml" if game else "starter.yaml")
    text, companions = (starter.read_text("utf-8"), {}) if base is None else _copy_of(base, target)
    text = re.sub(r"(?m)^(name:|# yaml-language-server:).*\n", "", text)
    quoted = json.dumps(target.stem, ensure_ascii=False)
    heading = f"# yaml-language-server: $schema={SCHEMA_FILE}\nname: {quoted}\n"
    for path, content in companions.items():
        if path == target or (path.exists() and path.read_bytes() != content):
            raise InputError(f"The study needs {path}, which is another file here. Use an empty folder.")
    schema = json.dumps(study_schema(), indent=1).encode()
    files = {target: (heading + text).encode(), **companions, target.parent / SCHEMA_FILE: schema}
    try:
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    except OSError as error:
        raise InputError(f"{error.filename} cannot be written: {error.strerror}.") from None
    return list(files)


def _copy_of(base: str, target: Path) -> tuple[str, dict[Path, bytes]]:
    """The study's text, and the files that it reads from its own folder. Others are left where they are."""
    blueprint = load_blueprint(source_from(base, None, {}))
    study, *others = blueprint.document.files
    home = study.resolve().parent
    inside = [file.resolve() for file in others if file.resolve().is_relative_to(home)]
    if len(inside) < len(others):
        written = base if study.is_relative_to(FOLDER) else os.path.relpath(study, target.parent)
        return (
            f"# Mappings here merge into this study's, and lists replace its own.\nextends: {written}\n",
            {},
        )
    bundled = (files for name, files in blueprint.code.files.items() if name.startswith("aschlab.configs."))
    inside += [
        file.resolve() for files in bundled for file in files.values() if file.resolve().parent == home
    ]
    if home.parent == FOLDER.resolve() and any(file.suffix == ".py" for file in inside):
        inside += [file for file in home.glob("data/*") if file.is_file()]  # which that code reads
    package = f"aschlab.configs.{home.name}."  # the copies lie beside the new study

    def copied(file: Path) -> bytes:
        return (
            file.read_bytes().replace(package.encode(), b"") if file.suffix == ".yaml" else file.read_bytes()
        )

    companions = {target.parent / file.relative_to(home): copied(file) for file in inside}
    return read_text(study).replace(package, ""), companions
