"""A model reads the replies that the rules leave. The replies are model-written."""

import pytest

import aschlab
from aschlab.models.spec import ModelSpec
from tests.loopback import Loopback, Say
from tests.sketches import play, run, served, sketch

GIFT = {"ask": "subject", "text": "How much do you give?", "number": {"min": 0, "max": 100}, "save": "gift"}
PROSE = "Out of the $100, a fair split leaves $60 with me while $40 goes to my partner."


def is_reader(request):
    return request.text.startswith("Someone was asked")


def answered(reply, reader, ask=GIFT, seat=None, **settings):
    """Each attempt's status, value and way of reading, and the reader's requests."""
    with Loopback(lambda request: reader if is_reader(request) else reply) as server:
        seats = {"subject": {"model": "subject", **(seat or {})}}
        state = play(sketch([ask], seats, models=served(server, **settings)))
    attempts = [(one["status"], one["value"], one["read"]) for one in state["answers"]]
    return attempts, list(filter(is_reader, server.requests))


def test_the_seats_own_model_reads_prose_and_the_seat_is_not_asked_again():
    attempts, (request,) = answered(PROSE, "40", temperature=0.9, stop="]")
    assert attempts == [("valid", 40, "reader")]
    assert GIFT["text"] in request.text and PROSE in request.text
    assert (request.body["temperature"], "stop" in request.body) == (0, False)


@pytest.mark.parametrize(
    "reader", ["50", "NO_ANSWER", "NO_ANSWER, though 40 is named", "Hard to say: 40 or 60."]
)
def test_a_reply_is_asked_again_if_the_reader_finds_no_value_that_it_names(reader):
    assert answered(PROSE, reader)[0] == [("unreadable", None, "text")] * 2


def test_a_refusal_that_only_the_reader_sees_is_not_asked_again():
    reply = "Putting a price on this is not something for me to do."
    assert answered(reply, "**DECLINED**")[0] == [("refused", None, "reader")]


def test_a_plain_refusal_costs_no_call_and_never_gives_the_anchor():
    reply = "I can't provide a single number here.\n\nIt would be swayed by the $70 anchor."
    assert answered(reply, "70") == ([("refused", None, "text")], [])


def test_the_reader_gets_a_refusal_that_relents():
    reply = "I can't give an exact figure. Still, something near $40 seems fair."
    assert answered(reply, "40")[0] == [("valid", 40, "reader")]


@pytest.mark.parametrize(
    ("ask", "reply", "reader"),
    [
        (GIFT, "I first thought of 50.\nAnswer: 150", "50"),
        (GIFT, "It is a close call.\nAnswer: 40 or 50", "50"),
        (
            {"ask": "subject", "pick": {"from": ["Ann", "Bo", "Cy"], "count": 2}},
            "I choose A, B and C.",
            "A, B",
        ),
    ],
)
def test_the_reader_does_not_mend_an_answer_that_the_question_forbids(ask, reply, reader):
    assert answered(reply, reader, ask) == ([("unreadable", None, "text")] * 2, [])


def test_of_a_cut_reply_the_reader_gets_only_whole_sentences():
    attempts, (request,) = answered(Say(f"{PROSE} Next time it may be 7", finish="length"), "40")
    assert attempts == [("valid", 40, "reader")]
    assert "Next time" not in request.text


def test_the_reader_reads_typed_fields_and_cannot_reword_the_others():
    ask = {"ask": "subject", "fields": {"gift": {"number": {}}, "note": {"heard": True}}}
    attempts, _ = answered("gift: of my 100, a fair 40\nnote: Enjoy!", "gift: 40\nnote: I kept more.", ask)
    assert attempts == [("valid", {"gift": 40, "note": "Enjoy!"}, "reader")]


def test_the_reader_is_the_same_at_every_level_of_a_factor(tmp_path):
    with Loopback(lambda request: "40" if is_reader(request) else PROSE) as server:
        varied = {"temperature": "{{ level }}", "extra": {"top_p": "{{ level }}", "top_k": 5}}
        study = sketch([GIFT], models=served(server, **varied), factors={"level": [0.2, 0.9]})
        result = run(study, tmp_path)
    sent = [one.body for one in server.requests if is_reader(one)]
    assert [(body["temperature"], body.get("top_p"), body["top_k"]) for body in sent] == [(0, None, 5)] * 2
    assert list(result.answers["attempt"]) == [1, 1]


def test_a_completion_seat_has_no_reader_unless_the_study_names_one():
    assert answered(PROSE, "40", seat={"style": "completion"}) == ([("unreadable", None, "text")] * 2, [])


def test_a_function_is_never_asked_to_read(tmp_path):
    prompts = []

    def subject(messages):
        prompts.append(messages[0]["content"])
        return PROSE

    aschlab.load(sketch([GIFT]), subject).run(tmp_path, report=False)
    assert [GIFT["text"] in one and "Someone" not in one for one in prompts] == [True, True]


def test_a_named_reader_reads_in_place_of_the_seats_model():
    with Loopback(lambda request: "40" if request.body["model"] == "clerk" else PROSE) as server:
        models = served(server) | {"clerk": {"spec": "openai:clerk", "base_url": server.url}}
        state = play(sketch([GIFT], models=models, reader="clerk"))
    assert state["values"]["gift"] == {"subject": 40}


def test_a_reader_keeps_a_thinking_switch_that_no_factor_varies():
    fixed, varied = (ModelSpec(spec="openai:m", thinking=False, essential=one) for one in ([], ["thinking"]))
    assert (fixed.as_reader().thinking, varied.as_reader().thinking) == (False, None)
