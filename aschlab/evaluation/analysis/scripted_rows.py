"""Finds the rows of scripted players, which must not be pooled with a subject's or pass for a model's."""

from typing import Any

import numpy as np
import pandas as pd

from aschlab.evaluation.analysis.selection import Rows, combine
from aschlab.evaluation.analysis.spec import Analysis
from aschlab.statistics.samples import Mask

_SCRIPTED = ["script", "bot"]
_STANDING = {"script": 0, "bot": 0, "recorded": 1}  # models and people rank 2


def among_others(rows: Rows, analysis: Analysis) -> Mask:
    """Mark the rows of players that share a trial and a group with one who is more of a subject."""
    answers, none = rows.results.answers, np.zeros(len(rows), bool)
    modeled = analysis.formula.columns if analysis.formula else []
    if (
        analysis.rating
        or "seat" in (*analysis.by, *analysis.where, *modeled)
        or not len(rows)
        or "player" not in answers
    ):
        return none
    if not answers["player"].isin(list(_STANDING)).any() or not {"seat", "role"} & {*rows.own}:
        return none
    standing = _players(rows).map(lambda player: _STANDING.get(player, 2), na_action="ignore").astype(float)
    if standing.nunique() < 2:
        return none
    names = [*analysis.by, *(name for name in modeled if name in rows.own)]
    group = combine(
        [rows.trial, *(rows.column(name).codes for name in (*names, *rows.apart(names)))], len(rows)
    )
    return np.asarray(standing < standing.groupby(group).transform("max"))


def by_scripts(rows: Rows) -> Mask:
    """Mark the rows of a scripted seat or a bot, and those of trials in which nobody else answered."""
    answers = rows.results.answers.reindex(columns=["trial", "player"])
    scripted = answers["player"].isin(_SCRIPTED)
    if not len(rows) or not scripted.any():
        return np.zeros(len(rows), bool)
    trials = rows.results.trials["trial"]
    others = answers.loc[~scripted, "trial"]
    alone = (trials.isin(answers["trial"]) & ~trials.isin(others)).to_numpy()[rows.trial]
    if not rows.own.reindex(columns=["seat", "role"]).notna().any(axis=None):
        return np.asarray(alone)
    return np.asarray(alone | _players(rows).isin(_SCRIPTED).to_numpy())


def _players(rows: Rows) -> "pd.Series[Any]":
    """The kind of player behind each row's seat, or in a game its role."""
    results = rows.results
    answers = results.answers.reindex(columns=["trial", "game", "seat", "player"]).drop_duplicates()
    known = {
        (trial, None if pd.isna(game) else game, seat): player
        for trial, game, seat, player in answers.itertuples(index=False)
        if seat
    }
    own = rows.own.reindex(columns=["game", "seat", "role"])
    trials = results.trials["trial"].to_numpy()[rows.trial]
    if not answers["game"].notna().any():
        return pd.Series(
            [
                known.get((trial, None, seat))
                for trial, seat in zip(trials, own["seat"].astype(str), strict=True)
            ]
        )
    for (trial, _, seat), player in list(known.items()):  # for rows outside the games
        known.setdefault((trial, None, seat), player)
    for trial in set(trials[own["role"].notna().to_numpy()]):
        for game in results.transcript(trial)["games"]:
            for seat, role in game["roles"].items():
                known.setdefault((trial, game["game"], role), known.get((trial, game["game"], seat)))
    games = (None if pd.isna(game) else game for game in own["game"])
    whose = own["seat"].where(own["seat"].notna(), own["role"]).astype(str)
    return pd.Series(list(map(known.get, zip(trials, games, whose, strict=True))))
