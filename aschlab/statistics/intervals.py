"""95 % intervals for means, rates and their differences when the values come in clusters."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import stdtr, stdtrit

from aschlab.statistics.samples import (
    Floats,
    Sample,
    effective_count,
    joint_influence,
    matched,
    shared_clusters,
    variance_between,
    variance_of,
)

ALPHA = 0.05

NO_VALUES = "There are no values."
ONE_CLUSTER = "An interval needs at least two clusters."
NO_SPREAD = "The clusters do not differ, so the uncertainty cannot be estimated."
AT_A_BOUND = (
    "A rate has no test against a chance level of 0 or 1. If the measure can leave that range, "
    "set `share: false`."
)

_FEWEST_FOR_SKEW = 10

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


def critical(df: float, alpha: float = ALPHA) -> float:
    return float(-stdtrit(df, alpha / 2))


def two_sided(t: float, df: float) -> float:
    return float(2 * stdtr(df, -abs(t)))


def level_at(excludes: Callable[[float], bool]) -> float:
    """The smallest alpha, down to 1e-16, at which an interval leaves something out."""
    low, high = math.log(1e-16), 0.0
    for _ in range(36):
        middle = (low + high) / 2
        low, high = (low, middle) if excludes(math.exp(middle)) else (middle, high)
    return math.exp(high)


def equivalence_p(found: Interval, margin: float) -> float:
    """The larger p of two one-sided tests, that the difference lies below +margin and above -margin."""
    if (limits := found.limits) is None:
        return math.nan
    if abs(found.estimate) < margin:
        return level_at(lambda alpha: max(map(abs, limits(alpha))) < margin) / 2
    if found.estimate > 0:
        return 1 - level_at(lambda alpha: limits(alpha)[0] > margin) / 2
    return 1 - level_at(lambda alpha: limits(alpha)[1] < -margin) / 2


def t_interval(estimate: float, error: float, df: float, null: float = 0, skew: float = 0) -> Interval:
    """The t interval and its p. `skew` lengthens the upper side if positive, else the lower one."""

    def limits(alpha: float) -> tuple[float, float]:
        t = critical(df, alpha)
        longer = skew * t * t
        return estimate + (min(longer, 0) - t) * error, estimate + (max(longer, 0) + t) * error

    t = (null - estimate) / error
    if skew * t > 0:  # the null lies on the longer side
        t = 2 * t / (1 + math.sqrt(1 + 4 * skew * t))
    return Interval(estimate, *limits(ALPHA), two_sided(t, df), limits=limits)


def _skew_term(moves: Floats, tailed: bool = False) -> float:
    """How much longer one side of an interval must be, from the skewness of the clusters' influence.

    A sample of a skewed measure that lacks the rare high values is both too low and too tight. The Edgeworth
    term for this is skewness / (3 sqrt(n)) times t squared. Such a sample also understates the skewness, so
    the term is multiplied, the more the fewer the clusters. Skewness that normal data may show is ignored,
    unless the measure is known to be `tailed`. benchmarks/coverage.py checks the constants.
    """
    count, largest = len(moves), float(np.abs(moves).max())
    if count < _FEWEST_FOR_SKEW or largest == 0:
        return 0.0
    moves = moves / largest
    skew = float((moves**3).sum() / (moves**2).sum() ** 1.5)
    excess = max(abs(skew) - (2 if tailed else 5) / count, 0)
    return math.copysign(excess * min(max(7.5 / math.sqrt(count), 1 / 3), 1.7), skew)


def _tailed(sample: Sample) -> bool:
    """Whether the rows show a long tail: they are skewed, or spread widely without crossing 0."""
    values = sample.values / (np.abs(sample.values).max() or 1)
    if not (spread := float(values.std())):
        return False
    skew = float(np.mean(((values - values.mean()) / spread) ** 3))
    one_signed = values.min() * values.max() >= 0 and spread > 0.5 * abs(values.mean())
    return bool(abs(skew) > 1 or (one_signed and skew * values.mean() > 0))


def mean_interval(sample: Sample, null: float = math.nan) -> Interval:
    """A mean with its t interval, longer on the side of a long tail, and its p against `null`."""
    if sample.clusters < 2:
        return _bare_mean(sample)
    totals = sample.totals
    variance, df = variance_of(sample)
    if math.sqrt(variance) <= totals.noise:
        return Interval(totals.mean, note=NO_SPREAD)
    skew = max((_skew_term(way.totals.influence, _tailed(sample)) for way in sample.ways[:2]), key=abs)
    return t_interval(totals.mean, math.sqrt(variance), df, null, skew)


def rate_interval(sample: Sample, null: float = math.nan) -> Interval:
    """The mean of values in [0, 1] with Wilson's interval at the effective sample size, and the score
    test against `null` that agrees with it."""
    if sample.clusters < 2:
        return _bare_mean(sample)
    rate, least = min(max(sample.totals.mean, 0.0), 1.0), sample.effective_clusters
    below, above, df = _effective_sizes(sample)
    # Seeing a few events must not rule out a rate that seeing none would allow.
    unseen = _wilson(0, least, math.inf)[1]
    low, high = min(_wilson(rate, below, df)[0], 1 - unseen), max(_wilson(rate, above, df)[1], unseen)
    if null in (0, 1):
        return Interval(rate, low, high, note=AT_A_BOUND)
    if not 0 < null < 1:
        return Interval(rate, low, high)

    def score_p(seen: float, size: float, df: float) -> float:
        return two_sided((seen - null) / math.sqrt(null * (1 - null) / size), df)

    p = score_p(rate, below if null < rate else above, df)
    return Interval(rate, low, high, max(p, score_p(float(null < rate), least, math.inf)))


def _bare_mean(sample: Sample) -> Interval:
    return Interval(sample.totals.mean, note=ONE_CLUSTER) if sample.clusters else Interval(note=NO_VALUES)


def _effective_sizes(sample: Sample) -> tuple[float, float, float]:
    """How many independent yes-or-no answers the sample is worth, downward and upward, and the df."""
    totals = sample.totals
    rate, (variance, df) = totals.mean, variance_of(sample)
    coin = rate * (1 - rate)
    # The worst that values in [0, 1] can do is to be all or nothing in each cluster. That needs no
    # estimate of spread, so it also serves where the sample shows none.
    least = sample.effective_clusters
    flat = math.sqrt(variance) <= totals.noise
    size = math.inf if flat else coin / variance
    if sample.binary:
        size = min(size, len(sample.values))
    if 0 < size < least and np.ptp(sample.values) > 1:  # pseudo-values can vary more than that
        return size, size, df
    if coin <= 1e-14 or size <= least or math.isinf(size):
        return least, least, math.inf
    if flat:
        return size, size, df
    # Near a bound the clusters are skewed, and a sample that lacks the rare high ones is both too low and
    # too tight. So the side away from the bound skews toward the worst case: the more so the nearer the
    # bound, and the fewer the clusters that the variance rests on. benchmarks/coverage.py checks this.
    squares = max((way.totals.influence**2 for way in sample.ways), key=np.sum)
    nearness_to_bound = 2 * (1 - 2 * rate) ** 2
    n_far_side = size * (least / size) ** (
        nearness_to_bound / (nearness_to_bound + effective_count(squares / variance))
    )
    # The side toward the bound is already too long, since Wilson's interval shrinks its variance too slowly.
    n_near_side = size * (critical(df) / critical(math.inf)) ** min(3 * abs(1 - 2 * rate), 2)
    return (n_near_side, n_far_side, df) if rate < 0.5 else (n_far_side, n_near_side, df)


def _wilson(rate: float, size: float, df: float) -> tuple[float, float]:
    pull = critical(df) ** 2 / size
    center = (rate + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return max(0.0, min(center - reach, rate)), min(1.0, max(center + reach, rate))


def mean_difference(group: Sample, control: Sample) -> Interval:
    """The difference within the clusters that both sides have, or Welch's if they have few in common."""
    group, control = matched(group, control)
    if problem := too_few(group, control):
        return Interval(_gap(group, control), note=problem)
    gap, (variance, df) = _gap(group, control), variance_between(group, control)
    if math.sqrt(variance) <= max(group.totals.noise, control.totals.noise):
        return Interval(gap, note=NO_SPREAD)
    skews, tailed = [0.0], _tailed(group) or _tailed(control)
    for ours, theirs in zip(group.ways[:2], control.ways, strict=False):
        if min(ours.clusters, theirs.clusters) >= _FEWEST_FOR_SKEW:
            skews.append(
                math.copysign(1, gap) * _skew_term(joint_influence(ours.totals, theirs.totals), tailed)
            )
            # Where both sides have a long tail, an effect is largest in it, even if the sample hides that.
            skews.append(min(abs(_skew_term(side.totals.influence, tailed)) for side in (ours, theirs)))
    # Only the side away from 0 skews, and not at all without a difference.
    skew = math.copysign(max(skews) * min(gap**2 / variance, 1), gap)
    return t_interval(gap, math.sqrt(variance), df, skew=skew)


def rate_difference(group: Sample, control: Sample) -> Interval:
    """The same for values in [0, 1]. It stays inside [-1, 1] and allows for kinds of item not yet seen."""
    group, control = matched(group, control)
    if problem := too_few(group, control):
        return Interval(_gap(group, control), note=problem)
    gap, (variance, df) = _gap(group, control), variance_between(group, control)
    ours, theirs = group.totals, control.totals
    here, there = shared_clusters(ours, theirs)
    if group.binary and control.binary:
        # A made-up answer, after Agresti and Min, keeps a few events from looking certain.
        variance += (0.5 / ours.sizes.sum() + 0.5 / theirs.sizes.sum()) ** 2 * (0.5 if len(here) else 2)
    # With many clusters, a few may carry the difference. With few, the allowance below covers that.
    many = min(max(len(ours.ids), len(theirs.ids)) / 100, 1)
    skew = _skew_term(joint_influence(ours, theirs), True) * many if variance > 1e-24 else 0
    found = t_interval(gap, max(math.sqrt(variance), 1e-12), df, skew=skew if skew * gap > 0 else 0)
    count = 2 / (1 / group.effective_clusters + 1 / control.effective_clusters)
    # An unseen kind of item matters where a side is near 0 or 1, and where most items show one difference.
    down, up = min(1 - ours.mean, theirs.mean), min(ours.mean, 1 - theirs.mean)
    usual = 0.8 * min(ours.mean, theirs.mean, 1 - ours.mean, 1 - theirs.mean)
    room = [(1.0, down + usual), (1.0, up + usual)]
    if len(here) > 1:
        gaps = np.round(ours.means[here] - theirs.means[there], 9)
        away = gaps - np.median(gaps)
        tied = float(np.mean(away == 0))
        room += [(tied, float(np.maximum(sign * away, 0).mean())) for sign in (-1, 1)]
    else:
        room += [(float(variance_between(group, control)[0] < 1e-24), 0.0)] * 2
    signs = count if len(here) or group.second is not None else count * 4 / 3

    def reach(alpha: float) -> tuple[float, float]:
        share = unseen_share(count, alpha)
        return (
            max(part * share - seen for part, seen in room[0::2]),
            max(part * share - seen for part, seen in room[1::2]),
        )

    return allowing_for_unseen(found, signs, reach, 1)


def near_a_bound(found: Interval, clusters: int, rate: float, bound: float = 1) -> Interval:
    """Widen a t interval for a difference of rates that lie around `rate`, as `rate_difference` does."""

    def reach(alpha: float) -> tuple[float, float]:
        return (unseen_share(clusters, alpha) - max(min(rate, 1 - rate), 0),) * 2

    return allowing_for_unseen(found, clusters, reach, bound)


def unseen_share(clusters: float, alpha: float) -> float:
    """The share of all items that can be of a kind that none of the sampled ones is (the mid-p limit)."""
    return float(1 - alpha ** (1 / clusters))


def allowing_for_unseen(found: Interval, clusters: float, reach: Limits, bound: float) -> Interval:
    """Widen a t interval for a difference of rates, whose sample may show little or no spread.

    `reach` gives how far down and up an unseen kind of item could move the difference. Toward 0 that
    allowance fades as the evidence grows. What remains there is the sign test: p is at least 2 ** -clusters.
    """
    gap, plain = found.estimate, found.limits
    assert plain is not None
    sign = math.copysign(1, gap)

    def limits(alpha: float) -> tuple[float, float]:
        near, far = sorted(sign * end for end in plain(alpha))
        toward, away = reach(alpha)[:: int(sign)]
        if near < 0:
            near = min(near, -max(toward, 0) * (1 - (abs(gap) / (abs(gap) - near)) ** 2))
        share = unseen_share(clusters, alpha)
        near = min(near, abs(gap) * (1 - share / max(1 - share, 1e-12)))
        low, high = sorted(sign * end for end in (near, max(far, abs(gap) + away)))
        return max(low, -bound), min(high, bound)

    low, high = limits(ALPHA)
    return replace(found, low=low, high=high, p=max(found.p, 2.0**-clusters), limits=limits)


def too_few(group: Sample, control: Sample) -> str:
    """Why no interval can be put around their difference, or ""."""
    if not group.clusters:
        return NO_VALUES
    if not control.clusters:
        return "The control has no values."
    return ONE_CLUSTER if min(group.clusters, control.clusters) < 2 else ""


def _gap(group: Sample, control: Sample) -> float:
    if not group.clusters or not control.clusters:
        return math.nan
    gap = group.totals.mean - control.totals.mean
    return gap if abs(gap) > max(group.totals.noise, control.totals.noise) / 10 else 0.0


def cohens_h(group: Sample, control: Sample) -> float:
    first, second = (min(max(side.totals.mean, 0.0), 1.0) for side in (group, control))
    return 2 * (math.asin(math.sqrt(first)) - math.asin(math.sqrt(second)))


def hedges_g(group: Sample, control: Sample) -> float:
    """The difference in pooled standard deviations of the values, so that pairing does not inflate it."""
    df = len(group.values) + len(control.values) - 2
    squares = sum(float(side.values.var()) * len(side.values) for side in (group, control))
    if df < 2 or math.sqrt(squares / df) <= max(group.totals.noise, control.totals.noise):
        return math.nan
    return _gap(group, control) / math.sqrt(squares / df) * (1 - 3 / (4 * df - 1))
