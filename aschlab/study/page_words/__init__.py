"""The words of the participants' pages, one YAML file for each language."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from aschlab.core.errors import Mistake, suggest

BLANK = re.compile(r"\{(\w+)\}")


@cache
def built_in(language: str) -> Any:
    return YAML(typ="safe").load(Path(__file__).with_name(f"{language}.yaml"))


class PageWords:
    """A language's words, with a study's own in their place."""

    def __init__(self, language: str, own: Mapping[str, str]) -> None:
        self.language = language
        self.all: dict[str, str] = built_in(language) | dict(own)

    def say(self, key: str, /, **blanks: object) -> str:
        return BLANK.sub(lambda found: str(blanks[found[1]]), self.all[key])


def word_mistakes(own: Mapping[str, str]) -> Iterator[Mistake]:
    for name, text in own.items():
        key, known = ("people", "words", name), built_in("en")
        if name not in known:
            yield Mistake(f"The pages have no word '{name}'.", key, suggest(name, known))
            continue
        blanks = BLANK.findall(known[name])
        for blank in (one for one in BLANK.findall(text) if one not in blanks):
            yield Mistake(f"It has no blank {{{blank}}}.", key, suggest(blank, blanks))
