"""Options' log probabilities from what endpoints give. Where it is not enough the answer is None."""

import math
import re
from collections.abc import Sequence
from itertools import combinations
from typing import Any

_ABSENT = -9000.0  # OpenAI writes -9999 for a token that it gives no number for
_SHARED_MASS = 0.01  # how much may sit on tokens that begin several options, relative to the rest
_UNLISTED_MASS = 0.1  # how much the unlisted options may hold at most, relative to the listed ones
_SENTENCE_OPENERS = ("i", "a", "the")  # words of their own far more often than the start of an option
_THINKING = re.compile(r"[<\[◁].*(think|thought|channel|unused94).*[>\]▷]|analysis", re.I)
_SPACE_MARKS = str.maketrans({"Ġ": " ", "▁": " ", "Ċ": "\n"})


def begin_differently(options: Sequence[str]) -> bool:
    """Whether a first token can tell the options apart: no first word is, or begins, another's."""
    words = [(option.casefold().split() or [""])[0] for option in options]
    return not any(a.startswith(b) or b.startswith(a) for a, b in combinations(words, 2))


def first_token(choice: dict[str, Any], options: Sequence[str]) -> list[float | None]:
    """Each option gets the listed tokens that begin it. Empty if the reply lists none.

    An unlisted option gets the most that it can have: the last listed token's probability, or its part of
    what the list leaves over. Where that would be much of the answer, it gets None.
    """
    top = _top_tokens(choice.get("logprobs") or {})
    likeliest = max(top, key=lambda entry: entry[1])[0].strip() if top else ""
    if not top or (_THINKING.fullmatch(likeliest) and likeliest not in map(str.strip, options)):
        return []
    masses, shared = [0.0] * len(options), 0.0
    for token, logprob in top:
        begun = [n for n, option in enumerate(options) if _begins(token.strip(), option.strip())]
        if len(begun) == 1:
            masses[begun[0]] += math.exp(logprob)
        elif begun:
            shared += math.exp(logprob)
    if shared > _SHARED_MASS * sum(masses):
        return [None] * len(options)
    listed, unlisted = [math.exp(logprob) for _, logprob in top], masses.count(0.0)
    bound = min(*listed, max(1 - sum(listed), 1e-9) / (unlisted or 1))  # rounding may leave nothing over
    bounded = math.log(bound or 1e-300) if bound * unlisted <= _UNLISTED_MASS * sum(masses) > 0 else None
    return [math.log(mass) if mass else bounded for mass in masses]


def echoed(choices: list[dict[str, Any]], prompt: str, options: Sequence[str]) -> list[float | None]:
    """Each option's tokens in its echoed prompt, summed. Empty if the server ignored `echo`."""
    if len(choices) != len(options):
        return []
    ordered = sorted(choices, key=lambda choice: choice.get("index", 0))
    found = [_option_tokens(choice, prompt, option) for choice, option in zip(ordered, options, strict=True)]
    if not any(found):
        return []
    raw = dict(one for one in found if one)
    return [_without_longer(one[0], raw) if one else None for one in found]


def _begins(token: str, option: str) -> bool:
    if len(option) == 1:
        return token == option  # the article "a" is not option A
    token, option = token.casefold(), option.casefold()
    if token in _SENTENCE_OPENERS:
        return option.split()[:1] == [token]
    return bool(token) and option.startswith(token)


def _top_tokens(logprobs: dict[str, Any]) -> list[tuple[str, float]]:
    if logprobs.get("content"):  # chat, and llama-server's completions
        pairs = [(top["token"], top["logprob"]) for top in logprobs["content"][0].get("top_logprobs") or ()]
    else:
        top = logprobs.get("top_logprobs") or [None]  # Together gives the first token's alone
        first = top if isinstance(top, dict) else top[0]
        pairs = list(first.items()) if isinstance(first, dict) else []
    return [(token.translate(_SPACE_MARKS), value) for token, value in pairs if _is_given(value)]


def _option_tokens(choice: dict[str, Any], prompt: str, option: str) -> tuple[tuple[str, ...], float] | None:
    logprobs = choice.get("logprobs") or {}
    tokens, values = logprobs.get("tokens") or [], logprobs.get("token_logprobs") or []
    _, echo, written = (choice.get("text") or "").partition((prompt + option).lstrip())
    if not echo or len(values) != len(tokens):
        return None
    # One new token follows the echo, though some servers leave it out when it ends the text.
    for end in (len(tokens) - 1,) if written else (len(tokens), len(tokens) - 1):
        start = _start_by_text(tokens[:end], option) or _start_by_offset(logprobs, end, prompt, option)
        if start and all(map(_is_given, values[start:end])):
            return tuple(tokens[start:end]), sum(values[start:end])
    return None


def _start_by_text(tokens: list[str], option: str) -> int | None:
    for start in range(len(tokens) - 1, 0, -1):
        tail = "".join(tokens[start:])
        if len(tail) >= len(option):
            return start if option in (tail, tail.translate(_SPACE_MARKS)) else None
    return None


def _start_by_offset(logprobs: dict[str, Any], end: int, prompt: str, option: str) -> int | None:
    """Find an option's first token by offsets. These drift on some servers, so both ends must fit."""
    offsets: list[int] = logprobs.get("text_offset") or []
    if offsets[end : end + 1] == [len(prompt + option)] and len(prompt) in offsets[:end]:
        return offsets.index(len(prompt))
    return None


def _without_longer(tokens: tuple[str, ...], raw: dict[tuple[str, ...], float]) -> float | None:
    """Take longer options' shares out: the probability of "1" includes that of "10"."""
    longer = [other for other in raw if other != tokens and other[: len(tokens)] == tokens]
    nearest = [one for one in longer if not any(one != o and one[: len(o)] == o for o in longer)]
    share = sum(math.exp(raw[one] - raw[tokens]) for one in nearest)
    return raw[tokens] + math.log1p(-share) if share < 1 else None


def _is_given(logprob: object) -> bool:
    return isinstance(logprob, int | float) and _ABSENT < logprob < 1e-3
