import json

import pytest
from typer.testing import CliRunner

import aschlab
from aschlab.cli.commands import app
from aschlab.core.chance import seed_from
from aschlab.report.page.methods import methods
from aschlab.report.savings import savings
from tests.loopback import Loopback, Say
from tests.sketches import run, served, sketch

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


HEADLINE = {"measure": "gave", "by": ["arm"], "control": {"arm": "plain"}, "headline": True}


def study(items=50, **more):
    ask = {"ask": "subject", "text": "{{ arm }} {{ item.id }}: how much?", "number": {"min": 0}, "save": "a"}
    return (
        sketch([ask])
        | {
            "factors": {"arm": ["plain", "urged"]},
            "items": [{"id": f"q{n}", "topic": n // 5} for n in range(items)],
            "looks": 5,
            "measures": {"gave": "{{ a.subject }}", "twice": "{{ 2 * a.subject }}"},
            "analysis": [HEADLINE, {"measure": "twice", "by": ["arm"], "control": {"arm": "plain"}}],
        }
        | more
    )


def giving(effect):
    def subject(messages):
        text = messages[-1]["content"]
        gift = seed_from(text) % 10 + effect * ("urged" in text)
        return f"That seems a fair thing to ask.\n\nAnswer: {gift}"

    return subject


def test_a_clear_effect_ends_the_run_early_and_a_resume_keeps_to_that():
    result = run(study(), "run", giving(6))
    headline, other = result.contrasts.to_dict("records")
    assert len(result.trials) == len(result.calls) == 40
    assert set(result.trials["status"]) == {"done"}
    assert set(result.trials.groupby("item").size()) == {2}
    assert set(result.trials["item"]) != {f"q{n}" for n in range(20)}
    assert 0 < headline["low"] < other["low"] / 2 and other["p"] < headline["p"] < 0.05
    assert "O'Brien-Fleming" in headline["method"] and "O'Brien" not in other["method"]
    assert "not adjusted" in result.findings.entries[1].notes[0]
    assert "Lan and DeMets 1983" in (text := methods(result.results, result.findings)) and "look 2" in text
    assert "stopping early saved about 60 calls" in savings(result.results).lower()
    assert len(run(study(), "run", giving(6)).calls) == 40


def test_no_effect_plays_every_trial():
    result = run(study(), "run", giving(0))
    assert len(result.calls) == 100
    assert result.contrasts["p"][0] > 0.05


def test_every_headline_must_be_decided():
    null = {"measure": "gave", "where": {"arm": "plain"}, "chance": 4.5, "headline": True}
    assert len(run(study(analysis=[HEADLINE, null]), "run", giving(6)).calls) == 100


@pytest.mark.parametrize("options", [{"max_calls": 20}, {"max_calls": 33}])
def test_a_run_that_is_stopped_on_the_way_ends_at_the_same_look(options):
    with pytest.raises(aschlab.Stopped):
        run(study(), "run", giving(6), **options)
    assert run(study(), "run", giving(6)).contrasts.equals(run(study(), "whole", giving(6)).contrasts)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"looks": None}, "`looks`"),
        ({"looks": 3}, "`looks`"),
        ({"repetitions": 2}, "its size"),
        ({"analysis": [HEADLINE | {"measure": "twice"}]}, "its headlines"),
        ({"measures": {"gave": "{{ a.subject > 4 }}", "twice": "{{ 2 }}"}}, "its headlines"),
    ],
)
def test_after_a_look_the_plan_cannot_change(change, words):
    run(study(), "run", giving(0), limit=20)
    with pytest.raises(aschlab.InputError, match=words):
        run(study() | change, "run", giving(0))


def test_titles_and_other_entries_can_change_after_a_look():
    run(study(), "run", giving(0), limit=20)
    assert len(run(study(analysis=[HEADLINE | {"title": "Gifts"}]), "run", giving(0)).calls) == 100


@pytest.mark.parametrize(
    ("more", "whole"),
    [
        (
            {"analysis": [HEADLINE | {"cluster": "item.topic"}], "repetitions": 2},
            lambda slot: int(slot.item[1:]) // 5,
        ),
        ({"repetitions": 3}, lambda slot: slot.item),
        (
            {"items": None, "repetitions": 10, "steps": [{"ask": "subject", "save": "a"}]},
            lambda slot: slot.repetition,
        ),
    ],
)
def test_looks_fall_on_whole_clusters(more, whole):
    design = aschlab.load(study() | more).blueprint.design
    slots = list(design.slots())
    assert len({slot.id for slot in slots}) == design.size == design.look_sizes[-1]
    for size in design.look_sizes:
        assert {*map(whole, slots[:size])}.isdisjoint(map(whole, slots[size:]))


def test_the_arms_of_a_between_design_grow_evenly():
    design = aschlab.load(study(between=["arm"])).blueprint.design
    for size in design.look_sizes:
        assert 2 * sum(slot.cell.labels["arm"] == "plain" for slot in list(design.slots())[:size]) == size


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ({"analysis": [{"measure": "gave", "headline": True}]}, "none tests anything"),
        ({"items": 6}, "whole clusters"),
    ],
)
def test_looks_that_cannot_work_are_refused(more, words):
    with pytest.raises(aschlab.StudyError, match=words):
        aschlab.load(study(**more))


def test_a_frozen_run_that_stopped_early_is_planned_and_replays(tmp_path):
    def decide(request):
        return Say(giving(6)(request.messages), usage=(2000, 5, 1000))

    with Loopback(decide) as server:
        models = served(server, price={"input": 10, "output": 0, "cached": 1})
        (tmp_path / "study.yaml").write_text(json.dumps(study(models=models)))
        commands = (["freeze", "study.yaml"], ["run", "study.yaml", "--out", "run"], ["replay", "run"])
        _, ran, replayed = (CliRunner().invoke(app, command) for command in commands)
    assert json.loads((tmp_path / "study.frozen.json").read_text())["plan"]["study"]["looks"] == 5
    said = " ".join(ran.output.split())
    assert "Caching saved $0.36; stopping early saved about 60 calls and $0.66." in said
    assert "Frozen plan: no change" in said
    assert replayed.exit_code == 0, replayed.output
