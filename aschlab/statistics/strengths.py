"""Bradley-Terry strengths, as a logit of who beat whom with a term for each role."""

from dataclasses import replace

import numpy as np

from aschlab.statistics.intervals import Interval
from aschlab.statistics.least_squares import COLLINEAR, fit
from aschlab.statistics.methods import Method
from aschlab.statistics.samples import Floats, Integers, Sample

UNTOLD = "The strengths cannot be told apart: some players never met, or never changed roles."


def strengths(players: Integers, roles: Integers, won: Sample) -> list[Interval]:
    """One strength for each player, in log odds with a mean of 0.

    `players` and `roles` hold two codes for each comparison, and `won` is 1, 0.5 or 0 for the first of them.
    """
    by_player, by_role = _differences(players), _differences(roles)
    if (count := by_player.shape[1]) < 2:
        return [Interval(note="A rating needs two players who met.")] * count

    def without(last: int) -> list[Interval]:
        """One strength is minus the sum of the others, and so has no term."""
        design = np.delete(by_player - by_player[:, [last]], last, axis=1)
        return fit(np.column_stack([by_role, design]), won, logit=True)[by_role.shape[1] :]

    found = [*without(count - 1), without(0)[-1]]
    if any(one.note == COLLINEAR for one in found):
        return [Interval(note=UNTOLD)] * count
    mean = float(np.mean([one.estimate for one in found]))  # Firth's penalty can move it a little
    return [
        replace(
            one,
            estimate=one.estimate - mean,
            low=one.low - mean,
            high=one.high - mean,
            method=f"{Method.BRADLEY_TERRY}, {one.method}".rstrip(", "),
        )
        for one in found
    ]


def _differences(pairs: Integers) -> Floats:
    units = np.eye(int(pairs.max(initial=-1)) + 1)
    return np.asarray(units[pairs[:, 0]] - units[pairs[:, 1]])
