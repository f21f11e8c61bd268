"""Chooses and draws an entry's figure."""

from collections.abc import Callable

from aschlab.evaluation.analysis.findings import Entry
from aschlab.report.figures.canvas import Drawing, Sketch, render
from aschlab.report.figures.coefficients import coefficients
from aschlab.report.figures.curves import curve
from aschlab.report.figures.distributions import distribution, survival
from aschlab.report.figures.forest import MOST_LINES, intervals
from aschlab.report.figures.grids import bubble, heatmap
from aschlab.report.figures.groups import (
    APART,
    OURS,
    cited,
    dimensions,
    levels,
    positions,
    rows_of,
    split,
    x_column,
)
from aschlab.report.formatting import known

FIGURES: dict[str, Callable[[Entry, str], Sketch | None]] = {
    "intervals": intervals,
    "curve": curve,
    "survival": survival,
    "distribution": distribution,
    "heatmap": heatmap,
    "bubble": bubble,
}
"""Each `figure` of the study language, with the function that draws it or gives None if it does not fit."""


def draw(entry: Entry, whose: str = OURS, stamp: str = "") -> Drawing | None:
    """Draw the figure that the entry asks for, else one that suits its groups. None if nothing is estimated.

    `whose` names the model where the entry has no `model` column."""
    table, sketch = (
        (entry.coefficients, coefficients) if entry.analysis.regress else (entry.estimates, _sketch)
    )
    if entry.analysis.figure == "none" or not any(map(known, table["estimate"])):
        return None
    return render(lambda: sketch(entry, whose), stamp)


def _sketch(entry: Entry, whose: str) -> Sketch:
    asked = entry.analysis.figure
    if sketch := FIGURES[asked or _suitable(entry)](entry, whose):
        return sketch
    figure, caption = intervals(entry, whose)
    return figure, f"{caption} These groups do not fit the {asked} figure." if asked else caption


def _suitable(entry: Entry) -> str:
    rows, x = rows_of(entry), x_column(entry)
    references = [c.reference for c in cited(entry)]
    if entry.analysis.censored and entry.kind == "number":
        return "survival"
    if entry.analysis.truth is not None or any(reference.distribution for reference in references):
        return "distribution"
    if x and any(reference.curve for reference in references):
        return "curve"
    if x and x != "item" and len(labels := levels(rows, x)) >= 4 and positions(labels):
        return "curve"
    own = [name for name in dimensions(entry) if name not in APART]
    return "heatmap" if len(own) > 1 and len(split(rows, own)) > MOST_LINES else "intervals"
