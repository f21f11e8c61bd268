"""Counts a run's model calls by the part that each model played, with the settings that were sent."""

import json
import re
from functools import lru_cache
from pathlib import Path
from typing import Any

from aschlab.core.journal import MODEL_KINDS
from aschlab.results.journal_reader import read_outcome, select


def read_roles(folder: Path, study: dict[str, Any]) -> list[dict[str, Any]]:
    """One row for each model, part, name and kind of call. Probes belong to no trial, and are left out."""
    game = "trial, json_extract(loop, '$[0]')" if study.get("game") else "NULL, NULL"
    query = f"""SELECT model, kind, step, seat, module, settings, {game}, count(*) FROM calls
        WHERE kind IN {MODEL_KINDS} AND trial != '' GROUP BY 1, 2, 3, 4, 5, 6, 7, 8 ORDER BY 7, min(id)"""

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
        if not seat or step.startswith("measures."):
            return "judge", step.removeprefix("measures.")
        if trial:
            return "seat", games(trial).get(game, {}).get(seat, "seats in unfinished games")
        return "seat", seat if seat in study["seats"] else re.sub(r"_\d+$", "", seat)

    roles: dict[tuple[str, ...], dict[str, Any]] = {}
    for model, kind, step, seat, module, settings, trial, number, calls in list(select(folder, query)):
        part, name = part_of(kind, step, seat, module, trial, number)
        empty = {"model": model, "kind": kind, "part": part, "name": name, "calls": 0, "settings": []}
        role = roles.setdefault((model, kind, part, name), empty)
        role["calls"] += calls
        if (sent := json.loads(settings)) not in role["settings"] and len(role["settings"]) < 50:
            role["settings"].append(sent)
    return list(roles.values())
