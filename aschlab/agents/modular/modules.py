"""The built-in modules. Each is a function of a desk, as a user's own would be."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from aschlab.agents.modular.desk import Desk
from aschlab.agents.modular.memory import memory
from aschlab.agents.modular.text import items_in
from aschlab.agents.turn import Answer
from aschlab.core.answers import Attempt
from aschlab.core.chance import seed_from
from aschlab.core.questions import Choice

Module = Callable[[Desk], Any]


async def profile(desk: Desk) -> str:
    return desk.render("profile", strategy=desk.mind.get("strategy", ""))


async def analysis(desk: Desk) -> str:
    return await desk.think(
        desk.render("analysis", scope=desk.spec.analysis, digest=desk.mind.get("digest", ""))
    )


async def planning(desk: Desk) -> str:
    last = desk.mind.get("plan", "")
    plan: str = await desk.think(desk.render("planning", plan=last)) or last
    desk.mind["plan"] = plan
    return plan


async def action(desk: Desk) -> Answer | None:
    """Decide on a move.

    A typed ask is decided here, with no reason given. Before public free text, the choice is whether to
    speak, signal or keep silence.
    """
    turn = desk.turn
    if not desk.wants_text:
        quiet = replace(turn, answering=replace(turn.answering, explain=False))
        return replace(await replace(desk, turn=quiet).decide(desk.render("action")), reason="")
    acts = list(dict.fromkeys(desk.spec.acts))
    act = "speak" if turn.private else await _choose(desk, "act", acts)
    if act == "speak" or (act is None and "speak" in acts):
        return None
    gesture = None
    if act == "signal":
        gesture = await _choose(desk.at("signal"), "signal", items_in(desk.render("gestures")))
    text = desk.render("signaled", gesture=gesture) if gesture else desk.render("silence")
    return Answer(
        [Attempt(status="valid", value=text, reply=None, read="text", note="It chose not to speak.")]
    )


async def _choose(desk: Desk, prompt: str, options: list[str]) -> str | None:
    """Ask once, with the options in an order that changes from turn to turn."""
    turn = desk.turn
    if len(options) < 2:
        return next(iter(options), None)
    question = Choice(*options).shown({}, seed_from(turn.caller.seed, turn.caller.key))
    chosen: str | None = (
        await desk.choose(desk.render(prompt, options=list(question.options)), question)
    ).value
    return chosen


async def response(desk: Desk) -> Answer | None:
    """What is said aloud: free text, or the reason for a move where the ask allows one."""
    turn, decided = desk.turn, desk.answer
    if decided is None:
        task = desk.render("response", move="", private=turn.private) if desk.wants_text else turn.text
        return await desk.speak(task)
    if desk.wants_text or not turn.answering.explain or decided.status != "valid":
        return None
    task = desk.render("response", move=turn.question.say(decided.value), private=turn.private)
    return replace(decided, reason=desk.unsigned(await desk.think(task)))


BUILT_IN: dict[str, Module] = {
    module.__name__: module for module in (profile, memory, analysis, planning, action, response)
}
