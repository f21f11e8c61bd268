"""Corrects a judge's estimate with people's ratings of a random sample: prediction-powered inference."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from aschlab.evaluation.analysis.selection import Rows
from aschlab.evaluation.analysis.spec import Analysis, same_label
from aschlab.statistics import intervals
from aschlab.statistics.intervals import Interval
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
        if labels.empty or analysis.censored or (analysis.statistic == "median" and rows.kind != "text"):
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
    """Pseudo-values whose mean is the judge's mean plus the mean of (person - judge) on the rated rows."""
    df: float
    unseen: float
    """The variance to allow for the judge's errors that a small rated sample happens to lack."""


def _corrected(sample: Sample, rated: Floats, bounded: bool) -> _Corrected | None:
    known = ~np.isnan(rated)
    errors = sample.holding(rated - sample.values).take(known)
    count = len(errors.values)
    if count < _FEWEST or errors.clusters < 2:
        return None
    values, bias = sample.values.copy(), errors.totals.mean
    values[known] += (
        (errors.values - bias) * sample.weight.sum() / errors.weight.sum() * math.sqrt(count / (count - 1))
    )
    span = 1.0 if bounded else float(np.ptp(np.append(sample.values, rated[known]))) / 2
    unseen = (1 - count / len(values)) * 2 * (span / (count + 2)) ** 2
    return _Corrected(sample.holding(values + bias), variance_of(errors)[1], unseen)


def corrected_interval(sample: Sample, rated: Floats, bounded: bool) -> Interval:
    """Estimate the mean that people would give all rows. `rated` is NaN where nobody rated."""
    if (found := _corrected(sample, rated, bounded)) is None:
        return Interval(note=_TOO_FEW)
    variance, mean = variance_of(found.sample)[0] + found.unseen, found.sample.totals.mean
    interval = intervals.t_interval(mean, max(math.sqrt(variance), 1e-12), found.df)
    if not bounded:
        return interval if variance else Interval(mean, note=intervals.NO_SPREAD)
    plain = intervals.rate_interval(found.sample)
    return Interval(
        min(max(mean, 0), 1), max(min(interval.low, plain.low), 0), min(max(interval.high, plain.high), 1)
    )


def corrected_difference(
    group: Sample, group_rated: Floats, control: Sample, control_rated: Floats, bounded: bool
) -> Interval:
    """Estimate the difference that people would find. Each side is corrected by its own ratings."""
    ours, theirs = _corrected(group, group_rated, bounded), _corrected(control, control_rated, bounded)
    if ours is None or theirs is None:
        return Interval(note=_TOO_FEW)
    first, second = matched(ours.sample, theirs.sample)
    variance, df = variance_between(first, second)
    gap, variance = first.totals.mean - second.totals.mean, variance + ours.unseen + theirs.unseen
    found = intervals.t_interval(gap, max(math.sqrt(variance), 1e-12), min(df, ours.df + theirs.df))
    if not bounded:
        return found if variance else Interval(gap, note=intervals.NO_SPREAD)
    found = replace(found, estimate=min(max(gap, -1), 1))
    return intervals.near_a_bound(found, min(first.clusters, second.clusters), first.totals.mean)
