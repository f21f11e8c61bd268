"""Finding the numbers in a reply that could be its answer."""

import re
from collections.abc import Iterator
from fractions import Fraction

from aschlab.core.questions import Number, Scale
from aschlab.core.reading import words
from aschlab.core.reading.mentions import Mention

_LARGEST = 10**100

_SMALL = "|".join(sorted(words.NUMBER_WORDS, key=len, reverse=True))
_LARGE = "|".join(words.MAGNITUDES)
_NUMBER = re.compile(
    r"(?i)(?<![a-z\d^.])(?P<sign>(?<![%°)])-(?=[$€£¥]?\.?\d)|minus |negative )?(?P<currency>[$€£¥₹] ?)?(?:"
    r"(?P<digits>(?:\d{1,3}(?: \d{3}(?!\d)){1,12}|\d+|(?=\.\d))(?:[.,']\d+)*)"
    r"(?:(?:e| ?[x×·] ?10 ?\^ ?\(?)(?P<exponent>[-+]?\d+)\)?| ?\^ ?(?P<power>[-+]?\d+))?"
    rf"(?P<magnitude>(?:[ -]?(?:{_LARGE})(?![a-z])){{1,3}}|[kmb](?![a-z/^]))?"
    rf"|(?P<words>(?:{_SMALL}|a (?:{_LARGE}))\b(?:"
    r"(?:[ -]|(?<=hundred) and |(?<=thousand) and |(?<=illion), |(?<=thousand), )"
    rf"(?:{_SMALL}|{_LARGE}|point)\b){{0,30}}))"
)
_FORMS = [
    (re.compile(form), separators, point)
    for form, separators, point in [
        (r"(?![1-9]\d{0,2}\.\d\d0$)\d*\.?\d+", "", "."),  # 1.500 may well be German
        (r"[1-9]\d{0,2}(?:[, ']\d{3})+(?:\.\d+)?|[1-9]\d?(?:,\d\d)+,\d{3}", ", '", "."),
        (r"[1-9]\d{0,2}(?:(?:\.\d{3}){2,}|(?:[. ]\d{3})+,\d+)", ". ", ","),
    ]
]
_SUFFIXES = {"k": 10**3, "m": 10**6, "b": 10**9}

_OUT_OF = re.compile(
    rf"(?i)(?: ?/ ?|(?: [a-z]+)? (?:out of|of) (?:a possible |(?:my|the|our) (?:[a-z]+ )?)?)"
    rf"\$?(\d{{1,9}}|{_SMALL})\b(?![.,]\d)"
)
_ANCHOR = re.compile(r"(?i) ?(?:=|being|means|meaning|represents|indicates|is (?!my|the (?:answer|rating)))")
_NOT_AN_AMOUNT = re.compile(rf"(?i)\b{words.NUMBERED}s?:?[ -]#?\Z|\b(?:by|(?:up|down) from) \Z")
_ORDINAL = re.compile(r"(?i)(?:st|nd|rd|th)\b|'?s\b|-(?:point|year|day)\b")
_INEXACT_BEFORE = re.compile(rf"(?i)(?:\b{words.BOUND} |[<>≤≥√±] ?|\\sqrt)\Z")
_INEXACT_AFTER = re.compile(
    r"(?i)\+|\^|:\d|-$| ?[x×+] ?\d| (?:more|less|fewer|higher|lower)\b| "
    r"(?:and a (?:half|quarter)|or (?:more|less|fewer|higher|lower)|thirds?|quarters?|fifths?|tenths?"
    r"|halves|half|mil|mio|mill\w+|mrd|grand|\w+illions?)\b|-(?:third|quarter|half|fifth|tenth)"
)
_LIST_START = re.compile(r"1[.)] \w")
_FIRST_STEP = re.compile(r"(?i)1[.)] (?:first|let|step|to )")
# "4 Agree" and "1 = Strongly disagree"
_LABEL = re.compile(r"(?m)(?:[.):]| ?[=-])? [A-Z][a-z]+(?: (?!out\b)[a-z]+){0,4}?(?= ?(?:$|[.,;!(]))")
_BEFORE_A_POINT = re.compile(r"(?i)(?:^|\n|[.:] |\b(?:so|therefore|thus|is|say|choose|select),? )\Z")
_LEGEND = re.compile(r"[,;\n] ?(?:and )?-?\d+(?:[.):]| ?[=-])? [A-Za-z]")
_MULTIPLIER = re.compile(r"(?i)x\b(?! ?\d)|-fold")
_PERCENT = re.compile(r"(?i) ?(?:%|per ?cent)")
_CLOSES = re.compile(
    r"(?im) ?(?:$|[^\w ]|(?:because|since|as|and|or|to|but|on|for|out|is|it is|seems|feels|would|given"
    r"|now|here)\b|[^\x00-\x7f])"
)


def all_numbers(text: str) -> set[int | float]:
    """Every number that a text names, whatever it says of it."""
    return {value for found in _NUMBER.finditer(text) if (value := _value(found)) is not None}


def find_numbers(text: str, question: Scale | Number) -> Iterator[Mention]:
    """Each number, in order, but for those that restate the scale or count seats."""
    on_scale = isinstance(question, Scale)
    low, high = (question.low, question.high) if isinstance(question, Scale) else (question.min, question.max)
    if low is not None and high is not None:
        text = _without_range(text, low, high)
    consumed = 0
    for found in _NUMBER.finditer(text):
        start, end = found.span()
        before = text[max(start - 60, 0) : start]
        names = _NOT_AN_AMOUNT.search(before[-16:]) and not (found["currency"] and not before.endswith("by "))
        if start < consumed or names or _ORDINAL.match(text, end):
            continue
        value = _value(found)
        label = _LABEL.match(text, end) if on_scale and _BEFORE_A_POINT.search(before) else None
        if label and not _LEGEND.search(text, label.end(), label.end() + 60):
            yield Mention(start, label.end(), value)
            continue
        if (on_scale and value in (low, high) and _ANCHOR.match(text, end)) or _MULTIPLIER.match(text, end):
            continue
        if whole := _OUT_OF.match(text, end):
            consumed = end = whole.end()
            total = words.NUMBER_WORDS.get(whole[1].lower()) or (
                int(whole[1]) if whole[1].isdigit() else None
            )
            if total != high or (high == 1 and "/" in whole[0]):
                value = None
        if _INEXACT_BEFORE.search(before[-24:]) or _INEXACT_AFTER.match(text, end):
            value = None
        if (_FIRST_STEP if on_scale else _LIST_START).match(text, start) and before[-1:] in ("", "\n"):
            value = None
        if percent := _PERCENT.match(text, end):
            end = percent.end()
            value = value if high in (None, 100) else None
        counts_something = not _CLOSES.match(text, end)
        small_word = bool(found["words"]) and value is not None and value <= (12 if on_scale else 3)
        if (
            counts_something
            and (small_word or on_scale)
            and not text.startswith((" point", " star", " token"), end)
        ):
            continue
        yield Mention(start, end, value, weak=found[0].lower() == "one")


def _without_range(text: str, low: float, high: float) -> str:
    """Blanks out "1 to 11" and "from 1 (not at all) to 11 (very much)", keeping every position."""
    least, most = (re.escape(str(int(end)) if end == int(end) else str(end)) for end in (low, high))
    gloss = r"(?: \([^()\n]{1,40}\))?"
    restated = rf"(?<![\d.])\(?\$?{least}{gloss} ?(?:-|to|and|through) ?[$+]?{most}(?!\.?\d)\)?{gloss}"
    return re.sub(restated, lambda found: " " * len(found[0]), text)


def _value(found: re.Match[str]) -> int | float | None:
    if len(found[0]) > 300:
        return None
    amount = _from_words(found["words"]) if found["words"] else _from_digits(found)
    if amount is None or amount >= _LARGEST:
        return None
    amount = -amount if found["sign"] else amount
    return int(amount) if amount.denominator == 1 else float(amount)


def _from_digits(found: re.Match[str]) -> Fraction | None:
    for form, separators, point in _FORMS:
        if form.fullmatch(found["digits"]):
            amount = Fraction(
                found["digits"].translate(dict.fromkeys(map(ord, separators))).replace(point, ".")
            )
            break
    else:
        return None
    if raised := found["exponent"] or found["power"]:
        if abs(int(raised)) > 100 or (found["power"] and amount != 10):
            return None
        amount = (1 if found["power"] else amount) * Fraction(10) ** int(raised)
    magnitude = found["magnitude"] or ""
    if magnitude.lower() in _SUFFIXES:
        # Without a currency, 5m may be meters and 5K kelvins.
        return amount * _SUFFIXES[magnitude.lower()] if found["currency"] or magnitude == "k" else None
    for word in re.findall(_LARGE, magnitude.lower()):
        amount *= words.MAGNITUDES[word]
    return amount


def _from_words(phrase: str) -> Fraction | None:
    """None where the words make no single number, as in "seven eight" or "nineteen eighty"."""
    total = group = Fraction(0)
    room = 100  # the next small word must be less than this
    place: Fraction | None = None  # the next decimal's worth, once past "point"
    for word in re.split(r"[ ,-]+(?:and )?", phrase.lower()):
        small = 1 if word == "a" else words.NUMBER_WORDS.get(word)
        if word == "point":
            place, room = Fraction(1, 10), 10
        elif small is not None and small < room:
            if place is None:
                group, room = group + small, 10 if small >= 20 else 0
            else:
                group, place = group + small * place, place / 10
        elif word in words.MAGNITUDES and group:
            group, room, place = group * words.MAGNITUDES[word], 100, None
            if words.MAGNITUDES[word] > 100:
                total, group = total + group, Fraction(0)
        else:
            return None
    return total + group
