"""One trial, printed."""

from textwrap import indent
from typing import Any

import pandas as pd

from aschlab.cli.terminal import DRY_RUN, say
from aschlab.core.errors import InputError, suggest
from aschlab.core.events import Event
from aschlab.core.pictures import mark
from aschlab.core.view_limits import left_view
from aschlab.core.views import heard_by
from aschlab.report.rounds import Rounds
from aschlab.report.timeline import timeline
from aschlab.results.run import Run


def print_transcript(run: Run, trial: dict[str, Any], seat: str | None) -> None:
    record = run.lazy_transcript(trial["trial"])
    seats, events = record["seats"], record["events"]
    if seat is not None and seats and seat not in seats:
        raise InputError(f"This trial has no seat '{seat}'. {suggest(seat, seats)}")
    if trial.pop("dry_run", False):
        say(DRY_RUN, "bold yellow")
    shown = {
        name: value for name, value in trial.items() if pd.isna(value) is not True and name != "expected"
    }
    if seat is None:
        say(", ".join(f"{name}: {value}" for name, value in shown.items()), "bold")
    else:
        say(f"Trial {trial['trial']} as {seat} saw it", "bold")
    if trial["status"] == "unfinished":
        say(f"It is unfinished. Its {len(record['calls'])} calls so far are in the calls table.")
    for one in seats.values() if not record["games"] else ():  # a game deals its seats anew each time
        if one["profile"] and seat in (None, one["id"]):
            _print(f"profile of {one['id']}", one["profile"])
    left, rounds = left_view(events, record["answers"]), Rounds(run.results.study)
    failed: dict[tuple[Any, ...], list[dict[str, Any]]] = {}
    for answer in record["answers"] if seat is None else ():
        if answer["status"] not in ("valid", "fallback"):
            failed.setdefault((answer["step"], *answer["loop"], answer["seat"]), []).append(answer)
    places = {id(event): index for index, event in enumerate(events)}
    timed, marks = timeline(record, rounds)["events"], ()
    for event in events if seat is None else heard_by(seat, events):
        placed, ask = timed[index := places[id(event)]], left.get(index, {}).get(seat or "")
        if placed["marks"] and placed["marks"] != marks:
            say("\n" + ", ".join(" ".join(one).strip() for one in placed["marks"]).capitalize(), "bold")
        marks = placed["marks"]
        _print_failed(failed.pop((event["step"], *event["loop"], event["speaker"]), []))
        gone = f" (out of view from its ask {ask} on)" if ask else ""
        _print(
            _heading(event, seats, whole=seat is None) + gone,
            "\n".join([*map(mark, event.get("images", ())), event["text"]]),
        )
        for turn in placed.get("unheard", ()):
            _print_failed(failed.pop((turn["step"], *turn["loop"], turn["seat"]), []))
    _print_failed([answer for attempts in failed.values() for answer in attempts])


def _print_failed(attempts: list[dict[str, Any]]) -> None:
    for answer in attempts:
        _print(f"{answer['status']} reply of {answer['seat'] or 'a judge'}", answer["reply"])


def _heading(event: Event, seats: dict[str, Any], whole: bool) -> str:
    speaker = event["speaker"]
    who = "asked" if event["kind"] == "ask" else "told"
    if speaker is not None:
        who = f"{seats[speaker]['name']} ({speaker})" if whole else seats[speaker]["name"]
    if not whole:
        return who
    others = [one for one in event["audience"] if one != speaker]
    everyone = len(others) > 1 and len(event["audience"]) == len(seats)
    return f"{who} -> {'everyone' if everyone else ', '.join(others) or 'nobody'}"


def _print(heading: str, text: str | None) -> None:
    say(f"\n{heading}", "cyan")
    say(indent(text or "", "  "))
