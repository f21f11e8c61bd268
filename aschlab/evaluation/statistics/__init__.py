"""Turns a run's tables into estimates, contrasts, tests and validity checks."""

from aschlab.evaluation.statistics.analysis import analyze
from aschlab.evaluation.statistics.findings import Check, Entry, Findings

__all__ = ["Check", "Entry", "Findings", "analyze"]
