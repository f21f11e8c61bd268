"""The tables of one analysis entry."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from aschlab.evaluation.export import plain
from aschlab.evaluation.figures.groups import (
    Row,
    cited,
    dimensions,
    is_rate,
    name_of,
    quantity,
    rows_of,
    split,
)
from aschlab.evaluation.figures.labels import (
    MISSING,
    amount,
    column_name,
    describe,
    known,
    level,
    listing,
    number,
    p_value,
    span,
)
from aschlab.evaluation.report.tabular import Cell, Table, tabulate, with_interval
from aschlab.evaluation.statistics.findings import Entry

TEST_NAMES = {
    "chi_square": "Chi-square",
    "anova": "ANOVA",
    "shapiro": "Shapiro-Wilk",
    "levene": "Levene",
    "welch": "Welch's ANOVA",
    "games_howell": "Games-Howell",
    "pearson": "Pearson",
}


def tables_of(entry: Entry, whose: str) -> list[Table]:
    wide = _side_by_side(entry, whose)
    folded = wide is not None or (len(entry.estimates) > 12 and entry.analysis.figure != "none")
    tables = [wide, _estimates(entry, folded), _contrasts(entry), _tests(entry)]
    return [table for table in tables if table and table.rows and table.header]


def _text(value: Any) -> str:
    return "" if plain(value) is None else level(value)


def _column(rows: list[Row], name: str, shown: Callable[[Any], str]) -> list[Cell]:
    return [(shown(row[name]), "") for row in rows]


def _count(value: Any) -> str:
    return number(value, 100)


def _labels(rows: list[Row], columns: list[str]) -> list[tuple[str, list[str]]]:
    return [(column_name(name), [level(row[name]) for row in rows]) for name in columns]


def _methods(rows: list[Row]) -> str:
    methods = list(dict.fromkeys(_text(row["method"]) for row in rows if known(row["low"])))
    return f" ({'; '.join(methods[:4])})" if any(methods) else ""


def _estimates(entry: Entry, folded: bool) -> Table:
    rows, rate = rows_of(entry), is_rate(entry)
    numbers = [("n", _column(rows, "n", _count))]
    if any(row["missing"] for row in rows):
        numbers.append(("Missing", _column(rows, "missing", _count)))
    title = quantity(entry).split()[0].capitalize()
    numbers += [
        *with_interval(title, [span(row["estimate"], row["low"], row["high"], rate) for row in rows]),
        ("Lower quartile", _column(rows, "q1", lambda value: amount(value, rate))),
        ("Upper quartile", _column(rows, "q3", lambda value: amount(value, rate))),
        ("Chance", _column(rows, "chance", lambda value: amount(value, rate))),
        *with_interval(
            "Above chance" + (", points" if rate else ""),
            [span(row["above_chance"], row["above_low"], row["above_high"], rate, True) for row in rows],
        ),
        ("p", _column(rows, "chance_p", p_value)),
    ]
    if entry.analysis.statistic != "median":
        numbers = [column for column in numbers if not column[0].endswith("quartile")]
    flag = "Hyper-accurate: the median is the truth, with an IQR of 0"
    remarks = [
        "; ".join(filter(None, [_text(row["note"]), flag if plain(row["hyper_accurate"]) else ""]))
        for row in rows
    ]
    return tabulate(
        f"{entry.analysis.measure}-estimates",
        f"The {quantity(entry)}, with 95% confidence intervals{_methods(rows)}.",
        _labels(rows, dimensions(entry)),
        numbers,
        entry.estimates,
        remarks,
        folded,
    )


def _contrasts(entry: Entry) -> Table:
    rows, rate = list(entry.contrasts.to_dict("records")), is_rate(entry)
    controls = list(dict.fromkeys(_text(row["control"]) for row in rows))
    words = _labels(rows, dimensions(entry))
    if len(controls) > 1:
        words.append(("Against", [_text(row["control"]) for row in rows]))
    effects = listing(dict.fromkeys(_text(row["effect_name"]) for row in rows if known(row["effect_size"])))
    numbers = [
        *with_interval(
            "Difference, points" if rate else "Difference",
            [span(row["difference"], row["low"], row["high"], rate, True) for row in rows],
        ),
        (effects, _column(rows, "effect_size", lambda value: number(value, 1))),
        ("p", _column(rows, "p", p_value)),
    ]
    if len(rows) > 1:
        numbers.append(("Holm p", _column(rows, "p_holm", p_value)))
    against = controls[0] if len(controls) == 1 else "the control"
    return tabulate(
        f"{entry.analysis.measure}-contrasts",
        f"Differences from {against}, with 95% confidence intervals{_methods(rows)}.",
        words,
        numbers,
        entry.contrasts,
        [_text(row["note"]) for row in rows],
        folded=len(rows) > 20,
    )


def _tests(entry: Entry) -> Table:
    rows = list(entry.tests.to_dict("records"))

    def named(name: Any, value: Any) -> Cell:
        return (f"{_text(name)} = {number(value, 0.1)}" if known(value) else MISSING, "")

    def freedom(row: Row) -> Cell:
        return ", ".join(
            f"{row[df]:.6g}" if float(row[df]).is_integer() else f"{row[df]:.1f}"
            for df in ("df", "df2")
            if known(row[df])
        ) or MISSING, ""

    words = [("Test", [TEST_NAMES.get(row["test"], row["test"]) for row in rows])]
    words += [(name, [_text(row[name]) for row in rows]) for name in ("within", "term")]
    numbers = [
        ("n", [(f"{_count(row['n'])} {row['unit']}s" if known(row["n"]) else MISSING, "") for row in rows]),
        ("Statistic", [named(row["symbol"], row["statistic"]) for row in rows]),
        ("d.f.", [freedom(row) for row in rows]),
        ("p", _column(rows, "p", p_value)),
        ("Difference", [span(row["difference"], row["low"], row["high"], False, True) for row in rows]),
        ("Effect size", [(number(row["effect_size"], 0.1), _text(row["effect_name"])) for row in rows]),
    ]
    caption = f"Tests on {column_name(entry.analysis.measure)}."
    remarks = [_text(row["note"]) for row in rows]
    return tabulate(f"{entry.analysis.measure}-tests", caption, words, numbers, entry.tests, remarks)


def _side_by_side(entry: Entry, whose: str) -> Table | None:
    """Our models beside human and published values, as a paper would set them."""
    rows, rate = rows_of(entry), is_rate(entry)
    apart = [name for name in entry.by if name in ("model", "read")]
    own = [name for name in dimensions(entry) if name not in apart]
    groups, models = split(rows, own), split(rows, apart)
    references = [c for c in cited(entry) if c.reference.value is not None]
    grouped = any(c.reference.group for c in references)
    if not (grouped or (len(models) > 1 and (own or references))):
        return None
    shown: dict[str, dict[Any, Cell]] = {}
    data = []
    for model, mine in models.items():
        name = name_of(model, apart) or whose
        for key, (row, *_) in split(mine, own).items():
            value, interval = span(row["estimate"], row["low"], row["high"], rate)
            if entry.analysis.statistic == "median" and known(row["q1"]):
                interval = "; ".join(filter(None, [interval, f"IQR {amount(row['q3'] - row['q1'], rate)}"]))
            shown.setdefault(name, {})[key] = value, interval
            ours = {end: row[end] for end in ("n", "estimate", "low", "high")}
            data.append({"whose": name, **{column: row[column] for column in own}, **ours})
    for c in references:
        name = c.name
        for key, (row, *_) in groups.items():
            if c.fits({column: row[column] for column in own}):
                spread = "" if c.reference.iqr is None else f"IQR {amount(c.reference.iqr, rate)}"
                cells = shown.setdefault(name, {})
                earlier = f"{cells[key][0]} / " if key in cells else ""
                cells[key] = earlier + amount(c.reference.value, rate), spread
                theirs = {"n": c.reference.n, "estimate": c.reference.value, "source": c.reference.source}
                data.append({"whose": name, **{column: row[column] for column in own}, **theirs})
    blank = (MISSING, "")
    if len(groups) <= max(len(shown), 3):
        words = [("", list(shown))]
        titles = [name_of(key, own) or quantity(entry) for key in groups]
        numbers = [
            (title, [cells.get(key, blank) for cells in shown.values()])
            for title, key in zip(titles, groups, strict=True)
        ]
    else:
        words = _labels([mine[0] for mine in groups.values()], own)
        numbers = [(name, [cells.get(key, blank) for key in groups]) for name, cells in shown.items()]
    by = f" by {listing(map(column_name, own))}" if own else ""
    caption = f"The {quantity(entry)}{by}, side by side. Ours have 95% confidence intervals."
    return tabulate(f"{entry.analysis.measure}-comparison", caption, words, numbers, pd.DataFrame(data))


def sources(entry: Entry) -> list[str]:
    """Where the human and published values come from, and what to know before comparing."""
    found: dict[tuple[bool, str, str], list[Any]] = {}
    for c in cited(entry):
        found.setdefault((c.human, c.reference.source, c.reference.note), []).append(c.reference)
    lines = []
    for (human, source, note), references in found.items():
        labels = listing(dict.fromkeys(reference.label for reference in references if reference.label))
        sizes = {reference.n for reference in references}
        only = references[0].value if len(references) == 1 else None
        where = f" with {describe(references[0].group)}" if references[0].group else ""
        facts = [
            "" if only is None else amount(only, is_rate(entry)) + where,
            f"n = {references[0].n:,}" if len(sizes) == 1 and references[0].n else "",
            source.rstrip(".") or "no source given",
        ]
        whose = ("People" if human else "Published") + (f" ({labels})" if labels and labels != source else "")
        note = f"{note[:1].upper()}{note[1:].rstrip('.')}." if note else ""
        lines.append(f"{whose}: {'; '.join(filter(None, facts))}. {note}".strip())
    return lines
