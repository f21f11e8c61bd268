"""Reads what a person typed where the options are hidden."""

import re
from typing import Any

from aschlab.core.questions import Number, Options, Pick
from aschlab.core.reading import read

_NUMBER_AND_NOUN = re.compile(r"(\S+) [^\W\d]+")
_NO_NOUNS = re.compile(r"(?i).* (?:hundred|thousand|[mb]illion|dozen|pairs?|half|halves|not)")


def open_answer(typed: str, question: Options, language: str) -> Any:
    """The option that the words plainly are, such as "dogs" for Dog. Any others are the answer as typed."""
    bare = typed.strip(" .!")
    for words in (typed, bare.removesuffix("s"), bare.removesuffix("es")):
        if (reading := read(words, question, language=language)).status == "valid":
            return reading.value
    if (found := _NUMBER_AND_NOUN.fullmatch(bare)) and not _NO_NOUNS.fullmatch(bare):
        count = read(found[1], Number(), language=language)
        if count.status == "valid" and (one := read(found[1], question, language=language)).status == "valid":
            return one.value
    return [typed] if isinstance(question, Pick) else typed
