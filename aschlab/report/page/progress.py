"""Counts a run's trials, and says why there are fewer than its design has."""

from typing import NamedTuple

from aschlab.evaluation.analysis.inputs import Results
from aschlab.report.formatting import counted, level, model_name
from aschlab.report.page.participants import unanswered


class Progress(NamedTuple):
    done: int
    invalid: int
    unfinished: int  # of those that the last command set out to play
    planned: int  # in the whole design

    @classmethod
    def of(cls, results: Results) -> "Progress":
        counts = results.trials["status"].value_counts()
        done, invalid, unfinished = (int(counts.get(one, 0)) for one in ("done", "invalid", "unfinished"))
        return cls(
            done, invalid, unfinished, max(int(results.provenance.get("planned") or 0), len(results.trials))
        )

    @property
    def ended(self) -> int:
        return self.done + self.invalid

    @property
    def beyond_limit(self) -> int:
        return self.planned - self.ended - self.unfinished


def shortfall(results: Results) -> tuple[str, str] | None:
    """A heading and an explanation for a run that lacks trials. None if it has them all."""
    counts, provenance = Progress.of(results), results.provenance
    if results.with_people and counts.ended < counts.planned:
        why = f" It stopped: {level(provenance['stopped'])}" if provenance.get("stopped") else ""
        return "Partly played", (
            f"{counts.ended:,} of the design's {counts.planned:,} trials have ended.{why} "
            "To let more people play, give `aschlab serve` this run's folder."
        )
    command = (
        "the same command" if provenance.get("has_copy") is False else "`aschlab run` with this run's folder"
    )
    if counts.unfinished:
        why = f"It stopped: {level(provenance['stopped'])}" if provenance.get("stopped") else ""
        limit = (
            f" and `--limit {provenance['limit']}`" if counts.beyond_limit and provenance.get("limit") else ""
        )
        return "Unfinished", (
            f"{counts.ended:,} of {counts.ended + counts.unfinished:,} trials have ended. "
            f"{why or 'The run was interrupted, or is still going.'} To go on, give {command}{limit}."
        )
    if counts.beyond_limit:
        return (
            "Limited",
            f"As `--limit` asked, {counts.ended:,} of the design's {counts.planned:,} trials were played.",
        )
    return None


def losses(results: Results) -> list[str]:
    """Say which trials that were played are not in the results."""
    counts, lines = Progress.of(results), []
    if counts.invalid:
        lines.append(
            f"Of {counted(counts.ended, 'trial')}, {counts.invalid:,} ended invalid and gave no measures."
        )
    if left_out := results.provenance.get("left_out"):
        lines.append(
            f"The results leave out {counted(left_out, 'finished trial')} that the design no longer has."
        )
    if cut := int(results.trials.loc[results.trials["status"] == "done", "error"].notna().sum()):
        lines.append(f"A failed game ended {cut:,} series early; the games before it are kept.")
    return lines + unanswered(results)


def refusals(results: Results) -> list[str]:
    """Say of each model that gave nothing but refusals that it did, since then there is no result."""
    trials = results.trials[results.trials["status"] != "unfinished"]
    answers = results.answers[
        (results.answers["player"] == "model") & (results.answers["status"] != "fallback")
    ]
    if not (refused := answers["status"] == "refused").any():
        return []
    lines = []
    for model, own in trials.groupby("model", sort=False) if "model" in trials else [(None, trials)]:
        asked, who = answers["trial"].isin(own["trial"]), model_name(level(model)) if model else "The model"
        played = own[own["trial"].isin(answers["trial"])]
        if asked.any() and refused[asked].all():
            lines.append(f"{who} refused every time that it was asked ({asked.sum():,} in all).")
        elif (
            len(played)
            and ((played["status"] == "invalid") & played["trial"].isin(answers["trial"][refused])).all()
        ):
            lines.append(f"{who} refused in every one of its trials ({len(played):,} in all).")
    return lines
