"""From the link to the lobby. All participants in this folder's tests are simulated."""

from collections import Counter

import pytest

import aschlab
from tests.serve.site import study, tree

pytestmark = pytest.mark.slow

PROLIFIC = {"id": "5f3a9c0de1b2a40017c8d9e2", "study": "s1", "session": "64b0c1d2e3f4a50018a9b8c7"}
CHECK = [{"text": "How many trees?", "choice": ["One", "Two"], "correct": "Two"}]


def test_nothing_is_kept_before_consent_and_declining_gives_its_own_code(serve):
    site = serve(study(consent="May we?", codes={"declined": "NO", "finished": "YES"}))
    visitor = site.visit(id="ann")
    assert (visitor.screen["page"], visitor.screen["text"]) == ("consent", "May we?")
    assert site.state()["people"] == []
    assert visitor.send("ready").send("decline").until(page="ended")["code"] == "NO"
    assert site.join(id="bo").finish()["code"] == "YES"
    run = site.run()
    assert run.participants["ending"].tolist() == ["declined", "finished"]
    assert len(run.trials) == 1


def test_the_comprehension_check_allows_the_stated_tries_and_keeps_its_key(serve):
    site = serve(study(check=CHECK))
    careless, careful = (site.visit().send("consent") for _ in range(2))
    for visitor in (careless, careful):
        assert visitor.until(page="instructions")["check"] == [
            {"text": "How many trees?", "options": ["One", "Two"]}
        ]
        visitor.send("ready", answers=[0], failed=0).send("ready", answers=[0], failed=0)  # a double click
        visitor.until(failed=1)
    careless.send("ready", answers=[0], failed=1).until(page="ended")
    careful.send("ready", answers=[None], failed=1).until(problem="Please answer every question.")
    careful.send("ready", answers=[1], failed=1).finish()
    people = site.run().participants
    assert sorted(zip(people["ending"], people["failed_checks"], strict=True)) == [
        ("failed_check", 2),
        ("finished", 1),
    ]


def test_the_lobby_groups_by_arrival_and_counts_only_those_present(serve):
    site = serve(study(2))
    site.visit().send("consent").until(page="instructions")  # P1 never gets further
    away = site.join()
    away.socket.close()
    site.until(lambda state: not state["people"][1]["connected"])
    third = site.join()
    assert (third.screen["page"], third.screen["present"], third.screen["needed"]) == ("lobby", 1, 2)
    site.join().asked()
    site.visit(token=away.token).until(page="lobby", present=1)
    site.join().asked()
    assert [one["party"] for one in site.state()["people"]] == ["", "G2", "G1", "G1", "G2"]


def test_one_whose_wait_ran_out_is_never_seated(serve):
    site = serve(study(2, lobby_seconds=0.2, codes={"no_partner": "ALONE"}))
    for _ in range(2):
        assert site.join().until(page="ended")["code"] == "ALONE"
    assert site.run().trials.empty


def test_all_who_consented_are_debriefed_even_if_they_never_played(serve):
    site = serve(study(2, lobby_seconds=0.01, debriefing="It was about oaks."))
    assert site.join().until(page="ended")["debriefing"] == "It was about oaks."
    assert "debriefing" not in site.visit().send("decline").until(page="ended")


def test_a_model_fills_the_seats_that_the_lobby_could_not(serve):
    site = serve(study(3, lobby_seconds=0.2, no_partner="model"))
    site.visit().send("consent").until(page="instructions")  # a slow reader holds nobody up
    [[kind, names]] = site.join().finish()["partners"]
    assert "AI language model" in kind and len(names) == 2
    answers = site.run().answers.query("status == 'valid'")
    assert Counter(answers["player"]) == {"stand_in": 2, "human": 1}


def items_study(**settings):
    more = {
        "factors": {"arm": ["a", "b", "c"]},
        "items": [{"id": f"q{n}"} for n in range(6)],
        "repetitions": 1,
    }
    return study(steps=[tree("{{ arm }} {{ item.id }}")], more=more, items=3, **settings)


def seen_by(visitor):
    seen = []
    visitor.finish(lambda screen: seen.append(screen["lines"][0]["text"].split()) or "Oak")
    return tuple(zip(*seen, strict=True))


def test_cells_fill_in_balance_until_the_study_is_full(serve):
    site = serve(items_study())
    assert site.places == 6
    people = [seen_by(site.join()) for _ in range(6)]
    assert all(len(set(arms)) == 1 and len(set(items)) == 3 for arms, items in people)
    assert {arms[0] for arms, _ in people[:3]} == {arms[0] for arms, _ in people[3:]} == {"a", "b", "c"}
    assert site.visit().screen["title"] == "The study is full"
    assert site.run().trials["status"].tolist() == ["done"] * 18


def test_a_part_of_the_design_is_a_sample_of_all_items_and_the_same_in_each_cell(serve):
    source = items_study() | {"items": [{"id": f"q{n}"} for n in range(100)]}
    site = serve(source | {"people": source["people"] | {"items": 10}})
    [items] = {frozenset(seen_by(site.join())[1]) for _ in range(3)}
    assert {int(item[1:]) < 50 for item in items} == {True, False}


def test_within_a_person_meets_every_cell_and_no_item_twice(serve):
    site = serve(items_study(within=True))
    for _ in range(3):
        arms, items = seen_by(site.join())
        assert sorted(arms) == ["a", "b", "c"] and len(set(items)) == 3


def test_the_items_that_a_drop_out_never_saw_go_to_someone_else(serve):
    site = serve(items_study())
    leaver = site.join()
    leaver.asked()
    leaver.send("leave").until(page="ended")
    site.until(lambda state: not any(cell["playing"] for cell in state["cells"]))
    assert sum(len(seen_by(site.join())[0]) for _ in range(6)) == 17


def test_one_id_cannot_play_twice(serve):
    site = serve(study())
    first = site.join(**PROLIFIC)
    assert site.visit(**PROLIFIC).screen["title"] == "The study is open in another window"
    code = first.finish()["code"]
    assert site.visit(**PROLIFIC).screen["code"] == code
    for link in (PROLIFIC | {"session": "another"}, {"id": PROLIFIC["id"].upper()}):
        assert site.visit(**link).screen["title"] == "This id has already been used"
    assert len(site.run().participants) == 1


def test_a_prolific_link_resumes_in_another_browser_and_a_guessable_id_does_not(serve):
    site = serve(study())
    asks = []
    for link in (PROLIFIC, {"id": "17"}):
        asks.append((visitor := site.join(**link)).asked())
        visitor.socket.close()
    site.until(lambda state: not any(one["connected"] for one in state["people"]))
    assert site.visit(**PROLIFIC).asked() == asks[0]
    stranger = site.visit(id="17")
    assert stranger.screen["page"] == "notice" and stranger.token is None


def test_consent_from_two_tabs_of_one_browser_makes_one_participant(serve):
    site = serve(study())
    first = site.visit()
    second = site.visit(token=first.token)
    for tab in (first, second):
        tab.send("consent").until(page="instructions")
    assert len(site.state()["people"]) == 1


def test_a_link_without_a_usable_id_is_turned_away(serve):
    site = serve(study(needs_id=True))
    assert site.visit().screen["title"] == "This link is incomplete"
    for unusable in ("{{%PROLIFIC_PID%}}", "=1+1", "a,b\nc", "x" * 101):
        assert site.visit(id=unusable).screen["title"] == "This link is damaged"


@pytest.mark.parametrize(
    ("settings", "error"),
    [
        ({"seats": ["membr"]}, "no seat or role has that name.*member"),
        ({"seats": []}, "seats no person. Add --people"),
        ({"drop_out": "model", "model": "nobody"}, "No model is named 'nobody'"),
        ({"delay": [3, 1]}, "first number is above the second"),
        ({"check": [CHECK[0] | {"correct": "Six"}]}, "not under `choice`"),
    ],
)
def test_a_mistake_in_the_settings_is_named_before_anyone_comes(serve, settings, error):
    with pytest.raises(aschlab.InputError, match=error):
        serve(study(**settings))
