"""Turns a run's tables into estimates, contrasts and regressions."""
