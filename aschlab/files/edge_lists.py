"""Reads a network from a table with one edge on each line."""

import re
from pathlib import Path
from typing import Any

import networkx as nx

from aschlab.core.cells import number_in, truth_in
from aschlab.core.notices import notice
from aschlab.files.tables import Line, column_name, find_header, split_cells
from aschlab.files.text import format_of, read_text, wrong

_ENDS = {
    "source": ("target", "destination"),
    "from": ("to",),
    "src": ("dst", "dest"),
    "origin": ("destination",),
    "sender": ("receiver", "recipient"),
    "ego": ("alter",),
    "speaker": ("hearer", "listener"),
    "who": ("whom",),
}
_AFFIX = re.compile(r"^(id|name|node)_|[_.]?(node)?[_.]?(id|name|node)$")
_FIRST_END = re.compile(r"(node|id|name|person|actor|character|member|student|user|vertex|v|x)[_.]?[1a]")
_WEIGHTS = ("weight", "weights", "value", "strength", "count", "frequency", "freq", "n")
_LAYOUT = "Write one edge on each line, under the header `source,target` or `source,target,weight`."


def read_edge_list(path: Path, directed: bool) -> Any:
    lines = _lines(path)
    if (start := find_header(lines)) and (_header(lines[start:]) or _is_matrix(lines[start:])):
        lines = lines[start:]
    lines = [Line(one.number, one.cells if one.texts[1:] else one.texts[0].split()) for one in lines]
    if _is_matrix(lines):
        raise wrong(path, "This is a matrix, not a list of edges.", _LAYOUT)
    names = _header(lines)
    ends, weight = _columns(path, names, lines[0].number) if names else ([0, 1], 2)
    graph: Any = nx.DiGraph() if directed else nx.Graph()
    for number, written in lines[bool(names) :]:
        cells = [cell.strip() for cell in written if names or cell.strip()]
        said = cells[weight] if weight is not None and cells[weight:] else ""
        strength = number_in(said.replace(",", "."))
        weighs = not names or (weight is not None and names[weight] in _WEIGHTS)
        if (
            not all(cells[end:] and cells[end] for end in ends)
            or any(cells[len(names) or 3 :])
            or (weighs and said and strength is None)
        ):
            raise wrong(path, f"Expected two nodes and perhaps a weight, but found {cells}.", _LAYOUT, number)
        if (strength == 0 or truth_in(said) is False) and not weighs:
            advice = "If it does, write 1 and 0 and name the column `weight`. Or else delete the column."
            raise wrong(path, f"This {said} may or may not mean that there is no edge.", advice, number)
        if not directed and ("type", "directed") in zip(names, map(str.lower, cells), strict=False):
            advice = "Write `directed: true` beside `file`, or delete the column `type`."
            raise wrong(path, "This edge is directed, but the topology is not.", advice, number)
        graph.add_nodes_from(pair := [cells[end] for end in ends])
        graph.add_edges_from([pair] if strength != 0 else [])
        if weighs and strength not in (None, 0, 1):
            notice(f"{path} has weights. Only 0 has an effect: it means that there is no edge.")
    return graph


def _lines(path: Path) -> list[Line]:
    if format_of(path) == ".xlsx":
        from aschlab.files.workbook import read_workbook

        return read_workbook(path, None)
    # Comments, and the attributes that networkx writes after an edge
    text = re.sub(r"""(?m)^\s*?[#%].*|\s*?#[^",\n]*$|[ \t]*\{(?:'.*)?\}$""", "", read_text(path))
    return split_cells(path, text, " ")


def _is_matrix(lines: list[Line]) -> bool:
    """Whether the rows are labeled as the columns are, or form a square that no edge list would."""
    labels = [line.texts[0] for line in lines[1:]]
    if labels[1:] and lines[0].texts[-len(labels) :] == labels and len(lines[1].cells) == len(lines):
        return True
    rows = [[number_in(text) for text in line.texts] for line in lines]
    if len(rows) < 3 or any(len(row) != len(rows) or None in row for row in rows):
        return False
    return all(row[n] == 0 for n, row in enumerate(rows)) or all({*row} <= {0, 1} for row in rows)


def _header(lines: list[Line]) -> list[str]:
    """The columns' names, if the first line has usual ones, or words above numbers."""
    names = [column_name(cell) for cell in lines[0].cells] if lines else []
    below = {column_name(text) for line in lines[1:] for text in line.texts}
    numbers = [[number_in(text) is not None for text in line.texts] for line in lines]
    above_numbers = (
        lines[1:]
        and not any(numbers[0])
        and all(any(row[: len(numbers[0])]) for row in numbers[1:])
        and not below & {*names}
    )
    # person_1 is a node, and no column, where person_3 is one too.
    alike = {re.sub(r"\d+$", "", name) for name in below} & {name[:-1] for name in names if name[-1:] == "1"}
    return names if above_numbers or (_ends(names) and not alike) else []


def _ends(names: list[str]) -> list[int]:
    """The positions of the two columns that hold an edge's ends, if their names are usual ones."""
    bare = [_AFFIX.sub("", name) for name in names]
    pairs = [(first, second) for first, seconds in _ENDS.items() for second in seconds]
    found = [[*map(bare.index, pair)] for pair in pairs if {*pair} <= {*bare}]
    for place, name in enumerate(names):
        if _FIRST_END.fullmatch(name) and (second := name[:-1] + chr(ord(name[-1]) + 1)) in names:
            found.append([place, names.index(second)])
    return found[0] if found else []


def _columns(path: Path, names: list[str], line: int) -> tuple[list[int], int | None]:
    """The positions of the two ends, and of the column that holds or may hold a weight."""
    weight = next((names.index(name) for name in _WEIGHTS if name in names), None)
    others = [place for place, name in enumerate(names) if name and place != weight]
    if len(ends := _ends(names) or others) != 2:
        raise wrong(path, f"It is not clear which two of the columns {names} hold the nodes.", _LAYOUT, line)
    if weight is None and len(others) == 3 and others[2] not in ends:
        return ends, others[2]
    return ends, weight
