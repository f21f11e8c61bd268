"""Game rules and their bots, as plain Python that calls no model. A game of your own imports these names."""

from aschlab.core.questions import Choice, Number, Pick, Scale, Text
from aschlab.games.rules import END, Answers, Ask, Phase, Role, Rules, State, Tell

GAMES = {"avalon": "aschlab.games.avalon:Avalon"}
"""The bundled games, by the name that a study gives under `game.rules`."""

__all__ = [
    "END",
    "Answers",
    "Ask",
    "Choice",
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
