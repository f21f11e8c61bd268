"""run.json: the format version, the resolved study and what the run has learned of its models."""

import json
from pathlib import Path
from typing import Any

from aschlab.core.errors import InputError
from aschlab.files.writing import write_whole
from aschlab.results.upgrade import FORMAT, upgraded_manifest
from aschlab.study.design import Design

MANIFEST = "run.json"
JOURNAL = "journal.sqlite"
PARTICIPANTS = "participants.jsonl"  # only where people played in browsers


def runs_in(folder: Path) -> list[Path]:
    """The folder itself, or the runs that a folder of studies left inside it."""
    inside = sorted(one.parent for one in folder.glob(f"*/{MANIFEST}"))
    return inside if inside and not (folder / MANIFEST).exists() else [folder]


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    if not path.is_file():
        inside = [str(one) for one in runs_in(folder) if one != folder]
        advice = f"It holds the runs {', '.join(inside)}." if inside else "Give the folder that a run wrote."
        raise InputError(f"{folder} is not a run folder: it has no {MANIFEST}. {advice}")
    try:
        manifest: dict[str, Any] = json.loads(path.read_text("utf-8"))
        newer = manifest["format"] > FORMAT
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged, or was not written by aschlab: {error!r}") from None
    if newer:
        raise InputError(
            f"{folder} has format {manifest['format']}, written by a newer aschlab. "
            f"This one reads up to format {FORMAT}. Upgrade aschlab to open it."
        )
    return upgraded_manifest(manifest)


def write_manifest(folder: Path, manifest: dict[str, Any]) -> None:
    text = json.dumps({"format": FORMAT} | manifest, indent=1, ensure_ascii=False, default=str)
    write_whole(folder / MANIFEST, f"{text}\n".encode())


def stopped_at_look(manifest: dict[str, Any]) -> int | None:
    """The look, from 1, that ended the run early."""
    looks = manifest.get("looks")
    return looks["taken"] if looks and looks["decided"] else None


def planned_trials(manifest: dict[str, Any], design: Design, limit: int | None) -> int:
    look = stopped_at_look(manifest)
    return min(design.within(limit), design.look_sizes[look - 1]) if look else design.within(limit)
