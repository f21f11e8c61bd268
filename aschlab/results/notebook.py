"""Shows a run in a notebook."""

from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from aschlab.results.tables import Run


def run_as_html(run: "Run") -> str:
    return f"<pre>{escape(repr(run))}</pre>"
