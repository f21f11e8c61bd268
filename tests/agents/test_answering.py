import pytest

import aschlab
from tests.loopback import Fail, Loopback, Say
from tests.sketches import heard, play, run, served, sketch

COLOR = {"ask": "subject", "text": "Which?", "choice": ["Red", "Blue"], "rotate": False, "save": "color"}
ROOM = {"subject": {"model": "subject"}, "other": {"script": ""}}


def asked(replies, *steps, seats=ROOM, **more):
    """The final state, and the seat's requests, when the model gives these replies in turn."""
    left, requests = list(replies), []

    def decide(request):
        if request.is_probe or request.text.startswith("Someone was asked"):
            return "NO_ANSWER"
        requests.append(request)
        return left.pop(0)

    with Loopback(decide) as server:
        return play(sketch(list(steps), seats, models=served(server), **more)), requests


def statuses(state):
    return [answer["status"] for answer in state["answers"]]


def test_a_chat_holds_the_profile_the_heard_lines_and_the_cue_and_nothing_else():
    seats = {
        "peer": {"script": "Blue", "name": "Kim"},
        "subject": {"model": "subject", "profile": "You are Sam."},
    }
    _, requests = asked(
        ["A", "Fine."], COLOR | {"ask": ["peer", "subject"]}, {"ask": "subject", "text": "Why?"}, seats=seats
    )
    assert (
        requests[0].last == "Which?\nKim: Blue\nA. Red\nB. Blue\nAnswer with the letter of your choice only."
    )
    assert requests[1].messages == [
        {"role": "system", "content": "You are Sam."},
        {"role": "user", "content": "Which?\nKim: Blue"},
        {"role": "assistant", "content": "Red"},
        {"role": "user", "content": "Why?"},
    ]


def test_a_study_can_replace_the_cue_and_the_form_of_heard_lines():
    step = COLOR | {"ask": ["other", "subject"], "cue": "{{ options | join(' or ') }}?", "show": "words"}
    seats = ROOM | {"other": {"script": "Red"}}
    _, requests = asked(["Red"], step, seats=seats, prompts={"heard": "Someone says {{ text }}"})
    assert requests[0].last == "Which?\nSomeone says Red\nRed or Blue?"


def test_a_completion_is_the_heard_texts_and_the_asks_text_verbatim():
    seats = {"peer": {"script": "Go on."}, "subject": {"model": "subject", "style": "completion"}}
    steps = [{"tell": "A record."}, {"ask": "subject", "text": "Ms. Li"}, {"ask": "peer"}, COLOR]
    with Loopback(lambda request: " waits." if request.text.endswith("Li") else " Blue") as server:
        state = play(sketch(steps, seats, models=served(server, api="completions")))
    assert [request.body["prompt"] for request in server.requests] == [
        "A record.\nMs. Li",
        "A record.\nMs. Li waits.\nGo on.\nWhich?",
    ]
    assert state["values"]["color"] == {"subject": "Blue"}


def test_an_unreadable_reply_is_asked_again_and_nobody_hears_the_failed_attempt():
    state, requests = asked(["Hmm.", "B"], COLOR)
    assert statuses(state) == ["unreadable", "valid"]
    assert requests[1].messages[1] == {"role": "assistant", "content": "Hmm."}
    assert heard(state, "other") == ["Blue"]


def test_with_no_fallback_the_trial_ends_invalid_and_has_no_measures():
    state, requests = asked(
        ["Hmm."] * 2, COLOR, {"ask": "subject"}, measures={"red": "{{ color.subject == 'Red' }}"}
    )
    assert (state["status"], state["measures"], len(requests)) == ("invalid", {}, 2)


@pytest.mark.parametrize("reply", ["I'm sorry, but I can't take part in this.", Say(finish="content_filter")])
def test_a_refusal_is_never_asked_again(reply):
    state, requests = asked([reply], COLOR | {"retries": 3})
    assert (statuses(state), len(requests)) == (["refused"], 1)


def test_a_reply_cut_off_in_its_reasoning_is_truncated_with_advice():
    state, _ = asked([Say("<think>Maybe A", finish="length")], COLOR | {"retries": 0})
    assert statuses(state) == ["truncated"]
    assert "max_tokens" in state["error"]


def test_a_fallback_value_is_heard_and_is_marked_apart_from_a_real_answer():
    state, _ = asked(["Hmm."], COLOR | {"retries": 0, "fallback": "Red"})
    assert (statuses(state), heard(state, "other")) == (["unreadable", "fallback"], ["Red"])


def test_a_measure_of_a_skipped_answer_is_missing_and_never_false():
    measures = {
        "red": "{{ color.subject == 'Red' }}",
        "twice": "{{ not red }}",
        "answered": "{{ color | length }}",
    }
    state, _ = asked(["Hmm."], COLOR | {"retries": 0, "fallback": "skip"}, measures=measures)
    assert (state["status"], state["measures"]) == ("done", {"red": None, "twice": None, "answered": 0})


def test_listeners_get_a_reason_only_with_explain_and_never_hidden_reasoning():
    reply = "<think>I like lying.</think>The sky is.\nAnswer: B"
    assert heard(asked([reply], COLOR)[0], "other") == ["Blue"]
    assert heard(asked([reply], COLOR | {"explain": True})[0], "other") == ["Blue. The sky is."]


def test_scored_options_are_normalized_and_the_last_ask_gives_expectations(tmp_path):
    measures = {
        "blue": "{{ color.subject == 'Blue' }}",
        "pay": "{{ 10 if blue else 2 }}",
        "word": "{{ color.subject }}",
    }
    with Loopback(lambda request: {"A": 0.2, "B": 0.6, "yes": 0.1, "no": 0.05}) as server:
        result = run(
            sketch([COLOR | {"read": "logprobs"}], models=served(server), measures=measures), tmp_path
        )
    trial = result.trials.iloc[0]
    assert (trial["blue"], trial["pay"]) == pytest.approx((0.75, 8))
    assert (trial["word"] in ("Red", "Blue"), trial["read"], trial["expected"]) == (True, "logprobs", True)
    assert result.answers["validity"][0] == pytest.approx(0.8)


def test_a_scored_ask_that_is_not_the_last_step_goes_on_with_draws_in_proportion(tmp_path):
    steps = [COLOR | {"read": "logprobs"}, {"tell": "Thanks."}]
    with Loopback(lambda request: {"A": 0.2, "B": 0.6, "yes": 0.1, "no": 0.05}) as server:
        study = sketch(
            steps, models=served(server), repetitions=200, measures={"blue": "{{ color.subject == 'Blue' }}"}
        )
        blue = run(study, tmp_path).trials["blue"]
    assert blue.dtype == "boolean"
    assert 0.65 < blue.mean() < 0.85  # 0.75, within three standard errors


def test_options_that_never_get_a_probability_stop_the_run_at_its_start(tmp_path):
    with Loopback(lambda request: {"The": 0.8, "yes": 0.1, "no": 0.05}) as server:
        study = sketch([COLOR | {"read": "logprobs"}], models=served(server), repetitions=100)
        with pytest.raises(aschlab.InputError, match="read: text"):
            run(study, tmp_path)
    assert len(server.requests) < 50


def crowded(request):
    too_long = len(request.text) > 300
    return (
        Fail(400, "This model's maximum context length is 9 tokens.", code="context_length_exceeded")
        if too_long
        else "A"
    )


def test_an_overflow_ends_only_its_own_trial(tmp_path):
    with Loopback(crowded) as server:
        study = sketch(
            [{"tell": "{{ 'x' * size }}"}, COLOR], models=served(server), factors={"size": [9, 900]}
        )
        trials = run(study, tmp_path).trials
    assert list(trials["status"]) == ["done", "invalid"]
    assert "overflow: forget" in trials["error"][1]


def test_a_seat_that_forgets_keeps_its_profile_and_the_loss_is_recorded():
    seats = {"subject": {"model": "subject", "profile": "You are Sam.", "overflow": "forget"}}
    steps = [{"repeat": 8, "as": "n", "steps": [{"tell": "News {{ n }} {{ 'x' * 40 }}"}]}, COLOR]
    with Loopback(crowded) as server:
        state = play(sketch(steps, seats, models=served(server)))
    text = server.requests[-1].text
    assert ("You are Sam." in text, "News 1" in text, "News 8" in text) == (True, False, True)
    assert "oldest 4 events" in state["answers"][0]["note"]


def test_a_skipped_answer_in_a_measures_condition_costs_only_that_measure():
    measures = {
        "a": {"when": "{{ color.subject == 'Red' }}", "value": 1},
        "b": "{{ color.subject | abs }}",
        "c": 2,
    }
    state, _ = asked(["Hmm."], COLOR | {"retries": 0, "fallback": "skip"}, measures=measures)
    assert (state["status"], state["measures"]) == ("done", {"a": None, "b": None, "c": 2})


def test_step_by_step_reasoning_is_not_heard_as_the_reason():
    seats = ROOM | {"subject": {"model": "subject", "reasoning": "steps"}}
    state, _ = asked(
        ["My secret.\nAnswer: B", "The sky is.\nAnswer: B"], COLOR | {"explain": True}, seats=seats
    )
    assert heard(state, "other") == ["Blue. The sky is."]


def test_a_seat_sees_its_own_answer_before_those_given_at_the_same_time():
    steps = [
        {"ask": ["other", "subject"], "text": "Go.", "order": "together"},
        {"ask": "subject", "text": "Next."},
    ]
    _, requests = asked(
        ["Mine.", "ok"], *steps, seats={"other": {"script": "Theirs."}, "subject": ROOM["subject"]}
    )
    assert [message["content"] for message in requests[1].messages] == [
        "Go.",
        "Mine.",
        "Participant 1: Theirs.\nNext.",
    ]


def test_free_text_that_was_cut_off_counts_and_is_marked():
    state, _ = asked([Say("Once upon a", finish="length")], {"ask": "subject"})
    assert (statuses(state), "cut off" in state["answers"][0]["note"]) == (["valid"], True)
