"""Compiles a game: one node for each phase, between a node that deals and one that learns.

`state["table"]` holds `game` (1..N), `series`, `read`, the rules' `options`, the game's own `state`, how many
`phases` it has run, the `next` node and each role's `lessons`.
"""

from collections.abc import Awaitable, Callable
from copy import deepcopy
from functools import partial
from typing import Any

from aschlab.core.errors import TrialError
from aschlab.games.play import MOST_PHASES, briefing, deal, ending, record_of, run_phase, stuck
from aschlab.games.rules import END, Counts, Rules, State, Tell, tally
from aschlab.graphs.context import CompiledStudy
from aschlab.graphs.games.carry_over import first_lessons, next_lessons
from aschlab.graphs.games.moves import ask, tell
from aschlab.graphs.games.spec import DEAL, LEARN, GameSpec, group_for, rules_class, with_options
from aschlab.graphs.node_context import NodeContext
from aschlab.graphs.nodes import Builder, make_node, router
from aschlab.graphs.players import agent_graph
from aschlab.graphs.seating import make_seat
from aschlab.graphs.state import TrialState
from aschlab.graphs.topology import neighbors_in


def add_game(builder: Builder, study: CompiledStudy, then: str) -> str:
    """Add the game's nodes, which lead to the node `then`, and give the name of the first."""
    rules, choose = rules_class(study), router(_next_node)
    first = next(iter(rules.phases))
    builder.add_node(DEAL, make_node(study, DEAL, partial(_or_end_series, _deal, rules)))
    builder.add_conditional_edges(DEAL, choose, {first: first, END: LEARN})
    for phase, following in rules.phases.items():
        builder.add_node(
            phase, make_node(study, phase, partial(_or_end_series, _play, rules), draws=agent_graph(study))
        )
        builder.add_conditional_edges(phase, choose, {name: name for name in following} | {END: LEARN})
    builder.add_node(LEARN, make_node(study, LEARN, partial(_or_end_series, _finish, rules)))
    builder.add_conditional_edges(LEARN, choose, {DEAL: DEAL, END: then})
    return DEAL


def _next_node(state: TrialState) -> str:
    return END if state["status"] == "invalid" else str(state["table"]["next"])


async def _or_end_series(
    work: Callable[[type[Rules], NodeContext], Awaitable[None]], rules: type[Rules], node: NodeContext
) -> None:
    """Do a node's work. A failure ends the series, and makes it invalid only if no game was finished."""
    if node.state["error"]:
        return
    try:
        await work(rules, node)
    except TrialError as error:
        if not (games := len(node.state["games"])):
            raise
        table = node.state["table"]
        problem = f"The series ended after {games} of its {table['series']} games. {error}"
        node.change(error=problem, table=table | {"next": END})


async def _deal(rules_type: type[Rules], node: NodeContext) -> None:
    table = node.state["table"] or _new_table(node)
    rules, study = with_options(rules_type, table["options"]), node.study
    table = table | {"game": table["game"] + 1, "phases": 0, "next": next(iter(rules.phases))}
    _place(node, table, 0)
    state = deal(rules, node.rng())
    players = {seat: group_for(study, rules, role) for seat, role in state.roles.items()}
    node.change(groups={group: [seat for seat in players if players[seat] == group] for group in study.seats})
    node.change(neighbors=neighbors_in(node.render(study.topology, ("topology",)), state.seats, node))
    node.change(
        seats={
            seat: make_seat(node, seat, group, state.names, role=state.roles[seat])
            for seat, group in players.items()
        }
    )
    lessons = table["lessons"] | await first_lessons(node, rules, state, table["lessons"])
    minds = {
        seat: {"role": role, "side": state.sides[seat], **lessons[role]} for seat, role in state.roles.items()
    }
    for news in briefing(rules, state):
        tell(node, news)
    node.change(minds=minds, table=table | {"state": vars(state), "lessons": lessons})


def _new_table(node: NodeContext) -> dict[str, Any]:
    game = with_options(GameSpec, node.render(node.study.game.model_dump(), ("game",)))
    series = 1 if node.services.dry_run else game.series
    return {"game": 0, "series": series, "read": game.read, "options": game.model_extra, "lessons": {}}


async def _play(rules_type: type[Rules], node: NodeContext) -> None:
    rules, state, table = _resume(rules_type, node)
    if table["phases"] > MOST_PHASES:
        raise stuck(rules)
    phase = run_phase(rules, node.step, state, node.rng())
    answers: Any = None
    asks = 0
    while True:
        try:
            move = phase.send(answers)
        except StopIteration as stop:
            node.change(table=table | {"state": vars(state), "next": stop.value})
            return
        asks += not isinstance(move, Tell)
        _place(node, table, state.round, asks)
        if isinstance(move, Tell):
            tell(node, move)
        else:
            answers = await ask(node, move, rules_type, table["read"])


async def _finish(rules_type: type[Rules], node: NodeContext) -> None:
    rules, state, table = _resume(rules_type, node)
    tell(node, ending(rules, state))
    record = record_of(rules, state)
    record |= {
        "game": table["game"],
        "players": {seat: node.state["seats"][seat]["group"] for seat in state.seats},
        "counts": record["counts"] | _answer_counts(node, state),
    }
    node.change(games=[*node.state["games"], record])
    lessons = table["lessons"] | await next_lessons(node, rules, state, table["lessons"])
    node.change(table=table | {"lessons": lessons, "next": DEAL if table["game"] < table["series"] else END})


def _resume(rules_type: type[Rules], node: NodeContext) -> tuple[Rules, State, dict[str, Any]]:
    """Rebuild the rules and their state. They get a copy, since a checkpoint may hold the original."""
    table = node.state["table"] | {"phases": node.state["table"]["phases"] + 1}
    state = State(**deepcopy(table["state"]))
    _place(node, table, state.round)
    return with_options(rules_type, table["options"]), state, table


def _place(node: NodeContext, table: dict[str, Any], round_: int, asks: int = 0) -> None:
    node.game, node.round, node.loop = table["game"], round_, (table["game"], table["phases"], asks)


def _answer_counts(node: NodeContext, state: State) -> Counts:
    """Count valid replies, retries included, and the asks that ended in a fallback."""
    rows = [row for row in node.state["answers"] if row["loop"][:1] == [node.game]]
    last = {(row["seat"], *row["loop"]): row for row in rows}.values()
    replies = [row for row in rows if row["status"] != "fallback"]
    return {
        "valid": tally((state.roles[row["seat"]], row["status"] == "valid") for row in replies),
        "fallback": tally((state.roles[row["seat"]], row["status"] == "fallback") for row in last),
    }
