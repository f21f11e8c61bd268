"""The steps that change who plays and what comes next: `out`, `forget`, `end`, `go`, `play` and `branch`."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import StrictBool

from aschlab.core.errors import Key, Mistake, StudyError, suggest
from aschlab.core.spec import Name, OrTemplate, Words
from aschlab.games.moves import Tell
from aschlab.graphs.moves import Change, Moves
from aschlab.graphs.scope import Scope
from aschlab.graphs.spec import Seats
from aschlab.graphs.state import ALL
from aschlab.graphs.steps.base import Step
from aschlab.graphs.winning import game_over, leave_phase

_KEPT_IN_MIND = ("role", "side", "strategy")  # which are part of an agent's profile


def _named(step: Step, scope: Scope, written: Any, key: Key) -> list[str]:
    """The seats that a step names. None, as from a vote that named nobody, is no seat."""
    named = scope.render(written, key)
    listed = [one for one in (named if isinstance(named, list) else [named]) if one not in (None, "")]
    return step.among(scope, scope.seats_named(listed, key), key[:-1])


class OutStep(Step):
    out: Seats
    """These seats leave every group and are asked no more. They still hear what is public."""
    tell: Words | None = None
    """Told to all, once for each who leaves, with `seat` bound to that one."""

    binds: ClassVar = {"tell": ["seat"], "when": ["seat"]}
    seat_keys = ("out",)

    def title(self) -> str:
        return "out"

    def moves(self, scope: Scope, key: Key) -> Moves:
        if leaving := scope.still_in(_named(self, scope, self.out, (*key, "out"))):
            yield Change({"out": [*scope.state["out"], *leaving]})
        for seat in leaving if self.tell else ():
            yield Tell(scope.text(self.tell, (*key, "tell"), scope.present, apart=seat, seat=seat))


class ForgetStep(Step):
    forget: Seats
    """These seats keep their profile and opening, and lose their view, their notes and their recall."""

    binds: ClassVar = {"when": ["seat"]}
    seat_keys = ("forget",)

    def title(self) -> str:
        return f"forget {self.forget}"

    def moves(self, scope: Scope, key: Key) -> Moves:
        seats, state = _named(self, scope, self.forget, (*key, "forget")), scope.state
        if people := [seat for seat in seats if state["seats"][seat]["player"] == "human"]:
            problem = f"{people[0]} is a person, who cannot be made to forget."
            raise StudyError(Mistake(problem, (*key, "forget"), "Name only the other seats."))
        minds = {
            seat: {name: one for name, one in state["minds"].get(seat, {}).items() if name in _KEPT_IN_MIND}
            for seat in seats
        }
        forgot = {seat: len(scope.heard_by(seat)) for seat in seats}
        yield Change({"minds": state["minds"] | minds, "forgot": state["forgot"] | forgot})


class EndStep(Step):
    end: Annotated[Any, OrTemplate(StrictBool | str)]
    """`true` leaves all loops, or the group's. In a phase it ends the game; a side's name is the winner."""

    def title(self) -> str:
        return "end"

    def moves(self, scope: Scope, key: Key) -> Moves:
        side, loops = scope.render(self.end, (*key, "end")), scope.state["loops"]
        if side is False:
            return
        if scope.place.game and scope.group is None:
            sides = dict.fromkeys([*scope.study.sides.values(), *scope.dealt["sides"].values()])
            if side not in (True, None, *sides):
                raise StudyError(Mistake(f"No side is named {side!r}.", (*key, "end"), suggest(side, sides)))
            yield Change(game_over(scope, None if side is True else side))
            return
        if side is not True:
            advice = "Write `end: true`. Only a phase, outside `groups`, can name a winner."
            raise StudyError(Mistake(f"Found {side!r}.", (*key, "end"), advice))
        kept = max((n for n, loop in enumerate(loops, start=1) if "group" in loop), default=0)
        yield Change({"leaving": loops[kept]["step"] if loops[kept:] else ALL, "loops": loops[:kept]})


class GoStep(Step):
    go: str
    """The phase that comes next, in the same round."""

    def title(self) -> str:
        return f"go {self.go}"

    def moves(self, scope: Scope, key: Key) -> Moves:
        phase, phases = scope.render(self.go, (*key, "go")), scope.study.game.phases
        if phase not in list(phases):
            raise StudyError(Mistake(f"No phase is named {phase!r}.", (*key, "go"), suggest(phase, phases)))
        yield Change(leave_phase(scope, next=phase, went=list(key)))


class PlayStep(Step):
    play: Literal["game"]
    """Where the study's `game` is played, among its steps."""

    def title(self) -> str:
        return "play"

    def moves(self, scope: Scope, key: Key) -> Moves:
        yield from ()  # the game's own nodes take its place


class BranchStep(Step):
    branch: Name
    """A factor. All before this step is played once, and shared by the factor's levels."""

    def title(self) -> str:
        return f"branch {self.branch}"

    def moves(self, scope: Scope, key: Key) -> Moves:
        yield Change({"past": None})
