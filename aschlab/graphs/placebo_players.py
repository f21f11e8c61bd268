"""Subjects that ignore the design: what they answer depends on nothing that they are told."""

import math
import random
from typing import Any, Literal

from aschlab.core.actions import Actions
from aschlab.core.questions import Choice, Fields, Number, Pick, Question, Scale

Placebo = Literal["lot", "first", "last"]


def placebo_answer(placebo: Placebo, question: Question, rng: random.Random) -> Any:
    """An answer by lot, or the first or the last option as shown. For numbers, those are the bounds."""
    end = 0 if placebo == "first" else -1
    match question:
        case _ if placebo == "lot":
            return question.draw(rng)
        case Choice():
            return question.options[end]
        case Pick():
            return list(
                (question.options if placebo == "first" else question.options[::-1])[: question.count]
            )
        case Scale():
            return (question.low, question.high)[end]
        case Number(min=least, max=most) if (bound := (least, most)[end]) is not None:
            return (math.ceil, math.floor)[end](bound) if question.whole else bound
        case Actions():
            return placebo_answer(placebo, question.as_fields(question.menu.options[end]), rng)
        case Fields():
            return {name: placebo_answer(placebo, field, rng) for name, field in question.fields}
    return question.draw(rng)
