"""Reads and writes numbers as the study's language does."""

import re
import unicodedata
from decimal import Decimal

from babel.numbers import get_decimal_symbol, get_group_symbol


def notation(language: str) -> dict[str, str]:
    """The decimal sign, and the pattern of a number. The page uses both to show how it will be read."""
    point, group = get_decimal_symbol(language), get_group_symbol(language).strip()
    whole = f"[0-9]{{1,15}}|[1-9][0-9]{{0,2}}(?:[ {group}][0-9]{{3}}){{1,4}}"
    return {
        "point": point,
        "pattern": f"^([-+−]?)(?=[{point}]?[0-9])({whole})?(?:[{point}]([0-9]{{0,15}}))?$",
    }


def read_number(typed: str, language: str) -> int | float | None:
    """None unless the text is a number in this language: "7.50" is none in German, nor "7,50" in English."""
    found = re.match(notation(language)["pattern"], unicodedata.normalize("NFKC", typed).strip())
    if not found:
        return None
    digits = re.sub(r"\D", "", found[2] or "0")
    number = Decimal(f"{'-' if found[1] in ('-', '−') else ''}{digits}.{found[3] or 0}")
    return int(number) if number == int(number) else float(number)


def write_number(number: float, language: str) -> str:
    """With no sign between thousands, which could be taken for a decimal one."""
    return f"{Decimal(str(number)).normalize():f}".replace(".", get_decimal_symbol(language))


def write_amount(amount: Decimal, language: str) -> str:
    return f"{amount:.2f}".replace(".", get_decimal_symbol(language))
