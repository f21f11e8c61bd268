"""The study's `words`: how sentences name the levels of a column."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator

from aschlab.evaluation.analysis.spec import Label, same_label


def _has_a_blank(pattern: str) -> str:
    if "{}" not in pattern:
        raise ValueError(
            'Put {} where the level goes, as in "at an offer of ${}", or give each level its words.'
        )
    return pattern


ColumnWords = dict[Label, str] | Annotated[str, AfterValidator(_has_a_blank)]

Phrases = Mapping[str, Any]
"""A column -> a phrase for each level, or one pattern for all."""


def phrase(words: Phrases, column: str, label: Any) -> str | None:
    """The study's phrase for a level. None if it gives none."""
    own = words.get(column.removeprefix("by.")) or {}
    if isinstance(own, str):
        return own.replace("{}", f"{label:.12g}" if isinstance(label, float) else str(label))
    return next((text for key, text in own.items() if same_label(key, label)), None)
