"""Refuses a `branch` step whose factor would already have mattered before it."""

from collections.abc import Iterator, Sequence
from typing import Any

from aschlab.agents.spec import SeatSpec
from aschlab.core.errors import Key, Mistake, suggest
from aschlab.core.templates import names_used, templates_in, uses
from aschlab.graphs.steps import BranchStep, EndStep
from aschlab.study.spec import StudySpec


def branch_mistakes(
    spec: StudySpec, factors: list[str], seats: Sequence[tuple[str, SeatSpec]]
) -> Iterator[Mistake]:
    steps = spec.all_steps()
    branches = {key: step for key, step in steps.items() if isinstance(step, BranchStep)}
    for number, (key, step) in enumerate(branches.items()):
        if number or len(key) > 2 or step.when is not True:
            advice = "Put it once among the study's own steps, with no `when`."
            yield Mistake("A study branches once, outside all loops.", key, advice)
            continue
        factor, earlier = step.branch, list(steps)[: list(steps).index(key)]
        if factor not in factors:
            yield Mistake(f"No factor is named '{factor}'.", (*key, "branch"), suggest(factor, factors))
        if spec.between and factor in spec.between.factors:
            yield Mistake(f"Each item meets one level of {factor}, so it has no branches.", ("between",))
        if spec.people.seats or any(seat.human for _, seat in seats):
            yield Mistake(
                "A person cannot live through several branches.", key, "Vary the factor between people."
            )
        is_after_game = any(hasattr(steps[one], "play") for one in earlier)
        if is_after_game and any(seat.learning for _, seat in seats):
            yield Mistake(
                "What is learned before a branch would belong to no trial.", key, "Branch before `play`."
            )
        parts: dict[Key, Any] = {
            (name,): getattr(spec, name) for name in ("values", "topology", "prompts", "reader")
        }
        parts |= {("models", name): one.model_dump(exclude_unset=True) for name, one in spec.models.items()}
        parts |= {
            ("seats", name): one.model_dump(by_alias=True, exclude_unset=True)
            for name, one in spec.seats.items()
        }
        parts |= {
            one: steps[one].model_dump(by_alias=True, exclude_unset=True, exclude={"steps"})
            for one in earlier
        }
        if game := spec.game:  # its options and seats are worked out at the start
            parts["game",] = game.model_dump(
                exclude_unset=True,
                exclude=set() if is_after_game else {"phases", "wins", "score", "rulebook"},
            )
        found = [
            place
            for outer, part in parts.items()
            for place, text in templates_in(part, outer)
            if _reads(text, factor)
        ]
        found += [
            ("seats", name)
            for name, seat in seats
            if factor in names_used(seat.model_dump(exclude_unset=True))
        ]
        found += [("game", "options", factor)] * (factor in getattr(game, "options", ()))
        for place in {place[:2]: place for place in reversed(found)}.values():
            advice = f"Use {factor} only in the steps after `branch`. A `set` there can take a value's place."
            yield Mistake(
                f"This uses {factor}, whose levels are to share all that comes before `branch`.",
                place,
                advice,
            )
        for one in (one for one in earlier if isinstance(steps[one], EndStep) and one[0] == "steps"):
            if not any(
                hasattr(steps.get(one[:n]), kind) for n in range(len(one)) for kind in ("repeat", "groups")
            ):
                yield Mistake(
                    "This `end` would skip the branch.", one, "Put it in a loop, or after `branch`."
                )


def _reads(text: str, factor: str) -> bool:
    used = uses(text, ())
    named = {part for name, part in used.lookups if name == "labels"}
    return factor in used.names or ("labels" in used.names and (factor in named or not named))
