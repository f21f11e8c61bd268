"""95 % intervals for medians and their differences when the values come in clusters."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import ndtr, stdtrit

from aschlab.statistics.intervals import ALPHA, NO_VALUES, Interval, critical, too_few
from aschlab.statistics.samples import Floats, Sample, matched, variance_between, variance_of

# The whole range of four clusters misses the median one time in eight.
FEWEST = 5
TOO_FEW = "An interval for a median needs at least five clusters."


@dataclass(frozen=True)
class Ranks:
    """A distribution, and how uncertain the share below its median is."""

    ordered: Floats
    shares: Floats
    """The share of the distribution at or below each of `ordered`."""
    sides: Sample
    """Each row's part in the share above the median."""
    error: float

    def at(self, shares: Floats) -> Floats:
        return np.take(self.ordered, np.searchsorted(self.shares, shares), mode="clip")

    @property
    def median(self) -> float:
        return float(self.at(np.array([0.5 - 1e-10, 0.5 + 1e-10])).mean())


def _ranks(sample: Sample) -> Ranks:
    order = np.argsort(sample.values)
    ordered, shares = sample.values[order], np.cumsum(sample.weight[order]) / sample.weight.sum()
    median = Ranks(ordered, shares, sample, 0).median
    # With ties, the doubt is about the step that lies nearest to one half.
    splits = [(sample.values > median).astype(float), (sample.values >= median).astype(float)]
    above = min(splits, key=lambda split: abs(float(np.average(split, weights=sample.weight)) - 0.5))
    sides = sample.holding(above)
    if sample.clusters < 2:
        return Ranks(ordered, shares, sides, math.nan)
    # The split gives the design effect, which scales the variance of a fair coin.
    spread, (variance, df) = float(above.var()), variance_of(sides)
    effect = variance * len(above) / spread if spread else len(above)
    return Ranks(ordered, shares, sides, math.sqrt(min(max(effect, 1) / len(above), 1 / df) / 4))


def median_interval(sample: Sample) -> Interval:
    """A median with Woodruff's interval: that of the share below it, mapped back to the values."""
    if not sample.clusters:
        return Interval(note=NO_VALUES)
    ranks = _ranks(sample)
    if sample.clusters < FEWEST:
        return Interval(ranks.median, note=TOO_FEW)
    # Independent values need no estimate of the design effect.
    df = math.inf if sample.clusters == len(sample.values) else variance_of(ranks.sides)[1]
    middles = ranks.shares - np.diff(ranks.shares, prepend=0) / 2
    low, high = np.interp(0.5 + critical(df) * ranks.error * np.array([-1, 1]), middles, ranks.ordered)
    return Interval(ranks.median, float(low), float(high))


def median_difference(group: Sample, control: Sample) -> Interval:
    """The difference of two medians, within the clusters that both sides have."""
    if not group.clusters or not control.clusters:
        return Interval(note=too_few(group, control))
    group, control = matched(group, control)
    return rank_difference(_ranks(group), _ranks(control))


def rank_difference(ours: Ranks, theirs: Ranks) -> Interval:
    """The percentile interval that a cluster bootstrap of both medians tends to, without random draws.

    The shares below the two medians are jointly normal. Each pair of shares on a grid is mapped back to a
    pair of values, so a difference of whole numbers gets whole numbers for its ends.
    """
    gap = ours.median - theirs.median
    clusters = min(ours.sides.clusters, theirs.sides.clusters)
    if clusters < FEWEST:
        return Interval(gap, note=TOO_FEW)
    variance, df = variance_between(ours.sides, theirs.sides)
    first, second = variance_of(ours.sides)[0], variance_of(theirs.sides)[0]
    correlation = (first + second - variance) / (2 * math.sqrt(first * second)) if first * second else 0.0
    # The sides can agree in every cluster by luck. Part of a further, unrelated cluster keeps a width.
    correlation = min(max(correlation, -1), 1) * clusters / (clusters + 0.3)
    # The steps between the values already widen the interval, which then needs less of t's allowance.
    common, apart, mass = _grid(min(round(2 * df), 1000))
    common, apart = common * math.sqrt((1 + correlation) / 2), apart * math.sqrt((1 - correlation) / 2)
    gaps = ours.at(0.5 + ours.error * (common + apart)) - theirs.at(0.5 + theirs.error * (common - apart))
    order = np.argsort(gaps)
    gaps, below = gaps[order], np.cumsum(mass[order])

    def limits(alpha: float) -> tuple[float, float]:
        low, high = gaps[np.searchsorted(below, [alpha / 2, 1 - alpha / 2]).clip(max=len(gaps) - 1)]
        return min(float(low), gap), max(float(high), gap)

    beyond = float(mass[order][gaps * gap <= 0].sum())
    return Interval(gap, *limits(ALPHA), min(max(2 * beyond, 2.0**-clusters, 1e-6), 1.0), limits=limits)


@cache
def _grid(df: int) -> tuple[Floats, Floats, Floats]:
    """Pairs of a normal and a t deviate, and the probability that each pair stands for."""
    common, apart = (axis.ravel() for axis in np.meshgrid(np.linspace(-5, 5, 41), np.linspace(-5, 5, 101)))
    mass = np.exp(-(common**2 + apart**2) / 2)
    return common, np.asarray(stdtrit(max(df, 1), ndtr(apart)), float), mass / mass.sum()


def cliffs_delta(group: Sample, control: Sample) -> float:
    """How much more often a value of the group lies above one of the control than below it."""
    order = np.argsort(control.values)
    ordered = control.values[order]
    shares = np.append(0, np.cumsum(control.weight[order])) / control.weight.sum()
    above = shares[np.searchsorted(ordered, group.values, "left")]
    below = 1 - shares[np.searchsorted(ordered, group.values, "right")]
    return float(np.average(above - below, weights=group.weight))
