"""What a series needs of a game, and how rules in Python and in YAML each give it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from aschlab.core.errors import Mistake, StudyError
from aschlab.core.templates import as_text
from aschlab.games import phases
from aschlab.games.moves import Tell
from aschlab.games.rules import END, State
from aschlab.graphs.context import CompiledStudy
from aschlab.graphs.game_spec import GameSpec, rules_class, with_options
from aschlab.graphs.node import Node
from aschlab.graphs.steps import GoStep, walk
from aschlab.graphs.written_game import MOST_ROUNDS, WrittenGame


class Game(ABC):
    """`node.state["table"]["options"]` has the options as this trial sets them."""

    phases: Mapping[str, Sequence[str]]
    """Each phase with those that may follow it."""
    counts_from = 1

    def deal(self, node: Node, cast: list[str]) -> list[str]:
        return node.rng().sample(cast, len(cast))

    @abstractmethod
    def options(self, node: Node) -> dict[str, Any]: ...

    @abstractmethod
    def cast(self, node: Node) -> list[str]:
        """The roles to deal. With none, the study's own seats play."""

    @abstractmethod
    def side_of(self, role: str) -> str: ...

    @abstractmethod
    def strategy(self, node: Node, role: str) -> str: ...

    @abstractmethod
    def briefing(self, node: Node, state: State) -> Iterable[Tell]: ...

    @abstractmethod
    def ending(self, node: Node, state: State) -> tuple[Iterable[Tell], dict[str, Any]]:
        """What the players are told, and the game's record."""


def game_of(study: CompiledStudy) -> Game:
    return InPython(study) if isinstance(study.game, GameSpec) else InYaml(study.game)


class InPython(Game):
    def __init__(self, study: CompiledStudy) -> None:
        self._class = rules_class(study)
        self.phases, self.counts_from = self._class.phases, self._class.counts_from

    def deal(self, node: Node, cast: list[str]) -> list[str]:
        return list(self.rules(node).deal(cast, node.rng()))

    def rules(self, node: Node) -> Any:
        return with_options(self._class, node.state["table"]["options"])

    def options(self, node: Node) -> dict[str, Any]:
        options: dict[str, Any] = node.render(node.study.game.model_extra, ("game",))
        return options

    def cast(self, node: Node) -> list[str]:
        return phases.cast_of(self.rules(node))

    def side_of(self, role: str) -> str:
        return self._class.roles_by_name[role].side

    def strategy(self, node: Node, role: str) -> str:
        return str(self.rules(node).strategies.get(role, self._class.roles_by_name[role].strategy))

    def briefing(self, node: Node, state: State) -> Iterable[Tell]:
        return phases.briefing(self.rules(node), state)

    def ending(self, node: Node, state: State) -> tuple[Iterable[Tell], dict[str, Any]]:
        rules = self.rules(node)
        return [phases.ending(rules, state)], phases.record_of(rules, state)


class InYaml(Game):
    def __init__(self, spec: WrittenGame) -> None:
        self.spec, names = spec, list(spec.phases)
        self.phases = {}
        for name, following in zip(names, [*names[1:], names[0]], strict=True):
            jumps = [step.go for _, step in walk(spec.phases[name]) if isinstance(step, GoStep)]
            known = jumps if set(jumps) <= set(names) else names  # a template may name any
            self.phases[name] = list(dict.fromkeys([following, *known, END]))

    def options(self, node: Node) -> dict[str, Any]:
        """What the study sets under `game`, else its factor or value of the same name, else the default."""
        options, given, chosen = dict[str, Any](), node.given, self.spec.model_extra or {}
        for name, default in self.spec.options.items():
            if name in chosen:
                options[name] = node.render(chosen[name], ("game", name))
            elif name in (*node.state["trial"]["levels"], *node.study.values):
                options[name] = given[name]
            else:
                options[name] = node.render(default, ("game", "options", name), **options)
        return options

    def cast(self, node: Node) -> list[str]:
        cast: list[str] = []
        for name, role in self.spec.roles.items():
            cast += [name] * _whole(node, role.count, ("game", "roles", name, "count"), 0)
        if self.spec.roles and not cast:
            raise StudyError(Mistake("No role is dealt.", ("game", "roles")))
        return cast

    def rounds(self, node: Node) -> int:
        return _whole(node, self.spec.rounds, ("game", "rounds"), 1)

    def side_of(self, role: str) -> str:
        return self.spec.sides.get(role, role)

    def strategy(self, node: Node, role: str) -> str:
        written = self.spec.roles[role].strategy if self.spec.roles else ""
        return as_text(node.render(written, ("game", "roles", role, "strategy")))

    def briefing(self, node: Node, state: State) -> Iterable[Tell]:
        yield Tell(node.texts_for(state.seats, self.spec.rulebook, ("game", "rulebook")))
        for seat, name in state.roles.items() if self.spec.roles else ():
            role, side = self.spec.roles[name], state.sides[seat]
            goal = node.text(role.goal, ("game", "roles", name, "goal"), [seat], seat=seat)
            card = node.prompts.render("game_role", name=state.names[seat], role=name, side=side, goal=goal)
            yield Tell(card, [seat], {"role": name, "side": side})
            known = [
                one
                for one in state.seats
                if one != seat and {state.roles[one], state.sides[one]} & {*role.knows}
            ]
            if known:
                sides = {self.side_of(one) for one in role.knows}
                about = {
                    "known": ", ".join(state.names[one] for one in known),
                    "side": sides.pop() if len(sides) == 1 else "",
                }
                yield Tell(node.prompts.render("game_knows", **about), [seat], {"known": known})

    def ending(self, node: Node, state: State) -> tuple[Iterable[Tell], dict[str, Any]]:
        spec, record = self.spec, phases.outcome_of(state)
        roles = {state.names[seat]: role for seat, role in state.roles.items() if spec.roles}
        told = [
            Tell(
                node.prompts.render(
                    "game_over", winner=state.winner, roles=roles, has_winners=bool(spec.wins)
                )
            )
        ]
        if spec.score is not None:
            record["scores"] = {seat: _score(node, spec.score, seat, state) for seat in state.seats}
            told.append(
                Tell(
                    {
                        seat: node.prompts.render("game_score", score=one)
                        for seat, one in record["scores"].items()
                        if one is not None
                    }
                )
            )
        return told, record


def _whole(node: Node, written: Any, key: tuple[str, ...], least: int) -> int:
    if type(value := node.render(written, key)) is not int or not least <= value <= MOST_ROUNDS:
        raise StudyError(
            Mistake(f"Expected a whole number from {least} to {MOST_ROUNDS:,}, but got {value!r}.", key)
        )
    return value


def _score(node: Node, written: Any, seat: str, state: State) -> Any:
    ending = {"winner": state.winner, "round": state.round, "game": node.place.game}
    score = node.measure(written, ("game", "score"), apart=seat, seat=seat, **ending)
    if not isinstance(score, int | float | None):
        raise StudyError(Mistake(f"A score is a number, but this gave {score!r}.", ("game", "score")))
    return int(score) if isinstance(score, bool) else score
