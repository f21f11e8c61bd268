"""Turns the record of a person's turn in a browser into an answer.

A record has `person`, and either `value`, `reply`, `reason` and `unread` (earlier replies that matched no
hidden option), or `status` (timed_out or absent) and `then` (end, go_on, or model with its `model`).
"""

from dataclasses import replace
from typing import Any, Protocol

from aschlab.agents.answering import attempt_of
from aschlab.agents.plain import answer_plainly
from aschlab.agents.turn import Answer, Turn
from aschlab.core.answers import STAND_IN, Reading

KIND = "human"
REVEALED = "The hidden options were shown after an answer that matched none of them."

_WHY = {"timed_out": "The person's time ran out.", "absent": "Nobody was in the person's seat."}


class Browsers(Protocol):
    async def ask(self, turn: Turn, request: dict[str, Any]) -> dict[str, Any]:
        """Give the record of a person's turn, from the journal or else from their browser."""


async def answer_from_browser(turn: Turn, record: dict[str, Any]) -> Answer:
    if "status" in record:
        answer = await _without_the_person(turn, record)
    else:
        attempts = [attempt_of(turn, Reading("unreadable"), reply, KIND) for reply in record["unread"]]
        attempts.append(attempt_of(turn, Reading("valid", record["value"]), record["reply"], KIND))
        if record["unread"]:
            attempts[-1]["note"] = REVEALED
        answer = Answer(attempts, record["reason"])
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
