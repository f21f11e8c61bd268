"""How often the 95 % intervals cover the truth, and how often a contrast is significant.

Run `python benchmarks/coverage.py [RUNS] [WORD]`. It prints the table of docs/statistics.md, or the rows
whose name holds WORD.
"""

import sys
import warnings
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from scipy import stats
from scipy.special import expit, logit

from aschlab.statistics import censoring, least_squares, means, medians, rates, shifts
from aschlab.statistics.intervals import Interval
from aschlab.statistics.samples import Floats, Sample

Answer = Callable[[np.random.Generator, Floats, float], Floats]
"""Turns each row's item effect, and the arm's shift, into the row's value."""

ITEMS = (5, 20, 100)
TOP = 10.0  # where the censored worlds' scale ends
SHIFT = 0.5  # a true effect, in the items' standard deviations


@dataclass(frozen=True)
class Methods:
    estimate: Callable[[Sample], Interval]
    difference: Callable[[Sample, Sample], Interval]
    truth: Callable[[Floats], float]


def interaction(group: Sample, control: Sample, by_logit: bool = False) -> Interval:
    """The term arm:half of y ~ arm * half. `World.half` gives an effect to the odd items only."""
    item = np.append(group.cluster, control.cluster)
    arm, half = np.arange(len(item)) < len(group.values), item % 2
    design = np.column_stack([np.ones(len(item)), arm, half, arm * half])
    return least_squares.fit(design, Sample(np.append(group.values, control.values), item), by_logit)[3]


RATE = Methods(rates.rate_interval, rates.rate_difference, np.mean)
MEAN = Methods(means.mean_interval, means.mean_difference, np.mean)
MEDIAN = Methods(medians.median_interval, shifts.shift, np.median)
LINEAR = Methods(
    lambda sample: least_squares.fit(np.ones((len(sample.values), 1)), sample)[0], interaction, np.mean
)
LOGIT = Methods(
    lambda sample: least_squares.fit(np.ones((len(sample.values), 1)), sample, logit=True)[0],
    partial(interaction, by_logit=True),
    lambda values: logit(values.mean()),
)
CENSORED = Methods(partial(censoring.mean_interval, top=TOP), partial(censoring.difference, top=TOP), np.mean)


@dataclass(frozen=True)
class World:
    """Each item has a standard normal effect, which `answer` turns into one value."""

    answer: Answer
    methods: Methods
    repetitions: tuple[int, int] = (10, 10)
    """The least and the most rows that an item gets."""
    kept: float = 1
    """The share of items that each arm has."""
    unbalanced: bool = False
    """The treated arm has three times as many rows of the high items."""
    crossed: bool = False
    """The rows are as many names as there are items, and names have effects too."""
    series: bool = False
    """Each arm has series of its own, and a series' games drift apart from other series' as it learns."""
    half: bool = False
    """Only the odd items feel the effect."""
    censored: bool = False
    """About 40 % of rows are cut off at a random point."""

    @property
    def has_usual_test(self) -> bool:
        return self.methods in (RATE, MEAN, MEDIAN) and not self.crossed

    def arm(self, rng: np.random.Generator, effects: Floats, shift: float, treated: bool) -> Sample:
        count = effects.shape[1]
        sizes = rng.integers(self.repetitions[0], self.repetitions[1] + 1, count)
        sizes[rng.permutation(count)[round(self.kept * count) :]] = 0
        if self.unbalanced and treated:
            sizes *= np.where(effects[0] > 0, 3, 1)
        item = np.repeat(np.arange(count), count if self.crossed else sizes)
        # Items also differ in how they respond to an arm.
        own = 0.95 * effects + np.sqrt(1 - 0.95**2) * rng.normal(size=effects.shape)
        name = np.tile(np.arange(count), count) if self.crossed else None
        felt = (own[0, item] + own[1, name]) / np.sqrt(2) if self.crossed else own[0, item]
        if self.series:
            walks = rng.normal(size=(count, sizes[0])).cumsum(axis=1) / np.sqrt(np.arange(sizes[0]) + 1)
            felt, item = walks.ravel(), item + count * treated
        values = self.answer(rng, felt, shift * (item % 2) if self.half else shift).astype(float)
        if not self.censored:
            return Sample(values, item, second=name)
        cut = np.where(rng.random(len(item)) < 0.7, rng.integers(0, TOP, len(item)), TOP)
        return Sample(np.minimum(values, cut), item, censored=values > cut)


def noisy(rng: np.random.Generator, effects: Floats, shift: float) -> Floats:
    return effects + shift + rng.normal(0, 0.5, len(effects))


def lognormal(rng: np.random.Generator, effects: Floats, shift: float) -> Floats:
    return np.exp(noisy(rng, effects, shift))


def whole(rng: np.random.Generator, effects: Floats, shift: float) -> Floats:
    return np.round(noisy(rng, effects, shift) + 0.45)


def stages(rng: np.random.Generator, effects: Floats, shift: float) -> Floats:
    return np.round(6 + 3 * noisy(rng, effects, shift)).clip(0, TOP)


def coin(center: float, spread: float) -> Answer:
    return lambda rng, effects, shift: rng.random(len(effects)) < expit(center + spread * (effects + shift))


def expectation(center: float, spread: float) -> Answer:
    return lambda rng, effects, shift: expit(center + spread * (effects + shift))


def susceptible(above: float, background: float) -> Answer:
    """Under an effect, the items beyond `above` always say yes. The others do at a low background rate."""
    return lambda rng, effects, shift: (
        (rng.random(len(effects)) < background) | (shift * (effects > above) > 0)
    )


WORLDS = {
    "rate near 50 %": World(coin(0, 1.5), RATE),
    "rate near 50 %, no item effects": World(coin(0, 0.01), RATE),
    "rate near 14 %": World(coin(-2.5, 1.5), RATE),
    "rate near 88 %": World(coin(3, 2), RATE),
    "rate near 0.5 %": World(coin(-6.4, 1.5), RATE),
    "rate near 2 %": World(coin(-4.9, 1.5), RATE),
    "rate near 98 %": World(coin(4.9, 1.5), RATE),
    "rate, 5 % of items susceptible": World(susceptible(1.645, 0.005), RATE),
    "rate, 10 % of items susceptible": World(susceptible(1.282, 0.02), RATE),
    "rate, 1 to 20 rows an item": World(coin(-1, 2), RATE, (1, 20)),
    "rate, 2 rows an item": World(coin(-1, 2), RATE, (2, 2)),
    "rate, 1 row an item": World(coin(-1, 2), RATE, (1, 1)),
    "rate, 1 row a person, between subjects": World(coin(-1, 2), RATE, (1, 1), series=True),
    "rate, unbalanced cells": World(coin(0, 1.5), RATE, (4, 4), unbalanced=True),
    "rate, crossed effects": World(coin(0, 1.5), RATE, crossed=True),
    "rate, series of 10 games": World(coin(0, 1.5), RATE, series=True),
    "expectation near 50 %": World(lambda *given: expit(1.5 * noisy(*given)), RATE, (2, 2)),
    "expectation near 13 %, skewed": World(expectation(-3, 2), RATE, (1, 1)),
    "expectation near 3 %, skewed": World(expectation(-4, 1.2), RATE, (1, 1)),
    "mean, normal": World(noisy, MEAN),
    "mean, normal, 1 to 20 rows an item": World(noisy, MEAN, (1, 20)),
    "mean, normal, each arm lacks 30 % of items": World(noisy, MEAN, kept=0.7),
    "mean, unbalanced cells": World(noisy, MEAN, (3, 3), unbalanced=True),
    "mean, crossed effects": World(noisy, MEAN, crossed=True),
    "mean, lognormal": World(lognormal, MEAN),
    "mean, lognormal, 1 row an item": World(lognormal, MEAN, (1, 1)),
    "mean, censored": World(stages, CENSORED, censored=True),
    "median, normal": World(noisy, MEDIAN),
    "median, lognormal": World(lognormal, MEDIAN),
    "median, lognormal, 1 row an item": World(lognormal, MEDIAN, (1, 1)),
    "median, series of 10 games": World(noisy, MEDIAN, series=True),
    "median, whole numbers": World(whole, MEDIAN),
    "interaction, linear": World(noisy, LINEAR, (1, 20), half=True),
    "interaction, logit": World(coin(0, 1.5), LOGIT, half=True),
}


@cache
def truth(name: str, shift: float) -> float:
    world, rng = WORLDS[name], np.random.default_rng(0)
    return float(world.methods.truth(world.answer(rng, rng.normal(size=2_000_000), shift)))


def simulated(name: str, items: int, runs: int, shift: float) -> Iterator[tuple[Sample, Sample]]:
    world, rng = WORLDS[name], np.random.default_rng([zlib.crc32(name.encode()), items])
    for _ in range(runs):
        effects = rng.normal(size=(2, items))
        yield world.arm(rng, effects, shift, treated=True), world.arm(rng, effects, 0, treated=False)


def without_effect(name: str, items: int, runs: int) -> tuple[float, float]:
    """How often the control's interval covers the truth, and how often the contrast has p < .05."""
    methods, covered, alarmed = WORLDS[name].methods, 0, 0
    for group, control in simulated(name, items, runs, 0):
        found = methods.estimate(control)
        covered += found.low <= truth(name, 0) <= found.high
        alarmed += methods.difference(group, control).p < 0.05
    return covered / runs, alarmed / runs


@cache
def true_gap(name: str) -> float:
    """The true contrast. A shift is no difference of medians, so it is worked out from very many items."""
    world = WORLDS[name]
    if world.methods is not MEDIAN:
        return truth(name, SHIFT) - truth(name, 0)
    return shifts.shift(*next(simulated(name, 200_000, 1, SHIFT))).estimate


def with_effect(name: str, items: int, runs: int) -> float:
    """How often a contrast's interval covers a true effect. One with no interval claims no range."""
    contrasts = (WORLDS[name].methods.difference(*arms) for arms in simulated(name, items, runs, SHIFT))
    return sum(not (found.low > true_gap(name) or found.high < true_gap(name)) for found in contrasts) / runs


def usual_p(world: World, group: Sample, control: Sample) -> float:
    """The textbook test: McNemar's or Pearson's on single answers, and else t or ranks on the clusters."""
    tables = [
        {key: side.values[side.cluster == key] for key in set(side.cluster)} for side in (group, control)
    ]
    keys = [sorted(table if world.series else tables[0].keys() & tables[1].keys()) for table in tables]
    summary = np.median if world.methods is MEDIAN else np.mean
    ours, theirs = (
        np.array([summary(table[key]) for key in own]) for table, own in zip(tables, keys, strict=True)
    )
    if world.methods is MEDIAN:
        return (stats.mannwhitneyu if world.series else stats.wilcoxon)(
            ours, theirs, method="asymptotic" if world.answer is whole else "auto"
        ).pvalue
    if not (group.binary and world.repetitions == (1, 1)):
        return (partial(stats.ttest_ind, equal_var=False) if world.series else stats.ttest_rel)(
            ours, theirs
        ).pvalue
    if world.series:
        pooled = np.append(ours, theirs).var()
        return stats.chi2.sf((ours.mean() - theirs.mean()) ** 2 / (2 * pooled / len(ours)), 1)
    return stats.chi2.sf((ours - theirs).sum() ** 2 / np.abs(ours - theirs).sum(), 1)


def power(name: str, items: int, runs: int) -> tuple[float, float]:
    """How often we and the usual test find an effect, of a size that shrinks as the items grow in number."""
    world, found = WORLDS[name], np.zeros(2)
    size = SHIFT * np.sqrt(20 / items) * (1.5 if world.series or world.methods is RATE else 0.5)
    with warnings.catch_warnings(action="ignore"):  # scipy's, where nothing varies
        for arms in simulated(name, items, runs, size):
            usual = usual_p(world, *arms) < 0.05 if world.has_usual_test else np.nan
            found += world.methods.difference(*arms).p < 0.05, usual
    return found[0] / runs, found[1] / runs


def main(runs: str = "2000", word: str = "") -> None:
    heads = ("Estimate covered", "Null significant", "Contrast covered", "Power", "The usual test's")
    print(f"Percent of {int(runs):,} runs, with {' / '.join(map(str, ITEMS))} items. Power is for 20.\n")
    print(f"| Data | {' | '.join(heads)} |\n|---|---|---|---|---|---|")
    for name in (name for name in WORLDS if word in name):
        found = [(*without_effect(name, n, int(runs)), with_effect(name, n, int(runs))) for n in ITEMS]
        columns = [*zip(*found, strict=True), *zip(power(name, 20, int(runs)))]
        cells = (" / ".join(f"{100 * share:.1f}" for share in column) for column in columns)
        print(f"| {name} | {' | '.join(cells).replace('nan', '')} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
