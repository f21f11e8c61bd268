"""Another name for `aschlab.read_rows`."""

from aschlab.files import read_rows

__all__ = ["read_rows"]
