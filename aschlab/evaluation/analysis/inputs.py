"""A run's data as the statistics and the report receive it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from aschlab.core.answers import SUSPECTED

PLAYED_BY, PEOPLE = "played_by", "people"  # a column of `measures` where people played, and one of its labels
TEXTS = ("consent", "instructions", "debriefing")  # the pages whose versions are kept
PARTICIPANT_COLUMNS = (
    "person", "party", "ending", "failed_checks", "trial", "answered", "timed_out", "dropped_out",
    *TEXTS,
)  # fmt: skip


@dataclass(frozen=True)
class Looks:
    """Where a run of a study with `looks` stands."""

    sizes: tuple[int, ...]  # the trials at each look, the whole design last
    finished: int
    stopped_at: int | None = None  # the look, from 1, at which every headline was past its bound

    @property
    def fractions(self) -> tuple[float, ...]:
        """Results between two looks count as one more look."""
        so_far = [size for size in self.sizes if size < self.finished] + [self.finished] * bool(self.finished)
        return tuple(size / self.sizes[-1] for size in so_far)


@dataclass(frozen=True)
class Results:
    study: dict[str, Any]
    """The resolved study as plain data, without its item and data rows."""

    provenance: dict[str, Any]
    """`version`, `started`, `dry_run` (bool: some model is `random`), `warnings` (list of text), `planned`
    (trials in the whole design), `models`: spec -> {revision, chat_scoring, completion_scoring},
    `versions_seen`: spec -> {version: calls}, and `retried` (trials that were played again after ending
    invalid). Also `limit`, `cells`, `stopped` (why the last command ended early),
    `left_out` (finished trials that the design no longer has), `has_copy`, and `plan` (sha256, frozen, late,
    trials, planned, changes)."""

    factors: dict[str, list[Any]]
    """Each factor and condition column with its labels, in the study's order."""

    items: pd.DataFrame
    """`id` and the items' own columns."""

    trials: pd.DataFrame
    """trial, status, item, repetition, each factor, each trial-level measure, read (how the trial's model
    seats gave typed answers: text, logprobs, mixed or missing), expected (its measures are expectations
    over scored options) and error. Measures are boolean, Int64, Float64 or object, and NA when missing."""

    measures: pd.DataFrame
    """trial, measure, seat, loop names and further row columns (game, role, ...), value (object)."""

    answers: pd.DataFrame
    """trial, step, loop, seat, player (model, script, bot, human, stand_in, autogen or judge), name, attempt,
    status, value, reply, read, validity, options (a list in the order shown), probabilities, note. An answer
    is the rows that share trial, step, loop and seat; a fallback is a row after the attempts that failed."""

    usage: pd.DataFrame
    """One row per model and kind of call: model, kind, calls, input_tokens, output_tokens, cached_tokens,
    cost (NA if any is unknown), seconds, settings (the distinct settings as sent: a list of dicts)."""

    transcript: Callable[[str], dict[str, Any]]
    """One trial by id: `seats` (id -> {name, group, player, model, profile}), `neighbors` (id -> ids that
    hear it), `events`, `answers`, `calls` (step, loop, seat, module, attempt, kind, model, request, reply,
    reasoning) and `games` (the record of each game of a series)."""

    labels: pd.DataFrame
    """People's ratings: rater, trial, measure, row (the row's position in that trial's measure), value."""

    drawn: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["trial"]))
    """trial, and each entry of `values` that the analysis uses as a column, such as `scene.kind`."""

    roles: list[dict[str, Any]] = field(default_factory=list)
    """The trials' calls by use: model, kind, part (seat, judge, reader, encoder or unused), name (of the
    seat, or of the measure that was judged), calls, and settings (each distinct one)."""

    strategies: Callable[[str], list[dict[str, Any]]] = field(default=lambda _: [])
    """What each role had learned in a trial: role, game (0 for the start) and text, oldest first."""

    participants: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=PARTICIPANT_COLUMNS))
    """One row for each person and each trial that they began. One who began none has a row with no trial."""

    with_people: bool = False
    """Whether the run was open to people in browsers."""

    doubted: Collection[tuple[str, str, int]] = ()
    """The trial, measure and row, from 0, of each value that rests on a second try or on a fallback."""

    picture: Callable[[str], bytes | None] = field(default=lambda _: None)
    """A picture that an event names."""
    scored_prompts: Callable[[], Mapping[str, str]] = field(default=dict)
    """A fingerprint for each trial whose steps made one call, which scored its options."""

    looks: Looks | None = None

    def recorded(self) -> list[str]:
        """The measures that `record` steps write."""
        steps, names = list(self.study.get("steps") or ()), list[str]()
        game = self.study.get("game") or {}
        steps += (
            step for own in ({} if "rules" in game else game.get("phases", {})).values() for step in own
        )
        for step in steps:
            names += step.get("record") or ()
            steps += step.get("steps") or ()
        return names

    def label(self, measure: str) -> str:
        """A measure's `label`, or ""."""
        if measure == SUSPECTED and self.study.get("probe"):
            return "subjects who named the experiment"
        written = (self.study.get("measures") or {}).get(measure)
        return str(written.get("label") or "") if isinstance(written, dict) else ""
