"""Takes a game through its deal, its briefing and its phases, and makes its record."""

import random
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from aschlab.core.answers import Read
from aschlab.core.errors import InputError, Mistake, StudyError, suggest
from aschlab.core.events import EventPlace
from aschlab.core.questions import Text
from aschlab.games.bots import bots_of
from aschlab.games.driver import drive
from aschlab.games.faults import KEY, as_mistakes
from aschlab.games.moves import Answers, Ask, Conventions, Tell
from aschlab.games.rules import END, Counts, Rules, State, has_won, require_known

CarryOut = Callable[[EventPlace, Tell | Ask], Awaitable[Answers | None]]

MOST_PHASES = 2000
"""A game that runs more phases than this is taken to be stuck."""


def cast_of(rules: Rules) -> list[str]:
    where = f"{type(rules).__name__}.cast()"
    with as_mistakes(where):
        cast = rules.cast()
    if not isinstance(cast, list | tuple) or not cast:
        raise StudyError(Mistake(f"{where} gave {cast!r}.", KEY, "Return a list with a role for each seat."))
    for role in cast:
        _check_role(rules, role, where)
    return list(cast)


def _check_role(rules: Rules, role: object, where: str) -> None:
    if role not in list(rules.roles_by_name):
        problem = f"{where} names {role!r}, which is not in `roles_by_name`."
        raise StudyError(Mistake(problem, KEY, suggest(role, rules.roles_by_name)))


def seat_ids(rules: Rules) -> list[str]:
    return [f"player_{number}" for number in range(1, len(cast_of(rules)) + 1)]


def deal(rules: Rules, rng: random.Random) -> State:
    cast = cast_of(rules)
    return seated(rules, dict(zip(seat_ids(rules), rules.deal(cast, rng), strict=True)))


def seated(rules: Rules, roles: Mapping[str, str]) -> State:
    """The state before the first phase, for seats in the order given."""
    require_known(roles.values(), rules.roles_by_name, "role")
    return State(
        seats=list(roles),
        names={seat: f"Player {number}" for number, seat in enumerate(roles, rules.counts_from)},
        roles=dict(roles),
        sides={seat: rules.roles_by_name[role].side for seat, role in roles.items()},
        round=0,
        winner=None,
    )


def briefing(rules: Rules, state: State) -> list[Tell]:
    """Tell the rulebook and then each role, so that every seat's prompt opens with the same words."""
    with as_mistakes(f"The briefing of {type(rules).__name__}"):
        cards = [
            Tell(rules.introduce(state.names[seat], role), [seat], {"role": role, "side": state.sides[seat]})
            for seat, role in state.roles.items()
        ]
        return [Tell(rules.rulebook(), data={"seats": state.seats}), *cards]


def ending(rules: Rules, state: State) -> Tell:
    with as_mistakes(f"{type(rules).__name__}.conclude()"):
        return Tell(rules.conclude(state), data={"winner": state.winner, "roles": state.roles})


async def run_phase(
    rules: Rules,
    state: State,
    start: EventPlace,
    rng: random.Random,
    carry_out: CarryOut,
    read: Read = "text",
) -> str:
    """Play the phase at `start`, held to what its rules declare, and give the name of the next.

    A move's loop is the game, the phases so far and this phase's asks so far. An ask of nobody counts too.
    """
    name, (game, number, asks) = start.step, start.loop
    where = f"The phase '{name}' of {type(rules).__name__}"
    if number > MOST_PHASES:
        raise InputError(f"{type(rules).__name__} ran {MOST_PHASES} phases without returning END.")

    async def checked(move: Any) -> Answers | None:
        nonlocal asks
        with as_mistakes(where):
            _check_move(move, state, where)
        if isinstance(move, Ask):
            asks, move = asks + 1, _in_a_game(move, type(rules), name, read)
        return await carry_out(EventPlace(name, (game, number, asks), state.round, game), move)

    with as_mistakes(where):
        following = getattr(rules, name)(state, rng)
    if not isinstance(following, str | None):  # a phase that neither tells nor asks is a plain function
        following = await drive(following, checked, partial(as_mistakes, where))
    if following not in rules.phases[name]:
        raise InputError(
            f"{where} returned {following!r}, but `phases` lets it lead only to {list(rules.phases[name])}."
        )
    if (
        following == END
        and state.winner not in (None, *state.sides.values())
        and not hasattr(state, "winning_seats")
    ):
        raise InputError(f"{where} made {state.winner!r} the winner. Set `state.winner` to a side, or None.")
    return str(following)


def _check_move(move: object, state: State, where: str) -> None:
    if not isinstance(move, Tell | Ask):
        raise InputError(f"{where} yielded {move!r}. A phase yields only Tell and Ask.")
    named: list[Any] = [move.to] if isinstance(move, Tell) else [move.seats]
    named += [move.text] if isinstance(move.text, Mapping) else []
    if isinstance(move, Ask):
        named += [] if callable(move.heard_by) else [move.heard_by]
        named += move.heard_by.values() if isinstance(move.heard_by, Mapping) else []
        for part in (move.text, move.heard_by):
            if isinstance(part, Mapping) and (lacking := [seat for seat in move.seats if seat not in part]):
                raise InputError(f"{where} asks {lacking[0]}, but its `text` or `heard_by` lacks that seat.")
    elif isinstance(move.text, Mapping) and move.to is not None:
        raise InputError(f"{where} tells each seat its own text. Leave out `to`.")
    for seats in named:
        if isinstance(seats, str) or not set(seats or ()) <= set(state.seats):
            raise InputError(f"{where} names {seats!r}. Give a list of seats out of {state.seats}.")


def _in_a_game(ask: Ask, rules: type[Rules], phase: str, read: Read) -> Ask:
    """The ask with the defaults and the conventions of Python rules."""
    if ask.fallback not in ("random", "skip") and not ask.question.allows(ask.fallback):
        raise InputError(f"The phase '{phase}' has the fallback {ask.fallback!r}, which is not legal.")
    if ask.save and ask.save not in rules.saves:
        raise InputError(f"The phase '{phase}' saves '{ask.save}'. List that name in the rules' `saves`.")
    conventions = Conventions(
        hides_audience=True,
        rotates_by_lot=True,
        completes_picks=True,
        reason_is_optional=True,
        bots=bots_of(rules),
    )
    return replace(
        ask,
        read=ask.read or read,
        fallback="skip" if isinstance(ask.question, Text) else ask.fallback,
        name=ask.name or ask.save or ask.data.get("move", phase),
        conventions=conventions,
    )


def record_of(rules: Rules, state: State) -> dict[str, Any]:
    """A finished game as plain data."""
    with as_mistakes(f"The record of {type(rules).__name__}"):
        details, counts, tables = dict(rules.details(state)), rules.counts(state), list(rules.tables(state))
    _check_counts(rules, counts)
    outcome = outcome_of(state)
    outcome["scores"] = details.get("scores", outcome["scores"])
    return details | outcome | {"counts": outcome["counts"] | counts, "tables": outcome["tables"] + tables}


def outcome_of(state: State) -> dict[str, Any]:
    """What the record of every game holds."""
    won = {role: [int(has_won(state, seat)), 1] for seat, role in state.roles.items()}
    cast = [[state.names[seat], role, state.sides[seat]] for seat, role in state.roles.items()]
    return {
        "seats": state.seats,
        "names": state.names,
        "roles": state.roles,
        "sides": state.sides,
        "winner": state.winner,
        "rounds": state.round,
        "scores": {seat: int(side == state.winner) for seat, side in state.sides.items()},
        "counts": {"win": won},
        "tables": [{"title": "Roles", "columns": ["Player", "Role", "Side"], "rows": cast}],
    }


def _check_counts(rules: Rules, counts: Counts) -> None:
    where = f"{type(rules).__name__}.counts()"
    advice = "Return {name: {role: [times, chances]}}, in whole numbers with 0 <= times <= chances."
    if not isinstance(counts, Mapping):
        raise StudyError(Mistake(f"{where} gave {counts!r}.", KEY, advice))
    for name, by_role in counts.items():
        if not isinstance(by_role, Mapping) or not all(map(_is_count, by_role.values())):
            raise StudyError(Mistake(f"{where} gave {by_role!r} for '{name}'.", KEY, advice))
        for role in by_role:
            _check_role(rules, role, where)


def _is_count(count: object) -> bool:
    match count:
        case [int(times), int(chances)]:
            return 0 <= times <= chances
    return False
