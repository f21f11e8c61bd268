"""Cronbach's alpha of a questionnaire, for each group of an entry."""

import numpy as np
import pandas as pd

from aschlab.evaluation.analysis.findings import Row
from aschlab.evaluation.analysis.groups import Grouping
from aschlab.evaluation.analysis.selection import Rows, Unanswerable, combine
from aschlab.evaluation.analysis.spec import Analysis
from aschlab.statistics.intervals import Interval
from aschlab.statistics.samples import Integers
from aschlab.statistics.spreads import cronbachs_alpha

_TWICE = "A respondent answered a question more than once. Tell those answers apart with `by` or `where`."


def reliability(grouping: Grouping, analysis: Analysis, column: str) -> list[Row]:
    rows, found = grouping.rows, []
    if rows.kind == "text":
        raise Unanswerable("`reliability` needs numbers, and the measure holds text.")
    question = rows.column(column).codes
    frame = pd.DataFrame(
        {"who": _respondents(rows, analysis, column), "question": question, "value": rows.values}
    ).assign(cluster=grouping.cluster)
    for group in grouping.groups.values():
        own = frame.iloc[group.valued].query("question >= 0")
        row: Row = {"labels": group.labels, "n": 0, "questions": own["question"].nunique()}
        alpha, notes = Interval(note=_TWICE), []
        if not own.duplicated(["who", "question"]).any():
            every = own.pivot(index="who", columns="question", values="value")
            whole = every.dropna()
            clusters = own[own["who"].isin(whole.index)].groupby("who")["cluster"]
            nested = (
                clusters.nunique() == 1
            ).all()  # where the items are the questions, they are no clusters
            alpha = cronbachs_alpha(whole.to_numpy(float), clusters.min().nunique() if nested else len(whole))
            row["n"] = len(whole)
            if left := len(every) - len(whole):
                notes.append(f"{left:,} of {len(every):,} respondents lack an answer, and are left out.")
            if alpha.estimate < 0:
                notes.append("Alpha is negative. Is a reverse-keyed question scored as it was asked?")
        row |= {"alpha": alpha.estimate, "low": alpha.low, "high": alpha.high, "method": alpha.method}
        found.append(row | {"note": " ".join(filter(None, [alpha.note, *notes]))})
    return found


def _respondents(rows: Rows, analysis: Analysis, column: str) -> Integers:
    """A seat in a trial. Where each question is a trial of its own, what those trials have in common."""
    seat = [rows.column("seat").codes] if rows.has("seat") else []
    if rows.has(column):
        return combine([rows.trial, *seat], len(rows))
    question = pd.Series(rows.column(column).codes)
    names = [*(analysis.cluster or ["item"]), "repetition", *rows.results.factors]
    columns = [pd.Series(rows.column(name).codes) for name in names]
    others = [codes.to_numpy(np.intp) for codes in columns if codes.groupby(question).nunique().max() > 1]
    return combine([*others, *seat], len(rows))
