"""Finds the calls that made a trial invalid, for `--retry-invalid`."""

import json
import sqlite3

from aschlab.core.journal import RETRIED
from aschlab.results.journal_codec import dumps

_FAILED = ("refused", "unreadable", "truncated")

Place = tuple[str, str, str]
"""A step, a loop as the journal writes it, and a seat."""


def to_blame(database: sqlite3.Connection, trial: str) -> set[Place]:
    """The places whose calls are made afresh. If none is to blame, that is all of them."""
    [(stored,)] = database.execute("SELECT answers FROM trials WHERE id = ?", (trial,)).fetchall()
    last = {(one["step"], dumps(one["loop"]), one["seat"]): one["status"] for one in json.loads(stored)}
    query = f"""SELECT step, loop, seat FROM calls WHERE trial = ? AND kind = ?
        AND digest NOT LIKE '{RETRIED}%' ORDER BY id"""
    places = {place for place, status in last.items() if status in _FAILED}
    places |= set(database.execute(query, (trial, "failed")))
    places = places or set(database.execute(query, (trial, "overflow")).fetchall()[-1:])
    called = set(database.execute("SELECT step, loop, seat FROM calls WHERE trial = ?", (trial,)))
    return places & called or called


def set_aside(database: sqlite3.Connection, trial: str) -> None:
    """Drop a trial's outcome, and mark the calls that failed it, which are never replayed."""
    database.executemany(
        f"UPDATE calls SET digest = '{RETRIED}' || digest "
        "WHERE trial = ? AND step = ? AND loop = ? AND seat = ?",
        [(trial, *place) for place in to_blame(database, trial)],
    )
    database.execute("DELETE FROM trials WHERE id = ?", (trial,))
