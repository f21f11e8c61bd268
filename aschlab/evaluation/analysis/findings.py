"""What the statistics hand to the terminal summary, the report and the exports."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from aschlab.evaluation.analysis.groups import Grouping
from aschlab.evaluation.analysis.phrases import Phrases
from aschlab.evaluation.analysis.selection import Kind
from aschlab.evaluation.analysis.spec import Analysis

Row = dict[str, Any]
"""A table's row. Its `labels` are the group's."""


ESTIMATES = (
    "category", "statistic", "n", "missing", "unfinished", "clusters", "estimate", "low", "high", "q1",
    "q3", "hyper_accurate", "chance", "above_chance", "above_low", "above_high", "chance_p", "method",
    "note", "worst_low", "worst_high", "n_censored", "top_value", "reached_top", "reached_low",
    "reached_high", "n_labeled", "corrected_estimate", "corrected_low", "corrected_high", "ranked_as",
    "robust", "at_least", "scripted",
)  # fmt: skip
CONTRASTS = (
    "category", "control", "n", "n_control", "clusters", "difference", "low", "high", "p", "p_holm",
    "effect_size", "effect_name", "method", "note", "p_equivalent", "worst_low", "worst_high",
    "corrected_difference", "corrected_low", "corrected_high", "corrected_p", "robust",
    "first_difference", "first_low", "first_high",
)  # fmt: skip
TESTS = (
    "analysis", "measure", "test", "within", "term", "unit", "n", "symbol", "statistic", "df", "df2", "p",
    "difference", "low", "high", "effect_size", "effect_name", "note",
)  # fmt: skip
COEFFICIENTS = (
    "term", "estimate", "low", "high", "p", "p_equivalent", "n", "clusters", "meaning", "method", "note",
    "robust",
)  # fmt: skip
LIKENESS = (
    "category", "human_source", "n", "n_human", "estimate", "human_estimate", "difference", "low", "high",
    "p", "p_equivalent", "spread_ratio", "distance", "largest_gap", "method", "note",
)  # fmt: skip
WORDINGS = (
    "category", "control", "wording", "difference", "low", "high", "p", "method", "note",
)  # fmt: skip
RATINGS = ("level", "rating", "low", "high", "games", "method", "note")
MEETINGS = ("level", "opponent", "games", "won", "drawn", "lost")
RELIABILITY = ("n", "questions", "alpha", "low", "high", "method", "note")
GROUP_TABLES = {
    "estimates": ESTIMATES,
    "contrasts": CONTRASTS,
    "coefficients": COEFFICIENTS,
    "likeness": LIKENESS,
    "wordings": WORDINGS,
    "ratings": RATINGS,
    "meetings": MEETINGS,
    "reliability": RELIABILITY,
}
"""The tables whose rows belong to an entry's groups, with the columns after the groups' own."""
HEADLINES = (
    "analysis", "measure", "title", "group", "model", "n", "estimate", "low", "high", "lift", "lift_low",
    "lift_high", "p", "p_holm", "clusters", "robust", "at_least", "scripted",
)  # fmt: skip
AGREEMENT = (
    "measure", "group", "first", "second", "first_gave", "second_gave", "n", "agreement", "kappa", "low",
    "high", "note", "weighted_kappa", "alpha",
)  # fmt: skip


@dataclass(frozen=True)
class Entry:
    """The results of one entry of the analysis."""

    position: int
    """Its place in `analysis:`, from 0: the `analysis` column of the tables."""

    analysis: Analysis

    kind: Kind
    """`rate`: true and false, or expectations of them. `number`. `text`: the share of each value."""

    by: list[str]
    """The grouping columns as the tables name them: the entry's own, then `model` and `read` where they
    must not be pooled. One whose name a table already uses, such as `p`, becomes `by.p`."""

    groups: list[tuple[Any, ...]]
    """Each group's labels, one for each of `by`, in the study's order. Without `by` it is [()]."""

    observations: pd.DataFrame
    """The rows that `where` keeps: trial, item, each of `by`, group (a position in `groups`), cluster (a
    number) and value (a float, or text for a text measure; NaN when missing). With `censored` it is each
    group's Kaplan-Meier distribution instead: group, value, weight, and a distinct number as trial."""

    estimates: pd.DataFrame
    """This entry's rows of `Findings.estimates` in the order of `groups`, with only its own `by` columns."""

    contrasts: pd.DataFrame
    tests: pd.DataFrame
    coefficients: pd.DataFrame
    likeness: pd.DataFrame
    wordings: pd.DataFrame
    ratings: pd.DataFrame
    meetings: pd.DataFrame
    reliability: pd.DataFrame

    notes: list[str]
    """What a reader must know about the whole entry, such as a `where` that matches nothing."""

    grouping: Grouping | None = None
    """The rows and clusters behind the tables, for the validity checks. None if there are no rows."""

    label: str = ""
    """The measure's `label`."""

    expected: bool = False
    """Whether every value is an expectation over scored options, so that a rate is a probability."""

    planned: bool | None = None
    """Whether it is as a frozen plan has it. None if the run has no such plan."""

    words: Phrases = field(default_factory=dict)
    """The study's phrases for levels."""


@dataclass(frozen=True)
class Check:
    """One validity check. The summary prints those that bite, the report all of them."""

    name: str
    title: str
    flagged: bool
    sentence: str
    detail: pd.DataFrame
    """The figures behind the sentence; empty when the check does not apply."""


@dataclass(frozen=True)
class Findings:
    """Whatever cannot be estimated is missing (NaN), and the row's `note` says why ("" otherwise)."""

    entries: list[Entry]

    estimates: pd.DataFrame
    """One row per group: analysis, measure, the `by` columns, then ESTIMATES. `statistic` is rate, mean,
    median or share (of the text in `category`). `n` counts values, `missing` those that are not there,
    and `unfinished` the part of them that a resumed run would fill. `above_chance` is the estimate less
    `chance`, with its interval and p. `at_least` marks an estimate that is only a lower bound, and
    `scripted` a group whose values are all those of scripts or bots."""

    contrasts: pd.DataFrame
    """One row per group against its control: analysis, measure, the `by` columns, then CONTRASTS.
    `control` describes the control group; `p_holm` corrects for the entry's contrasts in that model.
    `robust` is missing where no effect is found. `first_difference` is that of first answers alone."""

    tests: pd.DataFrame
    """TESTS. `within` and `term` say in words where and what was tested; `symbol` names the statistic."""

    coefficients: pd.DataFrame
    """One row per term of each regression: analysis, measure, the `by` columns, then COEFFICIENTS."""

    likeness: pd.DataFrame
    """One row per group against people: analysis, measure, the `by` columns, then LIKENESS."""

    wordings: pd.DataFrame
    """Each contrast under each wording and pooled: analysis, measure, the `by` columns, then WORDINGS."""

    ratings: pd.DataFrame
    """One row per level that an entry rates, the strongest first: analysis, measure, `by`, then RATINGS."""

    meetings: pd.DataFrame
    """Who beat whom: the games of each rated level against each other one, as MEETINGS."""

    reliability: pd.DataFrame
    """Cronbach's alpha for each group: analysis, measure, the `by` columns, then RELIABILITY."""

    headlines: pd.DataFrame
    """HEADLINES: the groups marked by `headline`, one row per model (`model` is missing when it is no
    factor). `group` is "" when the entry has one such group. The lift is over the control, else chance."""

    checks: list[Check]

    agreement: pd.DataFrame
    """AGREEMENT: Cohen's kappa for each pair of raters, and for each rater with the measure itself, which
    `second` calls "judge". `first_gave` and `second_gave` put each side's rate on those rows in words."""
