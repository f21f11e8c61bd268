"""Writes the journal: SQLite in WAL mode, through one thread that commits whatever has gathered."""

import asyncio
import queue
import sqlite3
import threading
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any

from aschlab.core.journal import FAILED_TRY, RETRIED, Call, CallKey, DiskFull
from aschlab.results.journal_codec import Fields, dumps, pack, shorten
from aschlab.results.journal_reader import read_recorded
from aschlab.results.outcome import Outcome
from aschlab.results.retrying import Place, set_aside, to_blame

SCHEMA = """
CREATE TABLE IF NOT EXISTS calls (
    id INTEGER PRIMARY KEY, trial TEXT, step TEXT, loop TEXT, seat TEXT, module TEXT, attempt INTEGER,
    digest TEXT, kind TEXT, model TEXT, base INTEGER, request TEXT, settings TEXT, reply TEXT,
    input_tokens INTEGER, output_tokens INTEGER, cached_tokens INTEGER, cost REAL, seconds REAL
);
CREATE INDEX IF NOT EXISTS calls_by_trial ON calls (trial);
CREATE TABLE IF NOT EXISTS trials (
    id TEXT PRIMARY KEY, cell TEXT, item TEXT, item_mark TEXT, measured TEXT, status TEXT, error TEXT,
    read TEXT, expected INTEGER, measures TEXT, rows TEXT, answers TEXT, record BLOB
);
CREATE TABLE IF NOT EXISTS cells (id TEXT PRIMARY KEY, position INTEGER, labels TEXT, shape TEXT);
CREATE TABLE IF NOT EXISTS items (position INTEGER PRIMARY KEY, id TEXT, row TEXT);
"""

_CONTENT = {"messages", "prompt", "input", "options", "rendered", "seed", "tools", "tool_choice"}

Write = Callable[[sqlite3.Connection], object]


class JournalFile:
    """The journal on disk. A trial's recorded replies are in memory between `load` and `release`.

    The invalid trials in `retrying` load as if set aside. On disk each stays so until it has a new reply.
    """

    def __init__(self, path: Path, retrying: Iterable[str] = ()) -> None:
        self._path, self._retrying = path, set(retrying)
        self._replies: dict[str, dict[tuple[CallKey, str], dict[str, Any]]] = {}
        self._last: dict[str, dict[tuple[str, str], tuple[int, Fields]]] = {}  # the writer's alone
        self._queue: queue.SimpleQueue[tuple[Write, asyncio.Future[None] | None] | None] = queue.SimpleQueue()
        self._loop = asyncio.get_running_loop()
        self._failure: str | None = None
        self._table = "trials"
        self._writer = threading.Thread(target=self._write, name="aschlab journal", daemon=True)
        self._writer.start()

    def find(self, key: CallKey, digest: str) -> dict[str, Any] | None:
        return self._replies.get(key.trial, {}).get((key, digest))

    async def record(self, call: Call) -> None:
        if call.key.trial in self._retrying and not call.digest.startswith(FAILED_TRY):
            await self.begin_again([call.key.trial])
        await self._commit(partial(self._insert_call, call))
        if call.key.trial in self._replies:
            self._replies[call.key.trial][call.key, call.digest] = call.reply

    async def begin_again(self, trials: Iterable[str]) -> None:
        """Make those of these trials that are being retried unfinished."""
        for trial in (begun := self._retrying.intersection(trials)):
            self._queue.put((partial(set_aside, trial=trial), None))
        self._retrying -= begun
        await self.flush()

    async def load(self, trial: str, has_calls: bool = True) -> dict[tuple[CallKey, str], dict[str, Any]]:
        self._replies[trial] = await asyncio.to_thread(self._read, trial) if has_calls else {}
        return self._replies[trial]

    def release(self, trial: str) -> None:
        self._replies.pop(trial, None)
        self._queue.put((lambda _: self._last.pop(trial, None), None))

    def finish(self, outcome: Outcome, cell: str, item: str, item_mark: str, measured: str) -> None:
        """Queue a trial's outcome. If a kill comes first, the trial is replayed from its calls."""
        if self._failure:
            raise DiskFull(self._failure)
        place = (outcome.trial, cell, item, item_mark, measured)
        self._queue.put((partial(_insert_trial, self._table, place, outcome), None))

    async def hold_back(self) -> None:
        """Keep the outcomes that follow out of the folder until `publish`. Calls are still recorded."""
        self._table = "temp.held"
        await self._commit(lambda db: db.execute("CREATE TEMP TABLE held AS SELECT * FROM trials LIMIT 0"))

    async def publish(self) -> None:
        self._table = "trials"
        await self._commit(lambda db: db.execute("INSERT OR REPLACE INTO trials SELECT * FROM temp.held"))
        if self._failure:
            raise DiskFull(self._failure)

    async def flush(self) -> None:
        await self._commit(lambda _: None)

    async def close(self) -> None:
        self._queue.put(None)
        await asyncio.to_thread(self._writer.join)
        if self._failure:
            raise DiskFull(self._failure)

    async def _commit(self, write: Write) -> None:
        written = self._loop.create_future()
        self._queue.put((write, written))
        await written

    def _read(self, trial: str) -> dict[tuple[CallKey, str], dict[str, Any]]:
        blamed = set[Place]()
        if trial in self._retrying:
            with closing(sqlite3.connect(self._path, timeout=60)) as database:
                blamed = to_blame(database, trial)
        return {
            (key, RETRIED * ((key.step, dumps(key.loop), key.seat) in blamed) + digest): reply
            for key, digest, _, reply in read_recorded(self._path.parent, trial)
        }

    def _write(self) -> None:
        with closing(sqlite3.connect(self._path, timeout=60)) as database:
            with suppress(sqlite3.Error):  # a fault here shows again at the first write
                database.execute("PRAGMA journal_mode = WAL")
                database.execute("PRAGMA synchronous = NORMAL")  # a commit outlives a kill, with no fsync
            ending = False
            while not ending:
                batch = [self._queue.get()]
                while not self._queue.empty():
                    batch.append(self._queue.get())
                ending = None in batch
                jobs = [job for job in batch if job]
                failure = self._commit_all(database, [write for write, _ in jobs])
                if waiting := [written for _, written in jobs if written]:
                    with suppress(RuntimeError):  # the loop is gone after a second Ctrl-C
                        self._loop.call_soon_threadsafe(_wake, waiting, failure)
            with suppress(sqlite3.Error):  # one file again, which opens even where it cannot be written
                database.execute("PRAGMA busy_timeout = 0")
                database.execute("PRAGMA journal_mode = DELETE")

    def _commit_all(self, database: sqlite3.Connection, writes: list[Write]) -> str | None:
        try:
            with database:
                for write in writes:
                    write(database)
        except Exception as error:  # whatever it is, the callers must not wait forever
            self._last.clear()
            self._failure = f"The journal {self._path} cannot be written: {error}. Is the disk full?"
            return self._failure
        return None

    def _insert_call(self, call: Call, database: sqlite3.Connection) -> None:
        key, last = call.key, self._last.setdefault(call.key.trial, {})
        base, before = last.get((key.seat, key.module), (None, {}))
        fields = {name: dumps(value) for name, value in call.request.items()}
        settings = {name: value for name, value in call.request.items() if name not in _CONTENT}
        place = (key.trial, key.step, dumps(key.loop), key.seat, key.module, key.attempt)
        request = (call.digest, call.kind, call.model, base, shorten(fields, before))
        texts = (dumps(settings) if call.model else None, dumps(call.reply))
        usage = (call.input_tokens, call.output_tokens, call.cached_tokens, call.cost, call.seconds)
        cursor = database.execute(
            f"INSERT INTO calls VALUES (NULL{', ?' * 18})", place + request + texts + usage
        )
        last[key.seat, key.module] = (cursor.lastrowid or 0, fields)


def _insert_trial(table: str, place: tuple[str, ...], outcome: Outcome, database: sqlite3.Connection) -> None:
    error = outcome.error and outcome.error.encode(errors="replace").decode()
    status = (outcome.status, error, outcome.read, outcome.expected)
    data = (dumps(outcome.measures), dumps(outcome.rows), dumps(outcome.answers), pack(outcome.record))
    database.execute(f"INSERT OR REPLACE INTO {table} VALUES (?{', ?' * 12})", place + status + data)


def _wake(waiting: list[asyncio.Future[None]], failure: str | None) -> None:
    for written in waiting:
        if written.done():
            continue
        if failure:
            written.set_exception(DiskFull(failure))
        else:
            written.set_result(None)
