"""Hidden reasoning at an endpoint: its room, its switch, and replies that hold nothing else."""

import pytest
from typer.testing import CliRunner

import aschlab
from aschlab.cli.commands import app
from tests.loopback import Loopback, Say
from tests.sketches import heard, play, run, served, sketch

pytestmark = pytest.mark.slow

JOIN = {"ask": "subject", "text": "Join?", "choice": ["yes", "no"], "show": "words", "save": "said"}
YES = "It seems worthwhile.\n\n**Answer:** yes"


def needing(tokens):
    def decide(request):
        return YES if request.body.get("max_tokens", tokens) >= tokens else Say(finish="length")

    return decide


@pytest.mark.parametrize(
    ("decide", "cause"),
    [(needing(600), "used up max_tokens"), (lambda _: Say(reasoning="yes"), "reasoning parser")],
)
@pytest.mark.parametrize("ask", [JOIN, JOIN | {"fallback": "random"}])
def test_a_run_whose_replies_are_all_reasoning_stops_early_and_names_the_cause(tmp_path, decide, cause, ask):
    with Loopback(decide) as server, pytest.raises(aschlab.InputError, match=cause):
        run(sketch([ask], models=served(server, max_tokens=50, concurrency=2), repetitions=100), tmp_path)
    assert len(server.requests) < 12


def test_the_run_that_was_stopped_for_its_limit_takes_a_higher_one(tmp_path):
    with Loopback(needing(600)) as server:
        with pytest.raises(aschlab.InputError, match="reasoning_tokens"):
            run(sketch([JOIN], models=served(server, max_tokens=50), repetitions=2), tmp_path)
        models = served(server, max_tokens=50, reasoning_tokens=1000)
        assert set(run(sketch([JOIN], models=models, repetitions=2), tmp_path).trials["status"]) == {"done"}


def test_a_model_gets_its_room_once_it_has_run_out_and_no_call_is_paid_for_twice(tmp_path):
    with Loopback(needing(600)) as server:
        models = served(server, max_tokens=50, reasoning_tokens=1000, concurrency=1)
        study = sketch([{"repeat": 3, "steps": [JOIN]}], models=models, repetitions=2)
        with pytest.raises(aschlab.Stopped):
            run(study, tmp_path, max_calls=3)
        answers = run(study, tmp_path).answers
    limits = [one.body["max_tokens"] for one in server.requests]
    assert limits.count(1050) == 6 and limits.count(50) <= 2
    assert (set(answers["status"]), set(answers["attempt"])) == ({"valid"}, {1})


def test_a_model_that_does_not_reason_keeps_its_limit():
    with Loopback(lambda _: Say("Once upon a", finish="length")) as server:
        play(sketch([{"ask": "subject"}], models=served(server, max_tokens=3, reasoning_tokens=1000)))
    assert [one.body["max_tokens"] for one in server.requests if not one.is_probe] == [3]


@pytest.mark.parametrize("name", ["framing", "turing/ultimatum"])
def test_a_bundled_study_does_not_starve_a_reasoning_model(tmp_path, monkeypatch, name):
    with Loopback(needing(600)) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        answers = aschlab.load(name, "openai:test").run(tmp_path, limit=2, report=False).answers
    assert len(answers) and "truncated" not in set(answers["status"])


def test_a_reply_that_is_cut_inside_reasoning_which_the_template_opened_is_not_heard():
    def decide(request):
        return "Snow is white.</think>yes" if request.is_probe else Say("I am the wolf, so", finish="length")

    seats = {"subject": {"model": "subject"}, "other": {"script": ""}}
    with Loopback(decide) as server:
        state = play(sketch([{"ask": "subject"}], seats, models=served(server)))
    assert (state["cause"], heard(state, "other")) == ("truncated", [])
    assert sum(one.is_probe for one in server.requests) == 1


def test_a_run_with_a_probe_and_a_higher_limit_replays(tmp_path):
    def decide(request):
        whole = request.body["max_tokens"] > 50
        return f"I am the wolf.</think>{YES}" if whole else Say("I am the", finish="length")

    with Loopback(decide) as server:
        models = served(server, max_tokens=50, reasoning_tokens=1000, concurrency=1)
        answers = run(sketch([JOIN], models=models, repetitions=6), tmp_path).answers
    assert list(answers["value"]) == ["yes"] * 6
    assert "The same" in CliRunner().invoke(app, ["replay", str(tmp_path)]).stdout


def varying(server, repetitions, ask=JOIN):
    models = served(server, thinking="{{ thinks }}")
    return sketch([ask], models=models, factors={"thinks": [False, True]}, repetitions=repetitions)


@pytest.mark.parametrize(
    ("reply", "repetitions", "problem"),
    [
        (Say(YES, reasoning="Let me weigh this."), 20, "reasoned although"),
        (f"<think>Let me weigh this.</think>{YES}", 20, "reasoned although"),
        (Say(YES, usage=(9, 700)), 20, "reasoned although"),
        (YES, 20, "showed no reasoning"),
        (YES, 4, "showed no reasoning"),
    ],
)
def test_a_thinking_factor_that_the_server_ignores_stops_the_run(tmp_path, reply, repetitions, problem):
    with Loopback(lambda _: reply) as server, pytest.raises(aschlab.InputError, match=problem):
        run(varying(server, repetitions), tmp_path)


def test_a_thinking_factor_that_takes_effect_runs(tmp_path):
    def decide(request):
        thinks = request.body["chat_template_kwargs"]["enable_thinking"]
        return Say(YES, reasoning="Let me weigh this.") if thinks else f"<think>\n\n</think>{YES}"

    with Loopback(decide) as server:
        assert set(run(varying(server, 10), tmp_path).trials["status"]) == {"done"}


def test_options_are_not_scored_where_thinking_is_a_factor(tmp_path):
    with Loopback(lambda _: {"yes": 0.6, "no": 0.4}) as server:
        with pytest.raises(aschlab.InputError, match="before any thought"):
            run(varying(server, 2, JOIN | {"read": "logprobs"}), tmp_path)
        assert all(one.is_probe for one in server.requests)
