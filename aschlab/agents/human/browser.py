"""Turns the record of a person's turn in a browser into an answer.

A record has `person`, and either `value`, `reply`, `reason` and any `options` in the order shown,
or `status` (timed_out or absent) and `then` (end, go_on, or model with its `model`).
"""

from dataclasses import replace
from typing import Any, Protocol

from aschlab.agents.answering import attempt_of
from aschlab.agents.plain import answer_plainly
from aschlab.agents.turn import Answer, Turn
from aschlab.core.answers import AS_TYPED, STAND_IN, Attempt, Reading

KIND = "human"

_WHY = {"timed_out": "The person's time ran out.", "absent": "Nobody was in the person's seat."}


class Browsers(Protocol):
    async def ask(self, turn: Turn, request: dict[str, Any]) -> dict[str, Any]:
        """Give the record of a person's turn, from the journal or else from their browser."""


def persons_attempt(turn: Turn, reading: Reading, reply: str) -> Attempt:
    attempt = attempt_of(turn, reading, reply, KIND)
    if reading.status == "valid" and not turn.question.allows(reading.value):
        attempt["note"] = AS_TYPED
    return attempt


async def answer_from_browser(turn: Turn, record: dict[str, Any]) -> Answer:
    if "status" in record:
        answer = await _without_the_person(turn, record)
    else:
        own = persons_attempt(turn, Reading("valid", record["value"]), record["reply"])
        if "options" in record:
            own["options"] = record["options"]
        answer = Answer([own], record["reason"])
    for attempt in answer.attempts:
        if record["person"] and "player" not in attempt:
            attempt["person"] = record["person"]
    return answer


async def _without_the_person(turn: Turn, record: dict[str, Any]) -> Answer:
    missed = attempt_of(turn, Reading(record["status"]), None, KIND)
    missed["note"] = _WHY[record["status"]]
    if record["then"] != "model":
        return Answer([missed], unanswered=record["then"])
    seat = turn.seat | {"player": "model", "model": record["model"], "settings": {"overflow": "forget"}}
    answering, caller = replace(turn.answering, read="text"), turn.caller.at(module="stand-in")
    answer = await answer_plainly(replace(turn, seat=seat, answering=answering, caller=caller))
    for attempt in answer.attempts:
        attempt["player"] = STAND_IN
    return replace(answer, attempts=[missed, *answer.attempts], mind=None)
