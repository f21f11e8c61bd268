"""Draws one trial's network round by round, with each seat colored by its latest answer."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize
from matplotlib.lines import Line2D

from aschlab.report.figures import canvas
from aschlab.report.figures.canvas import FAINT, GRAY, Sketch
from aschlab.report.figures.network import places
from aschlab.report.formatting import level
from aschlab.report.rounds import Marks, Rounds

MOST_PANELS, MOST_SEATS = 6, 200


@dataclass(frozen=True)
class Moment:
    number: int  # the round, counted through all loops
    answers: Mapping[str, Any]
    neighbors: Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Course:
    """How the answers under one name spread in one trial."""

    name: str
    cell: str
    moments: list[Moment]


def course_of(transcript: Mapping[str, Any], rounds: Rounds, cell: str) -> Course | None:
    """The first typed answer that three or more seats give in several rounds, if there is one."""
    saved = [row for row in transcript["answers"] if row["name"] and row["value"] is not None]
    saved = [row for row in saved if row["step"].startswith("steps")]
    found: dict[str, dict[Marks, Moment]] = {}
    for position, row in enumerate(saved):
        for name, value in _typed(row) if row["seat"] else ():
            moments, when = found.setdefault(name, {}), rounds.marks(row)
            if when not in moments:
                later = (one["neighbors"] for one in transcript.get("rewired", ()) if one["after"] > position)
                before = dict(next(reversed(moments.values())).answers) if moments else {}
                moments[when] = Moment(len(moments) + 1, before, next(later, transcript["neighbors"]))
            moments[when].answers[row["seat"]] = value  # type: ignore[index]
    for name, moments in found.items():
        if len(moments) > 1 and 3 <= len(next(reversed(moments.values())).answers) <= MOST_SEATS:
            return Course(name, cell, list(moments.values()))
    return None


def _typed(row: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """An answer's choice or number, or the numbers among its fields."""
    if isinstance(value := row["value"], dict):
        yield from ((name, one) for name, one in value.items() if isinstance(one, int | float))
    elif isinstance(value, int | float) or (row.get("options") and isinstance(value, str)):
        yield row["name"], value


def over_rounds(courses: Sequence[Course]) -> Sketch:
    """Draw each course as a row of rounds, spread evenly from its first to its last."""
    across = min(MOST_PANELS if len(courses) == 1 else 4, max(len(one.moments) for one in courses))
    wide = 3 if len(courses) == 1 and across > 4 else across
    figure = canvas.new_figure(math.ceil(across * len(courses) / wide) * min(6 / wide + 0.3, 2.3) + 0.5)
    grid = canvas.panels(figure, across * len(courses), wide)
    counts = Counter(value for one in courses for moment in one.moments for value in moment.answers.values())
    numeric = all(type(value) in (int, float) for value in counts)
    shades = ScalarMappable(Normalize(min(counts), max(counts)) if numeric else None, colormaps["viridis"])
    colors = {value: color for (value, _), color in zip(counts.most_common(), canvas.COLORS, strict=False)}
    for axes in grid:
        axes.set(xlim=(-1.15, 1.15), ylim=(-1.15, 1.15), aspect="equal")
        axes.set_axis_off()
    for row, course in enumerate(courses):
        seats = [seat for seat in course.moments[-1].neighbors if seat in course.moments[-1].answers]
        at = places(seats, set())
        shown = np.unique(np.linspace(0, len(course.moments) - 1, across).round().astype(int))
        for axes, moment in zip(grid[row * across :], (course.moments[n] for n in shown), strict=False):
            links = {tuple(sorted((a, b))) for a in at for b in moment.neighbors[a] if b in at}
            if len(links) < math.comb(len(at), 2):  # everyone hearing everyone is not worth the ink
                axes.add_collection(
                    LineCollection([(at[a], at[b]) for a, b in sorted(links)], colors=GRAY, linewidths=0.6)
                )
            values: list[Any] = [moment.answers.get(seat) for seat in seats]
            fills: list[Any] = [
                FAINT if one is None else shades.to_rgba(one) if numeric else colors.get(one, GRAY)
                for one in values
            ]
            x, y = np.array(list(at.values())).T
            axes.scatter(x, y, s=min(12, 480 / wide / len(at) * 1.6) ** 2, c=fills, zorder=3)
            cell = f"{course.cell}\n" if len(courses) > 1 and moment.number == 1 else ""
            axes.set_title(f"{cell}Round {moment.number}", loc="center", fontsize=8)
    if numeric:
        figure.colorbar(
            shades, ax=list(grid), location="bottom", shrink=0.5, aspect=40, label=level(courses[0].name)
        )
    else:
        keys = {level(value): color for value, color in colors.items()} | (
            {"other": GRAY} if len(counts) > len(colors) else {}
        )
        canvas.legend(
            figure,
            {name: Line2D([], [], marker="o", linestyle="", color=color) for name, color in keys.items()},
        )
    where = (
        f" with {courses[0].cell}"
        if len(courses) == 1 and courses[0].cell
        else " of each cell shown" * (len(courses) > 1)
    )
    return figure, (
        f"Each seat's latest answer ({level(courses[0].name)}) over the rounds, in one trial{where}. "
        "Lines link the seats that hear each other, unless all do."
    )
