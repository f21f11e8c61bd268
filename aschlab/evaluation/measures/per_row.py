"""The rows of a measure, and what each row can see of the measures before it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from aschlab.core.errors import Key, Mistake, StudyError, suggest
from aschlab.core.templates import as_boolean
from aschlab.core.templates.functions import BY_LOT
from aschlab.core.templates.gaps import NOT_GIVEN, Doubt, Missing, MissingValue, WithGaps, watching
from aschlab.evaluation.measures.spec import MeasureSpec, names_in
from aschlab.graphs.history import values_at_each_answer
from aschlab.graphs.node import Node
from aschlab.graphs.state import SKIPPED, TrialState

RowIndex = tuple[int, ...]

MOST_ROWS = 200_000  # that `each` may make of one measure in one trial

_UNKNOWN = object()
_OUTCOME = (
    "scores",
    "game",
    "winner",
    "rounds",
    "seats",
    "names",
    "roles",
    "sides",
    "players",
)  # of a game's record


@dataclass(frozen=True)
class Row:
    place: RowIndex  # its position under `per`, then under each list of `each`
    bound: dict[str, Any]
    columns: dict[str, Any]
    value: Any = None
    doubts: frozenset[Doubt] = frozenset()  # about the answers that it reads

    def doubting(self, more: Iterable[Doubt]) -> "Row":
        return replace(self, doubts=self.doubts | {*more}) if more else self


@dataclass(frozen=True)
class Taken:
    """A measure with its rows, by place. A trial-level measure has at most one."""

    spec: MeasureSpec
    rows: dict[RowIndex, Row]


def rows_of(node: Node, spec: MeasureSpec, key: Key, earlier: Mapping[str, Taken]) -> Iterator[Row]:
    state, used = node.state, names_in(spec)
    everywhere = {"events": state["events"], "games": state["games"], "final": _watched(node.names, state)}
    everywhere = {name: value for name, value in everywhere.items() if name not in node.names}
    for name in used & earlier.keys():
        taken = earlier[name]
        everywhere[name] = _values(taken, ()) if taken.spec.per else _seen(name, taken, ())
    related = {name: earlier[name] for name in used & earlier.keys() if earlier[name].spec.per == spec.per}
    twins = {name: taken for name, taken in related.items() if spec.each and taken.spec.each == spec.each}
    looks_back = "then" in used - node.names.keys() - earlier.keys()
    past = _names_at_each(node, spec.per) if looks_back else {}
    doubted = {name: _doubted_in(earlier[name]) for name in used & earlier.keys()}
    hears_doubt = "events" in used and any(row["doubt"] for row in state["saved"])
    made = 0
    for parent in _under_per(node, spec.per, used):
        everywhere |= {"then": past.get(parent.place, Missing("then"))} if looks_back else {}
        seen = {name: _seen(name, taken, parent.place) for name, taken in related.items()}
        own_names = {
            name: one for name, one in parent.bound.items() if spec.per != "game" or name not in earlier
        }
        parent = replace(parent, bound=everywhere | seen | own_names)
        with watching() as read:
            rows = list(
                _counted(parent, spec.count, key)
                if spec.count
                else _split(node, parent, spec.each, key, made)
            )
        made += len(rows)
        for row in rows:
            bound = row.bound | {name: _one(name, taken, row.place) for name, taken in twins.items()}
            places = {
                name: row.place if name in twins else parent.place if name in related else ()
                for name in doubted
            }
            derived = hears_doubt or any(places[name] in doubted[name] for name in doubted)
            with watching() as own:
                said = _or(_UNKNOWN, node, spec.when, (*key, "when"), bound)
                holds = said is not _UNKNOWN and as_boolean(said, (*key, "when"))
                # If `when` failed only because an answer is missing, keep the row and count it as lost.
                if (
                    spec.per
                    and not holds
                    and (own & NOT_GIVEN or (said is _UNKNOWN and "fallback" in row.doubts))
                ):
                    holds, row = True, row.doubting(["fallback"])
                columns = {
                    name: _or(None, node, column, (*key, "columns", name), bound)
                    for name, column in (spec.columns.items() if holds else ())
                }
            if holds:
                own.update(read, ["derived"] if derived else [])
                yield Row(row.place, bound, row.columns | columns, row.value, row.doubts).doubting(own)


def _doubted_in(taken: Taken) -> set[RowIndex]:
    """The places of the rows that are in doubt, and every place above them."""
    return {place[:n] for place, row in taken.rows.items() if row.doubts for n in range(len(place) + 1)}


def _watched(names: dict[str, Any], moment: TrialState) -> dict[str, Any]:
    """Names that note the doubt about a plain value when it is read. A mapping by seat notes its own."""
    doubts = {name: own[""] for name, own in moment["doubts"].items() if "" in own}
    return WithGaps(names, "", [], doubts) if doubts else names


def _or(instead: Any, node: Node, value: Any, key: Key, bound: dict[str, Any]) -> Any:
    """Render a value, or give `instead` if it uses an answer that was skipped."""
    try:
        return node.render(value, key, **bound)
    except MissingValue:
        return instead


def _names_at_each(node: Node, per: str | None) -> dict[RowIndex, dict[str, Any]]:
    """The names as they stood at each answer that was saved under `per`. One not yet set is missing."""
    state, saved = node.state, node.state["saved"]
    unset = {name: Missing(name) for name in (*state["values"], *(one["name"] for one in state["replaced"]))}

    def place(loops: dict[str, Any]) -> dict[str, Any]:
        return _dealt_in(node, loops.get("game")) | loops

    def network(position: int) -> dict[str, Any]:
        later = (one for one in state["rewired"] if one["after"] > position)
        return next(({"neighbors": one["neighbors"]} for one in later), {})

    found = [
        _watched(
            unset | node.names_with(moment) | place(saved[position]["loops"]) | network(position), moment
        )
        for position, moment in values_at_each_answer(node.state)
        if saved[position]["name"] == per
    ]
    return {(n,): names for n, names in enumerate(reversed(found), start=1)}


def _under_per(node: Node, per: str | None, used: frozenset[str]) -> list[Row]:
    state = node.state
    if per is None:
        return [Row((), {}, {})]
    if per == "game":
        return [_at_its_end(node, _of_game(n, game), used) for n, game in enumerate(state["games"], start=1)]
    if per.startswith("seats."):
        seats = node.groups.get(per.removeprefix("seats."), [])
        return [Row((n,), {"seat": seat}, {"seat": seat}) for n, seat in enumerate(seats, start=1)]
    rows = []
    for n, saved in enumerate((saved for saved in state["saved"] if saved["name"] == per), start=1):
        bound = {**saved["loops"], "seat": saved["seat"], "value": saved["value"], "reason": saved["reason"]}
        bound = _dealt_in(node, saved["loops"].get("game")) | bound
        bound |= node.by_lot(saved["round"]) if used & BY_LOT.keys() else {}
        doubts = [saved["doubt"]] if saved["doubt"] and used & {"value", "reason"} else []
        rows.append(Row((n,), bound, {"seat": saved["seat"], **saved["loops"]}).doubting(doubts))
    for one in (one for one in state["recorded"] if one["measure"] == SKIPPED + per):
        bound = (
            _dealt_in(node, one["columns"].get("game"))
            | one["columns"]
            | dict.fromkeys(("value", "reason"), Missing(per))
        )
        rows.append(Row((len(rows) + 1,), bound, one["columns"]).doubting(["fallback"]))
    return rows


def _dealt_in(node: Node, number: Any) -> dict[str, Any]:
    """The names that belong to one game of a series. Those of a game that broke off are missing."""
    if node.study.game is None or number is None:
        return {}
    game = next((one for one in node.state["games"] if one["game"] == number), None)
    names = node.study.built_ins & {"roles", "sides"}
    own = {name: game[name] if game else Missing(name) for name in names}
    if game and node.study.sides:
        groups = dict.fromkeys([*node.study.sides, *node.study.sides.values()])
        dealt = {seat: (game["roles"][seat], game["sides"][seat]) for seat in game["seats"]}
        own["seats"] = node.groups | {
            name: [seat for seat in dealt if name in dealt[seat]] for name in groups
        }
        own["names"] = game["names"]
    return own if game or not node.study.sides else own | {"seats": Missing("seats")}


def _at_its_end(node: Node, row: Row, used: frozenset[str]) -> Row:
    """Bind the names of a game in YAML as they stood when that game ended."""
    game = node.state["games"][row.place[0] - 1]
    bound, moment = _dealt_in(node, game["game"]), game.get("at_the_end")
    if moment is None:
        return replace(row, bound=bound | row.bound)
    names = node.names_with(moment)
    others = {name for one in node.state["games"] for name in one["at_the_end"]["values"]}
    bound |= {name: names[name] if name in moment["values"] else Missing(name) for name in used & others}
    doubts = (moment["doubts"].get(name, {}).get("") for name in used)
    return replace(row, bound=bound | row.bound).doubting(list(filter(None, doubts)))


def _of_game(number: int, game: dict[str, Any]) -> Row:
    """If the rules took a fallback for a choice, their own record of that game is in doubt."""
    if not game["unnoticed"]:
        return Row((number,), {"game": game}, {"game": number})
    own: dict[str, Doubt] = dict.fromkeys(game.keys() - _OUTCOME, "fallback")
    return Row((number,), {"game": WithGaps(game, "game", [], own)}, {"game": number}).doubting(["derived"])


def _split(node: Node, row: Row, each: Mapping[str, Any], key: Key, made: int) -> list[Row]:
    rows = [row]
    for name, written in each.items():
        parents, rows = rows, []
        for parent in parents:
            elements = _or([], node, written, (*key, "each", name), parent.bound)
            if not isinstance(elements, list):
                raise StudyError(Mistake(f"Expected a list, but got {elements!r}.", (*key, "each", name)))
            if made + len(rows) + len(elements) > MOST_ROWS:
                problem = f"This makes over {MOST_ROWS:,} rows in one trial, which is the limit."
                raise StudyError(
                    Mistake(problem, (*key, "each"), "Sum them up in `value`, or use more trials.")
                )
            for n, element in enumerate(elements, start=1):
                column = {} if isinstance(element, list | dict) else {name: element}
                rows.append(
                    Row(
                        (*parent.place, n),
                        parent.bound | {name: element},
                        parent.columns | column,
                        None,
                        row.doubts,
                    )
                )
    return rows


def _counted(row: Row, name: str, key: Key) -> Iterator[Row]:
    """Turn a count into rows: 3 of 5 becomes three true and two false, so that a mean pools games."""
    game = dict(dict.items(row.bound["game"]))  # its doubts are noted by role, below
    if name not in game["counts"]:
        advice = suggest(name, game["counts"])
        raise StudyError(Mistake(f"The game has no count '{name}'.", (*key, "count"), advice))
    sides = {game["roles"][seat]: side for seat, side in game["sides"].items()}
    for number, (role, (hits, total)) in enumerate(game["counts"][name].items(), start=1):
        columns = {"role": role, "side": sides.get(role)}
        doubts = frozenset[Doubt]() if name in ("valid", "fallback") else row.doubts
        if doubts and name != "win" and role in game["unnoticed"]:
            doubts = frozenset[Doubt](["fallback"])
        for n in range(total):
            yield Row((*row.place, number, n), row.bound | columns, row.columns | columns, n < hits, doubts)


def _seen(name: str, taken: Taken, place: RowIndex) -> Any:
    """Under the same `per`: the same row's value, or the values of the rows that it was split into."""
    return _values(taken, place) if taken.spec.each or taken.spec.count else _one(name, taken, place)


def _one(name: str, taken: Taken, place: RowIndex) -> Any:
    row = taken.rows.get(place)
    return Missing(name) if row is None or row.value is None else row.value


def _values(taken: Taken, under: RowIndex) -> list[Any]:
    rows = taken.rows.values()
    return [row.value for row in rows if row.value is not None and row.place[: len(under)] == under]
