"""Values in clusters, and the jackknife variance of their mean or of a difference of means."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Totals:
    """Each cluster's sum and size."""

    ids: Integers
    sums: Floats
    sizes: Floats

    @property
    def mean(self) -> float:
        return float(self.sums.sum() / self.sizes.sum())

    @property
    def means(self) -> Floats:
        return self.sums / self.sizes

    @cached_property
    def influence(self) -> Floats:
        """How far the mean moves without each cluster, scaled so that the squares sum to its variance.

        This is the jackknife. Unlike the usual sandwich, it holds up when the clusters differ in size.
        """
        count = len(self.ids)
        moves: Floats = (self.sums - self.sizes * self.mean) / (self.sizes.sum() - self.sizes)
        return moves * math.sqrt((count - 1) / count)

    @property
    def noise(self) -> float:
        """The size below which a standard error is rounding error."""
        return 1e-13 * float(np.abs(self.means).max())

    @property
    def df(self) -> float:
        return max(effective_count(self.sizes) - 1, 1)


@dataclass(frozen=True)
class Sample:
    """Values, each with the number of its cluster. Samples that share a number share that cluster."""

    values: Floats
    cluster: Integers
    weights: Floats | None = None
    second: Integers | None = None
    """Each value's cluster of a second kind, crossed with the first."""
    censored: Mask | None = None
    """Where the value is only a lower bound."""

    @property
    def weight(self) -> Floats:
        return np.ones(len(self.values)) if self.weights is None else self.weights

    @cached_property
    def totals(self) -> Totals:
        ids, index = np.unique(self.cluster, return_inverse=True)
        sums, sizes = np.bincount(index, self.values * self.weight), np.bincount(index, self.weight)
        return Totals(ids, sums.astype(float), sizes.astype(float))

    @cached_property
    def ways(self) -> list["Sample"]:
        """The sample under each one-way clustering: its own, or two crossed ones and their combinations."""
        if self.second is None:
            return [self]
        keys = (self.cluster, self.second, self.cluster * 2**31 + self.second)
        return [replace(self, cluster=key, second=None) for key in keys]

    @property
    def clusters(self) -> int:
        """The number of clusters, of the scarcer kind if there are two."""
        return min(len(way.totals.ids) for way in self.ways)

    @property
    def effective_clusters(self) -> float:
        return min(effective_count(way.totals.sizes) for way in self.ways)

    @property
    def binary(self) -> bool:
        return bool(np.all((self.values == 0) | (self.values == 1)))

    def take(self, rows: Mask) -> "Sample":
        weights = None if self.weights is None else self.weights[rows]
        second = None if self.second is None else self.second[rows]
        censored = None if self.censored is None else self.censored[rows]
        return Sample(self.values[rows], self.cluster[rows], weights, second, censored)

    def holding(self, values: Floats) -> "Sample":
        """The same clusters and weights, with other values."""
        return replace(self, values=values, censored=None)


def effective_count(weights: Floats) -> float:
    """Kish's count: how many equal weights these are worth."""
    return float(weights.sum() ** 2 / (weights**2).sum())


def shared_clusters(group: Totals, control: Totals) -> tuple[Integers, Integers]:
    """The positions, on each side, of the clusters that both sides have."""
    _, here, there = np.intersect1d(group.ids, control.ids, assume_unique=True, return_indices=True)
    return here, there


def matched(group: Sample, control: Sample) -> tuple[Sample, Sample]:
    """Keep the clusters that both sides have, and give each the same weight on both sides.

    Otherwise a side with more rows of the high items would seem higher. The weight is the harmonic mean of
    the two sizes, as in a regression with a term for each cluster. Sides that share under half of their
    clusters are returned as they are.
    """
    for index in (0,) if group.second is None or control.second is None else (2, 0, 1):
        ours, theirs = group.ways[index].totals, control.ways[index].totals
        here, there = shared_clusters(ours, theirs)
        if len(here) < max(2, min(len(ours.ids), len(theirs.ids)) / 2):
            continue
        if len(here) == len(ours.ids) == len(theirs.ids) and np.array_equal(ours.sizes, theirs.sizes):
            break
        ids, sizes = ours.ids[here], 2 / (1 / ours.sizes[here] + 1 / theirs.sizes[there])
        return (
            _reweighted(group, group.ways[index].cluster, ids, sizes / ours.sizes[here]),
            _reweighted(control, control.ways[index].cluster, ids, sizes / theirs.sizes[there]),
        )
    return group, control


def _reweighted(sample: Sample, keys: Integers, ids: Integers, factors: Floats) -> Sample:
    kept = np.isin(keys, ids)
    sample = sample.take(kept)
    return replace(sample, weights=sample.weight * factors[np.searchsorted(ids, keys[kept])])


def variance_of(sample: Sample) -> tuple[float, float]:
    """The variance of a sample's mean, and its degrees of freedom."""
    return over_ways([(float((way.totals.influence**2).sum()), way.totals.df) for way in sample.ways])


def variance_between(group: Sample, control: Sample) -> tuple[float, float]:
    """The variance of a difference of means, and its degrees of freedom."""
    pairs = zip(group.ways, control.ways, strict=True)
    return over_ways([joint_variance(ours.totals, theirs.totals) for ours, theirs in pairs])


def over_ways(parts: list[tuple[float, float]]) -> tuple[float, float]:
    """Combine the (variance, df) under each of `Sample.ways`.

    Two crossed variances are added, less that of their combinations (Cameron, Gelbach and Miller). The
    result is never below either one-way variance, and has Satterthwaite's df.
    """
    if len(parts) == 1:
        return parts[0]
    (first, first_df), (second, second_df), (both, _) = parts
    variance = max(first + second - both, first, second)
    if variance == 0:
        return 0.0, min(first_df, second_df)
    df = 1 / ((first / variance) ** 2 / first_df + (second / variance) ** 2 / second_df)
    return variance, max(df, min(first_df, second_df))


def joint_variance(group: Totals, control: Totals) -> tuple[float, float]:
    """The variance of the difference in means, and Satterthwaite's df over its three independent parts:
    the shared clusters, the group's own and the control's own."""
    here, there = shared_clusters(group, control)
    ours, theirs = group.influence, control.influence
    shares = group.sizes[here] / group.sizes.sum() + control.sizes[there] / control.sizes.sum()
    parts = [
        (ours[here] - theirs[there], shares),
        (np.delete(ours, here), np.delete(group.sizes, here)),
        (np.delete(theirs, there), np.delete(control.sizes, there)),
    ]
    variances = np.array([(moves**2).sum() for moves, sizes in parts if len(sizes)])
    dfs = np.array([max(effective_count(sizes) - 1, 1) for _, sizes in parts if len(sizes)])
    variance = float(variances.sum())
    if variance == 0:
        return 0.0, float(dfs.min())
    return variance, float(1 / ((variances / variance) ** 2 / dfs).sum())


def joint_influence(group: Totals, control: Totals) -> Floats:
    """How far the difference in means moves without each cluster of either side."""
    here, there = shared_clusters(group, control)
    moves = group.influence.copy()
    moves[here] -= control.influence[there]
    return np.append(moves, -np.delete(control.influence, there))
