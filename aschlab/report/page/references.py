"""Sets an entry's estimates beside human and published values, and says where those come from."""

from dataclasses import replace
from typing import Any

import pandas as pd

from aschlab.evaluation.analysis.findings import Entry
from aschlab.report.figures.groups import (
    APART,
    Cited,
    as_number,
    cited,
    dimensions,
    is_rate,
    measure_name,
    name_of,
    quantity,
    rows_of,
    split,
    x_column,
)
from aschlab.report.formatting import (
    MISSING,
    amount,
    column_name,
    describe,
    estimate_span,
    known,
    level,
    listing,
    placed,
)
from aschlab.report.page.tabular import Cell, Table, label_columns, tabulate


def values_cited(entry: Entry) -> list[Cited]:
    """The human and published values, with each point of a curve that lies on one of the entry's levels."""
    found = [c for c in cited(entry) if c.reference.value is not None]
    if entry.analysis.censored or entry.analysis.figure == "survival" or (x := x_column(entry)) is None:
        return found
    labels = {as_number(level(row[x])): row[x] for row in rows_of(entry)}
    for c in sorted(cited(entry), key=lambda c: -(c.reference.n or 0)):  # the lead quotes the first
        for at, value in c.reference.curve or ():
            if at in labels:
                point = {"value": value, "group": c.reference.group | {x.removeprefix("by."): labels[at]}}
                found.append(replace(c, reference=c.reference.model_copy(update=point)))
    return found


def curve_points(entry: Entry) -> Table:
    """Build a table of every point of the human and published curves."""
    rows = [
        {"whose": c.name, "group": describe(c.reference.group), "at": at, "value": value}
        for c in cited(entry)
        for at, value in c.reference.curve or ()
    ]
    lasting = bool(entry.analysis.censored or entry.analysis.figure == "survival")
    x = measure_name(entry) if lasting else column_name(x_column(entry) or "at")
    words = [
        (name, [level(row[key]) for row in rows])
        for name, key in (("whose", "whose"), ("group", "group"), (x, "at"))
    ]
    title = "Share that reached it" if lasting else quantity(entry).capitalize()
    numbers = [(title, [(amount(row["value"], lasting or is_rate(entry)), "") for row in rows])]
    caption = "The points of the human and published curves."
    return tabulate(
        f"{entry.analysis.measure}-curves", caption, words, numbers, pd.DataFrame(rows), folded=True
    )


def side_by_side(entry: Entry, whose: str) -> Table | None:
    """Build a table of our models beside human and published values. None if there is nothing to compare."""
    rows, rate = rows_of(entry), is_rate(entry)
    apart = [name for name in entry.by if name in APART]
    own = [name for name in dimensions(entry) if name not in apart]
    groups, models = split(rows, own), split(rows, apart)
    references = values_cited(entry)
    if not (references or (len(rows) > len(groups) and own)):
        return None
    shown: dict[str, dict[Any, Cell]] = {}
    data = []
    for model, mine in models.items():
        name = name_of(model, apart) or whose
        for key, (row, *_) in split(mine, own).items():
            value, interval = estimate_span(row, rate)
            if entry.analysis.statistic == "median" and known(row["q1"]):
                interval = "; ".join(filter(None, [interval, f"IQR {amount(row['q3'] - row['q1'], rate)}"]))
            shown.setdefault(name, {})[key] = value, interval
            ours = {end: row[end] for end in ("n", "estimate", "low", "high")}
            data.append({"whose": name} | {column: row[column] for column in own} | ours)
    for c in references:
        name = c.name
        for key, (row, *_) in groups.items():
            if c.fits({column: row[column] for column in own}):
                spread = "" if c.reference.iqr is None else f"IQR {amount(c.reference.iqr, rate)}"
                cells = shown.setdefault(name, {})
                earlier = f"{cells[key][0]} / " if key in cells else ""
                cells[key] = earlier + amount(c.reference.value, rate), spread
                theirs = {"n": c.reference.n, "estimate": c.reference.value, "source": c.reference.source}
                data.append({"whose": name} | {column: row[column] for column in own} | theirs)
    blank = (MISSING, "")
    if len(groups) <= max(len(shown), 3):
        words = [("", list(shown))]
        titles = [name_of(key, own) or quantity(entry) for key in groups]
        numbers = [
            (title, [cells.get(key, blank) for cells in shown.values()])
            for title, key in zip(titles, groups, strict=True)
        ]
    else:
        words = label_columns([mine[0] for mine in groups.values()], own)
        numbers = [(name, [cells.get(key, blank) for key in groups]) for name, cells in shown.items()]
    by = f" by {listing(map(column_name, own))}" if own else ""
    caption = f"The {quantity(entry)}{by}, side by side. Ours have 95% confidence intervals."
    return tabulate(f"{entry.analysis.measure}-comparison", caption, words, numbers, pd.DataFrame(data))


def sources(entry: Entry) -> list[str]:
    """Say where the human and published values come from, and what to know before comparing."""
    found: dict[tuple[bool, str, str], list[Any]] = {}
    for c in cited(entry):
        found.setdefault((c.human, c.reference.source, c.reference.note), []).append(c.reference)
    lines = []
    for (human, source, note), references in found.items():
        labels = listing(dict.fromkeys(reference.label for reference in references if reference.label))
        sizes = {reference.n for reference in references}
        only = references[0].value if len(references) == 1 else None
        where = f" {placed(references[0].group, entry.words)}" if references[0].group else ""
        facts = [
            "" if only is None else amount(only, is_rate(entry)) + where,
            f"n = {references[0].n:,}" if len(sizes) == 1 and references[0].n else "",
            source.rstrip(".") or "no source given",
        ]
        whose = ("People" if human else "Published") + (f" ({labels})" if labels and labels != source else "")
        note = f"{note[:1].upper()}{note[1:].rstrip('.')}." if note else ""
        lines.append(f"{whose}: {'; '.join(filter(None, facts))}. {note}".strip())
    return lines
