"""Reads what a response's headers say of the service's rate limits."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime

from aschlab.models.backend import Allowance
from aschlab.models.catalog import LIMIT_HEADERS

UNSAID_RESET = 1.0  # seconds until a limit is whole again, where the service does not say

_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86_400}


def allowances_in(headers: Mapping[str, str]) -> dict[str, Allowance]:
    """What a response's rate-limit headers say is left of each limit."""
    said = {name.lower(): value for name, value in headers.items() if "ratelimit" in name.lower()}
    found = {}
    for form in LIMIT_HEADERS if said else ():
        with suppress(KeyError, ValueError):
            remaining, reset = float(said[form.format("remaining")]), said.get(form.format("reset"))
            if remaining >= 0:  # Azure writes -1 where it has no limit
                limit = float(said.get(form.format("limit")) or 0)
                found[form] = Allowance(remaining, seconds_in(reset) if reset else UNSAID_RESET, limit)
    return found


def seconds_in(text: str) -> float:
    """Read a wait such as 4, 12ms or 6m0s, or the moment when it ends. Raises ValueError."""
    if re.fullmatch(r"([\d.]+ ?(ms|[smhd]))+", text := text.strip()):
        return sum(float(count) * _UNITS[unit] for count, unit in re.findall(r"([\d.]+) ?(ms|[smhd])", text))
    if not re.fullmatch(r"[\d.]+", text):
        return max(0.0, datetime.fromisoformat(text).timestamp() - time.time())
    number = float(text)  # seconds to wait, or since 1970, or milliseconds since then
    return number if number < 1e9 else max(0.0, (number if number < 1e12 else number / 1000) - time.time())
