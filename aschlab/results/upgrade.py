"""Brings a run folder of format 1 to format 2. No other code asks how old a folder is.

Opening a folder upgrades it in memory and in a scratch copy. Only a command that adds to it rewrites it.
"""

import json
import re
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from aschlab.core.chance import fingerprint
from aschlab.core.errors import InputError
from aschlab.results.journal_codec import dumps, pack, unpack

FORMAT = 2

# Both releases of format 1 called themselves 0.1.0, so they go by their commits.
FIRST, SECOND = "0.1.0+6abaa11", "0.1.0+a5dd4d9"

# Format 1 called an analysis planned without asking whether its measure reads one of these.
_UNFOLLOWED = re.compile(r"`((values|data)\..*|steps|game|items)` was changed")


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
    if (plan := manifest.get("plan")) and any(map(_UNFOLLOWED.match, plan["changes"])):
        new["plan"] = plan | {"planned": [False] * len(plan["planned"])}
    return dict.fromkeys(("limit", "stopped", "plan", "has_copy")) | manifest | new


def upgrade_study(study: dict[str, Any]) -> None:
    """Take from a folder's copy of its study the keys that no longer exist."""
    for seat in _seats_with_memory(study):
        seat["memory"].pop("stores", None)


def is_upgraded(journal: sqlite3.Connection) -> bool:
    return bool(journal.execute("PRAGMA user_version").fetchone()[0] >= FORMAT)


def upgrade_journal(journal: sqlite3.Connection, manifest: dict[str, Any]) -> None:
    """Give each trial the keys that format 2 added, in one transaction."""
    if is_upgraded(journal):
        return
    with journal:
        for (trial,) in journal.execute("SELECT id FROM trials").fetchall():
            query = "SELECT answers, rows, measures, record FROM trials WHERE id = ?"
            *texts, packed = journal.execute(query, (trial,)).fetchone()
            (answers, rows, measures), record = map(json.loads, texts), unpack(packed)
            query = """SELECT step, loop, seat, model FROM calls
                WHERE trial = ? AND kind != 'embed' AND model != '' ORDER BY id DESC"""
            called = journal.execute(query, (trial,))  # of several at one place, the first is the seat's own
            _upgrade_answers(answers, called, bool(manifest["study"].get("game")))
            record = _upgraded_record(record, answers, [*measures, *(row["measure"] for row in rows)])
            update = "UPDATE trials SET answers = ?, record = ? WHERE id = ?"
            journal.execute(update, (dumps(answers), pack(record), trial))
        journal.execute(f"PRAGMA user_version = {FORMAT}")


def _upgrade_answers(answers: list[dict[str, Any]], called: Iterable[Any], is_game: bool) -> None:
    models = {(step, loop, seat): model for step, loop, seat, model in called}
    for answer in answers:
        if is_game and not answer["step"].startswith("measures."):
            answer["game"] = answer["loop"][0]
        if model := models.get((answer["step"], dumps(answer["loop"]), answer["seat"])):
            answer["model"] = model


def _upgraded_record(
    record: dict[str, Any], answers: list[dict[str, Any]], measured: list[str]
) -> dict[str, Any]:
    """Format 1 did not note which answers a row read, so one second try puts all of a trial's in doubt."""
    version = SECOND if "replaced" in record else FIRST
    record = {
        "version": version,
        "replaced": [],
        "rewired": [],
        "about": {},
        "recorded": [],
        "doubts": {},
    } | record
    last = {(one["step"], *one["loop"], one["seat"]): one for one in answers}
    given: dict[tuple[Any, Any], list[dict[str, Any]]] = {}
    for one in (one for one in last.values() if one["value"] is not None):
        given.setdefault((one["name"], one["seat"] or None), []).append(one)
    for saved in record["saved"]:
        one = given[saved["name"], saved["seat"]].pop(0)
        pressed = one["attempt"] > 1 and one["read"] != "human"
        saved |= {
            "round": 0,
            "doubt": "fallback" if one["status"] == "fallback" else "second try" if pressed else None,
        }
        own = record["doubts"].setdefault(saved["name"], {}) | {saved["seat"] or "": saved["doubt"]}
        record["doubts"][saved["name"]] = {seat: doubt for seat, doubt in own.items() if doubt}
    for replaced in record["replaced"]:
        replaced["doubts"] = {}
    for game in record["games"]:
        game.setdefault("scores", {seat: int(side == game["winner"]) for seat, side in game["sides"].items()})
        game["unnoticed"] = []
    counts = Counter(measured if any(saved["doubt"] for saved in record["saved"]) else ())
    doubts = {name: own for name, own in record["doubts"].items() if own}
    return record | {"doubts": doubts, "doubted": [[name, n] for name in counts for n in range(counts[name])]}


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
