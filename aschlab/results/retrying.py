"""Makes invalid trials unfinished again, for `--retry-invalid`."""

import json
import sqlite3

from aschlab.core.journal import RETRIED
from aschlab.results.journal_codec import dumps

_FAILED = ("refused", "unreadable", "truncated")


def set_aside(database: sqlite3.Connection, trial: str) -> None:
    """Drop a trial's outcome, and mark the calls that failed it so that they are made afresh.

    The calls before those are replayed. If none is to blame, the whole trial is played afresh.
    """
    [(stored,)] = database.execute("SELECT answers FROM trials WHERE id = ?", (trial,)).fetchall()
    last = {(one["step"], dumps(one["loop"]), one["seat"]): one["status"] for one in json.loads(stored)}
    query = f"""SELECT step, loop, seat FROM calls WHERE trial = ? AND kind = ?
        AND digest NOT LIKE '{RETRIED}%' ORDER BY id"""
    places = {place for place, status in last.items() if status in _FAILED}
    places |= set(database.execute(query, (trial, "failed")))
    places = places or set(database.execute(query, (trial, "overflow")).fetchall()[-1:])
    marking = f"UPDATE calls SET digest = '{RETRIED}' || digest WHERE trial = ?"
    at_place = f"{marking} AND step = ? AND loop = ? AND seat = ?"
    if not sum(database.execute(at_place, (trial, *place)).rowcount for place in places):
        database.execute(marking, (trial,))
    database.execute("DELETE FROM trials WHERE id = ?", (trial,))
