"""Works out one analysis entry."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from aschlab.core.answers import SUSPECTED
from aschlab.core.templates import gives_truth
from aschlab.evaluation.analysis.contrasts import by_wording, contrasts, controls
from aschlab.evaluation.analysis.estimates import Estimator, estimates
from aschlab.evaluation.analysis.findings import (
    GROUP_TABLES,
    TESTS,
    WORDINGS,
    Entry,
    Row,
)
from aschlab.evaluation.analysis.frames import group_table, table, table_name
from aschlab.evaluation.analysis.given import selected
from aschlab.evaluation.analysis.groups import Grouping
from aschlab.evaluation.analysis.inputs import PLAYED_BY, Results
from aschlab.evaluation.analysis.judges_apart import JudgeCheck
from aschlab.evaluation.analysis.likeness import likeness, people_of, with_summaries
from aschlab.evaluation.analysis.ranking import ranked
from aschlab.evaluation.analysis.ratings import ratings, with_players
from aschlab.evaluation.analysis.regression import INTERCEPT, coefficients
from aschlab.evaluation.analysis.reliability import reliability
from aschlab.evaluation.analysis.selection import Unanswerable, describe
from aschlab.evaluation.analysis.spec import Analysis, same_label
from aschlab.statistics.censoring import Survival, log_rank
from aschlab.statistics.samples import matched


def work_out(results: Results, analysis: Analysis, position: int) -> Entry:
    if "model" not in results.trials:
        analysis = _for_one_model(analysis)
    try:
        entry = _entry(results, analysis, position)
    except Unanswerable as problem:
        entry = _without_data(analysis, position, [str(problem)])
    if results.looks and (not analysis.headline or analysis.tests):
        what = "The classical tests are" if analysis.headline else "These intervals and p are"
        entry = replace(entry, notes=[f"{what} not adjusted for the study's `looks`.", *entry.notes])
    used = results.trials[results.trials["trial"].isin(entry.observations["trial"])]
    expected = used.loc[used["status"] == "done", "expected"].fillna(False).astype(bool)
    if (
        not entry.observations["value"].notna().any()
        and analysis.statistic != "sd"
        and _would_be_a_rate(results, analysis)
    ):
        statistic = entry.estimates["statistic"].replace("mean", "rate")
        entry = replace(entry, kind="rate", estimates=entry.estimates.assign(statistic=statistic))
    return replace(
        entry,
        label=results.label(analysis.measure),
        expected=bool(len(expected) and expected.all()) and analysis.measure != SUSPECTED,
        words=results.study.get("words") or {},
    )


def _would_be_a_rate(results: Results, analysis: Analysis) -> bool:
    """With no value to go by, tell a measure's kind from its template or from the values cited beside it."""
    written = (results.study.get("measures") or {}).get(analysis.measure)
    written = written if isinstance(written, dict) else {"value": written}
    if written.get("count") or gives_truth(written.get("value")):
        return True
    references = [*analysis.human, *analysis.published]
    cited = [one.value for one in references if isinstance(one.value, float)]
    cited += [value for one in references if not analysis.censored for _, value in one.curve or ()]
    return bool(cited) and analysis.statistic == "mean" and all(0 <= value <= 1 for value in cited)


def _for_one_model(analysis: Analysis) -> Analysis:
    """Take `model` out of an entry, for a run with only one model, which makes no factor."""

    def without(columns: list[str]) -> list[str]:
        return [name for name in columns if name != "model"]

    tests = [
        test.model_copy(update={"by": test.by and without(test.by), "within": without(test.within)})
        for test in analysis.tests
    ]
    changes: Row = {"by": without(analysis.by), "cluster": without(analysis.cluster), "tests": tests}
    changes["crossed"] = without(analysis.crossed)
    if "model" in analysis.control and not analysis.regress:
        changes["control"] = {}
    return analysis.model_copy(update=changes)


def _entry(results: Results, analysis: Analysis, position: int) -> Entry:
    rows, notes = selected(results, analysis)
    if not len(rows):
        return _without_data(analysis, position, notes or ["There are no rows."])
    if analysis.rating:
        rows, rated = with_players(rows, analysis.rating)
        changes = {"by": list(dict.fromkeys([*analysis.by, rated])), "figure": analysis.figure or "none"}
        analysis = analysis.model_copy(update=changes | {"rating": rated})
    if analysis.statistic == "sd" and rows.kind != "text":
        if rows.whose("expected", True)[rows.present].any():
            raise Unanswerable(
                "These values are expectations, which vary less than answers do. Use `read: text`."
            )
        rows = replace(rows, kind="number", bounded=False)
    grouping = Grouping.of(rows, analysis)
    if refusal := JudgeCheck(rows, analysis.measure).refusal(one.valued for one in grouping.groups.values()):
        notes.append(refusal)
    if not (refusal and analysis.rank == "model"):
        grouping = ranked(grouping, analysis)
    by = [table_name(name) for name in grouping.names]
    groups = [group.labels for group in grouping.groups.values()]
    if "read" in grouping.names and "read" not in analysis.by:
        notes.append("Answers that were read in different ways are kept apart.")
    if PLAYED_BY in grouping.names:
        notes.append("People's seats are kept apart from the others.")
    if analysis.regress:
        terms, remarks = coefficients(grouping, analysis)
        found = {"coefficients": terms}
    else:
        humans = people_of(analysis, grouping)
        alike, remarks = likeness(grouping, analysis, humans)
        found = {
            "estimates": estimates(grouping, analysis),
            "contrasts": contrasts(grouping, analysis),
            "tests": _tests(grouping, analysis),
            "likeness": alike,
        }
        found |= ratings(grouping, analysis.rating) if analysis.rating else {}
        if analysis.reliability:
            found["reliability"] = reliability(grouping, analysis, analysis.reliability)
        remarks = [*_notes(grouping, analysis), *remarks]
    entry = Entry(
        position=position,
        analysis=analysis if analysis.regress else with_summaries(analysis, humans, rows.kind == "rate"),
        kind=rows.kind,
        by=by,
        groups=groups,
        observations=_observations(grouping, by, analysis),
        notes=notes + remarks,
        grouping=grouping,
        **_tables(analysis, position, by, found),
    )
    return _with_wordings(entry, grouping)


def _notes(grouping: Grouping, analysis: Analysis) -> list[str]:
    notes = []
    places = {grouping.names.index(name): label for name, label in analysis.control.items()}
    groups = [group.labels for group in grouping.groups.values()]
    if not any(all(same_label(group[at], label) for at, label in places.items()) for group in groups):
        notes.append(f"`control` matches no row with {describe(analysis.control, places.values())}.")
    if analysis.censored and not analysis.lasted and grouping.rows.kind == "rate":
        notes.append(
            "A censored false counts as true here, which is the best case. To allow for how far each row "
            "got, name that measure under `lasted`."
        )
    return notes


def _tests(grouping: Grouping, analysis: Analysis) -> list[Row]:
    if analysis.tests:
        from aschlab.evaluation.analysis.classical import run_test  # scipy.stats is slow to import

        return [row for test in analysis.tests for row in run_test(grouping, test, analysis)]
    found = []
    for group, control in (
        controls(grouping, analysis) if analysis.censored and grouping.lasted is None else ()
    ):
        sides = matched(*(grouping.sample(side, grouping.rows.values) for side in (group, control)))
        statistic, df, p = log_rank(*sides)
        against = describe(analysis.control, analysis.control.values())
        term = f"{describe(grouping.names, group.labels)} against {against}"
        row: Row = {"test": "log_rank", "within": "", "term": term, "unit": "row", "symbol": "χ²", "note": ""}
        clusters = len(np.union1d(*(side.cluster for side in sides)))
        if math.isfinite(df):
            row |= {"symbol": "F", "df2": df}
            row["note"] = (
                f"The rows lie in {clusters:,} clusters, so this is an F on {df:.3g} d.f., and no χ²."
            )
        if math.isnan(statistic) and not math.isnan(p):
            row["note"] = (
                f"All {clusters:,} clusters differ alike, so there is no statistic. p counts their signs."
            )
        found.append(
            row | {"n": sum(len(side.values) for side in sides), "statistic": statistic, "df": 1, "p": p}
        )
    return found


def _with_wordings(entry: Entry, grouping: Grouping) -> Entry:
    analysis, rows = entry.analysis, grouping.rows
    if len(rows.results.factors.get("wording", ())) < 2 or analysis.regress or grouping.lasted is not None:
        return entry
    if not analysis.control or "wording" in (*analysis.control, *analysis.crossed, *analysis.cluster):
        return entry
    if "wording" in analysis.by:
        analysis = analysis.model_copy(update={"by": [name for name in analysis.by if name != "wording"]})
        grouping = Grouping.of(rows, analysis)
    head = {"analysis": entry.position, "measure": analysis.measure}
    by = [table_name(name) for name in grouping.names]
    return replace(entry, wordings=group_table(head, by, by_wording(grouping, analysis), WORDINGS))


def _tables(analysis: Analysis, position: int, by: list[str], found: dict[str, list[Row]]) -> dict[str, Any]:
    head = {"analysis": position, "measure": analysis.measure}
    rest = [name for name in by if name != table_name(analysis.rating or "")]  # its levels stand in `level`
    tables = {
        name: group_table(head, rest if "level" in own else by, found.get(name, []), own)
        for name, own in GROUP_TABLES.items()
    }
    return tables | {"tests": table([head | row for row in found.get("tests", [])], TESTS)}


def _observations(grouping: Grouping, by: list[str], analysis: Analysis) -> pd.DataFrame:
    rows, group = grouping.rows, np.full(len(grouping.rows), -1)
    for index, one in enumerate(grouping.groups.values()):
        group[one.members] = index
    frame: dict[str, Any] = {name: rows.results.trials[name].array[rows.trial] for name in ("trial", "item")}
    for name, column in zip(by, grouping.columns, strict=True):
        frame[name] = pd.Series(column.cells(), dtype=object)
    values: Any = rows.values
    if rows.kind == "text":
        texts = np.array([*rows.categories, None], dtype=object)
        values = texts[np.nan_to_num(rows.values, nan=-1).astype(int)]
    frame |= {"group": group, "cluster": grouping.cluster, "value": values}
    if (top := Estimator.of(rows, analysis).top) is None:
        return pd.DataFrame(frame)[group >= 0].reset_index(drop=True)
    curves = []
    for index, one in enumerate(grouping.groups.values()):
        if len(one.valued):
            curve = Survival.of(grouping.sample(one, rows.values), top)
            curves.append(pd.DataFrame({"group": index, "value": curve.steps, "weight": curve.masses}))
    return pd.concat(curves, ignore_index=True).assign(trial=lambda frame: frame.index)


def _without_data(analysis: Analysis, position: int, notes: list[str]) -> Entry:
    """Build an entry with one empty result, so that it does not just vanish from the tables."""
    by = [table_name(name) for name in analysis.by]
    labels = (None,) * len(by)
    row: Row = {"labels": labels, "n": 0, "missing": 0, "unfinished": 0, "clusters": 0}
    row |= {
        "statistic": analysis.statistic,
        "term": INTERCEPT,
        "meaning": "",
        "method": "",
        "note": " ".join(notes),
    }
    columns = dict.fromkeys(["trial", "item", *by], object) | {"group": int, "cluster": int, "value": float}
    return Entry(
        position=position,
        analysis=with_summaries(analysis, people_of(analysis), rate=False),
        kind="number",
        by=by,
        groups=[labels],
        observations=pd.DataFrame({name: pd.Series(dtype=dtype) for name, dtype in columns.items()}),
        notes=notes,
        **_tables(analysis, position, by, {"coefficients" if analysis.regress else "estimates": [row]}),
    )
