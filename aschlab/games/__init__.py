"""Game rules and their bots, as plain Python that calls no model. A game of your own imports these names."""

from aschlab.core.questions import Choice, Fields, Number, Pick, Scale, Text
from aschlab.games.moves import Answers, Ask, Phase, Tell
from aschlab.games.rules import END, Role, Rules, State

GAMES = {"avalon": "aschlab.games.avalon:Avalon"}
"""The bundled games, by the name that a study gives under `game.rules`."""

__all__ = [
    "END",
    "Answers",
    "Ask",
    "Choice",
    "Fields",
    "Number",
    "Phase",
    "Pick",
    "Role",
    "Rules",
    "Scale",
    "State",
    "Tell",
    "Text",
]
