"""Whole studies against llama.cpp's server. Run them with `.ci/llama-server pytest THIS_FILE`."""

import json
import os

import pytest

import aschlab

ADDRESS = os.environ.get("ASCHLAB_TEST_LLAMA_SERVER")

pytestmark = [
    pytest.mark.slow,
    pytest.mark.real,
    pytest.mark.skipif(not ADDRESS, reason="needs .ci/llama-server"),
]


def run_study(folder, steps, *, model=None, style="chat", **more):
    subject = {"spec": "openai:smollm2", "base_url": ADDRESS, "concurrency": 2, "max_tokens": 4}
    study = {
        "name": "real",
        "models": {"subject": subject | (model or {})},
        "seats": {"subject": {"model": "subject", "style": style}},
        "steps": [{"ask": "subject", "save": "answer"} | step for step in steps],
    }
    path = folder / "study.yaml"
    path.write_text(json.dumps(study | more))
    return aschlab.load(path).run(out=folder / "run")


def test_greedy_chat_gives_the_known_answer_and_the_servers_token_counts(tmp_path):
    run = run_study(
        tmp_path, [{"text": "What is the capital of France?"}], model={"temperature": 0, "max_tokens": 8}
    )
    assert "Paris" in run.answers.reply[0]
    assert run.calls.output_tokens[0] <= 8 < run.calls.input_tokens[0]


def test_repetitions_are_different_samples_and_are_not_repeated_on_resume(tmp_path):
    def sample():
        return run_study(tmp_path, [{"text": "My favorite word is"}], style="completion", repetitions=4)

    first = sample()
    assert first.answers.reply.nunique() > 1
    assert sample().calls.seconds.tolist() == first.calls.seconds.tolist()


def test_first_token_probabilities_match_exact_scoring(tmp_path):
    ask = {"text": "The opposite of hot is", "choice": ["cold", "hot"], "read": "logprobs"}
    run = run_study(tmp_path, [ask], style="completion", measures={"cold": "{{ answer.subject == 'cold' }}"})
    # Scored exactly by `local:` in fp32, " cold" has 0.87430 and " hot" 0.00187. The server has fp16 weights.
    assert run.trials.cold[0] == pytest.approx(0.87430 / (0.87430 + 0.00187), abs=1e-3)
    assert run.answers.validity[0] == pytest.approx(0.87430 + 0.00187, abs=0.01)


def test_chat_logprobs_are_read(tmp_path):
    ask = {"text": "Is snow white? Answer Yes or No.", "choice": ["Yes", "No"], "show": "hidden"}
    run = run_study(tmp_path, [ask | {"read": "logprobs"}])
    assert (run.answers.status[0], run.answers.read[0]) == ("valid", "logprobs")
    assert 0.1 < run.answers.validity[0] <= 1


def test_an_option_outside_the_listed_tokens_gets_the_most_that_it_can_have(tmp_path):
    ask = {"text": "The capital of France is", "choice": ["Paris", "zucchini"], "read": "logprobs"}
    paris, zucchini = run_study(tmp_path, [ask], style="completion").answers.probabilities[0]
    assert paris > 0.9 and 0 < zucchini < 0.1


def test_an_overflow_ends_only_its_own_trial(tmp_path):
    run = run_study(tmp_path, [{"text": "{{ 'Hello. ' * words }}"}], factors={"words": [1, 600]})
    assert dict(zip(run.trials.words, run.trials.status, strict=True)) == {1: "done", 600: "invalid"}
    assert "does not fit the context" in run.trials.to_csv()
