"""Replies that continue a record, as in "Ms. Li chooses to" and then "accept the offer"."""

import re
from functools import partial

from aschlab.core.answers import Reading
from aschlab.core.questions import Options, Question, Text
from aschlab.core.reading import replies
from aschlab.core.reading.reasoning import split_reasoning
from aschlab.core.reading.refusals import steps_out_of_record

_MOST_REPEATED = 40  # words
_SUBJECT = re.compile(r"(?i)\W*(?:she|he|they)?\s*")
_SENTENCE_END = re.compile(r"""(?<!\bM[rsx])(?<!\bDr)(?<!\bMrs)(?<![.\s])[.!?]["'”’)*]*(?=\s+[^a-z\s])""")


def read_completion(
    reply: str, opening: str, question: Question, *, truncated: bool = False, language: str = "en"
) -> Reading:
    """Read what follows the `opening`, which a chat model tends to repeat with its numbers and options."""
    read = partial(replies.read, language=language, asked=opening)
    if isinstance(question, Text):
        refused = steps_out_of_record(split_reasoning(reply)[0], opening)
        return Reading("refused") if refused else read(reply, question, truncated=truncated)
    rest = _after(split_reasoning(reply)[0], opening.rpartition("\n")[2].split()[-_MOST_REPEATED:])
    reading = read(rest, question, truncated=truncated)
    if reading.status not in ("unreadable", "truncated") or not isinstance(question, Options):
        return reading
    # The record's sentence goes on with an option, as it does when the options are scored.
    sentence = first_sentence(rest.lstrip(" .…"), "")
    labels = "|".join(map(re.escape, sorted(question.labels, key=len, reverse=True)))
    found = re.match(rf"(?i)[*_\"']*({labels})\b", sentence)
    if not found or re.search(rf"(?i)\b(?:{labels}|or|if|unless)\b", sentence[found.end() :]):
        return reading
    return read(f"Answer: {found[1]}", question, truncated=truncated and len(sentence) == found.end())


def first_sentence(reply: str, opening: str) -> str:
    """What a reply adds to the `opening`, up to a full stop that is not inside a quotation."""
    reply = reply.strip()
    if opening and not reply[:1].islower():  # a chat model may announce its line, and repeat the opening
        before, _, after = reply.partition(opening)
        if not re.search(r"[\w,;] *\Z", before.rstrip("*_ ")):  # or the opening is inside a sentence
            reply = after.lstrip("* ") or reply
    line = reply.partition("\n")[0]
    ends = (line[: end.end()] for end in _SENTENCE_END.finditer(line))
    return next((part for part in ends if sum(map(part.count, '"“”')) % 2 == 0), line)


def _after(reply: str, words: list[str]) -> str:
    """What follows the whole opening, or the end of it that a reply takes up: "She chooses to"."""
    whole = " ".join(words)
    if len(words) > 1 and whole in reply:
        return reply.split(whole, 1)[1].strip()
    rest = reply[subject.end() :] if (subject := _SUBJECT.match(reply)) else reply
    ends = (" ".join(words[start:]) for start in range(len(words) - 1))
    return next((rest.removeprefix(end).strip() for end in ends if rest.startswith(end)), reply)
