"""Standard deviations and their differences, and Cronbach's alpha."""

import math

import numpy as np
from scipy.special import fdtri

from aschlab.statistics.intervals import (
    ALPHA,
    NO_SPREAD,
    NO_VALUES,
    ONE_CLUSTER,
    Interval,
    critical,
    inverted,
    mover,
    or_point,
    too_few,
)
from aschlab.statistics.means import correlation, is_skewed, mean_interval
from aschlab.statistics.methods import Method
from aschlab.statistics.samples import Floats, Sample, matched, variance_of


def _squares(sample: Sample) -> Sample:
    """Values whose mean is the sample's variance."""
    count, values = len(sample.values), sample.values
    away = values - sample.totals.mean if np.ptp(values) else np.zeros(count)
    return sample.holding(away**2 * count / max(count - 1, 1))


def sd_interval(sample: Sample) -> Interval:
    """The interval rests on the variance of the squares, so it does not assume normal values."""
    if len(sample.values) < 2:
        return Interval(note=NO_VALUES if not len(sample.values) else "One value has no spread.")
    squares, count = _squares(sample), sample.effective_clusters
    sd = math.sqrt(squares.totals.mean)
    if sample.clusters < 2 or sd == 0:
        return Interval(sd, note=ONE_CLUSTER if sample.clusters < 2 else NO_SPREAD)
    # As in Bonett's method, squares about a trimmed mean make up for tails that a small sample misses.
    ordered, cut = np.sort(sample.values), int(len(sample.values) / (2 * math.sqrt(max(count - 4, 2))))
    center = ordered[cut : len(ordered) - cut].mean()
    variance, df = variance_of(sample.holding((sample.values - center) ** 2))
    variance = max(variance, variance_of(squares)[0])
    # The second term is the mean's own error, which dominates for two equally common values.
    error = math.sqrt(variance / sd**4 + 2 * (variance_of(sample)[0] / sd**2) ** 2) / 2
    if error < 1e-12:
        return Interval(sd, note=NO_SPREAD)
    error *= count / max(count - critical(math.inf), 1)

    skewed = mean_interval(squares).limits if is_skewed(sample) else None

    def limits(alpha: float) -> tuple[float, float]:
        stretch = math.exp(min(critical(df, alpha) * error, 50))
        return sd / stretch, max(sd * stretch, math.sqrt(skewed(alpha)[1]) if skewed else 0)

    return Interval(
        sd,
        *limits(ALPHA),
        limits=limits,
        method=f"{Method.LOG_SD} {Method.OUTER_ENDS}" if skewed else Method.LOG_SD,
    )


def sd_difference(group: Sample, control: Sample) -> Interval:
    group, control = matched(group, control)
    ours, theirs = sd_interval(group), sd_interval(control)
    gap = ours.estimate - theirs.estimate
    if (problem := too_few(group, control)) or not (ours.limits or theirs.limits):
        return Interval(gap, note=problem or NO_SPREAD)
    limits = mover(or_point(ours), or_point(theirs), correlation(_squares(group), _squares(control)))
    return inverted(gap, limits, 0, f"{Method.MOVER} of the {Method.LOG_SD}")


def sd_ratio(group: Sample, control: Sample) -> float:
    return sd_interval(group).estimate / (sd_interval(control).estimate or math.nan)


def cronbachs_alpha(answers: Floats, independent: int) -> Interval:
    """Of respondents (rows) by questions. Respondents in one cluster count once, in `independent`."""
    count, questions = answers.shape
    if count < 2 or questions < 2:
        return Interval(note="Alpha needs two questions, and two respondents who answered them all.")
    if (total := answers.sum(axis=1).var(ddof=1)) <= 1e-24 * (answers**2).max():
        return Interval(note="Every respondent has the same total, so there is no alpha.")
    alpha = float(questions / (questions - 1) * (1 - answers.var(axis=0, ddof=1).sum() / total))
    if independent < 2:
        return Interval(alpha, note=ONE_CLUSTER)
    low, high = (
        1 - (1 - alpha) * float(fdtri(independent - 1, (independent - 1) * (questions - 1), share))
        for share in (1 - ALPHA / 2, ALPHA / 2)
    )
    return Interval(alpha, low, high, method=Method.FELDT)
