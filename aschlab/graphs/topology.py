"""Who hears whose answers. Every topology is a networkx graph whose nodes stand for seats."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import networkx as nx

from aschlab.core.errors import Key, Mistake, StudyError, suggest
from aschlab.files.node_matching import match_nodes, seat_texts
from aschlab.graphs.scope import Scope

if TYPE_CHECKING:
    Graph = nx.Graph[Any]

NAMED: dict[str, Callable[[int], "Graph"]] = {
    "broadcast": nx.complete_graph,
    "chain": lambda n: nx.path_graph(n, create_using=nx.DiGraph),
    "ring": nx.cycle_graph,
    "star": lambda n: nx.star_graph(range(n)),
}
FORMS = {"edges": {"directed"}, "file": {"directed"}, "networkx": None}
_EXPONENTIAL = (
    "hypercube_graph",
    "binomial_tree",
    "mycielski_graph",
    "dorogovtsev_goltsev_mendes_graph",
    "sudoku_graph",
)
_NO_SIZES = ("seed", "tries", "max_iters", "max_tries")


def neighbors_in(
    topology: Any, seats: list[str], scope: Scope, key: Key = ("topology",)
) -> dict[str, list[str]]:
    """Seat id -> the ids that hear it."""
    try:
        return _neighbors(topology, seats, scope)
    except StudyError as error:
        raise StudyError(*(replace(one, key=key) for one in error.mistakes)) from None


def _neighbors(topology: Any, seats: list[str], scope: Scope) -> dict[str, list[str]]:
    if topology == "broadcast":  # networkx would take a second and 100 MB for a thousand seats
        return {seat: seats[:n] + seats[n + 1 :] for n, seat in enumerate(seats)}
    if isinstance(topology, str) and topology in NAMED:
        return {seat: list(hearers) for seat, hearers in _named(topology, tuple(seats)).items()}  # not shared
    if (problem := problem_with(topology)) is not None:
        raise _mistake(*problem)
    if "networkx" in topology:
        return _in_order(_generated(topology, len(seats), scope.rng("topology").getrandbits(32)), seats)
    if "edges" in topology:
        return _by_name(_from_edges(topology["edges"], topology.get("directed", False)), seats, scope)
    graph = scope.study.networks.get((str(topology["file"]), topology.get("directed") is True))
    if graph is None:
        raise _mistake("The choice of a network file may depend on factors and conditions only.")
    return _by_name(graph, seats, scope)


def problem_with(topology: Any) -> tuple[str, str] | None:
    """What is wrong with a topology's form, and advice."""
    forms = [form for form in FORMS if isinstance(topology, dict) and form in topology]
    if isinstance(topology, str):
        return None if topology in NAMED else (f"Unknown topology '{topology}'.", suggest(topology, NAMED))
    if len(forms) != 1:
        return f"Unknown topology {topology!r}.", f"Use {', '.join(NAMED)}, or one of {', '.join(FORMS)}."
    allowed = FORMS[forms[0]]
    for key in topology:
        if allowed is not None and key not in {forms[0], *allowed}:
            return f"Unknown key '{key}'.", suggest(key, allowed)
    if not isinstance(topology.get("directed", False), bool):
        return f"`directed` is {topology['directed']!r}.", "Use true or false."
    return None


@lru_cache(maxsize=256)
def _named(name: str, seats: tuple[str, ...]) -> dict[str, list[str]]:
    return _in_order(NAMED[name](len(seats)), list(seats)) if seats else {}


def _from_edges(edges: Any, directed: bool) -> "Graph":
    if isinstance(edges, dict) and all(isinstance(hearers, list) for hearers in edges.values()):
        edges = [[speaker, hearer] for speaker, hearers in edges.items() for hearer in hearers]
    if not isinstance(edges, list) or any(
        not isinstance(edge, list) or [type(end) in (str, int) for end in edge] != [True, True]
        for edge in edges
    ):
        raise _mistake(f"Expected a list of pairs, but found {edges!r}.", "Write edges: [[a, b], [b, c]].")
    graph: Graph = nx.DiGraph() if directed else nx.Graph()
    graph.add_edges_from((str(speaker), str(hearer)) for speaker, hearer in edges)
    return graph


def _generated(topology: dict[str, Any], size: int, seed: int) -> "Graph":
    arguments = dict(topology)
    name = str(arguments.pop("networkx"))
    generators = [known for known in dir(nx.generators) if callable(getattr(nx.generators, known))]
    if name not in generators:
        raise _mistake(f"networkx has no generator '{name}'.", suggest(name, generators))
    generator = getattr(nx.generators, name)
    takes = inspect.signature(generator).parameters
    n = range(size) if name == "star_graph" else size  # its number counts the leaves alone
    supplied = {key: value for key, value in {"n": n, "seed": seed}.items() if key in takes}
    _check_sizes(name, arguments, size)
    try:
        graph = generator(**(supplied | arguments))
    except Exception as error:  # a generator can raise anything at arguments that it does not expect
        raise _mistake(f"{name} failed for {size} seats: {error}.") from None
    if not isinstance(graph, nx.Graph):
        raise _mistake(f"{name} does not give a graph.")
    return graph


def _check_sizes(name: str, arguments: dict[str, Any], size: int) -> None:
    """Refuse a graph that is far too large before networkx spends minutes on building it."""
    if name in _EXPONENTIAL and arguments.get("n", size) not in range(8):
        raise _mistake(f"The `n` of {name} is not its number of nodes.", "Give `n` yourself, at most 7.")
    for key, value in arguments.items():
        most = size if key == "n" else size * size  # others may count edges
        for asked in value if isinstance(value, list) else [value]:
            if type(asked) is int and asked > most and key not in _NO_SIZES:
                raise _mistake(f"`{key}` is {asked:,}, but the trial has {size} seats.", "Make it fit them.")
    branches, height = arguments.get("r"), arguments.get("h")
    if name == "balanced_tree" and type(branches) is type(height) is int and branches**height > size:
        raise _mistake(f"That tree has more leaves than the trial has seats ({size}).", "Lower `r` or `h`.")


def _by_name(graph: "Graph", seats: list[str], scope: Scope) -> dict[str, list[str]]:
    """Give each seat's hearers. A seat without a node has none."""
    names, about = scope.state["names"], scope.state["about"]
    seat_of = match_nodes(
        graph, {seat: seat_texts(names.get(seat, seat), about.get(seat)) for seat in seats}, about
    )
    places = {seat: place for place, seat in enumerate(seats)}
    hearers = {seat: {seat_of[to] for to in graph[node]} - {seat} for node, seat in seat_of.items()}
    return {seat: sorted(hearers.get(seat, ()), key=places.__getitem__) for seat in seats}


def _in_order(graph: "Graph", seats: list[str]) -> dict[str, list[str]]:
    if len(graph) != len(seats):
        raise _mistake(f"The topology has {len(graph)} nodes, but the trial has {len(seats)} seats.")
    numbered = all(str(node).isdecimal() for node in graph)
    position = {node: index for index, node in enumerate(sorted(graph, key=int) if numbered else graph)}
    return {
        seats[index]: [seats[other] for other in sorted(position[to] for to in graph[node] if to != node)]
        for node, index in position.items()
    }


def _mistake(problem: str, advice: str = "") -> StudyError:
    return StudyError(Mistake(problem, ("topology",), advice))
