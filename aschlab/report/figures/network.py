"""Draws the network of which seats hear each other."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection

from aschlab.report.figures import canvas
from aschlab.report.figures.canvas import GRAY, Sketch
from aschlab.report.formatting import fold


@dataclass(frozen=True)
class Network:
    title: str
    groups: Mapping[str, str]  # seat -> its group
    neighbors: Mapping[str, Sequence[str]]  # seat -> the seats that hear it


def topology(networks: Sequence[Network]) -> Sketch:
    across = len(networks) if len(networks) <= 3 else 2 if len(networks) == 4 else 3
    figure = canvas.new_figure(math.ceil(len(networks) / across) * (2.8 if across < 3 else 2.2))
    groups = list(dict.fromkeys(group for network in networks for group in network.groups.values()))
    handles: dict[str, Any] = {}
    directed = False
    for axes, network in zip(canvas.panels(figure, len(networks), across), networks, strict=True):
        edges = {(a, b) for a, heard in network.neighbors.items() for b in heard if a != b}
        at = places(list(network.groups), edges)
        size = min(15.0, (260 if across < 3 else 200) / len(at))
        both = [(at[a], at[b]) for a, b in sorted(edges) if a < b and (b, a) in edges]
        axes.add_collection(LineCollection(both, colors=GRAY, linewidths=0.7, alpha=0.7))
        if one_way := [(at[a], at[b]) for a, b in sorted(edges) if (b, a) not in edges]:
            directed = True
            starts, ends = np.array(one_way).transpose(1, 0, 2)
            reach = ends - starts
            reach *= (1 - size / 150 / np.linalg.norm(reach, axis=1)).clip(0.3)[:, None]  # to the node's rim
            axes.quiver(
                *starts.T,
                *reach.T,
                angles="xy",
                scale_units="xy",
                scale=1,
                color=GRAY,
                width=0.005,
                headwidth=6,
            )
        for index, group in enumerate(groups):
            if own := [at[seat] for seat, name in network.groups.items() if name == group]:
                color = canvas.look(index)["color"]
                (handles[group],) = axes.plot(*np.array(own).T, "o", markersize=size, color=color, zorder=3)
        if size >= 11:
            for seat, (x, y) in at.items():
                number = seat.rpartition("_")[2]
                if number.isdecimal():
                    axes.text(x, y, number, ha="center", va="center_baseline", color="white", fontsize=7.5)
        axes.set(xlim=(-1.15, 1.15), ylim=(-1.15, 1.15), aspect="equal")
        axes.set_axis_off()
        axes.set_title(fold(network.title, 66 // across, 2), loc="center")
    canvas.legend(figure, handles if 1 < len(handles) <= 16 else {})
    links = "An arrow points from a speaker to a listener." if directed else "Linked seats hear each other."
    return figure, f"Who hears whose answers, in one trial of each kind of network. {links}"


def places(seats: list[str], edges: set[tuple[str, str]]) -> dict[str, Any]:
    """Place seats on a circle in their order, clockwise from the top; a star's hub goes in the middle."""
    links = {frozenset(edge) for edge in edges}
    degrees = Counter(seat for link in links for seat in link)
    hubs = [seat for seat, degree in degrees.items() if degree == len(links) > 2]
    rim = [seat for seat in seats if seat not in hubs]
    angles = np.linspace(0, 2 * math.pi, len(rim), endpoint=False)
    places = {seat: (math.sin(angle), math.cos(angle)) for seat, angle in zip(rim, angles, strict=True)}
    return places | dict.fromkeys(hubs, (0.0, 0.0))
