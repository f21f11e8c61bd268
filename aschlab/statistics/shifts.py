"""The Hodges-Lehmann shift between two groups, with the rank test that gives its interval."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy.special import ndtr

from aschlab.statistics.intervals import ALPHA, Interval, boundary, critical, too_few, two_sided
from aschlab.statistics.means import constant_difference
from aschlab.statistics.methods import Method
from aschlab.statistics.samples import Floats, Sample, matched, shared_clusters, variance_between

TOO_FEW = "So few clusters allow no 95 % interval for a shift."
TIED = "So many values tie that no interval fits the rank test. A mean would say more than a shift."

_MOST_EXACT = 50  # clusters on a side. From there on the normal approximation serves, as in R
_MOST_VALUES = 2_000  # of more, evenly spaced quantiles stand in, since all pairs are listed


@dataclass(frozen=True)
class _Null:
    """The distribution of a rank statistic, which counts from 0 to `pairs`."""

    pairs: int
    variance: float
    below: Floats | None = None
    """The exact chance of each count or less, if there are no ties."""

    def p(self, count: float) -> float:
        count = min(count, self.pairs - count)
        if self.below is not None:
            return min(2 * float(self.below[int(count)]), 1)
        return min(2 * float(ndtr((count + 0.5 - self.pairs / 2) / math.sqrt(self.variance or 1e-300))), 1)

    def most_rejected(self, alpha: float) -> int:
        """The highest count whose p is below alpha, or -1."""
        if self.below is not None:
            return int(np.searchsorted(2 * self.below, alpha)) - 1
        reach = critical(math.inf, alpha) * math.sqrt(self.variance)
        return math.ceil(self.pairs / 2 - 0.5 - reach) - 1


@lru_cache(maxsize=256)
def _signed_rank(n: int) -> _Null:
    null = _Null(n * (n + 1) // 2, n * (n + 1) * (2 * n + 1) / 24)
    if n >= _MOST_EXACT:
        return null
    ways = np.eye(1, null.pairs + 1)[0]
    for rank in range(1, n + 1):
        ways[rank:] += ways[:-rank].copy()
    return replace(null, below=ways.cumsum() / ways.sum())


@lru_cache(maxsize=256)
def _rank_sum(m: int, n: int) -> _Null:
    null = _Null(m * n, m * n * (m + n + 1) / 12)
    if max(m, n) >= _MOST_EXACT:
        return null
    ways = np.zeros((m + 1, (m + n) * (m + n + 1) // 2 + 1))  # by the number of ranks taken, and their sum
    ways[0, 0] = 1
    for rank in range(1, m + n + 1):
        ways[1:, rank:] += ways[:-1, :-rank].copy()
    counts = ways[m, m * (m + 1) // 2 :][: null.pairs + 1]
    return replace(null, below=counts.cumsum() / counts.sum())


def shift(group: Sample, control: Sample) -> Interval:
    """The shift between the clusters' medians: within clusters if both sides have them, else between."""
    if not group.clusters or not control.clusters:
        return Interval(note=too_few(group, control))
    group, control = matched(group, control)
    if group.second is not None and control.second is not None:
        return _crossed_shift(group, control)
    ours, theirs = _cluster_medians(group), _cluster_medians(control)
    if len(shared_clusters(group.totals, control.totals)[0]) == len(ours) == len(theirs):
        gaps = _rounded(ours - theirs)
        halves = _thinned(gaps) / 2
        pairs = np.add.outer(halves, halves)[np.triu_indices(len(halves))]
        null, tied, test = _signed_rank(len(gaps)), _signed_rank_with_ties(gaps), Method.SIGNED_RANK
    else:
        pairs = np.subtract.outer(_thinned(ours), _thinned(theirs)).ravel()
        null, tied, test = (
            _rank_sum(len(ours), len(theirs)),
            _rank_sum_with_ties(ours, theirs),
            Method.RANK_SUM,
        )
    found = _from_pairs(np.sort(_rounded(pairs)), null, f"{Method.SHIFT} and {test}")
    if problem := too_few(group, control):
        return Interval(found.estimate, note=problem)
    return found if tied is None else _allowing_for_ties(found, tied)


def _from_pairs(pairs: Floats, null: _Null, method: str) -> Interval:
    """The median of the pairs' values, and the order statistics that the test does not reject."""
    scale = null.pairs / len(pairs)

    def limits(alpha: float) -> tuple[float, float]:
        if (count := null.most_rejected(alpha)) < 0:
            return -math.inf, math.inf
        return float(pairs[int(count / scale)]), float(pairs[-1 - int(count / scale)])

    against = min(np.count_nonzero(pairs <= 0), np.count_nonzero(pairs >= 0)) * scale
    estimate, p = float(np.median(pairs)), null.p(min(against, null.pairs / 2))
    if null.most_rejected(ALPHA) < 0:
        return Interval(estimate, p=p, note=TOO_FEW, method=method)
    return Interval(estimate, *limits(ALPHA), p, "", limits, method)


def _allowing_for_ties(found: Interval, p: float) -> Interval:
    """Take the usual p for ties. The interval counts ties against an effect, and goes if it disagrees."""
    if (p < ALPHA) == (found.p < ALPHA):
        return replace(found, p=p)
    return Interval(found.estimate, p=p, note=TIED, method=found.method) if found.limits else found


def _signed_rank_with_ties(gaps: Floats) -> float | None:
    ranks = _midranks(np.abs(differing := gaps[gaps != 0]))
    if len(np.unique(ranks)) == len(gaps):
        return None
    return _Null(round(ranks.sum()), float(ranks @ ranks) / 4).p(float(ranks[differing > 0].sum()))


def _rank_sum_with_ties(ours: Floats, theirs: Floats) -> float | None:
    ranks, m, n = _midranks(_rounded(np.append(ours, theirs))), len(ours), len(theirs)
    if len(np.unique(ranks)) == m + n:
        return None
    return _Null(m * n, m * n * float(ranks.var(ddof=1)) / (m + n)).p(
        float(ranks[:m].sum()) - m * (m + 1) / 2
    )


def _midranks(values: Floats) -> Floats:
    _, index, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((counts.cumsum() - (counts - 1) / 2)[index], float)


def _rounded(values: Floats) -> Floats:
    """Twelve significant digits, so that 0.3 - 0.1 ties with 0.2."""
    mantissas, exponents = np.frexp(values)
    return np.asarray(np.ldexp(mantissas.round(12), exponents), float)


def _thinned(values: Floats) -> Floats:
    if len(values) <= _MOST_VALUES:
        return values
    return np.quantile(values, (np.arange(_MOST_VALUES) + 0.5) / _MOST_VALUES, method="inverted_cdf")


def _cluster_medians(sample: Sample) -> Floats:
    ordered = sample.values[np.lexsort((sample.values, sample.cluster))]
    sizes = np.unique(sample.cluster, return_counts=True)[1]
    starts = sizes.cumsum() - sizes
    return np.asarray((ordered[starts + (sizes - 1) // 2] + ordered[starts + sizes // 2]) / 2, float)


def _crossed_shift(group: Sample, control: Sample) -> Interval:
    """With two kinds of cluster: the shifts at which Somers' D, with its two-way variance, fits 0."""
    pairs = np.sort(np.subtract.outer(_thinned(group.values), _thinned(control.values)).ravel())
    estimate, method = float(np.median(pairs)), f"{Method.SHIFT} and {Method.SOMERS}"
    if problem := too_few(group, control):
        return Interval(estimate, note=problem)

    def p(gap: float) -> float:
        moved = group.holding(group.values - gap)
        ours, theirs = moved.holding(_signs(moved, control)), control.holding(_signs(control, moved))
        variance, df = variance_between(ours, theirs)
        if variance < 1e-24:
            return constant_difference(round(ours.totals.mean, 12), group, control).p
        return two_sided(ours.totals.mean / math.sqrt(variance), df)

    def limits(alpha: float) -> tuple[float, float]:
        def end(outermost: float) -> float:
            if null_p >= alpha or outermost * estimate > 0:
                return boundary(lambda gap: p(gap) < alpha, 0 if null_p >= alpha else estimate, outermost)
            return boundary(lambda gap: p(gap) >= alpha, 0, estimate)

        return min(end(min(pairs[0], 0)), estimate), max(end(max(pairs[-1], 0)), estimate)

    null_p = p(0) if estimate else 1.0
    return Interval(estimate, *limits(ALPHA), null_p, "", limits, method)


def _signs(sample: Sample, other: Sample) -> Floats:
    """For each value, the share of the other sample below it less the share above it."""
    order = np.argsort(other.values)
    ordered, shares = other.values[order], np.append(0, np.cumsum(other.weight[order])) / other.weight.sum()
    below, up_to = (shares[np.searchsorted(ordered, sample.values, side)] for side in ("left", "right"))
    return np.asarray(below + up_to - 1, float)


def cliffs_delta(group: Sample, control: Sample) -> float:
    """How much more often a value of the group lies above one of the control than below it."""
    return float(np.average(_signs(group, control), weights=group.weight))
