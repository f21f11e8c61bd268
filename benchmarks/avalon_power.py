"""Simulates how often avalon/ablations would find a drop in the win rate from 90 % to 60 %."""

import numpy as np
from scipy.special import expit, logit

from aschlab.statistics.rates import rate_difference
from aschlab.statistics.samples import Sample

GAMES, CONTRASTS, RUNS = 10, 18, 2000
SERIES_SPREAD = 0.5  # of a series' own win rate, in log odds


def arm(rng: np.random.Generator, rate: float, series: int, first: int) -> Sample:
    chances = expit(logit(rate) + rng.normal(0, SERIES_SPREAD, series)).repeat(GAMES)
    return Sample((rng.random(len(chances)) < chances).astype(float), first + np.arange(series).repeat(GAMES))


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    print("| Series a cell | One planned contrast | As the only effect among 18, with Holm |\n|---|---|---|")
    for series in (5, 10, 20):
        p = np.array(
            [rate_difference(arm(rng, 0.6, series, 0), arm(rng, 0.9, series, series)).p for _ in range(RUNS)]
        )
        print(f"| {series} | {np.mean(p < 0.05):.0%} | {np.mean(p < 0.05 / CONTRASTS):.0%} |")
