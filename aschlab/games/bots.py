"""Asks a bot, and holds it to a legal answer."""

import random
from collections.abc import Sequence
from typing import Any

from aschlab.core.errors import InputError
from aschlab.core.events import Event, EventPlace
from aschlab.core.questions import Question, Text
from aschlab.games.faults import as_mistakes
from aschlab.games.moves import Bot
from aschlab.games.rules import Rules


def random_bot(seat: str, heard: Sequence[Event], question: Question, rng: random.Random) -> Any:
    return "I have nothing to add." if isinstance(question, Text) else question.draw(rng)


def bots_of(rules: type[Rules]) -> dict[str, Bot]:
    return {"random": random_bot, **rules.bots}


def ask_bot(
    bot: Bot,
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
        value = bot(seat, heard, question, rng)
    if not question.allows(value):
        raise InputError(f"The bot '{name}' answered {value!r} to '{heard[-1]['text']}', which is not legal.")
    return value
