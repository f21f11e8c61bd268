"""No reply may stop a run: seeded, arbitrary replies go through every kind of player and of answer."""

import random

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

import aschlab
from aschlab.agents.modular.spec import MODULES
from aschlab.core.chance import rng_from
from tests.sketches import heard, run, sketch

ODD = [
    "0", "no", "No.", "FALSE", "nein", " 0.0 ", "-0", "0e0", "falso", "yes", "5", "1e999", "nan", "", " \n",
    "None", "{{ 1 / 0 }}", "{% if", "%999999s", "{0:>99999}", "\x00", "\ud800", "\u202e", "\\", "[", "{}",
    '{"answer": 0}', "Answer: 0", "Answer: no", "A", "A, B", "<think>", "</think>", "Participant 1: no",
    "9" * 400, "- 0", "1. no", "note: no\nsays: 0\nn: 0", "note: 0\nsays: false\nn: 1", "no\nAnswer: 0",
    "skip", "random",
]  # fmt: skip
ASKS = [
    {},
    {"keep": "sentence"},
    {"keep": "{{ value.split()[0] | lower if value and not cut else value }}"},
    {"choice": ["yes", "no"], "show": "words", "explain": True},
    {"choice": ["yes", "no"], "read": "json", "explain": True},
    {"pick": {"from": ["0", "no", "x"], "count": 2}, "explain": True},
    {"scale": [0, 5], "explain": True},
    {"number": {"min": 0}, "explain": True},
    {"fields": {"note": "text", "says": {"heard": True}, "n": {"number": {}}}},
]
MEMORY = {"encoder": "encoder", "tokens": 40}
SEATS = {
    "plain": {},
    "steps": {"reasoning": "steps"},
    "modules": {"modules": list(MODULES), "memory": MEMORY},
    "own prompts": {"modules": list(MODULES), "prompts": {"planning": "{{ plan if plan else 'Plan.' }}"}},
    "baseline": {"agent": "baseline", "memory": MEMORY},
    "team": {"autogen": {"members": [{"name": "Al"}, {"name": "Bo"}], "team": "selector", "turns": 2}},
}


def arbitrary(seed):
    def reply(messages):
        rng = rng_from(seed, messages)
        if rng.random() < 0.85:
            return rng.choice(ODD[:4] if rng.random() < 0.5 else ODD)
        return "".join(rng.choice([*ODD, chr(rng.randrange(0x2FFFF))]) for _ in range(rng.randrange(6)))

    return reply


def uses_of(name):
    """Templates that treat free text as text, as a study may."""
    tests = [
        name,
        f"{name} | trim | lower",
        f"{name}.strip('.')",
        f"{name} == 0",
        f"{name} + '1'",
        f"not {name}",
    ]
    return "".join(f"{{% if {test} %}}x{{% endif %}}" for test in tests)


@pytest.mark.parametrize("kind", SEATS)
def test_every_trial_ends_whatever_the_replies(tmp_path, kind):
    asks = [
        {"ask": "agent", "text": "Well?", "fallback": "skip", "save": f"a{n}", **ask}
        for n, ask in enumerate(ASKS)
    ]
    in_groups = [{"tell": uses_of("(a0[seat] | default('x'))")}, {"tell": "0"}]
    steps = [
        *asks,
        {"judge": "subject", "text": "Well?", "fallback": "Unclear", "save": "verdict"},
        {"tell": uses_of("verdict")},
        {"groups": {"of": "agent"}, "steps": in_groups},
    ]
    measures = {
        "text": {"per": "a0", "value": uses_of("value")},
        "why": {"per": "a3", "value": uses_of("reason")},
        "field": {"per": "a8", "value": uses_of("value.note")},
        "said": "{{ events | selectattr('speaker') | selectattr('text') | length }}",
    }
    study = sketch(
        steps,
        {"agent": {"model": "subject", "count": 2, **SEATS[kind]}},
        models={"subject": "random", "encoder": "random"},
        measures=measures,
        repetitions=6 if kind in ("baseline", "team") else 12,
        probe={"ask": "agent", "keywords": ["no"]},
    )
    result = run(study, tmp_path, arbitrary(kind))
    assert set(result.trials["status"]) == {"done"}
    assert {"0", "no"} <= set(result.answers["reply"])
    assert len(result.calls) and result.transcript(result.trials["trial"][0])["events"]


@pytest.mark.parametrize("seat", [SEATS["modules"], SEATS["baseline"]], ids=["modules", "baseline"])
def test_a_series_that_learns_ends_whatever_the_replies(tmp_path, seat):
    study = {
        "models": {"subject": "random", "encoder": "random"},
        "game": {"rules": "avalon", "players": 5, "series": 2},
        "seats": {
            "Merlin": {"model": "subject", "learning": True, **seat},
            "good": {"bot": "rule_based"},
            "evil": {"bot": "rule_based"},
        },
        "measures": {"won": {"per": "game", "value": "{{ game.winner == 'good' }}"}},
    }
    assert len(run(study, tmp_path, arbitrary(1)).measures) == 2


def test_agents_that_give_0_count_in_the_mean(tmp_path):
    def reply(messages):
        return (
            ("0" if "poor" in messages[-1]["content"] else "5")
            if "number" in messages[-1]["content"]
            else "Fair."
        )

    study = sketch(
        [{"ask": "subject", "text": "You are {{ item.id }}.", "number": {}, "explain": True, "save": "gave"}],
        {"subject": {"model": "subject", "modules": ["action", "response"]}},
        items=[{"id": "poor"}, {"id": "rich"}],
        measures={"given": "{{ gave.subject }}"},
    )
    assert list(run(study, tmp_path, reply).estimates["estimate"]) == [2.5]


@pytest.mark.parametrize("typed", ["no", "0", *random.Random(0).sample(ODD[15:21], 3)])
def test_a_person_may_type_anything(typed):
    steps = [
        {"ask": "person", "text": "Well?", "save": "said"},
        {"ask": "agent"},
        {"tell": uses_of("said.person")},
    ]
    seats = {"person": {"human": True}, "agent": {"model": "subject", "modules": list(MODULES)}}
    graph, thread = (
        aschlab.load(sketch(steps, seats)).graph(InMemorySaver()),
        {"configurable": {"thread_id": 1}},
    )
    graph.invoke({}, thread)
    end = graph.invoke(Command(resume=typed), thread)
    assert end["status"] == "done" and typed in heard(end, "agent")


def test_a_cell_is_guarded_though_a_reply_spells_the_same(tmp_path):
    steps = [{"ask": "subject", "save": "said"}, {"tell": "{% if item.flag and said %}x{% endif %}"}]
    with pytest.raises(aschlab.StudyError, match="tested for truth"):
        run(sketch(steps, items=[{"flag": "no"}]), tmp_path, lambda _: "no")
