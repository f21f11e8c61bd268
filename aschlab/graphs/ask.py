"""Puts a question to seats: who hears what, in which order, and what happens to an invalid answer."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from aschlab.agents.autogen.spec import TeamSpec
from aschlab.agents.prompting.views import speaks_for_another
from aschlab.agents.scripted import answer_at_random, view_of
from aschlab.agents.turn import Answer, AnswerSettings, Seat, Turn
from aschlab.core.answers import CUT, FOR_ANOTHER, Attempt
from aschlab.core.chance import rng_from, seed_from
from aschlab.core.concurrency import all_of
from aschlab.core.errors import TrialError
from aschlab.core.events import recent
from aschlab.core.questions import Fields, Question, Text
from aschlab.core.reading import first_sentence
from aschlab.core.spec import is_template
from aschlab.core.templates import as_text
from aschlab.graphs.node_context import NodeContext
from aschlab.graphs.players import answer_turn
from aschlab.graphs.seating import changes

Fallback = Callable[[Turn, Answer], Any]
"""Gives the value that stands in for an invalid answer, or SKIP."""

SKIP = object()


class InvalidAnswer(TrialError):
    """An answer could not be had, and the ask has no fallback."""


@dataclass(frozen=True)
class Asking:
    texts: Mapping[str, str]  # the asked seats in speaking order, each with its text
    question: Question
    answering: AnswerSettings = field(default_factory=AnswerSettings)
    heard_by: list[str] | Mapping[str, list[str]] | None = None  # for all, or for each; None: the neighbors
    together: bool = False
    fallback: Fallback | None = None
    name: str | None = None
    first_sentence: bool = False
    keep: Callable[[str, str, bool], str] | None = None  # see `Turn.keep`; the seat comes first
    data: dict[str, Any] | None = None  # for bots, on the ask's event
    cue: Callable[[Turn], str] | None = None
    adjust: Callable[[Turn], Awaitable[Turn]] | None = None  # a game's changes to each turn
    bot: Callable[[Turn], Answer] = answer_at_random


def at_random(turn: Turn, _answer: Answer) -> Any:
    return turn.question.draw(rng_from(turn.caller.seed, turn.caller.key, "fallback"))


async def put(node: NodeContext, asking: Asking) -> dict[str, Answer]:
    """Ask, and append the events and attempts. Seats whose answer was skipped are left out of the result."""
    node.announce("ask", asking.texts, asking.data)
    seats = [node.state["seats"][seat] for seat in asking.texts]
    answers: dict[str, Answer] = {}
    for batch in [seats] if asking.together else [[seat] for seat in seats]:
        turns = [turn_for(node, asking, seat) for seat in batch]
        if room := node.services.room:
            room.follow(node)
        given = await all_of(_answer(node, asking, turn) for turn in turns)
        if room:
            await room.pace(node, turns, given)
        settled = [settle(node, asking, turn, answer) for turn, answer in zip(turns, given, strict=True)]
        for turn, answer in zip(turns, settled, strict=True):
            if usable(turn, answer):
                answers[turn.seat["id"]] = answer
                _speak(node, asking, turn, answer)
    return answers


async def _answer(node: NodeContext, asking: Asking, turn: Turn) -> Answer:
    return await answer_turn(node, await asking.adjust(turn) if asking.adjust else turn, asking.bot)


def turn_for(node: NodeContext, asking: Asking, seat: Seat) -> Turn:
    state, group = node.state, seat["group"]
    spec, names = node.seat_spec(group) if group in node.study.seats else None, node.seat_names
    if spec and changes(node, group):
        seat = seat | {"profile": node.profile_of(seat)}
    if node.services.dry_run and (seat["player"] == "human" or (spec and callable(spec.script))):
        seat, spec = seat | {"player": "bot", "settings": {"bot": "random"}}, None
    view = node.heard_by(seat["id"])
    if node.game is not None:  # an earlier game of a series reaches a seat only through what it learned
        view = [event for event in view if event.get("game") == node.game]
    if (limit := seat["settings"].get("view")) and seat["player"] != "human":
        view = recent(seat["id"], view, node.place, limit.get("last"), limit.get("rounds"))
    turn = Turn(
        seat=seat,
        view=view,
        names=names,
        text=asking.texts[seat["id"]],
        question=_as_shown(node, asking.question, seat, names),
        answering=asking.answering,
        caller=node.caller(seat["id"]),
        models=node.models,
        prompts=node.prompts.over(spec.prompts, ("seats", group, "prompts")) if spec else node.prompts,
        private=not any(other != seat["id"] for other in _listeners(node, asking, seat["id"])),
        round=node.round,
        mind=state["minds"].get(seat["id"], {}),
        reader=node.reader,
        keep=partial(asking.keep, seat["id"]) if asking.keep else None,
    )
    if spec and spec.autogen is not None and not isinstance(spec.autogen, TeamSpec):
        turn = replace(turn, script=node.study.user_object(spec.autogen))
    if asking.cue:
        turn = replace(turn, answering=replace(turn.answering, cue=asking.cue(turn)))
    return (
        replace(turn, script=_script(node, turn, spec.script)) if spec and spec.player == "script" else turn
    )


def settle(node: NodeContext, asking: Asking, turn: Turn, answer: Answer) -> Answer:
    """Apply the fallback to an invalid answer, and record every attempt."""
    if answer.status == "valid" and asking.first_sentence and isinstance(turn.question, Text):
        *earlier, last = answer.attempts
        kept = last | {"value": first_sentence(last["value"], turn.text)}
        if kept.get("note") == CUT and not last["value"].endswith(kept["value"]):
            del kept["note"]  # the cut came after the part that counts
        answer = replace(answer, attempts=[*earlier, kept])
    if answer.unanswered == "go_on" and node.game is None:  # no value stands in for a person's answer
        asking = replace(asking, fallback=lambda *_: SKIP)
    if answer.status != "valid" and asking.fallback and answer.unanswered != "end":
        value = asking.fallback(turn, answer)
        stand_in = Attempt(status="fallback", value=None, reply=None, read="fallback")
        stand_in.update({"note": "skipped"} if value is SKIP else {"value": value})
        answer = Answer([*answer.attempts, stand_in], mind=answer.mind)
    seat, heard = (
        turn.seat,
        answer.value if isinstance(turn.question, Text) else turn.answering.explain and answer.reason,
    )
    if isinstance(turn.question, Fields) and answer.status == "valid":
        heard = turn.question.aloud(answer.value)
    if heard and not turn.private and speaks_for_another(heard, seat["name"], turn.names.values()):
        answer.attempts[-1]["note"] = f"{answer.attempts[-1].get('note', '')} {FOR_ANOTHER}".strip()
    place = {"step": node.step, "loop": list(node.loop), "seat": seat["id"], "player": seat["player"]}
    numbered = enumerate(answer.attempts, start=1)
    node.change(answers=[{**place, "name": asking.name, "attempt": n, **one} for n, one in numbered])
    if answer.mind is not None:
        node.change(minds={**node.state["minds"], seat["id"]: dict(answer.mind)})
    return answer


def usable(turn: Turn, answer: Answer) -> bool:
    """Whether an answer has a value. Raises `InvalidAnswer` if it is neither valid nor a fallback."""
    if answer.status == "valid" or answer.status == "fallback":
        return answer.value is not None
    last = answer.attempts[-1]
    who = turn.seat["id"] or "the judge"
    reply = f" Its reply: {as_text(last['reply'])[:120]!r}." if last["reply"] is not None else ""
    problem = f"At {turn.caller.key.step}, the answer of {who} was {answer.status}."
    if answer.unanswered:
        problem = f"At {turn.caller.key.step}, {who} gave no answer."
    unscored = last["read"] == "logprobs" and answer.status == "unreadable"
    raise InvalidAnswer(
        f"{problem}{reply} {last.get('note', '')}".strip(), "unscored" if unscored else answer.status
    )


def _as_shown(node: NodeContext, question: Question, seat: Seat, names: Mapping[str, str]) -> Question:
    trial = node.state["trial"]
    if seat["settings"].get("style") == "completion":
        return question.in_words().shown(names, 0)
    offset = seed_from(trial["item_id"]) + trial["repetition"] + (node.game or 0)
    if getattr(question, "rotate", None) == "each":
        offset = node.rng("options", seat["id"]).getrandbits(64) + 1
    return question.shown(names, offset)


def _script(node: NodeContext, turn: Turn, script: Any) -> Any:
    extras = {}
    if is_template(script) or isinstance(script, list):
        wanted = [name for name in ("heard", "text", "options") if name in str(script)]
        extras = {name: getattr(view_of(turn), name) for name in wanted if name not in node.names}
    key = ("seats", turn.seat["group"], "script")
    return node.render(script, key, apart=f"{node.step} {turn.seat['id']}", seat=turn.seat["id"], **extras)


def _listeners(node: NodeContext, asking: Asking, seat: str) -> list[str]:
    if isinstance(asking.question, Fields) and not asking.question.heard:
        return []
    if asking.heard_by is None:
        return node.group or node.state["neighbors"].get(seat, [])
    return asking.heard_by if isinstance(asking.heard_by, list) else asking.heard_by[seat]


def _speak(node: NodeContext, asking: Asking, turn: Turn, answer: Answer) -> None:
    speaker, text = turn.seat["id"], turn.question.say(answer.value)
    typed = not isinstance(turn.question, Text)
    if asking.answering.explain and typed and answer.reason and answer.reason != text:
        text = f"{text}. {answer.reason}"
    data = None if asking.data is None else {**asking.data, "value": answer.value}
    listeners = _listeners(node, asking, speaker)
    if isinstance(turn.question, Fields):  # the speaker remembers all of them, and the others hear some
        node.event("answer", text, [speaker], speaker, data, asking.together)
        others = [seat for seat in listeners if seat != speaker]
        node.event("answer", turn.question.aloud(answer.value), others, speaker, None, asking.together)
    else:
        node.event("answer", text, [speaker, *listeners], speaker, data, asking.together)
