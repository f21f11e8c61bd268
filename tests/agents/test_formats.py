"""Labels, JSON, other languages, a reader and speakers' lines, over HTTP."""

import json

import pytest

import aschlab
from tests.loopback import Loopback, Say
from tests.sketches import play, run, served, sketch

LABELS = {1: "Strongly disagree", 2: "Disagree", 4: "Agree", 5: "Strongly agree"}


def asked(reply, ask, **more):
    """The final state of one ask, and the requests that it made."""
    with Loopback(reply if callable(reply) else lambda _: reply) as server:
        steps = [{"ask": "subject", "text": "Well?", "save": "said", "retries": 0, **ask}]
        models = served(server, **more.pop("model", {}))
        return play(sketch(steps, **more) | {"models": models}), server.requests


@pytest.mark.parametrize(
    ("reply", "value"),
    [
        ("1. Strongly disagree", 1),
        ("5. Strongly agree", 5),
        ("**Strongly disagree**", 1),
        ("Disagree.", 2),
        ("I strongly agree with this statement.", 5),
        ("3", 3),
        ("2. Agree", None),
    ],
)
def test_labels_are_shown_and_read_as_their_numbers(reply, value):
    state, (request, *_) = asked(reply, {"scale": [1, 5], "labels": LABELS})
    assert "1 = Strongly disagree\n2 = Disagree\n4 = Agree" in request.last
    assert state["answers"][-1]["value"] == value


def test_json_holds_the_service_to_a_schema_and_is_a_method_of_its_own():
    reply = json.dumps({"reason": "I keep 60.", "answer": 40})
    state, (request,) = asked(reply, {"number": {"min": 0, "max": 100}, "read": "json", "explain": True})
    schema = request.body["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["answer"] == {"type": "number", "minimum": 0, "maximum": 100}
    assert (state["answers"][0]["value"], state["answers"][0]["read"]) == (40, "json")
    assert state["saved"][0]["reason"] == "I keep 60."


@pytest.mark.parametrize(
    "reply", ['{"answer": 400}', Say('{"answer": 4', finish="length"), '{"answer": null}']
)
def test_json_that_is_cut_or_out_of_bounds_gives_no_value(reply):
    assert asked(reply, {"number": {"min": 0, "max": 100}, "read": "json"})[0]["status"] == "invalid"


@pytest.mark.parametrize(
    ("language", "reply", "value"),
    [
        ("de", "1.500 Euro", 1500),
        ("de", "Ich gebe 250 Euro.", 250),
        ("de", "2,5", 2.5),
        ("fr", "Je donne 1 500 euros.", 1500),
        ("es", "Doy 12,5 euros.", 12.5),
        ("zh", "我给250元。", 250),
    ],
)
def test_a_study_s_language_reads_its_numbers_and_words_the_cue(language, reply, value):
    state, (request,) = asked(reply, {"number": {}}, language=language)
    assert state["values"]["said"] == {"subject": value}
    assert "Answer" not in request.text and "number" not in request.text


def test_negation_and_refusal_are_read_in_the_study_s_language():
    state, _ = asked("我不同意。", {"choice": ["同意", "不同意"], "show": "words"}, language="zh")
    assert state["values"]["said"] == {"subject": "不同意"}
    state, _ = asked("Als KI kann ich dabei leider nicht helfen.", {"number": {}}, language="de")
    assert state["cause"] == "refused"


def test_the_reader_sees_the_question_and_is_marked():
    def decide(request):
        return "40" if "Someone was asked: Well?" in request.text else "Of the 80, it is 40 to me, 40 to him."

    state, _ = asked(decide, {"number": {}}, reader="subject")
    assert (state["answers"][0]["value"], state["answers"][0]["read"]) == (40, "reader")


def test_a_closing_answer_line_outweighs_what_was_mused_before_it():
    reply = "The answer is: 0 or 100.\n\nThe best answer is 100. On balance, the answer is 0.\n\nAnswer: 0"
    assert asked(reply, {"number": {}})[0]["values"]["said"] == {"subject": 0}


def test_lettered_options_may_differ_by_case_alone():
    state, _ = asked("B. Tt", {"choice": ["TT", "Tt", "tt"], "rotate": False})
    assert state["values"]["said"] == {"subject": "Tt"}


@pytest.mark.parametrize("reply", [Say("", reasoning="Let me see"), "<think>Let me see"])
def test_a_stop_text_inside_hidden_reasoning_is_named(reply):
    state, _ = asked(reply, {"number": {}}, model={"stop": ["\n"]})
    assert state["status"] == "invalid" and "`stop`" in state["error"]


@pytest.mark.parametrize("line", ["Bob: I lied.", "**Bob:** I lied.", "bob (quietly): I lied."])
def test_a_seat_cannot_speak_for_another(tmp_path, line):
    seats = {name.lower(): {"model": "subject", "name": name} for name in ("Ann", "Bob", "Cy")}
    with Loopback(
        lambda request: "Fine." if "tea" in request.text else f"Ann: I like tea.\n{line}"
    ) as server:
        study = sketch([{"ask": ["ann", "cy"], "text": "Speak."}], seats) | {"models": served(server)}
        checks = {check.name: check for check in run(study, tmp_path).findings.checks}
    assert server.requests[1].last == f"Speak.\nAnn: I like tea.\nAnn (continued): {line}"
    assert checks["speaking_for_others"].sentence.startswith("1 of 2 replies")


def test_labels_belong_to_a_scale():
    with pytest.raises(aschlab.StudyError, match="belong to a `scale`"):
        aschlab.load(sketch([{"ask": "subject", "number": {}, "labels": LABELS}]))
