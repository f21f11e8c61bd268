"""One analysis entry's contrasts, overall and by wording, as rows for the tables."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from aschlab.evaluation.analysis.estimates import Estimator, at_worst, method_of, series_of
from aschlab.evaluation.analysis.findings import Row
from aschlab.evaluation.analysis.groups import Group, Grouping
from aschlab.evaluation.analysis.judges_apart import JudgeCheck
from aschlab.evaluation.analysis.rater_correction import Ratings, corrected_difference
from aschlab.evaluation.analysis.selection import describe
from aschlab.evaluation.analysis.spec import Analysis
from aschlab.statistics import censoring, intervals, means, rates, shifts, spreads
from aschlab.statistics.intervals import Interval
from aschlab.statistics.methods import Method
from aschlab.statistics.samples import Floats, Mask, Sample, matched, shared_clusters
from aschlab.statistics.sequential import repeated

POOLED = "(pooled)"


def controls(grouping: Grouping, analysis: Analysis) -> Iterator[tuple[Group, Group | None]]:
    """Pair each group that is no control with its control, or with None if the data lack it."""
    fixed = {}
    for name, label in analysis.control.items():
        place = grouping.names.index(name)
        fixed[place] = next(iter(grouping.columns[place].matching([label])), -2)  # no row has the code -2
    for codes, group in grouping.groups.items():
        control = grouping.groups.get(tuple(fixed.get(place, code) for place, code in enumerate(codes)))
        if control is not group:
            yield group, control


def contrasts(grouping: Grouping, analysis: Analysis) -> list[Row]:
    rows, estimator = grouping.rows, Estimator.of(grouping.rows, analysis)
    series, ratings = list(series_of(rows)), Ratings.of(rows, analysis)
    read = rows.column("read").codes if "read" in rows.results.trials else np.zeros(len(rows), np.intp)
    found, doubted, judges = [], rows.doubted(analysis.measure), JudgeCheck(rows, analysis.measure)
    for group, control in controls(grouping, analysis):
        for category, values in series:
            ours, theirs = grouping.sample(group, values), grouping.sample(control, values)
            refusal = judges.refusal([group.valued, control.valued]) if control else ""
            interval = Interval(note=refusal) if refusal else estimator.difference(ours, theirs)
            row = _contrast(interval, ours, theirs, estimator, rows.kind == "number", analysis.equivalent)
            row |= {"labels": group.labels, "category": category, "method": method_of(row["method"], group)}
            row["control"] = describe(analysis.control, analysis.control.values())
            found.append(row)
            if control is None or refusal or not (ours.clusters and theirs.clusters):
                continue
            if len({*np.unique(read[np.append(group.valued, control.valued)])} - {-1}) > 1:
                row["note"] = f"{row['note']} The two sides' answers were read in different ways.".strip()
            row |= _worst_case(grouping, group, control, values, estimator)
            row |= _robustness(interval.direction, grouping, (group, control), values, estimator, doubted)
            if ratings is not None:
                rated = ratings.values(category)
                fixed = corrected_difference(
                    ours, rated[group.valued], theirs, rated[control.valued], rows.bounded
                )
                fixed = repeated(fixed, estimator.looks)
                row |= {"corrected_difference": fixed.estimate, "corrected_p": fixed.p}
                row |= {"corrected_low": fixed.low, "corrected_high": fixed.high}
    _correct_by_holm(found, grouping.names, analysis, mirrored=len(series) == 2)
    return found


def _correct_by_holm(found: list[Row], names: list[str], analysis: Analysis, mirrored: bool) -> None:
    """With `mirrored`, the measure has two texts, whose two contrasts are one test."""
    families: dict[Any, list[Row]] = {}
    for row in found:
        if not math.isnan(row["p"]):
            model = holm_family(row["labels"], names, analysis)
            families.setdefault((model, mirrored and row["category"]), []).append(row)
    for family in families.values():
        for row, p in zip(family, holm([row["p"] for row in family]), strict=True):
            row["p_holm"] = p


def holm_family(labels: tuple[Any, ...], names: list[str], analysis: Analysis) -> Any:
    """Each model is a family of its own, so that adding a model leaves the others' results as they were."""
    return labels[names.index("model")] if "model" in names and "model" not in analysis.control else None


def holm(ps: list[float]) -> list[float]:
    # statsmodels has this, but runs a full garbage collection on each call.
    order = np.argsort(ps, kind="stable")
    stepped = np.maximum.accumulate(np.array(ps)[order] * np.arange(len(ps), 0, -1))
    return [float(p) for p in np.minimum(stepped, 1)[np.argsort(order)]]


def _contrast(
    interval: Interval,
    group: Sample,
    control: Sample,
    estimator: Estimator,
    by_spread: bool,
    margin: float | None,
) -> Row:
    ours, theirs = matched(group, control)
    effect, effect_name = (means.hedges_g, "Hedges' g") if by_spread else (rates.cohens_h, "Cohen's h")
    if estimator.top is not None:
        effect, effect_name = censoring.hazard_ratio, "hazard ratio"
    elif estimator.median:
        effect, effect_name = shifts.cliffs_delta, "Cliff's delta"
    elif estimator.sd:
        effect, effect_name = spreads.sd_ratio, "ratio"
    shared = len(shared_clusters(ours.totals, theirs.totals)[0])
    clusters = len(ours.totals.ids) + len(theirs.totals.ids) - shared
    pairing = "unpaired" if not shared else "paired" if shared == clusters else "partly paired"
    note = interval.note
    if len(ours.values) + len(theirs.values) < len(group.values) + len(control.values):
        note = f"{note} Clusters with values on only one side are left out.".strip()
    return {
        "n": len(ours.values),
        "n_control": len(theirs.values),
        "clusters": clusters if group.second is None else min(ours.clusters, theirs.clusters),
        "difference": interval.estimate,
        "low": interval.low,
        "high": interval.high,
        "p": interval.p,
        "p_equivalent": intervals.equivalence_p(interval, margin) if margin else math.nan,
        "effect_size": math.nan if math.isnan(interval.estimate) else effect(ours, theirs),
        "effect_name": effect_name,
        "method": f"{pairing} {interval.method}".strip(),
        "note": note,
    }


def _worst_case(
    grouping: Grouping, group: Group, control: Group, values: Floats, estimator: Estimator
) -> Row:
    """The least and the greatest difference that the lost values allow, paired as the contrast is."""
    if estimator.sd or (ends := _extremes(grouping, group, control, values)) is None:
        return {}
    difference = shifts.shift if estimator.median else means.mean_difference
    return {"worst_low": difference(*ends[0]).estimate, "worst_high": difference(*ends[1]).estimate}


def _extremes(
    grouping: Grouping, group: Group, control: Group, values: Floats
) -> list[tuple[Sample, Sample]] | None:
    bounds = [at_worst(grouping, side, values) for side in (group, control)]
    if not any(bounds):
        return None
    ours, theirs = (
        ends or (grouping.sample_of(side.valued, values),) * 2
        for side, ends in zip((group, control), bounds, strict=True)
    )
    return [(ours[0], theirs[1]), (ours[1], theirs[0])]


def _robustness(
    direction: int,
    grouping: Grouping,
    sides: tuple[Group, Group],
    values: Floats,
    estimator: Estimator,
    doubted: Mask,
) -> Row:
    """Whether an effect stands on first answers alone, and with every lost value at its least favorable."""
    found, others = Row(), []
    if any(doubted[side.valued].any() for side in sides):
        kept = (
            replace(
                side, valued=side.valued[~doubted[side.valued]], members=side.members[~doubted[side.members]]
            )
            for side in sides
        )
        others.append(first := estimator.difference(*(grouping.sample(side, values) for side in kept)))
        found = {"first_difference": first.estimate, "first_low": first.low, "first_high": first.high}
    if not direction:
        return found
    made_up = doubted & grouping.failed  # such as a tally that goes without a refused vote
    group, control = (
        replace(side, valued=side.valued[~own], lost=np.append(side.lost, side.valued[own]))
        for side in sides
        for own in [made_up[side.valued] & (estimator.top is None)]
    )
    if len(group.lost) + len(control.lost) and (ends := _extremes(grouping, group, control, values)):
        worst = ends if estimator.sd else [ends[direction < 0]]  # either end may widen a spread
        others += [replace(estimator, top=None).difference(*sides) for sides in worst]
    return found | {"robust": all(one.direction == direction for one in others)}


def by_wording(grouping: Grouping, analysis: Analysis) -> list[Row]:
    """Each contrast under each wording, then pooled with the wordings as a sample of possible ones."""
    rows, estimator = grouping.rows, Estimator.of(grouping.rows, analysis)
    wording, against = rows.column("wording"), describe(analysis.control, analysis.control.values())
    found, judges = [], JudgeCheck(rows, analysis.measure)
    for group, control in controls(grouping, analysis):
        comparable = control and not judges.refusal([group.valued, control.valued])
        for category, values in series_of(rows) if comparable else ():
            assert control is not None
            ours, theirs = grouping.sample(group, values), grouping.sample(control, values)
            here, there = wording.codes[group.valued], wording.codes[control.valued]
            each = {
                str(wording.label(code)): estimator.difference(
                    ours.take(here == code), theirs.take(there == code)
                )
                for code in np.intersect1d(here, there)
            }
            if len(each) < 2:
                continue
            overall = estimator.difference(ours, theirs)
            pooled = _pooled([one.estimate for one in each.values()], overall, rows.bounded)
            each[POOLED] = replace(pooled, method=f"t over wordings and {Method.MOVER}")
            for name, one in each.items():
                row: Row = {"labels": group.labels, "category": category, "control": against, "wording": name}
                row |= {"difference": one.estimate, "low": one.low, "high": one.high, "p": one.p}
                found.append(row | {"method": method_of(one.method, group), "note": one.note})
    return found


def _pooled(differences: list[float], overall: Interval, bounded: bool) -> Interval:
    """The mean of the wordings' differences, with their own variance added to that over the clusters."""
    mean, count = float(np.mean(differences)), len(differences)
    if math.isnan(mean):
        return Interval(note="Some wording has no difference to pool.")
    between = float(np.var(differences, ddof=1)) / count
    if overall.limits is None and (between == 0 or overall.note != intervals.NO_SPREAD):
        return Interval(mean, note=overall.note)

    def limits(alpha: float) -> tuple[float, float]:
        low, high = overall.limits(alpha) if overall.limits else (overall.estimate, overall.estimate)
        reach = intervals.critical(count - 1, alpha) * math.sqrt(between)
        return mean - math.hypot(overall.estimate - low, reach), mean + math.hypot(
            high - overall.estimate, reach
        )

    found = Interval(
        mean, *limits(intervals.ALPHA), intervals.level_at(lambda alpha: math.prod(limits(alpha)) > 0)
    )
    found = replace(found, note=f"The interval rests on only {count} wordings." if count < 5 else "")
    return replace(found, low=max(found.low, -1), high=min(found.high, 1)) if bounded else found
