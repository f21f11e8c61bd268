"""Means and their differences when the values come in clusters."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from aschlab.statistics.intervals import (
    ALPHA,
    NO_SPREAD,
    NO_VALUES,
    ONE_CLUSTER,
    Interval,
    Limits,
    critical,
    lengthened,
    mover,
    or_point,
    t_interval,
    too_few,
    two_sided,
    with_limits,
    within,
)
from aschlab.statistics.methods import Method
from aschlab.statistics.samples import (
    Floats,
    Sample,
    joint_influence,
    matched,
    shared_clusters,
    variance_between,
    variance_of,
)

_NEARLY_CANCELS = 0.98  # the correlation of the two sides over their clusters


def mean_interval(sample: Sample, null: float = math.nan, signed: bool = False) -> Interval:
    """A mean with its t interval, which reaches as far as Hall's if the clusters are skewed."""
    if sample.clusters < 2:
        return bare_mean(sample)
    totals, (variance, df) = sample.totals, variance_of(sample)
    if math.sqrt(variance) <= totals.noise:
        if math.isnan(null):
            return Interval(totals.mean, note=NO_SPREAD)
        p = 2.0 ** (1 - sample.clusters) if abs(totals.mean - null) > totals.noise else 1.0
        return Interval(totals.mean, p=p, note=NO_SPREAD, method=Method.PERMUTATION)
    found = t_interval(totals.mean, math.sqrt(variance), df, null)
    if is_skewed(sample):
        n = len(totals.ids)
        skew = _skew(totals.influence) * math.sqrt(n * (n - 1)) / max(n - 2, 1)  # the adjusted skewness, G1
        hall = _hall(totals.mean, math.sqrt(variance), df, skew, null)
        found = with_limits(replace(found, p=max(found.p, hall.p)), _widest(found, hall), Method.OUTER_ENDS)
    signed = signed or null <= 0 or sample.values.min() < 0
    return found if signed else within(found, 0, math.inf, Method.CUT)


def _widest(*found: Interval) -> Limits:
    def limits(alpha: float) -> tuple[float, float]:
        lows, highs = zip(*(one.limits(alpha) for one in found if one.limits), strict=True)
        return min(lows), max(highs)

    return limits


def bare_mean(sample: Sample) -> Interval:
    return Interval(sample.totals.mean, note=ONE_CLUSTER) if sample.clusters else Interval(note=NO_VALUES)


def is_skewed(sample: Sample) -> bool:
    """Whether the clusters' means are skewed: by Altman and Bland's (1996) rule that values of one sign with
    a mean under two standard deviations must be, or by their own skewness."""
    means = sample.totals.means
    one_signed = sample.values.min() >= 0 or sample.values.max() <= 0
    return bool(one_signed and abs(means.mean()) < 2 * means.std(ddof=1)) or _shows_skew(means - means.mean())


def _skew(moves: Floats) -> float:
    """The skewness of a sum of these parts."""
    moves = moves / (np.abs(moves).max() or 1)
    return float((moves**3).sum() / ((moves**2).sum() or 1) ** 1.5)


def _shows_skew(moves: Floats) -> bool:
    """Whether the sample skewness is beyond what normal values give at 1 %. Few values can't tell."""
    n = len(moves)
    variance = 6 * (n - 2) / ((n + 1) * (n + 3))
    return n >= 20 and abs(_skew(moves)) * math.sqrt(n / variance) > critical(math.inf, 0.01)


def _hall(estimate: float, error: float, df: float, skew: float, null: float = 0) -> Interval:
    """The t interval after Hall's cubic transformation, which takes the skewness out of the t statistic."""

    def untransformed(z: float) -> float:
        root = math.cbrt(1 + skew * (z - skew / 6))
        return 3 * (z - skew / 6) / (root**2 + root + 1)

    def limits(alpha: float) -> tuple[float, float]:
        z = critical(df, alpha)
        return estimate - error * untransformed(z), estimate - error * untransformed(-z)

    t = (estimate - null) / error
    p = two_sided(t + skew * t**2 / 3 + skew**2 * t**3 / 27 + skew / 6, df)
    return Interval(estimate, *limits(ALPHA), p, "", limits)


def mean_difference(group: Sample, control: Sample) -> Interval:
    """The paired t within the clusters that both sides have, or Welch's if they have few in common."""
    group, control = matched(group, control)
    found = t_difference(group, control)
    if found.limits is None:
        return found
    tailed = all(is_skewed(side) or not np.ptp(side.totals.means) for side in (group, control))
    return (
        with_outer_ends(found, group, control, mean_interval)
        if tailed or is_lopsided(group, control)
        else found
    )


def is_lopsided(group: Sample, control: Sample) -> bool:
    """Whether a few clusters carry the difference."""
    return _shows_skew(joint_influence(group.totals, control.totals))


def with_outer_ends(
    found: Interval, group: Sample, control: Sample, own: Callable[[Sample], Interval]
) -> Interval:
    """Let a difference reach as far as the two sides' `own` intervals imply."""
    ours, theirs, r = or_point(own(group)), or_point(own(control)), correlation(group, control)
    outer = mover(ours, theirs, r)

    def in_proportion(alpha: float) -> tuple[float, float]:
        """Where pairing cancels nearly all of the sides' spread, it cancels as much of their tails."""
        assert found.limits and ours.limits and theirs.limits
        stretches = (
            max(abs(end - one.estimate) for end in limits(alpha))
            / (critical(df, alpha) * math.sqrt(variance))
            for one, limits, (variance, df) in (
                (ours, ours.limits, variance_of(group)),
                (theirs, theirs.limits, variance_of(control)),
            )
        )
        reach, (low, high) = max(stretches) * (found.limits(alpha)[1] - found.estimate), outer(alpha)
        return max(low, found.estimate - reach), min(high, found.estimate + reach)

    return lengthened(found, in_proportion if r > _NEARLY_CANCELS else outer, Method.OUTER_ENDS)


def t_difference(group: Sample, control: Sample) -> Interval:
    """The t interval of matched samples, or the permutation test if the difference never varies."""
    if problem := too_few(group, control):
        return Interval(gap_between(group, control), note=problem)
    gap, (variance, df) = gap_between(group, control), variance_between(group, control)
    if math.sqrt(variance) <= max(group.totals.noise, control.totals.noise):
        return constant_difference(gap, group, control)
    return t_interval(gap, math.sqrt(variance), df)


def constant_difference(gap: float, group: Sample, control: Sample) -> Interval:
    """A difference that is the same in every cluster. Only one arrangement of the clusters is as extreme."""

    def p(ours: Sample, theirs: Sample) -> float:
        shared = len(shared_clusters(ours.totals, theirs.totals)[0])
        first, second = ours.clusters - shared, theirs.clusters - shared
        ways = math.lgamma(first + second + 1) - math.lgamma(first + 1) - math.lgamma(second + 1)
        return min(2 * math.exp(-ways) * 0.5**shared, 1)

    largest = max(map(p, group.ways[:2], control.ways)) if gap else 1.0
    return Interval(gap, p=largest, note=NO_SPREAD, method=Method.PERMUTATION)


def correlation(group: Sample, control: Sample) -> float:
    first, second = variance_of(group)[0], variance_of(control)[0]
    if first * second < 1e-48:
        return 0.0
    both = (first + second - variance_between(group, control)[0]) / (2 * math.sqrt(first * second))
    return min(max(both, -1), 1)


def gap_between(group: Sample, control: Sample) -> float:
    if not group.clusters or not control.clusters:
        return math.nan
    gap = group.totals.mean - control.totals.mean
    return gap if abs(gap) > max(group.totals.noise, control.totals.noise) / 10 else 0.0


def hedges_g(group: Sample, control: Sample) -> float:
    """The difference in pooled standard deviations of the values, so that pairing does not inflate it."""
    df = len(group.values) + len(control.values) - 2
    squares = sum(float(side.values.var()) * len(side.values) for side in (group, control))
    if df < 2 or math.sqrt(squares / df) <= max(group.totals.noise, control.totals.noise):
        return math.nan
    return gap_between(group, control) / math.sqrt(squares / df) * (1 - 3 / (4 * df - 1))
