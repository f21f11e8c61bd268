"""Prompt caching, against a server that bills by the services' published rules."""

import pytest

from benchmarks.bill import MODELS, billed, choices
from tests.batch_server import BatchServer
from tests.loopback import Fail, Loopback
from tests.sketches import run, served

pytestmark = pytest.mark.slow

CLAUDE = MODELS[0]


@pytest.mark.parametrize("spec", [*MODELS, f"langchain:{CLAUDE}"])
@pytest.mark.parametrize(("study", "most"), [(choices(120, 0, items=2), 0.2), (choices(1, 30, items=2), 0.4)])
def test_a_conversation_reads_what_it_wrote_and_the_forecast_knows(study, most, spec):
    server, calls, forecast = billed(study, spec)
    assert server.share < most
    assert not server.unread
    assert calls["cost"].sum() == pytest.approx(server.share * server.tokens.total() / 1e6)
    assert forecast.cost / forecast.uncached_cost == pytest.approx(server.share, abs=0.06)


@pytest.mark.parametrize("spec", MODELS)
def test_one_call_writes_a_shared_profile_before_the_others_go(spec):
    server, _, _ = billed(choices(120, 0, 1, 20), spec)
    assert server.share < (1.25 + 19 * 0.1) / 20 + 0.03


def passage_first(**more):
    """Each item has its own long text, which a short question follows."""
    study = choices(1, 120, 1, 6) | {"factors": {"arm": ["one", "two", "three"]}} | more
    ask = study["steps"][0]["steps"][0]
    study["steps"] = [{"tell": ask["text"].replace("{{ round }}", "1")}, ask | {"text": "{{ arm }}?"}]
    return study


def test_a_text_that_an_items_conditions_share_is_written_once():
    server, _, _ = billed(passage_first(), CLAUDE)
    assert server.share == pytest.approx((1.25 + 2 * 0.1) / 3, abs=0.03)


def forgetful():
    study = choices(1, 70, 6, 2)
    study["seats"]["subject"]["view"] = {"last": 0}
    return study


@pytest.mark.parametrize("spec", MODELS[:2])
@pytest.mark.parametrize(
    "study", [choices(1, 120, 1, 6), choices(120, 0, 1, 1), passage_first(between=["arm"]), forgetful()]
)
def test_nothing_is_written_that_nothing_will_read(study, spec):
    server, _, _ = billed(study, spec)
    assert server.share == 1


def test_markers_leave_the_text_and_its_record_as_they_are():
    study = choices(120, 30, 3, 1)
    study["steps"][0]["steps"][0]["text"] += "\n"
    marked, calls, _ = billed(study, MODELS[1])
    assert marked.tokens["read"] and not marked.unread
    for body, request in zip(marked.bodies, calls["request"], strict=True):
        contents = [message["content"] for message in body["messages"]]
        texts = [one if isinstance(one, str) else "".join(part["text"] for part in one) for one in contents]
        assert texts == [message["content"] for message in request["messages"]]


def test_an_agents_modules_share_their_past():
    study = choices(1, 70, 3, 1)
    study["seats"]["subject"]["modules"] = ["profile", "analysis", "planning", "action"]
    server, _, _ = billed(study, CLAUDE)
    assert server.share < 0.6  # each task repeats the long ask


def test_caching_can_be_turned_off():
    with Loopback(lambda request: "A") as server:
        models = served(server, spec=CLAUDE, extra={"cache_control": None})
        run(choices(120, 0, 2, 2) | {"models": models}, "run")
    assert "cache_control" not in str([request.body for request in server.requests])


def test_a_proxy_that_refuses_markers_gets_none():
    def decide(request):
        return (
            Fail(400, "Unknown field prompt_cache_options.") if "prompt_cache" in str(request.body) else "A"
        )

    with Loopback(decide) as server:
        result = run(choices(120, 0, 2, 3) | {"models": served(server, spec=MODELS[1])}, "run")
    assert set(result.trials["status"]) == {"done"}


def test_a_batch_marks_only_what_its_own_lines_share():
    with BatchServer(lambda request: "A") as server:
        run(choices(120, 30, 2, 4) | {"models": served(server, spec=CLAUDE)}, "run", batch=True)
    for line in (line for batch in server.batches for line in batch.lines):
        assert "cache_control" in line["body"]["system"][0]
        assert "cache_control" not in str(line["body"]["messages"])
