"""What the outside games share: seats by position, one phase, and a score for each seat."""

import random
from collections.abc import Sequence
from typing import Any, ClassVar

from pydantic import ConfigDict, Field, StrictInt

from aschlab.games.rules import END, Role, Rules, State

POSITIONS = (
    "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth", "eleventh",
    "twelfth", "thirteenth", "fourteenth", "fifteenth",
)  # fmt: skip
MOST_MOVES = 5000


class Outside(Rules):
    """Keys that are not its own are the game's options."""

    model_config = ConfigDict(extra="allow")

    game: ClassVar[str]
    roles_by_name = dict.fromkeys(POSITIONS, Role("players"))
    phases = {"play": [END]}  # noqa: RUF012
    saves = ("move",)
    counts_from = 0

    players: StrictInt | None = Field(None, ge=1, le=len(POSITIONS))
    instructions: str = ""
    """Told to everyone first."""

    @staticmethod
    def refusal(game: str) -> str:
        """Why a game cannot be played, and what to write, or ""."""
        raise NotImplementedError

    def deal(self, cast: list[str], rng: random.Random) -> list[str]:
        return cast

    def introduce(self, name: str, role: str) -> str:
        return f"In this game you are Player {POSITIONS.index(role)}. Players are numbered from 0."

    def finish(self, state: State, scores: Sequence[float], ranks: Sequence[float]) -> str:
        """Those who rank highest have won, unless all do."""
        state.scores = dict(zip(state.seats, map(float, scores), strict=True))
        best = [seat for seat, rank in zip(state.seats, ranks, strict=True) if rank == max(ranks)]
        state.winning_seats = best if len(best) < len(ranks) else []
        state.winner = state.roles[best[0]] if len(state.winning_seats) == 1 else None
        return END

    def conclude(self, state: State) -> str:
        scores = ", ".join(f"Player {place}: {score:g}" for place, score in enumerate(state.scores.values()))
        return f"The game is over. The scores are {scores}."

    def details(self, state: State) -> dict[str, Any]:
        return {"scores": state.scores}

    def tables(self, state: State) -> list[dict[str, Any]]:
        rows = [[state.names[seat], score] for seat, score in state.scores.items()]
        return [{"title": "Scores", "columns": ["Player", "Score"], "rows": rows}]
