"""Fills in the GUIDE-LLM reporting checklist as far as a run can."""

import pandas as pd

from aschlab.evaluation.analysis.inputs import Results
from aschlab.report.formatting import counted, listing
from aschlab.report.page.methods import exclusions, reading
from aschlab.report.page.model_use import models_used, other_players, parts_played
from aschlab.report.page.tabular import Table, tabulate

_AUTHOR = "For the author to fill in."


def checklist(results: Results) -> Table:
    study, provenance = results.study, results.provenance
    day = f" The run began on {str(provenance['started'])[:10]}." if provenance.get("started") else ""
    runs = f"Seed {study.get('seed', 0)}; {counted(study.get('repetitions') or 1, 'repetition')}."
    prompts = "Every request is recorded as it was sent: see the transcripts, or export the table calls."
    profiles = "A seat's profile is its system message, or opens the text for a completion model."
    items = [
        ("A.1", "Uses of models", parts_played(results, settings=False) or "No model was called."),
        ("A.2", "Automation", f"aschlab played and measured the trials. {other_players(results)}"),
        ("B.1", "Models and dates", models_used(results) + day),
        ("B.2", "Access", _access(results)),
        ("B.3", "Settings", f"{parts_played(results)} {runs}"),
        ("B.4", "Changes to the models", f"aschlab changes no weights. {_AUTHOR}"),
        ("B.5", "Memory", _memory(results)),
        ("C.1", "Prompts", prompts),
        ("C.2", "System messages", f"{profiles} They are part of the recorded requests."),
        ("D.1", "Personal data", _AUTHOR),
        ("E.1", "Checks by people", _ratings(results)),
        ("E.2", "Processing of replies", f"{reading(results)} {exclusions(results)}"),
        (
            "F.1",
            "Shared code",
            "aschlab pack writes the study, its code and its calls as one file. The author adds a link.",
        ),
        ("G.1", "Funding and interests", _AUTHOR),
    ]
    data = pd.DataFrame(
        [(item, topic, text.strip()) for item, topic, text in items], columns=["item", "topic", "this_run"]
    )
    words = [(name.replace("_", " "), data[name].tolist()) for name in data.columns]
    caption = "The GUIDE-LLM checklist (Feuerriegel et al. 2026), filled in as far as the run can."
    return tabulate("checklist", caption, words, [], data, folded=True)


def _access(results: Results) -> str:
    ways: dict[str, list[str]] = {}
    for spec in map(str, results.usage["model"].unique()):
        service = spec.partition(":")[0]
        way = {"random": "no model", "local": "run in this process", "hf": "run in this process"}
        ways.setdefault(way.get(service, "called through its API"), []).append(spec)
    said = "".join(f"{listing(specs)}: {way}. " for way, specs in ways.items())
    return (
        f"{said}Each call stood alone, with no chat interface or session." if ways else "No model was called."
    )


def _memory(results: Results) -> str:
    seats = {
        name: seat for name, seat in (results.study.get("seats") or {}).items() if isinstance(seat, dict)
    }
    text = "Within a trial, a seat's prompts draw on what it heard and said. Trials do not see one another."
    for key, words in (
        ("view", "The setting view limits what is shown to {}."),
        ("memory", "Summaries or recalled texts may enter the prompts of {}."),
        ("learning", "Lessons from earlier games may enter the prompts of {}."),
    ):
        if names := [name for name, seat in seats.items() if seat.get(key)]:
            text += " " + words.format(listing(names))
    return text


def _ratings(results: Results) -> str:
    if (labels := results.labels).empty:
        return "No ratings by people are recorded."
    raters = counted(labels["rater"].nunique(), "rater")
    return f"{raters} gave {counted(len(labels), 'rating')}. The validity checks give their agreement."
