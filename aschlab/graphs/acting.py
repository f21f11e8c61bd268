"""Plays an action's steps on the trial's state, with the seat that acted among its loops."""

from typing import Any

from aschlab.core.actions import ACTION
from aschlab.core.errors import TrialError
from aschlab.graphs.node import Node
from aschlab.graphs.split import Subgraph
from aschlab.graphs.state import ALL, APPENDED, Actor, Loop


async def play_action(node: Node, subgraph: Subgraph, asked: list[str], actor: Actor) -> None:
    """The actor's place among those `asked`, or its turn by bids, numbers its own calls and draws."""
    step, loops = f"{node.place.step}.actions.{actor['value'][ACTION]}", node.state["loops"]
    number = next(iter(node.place.loop[len(loops) :]), asked.index(actor["seat"]) + 1)
    loop = Loop(step=step, name=None, elements=[], index=number - 1, actor=actor)
    start: dict[str, Any] = {**node.state, "loops": [*loops, loop]}
    end = await subgraph(start, node.services)
    changes = {
        key: value[len(start.get(key, ())) :] if key in APPENDED else value
        for key, value in end.items()
        if value is not start.get(key)
    }
    changes["loops"] = end["loops"][: len(loops)]  # fewer, if a step has left them
    node.change(**changes | ({"leaving": ALL} if end["leaving"] == step else {}))
    if end["status"] == "invalid":
        raise TrialError(end["error"], end["cause"])
