"""Contrasts between runs of one study, paired by item."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import starmap
from typing import Any

import pandas as pd

from aschlab.evaluation.analysis.entries import work_out
from aschlab.evaluation.analysis.findings import Entry
from aschlab.evaluation.analysis.inputs import PEOPLE, PLAYED_BY, Results
from aschlab.evaluation.analysis.spec import Analysis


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
    if with_people := any(results.with_people for results, _ in runs):
        named = {one for results, _ in runs for one in (results.study.get("people") or {}).get("seats") or ()}
        places = [place for results, _ in runs for place in _places(results, named)]
        joined["measures"] = _in_peoples_seats(joined["measures"], places, joined["participants"]["trial"])
    return replace(
        runs[0][0],
        with_people=with_people,
        doubted={
            (f"{n} {trial}", name, row) for n, (one, _) in enumerate(runs) for trial, name, row in one.doubted
        },
        scored_prompts=cache(
            lambda: {
                f"{n} {trial}": mark
                for n, (one, _) in enumerate(runs)
                for trial, mark in one.scored_prompts().items()
            }
        ),
        factors=factors,
        items=pd.DataFrame(list(items.values()), dtype=object),
        **joined,
    )


def _places(results: Results, named: Collection[str]) -> list[Any]:
    """What each row of `measures` is about: a seat, or in a game its role, unless people got it by its id."""
    rows = results.measures.reindex(columns=["trial", "game", "seat", "role"]).astype(object)
    if not results.study.get("game"):
        return rows["seat"].tolist()
    games = cache(lambda trial: results.transcript(trial)["games"])

    def place(trial: str, game: Any, seat: Any, role: Any) -> Any:
        if not isinstance(seat, str):
            return role
        dealt = games(trial)[-1 if pd.isna(game) else int(game) - 1]["roles"]
        return seat if seat in named else dealt.get(seat, seat)

    return list(starmap(place, rows.itertuples(index=False)))


def _in_peoples_seats(
    measures: pd.DataFrame, places: list[Any], with_people: "pd.Series[str]"
) -> pd.DataFrame:
    """Of a measure with rows by seat or role, keep people's, and those of their places in other trials."""
    if PLAYED_BY not in measures:
        return measures
    theirs = measures[PLAYED_BY].isin([PEOPLE])
    seats = pd.MultiIndex.from_arrays([measures["measure"], list(map(str, places))])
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
