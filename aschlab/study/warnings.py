"""Warns of what a study may well mean, but more likely does not."""

from collections.abc import Iterable
from typing import Any

from aschlab.core.notices import notice
from aschlab.models.roster import Roster
from aschlab.study.design import Design
from aschlab.study.spec import StudySpec

_MOST_LABELS = 30  # a column with more different values holds texts, and not labels or keys


def give_notices(spec: StudySpec, design: Design | None) -> None:
    for name, labels in design.factors.items() if design else ():
        if pair := near_twins(labels):
            notice(f"The factor {name} has both {pair[0]!r} and {pair[1]!r}, which count as different.")
    if spec.language != "en" and (
        (spec.game and not spec.written_game)
        or any(seat.is_agent() or seat.autogen for seat in spec.seats.values())
    ):
        notice("Agents' modules, teams and Python games stay English. Replace their words under `prompts`.")


def warn_of_self_judging(spec: StudySpec, design: Design, roster: Roster) -> None:
    """Warn if models are compared, and each is also its own judge."""
    judges = {getattr(step, key) for step in spec.all_steps().values() for key in step.model_keys}
    judges |= {one.judge or (None if one.similarity else one.model) for one in spec.measures.values()}
    rosters = [roster.resolve(cell.levels) for cell in design.cells]
    played = [name for name in spec.models if name not in judges]
    for judge in sorted(judges & spec.models.keys()):
        specs = {models[judge].spec for models in rosters}
        own = all(
            any(models[judge].spec == models[name].spec for name in played or [judge]) for models in rosters
        )
        if len(specs) > 1 and own:
            notice(
                f"Each of the compared models is its own {judge}, so a difference between them may be one "
                f"between their judges. Give all the same judge with --model {judge}=SPEC."
            )


def near_twins(values: Iterable[Any], most: int = _MOST_LABELS) -> tuple[str, str] | None:
    """Two texts that differ only by outer spaces, or by case if there are at most so many different ones."""
    texts = list(dict.fromkeys(value for value in values if isinstance(value, str)))
    seen: dict[str, str] = {}
    for text in texts:
        if (twin := seen.setdefault(text.strip() if texts[most:] else text.strip().casefold(), text)) != text:
            return twin, text
    return None
