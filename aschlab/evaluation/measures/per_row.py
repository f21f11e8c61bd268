"""The rows of a measure, and what each row can see of the measures before it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from aschlab.core.errors import Key, Mistake, StudyError, suggest
from aschlab.core.templates import as_boolean
from aschlab.core.templates.sandbox import Missing, MissingValue
from aschlab.evaluation.measures.spec import MeasureSpec, names_in
from aschlab.graphs.history import values_at_each_answer
from aschlab.graphs.node import Node

RowIndex = tuple[int, ...]


@dataclass(frozen=True)
class Row:
    place: RowIndex  # its position under `per`, then under each list of `each`
    bound: dict[str, Any]
    columns: dict[str, Any]
    value: Any = None


@dataclass(frozen=True)
class Taken:
    """A measure with its rows, by place. A trial-level measure has at most one."""

    spec: MeasureSpec
    rows: dict[RowIndex, Row]


def rows_of(node: Node, spec: MeasureSpec, key: Key, earlier: Mapping[str, Taken]) -> Iterator[Row]:
    everywhere = {"events": node.state["events"], "games": node.state["games"], "final": node.names}
    everywhere = {name: value for name, value in everywhere.items() if name not in node.names}
    for name, taken in earlier.items():
        everywhere[name] = _values(taken, ()) if taken.spec.per else _seen(name, taken, ())
    related = {name: taken for name, taken in earlier.items() if taken.spec.per == spec.per}
    looks_back = "then" in names_in(spec) and "then" not in node.names | everywhere
    past = _names_at_each(node, spec.per) if looks_back else {}
    for parent in _under_per(node, spec.per):
        everywhere |= {"then": past[parent.place]} if past else {}
        seen = {name: _seen(name, taken, parent.place) for name, taken in related.items()}
        parent = replace(parent, bound=everywhere | seen | parent.bound)
        for row in _counted(parent, spec.count, key) if spec.count else _split(node, parent, spec.each, key):
            twins = {
                name: taken for name, taken in related.items() if spec.each and taken.spec.each == spec.each
            }
            bound = row.bound | {name: _one(name, taken, row.place) for name, taken in twins.items()}
            if as_boolean(_or(False, node, spec.when, (*key, "when"), bound), (*key, "when")):
                own = {
                    name: _or(None, node, column, (*key, "columns", name), bound)
                    for name, column in spec.columns.items()
                }
                yield Row(row.place, bound, row.columns | own, row.value)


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

    def network(position: int) -> dict[str, Any]:
        later = (one for one in state["rewired"] if one["after"] > position)
        return next(({"neighbors": one["neighbors"]} for one in later), {})

    found = [
        unset | node.names_with(values, skipped) | saved[position]["loops"] | network(position)
        for position, values, skipped in values_at_each_answer(node.state)
        if saved[position]["name"] == per
    ]
    return {(n,): names for n, names in enumerate(reversed(found), start=1)}


def _under_per(node: Node, per: str | None) -> list[Row]:
    state = node.state
    if per is None:
        return [Row((), {}, {})]
    if per == "game":
        return [Row((n,), {"game": game}, {"game": n}) for n, game in enumerate(state["games"], start=1)]
    if per.startswith("seats."):
        seats = state["groups"].get(per.removeprefix("seats."), [])
        return [Row((n,), {"seat": seat}, {"seat": seat}) for n, seat in enumerate(seats, start=1)]
    return [
        Row(
            (n,),
            {**saved["loops"], "seat": saved["seat"], "value": saved["value"], "reason": saved["reason"]},
            {"seat": saved["seat"], **saved["loops"]},
        )
        for n, saved in enumerate((saved for saved in state["saved"] if saved["name"] == per), start=1)
    ]


def _split(node: Node, row: Row, each: Mapping[str, Any], key: Key) -> list[Row]:
    rows = [row]
    for name, written in each.items():
        parents, rows = rows, []
        for parent in parents:
            elements = _or([], node, written, (*key, "each", name), parent.bound)
            if not isinstance(elements, list):
                raise StudyError(Mistake(f"Expected a list, but got {elements!r}.", (*key, "each", name)))
            for n, element in enumerate(elements, start=1):
                column = {} if isinstance(element, list | dict) else {name: element}
                rows.append(Row((*parent.place, n), parent.bound | {name: element}, parent.columns | column))
    return rows


def _counted(row: Row, name: str, key: Key) -> Iterator[Row]:
    """Turn a count into rows: 3 of 5 becomes three true and two false, so that a mean pools games."""
    game = row.bound["game"]
    if name not in game["counts"]:
        advice = suggest(name, game["counts"])
        raise StudyError(Mistake(f"The game has no count '{name}'.", (*key, "count"), advice))
    sides = {game["roles"][seat]: side for seat, side in game["sides"].items()}
    for number, (role, (hits, total)) in enumerate(game["counts"][name].items(), start=1):
        columns = {"role": role, "side": sides.get(role)}
        for n in range(total):
            yield Row((*row.place, number, n), row.bound | columns, row.columns | columns, n < hits)


def _seen(name: str, taken: Taken, place: RowIndex) -> Any:
    """Under the same `per`: the same row's value, or the values of the rows that it was split into."""
    return _values(taken, place) if taken.spec.each or taken.spec.count else _one(name, taken, place)


def _one(name: str, taken: Taken, place: RowIndex) -> Any:
    row = taken.rows.get(place)
    return Missing(name) if row is None or row.value is None else row.value


def _values(taken: Taken, under: RowIndex) -> list[Any]:
    rows = taken.rows.values()
    return [row.value for row in rows if row.value is not None and row.place[: len(under)] == under]
