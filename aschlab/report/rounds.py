"""Places what happened in a trial in its study's rounds and phases."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

from aschlab.report.formatting import column_name, level

Row = Mapping[str, Any]
"""An event or an answer."""

Marks = tuple[tuple[str, str], ...]
"""The passes that something lies in, the outermost first, such as (("phase", "forming"), ("round", "3"))."""

_PHASES = {"deal": "start", "learn": "end"}  # the table's own
_GAME_LOOPS = 3  # the numbers that place a move in its series


class _Step(NamedTuple):
    position: int
    written: Row


class Rounds:
    def __init__(self, study: Mapping[str, Any]) -> None:
        self._steps = study.get("steps") or []
        game = study.get("game") or {}
        self._phases = {} if "rules" in game else game.get("phases", {})
        self._played_at = next((n for n, step in enumerate(self._steps) if "play" in step), 0)
        self._path = cache(self._find_path)

    def marks(self, row: Row) -> Marks:
        """In a game, the round and the phase. Else each named loop's pass, and the outermost loop's."""
        if row.get("game"):
            phase = _PHASES.get(
                row["step"], column_name(row["step"].removeprefix("game.phases.").partition(".")[0])
            )
            return (("round", str(row["round"])), ("", phase)) if row.get("round") else ()
        marks: list[tuple[str, str]] = []
        for step, number in self._passes(row):
            name, passes = step.written.get("as"), step.written.get("repeat")
            if number is not None and passes is not None and (name or not marks):
                element = passes[number - 1] if isinstance(passes, list) and number <= len(passes) else number
                is_plain = isinstance(element, str | int) and "{{" not in str(element)
                marks.append((column_name(name or "round"), level(element if is_plain else number)[:40]))
        return tuple(marks)

    def order(self, row: Row) -> tuple[int, ...] | None:
        """A key that sorts by time. None for what followed the steps or the games, such as a measure."""
        start = (self._played_at, 0, *row["loop"][:_GAME_LOOPS]) if row.get("game") else ()
        places = [(step.position, number or 0) for step, number in self._passes(row)]
        turn = row["loop"][-1:] if places else ()  # which tells turns by bids apart
        return (*start, *(part for place in places for part in place), *turn) or None

    def loop_names(self) -> list[str]:
        """The names of the loops, each before those inside it."""
        steps = [*self._steps, *(step for own in self._phases.values() for step in own)]
        names = ["game", "round"] if self._phases else []
        for step in steps:
            names += [step["as"]] if "repeat" in step and step.get("as") else []
            steps += step.get("steps") or ()
        return list(dict.fromkeys(names))

    def _passes(self, row: Row) -> list[tuple[_Step, int | None]]:
        """The steps down to a row's own, each with its pass or group if it has several."""
        numbers = iter(row["loop"][_GAME_LOOPS if row.get("game") else 0 :])
        return [
            (step, next(numbers, None) if step.written.keys() & {"repeat", "groups"} else None)
            for step in self._path(row["step"])
        ]

    def _find_path(self, key: str) -> list[_Step]:
        path, steps, key = [], self._steps, key.removesuffix(".bids")
        key = re.sub(r"(?<=\d)\.actions\..*", "", key)  # what follows from an action happens at its ask
        if phase := re.fullmatch(r"game\.phases\.([^.]+)(.*)", key):
            steps, key = self._phases.get(phase[1], []), f"steps{phase[2]}"
        for position in map(int, key.split(".")[1::2]) if re.fullmatch(r"(steps\.\d+\.?)+", key) else ():
            if position >= len(steps):
                return []
            path.append(_Step(position, steps[position]))
            steps = steps[position].get("steps") or []
        return path
