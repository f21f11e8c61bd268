"""Plays a game of TextArena. It gets only legal moves, in its own notation, and chance of its own."""

import random
from collections.abc import Callable
from threading import Lock
from typing import Any, Self

import textarena
from pydantic import model_validator

from aschlab.core.errors import InputError, TrialError, suggest
from aschlab.core.questions import Choice, Text
from aschlab.games.moves import Ask, Phase, Tell
from aschlab.games.outside.base import MOST_MOVES, POSITIONS, Outside
from aschlab.games.outside.text_arena_moves import GAMES, Declared
from aschlab.games.rules import State

_ONLINE = ("Debate", "ScenarioPlanning", "GuessWho", "TwentyQuestions", "Codenames")
_SHARED = Lock()


class _OwnChance:
    """TextArena seeds and draws from Python's shared `random`. Each game keeps that state to itself."""

    def __init__(self, seed: int) -> None:
        self._state = random.Random(seed).getstate()

    def __call__(self, work: Callable[..., Any], *arguments: Any, **named: Any) -> Any:
        with _SHARED:
            outer = random.getstate()
            random.setstate(self._state)
            try:
                return work(*arguments, **named)
            finally:
                self._state = random.getstate()
                random.setstate(outer)


def _raw(game: str) -> str:
    """The id of the version that gives events, and not one text."""
    return f"{game if '-v' in game else f'{game}-v0'}".removesuffix("-raw") + "-raw"


class TextArena(Outside):
    @staticmethod
    def refusal(game: str) -> str:
        family, known = game.partition("-")[0], [f"{name}-v0" for name in GAMES]
        if family in GAMES:
            return "" if _raw(game) in textarena.envs.registration.ENV_REGISTRY else suggest(game, known)
        why = (
            "It calls the network."
            if family in _ONLINE
            else "aschlab does not know its legal moves, and TextArena takes a wrong one silently."
        )
        return f"{why} Use one of {', '.join(known)}, or write the game in YAML."

    @model_validator(mode="after")
    def _starts(self) -> Self:
        try:
            self._start(_OwnChance(0))
        except (AssertionError, TypeError, ValueError) as error:
            raise ValueError(f"TextArena cannot start {self.game} with these options: {error}") from None
        return self

    @property
    def _declared(self) -> Declared:
        return GAMES[self.game.partition("-")[0]]

    def _start(self, chance: _OwnChance) -> Any:
        env = chance(textarena.make, _raw(self.game), **self.model_extra or {})
        chance(env.reset, num_players=len(self.cast()))
        return env

    def cast(self) -> list[str]:
        return list(POSITIONS[: self.players or self._declared.players])

    def rulebook(self) -> str:
        own = "Where the game asks for brackets or braces, leave them out, and answer as each question says."
        return f"{self.instructions} {own}".strip()

    def play(self, state: State, rng: random.Random) -> Phase:
        chance = _OwnChance(rng.randrange(2**31))
        env = self._start(chance)
        yield _news(env, state)
        for _ in range(MOST_MOVES):
            player, state.round = env.state.current_player_id, state.round + 1
            seat, turn = state.seats[player], self._declared.turn(env, env.state.game_state, player)
            if isinstance(turn.question, Choice) and len(turn.question.options) == 1:
                move = turn.question.options[0]
            else:
                talk = isinstance(turn.question, Text)
                text, name = (
                    ("What do you say to the others?", None) if talk else ("What is your move?", "move")
                )
                move = (yield Ask([seat], text, turn.question, heard_by=[], save=name)).get(seat, "")
            done, _ = chance(env.step, turn.write(move))
            if env.state.error_count:
                raise InputError(f"{self.game} took {turn.write(move)!r} for an invalid move.")
            yield _news(env, state)
            if done:
                rewards, key = env.close()[0], self._declared.payoffs
                scores = env.state.game_state[key] if key else rewards
                places = range(len(state.seats))
                return self.finish(state, [scores[one] for one in places], [rewards[one] for one in places])
        raise TrialError(f"{self.game} did not end in {MOST_MOVES:,} moves.")


def _news(env: Any, state: State) -> Tell:
    """Take what each player has not yet been told. A player's own moves are already in its view."""
    texts = {}
    for player, seat in enumerate(state.seats):
        events, env.state.observations[player] = env.state.observations[player], []
        texts[seat] = "\n".join(
            text if sender == textarena.GAME_ID else f"Player {sender}: {text}"
            for sender, text, _ in events
            if sender != player and text
        ).strip()
    return Tell(texts)
