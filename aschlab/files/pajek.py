"""Reads a Pajek network. networkx's reader takes the edges that follow `*Arcs` for arcs."""

import re
from pathlib import Path
from typing import Any

import networkx as nx

from aschlab.core.cells import number_in
from aschlab.files.text import wrong

_SECTIONS = ("*network", "*vertices", "*edges", "*arcs", "*edgeslist", "*arcslist")
_MOST_VERTICES = 1_000_000


def read_pajek(path: Path, text: str) -> Any:
    """A graph of the vertices' numbers, with their labels. It is directed if the file has an arc."""
    graph: Any = nx.DiGraph()
    section, directed = "", False
    for number, line in enumerate(text.split("\n"), 1):
        first, *rest = [word.strip('"') for word in re.findall(r'"[^"]*"|\S+', line)] or ["%"]
        if first.startswith("%"):
            continue
        if first.startswith("*"):
            if (section := first.lower()) not in _SECTIONS:
                raise wrong(path, f"{first} cannot be read.", "List the ties under *Edges or *Arcs.", number)
            if section == "*vertices" and rest and rest[0].isdecimal():
                graph.add_nodes_from(map(str, range(1, min(int(rest[0]), _MOST_VERTICES) + 1)))
            continue
        others = [] if section == "*vertices" else rest if section.endswith("list") else rest[:1] or [""]
        if unknown := [one for one in (first, *others) if one not in graph]:
            advice = f"Use the numbers from 1 to {len(graph)}, as *Vertices says."
            raise wrong(path, f"Expected a vertex's number, but found {unknown[0]!r}.", advice, number)
        if section == "*vertices":
            graph.nodes[first]["label"] = rest[0] if rest else first
        elif section.endswith("list") or not rest[1:] or number_in(rest[1]) != 0:
            directed |= section.startswith("*arcs")
            graph.add_edges_from((first, other) for other in others)
            graph.add_edges_from((other, first) for other in others if section.startswith("*edges"))
    return graph if directed else graph.to_undirected()
