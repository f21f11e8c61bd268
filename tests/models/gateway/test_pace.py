"""The waits are checked on a clock that only the waiting moves."""

import asyncio
from types import SimpleNamespace

import pytest

from aschlab.core.errors import Stopped
from aschlab.models.backend import Allowance
from aschlab.models.gateway import pace
from aschlab.models.gateway.pace import Pace
from aschlab.models.providers import rate_headers
from aschlab.models.providers.rate_headers import allowances_in
from tests.loopback import Fail, Loopback, Raw
from tests.models.bench import Bench, served


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0)

    async def wait_for(waiting, seconds):
        waiting.close()
        clock.now += seconds

    monkeypatch.setattr(pace, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(rate_headers, "time", SimpleNamespace(time=lambda: 2e9))
    monkeypatch.setattr(pace, "asyncio", SimpleNamespace(wait_for=wait_for, Lock=asyncio.Lock))
    return clock


def arrivals(clock, decide, count, **settings):
    times = []
    with Loopback(lambda request: times.append(clock.now) or decide(request)) as server:
        Bench().trials(served(server, concurrency=1, **settings), count)
    return times


@pytest.mark.parametrize("limit", [{"rpm": 30}, {"tpm": 3000, "max_tokens": 98}])
def test_calls_are_spread_over_the_minute(clock, limit):
    assert arrivals(clock, lambda request: "ok", 3, **limit) == pytest.approx([0, 2, 4])


@pytest.mark.parametrize("unit", ["requests", "tokens"])
def test_nothing_is_sent_while_nothing_remains(clock, unit):
    headers = {f"x-ratelimit-remaining-{unit}": "0", f"x-ratelimit-reset-{unit}": "4s"}
    spent = Raw({"choices": [{"message": {"content": "ok"}}]}, headers=headers)
    assert arrivals(clock, lambda request: "ok" if request.number else spent, 3) == [0, 4, 4]


def test_one_calls_retry_after_holds_the_others(clock):
    crowded = Fail(429, headers={"Retry-After": "0.25"})
    assert arrivals(clock, lambda request: "ok" if request.number else crowded, 3) == [0, 0.25, 0.25, 0.25]


def test_calls_in_flight_count_against_what_remains_and_a_days_limit_stops_the_run(clock):
    async def go():
        limits, stopping = Pace("m"), asyncio.Event()
        _, second = [await limits.wait(1, 120, stopping) for _ in range(2)]
        limits.hear({"requests": Allowance(2, 9)}, second)  # it may have overtaken the first
        await limits.wait(1, 120, stopping)
        assert clock.now == 0
        limits.hear({"requests": Allowance(0, 80_000)}, await limits.wait(1, 120, stopping))
        assert clock.now == 9
        with pytest.raises(Stopped, match="80000 seconds"):
            await limits.wait(1, 120, stopping)

    asyncio.run(go())


@pytest.mark.parametrize(
    ("form", "reset", "seconds"),
    [
        ("x-ratelimit-{}-tokens", "6m0.5s", 360.5),
        ("x-ratelimit-{}-requests", "12ms", 0.012),
        ("anthropic-ratelimit-input-tokens-{}", "2033-05-18T03:33:27Z", 7),
        ("X-RateLimit-{}", "2000000003000", 3),
    ],
)
def test_each_services_reset_is_read(clock, form, reset, seconds):
    [found] = allowances_in({form.format("remaining"): "5", form.format("reset"): reset}).values()
    assert found == pytest.approx((5, seconds, 0))
