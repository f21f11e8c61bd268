"""Group-sequential tests with Lan and DeMets's O'Brien-Fleming spending, and their repeated intervals."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy.special import ndtr, ndtri

from aschlab.statistics.intervals import ALPHA, Interval, boundary, level_at
from aschlab.statistics.methods import Method

Fractions = tuple[float, ...]
"""The share of the planned data that each look so far had, the present one last."""

_SMALLEST = 1e-15  # 1 - alpha must still differ from 1
_POINTS = 201  # of the grid over which the paths that go on are integrated


def spent(fraction: float, alpha: float) -> float:
    """The two-sided error that may be spent by this point, half of it in each direction."""
    return max(float(4 * ndtr(ndtri(alpha / 4) / math.sqrt(fraction))), 1e-300)


@lru_cache(maxsize=4096)
def bounds(fractions: Fractions, alpha: float = ALPHA) -> tuple[float, ...]:
    """The |z| at which each look stops, by the recursion of Armitage, McPherson and Rowe."""
    found, before, used = list[float](), 0.0, 0.0
    points, masses = np.zeros(1), np.ones(1)  # of the running sum, among the paths that have not stopped
    simpson = np.array([1, *[4, 2] * (_POINTS // 2 - 1), 4, 1]) / 3
    for fraction in fractions:
        step, allowed = math.sqrt(fraction - before), max(spent(fraction, alpha) - used, 1e-300)

        def is_rare(edge: float) -> bool:
            return bool(2 * masses @ ndtr((points - edge) / step) <= allowed)  # noqa: B023

        lowest, highest = (-ndtri(share / 2) * math.sqrt(fraction) for share in (used + allowed, allowed))
        edge = boundary(is_rare, lowest, highest)
        found.append(edge / math.sqrt(fraction))
        grid, width = np.linspace(-edge, edge, _POINTS, retstep=True)
        density = (
            np.exp(-(((grid[:, None] - points) / step) ** 2) / 2) @ masses / step / math.sqrt(2 * math.pi)
        )
        points, masses, before, used = grid, density * simpson * width, fraction, used + allowed
    return tuple(found)


def nominal(fractions: Fractions, alpha: float = ALPHA) -> float:
    """The ordinary p that the present look needs for a test at this level."""
    return float(2 * ndtr(-bounds(fractions, alpha)[-1]))


def repeated(found: Interval, fractions: Fractions) -> Interval:
    """The repeated interval and p of Jennison and Turnbull, which hold wherever the run was stopped."""
    if not fractions or (found.limits is None and math.isnan(found.p)):
        return found
    p = found.p if math.isnan(found.p) else level_at(lambda alpha: found.p <= nominal(fractions, alpha))
    found = replace(found, p=p, method=f"{found.method}, {Method.REPEATED}".removeprefix(", "))
    if (inner := found.limits) is None:
        return replace(found, low=math.nan, high=math.nan)

    def limits(alpha: float) -> tuple[float, float]:
        return inner(max(nominal(fractions, alpha), _SMALLEST))

    low, high = limits(ALPHA)
    return replace(found, low=low, high=high, limits=limits)
