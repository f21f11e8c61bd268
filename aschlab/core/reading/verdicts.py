"""Settling on one claim as the reply's answer, or on none."""

import re
from dataclasses import replace
from typing import Any

from aschlab.core.reading import words
from aschlab.core.reading.mentions import Claim, Rank

_CORRECTION = re.compile(
    rf"(?i)(?:^|(?<=[.,;!?\n(-])|(?<=[.,;!?-] )|(?<=but )|(?<=\bI )|(?<=let me )){words.CORRECTION}\b"
)
_UNSURE = re.compile(rf"(?i)\b{words.UNSURE}\b")
_SECOND = re.compile(r"(?i)[^.\n]*\b(?:and|but) |\W+or (?:maybe |perhaps )?")
_SECOND_VERB = re.compile(r"(?i)[^,\d]*(?:,? and|;|,(?= I\b)) (?:[a-z']+ ){1,6}")
_NAMED = re.compile(r"(?i)\bmy (?:choice|decision) (?:is|would be):? $")
_CUE = re.compile(rf"(?im)^(?:final )?{words.ANSWER} ?:")


def settle(text: str, claims: list[Claim], *, units: bool) -> Claim | None:
    """The firmest claim, unless the reply contradicts it, takes it back or answers otherwise."""
    live = _since_correction(text, [claim for claim in claims if claim.rank > Rank.DISMISSED])
    if not live:
        return None
    top = max(claim.rank for claim in live)
    firmest = [claim for claim in live if claim.rank == top]
    firmest = [claim for claim in firmest if not claim.soft] or firmest
    answer = firmest[-1]
    if answer.final:
        firmest = [claim for claim in firmest if claim.final]
    if top == Rank.MARKED:
        rivals = firmest + [
            claim
            for claim in live
            if claim.rank == Rank.CHOSEN and claim.start > answer.start and not claim.soft
        ]
    elif top == Rank.CHOSEN:
        rivals = list(firmest)
    else:
        rivals = list(live)
    rivals += [claim for claim in live if claim.start > answer.start and _goes_with(text, answer, claim)]
    if units and top < Rank.MARKED and not _NAMED.search(text[max(answer.start - 40, 0) : answer.start]):
        rivals += [claim for claim in claims if any(_divides(text, one, claim) for one in firmest)]
    if any(set(rival.values) != set(answer.values) for rival in rivals):
        return None
    if not any(claim.enough for claim in firmest) or None in answer.values:
        return None
    if top < Rank.CHOSEN and _UNSURE.search(text):
        return None
    denials = [claim for claim in claims if claim.denied and set(claim.values) == set(answer.values)]
    if denials and top < Rank.CHOSEN:
        return None
    last_word = max(claim.end for claim in live if set(claim.values) == set(answer.values))
    return None if _taken_back(text, last_word, claims) or _CUE.search(text, last_word) else answer


def with_marks(answer: Claim | None, claims: list[Claim], marked: set[Any]) -> Claim | None:
    """Let the one value in square brackets be the answer, unless the reply stands behind another."""
    live = [claim for claim in claims if claim.rank > Rank.DISMISSED and set(claim.values) == marked]
    if len(marked) != 1 or None in marked or not live or (answer and answer.rank == Rank.MARKED):
        return answer
    if answer and answer.rank == Rank.CHOSEN and not answer.soft and set(answer.values) != marked:
        return None
    return replace(live[-1], rank=Rank.CHOSEN)


def sole_claim(text: str, claims: list[Claim], answer: Claim | None, doubt: str) -> Claim | None:
    """Outside English: the only candidate, or a plain choice, if nothing in its sentence casts doubt."""
    if answer is None or answer.rank < Rank.CHOSEN:
        answer = claims[0] if len({claim.values for claim in claims}) == 1 else None
    if answer is None or answer.rank == Rank.DISMISSED or None in answer.values:
        return None
    before = re.split(r"[.!?] |\n", text[: answer.start])[-1]
    after = re.split(
        r"(?<=[.!?])(?: |$)|\n|,? (?:weil|denn|porque|parce que|car) |,?因为", text[answer.end :]
    )[0]
    return (
        None if re.search(f"(?i){doubt}|[?¿]", f"{before} § {after}") else replace(answer, rank=Rank.CHOSEN)
    )


def _goes_with(text: str, answer: Claim, later: Claim) -> bool:
    """Whether a later claim is a second answer, as in "A for the first and B for the second" or "7. Or 8"."""
    near = later.start - answer.end < 80 and _SECOND.fullmatch(text, answer.end, later.start)
    return bool(near) and not text.startswith((" is ", " was ", " can "), later.end)


def _divides(text: str, answer: Claim, other: Claim) -> bool:
    """Whether two amounts are shares, as in "I take 7 and send you 3". Only the question tells which."""
    if other.start < answer.start:
        return other.kept and other.rank > Rank.DISMISSED
    if other.start - answer.end > 200 or other is answer:
        return False
    gap = text[answer.end : other.start]
    return not re.search(r"[.!?] ", gap) and (other.kept or bool(_SECOND_VERB.fullmatch(gap)))


def _taken_back(text: str, start: int, claims: list[Claim]) -> bool:
    """In "B. The others said A, but that is wrong", it is A that is wrong."""
    other = min((claim.start for claim in claims if claim.start > start), default=len(text))
    corrections = _CORRECTION.finditer(text, start)
    return any(found.start() < other or not found[0].lower().startswith("th") for found in corrections)


def _since_correction(text: str, claims: list[Claim]) -> list[Claim]:
    """The claims after the last "wait" or "on reflection" that a new choice follows."""
    chosen = [claim.start for claim in claims if claim.rank >= Rank.CHOSEN]
    corrections = [found.start() for found in _CORRECTION.finditer(text, 0, chosen[-1])] if chosen else []
    return [claim for claim in claims if claim.start > corrections[-1]] if corrections else claims
