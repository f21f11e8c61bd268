"""The table at which any game's rules are played, alone or as a series."""

from aschlab.graphs.games.graph import add_game
from aschlab.graphs.games.spec import GameSpec, game_mistakes

__all__ = ["GameSpec", "add_game", "game_mistakes"]
