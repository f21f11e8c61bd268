"""Plays the phases of a game in YAML. Each is one node, whose steps run as a subgraph."""

from functools import partial
from typing import Any

from aschlab.core.errors import Mistake, StudyError, TrialError
from aschlab.games.rules import END
from aschlab.graphs.context import CompiledStudy
from aschlab.graphs.games import InYaml
from aschlab.graphs.node import Node
from aschlab.graphs.node_functions import Work
from aschlab.graphs.split import Subgraph
from aschlab.graphs.state import APPENDED, GAME, ROUND, Loop
from aschlab.graphs.steps import subgraph_of
from aschlab.graphs.winning import winner

MOST_PHASES = 100
"""In one round. More are taken for a loop of `go` that never ends."""

_ROUNDS_FOR_A_CEILING = 2
_LEFT_AS_IT_WAS = ("loops", "leaving", "status", "error", "cause")


def compile_phase(study: CompiledStudy, game: InYaml, phase: str) -> tuple[Work, Any]:
    """The node's work, and the subgraph to draw inside it."""
    running, drawn = subgraph_of(study, game.spec.phases[phase], ("game", "phases", phase), phase)
    return partial(_play, game, phase, running), drawn


def begin_game(node: Node, game: InYaml) -> None:
    """Take back what the last game set. Names from the steps before the series carry over."""
    table = node.state["table"]
    node.unassign(node.state["values"].keys() - {*table["before"]["names"]})
    node.assign(table["options"])
    node.change(steps_taken=0)
    node.change(table=table | {"rounds": game.rounds(node), "visits": 0, "left": [], "round": 1})


async def _play(game: InYaml, phase: str, steps: Subgraph, node: Node) -> None:
    table = node.state["table"]
    round_, visit = table["round"], table["visits"] + 1
    if visit > MOST_PHASES:
        problem = f"Round {round_} played {MOST_PHASES} phases, which is the limit, and `go` still leads on."
        if node.dry_run:
            raise StudyError(Mistake(problem, (*table["went"], "go"), "Give it a `when` that ends the loop."))
        raise TrialError(problem)
    loops = [_loop(GAME, GAME, table["game"]), _loop(ROUND, ROUND, round_), _loop(phase, None, visit)]
    table = table | {
        "visits": visit,
        "phases": round_,
        "next": None,
        "state": table["state"] | {"round": round_},
    }
    start: Any = node.state | {"loops": loops, "table": table}
    end = await steps(start, node.services)
    node.change(**{key: end[key][len(start[key]) :] for key in APPENDED})
    node.change(
        **{
            key: one
            for key, one in end.items()
            if one is not start.get(key) and key not in (*APPENDED, *_LEFT_AS_IT_WAS)
        }
    )
    if end["status"] == "invalid":
        raise TrialError(end["error"], end["cause"])
    left = [[seat, round_, phase] for seat in end["out"][len(start["out"]) :]]
    table = end["table"] | {"left": [*table["left"], *left]}
    if (short := node.services.short_loops) and short.ignores_until:
        table |= {"next": END} if round_ > _ROUNDS_FOR_A_CEILING else {}
    elif short:
        short.ended_early = True
    if table["next"] != END and (
        side := winner(Node(node.study, node.services, end, f"game.phases.{phase}"))
    ):
        table |= {"next": END, "state": table["state"] | {"winner": side}}
    node.change(table=table if table["next"] else table | _after(list(game.phases), phase, table))


def _after(phases: list[str], phase: str, table: dict[str, Any]) -> dict[str, Any]:
    if phase != phases[-1]:
        return {"next": phases[phases.index(phase) + 1]}
    if table["round"] == table["rounds"]:
        return {"next": END}
    return {"next": phases[0], "round": table["round"] + 1, "visits": 0}


def _loop(step: str, name: str | None, number: int) -> Loop:
    return Loop(step=step, name=name, elements=list(range(1, number + 1)), index=number - 1)


def with_what_happened(node: Node, record: dict[str, Any]) -> dict[str, Any]:
    """Add the game's names as they stand at its end, who went out, and their tables for the report."""
    state: Any = node.state
    table = state["table"]
    own = [name for name in state["values"] if name not in node.study.values or name in table["options"]]
    gaps = {
        key: {name: one for name, one in state[key].items() if name in own} for key in ("skipped", "doubts")
    }
    names, roles = record["names"], record["roles"]
    tables = record["tables"] if node.study.is_dealt else []
    if left := [[names[seat], roles[seat], round_, phase] for seat, round_, phase in table["left"]]:
        tables = [*tables, {"title": "Out", "columns": ["Player", "Role", "Round", "Phase"], "rows": left}]
    if node.study.game.score is not None:
        scores = [[names[seat], roles[seat], score] for seat, score in record["scores"].items()]
        tables = [*tables, {"title": "Scores", "columns": ["Player", "Role", "Score"], "rows": scores}]
    at_the_end = {"values": {name: state["values"][name] for name in own}, **gaps}
    return record | {
        "most_rounds": table["rounds"],
        "tables": tables,
        "out": [seat for seat, *_ in table["left"]],
        "at_the_end": at_the_end,
    }
