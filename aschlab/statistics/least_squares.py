"""Fits a linear or logit model, with small-sample cluster-robust errors."""

import math
from dataclasses import replace

import numpy as np
from scipy.special import expit, fdtrc

from aschlab.statistics import logit as logits
from aschlab.statistics.intervals import NO_SPREAD, ONE_CLUSTER, Interval, t_interval
from aschlab.statistics.methods import Method
from aschlab.statistics.samples import Floats, Integers, Sample, over_ways

COLLINEAR = "The data cannot tell this term from earlier ones, so it is left out."
RESTS_ON_ONE = "This term rests on a single cluster, so its uncertainty cannot be estimated."

_MOST_NUMBERS = 20_000_000  # in the matrices for all clusters


class _Fit:
    """A weighted least-squares fit. The design's columns must be independent."""

    def __init__(self, design: Floats, values: Floats, weights: Floats) -> None:
        self.basis, triangle = np.linalg.qr(design * np.sqrt(weights)[:, None])
        values, self.inverse = values * np.sqrt(weights), np.linalg.inv(triangle)
        self.estimates: Floats = self.inverse @ (self.basis.T @ values)
        self.residuals = values - self.basis @ (self.basis.T @ values)
        self.noises = 1e-11 * float(np.abs(values).max()) * np.linalg.norm(self.inverse, axis=1)


class _Clustered:
    """Bell and McCaffrey's CR2 variances of a fit under one clustering."""

    def __init__(self, fit: _Fit, cluster: Integers) -> None:
        index, basis = np.unique(cluster, return_inverse=True)[1], fit.basis
        self._count, terms = int(index.max()) + 1, basis.shape[1]
        self._scores = np.column_stack([np.bincount(index, column * fit.residuals) for column in basis.T])
        self._leverage: Floats | None = None
        if self._count * terms**2 <= _MOST_NUMBERS:  # with more clusters, the correction is negligible
            self._leverage = leverage = np.empty((self._count, terms, terms))
            for first, second in zip(*np.triu_indices(terms), strict=True):
                sums = np.bincount(index, basis[:, first] * basis[:, second])
                leverage[:, first, second] = leverage[:, second, first] = sums
            levers, self._axes = np.linalg.eigh(leverage)
            self._whole = levers > 1 - 1e-8
            self._stretch = np.where(self._whole, 0, 1 / np.sqrt(np.where(self._whole, 1, 1 - levers)))

    def of(self, rows: Floats) -> tuple[Floats, float]:
        """The covariance of some contrasts, given in the orthonormal basis and at right angles to each other,
        and Satterthwaite's df. It is NaN if one cluster sets a contrast."""
        if self._leverage is None:
            moves, df = self._scores @ rows.T, max(self._count - rows.shape[1], 1)
            return moves.T @ moves * self._count / df, df
        along = np.einsum("si,gij->gsj", rows, self._axes)
        if np.abs(along * self._whole[:, None]).max() > 1e-6 * np.linalg.norm(rows):
            return np.full((len(rows), len(rows)), math.nan), 1
        adjusted = np.einsum("gij,gsj->gsi", self._axes, along * self._stretch[:, None])
        moves = np.einsum("gsi,gi->gs", adjusted, self._scores)
        adjusted /= np.linalg.norm(rows, axis=1)[:, None]
        pulled = adjusted @ self._leverage
        own, shared = (one @ pulled.transpose(0, 2, 1) for one in (adjusted, pulled))
        # The variances of the covariance's entries, summed over all pairs of clusters.
        traces, shared_traces = (np.trace(one, axis1=1, axis2=2) for one in (own, shared))
        flat = pulled.reshape(self._count, -1)
        products = (flat.T @ flat).reshape(*pulled.shape[1:], *pulled.shape[1:])
        total = (own * (own - 2 * shared)).sum() + traces @ (traces - 2 * shared_traces)
        total += (products**2).sum() + (products * products.transpose(2, 1, 0, 3)).sum()
        return moves.T @ moves, max(len(rows) * (len(rows) + 1) / total, 1) if total > 0 else 1


def fit(design: Floats, sample: Sample, logit: bool = False) -> list[Interval]:
    """One coefficient for each column of `design`, from the sample's values, weights and clusters."""
    scales = np.abs(design).max(axis=0)
    design = design / np.where(scales > 0, scales, 1)
    kept = _independent_columns(design)
    found = [Interval(note=COLLINEAR)] * design.shape[1]
    if not kept:
        return found
    design, weights, values = design[:, kept], sample.weight / sample.weight.mean(), sample.values
    firth = None
    if logit:
        if (coefficients := logits.maximum_likelihood(design, values, weights)) is None:
            firth = logits.Firth(design, values, weights)
            coefficients = firth.estimates
        # At the solution, a logit is a weighted linear fit of these working values.
        fitted = expit(linear := design @ coefficients).clip(1e-12, 1 - 1e-12)
        values = linear + (values - fitted) / (fitted * (1 - fitted))
        weights = weights * fitted * (1 - fitted)
    model = _Fit(design, values, weights)
    ways = [_Clustered(model, way.cluster) for way in sample.ways]
    for place, column in enumerate(kept):
        estimate = float((firth or model).estimates[place])
        estimate = estimate if abs(estimate) > model.noises[place] else 0.0
        row = model.inverse[place : place + 1]
        parts = [(float(variance[0, 0]), df) for variance, df in (way.of(row) for way in ways)]
        variance, df = over_ways(parts)
        if sample.clusters < 2:
            one = Interval(estimate, note=ONE_CLUSTER)
        elif any(math.isnan(variance) for variance, _ in parts):
            one = Interval(estimate, note=RESTS_ON_ONE)
        elif firth:
            one = firth.profile(place, *_design_effect(model, place, variance, df, sample))
        elif math.sqrt(variance) <= model.noises[place]:
            # Of all ways to flip the clusters' signs, only this one and its mirror are as extreme.
            p = 2.0 ** -min(round(parts[0][1]), sample.clusters - 1) if estimate else 1.0
            one = Interval(estimate, p=p, note=NO_SPREAD, method=Method.PERMUTATION)
        else:
            one = replace(t_interval(estimate, math.sqrt(variance), df), method=Method.CR2)
        found[column] = _divided(one, float(scales[column]))
    return found


def _design_effect(
    model: _Fit, place: int, variance: float, df: float, sample: Sample
) -> tuple[float, float]:
    """How many times the variance of independent rows a term has, and the df.

    Where no answer varies, each cluster counts as one.
    """
    if sample.clusters == len(sample.values):
        return 1, math.inf
    row = model.inverse[place]
    by_rows = float((((model.basis @ row) * model.residuals) ** 2).sum())
    varies = by_rows > 1e-9 * float(row @ row)
    return max(variance / by_rows, 1) if varies else len(sample.values) / sample.clusters, df


def _divided(found: Interval, scale: float) -> Interval:
    def limits(alpha: float) -> tuple[float, float]:
        assert found.limits is not None
        low, high = found.limits(alpha)
        return low / scale, high / scale

    ends = {"estimate": found.estimate / scale, "low": found.low / scale, "high": found.high / scale}
    return replace(found, **ends, limits=limits if found.limits else None)  # type: ignore[arg-type]


def joint_test(others: Floats, tested: Floats, sample: Sample) -> tuple[float, int, float, float]:
    """Test that some columns add nothing to others: F, its two df, and p. They are NaN with too few clusters.

    This is clubSandwich's `Wald_test(test = "HTZ")`. Two crossed covariances are added.
    """
    design = np.column_stack([others, tested])
    kept = _independent_columns(design)
    count = sum(place >= others.shape[1] for place in kept)
    model = _Fit(design[:, kept], sample.values, sample.weight)
    rows = np.eye(len(kept))[len(kept) - count :]  # the basis ends with what the tested columns add
    if not count or (count * len(kept)) ** 2 > _MOST_NUMBERS:
        return math.nan, count, math.nan, math.nan
    covariances, dfs = zip(*(_Clustered(model, way.cluster).of(rows) for way in sample.ways[:2]), strict=True)
    covariance, df = np.sum(covariances, axis=0), min(dfs) - count + 1
    effects = rows @ np.linalg.solve(model.inverse, model.estimates)
    if (
        df <= 0
        or np.isnan(covariance).any()
        or np.linalg.eigvalsh(covariance)[0] <= 1e-20 * (effects @ effects)
    ):
        return math.nan, count, math.nan, math.nan
    f = float(effects @ np.linalg.solve(covariance, effects)) * df / (min(dfs) * count)
    return f, count, df, float(fdtrc(count, df, f))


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
