"""Rates the levels of a column by the games in which their seats met."""

from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from aschlab.evaluation.analysis.estimates import method_of
from aschlab.evaluation.analysis.findings import Row
from aschlab.evaluation.analysis.groups import Group, Grouping
from aschlab.evaluation.analysis.selection import Rows, Unanswerable
from aschlab.statistics.samples import Sample
from aschlab.statistics.strengths import strengths

_MOST_LEVELS = 200


def with_players(rows: Rows, column: str) -> tuple[Rows, str]:
    """Give each row its seat's `role` and `side`, and the column that is rated, whose name is returned.

    A seat's model goes under `player`, since `model` stands for a whole run's in the report.
    """
    if rows.kind == "text":
        raise Unanswerable("`rating` needs a score, or true and false, and the measure holds text.")
    trials = rows.results.trials["trial"].to_numpy()[rows.trial]
    own = rows.own.reindex(columns=["game", "seat", "role"]).astype(object)
    known = {trial: _players(rows.results.transcript(trial)) for trial in set(trials[rows.present])}
    whose = own["seat"].where(own["seat"].notna(), own["role"])
    found = pd.DataFrame(
        [
            known.get(trial, {}).get((None if pd.isna(game) else game, seat), {})
            for trial, game, seat in zip(trials, own["game"], whose, strict=True)
        ],
        rows.own.index,
        ["role", "side", "model", "entry"],
        object,
    )
    added = {name: found[name] for name in ("role", "side") if not rows.has(name)}
    if column == "model" and not rows.has(column):
        shared = found.groupby("model")["entry"].transform("nunique") > 1  # one model with other settings
        column, added["player"] = "player", found["model"].where(~shared, found["entry"])
    elif column not in added:
        added[column] = pd.Series(rows.column_or_measure(column).cells(), rows.own.index, object)
    return replace(rows, own=rows.own.assign(**added)), column


def _players(transcript: dict[str, Any]) -> dict[tuple[Any, str], Row]:
    """Who had each seat or role, by game. Outside a game, a seat's group is its role."""
    seats, found = transcript["seats"], dict[tuple[Any, str], Row]()
    models = {
        (one.get("game"), one["seat"]): one["model"] for one in transcript["answers"] if one.get("model")
    }

    def name(seat: dict[str, Any]) -> str:
        return str(seat["model"] or f"{seat['settings'].get('bot') or seat['group']} {seat['player']}")

    by_group = {seat["group"]: name(seat) for seat in seats.values()}
    for seat, one in seats.items():
        found[None, seat] = {
            "role": one["group"],
            "model": models.get((None, seat), name(one)),
            "entry": name(one),
        }
    for game in transcript["games"]:
        for seat, role in game["roles"].items():
            entry = by_group.get(game["players"][seat])
            one = {"role": role, "side": game["sides"][seat], "entry": entry}
            one["model"] = models.get((game["game"], seat), entry)
            found[game["game"], seat] = found[game["game"], role] = one
    return found


def ratings(grouping: Grouping, column: str) -> dict[str, list[Row]]:
    """The tables `ratings` and `meetings`, within each level of the grouping's other columns."""
    place, parts = grouping.names.index(column), dict[tuple[Any, ...], list[Group]]()
    for group in grouping.groups.values():
        if group.labels[place] is not None and len(group.valued):
            parts.setdefault(group.labels[:place] + group.labels[place + 1 :], []).append(group)
    found: dict[str, list[Row]] = {"ratings": [], "meetings": []}
    for labels, groups in parts.items():
        if len(groups) > _MOST_LEVELS:
            raise Unanswerable(f"{column} has {len(groups):,} levels; `rating` takes {_MOST_LEVELS}.")
        names, pairs = [group.labels[place] for group in groups], _pairs(grouping, groups)
        if not (met := pairs[pairs["one"] != pairs["other"]]).size:
            raise Unanswerable(
                f"No two levels of {column} met in a game. It needs rows for seats that differ."
            )
        codes, players = np.unique(pairs[["one", "other"]].to_numpy(np.intp), return_inverse=True)
        roles = pd.factorize(pairs[["role", "other_role"]].astype(str).to_numpy().ravel())[0]
        won = Sample(
            pairs["won"].to_numpy(float), pairs["cluster"].to_numpy(np.intp), pairs["weight"].to_numpy(float)
        )
        rated = zip(codes, strengths(players.reshape(-1, 2), roles.reshape(-1, 2), won), strict=True)
        turned = met.assign(one=met["other"], other=met["one"], won=1 - met["won"])
        both = pd.concat([met, turned]).groupby(["one", "other", "game"])["won"].mean().reset_index()
        for code, one in sorted(rated, key=lambda pair: -np.nan_to_num(pair[1].estimate)):
            own = both[both["one"] == code]
            row: Row = {"labels": labels, "level": names[code]}
            found["ratings"].append(
                row
                | {"rating": one.estimate, "low": one.low, "high": one.high, "games": own["game"].nunique()}
                | {"method": method_of(one.method, groups[0]), "note": one.note}
            )
            for other, games in own.groupby("other")["won"]:
                counts = {"won": games > 0.5, "drawn": games == 0.5, "lost": games < 0.5}
                found["meetings"].append(
                    row
                    | {"opponent": names[int(str(other))], "games": len(games)}
                    | {name: int(marks.sum()) for name, marks in counts.items()}
                )
    return found


def _pairs(grouping: Grouping, groups: list[Group]) -> pd.DataFrame:
    """Each pair of rivals in each game. A game's pairs weigh 1 together, and teammates are no rivals."""
    rows = grouping.rows
    valued = np.concatenate([group.valued for group in groups])
    frame = rows.own.reindex(columns=["game", "seat", "role", "side"]).iloc[valued].astype(str).fillna("")
    frame = frame.assign(
        trial=rows.trial[valued],
        level=np.repeat(np.arange(len(groups)), [len(group.valued) for group in groups]),
        value=rows.values[valued],
        cluster=grouping.cluster[valued],
    )
    seats = frame.groupby(["trial", "game", "seat", "role", "side", "level"], as_index=False).agg(
        value=("value", "mean"), cluster=("cluster", "min")
    )
    games: dict[Any, list[Row]] = {}
    for seat in seats.to_dict("records"):
        games.setdefault((seat["trial"], seat["game"]), []).append(
            {str(key): one for key, one in seat.items()}
        )
    found = []
    for number, table in enumerate(games.values()):
        has_teams = len({seat["side"] for seat in table}) > 1
        rivals = [
            (a, b)
            for a, b in combinations(table, 2)
            if not (has_teams and (a["side"], a["value"]) == (b["side"], b["value"]))
        ]
        cluster = min(seat["cluster"] for seat in table)
        for a, b in rivals:
            won = (1 + np.sign(a["value"] - b["value"])) / 2
            found.append(
                (number, cluster, a["level"], b["level"], a["role"], b["role"], won, 1 / len(rivals))
            )
    return pd.DataFrame(
        found, columns=["game", "cluster", "one", "other", "role", "other_role", "won", "weight"]
    )
