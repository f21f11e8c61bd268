"""Plays groups side by side, each on its own seats' events, and merges them back in their order."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from aschlab.core.concurrency import all_of
from aschlab.core.events import Event
from aschlab.graphs.history import history_of_group
from aschlab.graphs.moves import Split
from aschlab.graphs.node import Node
from aschlab.graphs.services import RunServices
from aschlab.graphs.state import APPENDED, OUTER, Loop, TrialState

Subgraph = Callable[[Any, RunServices], Awaitable[Any]]


async def play_groups(node: Node, split: Split, subgraph: Subgraph) -> None:
    pasts = _heard_in(split.groups, node.state["events"])
    starts = [
        _start(
            node,
            Loop(step=node.place.step, name=split.name, elements=split.groups, index=n, group=True),
            past,
        )
        for n, past in enumerate(pasts)
    ]
    ends = await all_of(subgraph(start, node.services) for start in starts)
    _merge(node, split.kept, split.groups, [len(past) for past in pasts], ends)


def _heard_in(groups: Sequence[list[str]], events: list[Event]) -> list[list[Event]]:
    """For each group, the events that any of its seats has heard."""
    numbers = {seat: number for number, group in enumerate(groups) for seat in group}
    heard: list[list[Event]] = [[] for _ in groups]
    for event in events:
        for number in {numbers[seat] for seat in event["audience"] if seat in numbers}:
            heard[number].append(event)
    return heard


def _start(node: Node, loop: Loop, past: list[Event]) -> dict[str, Any]:
    state = node.state
    minds = {seat: state["minds"][seat] for seat in loop["elements"][loop["index"]] if seat in state["minds"]}
    own = {"events": past, "loops": [*state["loops"], loop], "minds": minds, OUTER: state}
    return {**state, **{key: [] for key in APPENDED}, **own}


def _merge(
    node: Node, names: list[str], groups: list[list[str]], pasts: list[int], ends: list[TrialState]
) -> None:
    """Bring back what the groups did, in their order. Of their values, only each seat's own are kept."""
    before, minds, out = node.state["values"], dict(node.state["minds"]), node.state["out"]
    merged = {name: dict(old) if isinstance(old := before.get(name), dict) else {} for name in names}
    skipped = {name: list(node.state["skipped"].get(name, ())) for name in names}
    doubts = {name: dict(node.state["doubts"].get(name, {})) for name in names}
    for group, past, end in zip(groups, pasts, ends, strict=True):
        saved = len(node.state["saved"])
        history = [one | {"after": one["after"] + saved} for one in history_of_group(end, before)]
        node.change(events=end["events"][past:], answers=end["answers"], saved=end["saved"], replaced=history)
        node.change(recorded=end["recorded"])
        minds |= end["minds"]
        forgot = {seat: end["forgot"][seat] for seat in group if seat in end["forgot"]}
        if forgot or end["out"] is not out:
            node.change(
                out=list(dict.fromkeys([*node.state["out"], *end["out"]])),
                forgot=node.state["forgot"] | forgot,
            )
        for name in (name for name in names if end["values"].get(name) is not before.get(name)):
            own, lost = end["values"][name], end["skipped"].get(name, ())
            merged[name] |= {seat: own[seat] for seat in group if isinstance(own, dict) and seat in own}
            skipped[name] = [seat for seat in skipped[name] if seat not in group] + [
                seat for seat in group if seat in lost
            ]
            doubted = end["doubts"].get(name, {})
            for seat in group:
                doubts[name].pop(seat, None)
            doubts[name] |= {seat: doubted[seat] for seat in group if seat in doubted}
            for seat in lost:
                merged[name].pop(seat, None)
    node.change(minds=minds)
    node.assign(merged, skipped, doubts)
    if failed := next((end for end in ends if end["status"] == "invalid"), None):
        node.change(status="invalid", error=failed["error"], cause=failed["cause"])
