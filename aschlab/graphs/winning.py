"""Ends a game in YAML."""

from typing import Any

from aschlab.core.templates import names_used
from aschlab.games.rules import END
from aschlab.graphs.scope import Scope
from aschlab.graphs.state import ALL

PHASE_LOOPS = 3  # the game, the round and the phase's visit stand around its steps


def winner(scope: Scope) -> str | None:
    """The first side whose condition holds. One that reads a name with no value yet does not."""
    for side, condition in scope.study.game.wins.items():
        if names_used(condition) <= scope.names.keys() and scope.holds(condition, ("game", "wins", side)):
            return str(side)
    return None


def leave_phase(scope: Scope, **table: Any) -> dict[str, Any]:
    """The changes that skip the rest of a phase."""
    state = scope.state
    return {"leaving": ALL, "loops": state["loops"][:PHASE_LOOPS], "table": state["table"] | table}


def game_over(scope: Scope, side: str | None) -> dict[str, Any]:
    return leave_phase(scope, next=END, state=scope.state["table"]["state"] | {"winner": side})
