"""Reads a journal, whether or not a run is writing to it."""

import json
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PurePath
from typing import Any, NamedTuple
from urllib.parse import quote

from pydantic import TypeAdapter

from aschlab.core.chance import fingerprint
from aschlab.core.errors import InputError
from aschlab.core.journal import FAILED_TRY, MODEL_KINDS, RETRIED, TOOL, CallKey
from aschlab.evaluation.analysis.spec import Analysis
from aschlab.results.journal_codec import Fields, restore, unpack
from aschlab.results.manifest import JOURNAL, read_manifest
from aschlab.results.outcome import Outcome
from aschlab.results.upgrade import is_upgraded, upgrade_journal
from aschlab.study.assignment import Between
from aschlab.study.design import Cell, Design

_BY_MODEL = f"kind IN {MODEL_KINDS}"


class Recorded(NamedTuple):
    key: CallKey
    digest: str
    kind: str
    reply: dict[str, Any]


def select(folder: Path, query: str, *values: Any) -> Iterator[sqlite3.Row]:
    with _reading(folder) as database:
        yield from database.execute(query, values)


@contextmanager
def _reading(folder: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(_connect((folder / JOURNAL).absolute())) as database:
            database.row_factory = sqlite3.Row
            yield database
    except (sqlite3.Error, OSError) as error:
        raise InputError(f"{folder / JOURNAL} cannot be read: {error}.") from None


def _connect(path: Path) -> sqlite3.Connection:
    """Open a journal to read, or an upgraded copy of it."""
    database = _as_written(path)
    if is_upgraded(database):
        return database
    database.close()
    files = (path, path.with_name(f"{JOURNAL}-wal"))
    state = tuple(
        (file.stat().st_mtime_ns, file.stat().st_size)
        for file in files
        if file.exists() and file.stat().st_size
    )
    return sqlite3.connect(Path(_upgraded(path, state).name) / JOURNAL)


@lru_cache(maxsize=16)
def _upgraded(path: Path, _state: object) -> "tempfile.TemporaryDirectory[str]":
    scratch = tempfile.TemporaryDirectory(prefix="aschlab-")
    with closing(_as_written(path)) as old, closing(sqlite3.connect(Path(scratch.name) / JOURNAL)) as new:
        old.backup(new)
        new.execute("PRAGMA journal_mode = DELETE")
        upgrade_journal(new, read_manifest(path.parent))
    return scratch


def sqlite_uri(path: PurePath) -> str:
    """SQLite takes no host in a URI, so a Windows share's server goes into the path."""
    return "file://" + quote(
        os.fsencode(("" if path.as_posix().startswith("/") else "/") + path.as_posix()), "/:"
    )


def _as_written(path: Path) -> sqlite3.Connection:
    """A journal in WAL mode needs a file beside it, which the folder may not allow."""
    database = sqlite3.connect(f"{sqlite_uri(path)}?mode=ro", uri=True)
    try:
        database.execute("PRAGMA schema_version")
    except sqlite3.OperationalError as error:
        database.close()
        if "locked" in str(error):
            raise
        log = path.with_name(f"{JOURNAL}-wal")
        if log.is_file() and log.stat().st_size:  # a killed run's last calls
            return sqlite3.connect(Path(_copied(path, log, log.stat().st_mtime_ns).name) / JOURNAL)
        return sqlite3.connect(f"{sqlite_uri(path)}?immutable=1", uri=True)
    return database


@lru_cache(maxsize=8)
def _copied(path: Path, log: Path, _changed: int) -> "tempfile.TemporaryDirectory[str]":
    scratch = tempfile.TemporaryDirectory(prefix="aschlab-")
    for file in (path, log):
        shutil.copyfile(file, Path(scratch.name) / file.name)
    return scratch


def copy_journal(folder: Path, into: Path) -> None:
    """Copy a journal as one file, with the calls of a run that is going or was killed."""
    try:
        with (
            closing(_connect((folder / JOURNAL).absolute())) as old,
            closing(sqlite3.connect(into / JOURNAL)) as new,
        ):
            old.backup(new)
            new.execute("PRAGMA journal_mode = DELETE")
    except sqlite3.Error as error:
        raise InputError(f"{folder / JOURNAL} cannot be copied: {error}.") from None


def read_recorded(folder: Path, trial: str) -> list[Recorded]:
    """The records that a trial is replayed from, in order, with the marks of those that are not."""
    with _reading(folder) as database:
        return _recorded(database, trial)


def read_trials(
    folder: Path, trials: list[str], enough_calls: int
) -> list[tuple[Outcome | None, list[Recorded]]]:
    """The outcomes and records of the first of these trials, until they hold `enough_calls`."""
    found: list[tuple[Outcome | None, list[Recorded]]] = []
    with _reading(folder) as database:
        for trial in trials:
            found.append((_outcome(database, trial), calls := _recorded(database, trial)))
            if (enough_calls := enough_calls - len(calls)) <= 0:
                break
    return found


def _recorded(database: sqlite3.Connection, trial: str) -> list[Recorded]:
    query = """SELECT trial, step, loop, seat, module, attempt, digest, kind, reply FROM calls
        WHERE trial = ? ORDER BY id"""
    return [
        Recorded(key_of(row), row["digest"], row["kind"], json.loads(row["reply"]))
        for row in database.execute(query, (trial,))
    ]


def key_of(call: sqlite3.Row) -> CallKey:
    loop = tuple(json.loads(call["loop"]))
    return CallKey(call["trial"], call["step"], loop, call["seat"], call["module"], call["attempt"])


def read_versions(folder: Path) -> dict[str, dict[str, int]]:
    """For each model, the versions that served it, the earliest first, with how many calls each answered."""
    query = f"""SELECT model, json_extract(reply, '$.served_by') AS version, count(*) FROM calls
        WHERE {_BY_MODEL} AND version != '' AND instr(digest, '{FAILED_TRY}') = 0
        GROUP BY model, version ORDER BY min(id)"""
    versions: dict[str, dict[str, int]] = {}
    for model, version, calls in select(folder, query):
        versions.setdefault(model, {})[version] = calls
    return versions


def count_retried(folder: Path) -> int:
    """How many trials were played again after they had ended invalid."""
    [(count,)] = select(folder, f"SELECT count(DISTINCT trial) FROM calls WHERE digest LIKE '{RETRIED}%'")
    return int(count)


def read_design(folder: Path, repetitions: int) -> Design:
    """The design of the latest run on the folder, with labels standing in for levels."""
    cells = select(folder, "SELECT labels FROM cells WHERE position IS NOT NULL ORDER BY position")
    labels = [json.loads(cell["labels"]) for cell in cells]
    items = {
        row["id"]: json.loads(row["row"]) for row in select(folder, "SELECT * FROM items ORDER BY position")
    }
    study = read_manifest(folder)["study"]
    between = TypeAdapter(Between).validate_python(study["between"]) if study.get("between") else None
    analysis = [Analysis.model_validate(entry) for entry in study["analysis"]] if study.get("looks") else []
    plan = (repetitions, study.get("seed", 0), between, study.get("looks"), analysis)
    return Design([Cell(one, one) for one in labels], items, *plan)


def read_outcome(folder: Path, trial: str) -> Outcome | None:
    with _reading(folder) as database:
        return _outcome(database, trial)


def _outcome(database: sqlite3.Connection, trial: str) -> Outcome | None:
    for row in database.execute("SELECT * FROM trials WHERE id = ?", (trial,)).fetchall():
        plain = {name: json.loads(row[name]) for name in ("measures", "rows", "answers")}
        state = (row["status"], row["error"], row["read"], bool(row["expected"]))
        return Outcome(trial, *state, **plain, record=unpack(row["record"]))
    return None


def read_requests(folder: Path, trial: str | None = None) -> Iterator[tuple[sqlite3.Row, dict[str, Any]]]:
    """Each model call's row with its request as sent, a trial's calls together and in order."""
    where, values = ("", ()) if trial is None else ("WHERE trial = ?", (trial,))
    bases: dict[int, Fields] = {}
    current = None
    for row in select(folder, f"SELECT * FROM calls {where} ORDER BY trial, id", *values):
        if row["trial"] != current:
            current, bases = row["trial"], {}
        fields = bases[row["id"]] = restore(row["request"], bases.pop(row["base"], {}))
        if row["kind"] in MODEL_KINDS:
            yield row, {name: json.loads(text) for name, text in fields.items()}


def read_calls(folder: Path, trial: str | None = None) -> Iterator[dict[str, Any]]:
    """The rows of the table `calls`."""
    for row, request in read_requests(folder, trial):
        reply = json.loads(row["reply"])
        call = dict(row) | {"trial": row["trial"] or None, "loop": json.loads(row["loop"])}
        call |= {"request": request, "reply": _said(reply)}
        call |= {name: reply.get(name) or None for name in ("reasoning", "finish", "logprobs", "served_by")}
        yield {
            name: value for name, value in call.items() if name not in ("id", "digest", "base", "settings")
        }


def _said(reply: dict[str, Any]) -> str | None:
    """A reply's text, and a line for each function that it called."""
    calls = [f"{one['name']}({one['arguments']})" for one in reply.get("calls", ())]
    return "\n".join(filter(None, [reply["text"], *calls])) if calls else reply.get("text")


def read_tool_calls(folder: Path) -> Iterator[dict[str, Any]]:
    """The rows of the table `tool_calls`, less those of the tries that --retry-invalid set aside."""
    query = f"""SELECT trial, step, loop, seat, seconds, reply FROM calls
        WHERE kind IN ('{TOOL}', 'shared') AND json_extract(reply, '$.tool') IS NOT NULL
        AND digest NOT LIKE '{RETRIED}%' ORDER BY trial, id"""
    for row in select(folder, query):
        yield dict(row) | {"loop": json.loads(row["loop"])} | json.loads(row["reply"])


@dataclass(frozen=True)
class TrialCalls:
    """One trial's model calls, read anew each time that they are gone through."""

    folder: Path
    trial: str

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return read_calls(self.folder, self.trial)

    def __len__(self) -> int:
        [(count,)] = select(
            self.folder, f"SELECT count(*) FROM calls WHERE trial = ? AND {_BY_MODEL}", self.trial
        )
        return int(count)


def read_scored_prompts(folder: Path) -> dict[str, str]:
    """A fingerprint of the request, for each trial whose steps made one call, which scored its options."""
    query = f"""SELECT trial, model, request FROM calls WHERE step LIKE 'steps%' AND {_BY_MODEL}
        GROUP BY trial HAVING count(*) = 1 AND kind = 'score'"""
    return {
        trial: fingerprint(model, json.loads(request) | {"seed": None})
        for trial, model, request in select(folder, query)
    }


def read_usage(folder: Path) -> list[dict[str, Any]]:
    """Total the calls by model and kind. A total that misses any call's part is unknown."""
    totals = ", ".join(
        f"CASE WHEN count({name}) = count(*) THEN sum({name}) END AS {name}"
        for name in ("input_tokens", "output_tokens", "cost")
    )
    query = f"""SELECT model, kind, count(*) AS calls, {totals}, sum(cached_tokens) AS cached_tokens,
        total(json_extract(reply, '$.saved.cache')) AS saved_by_cache,
        total(json_extract(reply, '$.saved.tier')) AS saved_by_tier,
        sum(seconds) AS seconds, json_group_array(DISTINCT settings) FILTER (WHERE trial != '') AS settings
        FROM calls WHERE {_BY_MODEL} GROUP BY model, kind"""
    rows = [dict(row) for row in select(folder, query)]
    return [row | {"settings": [json.loads(one) for one in json.loads(row["settings"])[:20]]} for row in rows]
