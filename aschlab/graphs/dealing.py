"""Seats one game of a series: deals its roles, and gives each seat its name, its row and its player."""

from typing import Any

from aschlab.core.errors import Mistake, StudyError
from aschlab.core.events import EventPlace
from aschlab.core.templates import as_text
from aschlab.games.rules import State
from aschlab.graphs.game_spec import SeriesSpec, group_for, with_options
from aschlab.graphs.games import Game, InYaml
from aschlab.graphs.node import Node
from aschlab.graphs.seating import make_seat, note_choosers, rows_of
from aschlab.graphs.state import DEAL, PLAYERS
from aschlab.graphs.topology import neighbors_in


def open_table(node: Node, game: Game) -> None:
    """Work out the series' settings, once for a trial."""
    written = {name: getattr(node.study.game, name) for name in ("series", "read")}
    spec = with_options(SeriesSpec, node.render(written, ("game",)))
    series = 1 if node.services.dry_run else spec.series
    table = {"game": 0, "series": series, "read": spec.read, "options": game.options(node), "lessons": {}}
    node.change(table=table)
    if isinstance(game, InYaml):
        node.assign(table["options"])


def seat_game(node: Node, game: Game, number: int) -> State:
    """The same game is always seated alike, so the first can be seated ahead of the steps before it."""
    node.place = EventPlace(DEAL, (number, 0, 0), 0, number)
    if cast := game.cast(node):
        chosen = node.services.moves and node.services.moves.deal(cast)
        roles = {f"player_{n}": role for n, role in enumerate(chosen or game.deal(node, cast), 1)}
    else:
        roles = {seat["id"]: seat["group"] for seat in node.state["seats"].values()}
    sides = {seat: game.side_of(role) for seat, role in roles.items()}
    state = State(seats=list(roles), names=node.seat_names, roles=roles, sides=sides, round=0, winner=None)
    node.change(table=node.state["table"] | {"state": vars(state)})
    if cast:
        _fill_seats(node, game, state)
    return state


def _fill_seats(node: Node, game: Game, state: State) -> None:
    study = node.study
    players = {seat: group_for(study, role, state.sides[seat]) for seat, role in state.roles.items()}
    groups = {group: [seat for seat in players if players[seat] == group] for group in study.seats}
    if isinstance(game, InYaml):
        for name in (*study.sides, *study.sides.values()):
            groups[name] = [seat for seat in players if name in (state.roles[seat], state.sides[seat])]
    node.change(
        groups=groups, names={seat: f"Player {n}" for n, seat in enumerate(players, game.counts_from)}
    )
    node.change(about=_rows(node, players))
    state.names = _names(node, players)
    node.change(names=state.names, table=node.state["table"] | {"state": vars(state)})
    node.change(neighbors=neighbors_in(node.render(study.topology, ("topology",)), state.seats, node))
    node.change(seats={seat: make_seat(node, seat, group, state.names) for seat, group in players.items()})
    note_choosers(node)


def _rows(node: Node, players: dict[str, str]) -> dict[str, Any]:
    """Each seat's row. Those of `players` go by seat, whoever is dealt what."""
    about: dict[str, Any] = {}
    for group in sorted(node.study.seats, key=lambda group: group != PLAYERS):
        seats = [seat for seat in players if group in (PLAYERS, players[seat])]
        if (rows := rows_of(_for_the_series(node), group)) is not None:
            if len(rows) < len(seats):
                problem = f"{len(seats)} players need a row each, and there are {len(rows)}."
                raise StudyError(Mistake(problem, ("seats", group, "from")))
            about |= zip(seats, rows, strict=False)
    return about


def _names(node: Node, players: dict[str, str]) -> dict[str, str]:
    names, scope = dict(node.seat_names), _for_the_series(node)
    for seat, own in players.items():
        for group in (one for one in (PLAYERS, own) if one in node.study.seats):
            if (written := node.seat_spec(group).name) is not None:
                key = ("seats", group, "name")
                name = as_text(scope.render(written, key, apart=seat, seat=seat))
                if name in (names[other] for other in names if other != seat):
                    raise StudyError(
                        Mistake(f"Two players are named {name}.", key, "Give each its own name.")
                    )
                names[seat] = name
    return names


def _for_the_series(node: Node) -> Node:
    """A scope whose random draws are the same in every game."""
    return node.aside(DEAL, ())
