"""One analysis entry's estimates and contrasts, as rows for the tables."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from aschlab.evaluation.spec import Analysis
from aschlab.evaluation.statistics import intervals, medians
from aschlab.evaluation.statistics.groups import Group, Grouping
from aschlab.evaluation.statistics.intervals import Floats, Interval, Sample
from aschlab.evaluation.statistics.selection import Rows, Unanswerable, describe

Row = dict[str, Any]
"""A table's row. Its `labels` are the group's."""

_MOST_CATEGORIES = 50


def estimates(grouping: Grouping, analysis: Analysis) -> list[Row]:
    rows = grouping.rows
    chance = chance_levels(rows, analysis)
    series = list(_series(rows))
    found = []
    for group in grouping.groups.values():
        for category, values in series:
            sample = grouping.sample(group, values)
            row: Row = {"labels": group.labels, "category": category, "n": len(sample.values)}
            row |= {"missing": group.missing, "unfinished": group.unfinished, "clusters": sample.clusters}
            if _by_median(rows, analysis):
                interval, method = medians.median_interval(sample), "Woodruff"
                row |= {"statistic": "median", **_quartiles(sample, analysis.truth)}
            else:
                interval = (intervals.rate_interval if rows.bounded else intervals.mean_interval)(sample)
                method = "Wilson" if rows.bounded else "t"
                row["statistic"] = {"rate": "rate", "number": "mean", "text": "share"}[rows.kind]
            note = _note(interval, group, sample.clusters)
            if chance is not None and sample.clusters:
                above, level = _above_chance(sample, chance[group.valued], rows.bounded)
                row |= {"chance": level, "above_chance": above.estimate, "chance_p": above.p}
                row |= {"above_low": above.low, "above_high": above.high}
                note = note if above.note == interval.note else f"{note} {above.note}".strip()
            row |= {"estimate": interval.estimate, "low": interval.low, "high": interval.high}
            found.append(row | {"method": _method(method, group), "note": note})
    return found


def controls(grouping: Grouping, analysis: Analysis) -> Iterator[tuple[Group, Group | None]]:
    """Each group that is no control, with its control if the data hold it."""
    fixed = {}
    for name, label in analysis.control.items():
        place = grouping.names.index(name)
        fixed[place] = next(iter(grouping.columns[place].matching([label])), -2)  # no row has the code -2
    for codes, group in grouping.groups.items():
        control = grouping.groups.get(tuple(fixed.get(place, code) for place, code in enumerate(codes)))
        if control is not group:
            yield group, control


def contrasts(grouping: Grouping, analysis: Analysis) -> list[Row]:
    rows, names = grouping.rows, grouping.names
    series = list(_series(rows))
    read = rows.column("read").codes if "read" in rows.results.trials else np.zeros(len(rows), np.intp)
    found = []
    for group, control in controls(grouping, analysis):
        for category, values in series:
            row = _contrast(grouping.sample(group, values), grouping.sample(control, values), rows, analysis)
            row |= {"labels": group.labels, "category": category, "method": _method(row["method"], group)}
            row["control"] = describe(analysis.control, analysis.control.values())
            if control and len({*np.unique(read[np.append(group.valued, control.valued)])} - {-1}) > 1:
                row["note"] = f"{row['note']} The two sides' answers were read in different ways.".strip()
            found.append(row)
    # Each model is a family of its own, so that adding a model leaves the others' results as they were.
    place = names.index("model") if "model" in names and "model" not in analysis.control else None
    families: dict[Any, list[Row]] = {}
    for row in found:
        if not math.isnan(row["p"]):
            families.setdefault(None if place is None else row["labels"][place], []).append(row)
    for family in families.values():
        for row, p in zip(family, holm([row["p"] for row in family]), strict=True):
            row["p_holm"] = p
    return found


def holm(ps: list[float]) -> list[float]:
    # statsmodels has this, but runs a full garbage collection on each call.
    order = np.argsort(ps, kind="stable")
    stepped = np.maximum.accumulate(np.array(ps)[order] * np.arange(len(ps), 0, -1))
    return [float(p) for p in np.minimum(stepped, 1)[np.argsort(order)]]


def _contrast(group: Sample, control: Sample, rows: Rows, analysis: Analysis) -> Row:
    if _by_median(rows, analysis):
        interval, method = medians.median_difference(group, control), "Zou-Donner"
        effect, effect_name = medians.cliffs_delta, "Cliff's delta"
    else:
        interval = (intervals.rate_difference if rows.bounded else intervals.mean_difference)(group, control)
        method = "t"
        by_spread = rows.kind == "number"
        effect, effect_name = (
            (intervals.hedges_g, "Hedges' g") if by_spread else (intervals.cohens_h, "Cohen's h")
        )
    shared = len(np.intersect1d(group.totals.ids, control.totals.ids, assume_unique=True))
    clusters = group.clusters + control.clusters - shared
    pairing = "unpaired" if not shared else "paired" if shared == clusters else "partly paired"
    return {
        "n": len(group.values),
        "n_control": len(control.values),
        "clusters": clusters,
        "difference": interval.estimate,
        "low": interval.low,
        "high": interval.high,
        "p": interval.p,
        "effect_size": effect(group, control) if group.clusters and control.clusters else math.nan,
        "effect_name": effect_name,
        "method": f"{pairing} {method}",
        "note": interval.note,
    }


def _by_median(rows: Rows, analysis: Analysis) -> bool:
    return analysis.statistic == "median" and rows.kind != "text"


def _series(rows: Rows) -> Iterator[tuple[str | None, Floats]]:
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


def _above_chance(sample: Sample, chance: Floats, bounded: bool) -> tuple[Interval, float]:
    if np.isnan(chance).any():
        return Interval(note="Some rows have no chance level."), math.nan
    varies = np.ptp(chance) > 1e-12
    level = float(chance.mean() if varies else chance[0])
    # A rate is tested against its mean level, which errs on the safe side. Pairing it row by row would
    # leave only the levels' own small variance when no row is true.
    if varies and not bounded:
        return intervals.mean_difference(sample, Sample(chance, sample.cluster)), level
    if bounded and not 0 <= level <= 1:
        return Interval(note=f"A chance level of {level:g} is no fraction between 0 and 1."), math.nan
    own = (intervals.rate_interval if bounded else intervals.mean_interval)(sample, level)
    return Interval(own.estimate - level, own.low - level, own.high - level, own.p, own.note), level


def _method(name: str, group: Group) -> str:
    return f"{name}, clustered by {group.unit}{', of expectations' if group.expected else ''}"


def _note(interval: Interval, group: Group, clusters: int) -> str:
    if interval.note == intervals.ONE_CLUSTER:
        return f"An interval needs at least two clusters, and the values come from one {group.unit}."
    if not interval.note and clusters < 5:
        return f"The interval rests on only {clusters} clusters."
    return interval.note
