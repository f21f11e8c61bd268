"""Copies a run folder without what its present design does not use.

Whether a column, a file or a folder's name is used is put to the test: the copy must replay without it.
"""

import json
import re
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from aschlab.core.errors import InputError
from aschlab.core.templates import templates_in
from aschlab.lab.recorded import recorded_blueprint
from aschlab.memory.store import copy_store, has_store
from aschlab.replication.refiling import refile
from aschlab.replication.trials import check_trials
from aschlab.results import labels
from aschlab.results.journal_codec import dumps, pack, unpack
from aschlab.results.journal_reader import copy_journal, select
from aschlab.results.manifest import JOURNAL, PARTICIPANTS, read_manifest, write_manifest
from aschlab.results.origin import NO_FILE
from aschlab.results.plain_data import written
from aschlab.results.preregistration import FROZEN, PROSE, SEALED, read_frozen
from aschlab.results.resume_check import Identity, item_mark
from aschlab.results.sealing import (
    absolute_paths,
    by_column,
    sealed,
    sha256,
    short_paths,
    tables_in,
    with_short_paths,
)
from aschlab.results.study_copy import FOLDER as STUDY
from aschlab.results.study_copy import as_json, code_files, copy_of, named_files, resolved, script_files
from aschlab.study.document import COPY
from aschlab.study.exact_json import from_pairs
from aschlab.study.loading import Blueprint

_FOLDERS_IN_TEXT = re.compile(r"(?<![\w:/.])(?:/|[A-Za-z]:\\)(?:[^\s/\\]+[/\\])+")
_WITH_PATHS = {"calls": ("model", "request", "settings", "reply"), "trials": ("answers",)}


class Cut(NamedTuple):
    """Something that the copy may be able to do without."""

    kind: Literal["column", "file", "folder"]
    name: str
    table: str = ""  # of a column: `item` or data.NAME


@dataclass(frozen=True)
class LeftOut:
    trials: int
    calls: int
    cuts: list[Cut]
    needed: list[Cut]  # what the study does not name, or should not, and cannot be replayed without


def write_trimmed(folder: Path, into: Path) -> LeftOut:
    """Write the copy into an empty folder. Raises `InputError` if the run does not replay."""
    trimmer = _Trimmer(folder)
    possible = list(trimmer.possible_cuts())
    if trimmer.write(into, cuts := possible):
        if difference := check_trials(folder, trimmer.blueprint)[1]:
            raise InputError(f"A package of this run would not replay. {difference}")
        if difference := trimmer.write(into, cuts := trimmer.harmless(possible, [])):
            raise InputError(f"A package of this run would not replay. {difference}")
    trimmer.copy_the_rest(into)
    counts = "SELECT (SELECT count(*) FROM trials), (SELECT count(*) FROM calls WHERE model != '')"
    [before], [after] = list(select(folder, counts)), list(select(into, counts))
    left_out = LeftOut(
        before[0] - after[0], before[1] - after[1], cuts, [one for one in possible if one not in cuts]
    )
    manifest = read_manifest(into)
    write_manifest(into, manifest | {"not_packed": manifest.get("not_packed", 0) + left_out.trials})
    return left_out


class _Trimmer:
    def __init__(self, folder: Path) -> None:
        self._folder, self.blueprint = folder, recorded_blueprint(folder)
        self._study = resolved(self.blueprint)
        self._trials = {slot.id for slot in self.blueprint.design.slots()}
        self._files = _files_in(folder / STUDY) | (copy_of(self.blueprint) or {})

    def possible_cuts(self) -> Iterator[Cut]:
        blueprint, study = self.blueprint, self._study
        code = code_files(blueprint)
        parts = {key: part for key, part in written(study).items() if key not in (*PROSE, "items", "data")}
        templates = " ".join(text for _, text in templates_in(parts, ()))
        analyzed = json.dumps([parts.get("analysis"), parts.get("between")], ensure_ascii=False)
        for table, rows in tables_in(study).items():
            for column in by_column(written(rows))["columns"].keys() - {"", "id"}:
                name = re.escape(column)
                if not re.search(rf"\.{name}(?!\w)", templates) and not re.search(
                    rf'(\.|"block": "){name}(?!\w)', analyzed
                ):
                    yield Cut("column", column, table)
        needed = {
            COPY,
            *code,
            *script_files(blueprint),
            *blueprint.compiled.pictures_by_name,
            *(file.name for file in named_files(blueprint).values()),
        }
        needed |= {name for *_, name in json.loads(self._files[COPY])["files"]}
        yield from (Cut("file", name) for name in self._files if name not in needed)
        named = {"file": [path for _, path in named_files(blueprint)]}
        yield from (
            Cut("folder", one) for one in absolute_paths([study, named, read_manifest(self._folder)["study"]])
        )

    def harmless(self, doubtful: list[Cut], made: list[Cut]) -> list[Cut]:
        """`made` with those of the `doubtful` cuts that leave the replay the same. Together they do not."""
        for half in (doubtful[: len(doubtful) // 2], doubtful[len(doubtful) // 2 :]) if doubtful[1:] else ():
            with tempfile.TemporaryDirectory(prefix="aschlab-") as scratch:
                differs = self.write(Path(scratch), made + half)
            made = self.harmless(half, made) if differs else made + half
        return made

    def write(self, into: Path, cuts: list[Cut]) -> str | None:
        """Write the study, the journal and the manifest with these cuts. Give a replay's first difference."""
        shutil.rmtree(into)
        folders = [cut.name for cut in cuts if cut.kind == "folder"]
        for name, content in (
            self._files | {COPY: with_short_paths(self._copy(cuts), folders).encode()}
        ).items():
            if Cut("file", name) not in cuts:
                (into / STUDY / name).parent.mkdir(parents=True, exist_ok=True)
                (into / STUDY / name).write_bytes(content)
        manifest = json.loads(with_short_paths(json.dumps(read_manifest(self._folder)), folders))
        manifest |= {"source": NO_FILE, "has_copy": True}
        for key in ("stopped", "warnings", "study_warnings"):
            manifest[key] = _without_folders(manifest[key])
        write_manifest(into, manifest)
        copy_journal(self._folder, into)
        try:
            blueprint = recorded_blueprint(into)
        except InputError as error:
            return str(error)
        if [cell.id for cell in blueprint.design.cells] != [cell.id for cell in self.blueprint.design.cells]:
            return "Its cells are named by their paths."
        identity = Identity(blueprint)
        write_manifest(
            into, manifest | {"shape": manifest["shape"] | identity.of_study(), "measured": identity.measured}
        )
        with closing(sqlite3.connect(into / JOURNAL)) as database:
            with database:
                self._trim_journal(database, blueprint, cuts)
                query = "UPDATE trials SET measured = ? WHERE measured = ?"
                database.execute(query, (identity.measured, manifest["measured"]))
                shapes = [(dumps(identity.of_cell(cell)), cell.id) for cell in blueprint.design.cells]
                database.executemany("UPDATE cells SET shape = ? WHERE id = ?", shapes)
            if folders:
                refile(database, (self._folder, self.blueprint), (into, blueprint))
            database.execute("VACUUM")  # or the deleted rows would still be in the file
        return check_trials(into, blueprint)[1]

    def _copy(self, cuts: list[Cut]) -> str:
        copy = json.loads(self._files[COPY], object_hook=from_pairs)
        tables = tables_in(copy["study"])
        if any(cut.table == "item" for cut in cuts):  # an item without an id is known by its contents
            tables["item"][:] = [
                row if "id" in row else {"id": name, **row}
                for name, row in zip(self.blueprint.design.items, tables["item"], strict=True)
            ]
        for cut in cuts:
            for row in tables.get(cut.table, ()):
                if isinstance(row, dict):
                    row.pop(cut.name, None)
        return as_json(copy, str)

    def _trim_journal(self, database: sqlite3.Connection, blueprint: Blueprint, cuts: list[Cut]) -> None:
        recorded = database.execute(
            "SELECT trial FROM calls WHERE trial != '' UNION SELECT id FROM trials"
        ).fetchall()
        gone = [row for row in recorded if row[0] not in self._trials]
        database.executemany("DELETE FROM calls WHERE trial = ?", gone)
        database.executemany("DELETE FROM trials WHERE id = ?", gone)
        database.execute("DELETE FROM cells WHERE position IS NULL")
        items = blueprint.design.items
        database.create_function("mark_of", 1, lambda item: item_mark(items[item]))
        database.create_function("without_folders", 1, _without_folders)
        database.execute("UPDATE trials SET item_mark = mark_of(item), error = without_folders(error)")
        shapes: dict[frozenset[Any], set[str]] = {}
        for table, rows in tables_in(self._study).items():
            unused = {cut.name for cut in cuts if cut.table == table}
            for keys in {frozenset(row) for row in rows if unused and isinstance(row, dict)}:
                shapes[keys] = shapes[keys | {"id"}] = unused
        folders = short_paths(cut.name for cut in cuts if cut.kind == "folder")
        if shapes or folders:
            database.create_function("trimmed", 1, lambda blob: pack(_trimmed(unpack(blob), shapes, folders)))
            database.execute("UPDATE trials SET record = trimmed(record)")
        if any(cut.table == "item" for cut in cuts):
            rows = [(dumps(written(row)), name) for name, row in items.items()]
            database.execute("DELETE FROM items")
            database.executemany("INSERT INTO items (row, id) VALUES (?, ?)", rows)
        for folder, short in folders.items():
            database.execute("UPDATE calls SET model = replace(model, ?, ?)", (folder, short))
            for table, columns in _WITH_PATHS.items():
                changes = ", ".join(f"{column} = replace({column}, :old, :new)" for column in columns)
                database.execute(f"UPDATE {table} SET {changes}", {"old": dumps(folder)[1:-1], "new": short})

    def copy_the_rest(self, into: Path) -> None:
        folder = self._folder
        if has_store(folder):
            copy_store(folder, into, self._trials)
        if (folder / PARTICIPANTS).is_file():
            shutil.copyfile(folder / PARTICIPANTS, into / PARTICIPANTS)
        if kept := [one for one in labels.saved_in(folder / labels.FILE) if one["trial"] in self._trials]:
            (into / labels.FILE).write_text("".join(json.dumps(one) + "\n" for one in kept), "utf-8")
        if (folder / FROZEN).is_file():
            frozen = read_frozen(folder / FROZEN)
            plan = sealed(frozen["plan"])
            proof = {} if sha256(plan) == frozen["sha256"] else {SEALED: sha256(plan)}
            (into / FROZEN).write_text(json.dumps(frozen | proof | {"plan": plan}, indent=1) + "\n", "utf-8")


def _files_in(folder: Path) -> dict[str, bytes]:
    names = (file.relative_to(folder) for file in sorted(folder.rglob("*")) if file.is_file())
    shown = (name for name in names if not any(part.startswith((".", "__pycache__")) for part in name.parts))
    return {name.as_posix(): (folder / name).read_bytes() for name in shown}


def _trimmed(value: Any, shapes: dict[frozenset[Any], set[str]], folders: dict[str, str]) -> Any:
    """Part of a trial's record, less the unused columns of each row in it and the folders in each text.

    `shapes` has those columns by the row's set of keys.
    """
    if isinstance(value, dict):
        unused = shapes.get(frozenset(value), set())
        return {key: _trimmed(inner, shapes, folders) for key, inner in value.items() if key not in unused}
    for folder, short in folders.items() if isinstance(value, str) else ():
        value = value.replace(folder, short)
    return [_trimmed(inner, shapes, folders) for inner in value] if isinstance(value, list) else value


def _without_folders(message: Any) -> Any:
    if isinstance(message, list):
        return list(map(_without_folders, message))
    return message and _FOLDERS_IN_TEXT.sub("", message)
