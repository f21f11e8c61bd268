"""What `check` does with a study that would run, and give a wrong number."""

from contextlib import nullcontext
from pathlib import Path

import pytest

import aschlab
from tests.sketches import run, sketch

LOOP = (Path(__file__).with_name("sketches") / "value_set_in_a_loop.yaml").read_text()
QUIZ = [{"ask": "subject", "text": "{{ item.q }}", "choice": ["yes", "no"], "save": "said"}]


def looped(tmp_path, name):
    (tmp_path / "loop.yaml").write_text(LOOP.replace('under: "{{ pressure }}"', f'under: "{{{{ {name} }}}}"'))
    return tmp_path / "loop.yaml"


def warnings(study):
    return " ".join(aschlab.load(study).check().warnings)


def test_then_gives_a_value_as_it_stood_at_each_answer(tmp_path):
    study = looped(tmp_path, "then.pressure")
    rates = run(study, tmp_path / "out").estimates
    assert dict(zip(rates["under"], rates["estimate"], strict=True)) == {False: 0, True: 1}
    assert not warnings(study)


def test_a_bare_name_that_changes_is_refused_and_final_is_the_last_value(tmp_path):
    with pytest.raises(aschlab.StudyError, match=r"`then.pressure`.*`final.pressure`.*`record`"):
        aschlab.load(looped(tmp_path, "pressure"))
    assert list(run(looped(tmp_path, "final.pressure"), tmp_path / "out").estimates["estimate"]) == [0.5, 0.5]


BID = {"ask": "a", "number": {}, "save": "bid"}
PRICE, PROFIT = {"set": {"price": 10}}, {"set": {"price": "{{ bid.a * 10 }}"}}


@pytest.mark.parametrize(
    ("steps", "value", "refusal"),
    [
        ([PRICE, BID, PRICE, BID], "price", "changes after the first answer"),
        ([PRICE, BID, PROFIT], "price", "changes after the first answer"),
        ([BID, BID], "bid.a", "changes after the first answer"),
        ([{"repeat": 2, "steps": [BID, {"topology": "ring"}]}], "neighbors.a", "changes after"),
        ([PRICE, {"repeat": 2, "steps": [BID, PROFIT]}], "then.price", "that of the pass before"),
        ([PRICE, BID, BID], "price", None),
        ([BID, PROFIT], "price + bid.a", None),
        ([{"repeat": 2, "steps": [PRICE]}, BID], "price", None),
        (
            [PRICE, {"repeat": 2, "steps": [BID, {"set": {"price": "{{ price - bid.a }}"}}]}],
            "then.price",
            None,
        ),
        ([PRICE, {"repeat": 2, "steps": [BID | {"text": "{{ price }}"}, PROFIT]}], "then.price", None),
    ],
)
def test_a_measure_reads_no_name_at_another_moment_than_it_seems_to(steps, value, refusal):
    study = sketch(steps, {"a": {"script": 1}}, measures={"m": {"per": "bid", "value": f"{{{{ {value} }}}}"}})
    with pytest.raises(aschlab.StudyError, match=refusal) if refusal else nullcontext():
        assert aschlab.load(study).check().trials == 1


def test_then_follows_a_growing_list_and_an_earlier_answer(tmp_path):
    steps = [
        {"set": {"past": []}},
        {
            "repeat": 3,
            "as": "n",
            "steps": [
                {"ask": "a", "scale": [1, 9], "save": "offer"},
                {"ask": "a", "scale": [1, 9], "save": "reply"},
                {"set": {"past": "{{ past + [n] }}"}},
            ],
        },
    ]
    measure = {"per": "reply", "value": "{{ 10 * then.offer.a + then.past | length }}"}
    study = sketch(steps, {"a": {"script": "{{ n }}"}}, measures={"x": measure})
    assert list(run(study, tmp_path).measures["value"]) == [10, 21, 32]


@pytest.mark.parametrize("odd", ["yes ", "Yes", " yes"])
def test_a_key_that_is_nearly_an_option_is_refused(odd):
    items = [{"q": str(n), "key": key} for n, key in enumerate(["yes", "no", "no", odd])]
    study = sketch(QUIZ, items=items, measures={"right": "{{ said.subject == item.key }}"})
    with pytest.raises(aschlab.StudyError, match=repr(odd)):
        aschlab.load(study).check()


@pytest.mark.parametrize(
    "measure",
    [
        "{{ said.subject == item.key }}",
        "{{ item.key != said['subject'] }}",
        "{{ said.subject in ['A', 'B'] }}",
        "{% if said.subject == 'Agree' %}1{% else %}0{% endif %}",
        {"per": "said", "value": "{{ value == item.key | upper }}"},
        {"per": "said", "value": 1, "when": "{{ then.said[seat] == 'y' }}"},
    ],
)
def test_a_comparison_that_no_option_can_meet_is_refused(measure):
    study = sketch(QUIZ, items=[{"q": "?", "key": "B"}], measures={"right": measure})
    with pytest.raises(aschlab.StudyError, match="which no option can equal"):
        aschlab.load(study).check()


def test_a_seat_s_name_is_no_option_as_its_id_is():
    seats = {"p": {"from": ["Ann", "Bo"], "name": "{{ me }}", "model": "subject"}}
    steps = [
        {"ask": "p", "choice": "{{ others }}", "save": "vote"},
        {"record": {"ann": "{{ vote[seat] == 'Ann' }}"}, "for": "p"},
    ]
    with pytest.raises(aschlab.StudyError, match="that seat's id"):
        aschlab.load(sketch(steps, seats)).check()


def test_an_option_that_only_some_cells_offer_and_an_empty_key_are_no_mistakes():
    ask = {"ask": "subject", "choice": "{{ ['TT', 'Tt'] + (['decoy'] if decoy else []) }}", "save": "said"}
    measures = {
        "a": "{{ said.subject == 'decoy' }}",
        "b": "{{ said.subject == item.key }}",
        "c": "{{ said.subject == 'TT' }}",
    }
    items = [{"key": key, "id": n} for n, key in enumerate(["decoy", "", "TT"] * 100)]
    assert not warnings(sketch([ask], factors={"decoy": [False, True]}, items=items, measures=measures))


def test_a_cell_that_is_nearly_the_word_it_is_compared_with_or_grouped_by_is_refused():
    items = [{"arm": "control"}, {"arm": "Control"}]
    with pytest.raises(aschlab.StudyError, match="only by case"):
        aschlab.load(sketch([{"tell": "{{ 'x' if item.arm == 'control' }}"}], items=items)).check()
    with pytest.raises(aschlab.StudyError, match="would make two groups"):
        aschlab.load(
            sketch(
                [{"tell": "x"}], items=items, measures={"m": 1}, analysis=[{"measure": "m", "by": "item.arm"}]
            )
        )


def test_repetitions_are_warned_of_only_where_nothing_else_varies_the_order():
    assert "rotates 2 options" in warnings(sketch(QUIZ, items=[{"q": "?"}]))
    assert not warnings(sketch(QUIZ, items=[{"q": "?"}, {"q": "!"}]))


def test_temperature_is_no_factor_for_a_model_that_is_only_scored():
    models = {"subject": {"spec": "random", "temperature": "{{ heat }}"}}
    study = sketch(
        [QUIZ[0] | {"read": "logprobs"}], items=[{"q": "?"}], models=models, factors={"heat": [0, 1]}
    )
    with pytest.raises(aschlab.StudyError, match="read: text"):
        aschlab.load(study).check()


def test_levels_that_differ_by_case_are_reported():
    assert "'Alone' and 'alone'" in warnings(
        sketch([{"tell": "{{ arm }}"}], factors={"arm": ["Alone", "alone"]})
    )


def test_every_item_s_question_is_built_and_the_item_is_named():
    items = [{"id": f"q{n}", "a": "Oak", "b": "Oak" if n == 612 else "Elm"} for n in range(900)]
    study = sketch([{"ask": "subject", "choice": ["{{ item.a }}", "{{ item.b }}"]}], items=items)
    with pytest.raises(aschlab.StudyError, match=r"Options must differ.*q612"):
        aschlab.load(study).check()
