import asyncio
import json
from pathlib import Path

import numpy as np
import pytest

from aschlab.models.backend import Request
from aschlab.models.backends.embedded import open_backend
from tests.models.backends.embedded.tiny import answers

pytestmark = [pytest.mark.slow, pytest.mark.real]

PROVIDERS = ["local", pytest.param("hf", marks=pytest.mark.hf)]
ENCODERS = {"local": "Xenova/all-MiniLM-L6-v2", "hf": "sentence-transformers/all-MiniLM-L6-v2"}


@pytest.fixture(scope="module", params=PROVIDERS)
def model(request):
    backend = open_backend(request.param, "HuggingFaceTB/SmolLM2-135M-Instruct")
    yield backend
    asyncio.run(backend.close())


@pytest.fixture(scope="module", params=PROVIDERS)
def encoder(request):
    return open_backend(request.param, ENCODERS[request.param])


def user(text):
    return [{"role": "user", "content": text}]


def test_scores_match_those_that_transformers_gave(model):
    cases = json.loads(Path(__file__).with_name("reference_scores.json").read_text(encoding="utf-8"))["cases"]
    requests = [Request("score", case["prompt"], tuple(f" {o}" for o in case["options"])) for case in cases]
    for case, reply in zip(cases, answers(model, *requests), strict=True):
        raw = np.exp(reply.logprobs)
        assert reply.logprobs == pytest.approx(case["logprobs"], abs=1e-3)
        assert raw / raw.sum() == pytest.approx(case["probabilities"], abs=1e-3)
        assert raw.sum() == pytest.approx(case["validity"], rel=1e-3)


def test_a_chat_reply_ends_by_itself_and_its_history_is_reused(model):
    question = user("What is the capital of France? Answer in one sentence.")
    (first,) = answers(model, Request("generate", question, temperature=0, max_tokens=40))
    assert "Paris" in first.text and "<|" not in first.text and first.finish == "stop"
    history = [*question, {"role": "assistant", "content": first.text}, *user("And of Italy?")]
    (second,) = answers(model, Request("score", history, ("Rome", "Paris")))
    assert second.logprobs[0] > second.logprobs[1]
    assert second.cached_tokens == first.input_tokens + first.output_tokens - 1


def test_samples_are_the_same_alone_and_in_a_batch(model):
    requests = [Request("generate", user(f"Name {n} animals."), max_tokens=12, seed=n) for n in range(2, 6)]
    alone = [answers(model, request)[0].text for request in requests]
    assert [reply.text for reply in answers(model, *requests)] == alone


def test_similarities_match_the_published_ones(encoder):
    """The quick start of sentence-transformers prints these three for all-MiniLM-L6-v2."""
    texts = ("The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium.")
    vectors = np.array(answers(encoder, Request("embed", texts=texts))[0].vectors)
    expected = [[1, 0.6660, 0.1046], [0.6660, 1, 0.1411], [0.1046, 0.1411, 1]]
    np.testing.assert_allclose(vectors @ vectors.T, expected, atol=1e-3)


def test_the_end_of_a_long_text_counts(encoder):
    opening = "The committee met and read the minutes. " * 70
    texts = (opening + "The volcano erupted. " * 70, opening + "The violin was tuned. " * 60, "volcano", "")
    lava, music, topic, empty = np.array(answers(encoder, Request("embed", texts=texts))[0].vectors)
    assert lava @ topic > music @ topic + 0.1
    assert np.linalg.norm(empty) == pytest.approx(1, abs=1e-5)


def test_int8_is_near_float32_and_depends_on_neither_batch_nor_cache():
    cases = json.loads(Path(__file__).with_name("reference_scores.json").read_text(encoding="utf-8"))["cases"]
    requests = [Request("score", case["prompt"], tuple(f" {o}" for o in case["options"])) for case in cases]
    small = "HuggingFaceTB/SmolLM2-135M-Instruct"
    together = answers(open_backend("local", small, "int8"), *requests)
    warm = open_backend("local", small, "int8")
    for case, request, batched in zip(cases, requests, together, strict=True):
        answers(warm, Request("score", case["prompt"][:-9], (" the",)))
        assert answers(warm, request)[0].logprobs == pytest.approx(batched.logprobs, abs=1e-3)
        raw = np.exp(batched.logprobs)
        assert raw / raw.sum() == pytest.approx(case["probabilities"], abs=0.1)
        assert batched.sent["precision"] == "int8"
