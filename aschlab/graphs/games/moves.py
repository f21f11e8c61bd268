"""Carries out what a phase yields: a Tell becomes an event, and an Ask is put to the seats' players."""

from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Any

from aschlab.agents.answering import attempt_of, is_scored
from aschlab.agents.turn import Answer, AnswerSettings, Read, Turn
from aschlab.core.answers import Reading
from aschlab.core.chance import rng_from
from aschlab.core.errors import InputError, StudyError
from aschlab.core.events import EventPlace
from aschlab.core.questions import Pick, Text
from aschlab.games.bots import as_heard, ask_bot, bots_of, rotated
from aschlab.games.rules import Answers, Ask, Rules, Tell
from aschlab.graphs.ask import SKIP, Asking, at_random, put
from aschlab.graphs.games.spec import no_such_bot
from aschlab.graphs.node_context import NodeContext


def tell(node: NodeContext, news: Tell) -> None:
    node.event(
        "tell", news.text, node.state["seats"] if news.to is None else news.to, data=deepcopy(news.data)
    )


async def ask(node: NodeContext, move: Ask, rules: type[Rules], read: Read) -> Answers:
    question = move.question
    if move.fallback not in ("random", "skip") and not question.allows(move.fallback):
        raise InputError(f"The phase '{node.step}' has the fallback {move.fallback!r}, which is not legal.")
    asking = Asking(
        texts=dict.fromkeys(move.seats, move.text),
        question=rotated(question, node.rng("rotation")),
        answering=AnswerSettings(
            read, move.retries, move.explain, trim_extra_picks=move.fallback == "random"
        ),
        heard_by=None if move.heard_by is None else list(move.heard_by),
        together=move.together,
        fallback=partial(_stand_in, move),
        name=move.data.get("move", node.step),
        data=deepcopy(move.data),
        adjust=_for_a_game,
        bot=partial(_by_bot, rules),
    )
    answers = await put(node, asking)
    unclear = [seat for seat in move.seats if seat not in answers or answers[seat].status == "fallback"]
    return Answers({seat: answer.value for seat, answer in answers.items()}, unclear)


async def _for_a_game(turn: Turn) -> Turn:
    seat, settings = turn.seat, turn.seat["settings"]
    turn = replace(turn, view=as_heard(turn.view, seat["id"], len(turn.names)))
    if seat["player"] != "model" or not turn.answering.explain or "action" in settings.get("modules", ()):
        return turn
    # Only the action module can both score a move and explain it. A legal move matters more.
    bare = replace(turn, answering=replace(turn.answering, explain=False))
    return bare if await is_scored(bare, completion=settings.get("style") == "completion") else turn


def _by_bot(rules: type[Rules], turn: Turn) -> Answer:
    name, key = turn.seat["settings"]["bot"], turn.caller.key
    if name not in bots_of(rules):
        raise StudyError(no_such_bot(name, turn.seat["group"], rules))
    rng = rng_from(turn.caller.seed, key)
    value = ask_bot(rules, name, key.seat, EventPlace(key.step, key.loop), turn.view, turn.question, rng)
    return Answer([attempt_of(turn, Reading("valid", value), None, "bot")])


def _stand_in(move: Ask, turn: Turn, answer: Answer) -> Any:
    question = turn.question
    if isinstance(question, Text) or (move.fallback == "skip" and not question.allows("skip")):
        return SKIP
    if move.fallback != "random" or question.allows("random"):
        return move.fallback
    drawn = at_random(turn, answer)
    return (
        list(dict.fromkeys([*answer.named, *drawn]))[: question.count]
        if isinstance(question, Pick)
        else drawn
    )
