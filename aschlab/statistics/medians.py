"""Medians with Woodruff's interval, when the values come in clusters."""

import math
from dataclasses import dataclass

import numpy as np

from aschlab.statistics.intervals import ALPHA, NO_VALUES, Interval, critical
from aschlab.statistics.methods import Method
from aschlab.statistics.samples import Floats, Sample, variance_of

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
    # With ties, use the step of the distribution that lies nearest to one half.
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

    def limits(alpha: float) -> tuple[float, float]:
        shares = 0.5 + critical(df, alpha) * ranks.error * np.array([-1, 1])
        low, high = np.interp(shares, middles, ranks.ordered)
        return float(low), float(high)

    return Interval(ranks.median, *limits(ALPHA), limits=limits, method=Method.WOODRUFF)
