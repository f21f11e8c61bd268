"""Put a run's findings together."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from aschlab.evaluation.analysis.agreement import agreement
from aschlab.evaluation.analysis.entries import work_out
from aschlab.evaluation.analysis.findings import (
    CONTRASTS,
    ESTIMATES,
    GROUP_TABLES,
    HEADLINES,
    TESTS,
    Entry,
    Findings,
    Row,
)
from aschlab.evaluation.analysis.frames import records, table, table_name
from aschlab.evaluation.analysis.inputs import Results
from aschlab.evaluation.analysis.selection import Rows, describe, measure_names
from aschlab.evaluation.analysis.spec import Analysis, same_label
from aschlab.evaluation.checks.design import checks


def analyze(results: Results) -> Findings:
    """Work out the study's `analysis` and the validity checks.

    No random numbers are drawn. What the data cannot answer becomes a note, not an error.
    """
    entries = [
        replace(work_out(results, analysis, position), planned=_is_planned(results, position))
        for position, analysis in enumerate(plan(results))
    ]
    return Findings(
        entries=entries,
        estimates=_stacked([entry.estimates for entry in entries], ESTIMATES),
        contrasts=_stacked([entry.contrasts for entry in entries], CONTRASTS),
        tests=table([row for entry in entries for row in records(entry.tests)], TESTS),
        **{
            name: _stacked([own for entry in entries if len(own := getattr(entry, name))], columns)
            for name, columns in GROUP_TABLES.items()
            if name not in ("estimates", "contrasts")
        },
        headlines=table([row for entry in entries for row in _headlines(entry)], HEADLINES, ["model"]),
        checks=checks(results, entries),
        agreement=agreement(results),
    )


def plan(results: Results) -> list[Analysis]:
    """The study's entries, or else each measure that is not text by all factors."""
    if written := results.study.get("analysis"):
        return [Analysis.model_validate(entry) for entry in written]
    names = [name for name in measure_names(results) if name != "suspected"]  # a validity check has it
    factors = [name for name in results.factors if name != "model"]
    return [Analysis(measure=name, by=factors) for name in names if Rows.of(results, name).kind != "text"]


def _is_planned(results: Results, position: int) -> bool | None:
    if not (frozen := results.provenance.get("plan")):
        return None
    marks = frozen["planned"]  # none, if the study leaves its analysis to the default
    return not frozen["late"] and (
        marks[position : position + 1] == [True] if marks else not frozen["changes"]
    )


def _stacked(frames: list[pd.DataFrame], columns: Sequence[str]) -> pd.DataFrame:
    """The entries' tables as one, with the `by` columns of them all."""
    head = ["analysis", "measure"]
    by = list(
        dict.fromkeys(name for frame in frames for name in frame.columns if name not in (*head, *columns))
    )
    return table([row for frame in frames for row in records(frame)], [*head, *by, *columns], by)


def _headlines(entry: Entry) -> Iterator[Row]:
    analysis = entry.analysis
    if not analysis.headline:
        return
    wanted = {} if analysis.headline is True else analysis.headline

    def key(row: Row) -> tuple[str, ...]:
        return tuple(str(row[name]) for name in (*entry.by, "category"))

    def holds(row: Row, group: dict[str, object]) -> bool:
        return all(same_label(row.get(table_name(name)), label) for name, label in group.items())

    contrasts = {key(row): row for row in records(entry.contrasts)}
    chosen = [row for row in records(entry.estimates) if holds(row, dict(wanted))]
    if analysis.control and not wanted:
        chosen = [row for row in chosen if not holds(row, dict(analysis.control))]
    varying = [name for name in (*entry.by, "category") if name != "model"]
    varying = [name for name in varying if len({str(row[name]) for row in chosen}) > 1]
    for row in chosen:
        lift = [row[name] for name in ("above_chance", "above_low", "above_high", "chance_p")] + [None]
        if contrast := contrasts.get(key(row)):
            row = row | {"robust": contrast["robust"]}
            lift = [contrast[name] for name in ("difference", "low", "high", "p", "p_holm")]
        named = {"title": analysis.title, "group": describe(varying, [row[name] for name in varying])}
        yield row | named | dict(zip(("lift", "lift_low", "lift_high", "p", "p_holm"), lift, strict=True))
