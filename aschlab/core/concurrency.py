"""Runs paid work side by side."""

import asyncio
from collections.abc import Awaitable, Iterable
from typing import TypeVar

from aschlab.core.errors import TrialError

T = TypeVar("T")


async def all_of(jobs: Iterable[Awaitable[T]]) -> list[T]:
    """Run at once, and let every job finish before an error is raised: each holds a paid call."""
    waiting = list(jobs)
    if len(waiting) == 1:
        return [await waiting[0]]
    results = await asyncio.gather(*waiting, return_exceptions=True)
    errors = [result for result in results if isinstance(result, BaseException)]
    if errors:  # a stop outranks an invalid trial, or the siblings' answers would be left half asked
        raise min(errors, key=lambda error: isinstance(error, TrialError))
    return results  # type: ignore[return-value]
