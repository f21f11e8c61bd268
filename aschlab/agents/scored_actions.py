"""Gets an action from a model whose options are scored: first its name, then each field in turn."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from aschlab.agents.prompting.cues import cue, directly, shown_options
from aschlab.agents.prompting.views import then_assistant, then_user
from aschlab.agents.turn import Answer, Turn
from aschlab.core.actions import ACTION, Actions
from aschlab.core.answers import Attempt
from aschlab.core.questions import LEFT_OUT, Choice, Question
from aschlab.models.backend import Message

AnswerFrom = Callable[[Turn, list[Message]], Awaitable[Answer]]


async def score_action(turn: Turn, actions: Actions, chat: list[Message], answer_from: AnswerFrom) -> Answer:
    """The last attempt stands for the whole answer, and has the actions' probabilities."""
    failed: list[Attempt] = []

    async def ask(part: Turn, text: str) -> Answer:
        nonlocal chat
        answer = await answer_from(part, then_user(chat, text))
        failed.extend(answer.attempts[: -1 if answer.status == "valid" else None])
        if answer.status == "valid":
            chat = then_user(then_user(chat, text), cue(part))
            chat = then_assistant(chat, part.question.as_reply(answer.value))
        return answer

    def about(name: str, question: Question) -> Turn:
        return replace(
            directly(turn),
            question=question,
            answering=replace(turn.answering, cue=None),
            caller=turn.caller.at(module=f"{turn.caller.key.module} {name}".strip()),
            keep=None,
        )

    menu = shown_options(actions, turn.prompts) if turn.answering.cue is None else ""
    chosen = await ask(replace(turn, question=actions.menu), menu)
    if chosen.status != "valid":
        return chosen
    value: dict[str, Any] = {ACTION: chosen.value}
    own, last = actions.action(chosen.value).fields, chosen.attempts[-1]
    for name, question in own.fields:
        if name in own.optional:
            offer = about(f"{name} or none", Choice(name, LEFT_OUT, show="words"))
            if (
                given := await ask(offer, turn.prompts.render("action_optional", name=name))
            ).status != "valid":
                return Answer(failed)
            if given.value == LEFT_OUT:
                value[name] = None
                continue
        given = await ask(about(name, question), turn.prompts.render("action_field", name=name))
        if given.status != "valid":
            return Answer(failed)
        value[name] = given.value
        last = last | {"note": note} if (note := given.attempts[-1].get("note")) else last
    return Answer([*failed, last | {"value": value, "reply": actions.as_reply(value)}])
