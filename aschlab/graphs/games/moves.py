"""Carries out what a phase yields: a Tell becomes an event, and an Ask is put to the seats' players."""

from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Any

from aschlab.agents.answering import attempt_of, is_scored
from aschlab.agents.modular.text import on_one_line
from aschlab.agents.turn import Answer, Manner, Read, Turn
from aschlab.core.answers import Reading
from aschlab.core.chance import rng_from
from aschlab.core.errors import InputError, StudyError
from aschlab.core.events import Event
from aschlab.core.questions import Options, Pick, Text
from aschlab.games.faults import blaming
from aschlab.games.play import bots_of
from aschlab.games.rules import Answers, Ask, Rules, Tell
from aschlab.graphs.ask import SKIP, Asking, at_random, put
from aschlab.graphs.games.spec import no_such_bot
from aschlab.graphs.node_context import NodeContext
from aschlab.graphs.players import player_for


def tell(node: NodeContext, news: Tell) -> None:
    node.event(
        "tell", news.text, node.state["seats"] if news.to is None else news.to, data=deepcopy(news.data)
    )


async def ask(node: NodeContext, move: Ask, rules: type[Rules], read: Read) -> Answers:
    question = move.question
    if move.fallback not in ("random", "skip") and not question.allows(move.fallback):
        raise InputError(f"The phase '{node.step}' has the fallback {move.fallback!r}, which is not legal.")
    if isinstance(question, Options):  # or a liking for the first option would decide a whole game
        question = question.shown({}, node.rng("rotation").randrange(len(question.options)))
    asking = Asking(
        texts=dict.fromkeys(move.seats, move.text),
        question=question,
        manner=Manner(read, move.retries, move.explain, cut=move.fallback == "random"),
        heard_by=None if move.heard_by is None else list(move.heard_by),
        together=move.together,
        fallback=partial(_stand_in, move),
        name=move.data.get("move", node.step),
        data=deepcopy(move.data),
    )
    answers = await put(node, asking, partial(_answer, node, rules))
    unclear = [seat for seat in move.seats if seat not in answers or answers[seat].status == "fallback"]
    return Answers({seat: answer.value for seat, answer in answers.items()}, unclear)


async def _answer(node: NodeContext, rules: type[Rules], turn: Turn) -> Answer:
    seat = turn.seat
    turn = replace(turn, view=[_as_heard(event, turn) for event in turn.view])
    if seat["player"] == "bot":
        return _by_bot(turn, rules)
    if (
        seat["player"] == "model"
        and turn.manner.explain
        and "action" not in seat["settings"].get("modules", ())
    ):
        # Only the action module can both score a move and explain it. A legal move matters more.
        bare = replace(turn, manner=replace(turn.manner, explain=False))
        turn = (
            bare if await is_scored(bare, completion=seat["settings"].get("style") == "completion") else turn
        )
    return await player_for(node)(turn)


def _as_heard(event: Event, turn: Turn) -> Event:
    """Who else was told or asked something in private could give a role away."""
    public = len(event["audience"]) == len(turn.names)
    return on_one_line(event if public else event | {"audience": [turn.seat["id"]]})


def _by_bot(turn: Turn, rules: type[Rules]) -> Answer:
    name, key = turn.seat["settings"]["bot"], turn.caller.key
    if name not in bots_of(rules):
        raise StudyError(no_such_bot(name, turn.seat["group"], rules))
    heard = sorted(turn.view, key=lambda event: event["kind"] == "ask" and event["loop"] == list(key.loop))
    with blaming(f"In the phase '{key.step}', the bot '{name}'"):
        value = bots_of(rules)[name](key.seat, heard, turn.question, rng_from(turn.caller.seed, key))
    if not turn.question.allows(value):
        raise InputError(f"The bot '{name}' answered {value!r} to '{turn.text}', which is not legal.")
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
