"""Says which seat each node of a network stands for."""

import unicodedata
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from aschlab.core.cells import number_in
from aschlab.core.errors import Mistake, StudyError, suggest

_COLUMNS = ("id", "name", "label", "node")
_HOW = (
    "Call each node by its seat's id or `name`, or make the seats `from` rows whose `id` or `name` column "
    "holds the nodes. If the node is a column's name, write the header as `source,target`."
)


def seat_texts(name: str, row: Any = None) -> list[str]:
    """What a seat may go by besides its id: its shown name, and the id or name in the row that it is from."""
    cells = (
        [one for key, one in row.items() if str(key).lower() in _COLUMNS] if isinstance(row, dict) else [row]
    )
    return [name, *(str(cell) for cell in cells if isinstance(cell, str | int | float))]


def match_nodes(graph: Any, seats: Mapping[str, Iterable[str]]) -> dict[Any, str]:
    """Node -> seat id. `seats` holds each seat's id, in order, and the other texts that it goes by.

    Nodes that are whole numbers, and of which none names a seat, take the seats in order.
    """
    if all(node in seats for node in graph):
        return {node: node for node in graph}
    find = _finder(seats)
    found = {node: find(node) for node in graph}
    # A file that gives its nodes labels has ids for them too, and a table of nodes may hold only those.
    by_id = {node: find(own) for node, own in graph.nodes(data="id") if own is not None}
    if not any(found.values()) and len(by_id) == len(graph) and all(by_id.values()):
        found = by_id
    if not any(found.values()) and all(str(node).isdecimal() for node in graph):
        return _in_order(list(graph), list(seats))
    nodes: dict[str, Any] = {}
    for node, named in found.items():
        if not named:
            known = [text for seat, texts in seats.items() for text in (seat, *texts)]
            near = suggest(node, dict.fromkeys(known))
            raise _mistake(f"The topology names '{node}', which is no seat.", f"{near} {_HOW}")
        if named[1:]:
            problem = f"The topology's '{node}' could be {named[0]} or {named[1]}."
            raise _mistake(problem, "Give each seat an id or a name of its own, and call the nodes by those.")
        if (twin := nodes.setdefault(named[0], node)) != node:
            raise _mistake(f"The topology's '{twin}' and '{node}' are both {named[0]}.", "Write it one way.")
    return {node: seat for seat, node in nodes.items()}


def _finder(seats: Mapping[str, Iterable[str]]) -> Callable[[Any], list[str]]:
    """Give a function that lists the seats which go by a text: exactly, or else spelled another way."""
    exact: dict[str, dict[str, None]] = {}
    loose: dict[str | float, dict[str, None]] = {}
    for seat, texts in seats.items():
        for text in (seat, *texts):
            exact.setdefault(text, {})[seat] = None
            loose.setdefault(_folded(text), {})[seat] = None
    return lambda node: list(exact.get(str(node)) or loose.get(_folded(str(node)), {}))


def _folded(text: str) -> str | float:
    words = unicodedata.normalize("NFKC", text).casefold().replace("_", " ").split()
    return " ".join(words) if (number := number_in(text)) is None else number


def _in_order(nodes: list[Any], seats: list[str]) -> dict[Any, str]:
    if len({*map(int, nodes)}) < len(nodes):
        raise _mistake("The topology writes one number in two ways, such as 1 and 01.", "Write it one way.")
    if len(nodes) != len(seats):
        advice = "Give one number for each seat, or call the nodes by the seats' ids or names."
        raise _mistake(f"The topology has {len(nodes)} nodes, but the trial has {len(seats)} seats.", advice)
    return dict(zip(sorted(nodes, key=int), seats, strict=True))


def _mistake(problem: str, advice: str) -> StudyError:
    return StudyError(Mistake(problem, ("topology",), advice))
