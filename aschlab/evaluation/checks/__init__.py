"""The validity checks: what could make a run's numbers misleading."""
