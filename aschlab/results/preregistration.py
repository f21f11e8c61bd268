"""Freezes a study's plan under one hash, and says how a run departs from it."""

import ast
import hashlib
import json
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from aschlab.core.errors import InputError
from aschlab.core.version import __version__
from aschlab.evaluation.analysis.spec import Analysis
from aschlab.files.writing import replacing
from aschlab.results.origin import is_bundled
from aschlab.results.plain_data import written
from aschlab.results.redefined import differing, redefined
from aschlab.results.sealing import sealed, sha256, tables_in
from aschlab.results.study_copy import code_files, data_files, named_files, resolved
from aschlab.study.loading import Blueprint

FROZEN = "frozen.json"
SEALED = "sealed_sha256"  # in a package whose plan has a hash that only the rows left out could prove

PROSE = ("name", "description", "question", "warnings", "words")
PRESENTATION = ("title", "note", "figure", "published", "label", "event")
_BY_NAME = ("models", "factors", "data", "values", "seats", "measures")


def frozen_path(study: Path) -> Path:
    """NAME.frozen.json beside the study, or in the current folder for a bundled one."""
    return (Path() if is_bundled(study) else study.parent) / f"{study.stem}.{FROZEN}"


def plan_of(blueprint: Blueprint) -> dict[str, Any]:
    study = resolved(blueprint)
    models: dict[str, dict[str, Any]] = {}
    for cell in blueprint.design.cells:
        for name, model in blueprint.roster.resolve(cell.levels).items():
            shaping = model.shaping()
            models.setdefault(name, {})[repr(shaping)] = shaping
    files = data_files(blueprint, study) | {path: file for (_, path), file in named_files(blueprint).items()}
    return {
        "trials": blueprint.design.size,
        "study": written(study | {"models": {name: list(own.values()) for name, own in models.items()}}),
        "code": {
            name: ast.unparse(ast.parse(one.read_bytes())) for name, one in code_files(blueprint).items()
        },
        "files": {name: hashlib.sha256(file.read_bytes()).hexdigest() for name, file in files.items()},
    }


def hash_of(plan: dict[str, Any]) -> str:
    """The hash of the sealed plan, so that a package can prove it without the rows."""
    return sha256(sealed(plan))


def freeze(blueprint: Blueprint, path: Path) -> dict[str, Any]:
    """Write the plan, unless that file already holds it. Another plan is never overwritten."""
    plan = plan_of(blueprint)
    if path.exists():
        if hash_of((earlier := read_frozen(path))["plan"]) == hash_of(plan):
            return earlier
        changed = "; ".join(_changes(earlier["plan"], plan)) or "its wording"
        raise InputError(f"{path} holds another plan ({changed}). To freeze this one, move that file away.")
    now = datetime.now(UTC).isoformat(timespec="seconds")
    frozen = {"sha256": hash_of(plan), "frozen": now, "version": __version__, "plan": plan}
    with replacing(path) as file:
        file.write(json.dumps(frozen, indent=1).encode() + b"\n")
    return frozen


def read_frozen(path: Path) -> dict[str, Any]:
    try:
        frozen: dict[str, Any] = json.loads(path.read_text("utf-8"))
        hashes = (hash_of(frozen["plan"]), sha256(frozen["plan"]))  # 0.1.0 hashed the rows themselves
        intact = frozen.get(SEALED, frozen["sha256"]) in hashes and bool(frozen["frozen"])
    except (ValueError, KeyError, TypeError, AttributeError):
        intact = False
    if not intact:
        raise InputError(f"{path} does not match its hash. Restore it, or move it away.")
    return frozen


def frozen_for(blueprint: Blueprint, run: Path, has_trials: bool) -> dict[str, Any] | None:
    """The plan that a run is held to. Once it has trials, a later plan cannot replace the one that it has."""
    study, own = blueprint.source.study, run / FROZEN
    beside = frozen_path(study) if isinstance(study, Path) else own
    for path in (own, beside) if has_trials else (beside, own):
        if path.is_file():
            frozen = read_frozen(path)
            if path == own or frozen["plan"]["study"]["name"] == blueprint.spec.name:
                return frozen
    return None


def against_plan(frozen: dict[str, Any], blueprint: Blueprint, late: bool) -> dict[str, Any]:
    """What the report says of a plan. `late` is true if it was frozen after trials had finished."""
    then, now = frozen["plan"], plan_of(blueprint)
    old, new = then["study"], now["study"]
    asked = [_asked(entry) for entry in old.get("analysis") or ()]
    edited = redefined(then, now)

    def is_planned(entry: dict[str, Any]) -> bool:
        analysis = Analysis.model_validate(entry)
        used = {
            name for _, name in (*analysis.measures(), *analysis.columns(), *analysis.columns_or_measures())
        }
        used = {name if name.startswith("item.") else name.partition(".")[0] for name in used - {"item"}}
        return not late and _asked(entry) in asked and not used & edited

    return {
        "sha256": frozen["sha256"],
        "frozen": frozen["frozen"],
        "late": late,
        "trials": then["trials"],
        "planned": [is_planned(entry) for entry in new.get("analysis") or ()],
        "changes": list(_changes(then, now)),
    }


def _bare(part: Any, *more: str) -> Any:
    """An entry or a measure without the keys that only word or draw it."""
    if not isinstance(part, dict):
        return {"value": part}
    return {key: value for key, value in part.items() if key not in (*PRESENTATION, *more)}


def _asked(entry: dict[str, Any]) -> Any:
    return Analysis.model_validate(_bare(entry, "headline", "rival"))


def _changes(then: dict[str, Any], now: dict[str, Any]) -> Iterator[str]:
    then, now = sealed(then), sealed(now)
    old, new = then["study"], now["study"]
    tables = tables_in(old)
    for name, table in tables_in(
        new
    ).items():  # a column that only one side has is read by a part that differs
        if name in tables and not differing(tables[name]["columns"], table["columns"]):
            table["columns"] = tables[name]["columns"]
    if then["trials"] != now["trials"]:
        yield f"The design has {now['trials']:,} trials, where {then['trials']:,} were planned"
    for key in dict.fromkeys([*old, *new]):
        if key in _BY_NAME:
            before, after = (
                {
                    f"{key}.{name}": _bare(one) if key == "measures" else one
                    for name, one in (side.get(key) or {}).items()
                }
                for side in (old, new)
            )
            yield from _compared(before, after)
        elif key not in (*PROSE, "analysis"):
            yield from _compared(*({key: side[key]} if key in side else {} for side in (old, new)))
    for kind in ("code", "files"):
        yield from (f"`{name}` was changed" for name in differing(then[kind], now[kind]))
    planned, present = (side.get("analysis") or [] for side in (old, new))
    for own, others, word in (
        (planned, present, "dropped or changed"),
        (present, planned, "not in the plan"),
    ):
        for entry in own:
            title = entry.get("title") or entry.get("regress") or entry.get("measure")
            twins = [other for other in others if _asked(other) == _asked(entry)]
            if not twins:
                yield f"The {'planned ' * (own is planned)}analysis “{title}” was {word}"
            elif own is present and all(one.get("headline") != entry.get("headline") for one in twins):
                yield f"The `headline` of the analysis “{title}” was changed"


def _compared(old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    for name in dict.fromkeys([*old, *new]):
        if name not in old or name not in new:
            yield f"`{name}` was {'added' if name in new else 'removed'}"
        elif json.dumps(old[name], sort_keys=True) != json.dumps(new[name], sort_keys=True):
            yield f"`{name}` was changed"
