"""Draws how the values are spread: histograms, boxes, survival and the shares of text answers."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from aschlab.evaluation.analysis.findings import Entry
from aschlab.report.figures import canvas
from aschlab.report.figures.canvas import GRAY, HUMAN, INK, PUBLISHED, Sketch
from aschlab.report.figures.groups import (
    OURS,
    Cited,
    Row,
    cited,
    is_rate,
    measure_name,
    name_of,
    quantity,
    real,
    rows_of,
    split,
)
from aschlab.report.formatting import column_name, fold, level, listing

MOST_PANELS = 12
MOST_LINES = 60

_VALUES, _WEIGHTS = object(), object()  # keys of a group's row that no column's name can equal

Array = NDArray[np.float64]


@dataclass(frozen=True)
class _Sample:
    name: str
    values: Array
    weights: Array
    style: dict[str, Any]
    ours: bool = True


def _observed(entry: Entry) -> tuple[list[Row], str]:
    """List each group that has values, with its values and their weights, and name what one value is."""
    rows = entry.observations.dropna(subset=["value"])
    unit = "value" if rows.duplicated(["group", "trial"]).any() else "trial"
    if entry.kind == "rate" and unit == "value":
        # True and false have no shape of their own, but each trial's share of them has.
        rows, unit = rows.groupby(["group", "trial"])["value"].mean().reset_index(), "trial"
    if "weight" not in rows:
        rows = rows.assign(weight=1.0)
    values = {
        group: {
            _VALUES: own["value"].to_numpy(float).clip(-1e100, 1e100),
            _WEIGHTS: own["weight"].to_numpy(float),
        }
        for group, own in rows.groupby("group")
    }
    groups = [
        dict[Any, Any](zip(entry.by, labels, strict=True)) | values[index]
        for index, labels in enumerate(entry.groups)
        if index in values
    ]
    return groups, unit


def _ours(rows: list[Row], columns: list[str], order: list[Any], whose: str) -> list[_Sample]:
    samples = []
    for key, own in split(rows, columns).items():
        values, weights = (np.concatenate([row[part] for row in own]) for part in (_VALUES, _WEIGHTS))
        style = {"color": canvas.look(order.index(key))["color"]}
        samples.append(
            _Sample(name_of(key, columns, bare=len(columns) == 1) or whose, values, weights, style)
        )
    return samples


def _style(c: Cited) -> dict[str, Any]:
    return {"color": INK, "linestyle": "--"} if c.human else {"color": GRAY, "linestyle": ":"}


def _theirs(entry: Entry, rows: list[Row]) -> list[_Sample]:
    samples = []
    for c in cited(entry):
        if c.reference.distribution and any(map(c.fits, rows)):
            values, counts = np.array(c.reference.distribution, dtype=float).T
            if counts.sum() > 0:
                samples.append(_Sample(c.name, values, counts, _style(c), ours=False))
    return samples


def _bins(samples: list[_Sample], most: int) -> tuple[Array, Array]:
    """Choose the centers and edges of bins: one for each value where values lie on a coarse enough grid."""
    distinct = np.unique(np.concatenate([sample.values for sample in samples]))
    low, high = distinct[0], distinct[-1]
    if high - low <= 1e-9 * max(abs(low), abs(high)):
        half = max(0.05 * abs(low), 0.05)
        return distinct[:1], np.array([low - half, high + half])
    for count in range(1, most + 1):
        steps = (distinct - low) / (high - low) * count
        if np.allclose(steps, steps.round(), rtol=0, atol=1e-6):
            half = (high - low) / count / 2
            return np.linspace(low, high, count + 1), np.linspace(low - half, high + half, count + 2)
    edges = np.linspace(low, high, most // 2 + 1)
    return (edges[1:] + edges[:-1]) / 2, edges


def _bars(axes: Axes, samples: list[_Sample], bins: tuple[Array, Array], rate: bool) -> dict[str, Any]:
    centers, edges = bins
    width = 0.84 * (edges[1] - edges[0]) / len(samples)
    handles = {}
    for index, sample in enumerate(samples):
        shares = np.histogram(sample.values, edges, weights=sample.weights)[0] / sample.weights.sum()
        at = centers + (index - (len(samples) - 1) / 2) * width
        handles[sample.name] = axes.bar(
            at[shares > 0], shares[shares > 0], width, color=sample.style["color"]
        )
    axes.grid(axis="y")
    canvas.scale(axes.yaxis, True, 4)
    canvas.scale(axes.xaxis, rate, 5)
    if len(centers) <= 5:
        axes.set_xticks(centers, [f"{center:.0%}" if rate else f"{center:,.4g}" for center in centers])
    return handles


def distribution(entry: Entry, whose: str = OURS) -> Sketch | None:
    """Draw histograms, boxes or stacked shares of the values. None if the groups are too many."""
    if entry.kind == "text":
        return _shares(entry, whose)
    rows, unit = _observed(entry)
    lines = entry.by[-1:] if len(split(rows, entry.by[-1:])) <= 3 else []
    across = [name for name in entry.by if name not in lines]
    parts, order = split(rows, across), list(split(rows, lines))
    if entry.analysis.statistic == "median" or len(parts) > MOST_PANELS:
        return _boxes(entry, rows, whose)
    columns = len(parts) if len(parts) <= 3 else 2 if len(parts) == 4 else 3
    samples = {part: _ours(own, lines, order, whose) + _theirs(entry, own) for part, own in parts.items()}
    bins = _bins([sample for own in samples.values() for sample in own], 40 if columns == 1 else 20)
    figure = canvas.new_figure(3.1 if len(parts) == 1 else 0.7 + 1.75 * math.ceil(len(parts) / columns))
    grid = canvas.panels(figure, len(parts), columns, sharex=True, sharey=True)
    handles: dict[str, Any] = {}
    for axes, (part, own) in zip(grid, samples.items(), strict=True):
        handles |= _bars(axes, own, bins, is_rate(entry))
        axes.tick_params(labelsize=10 if columns < 3 else 8.5)
        if across:
            axes.set_title(fold(name_of(part, across), 66 // columns, 2))
    measure = measure_name(entry) + (" per trial" if entry.kind == "rate" else "")
    canvas.name_axes(figure, grid, measure, f"share of {unit}s")
    canvas.legend(figure, handles if len(handles) > 1 or lines else {}, lines)
    grouped = f" by {listing(map(column_name, entry.by))}" if entry.by else ""
    return figure, f"The distribution of {measure}{grouped}."


def survival(entry: Entry, whose: str = OURS) -> Sketch | None:
    """Draw the share that reached each value, above the distribution of the values at which they stopped."""
    if entry.kind == "text":
        return None
    rows, _ = _observed(entry)
    if len(rows) > len(canvas.COLORS):
        return None
    samples = _ours(rows, entry.by, list(split(rows, entry.by)), whose) + _theirs(entry, rows)
    figure = canvas.new_figure(4.6)
    above, below = figure.subplots(2, 1, sharex=True, height_ratios=(3, 2))
    start = min(0.0, *(sample.values.min() for sample in samples))
    end = max(sample.values.max() for sample in samples)
    handles = {}
    for sample in samples:
        values, index = np.unique(sample.values, return_inverse=True)
        counts = np.bincount(index, sample.weights)
        reached = counts[::-1].cumsum()[::-1] / counts.sum()
        xs, ys = [start, *values], [1, *reached]
        if values[-1] < end:
            xs, ys = [*xs, end], [*ys, 0]
        (handles[sample.name],) = above.step(xs, ys, where="pre", **sample.style)
    for c in cited(entry):
        if c.reference.curve and any(map(c.fits, rows)):
            (handles[c.name],) = above.plot(*zip(*c.reference.curve, strict=True), **_style(c))
    _bars(below, samples, _bins(samples, 40), is_rate(entry))
    canvas.scale(below.xaxis, is_rate(entry), 9)
    canvas.scale(above.yaxis, True, 5)
    above.grid(axis="y")
    above.set(ylim=(-0.03, 1.03), ylabel="Reached this value")
    measure = measure_name(entry)
    below.set(xlabel=canvas.axis_title(measure), ylabel="Ended at it")
    figure.align_ylabels()
    canvas.legend(figure, handles if len(handles) > 1 else {}, entry.by)
    return (
        figure,
        f"Above, the share that reached each value of {measure}; below, the share that ended at it."
        + (" Censored rows are allowed for (Kaplan-Meier)." if entry.analysis.censored else "")
        + (
            f" Those that never {level(event)} stand at the last value."
            if (event := entry.analysis.event)
            else ""
        ),
    )


def _percentiles(row: Row, points: list[int]) -> Array:
    if np.ptp(row[_WEIGHTS]) == 0:
        return np.asarray(np.percentile(row[_VALUES], points))
    return np.asarray(np.percentile(row[_VALUES], points, weights=row[_WEIGHTS], method="inverted_cdf"))


def _boxes(entry: Entry, rows: list[Row], whose: str) -> Sketch | None:
    if len(rows) > MOST_LINES:
        return None
    parts = split(rows, entry.by)
    figure = canvas.new_figure(0.8 + 0.33 * max(len(parts), 2))
    axes = figure.subplots()
    color = canvas.COLORS[0]
    # Not matplotlib's boxplot: its whiskers and outliers let one wild answer flatten every box.
    ends = np.array([_percentiles(own[0], [10, 25, 50, 75, 90]) for own in parts.values()]).T
    ys = np.arange(len(parts))
    axes.hlines(ys, ends[0], ends[4], color=color, linewidth=1)
    axes.hlines(ys, ends[1], ends[3], color=color, linewidth=10, alpha=0.35)
    handles: dict[str, Any] = {"Median": axes.plot(ends[2], ys, "o", color=color, zorder=5)[0]}
    for c in cited(entry):
        at = [y for y, own in enumerate(parts.values()) if c.fits(own[0])]
        if c.reference.value is not None and at:
            style = HUMAN if c.human else PUBLISHED
            (dots,) = axes.plot([real(c.reference.value)] * len(at), at, linestyle="none", **style)
            handles["People" if c.human else "Published"] = dots
    if entry.analysis.truth is not None:
        handles["Truth"] = axes.axvline(entry.analysis.truth, color=GRAY, linewidth=1, linestyle="--")
    canvas.scale(axes.xaxis, is_rate(entry), 5)
    if ends[2].min() > 0 and ends[0].min() > 0 and ends[4].max() > 100 * ends[0].min():
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:,g}")
        axes.minorticks_off()
    canvas.name_lines(axes, [name_of(key, entry.by) or whose for key in parts])
    axes.grid(axis="x")
    measure = measure_name(entry)
    axes.set_xlabel(canvas.axis_title(measure, 44))
    canvas.legend(figure, handles if len(handles) > 1 else {})
    return figure, f"The spread of {measure}: the median, the middle half (box) and the middle 80% (line)."


def _shares(entry: Entry, whose: str) -> Sketch | None:
    rows = rows_of(entry)
    parts, categories = split(rows, entry.by), split(rows, ["category"])
    if len(parts) > MOST_LINES or len(categories) > len(canvas.COLORS):
        return None
    figure = canvas.new_figure(0.8 + 0.33 * max(len(parts), 2))
    axes = figure.subplots()
    left, handles = np.zeros(len(parts)), {}
    for color, (category, own) in zip(canvas.COLORS, categories.items(), strict=False):
        found = split(own, entry.by)
        shares = np.nan_to_num([real(found[key][0]["estimate"]) if key in found else 0 for key in parts])
        handles[category[0]] = axes.barh(range(len(parts)), shares, 0.7, left, color=color, edgecolor="white")
        left = left + shares
    canvas.name_lines(axes, [name_of(key, entry.by) or whose for key in parts])
    axes.set(xlim=(0, 1), xlabel=canvas.axis_title(quantity(entry)))
    canvas.scale(axes.xaxis, True, 5)
    canvas.legend(figure, handles)
    return figure, f"The share of each value of {measure_name(entry)}."
