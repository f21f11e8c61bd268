"""Builds the report's tables, and writes them in LaTeX."""

import re
import textwrap
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from aschlab.report.export import plain
from aschlab.report.formatting import MISSING, column_name, known, level, number, p_value

MOST_ROWS = 400  # on the page and in LaTeX; the CSV file has them all

_LINES = 34  # of a table, on a page of the article class at 12 points

Cell = tuple[str, str]
"""A value, and its interval or ""."""


@dataclass(frozen=True)
class Table:
    name: str  # for its files
    caption: str
    header: list[str]
    rows: list[list[Cell]]
    words: set[int]  # the columns that hold words, and are set flush left
    data: pd.DataFrame  # unrounded
    notes: list[str] = field(default_factory=list)
    folded: bool = False


def tabulate(
    name: str,
    caption: str,
    words: list[tuple[str, list[str]]],
    numbers: list[tuple[str, list[Cell]]],
    data: pd.DataFrame,
    remarks: list[str] | None = None,
    folded: bool = False,
) -> Table:
    """Build a table from (heading, cells) columns. Empty columns are dropped, and remarks become notes."""
    left = [(title, [(cell, "") for cell in cells]) for title, cells in words if any(cells)]
    right = [(title, cells) for title, cells in numbers if any(cell[0] != MISSING for cell in cells)]
    columns = left + right
    rows = [list(row) for row in zip(*(cells for _, cells in columns), strict=True)]
    notes = (
        [f"The first {MOST_ROWS} of {len(rows):,} rows. The CSV file has all."]
        if len(rows) > MOST_ROWS
        else []
    )
    rows, remarks = rows[:MOST_ROWS], (remarks or [])[:MOST_ROWS]
    header = [title[:1].upper() + title[1:] for title, _ in left] + [title for title, _ in right]
    distinct = [remark for remark in dict.fromkeys(remarks) if remark]
    if len(set(remarks)) == 1:
        notes += [f"{remark[:1].upper()}{remark[1:].rstrip('.')}." for remark in distinct]
    elif distinct:
        header.append("Note")
        for row, remark in zip(rows, remarks, strict=True):
            row.append((f"({distinct.index(remark) + 1})" if remark else "", ""))
        notes += [f"({index}) {remark.rstrip('.')}." for index, remark in enumerate(distinct, 1)]
    return Table(name, caption, header, rows, set(range(len(left))), data, notes, folded)


def label_columns(rows: list[dict[Any, Any]], columns: list[str]) -> list[tuple[str, list[str]]]:
    """The rows' labels as (heading, cells) columns."""
    return [(column_name(name), [level(row[name]) for row in rows]) for name in columns]


def with_interval(title: str, cells: list[Cell]) -> list[tuple[str, list[Cell]]]:
    """Split estimates and their intervals into two columns."""
    return [
        (title, [(value, "") for value, _ in cells]),
        ("95% CI", [(span or MISSING, "") for _, span in cells]),
    ]


def from_frame(name: str, caption: str, frame: pd.DataFrame) -> Table:
    """Build a table from any DataFrame, with its numbers rounded."""
    words, numbers = [], []
    for column, series in frame.items():
        values, title = [plain(value) for value in series], column_name(str(column))
        if all(value is None or known(value) for value in values) and not _holds_labels(frame, column):
            whole = all(value is None or float(value).is_integer() for value in values)
            numbers.append(
                (
                    title if len(title) == 1 else title.capitalize(),
                    [(_rounded(value, title, whole), "") for value in values],
                )
            )
        elif column != "note":
            words.append((title, ["" if value is None else level(value) for value in values]))
    remarks = [level(note) if plain(note) else "" for note in frame["note"]] if "note" in frame else None
    return tabulate(name, caption, words, numbers, frame, remarks)


def _holds_labels(frame: pd.DataFrame, column: Any) -> bool:
    """Whether a column of numbers holds labels. It does if a column of text follows it."""
    later = frame.iloc[:, list(frame.columns).index(column) + 1 :].drop(columns="note", errors="ignore")
    return any(isinstance(value, str) for value in later.head(1).to_numpy().flat)


def _rounded(value: Any, title: str, whole: bool) -> str:
    if title in ("p", "p holm"):
        return p_value(value)
    return number(value, 100 if whole else max(abs(value or 0), 0.1))


_LATEX = {character: f"\\{character}" for character in "&%$#_{}"}
_LATEX |= {character: f"{{{character}}}" for character in "[]*"}  # after \\ they would be its argument
_LATEX |= {
    "±": r"$\pm$",
    "≥": r"$\geq$",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "−": "$-$",
    "–": "--",
    "·": r"$\cdot$",
    "×": r"$\times$",
    "²": "$^2$",
    "χ": r"$\chi$",
    "η": r"$\eta$",
    "φ": r"$\phi$",
    "κ": r"$\kappa$",
    "“": "``",
    "”": "''",
    "…": r"\ldots{}",
    "\ufffd": "?",
}


def _tex(text: str) -> str:
    return re.sub(r".", lambda found: _LATEX.get(found[0], found[0]), level(text))


def _alignment(table: Table, index: int) -> str:
    """Words are flush left, and wrap if they are long."""
    if index not in table.words:
        return "r"
    longest = max((len(row[index][0]) for row in table.rows), default=0)
    return "l" if longest <= 40 else rf"p{{{0.55 if len(table.header) <= 3 else 0.3}\linewidth}}"


def _pages(table: Table, caption: str) -> list[list[list[Cell]]]:
    """Split the rows into parts that each fit a page, since a float does not break."""
    pages: list[list[list[Cell]]] = [[]]
    room = _LINES - len(caption) // 75
    wrapping = [index for index in table.words if _alignment(table, index) != "l"]
    width = 38 if len(table.header) <= 3 else 20  # characters in a line of such a column
    for row in table.rows:
        height = max([1, *(len(textwrap.wrap(row[index][0], width)) for index in wrapping)])
        if height > room and pages[-1]:
            pages, room = [*pages, []], _LINES
        pages[-1].append(row)
        room -= height
    return pages


def latex(table: Table) -> str:
    """Write a `table` environment for each page, for \\input. It needs the booktabs package."""

    def line(cells: list[Cell]) -> str:
        return " & ".join(_tex(f"{value} ({span})" if span else value) for value, span in cells) + r" \\"

    columns = "".join(_alignment(table, index) for index in range(len(table.header)))
    caption = " ".join([table.caption, *table.notes])
    lines = [r"% Needs \usepackage{booktabs}. With graphicx, a table that is too wide is scaled to fit."]
    for page, rows in enumerate(pages := _pages(table, caption)):
        lines += [
            r"\begin{table}" + "[p]" * (len(pages) > 1),
            r"\centering",
            r"\addtocounter{table}{-1}\caption{Continued.}" if page else rf"\caption{{{_tex(caption)}}}",
            r"\ifdefined\resizebox\else\long\def\resizebox#1#2#3{#3}\fi",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            line([(title, "") for title in table.header]),
            r"\midrule",
            *map(line, rows),
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table}",
        ]
    return "\n".join(lines) + "\n"
