"""Formats numbers and labels for figures, tables and sentences."""

import json
import math
import re
import textwrap
from collections.abc import Iterable, Mapping
from typing import Any

from aschlab.core import amounts
from aschlab.core.amounts import counted as counted
from aschlab.evaluation.analysis.phrases import Phrases, phrase
from aschlab.report.export import plain

MISSING = "–"

# XML and UTF-8 cannot hold some of these, and the rest would steer a terminal or reorder a line.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r", ""))


def known(value: Any) -> bool:
    """Whether it is a finite number."""
    return isinstance(value := plain(value), int | float) and not isinstance(value, bool)


def level(value: Any) -> str:
    """Write a label or a value as one line of text."""
    value = plain(value)
    if value is None:
        return "(none)"
    if isinstance(value, float):
        return f"{value:.12g}"
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return printable(" ".join(text.split()))


def model_name(spec: str) -> str:
    """Shorten a model's spec: `local:HuggingFaceTB/SmolLM2-360M-Instruct` becomes SmolLM2-360M-Instruct."""
    return re.sub(r"^(local|hf|openrouter):(.*/)?(?=.)|^(openai|anthropic|gemini|mistral|ollama):", "", spec)


def column_name(name: str) -> str:
    return level(name).removeprefix("by.").removeprefix("item.").replace("_", " ")


def spoken(text: str) -> str:
    """A text with the columns in it named as `column_name` does, as in "clustered by item.last_name"."""
    return text.replace("item.", "").replace("_", " ")


def describe(group: Mapping[Any, Any]) -> str:
    return ", ".join(f"{column_name(name)} = {level(label)}" for name, label in group.items())


def in_words(group: Mapping[Any, Any]) -> str:
    """Name a group in a sentence: “7 peers”, or offer 2, or offer 2 and arm “alone”."""
    words = []
    for name, label in group.items():
        text, label = level(label), plain(label)
        if isinstance(label, bool) or label is None:
            words.append(f"{'' if label else 'no '}{column_name(name)}")
            continue
        if name == "model":
            words.append(model_name(text))
            continue
        speaks = isinstance(label, str) and bool(re.search(r"[^\W\d]{2}", text)) and text not in ("yes", "no")
        text = f"“{text.replace('_', ' ')}”" if isinstance(label, str) else text
        words.append(text if speaks and len(group) == 1 else f"{column_name(name)} {text}")
    return listing(words)


def placed(group: Mapping[Any, Any], words: Phrases) -> str:
    """Say where a result holds, in the study's phrases or else as: for offer 2."""
    own = {name: phrase(words, name, plain(label)) for name, label in group.items()}
    rest = {name: label for name, label in group.items() if own[name] is None}
    return " ".join(
        [*[f"for {in_words(rest)}"] * bool(rest), *(level(text) for text in own.values() if text)]
    )


def fold(text: str, width: int, lines: int = 1) -> str:
    """Wrap text to fit a figure. Cuts are made in the middle, since labels often differ at the end."""
    text = level(text)
    if len(text) <= width:
        return text
    wrapped = textwrap.wrap(text, width)
    if len(wrapped) <= lines:
        return "\n".join(wrapped)
    rest = " ".join(wrapped[lines - 1 :]) if lines > 1 else text
    tail = width // 3
    return "\n".join([*wrapped[: lines - 1], f"{rest[: width - tail - 1]}…{rest[-tail:]}"])


def listing(words: Iterable[str], link: str = "and") -> str:
    *most, last = list(words) or [""]
    return f"{', '.join(most)} {link} {last}" if most else last


def number(value: Any, scale: float | None = None, signed: bool = False) -> str:
    """Format a number to about three significant digits of `scale`, which is the value itself by default."""
    if not known(value):
        return MISSING
    value = float(value)
    scale = scale or abs(value)
    sign = "+" if signed and value else ""
    if abs(value) >= 1e12 or 0 < scale < 1e-4:
        return f"{value:{sign}.3g}".replace("-", "−", value < 0)
    decimals = max(2 - math.floor(math.log10(scale)), 0) if scale else 0
    return f"{value + 0.0:{sign},.{decimals}f}".replace("-", "−")


def percent(value: Any) -> str:
    return amounts.percent(value) if known(value) else MISSING


def amount(value: Any, rate: bool) -> str:
    if rate:
        return percent(value)
    return number(value, 100) if known(value) and float(value).is_integer() else number(value)


def span(value: Any, low: Any, high: Any, rate: bool, difference: bool = False) -> tuple[str, str]:
    """Format an estimate and its interval ("" without one), in digits that tell their ends apart.

    A difference of rates is in percentage points."""
    bounded = known(low) and known(high)
    if rate and not difference:
        shown = [percent(end) for end in (value, low, high)]
    elif rate:
        shown = [number(100 * end, 10, True) if known(end) else MISSING for end in (value, low, high)]
    else:
        scale = max((abs(float(end)) for end in (value, low, high) if known(end)), default=0.0)
        if bounded and high - low > 1e-9 * scale:
            scale = min(scale, 10 * float(high - low))
        shown = [number(end, scale, difference) for end in (value, low, high)]
    return shown[0], f"{shown[1]} to {shown[2]}" if bounded else ""


def estimate_span(row: Mapping[Any, Any], rate: bool) -> tuple[str, str]:
    """A group's estimate and interval. One that is only a lower bound is marked so, and has no interval."""
    value, interval = span(row["estimate"], row["low"], row["high"], rate)
    return (f"≥ {value}", "") if plain(row.get("at_least")) else (value, interval)


def p_value(p: Any) -> str:
    if not known(p):
        return MISSING
    return "< .001" if p < 0.001 else f"{p:.3f}".removeprefix("0")
