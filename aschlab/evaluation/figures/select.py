"""Which figure an entry gets."""

from collections.abc import Callable

from aschlab.evaluation.figures.canvas import Drawing, Sketch, render
from aschlab.evaluation.figures.curves import curve, x_column
from aschlab.evaluation.figures.distributions import distribution, survival
from aschlab.evaluation.figures.forest import MOST_LINES, intervals
from aschlab.evaluation.figures.grids import bubble, heatmap
from aschlab.evaluation.figures.groups import (
    APART,
    OURS,
    cited,
    dimensions,
    levels,
    positions,
    rows_of,
    split,
)
from aschlab.evaluation.figures.labels import known
from aschlab.evaluation.statistics.findings import Entry


def draw(entry: Entry, whose: str = OURS, stamp: str = "") -> Drawing | None:
    """The figure that the entry asks for, else one that suits its groups. None if nothing is estimated.

    `whose` names the model where the entry has no `model` column."""
    if entry.analysis.figure == "none" or not any(map(known, entry.estimates["estimate"])):
        return None
    return render(lambda: _sketch(entry, whose), stamp)


def _sketch(entry: Entry, whose: str) -> Sketch:
    kinds: dict[str, Callable[[], Sketch | None]] = {
        "intervals": lambda: intervals(entry, whose),
        "curve": lambda: curve(entry, whose),
        "survival": lambda: survival(entry, whose),
        "distribution": lambda: distribution(entry, whose),
        "heatmap": lambda: heatmap(entry),
        "bubble": lambda: bubble(entry),
    }
    asked = entry.analysis.figure
    if sketch := kinds[asked or _suitable(entry)]():
        return sketch
    figure, caption = intervals(entry, whose)
    return figure, f"{caption} These groups do not fit the {asked} figure." if asked else caption


def _suitable(entry: Entry) -> str:
    rows, x = rows_of(entry), x_column(entry)
    references = [c.reference for c in cited(entry)]
    if entry.analysis.truth is not None or any(reference.distribution for reference in references):
        return "distribution"
    if x and any(reference.curve for reference in references):
        return "curve"
    if x and x != "item" and len(labels := levels(rows, x)) >= 4 and positions(labels):
        return "curve"
    own = [name for name in dimensions(entry) if name not in APART]
    return "heatmap" if len(own) > 1 and len(split(rows, own)) > MOST_LINES else "intervals"
