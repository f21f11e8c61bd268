"""Reads a network from an edge list, GraphML or GML."""

import re
from pathlib import Path
from typing import Any

import networkx as nx

from aschlab.core.cells import number_in
from aschlab.core.notices import notice
from aschlab.files.tables import Line, column_name, find_header, split_cells
from aschlab.files.text import read_text, wrong

_ENDS = [
    ("source", "target"),
    ("from", "to"),
    ("sender", "receiver"),
    ("ego", "alter"),
    ("speaker", "hearer"),
]


def read_network(path: Path, directed: bool) -> Any:
    """A networkx graph. GraphML and GML say themselves whether they are directed."""
    suffix = path.suffix.lower()
    if suffix not in (".graphml", ".xml", ".gml"):
        return _from_edge_list(path, _lines(path), nx.DiGraph() if directed else nx.Graph())
    try:
        graph = (
            nx.parse_gml(read_text(path), label="id")
            if suffix == ".gml"
            else nx.parse_graphml(read_text(path))
        )
    except (nx.NetworkXError, SyntaxError, ValueError, KeyError) as error:
        raise wrong(path, f"This is not {'GML' if suffix == '.gml' else 'GraphML'}: {error}") from None
    labels = {node: str(label) for node in graph if (label := graph.nodes[node].get("label"))}
    return (
        nx.relabel_nodes(graph, labels)
        if suffix == ".gml" and len({*labels.values()}) == len(graph)
        else graph
    )


def _lines(path: Path) -> list[Line]:
    if path.suffix.lower() == ".xlsx":
        from aschlab.files.workbook import read_workbook

        return read_workbook(path, None)
    # Comments, and the attributes that networkx writes after an edge
    text = re.sub(r"""(?m)^\s*?[#%].*|\s*?#[^",\n]*$|[ \t]*\{(?:'.*)?\}$""", "", read_text(path))
    lines = split_cells(path, text, " ")
    return [Line(one.number, one.cells if one.texts[1:] else one.texts[0].split()) for one in lines]


def _from_edge_list(path: Path, lines: list[Line], graph: Any) -> Any:
    if (start := find_header(lines)) and _header(lines[start:]):
        lines = lines[start:]
    names = _header(lines)
    ends = next(([*map(names.index, pair)] for pair in _ENDS if {*pair} <= {*names}), [0, 1])
    weight = names.index("weight") if "weight" in names else None if names[3:] else 2
    for number, written in lines[bool(names) :]:
        cells = [cell.strip() for cell in written if names or cell.strip()]
        strength = number_in(cells[weight]) if weight is not None and cells[weight:] else None
        if not all(cells[end:] and cells[end] for end in ends) or (
            not names and cells[2:] and (cells[3:] or strength is None)
        ):
            raise wrong(path, f"Expected two nodes and perhaps a weight, but found {cells}.", "", number)
        graph.add_nodes_from(pair := [cells[end] for end in ends])
        graph.add_edges_from([pair] if strength != 0 else [])
        if strength not in (None, 1):
            notice(f"{path} has weights. Only 0 has an effect: it means that there is no edge.")
    return graph


def _header(lines: list[Line]) -> list[str]:
    """The columns' names, if the first line has usual ones, or words above numbers."""
    names = [column_name(cell) for cell in lines[0].cells] if lines else []
    usual = any({*pair} <= {*names} for pair in _ENDS) or re.fullmatch(
        r"(node|id|name|person)_?[1a] \1_?[2b]", " ".join(names[:2])
    )
    numbers = [[number_in(text) is not None for text in line.texts] for line in lines]
    above_numbers = lines[1:] and not any(numbers[0]) and all(any(row) for row in numbers[1:])
    return names if usual or above_numbers else []
