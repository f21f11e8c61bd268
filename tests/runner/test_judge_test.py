"""A study's judges are tested on known cases before its first trial."""

import pytest
from typer.testing import CliRunner

import aschlab
from aschlab.cli.commands import app
from aschlab.core.errors import InputError, StudyError
from aschlab.replication.archive import pack
from tests.batch_server import BatchServer
from tests.loopback import Loopback

CASES = [{"said": f"{word} {n}", "rude": word == "Scram"} for word in ("Scram", "Hello") for n in range(5)]
EXPECT = {"that": "{{ (tone == 'rude') == case.rude }}", "label": "tells rude from polite", "share": 0.9}


def study(url=None, **test):
    words = {"show": "words", "save": "tone"}
    return {
        "name": "manners",
        "models": {"subject": {"spec": "openai:good", "base_url": url}, "referee": {"like": "subject"}},
        "data": {"remarks": CASES},
        "seats": {"guest": {"model": "subject"}},
        "steps": [
            {"ask": "guest", "text": "Say something.", "save": "said"},
            {"set": {"remark": "{{ said.guest }}"}},
            {"judge": "referee", "text": "Rate: {{ remark }}", "choice": ["rude", "polite"], **words},
        ],
        "measures": {"rude": "{{ tone == 'rude' }}"},
        "judge_test": {"cases": "remarks", "set": {"remark": "{{ case.said }}"}, "expect": [EXPECT]} | test,
    }


def reply(request):
    if "Rate:" not in request.text:
        return "Hello there."
    named = {"deaf": "polite", "mute": "Hm."}
    return named.get(request.body["model"], "rude" if "Scram" in request.text else "polite")


def test_the_calls_are_forecast_and_a_resumed_run_does_not_repeat_them(tmp_path):
    with Loopback(reply) as server:
        loaded = aschlab.load(study(server.url), set={"repetitions": 2})
        assert loaded.check().calls == 10 + 2 * 2
        loaded.run(tmp_path, limit=1, report=False)
        run = loaded.run(tmp_path)
    assert len(server.requests) == 10 + 2 * 2
    assert list(run.trials["rude"]) == [False, False] and len(run.answers) == 4


@pytest.mark.parametrize(("judge", "right"), [("deaf", 5), ("mute", 0)])
def test_a_judge_that_fails_stops_the_run_and_another_can_take_its_place(tmp_path, judge, right):
    with Loopback(reply) as server:
        with pytest.raises(InputError, match=f"{judge}.*polite in {right} of 10 cases.*--model referee=SPEC"):
            aschlab.load(study(server.url), {"referee": f"openai:{judge}"}).run(tmp_path)
        assert not [request for request in server.requests if "Say something" in request.text]
        assert len(aschlab.load(study(server.url)).run(tmp_path, report=False).trials) == 1


def test_with_batches_the_cases_go_in_one_before_the_trials(tmp_path):
    with BatchServer(reply) as server:
        aschlab.load(study(server.url)).run(tmp_path, batch=True, report=False)
    assert [len(batch.lines) for batch in server.batches] == [10, 1, 1]


def test_a_tested_run_replays_from_its_archive(tmp_path):
    with Loopback(reply) as server:
        aschlab.load(study(server.url)).run(tmp_path / "run", report=False)
    pack(tmp_path / "run", tmp_path / "run.zip")
    replayed = CliRunner().invoke(app, ["replay", str(tmp_path / "run.zip")])
    assert replayed.exit_code == 0, replayed.output


def test_each_of_several_models_is_tested(tmp_path):
    with Loopback(reply) as server, pytest.raises(InputError, match="openai:deaf"):
        aschlab.load(study(server.url), ["openai:good", "openai:deaf"]).run(tmp_path)


def test_a_run_with_random_answers_has_no_judge_to_test(tmp_path):
    assert len(aschlab.load(study(), "random").run(tmp_path, report=False).calls) == 2


@pytest.mark.parametrize(
    ("test", "problem"),
    [
        ({"cases": "remark"}, "`data` has no 'remark'"),
        ({"set": {}}, "'remark' is not defined"),
        ({"set": {"remark": "{{ case.sad }}"}}, "sad"),
        ({"expect": [EXPECT | {"that": "{{ case.rude }}"}]}, "No expectation reads"),
    ],
)
def test_a_mistake_in_the_test_is_found_before_any_call(test, problem):
    with pytest.raises(StudyError, match=problem):
        aschlab.load(study(**test), "random").check()
