"""Plays a game of OpenSpiel. Chance is drawn here, so that a game replays."""

import random
from pathlib import Path
from typing import Any, Self

import pyspiel
from pydantic import model_validator

from aschlab.core.errors import TrialError, suggest
from aschlab.core.questions import Choice
from aschlab.files import read_yaml
from aschlab.games.moves import Ask, Phase
from aschlab.games.outside.base import MOST_MOVES, POSITIONS, Outside
from aschlab.games.rules import State

_Type = pyspiel.GameType
_SEEDS = ("rng_seed", "seed")

_RULEBOOKS = read_yaml(Path(__file__).with_name("rulebooks.yaml"))[0]


class OpenSpiel(Outside):
    @staticmethod
    def refusal(game: str) -> str:
        return "" if game in (known := pyspiel.registered_names()) else suggest(game, known)

    @model_validator(mode="after")
    def _loads(self) -> Self:
        kind, known = self._type(), self._type().parameter_specification
        for name in (self.model_extra or {}).keys() - known.keys():
            raise ValueError(f"{self.game} has no option '{name}'. {suggest(name, known)}")
        unseeded = kind.chance_mode == _Type.ChanceMode.SAMPLED_STOCHASTIC and not known.keys() & set(_SEEDS)
        worded = kind.provides_information_state_string or kind.provides_observation_string
        if unseeded or not worded or kind.dynamics == _Type.Dynamics.MEAN_FIELD:
            raise ValueError(f"{self.game} cannot be replayed, or has no words for what a player sees.")
        try:
            count = self._load(0).num_players()
        except pyspiel.SpielError as error:
            raise ValueError(f"OpenSpiel cannot load {self.game} with these options: {error}") from None
        if self.players not in (None, count) or count > len(POSITIONS):
            raise ValueError(f"{self.game} has {count} players here.")
        return self

    def _type(self) -> Any:
        return next(kind for kind in pyspiel.registered_games() if kind.short_name == self.game)

    def _load(self, seed: int) -> Any:
        known = self._type().parameter_specification
        options = {name: seed for name in _SEEDS if name in known} | (self.model_extra or {})
        options |= {"players": self.players} if self.players and "players" in known else {}
        return pyspiel.load_game(
            self.game,
            {name: float(one) if type(known[name]) is float else one for name, one in options.items()},
        )

    def cast(self) -> list[str]:
        return list(POSITIONS[: self._load(0).num_players()])

    def rulebook(self) -> str:
        game = self._load(0)
        rules = _RULEBOOKS.get(self.game, "").format(**game.get_parameters())
        if isinstance(game, pyspiel.MatrixGame):
            rules = "Both choose at once. " + " ".join(
                f"If Player 0 plays {game.row_action_name(row)} and Player 1 plays "
                f"{game.col_action_name(column)}, they score {game.player_utility(0, row, column):g} "
                f"and {game.player_utility(1, row, column):g}."
                for row in range(game.num_rows())
                for column in range(game.num_cols())
            )
        return (
            f"The game is {game.get_type().long_name}. {self.instructions or rules} Score as much as you can."
        )

    def play(self, state: State, rng: random.Random) -> Phase:
        board = self._load(rng.randrange(2**31)).new_initial_state()
        for _ in range(MOST_MOVES):
            if board.is_terminal():
                return self.finish(state, board.returns(), board.returns())
            if board.is_chance_node():
                outcomes, chances = zip(*board.chance_outcomes(), strict=True)
                board.apply_action(rng.choices(outcomes, chances)[0])
                continue
            at_once = board.is_simultaneous_node()
            movers = range(len(state.seats)) if at_once else [board.current_player()]
            legal = {state.seats[player]: _moves(board, player) for player in movers}
            asked = [seat for seat in legal if len(legal[seat]) > 1]
            state.round += bool(asked)
            chosen = yield Ask(
                asked,
                {seat: f"{_seen(board, state.seats.index(seat))}\nWhat is your move?" for seat in asked},
                _choice(legal[asked[0]]) if asked else Choice("none"),
                own_questions={seat: _choice(legal[seat]) for seat in asked},
                together=True,
                heard_by=[],
                save="move",
            )
            actions = [
                moves[chosen[seat]] if seat in chosen else next(iter(moves.values()), pyspiel.INVALID_ACTION)
                for seat, moves in legal.items()
            ]
            if at_once:
                board.apply_actions_with_legality_checks(actions)
            else:
                board.apply_action_with_legality_check(actions[0])
        raise TrialError(f"{self.game} did not end in {MOST_MOVES:,} moves.")


def _choice(moves: dict[str, int]) -> Choice:
    return Choice(*moves, show="letters" if len(moves) <= 26 else "words")


def _moves(board: Any, player: int) -> dict[str, int]:
    """Each legal move by its words. Moves with the same words get their numbers too."""
    words = {
        action: board.action_to_string(player, action).strip(" ,") for action in board.legal_actions(player)
    }
    distinct = len({one.casefold() for one in words.values() if one}) == len(words)
    return {one if distinct else f"{one} ({action})": action for action, one in words.items()}


def _seen(board: Any, player: int) -> str:
    """With perfect information, the information state is a bare list of numbers, and the board says more."""
    kind = board.get_game().get_type()
    open_board = (
        kind.information == _Type.Information.PERFECT_INFORMATION and kind.provides_observation_string
    )
    if open_board or not kind.provides_information_state_string:
        return f"You see:\n{board.observation_string(player).rstrip()}"
    return f"You see:\n{board.information_state_string(player).rstrip()}"
