"""Takes a study's measures of one finished trial."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from aschlab.core.concurrency import all_of
from aschlab.core.errors import Key, Mistake, StudyError, dotted
from aschlab.core.questions import Options
from aschlab.core.templates import as_text, keeps_type
from aschlab.core.templates.sandbox import MissingValue
from aschlab.evaluation.measures.judges import by_model
from aschlab.evaluation.measures.per_row import Row, Taken, rows_of
from aschlab.evaluation.measures.spec import MeasureSpec
from aschlab.graphs.ask_from_spec import question_from
from aschlab.graphs.node import Node
from aschlab.graphs.state import ScoredAnswer


async def take_measures(measures: Mapping[str, MeasureSpec], node: Node) -> None:
    taken = await _take_all(measures, node)
    node.change(judged=list(_judged(node, taken)))
    if lottery := node.state["lottery"]:
        drawn = node.state["values"][lottery["name"]][lottery["seat"]]
        worlds = [
            taken if value == drawn else await _take_all(measures, _with_answer(node, lottery, value))
            for value in lottery["values"]
        ]
        taken = {name: _expected(taken[name], [world[name] for world in worlds], lottery) for name in taken}
    single = {name: one.rows.get(()) for name, one in taken.items() if not one.spec.has_rows}
    rows = [
        {"measure": name, **row.columns, "value": row.value}
        for name, one in taken.items()
        if one.spec.has_rows
        for row in one.rows.values()
    ]
    node.change(measures={name: row and row.value for name, row in single.items()}, rows=rows, status="done")


async def _take_all(measures: Mapping[str, MeasureSpec], node: Node) -> dict[str, Taken]:
    taken: dict[str, Taken] = {}
    for name, spec in measures.items():
        key = ("measures", name)
        rows = list(rows_of(node, spec, key, taken))
        if spec.way == "value":
            rows = [replace(row, value=_by_expression(node, spec, key, row)) for row in rows]
        elif spec.way != "count":
            parts = [node.aside(dotted(key), row.place) for row in rows]
            values = await all_of(
                _or_missing(part, spec, key, row) for part, row in zip(parts, rows, strict=True)
            )
            rows = [replace(row, value=value) for row, value in zip(rows, values, strict=True)]
            node.gather(parts)
        taken[name] = Taken(spec, {row.place: row for row in rows})
    return taken


def _judged(node: Node, taken: Mapping[str, Taken]) -> Iterator[dict[str, Any]]:
    for name, one in taken.items():
        for number, row in enumerate(one.rows.values() if one.spec.judge else ()):
            key = ("measures", name)
            part = node.aside(dotted(key), row.place)
            with suppress(MissingValue):
                text = as_text(part.render(one.spec.text, (*key, "text"), **row.bound))
                question = question_from(part, one.spec, key, **row.bound)
                values = {"values": list(question.options)} if isinstance(question, Options) else {}
                yield {"measure": name, "row": number, "text": text, "question": question.parts() | values}


def _by_expression(node: Node, spec: MeasureSpec, key: Key, row: Row) -> Any:
    try:
        value = node.render(spec.value, (*key, "value"), apart=str(row.place), **row.bound)
    except MissingValue:
        return None
    if isinstance(value, str) and value.strip() in ("True", "False") and not keeps_type(spec.value):
        advice = "Make it one expression, with nothing outside the braces."
        raise StudyError(Mistake(f"This gives the text {value!r}, not true or false.", key, advice))
    return value


async def _or_missing(node: Node, spec: MeasureSpec, key: Key, row: Row) -> Any:
    try:
        return await by_model(node, spec, key, row)
    except MissingValue:
        return None


def _with_answer(node: Node, lottery: ScoredAnswer, value: Any) -> Node:
    """The trial as it would stand had the last draw given `value`."""
    other, name = node.aside(node.place.step, node.place.loop), lottery["name"]
    other.change(
        values=other.state["values"] | {name: other.state["values"][name] | {lottery["seat"]: value}}
    )
    *before, last = other.state["saved"]
    other.state["saved"] = [*before, last | {"value": value}]
    text = lottery["texts"][lottery["values"].index(value)]
    other.state["events"] = [*other.state["events"][:-1], other.state["events"][-1] | {"text": text}]
    return other


def _expected(drawn: Taken, worlds: list[Taken], lottery: ScoredAnswer) -> Taken:
    """Average each row over the last answer's options.

    Text, and a row that some option would not give, keep the drawn value, which is unbiased too.
    """
    rows = {}
    for place, row in drawn.rows.items():
        others = [world.rows.get(place) for world in worlds]
        values: list[Any] = [
            other.value if other and other.columns == row.columns else None for other in others
        ]
        if all(isinstance(value, int | float) for value in values):
            mean = sum(p * value for p, value in zip(lottery["probabilities"], values, strict=True))
            row = replace(row, value=float(min(max(mean, min(values)), max(values))))
        rows[place] = row
    return Taken(drawn.spec, rows)
