"""Draws rates from several studies on one radar, one outline per model."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from aschlab.report.figures import canvas
from aschlab.report.figures.canvas import FAINT, GRAY, HUMAN, PUBLISHED, Sketch
from aschlab.report.formatting import fold

FEWEST_SPOKES, MOST_SPOKES = 3, 24


def radar(
    spokes: Sequence[str],
    models: Mapping[str, Sequence[float]],
    people: Sequence[float],
    published: Sequence[Sequence[float]],
) -> Sketch | None:
    """Draw each model's rate, people's (NaN where unknown) and the published rates on each spoke.

    None unless there are 3 to 24 spokes."""
    if not FEWEST_SPOKES <= len(spokes) <= MOST_SPOKES:
        return None
    figure = canvas.new_figure(4.2)
    axes = figure.add_subplot()
    angles = np.linspace(0, 2 * math.pi, len(spokes), endpoint=False)
    x, y = np.sin(angles), np.cos(angles)
    around = [*range(len(spokes)), 0]
    for ring in (0.25, 0.5, 0.75, 1):
        axes.plot(ring * x[around], ring * y[around], color=FAINT if ring < 1 else "#afb8c1", linewidth=0.8)
        axes.text(0.02, ring - 0.02, f"{ring:.0%}", color=GRAY, fontsize=8, va="top")
    for across, up, name in zip(x, y, spokes, strict=True):
        axes.plot([0, across], [0, up], color=FAINT, linewidth=0.8)
        axes.text(
            1.07 * across,
            1.07 * up,
            fold(name, 20, 3 if len(spokes) <= 12 else 2),
            ha="center" if abs(across) < 0.1 else "left" if across > 0 else "right",
            va="center" if abs(up) < 0.9 else "bottom" if up > 0 else "top",
            fontsize=9.5 if len(spokes) <= 12 else 8,
        )
    handles = {}
    for index, (model, rates) in enumerate(models.items()):
        reach, style = np.array(rates, dtype=float), canvas.look(index)
        (handles[model],) = axes.plot((reach * x)[around], (reach * y)[around], markersize=4, **style)
        if not np.isnan(reach).any():
            axes.fill(reach * x, reach * y, color=style["color"], alpha=0.08)
    if not np.isnan(people).all():
        (handles["People"],) = axes.plot(people * x, people * y, linestyle="none", **HUMAN)
    if marks := [(rate * x[at], rate * y[at]) for at, rates in enumerate(published) for rate in rates]:
        (handles["Published"],) = axes.plot(*zip(*marks, strict=True), linestyle="none", **PUBLISHED)
    axes.set(xlim=(-1.8, 1.8), ylim=(y.min() - 0.3, 1.3), aspect="equal")
    axes.set_axis_off()
    canvas.legend(figure, handles)
    return figure, "Each spoke is one study's main rate. The table gives intervals and lifts over control."
