"""Plays a game with no study around it: among bots, or from a record."""

import random
from collections.abc import Callable, Coroutine, Iterable, Mapping, Sequence
from contextlib import suppress
from pkgutil import resolve_name
from typing import Any

from aschlab.core.events import Event, EventPlace
from aschlab.core.views import as_in_a_game, heard_by
from aschlab.games.bots import ask_bot
from aschlab.games.driver import Given, Table
from aschlab.games.moves import Answers, Ask, Tell
from aschlab.games.phases import CarryOut, briefing, deal, ending, record_of, run_phase
from aschlab.games.rules import END, Rules, State


def play(
    rules: Any, seed: int = 0, bots: Mapping[str, str] | None = None, **script: Any
) -> tuple[dict[str, Any], list[Event]]:
    """One game among bots (side -> the bot's name; default `random`): its record and its events.

    A game in YAML, or one with `moves`, needs the whole engine, and goes to `aschlab.play`.
    """
    if script or not isinstance(rules, Rules):
        played: tuple[dict[str, Any], list[Event]] = resolve_name("aschlab:play")(rules, seed, bots, **script)
        return played
    rng = random.Random(seed)
    state = deal(rules, rng)
    table = _AmongBots(state, bots or {}, rng, random.Random(f"{seed} rotation"))
    for news in briefing(rules, state):
        table.tell(EventPlace("deal", (1, 0, 0), game=1), news)
    _at_once(_to_the_end(rules, state, rng, table.carry_out))
    table.tell(EventPlace("reveal", (), state.round, game=1), ending(rules, state))
    return record_of(rules, state), [event | {"data": event.get("data", {})} for event in table.events]


def play_phases(
    rules: Rules, state: State, rng: random.Random, handle: Callable[[EventPlace, Tell | Ask], Answers | None]
) -> None:
    """Run a dealt game to its end. `handle(place, move)` answers each Ask."""

    async def carry_out(place: EventPlace, move: Tell | Ask) -> Answers | None:
        return handle(place, move)

    _at_once(_to_the_end(rules, state, rng, carry_out))


async def _to_the_end(rules: Rules, state: State, rng: random.Random, carry_out: CarryOut) -> None:
    name, number = next(iter(rules.phases)), 0
    while name != END:
        number += 1
        name = await run_phase(rules, state, EventPlace(name, (1, number, 0)), rng, carry_out)


def _at_once(game: Coroutine[Any, Any, None]) -> None:
    """Run a game in which nobody waits. It needs no event loop, and so also works inside a notebook's."""
    with suppress(StopIteration):
        game.send(None)


class _AmongBots(Table):
    def __init__(
        self, state: State, bots: Mapping[str, str], rng: random.Random, order: random.Random
    ) -> None:
        self.events: list[Event] = []
        self._state, self._bots, self._rng, self._order = state, bots, rng, order

    def present(self) -> Iterable[str]:
        return self._state.seats

    def neighbors(self, seat: str) -> Sequence[str]:
        return self._state.seats

    def add(self, event: Event) -> None:
        self.events.append(event)

    def rotation(self) -> random.Random:
        return self._order

    async def answers(self, place: EventPlace, ask: Ask, seats: Sequence[str]) -> Iterable[Given]:
        state, given = self._state, []
        for seat in seats:
            question = ask.question_for(seat).shown(state.names, 0)
            name = self._bots.get(state.sides[seat], "random")
            view = as_in_a_game(heard_by(seat, self.events), seat, len(state.seats))
            value = ask_bot(ask.conventions.bots[name], name, seat, place, view, question, self._rng)
            given.append(Given(seat, question, value))
        return given
