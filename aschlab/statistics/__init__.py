"""Intervals and tests for values that come in clusters. Arrays go in, and nothing of aschlab is imported."""
