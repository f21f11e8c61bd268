"""One analysis entry's estimates, as rows for the tables."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from aschlab.evaluation.analysis.findings import Row
from aschlab.evaluation.analysis.groups import Group, Grouping
from aschlab.evaluation.analysis.rater_correction import Ratings, corrected_interval
from aschlab.evaluation.analysis.scripted_rows import by_scripts
from aschlab.evaluation.analysis.selection import Rows, Unanswerable
from aschlab.evaluation.analysis.spec import Analysis
from aschlab.statistics import censoring, intervals, means, medians, rates, shifts, spreads
from aschlab.statistics.intervals import Interval
from aschlab.statistics.methods import Method
from aschlab.statistics.samples import Floats, Mask, Sample
from aschlab.statistics.sequential import Fractions, repeated

_MOST_CATEGORIES = 50


@dataclass(frozen=True)
class Estimator:
    """The methods that suit an entry's measure."""

    median: bool
    bounded: bool
    top: float | None
    """For censored values, the highest that any row reached."""
    signed: bool = False
    """The entry says that its values could be negative."""
    looks: Fractions = ()
    """For a headline of a study with `looks`."""
    sd: bool = False

    @classmethod
    def of(cls, rows: Rows, analysis: Analysis) -> Self:
        if analysis.censored and rows.kind == "text":
            raise Unanswerable("`censored` needs numbers, and the measure holds text.")
        if analysis.equivalent and rows.bounded and analysis.equivalent >= 1:
            raise Unanswerable("For a rate, `equivalent` is a fraction: write 0.05 for 5 points.")
        if (sd := analysis.statistic == "sd") and rows.kind == "text":
            raise Unanswerable("`statistic: sd` needs numbers, and the measure holds text.")
        top = None
        if analysis.censored and rows.present.any() and not (analysis.lasted and rows.kind == "rate"):
            top = 1.0 if rows.kind == "rate" else float(np.nanmax(rows.values))
        signed = analysis.share is False or (isinstance(analysis.chance, float) and analysis.chance <= 0)
        looks = rows.results.looks.fractions if rows.results.looks and analysis.headline else ()
        return cls(
            analysis.statistic == "median" and rows.kind != "text", rows.bounded, top, signed, looks, sd
        )

    def estimate(self, sample: Sample) -> Interval:
        return repeated(self._estimate(sample), self.looks)

    def difference(self, group: Sample, control: Sample) -> Interval:
        return repeated(self._difference(group, control), self.looks)

    def _estimate(self, sample: Sample) -> Interval:
        if self.top is not None:
            if self.median:
                return censoring.median_interval(sample, self.top)
            if self.bounded and sample.binary:
                return censoring.reached_interval(sample, self.top)
            return censoring.mean_interval(sample, self.top)
        if self.median:
            return medians.median_interval(sample)
        if self.sd:
            return spreads.sd_interval(sample)
        return (
            rates.rate_interval(sample) if self.bounded else means.mean_interval(sample, signed=self.signed)
        )

    def _difference(self, group: Sample, control: Sample) -> Interval:
        if self.top is not None:
            return censoring.difference(group, control, self.top, self.median)
        if self.median:
            return shifts.shift(group, control)
        if self.sd:
            return spreads.sd_difference(group, control)
        return (rates.rate_difference if self.bounded else means.mean_difference)(group, control)


def estimates(grouping: Grouping, analysis: Analysis) -> list[Row]:
    rows, estimator = grouping.rows, Estimator.of(grouping.rows, analysis)
    chance, series, ratings = chance_levels(rows, analysis), list(series_of(rows)), Ratings.of(rows, analysis)
    statistic = (
        analysis.statistic
        if estimator.median or estimator.sd
        else {"rate": "rate", "number": "mean", "text": "share"}[rows.kind]
    )
    found, doubted, scripted = [], rows.doubted(analysis.measure), by_scripts(rows)
    for group in grouping.groups.values():
        for category, values in series:
            sample = grouping.sample(group, values)
            interval = estimator.estimate(sample)
            method = (
                interval.method if grouping.lasted is None else f"{Method.KAPLAN_MEIER}, {interval.method}"
            )
            row: Row = {"labels": group.labels, "category": category, "n": len(sample.values)}
            row |= {"missing": group.missing, "unfinished": group.unfinished, "clusters": sample.clusters}
            row["scripted"] = bool(len(group.valued) and scripted[group.valued].all())
            row |= {"ranked_as": group.rank, "statistic": statistic, "method": method_of(method, group)}
            row |= {"estimate": interval.estimate, "low": interval.low, "high": interval.high}
            row |= dict(
                zip(("worst_low", "worst_high"), worst_case(grouping, group, values, estimator), strict=True)
            )
            notes = [_note(interval, group, sample.clusters)]
            if estimator.top is not None:
                row |= _censoring(sample, estimator.top)
                open_ended = row["n_censored"] == row["n"] or bool(analysis.event)
                row["at_least"] = rows.kind == "number" and open_ended and row["n_censored"] > 0
                if (last := censoring.last_known(sample, estimator.top)) < estimator.top:
                    notes.append(f"Rows censored at {last:g} are taken to go on to {estimator.top:g}.")
            elif estimator.median:
                row |= _quartiles(sample, analysis.truth)
            if chance is not None and sample.clusters:
                above, level = _above_chance(sample, chance[group.valued], rows.bounded, estimator.looks)
                row |= {"chance": level, "above_chance": above.estimate, "chance_p": above.p}
                row |= {"above_low": above.low, "above_high": above.high}
                notes += [] if above.note == interval.note else [above.note]
                row |= _robust_against_chance(above, grouping, group, values, chance, doubted)
            if ratings is not None:
                rated = ratings.values(category)[group.valued]
                corrected = repeated(corrected_interval(sample, rated, rows.bounded), estimator.looks)
                row |= {"n_labeled": int((~np.isnan(rated)).sum()), "corrected_estimate": corrected.estimate}
                row |= {"corrected_low": corrected.low, "corrected_high": corrected.high}
                notes.append(corrected.note)
            found.append(row | {"note": " ".join(dict.fromkeys(filter(None, notes)))})
    return found


def worst_case(grouping: Grouping, group: Group, values: Floats, estimator: Estimator) -> tuple[float, float]:
    """The estimate if every lost value were the lowest possible, and if it were the highest.

    Without known bounds these are the lowest and highest value of the entry. Censored values may lie anywhere
    from their own value up. Both are NaN if nothing is lost.
    """
    if estimator.sd or (ends := at_worst(grouping, group, values)) is None:
        return math.nan, math.nan
    summary = np.median if estimator.median else np.mean
    return float(summary(ends[0].values)), float(summary(ends[1].values))


def at_worst(grouping: Grouping, group: Group, values: Floats) -> tuple[Sample, Sample] | None:
    """The group with its lost values at their lowest, and at their highest. None if nothing is lost."""
    rows, sample = grouping.rows, grouping.sample_of(group.valued, values)
    censored = np.zeros(len(sample.values), bool) if sample.censored is None else sample.censored
    if not len(sample.values) or not (len(group.lost) or censored.any()):
        return None
    least, most = (0.0, 1.0) if rows.bounded else (np.nanmin(values), np.nanmax(values))
    # An invalid trial has one row. Count it as many times as a finished trial has rows.
    each = len(group.valued) / len(np.unique(rows.trial[group.valued]))
    so_far = np.where(rows.whose("status", "invalid")[group.lost], each, 1).cumsum().round().astype(np.intp)
    lost = np.repeat(group.lost, np.diff(so_far, prepend=0))
    whole = grouping.sample_of(np.append(group.valued, lost), values)
    return (
        whole.holding(np.append(sample.values, np.full(len(lost), least))),
        whole.holding(np.append(np.where(censored, most, sample.values), np.full(len(lost), most))),
    )


def _censoring(sample: Sample, top: float) -> Row:
    reached = censoring.reached_interval(sample, top)
    row: Row = {"n_censored": 0 if sample.censored is None else int(sample.censored.sum()), "top_value": top}
    return row | {"reached_top": reached.estimate, "reached_low": reached.low, "reached_high": reached.high}


def series_of(rows: Rows) -> Iterator[tuple[str | None, Floats]]:
    """The values to average: the measure's own, or for each text whether the row holds it."""
    if rows.kind != "text":
        yield None, rows.values
    elif len(rows.categories) > _MOST_CATEGORIES:
        raise Unanswerable(
            f"The measure holds {len(rows.categories):,} different texts, too many to give each a share. "
            "Turn it into a number, true or false, or a few categories."
        )
    for code, category in enumerate(rows.categories):
        yield category, (rows.values == code).astype(float)


def _quartiles(sample: Sample, truth: float | None) -> Row:
    if not sample.clusters:
        return {}
    quartiles = np.quantile(sample.values, [0.25, 0.5, 0.75])
    row: Row = {"q1": float(quartiles[0]), "q3": float(quartiles[2])}
    if truth is not None and len(sample.values) > 1:  # one answer has no spread to lack
        row["hyper_accurate"] = bool(np.allclose(quartiles, truth, rtol=1e-12, atol=0))
    return row


def chance_levels(rows: Rows, analysis: Analysis) -> Floats | None:
    if isinstance(analysis.chance, str):
        return rows.beside(analysis.chance)
    return None if analysis.chance is None else np.full(len(rows), analysis.chance)


def _above_chance(
    sample: Sample, chance: Floats, bounded: bool, looks: Fractions = ()
) -> tuple[Interval, float]:
    if np.isnan(chance).any():
        return Interval(note="Some rows have no chance level."), math.nan
    varies = np.ptp(chance) > 1e-12
    level = float(chance.mean() if varies else chance[0])
    # A rate is tested against its mean level, which errs on the safe side. Pairing it row by row would
    # leave only the levels' own small variance when no row is true.
    if varies and not bounded:
        return repeated(means.mean_difference(sample, sample.holding(chance)), looks), level
    if bounded and not 0 <= level <= 1:
        return Interval(note=f"A chance level of {level:g} is no fraction between 0 and 1."), math.nan
    own = repeated((rates.rate_interval if bounded else means.mean_interval)(sample, level), looks)
    return Interval(own.estimate - level, own.low - level, own.high - level, own.p, own.note), level


def _robust_against_chance(
    above: Interval, grouping: Grouping, group: Group, values: Floats, chance: Floats, doubted: Mask
) -> Row:
    """As for a contrast: whether a gap to chance stands on first answers, and at the lost values' worst."""
    if not above.direction:
        return {}
    first, others = group.valued[~doubted[group.valued]], []
    if len(first) < len(group.valued):
        others.append((grouping.sample_of(first, values), chance[first]))
    if ends := at_worst(grouping, group, values):
        worst, levels = ends[above.direction < 0], chance[group.valued]
        others.append((worst, np.append(levels, np.full(len(worst.values) - len(levels), levels.mean()))))
    tests = (_above_chance(*one, grouping.rows.bounded)[0] if len(one[1]) else Interval() for one in others)
    return {"robust": all(test.direction == above.direction for test in tests)}


def method_of(name: str, group: Group) -> str:
    words = f"{name}, clustered by {group.unit}{', of expectations' if group.expected else ''}"
    return words.removeprefix(", ")


def _note(interval: Interval, group: Group, clusters: int) -> str:
    if interval.note == intervals.ONE_CLUSTER:
        return f"An interval needs at least two clusters, and the values come from one {group.unit}."
    if not interval.note and clusters < 5:
        return f"The interval rests on only {clusters} clusters."
    return interval.note
