"""Settling on one claim as the reply's answer, or on none."""

import re

from aschlab.core.reading import words
from aschlab.core.reading.mentions import Claim, Rank

_CORRECTION = re.compile(
    rf"(?i)(?:(?<=[.,;!?\n(-])|(?<=[.,;!?-] )|(?<=but )|(?<=\bI )|(?<=let me )){words.CORRECTION}\b"
    r"|[.!?\n]\s?(?:or |no,|and no\b)"
)
_DISOWNED = re.compile(rf"(?i)\b{words.DISOWNS}\b")
_CUE = re.compile(rf"(?im)^(?:final )?{words.ANSWER} ?:")


def settle(text: str, claims: list[Claim]) -> Claim | None:
    """The answer on which all certain claims agree, unless the reply takes it back.

    A line "Answer: X" is what aschlab asks for, so it outweighs what was mused before it.
    """
    heads = {claim.values for claim in claims if claim.rank in (Rank.ALONE, Rank.HEADS_LINE)}
    given = [claim for claim in claims if claim.rank >= Rank.CHOSEN]
    if len(heads) > 1:  # the reply walks through the options
        given = [claim for claim in given if claim.rank != Rank.ALONE]
    cues = list(_CUE.finditer(text))
    if cues:
        start = cues[-1].start() if cues[-1][0].lower().startswith("final") else cues[0].start()
        given = [claim for claim in given if claim.start > start]
        if not any(claim.start > cues[-1].start() and claim.rank == Rank.MARKED for claim in given):
            return None
    if len({frozenset(claim.values) for claim in given}) != 1 or None in given[0].values:
        return None
    answer, end = max(given, key=lambda claim: claim.rank), max(claim.end for claim in given)
    disowned = answer.rank != Rank.MARKED and _DISOWNED.search(text, end, end + 80)
    return None if disowned or _CORRECTION.search(text, end) else answer
