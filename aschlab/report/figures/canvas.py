"""Sets the style that all figures share, and saves them as SVG and PDF."""

import io
import threading
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from aschlab.report.formatting import column_name, fold

WIDTH = 6.0  # inches: a paper's text width, and still legible when a phone shrinks it
INK, GRAY, FAINT = "#1f2328", "#6e7781", "#e4e7eb"
# Okabe and Ito's colors for color-blind readers, then two dark ones. Shapes tell series apart in gray print.
COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#5b3f9e", "#7a5c1e")
MARKERS = ("o", "s", "^", "v", "P", "X", "<", ">")
HUMAN: dict[str, Any] = {"marker": "D", "markersize": 5, "color": INK, "zorder": 4}
PUBLISHED: dict[str, Any] = {"marker": "o", "markersize": 5, "color": GRAY, "markerfacecolor": "none"}

_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # labels come from studies and models, and $5 is not mathematics
    "svg.fonttype": "none",  # so that the reader's fonts supply the glyphs that ours lack
    "svg.hashsalt": "aschlab",
    "pdf.fonttype": 42,
    "font.family": ["sans-serif", "DejaVu Sans"],
    "font.sans-serif": ["Arial", "Liberation Sans", "DejaVu Sans"],
    "font.size": 10,
    "text.color": INK,
    "axes.edgecolor": "#afb8c1",
    "axes.labelcolor": INK,
    "axes.labelpad": 6,
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": FAINT,
    "lines.linewidth": 1.6,
    "lines.markersize": 5.5,
    "legend.frameon": False,
    "legend.fontsize": 9.5,
    "legend.title_fontsize": 9,
    "figure.constrained_layout.w_pad": 0.08,  # the reader's font may run wider than ours
    "xtick.color": "#afb8c1",
    "ytick.color": "#afb8c1",
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
}
_DRAWING = threading.Lock()  # matplotlib's settings are global

Sketch = tuple[Figure, str]
"""A figure and its caption."""


@dataclass(frozen=True)
class Drawing:
    caption: str
    svg: bytes
    pdf: bytes


def render(sketch: Callable[[], Sketch | None], stamp: str = "") -> Drawing | None:
    """Draw in our style, whatever the user's own matplotlib settings are. Safe from any thread.

    `stamp` is a warning that must travel with the figure."""
    with _DRAWING, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        if (drawn := sketch()) is None:
            return None
        figure, caption = drawn
        if stamp:
            figure.set_figheight(figure.get_figheight() + 0.2)
            figure.suptitle(stamp, x=0.99, ha="right", fontsize=9, color="#9a4200")
        svg, pdf = io.BytesIO(), io.BytesIO()
        figure.savefig(
            svg, format="svg", metadata={"Date": None, "Creator": None, "Type": None, "Format": None}
        )
        figure.set_layout_engine("none")  # laid out once is enough
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return Drawing(caption, svg.getvalue(), pdf.getvalue())


def new_figure(height: float) -> Figure:
    return Figure(figsize=(WIDTH, height), layout="constrained")


def panels(figure: Figure, count: int, across: int, **sharing: Any) -> list[Axes]:
    """Make `count` axes in rows of `across`. The lowest of each column keeps its tick labels."""
    grid: list[Axes] = list(figure.subplots(-(-count // across), across, squeeze=False, **sharing).flat)
    for spare in grid[count:]:
        spare.remove()
    for axes in grid[max(count - across, 0) : count]:
        axes.tick_params(labelbottom=True)
    return grid[:count]


def look(series: int) -> dict[str, Any]:
    """Pick the color and shape of a series. Their pairing shifts each time the colors run out."""
    lap, place = divmod(series, len(COLORS))
    return {"color": COLORS[place], "marker": MARKERS[(place + lap) % len(MARKERS)]}


def scale(axis: Axis, rate: bool, ticks: int = 6) -> None:
    axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 2.5, 5, 10]))
    text = (lambda x, _: f"{100 * x:.4g}%") if rate else (lambda x, _: f"{round(x, 12) + 0.0:,.8g}")
    axis.set_major_formatter(FuncFormatter(text))


def axis_title(text: str, width: int = 60) -> str:
    return fold(text[:1].upper() + text[1:], width, 2)


def legend(figure: Figure, handles: dict[str, Any], columns: Sequence[str] = ()) -> None:
    """Add a legend below the axes, titled by the columns that make the series, and enlarge the figure."""
    if not handles:
        return
    names = [" " + fold(name, 60) for name in handles]  # matplotlib hides a label that begins with "_"
    across = max(1, min(len(names), 84 // (max(map(len, names)) + 8)))
    title = fold(" · ".join(column_name(name) for name in columns if name != "model"), 60)
    figure.set_figheight(figure.get_figheight() + 0.12 + 0.21 * (-(-len(names) // across) + bool(title)))
    figure.legend(
        list(handles.values()),
        names,
        loc="outside lower center",
        ncols=across,
        title=title or None,
        columnspacing=1.4,
        handletextpad=0.3,
    )


def name_ticks(axes: Axes, places: Sequence[float], labels: Sequence[str], room: int = 70) -> None:
    """Label the x axis, thinning and slanting the labels to fit about `room` characters."""
    step = -(-len(labels) * 3 // room)
    places, labels = places[::step], labels[::step]
    width = max(room // len(labels) - 1, 1)
    if all(len(word) <= width for label in labels for word in label.split()) and width > 2:
        axes.set_xticks(places, [fold(label, width, 3) for label in labels])
    else:
        axes.set_xticks(
            places, [fold(label, 18) for label in labels], rotation=45, ha="right", rotation_mode="anchor"
        )


def name_lines(axes: Axes, names: list[str]) -> None:
    """Name the lines of a figure that has one for each group, from the top down."""
    axes.set_yticks(range(len(names)), [fold(name, 30, 2) for name in names])
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)


def name_axes(figure: Figure, grid: Sequence[Axes], x: str, y: str) -> None:
    """Title the axes of a figure's panels: x under the lowest ones and y once."""
    across = grid[0].get_gridspec().ncols  # type: ignore[union-attr]
    for axes in grid[-across:]:
        axes.set_xlabel(axis_title(x, 64 // across))
    if len(grid) > across:
        figure.supylabel(axis_title(y, 50), fontsize=10)
    else:
        grid[0].set_ylabel(axis_title(y, 32))
