"""The overview of several studies: their main estimates, as tables and on a radar."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Any

import pandas as pd

from aschlab.evaluation.analysis.findings import Entry
from aschlab.report.export import plain
from aschlab.report.figures.canvas import Drawing, render
from aschlab.report.figures.groups import (
    SCRIPTED,
    Cited,
    Row,
    is_rate,
    measure_name,
    real,
    rows_of,
    within,
)
from aschlab.report.figures.radar import FEWEST_SPOKES, MOST_SPOKES, radar
from aschlab.report.formatting import (
    amount,
    column_name,
    estimate_span,
    level,
    listing,
    number,
    p_value,
    placed,
    span,
)
from aschlab.report.page.comparison import ReportedStudy
from aschlab.report.page.entry_tables import robust_column
from aschlab.report.page.progress import Progress
from aschlab.report.page.references import values_cited
from aschlab.report.page.tabular import Cell, Table, tabulate

FEWEST_ON_RADAR = 5


@dataclass(frozen=True)
class Headline:
    """One line of the overview: a study's main estimate for each model."""

    study: str
    title: str
    group: str  # the group that the study marked, in words
    rate: bool
    models: dict[str, Row]
    references: list[Cited]
    planned: list[bool | None]  # in each run

    @property
    def standing(self) -> str:
        if not any(mark is not None for mark in self.planned):
            return ""
        return "planned" if all(self.planned) else "exploratory"

    @property
    def people(self) -> float:
        """The human value if there is just one, else NaN."""
        values = {c.reference.value for c in self.references if c.human}
        return real(values.pop()) if len(values) == 1 else math.nan

    @property
    def is_thin(self) -> bool:
        """Whether some estimate rests on too few independent units to be drawn without its interval."""
        return any(not real(row["clusters"]) >= FEWEST_ON_RADAR for row in self.models.values())

    @property
    def published(self) -> list[float]:
        return [real(c.reference.value) for c in self.references if not c.human]


def headlines_of(studies: list[ReportedStudy]) -> list[Headline]:
    found: dict[tuple[str, str, int, bool], Headline] = {}
    for study in studies:
        for run in study.runs:
            entries = {entry.position: entry for entry in run.findings.entries}
            for row in run.findings.headlines.to_dict("records"):
                entry = entries[row["analysis"]]
                parts = (plain(row["title"]) or measure_name(entry), plain(row["group"]))
                title = ", ".join(level(part) for part in parts if part)
                marked = entry.analysis.headline
                group = placed(marked, entry.words) if isinstance(marked, dict) else ""
                group = group[:1].upper() + group[1:]
                line = Headline(study.name, title, group, is_rate(entry), {}, _beside(entry, row), [])
                line = found.setdefault((study.name, title, entry.position, line.rate), line)
                model = run.models.get(level(row["model"]), run.label)
                line.models[SCRIPTED if plain(row["scripted"]) else model] = row
                line.planned.append(entry.planned)
    return list(found.values())


def _beside(entry: Entry, headline: Row) -> list[Cited]:
    """The human and published values that belong to a row of `Findings.headlines`."""
    marked = entry.analysis.headline if isinstance(entry.analysis.headline, dict) else {}
    rows = [
        row
        for row in rows_of(entry)
        if within(row, marked)
        and all(plain(row[end]) == plain(headline[end]) for end in ("n", "estimate", "low"))
    ]
    return [c for c in values_cited(entry) if rows and all(map(c.fits, rows))]


def radar_of(
    studies: list[ReportedStudy], lines: list[Headline], stamp: str
) -> tuple[Drawing | None, list[str]]:
    """The radar, and sentences on each study that it lacks."""
    sparse = {
        study.name
        for study in studies
        for run in study.runs
        if Progress.of(run.results).done <= run.results.provenance.get("cells", 0)
    }
    drawn = [line for line in lines if line.rate and not line.is_thin and line.study not in sparse]
    lacking: dict[str, list[str]] = {}
    for study in studies:
        own = [line for line in lines if line.study == study.name]
        if not any(line.rate for line in own):
            why = "whose main result is no rate" if own else "with no result marked as the main one"
            lacking.setdefault(why, []).append(study.name)
        elif left := [line for line in own if line.rate and not any(line is one for one in drawn)]:
            name = study.name if len(left) == sum(line.rate for line in own) else f"part of {study.name}"
            lacking.setdefault("with too few trials or items to stand without an interval", []).append(name)
    said = [f"The radar leaves out {listing(names)}, {why}." for why, names in lacking.items()]
    if not FEWEST_SPOKES <= len(drawn) <= MOST_SPOKES:
        return None, [
            f"There is no radar, as it takes {FEWEST_SPOKES} to {MOST_SPOKES} rates and has {len(drawn)}.",
            *said,
        ]
    rates = {
        model: [real(line.models.get(model, {}).get("estimate")) for line in drawn]
        for model in dict.fromkeys(model for line in drawn for model in line.models)
    }
    people, published = [line.people for line in drawn], [line.published for line in drawn]
    return render(lambda: radar(short_titles(drawn), rates, people, published), stamp), said


def overview_tables(lines: list[Headline]) -> list[Table]:
    """Build a table of each model's estimates and lifts, and one beside human and published values."""
    ours = [(line, model, row) for line in lines for model, row in line.models.items()]
    leading = [model == next(iter(line.models)) for line, model, _ in ours]
    words = [
        ("Study", [line.study if first else "" for (line, _, _), first in zip(ours, leading, strict=True)]),
        ("Result", [line.title if first else "" for (line, _, _), first in zip(ours, leading, strict=True)]),
    ]
    words.append(("Plan", [line.standing for line, _, _ in ours]))
    if len(models := dict.fromkeys(model for _, model, _ in ours)) > 1:
        words.append(("Model", [model for _, model, _ in ours]))
    numbers = [
        ("n", [(number(row["n"], 100), "") for _, _, row in ours]),
        ("Estimate", [estimate_span(row, line.rate) for line, _, row in ours]),
        (
            "Lift",
            [span(row["lift"], row["lift_low"], row["lift_high"], line.rate, True) for line, _, row in ours],
        ),
        ("p of lift", [(p_value(row["p"]), "") for _, _, row in ours]),
        ("Holm p", [(p_value(row["p_holm"]), "") for _, _, row in ours]),
        robust_column([row for _, _, row in ours]),
    ]
    caption = (
        "The main estimates, with 95% confidence intervals. "
        "The lift is over the control, else over chance; for a rate it is in percentage points. "
        "The intervals and p are unadjusted; Holm p allows for the other contrasts of that analysis."
    )
    data = pd.DataFrame(
        [{"study": line.study, **row, "model": model} | _plan(line) for line, model, row in ours]
    )
    groups = [line.group for line, _, _ in ours]
    tables = [tabulate("overview", caption, words, numbers, data.assign(note=groups), groups)]
    if any(line.references for line in lines):
        tables.append(_with_published(lines, list(models)))
    return tables


def _plan(line: Headline) -> dict[str, str]:
    return {"plan": line.standing} if line.standing else {}


def _with_published(lines: list[Headline], models: list[str]) -> Table:
    values: dict[str, dict[int, Any]] = {model: {} for model in models}
    for at, line in enumerate(lines):
        for model, row in line.models.items():
            values[model][at] = row["estimate"]
        for c in line.references:
            values.setdefault(c.name, {})[at] = c.reference.value
    titles = short_titles(lines)
    numbers: list[tuple[str, list[Cell]]] = [
        (title, [(amount(own.get(at), line.rate), "") for own in values.values()])
        for at, (title, line) in enumerate(zip(titles, lines, strict=True))
    ]
    data = [
        {"whose": name, "study": lines[at].study, "title": lines[at].title, "estimate": value}
        | _plan(lines[at])
        for name, own in values.items()
        for at, value in own.items()
    ]
    caption = (
        "Our estimates beside human and published values. Each study's section gives sources and caveats."
    )
    return tabulate("overview-published", caption, [("", list(values))], numbers, pd.DataFrame(data))


def short_titles(lines: list[Headline]) -> list[str]:
    per_study = Counter(line.study for line in lines)
    titles = [
        line.title if per_study[line.study] > 1 else column_name(line.study.rpartition("/")[2])
        for line in lines
    ]
    return [
        (f"{line.study}: {line.title}" if titles.count(title) > 1 else title)
        + " (exploratory)" * (line.standing == "exploratory")
        for line, title in zip(lines, titles, strict=True)
    ]
