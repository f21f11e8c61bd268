"""Finds the names of a study that no longer mean what they meant in its frozen plan."""

import re
from collections.abc import Iterator
from typing import Any

from aschlab.core.templates import templates_in, uses
from aschlab.results.sealing import by_column, sealed, tables_in

Definitions = dict[str, list[Any]]
"""A name -> the parts of the study that give it its value."""

_NAMING = ("per", "judge", "model", "from", "rules")  # keys whose plain text is a name


def redefined(then: dict[str, Any], now: dict[str, Any]) -> set[str]:
    """The names whose definition is new or differs, or reads such a name, however many steps away."""
    columns = set(_edited_columns(then["study"], now["study"]))
    then, now = sealed(then), sealed(now)
    old, new = _definitions(then["study"]), _definitions(now["study"])
    edited = columns | {name for name in new if old.get(name) != new[name]}
    before, after = (plan["study"].get("factors") or {} for plan in (then, now))
    edited |= {name for name in after if differing(_levels(before.get(name)), _levels(after[name]))}
    if any(differing(then[kind], now[kind]) for kind in ("code", "files")):
        edited |= {reference.partition(":")[2] for reference in now["study"].get("functions") or ()}
        edited |= {rules} if ":" in (rules := str((now["study"].get("game") or {}).get("rules"))) else set()
    reads = {name: set(_reads(parts)) for name, parts in new.items()}
    while more := {name for name in reads.keys() - edited if reads[name] & edited}:
        edited |= more
    return edited


def differing(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    """The keys that both have, with other values."""
    return [name for name in new if old.get(name, new[name]) != new[name]]


def _levels(written: Any) -> dict[str, Any]:
    """A factor's levels by their labels. In a list, a level is its own label unless it has an id."""
    if isinstance(written, list):
        return {str(row["id"]): row for row in written if isinstance(row, dict) and "id" in row}
    return written if isinstance(written, dict) else {}


def _edited_columns(old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    """`item.COLUMN` where an item's cell was edited, and `data.POOL`. More or fewer items edit nothing."""
    before = tables_in(old)
    for name, rows in tables_in(new).items():
        sides = [before.get(name, []), rows]
        if name == "item" and all(
            isinstance(side, list) and all("id" in row for row in side) for side in sides
        ):
            first, second = ({str(row["id"]): row for row in side} for side in sides)
            sides = [[side[key] for key in first if key in second] for side in (first, second)]
        was, is_now = map(by_column, sides)
        columns = differing(was["columns"], is_now["columns"])
        if name != "item":
            yield from (name, "data") if columns or not was["rows"] else ()
        elif columns and was["rows"] == is_now["rows"] and "id" not in columns:
            yield from ("item", *(f"item.{column}" for column in columns))


def _definitions(study: dict[str, Any]) -> Definitions:
    found: Definitions = {}

    def define(name: Any, *parts: Any) -> None:
        found.setdefault(name, []).extend(parts)

    def define_in(steps: list[dict[str, Any]], around: list[Any]) -> None:
        for step in steps:
            own = {key: part for key, part in step.items() if key not in ("steps", "set", "record")}
            for name, value in {**step.get("set", {}), **step.get("record", {})}.items():
                define(name, around, own, value)
            if "save" in step:
                define(step["save"], around, own, *reading)
            if "as" in step:
                define(step["as"], around, own)
            define_in(step.get("steps") or [], [*around, own])

    reading = [{"model": study.get("reader")}, study.get("language")]
    for key in ("values", "models"):
        for name, part in (study.get(key) or {}).items():
            define(name, part)
    define_in(study.get("steps") or [], [])
    written_game = study.get("game") or {}
    if "phases" in written_game:
        rules = {key: part for key, part in written_game.items() if key not in ("series", "phases")}
        for steps in written_game["phases"].values():
            define_in(steps, [rules])
        for name in written_game.get("options") or ():
            define(name, rules)
    game = {key: part for key, part in (study.get("game") or {}).items() if key != "series"}
    for name in ("game", "games") if game else ():
        define(name, game, *reading)
    define(
        "about", [{"from": seat.get("from")} for seat in study["seats"].values() if isinstance(seat, dict)]
    )
    define("suspected", study.get("probe"))
    for name, measure in (study.get("measures") or {}).items():
        written = measure if isinstance(measure, dict) else {"value": measure}
        define(name, {key: part for key, part in written.items() if key != "label"})
        if game and written.get("per"):  # the answers that a game saves
            define(name, {"per": "game"})
    return found


def _reads(parts: Any) -> Iterator[str]:
    """The names in some parts of a study. `item` and `data` stand for a use of no one column or pool."""
    for _, text in templates_in(parts, ()):
        names = uses(text, ()).names
        yield from names - {"item", "data"}
        yield from re.findall(r"""\b(?:then|final)(?:\.|\[["'])(\w+)""", text)
        whole = re.findall(
            r"\b(item|data)\b(\.\w+\b(?!\s*\())?", " ".join(re.findall(r"(?s)\{[{%].*?[%}]\}", text))
        )
        yield from (name + part for name, part in whole if name in names)
    yield from _named(parts)


def _named(part: Any) -> Iterator[str]:
    for key, inner in (
        part.items() if isinstance(part, dict) else enumerate(part) if isinstance(part, list) else ()
    ):
        yield from [inner] if key in _NAMING and isinstance(inner, str) else _named(inner)


def definitions_behind(study: dict[str, Any], names: set[str]) -> Definitions:
    """The definitions of these names, and of all that they read."""
    every, found = _definitions(study), dict[str, list[Any]]()
    while new := {name: every.get(name, []) for name in names - found.keys()}:
        found |= new
        names = set(_reads(list(new.values())))
    return found
