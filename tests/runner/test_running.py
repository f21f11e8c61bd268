import asyncio
import json
import sqlite3

import pytest

import aschlab
from aschlab.results import journal_writer as journal
from tests.loopback import Fail, Loopback
from tests.sketches import RANDOM, conformity, planted, run, served, sketch

pytestmark = pytest.mark.slow


@pytest.fixture
def server():
    with Loopback(planted) as server:
        yield server


def test_a_planted_effect_is_recovered_exactly_over_http(server, tmp_path):
    result = run(conformity(served(server)), tmp_path)
    assert result.estimates[["majority", "n"]].to_numpy().tolist() == [[0, 20], [3, 20]]
    assert list(result.estimates["estimate"]) == pytest.approx([0.1, 0.7])
    [contrast] = result.contrasts.to_dict("records")
    assert contrast["difference"] == pytest.approx(0.6)
    assert 0 < contrast["low"] < 0.6 < contrast["high"]


def test_each_request_is_recorded_as_it_was_sent(server, tmp_path):
    steps = [
        {"repeat": 6, "as": "n", "steps": [{"ask": "subject", "text": "Question {{ n }}? é{{ 'x' * 99 }}"}]}
    ]
    calls = run(sketch(steps, models=served(server)), tmp_path).calls
    assert list(calls["request"]) == [request.body for request in server.requests]


def test_twenty_repetitions_are_twenty_samples(server, tmp_path):
    run(conformity(served(server), items=1, factors={"majority": [0]}, repetitions=20), tmp_path)
    assert len({request.body["seed"] for request in server.requests}) == 20


def test_the_same_run_again_makes_no_call(server, tmp_path):
    first = run(conformity(served(server)), tmp_path).trials
    assert run(conformity(served(server, concurrency=2, timeout=9)), tmp_path).trials.equals(first)
    assert len(server.requests) == 40


def test_added_levels_items_and_repetitions_keep_the_finished_trials(server, tmp_path):
    run(conformity(served(server)), tmp_path)
    grown = run(
        conformity(served(server), items=11, factors={"majority": [0, 1, 3]}, repetitions=3), tmp_path
    )
    assert len(server.requests) == len(grown.trials) == 99


def test_a_limit_keeps_the_cells_balanced_and_hides_nothing_that_is_finished(server, tmp_path):
    study = conformity(served(server))
    assert list(run(study, tmp_path, limit=7).trials["majority"].value_counts()) == [3, 3]
    assert len(run(study, tmp_path, limit=2).trials) == 6


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"steps.0.text": "Now: {{ item.question }}"}, "steps"),
        ({"models.subject.temperature": 0}, "models.subject"),
        ({"items.1.wrong": "Ash"}, "the item q1"),
        ({"seats.subject.profile": "Be brave."}, "seats"),
        ({"seed": 1}, "seed"),
        ({"factors.mood": ["calm"]}, "the set of factors"),
    ],
)
def test_a_change_that_shaped_finished_trials_is_refused_by_name(change, named, server, tmp_path):
    study = conformity(served(server), items=2)
    before = run(study, tmp_path).trials
    with pytest.raises(aschlab.InputError, match=f"changed: {named}"):
        aschlab.load(study, set=change).run(tmp_path)
    assert aschlab.open_run(tmp_path).trials.equals(before)


def test_changed_user_code_is_refused_but_a_new_comment_is_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = sketch([{"tell": "{{ word() }}"}], functions=["mine:word"])
    for source in ("def word():\n    return 'a'\n", "# why\ndef word():\n    return 'a'\n"):
        (tmp_path / "mine.py").write_text(source)
        run(study, "run")
    (tmp_path / "mine.py").write_text("def word():\n    return 'b'\n")
    with pytest.raises(aschlab.InputError, match="the code of word"):
        run(study, "run")


def test_changed_measures_are_taken_again_with_no_call(server, tmp_path):
    study = conformity(served(server), values={"pay": {0: 5, 3: 9}})
    run(study, tmp_path)
    measures = {"conformed": "{{ answer.subject == item.right }}", "paid": "{{ pay[majority] }}"}
    again = run(study | {"measures": measures}, tmp_path)
    assert list(again.estimates["estimate"]) == pytest.approx([0.9, 0.3])
    assert set(again.trials["paid"]) == {5, 9}
    assert len(server.requests) == 40


def test_a_spent_budget_leaves_trials_unfinished_and_the_next_run_pays_only_for_the_rest(server, tmp_path):
    study = conformity(served(server))
    with pytest.raises(aschlab.Stopped):
        run(study, tmp_path, max_calls=15)
    trials = aschlab.open_run(tmp_path).trials
    assert trials["status"].value_counts().to_dict() == {"unfinished": 25, "done": 15}
    assert trials["conformed"].isna().sum() == 25
    assert set(run(study, tmp_path).trials["status"]) == {"done"}
    assert len(server.requests) == 40


def test_a_half_played_trial_goes_on_from_its_recorded_calls(tmp_path):
    steps = [{"repeat": 6, "steps": [{"ask": "subject", "text": "More?"}]}]
    with Loopback(lambda request: f"Reply {request.number}.") as server:
        with pytest.raises(aschlab.Stopped):
            run(sketch(steps, models=served(server)), tmp_path, max_calls=4)
        result = run(sketch(steps, models=served(server)), tmp_path)
    assert list(result.answers["value"]) == [f"Reply {n}." for n in range(6)]
    assert list(result.calls["request"]) == [request.body for request in server.requests]


def test_a_model_that_never_answered_can_be_corrected_in_the_same_folder(server, tmp_path):
    server.decide = lambda request: Fail(404, "The model does not exist.", code="model_not_found")
    with pytest.raises(aschlab.InputError):
        run(conformity(served(server)), tmp_path, "openai:typo")
    server.decide = planted
    assert set(run(conformity(served(server)), tmp_path).trials["status"]) == {"done"}


def test_a_template_that_one_reply_breaks_costs_no_other_trial_and_no_call(tmp_path):
    steps = [{"ask": "subject", "text": "{{ n }}", "number": {"min": 0}, "save": "x"}]
    with Loopback(lambda request: request.last[0]) as server:
        study = sketch(steps, models=served(server), factors={"n": [0, 1, 2]})
        with pytest.raises(aschlab.StudyError, match="ZeroDivisionError"):
            run(study | {"measures": {"m": "{{ 2 / x.subject }}"}}, tmp_path)
        assert list(aschlab.open_run(tmp_path).trials["status"]) == ["unfinished", "done", "done"]
        assert list(run(study | {"measures": {"m": "{{ x.subject / 2 }}"}}, tmp_path).trials["m"]) == [
            0,
            0.5,
            1,
        ]
    assert len(server.requests) == 3


def test_a_second_run_on_a_folder_in_use_is_refused(server, tmp_path):
    refusals = []

    def decide(request):
        if request.number == 0:
            with pytest.raises(aschlab.InputError, match="Another run") as caught:
                run(conformity(served(server)), tmp_path)
            refusals.append(caught)
        return planted(request)

    server.decide = decide
    run(conformity(served(server)), tmp_path)
    assert (len(refusals), len(server.requests)) == (1, 40)


def test_a_folder_of_a_newer_format_is_refused_and_left_untouched(tmp_path):
    run(conformity(RANDOM, items=1), tmp_path)
    manifest = json.loads((tmp_path / "run.json").read_text())
    (tmp_path / "run.json").write_text(json.dumps(manifest | {"format": 99}))
    before = {file: file.read_bytes() for file in tmp_path.rglob("*.*")}
    for opening in (aschlab.open_run, lambda folder: run(conformity(RANDOM, items=1), folder)):
        with pytest.raises(aschlab.InputError, match="newer aschlab"):
            opening(tmp_path)
    assert {file: file.read_bytes() for file in tmp_path.rglob("*.*")} == before


def test_a_full_disk_stops_the_run_and_it_resumes(server, tmp_path, monkeypatch):
    study, connect = conformity(served(server), repetitions=6), sqlite3.connect

    def cramped(*arguments, **named):
        database = connect(*arguments, **named)
        database.execute("PRAGMA max_page_count = 24")  # SQLite then fails as it does on a full disk
        return database

    with monkeypatch.context() as patch:
        patch.setattr(journal.sqlite3, "connect", cramped)
        with pytest.raises(aschlab.Stopped, match="full"):
            run(study, tmp_path, concurrency=2)
    assert list(run(study, tmp_path).estimates["estimate"]) == pytest.approx([0.1, 0.7])
    assert len(server.requests) <= 120 + 6  # only the calls in flight are paid for again


def test_the_journal_grows_in_step_with_the_calls(tmp_path):
    def size(turns):
        steps = [{"repeat": turns, "steps": [{"ask": "subject", "text": "{{ 'Tell me more. ' * 20 }}"}]}]
        run(sketch(steps), tmp_path / str(turns))
        return (tmp_path / str(turns) / "journal.sqlite").stat().st_size

    assert size(200) < 10 * size(20)


def test_arun_and_run_work_inside_a_running_event_loop(tmp_path):
    study = aschlab.load(conformity(RANDOM, items=2))

    async def notebook():
        return await study.arun(tmp_path / "a", report=False), study.run(tmp_path / "b", report=False)

    first, second = asyncio.run(notebook())
    assert first.trials.equals(second.trials)
    assert first.trials["dry_run"].all()


def test_a_run_and_the_graph_alone_play_the_same_trial(tmp_path):
    study = sketch([{"ask": "subject", "choice": ["x", "y"]}, {"ask": "subject", "save": "said"}])
    state = aschlab.load(study).graph().invoke({})
    assert list(run(study, tmp_path).events["text"]) == [event["text"] for event in state["events"]]


def test_a_level_that_gains_a_value_and_a_function_made_with_another_argument_are_refused(tmp_path):
    def saying(word):
        return {"subject": {"script": lambda view: word}}

    study = sketch([{"ask": "subject", "text": "{{ tone }}"}], saying("x"), factors={"tone": ["rude"]})
    run(study, tmp_path)
    for change in ({"factors": {"tone": {"rude": "You fool"}}}, {"seats": saying("y")}):
        with pytest.raises(aschlab.InputError, match="changed"):
            run(study | change, tmp_path)


def test_a_judge_that_only_measures_use_can_change_though_the_prose_names_it(tmp_path):
    with Loopback(lambda request: request.body["model"]) as server:

        def verdict(spec):
            models = served(server) | {"judge": {"like": "subject", "spec": spec}}
            measures = {"said": {"judge": "judge", "text": "?"}}
            study = sketch([{"ask": "subject", "text": "Please judge."}], models=models, measures=measures)
            return run(study, tmp_path).trials["said"][0]

        assert (verdict("openai:first"), verdict("openai:second")) == ("first", "second")
    assert len(server.requests) == 3


def test_measuring_again_does_not_ask_an_agents_probe_again(tmp_path):
    seats = {"subject": {"model": "subject", "modules": ["planning"]}}
    study = sketch([{"ask": "subject"}], seats, probe={"keywords": ["test"]})
    before = len(run(study, tmp_path).calls)
    assert len(run(study | {"measures": {"m": "{{ 1 }}"}}, tmp_path).calls) == before
