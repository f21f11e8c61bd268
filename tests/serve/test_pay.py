"""What people are owed, and the lines that pay it."""

import pytest
from typer.testing import CliRunner

import aschlab
from aschlab.cli.commands import app
from aschlab.results.bonuses import owed_to
from aschlab.results.participants import Person
from tests.serve.site import study
from tests.serve.test_breaking import public_goods

pytestmark = pytest.mark.slow


def export(folder):
    said = CliRunner().invoke(app, ["export", str(folder), "--table", "bonuses"])
    return said.stdout, " ".join(said.stderr.split())


def test_each_id_is_paid_its_own_earnings_also_when_a_partner_left_and_after_a_restart(serve):
    """Gifts of 0 and 10 make a pot of 16, so a round earns the first 18 tokens and the second 8."""
    source = public_goods(players=2, bonus="{{ earned[seat] / 100 }}")
    site = serve(source)
    ann, bo, cy, di = (site.join(id=name) for name in ("ann", "bo", "cy", "di"))
    for keeper, giver in ((ann, bo), (cy, di)):
        keeper.answer(0), giver.answer(10)
    di.until(lambda screen: "Round 2 of 2. Tokens kept so far: 0." in screen["panel"])
    assert "Tokens kept so far: 10." in cy.until(lambda screen: "Round 2" in screen["panel"])["panel"]
    site.visit(id="ed").send("decline").until(page="ended")
    site.stop()

    site = serve(source)
    ann, bo, cy, di = (site.visit(token=one.token) for one in (ann, bo, cy, di))
    di.asked()
    assert di.send("leave").until(page="ended")["bonus"] == "Your bonus: 0.08"
    last = cy.finish(lambda screen: 0)
    assert (last["title"], last["bonus"]) == ("The study has ended early", "Your bonus: 0.18")
    assert export(site.folder) == (
        "cy,0.18\ndi,0.08\n",
        "Warning: Left out: P1, P2. They are still taking part.",
    )
    ann.answer(0), bo.answer(10)
    assert [one.finish()["bonus"] for one in (ann, bo)] == ["Your bonus: 0.36", "Your bonus: 0.16"]
    assert [one["bonus"] for one in site.state()["people"]] == ["0.36", "0.16", "0.18", "0.08", "0.00"]
    assert site.run().bonuses["amount"].tolist() == [0.36, 0.16, 0.18, 0.08, 0]
    assert export(site.folder) == ("ann,0.36\nbo,0.16\ncy,0.18\ndi,0.08\n", "")


def test_items_add_up_and_an_amount_that_cannot_be_worked_out_is_never_zero(serve):
    steps = [
        {"ask": "member", "text": "How many?", "number": {}, "save": "n"},
        {"ask": "member", "save": "why"},
    ]
    more = {"items": [{"id": "a"}, {"id": "b"}], "measures": {}}
    site = serve(study(1, steps, more, items=2, bonus="{{ n[seat] if why[seat] else 0 }}"))
    last = site.join().finish(lambda screen: "1.25")
    assert (last["bonus"], last["person"]) == ("Your bonus: 2.50", "Your participant number: P1")
    for answers, bonus in (
        (["2", "So"], "Your bonus: 2.00"),
        (["2"], "The researcher will work out your bonus."),
    ):
        visitor = site.join()
        for answer in answers:
            visitor.answer(answer)
        visitor.asked()
        assert visitor.send("leave").until(page="ended")["bonus"] == bonus
    site.stop()
    lines, warned = export(site.folder)
    assert lines == "P1,2.50\nP2,2.00\n" and "Left out: P3." in warned


def test_in_a_series_scores_follow_the_person_from_seat_to_seat(serve):
    game = {
        "series": 4,
        "rounds": 1,
        "roles": {"Buyer": {}, "Seller": {"count": 3}},
        "phases": {"trade": [{"ask": "Buyer", "text": "Bid?", "number": {}, "save": "bid"}]},
        "score": "{{ bid[seat] if role == 'Buyer' else 100 }}",
    }
    people = {"seats": ["Buyer"], "delay": [0, 0], "bonus": "{{ sum(scores) }}"}
    site = serve({"name": "trade", "game": game, "seats": {"players": {"bot": "random"}}, "people": people})
    seen = []
    assert site.join().finish(lambda screen: seen.append(screen) or len(seen))["bonus"] == "Your bonus: 10.00"
    assert len({screen["name"] for screen in seen}) > 1
    texts = [line["text"] for line in seen[2]["lines"]]
    assert "Your score is 2." in texts and "Your score is 1." not in texts and texts.count("Bid?") == 1


@pytest.mark.parametrize(("amounts", "owed"), [([1.005], "1.01"), ([0.1, 0.2], "0.30"), ([1, -3], "0.00")])
def test_a_total_is_rounded_to_the_cent_and_is_never_below_zero(amounts, owed):
    assert str(owed_to(Person("P1", bonuses=amounts))) == owed


@pytest.mark.parametrize(
    ("bonus", "said"), [("{{ earnd }}", "Did you mean 'earned'"), ("{{ earned }}", "A bonus is a number")]
)
def test_check_finds_a_bonus_that_gives_no_amount(bonus, said):
    with pytest.raises(aschlab.StudyError, match=rf"people\.bonus: .*{said}"):
        aschlab.load(public_goods(bonus=bonus)).check()


def test_the_economic_games_promise_people_no_money(serve):
    people = {"seats": ["subject"], "delay": [0, 0]}
    visitor = serve(
        {"extends": "economic/dictator", "models": {"subject": "random"}, "people": people}
    ).join()
    visitor.finish(lambda screen: 5)
    assert "real money" not in (sent := "".join(visitor.received)) and "dollars in it are imaginary" in sent
