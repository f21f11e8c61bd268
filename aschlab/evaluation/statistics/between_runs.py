"""Contrasts between runs of one study, paired by item."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from aschlab.evaluation.results import Results
from aschlab.evaluation.spec import Analysis
from aschlab.evaluation.statistics.entries import work_out
from aschlab.evaluation.statistics.findings import Entry


def join_runs(runs: Sequence[tuple[Results, Mapping[str, str]]]) -> Results:
    """Join runs into one whose factor `model` tells them apart. Each comes with its models' names.

    Items are paired by id, unless the columns that both runs have say that they are different items.
    """
    items: dict[str, dict[Any, Any]] = {}
    tables: dict[str, list[pd.DataFrame]] = {
        name: [] for name in ("trials", "measures", "answers", "labels", "drawn")
    }
    factors: dict[str, list[Any]] = {}
    for number, (results, names) in enumerate(runs):
        ids = {}
        for item in results.items.to_dict("records"):
            name = str(item["id"])
            known = items.get(name, item)
            same = all(
                str(known[column]) == str(cell)
                for column, cell in item.items()
                if column in known and column != "id"
            )
            ids[name] = name if same else f"{name} (run {number + 1})"
            items.setdefault(ids[name], item | {"id": ids[name]})
        for table, frames in tables.items():
            frame = getattr(results, table)
            frames.append(
                frame.assign(trial=[f"{number} {trial}" for trial in frame["trial"]]).astype(object)
            )
        trials = tables["trials"][-1]
        trials["item"] = trials["item"].astype(str).map(ids)
        only = next(iter(names.values()))
        trials["model"] = (
            [names.get(str(label), only) for label in trials["model"]] if "model" in trials else only
        )
        for name, labels in (results.factors | {"model": list(names.values())}).items():
            factors[name] = list(dict.fromkeys([*factors.get(name, []), *labels]))
    joined: dict[str, Any] = {table: pd.concat(frames, ignore_index=True) for table, frames in tables.items()}
    return replace(
        runs[0][0], factors=factors, items=pd.DataFrame(list(items.values()), dtype=object), **joined
    )


def between_runs(joined: Results, analysis: Analysis) -> Entry:
    """Compare each of an entry's groups with the same group under the first run's first model."""
    changes = {
        "by": [*(name for name in analysis.by if name != "model"), "model"],
        "control": {"model": joined.factors["model"][0]},
        "where": {name: labels for name, labels in analysis.where.items() if name != "model"},
        "tests": [],
        "human": [],
        "chance": None,
    }
    return work_out(joined, analysis.model_copy(update=changes), 0)
