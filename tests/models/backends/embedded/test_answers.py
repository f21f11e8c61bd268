"""Scoring and generating on a tiny model, against the textbook forward pass."""

import asyncio
import math
from collections import Counter

import numpy as np
import pytest

from aschlab.core.errors import InputError
from aschlab.models.backend import Need, Overflow, Request
from aschlab.models.backends.embedded import open_backend
from tests.models.backends.embedded.tiny import (
    END,
    VOCABULARY,
    answers,
    ids,
    logprob,
    next_logprobs,
    save_model,
)
from tests.sketches import run, sketch


@pytest.fixture(params=["local", pytest.param("hf", marks=pytest.mark.hf)])
def model(request, tmp_path):
    backend = open_backend(request.param, save_model(tmp_path))
    asyncio.run(backend.prepare(frozenset({Need("score"), Need("generate")})))
    yield backend
    asyncio.run(backend.close())


def close_to(expected):
    return pytest.approx(expected, abs=1e-4)


def greedy(prompt, count):
    tokens = ids(*prompt)
    for _ in range(count):
        tokens.append(int(next_logprobs(tokens)[-1].argmax()))
    assert min(tokens) > 2, "choose a prompt after which the model writes no special token"
    return [VOCABULARY[token] for token in tokens[len(prompt) :]]


def test_an_option_gets_the_product_of_its_tokens(model):
    (reply,) = answers(model, Request("score", "who won", (" me", " you two", "s")))
    expected = [logprob(ids(*"who won"), ids(*option)) for option in (" me", " you two", "s")]
    assert reply.logprobs == close_to(expected)


def test_options_follow_the_assistant_header(model):
    messages = [{"role": "user", "content": "hi"}]
    (reply,) = answers(model, Request("score", messages, ("yes", "no")))
    prompt = ids("<s>", *"user:hi\nassistant:")
    assert reply.logprobs == close_to([logprob(prompt, ids(*"yes")), logprob(prompt, ids(*"no"))])
    assert reply.sent["messages"] == messages
    assert reply.sent["prompt"] == "<s>user:hi\nassistant:"
    assert reply.sent["options"] == ["yes", "no"]
    assert (reply.input_tokens, reply.output_tokens) == (len(prompt), 0)


def test_when_an_option_merges_with_the_prompt_all_are_scored_from_before_the_merge(model):
    (reply,) = answers(model, Request("score", "pick ", ("an", "the")))
    start = ids(*"pick")
    assert reply.logprobs == close_to([logprob(start, ids(" a", "n")), logprob(start, ids(*" the"))])


def test_a_longer_option_is_taken_out_of_the_one_that_begins_it(model):
    options = ("1", "10", "100", "12", "2")
    (reply,) = answers(model, Request("score", "count:", options))
    p = {option: math.exp(logprob(ids(*"count:"), ids(*option))) for option in options}
    expected = [p["1"] - p["10"] - p["12"], p["10"] - p["100"], p["100"], p["12"], p["2"]]
    assert reply.logprobs == close_to(np.log(expected).tolist())


def test_an_empty_prompt_is_scored_after_the_start_token(model):
    (reply,) = answers(model, Request("score", "", ("x", "yz")))
    assert reply.logprobs == close_to([logprob(ids("<s>"), ids("x")), logprob(ids("<s>"), ids(*"yz"))])


def test_a_prompt_is_scored_once_whatever_the_order_of_its_options(model):
    (first,) = answers(model, Request("score", "who won", (" me", " you")))
    (again,) = answers(model, Request("score", "who won", (" you", " me"), seed=1))
    assert again.logprobs == first.logprobs[::-1]
    assert (first.cached_tokens, again.cached_tokens) == (0, len("who won"))


def test_prompts_sent_together_compute_their_shared_beginning_once(model):
    prompts = [f"the rules come first:{n} goes" for n in range(5)]
    replies = answers(model, *(Request("score", prompt, ("x", "yz")) for prompt in prompts))
    assert [reply.cached_tokens for reply in replies] == [0, *[len("the rules come first:")] * 4]
    assert [reply.logprobs[1] for reply in replies] == close_to(
        [logprob(ids(*prompt), ids(*"yz")) for prompt in prompts]
    )


def test_temperature_zero_writes_the_likeliest_tokens_up_to_the_limit(model):
    (reply,) = answers(model, Request("generate", "once", temperature=0, max_tokens=12))
    assert reply.text == "".join(greedy("once", 12))
    assert (reply.finish, reply.input_tokens, reply.output_tokens) == ("length", 4, 12)


def test_a_reply_ends_before_a_stop_string_that_spans_tokens(model):
    pieces = greedy("once", 12)
    whole, stop = "".join(pieces), "".join(pieces[6:9])
    (reply,) = answers(model, Request("generate", "once", temperature=0, stop=("never", stop)))
    assert (reply.text, reply.finish) == (whole[: whole.index(stop)], "stop")
    assert reply.sent["max_tokens"] == 256


@pytest.mark.parametrize("temperature", [1.0, 0.5])
def test_samples_follow_the_model_s_distribution(model, temperature):
    weights = np.exp(next_logprobs(ids(*"go"))[-1] / temperature)
    requests = [Request("generate", "go", temperature=temperature, max_tokens=1, seed=n) for n in range(1000)]
    replies = answers(model, *requests)
    counts = Counter(reply.text if reply.finish == "length" else "</s>" for reply in replies)
    for token in {END, *range(3, len(VOCABULARY))}:
        p = weights[token] / weights.sum()
        assert abs(counts[VOCABULARY[token]] - 1000 * p) <= 4 * math.sqrt(1000 * p * (1 - p)) + 1


def test_a_sample_depends_on_its_seed_and_not_on_its_company(model):
    requests = [Request("generate", "go" * (1 + n % 3), max_tokens=20, seed=n) for n in range(12)]
    together = [reply.text for reply in answers(model, *requests, Request("score", "gogo", ("x", "y")))]
    assert [answers(model, request)[0].text for request in reversed(requests)] == together[11::-1]
    assert len(set(together)) > 9


def test_an_earlier_turn_is_not_computed_again(model):
    history = "we spoke of this before:" * 3
    answers(model, Request("generate", history, max_tokens=5), Request("generate", "other", max_tokens=5))
    (reply,) = answers(model, Request("generate", history + "\nnow", max_tokens=5))
    assert reply.cached_tokens >= len(history)


def test_an_overflow_fails_only_its_own_request(model):
    async def both():
        requests = [Request(kind, "x" * 200, ("y",)) for kind in ("score", "generate")]
        requests.append(Request("score", "x" * 199, ("y",)))
        return await asyncio.gather(*map(model.answer, requests), return_exceptions=True)

    scored, written, fitting = asyncio.run(both())
    assert isinstance(scored, Overflow) and isinstance(written, Overflow)
    assert "201 tokens" in str(scored) and "takes 200" in str(scored)
    assert fitting.logprobs == close_to([logprob(ids(*"x" * 199), ids("y"))])


def test_a_reply_that_runs_into_the_end_of_the_context_is_an_overflow(model):
    prompt = "once" * 49
    assert answers(model, Request("generate", prompt, temperature=0, max_tokens=4))[0].finish == "length"
    with pytest.raises(Overflow):
        answers(model, Request("generate", prompt, temperature=0, max_tokens=5))


@pytest.mark.parametrize(("thinking", "ending"), [(None, "no"), (True, "x"), (False, "no")])
def test_options_are_scored_with_thinking_off_and_sampled_with_it_on(tmp_path, thinking, ending):
    template = "{{ messages[0].content }}{{ 'no' if enable_thinking is false else 'x' }}"
    model = {"spec": f"local:{save_model(tmp_path / 'model', template=template)}", "thinking": thinking}
    model["max_tokens"] = 2
    study = sketch([{"ask": "subject", "text": "say", "cue": "", "choice": ["a", "b"], "read": "auto"}])
    request = run(study | {"models": {"subject": model}}, tmp_path / "out").calls["request"][0]
    assert (request["prompt"], "options" in request) == (f"say{ending}", not thinking)


def played(tmp_path, template, ask, factors=None, **settings):
    model = {"spec": f"local:{save_model(tmp_path / 'model', template=template)}", "max_tokens": 2} | settings
    steps = [{"ask": "subject", "text": "say", **ask}]
    return run(sketch(steps, models={"subject": model}, factors=factors or {}), tmp_path / "out")


def test_a_reply_that_is_cut_after_a_template_opened_its_reasoning_is_no_speech(tmp_path):
    with pytest.raises(InputError, match="Hidden reasoning used up max_tokens"):
        played(tmp_path, "{{ messages[0].content }}<think>\n", {})


def test_a_model_that_always_thinks_is_not_scored(tmp_path):
    with pytest.raises(InputError, match="thinks before it answers"):
        played(tmp_path, "{{ messages[0].content }}<think>\n", {"choice": ["a", "b"], "read": "logprobs"})


def test_thinking_is_refused_as_a_factor_where_the_template_has_no_switch(tmp_path):
    with pytest.raises(InputError, match="would ignore `thinking`"):
        played(tmp_path, "{{ messages[0].content }}", {}, {"thinks": [False, True]}, thinking="{{ thinks }}")
