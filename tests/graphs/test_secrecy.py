"""Over generated studies: what is said to one seat appears in no request of a seat that did not hear it."""

import random
import re

import pytest

from tests.loopback import Loopback, Say
from tests.sketches import run, served, sketch

pytestmark = pytest.mark.slow

HEARERS = {
    "broadcast": lambda seat, count: set(range(count)),
    "chain": lambda seat, count: {seat + 1},
    "ring": lambda seat, count: {(seat + 1) % count, (seat - 1) % count},
    "star": lambda seat, count: set(range(count)) if seat == 0 else {0},
}


def generated(rng):
    """A study, who may know each of its secrets, and who hears each seat's answer at each step."""
    count, topology = rng.randint(3, 5), rng.choice(sorted(HEARERS))
    steps, knows, hears = [], {}, {}

    def some(least):
        return rng.sample(range(count), rng.randint(least, count - 1))

    for number in range(rng.randint(4, 8)):
        secret, chosen = f"secret{number}x", some(1)
        kind = rng.choice(["tell", "ask", "ask", "judge"])
        knows[secret] = set() if kind == "judge" else set(chosen)
        if kind == "tell":
            step = {"tell": secret, "to": [f"s{seat}" for seat in chosen]}
        elif kind == "judge":
            step = {"judge": "subject", "text": secret}
        else:
            step = {"ask": [f"s{seat}" for seat in chosen], "text": secret, "fallback": "skip"}
            step["order"] = rng.choice(["listed", "shuffled", "together"])
            step |= rng.choice([{}, {}, {"choice": ["oak", "elm"], "explain": True}])
            listeners = some(0) if rng.random() < 0.5 else None
            if listeners is not None:
                step["heard_by"] = [f"s{seat}" for seat in listeners]
            for seat in chosen:
                others = HEARERS[topology](seat, count) if listeners is None else listeners
                hears[number, seat] = {seat, *others}
        steps.append({"repeat": 2, "steps": [step]} if rng.random() < 0.2 else step)
    steps.append({"ask": [f"s{seat}" for seat in range(count)], "order": "together", "heard_by": []})
    seats = {}
    for seat in range(count):
        knows[f"secretp{seat}x"] = {seat}
        manner = rng.choice([{}, {}, {"style": "completion"}, {"modules": ["profile", "memory", "analysis"]}])
        seats[f"s{seat}"] = {"model": "subject", "profile": f"secretp{seat}x", **manner}
    return sketch(steps, seats, topology=topology), knows, hears


def in_groups(rng):
    """A study in which pairs talk between rewirings. Each text names who may know it."""
    everyone = {"agent": {"count": 6, "model": "subject", **rng.choice([{}, {"view": {"last": 2}}])}}
    told = "for {{ pair | join(' ') }} only"
    inner = [{"tell": told, **rng.choice([{}, {"to": "agent"}])}, {"ask": "{{ pair }}", "text": "Speak."}]
    inner[1] |= rng.choice([{}, {"order": "together"}, {"heard_by": "agent"}])
    groups = {"of": "agent", "size": rng.choice([2, 3]), **rng.choice([{}, {"along": "topology"}])}
    steps = [
        {"topology": {"networkx": "gnp_random_graph", "p": 0.4, "directed": rng.random() < 0.5}},
        {"groups": groups, "as": "pair", "steps": inner},
        {
            "ask": "agent",
            "text": "Post to {{ ([seat] + neighbors[seat]) | join(' ') }}.",
            "order": "together",
        },
    ]
    return sketch([{"repeat": 3, "steps": steps}], everyone)


@pytest.mark.parametrize("seed", range(8))
def test_groups_and_rewired_networks_keep_their_secrets(seed, tmp_path):
    with Loopback(lambda request: f"said{request.number}x") as server:
        study = in_groups(random.Random(seed)) | {"models": served(server), "seed": seed}
        calls = run(study, tmp_path).calls.to_dict("records")
    texts = [call["request"]["messages"][-1]["content"] for call in calls]

    def seats(names):
        return [f"agent_{number}" for number in re.findall(r"\d", names)]

    audiences = [seats(re.findall(r"(?:for|Post to) ((?:Participant \d ?)+)", text)[-1]) for text in texts]
    knows = {call["reply"]: audience for call, audience in zip(calls, audiences, strict=True)}
    passed_on = 0
    for call in calls:
        marks = re.findall(r"said\d+x", str(call["request"]))
        assert all(call["seat"] in knows[mark] for mark in marks)
        assert all(
            call["seat"] in seats(told) for told in re.findall(r"for ([\w ]+) only", str(call["request"]))
        )
        passed_on += len(re.findall(r"Participant \d: said", str(call["request"])))
    assert passed_on


def reply(request):
    """Each reply is marked with its request, and some cannot be read."""
    said = f"said{request.number}x" + ("" if request.number % 4 == 0 else "\nAnswer: oak")
    return Say(f"<think>thought{request.number}x</think>{said}", reasoning=f"thought{request.number}x")


@pytest.mark.parametrize("seed", range(25))
def test_no_request_holds_what_its_seat_did_not_hear(seed, tmp_path):
    study, knows, hears = generated(random.Random(seed))
    with Loopback(reply) as server:
        calls = run(study | {"models": served(server)}, tmp_path).calls.to_dict("records")
    assert len(calls) == len(server.requests)
    for call in calls:
        if call["seat"]:
            seat, public = int(call["seat"][1:]), call["module"] in ("", "answer")
            hearers = hears.get((int(call["step"].split(".")[1]), seat), {seat}) if public else {seat}
            knows[re.search(r"said\d+x", call["reply"])[0]] = hearers
    seen = {seat: set() for seat in study["seats"]}
    for call in (call for call in calls if call["seat"]):
        marks = re.findall(r"(?:secret|said|thought)p?\d+x", str(call["request"]))
        seen[call["seat"]].update(marks)
        assert [mark for mark in marks if int(call["seat"][1:]) not in knows.get(mark, ())] == []
    for seat, marks in seen.items():  # and the check is not empty: each seat did get its own secrets
        if "modules" not in study["seats"][seat]:
            assert {mark for mark, who in knows.items() if "secret" in mark and int(seat[1:]) in who} <= marks
