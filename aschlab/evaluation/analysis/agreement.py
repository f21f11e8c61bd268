"""How well people agree with one another and with the study's own measure: kappa and alpha."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from aschlab.core.amounts import percent
from aschlab.evaluation.analysis.findings import AGREEMENT, Row
from aschlab.evaluation.analysis.frames import table
from aschlab.evaluation.analysis.inputs import Results
from aschlab.evaluation.analysis.selection import describe, marked
from aschlab.evaluation.analysis.spec import Analysis

Ratings = dict[tuple[str, int], Any]
"""(trial, row) -> value."""


def agreement(results: Results) -> pd.DataFrame:
    return table(list(_pairs(results)), AGREEMENT)


def _pairs(results: Results) -> Iterator[Row]:
    if results.labels.empty:
        return
    for measure, labels in results.labels.groupby("measure", sort=False):
        raters = [
            (str(rater), _ratings(own["trial"], own["row"].fillna(0), own["value"]))
            for rater, own in labels.groupby("rater")
        ]
        raters.append(("judge", _measured(results, str(measure))))
        group_of = _groups(results, str(measure))
        for (first, ours), (second, theirs) in combinations(raters, 2):
            common = [key for key in ours if key in theirs]
            groups = {"all": common}
            for key in sorted(common):
                if group := group_of.get(key):
                    groups.setdefault(group, []).append(key)
            for group, keys in groups.items():
                both = [(ours[key], theirs[key]) for key in keys]
                row = {"measure": measure, "group": group, "first": first, "second": second, "n": len(both)}
                yield row | _rates(both) | _kappa(both) | _on_a_scale(both)


def _groups(results: Results, measure: str) -> Ratings:
    """Each row's group in words: its model, and those of its own columns that the analysis groups by."""
    rows = results.measures[marked(results.measures["measure"], measure)] if len(results.measures) else None
    if rows is None or rows.empty:
        rows = results.trials[["trial"]]
    entries = map(Analysis.model_validate, results.study.get("analysis") or [])
    by = dict.fromkeys(name for entry in entries for name in entry.by if name != "trial")
    columns = {name: rows[name] for name in by if name in rows and rows[name].notna().any()}
    if len(results.factors.get("model", ())) > 1:
        columns["model"] = rows["trial"].map(results.trials.set_index("trial")["model"])
    words = [describe(columns, labels) for labels in zip(*columns.values(), strict=True)]
    return _ratings(rows["trial"], rows.groupby("trial").cumcount(), pd.Series(words)) if words else {}


def _rates(pairs: list[tuple[Any, Any]]) -> Row:
    if not pairs:
        return {}
    # Against true and false, the measure's numbers are probabilities of true.
    truths = any(isinstance(value, bool) for pair in pairs for value in pair)
    first, second = (_gave(side, truths) for side in zip(*pairs, strict=True))
    return {"first_gave": first, "second_gave": second}


def _gave(values: Sequence[Any], truths: bool) -> str:
    if all(isinstance(value, int | float) for value in values):
        mean = sum(values) / len(values)
        return f"true {percent(mean)}" if truths else f"mean {mean:,.2f}"
    counts = sorted(Counter(map(str, values)).items())
    return ", ".join(f"{text} {percent(count / len(values))}" for text, count in counts)


def _ratings(trials: "pd.Series[Any]", rows: "pd.Series[Any]", values: "pd.Series[Any]") -> Ratings:
    cells = zip(trials.tolist(), rows.tolist(), values.tolist(), values.notna().tolist(), strict=True)
    return {(trial, int(row)): value for trial, row, value, present in cells if present}


def _measured(results: Results, measure: str) -> Ratings:
    rows = results.measures
    if len(rows) and len(rows := rows[marked(rows["measure"], measure)]):
        return _ratings(rows["trial"], rows.groupby("trial").cumcount(), rows["value"])
    if measure not in results.trials:
        return {}
    return _ratings(results.trials["trial"], pd.Series(0, results.trials.index), results.trials[measure])


def _on_a_scale(pairs: list[tuple[Any, Any]]) -> Row:
    """Quadratically weighted kappa and Krippendorff's interval alpha, which give credit for near misses."""
    if not all(
        isinstance(value, int | float) and not isinstance(value, bool) for pair in pairs for value in pair
    ):
        return {}
    if len(pairs) < 2 or np.ptp(both := np.array(pairs, float)) == 0:
        return {}
    first, second = both.T
    disagreement = float(np.mean((first - second) ** 2))
    by_chance = first.var() + second.var() + (first.mean() - second.mean()) ** 2
    return {
        "weighted_kappa": 1 - disagreement / by_chance,
        "alpha": 1 - disagreement / (2 * both.var(ddof=1)),
    }


def _kappa(pairs: list[tuple[Any, Any]]) -> Row:
    from statsmodels.stats.inter_rater import cohens_kappa

    if not pairs:
        return {"note": "They rated nothing in common."}
    values = [value for pair in pairs for value in pair]
    if any(isinstance(value, float) and not value.is_integer() for value in values):
        return {"note": "Kappa compares categories, and these values are continuous."}
    # 3 and 3.0 are one rating, and so are true and 1.
    names = [str(float(value)) if isinstance(value, int | float) else str(value) for value in values]
    categories, codes = np.unique(names, return_inverse=True)
    counts = np.zeros((len(categories), len(categories)))
    np.add.at(counts, (codes[::2], codes[1::2]), 1)
    row: Row = {"agreement": float(np.trace(counts) / len(pairs)), "note": ""}
    if len(categories) < 2:
        return row | {"note": "Every rating is the same, so agreement beyond chance cannot be estimated."}
    with np.errstate(all="ignore"):
        found = cohens_kappa(counts)
    row["kappa"] = float(found.kappa)
    if math.isnan(found.std_kappa) or found.std_kappa < 1e-7:
        return row | {"note": "Agreement is perfect or one side never varies, so there is no interval."}
    return row | {"low": max(float(found.kappa_low), -1.0), "high": min(float(found.kappa_upp), 1.0)}
