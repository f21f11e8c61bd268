"""Takes a game through its deal, its briefing and its phases, and makes its record."""

import random
from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any

from aschlab.core.errors import InputError, Mistake, StudyError, suggest
from aschlab.core.events import Event, EventPlace, heard_by, make_event
from aschlab.games.bots import as_heard, ask_bot, rotated
from aschlab.games.faults import KEY, as_mistakes
from aschlab.games.rules import END, Answers, Ask, Counts, Phase, Rules, State, Tell, require_known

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
    return seated(rules, dict(zip(seat_ids(rules), rng.sample(cast, len(cast)), strict=True)))


def seated(rules: Rules, roles: Mapping[str, str]) -> State:
    """The state before the first phase, for seats in the order given."""
    require_known(roles.values(), rules.roles_by_name, "role")
    return State(
        seats=list(roles),
        names={seat: f"Player {number}" for number, seat in enumerate(roles, 1)},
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


def run_phase(rules: Rules, name: str, state: State, rng: random.Random) -> Phase:
    """One phase, held to what its rules declare."""
    where = f"The phase '{name}' of {type(rules).__name__}"
    with as_mistakes(where):
        phase = getattr(rules, name)(state, rng)
    following = phase  # a phase that neither tells nor asks is a plain function
    if not isinstance(phase, str | None):
        answers = None
        while True:
            with as_mistakes(where):
                try:
                    move = phase.send(answers)
                except StopIteration as stop:
                    following = stop.value
                    break
                _check_move(move, state, where)
            answers = yield move
    if following not in rules.phases[name]:
        raise InputError(
            f"{where} returned {following!r}, but `phases` lets it lead only to {list(rules.phases[name])}."
        )
    if following == END and state.winner not in (None, *state.sides.values()):
        raise InputError(f"{where} made {state.winner!r} the winner. Set `state.winner` to a side, or None.")
    return str(following)


def _check_move(move: object, state: State, where: str) -> None:
    if not isinstance(move, Tell | Ask):
        raise InputError(f"{where} yielded {move!r}. A phase yields only Tell and Ask.")
    for seats in (move.to,) if isinstance(move, Tell) else (move.seats, move.heard_by):
        if isinstance(seats, str) or not set(seats or ()) <= set(state.seats):
            raise InputError(f"{where} names {seats!r}. Give a list of seats out of {state.seats}.")


def record_of(rules: Rules, state: State) -> dict[str, Any]:
    """A finished game as plain data."""
    won = {role: [int(state.sides[seat] == state.winner), 1] for seat, role in state.roles.items()}
    cast = [[state.names[seat], role, state.sides[seat]] for seat, role in state.roles.items()]
    with as_mistakes(f"The record of {type(rules).__name__}"):
        details, counts, tables = dict(rules.details(state)), rules.counts(state), list(rules.tables(state))
    _check_counts(rules, counts)
    return {
        **details,
        "seats": state.seats,
        "names": state.names,
        "roles": state.roles,
        "sides": state.sides,
        "winner": state.winner,
        "rounds": state.round,
        "counts": {"win": won, **counts},
        "tables": [
            {"title": "Roles", "columns": ["Player", "Role", "Side"], "rows": cast},
            *tables,
        ],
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


def drive(
    rules: Rules, state: State, rng: random.Random, handle: Callable[[EventPlace, Tell | Ask], Answers | None]
) -> None:
    """Run a game to its end, without a graph. `handle(place, move)` answers each Ask."""
    name = next(iter(rules.phases))
    for number in range(1, MOST_PHASES + 1):
        phase, asks = run_phase(rules, name, state, rng), 0
        answers: Any = None
        while True:
            try:
                move = phase.send(answers)
            except StopIteration as stop:
                name = stop.value
                break
            asks += isinstance(move, Ask)
            answers = handle(EventPlace(name, (1, number, asks), state.round, game=1), move)
        if name == END:
            return
    raise stuck(rules)


def stuck(rules: Rules) -> InputError:
    return InputError(f"{type(rules).__name__} ran {MOST_PHASES} phases without returning END.")


def play(
    rules: Rules, seed: int = 0, bots: Mapping[str, str] | None = None
) -> tuple[dict[str, Any], list[Event]]:
    """One game among bots (side -> the bot's name; default `random`): its record and its events."""
    rng, order = random.Random(seed), random.Random(f"{seed} rotation")
    state = deal(rules, rng)
    events: list[Event] = []

    def add(*parts: Any) -> None:
        events.extend(filter(None, [make_event(*parts)]))

    def handle(place: EventPlace, move: Tell | Ask) -> Answers | None:
        data = deepcopy(move.data)
        if isinstance(move, Tell):
            add(place, "tell", move.text, state.seats if move.to is None else move.to, None, data)
            return None
        add(place, "ask", move.text, move.seats, None, data)
        question, values = rotated(move.question, order).shown(state.names, 0), {}
        for group in [move.seats] if move.together else [[seat] for seat in move.seats]:
            for seat in group:
                name = (bots or {}).get(state.sides[seat], "random")
                view = as_heard(heard_by(seat, events), seat, len(state.seats))
                values[seat] = ask_bot(type(rules), name, seat, place, view, question, rng)
            for seat in group:
                hearers = [seat, *(state.seats if move.heard_by is None else move.heard_by)]
                said = data | {"value": values[seat]}
                add(place, "answer", question.say(values[seat]), hearers, seat, said, move.together)
        return Answers(values)

    for tell in briefing(rules, state):
        handle(EventPlace("deal", (1, 0, 0), game=1), tell)
    drive(rules, state, rng, handle)
    handle(EventPlace("reveal", (), state.round, game=1), ending(rules, state))
    return record_of(rules, state), [event | {"data": event.get("data", {})} for event in events]
