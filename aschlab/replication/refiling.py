"""Files a journal's calls under new digests, after a model or a saved run was given another name."""

import sqlite3
from pathlib import Path
from typing import Any

from aschlab.core.journal import CallKey
from aschlab.replication.trials import check_trials
from aschlab.results.journal_reader import Recorded
from aschlab.runner.replay.playback import Playback
from aschlab.study.loading import Blueprint


def refile(journal: sqlite3.Connection, old: tuple[Path, Blueprint], new: tuple[Path, Blueprint]) -> None:
    """Replay both folders, and give each call in the new one's `journal` the digest that it now has."""
    asked: dict[CallKey, dict[str, None]] = {}
    moved: list[tuple[str, str, str]] = []
    check_trials(*old, lambda calls: _Listing(calls, asked))
    check_trials(*new, lambda calls: _InOrder(calls, asked, moved))
    with journal:
        journal.executemany("UPDATE calls SET digest = ? WHERE trial = ? AND digest = ?", moved)


class _Listing(Playback):
    """Notes the digests that are asked for at each place, in order."""

    def __init__(self, calls: list[Recorded], asked: dict[CallKey, dict[str, None]]) -> None:
        super().__init__(calls)
        self._asked = asked

    def find(self, key: CallKey, digest: str) -> dict[str, Any] | None:
        self._asked.setdefault(key, {})[digest] = None
        return super().find(key, digest)


class _InOrder(Playback):
    """Answers the nth request at a place with the record that answered the nth one there before."""

    def __init__(
        self, calls: list[Recorded], asked: dict[CallKey, dict[str, None]], moved: list[tuple[str, str, str]]
    ) -> None:
        super().__init__(calls)
        self._asked, self._moved, self._old = asked, moved, dict[tuple[CallKey, str], str]()

    def find(self, key: CallKey, digest: str) -> dict[str, Any] | None:
        if (key, digest) not in self._old and (waiting := self._asked.get(key)):
            self._old[key, digest] = old = next(iter(waiting))
            del waiting[old]
            self._moved.append((digest, key.trial, old))
        return super().find(key, self._old.get((key, digest), digest))
