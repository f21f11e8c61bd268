"""Plays one game by a script of moves, with no model and no run folder."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from aschlab.agents.turn import Turn
from aschlab.core.chance import rng_from
from aschlab.core.errors import InputError, StudyError, suggest
from aschlab.core.events import Event
from aschlab.core.journal import MemoryJournal
from aschlab.core.questions import Text
from aschlab.games import GAMES
from aschlab.games.bots import ask_bot, random_bot
from aschlab.games.moves import Ask
from aschlab.games.rules import Rules
from aschlab.graphs.scope import Scope
from aschlab.graphs.services import RunServices
from aschlab.models.backends.random import RandomBackend
from aschlab.models.gateway.gateway import ModelGateway
from aschlab.runner.event_loop import run_apart
from aschlab.runner.sampling import UnorderedStore
from aschlab.runner.trials import TrialPlayer
from aschlab.study.bundled import find_study
from aschlab.study.design import Slot
from aschlab.study.document import from_file
from aschlab.study.loading import load_blueprint, source_from

Moves = Mapping[str, Any] | Sequence[Any] | Callable[[str, str | None, Any], Any]


def play(
    game: str | Path | Mapping[str, Any] | Rules,
    seed: int = 0,
    bots: Mapping[str, str] | None = None,
    *,
    moves: Moves = (),
    roles: Sequence[str] | None = None,
    **options: Any,
) -> tuple[dict[str, Any], list[Event]]:
    """Play one game, and give its record and its events. An illegal or unused move raises `InputError`.

    Args:
        game: A YAML file or a mapping that is a game or a study with one, a bundled name, or Python rules.
        seed: Decides the deal and every move that is not scripted.
        bots: A role or side -> the Python rules' bot that makes its unscripted moves. Default: random ones.
        moves: Lists of answers, by an ask's `save`, a seat or a role. One list holds all typed answers in the
            order asked, and a function gets the seat, the `save` and the question. None is a random move.
        roles: The roles of player_1, player_2 and so on, in place of a deal by lot.
        options: The game's options.
    """
    settings = {"seed": seed, "game.series": 1} | {f"game.{name}": one for name, one in options.items()}
    blueprint = load_blueprint(source_from(_as_study(game), None, settings))
    trials, script = TrialPlayer(blueprint), _Script(moves, roles, bots or {})
    slot = Slot(blueprint.design.cells[0], next(iter(blueprint.design.items)), 1)

    async def played() -> Any:
        gateway = ModelGateway(open_backend=lambda _: RandomBackend())  # for judges
        services = RunServices(gateway, MemoryJournal(), UnorderedStore(), moves=script, placebo="lot")
        try:
            return await trials.steps_of(slot, services)
        except StudyError as error:
            raise blueprint.document.located(*error.mistakes) from None
        finally:
            await gateway.close()

    outcome = run_apart(played())
    if not outcome.record["games"]:
        raise InputError(outcome.error or "The steps ended before the game.")
    if unused := {name: list(left) for name, left in script.left.items() if left}:
        raise InputError(f"The game ended before these moves were made: {unused}.")
    return outcome.record["games"][0], outcome.record["events"]


def _as_study(game: Any) -> Any:
    if isinstance(game, Rules):
        game = {"rules": type(game), **game.model_dump(exclude_unset=True)}
    elif not isinstance(game, Mapping):
        if game in GAMES or ":" in Path(game).name:
            game = {"rules": game}
        elif "game" in from_file(path := find_study(game)).data:
            return path
        else:
            game = {"rules": str(path)}
    return game if "game" in game else {"game": game, "seats": {"players": {"bot": "random"}}}


class _Script:
    def __init__(self, moves: Moves, roles: Sequence[str] | None, bots: Mapping[str, str]) -> None:
        self._function, self._roles, self._bots = moves if callable(moves) else None, roles, bots
        listed = {} if callable(moves) else moves if isinstance(moves, Mapping) else {"": moves}
        self.left = {
            name: deque(own if isinstance(own, list | tuple) else [own]) for name, own in listed.items()
        }

    def deal(self, cast: list[str]) -> list[str] | None:
        if self._roles is not None and sorted(self._roles) != sorted(cast):
            raise InputError(f"`roles` must hold the game's own in some order: {', '.join(cast)}.")
        return None if self._roles is None else list(self._roles)

    def answer(self, scope: Scope, turn: Turn, ask: Ask) -> Any:
        seat, question, name = turn.seat["id"], turn.question, ask.name or ask.save
        own = [scope.dealt[kind].get(seat) for kind in ("roles", "sides")]
        is_a_move = not isinstance(question, Text) and name != "bid"
        lists = (
            self.left.get(key) for key in (name, *([seat, *own, ""] if is_a_move else [])) if key is not None
        )
        left = next(filter(None, lists), None)
        value = self._function(seat, name, question) if self._function else left.popleft() if left else None
        if value is None:
            bot = next((self._bots[key] for key in own if key in self._bots), "random")
            known = {"random": random_bot, **ask.conventions.bots}
            if bot not in known:
                raise InputError(f"This game has no bot '{bot}'. {suggest(bot, known)}")
            rng = rng_from(turn.caller.seed, turn.caller.key)
            return ask_bot(known[bot], bot, seat, scope.place, turn.view, question, rng)
        if not question.allows(value):
            options = f" The options are {list(question.options)}." if hasattr(question, "options") else ""
            raise InputError(
                f"In round {scope.place.round}, {seat} cannot answer {value!r} to '{turn.text}'.{options}"
            )
        return value
