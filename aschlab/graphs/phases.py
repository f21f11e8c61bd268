"""Compiles a series: one node for each phase of its game, between a node that deals and one that learns.

`state["table"]` holds `game` (1..N), `series`, `read`, the rules' `options`, the game's own `state`, how many
`phases` it has run, the `next` node, each role's `lessons`, and the roles whose fallbacks went `unnoticed`.
"""

from collections.abc import Awaitable, Callable
from copy import deepcopy
from functools import partial
from typing import Any

from aschlab.core.errors import TrialError
from aschlab.core.events import EventPlace
from aschlab.games.phases import run_phase
from aschlab.games.rules import END, Counts, State, tally
from aschlab.graphs import written_phases
from aschlab.graphs.context import CompiledStudy
from aschlab.graphs.dealing import seat_game
from aschlab.graphs.driver import TrialTable
from aschlab.graphs.games import Game, InPython, InYaml, game_of
from aschlab.graphs.node import Node
from aschlab.graphs.node_functions import Builder, make_node, router
from aschlab.graphs.players import agent_graph
from aschlab.graphs.series import first_lessons, next_lessons
from aschlab.graphs.state import DEAL, LEARN, TrialState


def add_game(builder: Builder, study: CompiledStudy, then: str) -> str:
    """Add the game's nodes, which lead to the node `then`, and give the name of the first."""
    game, choose = game_of(study), router(_next_node)
    first = next(iter(game.phases))
    builder.add_node(DEAL, make_node(study, DEAL, partial(_or_end_series, partial(_deal, game))))
    builder.add_conditional_edges(DEAL, choose, {first: first, END: LEARN})
    for phase, following in game.phases.items():
        if isinstance(game, InYaml):
            work, draws = written_phases.compile_phase(study, game, phase)
        elif isinstance(game, InPython):
            work, draws = partial(_play, game), agent_graph(study)
        builder.add_node(phase, make_node(study, phase, partial(_or_end_series, work), draws=draws))
        builder.add_conditional_edges(phase, choose, {name: name for name in following} | {END: LEARN})
    builder.add_node(LEARN, make_node(study, LEARN, partial(_or_end_series, partial(_finish, game))))
    builder.add_conditional_edges(LEARN, choose, {DEAL: DEAL, END: then})
    return DEAL


def _next_node(state: TrialState) -> str:
    return END if state["status"] == "invalid" or state["leaving"] else str(state["table"]["next"])


async def _or_end_series(work: Callable[[Node], Awaitable[None]], node: Node) -> None:
    """Do a node's work. A failure ends the series, and makes it invalid only if no game was finished."""
    if node.state["error"] or node.state["leaving"]:
        return
    try:
        await work(node)
    except TrialError as error:
        if not (games := len(node.state["games"])):
            raise
        table = node.state["table"]
        problem = f"The series ended after {games} of its {table['series']} games. {error}"
        node.change(error=problem, table=table | {"next": END}, out=table["before"]["out"])


async def _deal(game: Game, node: Node) -> None:
    table = node.state["table"]
    before = table.get("before") or {"names": list(node.state["values"]), "out": node.state["out"]}
    number = table["game"] + 1
    start = {"game": number, "phases": 0, "unnoticed": [], "next": next(iter(game.phases)), "before": before}
    node.change(table=table | start, forgot=node.state["forgot"] if number == 1 else {})
    if isinstance(game, InYaml):
        written_phases.begin_game(node, game)
    state = seat_game(node, game, number)
    lessons = table["lessons"] | await first_lessons(node, game, state, table["lessons"])
    for news in game.briefing(node, state):
        TrialTable(node).tell(node.place, news)
    minds = {
        seat: {"role": role, "side": state.sides[seat], **lessons[role]} for seat, role in state.roles.items()
    }
    node.change(minds=minds, table=node.state["table"] | {"lessons": lessons})


async def _play(game: InPython, node: Node) -> None:
    state, table = _resume(node)
    driver, results, node.rules_state = TrialTable(node), list[Any](), state

    async def carry_out(place: EventPlace, move: Any) -> Any:
        results.append(await driver.carry_out(place, move))
        return results[-1]

    following = await run_phase(game.rules(node), state, node.place, node.rng(), carry_out, table["read"])
    unnoticed = {state.roles[seat] for answers in results if answers for seat in answers.unnoticed}
    unnoticed.update(table["unnoticed"])
    node.change(table=table | {"state": vars(state), "next": following, "unnoticed": sorted(unnoticed)})


async def _finish(game: Game, node: Node) -> None:
    state, table = _resume(node)
    told, record = game.ending(node, state)
    for news in told:
        TrialTable(node).tell(node.place, news)
    record |= {
        "game": table["game"],
        "players": {seat: node.state["seats"][seat]["group"] for seat in state.seats},
        "unnoticed": table["unnoticed"],
        "counts": record["counts"] | _answer_counts(node, state),
    }
    if isinstance(game, InYaml):
        record = written_phases.with_what_happened(node, record)
    node.change(games=[*node.state["games"], record], out=table["before"]["out"])
    lessons = table["lessons"] | await next_lessons(node, game, state, table["lessons"])
    node.change(table=table | {"lessons": lessons, "next": DEAL if table["game"] < table["series"] else END})


def _resume(node: Node) -> tuple[State, dict[str, Any]]:
    """Rebuild the game's state. The rules get a copy, since a checkpoint may hold the original."""
    table = node.state["table"] | {"phases": node.state["table"]["phases"] + 1}
    state = State(**deepcopy(table["state"]))
    node.place = EventPlace(node.place.step, (table["game"], table["phases"], 0), state.round, table["game"])
    return state, table


def _answer_counts(node: Node, state: State) -> Counts:
    """Count valid replies, retries included, and the asks that ended in a fallback."""
    rows = [row for row in node.state["answers"] if row.get("game") == node.place.game and row["seat"]]
    last = {(row["step"], row["seat"], *row["loop"]): row for row in rows}.values()
    replies = [row for row in rows if row["status"] != "fallback"]
    return {
        "valid": tally((state.roles[row["seat"]], row["status"] == "valid") for row in replies),
        "fallback": tally((state.roles[row["seat"]], row["status"] == "fallback") for row in last),
    }
