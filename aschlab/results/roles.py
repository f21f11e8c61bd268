"""Counts a run's model calls by the part that each model played, with the settings that were sent."""

import json
import re
from collections.abc import Container
from functools import lru_cache
from pathlib import Path
from typing import Any

from aschlab.core.journal import MODEL_KINDS
from aschlab.results.journal_reader import read_outcome, select


def read_roles(folder: Path, manifest: dict[str, Any], shown: Container[str]) -> list[dict[str, Any]]:
    """One row for each model, part, name and kind of call. Probes belong to no trial, and are left out.

    The part is `unused` for a trial that is not `shown`, and for a seat's model that was replaced before any
    trial had finished.
    """
    study, present = manifest["study"], manifest["models"]
    others = [trial for (trial,) in select(folder, "SELECT DISTINCT trial FROM calls") if trial not in shown]
    game = (
        "trial, json_extract(loop, '$[0]')"
        if (study.get("game") or {}).keys() & {"rules", "roles"}
        else "NULL, NULL"
    )
    query = f"""SELECT model, kind, step, seat, module, settings, {game},
        trial IN (SELECT value FROM json_each(?)), count(*) FROM calls
        WHERE kind IN {MODEL_KINDS} AND trial != '' GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9 ORDER BY 7, min(id)"""

    @lru_cache(maxsize=1)
    def games(trial: str) -> dict[int, dict[str, str]]:
        outcome = read_outcome(folder, trial)
        return {one["game"]: one["players"] for one in outcome.record["games"]} if outcome else {}

    def part_of(
        kind: str, step: str, seat: str, module: str, trial: str | None, game: int
    ) -> tuple[str, str]:
        if kind == "embed":
            return "encoder", ""
        if module.endswith("reader"):
            return "reader", ""
        if step.startswith("measures."):
            return "judge", step.removeprefix("measures.")
        if not seat:
            return "judge", ""
        if trial:
            if step.startswith(("steps.", "probe")):
                return "seat", "players"
            return "seat", games(trial).get(game, {}).get(seat, "seats in unfinished games")
        return "seat", seat if seat in study["seats"] else re.sub(r"_\d+$", "", seat)

    roles: dict[tuple[str, ...], dict[str, Any]] = {}
    for *place, is_other, calls in list(select(folder, query, json.dumps(others))):
        model, kind, step, seat, module, settings, trial, number = place
        part, name = part_of(kind, step, seat, module, trial, number)
        if is_other or (part == "seat" and present and model not in present):
            part, name = "unused", ""
        empty = {"model": model, "kind": kind, "part": part, "name": name, "calls": 0, "settings": []}
        role = roles.setdefault((model, kind, part, name), empty)
        role["calls"] += calls
        if (sent := json.loads(settings)) not in role["settings"] and len(role["settings"]) < 50:
            role["settings"].append(sent)
    return list(roles.values())
