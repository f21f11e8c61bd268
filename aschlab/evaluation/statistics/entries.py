"""Work out one analysis entry, and lay its rows out as tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from aschlab.evaluation.results import Results
from aschlab.evaluation.spec import Analysis, same_label
from aschlab.evaluation.statistics.estimates import Row, contrasts, estimates
from aschlab.evaluation.statistics.findings import CONTRASTS, ESTIMATES, TESTS, Entry
from aschlab.evaluation.statistics.groups import Grouping
from aschlab.evaluation.statistics.selection import Rows, Unanswerable, describe

_TAKEN = {"analysis", "measure", "group", "cluster", "value", *ESTIMATES, *CONTRASTS}
_COUNTS = {"analysis", "n", "n_control", "missing", "unfinished", "clusters"}
_TEXTS = {"measure", "category", "control", "effect_name", "method", "note", "test", "within", "term"}
_TEXTS |= {"unit", "symbol", "title", "group", "first", "second", "first_gave", "second_gave"}


def table_name(column: str) -> str:
    """What the tables call a `by` column."""
    return f"by.{column}" if column in _TAKEN else column


def table(rows: Sequence[Row], columns: Sequence[str], labels: Sequence[str] = ()) -> pd.DataFrame:
    """Rows as a table whose columns have the same types however many rows there are."""
    frame = {}
    for name in columns:
        cells = [row.get(name) for row in rows]
        dtype: Any = float
        if name in labels:
            dtype = object
        elif name in _TEXTS or (name == "statistic" and "symbol" not in columns):
            dtype = "str"
        elif name in _COUNTS:
            dtype = "int64"
        elif name == "hyper_accurate":
            dtype = "boolean"
        frame[name] = pd.Series(cells, dtype=dtype)
    return pd.DataFrame(frame)


def work_out(results: Results, analysis: Analysis, position: int) -> Entry:
    if "model" not in results.trials:
        analysis = _for_one_model(analysis)
    try:
        return _entry(results, analysis, position)
    except Unanswerable as problem:
        return _without_data(analysis, position, [str(problem)])


def _for_one_model(analysis: Analysis) -> Analysis:
    """A study may group by `model` and yet be run with only one, which makes no factor."""

    def without(columns: list[str]) -> list[str]:
        return [name for name in columns if name != "model"]

    tests = [
        test.model_copy(update={"by": test.by and without(test.by), "within": without(test.within)})
        for test in analysis.tests
    ]
    changes = {"by": without(analysis.by), "cluster": without(analysis.cluster), "tests": tests}
    return analysis.model_copy(update=changes | ({"control": {}} if "model" in analysis.control else {}))


def _entry(results: Results, analysis: Analysis, position: int) -> Entry:
    rows, notes = Rows.of(results, analysis.measure, analysis.share).where(analysis.where)
    if not len(rows):
        return _without_data(analysis, position, notes or ["There are no rows."])
    grouping = Grouping.of(rows, analysis)
    by = [table_name(name) for name in grouping.names]
    groups = [group.labels for group in grouping.groups.values()]
    places = {grouping.names.index(name): label for name, label in analysis.control.items()}
    if not any(all(same_label(group[at], label) for at, label in places.items()) for group in groups):
        notes.append(f"`control` matches no row with {describe(analysis.control, places.values())}.")
    if "read" in grouping.names and "read" not in analysis.by:
        notes.append("Answers that were read in different ways are kept apart.")
    tests: list[Row] = []
    if analysis.tests:
        from aschlab.evaluation.statistics.classical import run_test  # scipy.stats is slow to import

        tests = [row for test in analysis.tests for row in run_test(rows, test, analysis.by)]
    tables = _tables(
        analysis, position, by, estimates(grouping, analysis), contrasts(grouping, analysis), tests
    )
    return Entry(position, analysis, rows.kind, by, groups, _observations(grouping, by), *tables, notes)


def _tables(
    analysis: Analysis,
    position: int,
    by: list[str],
    estimated: list[Row],
    contrasted: list[Row],
    tests: list[Row],
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    head = {"analysis": position, "measure": analysis.measure}

    def labeled(rows: list[Row], columns: Sequence[str]) -> pd.DataFrame:
        whole = [head | row | dict(zip(by, row["labels"], strict=True)) for row in rows]
        return table(whole, [*head, *by, *columns], by)

    return (
        labeled(estimated, ESTIMATES),
        labeled(contrasted, CONTRASTS),
        table([head | row for row in tests], TESTS),
    )


def _observations(grouping: Grouping, by: list[str]) -> pd.DataFrame:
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
    return pd.DataFrame(frame)[group >= 0].reset_index(drop=True)


def _without_data(analysis: Analysis, position: int, notes: list[str]) -> Entry:
    """An entry with one empty estimate, so that it does not just vanish from the tables."""
    by = [table_name(name) for name in analysis.by]
    labels = (None,) * len(by)
    row: Row = {"labels": labels, "n": 0, "missing": 0, "unfinished": 0, "clusters": 0}
    row |= {"statistic": analysis.statistic, "method": "", "note": " ".join(notes)}
    columns = dict.fromkeys(["trial", "item", *by], object) | {"group": int, "cluster": int, "value": float}
    observations = pd.DataFrame({name: pd.Series(dtype=dtype) for name, dtype in columns.items()})
    tables = _tables(analysis, position, by, [row], [], [])
    return Entry(position, analysis, "number", by, [labels], observations, *tables, notes)
