"""One file on simulated people and on a model, and the report that compares them."""

import json
import re
from collections import Counter

import pandas as pd
import pytest
from typer.testing import CliRunner

import aschlab
from aschlab.cli.commands import app
from aschlab.report.page.comparison import studies_of
from tests.loopback import Loopback
from tests.serve.site import Site, study
from tests.sketches import conformity, planted, served

pytestmark = pytest.mark.slow


def simulate(site, people, choose):
    """`choose` gets whether peers spoke, the person's number within that cell, and the question's number."""
    counts = Counter()
    for _ in range(people):
        visitor = site.join()
        visitor.asked()
        counts[peers := len(visitor.screen["lines"]) > 1] += 1
        while visitor.until(lambda screen: "ask" in screen or screen["page"] == "ended")["page"] != "ended":
            question = int(re.search(r"\d+", visitor.texts()[0])[0])
            if (answer := choose(peers, counts[peers], question)) is None:
                visitor.send("leave").until(page="ended")
            else:
                visitor.answer(answer)
        visitor.socket.close()


def test_the_report_finds_a_planted_gap_and_no_gap_in_a_planted_null(tmp_path):
    """The model errs on 1 question of 10 alone, and on 7 after peers. People err on 1 either way."""
    with Loopback(planted) as model:
        source = conformity(served(model), repetitions=6, people={"items": 5, "delay": [0, 0]})
        (file := tmp_path / "study.yaml").write_text(json.dumps(source))
        aschlab.load(file).run(tmp_path / "model", report=False)
        calls = len(model.requests)
        with Site(
            source | {"people": source["people"] | {"seats": ["subject"]}}, tmp_path / "people"
        ) as site:
            simulate(site, 24, lambda peers, person, question: "Elm" if question == 0 else "Oak")
        assert len(model.requests) == calls
    said = CliRunner().invoke(app, ["report", str(tmp_path / "people"), str(tmp_path / "model")])
    assert said.exit_code == 0, said.output
    assert "24 people came: 24 finished." in said.output and "against people" in said.output
    [between] = map(pd.read_csv, (tmp_path / "people" / "report-tables").glob("*between-runs.csv"))
    null, gap = between.to_dict("records")
    assert (null["majority"], null["difference"], gap["difference"]) == (0, 0, pytest.approx(0.6))
    assert null["low"] < 0 < null["high"] and null["p"] > 0.5
    assert gap["low"] > 0 and gap["p"] < 0.05
    assert "clustered by person crossed with item" in gap["method"]
    page = (tmp_path / "people" / "report.html").read_text()
    assert "For people, the rate" in page and "Attrition by cell" in page
    assert "differ in more than" not in page


def test_attrition_is_counted_by_cell_and_uneven_attrition_is_flagged(serve):
    """After peers, 6 of 8 people leave at their second question. Alone, nobody does."""
    people = {"items": 2, "delay": [0, 0], "seats": ["subject"]}
    site = serve(conformity({"subject": "random"}, items=4, repetitions=8, people=people))
    asked = Counter()

    def choose(peers, person, question):
        asked[peers, person] += 1
        return None if peers and person <= 6 and asked[peers, person] == 2 else "Oak"

    site.visit().send("decline").until(page="ended")
    simulate(site, 16, choose)
    run = site.run()
    check = run.findings.checks[0]
    assert check.detail[["cell", "began", "finished", "dropped_out"]].to_numpy().tolist() == [
        ["majority = 0", 8, 8, 0], ["majority = 3", 8, 2, 6],
    ]  # fmt: skip
    assert check.detail["p"].tolist() == pytest.approx([2 * 28 / 8008] * 2)  # 2 C(8,6) / C(16,6)
    assert check.flagged and "unevenly, from 0.0% to 75.0% (majority = 3)" in check.sentence
    assert run.estimates[["n", "missing"]].to_numpy().tolist() == [[16, 0], [10, 6]]
    assert run.estimates["worst_high"][1] == 6 / 16


def test_at_a_mixed_table_only_peoples_own_rows_are_compared_with_the_model(serve, tmp_path):
    with Loopback(lambda request: "Elm") as model:
        more = {"models": served(model), "repetitions": 6}
        alone = aschlab.load(study(3, more=more, seats=[])).run(tmp_path / "model", report=False)
        site = serve(study(3, more=more, seats=["member_1"]))
        for _ in range(6):
            site.join().finish()
        mixed = site.run()
    [reported] = studies_of([(run.results, run.findings) for run in (mixed, alone)])
    assert [run.label for run in reported.runs] == ["people with test", "test"]
    [between] = reported.between.values()
    assert between.contrasts[["n", "n_control", "difference"]].to_numpy().tolist() == [[6, 6, -1]]
    assert not mixed.findings.checks[0].flagged


def test_in_a_game_people_are_compared_with_those_who_held_the_same_role(serve, tmp_path):
    """Whoever holds it, Merlin is good, so the planted gap is 0. The seats are dealt anew in each game."""
    source = {
        "name": "table",
        "repetitions": 4,
        "game": {"rules": "avalon", "players": 5},
        "seats": {"good": {"bot": "rule_based"}, "evil": {"bot": "rule_based"}},
        "measures": {
            "by_seat": {
                "per": "game",
                "each": {"seat": "{{ game.seats }}"},
                "value": "{{ game.sides[seat] == 'good' }}",
            },
            "by_role": {"per": "game", "count": "win"},
        },
        "analysis": [{"measure": "by_seat"}, {"measure": "by_role"}],
    }

    def first(screen):
        control = screen["ask"]["control"]
        return {"pick": [*range(control.get("count", 0))], "choice": 0}.get(control["kind"], "Hello.")

    bots = aschlab.load(source).run(tmp_path / "bots", report=False)
    site = serve(source | {"people": {"seats": ["Merlin"], "delay": [0, 0]}})
    for _ in range(3):
        site.join().finish(first)
    site.until(lambda state: state["cells"][0]["done"] == 3)
    mixed = site.run()
    assert mixed.estimates.query("played_by == 'people'")["n"].tolist() == [3, 3]
    [reported] = studies_of([(run.results, run.findings) for run in (mixed, bots)])
    by_seat, by_role = (entry.contrasts.iloc[0] for entry in reported.between.values())
    assert by_seat[["n", "n_control", "difference"]].tolist() == [4, 3, 0]
    assert by_role[["n", "n_control"]].tolist() == [4, 3]
