"""The strategies that roles have learned, as the store keeps them."""

from collections.abc import Sequence
from typing import Any, NotRequired

from typing_extensions import TypedDict

from aschlab.core.errors import Key, Mistake, StudyError, suggest
from aschlab.memory.store import Entry

KIND = "strategy"


class Lesson(TypedDict):
    """What a role knows at the start of a game."""

    strategy: str
    digest: str
    version: int  # how many games have shaped it
    lessons: NotRequired[list[str]]  # the ids of every suggestion so far
    inherited: NotRequired[list[str]]  # the suggestions of a saved run


def histories(entries: Sequence[Entry]) -> dict[tuple[str, str], list[Entry]]:
    """(trial, role) -> its stored strategies, oldest first."""
    found: dict[tuple[str, str], list[Entry]] = {}
    for entry in sorted(entries, key=lambda entry: entry["labels"]["version"]):
        found.setdefault((str(entry["labels"]["trial"]), str(entry["labels"]["owner"])), []).append(entry)
    return dict(sorted(found.items()))


def latest(entries: Sequence[Entry], roles: Sequence[str], series: str | None, key: Key) -> dict[str, Any]:
    """The last lesson of each of these roles in a saved store. Lessons of two series are never mixed up."""
    known = {place: versions for place, versions in histories(entries).items() if place[1] in roles}
    trials = sorted({trial for trial, _ in known})
    if not trials:
        raise StudyError(Mistake(f"That run learned nothing for {', '.join(roles)}.", (*key, "start")))
    if series is not None and series not in trials:
        problem = f"No series '{series}' learned these roles in that run."
        raise StudyError(Mistake(problem, (*key, "series"), suggest(series, trials)))
    if series is None and len(trials) > 1:
        problem = f"{len(trials)} series learned these roles in that run."
        raise StudyError(
            Mistake(
                problem,
                (*key, "start"),
                f"Add `series: {trials[0]}`, or another that `aschlab strategies` lists.",
            )
        )
    known = {place: versions for place, versions in known.items() if place[0] == (series or trials[0])}
    if any(
        len({one["labels"]["version"] for one in versions}) < len(versions) for versions in known.values()
    ):
        problem = "That run went on with a changed study, and its store mixes the strategies of both."
        raise StudyError(
            Mistake(problem, (*key, "start"), "Start from a run that was played with one study.")
        )
    return {
        role: Lesson(
            strategy=versions[-1]["text"],
            digest=str(versions[-1]["labels"]["digest"]),
            version=int(versions[-1]["labels"]["version"]),
            inherited=[line for one in versions for line in str(one["labels"]["suggestions"]).splitlines()],
        )
        for (_, role), versions in known.items()
    }
