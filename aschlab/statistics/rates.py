"""Rates and their differences: means of values in [0, 1] that come in clusters."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import betaincinv

from aschlab.statistics.intervals import (
    ALPHA,
    Interval,
    Limits,
    boundary,
    critical,
    inverted,
    lengthened,
    mover,
    too_few,
    two_sided,
    with_limits,
    within,
)
from aschlab.statistics.means import (
    bare_mean,
    gap_between,
    is_lopsided,
    is_skewed,
    t_difference,
    with_outer_ends,
)
from aschlab.statistics.methods import Method
from aschlab.statistics.samples import Sample, matched, shared_clusters, variance_of

AT_A_BOUND = (
    "A rate has no test against a chance level of 0 or 1. If the measure can leave that range, "
    "set `share: false`."
)


def rate_interval(sample: Sample, null: float = math.nan) -> Interval:
    """Wilson's interval if each cluster amounts to one answer, and else Korn and Graubard's."""
    if sample.clusters < 2:
        return bare_mean(sample)
    rate, (variance, df) = _rate(sample), variance_of(sample)
    flat = math.sqrt(variance) <= sample.totals.noise
    if _one_answer_each(sample) or rate in (0, 1) or (flat and not sample.binary):
        # With no observed variance, assume the largest: each cluster is all 0 or all 1.
        found = wilson_interval(rate, sample.effective_clusters)
    else:
        rows = len(sample.values) if sample.binary else math.inf
        limits = partial(_korn_graubard, rate, math.inf if flat else rate * (1 - rate) / variance, rows, df)
        found = Interval(rate, *limits(ALPHA), limits=limits, method=Method.KORN_GRAUBARD)
        if _is_rare(sample):
            found = with_limits(found, partial(_no_event_limits, limits, sample), Method.NO_EVENT)
    assert found.limits is not None
    if 0 < null < 1:
        return inverted(rate, found.limits, null, found.method)
    return replace(found, note=AT_A_BOUND if null in (0, 1) else "")


def _rate(sample: Sample) -> float:
    rate = sample.totals.mean
    return 0.0 if rate < 1e-14 else 1.0 if rate > 1 - 1e-14 else rate


def _one_answer_each(sample: Sample) -> bool:
    """Whether the clusters are alike in size, and each is all yes or all no."""
    totals = sample.totals
    plain = sample.second is None and sample.binary and np.ptp(totals.sizes) < 1e-9
    return bool(plain and np.all(np.minimum(totals.means, 1 - totals.means) < 1e-12))


def _is_rare(sample: Sample) -> bool:
    """Whether a rate is so near 0 or 1 that a few clusters decide it."""
    rate = _rate(sample)
    return rate in (0, 1) or is_skewed(sample if rate < 0.5 else sample.holding(1 - sample.values))


def _wilson(rate: float, size: float, alpha: float) -> tuple[float, float]:
    pull = critical(math.inf, alpha) ** 2 / size
    center = (rate + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return max(0.0, min(center - reach, rate)), min(1.0, max(center + reach, rate))


def wilson_interval(rate: float, size: float) -> Interval:
    limits = partial(_wilson, rate, size)
    return Interval(rate, *limits(ALPHA), limits=limits, method=Method.WILSON)


def _korn_graubard(rate: float, size: float, rows: float, df: float, alpha: float) -> tuple[float, float]:
    """Clopper and Pearson's interval at the effective sample size, which shrinks further for few df."""
    shrink = min(critical(rows - 1, alpha) / (critical(df, alpha) or 1), 1) ** 2
    size = min(size, rows, 1e12) * shrink + 1e-12
    yes, no = rate * size, (1 - rate) * size
    return float(betaincinv(yes, no + 1, alpha / 2)), 1 - float(betaincinv(no, yes + 1, alpha / 2))


def _unseen(sample: Sample, alpha: float) -> float:
    """The rate that clusters of a kind which the sample lacks could have: Wilson's limit at no events."""
    return _wilson(0, sample.effective_clusters, alpha)[1]


def _no_event_limits(limits: Limits, sample: Sample, alpha: float) -> tuple[float, float]:
    """Seeing a few events must not rule out a rate that seeing none would allow."""
    (low, high), unseen = limits(alpha), _unseen(sample, alpha)
    return (low, max(high, unseen)) if _rate(sample) < 0.5 else (min(low, 1 - unseen), high)


def rate_difference(group: Sample, control: Sample) -> Interval:
    """Tango's or Newcombe's interval if each cluster amounts to one answer a side, and else t's."""
    group, control = matched(group, control)
    found, gap = t_difference(group, control), gap_between(group, control)
    if too_few(group, control):
        return found
    shared = len(shared_clusters(group.totals, control.totals)[0])
    too_few_to_tell = found.method == Method.PERMUTATION and gap and min(group.clusters, control.clusters) < 3
    if _one_answer_each(group) and _one_answer_each(control) and not too_few_to_tell:
        if shared == group.clusters == control.clusters:
            gaps = group.totals.means - control.totals.means
            return _tango(int((gaps > 0.5).sum()), int((gaps < -0.5).sum()), shared)
        if not shared:
            ours, theirs = (wilson_interval(_rate(side), side.clusters) for side in (group, control))
            return inverted(gap, mover(ours, theirs), 0, Method.NEWCOMBE)

    if found.limits is None or shared == group.clusters == control.clusters:
        gaps = np.abs(group.totals.means - control.totals.means) if found.limits else np.zeros(1)
        if np.median(gaps) < 1e-12:
            found = allowing_for_unseen(
                found, min(group.effective_clusters, control.effective_clusters), gaps.mean()
            )
    for side, sign in ((group, 1), (control, -1)):
        if found.limits and _is_rare(side):
            found = lengthened(found, partial(_moved_by_unseen, gap, side, sign), Method.NO_EVENT)
    if found.limits and is_lopsided(group, control):
        found = with_outer_ends(found, group, control, rate_interval)
    return within(found, -1, 1)


def allowing_for_unseen(found: Interval, clusters: float, seen: float) -> Interval:
    """Where most clusters show no difference, and all only `seen` on average, one of another kind might."""

    def limits(alpha: float) -> tuple[float, float]:
        reach = _wilson(0, clusters, alpha)[1] - float(seen)
        return -reach, reach

    if found.method == Method.PERMUTATION and not found.estimate:
        found = replace(found, low=0.0, high=0.0, note="", limits=lambda _: (0.0, 0.0))
    return lengthened(found, limits, Method.NO_EVENT)


def _moved_by_unseen(gap: float, side: Sample, sign: int, alpha: float) -> tuple[float, float]:
    """The differences that follow if one side's rate lies anywhere up to its no-event bound."""
    rate = _rate(side)
    ends = _no_event_limits(lambda _: (rate, rate), side, alpha)
    low, high = sorted(gap + sign * (end - rate) for end in ends)
    return low, high


def _tango(more: int, fewer: int, pairs: int) -> Interval:
    """The score interval for paired answers, of which `more` turned to yes and `fewer` to no."""

    def score(gap: float) -> float:
        linear = (2 * pairs - more + fewer) * gap - more - fewer
        turned = (math.sqrt(max(linear**2 + 8 * pairs * fewer * gap * (1 - gap), 0)) - linear) / (4 * pairs)
        variance = pairs * (2 * turned + gap * (1 - gap))
        return abs(more - fewer - pairs * gap) / math.sqrt(max(variance, 1e-300))

    def limits(alpha: float) -> tuple[float, float]:
        z = critical(math.inf, alpha)
        low, high = (boundary(lambda gap: score(gap) > z, estimate, end) for end in (-1.0, 1.0))
        return low, high

    estimate = (more - fewer) / pairs
    return Interval(estimate, *limits(ALPHA), two_sided(score(0), math.inf), "", limits, Method.TANGO)


def cohens_h(group: Sample, control: Sample) -> float:
    return 2 * (math.asin(math.sqrt(_rate(group))) - math.asin(math.sqrt(_rate(control))))
