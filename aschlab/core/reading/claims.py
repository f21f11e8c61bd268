"""Finding the values that a reply gives for certain: marked, alone, or chosen in the first person.

Each form is matched from the start of its clause to the end, so words that no rule knows leave it unread.
"""

import re
from dataclasses import dataclass

from aschlab.core.reading import words as w
from aschlab.core.reading.mentions import Claim, Mention, Rank

_REACH = 400  # characters of context on each side; a fixed reach keeps the time linear
_MASK = "§"  # stands in for mentions, so that a "not" inside a label negates nothing


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


# What may stand between the mentions of one claim
_JOINER = _pattern(
    r"\)?(?: \([^()§\n]{1,40}\))?[ ,]{0,2}(?:(?:and/or|and|or|nor|to|through|plus|x|along with|as well as"
    r"|y|et|und)\b|[&/+×~和或-])?"
    r"[ ,]{0,2}(?:\(or )?(?:(?:maybe|perhaps|possibly|even|also|an?|option|myself|me),? ){0,2}\(?"
)
_LINE_JOINER = _pattern(r"\)?(?: \([^()§\n]{1,40}\))?(?:,?\n|; )(?:and )?")
_ALTERNATIVE = _pattern(r"\b(?:or|to|through|maybe|perhaps|possibly)\b|[/或~-]")

_SENTENCE_END = _pattern(r"(?<!approx)(?<!e\.g)(?<!\bvs)[.!?](?= |$)|\n")
_CLAUSE_START = _pattern(r"[,;] ?| - |\b(?:but|so|and) (?=I\b|my |the answer)")
_BUT = _pattern(r", but (?=I\b|my )")  # what was said or supposed before it does not reach further
_CUE_ABOVE = _pattern(rf"(?:\b({w.ANSWER_NOUN}|is):|\b(answer|answer is))\n(?!(?:final )?answer:)")

# What comes before an answer
_LEAD = rf"[^\w§]{{0,4}}(?:{w.LEAD_IN},? ){{0,3}}"
_FILL = rf"(?:[ :=(<≈~>$-]|\b{w.FILLER}\b){{0,14}}"
_THINK = r"(?:I (?:think|believe) (?:that )?)?"
_ME = rf"{_LEAD}{_THINK}I(?:'ll|'d|'m|'ve| am| have)?(?: {w.HELPER}){{0,4}}"
_IS = rf" ?(?:would |will |must |should )?{w.IS}"
_NOW = r"(?: (?:to|for|in) (?:the|this|your) (?:\w+ )?(?:question|round)| here)?"
_MARKED = _pattern(
    rf"{_LEAD}{_THINK}(?:here's |here is |故|所以|因此)?(?:{w.OWN} |la |die |我的|最终|正确){{0,3}}{w.ANSWER}"
    rf"(?: final\w?| correct\w?)?{_NOW}(?:{_IS}| ?[:=)-]){_FILL}"
)
_CHOSEN = _pattern(
    rf"(?:{_ME} {w.CHOOSE}|{_LEAD}{w.CHOOSE_ABROAD}|{_LEAD}I (?:think|believe) it(?:'s| is)"
    rf"|{_LEAD}(?!(?:the )?(?:offer|bid|option))(?:{w.OWN} ){{0,3}}{w.ANSWER_NOUN}{_NOW} ?[:=]"
    rf"|{_LEAD}(?:my|the (?:correct|final)) (?:{w.OWN} )?{w.ANSWER_NOUN}{_NOW}{_IS}(?: to {w.CHOOSE})?)"
    + _FILL
)
_DOES = _pattern(rf"{_ME} ")
_DOES_NOT = _pattern(rf"(?:{_ME}(?: not|n't| won't| can't| cannot)(?: {w.HELPER}){{0,2}}|not) ")
_DOES_WITH = _pattern(rf"{_ME} (?P<verb>[a-z]{{3,}})(?P<out> out)?(?: in| back| you| them| him| her)?{_FILL}")
_HANDS_OVER = _pattern(w.HANDS_OVER)
_BARE = _pattern(rf"{_LEAD}(?:it's |it is )?{_FILL}")

# What comes after it
_REASON = _pattern(  # or what was passed over, or the next key of a JSON object
    rf"\b{w.BECAUSE}\b.*|(?:, not| rather than| instead of) §+$|, [\w ]{{1,30}}:.*"
)
_ASIDE = _pattern(r" ?\((?!or\b|maybe\b)[^()]*\)")
_ENDS = rf"[^\w§]*(?:{w.TAG}[\s.,!]*)?(?:<\w+>)?$"
_ENDED = _pattern(_ENDS)
_UNIT = _pattern(rf"(?: ?(?!(?:{w.NO_UNIT}|{w.NEGATION})\b)[^\s\d§,;:()-]+(?![^\s,;:()-])){{1,3}}{_ENDS}")
_ONE_UNIT = _pattern(rf" ?[^\s§]*(?: (?:per|a) \w+)?{_ENDS}")
_GOES_ON = _pattern(rf"\)?(?:[,;]| -| {w.GOES_ON}\b)")
_HAS_OBJECT = _pattern(  # "I accept the offer", and not "I accept that it is unfair" or "I reject low offers"
    rf"[,;]| (?:the|this|that {w.PROPOSAL}|your|his|her|their|\w+'s|\w+ \d+|it|with|of|to|on|for|as|and)\b"
)
_NEGATED = _pattern(rf"\bI(?:'d| would| will| do)? ?{w.NEGATION}\b")
_IS_SUBJECT = _pattern(rf"(?: [\w/]+){{0,2}}? {w.NO_UNIT}\b")

# What casts doubt on it
_DOUBT_BEFORE = _pattern(rf"\b(?:{w.SUPPOSING}|{w.ELSEWHERE})\b")
_DOUBT_AFTER = _pattern(rf"\b(?:{w.SUPPOSING}|{w.ELSEWHERE}|{w.QUALIFYING})\b|{_MASK}")
_NOT_OWN = _pattern(rf"\b(?:{w.NEGATION}|played|picked|gave|offered|contributed)\b")
_REPORTS = _pattern(r"\b(?:asked for|requested|demanded|offered|gave|was|were):$|\b(?:al)?though\b|\bother\b")
_KEEPS = _pattern(rf"\b{w.KEEPS}\b")


@dataclass(frozen=True)
class Setting:
    """What the question adds to the reading of a reply."""

    asked: str  # the question's text
    lists: bool  # an answer may name several options
    units: bool  # words may follow it, as in "88 keys"
    numeric: bool
    listed: tuple[bool, bool]  # the first line and the last are entries of a list
    doubt: str | None  # outside English, the words that negate or suppose


def find_claims(text: str, mentions: list[Mention], setting: Setting) -> list[Claim]:
    pieces, position = [], 0
    for mention in mentions:
        pieces += [text[position : mention.start], _MASK * (mention.end - mention.start)]
        position = mention.end
    masked = "".join(pieces) + text[position:]
    sole = len({mention.value for mention in mentions}) == 1
    return [_claim(text, masked, run, setting, sole) for run in _runs(masked, mentions, setting.lists)]


def is_doubted(before: str) -> bool:
    """Whether the words before a value, in its sentence, negate it, suppose it or make it another's."""
    return bool(_DOUBT_BEFORE.search(before) or _NOT_OWN.search(_CLAUSE_START.split(before)[-1]))


def _runs(masked: str, mentions: list[Mention], lists: bool) -> list[list[Mention]]:
    runs: list[list[Mention]] = []
    for mention in mentions:
        gap = masked[runs[-1][-1].end : mention.start] if runs else "."
        if len(gap) < 80 and (
            (_JOINER.fullmatch(gap) and (lists or not gap.endswith("(") or "or" in gap))
            or (lists and _LINE_JOINER.fullmatch(gap))
        ):
            runs[-1].append(mention)
        else:
            runs.append([mention])
    return runs


def _claim(text: str, masked: str, run: list[Mention], setting: Setting, sole: bool) -> Claim:
    start, end, first = run[0].start, run[-1].end, run[0]
    values = tuple(dict.fromkeys(mention.value for mention in run))
    if len(values) > 1 and _ALTERNATIVE.search(masked, start, end):
        values = (*values, None)
    above = masked[max(start - _REACH, 0) : start]
    earlier = _SENTENCE_END.split(_CUE_ABOVE.sub(r"\1\2: ", above) + _MASK)[-1][:-1]
    earlier = _BUT.split(earlier)[-1]
    clause = _CLAUSE_START.split(earlier)[-1]
    ending = _SENTENCE_END.search(masked, end, end + _REACH)
    later = masked[end : ending.start() if ending else end + _REACH]
    after = _ASIDE.sub("", _REASON.sub("", later))
    ended = bool(_ENDED.match(after) or (setting.units and _UNIT.match(after)))
    goes_on = (
        (first.pole and _HAS_OBJECT.match(after))
        or _GOES_ON.match(after)
        or (setting.units and not _IS_SUBJECT.match(after))
    )
    closed = ended or (goes_on and not _DOUBT_AFTER.search(after) and not after.startswith((":", "'")))

    def ranked(rank: Rank) -> Claim:
        return Claim(start, end, values, rank)

    if (ending and ending[0] == "?") or not closed:
        return ranked(Rank.NAMED)
    if _MARKED.fullmatch(clause) and (":" in clause or not _DOUBT_BEFORE.search(earlier)):
        return ranked(Rank.MARKED)
    if setting.doubt and re.search(f"(?i){setting.doubt}", f"{earlier} § {after}"):
        return ranked(Rank.NAMED)
    head = above.rpartition("\n")[2]
    line = start - len(head)
    if _BARE.fullmatch(head) and not (ended and _CHOSEN.fullmatch(clause)):
        if first.pole and not ended and after.startswith(", "):  # "No, it is not"
            filler = text[start] in "Yy" and _NEGATED.search(masked, end)  # "Yes, a hard one. I would not"
            return ranked(Rank.NAMED if line or filler else Rank.CHOSEN)
        whole = not line and not masked[end + len(later) :][:9].strip(".! ")
        if head.lower() == "option " and ":" in text[start:end] and not whole:  # a heading
            return ranked(Rank.HEADS_LINE)
        bare = bool(_ENDED.match(after))
        if bare or after.startswith(" - ") or (ended and (whole or _ONE_UNIT.match(after))):
            return ranked(_place(masked, line, end + len(later), setting, bare))
    if _DOUBT_BEFORE.search(earlier) or (first.weak and text[start].isalpha() and setting.units):
        return ranked(Rank.NAMED)
    is_verb = len(run) == 1 and text[start : start + 2].isalpha() and not first.weak and not setting.units
    if is_verb and first.opposite is not None and _DOES_NOT.fullmatch(clause) and (ended or first.pole):
        whole = clause.lower() != "not " or start == len(clause)
        return Claim(start, end, (first.opposite,), Rank.CHOSEN if whole else Rank.NAMED)
    does = is_verb and _DOES.fullmatch(clause) and (ended or first.pole)
    if does and re.search(r"(?:'m|'ve|am|have) $", clause):  # "I am rejecting", and not "I am Ann"
        does = text.endswith("ing", 0, end)
    chosen = does or _CHOSEN.fullmatch(clause) or _gives(clause, setting.asked, sole and setting.units)
    shared = setting.units and _KEEPS.search(after)
    return ranked(Rank.CHOSEN if chosen and not shared else Rank.NAMED)


def _place(masked: str, line: int, end: int, setting: Setting, bare: bool) -> Rank:
    """Rank a value that opens the line at `line`. Its sentence ends at `end`; `bare` if it has no more."""
    closes = len(masked) - end < 8 and not masked[end:].strip(".! ")
    if line == 0 and setting.numeric and masked.startswith("§.\n"):  # the number of a list's entry
        return Rank.HEADS_LINE
    if line == 0:
        return Rank.ALONE if closes or not setting.listed[0] else Rank.HEADS_LINE
    lead = _SENTENCE_END.split(masked[max(line - _REACH, 0) : line - 1])[-1]
    # Under "Suspects:", a name is no answer. A bare number under "All things considered:" is.
    anothers = _DOUBT_BEFORE.search(lead) or _REPORTS.search(lead)
    introduced = lead.endswith(":") and (anothers or not (setting.numeric and bare))
    if closes and not setting.listed[1] and not introduced and " - " not in masked[line:]:
        return Rank.ALONE
    return Rank.HEADS_LINE if bare or not setting.units else Rank.NAMED


def _gives(clause: str, asked: str, sole: bool) -> bool:
    """Whether "I will return $30" answers the question: its verb is the question's, or nothing competes."""
    if not (found := _DOES_WITH.fullmatch(clause)):
        return False
    verb = found["verb"].lower()
    question = next(iter(re.findall(r"[^.!?\n]*\?", asked[-_REACH:])[-1:]), "").lower()
    stem = re.sub(r"(?:ing|e)$", "", verb)
    if re.search(rf"\byou (?:\w+ to )?{stem}e?{found['out'] or '(?! out)'}\b", question):
        return True
    return sole and bool(_HANDS_OVER.fullmatch(verb)) and not _KEEPS.search(question)
