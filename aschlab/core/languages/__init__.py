"""aschlab's own words and the number formats in languages other than English, one YAML file each."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from babel.numbers import NumberFormatError, get_decimal_symbol, get_group_symbol, parse_decimal
from ruamel.yaml import YAML

LANGUAGES = ("en", *sorted(file.stem for file in Path(__file__).parent.glob("*.yaml")))


@cache
def words_of(language: str) -> Any:
    return YAML(typ="safe").load(Path(__file__).with_name(f"{language}.yaml"))


def in_english_notation(text: str, language: str) -> str:
    """Rewrite a language's numbers as the rules read them. One that breaks its format becomes unreadable."""
    for words, english in words_of(language)["magnitudes"].items():
        text = re.sub(rf"(?i)(?<=\d) ?(?:{words})(?!\w)", f"\0{english}", text)
    group, point = get_group_symbol(language), get_decimal_symbol(language)

    def rewritten(found: re.Match[str]) -> str:
        try:
            return f"{parse_decimal(found[0].replace(' ', group), language, strict=True):f}".replace(
                ".", "\1"
            )
        except NumberFormatError:  # "2.5" has one meaning in any language, and "1,234.5" has none here
            return found[0] if re.fullmatch(r"\d+\.(?!\d{3}$)\d+|\d+(?: \d{3})+", found[0]) else "0.0.0"

    if point != ".":
        text = re.sub(r"\d{1,30}(?:[.,]\d{1,30}| \d{3}(?!\d)){1,12}", rewritten, text)
    return re.sub(r"\x01(\d+)", lambda found: f".{found[1].rstrip('0') or 0}", text).replace("\0", " ")
