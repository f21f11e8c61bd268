"""A graph node's hold on its trial: a scope that can also call models and change the state."""

from collections.abc import Iterable, Mapping
from copy import copy
from typing import Any

from aschlab.agents.turn import Answer
from aschlab.core.answers import STAND_IN
from aschlab.core.journal import CallKey
from aschlab.core.templates.gaps import Doubt
from aschlab.core.views import Hearing
from aschlab.graphs.context import CompiledStudy
from aschlab.graphs.history import replaced_by
from aschlab.graphs.scope import Scope
from aschlab.graphs.services import RunServices
from aschlab.graphs.state import APPENDED, SKIPPED, Recorded, Saved, TrialState
from aschlab.models.gateway.caller import Caller


class Node(Scope):
    """`state` includes the node's changes so far, and `update` holds them alone."""

    def __init__(self, study: CompiledStudy, services: RunServices, state: TrialState, step: str) -> None:
        super().__init__(study, state, step, services.dry_run)
        self.services = services
        self.update: dict[str, Any] = {}
        self.out_of_view: dict[str, list[list[int]]] = {}  # for each seat that is being asked
        self._own: set[str] = set()  # the lists that this node has copied, and so may extend in place

    def change(self, **changes: Any) -> None:
        """Replace keys of the state; events, answers and saved rows are appended instead."""
        state: Any = self.state
        if "seats" in changes:
            changes["names"] = {seat["id"]: seat["name"] for seat in changes["seats"].values()}
        for key, value in changes.items():
            if key not in APPENDED:
                state[key] = self.update[key] = value
            elif value:
                if key not in self._own:
                    self._own.add(key)
                    state[key] = list(state.get(key, ()))
                state[key].extend(value)
                self.update.setdefault(key, []).extend(value)
        if not changes.keys() <= {*APPENDED, "minds"}:
            vars(self).pop("names", None)

    def assign(
        self,
        values: Mapping[str, Any],
        skipped: Mapping[str, list[str]] | None = None,
        doubts: Mapping[str, dict[str, Doubt]] | None = None,
    ) -> None:
        """Give names new values, each with the seats that it lacks and those that are in doubt."""
        self.change(replaced=replaced_by(self.state, dict(values)), values={**self.state["values"], **values})
        state: Any = self.state
        for key, new in (("skipped", skipped), ("doubts", doubts)):
            kept = {name: seats for name, seats in state[key].items() if name not in values}
            if (now := kept | {name: seats for name, seats in (new or {}).items() if seats}) != state[key]:
                self.change(**{key: now})

    def unassign(self, names: Iterable[str]) -> None:
        state: Any = self.state
        gone = {name: None for name in names if name in state["values"]}
        self.change(replaced=replaced_by(state, gone))
        for key in ("values", "skipped", "doubts"):
            self.change(**{key: {name: one for name, one in state[key].items() if name not in gone}})

    def save(self, name: str, answers: Mapping[str, Answer], asked: Iterable[str]) -> None:
        """Keep the answers that have a value. A judge's, under the seat "", is kept as a plain value."""
        values = {seat: answer.value for seat, answer in answers.items()}
        doubts = {seat: doubt for seat, answer in answers.items() if (doubt := doubt_about(answer))}
        skipped = [seat for seat in asked if seat not in answers]
        self.assign({name: values.get("") if "" in asked else values}, {name: skipped}, {name: doubts})
        loops, round_ = (
            self.loop_names | ({"game": self.place.game} if self.place.game else {}),
            self.place.round,
        )
        role_of = self.role_of if self.study.sides and self.place.game else lambda _: {}
        rows = [
            Saved(
                name=name,
                seat=seat or None,
                value=one.value,
                reason=one.reason,
                loops=loops | role_of(seat),
                round=round_,
                doubt=doubts.get(seat),
            )
            for seat, one in answers.items()
        ]
        lost = [
            Recorded(
                measure=SKIPPED + name,
                columns={"seat": seat or None, **loops, **role_of(seat)},
                value=None,
                doubted=True,
            )
            for seat in skipped
        ]
        self.change(saved=rows, recorded=lost)

    def aside(self, step: str, loop: tuple[int, ...]) -> "Node":
        """A copy for work that runs beside other work. `gather` brings its answers back."""
        other = copy(self)
        other.place, other.state, other.update = (
            self.place._replace(step=step, loop=loop),
            self.state.copy(),
            {},
        )
        other._own, other._heard, self._own = set(), Hearing(), set()
        return other

    def gather(self, asides: Iterable["Node"]) -> None:
        self.change(answers=[answer for other in asides for answer in other.update.get("answers", ())])

    def caller(self, seat: str = "", module: str = "") -> Caller:
        trial = self.state["trial"]
        key = CallKey(self.state.get("past") or trial["id"], self.place.step, self.place.loop, seat, module)
        return Caller(self.services.gateway, self.services.journal, key, trial["seed"], trial["id"])


def doubt_about(answer: Answer) -> Doubt | None:
    """A person who corrects a slip has not been pressed, so only a model has second tries."""
    if answer.status == "fallback" or answer.attempts[-1].get("player") == STAND_IN:
        return "fallback"
    return "second try" if answer.attempts[1:] and answer.attempts[-1]["read"] != "human" else None
