"""Finding where a reply names options: by label, by letter or in other words."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from aschlab.core.option_letters import LETTERS
from aschlab.core.reading import words
from aschlab.core.reading.markup import plain
from aschlab.core.reading.mentions import Mention

# Scripts without spaces (from U+2E80 on) have no word boundaries to respect.
_WORD = r"[^\W\u2e80-\ud7ff]"
_START = rf"(?<!{_WORD})(?<!{_WORD}['-])(?<!\d[.,])(?<!-(?=\d))"
_END = rf"(?!{_WORD}|[+#]|[.,]\d{{3}}|\.\d|-\w[a-zA-Z]|'(?!s\b)\w)"

_LETTER = re.compile(rf"{_START}(?<![°&])(?<!\b[A-Za-z]\.)[A-Za-z]{_END}(?!\.[A-Za-z]\b|&\w|'s)")
_WORD_FOLLOWS = re.compile(rf" (?!{words.AFTER_LETTER}\b)[^\W\d]{{2}}| \d| am\b")
_OPENS_SENTENCE = re.compile(r"(?:^|[\n.!?:(-] ?)\Z")
_LETTER_NOUN = re.compile(rf"(?i)\b{words.LETTER_NOUN} \(?\Z")
_NAMED_THING = re.compile(r"(?i)(?:\b(?:vitamin|plan|type|grade|player|participant|agent|hepatitis)|\d) \Z")
_CLOSES = re.compile(r"(?m) ?(?:$|[.,;:!?)/-]|(?:and|or|because|since)\b)")
_LETTER_TO_LABEL = re.compile(r"(?i)[.):,]{0,2} ?[-=(]? ?(?:the )?")
_ENTRY = re.compile(r"(?m)^[A-Z][.)] ([\w']+(?: [\w']+){0,2})$")
_NUMBERED_LABEL = re.compile(r"(.+?) (\d+|[A-Z])")
_OBJECT = re.compile(
    rf"(?im)(?: it| this| that| (?:with|to) (?:it|this))? ?(?:$|[.,;:!)-]|(?:because|since|as|and|or)\b)"
    rf"| (?:of |with |to |on )?(?:(?:the|this|that|your|\w+ \d+'s|\w+'s) (?:\w+ ){{0,2}}"
    rf"{words.PROPOSAL}|sending|card|(?<!to )vote)\b"
)
_OTHER_OBJECT = re.compile(
    r"(?i)(?: of)? (?:that|an?|any|your|his|her|their|\w+(?: \d+)?'s|the "
    r"(?:idea|claim|fact|notion|risk|premise|last))\b"
)
_OPENING = re.compile(
    rf"(?i)(?:(?:{words.ANSWER}|vote): ?|I (?:{words.HELPER} |not |\w+n't |cannot ){{0,3}})?"
)


def find_options(text: str, labels: tuple[str, ...], *, lettered: bool) -> list[Mention]:
    """Every mention of an option in a plain text, in order. Values are positions in `labels`."""
    named = _apart([*_labels(text, labels), *_numbered(text, labels, lettered), *_sayings(text, labels)])
    named = named or list(_assent(text, labels))
    if named and re.fullmatch(r"(?i)(?:answer: )?\(?\d\d?[.):]? (?:- )?", text[: named[0].start][:20]):
        named[0] = replace(named[0], start=0)  # "3) Agree", as a questionnaire would number it
    if not lettered:
        return named
    letters = list(find_letters(text, len(labels)))
    fused = _fused(text, _apart(named + letters), set(letters) - set(named))
    return [replace(one, value=None) if _is_invented(text, one, labels) else one for one in fused]


def with_labels(text: str, numbers: list[Mention], labels: dict[int, str]) -> list[Mention]:
    """A scale's numbers, and its labels as their numbers. A number beside another's label means nothing."""
    if not labels:
        return numbers
    points, merged = list(labels), list[Mention]()
    named = [replace(one, value=None if one.value is None else points[one.value], opposite=None)
             for one in find_options(text, tuple(labels.values()), lettered=False)]  # fmt: skip
    is_label = set(map(id, named))
    for one in sorted(numbers + named, key=lambda one: one.start):
        if (
            merged
            and re.fullmatch(r"[.):=(, -]{0,4}", text[(last := merged[-1]).end : one.start])
            and (id(one) in is_label) != (id(last) in is_label)
        ):
            end = max(last.end, one.end) + (
                text.startswith(")", one.end) and "(" in text[last.end : one.start]
            )
            merged[-1] = Mention(last.start, end, one.value if one.value == last.value else None)
        else:
            merged.append(one)
    return merged


def find_letters(text: str, count: int) -> Iterator[Mention]:
    """The letters that stand for one of `count` options, and not for an article, a pronoun or a name."""
    for found in _LETTER.finditer(text):
        position = LETTERS.index(found[0].upper())
        if position < count and _is_letter(text, found.start()):
            yield Mention(found.start(), found.end(), position, weak=found[0].islower())


def _is_letter(text: str, at: int) -> bool:
    letter, before = text[at], text[max(at - 14, 0) : at]
    if _LETTER_NOUN.search(before) and letter not in "aI":
        return True
    if letter.islower() or letter == "I":
        return bool(_CLOSES.match(text, at + 1))
    if letter == "A" and _OPENS_SENTENCE.search(before):
        return not _WORD_FOLLOWS.match(text, at + 1)
    return not _NAMED_THING.search(before)


@lru_cache(maxsize=512)
def _label_pattern(labels: tuple[str, ...]) -> tuple[re.Pattern[str], list[tuple[int | None, bool]]]:
    """One group for each spelling, longest first, and each group's option and weakness."""
    spellings: dict[str, tuple[int | None, bool]] = {}
    for position, label in enumerate(labels):
        if spelling := plain(label).lower().rstrip(".!?"):
            spellings[spelling] = (None if spelling in spellings else position, False)
    for spelling, (option, _) in list(spellings.items()):
        spellings.setdefault(re.sub(r"^(?:the|an?) (?=\w{3})", "", spelling), (option, False))
        for word, number in words.NUMBER_WORDS.items():
            if spelling in (word, str(number)):
                spellings.setdefault(str(number) if spelling == word else word, (option, True))
    ordered = sorted(spellings, key=len, reverse=True)
    groups = "|".join(f"({re.escape(spelling)})" for spelling in ordered) or "(?!)"
    return re.compile(f"(?i){_START}(?:{groups}){_END}"), [spellings[spelling] for spelling in ordered]


def _labels(text: str, labels: tuple[str, ...]) -> Iterator[Mention]:
    pattern, meanings = _label_pattern(labels)
    opposites = _opposites(labels)
    for found in pattern.finditer(text):
        position, weak = meanings[(found.lastindex or 1) - 1]
        said = found[0].lower()
        if position is None and found[0] in labels:  # options that differ only by case
            position = labels.index(found[0])
        if _is_graded(text, found, labels):
            position = None
        if len(said) == 1 and said in "abcdefghijklmnopqrstuvwxyz" and not _is_letter(text, found.start()):
            continue
        if any(said in names for pair in words.POLES for names, _ in pair[:2]) and said not in (
            "true",
            "false",
        ):
            if _means_it(text, found, strict=said in ("no", "agree", "disagree")):
                yield Mention(*found.span(), position, pole=True, opposite=opposites.get(position))
            continue
        yield Mention(*found.span(), position, weak=weak or said == "one", opposite=opposites.get(position))


def _is_graded(text: str, found: re.Match[str], labels: tuple[str, ...]) -> bool:
    """Whether "I totally agree" may mean an option such as "Strongly agree", and not the plain one."""
    graded = any(re.fullmatch(rf"(?i)(?!not )\w+ {re.escape(found[0])}", label) for label in labels)
    around = text[max(found.start() - 20, 0) : found.start()], text[found.end() : found.end() + 20]
    return graded and bool(
        re.search(r"(?:ly|very|somewhat|quite|much) $", around[0]) or re.match(r" \w+ly\b", around[1])
    )


def _means_it(text: str, found: re.Match[str], *, strict: bool) -> bool:
    """Not "no doubt", "I accept that he lied" or "I support Player 2's doubts"."""
    if _OBJECT.match(text, found.end()):
        return True
    return not strict and not _OTHER_OBJECT.match(text, found.end())


@lru_cache(maxsize=512)
def _poles(labels: tuple[str, ...]) -> list[tuple[int, str, int]]:
    """Where two options are opposites such as approve and reject: each one, its sayings and the other."""
    positions = {label.lower(): position for position, label in enumerate(labels)}
    for (ayes, aye_sayings), (noes, no_sayings) in words.POLES:
        aye, no = ([positions[name] for name in names if name in positions] for names in (ayes, noes))
        if len(aye) == len(no) == 1:
            return [(aye[0], aye_sayings, no[0]), (no[0], no_sayings, aye[0])]
    return []


@lru_cache(maxsize=512)
def _opposites(labels: tuple[str, ...]) -> dict[int | None, int]:
    if len(labels) != 2:
        return {}
    short, long = sorted((label.lower() for label in labels), key=len)
    opposed = _poles(labels) or any(prefix + short == long for prefix in words.NEGATIVE_PREFIXES)
    return {0: 1, 1: 0} if opposed else {}


def _sayings(text: str, labels: tuple[str, ...]) -> Iterator[Mention]:
    for position, sayings, other in _poles(labels):
        for found in re.finditer(f"(?i){_START}{sayings}{_END}", text):
            if _means_it(text, found, strict=found[0] != "sabotage") and found[0].lower() not in (
                "true",
                "false",
            ):
                yield Mention(
                    *found.span(), position, pole=True, opposite=other if len(labels) == 2 else None
                )


def _assent(text: str, labels: tuple[str, ...]) -> Iterator[Mention]:
    """A yes or an "I disagree" that opens a reply to a vote."""
    poles = _poles(labels)
    if not poles or labels[poles[0][0]].lower() not in ("approve", "accept", "agree", "true"):
        return
    for (position, _, other), sayings in zip(poles, (words.ASSENT, words.DISSENT), strict=True):
        for found in re.finditer(f"(?i){_START}{sayings}{_END}", text):
            if _means_it(text, found, strict=True):
                opens = _OPENING.fullmatch(text, 0, found.start()) or text.endswith(
                    ("nswer: ", "vote "), 0, found.start()
                )
                opens = (opens and not text.startswith(",", found.end())) or text.startswith(
                    " with th", found.end()
                )
                opposite = other if len(labels) == 2 else None
                yield Mention(*found.span(), position if opens else None, pole=True, opposite=opposite)


def _numbered(text: str, labels: tuple[str, ...], lettered: bool) -> Iterator[Mention]:
    """Short forms of "Player 3" ("Players 1 and 3", "P3", a lone "3"), and seats that don't exist."""
    parts = [part for label in labels if (part := _NUMBERED_LABEL.fullmatch(label))]
    if len(parts) < len(labels) or len({part[1] for part in parts}) > 1:
        return
    stem = parts[0][1]
    positions = {part[2]: position for position, part in enumerate(parts)}
    digits = all(tail.isdigit() for tail in positions)
    prefix = rf"(?i:{re.escape(stem)}s? ?#?|{re.escape(stem[0])}(?=\d))"
    tails = r"\d{1,6}" if digits else "[A-HJ-Z]"
    previous = -100
    for found in re.finditer(rf"{_START}({prefix})?({tails})(?!{_WORD}|\.\d|%)", text):
        listed = found.start() - previous < 8 and re.fullmatch(
            r",? ?(?:and |or |& |-)?", text[previous : found.start()]
        )
        if found[1] or listed:
            yield Mention(*found.span(), positions.get(found[2]))
            previous = found.end()
        elif (digits or not lettered) and _CLOSES.match(text, found.end()):
            yield Mention(*found.span(), positions.get(found[2]), weak=True)


def _apart(mentions: list[Mention]) -> list[Mention]:
    """In order, without those that lie inside an earlier or longer one."""
    kept: list[Mention] = []
    for mention in sorted(mentions, key=lambda mention: (mention.start, -mention.end)):
        if not kept or mention.start >= kept[-1].end:
            kept.append(mention)
    return kept


def _fused(text: str, mentions: list[Mention], letters: set[Mention]) -> list[Mention]:
    """A letter and the label beside it are one mention, which means nothing if they disagree."""
    fused: list[Mention] = []
    for mention in mentions:
        last = fused[-1] if fused else None
        if last and last in letters and mention not in letters:
            beside = bool(_LETTER_TO_LABEL.fullmatch(text, last.end, mention.start))
            if last.value == mention.value and text[last.end] == "." and text.startswith(" is ", mention.end):
                beside = False  # "B. Blue is calm" is two sentences
        elif last and mention in letters and last not in letters:
            beside = text[last.end : mention.start].lower() in (" (", "(", " (option ")
        else:
            beside = False
        if last and beside:
            end = mention.end + (text.startswith(")", mention.end) and "(" in text[last.end : mention.start])
            fused[-1] = Mention(last.start, end, last.value if last.value == mention.value else None)
        else:
            fused.append(mention)
    return fused


def _is_invented(text: str, mention: Mention, labels: tuple[str, ...]) -> bool:
    """Whether a letter heads an option that the model made up, as in "A. Purple"."""
    entry = _ENTRY.match(text, mention.start)
    if not entry or mention.end > mention.start + 1 or mention.value is None:
        return False
    return not set(entry[1].lower().split()) & set(labels[mention.value].lower().split())
