"""Answers, deadlines, drop-outs, restarts and the budget."""

import pytest

import aschlab
from aschlab.models.gateway.budget import Budget
from aschlab.replication.replay import Replay
from aschlab.report.page.participants import unanswered
from tests.loopback import Loopback
from tests.serve.site import study, tree
from tests.sketches import served

pytestmark = pytest.mark.slow

TWO_ROUNDS = [{"repeat": 2, "as": "round", "steps": [tree("Round {{ round }}")]}]


def counted(answers, *columns):
    return answers.fillna({"person": ""}).value_counts(list(columns)).to_dict()


def test_each_answer_type_has_its_control_and_takes_only_legal_answers(serve):
    asks = [
        ({"choice": ["Oak", "Elm"], "rotate": False}, "choice", [2, -1, True, "Oak", None], 1, "Elm"),
        (
            {"pick": {"from": [5, 6, 7], "count": 2}, "rotate": False},
            "pick",
            [[0], [0, 0], 1],
            [2, 0],
            [7, 5],
        ),
        ({"scale": [1, 7]}, "scale", [0, 8, 2.5, None], 7, 7),
        ({"number": {"min": 0, "max": 1}}, "number", ["nan", "1e9", "", [1]], "0.25", 0.25),
        ({}, "text", [" ", 3, "x" * 2001], " A birch. ", "A birch."),
        (
            {"fields": {"n": {"scale": [1, 3]}, "why": "text"}},
            "fields",
            [{"n": 1}, "1"],
            {"n": 2, "why": "So"},
            {"n": 2, "why": "So"},
        ),
        ({"pick": {"from": [5, 6, 7], "count": [1, 2]}, "rotate": False}, "pick", [[], [0, 1, 2]], [1], [6]),
        (
            {"fields": {"n": {"scale": [1, 3], "optional": True}, "why": {"optional": True}}},
            "fields",
            [{"n": 4}],
            {"n": None, "why": " "},
            {"n": None, "why": None},
        ),
    ]
    site = serve(
        study(steps=[{"ask": "member", "text": "Well?", **one[0]} for one in asks], more={"measures": {}})
    )
    visitor = site.join()
    for _, kind, illegal, legal, _ in asks:
        ask = visitor.asked()
        assert ask["control"]["kind"] == kind
        for value in illegal:
            visitor.send("answer", ask=ask["id"], value=value)
            assert visitor.next()["problem"].startswith("Please") and visitor.asked() == ask
        visitor.answer(legal)
    visitor.finish()
    assert site.run().answers["value"].tolist() == [one[-1] for one in asks]


def test_an_answer_that_is_none_of_the_hidden_options_is_kept_and_they_stay_hidden(serve):
    site = serve(study(steps=[tree(show="hidden")]))
    (visitor := site.join()).finish(lambda screen: "A palm")
    assert "Oak" not in "".join(visitor.received) and "Elm" not in "".join(visitor.received)
    run = site.run()
    assert run.answers[["status", "value"]].to_numpy().tolist() == [["valid", "A palm"]]
    assert run.measures["value"].tolist() == [False]
    assert "1 matched no hidden option" in unanswered(run.results)[0]


def test_a_reload_loses_nothing_and_a_second_submission_changes_nothing(serve):
    site = serve(study(steps=TWO_ROUNDS))
    visitor = site.join()
    oak, elm = visitor.message("Oak"), visitor.message("Elm")
    visitor.send("answer", **oak).send("answer", **elm)
    before = visitor.until(lambda screen: screen.get("ask", {"id": oak["ask"]})["id"] != oak["ask"])
    visitor.socket.close()
    again = site.visit(token=visitor.token)
    assert (again.screen["ask"], again.texts()) == (before["ask"], ["Round 1", "Oak", "Round 2"])
    again.send("answer", **elm).finish()
    assert site.run().answers["value"].tolist() == ["Oak", "Oak"]


def test_after_a_restart_everyone_is_where_they_were_and_no_call_is_paid_twice(serve):
    with Loopback(lambda request: "Elm") as model:
        source = study(3, TWO_ROUNDS, {"models": served(model)}, seats=["member_1", "member_2"])
        site = serve(source)
        ann, bo, waiting, reading = site.join(), site.join(), site.join(), site.visit().send("consent")
        reading.until(page="instructions")
        ann.answer("Oak"), bo.answer("Oak")
        ann.answer("Elm")
        before = bo.asked(), bo.texts()
        site.until(lambda state: state["calls"] == 2)
        site.stop()

        site = serve(source)
        ann, bo, waiting, reading = (site.visit(token=one.token) for one in (ann, bo, waiting, reading))
        assert (bo.asked(), bo.texts()) == before
        assert (waiting.screen["page"], reading.screen["page"]) == ("lobby", "instructions")
        bo.finish(), ann.finish(lambda screen: pytest.fail("She had answered."))
        assert len(model.requests) == 2
    answers = site.run().answers
    assert answers.groupby("person")["value"].agg(list).to_dict() == {
        "P1": ["Oak", "Elm"],
        "P2": ["Oak", "Oak"],
    }


def test_the_server_keeps_the_deadline_of_a_closed_page_and_invents_no_answer(serve):
    site = serve(study(steps=[tree(fallback="Oak")], answer_seconds=0.2, codes={"timed_out": "LATE"}))
    visitor = site.join()
    visitor.socket.close()
    site.until(lambda state: state["cells"][0]["invalid"])
    assert site.visit(token=visitor.token).screen["code"] == "LATE"
    run = site.run()
    assert run.answers[["status", "value", "person"]].to_numpy().tolist() == [["timed_out", None, "P1"]]
    assert run.measures.empty
    assert run.participants[["timed_out", "dropped_out"]].to_numpy().tolist() == [[1, True]]


def test_misses_in_a_row_get_the_fallback_up_to_the_limit_and_give_no_measure(serve):
    steps = [{"repeat": 3, "steps": [tree(fallback="random")]}]
    site = serve(study(steps=steps, answer_seconds=0.1, misses=2))
    assert site.join().until(page="ended")["title"] == "Your time ran out"
    run = site.run()
    assert run.answers["status"].tolist() == ["timed_out", "fallback", "timed_out"]
    assert run.answers["value"].notna().tolist() == [False, True, False]
    assert run.measures["value"].tolist() == [None]


def one_of_two_leaves(serve, rule, **more):
    """Both say Elm in the first round. P1 leaves in the second."""
    measures = {"oak": {"per": "tree", "value": "{{ value == 'Oak' }}"}, "answers": "{{ tree | length }}"}
    site = serve(study(2, TWO_ROUNDS, {"measures": measures, **more}, drop_out=rule))
    leaver, stayer = site.join(), site.join()
    leaver.answer("Elm"), stayer.answer("Elm")
    leaver.asked()
    leaver.send("leave").until(page="ended")
    last = stayer.finish(lambda screen: "Elm")
    run = site.run()
    assert Replay(run.folder).first_difference() is None
    return last, run


def test_drop_out_end_ends_the_trial_for_the_others(serve):
    last, run = one_of_two_leaves(serve, "end")
    assert last["title"] == "The study has ended early"
    assert run.trials["status"].tolist() == ["invalid"]
    assert run.measures["value"].tolist() == [False, False]  # the first round was played
    assert run.participants[["ending", "dropped_out"]].to_numpy().tolist() == [
        ["left", True],
        ["partner_left", False],
    ]


def test_drop_out_go_on_leaves_the_seats_answers_missing(serve):
    last, run = one_of_two_leaves(serve, "go_on")
    assert last["title"] == "Thank you" and last["partners"] == []
    assert counted(run.answers, "person", "status") == {
        ("P1", "valid"): 1, ("P1", "absent"): 1, ("", "fallback"): 1, ("P2", "valid"): 2,
    }  # fmt: skip
    assert run.measures["value"].tolist() == [False] * 3 + [None]


def test_drop_out_model_goes_on_and_the_models_answers_never_count_as_a_persons(serve):
    with Loopback(lambda request: "Oak") as model:
        last, run = one_of_two_leaves(serve, "model", models=served(model))
    [request] = model.requests
    assert "Round 1" in request.text and "Round 2" in request.text
    assert "AI language model" in last["partners"][0][0]
    assert counted(run.answers.query("status == 'valid'"), "person", "player", "value") == {
        ("P1", "human", "Elm"): 1, ("", "stand_in", "Oak"): 1, ("P2", "human", "Elm"): 2,
    }  # fmt: skip
    assert run.measures["value"].dropna().tolist() == [False] * 3
    assert run.trials["answers"].isna().all()
    [oak] = run.estimates.query("measure == 'oak'").to_dict("records")
    assert (oak["estimate"], oak["n"], oak["missing"], oak["worst_high"]) == (0, 3, 1, 0.25)


def test_a_games_fallback_for_an_absent_person_gives_no_measure(serve):
    site = serve(
        {
            "name": "table",
            "game": {"rules": "avalon", "players": 5},
            "seats": {"good": {"bot": "rule_based"}, "evil": {"bot": "rule_based"}},
            "measures": {"good_won": {"per": "game", "value": "{{ game.winner == 'good' }}"}},
            "people": {"seats": ["Merlin"], "delay": [0, 0], "answer_seconds": 0.01, "misses": 1000},
        }
    )
    site.join().until(page="ended")
    run = site.run()
    assert run.trials["status"].tolist() == ["done"]
    assert run.measures["value"].tolist() == [None]
    assert set(run.answers.query("player == 'human'")["status"]) == {"timed_out", "fallback"}


def test_people_in_drawn_groups_hear_only_their_own_group(serve):
    steps = [
        {
            "groups": {"of": "member", "size": 2},
            "as": "pair",
            "steps": [{"ask": "{{ pair }}", "text": "Who?", "order": "together"}],
        }
    ]
    site = serve(study(4, steps, {"measures": {}}))
    visitors = [site.join() for _ in range(4)]
    for number, visitor in enumerate(visitors):
        visitor.answer(f"word-{number}")
    for visitor in visitors:
        visitor.finish()
        assert sum(f"word-{number}" in "".join(visitor.received) for number in range(4)) == 2


def test_a_scripted_seat_is_held_back_by_the_delay(serve):
    seats = {"member": {"human": True}, "peer": {"script": "Elm"}}
    site = serve(
        study(
            steps=[tree(ask=["member", "peer"], order="listed")],
            more={"seats": seats},
            seats=[],
            delay=[3600, 3600],
        )
    )
    visitor = site.join().answer("Oak")
    visitor.until(lambda screen: len(screen["lines"]) > 1)
    assert site.visit(token=visitor.token).texts() == ["Which tree?", "Oak"]
    assert site.state()["cells"][0]["playing"] == 1


def test_the_budget_holds_and_those_it_cuts_off_get_a_code(serve):
    with Loopback(lambda request: "Oak") as model:
        source = study(
            2, TWO_ROUNDS, {"models": served(model)}, seats=["member_1"], codes={"stopped": "SORRY"}
        )
        site = serve(source, budget=Budget(max_calls=3))
        assert site.join().finish()["title"] == "Thank you"
        assert site.join().finish()["code"] == "SORRY"
        assert site.visit().screen["title"] == "The study has stopped"
        assert "--max-calls" in site.state()["state"]
        assert len(model.requests) == 3
        assert sorted(site.run().trials["status"]) == ["done", "unfinished"]

        site = serve(source)
        site.until(lambda state: state["cells"][0]["done"] == 2)
        assert len(model.requests) == 4
    assert site.run().participants["answered"].tolist() == [2, 2]


def test_a_person_is_probed_only_after_their_last_item(serve):
    more = {
        "items": [{"id": "a"}, {"id": "b"}],
        "probe": {"ask": "member", "text": "Why?", "keywords": ["oak"]},
    }
    site, asked = serve(study(more=more, items=2)), []
    site.join().finish(lambda screen: asked.append(screen["lines"][-1]["text"]) or "Oak")
    assert asked == ["Which tree?", "Which tree?", "Why?"]
    run = site.run()
    assert run.trials["suspected"].dropna().tolist() == [True]
    assert set(run.answers["status"]) == {"valid"} and run.calls.empty
    assert Replay(site.folder).first_difference() is None


def test_the_last_seat_too_gets_to_read_what_the_others_answered(serve):
    site = serve(study(2, seats=["member_2"]))
    assert len(site.join().answer("Oak").until(reading=True)["lines"]) == 3


@pytest.mark.parametrize("shown", [True, False])
def test_a_profile_that_is_meant_for_models_can_be_kept_from_people(serve, shown):
    seats = {"member": {"model": "subject", "profile": "You are a surgeon."}}
    visitor = serve(study(more={"seats": seats}, profile=shown)).join()
    visitor.finish()
    assert ("surgeon" in "".join(visitor.received)) == shown


def test_a_name_that_was_a_persons_in_one_item_and_a_models_in_another_is_disclosed_as_both(serve):
    seats = {
        "member": {"human": True, "name": "{{ item.id }}"},
        "peer": {"script": "Elm", "name": "{{ item.peer }}"},
    }
    items = [{"id": "Ann", "peer": "Bo"}, {"id": "Bo", "peer": "Cy"}]
    [[_, names]] = (
        serve(study(more={"seats": seats, "items": items}, seats=[], items=2)).join().finish()["partners"]
    )
    assert sorted(names) == ["Bo (part of the time)", "Cy"]


def test_a_folder_that_people_played_takes_no_other_study_and_no_run(serve, tmp_path):
    site = serve(study(2, seats=["member_1"]))
    site.join().asked()
    site.stop()
    with pytest.raises(aschlab.InputError, match="--people"):
        serve(study(2, seats=["member_2"]))
    with pytest.raises(aschlab.InputError, match="steps"):
        serve(study(2, [tree("Another?")], seats=["member_1"]))
    with pytest.raises(aschlab.InputError, match="To go on: aschlab serve"):
        aschlab.load(study(2, seats=[])).run(site.folder)
    with pytest.raises(aschlab.InputError, match="takes `aschlab serve`"):
        aschlab.load(study()).run(tmp_path / "model")


def test_a_mistake_that_one_answer_brings_out_ends_that_trial_and_three_in_a_row_stop_the_study(serve):
    steps = [
        {"ask": "member", "text": "How many?", "number": {"min": 0}, "save": "n"},
        {"tell": "{{ 6 / n.member_1 }}"},
    ]
    source = study(
        steps=steps, more={"measures": {}, "repetitions": 9}, codes={"finished": "OK", "stopped": "NO"}
    )

    def codes(site, *answers):
        return [site.join().finish(lambda screen, answer=answer: answer)["code"] for answer in answers]

    site = serve(source)
    assert codes(site, 0, 2, 0, 0, 0) == ["NO", "OK", "NO", "NO", "NO"]
    assert site.visit().screen["title"] == "The study has stopped"
    site.stop()
    assert codes(serve(source), 2, 2) == ["OK", "OK"]
