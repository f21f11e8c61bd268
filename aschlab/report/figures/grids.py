"""Draws estimates over two columns, as a heat map or as bubbles."""

import math

import numpy as np
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize

from aschlab.evaluation.analysis.findings import Entry
from aschlab.report.figures import canvas
from aschlab.report.figures.canvas import INK, Sketch
from aschlab.report.figures.groups import (
    dimensions,
    is_rate,
    levels,
    name_of,
    quantity,
    real,
    rows_of,
    split,
)
from aschlab.report.formatting import column_name, fold, known, level, listing, number

MOST_PANELS = 8
MOST_LEVELS = 50


def heatmap(entry: Entry, _whose: str = "") -> Sketch | None:
    """Draw a heat map, the first column down and the second across. None if the columns do not fit."""
    return _grid(entry, bubbles=False)


def bubble(entry: Entry, _whose: str = "") -> Sketch | None:
    """Draw bubbles, the first column across and the second up. None if the columns do not fit."""
    return _grid(entry, bubbles=True)


def _grid(entry: Entry, bubbles: bool) -> Sketch | None:
    rows, columns, rate = rows_of(entry), dimensions(entry), is_rate(entry)
    if len(columns) < 2:
        return None
    first, second, *rest = columns
    x, y = (first, second) if bubbles else (second, first)
    xs, ys, parts = levels(rows, x), levels(rows, y), split(rows, rest)
    if set(xs) == set(ys):  # pairs of roles, say: keep the diagonal
        xs = ys
    if len(parts) > MOST_PANELS or max(len(xs), len(ys)) > MOST_LEVELS:
        return None
    across = 2 if len(parts) > 1 and len(xs) <= 6 else 1
    width = 3.9 / across / len(xs)  # of one square, in inches
    height = min(max(width, 0.2), 0.85 if bubbles else 0.42, 9 / len(ys))
    figure = canvas.new_figure(1.1 + math.ceil(len(parts) / across) * (0.35 + max(height * len(ys), 1.1)))
    grid = canvas.panels(figure, len(parts), across, sharex=True, sharey=True)
    largest = (0.92 * 72 * min(width, height)) ** 2  # a bubble's area, in square points
    estimates = np.array([real(row["estimate"]) for row in rows])
    low, high = (0.0, 1.0) if rate else (float(np.nanmin(estimates)), float(np.nanmax(estimates)))
    norm = Normalize(low, high) if high > low else Normalize(low - abs(low) - 1, high + abs(high) + 1)
    blues = colormaps["Blues"](np.linspace(0.1, 1, 48))  # never white, which is for no data
    shades = ScalarMappable(norm, ListedColormap(blues))
    for axes, (part, own) in zip(grid, parts.items(), strict=True):
        values = np.full((len(ys), len(xs)), np.nan)
        for row in own:
            values[ys.index(level(row[y])), xs.index(level(row[x]))] = real(row["estimate"])
        down, along = np.nonzero(~np.isnan(values))
        shown = values[down, along]
        depth = np.asarray(norm(shown))
        sizes = largest * (0.02 + 0.98 * depth)
        if bubbles:
            axes.grid()
            axes.scatter(
                along, down, sizes, shades.to_rgba(shown), edgecolors=canvas.COLORS[0], linewidths=0.6
            )
        else:
            edges = (np.arange(len(xs) + 1) - 0.5, np.arange(len(ys) + 1) - 0.5)
            axes.pcolormesh(
                *edges, values, cmap=shades.get_cmap(), norm=norm, edgecolors="white", linewidth=0.6
            )
        if bubbles and (guessed := [row for row in own if known(row["chance"])]):
            axes.scatter(
                [xs.index(level(row[x])) for row in guessed],
                [ys.index(level(row[y])) for row in guessed],
                largest * (0.02 + 0.98 * np.clip(norm([row["chance"] for row in guessed]), 0, 1)),
                facecolors="none",
                edgecolors=canvas.COLORS[1],
                linewidths=1,
            )
        if width >= 0.3 and height >= 0.2 and len(rows) <= 300:
            for column, line, value, dark, size in zip(along, down, shown, depth > 0.6, sizes, strict=True):
                outside = bubbles and size < 26**2
                axes.annotate(
                    f"{value:.0%}" if rate else number(value),
                    (column, line),
                    (0, math.sqrt(size) / 2 + 6 if outside else 0),
                    textcoords="offset points",
                    ha="center",
                    va="center",
                    fontsize=9 if width > 0.45 else 7.5,
                    color="white" if dark and not outside else INK,
                    in_layout=False,
                )
        canvas.name_ticks(axes, range(len(xs)), xs, 56 // across)
        axes.set_yticks(range(len(ys)), [fold(label, 18) for label in ys])
        axes.set_xlim(-0.5, len(xs) - 0.5)
        axes.set_ylim((-0.5, len(ys) - 0.5) if bubbles else (len(ys) - 0.5, -0.5))
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        if rest:
            axes.set_title(fold(name_of(part, rest), 50 // across, 2))
    canvas.name_axes(figure, grid, column_name(x), column_name(y))
    bar = figure.colorbar(shades, ax=grid, shrink=min(1, 2.4 / figure.get_figheight()), aspect=18, pad=0.03)
    bar.outline.set_visible(False)
    for steps in bar.ax.collections:
        steps.set_edgecolor("face")  # else viewers show seams between its shades
    canvas.scale(bar.ax.yaxis, rate, 4)
    marks = "Area and shade show" if bubbles else "Shade shows"
    grouped = listing(map(column_name, columns))
    rings = " Rings show chance." if bubbles and any(known(row["chance"]) for row in rows) else ""
    advice = "Blank means no data. The table gives the intervals."
    return figure, f"{marks} the {quantity(entry)} by {grouped}.{rings} {advice}"
