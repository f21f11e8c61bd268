"""Holds a run folder's manifest, plan and stored requests against its study."""

import json
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from aschlab.core.errors import InputError
from aschlab.core.version import __version__
from aschlab.models.backend import Request
from aschlab.models.spec import ModelSpec
from aschlab.results.journal_reader import key_of, read_design, read_requests
from aschlab.results.manifest import MANIFEST, read_manifest
from aschlab.results.plain_data import written
from aschlab.results.preregistration import FROZEN, against_plan, read_frozen
from aschlab.results.resume_check import as_recorded
from aschlab.runner.replay.playback import Playback, as_stored
from aschlab.study.loading import Blueprint

_AS_ROWS = ("factors", "conditions")  # the copy has rows where the manifest names their files


def in_manifest(folder: Path, blueprint: Blueprint) -> Iterator[str]:
    """The tables are worked out from the manifest and the journal's design, and the trials from the copy."""
    manifest, study, design = read_manifest(folder), as_stored(as_recorded(blueprint)), blueprint.design
    for key in dict.fromkeys([*manifest["study"], *study]):
        if key not in _AS_ROWS and manifest["study"].get(key) != study.get(key):
            yield f"`{key}` in {MANIFEST} is not that of the study that was played."
    recorded = read_design(folder, manifest["repetitions"])
    specs = {one.spec for cell in design.cells for one in blueprint.roster.resolve(cell.levels).values()}
    for name, old, new in (
        ("items", list(recorded.items.items()), list(as_stored(written(design.items)).items())),
        ("cells", [cell.id for cell in recorded.cells], [cell.id for cell in design.cells]),
        ("repetitions", recorded.repetitions, design.repetitions),
        ("mark of a dry run", manifest["dry_run"], "random" in specs),
    ):
        if json.dumps(old, sort_keys=True) != json.dumps(new, sort_keys=True):
            yield f"The record and the study that was played differ in the {name}."


def in_plan(folder: Path, blueprint: Blueprint) -> Iterator[str]:
    manifest = read_manifest(folder)
    if not (said := manifest["plan"]) or not (folder / FROZEN).is_file():
        if said or (folder / FROZEN).is_file():
            yield f"{FROZEN} is missing." if said else f"{MANIFEST} does not name the plan in {FROZEN}."
        return
    try:
        frozen = read_frozen(folder / FROZEN)
    except InputError:
        yield f"{FROZEN} does not match its hash."
        return
    found = against_plan(frozen, blueprint, said["late"] or frozen["frozen"] > manifest["started"])
    if any(said[key] != found[key] for key in ("sha256", "frozen", "trials")):
        yield f"{FROZEN} is not the plan that the run was held to."
    if said["late"] != found["late"]:
        yield "The plan was frozen after the run began, and the report does not say so."
    for number, planned in enumerate(said["planned"]):
        if planned and found["planned"][number : number + 1] != [True]:
            yield f"Analysis {number + 1} is marked as planned, and is not as the frozen plan has it."
    for change in found["changes"] if manifest["versions"][-1] == __version__ else ():
        if change not in said["changes"]:
            yield f"The report leaves out a deviation from the plan: {change}."


def in_requests(folder: Path, trial: str, journal: Playback) -> Iterator[str]:
    """A call is found by its digest, so the request that is stored beside that has to be checked apart."""
    try:
        for row, sent in read_requests(folder, trial):
            if (asked := journal.used.get((key_of(row), row["digest"]))) and (
                part := _altered(row, sent, *asked)
            ):
                where = " for ".join(filter(None, (row["step"], row["seat"])))
                yield f"the {part} stored at {where} is not the one that the study sends."
    except (ValueError, KeyError, TypeError):
        yield "a stored request is damaged."


def _altered(row: sqlite3.Row, sent: dict[str, Any], model: ModelSpec, request: Request) -> str | None:
    if row["model"] != model.spec:
        return "model"
    if _words_sent(sent) not in _words_meant(request):
        return "prompt"
    for name, value in json.loads(row["settings"] or "{}").items():
        if sent.get(name) != value:
            return str(name)
    own = request.kind == "generate" and request.temperature is not None and "temperature" not in model.extra
    own &= model.client is None and not request.any_temperature
    return (
        "temperature" if own and sent.get("temperature", request.temperature) != request.temperature else None
    )


def _words_sent(sent: dict[str, Any]) -> str:
    prompt = next(sent[name] for name in ("messages", "prompt", "input", "texts") if name in sent)
    return _joined([sent.get("system", ""), prompt])


def _words_meant(request: Request) -> list[str]:
    """The prompt, or the prompt with each option where a service scores by echoing them."""
    prompt = _joined(list(request.texts) if request.kind == "embed" else request.prompt)
    return [prompt, _joined([prompt + option for option in request.options])] if request.options else [prompt]


def _joined(prompt: Any) -> str:
    """A prompt's words without their spaces, since a service may join messages or take them in blocks."""
    if isinstance(prompt, dict):
        return _joined(prompt["content"] if "content" in prompt else prompt["text"])
    return "".join(prompt.split() if isinstance(prompt, str) else map(_joined, prompt))
