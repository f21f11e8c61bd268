"""Keeps a trial with people going when another seat's answer cannot be had."""

import random
from typing import Any

from aschlab.core.actions import ACTION, Actions
from aschlab.core.questions import Fields, Question, Text

NO_WORDS = "…"


def drawn_answer(question: Question, rng: random.Random) -> Any:
    """A legal answer by lot. People may hear it, so it has no random words."""
    match question:
        case Actions():
            name = question.menu.draw(rng)
            return {ACTION: name, **drawn_answer(question.action(name).fields, rng)}
        case Fields():
            return {name: drawn_answer(one, rng) for name, one in question.fields}
        case Text():
            return NO_WORDS
    return question.draw(rng)
