"""Assigns items to the levels of between-subjects factors."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from aschlab.core.chance import rng_from
from aschlab.core.spec import Spec


class BetweenSpec(Spec):
    factors: list[str] = Field(min_length=1)
    block: str | None = None
    """A column of the items. The levels are balanced within each of its values."""


def _or_list(written: Any) -> Any:
    if isinstance(written, dict):
        return written | {"factors": [one] if isinstance(one := written.get("factors"), str) else one}
    return {"factors": [written] if isinstance(written, str) else written}


Between = Annotated[BetweenSpec, BeforeValidator(_or_list, json_schema_input_type=list[str] | BetweenSpec)]


def assign(
    items: Mapping[str, Mapping[str, Any]], arms: Sequence[str], block: str | None, seed: int
) -> dict[str, str]:
    """Give each item an arm, in permuted blocks: every run of `len(arms)` items has each arm once.

    An item's arm depends only on the items before it, so adding more at the end moves none.
    """
    seen: Counter[str] = Counter()
    assigned = {}
    for name, item in items.items():
        group = str(item.get(block, "")).strip() if block else ""
        turn, place = divmod(seen[group], len(arms))
        assigned[name] = rng_from(seed, "between", group, turn).sample(sorted(arms), len(arms))[place]
        seen[group] += 1
    return assigned
