"""From a whole reply to a `Reading`."""

import re
from dataclasses import replace
from itertools import islice
from typing import Any

from aschlab.core.answers import Reading
from aschlab.core.questions import LETTERS, Number, Options, Pick, Question, Scale, Text
from aschlab.core.reading.claims import Claim, find_claims
from aschlab.core.reading.cuts import came_before_the_cut
from aschlab.core.reading.markup import plain
from aschlab.core.reading.mentions import Mention, Rank
from aschlab.core.reading.numbers import find_numbers
from aschlab.core.reading.options import find_options
from aschlab.core.reading.reasoning import split_reasoning
from aschlab.core.reading.reasons import reason_for
from aschlab.core.reading.refusals import refuses
from aschlab.core.reading.verdicts import settle

Typed = Options | Scale | Number

_MOST_MENTIONS = 1000  # past this, only a last line "Answer: X" is read
_LIST_NUMBER = re.compile(r"(?m)^\d\d?[.)] (?=\S)")
_IS_A_NAME = re.compile(r"\b(?:is|was|[Ii]t's) (?:actually )?([A-Z][a-z]+(?: [A-Z][a-z]+){0,3})\b(?!')")
_SPEAKER = re.compile(r"(?:A|\w+ \d+): ")
_SELF = re.compile(r"(?i)\b(?:myself|me)\b")


def read(reply: str, question: Question, *, truncated: bool = False) -> Reading:
    """What the reply answers to the question as it was shown. An ambiguous reply is unreadable.

    `truncated` says that the model ran into its token limit.
    """
    visible, _ = split_reasoning(reply)
    nothing = Reading("truncated" if truncated else "unreadable")
    if not visible:
        return nothing
    if isinstance(question, Text):
        if refuses(visible, typed=False):
            return Reading("refused")
        return nothing if truncated and not re.search(r"\w", visible) else Reading("valid", visible)
    if not isinstance(question, Typed):
        if not truncated and question.allows(value := question.parse(visible)):
            return Reading("valid", value)
        return Reading("refused") if refuses(visible, typed=True) else nothing
    if not truncated and (value := _exactly(visible, question)) is not None:
        return Reading("valid", value)

    text, mentions = _mentions(visible, question)
    claims = find_claims(text, mentions, lists=isinstance(question, Pick), units=isinstance(question, Number))
    answer = settle(text, claims)
    if (answer is None or answer.rank < Rank.CHOSEN) and refuses(visible, typed=True):
        return Reading("refused")
    if answer is None or (truncated and not came_before_the_cut(text, answer, claims, question)):
        return nothing
    values = (
        [question.options[at] for at in answer.values] if isinstance(question, Options) else answer.values
    )
    if (
        answer.rank < Rank.CHOSEN
        and isinstance(question, Options)
        and not _is_plain(text, answer, claims, question)
    ):
        return nothing
    said = [text[mention.start : mention.end] for mention in mentions if mention.value in answer.values]
    reason = reason_for(visible, question, sorted(set(said), key=len, reverse=True))
    if isinstance(question, Pick):
        if question.allows(values):
            return Reading("valid", values, reason)
        if truncated or (len(values) < question.count and _may_name_more(text, answer, claims)):
            return nothing
        return Reading("unreadable", reason=reason, named=tuple(values))
    return Reading("valid", values[0], reason) if len(values) == 1 and question.allows(values[0]) else nothing


def _exactly(visible: str, question: Typed) -> Any:
    """The usual reply, which is just what the cue asked for."""
    said = visible.removeprefix("Answer: ").removesuffix(".")
    if not isinstance(question, Options):
        is_digits = len(said) < 16 and said.isascii() and said.isdigit()
        return int(said) if is_digits and question.allows(int(said)) else None
    senses = {
        at for at, label in enumerate(question.labels) if label.lower() in (said.lower(), visible.lower())
    }
    if question.show == "letters" and len(said) == 1 and said.upper() in LETTERS[: len(question.labels)]:
        senses.add(LETTERS.index(said.upper()))
    if len(senses) != 1:
        return None
    option = question.options[senses.pop()]
    if isinstance(question, Pick):
        return [option] if question.count == 1 else None
    return option


def _mentions(visible: str, question: Typed) -> tuple[str, list[Mention]]:
    text = plain(visible)
    if len(_LIST_NUMBER.findall(text)) > 1:
        text = _LIST_NUMBER.sub("", text)
    mentions = _find(text, question)
    if len(mentions) > _MOST_MENTIONS:
        text = text.rpartition("\nAnswer:")[2]
        text = "" if len(text) > _MOST_MENTIONS else f"Answer:{text}"
        mentions = _find(text, question)
    return text, mentions


def _find(text: str, question: Typed) -> list[Mention]:
    if not isinstance(question, Options):
        return list(islice(find_numbers(text, question), _MOST_MENTIONS + 1))
    mentions = find_options(text, question.labels, lettered=question.show == "letters")
    everything = isinstance(question, Pick) and question.count == len(question.labels)
    mentions = mentions if everything else _without_echo(text, mentions, len(question.labels))
    # "A: ..." and "Player 2: ..." may say who is speaking.
    return [
        replace(one, value=None) if _SPEAKER.fullmatch(text, one.start, one.end + 2) else one
        for one in mentions
    ]


def _without_echo(text: str, mentions: list[Mention], count: int) -> list[Mention]:
    """Drops the lines "A. Red", "B. Blue" where a reply repeats or walks through the whole list."""
    heads = [
        mention
        for mention in mentions
        if text[max(mention.start - 8, 0) : mention.start].rpartition("\n")[2] in ("", "(", "Option ")
        and (
            re.match(r"[A-Z][.):] ", text[mention.start : mention.start + 3])
            or text.startswith((":", ") "), mention.end)
        )
    ]
    if count < 2 or [head.value for head in heads[:count]] != list(range(count)):
        return mentions
    echoed = set(heads[:count])
    return [mention for mention in mentions if mention not in echoed]


def _is_plain(text: str, answer: Claim, claims: list[Claim], question: Options) -> bool:
    """Whether options that no verb of choosing announces are the answer all the same."""
    if isinstance(question, Pick):
        alone = all(set(claim.values) <= set(answer.values) or claim.denied for claim in claims)
        return question.count == 1 and answer.rank == Rank.STATED and alone
    if question.show != "hidden":
        return answer.rank == Rank.STATED
    # An open question may get an answer that is no option: "Sydney is large. The capital is Perth."
    known = " ".join(question.labels).lower()
    return all(
        name.split()[-1].lower() in known or name.lower() in known for name in _IS_A_NAME.findall(text)
    )


def _may_name_more(text: str, answer: Claim, claims: list[Claim]) -> bool:
    """Whether a short pick may go on in words that the rules can't follow, as in "Player 2 and myself"."""
    others = any(not claim.denied and not set(claim.values) <= set(answer.values) for claim in claims)
    return others or bool(_SELF.search(text))
