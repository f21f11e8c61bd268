"""What each role carries from one game of a series to the next."""

import asyncio
import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from aschlab.agents.modular.baseline import keep_experience
from aschlab.agents.modular.desk import Desk
from aschlab.agents.modular.learning import by_role, learn
from aschlab.agents.modular.spec import LearningSpec, agent_spec
from aschlab.core.concurrency import all_of
from aschlab.core.errors import Mistake, StudyError
from aschlab.games.moves import Ask
from aschlab.games.rules import State, has_won
from aschlab.graphs.games import Game
from aschlab.graphs.node import Node
from aschlab.graphs.players import is_agent
from aschlab.graphs.turns import turn_for
from aschlab.memory.strategies import KIND, Lesson, latest


async def first_lessons(node: Node, game: Game, state: State, known: Mapping[str, Any]) -> dict[str, Any]:
    """Give each role that has yet to play the game's own strategy, or the last one of a saved run."""
    lessons: dict[str, Any] = {}
    for group in node.study.seats:
        seats = [seat["id"] for seat in node.state["seats"].values() if seat["group"] == group]
        roles = sorted({state.roles[seat] for seat in seats} - known.keys())
        lessons |= {role: Lesson(strategy=game.strategy(node, role), digest="", version=0) for role in roles}
        learning = _learning(node, seats[0]) if roles else None
        if learning:
            _refuse_if_unread(node, group, seats[0])
        if learning and learning.start:
            lessons |= await _saved(node, group, learning.start, learning.series, roles)
    return lessons


def _refuse_if_unread(node: Node, group: str, seat: str) -> None:
    """Learning that no prompt shows would pass for learning that does not help."""
    spec, key = agent_spec(node.state["seats"][seat]["settings"]), ("seats", group, "learning")
    if (learning := spec.learns()) and learning.recall and "memory" not in spec.modules:
        raise StudyError(
            Mistake("Lessons are recalled by the memory module.", key, "Add it, or leave out `recall`.")
        )
    if (
        spec.agent == "modular"
        and not {"profile", "analysis", *spec.custom} & {*spec.modules}
        and not (learning and learning.recall)
    ):
        advice = (
            "Add the profile module, which shows the strategy, or analysis, which shows the notes on other "
            "roles; or turn `learning` off."
        )
        raise StudyError(Mistake("What this seat learns would reach none of its prompts.", key, advice))


def _run_folder(beside: list[Path], start: str) -> Path:
    places = [folder / os.path.expanduser(start) for folder in [*beside, Path.cwd()]]  # noqa: PTH111
    return next((place for place in places if place.is_dir()), places[0])


async def _saved(node: Node, group: str, start: str, series: str | None, roles: list[str]) -> dict[str, Any]:
    key, caller = ("seats", group, "learning"), node.caller(group, "learning")

    async def load() -> dict[str, Any]:
        run = await asyncio.to_thread(_run_folder, node.study.run_folders[group], start)
        return latest(await node.services.store.saved(str(run), {"kind": KIND}), roles, series, key)

    lessons = await caller.remember("recall", {"start": start, "series": series, "roles": roles}, load)
    if missing := [role for role in roles if role not in lessons]:
        caller.gateway.warn(f"{start} has no strategy for {', '.join(missing)}, so the game's own is used.")
    return lessons


async def next_lessons(node: Node, game: Game, state: State, lessons: Mapping[str, Any]) -> dict[str, Any]:
    """Have all roles learn at once. Seats with the same role share one lesson."""
    learners: dict[str, list[str]] = {}
    for seat, role in state.roles.items():
        if (learning := _learning(node, seat)) and not learning.frozen:
            learners.setdefault(role, []).append(seat)
    learned = await all_of(
        _learn(node, list(game.phases), state, seats, lessons[role]) for role, seats in learners.items()
    )
    return dict(zip(learners, learned, strict=True))


async def _learn(node: Node, phases: list[str], state: State, seats: list[str], lesson: Any) -> Any:
    game, desks = node.place.game or 0, []
    for seat in seats:
        turn = turn_for(node, Ask([seat], ""), node.state["seats"][seat])
        desks.append(Desk(turn, node.services.store, dict(turn.mind)))
    if desks[0].spec.agent == "baseline":
        won = has_won(state, seats[0])
        kept = await all_of(keep_experience(desk, game, won, state.round) for desk in desks)
        return lesson | {"experience": [*lesson.get("experience", ()), *(id_ for ids in kept for id_ in ids)]}
    roles = {state.names[seat]: role for seat, role in state.roles.items()}
    cell = ", ".join(f"{factor}={label}" for factor, label in node.state["trial"]["labels"].items())
    names_to_roles = partial(by_role, roles=roles, nouns=[*state.sides.values(), *phases])
    return await learn(desks[0], lesson, names_to_roles, {"game": game, "cell": cell})


def _learning(node: Node, seat: str) -> LearningSpec | None:
    taken = node.state["seats"][seat]
    return agent_spec(taken["settings"]).learns() if is_agent(taken) and not node.services.placebo else None
