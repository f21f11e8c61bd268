"""Takes a run folder for one run: locks it, checks that it may be resumed, and records the design."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from aschlab.core.errors import InputError
from aschlab.core.journal import DiskFull, is_disk_full
from aschlab.core.version import __version__
from aschlab.memory.store import forget
from aschlab.models.backend import ModelInfo
from aschlab.results.journal_codec import dumps
from aschlab.results.journal_writer import SCHEMA
from aschlab.results.looks import plan_of_looks, require_same_looks
from aschlab.results.manifest import JOURNAL, MANIFEST, PARTICIPANTS, read_manifest, write_manifest
from aschlab.results.origin import origin_of, without_paths
from aschlab.results.plain_data import written
from aschlab.results.preregistration import FROZEN, against_plan, frozen_for
from aschlab.results.resume_check import PLAYED, Identity, all_that_is_read, as_recorded, changes, item_mark
from aschlab.results.study_copy import write_copy
from aschlab.results.upgrade import require_playable, upgrade_journal
from aschlab.study.document import Document
from aschlab.study.loading import Blueprint


class OpenFolder:
    """A locked run folder. Every method blocks, so keep them off the event loop."""

    def __init__(self, path: Path, blueprint: Blueprint) -> None:
        """Lock and check the folder, changing nothing in it. `close` must follow, unless this raises."""
        self.path, self._blueprint, self.identity = path, blueprint, Identity(blueprint)
        self._lock = FileLock(path / ".lock", timeout=0, thread_local=False)
        self.manifest: dict[str, Any] = {}
        self.finished: set[str] = set()
        self.invalid: set[str] = set()
        self.retrying: set[str] = set()  # invalid, and to be played again
        self.stale: set[str] = set()  # finished, but measured as the study no longer says
        self.begun: set[str] = set()  # not finished or stale, and with calls on record
        try:
            with self._faults():
                self._open()
                require_same_looks(self.manifest.get("looks"), blueprint)
                self._read = all_that_is_read(blueprint)
                self._frozen = frozen_for(blueprint, path, bool(self.finished))
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._lock.release()

    @property
    def reads_the_same(self) -> bool:
        """Whether it is certain without a replay that the finished trials would read the same."""
        return self._read is not None and self._read == self.manifest.get("read")

    def known_models(self) -> dict[str, ModelInfo]:
        """What each model was when the finished trials met it."""
        return {spec: ModelInfo(**info) for spec, info in self.manifest.get("models", {}).items()}

    def upgrade(self) -> None:
        """Bring the folder to the present format, before anything is added to it."""
        with self._faults(), closing(sqlite3.connect(self.path / JOURNAL)) as database:
            write_manifest(self.path, self.manifest)  # first, so that a kill leaves no journal without one
            database.executescript(SCHEMA)
            upgrade_journal(database, self.manifest)

    def retry(self, trials: set[str]) -> None:
        self.retrying = trials & self.invalid
        self.finished -= self.retrying
        self.begun |= self.retrying

    def note(self, models: dict[str, ModelInfo], warnings: list[str]) -> None:
        self.manifest["models"] |= {spec: asdict(info) for spec, info in models.items()}
        self.manifest["warnings"] = list(dict.fromkeys([*self.manifest["warnings"], *warnings]))
        with self._faults():
            write_manifest(self.path, self.manifest)

    def note_look(self, number: int, decided: bool) -> None:
        self.manifest["looks"] = {"taken": number, "decided": decided, "plan": plan_of_looks(self._blueprint)}
        with self._faults():
            write_manifest(self.path, self.manifest)

    def note_ending(self, reason: str | None) -> None:
        """Record why the command stopped early, or None."""
        self.manifest["stopped"] = reason and without_paths(reason, self._blueprint, self.path)
        with suppress(OSError):  # a full disk must not hide the reason itself
            write_manifest(self.path, self.manifest)

    def begin(self, limit: int | None, warnings: list[str], plays: bool = True) -> None:
        """Record the study as it now stands. `plays` is false if the command only takes measures."""
        blueprint, old, design = self._blueprint, self.manifest, self._blueprint.design
        specs = {
            model.spec for cell in design.cells for model in blueprint.roster.resolve(cell.levels).values()
        }
        kept = old if self.finished or self.retrying else {}
        started = kept.get("started") or datetime.now(UTC).isoformat(timespec="seconds")
        recorded = blueprint.document.is_copy or isinstance(blueprint.source.study, Document)
        manifest = {
            "versions": list(dict.fromkeys([*kept.get("versions", ()), __version__])),
            "started": started,
            "source": old["source"] if recorded and old else origin_of(blueprint, self.path),
            "study": as_recorded(blueprint),
            "repetitions": design.repetitions,
            "limit": limit,
            "dry_run": "random" in specs,
            "models": kept.get("models", {}),
            "study_warnings": [without_paths(text, blueprint, self.path) for text in warnings],
            "warnings": kept.get("warnings", []),
            "shape": kept.get("shape", {}) | self.identity.of_study(),
            "measured": self.identity.measured,
            "read": self._read if plays or self.reads_the_same else None,  # or nothing was replayed
            "stopped": old.get("stopped"),
            "looks": old.get("looks"),
            "has_copy": True,
            "plan": None,
            "needs": None,
        }
        if frozen := self._frozen:
            known = kept.get("plan") or {"late": bool(kept) and frozen["frozen"] >= started}
            manifest["plan"] = against_plan(frozen, blueprint, known["late"])
        if plays or any(
            old.get("study", {}).get(key) != manifest["study"].get(key) for key in ("models", *PLAYED)
        ):
            # An unfinished trial may now take another course. It stores its entries again as it is replayed.
            forget(self.path, self.begun)
        self.manifest = old or manifest
        self.upgrade()
        self.manifest = manifest
        with self._faults(), closing(sqlite3.connect(self.path / JOURNAL)) as database:
            with database:
                self._record_design(database)
            if frozen:
                (self.path / FROZEN).write_text(json.dumps(frozen, indent=1) + "\n", "utf-8")
            self.manifest["has_copy"] = write_copy(blueprint, self.path)
            write_manifest(self.path, self.manifest)

    def _open(self) -> None:
        if self.path.is_file():
            raise InputError(f"{self.path} is a file. Give --out a folder.")
        if (self.path / MANIFEST).exists() or (self.path / JOURNAL).exists():
            require_playable(read_manifest(self.path), self.path)  # before anything is touched
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except Timeout:
            raise InputError(
                f"Another run is using {self.path}. Wait for it, or give another --out."
            ) from None
        if (self.path / MANIFEST).exists():
            self.manifest = read_manifest(self.path)
            with closing(sqlite3.connect(self.path / JOURNAL)) as database:
                database.executescript(SCHEMA)
                self._read_progress(database)

    def _read_progress(self, database: sqlite3.Connection) -> None:
        with_people = (
            self.path / PARTICIPANTS
        ).exists()  # their invalid trials are measured, and never retried
        for trial, status, measured in database.execute("SELECT id, status, measured FROM trials"):
            self.finished.add(trial)
            if status == "invalid" and not with_people:
                self.invalid.add(trial)
            if (status == "done" or with_people) and measured != self.identity.measured:
                self.stale.add(trial)
        called = (trial for (trial,) in database.execute("SELECT DISTINCT trial FROM calls"))
        self.begun = {trial for trial in called if trial not in self.finished}
        if self.finished and (changed := list(dict.fromkeys(self._changes(database)))):
            listed = ", ".join(changed[:8]) + (f" and {len(changed) - 8} more" if len(changed) > 8 else "")
            raise InputError(
                f"{self.path} holds {len(self.finished):,} finished trials, and something that shaped them "
                f"has changed: {listed}. Undo the change to resume, or give another --out for a new run."
            )

    def _changes(self, database: sqlite3.Connection) -> Iterator[str]:
        design = self._blueprint.design
        yield from changes(self.manifest["shape"], self.identity.of_study())
        shapes = dict(database.execute("SELECT id, shape FROM cells WHERE id IN (SELECT cell FROM trials)"))
        for cell in design.cells:
            if cell.id in shapes:
                yield from changes(json.loads(shapes[cell.id]), self.identity.of_cell(cell))
        marks = database.execute("SELECT DISTINCT item, item_mark FROM trials").fetchall()
        for item, mark in marks:
            if item in design.items and mark != item_mark(design.items[item]):
                yield f"the item {item}"
        for item, cell_id in (
            database.execute("SELECT DISTINCT item, cell FROM trials") if design.between else ()
        ):
            if item in design.items and all(cell.id != cell_id for cell in design.cells_of(item)):
                yield "the levels that `between` gives the items"
        present = {item_id for item_id, _ in marks} & design.items.keys()
        if not present and not any("id" in item for item in design.items.values()):
            yield "every item"

    def _record_design(self, database: sqlite3.Connection) -> None:
        """Write the cells and items. A cell that leaves the design keeps its shape, in case it returns."""
        design = self._blueprint.design
        database.execute("UPDATE cells SET position = NULL")
        database.executemany(
            "INSERT OR REPLACE INTO cells VALUES (?, ?, ?, ?)",
            (
                (cell.id, n, dumps(cell.labels), dumps(self.identity.of_cell(cell)))
                for n, cell in enumerate(design.cells)
            ),
        )
        database.execute("DELETE FROM items")
        rows = ((n, name, dumps(written(item))) for n, (name, item) in enumerate(design.items.items()))
        database.executemany("INSERT INTO items VALUES (?, ?, ?)", rows)

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            problem = f"{self.path} cannot be used: {error}."
            raise (DiskFull if is_disk_full(error) else InputError)(problem) from None
