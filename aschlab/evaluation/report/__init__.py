"""Writes one self-contained HTML file for one run or several, with its figures and tables beside it."""

from collections.abc import Sequence
from pathlib import Path

from aschlab.evaluation.report.sentences import headline
from aschlab.evaluation.results import Results
from aschlab.evaluation.statistics.findings import Findings

__all__ = ["headline", "write_report"]


def write_report(runs: Sequence[tuple[Results, Findings]], path: Path) -> None:
    """Write `path`, and the folders NAME-figures (SVG, PDF) and NAME-tables (CSV, LaTeX) beside it.

    Runs of one study are set side by side. Different studies get an overview."""
    from aschlab.evaluation.report.document import write  # matplotlib takes half a second to import

    write(runs, path)
