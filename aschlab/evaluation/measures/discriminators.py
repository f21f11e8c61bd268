"""Scores of a text that rest on many small verdicts: does this context support this statement?"""

import re
from collections.abc import Awaitable, Callable, Iterable, Sequence
from statistics import fmean

from aschlab.core.concurrency import all_of

Judge = Callable[[str, str], Awaitable[bool | None]]
"""Takes a statement and a context. None when the verdict could not be read."""

_BREAK = re.compile(r"""(?:(?<=[.!?])|(?<=[.!?]["'”’)]))[ \t]+(?![a-z])|(?<=[。！？])|\n""")
_NO_END = re.compile(r"(?:\b(?:Mr|Mrs|Ms|Dr|Prof|St|Mt|vs|e\.g|i\.e)|(?<![\w'’])[A-HJ-Z]|^\d+)\.$")


def sentences(text: str) -> list[str]:
    """Split at line ends and at sentence marks, but not after a title, an initial or a list number."""
    found: list[str] = []
    for piece in map(str.strip, _BREAK.split(text)):
        if not any(character.isalnum() for character in piece):
            continue
        if found and _NO_END.search(found[-1]):
            found[-1] += f" {piece}"
        else:
            found.append(piece)
    return found


async def consistency(judge: Judge, text: str, samples: Sequence[str]) -> float | None:
    """After SelfCheckGPT: the share of the samples that support a sentence, averaged over the sentences.

    1 is fully consistent. Unreadable verdicts are left out, and with none left the score is None.
    """
    shares = await all_of(
        _share([judge(sentence, sample) for sample in samples]) for sentence in sentences(text)
    )
    return _mean(shares)


async def facts_kept(judge: Judge, text: str, facts: Sequence[str] | str) -> float | None:
    """After FActScore: the share of the facts that the text supports. One text counts by sentence.

    Unreadable verdicts are left out, and with none left the score is None.
    """
    listed = sentences(facts) if isinstance(facts, str) else facts
    return await _share([judge(fact, text) for fact in listed])


async def _share(verdicts: list[Awaitable[bool | None]]) -> float | None:
    return _mean(await all_of(verdicts))


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
