"""Clusters the rows of trials that people played by person, or by party where they played together."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from aschlab.evaluation.spec import Analysis
from aschlab.evaluation.statistics.samples import Integers
from aschlab.evaluation.statistics.selection import Rows, combine


class Clustering(NamedTuple):
    first: Integers
    second: Integers | None  # crossed with the first
    unit: str  # in words


def by_person(rows: Rows, analysis: Analysis, usual: Clustering) -> Clustering | None:
    """Add people to the clusters that the entry would have on models. None if no row is a person's.

    Clusters within one trial give way to the person, and wider ones, such as items, are crossed with them.
    Of two crossed columns, the one with fewer levels stays, since it leaves the most uncertainty.
    """
    results = rows.results
    seated = results.participants.dropna(subset="trial")
    parties = seated.drop_duplicates("trial").set_index("trial")["party"].reindex(results.trials["trial"])
    party = pd.factorize(parties)[0][rows.trial]
    if not (theirs := party >= 0).any():
        return None
    unit = "party" if (seated.groupby("party")["person"].nunique() > 1).any() else "person"
    if "seat" in analysis.cluster and not results.study.get("game"):  # a game deals its seats anew
        party, unit = combine([party, rows.column("seat").codes], len(rows)), "person"
    other, name = usual.first, usual.unit
    if usual.second is not None:
        kinds = zip((usual.first, usual.second), usual.unit.split(" crossed with "), strict=True)
        other, name = min(kinds, key=lambda kind: len(np.unique(kind[0])))
    if len(np.unique(combine([other, rows.trial], len(rows)))) == len(np.unique(other)):
        return Clustering(
            combine([theirs.astype(np.intp), np.where(theirs, party, other)], len(rows)), None, unit
        )
    alone = rows.trial if usual.second is None else usual.first if other is usual.second else usual.second
    first = combine([theirs.astype(np.intp), np.where(theirs, party, alone)], len(rows))
    return Clustering(first, other, f"{unit} crossed with {name}")
