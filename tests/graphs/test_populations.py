"""Seats from rows and levels, views, values by seat, groups and rewiring."""

import json
import threading
from collections import Counter

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

import aschlab
from aschlab.graphs.mermaid import mermaid
from aschlab.report.figures.network_rounds import course_of
from aschlab.report.rounds import Rounds
from aschlab.study.spec import StudySpec
from tests.loopback import Fail, Loopback
from tests.sketches import heard, play, run, served, sketch

PEOPLE = [{"name": "Ann", "age": 30}, {"name": "Bo", "age": 41}]
SIX = {"agent": {"count": 6, "script": "{{ seat }}"}}


def in_pairs(*steps, **groups):
    return {"groups": {"of": "agent", "size": 2, **groups}, "as": "pair", "steps": list(steps)}


def test_each_row_makes_a_seat_that_knows_its_own_and_anyone_s():
    seats = {"voter": {"from": "{{ data.people }}", "name": "{{ me.name }}", "script": "I am {{ me.age }}."}}
    steps = [{"tell": "{{ me.name }} meets {{ about.voter_1.name }}."}, {"ask": "voter", "save": "said"}]
    measures = {"age": {"per": "said", "value": "{{ me.age }}"}}
    state = play(sketch(steps, seats, data={"people": PEOPLE}, measures=measures))
    assert heard(state, "voter_2") == ["Bo meets Ann.", "I am 30.", "I am 41."]
    assert [row["value"] for row in state["rows"]] == [30, 41]


def test_a_study_s_own_names_hide_the_new_ones():
    values = {"me": "mine", "about": "it", "latin": "dead", "labels": "tags"}
    seats = {"a": {"from": [1], "script": "{{ me }} {{ about }} {{ latin }} {{ labels }}"}}
    assert heard(play(sketch([{"ask": "a"}], seats, values=values)), "a_1") == ["mine it dead tags"]


def test_a_level_can_be_a_model_a_script_or_a_function(tmp_path):
    levels = {
        "model": {"model": "subject"},
        "script": {"script": "{{ n }}"},
        "code": {"script": lambda view: 9},
    }
    steps = [{"repeat": 2, "as": "n", "steps": [{"ask": "player", "scale": [1, 9], "save": "said"}]}]
    with Loopback(lambda request: "5") as server:
        study = sketch(steps, {"player": "{{ who }}"}, factors={"who": levels}) | {"models": served(server)}
        played = run(study, tmp_path)
        assert list(played.answers["value"]) == [5, 5, 1, 2, 9, 9]
        with pytest.raises(aschlab.InputError, match=r"models\.subject"):
            run(study | {"models": served(server, temperature=0)}, tmp_path)


def test_a_level_s_mistakes_are_found_and_an_item_s_text_stays_text():
    with pytest.raises(aschlab.StudyError, match="No model is named 'subjct'"):
        aschlab.load(sketch([{"ask": "a"}], {"a": "{{ who }}"}, factors={"who": {"x": {"model": "subjct"}}}))
    study = sketch([{"ask": "a"}], {"a": "{{ {'script': item.text} }}"}, items=[{"text": "{{ 1 + 1 }}"}])
    assert heard(play(study), "a") == ["{{ 1 + 1 }}"]


@pytest.mark.parametrize(("last", "shown"), [(0, []), (1, [3]), (2, [2, 3]), (9, [1, 2, 3])])
def test_a_view_holds_the_opening_and_the_last_asks(last, shown):
    steps = [{"ask": "subject", "text": "Ask {{ n }}"}, {"tell": "Result {{ n }}"}]
    seats = {"subject": {"model": "subject", "view": {"last": last}, "profile": "It is round {{ n }}."}}
    with Loopback(lambda request: f"Reply {request.number + 1}") as server:
        study = sketch([{"tell": "Rules"}, {"repeat": 4, "as": "n", "steps": steps}], seats)
        play(study | {"models": served(server)})
    past = [f"{word} {n}" for n in shown for word in ("Ask", "Reply", "Result")]
    assert server.requests[-1].text.split("\n") == ["It is round 4.", "Rules", *past, "Ask 4"]


def test_a_changing_profile_keeps_its_random_draws():
    seats = {"subject": {"model": "subject", "profile": "{{ randint(0, 10 ** 9) }} {{ n }}"}}
    with Loopback() as server:
        play(
            sketch([{"repeat": 2, "as": "n", "steps": [{"ask": "subject"}]}], seats)
            | {"models": served(server)}
        )
    first, second = (request.messages[0]["content"].split() for request in server.requests)
    assert first[0] == second[0] and (first[1], second[1]) == ("1", "2")


def test_set_for_stores_by_seat_and_keeps_the_other_entries():
    steps = [{"set": {"x": 1}, "for": "agent"}, {"set": {"x": "{{ x[seat] + 1 }}"}, "for": "agent_2"}]
    assert list(play(sketch(steps, SIX))["values"]["x"].values()) == [1, 2, 1, 1, 1, 1]


def test_groups_hear_only_themselves_and_merge_by_seat():
    inner = [
        {"tell": "For {{ pair | join(' ') }}"},
        {"ask": "agent", "save": "said"},
        {"set": {"own": "{{ pair[0] }}"}},
        {"set": {"first": "{{ own }}"}, "for": "{{ pair }}"},
    ]
    state = play(sketch([{"set": {"own": "outside"}}, in_pairs(*inner)], SIX))
    pairs = [event["text"].split()[1:] for event in state["events"][::3]]
    assert sorted(seat for pair in pairs for seat in pair) == list(state["seats"])
    assert [event["loop"] for event in state["events"]] == [[n] for n in (1, 2, 3) for _ in range(3)]
    for pair in pairs:
        assert heard(state, pair[1]) == [f"For {pair[0]} {pair[1]}", *pair]
        assert {state["values"]["first"][seat] for seat in pair} == {pair[0]}
    assert state["values"]["own"] == "outside" and len(state["values"]["said"]) == 6


def test_a_plain_set_does_not_leave_its_group():
    with pytest.raises(aschlab.StudyError, match="'own' is not defined"):
        aschlab.load(sketch([in_pairs({"set": {"own": 1}}), {"tell": "{{ own }}"}], SIX))


def test_then_gives_each_group_s_own_values():
    inner = [{"set": {"own": "{{ pair[0] }}"}}, {"ask": "agent", "save": "said"}]
    inner.append({"set": {"plays": "{{ plays[seat] + 1 }}"}, "for": "agent"})
    steps = [{"set": {"plays": 0}, "for": "agent"}, {"repeat": 3, "as": "n", "steps": [in_pairs(*inner)]}]
    right = "{{ then.own == pair[0] and then.plays[seat] == n - 1 and then.said is defined }}"
    state = play(sketch(steps, SIX, measures={"right": {"per": "said", "value": right}}))
    assert [row["value"] for row in state["rows"]] == [True] * 18


@pytest.mark.parametrize("nested", [False, True])
def test_then_gives_the_whole_population_s_value_until_the_group_replaces_it(nested):
    asks = [{"ask": "agent", "save": name} for name in ("early", "said", "late")]
    asks[0]["text"] = "{{ said | length if n > 1 }}"  # or `then.said` would be refused as a pass late
    seats = {"agent": {"count": 8, "script": "{{ n }}"}}
    inner = in_pairs(*asks)
    outer = {"groups": {"of": "agent", "size": 4}, "steps": [inner]} if nested else inner
    value = "{{ then.said.values() | join if n > 1 else '' }}"
    measures = {name: {"per": name, "value": value} for name in ("early", "late")}
    state = play(sketch([{"repeat": 3, "as": "n", "steps": [outer]}], seats, measures=measures))
    found = Counter((row["measure"], str(row["value"])) for row in state["rows"] if row["value"])
    assert found == {("early", "1" * 8): 8, ("early", "2" * 8): 8, ("late", "22"): 8, ("late", "33"): 8}


def test_a_population_s_history_grows_with_its_size_and_not_its_square():
    def size(agents):
        steps = [{"repeat": 3, "steps": [in_pairs({"ask": "agent", "save": "said"})]}]
        return len(json.dumps(play(sketch(steps, {"agent": {"count": agents, "script": "Hi"}}))["replaced"]))

    assert size(80) < 4.4 * size(20)


def test_groups_are_drawn_anew_and_alike_in_every_cell():
    steps = [{"repeat": 30, "steps": [in_pairs({"ask": "agent", "save": "said"}, count=1)]}]
    first, second = (play(sketch(steps, SIX, factors={"arm": [0, 1]}), levels={"arm": arm}) for arm in (0, 1))
    assert first["saved"] == second["saved"] and len(first["saved"]) == 60
    assert len({frozenset(row["loops"]["pair"]) for row in first["saved"]}) >= 10


def test_groups_along_a_ring_are_neighbors_and_as_many_as_fit():
    steps = [{"repeat": 10, "steps": [in_pairs({"ask": "agent", "save": "said"}, along="topology")]}]
    state = play(sketch(steps, SIX, topology="ring"))
    assert len(state["saved"]) == 60
    assert all(b in state["neighbors"][a] for a, b in (row["loops"]["pair"] for row in state["saved"]))


def test_too_many_groups_are_a_mistake():
    with pytest.raises(aschlab.StudyError, match="4 groups of 2 need more"):
        aschlab.load(sketch([in_pairs({"tell": "x"}, count=4)], SIX)).check()


def test_all_groups_are_in_flight_together_and_resume_without_a_repeated_call(tmp_path):
    everyone = threading.Barrier(6, timeout=20)

    def subject(request):
        if "Round 1" in request.last:
            everyone.wait()
        return Fail(401) if "Round 3" in request.last and broken else "4"

    inner = [{"ask": "agent", "text": "Round {{ n }}", "scale": [1, 9], "order": "together", "save": "said"}]
    inner.append({"judge": "subject", "text": "Judge {{ n }} {{ pair }}"})
    study = sketch(
        [{"repeat": 3, "as": "n", "steps": [in_pairs(*inner)]}], {"agent": {"count": 6, "model": "subject"}}
    )
    with Loopback(subject) as server:
        broken = True
        with pytest.raises(aschlab.InputError):
            run(study | {"models": served(server)}, tmp_path)
        broken = False
        assert len(run(study | {"models": served(server)}, tmp_path).calls) == 27
    assert sum("Round 2" in request.last for request in server.requests) == 6


def test_a_failure_in_one_group_ends_the_trial_and_a_skip_is_missing():
    seats = {"agent": {"count": 4, "script": "{{ 'x' if seat == 'agent_1' else 1 }}"}}
    ask = {"ask": "agent", "scale": [1, 2], "save": "said"}
    assert play(sketch([in_pairs(ask)], seats))["status"] == "invalid"
    state = play(sketch([in_pairs(ask | {"fallback": "skip"})], seats, measures={"x": "{{ said.agent_1 }}"}))
    assert len(state["values"]["said"]) == 3 and state["measures"] == {"x": None}


def test_groups_are_drawn_as_a_subgraph_and_are_in_the_schema():
    graph = aschlab.load(sketch([in_pairs({"ask": "agent"})], SIX)).graph()
    assert 'subgraph s0 ["1 groups pair"]' in mermaid(graph.get_graph(xray=True))
    schema = json.dumps(StudySpec.model_json_schema())
    assert all(
        f'"{key}"' in schema for key in ("groups", "along", "from", "for", "view", "fields", "between")
    )
    assert "given_by" not in schema


def test_a_person_in_a_group_is_asked_by_an_interrupt():
    seats = {"agent": {"script": "Hi"}, "person": {"human": True}}
    steps = [
        {
            "groups": {"of": ["agent", "person"]},
            "as": "pair",
            "steps": [{"ask": "{{ pair }}", "save": "said"}],
        }
    ]
    graph, thread = (
        aschlab.load(sketch(steps, seats)).graph(InMemorySaver()),
        {"configurable": {"thread_id": "1"}},
    )
    assert "__interrupt__" in graph.invoke({}, thread)
    assert graph.invoke(Command(resume="Hello"), thread)["values"]["said"] == {
        "agent": "Hi",
        "person": "Hello",
    }


def test_a_topology_step_changes_who_hears_and_then_remembers_the_old_network():
    steps = [{"ask": "agent_1", "save": "said"}, {"topology": {"edges": [["agent_1", "agent_4"]]}}]
    steps += [{"ask": "agent_1", "save": "said"}, {"tell": "{{ neighbors[seat] | length }}", "to": "agent_1"}]
    measures = {"hearers": {"per": "said", "value": "{{ then.neighbors.agent_1 | join(' ') }}"}}
    state = play(sketch(steps, SIX, topology="chain", measures=measures))
    assert [event["audience"][1:] for event in state["events"][:2]] == [["agent_2"], ["agent_4"]]
    assert [row["value"] for row in state["rows"]] == ["agent_2", "agent_4"]


def test_heard_by_is_rendered_for_each_seat():
    ask = {"ask": ["agent_1", "agent_2"], "heard_by": "{{ 'agent_5' if seat == 'agent_1' else 'agent_6' }}"}
    state = play(sketch([ask], SIX))
    assert (heard(state, "agent_5"), heard(state, "agent_6")) == (["agent_1"], ["agent_2"])


@pytest.mark.parametrize("rotate", [False, True, "each"])
def test_agreement_that_one_shared_order_could_explain_is_noticed(tmp_path, rotate):
    ask = {
        "ask": "agent",
        "choice": ["oak", "elm", "ash"],
        "rotate": rotate,
        "order": "together",
        "save": "said",
    }
    with Loopback(lambda request: "A") as server:
        study = sketch([ask], {"agent": {"count": 6, "model": "subject"}}, repetitions=9)
        played = run(study | {"models": served(server)}, tmp_path)
    check = next(one for one in played.findings.checks if one.name == "option_order")
    assert ("leave out `rotate: false`" in check.sentence) == (rotate is False)
    names = played.answers.groupby("trial")["value"].nunique()
    assert (
        (names.max() == 1)
        if rotate is False
        else (names.mean() > 2 and min(Counter(played.answers["value"]).values()) > 9)
    )


def test_the_report_draws_each_round_s_answers_on_that_round_s_network(tmp_path):
    pairs = in_pairs({"ask": "agent", "scale": [1, 9], "save": "said"})
    steps = [
        {"repeat": 3, "as": "n", "steps": [pairs, {"topology": "{{ ['star', 'chain', 'ring'][n - 1] }}"}]}
    ]
    played = run(sketch(steps, {"agent": {"count": 4, "script": "{{ n }}"}}, topology="ring"), tmp_path)
    course = course_of(played.transcript(played.trials["trial"][0]), Rounds({"steps": steps}), "")
    assert [set(moment.answers.values()) for moment in course.moments] == [{1}, {2}, {3}]
    assert [len(moment.neighbors["agent_1"]) for moment in course.moments] == [2, 3, 1]
    assert "latest answer (said) over the rounds" in played.report().read_text()
