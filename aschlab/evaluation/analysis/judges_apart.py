"""Refuses to compare models whose answers were judged by different models."""

from collections.abc import Iterable
from typing import Any

from aschlab.core.templates import names_used
from aschlab.evaluation.analysis.selection import Rows
from aschlab.statistics.samples import Integers

JUDGES_DIFFER = "The judges differ"


class JudgeCheck:
    """Judges that differ while the players stay the same are a study of judges, and may be compared."""

    def __init__(self, rows: Rows, measure: str) -> None:
        answers = rows.results.answers.reindex(columns=["trial", "step", "player", "model"]).dropna()
        judged = answers["player"] == "judge"
        steps = [f"measures.{name}" for name in _sources(rows.results.study.get("measures") or {}, measure)]
        # A judge among the steps may steer all that follows.
        counts = answers["step"].isin(steps) | ~answers["step"].astype(str).str.startswith("measures.")
        self._judges, self._players = answers[judged & counts], answers[~judged]
        self._trials = rows.results.trials["trial"].to_numpy()[rows.trial]

    def refusal(self, groups: Iterable[Integers]) -> str:
        """Why the groups of rows cannot be compared, or ""."""
        if self._judges["model"].nunique() < 2:
            return ""
        trials = [self._trials[rows] for rows in groups]
        judges, players = (
            {frozenset(table.loc[table["trial"].isin(own), "model"]) for own in trials} - {frozenset()}
            for table in (self._judges, self._players)
        )
        if len(judges) < 2 or len(players) < 2:
            return ""
        return (
            f"{JUDGES_DIFFER} ({', '.join(sorted(frozenset().union(*judges)))}), so these models are not "
            "compared. Give them one judge, as in `--model NAME=SPEC` with the judge's name under `models`."
        )


def _sources(measures: dict[str, Any], measure: str) -> set[str]:
    """A measure, and the earlier ones that it reads."""
    needed = {measure}
    for name, written in reversed(measures.items()):
        needed |= names_used(written) if name in needed else set()
    return needed
