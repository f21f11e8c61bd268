import pytest

import aschlab
from aschlab.core.errors import InputError, Stopped
from aschlab.models.gateway.budget import Budget
from aschlab.models.providers.prices import cost, price_of
from aschlab.models.spec import ModelSpec, Price
from tests.loopback import DROP, HANG, Fail, Loopback, Raw, Say
from tests.models.bench import HELLO, Bench, served
from tests.sketches import run, sketch

pytestmark = pytest.mark.usefixtures("short_waits")

CENT_A_TOKEN_WRITTEN = {"input": 0, "output": 10_000}


def stops(results):
    return [result for result in results if isinstance(result, Stopped)]


def test_concurrent_calls_stop_exactly_at_max_calls_and_each_command_gets_its_own():
    bench = Bench()
    with Loopback(lambda request: Say("ok", delay=0.01)) as server:
        for made in (7, 14, 20):
            results = bench.trials(served(server), 20, budget=Budget(max_calls=7))
            assert len(server.requests) == len(bench.calls) == made
            assert len(stops(results)) == 20 - made
            assert all("--max-calls" in str(stop) for stop in stops(results))


def test_a_failed_attempt_uses_up_no_call():
    with Loopback(lambda request: Fail(500) if request.number < 5 else "ok") as server:
        assert not stops(Bench().trials(served(server), 5, budget=Budget(max_calls=5)))


@pytest.mark.parametrize(("max_tokens", "calls"), [(10, 10), (20, 9), (None, 8)])
def test_concurrent_calls_stay_within_max_cost(max_tokens, calls):
    bench = Bench()
    with Loopback(lambda request: Say("ok", usage=(5, 10), delay=0.005)) as server:
        model = served(server, price=CENT_A_TOKEN_WRITTEN, max_tokens=max_tokens)
        results = bench.trials(model, 30, budget=Budget(max_cost=1.05))
    assert len(server.requests) == calls  # ten cents each, and one that could cost twenty must fit
    assert bench.gateway.spent.cost == pytest.approx(calls / 10)
    assert "--max-cost" in str(stops(results)[0])


def test_a_budget_of_nothing_sends_nothing():
    with Loopback() as server, pytest.raises(Stopped):
        Bench().generate(served(server, price={"input": 1, "output": 1}), budget=Budget(max_cost=0))
    assert not server.requests


@pytest.mark.parametrize("usage", [None, (0, 0)])
def test_missing_usage_is_charged_at_its_ceiling_and_reported_as_unknown(usage):
    bench = Bench()
    with Loopback(lambda request: Say("ok", usage=usage)) as server:
        bench.trials(
            served(server, price=CENT_A_TOKEN_WRITTEN, max_tokens=10), 30, budget=Budget(max_cost=0.35)
        )
    assert [call.cost for call in bench.calls] == [None] * 3
    assert bench.gateway.spent.cost is None
    assert "does not count its tokens" in bench.warnings[0]


def test_calls_that_time_out_are_charged_as_they_may_be_billed():
    with Loopback(lambda request: HANG) as server, pytest.raises(Stopped, match="--max-cost"):
        model = served(server, price=CENT_A_TOKEN_WRITTEN, max_tokens=10, timeout=0.05)
        Bench().generate(model, budget=Budget(max_cost=0.25))
    assert len(server.requests) <= 2


def test_max_cost_with_an_unknown_price_is_refused_before_any_call():
    with Loopback() as server, pytest.raises(InputError, match=r"price: \{input"):
        Bench().generate(served(server, spec="openai:gpt-4o-mini"), budget=Budget(max_cost=1))
    assert not server.requests


def test_a_listed_price_holds_only_at_the_services_own_address(monkeypatch):
    mini = ModelSpec(spec="openai:gpt-4o-mini")
    assert cost(mini, 2_000_000, 1_000_000, 1_000_000) == pytest.approx(0.15 + 0.075 + 0.6)
    assert cost(mini, None, None) is None
    assert price_of(ModelSpec(spec="openai:unheard-of")) is None
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1/v1")
    assert price_of(mini) is None


@pytest.mark.parametrize("spec", ["random", "local:a/b", "hf:a/b", "ollama:llama3"])
def test_models_on_this_machine_are_free(spec):
    assert cost(ModelSpec(spec=spec), 1000, None) == 0


@pytest.mark.parametrize(
    ("counts", "tier", "dollars"),
    [
        ((10_000, 0, 0, (10_000, 0)), "", 0.025),
        ((300_000, 1000, 0, (0, 0)), "default", 1.218),  # a long prompt costs more
        ((100_000, 10_000, 50_000, (0, 0)), "flex", 0.115),
        ((100_000, 10_000, 50_000, (0, 0)), "batch", 0.115),
        ((1000, 1000, 0, (0, 0)), "unheard-of", None),
    ],
)
def test_listed_prices_follow_cache_writes_length_and_tier(counts, tier, dollars):
    assert price_of(ModelSpec(spec="openai:gpt-5.6-terra")).of(*counts, tier) == pytest.approx(dollars)


def test_flex_is_sent_is_waited_for_and_costs_half():
    bench = Bench()
    with Loopback(lambda request: Say("ok", usage=(5, 10))) as server:
        bench.generate(model := served(server, price=CENT_A_TOKEN_WRITTEN, service_tier="flex"))
    assert (server.requests[0].body["service_tier"], model.timeout, bench.calls[0].cost) == (
        "flex",
        900,
        0.05,
    )


def with_usage(**usage):
    choice = {"finish_reason": "stop", "message": {"content": "Yes."}}
    return lambda request: Raw(
        {"choices": [choice], "usage": {"prompt_tokens": 10_000, "completion_tokens": 0} | usage}
    )


def test_a_model_that_writes_as_much_as_it_may_stays_within_the_budget():
    bench = Bench()
    with Loopback(lambda request: Say("ok", usage=(5, request.body.get("max_tokens", 100_000)))) as server:
        bench.trials(served(server, price={"input": 1, "output": 10}), 40, budget=Budget(max_cost=3))
    assert {request.body["max_tokens"] for request in server.requests} == {16_384}
    assert 2.8 < bench.gateway.spent.cost <= 3


def test_a_reply_that_the_cap_cuts_is_paid_for_and_leaves_only_its_trial_unfinished():
    def decide(request):
        is_cut = "Case b" in request.text and "max_tokens" in request.body
        return Say("Well, I", finish="length", usage=(5, 99)) if is_cut else "Yes."

    with Loopback(decide) as server:
        model = {"spec": "openai:test", "base_url": server.url, "price": {"input": 1, "output": 10}}
        study = sketch([{"ask": "subject", "text": "Case {{ item.id }}"}], models={"subject": model})
        study["items"] = [{"id": name} for name in "abc"]
        with pytest.raises(Stopped, match="limit of 16,384 tokens that --max-cost set"):
            run(study, "run", max_cost=3)
        assert list(aschlab.open_run("run").trials["status"]) == ["done", "unfinished", "done"]
        result = run(study, "run")
    assert (list(result.answers["value"]), len(result.calls), len(server.requests)) == (["Yes."] * 3, 4, 4)


@pytest.mark.parametrize(
    "words", ["max_tokens is too large.", "This model's maximum context length is 8192."]
)
def test_a_cap_that_the_model_cannot_hold_is_lowered_once(words):
    bench = Bench()
    with Loopback(lambda request: Fail(400, words) if request.body["max_tokens"] > 5000 else "ok") as server:
        model = served(server, price={"input": 1, "output": 10})

        async def twice(caller):
            return [await caller.at(trial=trial).generate(model, HELLO) for trial in "ab"]

        bench.run(twice, budget=Budget(max_cost=3))
    assert [request.body["max_tokens"] for request in server.requests] == [16_384, 4096, 4096]


@pytest.mark.parametrize("max_tokens", [None, 50])
def test_a_model_that_takes_no_limit_is_refused_under_a_budget(max_tokens):
    def decide(request):
        return Fail(400, "Unknown field.", param="max_tokens") if "max_tokens" in request.body else "ok"

    with Loopback(decide) as server, pytest.raises(InputError, match="--max-cost needs a limit"):
        model = served(server, price={"input": 1, "output": 10}, max_tokens=max_tokens)
        Bench().generate(model, budget=Budget(max_cost=3))


@pytest.mark.parametrize("ending", [HANG, DROP, Fail(504), Raw(b'{"choices": [')])
def test_calls_that_get_no_reply_count_toward_max_calls(ending):
    with Loopback(lambda request: ending) as server:
        results = Bench().trials(served(server, timeout=0.2), 20, budget=Budget(max_calls=5))
    assert len(server.requests) <= 5
    assert "5 calls that got no reply" in str(results[0])


@pytest.mark.parametrize(
    ("usage", "dollars"),
    [
        ({"cost": 0.002, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.05}}, 0.052),
        ({"cost": 0, "cost_details": {"upstream_inference_cost": 0.05}}, 0.05),
        ({"cost": 0.05, "is_byok": False, "cost_details": {"upstream_inference_cost": 0.05}}, 0.05),
        ({"cost": 0, "is_byok": True}, None),
    ],
)
def test_the_charge_for_ones_own_key_is_added_to_the_routers_fee(usage, dollars):
    bench = Bench()
    with Loopback(with_usage(**usage)) as server:
        bench.generate(served(server, spec="openrouter:a/b"))
    assert bench.calls[0].cost == pytest.approx(dollars)


def test_a_service_that_charges_more_than_its_listed_price_stays_within_the_budget(monkeypatch):
    monkeypatch.setattr("aschlab.models.gateway.gateway.price_of", lambda model: Price(input=1, output=1))
    bench = Bench()
    with Loopback(with_usage(cost=0.05)) as server:
        bench.trials(served(server, max_tokens=9), 40, budget=Budget(max_cost=0.51))
    assert bench.gateway.spent.cost == pytest.approx(0.5)


@pytest.mark.parametrize(
    "usage",
    [
        {"cache_read_input_tokens": 9000, "prompt_tokens_details": {"cached_tokens": 0}},
        {"prompt_cache_hit_tokens": 9000},
        {"prompt_tokens": 1000, "cache_read_input_tokens": 9000},
    ],
)
def test_cache_reads_are_priced_as_such_under_any_of_their_names(usage):
    bench = Bench()
    with Loopback(with_usage(**usage)) as server:
        bench.generate(served(server, price={"input": 1, "output": 10, "cached": 0.1}))
    assert bench.calls[0].cost == pytest.approx(0.0019)
