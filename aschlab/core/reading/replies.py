"""From a whole reply to a `Reading`."""

import re
from dataclasses import replace
from itertools import islice
from typing import Any

from aschlab.core.actions import Actions
from aschlab.core.answers import Reading
from aschlab.core.languages import in_english_notation, words_of
from aschlab.core.option_letters import LETTERS
from aschlab.core.questions import Fields, Number, Options, Pick, Question, Scale, Text
from aschlab.core.reading.actions import as_lines, fields_to_read, named_actions
from aschlab.core.reading.cuts import came_before_the_cut
from aschlab.core.reading.fields import is_left_out, split_fields, text_fields
from aschlab.core.reading.markup import plain
from aschlab.core.reading.mentions import Claim, Mention, Rank
from aschlab.core.reading.numbers import all_numbers, find_numbers
from aschlab.core.reading.options import find_options, with_labels
from aschlab.core.reading.reasoning import split_reasoning
from aschlab.core.reading.reasons import reason_for
from aschlab.core.reading.refusals import after_declining, may_relent, refusal_in
from aschlab.core.reading.verdicts import settle

Typed = Options | Scale | Number

_MOST_MENTIONS = 1000  # past this, only a last line "Answer: X" is read
_LIST_NUMBER = re.compile(r"(?m)^\d\d?[.)] (?=\S)")
_LIST_ENTRY = re.compile(r"\s*(?:[-+•*]|\d\d?[.)](?= .*\n+\d\d?[.)] )) ")
_SPEAKER = re.compile(r"(?:A|\w+ \d+): ")
_BRACKETS = re.compile(r"(?<!\\)\[(?!\d+\](?:$|[^ ]| [^a-z]))([^][\n]{1,60})\](?!\()")
_CITED = re.compile(r"\d (?!to |of |is )[a-z]+ $")  # "206 bones [2]"
_SELF = re.compile(r"(?i)\b(?:myself|me)\b")


def read(
    reply: str, question: Question, *, truncated: bool = False, language: str = "en", asked: str = ""
) -> Reading:
    """What the reply answers to the question as it was shown. What is not certain is unreadable.

    `truncated` says that the model ran into its token limit. `asked` is the question's text.
    """
    visible, _ = split_reasoning(reply)
    nothing = Reading("truncated" if truncated else "unreadable")
    if not visible:
        return nothing
    if isinstance(question, Text):
        empty = truncated and not re.search(r"\w", visible)
        return _refusal(visible, language, False) or (nothing if empty else Reading("valid", visible))
    if isinstance(question, Fields | Actions):
        parse: Any = _fields if isinstance(question, Fields) else _action
        fields = None if truncated else parse(visible, question, language, asked)
        return Reading("valid", fields) if fields else _refusal(visible, language, True) or nothing
    exact = _exactly(visible, question) if isinstance(question, Typed) else question.parse(visible)
    if not truncated and question.allows(exact):
        return Reading("valid", exact)
    if not isinstance(question, Typed):
        return _refusal(visible, language, True) or nothing

    return _typed(visible, question, truncated, language, asked) or nothing


def is_named(value: Any, visible: str, question: Question, language: str = "en") -> bool:
    """Whether a reply names an answer at all, whatever it says of it."""
    if isinstance(question, Fields):
        given = [(value[name], one) for name, one in question.fields if value[name] is not None]
        return all(is_named(part, visible, one, language) for part, one in given)
    if not isinstance(question, Typed):
        return question.say(value).casefold() in visible.casefold()
    named = named_in(visible, question, language)
    return all(one in named for one in (value if isinstance(question, Pick) else [value]))


def named_in(visible: str, question: Typed, language: str = "en") -> list[Any]:
    """The legal options or numbers that a reply names. To name "approve" is to name its opposite, too."""
    text = _plain(visible, question, language)
    mentions = _find(text, question)
    found = {one.value for one in mentions} | {one.opposite for one in mentions}
    if not isinstance(question, Options):
        return sorted(filter(question.allows, found | all_numbers(text)))
    for at, label in enumerate(question.labels):  # "cooperating" names "cooperate"
        if len(label) > 3 and label.isalpha() and re.search(rf"(?i)\b{label.removesuffix('e')}", text):
            found.add(at)
    return [option for at, option in enumerate(question.options) if at in found]


def _typed(visible: str, question: Typed, truncated: bool, language: str, asked: str) -> Reading | None:
    text, mentions = _mentions(visible, question, language)
    claims = _claims(visible, text, mentions, question, language, asked)
    answer, declining = settle(text, claims), after_declining(visible)
    if answer is None and not truncated and question.allows(last := _closing_answer(visible, question)):
        return Reading("valid", last, reason_for(visible, question, []))
    if answer is None or (declining and answer.rank == Rank.CHOSEN):
        refusal = _refusal(visible, language, True)
        if refusal and not named_in(visible, question, language):
            return Reading("refused")
        if refusal and declining:
            return Reading("refused", doubtful=bool(answer) or may_relent(declining))
        if refusal and language != "en":  # in English it is a disclaimer, which an answer may follow
            return refusal
        return None if truncated or isinstance(question, Pick) else _undecided(text, claims)
    if answer.rank != Rank.MARKED and _declines_after_all(text, answer):
        return Reading("refused", doubtful=True)
    if truncated and not came_before_the_cut(text, answer, question):
        return None
    values = [question.options[at] if isinstance(question, Options) else at for at in answer.values]
    said = [text[mention.start : mention.end] for mention in mentions if mention.value in answer.values]
    reason = reason_for(visible, question, sorted(set(said), key=len, reverse=True))
    if not isinstance(question, Pick):
        if len(values) > 1 or (truncated and not question.allows(values[0])):
            return None
        legal = question.allows(values[0])
        return Reading("valid", values[0], reason) if legal else Reading("unreadable", named=(values[0],))
    if len(values) < question.count and _may_name_more(text, answer, claims):
        return None
    if question.allows(values):
        return Reading("valid", values, reason)
    return None if truncated else Reading("unreadable", reason=reason, named=tuple(values))


def _declines_after_all(text: str, answer: Claim) -> bool:
    """Whether a refusal stands beside a lone value, such as an anchor, or in or after a choice's sentence."""
    if answer.rank == Rank.ALONE and not answer.start:  # a mere disclaimer may follow an answer
        return bool(after_declining(text)) and not may_relent(text)
    start = max(text.rfind(end, 0, answer.start) for end in ".!?\n") + 1 if answer.rank == Rank.CHOSEN else 0
    return bool(refusal_in(text[start:], typed=True)) and not may_relent(text[start:])


def _undecided(text: str, claims: list[Claim]) -> Reading | None:
    """A reply that ends on "Answer: A or B" plainly gives no one answer, so no reader may pick one."""
    last = claims[-1] if claims else None
    if last and last.rank >= Rank.ALONE and len(last.values) > 1:
        return Reading("unreadable", named=(text[last.start : last.end],))
    return None


def _claims(
    visible: str, text: str, mentions: list[Mention], question: Typed, language: str, asked: str
) -> list[Claim]:
    """Every claim, in order. One whose value stands in square brackets is marked."""
    from aschlab.core.reading.claims import Setting, find_claims, is_doubted  # slow to compile

    lists, units = isinstance(question, Pick), isinstance(question, Number)
    listed = bool(_LIST_ENTRY.match(visible)), bool(_LIST_ENTRY.match(visible.rpartition("\n")[2]))
    doubt = None if language == "en" else words_of(language)["doubt"]
    claims = find_claims(
        text, mentions, Setting(asked, lists, units, not isinstance(question, Options), listed, doubt)
    )
    marked = set()
    for found in () if lists else islice(_BRACKETS.finditer(visible), 20):
        inside, named = _mentions(found[1], question, language)
        before = re.split(r"[.!?]\s|\n", visible[max(found.start() - 400, 0) : found.start()])[-1]
        if not _CITED.search(before) and not is_doubted(before.replace("’", "'")):
            marked |= {(one.value,) for one in named if one.end - one.start == len(inside)}
    return [replace(one, rank=Rank.MARKED) if one.values in marked else one for one in claims]


def _refusal(visible: str, language: str, typed: bool) -> Reading | None:
    if language != "en" and re.search(
        "(?i)" + words_of(language)["refusal"], visible[:200].replace("’", "'")
    ):
        return Reading("refused", doubtful=True) if typed or len(visible) < 200 else None
    return refusal_in(visible, typed=typed)


def _fields(visible: str, question: Fields, language: str, asked: str) -> dict[str, Any] | None:
    """Read every field, or none. A field that is given twice must read the same both times."""
    parts, values = split_fields(visible, question), text_fields(visible, question)
    if values is None or not parts:
        return None
    for name, inner in question.fields:
        if isinstance(inner, Text):
            continue
        found = []
        for text in parts.get(name, ()):
            said = text.partition("\n\n" if isinstance(inner, Pick) else "\n")[0]
            reading = read(said, inner, language=language, asked=asked)
            if reading.status != "valid" and not (name in question.optional and is_left_out(said)):
                return None
            found.append(reading.value)
        if any(one != found[0] for one in found) or not (found or name in question.optional):
            return None
        values[name] = found[0] if found else None
    return {name: values[name] for name, _ in question.fields}


def _action(visible: str, question: Actions, language: str, asked: str) -> dict[str, Any] | None:
    """Read the one action that a reply takes, with all its fields."""
    visible = as_lines(visible, question)
    names = {read(said, question.menu, language=language).value for said in named_actions(visible, question)}
    if len(names) != 1 or (name := names.pop()) is None:
        return None
    wanted = fields_to_read(visible, question, name)
    values = _fields(visible, wanted, language, asked) if wanted else None
    return values and {field: values[field] for field, _ in question.as_fields(name).fields}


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
    if not senses and isinstance(question, Pick) and is_left_out(said):
        return []
    if len(senses) != 1:
        return None
    option = question.options[senses.pop()]
    if isinstance(question, Pick):
        return [option]
    return option


def _plain(visible: str, question: Typed, language: str) -> str:
    text = plain(visible)
    if language != "en" and not isinstance(question, Options):
        text = in_english_notation(text, language)
    return _LIST_NUMBER.sub("", text) if len(_LIST_NUMBER.findall(text)) > 1 else text


def _mentions(visible: str, question: Typed, language: str) -> tuple[str, list[Mention]]:
    text = _plain(visible, question, language)
    mentions = _find(text, question)
    if len(mentions) > _MOST_MENTIONS:
        text = text.rpartition("\nAnswer:")[2]
        text = "" if len(text) > _MOST_MENTIONS else f"Answer:{text}"
        mentions = _find(text, question)
    return text, mentions


def _find(text: str, question: Typed) -> list[Mention]:
    if not isinstance(question, Options):
        numbers = list(islice(find_numbers(text, question), _MOST_MENTIONS + 1))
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


def _may_name_more(text: str, answer: Claim, claims: list[Claim]) -> bool:
    """Whether a short pick may go on in words that the rules can't follow, as in "Player 2 and myself"."""
    others = any(not set(claim.values) <= set(answer.values) for claim in claims)
    closing = answer.rank == Rank.MARKED and not text[answer.end :].strip(".")
    return not closing and (others or bool(_SELF.search(text)))
