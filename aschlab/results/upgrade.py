"""Brings a run folder of format 1 to format 2. No other code asks how old a folder is.

Opening a folder upgrades it in memory and in a scratch copy. Only a command that adds to it rewrites it.
"""

import json
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from aschlab.core.chance import fingerprint
from aschlab.core.errors import InputError
from aschlab.results.journal_codec import dumps, pack, unpack

FORMAT = 2

# Both releases of format 1 called themselves 0.1.0, so they go by their commits.
FIRST, SECOND = "0.1.0+6abaa11", "0.1.0+a5dd4d9"


def upgraded_manifest(manifest: dict[str, Any]) -> dict[str, Any]:
    """`has_copy` is None where the release kept no copies. `needs` says why only it can play the study."""
    if manifest["format"] == FORMAT:
        return manifest
    first, needs = "has_copy" not in manifest, None
    for seat in _seats_with_memory(manifest["study"]):
        stores = seat["memory"].pop("stores", "versions" if first else "rounds")
        if stores == "versions" and seat["memory"].get("encoder") and seat.get("agent") != "baseline":
            needs = "Its agents use `memory: {stores: versions}`, which is gone"
    shape = {"language": fingerprint("en")} | manifest["shape"]
    shape.pop("memory.stores", None)
    new = {"format": FORMAT, "versions": [FIRST if first else SECOND], "shape": shape, "needs": needs}
    return dict.fromkeys(("limit", "stopped", "plan", "has_copy")) | manifest | new


def upgrade_study(study: dict[str, Any]) -> None:
    """Take from a folder's copy of its study the keys that no longer exist."""
    for seat in _seats_with_memory(study):
        seat["memory"].pop("stores", None)


def is_upgraded(journal: sqlite3.Connection) -> bool:
    return bool(journal.execute("PRAGMA user_version").fetchone()[0] >= FORMAT)


def upgrade_journal(journal: sqlite3.Connection, manifest: dict[str, Any]) -> None:
    """Give each trial its version and all keys, and each answer in a game its `game`, in one transaction."""
    if is_upgraded(journal):
        return
    with journal:
        for (trial,) in journal.execute("SELECT id FROM trials").fetchall():
            stored = journal.execute("SELECT answers, record FROM trials WHERE id = ?", (trial,)).fetchone()
            answers, record = json.loads(stored[0]), unpack(stored[1])
            for answer in answers if manifest["study"].get("game") else ():
                if not answer["step"].startswith("measures."):
                    answer["game"] = answer["loop"][0]
            version = SECOND if "replaced" in record else FIRST
            record = {"version": version, "replaced": [], "rewired": [], "about": {}} | record
            journal.execute(
                "UPDATE trials SET answers = ?, record = ? WHERE id = ?",
                (dumps(answers), pack(record), trial),
            )
        journal.execute(f"PRAGMA user_version = {FORMAT}")


def is_whole(record: dict[str, Any]) -> bool:
    """False for the first release's trials, which kept no earlier values and worded some events otherwise."""
    return bool(record["version"] != FIRST)


def require_playable(manifest: dict[str, Any], folder: Path) -> None:
    if reason := manifest["needs"]:
        raise InputError(
            f"{folder} opens, but cannot be played on. {reason}. {use_instead(manifest['versions'][-1])}"
        )


def use_instead(version: str) -> str:
    number, _, commit = version.partition("+")
    named = f"aschlab {number}{f' at commit {commit}' * bool(commit)}"
    return f"To resume or replay it, use {named}, which played it. The folder is unchanged."


def _seats_with_memory(part: Any) -> Iterator[dict[str, Any]]:
    """A seat may stand under `seats`, or be a factor's level."""
    if isinstance(part, dict) and isinstance(part.get("memory"), dict) and part.keys() & {"model", "modules"}:
        yield part
    elif isinstance(part, dict | list):
        for inner in part.values() if isinstance(part, dict) else part:
            yield from _seats_with_memory(inner)
