"""Selects an entry's rows by its `where` and its `given`."""

import numpy as np

from aschlab.evaluation.analysis.inputs import Results
from aschlab.evaluation.analysis.scripted_rows import among_others
from aschlab.evaluation.analysis.selection import Rows, Unanswerable, combine, measure_names
from aschlab.evaluation.analysis.spec import Analysis, Label, same_label
from aschlab.statistics.samples import Mask


def selected(results: Results, analysis: Analysis) -> tuple[Rows, list[str]]:
    """The rows that an entry keeps, and notes on what it left out."""
    rows, notes = Rows.of(results, analysis.measure, analysis.share).where(analysis.where)
    if (scripted := among_others(rows, analysis)).any():
        rows = rows.take(~scripted)
        notes.append(
            f"{scripted.sum():,} rows of scripted seats are left out. To see them, add `seat` to `by`."
        )
    if not analysis.given or not len(rows):
        return rows, notes
    given = {
        name: labels for name, labels in analysis.given.items() if name != "model" or name in results.factors
    }
    conditions = {name: labels for name, labels in given.items() if name in measure_names(results)}
    cell = {name: labels for name, labels in given.items() if name not in conditions}
    if not conditions:
        raise Unanswerable("`given` names no measure. Say what must hold, as in {arm: alone, correct: true}.")
    kept = np.ones(len(rows), bool)
    for measure, labels in conditions.items():
        kept &= _held(Rows.of(results, measure), labels, cell)[rows.trial]
    item = rows.column("item").codes
    words = ", ".join(f"{name} = {' or '.join(map(str, labels))}" for name, labels in given.items())
    counts = f"{len(np.unique(item[kept])):,} of {len(np.unique(item)):,} items"
    notes.append(f"Only items for which {words} held: {counts}, {kept.sum():,} of {len(rows):,} rows.")
    if any(same_label(label, one) for name, label in analysis.control.items() for one in cell.get(name, ())):
        notes.append(
            "The items were chosen by the control's own answers. Where answers vary by chance, that alone "
            "can make a difference: compare with a cell that asks again."
        )
    return rows.take(kept), notes


def _held(every: Rows, labels: list[Label], cell: dict[str, list[Label]]) -> Mask:
    """For each trial, whether all values of its item in the named cell have one of the labels.

    Factors that are crossed with the cell, such as the model, keep the trial's own level.
    """
    results = every.results
    there = every.where(cell)[0]
    count = len(results.trials)
    trials = Rows(results, "number", False, [], np.zeros(count), np.arange(count), results.trials[[]])
    inside = trials.where({name: labels for name, labels in cell.items() if name in results.factors})[0].trial
    columns = [trials.column("item").codes]
    for name in results.factors:
        codes = trials.column(name).codes
        if name not in cell and (name == "model" or np.isin(codes, codes[inside]).all()):
            columns.append(codes)
    key = combine(columns, len(trials))
    there = there.take(there.present)
    holds = np.zeros(len(there), bool)
    for label in labels:
        holds |= _equals(there, label)
    return np.isin(key, key[there.trial]) & ~np.isin(key, key[there.trial[~holds]])


def _equals(rows: Rows, label: Label) -> Mask:
    if rows.kind == "text":
        return np.isin(
            rows.values, [code for code, text in enumerate(rows.categories) if same_label(text, label)]
        )
    if rows.kind == "rate" and isinstance(label, bool):  # a scored answer counts as its likelier value
        return rows.values > 0.5 if label else rows.values < 0.5
    if isinstance(label, str):
        raise Unanswerable(f"`given` compares a measure that holds no text with '{label}'.")
    return np.asarray(np.isclose(rows.values, label, rtol=1e-12, atol=0))
