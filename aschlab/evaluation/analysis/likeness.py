"""Compares an entry's groups with people's own rows or with their distribution."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from aschlab.evaluation.analysis import human_rows as people
from aschlab.evaluation.analysis.estimates import Estimator, series_of
from aschlab.evaluation.analysis.findings import Row
from aschlab.evaluation.analysis.groups import Grouping
from aschlab.evaluation.analysis.spec import Analysis, Reference, same_label
from aschlab.statistics import intervals
from aschlab.statistics.censoring import Survival
from aschlab.statistics.samples import Floats, Integers, Sample

_MOST_PEOPLE = 1_000_000
_MOST_REASONS = 20


@dataclass(frozen=True)
class People:
    """People's values in one group."""

    reference: Reference
    """It names the group, and holds no rows."""
    cells: list[Any]
    person: Integers
    weights: Floats | None = None
    """Set where the values stand for shares of an unknown number of people."""

    def values(self, category: str | None) -> Floats | None:
        """The values as numbers, or whether each is `category`. None if they are no numbers."""
        if category is not None:
            return np.array(
                [
                    str(cell).strip().casefold() == category.casefold() or same_label(cell, category)
                    for cell in self.cells
                ],
                float,
            )
        numbers = [people.number_in(cell) for cell in self.cells]
        return None if None in numbers else np.array(numbers, float)


def people_of(analysis: Analysis, grouping: Grouping | None = None) -> list[People]:
    """People's values by group. With a `grouping`, their labels are spelled as its own are."""
    found: list[People] = []
    for reference in analysis.human:
        if isinstance(reference.rows, list):
            found += _from_rows(reference, analysis, grouping)[0]
        elif reference.distribution and sum(count for _, count in reference.distribution) > 0:
            found.append(_from_distribution(reference))
    return found


def _from_rows(
    reference: Reference, analysis: Analysis, grouping: Grouping | None
) -> tuple[list[People], Counter[str]]:
    """Group people's rows, and count those that are left out by the reason."""
    rows = reference.rows if isinstance(reference.rows, list) else []
    columns = people.columns_of(rows)
    value = people.column_for(str(reference.value), columns) or ""
    matched, person = people.matched_columns(analysis, columns), people.person_column(columns)
    by = [name for name in analysis.by if name in matched]
    levels = {name: _levels(name, analysis, grouping) for name in matched}
    groups: dict[tuple[Any, ...], list[dict[str, Any]]] = {}
    left_out, spelled = Counter[str](), dict[tuple[str, str], Any]()
    for row in rows:
        labels = {}
        for name, column in matched.items():
            if (key := (name, repr(cell := row.get(column)))) not in spelled:
                level = people.level_for(cell, levels[name])
                spelled[key] = level if level is not None else "" if cell is None else cell
            labels[name] = spelled[key]
        unwanted = [
            name
            for name, wanted in analysis.where.items()
            if name in matched and not any(same_label(labels[name], one) for one in wanted)
        ]
        if unwanted:
            left_out[f"{unwanted[0]} {labels[unwanted[0]]!r}, which `where` does not keep"] += 1
        elif people.is_missing(row.get(value)):
            left_out[f"no {value}"] += 1
        else:
            groups.setdefault(tuple(labels[name] for name in by), []).append(row)
    found = []
    for group_labels, own in groups.items():
        ids = [row.get(person or "") for row in own]
        who = [f" {place}" if one in (None, "") else str(one) for place, one in enumerate(ids)]
        group = reference.group | dict(zip(by, group_labels, strict=True))
        named = reference.model_copy(update={"rows": None, "value": None, "group": group, "n": len(set(who))})
        found.append(People(named, [row[value] for row in own], pd.factorize(pd.Series(who))[0]))
    return found, left_out


def _levels(name: str, analysis: Analysis, grouping: Grouping | None) -> list[Any]:
    """The labels that a column has in the entry: those that `where` keeps, or those of its groups."""
    if name in analysis.where or grouping is None:
        return analysis.where.get(name, [])
    place = grouping.names.index(name)
    return list({group.labels[place]: None for group in grouping.groups.values()})


def _left_out(grouping: Grouping, analysis: Analysis, humans: list[People]) -> Iterator[str]:
    """Account for each of people's rows that is in no comparison."""
    counts = sum((_from_rows(one, analysis, grouping)[1] for one in analysis.human), Counter[str]())
    groups = [dict(zip(grouping.names, one.labels, strict=True)) for one in grouping.groups.values()]
    for one in humans:
        if one.reference.distribution is None and not any(map(one.reference.fits, groups)):
            labels = " and ".join(f"{name} {label!r}" for name, label in one.reference.group.items())
            counts[f"{labels}, which is no group here"] += len(one.cells)
    reasons = [f"{count:,} with {reason}" for reason, count in counts.most_common()]
    if reasons:
        more = f"; and {len(reasons) - _MOST_REASONS:,} more labels" if reasons[_MOST_REASONS:] else ""
        listed = "; ".join(reasons[:_MOST_REASONS])
        yield f"The comparison leaves out {counts.total():,} of people's rows: {listed}{more}."


def _from_distribution(reference: Reference) -> People:
    values, counts = np.array(reference.distribution, float).T
    total = reference.n or (0 if np.any(counts % 1) else int(counts.sum()))
    if not 1 < total <= _MOST_PEOPLE:
        return People(reference, values.tolist(), np.zeros(len(values), np.intp), counts)
    cells = np.repeat(
        values, np.diff(np.round(np.cumsum(counts) / counts.sum() * total), prepend=0).astype(int)
    )
    return People(reference, cells.tolist(), np.arange(len(cells)))


def with_summaries(analysis: Analysis, humans: list[People], rate: bool) -> Analysis:
    """Replace people's rows by a plain reference for each group, as figures and tables take them."""
    references = [reference for reference in analysis.human if reference.rows is None]
    for one in humans:
        if one.reference.distribution is None and (values := one.values(None)) is not None:
            update: Row = {
                "value": float(np.median(values) if analysis.statistic == "median" else values.mean())
            }
            if analysis.figure in ("distribution", "survival") and not rate:
                update["distribution"] = np.column_stack(np.unique(values, return_counts=True)).tolist()
                update["distribution"] = [tuple(pair) for pair in update["distribution"]]
            references.append(one.reference.model_copy(update=update))
    return analysis.model_copy(update={"human": references})


def likeness(grouping: Grouping, analysis: Analysis, humans: list[People]) -> tuple[list[Row], list[str]]:
    """Compare each group with the people who match it. Gives the rows, and notes on the whole entry."""
    rows, estimator = grouping.rows, Estimator.of(grouping.rows, analysis)
    found, notes, series = [], [], list(series_of(rows))
    for group in grouping.groups.values():
        labels = dict(zip(grouping.names, group.labels, strict=True))
        for one in (one for one in humans if one.reference.fits(labels) and len(group.valued)):
            own: list[Row] = []
            for category, values in series:
                theirs = one.values(category)
                if theirs is None or (rows.bounded and np.any((theirs < 0) | (theirs > 1))):
                    wanted = "true or false, or from 0 to 1" if rows.bounded else "numbers"
                    notes.append(f"People's values must be {wanted} to be compared with {analysis.measure}.")
                    continue
                ours = grouping.sample(group, values)
                row = _compared(ours, _sample(theirs, one, ours), estimator, rows.kind != "number", analysis)
                if one.weights is not None:
                    row |= {
                        "n_human": 0,
                        "note": "Give the `distribution` whole counts, or an `n`, for an interval.",
                    }
                source = one.reference.label or one.reference.source
                own.append(row | {"labels": group.labels, "category": category, "human_source": source})
            if rows.kind == "text":  # the total variation distance, which counts texts that only people gave
                unshared = 1 - sum(min(row["estimate"], row["human_estimate"]) for row in own)
                own = [row | {"distance": unshared} for row in own]
            found += own
    if not found and not notes and rows.present.any() and any(one.rows for one in analysis.human):
        notes.append("None of the people's rows has the labels of a group.")
    return found, [*dict.fromkeys(notes), *_left_out(grouping, analysis, humans)]


def _sample(values: Floats, one: People, ours: Sample) -> Sample:
    """People's values, in clusters that share no number with ours."""
    person = -1 - one.person
    return Sample(values, person, one.weights, None if ours.second is None else person)


def _compared(ours: Sample, theirs: Sample, estimator: Estimator, rate: bool, analysis: Analysis) -> Row:
    if estimator.top is not None:
        estimator = replace(estimator, top=max(estimator.top, float(theirs.values.max())))
    found = estimator.difference(ours, theirs)
    first, second = (_distribution(side, estimator, rate) for side in (ours, theirs))
    steps = np.union1d(first.values, second.values)
    gaps = np.abs(_shares_up_to(first, steps) - _shares_up_to(second, steps))
    margin = analysis.equivalent
    return {
        "n": len(ours.values),
        "n_human": len(theirs.values),
        "estimate": estimator.estimate(ours).estimate,
        "human_estimate": estimator.estimate(theirs).estimate,
        "difference": found.estimate,
        "low": found.low,
        "high": found.high,
        "p": found.p,
        "p_equivalent": intervals.equivalence_p(found, margin) if margin else math.nan,
        "spread_ratio": _spread(first) / _spread(second) if _spread(second) > 0 else math.nan,
        "distance": float(gaps[:-1] @ np.diff(steps)),
        "largest_gap": float(gaps.max()),
        "method": f"unpaired {found.method}".strip(),
        "note": found.note,
    }


def _distribution(sample: Sample, estimator: Estimator, rate: bool) -> Sample:
    """The values and their shares. An expectation stands for that share of yes and the rest of no."""
    if estimator.top is not None:
        curve = Survival.of(sample, estimator.top)
        return Sample(curve.steps, np.arange(len(curve.steps)), curve.masses * len(sample.values))
    if rate:
        shares = np.array([1 - sample.totals.mean, sample.totals.mean])
        return Sample(np.array([0.0, 1.0]), np.arange(2), shares * len(sample.values))
    return sample


def _shares_up_to(sample: Sample, steps: Floats) -> Floats:
    masses = np.bincount(np.searchsorted(steps, sample.values), sample.weight, len(steps))
    return np.asarray(np.cumsum(masses) / masses.sum(), float)


def _spread(sample: Sample) -> float:
    """The standard deviation. Weights that add up to over 1.5 are counts, and get Bessel's correction."""
    total = float(sample.weight.sum())
    squares = float(sample.weight @ (sample.values - sample.totals.mean) ** 2)
    return math.sqrt(squares / (total - 1 if total > 1.5 else total)) if np.ptp(sample.values) else 0.0
