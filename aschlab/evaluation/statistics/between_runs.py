"""Contrasts between runs of one study, paired by item."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from aschlab.evaluation.results import PEOPLE, PLAYED_BY, Results
from aschlab.evaluation.spec import Analysis
from aschlab.evaluation.statistics.entries import work_out
from aschlab.evaluation.statistics.findings import Entry


def join_runs(runs: Sequence[tuple[Results, Mapping[str, str]]]) -> Results:
    """Join runs into one whose factor `model` tells them apart. Each comes with its models' names.

    Items are paired by id, unless the columns that both runs have say that they are different items.
    """
    items: dict[str, dict[Any, Any]] = {}
    tables: dict[str, list[pd.DataFrame]] = {
        name: [] for name in ("trials", "measures", "answers", "labels", "drawn", "participants")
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
            if table == "participants":
                frame = frame.dropna(subset="trial")
            own = [name for name in ("trial", "party") if name == "trial" or table == "participants"]
            renamed = {name: [f"{number} {cell}" for cell in frame[name]] for name in own}
            frames.append(frame.assign(**renamed).astype(object))
        trials = tables["trials"][-1]
        trials["item"] = trials["item"].astype(str).map(ids)
        only = next(iter(names.values()))
        trials["model"] = (
            [names.get(str(label), only) for label in trials["model"]] if "model" in trials else only
        )
        for name, labels in (results.factors | {"model": list(names.values())}).items():
            factors[name] = list(dict.fromkeys([*factors.get(name, []), *labels]))
    joined: dict[str, Any] = {table: pd.concat(frames, ignore_index=True) for table, frames in tables.items()}
    if served := any(results.served for results, _ in runs):
        joined["measures"] = _in_peoples_seats(joined["measures"], joined["participants"]["trial"])
    return replace(
        runs[0][0],
        served=served,
        factors=factors,
        items=pd.DataFrame(list(items.values()), dtype=object),
        **joined,
    )


def _in_peoples_seats(measures: pd.DataFrame, with_people: "pd.Series[str]") -> pd.DataFrame:
    """Of a measure with rows by seat, keep people's own rows, and those of the same seats in other trials."""
    if PLAYED_BY not in measures:
        return measures
    theirs = measures[PLAYED_BY].isin([PEOPLE])
    seats = pd.MultiIndex.from_frame(measures[["measure", "seat"]].astype(str))
    alike = seats.isin(seats[theirs]) & ~measures["trial"].isin(with_people)
    kept = theirs | alike | ~measures["measure"].isin(measures.loc[theirs, "measure"])
    return pd.DataFrame(measures[kept].drop(columns=PLAYED_BY))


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
