"""What every method gives: an estimate, its 95 % interval, a p that agrees with it, and the method's name."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from scipy.special import stdtr, stdtrit

from aschlab.statistics.methods import Method
from aschlab.statistics.samples import Sample

ALPHA = 0.05

NO_VALUES = "There are no values."
ONE_CLUSTER = "An interval needs at least two clusters."
NO_SPREAD = "The clusters do not differ, so there is no interval."

Limits = Callable[[float], tuple[float, float]]
"""An interval's ends at a two-sided level alpha."""


@dataclass(frozen=True)
class Interval:
    estimate: float = math.nan
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan
    note: str = ""
    limits: Limits | None = field(default=None, compare=False, repr=False)
    method: str = ""

    @property
    def direction(self) -> int:
        """1 or -1 for a difference that is significant, and else 0."""
        return int(math.copysign(1, self.estimate)) if self.p < ALPHA and self.estimate else 0


def critical(df: float, alpha: float = ALPHA) -> float:
    return float(-stdtrit(df, alpha / 2))


def two_sided(t: float, df: float) -> float:
    return float(2 * stdtr(df, -abs(t)))


def t_interval(estimate: float, error: float, df: float, null: float = 0) -> Interval:
    def limits(alpha: float) -> tuple[float, float]:
        reach = critical(df, alpha) * error
        return estimate - reach, estimate + reach

    return Interval(estimate, *limits(ALPHA), two_sided((estimate - null) / error, df), "", limits, Method.T)


def inverted(estimate: float, limits: Limits, null: float, method: str) -> Interval:
    """An interval whose p is the level at which it just leaves out `null`."""

    def excludes(alpha: float) -> bool:
        low, high = limits(alpha)
        return not low <= null <= high

    p = math.nan if math.isnan(null) else level_at(excludes)
    return Interval(estimate, *limits(ALPHA), p, "", limits, method)


def level_at(excludes: Callable[[float], bool]) -> float:
    """The smallest alpha, down to 1e-16, at which an interval leaves something out."""
    return math.exp(boundary(lambda level: excludes(math.exp(level)), math.log(1e-16), 0.0))


def boundary(holds: Callable[[float], bool], false_at: float, true_at: float) -> float:
    """Where a condition begins to hold, by bisection."""
    for _ in range(40):
        middle = (false_at + true_at) / 2
        false_at, true_at = (false_at, middle) if holds(middle) else (middle, true_at)
    return true_at


def lengthened(found: Interval, outer: Limits, addition: str) -> Interval:
    """Move the ends of a difference's interval out to `outer`, but never across 0, so that its p stands."""
    if (inner := found.limits) is None:
        return found

    def limits(alpha: float) -> tuple[float, float]:
        (low, high), (lowest, highest) = inner(alpha), outer(alpha)
        return min(low, lowest) if low <= 0 else low, max(high, highest) if high >= 0 else high

    return with_limits(found, limits, addition)


def with_limits(found: Interval, limits: Limits, addition: str) -> Interval:
    """Give an interval other limits, and name the addition if it moved an end."""
    low, high = limits(ALPHA)
    moved = (low, high) != (found.low, found.high) and addition.removeprefix("with ") not in found.method
    joined = addition.replace("with ", "and ", " with " in found.method)
    method = f"{found.method} {joined}" if moved else found.method
    return replace(found, low=low, high=high, limits=limits, method=method)


def within(found: Interval, least: float, most: float, addition: str = "") -> Interval:
    """Cut an interval at the bounds of what it estimates."""
    if (inner := found.limits) is None:
        return found

    def limits(alpha: float) -> tuple[float, float]:
        low, high = inner(alpha)
        return max(low, least), min(high, most)

    return with_limits(found, limits, addition)


def or_point(found: Interval) -> Interval:
    """Give an estimate with no interval one of no width, so that it can be a side of `mover`."""
    return found if found.limits else replace(found, limits=lambda _: (found.estimate, found.estimate))


def mover(first: Interval, second: Interval, correlation: float = 0) -> Limits:
    """The limits of a difference, recovered from those of its two sides."""
    ours, theirs, gap = first.limits, second.limits, first.estimate - second.estimate
    assert ours is not None and theirs is not None

    def reach(one: float, other: float) -> float:
        return math.sqrt(max(one**2 + other**2 - 2 * correlation * one * other, 0))

    def limits(alpha: float) -> tuple[float, float]:
        (low, high), (other_low, other_high) = ours(alpha), theirs(alpha)
        return (
            gap - reach(first.estimate - low, other_high - second.estimate),
            gap + reach(high - first.estimate, second.estimate - other_low),
        )

    return limits


def equivalence_p(found: Interval, margin: float) -> float:
    """The larger p of two one-sided tests, that the difference lies below +margin and above -margin."""
    if (limits := found.limits) is None:
        return math.nan
    if abs(found.estimate) < margin:
        return level_at(lambda alpha: max(map(abs, limits(alpha))) < margin) / 2
    if found.estimate > 0:
        return 1 - level_at(lambda alpha: limits(alpha)[0] > margin) / 2
    return 1 - level_at(lambda alpha: limits(alpha)[1] < -margin) / 2


def too_few(group: Sample, control: Sample) -> str:
    """Why no interval can be put around their difference, or ""."""
    if not group.clusters:
        return NO_VALUES
    if not control.clusters:
        return "The control has no values."
    return ONE_CLUSTER if min(group.clusters, control.clusters) < 2 else ""
