"""Carries out moves in a trial: with its seats' players, on its state and through its journal."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from aschlab.agents.turn import Answer, Seat
from aschlab.core.actions import Actions
from aschlab.core.concurrency import all_of
from aschlab.core.events import Event, EventPlace, make_event
from aschlab.core.questions import Pick
from aschlab.games.driver import Given, Table, audiences_of
from aschlab.games.moves import Answers, Ask
from aschlab.graphs.acting import play_action
from aschlab.graphs.bids import bids
from aschlab.graphs.moves import (
    Assign,
    At,
    Bid,
    Change,
    EndPass,
    Judge,
    Record,
    Rewire,
    Say,
    Split,
    StartLoop,
)
from aschlab.graphs.node import Node, doubt_about
from aschlab.graphs.players import answer_turn
from aschlab.graphs.split import Subgraph, play_groups
from aschlab.graphs.state import Actor, Loop, Rewiring, ScoredAnswer
from aschlab.graphs.turns import require_value, settle, turn_for


class TrialTable(Table):
    """The table of one node. `subgraph` plays the inner steps of a `Split`, or those of an action."""

    def __init__(self, node: Node, subgraph: Subgraph | None = None) -> None:
        self._node, self._subgraph = node, subgraph
        self._given: dict[str, Answer] = {}  # to the present ask

    async def carry_out(self, place: EventPlace, move: Any) -> Any:
        node, state = self._node, self._node.state
        node.place = place
        match move:
            case Judge():
                answer = await judge(node, move)
                if move.ask.save is not None:
                    node.save(move.ask.save, {"": answer} if answer else {}, [""])
            case Say():
                self._say(place, move)
            case Assign(values, doubts):
                node.assign(values, doubts=doubts)
            case Record(rows):
                node.change(recorded=rows)
            case Change({"out": _}) if (short := node.services.short_loops) and short.ignores_until:
                pass  # the most calls are made if nobody leaves
            case Change(changes):
                node.change(**changes)
            case At(own, inner):
                result, node.place = await self.carry_out(own, inner), place
                return result
            case Bid(ask):
                return await bids(node, ask)
            case Rewire(neighbors):
                before = Rewiring(after=len(state["saved"]), round=place.round, neighbors=state["neighbors"])
                node.change(neighbors=neighbors, rewired=[before])
            case Split() if self._subgraph:
                await play_groups(node, move, self._subgraph)
            case StartLoop(name, passes) if passes:
                node.change(
                    loops=[*state["loops"], Loop(step=place.step, name=name, elements=passes, index=0)]
                )
            case StartLoop():
                pass
            case EndPass(until):
                *outer, loop = state["loops"]
                short = node.services.short_loops
                holds = until is not None and not (short and short.ignores_until) and until()
                ends = loop["index"] + 1 == len(loop["elements"])
                ends = ends or (short.ends(node, holds) if short and until else holds)
                node.change(loops=outer if ends else [*outer, loop | {"index": loop["index"] + 1}])
            case _:
                return await super().carry_out(place, move)
        return None

    def present(self) -> Iterable[str]:
        return self._node.present

    def neighbors(self, seat: str) -> Sequence[str]:
        return self._node.group or self._node.state["neighbors"].get(seat, [])

    def add(self, event: Event) -> None:
        node, speaker = self._node, event["speaker"]
        written = speaker is None or node.state["seats"][speaker]["player"] == "script"
        if written and "_" in event["text"] and node.is_read(event["audience"]):
            event["text"] = node.by_name(event["text"])
        node.change(events=[event])

    def _say(self, place: EventPlace, said: Say) -> None:
        """A speaker knows its own words. One who acted has them in view already, as its answer."""
        speaker, actor = said.speaker, self._node.actor
        for (text, images), listeners in audiences_of(said.texts, said.images).items():
            audience = listeners if speaker in said.texts else [speaker, *listeners]
            if event := make_event(place, "tell", text, audience, speaker, images=images):
                self.add(event | {"acted": True} if actor and actor["seat"] == speaker else event)

    async def follow_up(self, ask: Ask, given: Given) -> None:
        if isinstance(given.question, Actions) and self._subgraph:
            actor = Actor(seat=given.seat, value=given.value, doubt=doubt_about(self._given[given.seat]))
            await play_action(self._node, self._subgraph, list(ask.seats), actor)

    def rotation(self) -> random.Random:
        return self._node.rng("rotation")

    async def ask(self, place: EventPlace, ask: Ask) -> Answers:
        node, self._given = self._node, {}
        answers = await super().ask(place, ask)
        if self._subgraph:  # an earlier seat's action may have left some unasked
            ask = replace(ask, seats=list(self._given))
            answers = Answers(answers, [seat for seat in answers.fallbacks if seat in self._given])
        if ask.save is not None:
            node.save(ask.save, {seat: self._given[seat] for seat in answers}, ask.seats)
            if place.step == node.study.last_step and ask.seats and ask.seats[-1] in answers:
                self._keep_probabilities(ask, ask.save)
        return answers

    async def answers(self, place: EventPlace, ask: Ask, seats: Sequence[str]) -> Iterable[Given]:
        node, room = self._node, self._node.services.room
        if self._subgraph:
            seats = [] if node.state["leaving"] else node.still_in(list(seats))
        turns = [turn_for(node, ask, node.state["seats"][seat], self.is_private(ask, seat)) for seat in seats]
        if room:
            room.follow(node)
        given = await all_of(answer_turn(node, turn, ask) for turn in turns)
        if room:
            await room.pace(node, turns, given)
        settled = [settle(node, ask, turn, answer) for turn, answer in zip(turns, given, strict=True)]
        self._given.update(zip(seats, settled, strict=True))
        return (  # one by one, so that those before an invalid answer are still heard
            Given(turn.seat["id"], turn.question, answer.value, answer.reason, answer.status == "fallback")
            for turn, answer in zip(turns, settled, strict=True)
            if require_value(turn, answer)
        )

    def _keep_probabilities(self, ask: Ask, name: str) -> None:
        """Keep those of a trial's last answer, so that measures can average over its options."""
        node, (*earlier, last) = self._node, ask.seats
        question = ask.question_for(last)
        attempt, several = (
            self._given[last].attempts[-1],
            isinstance(question, Actions) or (isinstance(question, Pick) and question.count > 1),
        )
        if (
            "probabilities" not in attempt
            or several
            or any(node.state["seats"][one]["model"] for one in earlier)
        ):
            return
        values = [[one] if isinstance(attempt["value"], list) else one for one in attempt["options"]]
        texts = list(map(question.shown(node.seat_names, 0).say, values))
        scored = ScoredAnswer(
            name=name, seat=last, values=values, texts=texts, probabilities=attempt["probabilities"]
        )
        node.change(lottery=scored)


async def judge(node: Node, move: Judge) -> Answer | None:
    """Get a judge's answer. None if it was skipped."""
    ask, place, settings = move.ask, node.place, {"style": move.style}
    seat = Seat(id="", group="", name="", player="judge", model=move.model, profile="", settings=settings)
    shown = Event(
        kind="ask",
        speaker=None,
        audience=[""],
        text=ask.text_for(""),
        step=place.step,
        loop=list(place.loop),
        round=0,
    )
    turn = replace(turn_for(node, ask, seat), view=[shown], caller=node.caller(module="judge"))
    answer = settle(node, ask, turn, await answer_turn(node, turn, ask))
    return answer if require_value(turn, answer) else None
