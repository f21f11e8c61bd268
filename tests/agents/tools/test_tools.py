"""A seat's Python and LangChain tools, and actions as functions, over HTTP."""

import json
import sqlite3
import threading

import pytest
from langchain_core.tools import tool

import aschlab
from aschlab.core.errors import InputError, Stopped, StudyError
from aschlab.replication.replay import Replay
from tests.agents.tools.calling import calling, calls, results
from tests.loopback import Fail, Loopback, Raw
from tests.sketches import heard, play, run, served, sketch

SOURCE = '''
from pathlib import Path

def add(a: int, b: int) -> int:
    """Add two numbers."""
    with Path(LOG).open("a") as log:
        log.write("x")
    return a + b
'''
ASK = {"ask": "subject", "text": "What is 2 + 3?", "save": "said"}


def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


def study(server, tools=(add,), ask=ASK, model=(), **seat):
    seats = {"subject": {"model": "subject", "tools": list(tools), **seat}, "other": {"script": "Hi"}}
    return sketch([ask], seats, models=served(server, **dict(model)))


def said(state):
    return state["values"]["said"]["subject"]


def on_file(server, folder):
    """A study whose tool notes each time that it runs."""
    (folder / "sums.py").write_text(f"LOG = {str(folder / 'ran')!r}\n{SOURCE}")
    (folder / "ran").touch()
    (folder / "study.yaml").write_text(json.dumps(study(server, ["sums:add"])))
    return aschlab.load(folder / "study.yaml")


def test_a_call_is_private_and_its_signature_goes_back():
    signed = {"extra_content": {"google": {"thought_signature": "c2ln"}}}
    with Loopback(calling(("add", {"a": 2, "b": 3}), **signed)) as server:
        state = play(study(server))
    first, second = server.requests
    assert first.body["tools"][0]["function"]["description"] == "Add two numbers."
    assert second.messages[1]["tool_calls"][0]["extra_content"] == signed["extra_content"]
    assert second.messages[2] == {"role": "tool", "tool_call_id": "c0", "content": "5"}
    assert heard(state, "other") == ["5"]


@pytest.mark.slow
def test_a_tool_runs_once_through_check_a_stop_a_resume_and_a_replay(tmp_path):
    with Loopback(calling(("add", {"a": 2, "b": 3}))) as server:
        loaded = on_file(server, tmp_path)
        assert loaded.check().runs_code == ["sums:add"]
        assert (tmp_path / "ran").read_text() == ""
        with pytest.raises(Stopped):
            loaded.run(tmp_path / "run", max_calls=1, report=False)
        done = loaded.run(tmp_path / "run", report=False)
    assert Replay(tmp_path / "run").first_difference() is None
    assert (tmp_path / "ran").read_text() == "x"
    assert len(server.requests) == 2
    [row] = done.tool_calls.to_dict("records")
    assert (row["seat"], row["tool"], json.loads(row["arguments"]), row["result"]) == (
        "subject",
        "add",
        {"a": 2, "b": 3},
        "5",
    )
    assert done.calls["reply"].tolist() == ['add({"a": 2, "b": 3})', "5"]


@pytest.mark.slow
def test_a_call_that_a_kill_cut_short_is_not_run_again(tmp_path):
    with Loopback(calling(("add", {"a": 2, "b": 3}))) as server:
        loaded = on_file(server, tmp_path)
        with pytest.raises(Stopped):
            loaded.run(tmp_path / "run", max_calls=1, report=False)
        with sqlite3.connect(next((tmp_path / "run").glob("journal*"))) as journal:
            journal.execute("DELETE FROM calls WHERE kind = 'tool'")
        done = loaded.run(tmp_path / "run", report=False)
    assert (tmp_path / "ran").read_text() == "x"
    assert "interrupted" in done.tool_calls["error"][0]


def test_bad_arguments_errors_and_hangs_go_back_to_the_model():
    release = threading.Event()

    @tool
    def fail() -> str:
        """Fail."""
        raise KeyError("no such row")

    def hang() -> bool:
        """Wait."""
        return release.wait()

    def leave() -> None:
        """Exit."""
        raise SystemExit(1)

    made = [("add", {"a": "two"}), ("add", "{a: 2"), ("sum", {}), ("fail", {}), ("hang", ""), ("leave", {})]
    with Loopback(calling(*made)) as server:
        play(study(server, [add, fail, hang, leave], tool_timeout=0.5))
    release.set()
    words = [
        "b: Field required",
        "one JSON object",
        "add, fail, hang",
        "no such row",
        "0.5 seconds",
        "SystemExit",
    ]
    for result, expected in zip(results(server.requests[1]), words, strict=True):
        assert result.startswith("Error: ") and expected in result
    assert server.requests[1].messages[1]["tool_calls"][1]["function"]["arguments"] == "{}"


def test_a_result_is_text_and_never_a_template():
    async def fetch() -> str:
        """Fetch the page."""
        return "{{ 7 * 7 }} {% if"

    with Loopback(calling(("fetch", {}))) as server:
        assert said(play(study(server, [fetch]))) == "{{ 7 * 7 }} {% if"


def test_a_model_that_never_stops_calling_is_held_to_the_limit():
    with Loopback(lambda request: calls(*[("add", {"a": 1, "b": 1})] * 2)) as server:
        state = play(study(server, tool_calls=3))
    assert [one.body.get("tool_choice") for one in server.requests] == [None, None, "none", "none"]
    assert [one[:1] for one in results(server.requests[-1])] == ["2", "2", "2", "E"]
    assert state["cause"] == "unreadable"


def test_no_calls_means_that_no_tool_is_offered():
    with Loopback() as server:
        play(study(server, tool_calls="{{ 0 }}"))
    assert "tools" not in server.requests[0].body


def test_options_are_scored_after_the_tools_results():
    def decide(request):
        if request.body.get("logprobs"):
            return {"yes": 0.9, "no": 0.1} if request.is_probe else {"5": 0.8, "6": 0.2}
        return "6" if results(request) else calls(("add", {"a": 2, "b": 3}))

    with Loopback(decide) as server:
        state = play(study(server, ask=ASK | {"scale": [5, 6], "read": "logprobs"}))
    assert state["answers"][0]["probabilities"] == pytest.approx([0.8, 0.2])
    assert [one["role"] for one in server.requests[-1].messages] == ["user", "assistant", "tool", "user"]


def test_an_agent_calls_tools_for_its_answer_and_not_for_its_notes():
    with Loopback(
        lambda one: calling(("add", {"a": 2, "b": 3}))(one) if "tools" in one.body else "Hm."
    ) as server:
        state = play(study(server, modules=["analysis", "response"]))
    assert ["tools" in one.body for one in server.requests] == [False, True, True]
    assert said(state) == "5"


OFFER = ASK | {
    "read": "tools",
    "actions": {"pass": {}, "offer": {"fields": {"price": {"number": {"max": 9}}}}},
}


@pytest.mark.parametrize(
    "first",
    [[("offer", {"price": 50})], [("offer", "{price")], [("offer", {"price": 1}), ("offer", {"price": 2})]],
)
def test_an_action_is_one_legal_function_call(first):
    with Loopback(
        lambda one: (
            "NO_ANSWER"
            if "tools" not in one.body
            else calls(*[("offer", {"price": 5})] if one.number else first)
        )
    ) as server:
        seats = {"subject": {"model": "subject"}}
        state = play(sketch([OFFER], seats, models=served(server)))
    assert said(state) == {"action": "offer", "price": 5}
    assert [(one["status"], one["read"]) for one in state["answers"]] == [
        ("unreadable", "tools"),
        ("valid", "tools"),
    ]
    assert {one["function"]["name"] for one in server.requests[0].body["tools"]} == {"pass", "offer"}


def test_an_action_that_comes_with_a_tool_call_waits_for_its_result():
    def decide(request):
        return (
            calls(("offer", {"price": 5}))
            if results(request)
            else calls(("add", {"a": 2, "b": 3}), ("offer", {"price": 1}))
        )

    with Loopback(decide) as server:
        assert said(play(study(server, ask=OFFER))) == {"action": "offer", "price": 5}
    assert "not taken" in results(server.requests[1])[1]


class Anthropic(Loopback):
    def _respond(self, request):
        return self.decide(request)


@pytest.mark.parametrize("spec", ["anthropic:claude-opus-5-5", "langchain:anthropic:claude-opus-5-5"])
def test_anthropic_gets_its_signed_thinking_back_and_all_results_in_one_message(spec, monkeypatch):
    uses = [
        {"type": "tool_use", "id": f"t{n}", "name": "add", "input": {"a": n, "b": b}}
        for n, b in enumerate([3, "x"])
    ]
    content = [{"type": "thinking", "thinking": "", "signature": "c2ln"}, *uses]

    def decide(request):
        blocks, reason = (
            ([{"type": "text", "text": "3"}], "end_turn") if request.number else (content, "tool_use")
        )
        usage = {"input_tokens": 50, "output_tokens": 9}
        return Raw(
            {
                "id": "m",
                "type": "message",
                "role": "assistant",
                "model": "m",
                "content": blocks,
                "stop_reason": reason,
                "usage": usage,
            }
        )

    monkeypatch.setenv("OWN_KEY", "none")
    with Anthropic(decide) as server:
        assert said(play(study(server, model={"spec": spec, "api_key_env": "OWN_KEY"}))) == "3"
    assert server.requests[0].body["tools"][0]["input_schema"]["required"] == ["a", "b"]
    _, assistant, user = server.requests[1].messages
    assert assistant["content"] == content
    assert [(one["tool_use_id"], one["is_error"]) for one in user["content"]] == [("t0", False), ("t1", True)]


def test_tools_with_reasoning_go_through_the_responses_api(tmp_path):
    output = [
        {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "c2ln"},
        {"type": "function_call", "call_id": "c0", "name": "add", "arguments": '{"a": 2, "b": 3}'},
    ]

    def decide(request):
        if request.path != "/v1/responses":
            return Fail(
                400,
                "Function tools with reasoning_effort are not supported for gpt-5.4 in "
                "/v1/chat/completions. Please use /v1/responses instead.",
            )
        last = request.body["input"][-1]
        done = [{"type": "message", "content": [{"type": "output_text", "text": last.get("output")}]}]
        usage = {
            "input_tokens": 50,
            "output_tokens": 30,
            "total_tokens": 80,
            "input_tokens_details": {"cached_tokens": 7},
        }
        return Raw(
            {
                "status": "completed",
                "error": None,
                "output": done if "output" in last else output,
                "usage": usage,
            }
        )

    with Loopback(decide, any_path=True) as server:
        done = run(study(server, model={"extra": {"reasoning_effort": "low"}, "max_tokens": 99}), tmp_path)
    body = server.requests[-1].body
    assert body["input"][1:] == [*output, {"type": "function_call_output", "call_id": "c0", "output": "5"}]
    assert (body["reasoning"], body["max_output_tokens"], body["store"]) == ({"effort": "low"}, 99, False)
    assert body["tools"][0]["name"] == "add" and "seed" not in body
    assert done.answers["value"].tolist() == ["5"]
    assert (
        done.calls[["input_tokens", "output_tokens", "cached_tokens"]].to_numpy().tolist()
        == [[50, 30, 7]] * 2
    )


def test_a_model_that_takes_no_tools_stops_the_run():
    with (
        Loopback(lambda _: Fail(400, "gemma3 does not support tools")) as server,
        pytest.raises(InputError, match="cannot call"),
    ):
        play(study(server))


def test_functions_under_extra_point_to_the_seats_tools():
    model = {"spec": "openai:test", "extra": {"tools": [{"type": "function", "function": {"name": "add"}}]}}
    with pytest.raises(StudyError, match="seat's `tools`"):
        aschlab.load(sketch([ASK], models={"subject": model}))


@pytest.mark.parametrize(
    ("seat", "message"),
    [
        ({"model": "subject", "tools": ["nowhere:add"]}, "no module 'nowhere'"),
        ({"model": "subject", "tools": [add, add]}, "two tools named add"),
        ({"model": "subject", "tools": ["aschlab.core.errors:dotted"]}, "needs a docstring"),
        ({"model": "subject", "tools": [{"mcp": {}}]}, "either `command` or `url`"),
        ({"script": "Hi", "tools": [add]}, "for a seat with a `model`"),
    ],
)
def test_check_finds_mistakes_in_tools(seat, message):
    with pytest.raises(InputError, match=message):
        aschlab.load(sketch([ASK], {"subject": seat})).check()
