"""Works out how many items and repetitions a study needs to show an effect."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import nctdtr, stdtrit

from aschlab.core.errors import InputError
from aschlab.evaluation.analysis.contrasts import controls, holm_family
from aschlab.evaluation.analysis.estimates import chance_levels
from aschlab.evaluation.analysis.given import selected
from aschlab.evaluation.analysis.groups import Group, Grouping
from aschlab.evaluation.analysis.inputs import Results
from aschlab.evaluation.analysis.selection import Unanswerable, describe
from aschlab.evaluation.analysis.spec import Analysis
from aschlab.evaluation.analyze import plan
from aschlab.statistics.samples import Floats, Integers, Sample, matched, variance_between

_REPETITIONS = (1, 2, 4, 10, 20)
_MOST = 1_000_000


@dataclass(frozen=True)
class Effect:
    """A difference to detect. Its estimate has variance (item_variance + noise / repetitions) / items."""

    difference: float
    item_variance: float
    """The variance of the true difference from item to item."""
    noise: float
    """The variance that one repetition of one item adds."""
    title: str = ""
    items: int | None = None
    """The fixed number of items, if the intervals are not clustered by item and only repetitions count."""
    repetitions: int | None = None
    """The fixed number of repetitions, if the pilot cannot tell what more of them are worth."""
    clusters: float = 1
    """With `items` set, the clusters that one repetition adds to a group."""
    arms: float = 1
    """How many items the study needs for each one in a group: more than 1 between subjects."""
    size: float = 1
    """The items in one cluster, where they come in families. The variances are then a family's."""
    family: int = 1
    """The contrasts that Holm's correction covers. The first of them to pass faces alpha divided by it."""
    least_variance: float = 0
    """With `crossed`, the variance that the other column's levels leave however many items there are."""
    most_df: float = math.inf
    """With `crossed`, the degrees of freedom that the other column's levels allow."""
    pilot_clusters: int | None = None
    note: str = ""
    """Why nothing can be planned, if so."""

    def power(self, items: int, repetitions: int, alpha: float = 0.05) -> float:
        """The chance that the contrast comes out significant, in the right direction."""
        df = (items if self.items is None else self.clusters * repetitions) - 1
        df = min(df, self.most_df)
        if df < 1:
            return 0.0
        variance = (self.item_variance + self.noise / repetitions) / items + self.least_variance
        bar = stdtrit(df, 1 - alpha / self.family / 2)
        missed = float(nctdtr(df, abs(self.difference) / math.sqrt(variance), bar))
        return 1.0 if math.isnan(missed) else 1 - missed  # it underflows far out in the tail


def stated(
    difference: float,
    *,
    baseline: float | None = None,
    sd: float = 1,
    item_share: float = 0.5,
    item_correlation: float = 0.5,
    between: bool = False,
) -> Effect:
    """Describe a difference in rates from `baseline`, or else in means with standard deviation `sd`.

    `item_share` is the share of a group's variance that lies between items, and `item_correlation` how
    alike an item's levels are in the two groups. With `between`, each item meets only one of them.
    """
    if baseline is not None and not (0 <= baseline <= 1 and -1e-9 <= baseline + difference <= 1 + 1e-9):
        raise InputError(
            f"A rate of {baseline:g} and an effect of {difference:g} leave the range 0 to 1. "
            "Give both as fractions, such as 0.2 and 0.15."
        )
    if not (math.isfinite(difference) and 0 < sd < math.inf):
        raise InputError("The effect must be a number and the standard deviation above 0.")
    if not (0 <= item_share < 1 and 0 <= item_correlation <= 1):
        raise InputError(
            "The items' share must be at least 0 and below 1, and their correlation from 0 to 1."
        )
    if baseline is None:
        first = second = sd**2
    else:
        first, second = (max(rate * (1 - rate), 0) for rate in (baseline, baseline + difference))
    shared = 0 if between else 2 * item_correlation * math.sqrt(first * second)
    effect = Effect(difference, item_share * (first + second - shared), (1 - item_share) * (first + second))
    effect = replace(effect, arms=1 + between)
    return effect if first + second else replace(effect, note="Rates of exactly 0 and 1 have no variance.")


def from_pilot(results: Results) -> list[Effect]:
    """Measure one effect for each contrast of the pilot's analysis, and for each comparison with chance."""
    effects: list[Effect] = []
    for analysis in plan(results):
        if analysis.control or analysis.regress or analysis.chance is not None:
            try:
                effects += _effects(results, analysis)
            except Unanswerable as problem:
                effects.append(Effect(math.nan, 0, 0, analysis.measure, note=str(problem)))
    if not effects:
        raise InputError(
            "The pilot compares nothing. Give an entry of its `analysis` a `control` or a `chance` level, "
            "or state an effect without a pilot."
        )
    return effects


def needed(effect: Effect, power: float = 0.8, alpha: float = 0.05) -> pd.DataFrame:
    """Find the smallest designs that reach the power: all items, repetitions, trials a cell, power.

    It is empty when the effect has a note, or is too small for a million items or repetitions.
    """
    if not 0 < alpha < power < 1:
        raise InputError("Power and alpha are fractions, with alpha the smaller, such as 0.8 and 0.05.")

    def least(reached: Callable[[int], float], start: int) -> int:
        return start + bisect_left(range(start, _MOST + 1), power, key=reached)

    designs: dict[int, int] = {}
    if effect.note or effect.difference == 0:
        pass
    elif (fixed := effect.items) is not None:
        designs[fixed] = least(
            lambda count: effect.power(fixed, count, alpha), math.ceil(5 / effect.clusters)
        )
    else:
        # A permutation test needs six clusters. More repetitions count only if they save items.
        for repetitions in [effect.repetitions] if effect.repetitions else _REPETITIONS:
            items = least(partial(effect.power, repetitions=repetitions, alpha=alpha), 6)
            designs.setdefault(items, repetitions)
    rows = [
        (
            math.ceil(items * effect.arms - 1e-9),
            repetitions,
            items * repetitions,
            effect.power(count, repetitions, alpha),
        )
        for count, repetitions in designs.items()
        if max(count, repetitions) <= _MOST and (items := math.ceil(count * effect.size))
    ]
    return pd.DataFrame(rows, columns=["items", "repetitions", "trials", "power"])


def _effects(results: Results, analysis: Analysis) -> Iterator[Effect]:
    rows, _ = selected(results, analysis)
    if rows.kind == "text" or analysis.statistic != "mean" or analysis.regress or analysis.censored:
        raise Unanswerable("Power is worked out for rates and means only, without `regress` or `censored`.")
    grouping = Grouping.of(rows, analysis)

    def title(group: Group, against: str) -> str:
        return f"{analysis.measure}: {describe(grouping.names, group.labels) or 'all'} against {against}"

    pairs = list(controls(grouping, analysis))
    families = Counter(
        holm_family(group.labels, grouping.names, analysis) for group, control in pairs if control
    )
    for group, control in pairs:
        effect = _effect(grouping, group, control, rows.values)
        effect = replace(effect, family=families[holm_family(group.labels, grouping.names, analysis)] or 1)
        yield replace(effect, title=title(group, describe(analysis.control, analysis.control.values())))
    if (chance := chance_levels(rows, analysis)) is not None:
        for group in grouping.groups.values():
            yield replace(_effect(grouping, group, group, chance), title=title(group, "chance"))


def _effect(grouping: Grouping, group: Group, other: Group | None, compared: Floats) -> Effect:
    rows = grouping.rows
    ours, theirs = grouping.sample(group, rows.values), grouping.sample(other, compared)
    if other is None or min(ours.clusters, theirs.clusters) < 2 or np.isnan(theirs.values).any():
        return Effect(math.nan, 0, 0, note="The pilot needs values from two clusters or more on each side.")
    first, second = matched(ours, theirs)
    difference, variance = first.totals.mean - second.totals.mean, variance_between(first, second)[0]
    if math.sqrt(variance) <= max(ours.totals.noise, theirs.totals.noise):
        return Effect(difference, 0, 0, note="The pilot shows no variation to plan from. Run a larger one.")
    item, repetition = rows.column("item").codes, rows.column("repetition").codes
    sides = [
        _by_repetition(one, item[side.valued], repetition[side.valued])
        for one, side in ((ours, group), (theirs, other))
    ]
    # Trials that were lost count too: the planned study will lose its share.
    items = len(np.unique(item[group.members]))
    repetitions = (
        len(np.unique(item[group.members] * (repetition.max() + 1) + repetition[group.members])) / items
    )
    effect = Effect(difference, 0, variance * items * repetitions, pilot_clusters=ours.clusters)
    effect = replace(effect, arms=rows.results.trials["item"].nunique() / items)
    if ours.second is not None:
        return _crossed(effect, first, second, item[group.valued], ours, repetitions)
    if group.unit.startswith("item.") and not {"trial", "repetition"} & {*group.unit.split()}:
        noise = variance * ours.clusters * round(repetitions)
        return replace(effect, size=items / ours.clusters, noise=noise, repetitions=round(repetitions))
    if group.unit == "distinct prompt" or (
        group.unit != "item" and group.expected and rows.results.scored_prompts() and repetitions < 5
    ):
        return replace(effect, note="Repeating a scored prompt adds nothing. Add items, and cluster by them.")
    if group.unit != "item":
        return replace(effect, items=items, clusters=ours.clusters / repetitions)
    paired = (sides[0] - sides[1]).dropna()
    noise = _within_items(paired) if len(paired) else sum(map(_within_items, sides))
    if math.isnan(noise):
        return replace(effect, repetitions=round(repetitions))
    return replace(effect, item_variance=max(variance * items - noise / repetitions, 0), noise=noise)


def _crossed(
    effect: Effect, group: Sample, control: Sample, item: Integers, whole: Sample, repetitions: float
) -> Effect:
    """Plan more items beside the same levels of the other crossed column, if one of the two is the item."""
    items = len(np.unique(item))
    for place in (0, 1):
        key = whole.ways[place].cluster
        if len(np.unique(key)) == items == len(np.unique(key * (item.max() + 1) + item)):
            variance = variance_between(group, control)[0]
            own = variance_between(group.ways[place], control.ways[place])[0]
            effect = replace(effect, noise=own * items * repetitions, repetitions=round(repetitions))
            rest, df = variance - own, group.ways[1 - place].totals.df
            return replace(
                effect, least_variance=rest, most_df=df * (variance / rest) ** 2 if rest else math.inf
            )
    note = "With `crossed`, power is worked out only if one of the two columns has a level for each item."
    return replace(effect, note=note)


def _by_repetition(sample: Sample, item: Integers, repetition: Integers) -> "pd.Series[float]":
    return pd.Series(sample.values).groupby([item, repetition]).mean()


def _within_items(means: "pd.Series[float]") -> float:
    grouped = means.groupby(level=0)
    df = len(means) - grouped.ngroups
    return float(((means - grouped.transform("mean")) ** 2).sum()) / df if df else math.nan
