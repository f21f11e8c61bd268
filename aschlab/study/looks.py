"""The order in which a study with `looks` takes its trials, so that each look falls on whole clusters."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from aschlab.core.chance import fingerprint
from aschlab.core.errors import Mistake
from aschlab.evaluation.analysis.spec import Analysis

MOST_LOOKS = 20
_FEWEST_CLUSTERS = 2  # that each look adds

Cluster = tuple[list[str], range]
"""Some items, with the repetitions of them that are played together."""


def cluster_columns(analysis: Sequence[Analysis], items: Mapping[str, Mapping[str, Any]]) -> set[str]:
    """The finest columns of the design that split no headline's clusters."""
    of_an_item = {"item", *(f"item.{name}" for name in next(iter(items.values()), {}))}
    shared = {"repetition", *of_an_item}
    for entry in (entry for entry in analysis if entry.headline):
        own = set(entry.cluster or entry.crossed or ["item" if len(items) > 1 else "trial"])
        own |= of_an_item if own & {"item", "item.id", "trial"} else set()
        shared &= own | ({"repetition"} if "trial" in own else set())
    return shared


def in_seeded_order(
    items: Mapping[str, Mapping[str, Any]],
    arms: Mapping[str, str],
    repetitions: int,
    columns: set[str],
    seed: int,
) -> list[Cluster]:
    """The clusters in a seeded order, in which each arm of a between-subjects design advances evenly."""
    groups: dict[str, list[str]] = {}
    names = sorted(name.removeprefix("item.") for name in columns - {"repetition"})
    for name, item in items.items():
        groups.setdefault(
            name if "item" in columns else fingerprint([item.get(one) for one in names]), []
        ).append(name)
    by_arm: dict[str, list[list[str]]] = {}
    for group in sorted(groups, key=lambda group: fingerprint(seed, "looks", group)):
        by_arm.setdefault(arms.get(groups[group][0], ""), []).append(groups[group])
    placed = [((n + 0.5) / len(own), group) for own in by_arm.values() for n, group in enumerate(own)]
    ordered = [group for _, group in sorted(placed, key=lambda pair: pair[0])]
    every = range(1, repetitions + 1)
    parts = [range(one, one + 1) for one in every] if "repetition" in columns else [every]
    return [(group, part) for part in parts for group in ordered]


def clusters_at(looks: int, clusters: int) -> list[int]:
    return [math.ceil(clusters * look / looks) for look in range(1, looks + 1)]


def look_mistakes(looks: int, analysis: Sequence[Analysis], clusters: int) -> Iterator[Mistake]:
    key = ("looks",)
    if not any(entry.headline and entry.tests_something() for entry in analysis):
        advice = "Give an `analysis` entry `headline: true`, and a `control`, a `chance` or a `regress`."
        yield Mistake(
            "A run stops at a look when its headlines are decided, and none tests anything.", key, advice
        )
    elif clusters < _FEWEST_CLUSTERS * looks:
        advice = "Take fewer looks or more items, or cluster the headlines by item, repetition or trial."
        problem = f"Looks fall on whole clusters, and the headlines leave {clusters:,} for {looks} looks."
        yield Mistake(problem, key, advice)
