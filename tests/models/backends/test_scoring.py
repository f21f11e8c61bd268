import math

import pytest

from aschlab.core.errors import InputError, TrialError
from aschlab.models.backend import ModelInfo, Need
from aschlab.models.backends.endpoints.scoring import echoed, first_token
from aschlab.models.gateway.budget import Budget
from tests.loopback import Fail, Loopback, Say
from tests.models.bench import HELLO, Bench, served

SCORES = [Need("score"), Need("score", completion=True)]
TOP = {"yes": 0.6, "no": 0.3}


def probabilities(logprobs):
    return [None if logprob is None else round(math.exp(logprob), 6) for logprob in logprobs]


def prepare(bench, model, needs=SCORES, known=None, **gateway_settings):
    return bench.run(
        lambda caller: caller.gateway.prepare(model, needs, caller.journal, known), **gateway_settings
    )


def rejecting(field, fault):
    return lambda request: fault if request.body.get(field) else TOP


@pytest.mark.parametrize(
    ("server", "chat", "completion"),
    [
        (Loopback(lambda request: TOP, echo=True), "first_token", "echo"),
        (Loopback(lambda request: TOP), "first_token", "first_token"),
        (Loopback(lambda request: TOP, completions=False), "first_token", "first_token"),
        (Loopback(rejecting("echo", Fail(400, "Not for this model."))), "first_token", "first_token"),
        (Loopback(rejecting("echo", Fail(500, "Only no echo is supported"))), "first_token", "first_token"),
        (Loopback(lambda request: "yes"), None, None),
        (Loopback(rejecting("logprobs", Fail(400, 'Unknown name "logprobs"'))), None, None),
        (Loopback(rejecting("logprobs", Fail(403, "You are not allowed to request logprobs"))), None, None),
        (Loopback(lambda request: {"<think>": 0.99, "yes": 0.001}), None, None),
        (Loopback(lambda request: Say(top=TOP, reasoning="Well"), completions=False), None, None),
    ],
)
def test_how_a_server_scores_is_found_before_the_run_and_not_asked_again_on_resume(server, chat, completion):
    bench = Bench()
    with server:
        assert prepare(bench, served(server)) == ModelInfo(None, chat, completion)
        asked = len(server.requests)
        assert prepare(bench, served(server), budget=Budget(max_calls=0)) == ModelInfo(None, chat, completion)
    assert len(server.requests) == asked
    assert {call.key.trial for call in bench.calls} == {""}


def test_probes_are_counted_and_none_is_made_for_a_study_that_only_samples():
    bench = Bench()
    with Loopback(lambda request: TOP) as server:
        prepare(bench, served(server), [Need("generate"), Need("generate", completion=True)])
        assert not server.requests
        prepare(bench, served(server), [Need("score")])
    assert bench.gateway.spent.calls == len(server.requests) == 1


@pytest.mark.parametrize("fault", [Fail(401, "Bad key."), Fail(404, "The model does not exist.")])
def test_a_bad_key_or_name_is_not_mistaken_for_a_model_that_cannot_score(fault):
    with Loopback(lambda request: fault) as server, pytest.raises(InputError):
        prepare(Bench(), served(server), [Need("score", completion=True)])


def test_a_resumed_run_keeps_to_its_method_though_a_better_one_has_come():
    async def work(caller):
        await caller.gateway.prepare(
            model, SCORES[1:], caller.journal, ModelInfo(completion_scoring="first_token")
        )
        await caller.score(model, "Well?", [" yes", " no"])

    with Loopback(lambda request: TOP, echo=True) as server:
        model = served(server)
        Bench().run(work)
    assert [request.body["prompt"] for request in server.requests] == ["Well?"]


def test_scoring_a_model_that_cannot_says_what_to_use():
    with Loopback() as server, pytest.raises(InputError, match="`read: text`"):
        Bench().score(served(server), HELLO, ["A", "B"])


def test_probabilities_that_go_missing_in_mid_run_are_none():
    bench = Bench()
    with Loopback(lambda request: TOP if request.is_probe else "A") as server:
        assert bench.score(served(server), HELLO, ["A", "B"]).logprobs == [None, None]


def test_a_server_that_lists_fewer_tokens_is_asked_for_fewer():
    def decide(request):
        return Fail(400, "top_logprobs must be at most 5") if request.body["top_logprobs"] > 5 else TOP

    with Loopback(decide) as server:
        assert probabilities(Bench().score(served(server), HELLO, ["yes", "no"]).logprobs) == [0.6, 0.3]


@pytest.mark.parametrize(
    ("top", "options", "expected"),
    [
        ({"A": 0.5, " A": 0.1, "a": 0.05, "B": 0.2, "As": 0.1}, ["A", "B", "C"], [0.6, 0.2, 0.05]),
        ({"A": 0.97, "The": 0.02}, ["A", "B", "C"], [0.97, 0.005, 0.005]),
        ({"The": 0.6, "A": 0.2}, ["A", "B"], [0.2, None]),
        ({"Yes": 0.5, "yes": 0.2, "No": 0.1, "Not": 0.1, "\n": 0.1}, ["yes", "no"], [0.7, 0.1]),
        ({" gram": 0.5, " un": 0.3, " ung": 0.1}, [" grammatical", " ungrammatical"], [0.5, 0.4]),
        ({"I": 0.8, "Ign": 0.1, "Help": 0.1}, ["Ignore him", "Help him"], [0.1, 0.1]),
        ({"accept": 0.6, "accuse": 0.3, "acc": 0.0001}, ["accept", "accuse"], [0.6, 0.3]),
        ({"accept": 0.3, "acc": 0.6}, ["accept", "accuse"], [None, None]),
        ({"是": 0.7, "否": 0.2}, ["是的", "否定"], [0.7, 0.2]),
    ],
)
def test_an_option_gets_the_listed_tokens_that_begin_it_alone_or_else_a_small_bound(top, options, expected):
    with Loopback(lambda request: top) as server:
        for prompt in (HELLO, "Hello"):
            assert probabilities(Bench().score(served(server), prompt, options).logprobs) == expected


def test_openais_placeholder_is_no_probability():
    top = [{"token": "A", "logprob": 0.0}, {"token": "B", "logprob": -9999.0}]
    scored = first_token({"logprobs": {"content": [{"top_logprobs": top}]}}, ["A", "B"])
    assert probabilities(scored) == [1, 0]


@pytest.mark.parametrize("options", [["The red one", "the blue one"], ["1", "2", "10"], ["no", "nothing"]])
def test_options_that_begin_alike_are_refused_before_they_are_paid_for(options):
    with Loopback(lambda request: TOP) as server, pytest.raises(TrialError, match="show: letters"):
        Bench().score(served(server), HELLO, options)
    assert all(request.is_probe for request in server.requests)


def test_echo_multiplies_an_options_tokens_and_leaves_out_the_prompts():
    with Loopback(lambda request: {"is": 0.01, "dark": 0.5, "red": 0.4, "blue": 0.1}, echo=True) as server:
        reply = Bench().score(served(server), "It is", [" dark red", " dark blue"])
    assert probabilities(reply.logprobs) == [0.2, 0.05]


def echo(text, tokens, chances, **more):
    logprobs = [None, *map(math.log, chances)]
    return {"text": text, "logprobs": {"tokens": tokens, "token_logprobs": logprobs, **more}}


def test_echo_takes_a_longer_options_share_out_of_the_shorter():
    choices = [
        echo("N: 1.", ["N:", " 1", "."], [0.5, 0.9]),
        echo("N: 10.", ["N:", " 1", "0", "."], [0.5, 0.4, 0.9]),
        echo("N: 100.", ["N:", " 1", "0", "0", "."], [0.5, 0.4, 0.25, 0.9]),
    ]
    assert probabilities(echoed(choices, "N:", [" 1", " 10", " 100"])) == [0.3, 0.15, 0.05]


@pytest.mark.parametrize(
    ("choice", "option", "expected"),
    [
        (echo("Say a a", ["Say", " a", " a"], [0.2, 0.9]), " a", [0.2]),
        (echo("Say a", ["Say", " a"], [0.2]), " a", [0.2]),
        (echo("Say a", ["<s>", "▁Say", "▁a", "</s>"], [0.1, 0.2, 0.9]), " a", [0.2]),
        (
            echo(
                "Say é.",
                ["Say", "bytes: \\xc3", "bytes:\\xa9", "."],
                [0.2, 0.5, 0.9],
                text_offset=[0, 3, 4, 5],
            ),
            " é",
            [0.1],
        ),
        (echo("Says.", ["<s>", "Says", "."], [0.2, 0.9]), "s", []),
        ({"text": " a", "logprobs": {"tokens": [" a"], "token_logprobs": [-0.1]}}, " a", []),
    ],
    ids=["repeated", "no new token", "marked spaces", "split character", "joined to the prompt", "no echo"],
)
def test_echo_finds_an_options_own_tokens_or_gives_nothing(choice, option, expected):
    assert probabilities(echoed([choice], "Say", [option])) == expected
