"""Checks a run folder or a package from end to end, and finds the first thing that comes out differently."""

import csv
import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

import pandas as pd

from aschlab.core.errors import InputError
from aschlab.core.version import __version__
from aschlab.lab.recorded import recorded_blueprint
from aschlab.replication.archive import CHECKED, PACKAGE, TABLES, checksum
from aschlab.replication.records import in_manifest, in_plan
from aschlab.replication.trials import check_trials
from aschlab.report.export import write_table
from aschlab.results.manifest import read_manifest
from aschlab.results.run import Run
from aschlab.runner.replay.comparison import by_another_version, same

_IN_REPORT = ("estimates", "contrasts", "coefficients")


class Replay:
    """One check of a run folder, which it does not change. It counts what it found the same."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._run = folder, Run(folder)
        self.trials = self.tables = 0

    def first_difference(self) -> str | None:
        blueprint, folder = recorded_blueprint(self._folder), self._folder
        if found := next(chain(in_manifest(folder, blueprint), in_plan(folder, blueprint)), None):
            return found
        self.trials, found = check_trials(folder, blueprint)
        if found:
            return found
        if found := next(self._in_tables(), None):
            return found + by_another_version(self._saved_by())
        return self._in_files()

    def _saved_by(self) -> str:
        """The version that worked out the saved tables."""
        played_by: str = read_manifest(self._folder)["versions"][-1]
        with suppress(OSError, ValueError, KeyError, TypeError):
            if json.loads((self._folder / PACKAGE).read_text("utf-8"))["aschlab"] == __version__:
                return __version__
        return played_by

    def _in_tables(self) -> Iterator[str]:
        for path, frame in self._saved_tables():
            name = path.relative_to(self._folder).as_posix()
            if not path.is_file():
                yield f"{name} is missing."
            yield from (f"{name}, {found}" for found in _in_table(path, frame))
            self.tables += 1

    def _saved_tables(self) -> Iterator[tuple[Path, pd.DataFrame]]:
        """Each saved table with the one that is worked out now: a package's own, or else the report's."""
        if (self._folder / PACKAGE).is_file():
            yield from ((self._folder / TABLES / f"{name}.csv", getattr(self._run, name)) for name in CHECKED)
            return
        for path in sorted(self._folder.glob("report-tables/*.csv")):
            kind = path.stem.rpartition("-")[2]
            header, *rows = _cells(path)
            for entry in self._run.findings.entries if kind in _IN_REPORT and rows else ():
                frame = getattr(entry, kind)
                # Other columns mean another version's report, or one on several runs.
                same_columns = {*header} - {"model", "warning"} == {*frame.columns} - {"model"}
                one_run = "model" not in header or "model" in frame or len(rows) == len(frame)
                if same_columns and one_run and rows[0][0] == str(entry.position):
                    yield path, frame.drop(columns="model", errors="ignore")

    def _in_files(self) -> str | None:
        if not (self._folder / PACKAGE).is_file():
            return None
        try:
            sums = dict(json.loads((self._folder / PACKAGE).read_text("utf-8"))["sha256"])
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{PACKAGE} is damaged: {error!r}") from None
        present = {file.relative_to(self._folder).as_posix(): file for file in self._folder.rglob("*")}
        for name, packed in sums.items():
            if name not in present or checksum(present[name]) != packed:
                return f"{name} is not the file that was packed."
        return None


def _in_table(saved: Path, frame: pd.DataFrame) -> Iterator[str]:
    with tempfile.TemporaryDirectory(prefix="aschlab-") as scratch:
        write_table(frame, "csv", Path(scratch) / "table.csv")
        (header, *old), (columns, *new) = _cells(saved), _cells(Path(scratch) / "table.csv")
    for number, (before, now) in enumerate(zip(old, new, strict=False), start=1):
        cells = dict(zip(columns, now, strict=True))
        for name, cell in zip_longest(header, before, fillvalue=""):
            if name in cells and not same(_value(cell), _value(cells[name])):
                yield f"row {number}: {name} was saved as {cell!r}, and comes out as {cells[name]!r}."
    if len(old) != len(new):
        yield f"which has {len(old):,} rows, comes out with {len(new):,}."


def _cells(path: Path) -> list[list[str]]:
    csv.field_size_limit(2**31 - 1)
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        return list(csv.reader(file)) or [[]]


def _value(cell: str) -> Any:
    cell = {"True": "1", "False": "0"}.get(cell, cell)  # as the packages of 0.1.0 spell them
    return float(cell) if re.fullmatch(r"-?\d+\.\d+(e[+-]\d+)?|-?\de[+-]\d+", cell) else cell
