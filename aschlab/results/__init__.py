"""The run folder: writing it, checking that it may be resumed, and reading it as tables."""
