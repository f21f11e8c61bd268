"""Kaplan-Meier estimates and the log-rank test, for values of which some are only lower bounds."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from aschlab.statistics import intervals, means, medians, rates
from aschlab.statistics.intervals import ALPHA, Interval, critical, too_few, two_sided
from aschlab.statistics.methods import Method
from aschlab.statistics.samples import (
    Floats,
    Integers,
    Mask,
    Sample,
    matched,
    variance_between,
    variance_of,
)

NOT_REACHED = "More than half lie beyond the highest value seen, so the median is unknown."


@dataclass(frozen=True)
class Survival:
    """A Kaplan-Meier curve. A censored row counts as having passed its own value."""

    sample: Sample
    steps: Floats
    """The distinct values, and at least the highest that any group reached."""
    place: Integers
    """Each row's position in `steps`."""
    ended: Floats
    """1 for a row that ended at its value, 0 for a censored one."""
    at_risk: Floats
    events: Floats

    @classmethod
    def of(cls, sample: Sample, also: Floats | float) -> Self:
        steps = np.unique(np.append(sample.values, also))
        place = np.searchsorted(steps, sample.values)
        ended = np.ones(len(place)) if sample.censored is None else (~sample.censored).astype(float)
        at_risk = np.bincount(place, sample.weight, len(steps))[::-1].cumsum()[::-1].astype(float)
        events = np.bincount(place, sample.weight * ended, len(steps)).astype(float)
        return cls(sample, steps, place, ended, at_risk, events)

    @property
    def hazard(self) -> Floats:
        return _ratio(self.events, self.at_risk).clip(max=1)

    @property
    def beyond(self) -> Floats:
        """The share that goes beyond each step."""
        return np.asarray(np.cumprod(1 - self.hazard), float)

    @property
    def masses(self) -> Floats:
        """The share that ends at each step. What goes beyond the last is counted there."""
        return np.asarray(-np.diff(self.beyond[:-1], prepend=1, append=0), float)

    def residuals(self, scores: Floats, hazard: Floats) -> Floats:
        """Each row's score at its event, less the scores that the hazard led one to expect of it."""
        return scores[self.place] * self.ended - np.cumsum(scores * hazard)[self.place]

    def pseudo_values(self, coefficients: Floats, constant: float = 0) -> Sample:
        """Values whose mean is constant + coefficients @ beyond, with that estimate's variance."""
        terms = coefficients * self.beyond
        scores = _ratio(terms[::-1].cumsum()[::-1], self.at_risk - self.events)
        moves = -self.residuals(scores, self.hazard) * self.sample.weight.sum()
        return self.sample.holding(constant + terms.sum() + moves)

    def mean(self) -> Sample:
        """Pseudo-values of the mean, with nothing counted beyond the last step."""
        return self.pseudo_values(np.diff(self.steps, append=self.steps[-1]), float(self.steps[0]))

    def reached(self) -> Sample:
        """Pseudo-values of the share that gets to the last step."""
        before_last = np.arange(len(self.steps)) == len(self.steps) - 2
        return self.pseudo_values(before_last.astype(float), float(len(self.steps) == 1))

    def ranks(self) -> medians.Ranks | None:
        """The curve as the median's methods need it, or None if it never falls to one half."""
        if self.beyond[-1] > 0.5 + 1e-10:
            return None
        nearest = np.arange(len(self.steps)) == np.argmin(np.abs(self.beyond - 0.5))
        sides = self.pseudo_values(nearest.astype(float))
        variance = variance_of(sides)[0] if sides.clusters > 1 else math.nan
        coin = sides.totals.mean * (1 - sides.totals.mean)
        error = math.sqrt(variance / coin if coin > 1e-12 else 1 / sides.clusters) / 2
        return medians.Ranks(self.steps, np.cumsum(self.masses), sides, error)


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return np.asarray(np.divide(top, bottom, out=np.zeros(len(top)), where=bottom > 1e-9), float)


def mean_interval(sample: Sample, top: float) -> Interval:
    """The restricted mean: the area under the curve up to `top`."""
    found = means.mean_interval(Survival.of(sample, top).mean() if sample.clusters else sample)
    return _named(found, f"{Method.KAPLAN_MEIER} {Method.RESTRICTED_MEAN} up to {top:g}")


def _named(found: Interval, what: str) -> Interval:
    return replace(found, method=f"{what}, {found.method}" if found.method else what)


def reached_interval(sample: Sample, top: float) -> Interval:
    """The share that would get to `top` if none were censored."""
    if not sample.clusters:
        return Interval(note=intervals.NO_VALUES)
    if last_known(sample, top) < top and not sample.binary:
        return Interval(note="No row was followed that far.")
    values = Survival.of(sample, top).reached()
    if values.totals.mean > 1 - 1e-12 and (seen := sample.values >= top).any():
        values = values.take(seen)  # count only the rows that were followed to the top
    return _named(rates.rate_interval(values), Method.KAPLAN_MEIER)


def outlasting(sample: Sample, to_the_end: Mask) -> Sample:
    """Pseudo-values of the share that would last to the end. There are none if nobody was followed to it."""
    top = float(sample.values.max(initial=0)) + 1
    whole = sample.holding(np.where(to_the_end, top, sample.values))
    whole = replace(whole, censored=None if sample.censored is None else sample.censored & ~to_the_end)
    if not len(to_the_end) or last_known(whole, top) < top:
        return replace(sample.take(np.zeros(len(to_the_end), bool)), censored=None)
    values = replace(Survival.of(whole, top).reached(), censored=None)
    return values.take(to_the_end) if values.totals.mean > 1 - 1e-12 else values


def median_interval(sample: Sample, top: float) -> Interval:
    """The value at which the curve falls to one half, with the values at which its band does."""
    if not sample.clusters:
        return Interval(note=intervals.NO_VALUES)
    curve = Survival.of(sample, top)
    if (ranks := curve.ranks()) is None:
        return Interval(note=NOT_REACHED)
    if sample.clusters < medians.FEWEST:
        return Interval(ranks.median, note=medians.TOO_FEW)
    df = variance_of(ranks.sides)[1]

    def limits(alpha: float) -> tuple[float, float]:
        low, high = ranks.at(0.5 + critical(df, alpha) * ranks.error * np.array([-1, 1]))
        return min(float(low), ranks.median), max(float(high), ranks.median)

    open_ended = curve.beyond[-1] > 0.5 - critical(df) * ranks.error
    note = "The median may lie beyond the highest value seen." if open_ended else ""
    return Interval(
        ranks.median, *limits(ALPHA), math.nan, note, limits, f"{Method.KAPLAN_MEIER}, {Method.WOODRUFF}"
    )


def difference(group: Sample, control: Sample, top: float, median: bool = False) -> Interval:
    """The difference of restricted means or of medians."""
    if not group.clusters or not control.clusters:
        return Interval(note=too_few(group, control))
    group, control = matched(group, control)
    # Beyond a side's last value, if that is censored, its curve is unknown.
    whole, top = top, min(last_known(group, top), last_known(control, top))
    if group.binary and control.binary:  # true and false have no later value to be unknown
        top = whole
    sides = capped(group, top), capped(control, top)
    if median:
        found = _named(_median_difference(*sides, top), Method.KAPLAN_MEIER)
    else:
        is_rate = top == 1 and group.binary and control.binary
        values = (Survival.of(side, top).mean() for side in sides)
        found = (rates.rate_difference if is_rate else means.mean_difference)(*values)
        found = _named(
            found, Method.KAPLAN_MEIER if is_rate else f"{Method.KAPLAN_MEIER} {Method.RESTRICTED_MEAN}"
        )
    limit = f"The sides are compared up to {top:g}, where one is censored." if top < whole else ""
    return replace(found, note=f"{found.note} {limit}".strip())


def _median_difference(group: Sample, control: Sample, top: float) -> Interval:
    ours, theirs = median_interval(group, top), median_interval(control, top)
    gap = ours.estimate - theirs.estimate
    if not (ours.limits and theirs.limits):
        return Interval(gap, note=NOT_REACHED if math.isnan(gap) else medians.TOO_FEW)
    if not np.ptp(group.values) and not np.ptp(control.values):
        return means.constant_difference(gap, group, control)
    return intervals.inverted(gap, intervals.mover(ours, theirs), 0, Method.MOVER)


def last_known(sample: Sample, top: float) -> float:
    """The value up to which the curve is known: `top`, or the last value if it is censored."""
    last = sample.values == sample.values.max(initial=-math.inf)
    return float(sample.values.max()) if sample.censored is not None and sample.censored[last].any() else top


def capped(sample: Sample, top: float) -> Sample:
    """The sample with what lies beyond `top` censored there."""
    beyond = sample.values > top
    censored = beyond if sample.censored is None else beyond | sample.censored
    return replace(sample, values=np.minimum(sample.values, top), censored=censored)


def log_rank(group: Sample, control: Sample) -> tuple[float, float, float]:
    """The log-rank statistic, its denominator's df and p. Rows that share clusters get a cluster-robust
    variance, and so an F. Otherwise the df is infinite, and it is a chi-square."""
    if too_few(group, control):
        return math.nan, math.inf, math.nan
    ours, theirs = Survival.of(group, control.values), Survival.of(control, group.values)
    at_risk = ours.at_risk + theirs.at_risk
    hazard, share = _ratio(ours.events + theirs.events, at_risk), _ratio(ours.at_risk, at_risk)
    excess = float((ours.events - hazard * ours.at_risk).sum())
    spread = at_risk * hazard * (1 - hazard) * share * (1 - share)
    variance, df = float((spread * _ratio(at_risk, at_risk - 1)).sum()), math.inf
    clusters = np.append(group.cluster, control.cluster)
    if group.second is not None or len(np.unique(clusters)) < len(clusters):
        first = group.holding(ours.residuals(1 - share, hazard) * group.weight.sum())
        second = control.holding(theirs.residuals(share, hazard) * control.weight.sum())
        variance, df = variance_between(first, second)
    if abs(excess) < 1e-9:
        return 0.0, math.inf, 1.0
    if variance < 1e-18:
        return math.nan, math.inf, means.constant_difference(excess, group, control).p
    return excess**2 / variance, df, two_sided(excess / math.sqrt(variance), df)


def hazard_ratio(group: Sample, control: Sample) -> float:
    """How much more often the group ends at a value than the control: the Mantel-Haenszel estimate."""
    ours, theirs = Survival.of(group, control.values), Survival.of(control, group.values)
    share = _ratio(ours.at_risk, ours.at_risk + theirs.at_risk)
    below = float((theirs.events * share).sum())
    return float((ours.events * (1 - share)).sum()) / below if below else math.nan
