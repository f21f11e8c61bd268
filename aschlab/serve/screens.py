"""Builds what a participant's page or the monitor is sent. Nothing else reaches a browser."""

from collections import Counter
from typing import Any, get_args

from aschlab.core.answers import STAND_IN
from aschlab.core.questions import spell
from aschlab.results.bonuses import owed_to
from aschlab.results.participants import Party, Person
from aschlab.serve.host import Host
from aschlab.serve.numbers import write_amount
from aschlab.study.design import Cell
from aschlab.study.people_spec import Ending

Screen = dict[str, Any]
"""`deadline` is by the server's clock, and is sent as the seconds that are left."""

_PARTNERS = ("model", "autogen", "script", "bot", "recorded", STAND_IN)


def words_for_the_page(host: Host) -> dict[str, str]:
    """Not those about partners, which would tell before the end that some may be no people."""
    return {key: text for key, text in host.words.all.items() if not key.startswith("partners_")}


def notice(host: Host, why: str) -> Screen:
    title, text = host.words.say(f"{why}_title"), host.words.say(why)
    return {"page": "notice", "title": title, "text": text, "retry": why in ("busy", "paused")}


def consent(host: Host) -> Screen:
    if closed := host.closed or ("paused" if host.trials.outages else None):
        return notice(host, closed)
    return {"page": "consent", "text": host.texts["consent"], "version": host.versions["consent"]}


def screen_of(host: Host, person: Person) -> Screen:
    spec = host.spec
    if person.ending:
        return _ending(host, person, person.ending)
    if person.stage == "instructions":
        return {
            "page": "instructions",
            "text": host.texts["instructions"],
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
            "text": host.words.say("paused" if host.trials.outages else f"lobby_{spec.no_partner}"),
        }
    party, room = host.party_of[person.id], host.room_of(person)
    screen = {"page": "room", "part": min(party.at + 1, len(party.plan)), "parts": len(party.plan)}
    if room is None:
        return screen | {"lines": []}
    place = room.place_of(person)
    screen |= {"name": place.name, "profile": place.profile if spec.profile else "", "panel": place.panel}
    screen |= {"lines": place.lines, "reading": place.reading, "missed": person.misses}
    if asked := place.asked:
        return screen | {"ask": {"id": asked.id, **asked.form.shown()}, "deadline": asked.deadline}
    return screen | {"sent": place.sent, "others": room.has_others}


def code_for(host: Host, ending: Any) -> str:
    return host.spec.codes.get(ending) or host.register.sign("code", ending)[:8].upper()


def _ending(host: Host, person: Person, ending: str) -> Screen:
    screen, words = notice(host, ending) | {"page": "ended", "code": code_for(host, ending)}, host.words
    if ending != "declined":
        screen["debriefing"] = host.texts["debriefing"]
    if party := host.party_of.get(person.id):
        screen["partners"] = _partners(host, party)
        screen["partners_lead"] = words.say("partners_lead")
    if party and host.spec.bonus is not None:
        if (amount := owed_to(person)) is None:
            screen["bonus"] = words.say("bonus_unknown")
        else:
            screen["bonus"] = words.say("bonus", amount=write_amount(amount, words.language))
        if person.id not in host.register.platform_ids:  # it is all that they can be paid by
            screen["person"] = words.say("person", person=person.id)
    return screen


def _partners(host: Host, party: Party) -> list[tuple[str, list[str]]]:
    """The seats that were not people's, by kind of player. A name may pass from one kind to another."""
    say = host.words.say
    kinds = Counter(name for kind, names in party.partners.items() if kind != STAND_IN for name in names)
    return [
        (
            say(f"partners_{kind}"),
            [say("partners_at_times", name=one) if kinds[one] > 1 else one for one in names],
        )
        for kind in _PARTNERS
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
        "name": host.name,
        "state": _state(host),
        "open": not (host.closed or trials.outages),
        "calls": spent.calls,
        "cost": spent.cost,
        "cells": cells,
        "pays": host.spec.bonus is not None,
        "people": [_whereabouts(host, person) for person in host.register.people.values()],
        "problems": {party.id: party.problem for party in host.register.parties.values() if party.problem},
        "codes": {ending: code_for(host, ending) for ending in get_args(Ending)},
    }


def _state(host: Host) -> str:
    if stopped := host.trials.stopped:
        return f"Stopped. {stopped}"
    if outage := next(iter(host.trials.outages.values()), None):
        return f"Paused until the service answers again. {outage}"
    return "Every trial is taken." if host.closed else "Open to participants."


def _whereabouts(host: Host, person: Person) -> dict[str, Any]:
    party, room, where = host.party_of.get(person.id), host.room_of(person), person.ending or person.stage
    if party and room and not person.ending:
        place = room.place_of(person)
        doing = "answering" if place.asked else "reading" if place.reading else "waiting"
        where = f"{doing}, item {party.at + 1} of {len(party.plan)}"
    cell = party.plan[min(party.at, len(party.plan) - 1)][0] if party else None
    platform, amount = host.register.platform_ids.get(person.id), owed_to(person)
    return {
        "person": person.id,
        "platform_id": platform.id if platform else "",
        "where": where.replace("_", " "),
        "ended": bool(person.ending),
        "connected": host.is_present(person.id),
        "party": party.id if party else "",
        "cell": _in_words(host.planner.cells[cell]) if cell else "",
        "bonus": str(amount) if amount is not None else "unknown" if person.ending else "",
    }


def _in_words(cell: Cell) -> str:
    return ", ".join(f"{name} = {spell(label)}" for name, label in cell.labels.items()) or "all"
