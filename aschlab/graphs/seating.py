"""Fills a trial's seats from the study's `seats`."""

from typing import Any

from aschlab.agents.spec import MOST_SEATS, SeatSpec
from aschlab.agents.turn import Seat
from aschlab.core.errors import Mistake, StudyError
from aschlab.core.spec import is_template
from aschlab.core.templates import as_text, names_used, templates_in, uses
from aschlab.core.validation import validated
from aschlab.graphs.node import Node
from aschlab.graphs.scope import READERS
from aschlab.graphs.state import PLAYERS
from aschlab.graphs.topology import neighbors_in

_NOT_SETTINGS = {"count", "rows", "name", "model", "profile", "prompts", "script", "recorded", "tools"}


def cast(node: Node) -> None:
    """Set the seats' ids, then their names, then who hears whom. A name that uses `neighbors` comes last."""
    rows = {group: rows_of(node, group) for group in node.study.seats}
    groups = {group: _ids(node, group, rows[group]) for group in node.study.seats}
    placed = [(seat, group) for group, ids in groups.items() for seat in ids]
    ids = [seat for seat, _ in placed]
    if len(ids) > MOST_SEATS:
        raise StudyError(Mistake(f"A trial has {len(ids):,} seats; the limit is {MOST_SEATS:,}.", ("seats",)))
    if clash := [seat for seat, group in placed if seat != group and seat in groups]:
        problem = f"'{clash[0]}' is both a key here and the id of a seat in a group."
        raise StudyError(Mistake(problem, ("seats", clash[0]), "Rename it."))
    about = {
        seat: row for group in groups for seat, row in zip(groups[group], rows[group] or (), strict=False)
    }
    node.change(groups=groups, about=about)
    numbered = list(enumerate(placed, start=1))
    by_network = {group for group in groups if "neighbors" in names_used(node.seat_spec(group).name)}
    early = {seat: _name(node, seat, group, n) for n, (seat, group) in numbered if group not in by_network}
    node.change(names=early)
    node.change(neighbors=neighbors_in(node.render(node.study.topology, ("topology",)), ids, node))
    names = {seat: early.get(seat) or _name(node, seat, group, n) for n, (seat, group) in numbered}
    node.change(names=names)
    node.change(seats={seat: make_seat(node, seat, group, names) for seat, group in placed})


def note_choosers(node: Node) -> None:
    """Note whether several seats choose among options. One order for all would by itself make them agree."""
    written = node.study.choosing
    anyone = node.study.game or any(templates_in(list(written), ()))
    named = {name for ask in written for name in (ask if isinstance(ask, list) else [ask])}
    seats = (seat for seat in node.state["seats"].values() if anyone or named & {seat["id"], seat["group"]})
    node.change(own_orders=bool(node.study.sides) or sum(seat["player"] in READERS for seat in seats) > 1)


def make_seat(node: Node, seat: str, group: str, names: dict[str, str]) -> Seat:
    """One seat, from the entry `group` of the study's `seats`."""
    spec, key = node.seat_spec(group), ("seats", group)
    written = {name: getattr(spec, name) for name in spec.model_fields_set & {"model", "profile"}}
    if profile_varies(node, group) and not uses(spec.profile, key).names <= {
        *node.names,
        "seat",
        "me",
        "role",
        "side",
    }:
        del written["profile"]  # it is rendered for each ask, and some of its names have no value yet
    settings = spec.model_dump(
        include=spec.model_fields_set - _NOT_SETTINGS, by_alias=True, exclude_unset=True
    )
    role = node.dealt.get("roles", {}).get(seat) if node.study.is_dealt else None
    bound = {"role": role} if role and not node.study.sides else {}  # with Python rules, no name hides it
    made = node.render(written | settings, key, apart=seat, seat=seat, names=names, **bound)
    model, profile = made.pop("model", None), as_text(made.pop("profile", spec.profile))
    profile = node.by_name(profile)
    if spec.model is not None:
        node.model_name(model, (*key, "model"))
    if made != settings:
        validated(
            SeatSpec, {"model": spec.model, "script": spec.script, "recorded": spec.recorded} | made, key
        )
    if named := [
        one for one in (seat, role, group, PLAYERS * node.study.is_dealt) if one in node.study.people
    ]:
        own = {"human": True, "named": named[0]} | ({"view": made["view"]} if made.get("view") else {})
        return Seat(
            id=seat, group=group, name=names[seat], player="human", model=None, profile=profile, settings=own
        )
    return Seat(
        id=seat,
        group=group,
        name=names[seat],
        player=spec.player,
        model=model,
        profile=profile,
        settings=made,
    )


def profile_varies(node: Node, group: str) -> bool:
    """Whether a seat's profile shows something that steps can change."""
    profile = node.seat_spec(group).profile
    if not is_template(profile):
        return False
    return not uses(profile, ("seats", group, "profile")).names <= {*node.given, *_fixed(node)}


def _fixed(node: Node) -> set[str]:
    """The names that stay as they are from the moment that a seat is filled."""
    study = node.study
    of_the_deal = study.built_ins & {"role", "side", "roles", "sides"}
    of_python_rules = {"neighbors", "me", "about", "role"} if study.is_dealt and not study.sides else set()
    return {"seat", "names", *of_the_deal, *of_python_rules, *["seats"] * (not study.has_out)}


def rows_of(node: Node, group: str) -> list[Any] | None:
    key, written = ("seats", group, "from"), node.seat_spec(group).rows
    if written is not None and not isinstance(rows := node.render(written, key), list):
        raise StudyError(Mistake(f"Expected a list, but got {rows!r}.", key))
    return None if written is None else rows


def _ids(node: Node, group: str, rows: list[Any] | None) -> list[str]:
    spec = node.seat_spec(group)
    if spec.count is None and rows is None:
        return [group]
    key = ("seats", group, "count")
    count = node.render(spec.count, key) if rows is None else len(rows)
    if type(count) is not int or not 0 <= count <= MOST_SEATS:
        advice = "Cells of a table are text: add `| int`." if isinstance(count, str) else ""
        raise StudyError(
            Mistake(f"Expected a count from 0 to {MOST_SEATS:,}, but got {count!r}.", key, advice)
        )
    return [f"{group}_{number}" for number in range(1, count + 1)]


def _name(node: Node, seat: str, group: str, number: int) -> str:
    written = node.seat_spec(group).name
    if written is None:
        return (
            node.prompts.render("seat_name", number=number)
            if node.prompts.is_own("seat_name")
            else f"Participant {number}"
        )
    return as_text(node.render(written, ("seats", group, "name"), apart=seat, seat=seat))
