"""Lays one trial out over time: its events by round, its answers as grids, and its measures as curves."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from itertools import accumulate
from statistics import fmean
from typing import Any

from aschlab.report.formatting import column_name, level
from aschlab.report.rounds import Marks, Rounds

Row = dict[str, Any]

MOST_GRID_CELLS, MOST_CURVES = 20_000, 12
_TEXT_IN_A_CELL = 60


def timeline(transcript: Mapping[str, Any], rounds: Rounds) -> dict[str, list[Row]]:
    """`events` with their `marks` and the unheard turns that follow each, and the `grids`."""
    events = [event | {"marks": rounds.marks(event)} for event in transcript["events"]]
    turns = _turns(transcript, rounds)
    spoken = {_place(event, event["speaker"]): at for at, event in enumerate(events) if event["speaker"]}
    times = list(accumulate((rounds.order(event) or () for event in events), max))
    following: dict[tuple[Any, ...], int] = {}  # for an ask, the event of the next seat that was heard
    for place, turn in reversed(turns.items()):
        if place in spoken:
            following[place[:-1]] = spoken[place]
        elif (time := rounds.order(turn)) is not None and events:
            event = events[max(following.get(place[:-1], bisect_right(times, time)) - 1, 0)]
            event.setdefault("unheard", []).insert(
                0, {key: turn[key] for key in ("step", "loop", "seat", "marks")}
            )
    return {"events": events, "grids": list(_grids(list(turns.values()), list(transcript["seats"]), rounds))}


def _place(row: Mapping[str, Any], seat: str) -> tuple[Any, ...]:
    return row["step"], *row["loop"], seat


def _turns(transcript: Mapping[str, Any], rounds: Rounds) -> dict[tuple[Any, ...], Row]:
    """Each turn's last attempt, with its marks. In a game only events know the round."""
    round_at = {(event.get("game"), *event["loop"][1:2]): event["round"] for event in transcript["events"]}
    turns: dict[tuple[Any, ...], Row] = {}
    number = 0
    for attempt in transcript["answers"]:
        number = round_at.get((attempt.get("game"), *attempt["loop"][1:2]), number)
        place = _place(attempt, attempt["seat"])
        failed = turns[place]["status"] if place in turns and attempt["status"] == "fallback" else None
        turns[place] = attempt | {"marks": rounds.marks(attempt | {"round": number}), "failed": failed}
    return turns


def _grids(turns: list[Row], seats: list[str], rounds: Rounds) -> Iterator[Row]:
    """For each question that is asked in several rounds, each seat's answers by round."""
    asked: dict[tuple[Any, str], list[Row]] = {}
    for turn in turns:
        if turn["seat"] and turn["marks"]:
            asked.setdefault((turn.get("game"), turn["name"] or turn["step"]), []).append(turn)
    for (game, name), own in asked.items():
        columns: dict[Marks, dict[str, list[Row]]] = {}
        for turn in sorted(own, key=lambda turn: rounds.order(turn) or ()):
            marks = turn["marks"][:1] if game else turn["marks"]
            columns.setdefault(marks, {}).setdefault(turn["seat"], []).append(turn)
        present = [seat for seat in seats if any(seat in column for column in columns.values())]
        if len(columns) < 2 or not present:
            continue
        shown = list(columns)[: max(MOST_GRID_CELLS // len(present), 2)]
        yield {
            "game": game,
            "title": column_name(name) if game or own[0]["name"] else "answers",
            "columns": shown,
            "more": len(columns) - len(shown),
            "rows": [[seat, [_cell(columns[marks].get(seat, [])) for marks in shown]] for seat in present],
        }


def _cell(turns: list[Row]) -> str:
    def said(turn: Row) -> str:
        if turn["value"] is None:
            return f"({turn['failed'] or turn['status']})"
        values = turn["value"] if isinstance(turn["value"], list) else [turn["value"]]
        text = ", ".join(map(level, values)) + " (fallback)" * (turn["status"] == "fallback")
        return text if len(text) <= _TEXT_IN_A_CELL else f"{text[: _TEXT_IN_A_CELL - 1]}…"

    return " / ".join(map(said, turns))


def curves(rows: Mapping[str, list[Row]], labels: Mapping[str, str], rounds: Rounds) -> list[Row]:
    """A curve for each measure whose numbers in this trial lie in several rounds or games."""
    found, axes = [], ["game", *rounds.loop_names()]
    for name, own in rows.items():
        points: dict[Marks, list[Any]] = {}
        for row in own:
            marks = tuple((column_name(axis), level(row[axis])) for axis in axes if row.get(axis) is not None)
            points.setdefault(marks, []).extend([] if row["value"] is None else [row["value"]])
        values = [value for point in points.values() for value in point]
        if len(points) > 1 and values and all(isinstance(value, int | float) for value in values):
            rate, several = (
                all(isinstance(value, bool) for value in values),
                max(map(len, points.values())) > 1,
            )
            found.append(
                {
                    "title": f"{'share of ' if rate else 'mean '}" * several + labels[name],
                    "rate": rate,
                    "points": [[marks, fmean(point) if point else None] for marks, point in points.items()],
                }
            )
    return found[:MOST_CURVES]
