"""Works out what a person has earned in a trial."""

import math
from collections.abc import Mapping
from typing import Any

from aschlab.core.errors import Mistake, StudyError
from aschlab.graphs.scope import Scope
from aschlab.graphs.state import MEASURE

KEY = ("people", "bonus")


def bonus_of(scope: Scope, written: Any, seat: str, seat_in_game: Mapping[int, str]) -> float | None:
    """The bonus as the trial now stands. None if it reads a skipped answer. Raises `StudyError`.

    `seat_in_game` has the person's seat in each game of a series, where that may change.
    """
    whole, games = Scope(scope.study, scope.state | {"loops": []}, MEASURE), scope.state["games"]
    own = {"games": games, "scores": [one["scores"][seat_in_game.get(one["game"], seat)] for one in games]}
    own = {name: value for name, value in own.items() if name not in whole.names}
    amount = whole.measure(written, KEY, apart=seat, seat=seat, **own)
    if amount is not None and not (isinstance(amount, int | float) and math.isfinite(amount)):
        raise StudyError(Mistake(f"A bonus is a number, but this gave {amount!r}.", KEY))
    return None if amount is None else float(amount)
