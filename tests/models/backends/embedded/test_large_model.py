"""SmolLM3-3B under `local:`, against the prompts and scores that transformers gave."""

import json
from pathlib import Path

import pytest

from aschlab.models.backend import Request
from aschlab.models.backends.embedded import open_backend
from tests.models.backends.embedded.tiny import answers

pytestmark = pytest.mark.large

CASES = json.loads(Path(__file__).with_name("reference_scores_3b.json").read_text(encoding="utf-8"))["cases"]


def test_prompts_and_scores_match_those_of_transformers():
    requests = [Request("score", case["prompt"], tuple(case["options"]), thinking=False) for case in CASES]
    replies = answers(open_backend("local", "HuggingFaceTB/SmolLM3-3B"), *requests)
    assert [reply.sent["prompt"] for reply in replies] == [case["rendered"] for case in CASES]
    found = [logprob for reply in replies for logprob in reply.logprobs]
    assert found == pytest.approx([logprob for case in CASES for logprob in case["logprobs"]], abs=1e-3)
