"""The steps that call no player: `tell` and `set`."""

from typing import Any, ClassVar

from aschlab.core.errors import Key
from aschlab.core.spec import Name, Words
from aschlab.graphs.node_context import NodeContext
from aschlab.graphs.spec import Seats
from aschlab.graphs.steps.base import Step


class TellStep(Step):
    tell: Words
    """Text for seats to hear, whatever the topology."""
    to: Seats | None = None
    """Default: everyone."""

    binds: ClassVar = {"tell": ["seat"]}
    seat_keys = ("to",)

    def title(self) -> str:
        return f"tell {self.to or 'everyone'}"

    async def run(self, node: NodeContext, key: Key) -> None:
        to = node.state["seats"] if self.to is None else node.seats_in(self.to, (*key, "to"))
        node.announce("tell", node.texts_for(list(to), self.tell, (*key, "tell")))


class SetStep(Step):
    set: dict[Name, Any]
    """Works out all its values, then assigns them."""

    def title(self) -> str:
        return f"set {', '.join(self.set)}"

    def defines(self) -> dict[str, Key]:
        return {name: ("set", name) for name in self.set}

    async def run(self, node: NodeContext, key: Key) -> None:
        node.assign(node.render(self.set, (*key, "set")))
