"""Fits a logit: by maximum likelihood or, where some outcome never varies, with Firth's penalty."""

import math
import warnings
from copy import copy
from dataclasses import replace

import numpy as np
from scipy.special import expit

from aschlab.statistics.intervals import ALPHA, Interval, critical, t_interval, two_sided
from aschlab.statistics.methods import Method
from aschlab.statistics.samples import Floats

_MOST_WORK = 10**8  # distinct rows x terms ** 3, past which Wald's intervals stand in for the profile's
_MOST_LOG_ODDS = 30  # beyond it, floats cannot tell a probability from 1


def maximum_likelihood(design: Floats, values: Floats, weights: Floats) -> Floats | None:
    """The coefficients, or None if some are infinite."""
    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM

    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        found: Floats = GLM(values, design, family=Binomial(), var_weights=weights).fit().params
        # With separation, a further Newton step still moves some log odds by about 1.
        fitted = expit(design @ found).clip(1e-12, 1 - 1e-12)
        roots = np.sqrt(weights * fitted * (1 - fitted))
        step = np.linalg.lstsq(design * roots[:, None], weights * (values - fitted) / roots)[0]
    return found if np.abs(design @ step).max() < 0.1 else None


class Firth:
    """Firth's fit, with intervals from the profile of the penalized likelihood, as R's logistf gives them."""

    def __init__(self, design: Floats, values: Floats, weights: Floats) -> None:
        self._design, index = np.unique(design, axis=0, return_inverse=True)
        self._yes, self._all = (np.bincount(index, one).astype(float) for one in (values * weights, weights))
        self._fit()

    def _fit(self) -> None:
        self.estimates, self._best = self._maximum(np.zeros(self._design.shape[1]))
        self._variances = np.diag(np.linalg.inv(self._information(self.estimates)[1]))

    def profile(self, term: int, design_effect: float, df: float) -> Interval:
        """One coefficient, from the counts divided by its design effect, so that copies add nothing."""
        if design_effect <= 1:
            return self._profile(term, df, Method.FIRTH)
        fewer = copy(self)
        fewer._yes, fewer._all = self._yes / design_effect, self._all / design_effect
        fewer._fit()
        return fewer._profile(term, df, f"{Method.FIRTH} at the effective sample size")

    def _profile(self, term: int, df: float, method: str) -> Interval:
        from scipy.optimize import brentq

        estimate, error = float(self.estimates[term]), math.sqrt(self._variances[term])
        if len(self._design) * len(self.estimates) ** 3 > _MOST_WORK:
            return replace(t_interval(estimate, error, df), method=f"{method} with Wald's interval")

        def distance(value: float) -> float:
            start = np.where(np.arange(len(self.estimates)) == term, value, self.estimates)
            return math.sqrt(max(2 * (self._best - self._maximum(start, term)[1]), 0))

        def end(t: float, step: float) -> float:
            while distance(estimate + step) < t:
                if abs(estimate + (step := 1.3 * step)) > _MOST_LOG_ODDS:
                    return step * math.inf
            return float(brentq(lambda value: distance(value) - t, estimate, estimate + step, xtol=1e-6))

        def limits(alpha: float) -> tuple[float, float]:
            return end(critical(df, alpha), -2 * error), end(critical(df, alpha), 2 * error)

        return Interval(estimate, *limits(ALPHA), two_sided(distance(0), df), "", limits, method)

    def _information(self, coefficients: Floats) -> tuple[Floats, Floats]:
        linear = self._design @ coefficients
        spreads = self._all * expit(linear) * expit(-linear)
        return spreads, self._design.T @ (self._design * spreads[:, None])

    def _penalized(self, coefficients: Floats) -> float:
        linear = self._design @ coefficients
        likelihood = self._yes @ linear - self._all @ np.logaddexp(0, linear)
        return float(likelihood + np.linalg.slogdet(self._information(coefficients)[1])[1] / 2)

    def _maximum(self, found: Floats, fixed: int | None = None) -> tuple[Floats, float]:
        """Newton's method on the modified score, with one coefficient held if `fixed` names it."""
        free, best = np.arange(len(found)) != fixed, self._penalized(found)
        for _ in range(100 * free.any()):
            (spreads, information), fitted = self._information(found), expit(self._design @ found)
            levers = spreads * (self._design @ np.linalg.pinv(information) * self._design).sum(axis=1)
            score = self._design.T @ (self._yes - self._all * fitted + levers * (0.5 - fitted))
            curvature = self._design.T @ (self._design * (spreads + levers * fitted * (1 - fitted))[:, None])
            step = np.zeros(len(found))
            step[free] = np.linalg.lstsq(curvature[np.ix_(free, free)], score[free])[0]
            step /= max(np.abs(step).max() / 5, 1)
            while (reached := self._penalized(found + step)) < best and np.abs(step).max() > 1e-9:
                step /= 2
            found, best = found + step, reached
            if np.abs(step).max() < 1e-7:
                break
        return found, best
