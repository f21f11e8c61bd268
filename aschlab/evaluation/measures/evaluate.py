"""Takes a study's measures of one finished trial."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from aschlab.core.answers import DRAWN, is_of_answers
from aschlab.core.concurrency import all_of
from aschlab.core.errors import Key, StudyError, dotted
from aschlab.core.questions import Options
from aschlab.core.templates import as_text
from aschlab.core.templates.gaps import MissingValue, watching
from aschlab.evaluation.measures.judges import by_model
from aschlab.evaluation.measures.per_row import Row, Taken, rows_of
from aschlab.evaluation.measures.spec import MeasureSpec, names_in
from aschlab.graphs.ask_from_spec import question_from
from aschlab.graphs.node import Node
from aschlab.graphs.state import ScoredAnswer

_RECORDED = MeasureSpec(per="a record step", value="")


async def take_measures(measures: Mapping[str, MeasureSpec], node: Node) -> None:
    broken = node.state["status"] == "invalid"
    taken = await _take_all(_of_answers(measures) if broken else measures, node)
    node.change(judged=list(_judged(node, taken)))
    if not broken and (lottery := node.state["lottery"]):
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
    doubted = [
        (name, n) for name, one in taken.items() for n, row in enumerate(one.rows.values()) if row.doubts
    ]
    values = {name: row and row.value for name, row in single.items()}
    if any(answer.get("note") == DRAWN for answer in node.state["answers"]):
        values = dict.fromkeys(values)
    node.change(measures=values, rows=rows, doubted=doubted, status="invalid" if broken else "done")


def _of_answers(measures: Mapping[str, MeasureSpec]) -> dict[str, MeasureSpec]:
    """The measures that hold though a trial broke off: those of single answers, which need no ending."""
    kept, lacking = dict[str, MeasureSpec](), {"final", "events", "games"}
    for name, spec in measures.items():
        if is_of_answers(spec.per) and lacking.isdisjoint(names_in(spec)):
            kept[name] = spec
        else:
            lacking.add(name)
    return kept


def _recorded(node: Node) -> dict[str, Taken]:
    """The rows that `record` steps wrote, as measures. One that has no row yet is there too."""
    taken = {name: Taken(_RECORDED, {}) for name in node.study.recorded}
    for one in (one for one in node.state["recorded"] if one["measure"] in taken):
        rows = taken[one["measure"]].rows
        row = Row((len(rows) + 1,), {}, one["columns"], one["value"])
        rows[row.place] = row.doubting(["derived"] if one["doubted"] else [])
    return taken


async def _take_all(measures: Mapping[str, MeasureSpec], node: Node) -> dict[str, Taken]:
    taken = _recorded(node)
    for name, spec in measures.items():
        try:
            taken[name] = await _take(node, spec, ("measures", name), taken)
        except StudyError:  # in a trial that broke off, it may read a name that was never set
            if node.state["status"] != "invalid":
                raise
    return taken


async def _take(node: Node, spec: MeasureSpec, key: Key, earlier: Mapping[str, Taken]) -> Taken:
    rows = list(rows_of(node, spec, key, earlier))
    if spec.way == "value":
        rows = [_by_expression(node, spec, key, row) for row in rows]
    elif spec.way != "count":
        parts = [node.aside(dotted(key), row.place) for row in rows]
        rows = await all_of(_by_model(part, spec, key, row) for part, row in zip(parts, rows, strict=True))
        node.gather(parts)
    rows = [replace(row, value=None) if _is_lost(spec, row) else row for row in rows]
    return Taken(spec, {row.place: row for row in rows})


def _is_lost(spec: MeasureSpec, row: Row) -> bool:
    """A fallback lets a trial go on, but it is no answer of the seat's own."""
    return spec.per is not None and "fallback" in row.doubts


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


def _by_expression(node: Node, spec: MeasureSpec, key: Key, row: Row) -> Row:
    if _is_lost(spec, row):
        return row
    with watching() as read:
        value = node.measure(spec.value, (*key, "value"), apart=str(row.place), **row.bound)
    return replace(row, value=value).doubting(read)


async def _by_model(node: Node, spec: MeasureSpec, key: Key, row: Row) -> Row:
    with watching() as read, suppress(MissingValue):
        row = row if _is_lost(spec, row) else replace(row, value=await by_model(node, spec, key, row))
    if any(answer["attempt"] > 1 for answer in node.update.get("answers", ())):
        read.add("second try")
    return row.doubting(read)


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
