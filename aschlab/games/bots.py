"""Asks a bot, in the same way inside a study and in `play`."""

import random
from collections.abc import Sequence
from typing import Any

from aschlab.core.errors import InputError
from aschlab.core.events import Event, EventPlace, on_one_line
from aschlab.core.questions import Options, Question, Text
from aschlab.games.faults import as_mistakes
from aschlab.games.rules import Bot, Rules


def random_bot(seat: str, heard: Sequence[Event], question: Question, rng: random.Random) -> Any:
    return "I have nothing to add." if isinstance(question, Text) else question.draw(rng)


def bots_of(rules: type[Rules]) -> dict[str, Bot]:
    return {"random": random_bot, **rules.bots}


def rotated(question: Question, rng: random.Random) -> Question:
    """Rotate the options at random, or a liking for the first would decide a whole game."""
    return (
        question.shown({}, rng.randrange(len(question.options)))
        if isinstance(question, Options)
        else question
    )


def as_heard(view: Sequence[Event], seat: str, seat_count: int) -> list[Event]:
    """Hide who else heard a private event, since that could give a role away."""
    return [
        on_one_line(one if len(one["audience"]) == seat_count else one | {"audience": [seat]}) for one in view
    ]


def ask_bot(
    rules: type[Rules],
    name: str,
    seat: str,
    place: EventPlace,
    view: Sequence[Event],
    question: Question,
    rng: random.Random,
) -> Any:
    """A bot's legal answer to the ask at `place`. It gets its view with that ask last."""
    heard = sorted(view, key=lambda event: event["kind"] == "ask" and event["loop"] == list(place.loop))
    with as_mistakes(f"In the phase '{place.step}', the bot '{name}'"):
        value = bots_of(rules)[name](seat, heard, question, rng)
    if not question.allows(value):
        raise InputError(f"The bot '{name}' answered {value!r} to '{heard[-1]['text']}', which is not legal.")
    return value
