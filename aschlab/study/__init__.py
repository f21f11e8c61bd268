"""Loads a study from YAML and checks it."""
