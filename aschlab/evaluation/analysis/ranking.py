"""Ranks an entry's groups by their estimates, as in a tournament's table."""

import math
from dataclasses import replace

from aschlab.evaluation.analysis.estimates import estimates
from aschlab.evaluation.analysis.groups import Grouping
from aschlab.evaluation.analysis.selection import Unanswerable
from aschlab.evaluation.analysis.spec import Analysis


def ranked(grouping: Grouping, analysis: Analysis) -> Grouping:
    """Order the levels of `rank`, best first, within each level of the other columns. Ties share a rank."""
    if analysis.rank is None:
        return grouping
    if grouping.rows.kind == "text" or analysis.rank not in grouping.names:
        raise Unanswerable("`rank` names one of the `by` columns, and needs a measure that holds numbers.")
    at = grouping.names.index(analysis.rank)
    leagues: dict[tuple[int, ...], dict[tuple[int, ...], float]] = {}
    for codes, row in zip(grouping.groups, estimates(grouping, analysis), strict=True):
        score = round(row["estimate"], 9) if math.isfinite(row["estimate"]) else -math.inf
        leagues.setdefault(codes[:at] + codes[at + 1 :], {})[codes] = score
    groups = {
        codes: replace(
            grouping.groups[codes],
            rank=1 + sum(other > score for other in league.values()) if math.isfinite(score) else None,
        )
        for league in leagues.values()
        for codes, score in sorted(league.items(), key=lambda entry: -entry[1])
    }
    return replace(grouping, groups=groups)
