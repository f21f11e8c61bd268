import pytest

from aschlab.models.backend import Transient
from aschlab.models.gateway.retry_decision import History, decide


def test_waits_double_with_each_failure_up_to_half_a_minute():
    waits = [decide(Transient(""), History(n, patience=100)).seconds for n in range(1, 10)]
    assert waits == [0.25, 0.5, 1, 2, 4, 8, 16, 30, 30]


def test_jitter_takes_up_to_half_off_a_wait_and_never_undercuts_the_service():
    assert decide(Transient(""), History(3, patience=100), jitter=1).seconds == 0.5
    assert decide(Transient("", "crowded", 10), History(1, patience=100), jitter=1).seconds == 11


@pytest.mark.parametrize(
    ("kind", "history", "action"),
    [
        ("fault", {"tries": 3, "others_succeeded": True}, "give up"),
        ("fault", {"tries": 2, "others_succeeded": True}, "wait"),
        ("fault", {"tries": 3}, "wait"),  # the service may be down
        ("fault", {"tries": 3, "can_put_off": True}, "put off"),
        ("fault", {"tries": 3, "can_put_off": True, "was_put_off": True}, "wait"),
        ("fault", {"failing_for": 100}, "stop"),
        ("fault", {"failing_for": 100, "tries": 2, "others_succeeded": True}, "wait"),
        ("timeout", {"failing_for": 100, "failures": 1}, "wait"),
        ("unreachable", {"failing_for": 6, "reached": False}, "stop"),
        ("unreachable", {"failing_for": 6}, "wait"),
        ("rejected", {"tries": 1}, "stop"),
        ("rejected", {"tries": 1, "can_put_off": True, "failing_prompts": 4}, "put off"),
        ("rejected", {"tries": 1, "can_put_off": True, "failing_prompts": 5}, "stop"),
        (
            "rejected",
            {"tries": 1, "can_put_off": True, "failing_prompts": 5, "has_answered": True},
            "put off",
        ),
        ("rejected", {"tries": 2, "others_succeeded": True}, "give up"),
    ],
)
def test_a_prompt_is_given_up_only_while_the_model_answers_others(kind, history, action):
    assert decide(Transient("", kind), History(**{"failures": 2, "patience": 100} | history)).action == action


def test_a_wait_that_is_longer_than_the_patience_stops_the_run():
    assert (
        decide(Transient("", "crowded", 500), History(1, patience=100)).reason
        == "asks for a wait of 500 seconds"
    )
