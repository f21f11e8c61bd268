"""Remembers the values that a trial's names had earlier, for `then` in measures.

A value is kept as its difference from the next one, so a list that grows each round costs little.
"""

from collections.abc import Iterator
from typing import Any

from aschlab.graphs.state import Replaced, TrialState


def replaced_by(state: TrialState, values: dict[str, Any]) -> list[Replaced]:
    """What assigning these values would overwrite. Before the first saved answer, nothing needs keeping."""
    after, old = len(state["saved"]), state["values"]
    return [
        Replaced(
            after=after,
            name=name,
            was=_difference(old[name], new) if name in old else None,
            skipped=state["skipped"].get(name, []),
            doubts=state["doubts"].get(name, {}),
        )
        for name, new in values.items()
        if after or any("group" in loop for loop in state["loops"])  # a group's count begins anew
    ]


def history_of_group(end: TrialState, before: dict[str, Any]) -> list[Replaced]:
    """What a group overwrote, and then what going back to the values `before` it would overwrite.

    A value from outside may hold a whole population, so each group points to it and keeps no copy.
    """
    changed = {
        name: before.get(name) for name, value in end["values"].items() if before.get(name, end) is not value
    }
    own, back = list(end["replaced"]), replaced_by(end, changed)
    first = {entry["name"]: index for index, entry in reversed(list(enumerate(own)))}
    for entry in back:
        index = first[entry["name"]]
        if (was := own[index]["was"]) and was[0] == "value":
            own[index], entry["was"] = own[index] | {"was": ["outside"]}, ["inside", entry["was"]]
    return own + back


def values_at_each_answer(state: TrialState) -> Iterator[tuple[int, TrialState]]:
    """For each saved answer, last first: its position, and the values with their gaps as they stood."""
    values, skipped, log = dict(state["values"]), dict(state["skipped"]), list(state["replaced"])
    doubts = dict(state["doubts"])
    outside: dict[str, list[Any]] = {}  # each name's value around the groups that are being gone through
    for position in reversed(range(len(state["saved"]))):
        while log and log[-1]["after"] > position:
            entry = log.pop()
            later = values.pop(name := entry["name"], None)
            skipped = {key: seats for key, seats in (skipped | {name: entry["skipped"]}).items() if seats}
            doubts = {key: own for key, own in (doubts | {name: entry["doubts"]}).items() if own}
            match entry["was"]:
                case ["inside", difference]:
                    outside.setdefault(name, []).append(later)
                    values[name] = _restored(difference, later)
                case ["outside"]:
                    values[name] = outside[name].pop()
                case [*difference]:
                    values[name] = _restored(difference, later)
        yield position, TrialState(values=dict(values), skipped=skipped, doubts=doubts)


def _difference(old: Any, new: Any) -> list[Any]:
    if isinstance(old, list | str) and type(new) is type(old) and old and repr(new[: len(old)]) == repr(old):
        return ["begins", len(old)]
    if isinstance(old, dict) and isinstance(new, dict) and list(old) == list(new):
        return [
            "entries",
            [[key, _difference(one, new[key])] for key, one in old.items() if one is not new[key]],
        ]
    return ["value", old]


def _restored(difference: list[Any], new: Any) -> Any:
    kind, kept = difference
    if kind == "entries":
        return new | {key: _restored(inner, new[key]) for key, inner in kept}
    return new[:kept] if kind == "begins" else kept
