"""Draws disjoint groups of seats at random."""

import random
from collections.abc import Mapping, Sequence

import networkx as nx


def draw_groups(seats: Sequence[str], size: int, rng: random.Random) -> list[list[str]]:
    """As many groups as fit."""
    order = rng.sample(seats, len(seats))
    return [order[start : start + size] for start in range(0, len(order) - size + 1, size)]


def draw_neighbors(
    seats: Sequence[str],
    size: int,
    neighbors: Mapping[str, Sequence[str]],
    rng: random.Random,
    count: int | None,
) -> list[list[str]]:
    """Groups of a seat and some of its neighbors, drawn until no more fit.

    Pairs are then rearranged, if that is what it takes to have `count` of them, or as many as can be.
    """
    order = rng.sample(seats, len(seats))
    free, groups = set(order), []
    for seat in order:
        near = [other for other in neighbors.get(seat, ()) if other in free] if seat in free else None
        if near is not None and len(near) >= size - 1:
            groups.append([seat, *rng.sample(near, size - 1)])
            free.difference_update(groups[-1])
            if len(groups) == count:
                return groups
    if size != 2 or len(free) < 2:
        return groups
    # Seats are numbered in the shuffled order, so that the result is random and the same in every process.
    places = {seat: place for place, seat in enumerate(order)}
    edges = [(places[seat], places[to]) for seat in order for to in neighbors.get(seat, ()) if to in places]
    most = sorted(nx.max_weight_matching(nx.Graph(rng.sample(edges, len(edges))), maxcardinality=True))
    pairs = [
        [order[a], order[b]] if order[b] in neighbors[order[a]] else [order[b], order[a]] for a, b in most
    ]
    return pairs if len(pairs) > len(groups) else groups
