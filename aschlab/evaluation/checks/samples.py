"""Validity checks on an entry's rows: unbalanced cells, dependence between clusters, and attrition."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from aschlab.core.amounts import percent
from aschlab.evaluation.analysis.contrasts import controls
from aschlab.evaluation.analysis.estimates import series_of
from aschlab.evaluation.analysis.findings import Check, Entry, Row
from aschlab.evaluation.analysis.groups import Grouping
from aschlab.evaluation.analysis.selection import Rows, combine, describe, split
from aschlab.statistics.samples import Floats, Integers

_FEWEST_LEVELS = 8  # a column with fewer is more likely a treatment than a sample


def _grouped(entries: list[Entry]) -> Iterator[tuple[Entry, Grouping]]:
    return (
        (entry, entry.grouping) for entry in entries if entry.grouping and entry.grouping.rows.present.any()
    )


def _detail(entries: list[Entry], rows_of: Callable[[Entry, Grouping], Iterator[Row]]) -> pd.DataFrame:
    rows = [row for entry, grouping in _grouped(entries) for row in rows_of(entry, grouping)]
    return pd.DataFrame(rows).drop_duplicates()


def imbalance(entries: list[Entry]) -> Check:
    """Check whether the two sides of a comparison are made of the same items in the same shares."""
    name, title, rows = "imbalance", "Balance of items", []
    for entry, grouping in _grouped(entries):
        item = grouping.rows.column("item").codes
        for words, ours, theirs in _sides(entry, grouping):
            first, second = (np.bincount(item[side], minlength=item.max() + 1) for side in (ours, theirs))
            if ((first > 0) & (second > 0)).any():
                moved = float(np.abs(first / first.sum() - second / second.sum()).sum() / 2)
                alone = int(((first > 0) != (second > 0)).sum())
                rows.append(
                    {
                        "measure": entry.analysis.measure,
                        "group": words,
                        "one_sided_items": alone,
                        "imbalance": moved,
                    }
                )
    detail = pd.DataFrame(rows).drop_duplicates()
    if not rows or detail["imbalance"].max() < 0.05:
        sentence = (
            "Compared groups hold their items in like shares."
            if rows
            else "Not tested: no compared groups share items."
        )
        return Check(name, title, False, sentence, detail)
    worst = detail.sort_values("imbalance", kind="stable").iloc[-1]
    sentence = (
        f"The cells are unbalanced: {percent(worst['imbalance'])} of the rows of {worst['measure']} "
        f"({worst['group']}) would have to change item to match the control. A paired contrast compares "
        "within items, so it can differ from the gap between the estimates. A regression does so only with "
        "`item` in its formula."
    )
    return Check(name, title, True, sentence, detail)


def _sides(entry: Entry, grouping: Grouping) -> Iterator[tuple[str, Integers, Integers]]:
    """Yield each comparison in words, with its two sides' rows. A regression compares its factors' levels."""
    rows, formula = grouping.rows, entry.analysis.formula
    if formula is None:
        for group, control in controls(grouping, entry.analysis):
            if control:
                yield describe(grouping.names, group.labels), group.valued, control.valued
    elif "item" not in formula.columns:
        for name in (name for name in formula.columns if name in rows.results.factors):
            column = rows.column(name)
            (_, first), *others = split([column], np.flatnonzero(rows.present)).items()
            yield from ((describe([name], [column.label(code)]), own, first) for (code,), own in others)


def dependence(entries: list[Entry]) -> Check:
    """Check whether clusters that the intervals take as independent resemble each other."""
    name, title = "dependence", "Independence of clusters"
    if (detail := _detail(entries, _dependence)).empty:
        return Check(
            name, title, False, "No clusters share a trial, an item or another sampled unit.", pd.DataFrame()
        )
    clear = detail[(detail["p"] < 0.01 / len(detail)) & (detail["variance_ratio"] >= 2)]
    unsure = detail[(detail["shared"] == "trial") & (detail["levels"] < 10)]
    if clear.empty and unsure.empty:
        return Check(name, title, False, "Clusters that share a unit are not clearly alike.", detail)
    worst = clear.sort_values("variance_ratio", kind="stable").iloc[-1] if len(clear) else unsure.iloc[0]
    shared = worst["shared"]
    finding = (
        f"rows that share a {shared} are alike"
        if len(clear)
        else f"its rows come from only {worst['levels']} trial(s)"
    )
    sentence = (
        f"{worst['measure']} is clustered by {worst['cluster']}, but {finding}, so the intervals may be too "
        f"narrow. Use `cluster: {shared}`" + ("." if shared == "trial" else f", or `crossed` with {shared}.")
    )
    return Check(name, title, True, sentence, detail)


def _dependence(entry: Entry, grouping: Grouping) -> Iterator[Row]:
    rows, analysis = grouping.rows, entry.analysis
    groups = [group for group in grouping.groups.values() if len(group.valued)]
    members = np.concatenate([group.valued for group in groups])
    cell = np.repeat(np.arange(len(groups)), [len(group.valued) for group in groups])
    modeled = analysis.formula.columns if analysis.formula else []
    values = next(series_of(rows))[1][members]
    clusters = [codes[members] for codes in (grouping.cluster, grouping.second) if codes is not None]
    for name in _sampled_columns(rows, analysis.measure, analysis.cluster):
        if name in (*grouping.names, *modeled):
            continue
        unit = combine([rows.column(name).codes[members]], len(members))
        levels, inside = int(unit.max()) + 1, combine([cell, unit], len(members))
        if any(combine([inside, own], len(members)).max() == inside.max() for own in clusters):
            continue  # each level lies within one cluster
        if name != "trial" and levels < (2 if name in ("item", *analysis.cluster) else _FEWEST_LEVELS):
            continue
        ratio, p = _between_units(values, cell, inside, clusters[0])
        yield {
            "measure": analysis.measure,
            "cluster": groups[0].unit,
            "shared": name,
            "levels": levels,
            "variance_ratio": ratio,
            "p": p,
        }


def _sampled_columns(rows: Rows, measure: str, cluster: list[str]) -> list[str]:
    """List the columns whose levels may be a sample, with an effect of their own."""
    spec = (rows.results.study.get("measures") or {}).get(measure)
    own = [name for name in spec.get("columns") or () if name in rows.own] if isinstance(spec, dict) else []
    of_items = [f"item.{name}" for name in rows.results.items if name != "id"]
    # Repetitions count as a sample only if the study uses them, for example to pick a name.
    played = str([rows.results.study.get(key) for key in ("values", "seats", "steps", "game")])
    own += ["repetition"] if "repetition" in played else []
    return list(dict.fromkeys(["trial", "item", *cluster, *own, *of_items]))


def _between_units(values: Floats, cell: Integers, unit: Integers, cluster: Integers) -> tuple[float, float]:
    """Run an ANOVA of the clusters' means by unit, within the entry's groups. Gives F and p."""
    part = combine([unit, cluster], len(values))
    first = np.unique(part, return_index=True)[1]
    means, cell, unit = np.bincount(part, values) / np.bincount(part), cell[first], unit[first]
    by_cell, by_unit = ((np.bincount(key, means) / np.bincount(key))[key] for key in (cell, unit))
    between_df, within_df = int(unit.max() - cell.max()), len(means) - int(unit.max()) - 1
    between, within = float(((by_unit - by_cell) ** 2).sum()), float(((means - by_unit) ** 2).sum())
    if not between_df or between <= 1e-20 * float((means**2).sum()):
        return np.nan, np.nan
    ratio = between / between_df / max(within / within_df, 1e-12 * between)
    return ratio, float(fdtrc(between_df, within_df, ratio))


def attrition(entries: list[Entry]) -> Check:
    """Check whether the late points of a curve rest on fewer trials than the first."""
    name, title = "attrition", "Trials that end early"
    if (detail := _detail(entries, _attrition)).empty:
        return Check(
            name, title, False, "Not tested: no analysis follows trials along a loop.", pd.DataFrame()
        )
    worst = detail.iloc[int((detail["last_trials"] / detail["first_trials"]).argmin())]
    if worst["last_trials"] >= 0.9 * worst["first_trials"]:
        return Check(name, title, False, "Nearly every trial lasts to the end of each curve.", detail)
    where = f" ({worst['group']})" if worst["group"] != "all" else ""
    sentence = (
        f"Trials end at different points: n for {worst['measure']}{where} falls from "
        f"{worst['first_trials']:,} trials to {worst['last_trials']:,} at {worst['last']}. "
        "The late points describe only the trials that lasted."
    )
    return Check(name, title, True, sentence, detail)


def _attrition(entry: Entry, grouping: Grouping) -> Iterator[Row]:
    rows, formula = grouping.rows, entry.analysis.formula
    for name in (*grouping.names, *(formula.columns if formula else ())):
        if name not in rows.own or name in rows.results.trials:
            continue
        along = rows.column(name)
        if len(along.labels) < 2 or any(type(label) not in (int, float) for label in along.labels):
            continue
        names = [other for other in grouping.names if other != name]
        columns = [rows.column(other) for other in names]
        for codes, members in split(columns, np.flatnonzero(rows.present & (along.codes >= 0))).items():
            trials = {code: np.unique(rows.trial[own]) for (code,), own in split([along], members).items()}
            first, last = trials[min(trials)], trials[max(trials)]
            if len(trials) > 1 and np.isin(last, first).any():  # else it is no loop within trials
                labels = [column.label(code) for column, code in zip(columns, codes, strict=True)]
                row: Row = {"measure": entry.analysis.measure, "group": describe(names, labels) or "all"}
                row["last"] = describe([name], [along.label(max(trials))])
                yield row | {"first_trials": len(first), "last_trials": len(last)}
