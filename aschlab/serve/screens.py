"""Builds what a participant's page or the monitor is sent. Nothing else reaches a browser."""

from collections import Counter
from importlib.resources import files
from typing import Any

from ruamel.yaml import YAML

from aschlab.core.answers import STAND_IN
from aschlab.core.questions import spell
from aschlab.results.participants import Party, Person
from aschlab.serve.host import Host
from aschlab.study.design import Cell

Screen = dict[str, Any]
"""`deadline` is by the server's clock, and is sent as the seconds that are left."""

WORDING = YAML(typ="safe").load((files(__package__) / "wording.yaml").read_text("utf-8"))


def notice(kind: str, why: str) -> Screen:
    title, text = WORDING[kind][why]
    return {"page": "notice", "title": title, "text": text, "retry": why == "busy"}


def consent(host: Host) -> Screen:
    if closed := host.closed:
        return notice("endings", closed)
    return {"page": "consent", "text": host.spec.consent or WORDING["consent"]}


def screen_of(host: Host, person: Person) -> Screen:
    spec = host.spec
    if person.ending:
        return _ending(host, person, person.ending)
    if person.stage == "instructions":
        return {
            "page": "instructions",
            "text": spec.instructions or WORDING["instructions"],
            "seconds": spec.answer_seconds,
            "check": [{"text": one.text, "options": one.choice} for one in spec.check],
            "failed": person.failed_checks,
            "tries": spec.check_tries,
        }
    if person.stage == "lobby":
        plan = host.planner.next_plan()
        return {
            "page": "lobby",
            "present": len(host.present_in_lobby()),
            "needed": plan.size if plan else 0,
            "deadline": host.lobby[person.id],
            "text": WORDING["no_partner"][spec.no_partner],
        }
    party, room = host.party_of[person.id], host.room_of(person)
    screen = {"page": "room", "part": min(party.at + 1, len(party.plan)), "parts": len(party.plan)}
    if room is None:
        return screen | {"lines": []}
    place = room.place_of(person)
    screen |= {"name": place.name, "profile": place.profile if spec.profile else ""}
    screen |= {"lines": place.heard, "reading": place.reading, "missed": person.misses}
    if asked := place.asked:
        screen |= {"ask": {"id": asked.id, **asked.form.shown()}, "deadline": asked.deadline}
    return screen


def code_for(host: Host, ending: Any) -> str:
    return host.spec.codes.get(ending) or host.register.sign("code", ending)[:8].upper()


def _ending(host: Host, person: Person, ending: str) -> Screen:
    screen = notice("endings", ending) | {"page": "ended", "code": code_for(host, ending)}
    if ending != "declined":
        screen["debriefing"] = host.spec.debriefing
    if party := host.party_of.get(person.id):
        screen["partners"] = _partners(party)
    return screen


def _partners(party: Party) -> list[tuple[str, list[str]]]:
    """The seats that were not people's, by kind of player. A name may pass from one kind to another."""
    kinds = Counter(name for kind, names in party.partners.items() if kind != STAND_IN for name in names)
    return [
        (words, [WORDING["at_times"].format(name=name) if kinds[name] > 1 else name for name in names])
        for kind, words in WORDING["partners"].items()
        if (names := party.partners.get(kind))
    ]


def monitor(host: Host) -> Screen:
    planner, trials = host.planner, host.trials
    playing = [party.plan[party.at][0] for party in host.register.parties.values() if not party.ended]
    cells = [
        {
            "cell": _in_words(cell),
            "playing": playing.count(name),
            "done": trials.ended[name, "done"],
            "invalid": trials.ended[name, "invalid"],
            "planned": planner.trials_in(name),
        }
        for name, cell in planner.cells.items()
    ]
    spent = trials.services.gateway.spent
    return {
        "state": trials.stopped or ("Every trial is taken." if host.closed else "Open to participants."),
        "calls": spent.calls,
        "cost": spent.cost,
        "cells": cells,
        "people": [_whereabouts(host, person) for person in host.register.people.values()],
        "codes": {ending: code_for(host, ending) for ending in WORDING["endings"]},
    }


def _whereabouts(host: Host, person: Person) -> dict[str, Any]:
    party, room, where = host.party_of.get(person.id), host.room_of(person), person.ending or person.stage
    if party and room and not person.ending:
        place = room.place_of(person)
        doing = "answering" if place.asked else "reading" if place.reading else "waiting"
        where = f"{doing}, item {party.at + 1} of {len(party.plan)}"
    cell = party.plan[min(party.at, len(party.plan) - 1)][0] if party else None
    platform = host.register.platform_ids.get(person.id)
    return {
        "person": person.id,
        "platform_id": platform.id if platform else "",
        "where": where.replace("_", " "),
        "ended": bool(person.ending),
        "connected": host.is_present(person.id),
        "party": party.id if party else "",
        "cell": _in_words(host.planner.cells[cell]) if cell else "",
    }


def _in_words(cell: Cell) -> str:
    return ", ".join(f"{name} = {spell(label)}" for name, label in cell.labels.items()) or "all"
