"""Writes one self-contained HTML file for one run or several, with its figures and tables beside it."""

from collections.abc import Sequence
from pathlib import Path

from aschlab.evaluation.analysis.findings import Findings
from aschlab.evaluation.analysis.inputs import Results
from aschlab.report.page.sentences import headline

__all__ = ["headline", "write_report"]


def write_report(runs: Sequence[tuple[Results, Findings]], path: Path) -> None:
    """Write `path`, and the folders NAME-figures (SVG, PDF) and NAME-tables (CSV, LaTeX) beside it.

    Runs of one study are set side by side. Different studies get an overview."""
    from aschlab.report.page.document import write  # matplotlib takes half a second to import

    write(runs, path)
