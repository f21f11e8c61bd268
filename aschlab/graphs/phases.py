"""Compiles a game: one node for each phase, between a node that deals and one that learns.

`state["table"]` holds `game` (1..N), `series`, `read`, the rules' `options`, the game's own `state`, how many
`phases` it has run, the `next` node, each role's `lessons`, and the roles whose fallbacks went `unnoticed`.
"""

from collections.abc import Awaitable, Callable
from copy import deepcopy
from functools import partial
from typing import Any

from aschlab.core.errors import TrialError
from aschlab.core.events import EventPlace
from aschlab.games.phases import briefing, deal, ending, record_of, run_phase
from aschlab.games.rules import END, Counts, Rules, State, tally
from aschlab.graphs.context import CompiledStudy
from aschlab.graphs.driver import TrialTable
from aschlab.graphs.game_spec import DEAL, LEARN, GameSpec, group_for, rules_class, with_options
from aschlab.graphs.node import Node
from aschlab.graphs.node_functions import Builder, make_node, router
from aschlab.graphs.players import agent_graph
from aschlab.graphs.seating import make_seat, note_choosers
from aschlab.graphs.series import first_lessons, next_lessons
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
    work: Callable[[type[Rules], Node], Awaitable[None]], rules: type[Rules], node: Node
) -> None:
    """Do a node's work. A failure ends the series, and makes it invalid only if no game was finished."""
    if node.state["error"]:
        return
    try:
        await work(rules, node)
    except TrialError as error:
        if not (games := len(node.state["games"])):
            raise
        game_state = node.state["table"]
        problem = f"The series ended after {games} of its {game_state['series']} games. {error}"
        node.change(error=problem, table=game_state | {"next": END})


async def _deal(rules_type: type[Rules], node: Node) -> None:
    game_state = node.state["table"] or _first_game_state(node)
    rules, study = with_options(rules_type, game_state["options"]), node.study
    game_state = game_state | {
        "game": game_state["game"] + 1,
        "phases": 0,
        "unnoticed": [],
        "next": next(iter(rules.phases)),
    }
    _place(node, game_state, 0)
    state = deal(rules, node.rng())
    players = {seat: group_for(study, rules, role) for seat, role in state.roles.items()}
    node.change(groups={group: [seat for seat in players if players[seat] == group] for group in study.seats})
    node.change(names=state.names)
    node.change(neighbors=neighbors_in(node.render(study.topology, ("topology",)), state.seats, node))
    node.change(
        seats={
            seat: make_seat(node, seat, group, state.names, role=state.roles[seat])
            for seat, group in players.items()
        }
    )
    note_choosers(node)
    lessons = game_state["lessons"] | await first_lessons(node, rules, state, game_state["lessons"])
    minds = {
        seat: {"role": role, "side": state.sides[seat], **lessons[role]} for seat, role in state.roles.items()
    }
    for news in briefing(rules, state):
        TrialTable(node).tell(node.place, news)
    node.change(minds=minds, table=game_state | {"state": vars(state), "lessons": lessons})


def _first_game_state(node: Node) -> dict[str, Any]:
    game = with_options(GameSpec, node.render(node.study.game.model_dump(), ("game",)))
    series = 1 if node.services.dry_run else game.series
    return {"game": 0, "series": series, "read": game.read, "options": game.model_extra, "lessons": {}}


async def _play(rules_type: type[Rules], node: Node) -> None:
    rules, state, game_state = _resume(rules_type, node)
    table, results = TrialTable(node), list[Any]()

    async def carry_out(place: EventPlace, move: Any) -> Any:
        results.append(await table.carry_out(place, move))
        return results[-1]

    following = await run_phase(rules, state, node.place, node.rng(), carry_out, game_state["read"])
    unnoticed = {state.roles[seat] for answers in results if answers for seat in answers.unnoticed}
    unnoticed.update(game_state["unnoticed"])
    node.change(table=game_state | {"state": vars(state), "next": following, "unnoticed": sorted(unnoticed)})


async def _finish(rules_type: type[Rules], node: Node) -> None:
    rules, state, game_state = _resume(rules_type, node)
    TrialTable(node).tell(node.place, ending(rules, state))
    record = record_of(rules, state)
    record |= {
        "game": game_state["game"],
        "players": {seat: node.state["seats"][seat]["group"] for seat in state.seats},
        "unnoticed": game_state["unnoticed"],
        "counts": record["counts"] | _answer_counts(node, state),
    }
    node.change(games=[*node.state["games"], record])
    lessons = game_state["lessons"] | await next_lessons(node, rules, state, game_state["lessons"])
    node.change(
        table=game_state
        | {"lessons": lessons, "next": DEAL if game_state["game"] < game_state["series"] else END}
    )


def _resume(rules_type: type[Rules], node: Node) -> tuple[Rules, State, dict[str, Any]]:
    """Rebuild the rules and their state. They get a copy, since a checkpoint may hold the original."""
    game_state = node.state["table"] | {"phases": node.state["table"]["phases"] + 1}
    state = State(**deepcopy(game_state["state"]))
    _place(node, game_state, state.round)
    return with_options(rules_type, game_state["options"]), state, game_state


def _place(node: Node, game_state: dict[str, Any], round_: int) -> None:
    node.place = EventPlace(
        node.place.step, (game_state["game"], game_state["phases"], 0), round_, game_state["game"]
    )


def _answer_counts(node: Node, state: State) -> Counts:
    """Count valid replies, retries included, and the asks that ended in a fallback."""
    rows = [row for row in node.state["answers"] if row.get("game") == node.place.game]
    last = {(row["seat"], *row["loop"]): row for row in rows}.values()
    replies = [row for row in rows if row["status"] != "fallback"]
    return {
        "valid": tally((state.roles[row["seat"]], row["status"] == "valid") for row in replies),
        "fallback": tally((state.roles[row["seat"]], row["status"] == "fallback") for row in last),
    }
