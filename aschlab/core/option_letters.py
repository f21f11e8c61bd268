"""Finds options that carry letters or speak of other options, and so would lose their meaning if moved."""

import re
from collections.abc import Sequence
from typing import NamedTuple

LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

_OWN_LETTER = re.compile(r"\s*[(\[]?([A-Za-z])(?:[)\]][.:]?\s*|[.:]\s*|\s+[-–]\s+)(?=\S)")
# A capital on its own, but not the article of "A red car", the pronoun, or a part of "A.I." or "B-52".
_LETTER = re.compile(
    r"(?<![\w'’.°-])(?!(?:^|(?<=[.!?:] ))A (?!and |or |only|alone|but |is |nor )[\w$£€]|I['’ ])"
    r"([A-Z])(?![\w'’+-]|\.\w)|(?<=\()([a-z])(?=\))"
)
_OF_OTHERS = re.compile(
    r"(?i)\b(?:both|neither|either|only|alone|same as|options?|answers?|choices?|and|or)\b"
)
_BY_PLACE = re.compile(
    r"(?i)\b(?:all|none|both|neither|any|either|one|some)\b.{0,24}"
    r"\b(?:above|preceding|previous|foregoing|(?:first|last) \w+)"
    r"(?: (?:options?|answers?|choices?|statements?|are|is|correct|true|false|apply|applies))*\W*$"
    r"|^\W*(?:all|none|both|neither) of (?:these|those|them)\b"
)
_ONLY_LETTERS = re.compile(r"(?i)(?:both |only )?[a-h](?:\s*(?:[,&+]|,? and|,? or)\s*[a-h])+(?: only)?\.?")


class Layout(NamedTuple):
    labels: list[str]
    pinned: frozenset[int]  # the positions whose options never move
    lettered: bool  # whether aschlab's own letters may stand before them


def layout_of(labels: Sequence[str]) -> Layout:
    own, everywhere = LETTERS[: len(labels)], frozenset(range(len(labels)))
    carried = [found for label in labels if (found := _OWN_LETTER.match(label))]
    if len(carried) == len(labels) > 1 and "".join(found[1].upper() for found in carried) == own:
        return Layout([found.string[found.end() :] for found in carried], everywhere, True)
    named = [{(big or small).upper() for big, small in _LETTER.findall(label)} & set(own) for label in labels]
    in_place = len(labels) > 1 and named[:2] == [{"A"}, {"B"}]  # as in Program A, Program B
    lone = [letters for letters in named if len(letters) == 1]
    of_others = any(
        (len(letters) > 1 or (letters and not lone[1:])) and _OF_OTHERS.search(label)
        for label, letters in zip(labels, named, strict=True)
    )
    if in_place or of_others or any(map(_ONLY_LETTERS.fullmatch, labels)):
        return Layout(list(labels), everywhere, True)
    pinned = frozenset(place for place, label in enumerate(labels) if _BY_PLACE.search(label))
    if any(re.search(r"(?i)\b(?:first|last)\b", labels[place]) for place in pinned):
        pinned = everywhere
    return Layout(list(labels), pinned, not any(named))
