"""Builds the tables of one analysis entry."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from aschlab.evaluation.analysis.findings import COEFFICIENTS, LIKENESS, WORDINGS, Entry
from aschlab.evaluation.analysis.frames import labels_in
from aschlab.report.export import plain
from aschlab.report.figures.groups import (
    Row,
    dimensions,
    is_rate,
    measure_name,
    quantity,
    rows_of,
)
from aschlab.report.formatting import (
    MISSING,
    amount,
    estimate_span,
    known,
    level,
    listing,
    number,
    p_value,
    placed,
    span,
    spoken,
)
from aschlab.report.page.references import curve_points, side_by_side
from aschlab.report.page.scale_tables import scale_tables
from aschlab.report.page.tabular import Cell, Table, label_columns, tabulate, with_interval
from aschlab.statistics.methods import Method

TEST_NAMES = {
    "chi_square": "Chi-square",
    "anova": "ANOVA",
    "shapiro": "Shapiro-Wilk",
    "levene": "Levene",
    "welch": "Welch's ANOVA",
    "games_howell": "Games-Howell",
    "pearson": "Pearson",
    "log_rank": "Log-rank",
}


def tables_of(entry: Entry, whose: str) -> list[Table]:
    wide = side_by_side(entry, whose)
    folded = (wide is not None and len(entry.estimates) > 1) or (
        len(entry.estimates) > 12 and entry.analysis.figure != "none"
    )
    tables = [
        *scale_tables(entry),
        wide,
        _estimates(entry, folded),
        contrast_table(entry),
        _wordings(entry),
        _likeness(entry),
        _tests(entry),
        curve_points(entry),
    ]
    if entry.analysis.regress:
        tables = [_coefficients(entry)]
    return [table for table in tables if table and table.rows and table.header]


def _text(value: Any) -> str:
    return "" if plain(value) is None else level(value)


def _column(rows: list[Row], name: str, shown: Callable[[Any], str]) -> list[Cell]:
    return [(shown(row[name]), "") for row in rows]


def _count(value: Any) -> str:
    return number(value, 100)


def _methods(rows: list[Row]) -> str:
    methods = list(
        dict.fromkeys(
            spoken(_text(row["method"])) for row in rows if known(row["low"]) or known(row.get("p"))
        )
    )
    return f" ({'; '.join(methods[:4])})" if any(methods) else ""


def _spans(rows: list[Row], name: str, prefix: str, rate: bool, difference: bool = False) -> list[Cell]:
    return [span(row[name], row[f"{prefix}low"], row[f"{prefix}high"], rate, difference) for row in rows]


def _worst_case(rows: list[Row], rate: bool, difference: bool) -> list[Cell]:
    return [(ends or MISSING, "") for _, ends in _spans(rows, "worst_low", "worst_", rate, difference)]


def robust_column(rows: list[Row]) -> tuple[str, list[Cell]]:
    """It stays empty, and so is left out, unless some effect is not robust."""
    marks = [row["robust"] for row in rows]
    words = {True: "yes", False: "no"} if any(mark is False for mark in marks) else {}
    return "Robust", [(words.get(mark, MISSING), "") for mark in marks]


def _equivalence(entry: Entry, rows: list[Row]) -> tuple[str, list[Cell]]:
    return f"p, within ±{entry.analysis.equivalent or 0:g}", _column(rows, "p_equivalent", p_value)


def _explained(rows: list[Row]) -> str:
    """Explain those of the rarer columns that the rows fill."""
    words = {
        "worst_low": " The worst case is the range that the lost or censored values allow.",
        "corrected_low": " The corrected value is what raters would find on all rows (prediction-powered).",
        "p_equivalent": " A small p within a margin shows equivalence (two one-sided tests).",
    }
    bound = " ≥ marks a lower bound: some rows had not ended." * any(
        plain(row.get("at_least")) for row in rows
    )
    return "".join(text for name, text in words.items() if any(known(row.get(name)) for row in rows)) + bound


def _censoring(entry: Entry, rows: list[Row]) -> list[tuple[str, list[Cell]]]:
    if event := entry.analysis.event:
        return [(level(event).capitalize(), [(ended(row), "") for row in rows])]
    top = amount(entry.estimates["top_value"].max(), False)
    return [
        ("Censored", _column(rows, "n_censored", _count)),
        (f"Reached {top}", _spans(rows, "reached_top", "reached_", True)),
    ]


def ended(row: Row) -> str:
    """How many of a group's rows were not censored, such as "3 of 4"."""
    return (
        f"{row['n'] - row['n_censored']:,.0f} of {row['n']:,}"
        if known(row["n_censored"]) and row["n"]
        else MISSING
    )


def _estimates(entry: Entry, folded: bool) -> Table:
    rows, rate = rows_of(entry), is_rate(entry)
    numbers = [("Rank", _column(rows, "ranked_as", _count)), ("n", _column(rows, "n", _count))]
    if any(row["missing"] for row in rows):
        numbers.append(("Missing", _column(rows, "missing", _count)))
    title = "SD" if entry.analysis.statistic == "sd" else quantity(entry).split()[0].capitalize()
    numbers += [
        *with_interval(title, [estimate_span(row, rate) for row in rows]),
        ("Worst case", _worst_case(rows, rate, difference=False)),
        *_censoring(entry, rows),
        ("Rated", _column(rows, "n_labeled", _count)),
        ("Corrected by raters", _spans(rows, "corrected_estimate", "corrected_", rate)),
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
        f"The {quantity(entry)}, with 95% confidence intervals{_methods(rows)}.{_explained(rows)}",
        label_columns(rows, dimensions(entry)),
        numbers,
        entry.estimates,
        remarks,
        folded,
    )


def _control(entry: Entry) -> str:
    return f"the result {placed(entry.analysis.control, entry.words)}"


def contrast_table(entry: Entry, name: str = "contrasts") -> Table:
    rows, rate = list(entry.contrasts.to_dict("records")), is_rate(entry)
    controls = list(dict.fromkeys(_text(row["control"]) for row in rows))
    words = label_columns(rows, dimensions(entry))
    if len(controls) > 1:
        words.append(("Against", [_text(row["control"]) for row in rows]))
    effects = listing(dict.fromkeys(_text(row["effect_name"]) for row in rows if known(row["effect_size"])))
    gap = "Shift" if any(Method.SHIFT in _text(row["method"]) for row in rows) else "Difference"
    numbers = [
        *with_interval(
            f"{gap}, points" if rate else gap,
            [span(row["difference"], row["low"], row["high"], rate, True) for row in rows],
        ),
        ("p", _column(rows, "p", p_value)),
    ]
    if len(rows) > 1:
        numbers.append(("Holm p", _column(rows, "p_holm", p_value)))
    numbers += [
        _equivalence(entry, rows),
        (effects, _column(rows, "effect_size", lambda value: number(value, 1))),
        ("Worst case", _worst_case(rows, rate, difference=True)),
        ("On first answers", _spans(rows, "first_difference", "first_", rate, difference=True)),
        robust_column(rows),
        ("Corrected by raters", _spans(rows, "corrected_difference", "corrected_", rate, difference=True)),
        ("Corrected p", _column(rows, "corrected_p", p_value)),
    ]
    against = _control(entry) if len(controls) == 1 else "the control"
    return tabulate(
        f"{entry.analysis.measure}-{name}",
        f"Differences from {against}, with 95% confidence intervals{_methods(rows)}.{_explained(rows)}",
        words,
        numbers,
        entry.contrasts,
        [_text(row["note"]) for row in rows],
        folded=len(rows) > 20,
    )


def _differences(entry: Entry, rows: list[Row], name: str = "difference") -> list[tuple[str, list[Cell]]]:
    rate, logit = is_rate(entry), entry.analysis.family == "logit"
    title = "Log odds" if logit else name.capitalize() + (", points" if rate else "")
    cells = _spans(rows, name, "", rate and not logit, difference=True)
    return [*with_interval(title, cells), ("p", _column(rows, "p", p_value))]


def _own_labels(
    entry: Entry, frame: pd.DataFrame, columns: tuple[str, ...], *more: str
) -> list[tuple[str, list[str]]]:
    names = [*labels_in(frame, columns), *more]
    return label_columns(
        list(frame.to_dict("records")), [*names, "category"] if entry.kind == "text" else names
    )


def _coefficients(entry: Entry) -> Table:
    frame = entry.coefficients
    rows = list(frame.to_dict("records"))
    numbers = [
        *_differences(entry, rows, "estimate"),
        _equivalence(entry, rows),
        robust_column(rows),
        ("n", _column(rows, "n", _count)),
    ]
    caption = f"The terms of {entry.analysis.regress}, with 95% confidence intervals{_methods(rows)}."
    caption += _explained(rows)
    words = _own_labels(entry, frame, COEFFICIENTS, "term", "meaning")
    return tabulate(
        f"{entry.analysis.measure}-coefficients",
        caption,
        words,
        numbers,
        frame,
        list(map(_text, frame["note"])),
    )


def _wordings(entry: Entry) -> Table:
    frame = entry.wordings
    caption = (
        f"Differences from {_control(entry)} by wording, with 95% confidence intervals. "
        "The pooled row takes the wordings as a sample of those that could have been used."
    )
    words, numbers = (
        _own_labels(entry, frame, WORDINGS, "wording"),
        _differences(entry, list(frame.to_dict("records"))),
    )
    remarks = list(map(_text, frame["note"]))
    return tabulate(
        f"{entry.analysis.measure}-wordings", caption, words, numbers, frame, remarks, len(frame) > 20
    )


def _likeness(entry: Entry) -> Table:
    frame, rate = entry.likeness, is_rate(entry)
    rows = list(frame.to_dict("records"))
    numbers = [
        ("Ours", [(amount(row["estimate"], rate), f"n = {row['n']:,}") for row in rows]),
        ("People", [(amount(row["human_estimate"], rate), f"n = {row['n_human'] or '?'}") for row in rows]),
        *_differences(entry, rows),
        _equivalence(entry, rows),
        ("Spread ratio", _column(rows, "spread_ratio", lambda value: number(value, 1))),
        ("Distance", _column(rows, "distance", number)),
    ]
    distance = "total variation" if entry.kind == "text" else "Wasserstein"
    caption = (
        "Ours less people's, with 95% confidence intervals that allow for both samples. The spread ratio is "
        f"our standard deviation over theirs. The distance is the {distance} distance of the distributions."
    )
    words = _own_labels(entry, frame, LIKENESS)
    if frame["human_source"].nunique() > 1:
        words.append(("People", list(map(_text, frame["human_source"]))))
    remarks = list(map(_text, frame["note"]))
    return tabulate(
        f"{entry.analysis.measure}-likeness", caption + _explained(rows), words, numbers, frame, remarks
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
    caption = f"Tests on {measure_name(entry)}."
    remarks = [_text(row["note"]) for row in rows]
    name = f"{entry.analysis.measure}-tests"
    return tabulate(name, caption, words, numbers, entry.tests, remarks, folded=len(rows) > 20)
