"""What a page is sent: the seat's view, the panel, the options, numbers, words and versions of texts."""

import pytest

import aschlab
from aschlab.core.languages import LANGUAGES
from aschlab.report.page.participants import procedure
from aschlab.serve.numbers import read_number
from aschlab.study.page_words import BLANK, built_in
from tests.loopback import Loopback
from tests.serve.site import study, tree
from tests.sketches import served

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("language", "readings"),
    [
        ("de", {"7,50": 7.5, "1.500": 1500, "1.500,25": 1500.25, ",5": 0.5, "7.50": None, "0.500": None}),
        (
            "en",
            {"7.50": 7.5, "1,500": 1500, "-2": -2, "7,50": None, "1.500,25": None, "1e3": None, ".": None},
        ),
        ("fr", {"7,50": 7.5, "1 500": 1500, "1\u202f500,5": 1500.5, "1.500": None, "15 00": None}),
        ("es", {"7,5": 7.5, "1.500": 1500, "7.5": None, "": None}),
        ("zh", {"７．５": 7.5, "1，500": 1500, "7,5": None}),
    ],
)
def test_a_number_is_read_by_the_language_or_not_at_all(language, readings):
    assert {typed: read_number(typed, language) for typed in readings} == readings


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_every_language_has_every_word_with_the_same_blanks(language):
    def blanks(words):
        return {key: sorted(BLANK.findall(text)) for key, text in words.items()}

    assert blanks(built_in(language)) == blanks(built_in("en"))
    assert [key for key, text in built_in(language).items() if text == built_in("en")[key]] == []


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"people": {"words": {"sennd": "Go"}}}, "Did you mean 'send'"),
        ({"people": {"words": {"bonus": "{money}"}}}, "no blank {money}"),
        ({"panel": "{{ total }}"}, "panel: 'total' is not defined"),
        (
            {"panel": "{{ tree[seat] }}"},
            "panel: Whenever a seat is asked, this reads a name that has no value",
        ),
        ({"panel": "{{ names[seat] + 1 }}"}, "panel: The template failed"),
    ],
)
def test_check_finds_mistakes_in_words_and_panels(change, said):
    with pytest.raises(aschlab.StudyError, match=said):
        aschlab.load(study(more=change)).check()


def test_a_person_with_a_view_is_sent_what_the_model_beside_them_is_sent(serve):
    rounds = [tree("Round {{ round }}", heard_by=[]), {"tell": "News {{ round }}"}]
    steps = [{"tell": "Opening"}, {"repeat": 4, "as": "round", "steps": rounds}]
    words = ["Opening", *(f"{word} {n}" for word in ("Round", "News") for n in range(1, 5))]
    with Loopback(lambda request: "Oak") as model:
        seats = {"member": {"count": 2, "model": "subject", "view": {"last": 1}}}
        site, pages = (
            serve(study(2, steps, {"models": served(model), "seats": seats}, seats=["member_1"])),
            [],
        )
        site.join().finish(lambda screen: pages.append(str(screen)) or "Oak")
    ours, theirs = (
        [[word for word in words if word in text] for text in texts]
        for texts in (pages, [request.text for request in model.requests])
    )
    assert ours == theirs and ours[-1] == ["Opening", "Round 3", "Round 4", "News 3"]


def test_the_panel_of_outside_rules_is_no_option_of_theirs_and_comes_under_the_studys(serve):
    pytest.importorskip("pyspiel")
    game = {"rules": "openspiel:tic_tac_toe", "panel": "{{ role }} of {{ len(state.seats) }}"}
    source = {
        "name": "noughts",
        "game": game,
        "seats": {"players": {"bot": "random"}},
        "panel": "Told: {{ len(told) }}",
    }
    site, screens = serve(source | {"people": {"seats": ["first"], "delay": [0, 0]}}), []
    site.join().finish(lambda screen: screens.append(screen) or 0)
    assert len(screens) >= 3 and all(one["panel"].endswith("\nfirst of 2") for one in screens)
    assert screens[0]["panel"].startswith("Told: 2\n")


def test_avalons_panel_holds_no_vote_for_a_seat_with_a_view(serve):
    seats = {"players": {"bot": "rule_based"}, "Merlin": {"human": True, "view": {"last": 1}}}
    game, panels = {"rules": "avalon", "players": 5}, set()

    def first(screen):
        panels.add(screen["panel"])
        control = screen["ask"]["control"]
        return {"pick": [*range(control.get("count", 0))], "choice": 0}.get(control["kind"], "Hello.")

    serve({"name": "table", "game": game, "seats": seats, "people": {"delay": [0, 0]}}).join().finish(first)
    [panel] = panels
    assert "Your secret role is Merlin" in panel


def test_options_keep_one_order_for_a_person_and_seats_are_in_table_order(serve):
    trees = {"choice": ["Oak", "Elm", "Ash", "Yew"], "rotate": "each"}
    who = {"ask": "member_2", "text": "Who?", "choice": "{{ seats.member }}", "rotate": "each"}
    source = study(4, [{"repeat": 4, "steps": [tree(**trees), who]}], seats=["member_2"])
    site, controls = serve(source), []
    visitor = site.join()
    for number in range(8):
        if number == 4:
            site.stop()
            visitor = (site := serve(source)).visit(token=visitor.token)
        controls.append(visitor.asked()["control"])
        visitor.answer(0)
    [order] = {tuple(control["options"]) for control in controls[::2]}
    table = {"kind": "choice", "options": [f"Participant {n}" for n in range(1, 5)], "own": 1}
    assert controls[1::2] == [table] * 4
    visitor.finish()
    answers = site.run().answers.query("person == 'P1'")
    assert answers["value"].tolist() == [order[0], "member_1"] * 4
    assert answers["options"].tolist()[::2] == [list(order)] * 4


def test_the_clock_waits_at_the_first_ask_until_the_person_begins(serve):
    visitor = serve(study(steps=[tree(), tree()])).join()
    first = visitor.asked()
    assert "seconds_left" not in visitor.screen
    assert visitor.send("begin", ask=first["id"]).next()["seconds_left"] > 100
    visitor.answer("Oak").asked()
    assert "seconds_left" in visitor.screen


def test_one_who_leaves_after_their_last_answer_has_finished(serve):
    site = serve(study(3, codes={"finished": "DONE"}, bonus="{{ len(tree) }}"))
    early, late, last = site.join(), site.join(), site.join()
    assert early.answer("Oak").screen["sent"] == "Oak"
    early.send("leave").until(page="ended")
    late.answer("Oak"), last.answer("Elm")
    assert late.until(reading=True) and late.send("leave").until(page="ended")["code"] == "DONE"
    last.finish()
    again = site.visit(token=early.token).screen
    assert (again["code"], again["bonus"]) == ("DONE", "Your bonus: 3.00")
    assert site.run().participants[["ending", "dropped_out"]].to_numpy().tolist() == [["finished", False]] * 3


def test_each_version_of_a_text_is_kept_with_who_saw_it(serve):
    site = serve(study(consent="Old terms", instructions="Old rules"))
    site.join().finish()
    (reader := site.visit()).send("consent").until(page="instructions")
    site.stop()
    site = serve(study(consent="New terms", instructions="New rules", debriefing="Thanks"))
    site.visit(token=reader.token).send("ready").finish()
    site.visit().send("consent", version=1).send("decline", version=2).until(
        title="You have chosen not to take part"
    )
    run = site.run()
    assert run.participants[["consent", "instructions", "debriefing"]].fillna("").to_numpy().tolist() == [
        ["1", "1", ""], ["1", "1, 2", "1"], ["2", "", ""],
    ]  # fmt: skip
    assert run.texts.query("page == 'consent'")["text"].tolist() == ["Old terms", "New terms"]
    assert "Not all saw the same consent and instructions" in procedure(run.results)


def test_classical_tests_count_people_and_not_their_answers(serve):
    """Three people a group give one number four times. Student's t of [1, 2, 3] and [3, 4, 5] is √6."""
    ask = {"ask": "member", "text": "{{ arm }}", "number": {}, "save": "n"}
    more = {
        "factors": {"arm": ["low", "high"]},
        "items": [{"id": name} for name in "abcd"],
        "repetitions": 3,
        "measures": {"number": "{{ n.member_1 }}"},
        "analysis": [{"measure": "number", "by": ["arm"], "cluster": "trial", "tests": ["anova"]}],
    }
    site, left = serve(study(1, [ask], more, items=4)), {"low": [1, 2, 3], "high": [3, 4, 5]}
    for _ in range(6):
        (visitor := site.join()).asked()
        number = left[visitor.texts()[0]].pop()
        visitor.finish(lambda screen, number=number: number)
    [test] = site.run().tests.to_dict("records")
    assert (test["statistic"], test["df2"], test["n"]) == (pytest.approx(6), 4, 6)
