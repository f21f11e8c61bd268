"""Draws an estimate along an ordered column, such as an offer, a round or a hop."""

import math
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from aschlab.evaluation.analysis.findings import Entry
from aschlab.evaluation.analysis.spec import same_label
from aschlab.report.figures import canvas
from aschlab.report.figures.canvas import GRAY, HUMAN, PUBLISHED, Sketch
from aschlab.report.figures.groups import (
    OURS,
    Cited,
    Row,
    as_number,
    cited,
    dimensions,
    is_rate,
    levels,
    name_of,
    positions,
    quantity,
    real,
    rows_of,
    split,
    x_column,
)
from aschlab.report.formatting import column_name, fold, known, level, listing

MOST_SERIES = 8
MOST_PANELS = 8
DASHES = ("--", ":", "-.", (0, (6, 2, 1, 2, 1, 2)))


def curve(entry: Entry, whose: str = OURS) -> Sketch | None:
    """Draw a line for each series, with n above it where that changes. None if the groups are too many."""
    if (x := x_column(entry)) is None:
        return None
    rows = rows_of(entry)
    others = [name for name in dimensions(entry) if name != x]
    crowded = len(others) > 1 and len(split(rows, others)) > 4
    across, lines = (others[:-1], others[-1:]) if crowded else ([], others)
    parts, series = split(rows, across), list(split(rows, lines))
    labels = levels(rows, x)
    if len(series) > MOST_SERIES or len(parts) > MOST_PANELS or len(labels) > 500:
        return None
    numeric = positions(labels)
    places = numeric or {label: float(index) for index, label in enumerate(labels)}
    columns = min(len(parts), 2)
    height = 3.3 if len(parts) == 1 else 0.6 + 2.1 * math.ceil(len(parts) / 2)
    counted = any(len({row["n"] for row in own}) > 1 for own in split(rows, others).values())
    figure = canvas.new_figure(height + counted * 0.15 * len(series) * math.ceil(len(parts) / 2))
    grid = canvas.panels(figure, len(parts), columns, sharex=True, sharey=True)
    ours: dict[str, Any] = {}
    theirs: dict[str, Any] = {}
    for axes, (part, own) in zip(grid, parts.items(), strict=True):
        chances = set()
        for key, points in split(own, lines).items():
            points = sorted(points, key=lambda row: places[level(row[x])])
            xs = [places[level(row[x])] for row in points]
            style = canvas.look(series.index(key))
            if counted:
                _counts(axes, xs, points, len(series) - series.index(key), style["color"], 14 // columns)
            if len(xs) > 40:
                style["marker"] = ""
            low, high = ([real(row[end]) for row in points] for end in ("low", "high"))
            if len(labels) > 5:
                axes.fill_between(xs, low, high, color=style["color"], alpha=0.14, linewidth=0)
            else:  # side by side, so that no bar hides another
                reach = max(places.values()) - min(places.values())
                xs = [at + 0.014 * columns * reach * (series.index(key) - (len(series) - 1) / 2) for at in xs]
                axes.vlines(xs, low, high, color=style["color"], alpha=0.6, linewidth=1.4)
            (line,) = axes.plot(
                xs, [real(row["estimate"]) for row in points], markersize=4.5, zorder=3, **style
            )
            ours[name_of(key, lines, bare=len(lines) == 1) or whose] = line
            if chance := tuple((places[level(r[x])], r["chance"]) for r in points if known(r["chance"])):
                chances.add(chance)
        for chance in sorted(chances):
            (theirs["Chance"],) = axes.plot(*zip(*chance, strict=True), color=GRAY, linestyle=":", marker="_")
        _references(axes, cited(entry), own, x, places, theirs)
        if across:
            axes.set_title(fold(name_of(part, across), 34, 2), pad=6 + counted * 10 * len(series))
        axes.grid(axis="y")
        canvas.scale(axes.yaxis, is_rate(entry), 5 if is_rate(entry) or across else 7)
        if is_rate(entry):
            axes.set_ylim(-0.03, 1.03)
        if not numeric:
            canvas.name_ticks(axes, list(places.values()), labels, 70 // columns)
            axes.set_xlim(-0.3, len(labels) - 0.7)
        elif len(labels) <= 16 // columns and _spread(sorted(places.values())):
            axes.set_xticks(list(places.values()), [level(place) for place in places.values()])
        else:
            whole = all(place.is_integer() for place in places.values())
            axes.xaxis.set_major_locator(MaxNLocator(10 // columns, integer=whole))
    title = column_name(x)
    if numeric and as_number(labels[0]) is None:
        title = f"{title} ({column_name(labels[0].rpartition('_')[0])} number)"
    canvas.name_axes(figure, grid, title, quantity(entry))
    canvas.legend(figure, {**ours, **theirs} if lines or theirs else {}, lines)
    marks = "Bands" if len(labels) > 5 else "Bars"
    grouped = listing(map(column_name, [x, *others]))
    sizes = " The number of values (n) stands above each point." if counted else ""
    return figure, f"The {quantity(entry)} by {grouped}. {marks} are 95% confidence intervals.{sizes}"


def _counts(axes: Axes, xs: list[float], points: list[Row], line: int, color: str, most: int) -> None:
    """Write a series' n in a line above the plot, at up to `most` points that include the first and last."""
    for index in np.unique(np.linspace(0, len(xs) - 1, most).round().astype(int)):
        axes.annotate(
            f"{'' if index else 'n = '}{points[index]['n']:,}",
            (xs[index], 1),
            (0, 10 * line - 7),
            xycoords=("data", "axes fraction"),
            textcoords="offset points",
            ha="center",
            fontsize=7.5,
            color=color,
        )


def _spread(places: list[float]) -> bool:
    """Whether a tick at each place leaves room for its label."""
    room = 0.016 * (1 + max(len(level(place)) for place in places)) * (places[-1] - places[0])
    return all(after - before >= room for before, after in pairwise(places))


def _references(
    axes: Axes,
    references: list[Cited],
    rows: list[Row],
    x: str,
    places: dict[str, float],
    handles: dict[str, Any],
) -> None:
    traces: dict[tuple[str, bool, str], list[tuple[float, float]]] = {}
    names = list(dict.fromkeys(c.name for c in references if not c.human))
    for c in references:
        group = dict(c.reference.group)
        at = group.pop(x.removeprefix("by."), None)
        if not any(map(Cited(c.reference.model_copy(update={"group": group}), c.human, c.name).fits, rows)):
            continue
        points = traces.setdefault((c.name, c.human, level(group)), [])
        points += c.reference.curve or []
        if c.reference.value is not None and at is None:
            style = _style(c.name, c.human, names)
            style.update(marker="", linestyle="--" if c.human else ":")
            handles[_name(c.name, c.human, names)] = axes.axhline(real(c.reference.value), **style)
        elif c.reference.value is not None:
            points += [
                (place, real(c.reference.value)) for label, place in places.items() if same_label(label, at)
            ]
    people = list(dict.fromkeys(name for name, human, _ in traces if human))
    for (name, human, _), points in traces.items():
        if points:
            style = _style(name, human, names)
            if human:
                style["linestyle"] = "--" if len(points) > 4 else "none"  # a few points are no curve
                style["marker"] = "D*h8"[people.index(name) % 4]
                style["markersize"] = 9 if style["marker"] == "*" else 5
            (handles[_name(name, human, names)],) = axes.plot(*zip(*sorted(points), strict=True), **style)


def _name(name: str, human: bool, published: list[str]) -> str:
    return name if human or len(published) <= len(DASHES) else "Published"


def _style(name: str, human: bool, published: list[str]) -> dict[str, Any]:
    if human:
        return HUMAN | {"linestyle": "none", "linewidth": 1}
    index = published.index(name) if len(published) <= len(DASHES) else 0
    return PUBLISHED | {"linewidth": 1, "linestyle": DASHES[index], "marker": "os^v"[index], "markersize": 4}
