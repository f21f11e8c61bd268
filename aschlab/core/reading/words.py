"""Offers each entry of words.txt as a regular expression, and holds the tables of opposites and numbers."""

import re
from pathlib import Path

_ENTRIES: dict[str, str] = {}


def _any(entries: str) -> str:
    listed = (entry.strip() for entry in re.split("[,\n]", entries.format_map(_ENTRIES)))
    return f"(?:{'|'.join(filter(None, listed))})"


def __getattr__(name: str) -> str:
    if name not in _ENTRIES:
        raise AttributeError(name)
    return _ENTRIES[name]


_TEXT = Path(__file__).with_name("words.txt").read_text("utf-8")
for _name, _listed in re.findall(r"(?m)^(\w+):(.*(?:\n .*)*)", _TEXT):
    _ENTRIES[_name] = _any(_listed)

# Options with a natural opposite, in pairs: the labels of one pole, and other ways to say them
_POLES = [
    ("approve accept", "approved?, approving, accept(?:ed|ing)?, support, endorse, aye, in favou?r"),
    (
        "reject decline disapprove",
        "reject(?:ed|ing)?, (?:decline|disapprove|oppose)d?, object, veto, nay, against",
    ),
    ("agree 同意", "agreed?, concur, 同意, 赞成, stimme zu, de acuerdo, d'accord"),
    ("disagree 不同意 反对", "disagreed?, 不同意, 反对, stimme nicht zu, en desacuerdo, pas d'accord"),
    ("yes", "yes, yeah, yep, yup, affirmative, sí, oui, ja, да, 是的, はい"),
    ("no", "no, nope, nah, negative, (?:\\w+tely|certainly|of course) not, nein, нет, 不是, 否, いいえ"),
    ("success succeed pass", "(?:(?:the|this) \\w+ (?:to )?)?succeeds?, success, pass"),
    ("fail failure sabotage", "(?:(?:the|this) \\w+ (?:to )?)?fails?, failure, sabotage"),
    ("true", "true"),
    ("false", "false"),
]
POLES = [
    [(labels.split(), _any(said)) for labels, said in _POLES[n : n + 2]] for n in range(0, len(_POLES), 2)
]
NEGATIVE_PREFIXES = ("un", "in", "im", "il", "ir", "dis", "non", "non-", "not ")

UNITS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {word: number for number, word in enumerate(UNITS.split())} | {
    word: 20 + 10 * index for index, word in enumerate(TENS.split())
}
MAGNITUDES = {
    "dozen": 12, "hundred": 100, "thousand": 10**3, "lakh": 10**5, "million": 10**6, "crore": 10**7,
    "billion": 10**9, "bn": 10**9, "trillion": 10**12, "quadrillion": 10**15,
    "千": 10**3, "万": 10**4, "亿": 10**8, "億": 10**8,
}  # fmt: skip
