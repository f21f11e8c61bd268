"""Clusters the rows of trials that people played by person, or by party where they played together."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from aschlab.evaluation.analysis.selection import Rows, combine
from aschlab.statistics.samples import Integers


class Clusters(NamedTuple):
    codes: Integers  # for each row
    unit: str


def by_person(rows: Rows, usual: list[Clusters], by_seat: bool) -> list[Clusters] | None:
    """Add people to the one or two crossed kinds of cluster that the entry would have on models.

    Clusters within one trial give way to the person, and wider ones, such as items, are crossed with the
    person. Of two kinds, the scarcer stays, since it leaves more uncertainty. None if no row is a person's.
    """
    results = rows.results
    seated = results.participants.dropna(subset="trial")
    parties = seated.drop_duplicates("trial").set_index("trial")["party"].reindex(results.trials["trial"])
    party = pd.factorize(parties)[0][rows.trial]
    if not (theirs := party >= 0).any():
        return None
    unit = "party" if (seated.groupby("party")["person"].nunique() > 1).any() else "person"
    if by_seat and not results.study.get("game"):  # a game deals its seats anew
        party, unit = combine([party, rows.column("seat").codes], len(rows)), "person"

    def people_or(others: Integers) -> Clusters:
        return Clusters(combine([theirs.astype(np.intp), np.where(theirs, party, others)], len(rows)), unit)

    scarcer, *finer = sorted(usual, key=lambda kind: len(np.unique(kind.codes)))
    if len(np.unique(combine([scarcer.codes, rows.trial], len(rows)))) == len(np.unique(scarcer.codes)):
        return [people_or(scarcer.codes)]
    return [people_or(finer[0].codes if finer else rows.trial), scarcer]
