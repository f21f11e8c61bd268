"""Whether a reply that ran into its token limit had plainly given its answer by then."""

import re

from aschlab.core.questions import Options, Question, Scale
from aschlab.core.reading.mentions import Claim

_SENTENCE_BEFORE = re.compile(r"[.!?]\s|[^:]\n")
_CUED_LINE = re.compile(r"(?i)(?:final )?answer:")
_STILL_THINKING = re.compile(r"(?i)\b(?:hmm+|let me (?:think|check|see|double|verify|re\w+)|but wait)\b")
_ANOTHER_MAY_FOLLOW = re.compile(r"[^\n]{0,12}\b(?:or|and|to|but)\b[^\n]{0,8}\Z| ?[-/]\Z")
_CLAUSE_ENDS = re.compile(r"\n|[.!,;:] | - | \(|\b(?:because|since|as)\b")


def came_before_the_cut(text: str, answer: Claim, question: Question) -> bool:
    """The answer must open the reply or have a cued line of its own, and can't be the start of another."""
    head, rest = text[: answer.start], text[answer.end :]
    opens = not _SENTENCE_BEFORE.search(head)
    cued = bool(_CUED_LINE.match(head.rstrip().rpartition("\n")[2]))
    if not (opens or cued) or _STILL_THINKING.search(rest) or _ANOTHER_MAY_FOLLOW.match(rest):
        return False
    if _CLAUSE_ENDS.search(rest):
        return True
    if rest.strip(".!)") or (head and not cued and not rest):
        return False
    if isinstance(question, Options):
        said = text[answer.start : answer.end].lower()
        longer = (label for label in map(str.lower, question.labels) if label != said)
        return len(said) == 1 or bool(rest) or not any(label.startswith(said) for label in longer)
    return isinstance(question, Scale) and (bool(rest) or abs(answer.values[0]) * 10 > question.high)
