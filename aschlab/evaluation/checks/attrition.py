"""Counts the people who began and left each cell, and checks whether the cells lost them evenly."""

import numpy as np
import pandas as pd

from aschlab.core.amounts import percent
from aschlab.evaluation.analysis.findings import Check
from aschlab.evaluation.checks.answers import Conduct

DROP_OUTS = "drop_outs"

_MOST_LOST = 0.2


def drop_outs(conduct: Conduct) -> Check:
    name, title = DROP_OUTS, "Attrition by cell"
    seated = _seated(conduct)
    if seated.empty:
        return Check(name, title, False, "Nobody has been seated yet.", pd.DataFrame())
    detail = _by_cell(seated)
    detail.insert(0, "cell", conduct.cells()["cell"].to_numpy()[detail.index])
    people, lost = seated["person"].nunique(), int(seated["dropped_out"].sum())
    sentence = f"Of {people:,} people who were seated, {lost:,} dropped out ({percent(lost / people)})."
    uneven = bool((detail["p"] < 0.05).any())
    if uneven:
        worst = detail.sort_values("dropped_share", kind="stable").iloc[-1]
        sentence += (
            f" The cells lost them unevenly, from {percent(detail['dropped_share'].min())} to "
            f"{percent(worst['dropped_share'])} ({worst['cell']}), so those who stayed may differ "
            "between cells, which can bias their contrasts."
        )
    elif lost > _MOST_LOST * people:
        sentence += " The results describe those who stayed."
    return Check(name, title, uneven or lost > _MOST_LOST * people, sentence, detail.reset_index(drop=True))


def _seated(conduct: Conduct) -> pd.DataFrame:
    """The rows of `participants` that have a trial, with the number of its cell."""
    results = conduct.results
    place = pd.Index(results.trials["trial"]).get_indexer(pd.Index(results.participants["trial"]))
    return pd.DataFrame(results.participants[place >= 0].assign(cell=conduct.cell[place[place >= 0]]))


def _by_cell(seated: pd.DataFrame) -> pd.DataFrame:
    cells = seated.groupby("cell")

    def people(rows: "pd.Series[bool]") -> "pd.Series[int]":
        return seated["person"].where(rows).groupby(seated["cell"]).nunique()

    began, dropped = cells["person"].nunique(), cells["dropped_out"].sum()
    return pd.DataFrame(
        {
            "began": began,
            "finished": people(seated["ending"] == "finished"),
            "dropped_out": dropped,
            "cut_short": people(seated["ending"].isin(["partner_left", "broken", "stopped"])),
            "dropped_share": dropped / began,
            "timed_out_answers": cells["timed_out"].sum(),
            "p": _against_the_rest(seated),
        }
    )


def _against_the_rest(seated: pd.DataFrame) -> "pd.Series[float]":
    """Fisher's exact test of each cell against the others, with Bonferroni's correction.

    It counts parties, since people who play together may leave together.
    """
    from scipy.stats import fisher_exact  # slow to import

    parties = seated.groupby(["cell", "party"])["dropped_out"].any().groupby("cell")
    lost, kept = parties.sum(), parties.size() - parties.sum()
    if len(lost) < 2:
        return pd.Series(index=lost.index, dtype=float)
    counts = np.column_stack([lost, kept])
    ps = np.array([fisher_exact(np.array([own, counts.sum(axis=0) - own])).pvalue for own in counts])
    tests = len(lost) if len(lost) > 2 else 1
    return pd.Series(np.minimum(tests * ps, 1), lost.index)
