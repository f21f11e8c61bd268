"""Plays recorded trials again from the journal, for `aschlab replay` and before a run resumes."""
