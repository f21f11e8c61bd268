"""Says which seat each node of a network stands for."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from aschlab.core.cells import number_in
from aschlab.core.errors import Mistake, StudyError, suggest

_COLUMNS = ("id", "name", "label", "node")
_LIKE_AN_ID = re.compile(r"(?i)id$|^id|name|node")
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


def match_nodes(
    graph: Any, seats: Mapping[str, Iterable[str]], rows: Mapping[str, Any] | None = None
) -> dict[Any, str]:
    """Node -> seat id. `seats` holds each seat's id, in order, and the other texts that it goes by.

    Where no node names a seat, another column of the seats' `rows` may hold them. Failing that, nodes that
    are whole numbers take the seats in order.
    """
    if all(node in seats for node in graph):
        return {node: node for node in graph}
    find = _finder(seats)
    found = {node: find(node) for node in graph}
    # A file that gives its nodes labels has ids for them too, and a table of nodes may hold only those.
    by_id = {node: find(own) for node, own in graph.nodes(data="id") if own is not None}
    if not any(found.values()) and len(by_id) == len(graph) and all(by_id.values()):
        found = by_id
    if not any(found.values()) and (matched := _by_another_column(list(graph), list(seats), rows or {})):
        return matched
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


def _by_another_column(nodes: list[Any], seats: list[str], rows: Mapping[str, Any]) -> dict[Any, str] | None:
    """Match by the one column that holds every node once, such as `student_id`."""
    columns: dict[str, dict[str, list[str]]] = {}
    for seat, row in rows.items():
        for name, cell in row.items() if isinstance(row, dict) else ():
            columns.setdefault(str(name), {})[seat] = [str(cell)]
    fitting = {}
    for name, cells in columns.items():
        find = _finder(cells)
        if all(len(find(node)) == 1 for node in nodes):
            fitting[name] = {node: find(node)[0] for node in nodes}
    likely = [one for name, one in fitting.items() if _LIKE_AN_ID.search(name)] or list(fitting.values())
    places = len(nodes) == len(seats) and {*map(str, nodes)} <= {*map(str, range(len(seats) + 1))}
    if fitting and places and not any(map(_LIKE_AN_ID.search, fitting)):  # such as a column of ranks
        likely.append(_in_order(nodes, seats))
    if any(one != likely[0] for one in likely):
        problem = f"The topology's nodes could be the seats' {' or '.join(fitting)}, or their places."
        raise _mistake(problem, "Name the column that holds the nodes `id`, or call them by the seats' ids.")
    return likely[0] if likely else None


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
