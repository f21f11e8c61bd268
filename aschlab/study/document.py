"""A study as plain data, merged from its files and overrides, that knows where each value was written."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from aschlab.core.errors import InputError, Key, Mistake, StudyError, dotted
from aschlab.core.spec import copied
from aschlab.files import read_yaml
from aschlab.models.roster import with_spec
from aschlab.study.bundled import FOLDER, bundled_names, find_study
from aschlab.study.exact_json import from_pairs

MORE_ANALYSIS = "analysis+"
COPY = "recorded-study.json"
"""The name of a run folder's copy of its study."""


@dataclass(frozen=True)
class Origin:
    label: str  # a file as the user would name it, or a flag
    line: int | None
    folder: Path  # what paths written here are relative to


@dataclass
class Document:
    data: dict[str, Any]
    origins: dict[Key, Origin]
    files: list[Path] = field(default_factory=list)
    """Every file that the study has been found to read."""
    named: dict[tuple[str, str], Path] = field(default_factory=dict)
    """(dotted key, path as written) -> the file that was read for it."""
    is_copy: bool = False
    game_texts: dict[str, Any] = field(default_factory=dict)
    """In a copy, the built-in wording that the game had."""

    def origin(self, key: Key) -> Origin:
        """Where this key was written, or else the nearest key above it."""
        return next(self.origins[key[:n]] for n in range(len(key), -1, -1) if key[:n] in self.origins)

    def path(self, key: Key, written: str) -> Path:
        return self.origin(key).folder / os.path.expanduser(written)  # noqa: PTH111 - Path's raises

    def file(self, key: Key, written: str) -> Path:
        """The path of a file that must exist."""
        path = self.named.get((dotted(key), written)) or self.path(key, written)
        if not os.path.isfile(path):  # noqa: PTH113 - Path's raises on a name that is too long
            advice = "A path is relative to the file that it is written in."
            raise StudyError(Mistake(f"There is no file {path}.", key, advice))
        self.files.append(path)
        self.named[dotted(key), written] = path
        return path

    def located(self, *mistakes: Mistake) -> StudyError:
        """The mistakes with their files and lines, in reading order."""
        placed = [
            one if one.file else replace(one, file=self.origin(one.key).label, line=self.origin(one.key).line)
            for one in mistakes
        ]
        return StudyError(*sorted(placed, key=lambda one: (one.file or "", one.line or 0)))

    def set(self, key: Key, value: Any, origin: Origin) -> None:
        """Put a value at a key, making the mappings on the way. A list takes positions from 0."""
        if key[0] == "extends":
            raise InputError(f"{origin.label} cannot change `extends`. Write it in the study.")
        inside: Any = self.data
        path: list[str | int] = []
        part: Any
        for depth, part in enumerate(key, start=1):
            if isinstance(inside, list) and str(part).isdecimal() and int(part) < len(inside):
                part = int(part)
            elif isinstance(inside, dict):
                part = next((name for name in inside if str(name) == part), part)
            else:
                kind = (
                    f"a list with positions 0 to {len(inside) - 1}" if isinstance(inside, list) else "a value"
                )
                raise InputError(
                    f"{origin.label} {dotted(key)}: {dotted(tuple(path))} is {kind}; it has no '{part}'."
                )
            path.append(part)
            if depth == len(key):
                inside[part] = copied(value)
            else:
                inside = inside[part] if isinstance(inside, list) else inside.setdefault(part, {})
        self._forget(tuple(path))
        self.origins[tuple(path)] = origin
        _spell_out_models(self.data)

    def _forget(self, key: Key) -> None:
        self.origins = {known: origin for known, origin in self.origins.items() if known[: len(key)] != key}

    def lay_over(self, base: "Document") -> "Document":
        """Merge this study over its base: mappings merge, lists replace, and null takes an entry out."""
        base.data.pop("name", None)  # a study goes by its own name, so that it gets its own run folder
        base._merge(base.data, self.data, ())
        merged = Document(base.data, base.origins | self.origins, [*self.files, *base.files])
        merged._append_analysis()
        return merged

    def _append_analysis(self) -> None:
        """Add the entries under `analysis+` to those of the base."""
        before, added = self.data.get("analysis", []), self.data.get(MORE_ANALYSIS)
        if isinstance(before, list) and isinstance(added, list):
            self.data["analysis"] = before + self.data.pop(MORE_ANALYSIS)
            self.origins |= {
                ("analysis", len(before) + int(key[1]), *key[2:]): origin
                for key, origin in self.origins.items()
                if key[:1] == (MORE_ANALYSIS,) and key[1:]
            }

    def _merge(self, under: dict[Any, Any], over: Mapping[Any, Any], key: Key) -> None:
        for name, value in over.items():
            if isinstance(value, dict) and isinstance(under.get(name), dict):
                if key == ("models",) and value.keys() & {"spec", "like"}:
                    under[name] = with_spec(under[name], value.get("spec", ""))
                    del under[name]["spec"]
                self._merge(under[name], value, (*key, name))
                continue
            self._forget((*key, name))
            if value is None and name in under and key[:1] != ("values",):
                del under[name]
            else:
                under[name] = value


def from_file(path: Path, extending: tuple[Path, ...] = ()) -> Document:
    if path.name == COPY:
        return _from_copy(path)
    data, lines = read_yaml(path)
    if not isinstance(data, dict):
        advice = "Start from the file that `aschlab new NAME` writes."
        raise StudyError(Mistake("A study is a mapping with seats and steps.", (), advice, str(path), 1))
    folder = path.absolute().parent
    origins = {key: Origin(str(path), line, folder) for key, line in ({(): 1} | lines).items()}
    document = _extended(Document(copied(data), origins, [path]), (*extending, path.resolve()))
    document.data.setdefault("name", path.stem)
    return document


def _from_copy(path: Path) -> Document:
    folder = path.absolute().parent
    try:
        copy = json.loads(path.read_text("utf-8"), object_hook=from_pairs)
        named = {(key, written): folder / Path(name).name for key, written, name in copy["files"]}
        data = dict(copy["study"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged: {error!r}") from None
    # An analysis from another file may name levels that the design has dropped.
    origins: dict[Key, Origin] = {
        (): Origin(str(path), None, folder),
        ("analysis",): Origin(f"{path} (analysis)", None, folder),
    }
    return Document(data, origins, [path], named, is_copy=True, game_texts=copy.get("game_texts", {}))


def from_mapping(data: Mapping[str, Any]) -> Document:
    document = _extended(Document(copied(data), {(): Origin("study", None, Path.cwd())}), ())
    document.origins |= {key: document.origins[()] for key in _keys(data, ()) if key not in document.origins}
    document.data.setdefault("name", "study")
    return document


def _keys(value: Any, key: Key) -> list[Key]:
    """The keys of the values that a mapping sets; the mappings around them may be shared with a base."""
    if not isinstance(value, Mapping):
        return [key]
    return [inner for name in value for inner in _keys(value[name], (*key, name))]


def _extended(document: Document, extending: tuple[Path, ...]) -> Document:
    _spell_out_models(document.data)
    name = document.data.pop("extends", None)
    if name is None:
        return document
    try:
        base = find_study(str(name), document.origin(("extends",)).folder)
        if base.resolve() in extending[-1:] and name in bundled_names():  # a user's asch.yaml extends asch
            base = find_study(name, FOLDER)
        if base.resolve() in extending:
            raise InputError(f"{base} extends itself, directly or through other studies.")
    except InputError as error:
        raise document.located(Mistake(str(error), ("extends",))) from None
    return document.lay_over(from_file(base, extending))


def _spell_out_models(data: dict[str, Any]) -> None:
    """`subject: SPEC` becomes `subject: {spec: SPEC}`, so that settings can be merged into it."""
    if isinstance(models := data.get("models"), dict):
        for name, entry in models.items():
            if entry is not None and not isinstance(entry, dict):
                models[name] = {"spec": entry}
