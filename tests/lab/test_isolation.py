"""One trial, invocation or caller cannot disturb another."""

import asyncio
import threading

import pytest

import aschlab
from tests.loopback import Fail, Loopback
from tests.sketches import run, served, sketch

ASK = {"ask": "subject", "text": "Tea?", "choice": ["yes", "no"], "save": "answer"}


@pytest.mark.parametrize(
    "reply",
    [
        "Hmm, my first token matters to me.",
        "The model gave no probability for some option. `read: text` needs none.",
    ],
)
def test_no_reply_can_pass_for_a_model_that_cannot_be_scored(tmp_path, reply):
    with Loopback(lambda _: reply) as server:
        result = run(sketch([ASK], models=served(server), repetitions=8), tmp_path)
    assert list(result.trials["status"]) == ["invalid"] * 8


@pytest.mark.parametrize(
    "failure", [Fail(404, "The model does not exist.", code="model_not_found"), Fail(401)]
)
@pytest.mark.parametrize("model", ["openai:mistyped", "openai:test"])
def test_a_failing_invocation_leaves_the_others_on_its_loop_running(failure, model):
    failed = threading.Event()

    def decide(request):
        if "bad" in request.text:
            return failure
        failed.wait(30)
        return "Hmm." if len(request.messages) == 1 else "yes"  # a second call must start after the failure

    async def both(graph):
        good = asyncio.create_task(graph.ainvoke({"item": "good"}))
        while not server.requests:
            await asyncio.sleep(0.01)
        with pytest.raises(aschlab.InputError):
            await graph.ainvoke({"item": "bad", "model": model})
        failed.set()
        return await good, await graph.ainvoke({"item": "good"})

    with Loopback(decide) as server:
        study = sketch(
            [ASK | {"text": "{{ item.id }}?"}], models=served(server), items=[{"id": "good"}, {"id": "bad"}]
        )
        states = asyncio.run(both(aschlab.load(study).graph()))
    assert [state["values"]["answer"] for state in states] == [{"subject": "yes"}] * 2


def emptied(value):
    if isinstance(value, dict | list):
        for inner in list(value.values() if isinstance(value, dict) else value):
            emptied(inner)
        value.clear()


@pytest.mark.parametrize("topology", ["ring", "broadcast", {"edges": [[1, 2], [2, 3]]}])
def test_changing_a_result_changes_no_later_trial(topology):
    study = sketch(
        [{"set": {"pool": "{{ data.words }}"}}, {"repeat": [[1]], "steps": [ASK | {"ask": "peer"}]}],
        {"peer": {"count": 3, "model": "subject", "modules": ["profile"]}},
        topology=topology,
        factors={"arm": {"one": {"tags": ["a"]}}},
        items=[{"id": "q", "tags": ["b"]}],
        data={"words": [["c"]]},
        values={"fixed": {"tags": ["d"]}},
    )
    graph = aschlab.load(study).graph()
    first = graph.invoke({})
    before = repr(first | {"invocation": ""})
    emptied(first)
    assert repr(graph.invoke({}) | {"invocation": ""}) == before
