"""One turn's exchange with a model that may call functions: its seat's tools, and its ask's actions."""

from dataclasses import replace
from typing import Any

from aschlab.agents.turn import Turn
from aschlab.core.actions import Actions
from aschlab.core.errors import InputError
from aschlab.core.reading import split_reasoning
from aschlab.core.reading.actions import call_as_text
from aschlab.models.backend import Message, Reply, Tool, ToolCall
from aschlab.models.gateway.caller import Caller
from aschlab.models.providers.chat_tools import arguments_of


class Exchange:
    """It counts the calls of the whole turn, over all its tries."""

    def __init__(self, turn: Turn) -> None:
        self._turn, self._toolbox, self._calls = turn, turn.answering.tools, 0

    async def reply(
        self, caller: Caller, chat: list[Message], *, acting: bool = False, **options: Any
    ) -> tuple[list[Message], Reply]:
        """The chat with the tools' results, and the reply to that. With `acting`, actions are functions too.

        A call to an action becomes the reply's text. The options are those of `Caller.generate`.
        """
        turn, toolbox = self._turn, self._toolbox
        actions = _as_tools(turn) if acting else {}
        offered = await toolbox.offered(caller) if toolbox else {}
        if both := actions.keys() & offered:
            raise InputError(f"{min(both)} is both a tool and an action of {turn.seat['id']}. Rename one.")
        while True:
            is_open = bool(toolbox and self._calls < toolbox.most)
            tools = [*(tool for tool, _ in offered.values() if is_open or not actions), *actions.values()]
            reply = await caller.generate(
                turn.model, chat, tools=tools, may_call=is_open or bool(actions), **options
            )
            if not reply.calls:
                return chat, reply
            if not (toolbox and is_open) or all(call["name"] in actions for call in reply.calls):
                taken = all(call["name"] in actions for call in reply.calls)
                return chat, replace(reply, text="\n".join(map(_as_text, reply.calls)) if taken else "")
            said = split_reasoning(reply.text)[0]
            chat = [*chat, Message(role="assistant", content=said, calls=reply.calls, whole=reply.whole)]
            for call in reply.calls:
                self._calls += 1
                source = offered.get(call["name"], (None, None))[1]
                refusal = self._refusal(call, list(offered), actions, toolbox.most)
                record = await toolbox.call(caller, self._calls, call, source, refusal)
                text = (
                    turn.prompts.render("tool_error") + " " + record["error"]
                    if record["error"]
                    else record["result"]
                )
                chat.append(Message(role="tool", content=text, call=call, failed=bool(record["error"])))
            if self._calls >= toolbox.most:
                chat[-1]["content"] += "\n\n" + turn.prompts.render("tools_spent")

    def _refusal(self, call: ToolCall, tools: list[str], actions: dict[str, Tool], most: int) -> str:
        """Why a call is not run, if it is not."""
        render = self._turn.prompts.render
        if call["name"] in actions:
            return render("action_not_alone")
        if call["name"] not in tools:
            return render("tool_unknown", tools=tools)
        if self._calls > most:
            return render("tool_over_limit")
        return render("tool_arguments") if arguments_of(call) is None else ""


def _as_tools(turn: Turn) -> dict[str, Tool]:
    if turn.answering.read != "tools" or not isinstance(turn.question, Actions):
        return {}
    return {
        name: Tool(name=name, description=description, parameters=fields.json_schema())
        for name, description, fields in turn.question.in_order()
    }


def _as_text(call: ToolCall) -> str:
    arguments = arguments_of(call)
    return call["arguments"] if arguments is None else call_as_text(call["name"], arguments)
