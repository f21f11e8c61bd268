import pytest

from aschlab.core.errors import InputError, Stopped
from aschlab.models.gateway.budget import Budget
from aschlab.models.providers.prices import cost, price_of
from aschlab.models.spec import ModelSpec
from tests.loopback import HANG, Fail, Loopback, Say
from tests.models.bench import Bench, served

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


@pytest.mark.parametrize(("max_tokens", "calls"), [(10, 10), (20, 9), (None, 10)])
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
