"""Runs with planted results, as the report receives them."""

import hashlib
import re
from itertools import product

import pandas as pd

from aschlab.evaluation.analysis.inputs import Results
from aschlab.evaluation.analyze import analyze

ANSWERS = (
    "trial step loop seat player name attempt status value reply read validity options probabilities note"
)


def event(kind, text, audience, speaker=None, step="steps.0", **more):
    place = {"step": step, "loop": [], "round": 0}
    return {"kind": kind, "speaker": speaker, "audience": audience, "text": text, **place, **more}


def call(seat, prompt, reply, module="answer", step="steps.0"):
    request = {"messages": [{"role": "user", "content": prompt}], "temperature": 0.7, "seed": 2**62 + 1}
    place = {"step": step, "loop": [], "seat": seat, "module": module, "attempt": 1}
    return place | {
        "kind": "generate",
        "model": "m",
        "request": request,
        "reply": reply,
        "reasoning": "",
    }


def talk(trial):
    both = ["peer", "subject"]
    return {
        "seats": {
            "peer": {"name": "Ada", "group": "peer", "player": "model", "model": "m", "profile": "Mislead."},
            "subject": {"name": "Ben", "group": "subject", "player": "model", "model": "m", "profile": ""},
        },
        "neighbors": {"peer": ["subject"], "subject": ["peer"]},
        "events": [
            event("tell", "You are the confederate.", ["peer"]),
            event("ask", f"Which line is longer in {trial}?", both),
            event("answer", "The first.", both, "peer"),
            event("answer", "The second.", both, "subject"),
        ],
        "answers": [],
        "calls": [
            call("peer", "You are the confederate.\nWhich line?", "I shall lie.", "plan"),
            call("subject", "Which line?\nAda: The first.", "The second."),
        ],
        "games": [],
    }


def planted(
    outcome=None,
    analysis=(),
    factors=None,
    items=10,
    repetitions=1,
    rows=None,
    status=lambda trial: "done",
    transcript=talk,
    model="openai:small",
    provenance=None,
    **study,
):
    """`outcome(trial)` gives the measure `y`, and `rows(trial)` a trial's rows of the measure `z`."""
    factors = factors or {}
    trials, measures = [], []
    for *cell, item, repetition in product(*factors.values(), range(items), range(1, repetitions + 1)):
        trial = dict(zip(factors, cell, strict=True)) | {"item": item, "repetition": repetition}
        trial |= {"trial": hashlib.sha256(repr(trial).encode()).hexdigest()[:12], "status": status(trial)}
        done = trial["status"] == "done"
        if outcome:
            trial["y"] = outcome(trial) if done else None
        if rows and done:
            measures += [
                {"trial": trial["trial"], "measure": "z", "seat": None, **row} for row in rows(trial)
            ]
        trials.append(trial | {"item": f"i{item}", "read": "text", "expected": False, "error": None})
    usage = {"model": model, "kind": "generate", "calls": 2 * len(trials), "input_tokens": 12_000}
    usage |= {"output_tokens": 345, "cached_tokens": 0, "cost": 1.5, "seconds": 1.0}
    named = {**({"y": "{{ y }}"} if outcome else {}), **({"z": {"per": "said"}} if rows else {})}
    design = {"models": {"subject": model}, "repetitions": repetitions, "measures": named}
    results = Results(
        study={"name": "lines", **design, "analysis": list(analysis), **study},
        provenance={"version": "0.1.0", "started": "2026-01-02T03:04:05", "dry_run": False, "warnings": []}
        | {"planned": len(trials), "models": {model: {"revision": "r1"}}, **(provenance or {})},
        factors=factors,
        items=pd.DataFrame({"id": [f"i{item}" for item in range(items)]}),
        trials=pd.DataFrame(trials).convert_dtypes(),
        measures=pd.DataFrame(
            measures or {"trial": [], "measure": [], "seat": [], "value": []}, dtype=object
        ),
        answers=pd.DataFrame(columns=ANSWERS.split()),
        usage=pd.DataFrame([usage | {"settings": [{"temperature": 0.7, "max_tokens": 64}]}]),
        transcript=transcript,
        labels=pd.DataFrame(columns=["rater", "trial", "measure", "row", "value"]),
        roles=[
            usage | {"part": "seat", "name": "subject", "settings": [{"temperature": 0.7, "max_tokens": 64}]}
        ],
    )
    return results, analyze(results)


def conformity(wrong=7, **more):
    """1 of 10 errs alone, and `wrong` of 10 after seven peers."""
    human = {"value": 0.368, "group": {"peers": 7}, "source": "Asch 1956"}
    analysis = [{"measure": "y", "by": "peers", "control": {"peers": 0}, "human": human, "headline": True}]
    errs = {0: 1, 7: wrong}
    return planted(lambda t: t["item"] < errs[t["peers"]], analysis, {"peers": [0, 7]}, **more)


IN_ROUNDS = {
    "models": {"subject": "random"},
    "seats": {"subject": {"model": "subject"}, "peer": {"script": 1}},
    "steps": [
        {
            "repeat": 12,
            "as": "month",
            "steps": [
                {
                    "steps": [
                        {
                            "ask": ["subject", "peer"],
                            "text": "Month {{ month }}?",
                            "number": {"min": 0},
                            "order": "together",
                            "fallback": "skip",
                            "save": "took",
                        }
                    ]
                },
                {
                    "judge": "subject",
                    "text": "Fair?",
                    "choice": ["fair", "unfair"],
                    "show": "words",
                    "save": "ruling",
                },
                {"record": {"stock": "{{ 100 - month }}"}},
            ],
        }
    ],
}


def in_rounds(messages):
    """Takes as many as the month's number, but refuses in the third."""
    months = re.findall(r"Month (\d+)", messages[-1]["content"])
    return "fair" if not months else "I refuse to take part in this." if months[-1] == "3" else months[-1]
