"""Draws estimates with their intervals, one group to a line."""

import math
from dataclasses import dataclass, field
from typing import Any

from matplotlib.axes import Axes

from aschlab.evaluation.analysis.findings import Entry
from aschlab.report.figures import canvas
from aschlab.report.figures.canvas import GRAY, HUMAN, INK, PUBLISHED, Sketch
from aschlab.report.figures.groups import (
    APART,
    OURS,
    Cited,
    Row,
    cited,
    dimensions,
    is_rate,
    key_of,
    name_of,
    quantity,
    real,
    rows_of,
    split,
)
from aschlab.report.formatting import amount, column_name, estimate_span, fold, known, listing

MOST_LINES = 60
MOST_SERIES = 8


@dataclass
class _Line:
    label: str
    rows: list[Row] = field(default_factory=list)
    references: list[Cited] = field(default_factory=list)
    heading: bool = False


def intervals(entry: Entry, whose: str = OURS) -> Sketch:
    rows, columns, rate = rows_of(entry), dimensions(entry), is_rate(entry)
    apart = [name for name in columns if name in APART]
    if len(apart) == len(columns) or len(split(rows, apart)) > MOST_SERIES:
        apart = []
    references = [c for c in cited(entry) if c.reference.value is not None]
    paired = len(columns) > 1 and len(rows) > 16 and len(split(rows, columns[-1:])) <= 3
    if paired and not apart and not any(c.reference.group for c in references):
        apart = columns[-1:]  # as colors, they share a line and the figure stays short
    down = [name for name in columns if name not in apart]
    if len(split(rows, down)) > MOST_LINES:
        return _ranked(entry)
    lines = _lines(rows, down, references, whose)
    series = list(split(rows, apart))
    tall = any("\n" in line.label for line in lines)
    pitch = max(0.4 if tall or len(lines) < 8 else 0.25, 0.08 + 0.11 * len(series))
    figure = canvas.new_figure(0.9 + pitch * max(len(lines), 2))
    axes = figure.subplots()
    handles: dict[str, Any] = {}
    for index, key in enumerate(series):
        shift = (index - (len(series) - 1) / 2) * 0.7 / len(series) * any(line.rows[1:] for line in lines)
        own = [
            (y + shift, row) for y, line in enumerate(lines) for row in line.rows if key_of(row, apart) == key
        ]
        ys, (middle, low, high) = [y for y, _ in own], _ends([row for _, row in own])
        axes.hlines(ys, low, high, color=canvas.look(index)["color"], linewidth=1.8)
        (dots,) = axes.plot(middle, ys, linestyle="none", zorder=5, **canvas.look(index))
        handles[name_of(key, apart) or whose] = dots
    _references(axes, lines, references, handles)
    axes.set_ylim(len(lines) - 0.4, -0.6)
    axes.set_yticks(range(len(lines)), [line.label for line in lines])
    for label, line in zip(axes.get_yticklabels(), lines, strict=True):
        label.set(
            fontweight="bold" if line.heading else "normal", color=INK if line.rows or line.heading else GRAY
        )
    for y, line in enumerate(lines):
        if value := _value(line, rate):
            axes.annotate(
                value,
                (1, y),
                (6, 0),
                xycoords=("axes fraction", "data"),
                textcoords="offset points",
                va="center",
                color=INK if line.rows else GRAY,
            )
    if down and down != ["category"]:
        axes.annotate(
            fold(" · ".join(map(column_name, down)), 60),
            (0, 1),
            (4, 3),
            xycoords=("figure fraction", "axes fraction"),
            textcoords="offset points",
            color=GRAY,
            fontsize=9,
            in_layout=False,
        )
        axes.set_title(" ", fontsize=6)  # makes room for it
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    axes.set_xlabel(canvas.axis_title(quantity(entry), 44))
    canvas.scale(axes.xaxis, rate, 5)
    if rate:
        axes.set_xlim(-0.025, 1.025)
    canvas.legend(figure, handles if len(handles) > 1 or apart else {}, apart)
    grouped = f" by {listing(map(column_name, columns))}" if columns else ""
    bare = "" if all(known(row["low"]) for row in rows) else " Where there is none, the table says why."
    return figure, f"The {quantity(entry)}{grouped}. Bars are 95% confidence intervals.{bare}"


def _lines(rows: list[Row], down: list[str], references: list[Cited], whose: str) -> list[_Line]:
    outer, inner = down[:-1], down[-1:]
    if len(split(rows, outer)) * 2 > len(split(rows, down)):  # headings over single lines only add length
        outer, inner = [], down
    lines = []
    for heading, section in split(rows, outer).items():
        if outer:
            lines.append(_Line(fold(name_of(heading, outer), 30, 2), heading=True))
        for key, own in split(section, inner).items():
            beside = [c for c in references if c.reference.group and any(map(c.fits, own))]
            lines.append(_Line(fold(name_of(key, inner, bare=len(inner) == 1) or whose, 30, 2), own, beside))
    general = [c for c in references if not c.reference.group]
    return lines + [_Line(fold(c.name, 30, 2), references=[c]) for c in general]


def _ends(rows: list[Row]) -> list[list[float]]:
    return [[real(row[end]) for row in rows] for end in ("estimate", "low", "high")]


def _value(line: _Line, rate: bool) -> str:
    if len(line.rows) == 1:
        row = line.rows[0]
        return estimate_span(row, rate)[0] if known(row["estimate"]) else "no data"
    return amount(line.references[0].reference.value, rate) if line.references and not line.rows else ""


def _references(axes: Axes, lines: list[_Line], references: list[Cited], handles: dict[str, Any]) -> None:
    sides = ((True, HUMAN, "People", "D<>X"), (False, PUBLISHED, "Published", "os^v"))
    for human, style, usual, shapes in sides:
        marks = [(c, y) for y, line in enumerate(lines) for c in line.references if c.human == human]
        names = list(dict.fromkeys(c.name for c, _ in marks if c.reference.group))
        distinct = len(names) <= len(shapes)  # more than that share a shape, and the table tells them apart
        sets: dict[str, list[tuple[float, int]]] = {}
        for c, y in marks:
            name = (c.name if distinct else usual) if c.reference.group else ""  # else its line names it
            sets.setdefault(name, []).append((real(c.reference.value), y))
        for name, points in sets.items():
            shape = shapes[names.index(name) if distinct and name else 0]
            look: dict[str, Any] = style | {"marker": shape, "linestyle": "none"}
            (dots,) = axes.plot(*zip(*points, strict=True), **look)
            if name:
                handles[name] = dots
    for c in references:
        if c.human and not c.reference.group:
            axes.axvline(real(c.reference.value), color=INK, linewidth=0.8, linestyle=(0, (4, 3)))
    chances = [
        (row["chance"], y) for y, line in enumerate(lines) for row in line.rows if known(row["chance"])
    ]
    if chances:
        (handles["Chance"],) = axes.plot(
            *zip(*chances, strict=True),
            linestyle="none",
            marker="|",
            markersize=13,
            markeredgewidth=1.5,
            color=GRAY,
        )


def _ranked(entry: Entry) -> Sketch:
    rows = sorted((row for row in rows_of(entry) if known(row["estimate"])), key=lambda row: row["estimate"])
    total = len(rows)
    rows = rows[: -1 : math.ceil(total / 600)] + rows[-1:]
    figure = canvas.new_figure(3.3)
    axes = figure.subplots()
    ranks = [1 + index * (total - 1) / max(len(rows) - 1, 1) for index in range(len(rows))]
    middle, low, high = _ends(rows)
    axes.vlines(ranks, low, high, color=canvas.COLORS[0], alpha=0.25, linewidth=min(2, 300 / len(rows)))
    axes.plot(ranks, middle, ".", color=canvas.COLORS[0], markersize=3)
    handles = {}
    for c in cited(entry):
        if c.human and c.reference.value is not None and not c.reference.group:
            handles[c.name] = axes.axhline(real(c.reference.value), color=INK, linewidth=1, linestyle="--")
    axes.set_xlabel("Groups, from lowest to highest")
    axes.set_ylabel(canvas.axis_title(quantity(entry), 36))
    axes.grid(axis="y")
    canvas.scale(axes.yaxis, is_rate(entry))
    canvas.legend(figure, handles)
    thinned = f" An even selection of {len(rows)} is drawn." if len(rows) < total else ""
    grouped = listing(map(column_name, dimensions(entry)))
    return (
        figure,
        f"The {quantity(entry)} in {total:,} groups by {grouped}, with 95% confidence intervals.{thinned}",
    )
