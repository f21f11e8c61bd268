"""Gets the seats' private bids for the next turn of talk."""

from dataclasses import replace

from aschlab.agents.turn import Seat
from aschlab.core.concurrency import all_of
from aschlab.core.events import make_event
from aschlab.games.moves import Ask
from aschlab.graphs.node import Node
from aschlab.graphs.players import answer_turn
from aschlab.graphs.turns import settle, turn_for


async def bids(node: Node, ask: Ask) -> dict[str, int]:
    """A seat whose words are fixed beforehand cannot bid, so its bid is drawn by lot."""
    seats = [node.state["seats"][seat] for seat in ask.seats]
    drawn = {
        seat["id"]: node.rng("bid", seat["id"]).randint(1, 4)
        for seat in seats
        if seat["player"] in ("script", "recorded")
    }
    turns = []
    for seat in (_plain(seat) for seat in seats if seat["id"] not in drawn):
        turn = turn_for(node, ask, seat)
        shown = make_event(node.place, "ask", turn.text, [seat["id"]])
        answering = replace(turn.answering, may_use_reader=False, tools=None)
        turns.append(replace(turn, view=[*turn.view, *filter(None, [shown])], mind={}, answering=answering))
    if room := node.services.room:
        room.follow(node)
    given = await all_of(answer_turn(node, turn, ask) for turn in turns)
    for turn, answer in zip(turns, given, strict=True):
        drawn[turn.seat["id"]] = settle(node, ask, turn, replace(answer, mind=None)).value or 0
    return {seat: drawn[seat] for seat in ask.seats}


def _plain(seat: Seat) -> Seat:
    """An agent's or a team's model by itself, which drops its oldest events if it has to."""
    if not seat["model"]:
        return seat
    kept = {name: one for name, one in seat["settings"].items() if name in ("view", "style")}
    return seat | {"player": "model", "settings": kept | {"overflow": "forget"}}
