import pytest

import aschlab
from tests.sketches import heard, play, sketch

THREE = {"a": {"script": "from a"}, "b": {"script": "from b"}, "c": {"script": "from c"}}
COUNTING = {"p": {"count": 3, "script": "{{ heard | length }}"}}


def test_an_asks_text_reaches_only_the_asked_and_an_answer_reaches_the_neighbors():
    state = play(sketch([{"ask": ["a", "b"], "text": "Well?"}], THREE, topology="chain"))
    assert heard(state, "a") == ["Well?", "from a"]
    assert heard(state, "b") == ["Well?", "from a", "from b"]
    assert heard(state, "c") == ["from b"]


def test_heard_by_replaces_the_neighbors_and_a_tell_ignores_them():
    steps = [
        {"ask": "a", "heard_by": ["c"]},
        {"ask": "b", "heard_by": []},
        {"tell": "Hi {{ seat }}", "to": "c"},
    ]
    state = play(sketch(steps, THREE, topology="chain"))
    assert [heard(state, seat) for seat in "abc"] == [["from a"], ["from b"], ["from a", "Hi c"]]


@pytest.mark.parametrize(("order", "seen"), [("listed", [1, 2, 3]), ("together", [1, 1, 1])])
def test_seats_asked_together_answer_from_the_same_past(order, seen):
    state = play(sketch([{"ask": "p", "text": "?", "number": {}, "order": order, "save": "n"}], COUNTING))
    assert state["values"]["n"] == dict(zip(["p_1", "p_2", "p_3"], seen, strict=True))


def test_a_value_that_reads_another_name_of_its_own_set_is_refused():
    steps = [{"set": {"price": 1}}, {"set": {"price": 5, "profit": "{{ price * 10 }}"}}]
    with pytest.raises(aschlab.StudyError, match=r"steps.1.set.profit: This would read `price` as it was"):
        aschlab.load(sketch(steps))
    assert play(sketch([steps[0], {"set": {"price": "{{ price + 1 }}", "n": 0}}]))["values"]["price"] == 2


def test_until_is_tested_after_each_pass_and_ends_only_its_own_loop():
    inner = {"repeat": ["x", "y", "z"], "as": "letter", "until": "{{ letter == 'y' }}"}
    steps = [
        {"repeat": 2, "as": "n", "steps": [inner | {"steps": [{"tell": "{{ n }}{{ letter }}"}]}]},
        {"repeat": 0, "steps": [{"tell": "never"}]},
        {"when": "{{ false }}", "repeat": 2, "steps": [{"tell": "never"}]},
        {"tell": "end"},
    ]
    assert heard(play(sketch(steps)), "subject") == ["1x", "1y", "2x", "2y", "end"]


def test_a_condition_that_is_no_boolean_is_a_mistake():
    with pytest.raises(aschlab.StudyError, match="true or false"):
        play(sketch([{"when": "{{ 'no' }}", "tell": "x"}]))


def test_chance_is_paired_across_cells_and_differs_between_repetitions_and_passes():
    steps = [{"repeat": 2, "steps": [{"tell": "{{ randint(1, 10**9) }}"}]}]
    graph = aschlab.load(sketch(steps, factors={"arm": ["a", "b"]})).graph()
    a, b, again = (
        heard(graph.invoke({"levels": {"arm": arm}, "repetition": n}), "subject")
        for arm, n in [("a", 1), ("b", 1), ("a", 2)]
    )
    assert a == b
    assert len({*a, *again}) == 4


def test_a_set_draws_once_for_all_and_a_profile_draws_for_each_seat():
    seats = {"p": {"count": 3, "model": "subject", "profile": "{{ randint(1, 10**9) }}"}}
    state = play(sketch([{"set": {"n": "{{ randint(1, 10**9) }}"}}, {"tell": "{{ n }}{{ seat[0] }}"}], seats))
    assert len(state["events"]) == 1
    assert len({seat["profile"] for seat in state["seats"].values()}) == 3


def test_options_rotate_with_the_repetition_and_alike_in_every_cell():
    steps = [{"ask": "subject", "choice": ["red", "green", "blue"]}]
    graph = aschlab.load(sketch(steps, factors={"arm": ["a", "b"]})).graph()

    def first(arm):
        states = [graph.invoke({"levels": {"arm": arm}, "repetition": n}) for n in (1, 2, 3)]
        return [state["answers"][0]["options"][0] for state in states]

    assert first("a") == first("b")
    assert sorted(first("a")) == ["blue", "green", "red"]


def test_a_pick_of_seats_is_shown_by_name_and_saved_by_id():
    seats = {
        "x": {"script": "", "name": "Ada"},
        "y": {"script": "", "name": "Bo"},
        "z": {"script": "I pick Bo."},
    }
    state = play(sketch([{"ask": "z", "pick": {"from": ["x", "y"], "count": 1}, "save": "chosen"}], seats))
    assert state["values"]["chosen"] == {"z": ["y"]}
    assert heard(state, "x") == ["Bo"]


def test_only_the_first_sentence_is_kept_where_the_ask_says_so():
    seats = {"a": {"script": "Mr. Li stops. He leaves."}}
    assert heard(play(sketch([{"ask": "a", "keep": "sentence"}], seats)), "a") == ["Mr. Li stops."]


def test_each_step_is_a_node_with_a_readable_name():
    steps = [{"tell": "x"}, {"repeat": 2, "as": "turn", "steps": [{"ask": ["subject"]}]}]
    nodes = set(aschlab.load(sketch(steps)).graph().get_graph().nodes)
    assert {"1 tell everyone", "2 repeat turn", "2.1 ask subject", "measure"} < nodes


@pytest.mark.parametrize("drawn", ["randint(1, 9)", "uniform(0, 1)", "normal()", "draw([1, 2])"])
@pytest.mark.parametrize("step", [{"tell": "Yours is {{ %s }}."}, {"ask": "p", "text": "Yours is {{ %s }}."}])
def test_one_draw_for_several_seats_is_refused(step, drawn):
    step = {key: text.replace("%s", drawn) for key, text in step.items()}
    with pytest.raises(aschlab.StudyError, match="`set` with `for`"):
        aschlab.load(sketch([step], COUNTING)).check()
    assert heard(play(sketch([step], {"p": {"script": "x"}})), "p")[0].startswith("Yours is")


def test_a_block_is_taken_once_if_its_condition_holds_and_is_no_loop():
    def block(when):
        return {"when": when, "steps": [{"set": {"open": False}}, {"tell": f"in {when}"}]}

    steps = [{"set": {"open": True}}, block("{{ open }}"), block("{{ open and true }}"), {"tell": "after"}]
    events = play(sketch(steps))["events"]
    assert [(event["text"], event["loop"], event["round"]) for event in events] == [
        ("in False", [], 0),
        ("after", [], 0),
    ]


def test_skipped_steps_do_not_count_toward_the_limit(monkeypatch):
    monkeypatch.setattr("aschlab.graphs.steps.base.MOST_STEPS", 30)
    skipped = [{"when": "{{ n < 0 }}", "tell": "never"}] * 9
    assert play(sketch([{"repeat": 10, "as": "n", "steps": [*skipped, {"tell": "x"}]}]))["status"] == "done"
    with pytest.raises(aschlab.StudyError, match="over 30 steps"):
        play(sketch([{"repeat": 20, "as": "n", "steps": [{"when": "{{ n > 0 }}", "tell": "x"}]}]))
    assert aschlab.load(sketch([{"repeat": 10_000, "as": "n", "steps": skipped}]))


def test_an_answer_type_and_when_see_the_seat_and_the_others():
    seats = {"p": {"count": 3, "script": "{{ options | sort | first }}"}}
    ask = {"ask": "p", "when": "{{ seat != 'p_3' }}", "choice": "{{ others }}", "save": "vote"}
    assert play(sketch([ask], seats))["values"]["vote"] == {"p_1": "p_2", "p_2": "p_1"}
    rich = [
        {"set": {"purse": "{{ seat[-1] | int }}"}, "for": "p"},
        {"ask": "p", "number": {"max": "{{ purse[seat] }}"}, "fallback": "skip", "save": "bid"},
    ]
    assert play(sketch(rich, {"p": {"count": 3, "script": 2}}))["values"]["bid"] == {"p_2": 2, "p_3": 2}


def test_heard_by_sees_the_answer_just_given_and_never_its_own_save():
    fields = {"to": {"choice": "{{ others }}"}, "words": {"heard": True}}
    ask = {"ask": "p", "fields": fields, "heard_by": "{{ value.to }}", "save": "note"}
    script = "{{ {'to': 'p_3' if seat == 'p_1' else 'p_1', 'words': 'from ' ~ seat[-1]} }}"
    seats = {"p": {"count": 3, "script": script}}
    state = play(sketch([ask], seats))
    got = {seat: [text for text in heard(state, seat) if text.startswith("from")] for seat in state["seats"]}
    assert got == {"p_1": ["from 2", "from 3"], "p_2": [], "p_3": ["from 1"]}
    with pytest.raises(aschlab.StudyError, match="Write `value`"):
        aschlab.load(sketch([ask, ask | {"heard_by": "{{ note[seat].to }}"}], seats))


def test_groups_take_one_seat_of_each_kind_or_are_given():
    seats = {"buyer": {"count": 3, "script": "b"}, "seller": {"count": 2, "script": "s"}}

    def pairs(groups):
        step = {"groups": groups, "as": "pair", "steps": [{"record": {"met": "{{ pair }}"}}]}
        return [row["value"] for row in play(sketch([step], seats))["rows"]]

    drawn = pairs({"each_of": ["buyer", "seller"]})
    assert [[seat[:-2] for seat in pair] for pair in drawn] == [["buyer", "seller"]] * 2
    assert len({seat for pair in drawn for seat in pair}) == 4
    assert pairs([["buyer_3", "seller_1"], ["buyer_1"]]) == [["buyer_3", "seller_1"], ["buyer_1"]]
    assert pairs("{{ zip(seats.buyer, seats.seller) }}") == [["buyer_1", "seller_1"], ["buyer_2", "seller_2"]]
    with pytest.raises(aschlab.StudyError, match="buyer_1 is listed twice"):
        pairs([["buyer_1", "seller_1"], ["buyer_1", "seller_2"]])


def test_a_script_may_name_a_function(tmp_path):
    (tmp_path / "bots.py").write_text("def echo(view):\n    return view.text.upper()\n")
    study = "seats: {a: {script: 'bots:%s'}}\nsteps: [{ask: a, text: hello, save: said}]\n"
    (tmp_path / "s.yaml").write_text(study % "echo")
    assert play(tmp_path / "s.yaml")["values"]["said"] == {"a": "HELLO"}
    (tmp_path / "s.yaml").write_text(study % "eco")
    with pytest.raises(aschlab.StudyError, match="Did you mean 'echo'"):
        aschlab.load(tmp_path / "s.yaml")
