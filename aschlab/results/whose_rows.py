"""Says which model or person is behind each row of a measure."""

from typing import Any

import pandas as pd


def with_players(measures: pd.DataFrame, answers: pd.DataFrame) -> pd.DataFrame:
    """Add `model` and `person`: those of the row's seat, or for a row with no seat the trial's only one."""
    games = (
        measures["game"] if "game" in measures and answers["game"].notna().any() else [None] * len(measures)
    )
    seats = [seat if isinstance(seat, str) else None for seat in measures["seat"]]
    added = {}
    for column in ("model", "person"):
        found: dict[tuple[Any, ...], set[str]] = {}
        own = answers[answers[column].notna() & (answers["player"] != "judge")]
        for trial, game, seat, who in zip(own["trial"], own["game"], own["seat"], own[column], strict=True):
            for place in ((trial, game, seat), (trial, game, None), (trial, None, None)):
                found.setdefault(place, set()).add(who)
        each = (found.get(place, ()) for place in zip(measures["trial"], games, seats, strict=True))
        if column not in measures:
            added[column] = pd.Series(
                [min(one) if len(one) == 1 else None for one in each], measures.index, object
            )
    return measures.assign(**added)
