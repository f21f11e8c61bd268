"""Corrects a judge's estimate with people's ratings of a random sample, by PPI++."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from aschlab.evaluation.analysis.selection import Rows
from aschlab.evaluation.analysis.spec import Analysis, same_label
from aschlab.statistics import intervals, means, rates
from aschlab.statistics.intervals import Interval
from aschlab.statistics.methods import Method
from aschlab.statistics.samples import Floats, Sample, matched, variance_between, variance_of

_FEWEST = 5
_TOO_FEW = "Correcting the judge takes five rated rows in the group, from two clusters or more."


@dataclass(frozen=True)
class Ratings:
    """People's ratings of a measure's rows."""

    given: "pd.Series[Any]"
    """Each rating, indexed by its row's number among all of the measure's rows."""
    rows: Rows

    @classmethod
    def of(cls, rows: Rows, analysis: Analysis) -> Self | None:
        """Find the ratings that can correct an entry. Medians and censored values have none."""
        labels = rows.results.labels
        labels = labels[(labels["measure"] == analysis.measure) & labels["value"].notna()]
        if labels.empty or analysis.censored or (analysis.statistic != "mean" and rows.kind != "text"):
            return None
        if rows.kind != "text" and any(isinstance(value, str) for value in labels["value"]):
            return None
        every = Rows.of(rows.results, analysis.measure)
        trials = rows.results.trials["trial"].iloc[every.trial].reset_index(drop=True)
        places = pd.MultiIndex.from_arrays([trials, trials.groupby(every.trial).cumcount()])
        rated = pd.MultiIndex.from_arrays([labels["trial"], labels["row"].fillna(0).astype(int)])
        return cls(pd.Series(labels["value"].to_numpy(), places.get_indexer(rated), dtype=object), rows)

    def values(self, category: str | None) -> Floats:
        """Each row's mean rating, or for text the share of raters who chose `category`. NaN if unrated."""
        given = self.given if category is None else self.given.map(lambda one: same_label(one, category))
        return np.asarray(given.astype(float).groupby(level=0).mean().reindex(self.rows.own.index), float)


@dataclass(frozen=True)
class _Corrected:
    sample: Sample
    """Pseudo-values whose mean is that of the ratings, moved by how the judge finds all rows against them."""
    rated: Sample
    unseen: float
    """The variance to allow for errors of the judge that the rated rows happen to lack."""


def _corrected(sample: Sample, ratings: Floats, bounded: bool) -> _Corrected | None:
    known = ~np.isnan(ratings)
    rated, count, total = sample.holding(ratings).take(known), int(known.sum()), len(known)
    if count < _FEWEST or rated.clusters < 2:
        return None
    # PPI++ trusts the judge as far as that lowers the variance.
    spread = float(sample.values.var(ddof=1))
    slope = float(np.cov(rated.values, sample.values[known])[0, 1]) / spread if spread else 0.0
    trust = min(max(slope, 0), total / max(total - count, 1))
    errors = rated.holding(rated.values - trust * sample.values[known])
    values, bias = trust * sample.values, errors.totals.mean
    values[known] += (errors.values - bias) * total / count * math.sqrt((count - count / total) / (count - 1))
    # Bonett and Price (2012) add one disagreement of each kind to paired answers.
    unseen = bounded * (1 - count / total) * 2 * (min(trust, 1) / (count + 2)) ** 2
    return _Corrected(sample.holding(values + bias), rated, unseen)


def corrected_interval(sample: Sample, ratings: Floats, bounded: bool) -> Interval:
    """Estimate the mean that people would give all rows. `ratings` is NaN where nobody rated."""
    if (found := _corrected(sample, ratings, bounded)) is None:
        return Interval(note=_TOO_FEW)
    alone = (rates.rate_interval if bounded else means.mean_interval)(found.rated)
    mean, variance = found.sample.totals.mean, variance_of(found.sample)[0] + found.unseen
    if variance < 1e-24 or (bounded and not 0 < mean < 1):
        return alone
    df = variance_of(found.rated)[1]
    if bounded:  # Wilson's interval at the sample size that this variance is worth
        size = mean * (1 - mean) / variance * (intervals.critical(math.inf) / intervals.critical(df)) ** 2
        return _narrower(rates.wilson_interval(mean, size), alone)
    return _narrower(intervals.t_interval(mean, math.sqrt(variance), df), alone)


def corrected_difference(
    group: Sample, group_ratings: Floats, control: Sample, control_ratings: Floats, bounded: bool
) -> Interval:
    """Estimate the difference that people would find. Each side is corrected by its own ratings."""
    ours, theirs = _corrected(group, group_ratings, bounded), _corrected(control, control_ratings, bounded)
    if ours is None or theirs is None:
        return Interval(note=_TOO_FEW)
    if bounded:
        sides = (
            corrected_interval(group, group_ratings, True),
            corrected_interval(control, control_ratings, True),
        )
        limits = intervals.mover(*sides, means.correlation(*matched(ours.sample, theirs.sample)))
        found = intervals.inverted(sides[0].estimate - sides[1].estimate, limits, 0, Method.PPI)
        return _narrower(found, rates.rate_difference(ours.rated, theirs.rated))
    first, second = matched(ours.sample, theirs.sample)
    (variance, df), alone = variance_between(first, second), means.mean_difference(ours.rated, theirs.rated)
    if variance < 1e-24:
        return alone
    df = min(df, variance_of(ours.rated)[1] + variance_of(theirs.rated)[1])
    return _narrower(intervals.t_interval(means.gap_between(first, second), math.sqrt(variance), df), alone)


def _narrower(corrected: Interval, alone: Interval) -> Interval:
    """A judge that adds nothing to the ratings is left out."""
    return alone if alone.high - alone.low < corrected.high - corrected.low else corrected
