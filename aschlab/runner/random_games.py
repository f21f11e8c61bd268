"""Plays a game in YAML with random moves, to reach its rare branches and to see whether it can be won."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle

from aschlab.core.errors import Mistake, StudyError
from aschlab.core.notices import notice
from aschlab.core.templates import names_used
from aschlab.graphs.placebo_players import Placebo
from aschlab.graphs.services import RunServices
from aschlab.graphs.spec import Asks
from aschlab.graphs.steps import EndStep
from aschlab.runner.trials import TrialPlayer
from aschlab.study.design import Cell, Slot
from aschlab.study.name_checks import names_made

_GAMES, _MOST_GAMES = 12, 60  # the second while nobody has won
_FEWEST_GAMES, _ENOUGH_ANSWERS = 4, 1_500
_PLAYERS: tuple[Placebo, ...] = ("lot", "lot", "first", "last")


async def play_at_random(
    trials: TrialPlayer, cells: Sequence[Cell], item: str, services: RunServices
) -> None:
    """Raises `StudyError` with the first mistake that a game meets."""
    spec = trials.blueprint.spec
    if (game := spec.written_game) is None:
        return
    steps, games, answers = spec.all_steps(), [], 0
    ends = [
        key
        for key, step in steps.items()
        if isinstance(step, EndStep) and isinstance(step.end, str) and key[0] == "game"
    ]
    for number, cell, player in zip(range(1, _MOST_GAMES + 1), cycle(cells), cycle(_PLAYERS), strict=False):
        try:
            outcome = await trials.steps_of(Slot(cell, item, number), replace(services, placebo=player))
        except StudyError:
            if player == "lot":
                raise
            continue  # such as a division by a bound of 0, which a model may never give
        games += outcome.record["games"]
        answers += len(outcome.answers)
        is_won = any(one["winner"] for one in games) or not (game.wins or ends)
        if (is_won and number >= _GAMES) or (answers > _ENOUGH_ANSWERS and number >= _FEWEST_GAMES):
            break
    if games and not is_won:
        problem = f"No side won any of {len(games)} games of random moves."
        asks = [step for step in steps.values() if isinstance(step, Asks) and getattr(step, "save", None)]
        is_open = any(step.answer_types() not in (["choice"], ["scale"]) for step in asks)
        if is_open and (ends or names_used(game.wins) & {*names_made(steps.values())}):
            notice(f"{problem} Check that the game can be won, for example with `aschlab.play`.")
        else:
            key = ("game", "wins") if game.wins else ends[0]
            raise StudyError(
                Mistake(problem, key, "Check the conditions, and that `rounds` leaves time for them.")
            )
