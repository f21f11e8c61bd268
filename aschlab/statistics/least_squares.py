"""Fits a linear or logit model, with small-sample cluster-robust errors."""

import math
import warnings
from dataclasses import dataclass

import numpy as np

from aschlab.statistics.intervals import NO_SPREAD, ONE_CLUSTER, Interval, t_interval
from aschlab.statistics.samples import Floats, Integers, Sample, over_ways

COLLINEAR = "The data cannot tell this term from earlier ones, so it is left out."
SEPARATED = (
    "Some group's outcome never varies, so its log odds are infinite. Use `family: linear`, or fewer terms."
)
RESTS_ON_ONE = "This term rests on a single cluster, so its uncertainty cannot be estimated."

_MOST_NUMBERS = 20_000_000  # in the matrices for all clusters


@dataclass(frozen=True)
class _Errors:
    """Each coefficient's variance and df under one clustering. The variance is NaN if one cluster sets it."""

    variances: Floats
    dfs: Floats


def fit(design: Floats, sample: Sample, logit: bool = False) -> list[Interval]:
    """One coefficient for each column of `design`, from the sample's values, weights and clusters."""
    scales = np.abs(design).max(axis=0)
    design = design / np.where(scales > 0, scales, 1)
    kept = _independent_columns(design)
    found = [Interval(note=COLLINEAR)] * design.shape[1]
    if not kept:
        return found
    design, weights, values = design[:, kept], sample.weight / sample.weight.mean(), sample.values
    if logit:
        if (linear := _logit(design, values, weights)) is None:
            return [Interval(note=SEPARATED)] * len(found)
        # At the solution, a logit is a weighted linear fit of these working values.
        fitted = (1 / (1 + np.exp(-linear))).clip(1e-12, 1 - 1e-12)
        values = linear + (values - fitted) / (fitted * (1 - fitted))
        weights = weights * fitted * (1 - fitted)
    basis, triangle = np.linalg.qr(design * np.sqrt(weights)[:, None])
    values, inverse = values * np.sqrt(weights), np.linalg.inv(triangle)
    estimates, residuals = inverse @ (basis.T @ values), values - basis @ (basis.T @ values)
    ways = [_errors(basis, residuals, inverse, way.cluster) for way in sample.ways]
    noises = 1e-11 * float(np.abs(values).max()) * np.linalg.norm(inverse, axis=1)
    for place, column in enumerate(kept):
        estimate = float(estimates[place] / scales[column]) if abs(estimates[place]) > noises[place] else 0.0
        parts = [(float(way.variances[place]), float(way.dfs[place])) for way in ways]
        if sample.clusters < 2:
            found[column] = Interval(estimate, note=ONE_CLUSTER)
        elif any(math.isnan(variance) for variance, _ in parts):
            found[column] = Interval(estimate, note=RESTS_ON_ONE)
        elif (error := math.sqrt(over_ways(parts)[0])) <= noises[place]:
            found[column] = Interval(estimate, note=NO_SPREAD)
        else:
            found[column] = t_interval(estimate, error / float(scales[column]), over_ways(parts)[1])
    return found


def _independent_columns(design: Floats) -> list[int]:
    """The columns that are no combination of earlier ones."""
    triangle = np.asarray(np.linalg.qr(design, mode="r"))
    basis, kept = np.zeros((len(triangle), 0)), []
    for place, column in enumerate(triangle.T):
        rest = column - basis @ (basis.T @ column)
        rest -= basis @ (basis.T @ rest)
        if np.linalg.norm(rest) > 1e-9 * np.linalg.norm(column):
            basis = np.column_stack([basis, rest / np.linalg.norm(rest)])
            kept.append(place)
    return kept


def _logit(design: Floats, values: Floats, weights: Floats) -> Floats | None:
    """Each row's fitted log odds, or None if some are infinite."""
    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM

    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        linear: Floats = design @ GLM(values, design, family=Binomial(), var_weights=weights).fit().params
        # With separation, a further Newton step still moves some log odds by about 1.
        fitted = (1 / (1 + np.exp(-linear))).clip(1e-12, 1 - 1e-12)
        roots = np.sqrt(weights * fitted * (1 - fitted))
        step = np.linalg.lstsq(design * roots[:, None], weights * (values - fitted) / roots)[0]
    return linear if np.abs(design @ step).max() < 0.1 else None


def _errors(basis: Floats, residuals: Floats, inverse: Floats, cluster: Integers) -> _Errors:
    """Bell and McCaffrey's CR2 variances with Satterthwaite's df, from the design's orthonormal basis."""
    index = np.unique(cluster, return_inverse=True)[1]
    count, terms = int(index.max()) + 1, basis.shape[1]
    scores = np.column_stack([np.bincount(index, column * residuals) for column in basis.T])
    if count * terms**2 > _MOST_NUMBERS:  # with so many clusters, the correction is negligible
        variances = ((scores @ inverse.T) ** 2).sum(axis=0) * count / max(count - terms, 1)
        return _Errors(variances, np.full(terms, max(count - terms, 1.0)))
    leverage = np.empty((count, terms, terms))
    for first, second in zip(*np.triu_indices(terms), strict=True):
        sums = np.bincount(index, basis[:, first] * basis[:, second])
        leverage[:, first, second] = leverage[:, second, first] = sums
    levers, axes = np.linalg.eigh(leverage)
    whole = levers > 1 - 1e-8
    stretch = np.where(whole, 0, 1 / np.sqrt(np.where(whole, 1, 1 - levers)))
    variances, dfs = np.empty(terms), np.empty(terms)
    for term, row in enumerate(inverse):
        along = row @ axes
        adjusted = np.einsum("gij,gj->gi", axes, along * stretch)
        variances[term] = ((adjusted * scores).sum(axis=1) ** 2).sum()
        if np.abs(along[whole]).max(initial=0) > 1e-6 * np.linalg.norm(row):
            variances[term] = math.nan
        pulled = np.einsum("gij,gj->gi", leverage, adjusted)
        own, shared = (adjusted * pulled).sum(axis=1), (pulled**2).sum(axis=1)
        squares = (own**2).sum() - 2 * (own * shared).sum() + ((pulled.T @ pulled) ** 2).sum()
        dfs[term] = max((own - shared).sum() ** 2 / squares, 1) if squares > 0 else 1
    return _Errors(variances, dfs)
