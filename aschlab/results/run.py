"""A run as users meet it: its tables, its findings and its report."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from aschlab.core.errors import InputError
from aschlab.core.journal import DiskFull, is_disk_full
from aschlab.results.tables import FolderReader
from aschlab.results.whose_rows import with_players

TABLES = (
    "trials",
    "measures",
    "answers",
    "events",
    "calls",
    "tool_calls",
    "estimates",
    "contrasts",
    "tests",
    "coefficients",
    "likeness",
    "wordings",
    "ratings",
    "meetings",
    "reliability",
    "labels",
    "participants",
    "bonuses",
    "texts",
)


class Run(FolderReader):
    """The results in a run folder. Each table is a pandas DataFrame, read when it is first used."""

    def __repr__(self) -> str:
        return f"<Run of {self._manifest['study']['name']} in {self.folder}>"

    def _repr_html_(self) -> str:
        from aschlab.results.notebook import run_as_html

        return run_as_html(self.folder, self.results, self.findings)

    @cached_property
    def measures(self) -> pd.DataFrame:
        """One row per row of each measure that has rows, with its trial's levels and whose it is."""
        return self._with_levels(with_players(self._measures, self._answers))

    @cached_property
    def answers(self) -> pd.DataFrame:
        """One row per attempt to answer, with its trial's levels."""
        answers = self._answers
        return self._with_levels(answers if answers["game"].notna().any() else answers.drop(columns="game"))

    def _with_levels(self, table: pd.DataFrame) -> pd.DataFrame:
        """Add the factors. One that is named like another column becomes factor.NAME, apart from `model`."""
        levels = self.trials.set_index("trial")[list(self._design.factors)].reindex(table["trial"])
        table = table.drop(columns="model") if "model" in levels else table
        levels = levels.rename(columns=lambda name: f"factor.{name}" if name in table else name)
        return pd.concat(
            [table[["trial"]], levels.set_axis(table.index), table.drop(columns="trial")], axis="columns"
        )

    @property
    def estimates(self) -> pd.DataFrame:
        """One row per group of each analysis, with its 95 % interval."""
        return self._of_findings(self.findings.estimates)

    @property
    def contrasts(self) -> pd.DataFrame:
        """One row per group against its control."""
        return self._of_findings(self.findings.contrasts)

    @property
    def tests(self) -> pd.DataFrame:
        """One row per result of the classical tests that the analysis asks for."""
        return self._of_findings(self.findings.tests)

    @property
    def coefficients(self) -> pd.DataFrame:
        """One row per term of each `regress` entry."""
        return self._of_findings(self.findings.coefficients)

    @property
    def likeness(self) -> pd.DataFrame:
        """One row per group against people's own rows or distribution."""
        return self._of_findings(self.findings.likeness)

    @property
    def wordings(self) -> pd.DataFrame:
        """One row per contrast under each level of the factor `wording`, and one pooled over them."""
        return self._of_findings(self.findings.wordings)

    @property
    def ratings(self) -> pd.DataFrame:
        """One row per level that a `rating` entry rates, the strongest first."""
        return self._of_findings(self.findings.ratings)

    @property
    def meetings(self) -> pd.DataFrame:
        """Who beat whom: one row per rated level and opponent."""
        return self._of_findings(self.findings.meetings)

    @property
    def reliability(self) -> pd.DataFrame:
        """One row per group of a `reliability` entry."""
        return self._of_findings(self.findings.reliability)

    def _of_findings(self, table: pd.DataFrame) -> pd.DataFrame:
        """Under a frozen plan, say of each row whether its analysis is `planned` or `exploratory`."""
        if self._manifest["plan"]:
            marks = {
                one.position: "planned" if one.planned else "exploratory" for one in self.findings.entries
            }
            table = table.assign(
                **{"analysis.plan" if "plan" in table else "plan": table["analysis"].map(marks)}
            )
        return self._marked(table)

    def report(self, output: str | Path | None = None) -> Path:
        """Write the HTML report, by default into the run folder, and give its path."""
        return report_on([self], Path(output) if output else None)

    def transcript(self, trial: str) -> dict[str, Any]:
        """One trial's `seats`, `neighbors`, `events`, `games`, `judged`, `answers` and `calls`."""
        record = self.lazy_transcript(trial)
        return record | {"calls": list(record["calls"])}


def report_on(runs: Sequence[Run], output: Path | None = None) -> Path:
    from aschlab.report.page import write_report

    path = output or runs[0].folder / "report.html"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_report([(run.results, run.findings) for run in runs], path)
    except OSError as error:
        problem = f"The report cannot be written to {path}: {error.strerror or error}."
        if is_disk_full(error):
            raise DiskFull(problem) from None
        raise InputError(f"{problem} `aschlab report` takes another place as --output.") from None
    return path


def open_run(folder: str | Path) -> Run:
    """Open the results in a run folder, finished or not. Nothing in it is changed."""
    return Run(folder)
