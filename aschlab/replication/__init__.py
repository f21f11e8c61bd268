"""Packs a run into one archive, and plays a run again from its journal to check its numbers."""
