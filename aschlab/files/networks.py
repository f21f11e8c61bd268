"""Reads a network, in whichever format its name says."""

import io
import re
from pathlib import Path
from typing import Any

import networkx as nx

from aschlab.files.edge_lists import read_edge_list
from aschlab.files.pajek import read_pajek
from aschlab.files.text import format_of, read_bytes, read_text, wrong

_FORMATS = {".graphml": "GraphML", ".xml": "GraphML", ".gml": "GML", ".gexf": "GEXF"}


def read_network(path: Path, directed: bool) -> Any:
    """A networkx graph whose nodes are text. Only an edge list needs to be told whether it is directed."""
    suffix = format_of(path)
    if suffix in _FORMATS:
        graph = _parsed(path, _FORMATS[suffix])
    elif suffix == ".net" and re.search(r"(?im)^\s*\*vertices", text := read_text(path)):
        graph = read_pajek(path, text)
    else:
        graph = read_edge_list(path, directed)
    if not graph:
        raise wrong(path, "The file holds no edge.", "Write two nodes on each line, as in `Ana,Ben`.")
    return _simplified(graph)


def _parsed(path: Path, kind: str) -> Any:
    try:
        if kind == "GML":  # networkx refuses a repeated edge unless it is told to expect one
            return nx.parse_gml(re.sub(r"\bgraph\s*\[", r"\g<0> multigraph 1 ", read_text(path)), label="id")
        read = nx.read_gexf if kind == "GEXF" else nx.read_graphml
        return read(io.BytesIO(read_bytes(path)))
    except (nx.NetworkXError, SyntaxError, ValueError, LookupError, TypeError) as error:
        raise wrong(path, f"This is not {kind}: {error}", "Save the network as an edge list.") from None


def _simplified(graph: Any) -> Any:
    """Keep one edge for each tie. Nodes go by their labels if each has its own, and keep their `id`."""
    names = {node: str(node) for node in graph}
    for attribute in ("name", "label"):
        labels = {node: str(one) for node, one in graph.nodes(data=attribute) if one not in (None, "")}
        names = labels if len({*labels.values()}) == len(graph) else names
    simple: Any = nx.DiGraph() if graph.is_directed() else nx.Graph()
    simple.add_nodes_from((name, {"id": str(node)}) for node, name in names.items())
    simple.add_edges_from((names[a], names[b]) for a, b, weight in graph.edges(data="weight") if weight != 0)
    return simple
