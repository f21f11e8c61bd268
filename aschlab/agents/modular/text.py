"""Measures, shortens and splits the text that modules read and write."""

import re
from collections.abc import Iterable

from aschlab.core.events import Event
from aschlab.models.backend import CHARACTERS_PER_TOKEN

_BULLET = r"(?:(?:[-*•]|\d+[.):])\s+)"
_HEADING = re.compile(rf"#+\s.*|[-*_]{{3,}}|{_BULLET}?\*\*[^*]*[^*.!?]\*\*")
_PREAMBLE = re.compile(
    r"(?i)[\s*_#>]*(?:(?:certainly|sure(?: thing)?|of course|absolutely|okay|ok|alright|understood|got it"
    r"|(?:great|good) \w+)[!.,]"
    r"|[^.!?:\n]*\b(?:here(?:['’]s| is| are)|below (?:is|are)|(?:be|am) (?:happy|glad) to"
    r"|I(?:['’]ve| have) (?:revised|updated|rewritten|incorporated)|as an AI)\b[^.!?:\n]*[.!:]"
    r"|(?:\w+ ){0,2}(?:strategy|suggestions|notes|summary)(?: (?:for|as|on) [^.!?:\n]{1,40})?[*_]*:)[*_]*"
)
_SIGN_OFF = re.compile(
    r"(?is)(?<=[.!?*\"”\n])\s+[*_(]*(?:let me know|(?:I )?hope (?:this|that|these)|would you like|feel free"
    r"|good luck|this (?:revised |updated |new )?(?:strategy|version) (?:keeps|incorporates|retains|takes)).*"
)


def without_asides(text: str) -> str:
    """A reply without the preamble and the sign-off that chat models put around what was asked for."""
    start = 0
    while found := _PREAMBLE.match(text, start):
        start = found.end()
    return _SIGN_OFF.sub("", text[start:]).strip()


def tokens(events: Iterable[Event]) -> int:
    """An estimate that needs no tokenizer: four bytes to a token, and a few for the speaker's name."""
    return sum(4 + len(event["text"].encode()) // CHARACTERS_PER_TOKEN for event in events)


def clip(text: str, words: int) -> str:
    ends = [word.end() for word in re.finditer(r"\S+", text)]
    return text[: ends[words - 1]] if len(ends) > words else text


def items_in(text: str) -> list[str]:
    """The lines of a list, without their bullets, numbers or bold type, and without headings."""
    rows = [row.strip() for row in text.splitlines()]
    body = [row for row in rows if row and not _HEADING.fullmatch(row)] or rows
    lines = [re.sub(rf"^(?:#+\s+)?{_BULLET}?", "", row.replace("**", "")).strip() for row in body]
    return [row for row in lines if row and not row.endswith(":")]
