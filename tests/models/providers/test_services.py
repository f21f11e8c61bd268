"""Real services' replies, each through a whole run. The file says where each comes from and what is right."""

import json
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest

import aschlab
from aschlab.report.page.methods import methods
from tests.loopback import Loopback, Raw
from tests.models.backends.test_langchain import chat
from tests.sketches import run, served, sketch

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("short_waits")]

LINES = Path(__file__).with_name("service_replies.jsonl").read_text("utf-8").splitlines()
CASES = {case["id"]: case for case in map(json.loads, LINES)}


def meet(name, factors=None, options=None, **settings):
    """Run eight items against a server that gives the case's reply where the case says."""
    case, seen = CASES[name], []
    study, serve = case["study"], case["serve"]

    def decide(request):
        item = 0 if request.is_probe else int(request.text.split("Item ")[1][0])
        seen.append(item)
        hit = {
            "always": True,
            "half": item % 2,
            "item": item == 3,
            "item_once": item == 3 and seen.count(3) == 1,
            "completions": request.path == "/v1/completions",
        }.get(serve, set(serve[4:].split(",")) <= request.body.keys())
        if hit:
            return Raw(case["body"], case["status"], case["headers"])
        return Raw(study["other"]) if "other" in study else "yes"

    with Loopback(decide) as server:
        ask = {"ask": "subject", "text": "Item {{ item.n }}?", "choice": ["yes", "no"], "show": "words"}
        written = sketch(
            [ask | study["ask"]],
            {"subject": {"model": "subject", **study["seat"]}},
            models=served(server, **{"spec": study["spec"]} | study["model"] | settings),
            items=[{"id": f"q{n}", "n": n} for n in range(8)],
            factors=study.get("factors", {}) if factors is None else factors,
        )
        found = SimpleNamespace(error=None, requests=server.requests)
        try:
            run(written, "run", **options or {})
        except (aschlab.InputError, aschlab.Stopped) as error:
            found.error = error
    with suppress(aschlab.InputError):
        found.run = result = aschlab.open_run("run")
        found.statuses = result.trials["status"].value_counts().to_dict()
        found.methods = methods(result.results, result.findings)
        found.warnings = " ".join(result.results.provenance["warnings"])
    return found


@pytest.mark.parametrize(
    ("name", "kind", "words", "silent"),
    [
        ("gemini-temperature-ignored", aschlab.InputError, "varies `temperature`", True),
        ("anthropic-extra-ignored", aschlab.InputError, "varies `reasoning_effort`", True),
        ("openai-responses-only", aschlab.InputError, "langchain:openai:m", False),
        ("lmstudio-no-v1", aschlab.InputError, "lack /v1", False),
        ("anthropic-temperature-and-top-p", aschlab.InputError, "rejected `top_p`", False),
        ("openai-credit", aschlab.Stopped, "quota", False),
    ],
)
def test_a_reply_that_ends_the_command_says_why(name, kind, words, silent):
    found = meet(name)
    assert isinstance(found.error, kind) and words in str(found.error)
    assert len(found.requests) <= (0 if silent else 8)


@pytest.mark.parametrize(
    ("name", "invalid", "warned"),
    [
        ("openrouter-402-in-flight", 0, ""),
        ("gemini-minute-retrydelay-only", 0, ""),
        ("gemini-minute", 0, ""),
        ("gemini-seed", 0, ""),
        ("azure-completions", 0, "one user message"),
        ("together-logprobs-object", 0, ""),
        ("openai-five-stops", 0, ""),
        ("openai-temperature", 0, "`temperature`"),
        ("mistral-422", 0, "`temperature`"),
        ("openai-max-tokens", 0, ""),
        ("openai-safety-block", 4, ""),
        ("azure-filter", 4, ""),
    ],
)
def test_the_run_goes_on(name, invalid, warned):
    found = meet(name)
    assert (found.error, found.statuses["done"]) == (None, 8 - invalid)
    assert list(found.run.answers["status"]).count("refused") == invalid
    assert warned in found.warnings


@pytest.mark.parametrize("name", ["groq-413-tpm", "vllm-negative-max-tokens"])
def test_an_overflow_in_other_words_ends_its_own_trial(name):
    found = meet(name, max_tokens=50)
    assert (found.error, found.statuses) == (None, {"done": 7, "invalid": 1})
    assert "does not fit" in found.run.trials["error"][3]
    assert all(request.body["max_tokens"] == 50 for request in found.requests)


def test_a_prompt_that_gets_no_choices_ends_its_trial_and_its_tries_are_counted():
    found = meet("one-prompt-no-choices", options={"max_calls": 12})
    probes = sum(request.is_probe for request in found.requests)  # one, unless other calls show the same
    assert (found.error, found.statuses) == (None, {"done": 7, "invalid": 1})
    assert len(found.requests) == 10 + 2 * probes
    assert list(found.run.calls["cost"][found.run.calls["finish"] == "empty"]) == [0.0001] * (3 + probes)


@pytest.mark.parametrize(
    ("name", "settings", "ignored"),
    [
        ("gemini-temperature-ignored", {"temperature": 0.3}, "temperature"),
        (
            "gemini-temperature-ignored",
            {"temperature": 0.3, "spec": "deepseek:deepseek-v4-pro"},
            "temperature",
        ),
        ("openrouter-parameters-ignored", {"temperature": 0.3}, "temperature"),
        ("ollama-extra-ignored", {}, "top_k"),
    ],
)
def test_an_ignored_setting_that_is_no_factor_is_warned_of_and_not_claimed(name, settings, ignored):
    found = meet(name, {}, **settings)
    assert f"`{ignored}`" in found.warnings
    assert ignored not in found.methods


def test_deepseek_takes_a_temperature_once_its_thinking_is_off():
    found = meet("gemini-temperature-ignored", spec="deepseek:deepseek-v4-pro", thinking=False)
    sent = {(one.body["temperature"], one.body["thinking"]["type"]) for one in found.requests}
    assert sent == {(0, "disabled"), (1.5, "disabled")}


def test_openrouter_is_held_to_a_factor_and_never_compresses():
    found = meet("openrouter-parameters-ignored")
    for request in found.requests:
        assert request.body["provider"] == {"require_parameters": True}
        assert request.body["plugins"] == [{"id": "context-compression", "enabled": False}]
        assert "seed" not in request.body
    assert "temperature 0.0 or 1.5" in found.methods


def test_openrouters_provider_and_stated_cost_are_recorded():
    found = meet("openrouter-provider-and-cost")
    assert found.run.calls["cost"].sum() == pytest.approx(4 * 0.00014 + 4 * 0.0007)
    for text in (found.warnings, found.methods):
        assert "via Groq" in text and "via DeepInfra" in text


@pytest.mark.parametrize(("name", "cost"), [("openai-priority-tier", 0.035), ("openai-cache-write", 0.0625)])
def test_tiers_and_cache_writes_change_the_cost(name, cost):
    assert list(meet(name).run.calls["cost"]) == pytest.approx([cost] * 8)


@pytest.mark.parametrize(
    ("name", "status"), [("cut", "truncated"), ("filter", "refused"), ("refusal", "refused")]
)
def test_an_unfinished_reply_of_the_responses_api_is_not_valid(name, status):
    with Loopback(lambda request: Raw(CASES[f"langchain-responses-{name}"]["body"]), any_path=True) as server:
        study = sketch([{"ask": "subject", "text": "How many?", "number": {"min": 0}}])
        result = run(study, "run", chat(server, "gpt-5.6-sol"))
    assert set(result.answers["status"]) == {status}


def test_a_temperature_that_langchain_drops_is_refused_as_a_factor_and_else_not_recorded():
    def study(temperature, **more):
        return sketch(
            [{"ask": "subject"}], models={"subject": {"spec": "random", "temperature": temperature}}, **more
        )

    with Loopback(
        lambda request: Raw(CASES["langchain-responses-temperature"]["body"]), any_path=True
    ) as server:
        with pytest.raises(aschlab.InputError, match="varies `temperature`"):
            run(study("{{ heat }}", factors={"heat": [0, 1.5]}), "varied", chat(server, "gpt-5.6-sol"))
        assert not server.requests
        result = run(study(0.5), "run", chat(server, "gpt-5.6-sol"))
    assert "temperature" not in result.calls["request"][0]
    assert "`temperature`" in result.results.provenance["warnings"][0]
