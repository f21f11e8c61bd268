"""Results made by hand, without running a study."""

import pandas as pd

from aschlab.evaluation.analysis.inputs import Results
from aschlab.evaluation.analyze import analyze

ANSWERS = (
    "trial step loop seat player name attempt status value reply read validity options probabilities note"
)


def results(trials, analysis=(), factors=(), items=None, measures=(), answers=(), labels=()):
    """Rows are dicts, and whatever they leave out gets a default. Trials are named t0, t1, ..."""
    usual = {"status": "done", "item": "only", "repetition": 1, "read": "text", "expected": False}
    trials = [{"trial": f"t{index}", **usual, **row} for index, row in enumerate(trials)]
    frame = pd.DataFrame(trials, columns=None if trials else ["trial", *usual, *factors]).convert_dtypes()
    if not isinstance(factors, dict):
        factors = {name: list(dict.fromkeys(row[name] for row in trials)) for name in factors}
    asked = {
        "step": "ask",
        "loop": "",
        "seat": "subject",
        "player": "model",
        "name": "answer",
        "status": "valid",
    }
    return Results(
        study={"analysis": list(analysis)},
        provenance={},
        factors=factors,
        items=pd.DataFrame(items or {"id": frame["item"].unique()}),
        trials=frame,
        measures=pd.DataFrame(list(measures), dtype=object)
        if measures
        else pd.DataFrame(columns=["trial", "measure", "seat", "value"]),
        answers=pd.DataFrame([asked | row for row in answers], columns=ANSWERS.split()),
        usage=pd.DataFrame(),
        transcript=lambda trial: {},
        labels=pd.DataFrame(
            list(labels), columns=["rater", "trial", "measure", "row", "value"], dtype=object
        ),
    )


def findings(trials, *analysis, **more):
    return analyze(results(trials, analysis, **more))
