"""Finds the first way in which a trial that is played again differs from its record."""

import math
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from aschlab.core.version import __version__
from aschlab.results.outcome import Outcome
from aschlab.results.upgrade import is_whole, use_instead
from aschlab.runner.replay.playback import Playback, as_stored

_ANSWER = ("step", "loop", "seat", "attempt", "reply", "status", "value")
_SAID = ("events", "values")  # what every version keeps of a trial in the same form


def first_difference(old: Outcome, new: Outcome, journal: Playback) -> str | None:
    whole = is_whole(old.record)
    kept = (*_SAID, "recorded", "games") if old.record["version"] == __version__ else _SAID

    def parts(outcome: Outcome) -> Any:
        answers = (
            outcome.answers if whole else [{key: one[key] for key in _ANSWER} for one in outcome.answers]
        )
        taken = {"measures": outcome.measures, "rows": outcome.rows}
        said = {key: outcome.record[key] for key in kept if whole}
        return as_stored({"answers": answers, "invalid": outcome.status == "invalid"} | taken | said)

    before, now = parts(old), parts(new)
    found = next(_differences(before, now, ""), None)
    if journal.missed and (found or not old.error):  # the first release recorded no failed call
        # A changed reply comes before the request that it changes.
        given = [one for one in now["answers"] if one["reply"] is not None]
        earlier = [one for one in before["answers"] if one["reply"] is not None][: len(given)]
        return next(_differences(earlier, given, "answers"), journal.lacking())
    return found


def by_another_version(version: str) -> str:
    """What to add to a difference in a trial that this version played, or another."""
    if version == __version__:
        return ""
    return (
        f" If nothing was edited, a default has been mended since: see CHANGELOG.md. {use_instead(version)}"
    )


def _differences(old: Any, new: Any, place: str) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in sorted(old, key=lambda key: key != "reply"):
            yield from _differences(old[key], new.get(key), f"{place}.{key}".lstrip("."))
    elif isinstance(old, list) and isinstance(new, list):
        for index, pair in enumerate(zip_longest(old, new)):
            yield from _differences(*pair, f"{place}[{index}]")
    elif not same(old, new):
        yield f"{place} was recorded as {old!r:.200}, and comes out as {new!r:.200}."


def same(old: Any, new: Any) -> bool:
    """Equal, but for the last digits of a float, which differ between machines."""
    if isinstance(old, float) and isinstance(new, float):
        return math.isclose(old, new, rel_tol=1e-7, abs_tol=1e-12) or (math.isnan(old) and math.isnan(new))
    return bool(old == new)
