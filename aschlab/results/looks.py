"""Holds a run to the plan under which it took its first look."""

from typing import Any

from aschlab.core.chance import fingerprint
from aschlab.core.errors import InputError
from aschlab.results.preregistration import PRESENTATION
from aschlab.results.redefined import definitions_behind
from aschlab.results.resume_check import as_recorded
from aschlab.study.loading import Blueprint


def plan_of_looks(blueprint: Blueprint) -> dict[str, str]:
    """A fingerprint of each thing that the bounds depend on."""
    design, headlines = blueprint.design, [entry for entry in blueprint.spec.analysis if entry.headline]
    used = {
        name.partition(".")[0]
        for entry in headlines
        for _, name in (*entry.measures(), *entry.columns(), *entry.columns_or_measures())
    }
    behind = definitions_behind(as_recorded(blueprint), used)
    code = {name: mark for name, mark in blueprint.code.sources.items() if name.partition(":")[2] in behind}
    asked = [
        entry.model_dump(exclude={*PRESENTATION, "human", "rival"}, exclude_defaults=True)
        for entry in headlines
    ]
    return {
        "its size": fingerprint(
            sorted(design.items), sorted(one.id for one in design.cells), design.repetitions
        ),
        "`looks`": fingerprint(design.looks),
        "its headlines": fingerprint(asked, behind, code),
    }


def require_same_looks(taken: dict[str, Any] | None, blueprint: Blueprint) -> None:
    for part, mark in plan_of_looks(blueprint).items() if taken else ():
        if taken and mark != taken["plan"][part]:
            raise InputError(
                f"This run has taken a look at its results, and {part} changed since. Its bounds would no "
                "longer hold. Undo the change, or give another --out for a new run."
            )
