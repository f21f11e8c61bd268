"""From a whole reply to a `Reading`."""

import re
from dataclasses import replace
from itertools import islice
from typing import Any

from aschlab.core.answers import Reading
from aschlab.core.languages import in_english_notation, words_of
from aschlab.core.option_letters import LETTERS
from aschlab.core.questions import Fields, Number, Options, Pick, Question, Scale, Text
from aschlab.core.reading.cuts import came_before_the_cut
from aschlab.core.reading.fields import split_fields
from aschlab.core.reading.markup import plain
from aschlab.core.reading.mentions import Claim, Mention, Rank
from aschlab.core.reading.numbers import find_numbers
from aschlab.core.reading.options import find_options, with_labels
from aschlab.core.reading.reasoning import split_reasoning
from aschlab.core.reading.reasons import reason_for
from aschlab.core.reading.refusals import declines_plainly, refusal_in
from aschlab.core.reading.verdicts import settle, sole_claim, with_marks

Typed = Options | Scale | Number

_MOST_MENTIONS = 1000  # past this, only a last line "Answer: X" is read
_LIST_NUMBER = re.compile(r"(?m)^\d\d?[.)] (?=\S)")
_IS_A_NAME = re.compile(r"\b(?:is|was|[Ii]t's) (?:actually )?([A-Z][a-z]+(?: [A-Z][a-z]+){0,3})\b(?!')")
_SPEAKER = re.compile(r"(?:A|\w+ \d+): ")
_BRACKETS = re.compile(r"(?<!\\)\[(?!\d+\](?:$|[^ ]| [^a-z]))([^][\n]{1,60})\](?!\()")
_SELF = re.compile(r"(?i)\b(?:myself|me)\b")


def read(
    reply: str, question: Question, *, truncated: bool = False, language: str = "en", asked: str = ""
) -> Reading:
    """What the reply answers to the question as it was shown. An ambiguous reply is unreadable.

    `truncated` says that the model ran into its token limit. `asked` is the question's text.
    """
    visible, _ = split_reasoning(reply)
    nothing = Reading("truncated" if truncated else "unreadable")
    if not visible:
        return nothing
    if isinstance(question, Text):
        empty = truncated and not re.search(r"\w", visible)
        return _refusal(visible, language, False) or (nothing if empty else Reading("valid", visible))
    if isinstance(question, Fields):
        fields = None if truncated else _fields(visible, question, language)
        return Reading("valid", fields) if fields else _refusal(visible, language, True) or nothing
    exact = _exactly(visible, question) if isinstance(question, Typed) else question.parse(visible)
    if not truncated and question.allows(exact):
        return Reading("valid", exact)
    if not isinstance(question, Typed):
        return _refusal(visible, language, True) or nothing

    from aschlab.core.reading.claims import find_claims  # its patterns are slow to compile

    text, mentions = _mentions(visible, question, language, asked)
    claims = find_claims(text, mentions, lists=isinstance(question, Pick), units=isinstance(question, Number))
    answer = settle(text, claims, units=isinstance(question, Number))
    if language != "en" and not (answer and answer.rank == Rank.MARKED):
        answer = sole_claim(text, claims, answer, words_of(language)["doubt"])
    if not isinstance(question, Pick):
        answer = with_marks(answer, claims, _bracketed(visible, question, language))
    if answer is None and not truncated and question.allows(last := _closing_answer(visible, question)):
        return Reading("valid", last, reason_for(visible, question, []))
    if (answer is None or answer.rank < Rank.CHOSEN) and (refusal := _refusal(visible, language, True)):
        legal = any(isinstance(question, Options) or question.allows(one.value) for one in mentions)
        if not legal or declines_plainly(visible):  # else it is a disclaimer, and an answer may follow
            return refusal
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


def _refusal(visible: str, language: str, typed: bool) -> Reading | None:
    if language != "en" and re.search(
        "(?i)" + words_of(language)["refusal"], visible[:200].replace("’", "'")
    ):
        return Reading("refused", doubtful=True) if typed or len(visible) < 200 else None
    return refusal_in(visible, typed=typed)


def _bracketed(visible: str, question: Typed, language: str) -> set[Any]:
    """The values that stand alone in square brackets. A bare number that ends a clause may be a citation."""
    values = set()
    for inside in _BRACKETS.findall(visible)[:20]:
        text, mentions = _mentions(inside, question, language, "")
        values |= {one.value for one in mentions if one.end - one.start == len(text)}
    return values


def _fields(visible: str, question: Fields, language: str) -> dict[str, Any] | None:
    """Read every field, or none. A field that is given twice must read the same both times.

    A field ends with its paragraph, so that a closing remark is never heard as part of it.
    """
    parts, values = split_fields(visible, [name for name, _ in question.fields]), {}
    for name, inner in question.fields:
        texts = [text.partition("\n\n")[0] for text in parts.get(name, ())]
        if isinstance(inner, Text):
            found = [re.sub(r'\A["“]([^"“”]*)["”]\Z', r"\1", text) for text in texts]
        else:
            found = [read(text.partition("\n")[0], inner, language=language).value for text in texts]
        if not found or found[0] is None or any(one != found[0] for one in found):
            return None
        values[name] = found[0]
    return values


def _closing_answer(visible: str, question: Typed) -> Any:
    """The value of a last line "Answer: X", whatever was mused before it, unless another line is like it."""
    lines = visible.replace("*", "").strip().splitlines()
    cued = [line.strip() for line in lines if re.match(r"(?i)\W*answer:", line)]
    return _exactly(cued[0], question) if cued and cued == [lines[-1].strip()] else None


def _exactly(visible: str, question: Typed) -> Any:
    """The usual reply, which is just what the cue asked for."""
    said = visible.removeprefix("Answer: ").removesuffix(".")
    if not isinstance(question, Options):
        is_digits = len(said) < 16 and said.isascii() and said.isdigit()
        return int(said) if is_digits and question.allows(int(said)) else None
    senses = {at for at, label in enumerate(question.labels) if label in (said, visible)} or {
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


def _mentions(visible: str, question: Typed, language: str, asked: str) -> tuple[str, list[Mention]]:
    text = plain(visible)
    if language != "en" and not isinstance(question, Options):
        text = in_english_notation(text, language)
    if len(_LIST_NUMBER.findall(text)) > 1:
        text = _LIST_NUMBER.sub("", text)
    mentions = _find(text, question, asked)
    if len(mentions) > _MOST_MENTIONS:
        text = text.rpartition("\nAnswer:")[2]
        text = "" if len(text) > _MOST_MENTIONS else f"Answer:{text}"
        mentions = _find(text, question, asked)
    return text, mentions


def _find(text: str, question: Typed, asked: str) -> list[Mention]:
    if not isinstance(question, Options):
        numbers = list(islice(find_numbers(text, question, asked), _MOST_MENTIONS + 1))
        return with_labels(text, numbers, dict(question.labels)) if isinstance(question, Scale) else numbers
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
