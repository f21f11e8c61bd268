import runpy
import sys
from pathlib import Path

import pytest

from tests.loopback import Loopback

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def printed_by(tmp_path, monkeypatch, capsys):
    def run(name, *arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out

    return run


@pytest.fixture
def server(monkeypatch):
    with Loopback() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "none")
        yield server


def test_a_function_in_a_seat_answers_tit_for_tat(printed_by, server):
    server.decide = lambda request: "share" if "a friend" in request.text else "keep"
    friend, stranger = [
        row.split() for row in printed_by("study_from_dict.py", "openai:test").splitlines()[1:]
    ]
    assert (friend[2], float(friend[4]), stranger[2], float(stranger[4])) == ("friend", 1, "stranger", 0)
    last = next(
        one.text for one in server.requests if "stranger" in one.text and one.text.count("Do you") == 3
    )
    assert last.index("Participant 2: share") < last.index("Participant 2: keep")


def test_a_langchain_model_is_the_subject(printed_by, server):
    server.decide = lambda request: "Mumble."
    assert printed_by("langchain_model.py", "mine").count("invalid") == 10
    subjects = [one.body for one in server.requests if not one.text.startswith("Someone was asked")]
    assert {(body["model"], body["temperature"]) for body in subjects} == {("mine", 0.7)}


def test_a_graph_is_streamed_forked_and_nested(printed_by):
    lines = printed_by("graph_in_graph.py", "random").splitlines()
    assert lines[1].startswith("1 tell everyone ['Question: ")
    assert lines[-2].startswith("With the whisper: {'wrong': ")
    assert lines[-1].startswith("Chance of a wrong answer: 0.")


def test_a_custom_modules_note_reaches_the_later_modules(printed_by, server):
    server.decide = lambda request: "Ana exaggerates." if "may be wrong" in request.last else "Answer: train"
    assert printed_by("custom_module.py", "openai:test") == "Doubt: Ana exaggerates.\nAnswer: train\n"
    assert "Ana exaggerates." in server.requests[-1].text


def test_an_autogen_agent_goes_through_the_herd_study(printed_by, server):
    def follow(request):
        """It says the option that it has read most often."""
        options = request.text.partition("Options: ")[2].partition("\n")[0].split(", ")
        return max(options, key=request.text.count)

    server.decide = follow
    rows = {
        row.split()[0]: row.split()[1:] for row in printed_by("autogen_in_herd.py", "openai:x").splitlines()
    }
    assert [float(figure) for figure in rows["49W"]] == [4, 1]
    assert all(one.text.startswith("You check facts") for one in server.requests)
