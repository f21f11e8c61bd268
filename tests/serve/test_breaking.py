"""Games in which an answer is lacking, a step fails or a service goes down."""

import json

import pytest

import aschlab
from aschlab.lab.remeasure import refresh
from aschlab.replication.replay import Replay
from aschlab.runner.progress import Watcher
from tests.loopback import Fail, Loopback
from tests.serve.site import study, tree
from tests.sketches import served

pytestmark = pytest.mark.slow


def public_goods(models=None, players=3, **people):
    return {
        "extends": "public_goods",
        "models": models or {"subject": "random"},
        "factors": {"network": {"ring": None, "star": None, "small_world": None}},
        "values": {"rounds": 2},
        "seats": {"player": {"count": players}},
        "analysis": [{"measure": "given"}],
        "people": {"seats": ["player"], "delay": [0, 0]} | people,
    }


def values(run, measure):
    rows = run.measures.query("measure == @measure")
    return rows.fillna({"person": ""}).groupby("person")["value"].agg(list).to_dict()


@pytest.mark.parametrize("setting", [{"drop_out": "go_on"}, {"misses": 2}, {"misses": 2, "seats": []}])
def test_a_setting_that_would_skip_a_needed_answer_is_refused(setting, serve):
    said = rf"people\.{next(iter(setting))}: This skips a person's answer at steps\.2\.steps\.0.*`fallback`"
    with pytest.raises(aschlab.StudyError, match=said):
        aschlab.load(public_goods(**setting)).check()
    if "seats" not in setting:
        with pytest.raises(aschlab.StudyError, match=said):
            serve(public_goods(**setting))


def test_the_asks_fallback_lets_a_game_go_on_without_a_person(serve):
    ask = {"ask": "member", "text": "Give?", "number": {}, "order": "together", "fallback": 0, "save": "gave"}
    steps = [{"repeat": 2, "steps": [ask, {"tell": "{{ gave.member_1 + gave.member_2 }} in all."}]}]
    measures = {"given": {"per": "gave", "value": "{{ value }}"}}
    site = serve(study(2, steps, {"measures": measures}, drop_out="go_on"))
    leaver, stayer = site.join(), site.join()
    leaver.answer(1), stayer.answer(2), leaver.asked()
    leaver.send("leave").until(page="ended")
    assert stayer.finish(lambda screen: 5)["title"] == "Thank you"
    assert "5 in all." in "".join(stayer.received)
    assert values(site.run(), "given") == {"P1": [1, None], "P2": [2, 5]}


def test_under_drop_out_model_one_missed_answer_is_the_models_and_the_persons_own_are_kept(serve):
    with Loopback(lambda request: "9") as model:
        settings = {"drop_out": "model", "misses": 2, "answer_seconds": 1, "reading_seconds": 60}
        site = serve(public_goods(served(model), players=1, **settings))
        assert (
            site.join().answer(3).until(lambda screen: screen.get("reading") or "code" in screen)["missed"]
            == 1
        )
        run = site.run()
    assert run.answers.query("player == 'stand_in'")["value"].tolist() == [9]
    assert (values(run, "given"), values(run, "payoff")) == ({"P1": [3, None]}, {"P1": [None]})


def test_a_models_unreadable_reply_is_drawn_by_lot_and_counts_in_no_measure(serve):
    with Loopback(lambda request: "Hard to say") as model:
        site = serve(public_goods(served(model), players=2, seats=["player_1"]))
        assert site.join().finish(lambda screen: 4)["title"] == "Thank you"
        run = site.run()
    drawn = run.answers.query("status == 'fallback'")
    assert drawn["note"].str.contains("drawn by lot").tolist() == [True, True]
    assert values(run, "given") == {"P1": [4, 4], "": [None, None]}
    assert values(run, "payoff") == {"P1": [pytest.approx(12 + 0.8 * (8 + drawn["value"].sum()))], "": [None]}
    assert Replay(run.folder).first_difference() is None


def test_a_trial_that_still_breaks_says_so_and_keeps_the_rounds_that_were_played(serve, tmp_path):
    rounds = [
        tree("Round {{ round }}", fallback="skip"),
        {"record": {"same": "{{ tree.member_1 == tree.member_2 }}"}},
        {"tell": "The other chose {{ tree.member_2 }}."},
    ]
    with Loopback(lambda request: "Hard to say" if "Round 2" in request.text else "Oak") as model:
        steps = [{"repeat": 3, "as": "round", "steps": rounds}]
        source = study(2, steps, {"models": served(model)}, seats=["member_1"], codes={"broken": "SORRY"})
        source["measures"]["as_last"] = {"per": "tree", "value": "{{ value == final.tree[seat] }}"}
        (file := tmp_path / "study.yaml").write_text(json.dumps(source))
        site = serve(file)
        last = site.join().finish()
        assert (last["title"], last["code"]) == ("The study could not be finished", "SORRY")
        assert (
            "member_2 has no value"
            in site.until(lambda state: state["cells"][0]["invalid"])["problems"]["G1"]
        )
        run = site.run()
    assert run.trials["status"].tolist() == ["invalid"] and run.participants["ending"].tolist() == ["broken"]
    assert values(run, "oak") == {"P1": [True, True], "": [True, None]}
    assert values(run, "same") == {"P1": [True, None]} and values(run, "as_last") == {}
    assert run.estimates.query("measure == 'oak' and played_by == 'people'")["n"].tolist() == [2]
    assert Replay(run.folder).first_difference() is None

    file.write_text(file.read_text().replace("value == 'Oak'", "value == 'Elm'"))
    refresh(run.folder, Watcher(progress=False))
    run = aschlab.open_run(run.folder)
    assert values(run, "oak")["P1"] == [False, False] and run.trials["status"].tolist() == ["invalid"]


def test_the_study_reopens_by_itself_after_an_outage(serve):
    down = []
    with Loopback(lambda request: Fail(503) if down else "Oak") as model:
        models = served(model)
        models["subject"]["patience"] = 0
        site = serve(study(2, more={"models": models}, seats=["member_1"], codes={"stopped": "SORRY"}))
        down.append(True)
        assert site.join().finish()["code"] == "SORRY"
        assert site.state()["state"].startswith("Paused until the service answers again.")
        assert site.visit().screen["title"] == "The study is paused"
        down.clear()
        site.until(lambda state: state["state"] == "Open to participants.")
        assert site.join().finish()["title"] == "Thank you"
        run = site.run()
    assert run.trials["status"].tolist() == ["done", "done"]
    assert run.participants["answered"].tolist() == [1, 1]
