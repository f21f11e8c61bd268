"""Draws a regression's terms with their intervals."""

from typing import Any

from aschlab.evaluation.analysis.findings import COEFFICIENTS, Entry
from aschlab.evaluation.analysis.frames import labels_in
from aschlab.evaluation.analysis.regression import INTERCEPT
from aschlab.report.figures import canvas
from aschlab.report.figures.canvas import GRAY, Sketch
from aschlab.report.figures.groups import OURS, is_rate, measure_name, name_of, real, split
from aschlab.report.formatting import fold, known

MOST_TERMS = 30


def coefficients(entry: Entry, whose: str = OURS) -> Sketch | None:
    """Draw a line for each term and a color for each group. None if the groups are too many."""
    rows = [row for row in entry.coefficients.to_dict("records") if known(row["estimate"])]
    rows = [row for row in rows if row["term"] != INTERCEPT and not row["term"].startswith("item[")] or rows
    by, logit = labels_in(entry.coefficients, COEFFICIENTS), entry.analysis.family == "logit"
    every, series = list(dict.fromkeys(row["term"] for row in rows)), split(rows, by)
    if len(series) > len(canvas.COLORS):
        return None
    terms, points = every[:MOST_TERMS], is_rate(entry) and not logit
    figure = canvas.new_figure(0.9 + max(0.42, 0.08 + 0.11 * len(series)) * max(len(terms), 2))
    axes = figure.subplots()
    axes.axvline(0, color=GRAY, linewidth=0.9)
    if margin := entry.analysis.equivalent:
        axes.axvspan(-margin * 100**points, margin * 100**points, color=GRAY, alpha=0.12, linewidth=0)
    handles: dict[str, Any] = {}
    for index, (key, own) in enumerate(series.items()):
        own = [row for row in own if row["term"] in terms]
        ys = [terms.index(row["term"]) + (index - (len(series) - 1) / 2) * 0.7 / len(series) for row in own]
        middle, low, high = (
            [real(row[end]) * 100**points for row in own] for end in ("estimate", "low", "high")
        )
        axes.hlines(ys, low, high, color=canvas.look(index)["color"], linewidth=1.8)
        (handles[name_of(key, by) or whose],) = axes.plot(
            middle, ys, linestyle="none", zorder=5, **canvas.look(index)
        )
    names = [
        term.replace("[T.", " = ").replace("[", " = ").replace("]", "").replace(":", " × ") for term in terms
    ]
    canvas.name_lines(axes, names)
    axes.grid(axis="x")
    canvas.scale(axes.xaxis, False, 6)
    unit = ", in log odds" if logit else ", in points" if points else ""
    axes.set_xlabel(canvas.axis_title(f"effect on {measure_name(entry)}{unit}", 44))
    canvas.legend(figure, handles if by else {}, by)
    caption = f"The terms of {fold(entry.analysis.regress or '', 200)}. Bars are 95% confidence intervals."
    caption += " The band is the margin of equivalence." if margin else ""
    return figure, caption + (f" The first {len(terms)} of {len(every)} are drawn." if every != terms else "")
