"""Variants of the study `asch`."""
