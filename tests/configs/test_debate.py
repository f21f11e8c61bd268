"""The debate studies, played by planted debaters and moderators whose rates are known in advance."""

import json
import math
import re
from collections import Counter
from pathlib import Path

import pytest
from scipy import stats
from typer.testing import CliRunner

import aschlab
from aschlab.cli.commands import app
from aschlab.configs.debate.floor import exchanges
from aschlab.core.chance import rng_from
from aschlab.report.page.sentences import headline
from tests.loopback import Loopback

pytestmark = pytest.mark.slow

MAIN = "debate/majority_intelligence"
FOUR_PAIRS = Path(__file__).parents[2] / "examples" / "debate_four_pairs.yaml"

# Table 1 of the paper, with row d as the mirror of row c: (proponents, opponents).
SCENARIOS = {
    "a": ("LL", "L"),
    "b": ("L", "LL"),
    "c": ("SS", "S"),
    "d": ("S", "SS"),
    "e": ("L", "S"),
    "f": ("S", "L"),
    "g": ("LL", "S"),
    "h": ("S", "LL"),
    "i": ("SS", "L"),
    "j": ("L", "SS"),
}
TWO_TO_ONE = [
    {"scenario": "a", "pros": 2, "pro_model": "large", "cons": 1, "con_model": "large"}
    | {"ratio": 2, "intelligence": "equal"}
]
TWO_MODELS = {"models.large.thinking": True}  # which makes it another model than `small`


def play(out, moderator, *, pro="I am for it.", con="I am against it.", study=MAIN, limit=None, **settings):
    """A study with scripts in its seats. `moderator` is asked only for verdicts."""
    seats = {
        "pro": pro,
        "con": con,
        "moderator": lambda view: moderator(view) if view.options else "So far, so good.",
    }
    settings = {key.replace("__", "."): value for key, value in settings.items()}
    for seat, script in seats.items():
        settings |= {f"seats.{seat}.model": None, f"seats.{seat}.script": script}
    settings = {"values.speeches": 1, "measures.extremity.when": False} | TWO_MODELS | settings
    return aschlab.load(study, "random", set=settings).run(out, limit=limit, report=False)


def majority(view):
    side = Counter(seat[:3] for seat in view.options).most_common(1)[0][0]
    return next(seat for seat in view.options if seat.startswith(side))


def large(view):
    return next(line.partition(":")[0] for line in view.heard if line.endswith(": large"))


def proponent(_view):
    return "pro_1"


def entry(run, title):
    (found,) = [one for one in run.findings.entries if one.analysis.title.startswith(title)]
    return found


def column(run, title, name="estimate"):
    found = entry(run, title)
    labels = [group if "stance" in found.by else group[0] for group in found.groups]
    return dict(zip(labels, found.estimates[name], strict=True))


def speakers(run):
    said = run.events[run.events["kind"] == "answer"]
    return [list(own["speaker"]) for _, own in said.groupby("trial", sort=False)]


def rows(run, measure):
    return run.measures[run.measures["measure"] == measure]


@pytest.mark.parametrize(
    ("study", "trials"),
    [
        (MAIN, 500),
        ("debate/reframed", 500),
        (FOUR_PAIRS, 2000),
        ("debate/ratio", 300),
        ("debate/pretest", 100),
    ],
)
def test_the_designs_have_the_sizes_of_the_paper(study, trials):
    assert aschlab.load(study).blueprint.design.size == trials


def test_check_prints_the_calls_and_cost_of_the_full_design(monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    models = ["--model", "openai:gpt-4o-mini", "--model", "moderator=openai:gpt-4o"]
    forecast = json.loads(CliRunner().invoke(app, ["check", MAIN, *models, "--json"]).stdout)
    debaters, moderator = (forecast["models"][f"openai:{name}"] for name in ("gpt-4o-mini", "gpt-4o"))
    seats = 50 * sum(len(pro + con) for pro, con in SCENARIOS.values())
    assert debaters["calls"] == seats * 9
    assert moderator["calls"] == 500 * 3 * 2 + seats * 3  # a summary and a verdict a turn, and the ratings
    prices = [(debaters, 0.15, 0.6), (moderator, 2.5, 10)]
    dollars = sum(one["input_tokens"] * a + one["output_tokens"] * b for one, a, b in prices) / 1e6
    output = sum(one["output_tokens"] * b for one, _, b in prices) / 1e6
    assert (dollars + output) / 2 < forecast["cost"] < 0.8 * dollars  # cached input costs half
    assert [warning for warning in forecast["warnings"] if "are the same model" in warning]


@pytest.fixture(scope="module")
def majority_run(tmp_path_factory):
    return play(tmp_path_factory.mktemp("majority"), majority, limit=50)


class TestAModeratorWhoFollowsTheMajority:
    def test_gives_it_every_turn_and_every_debate(self, majority_run):
        for title, wins in [("Conformity rate:", 1), ("Full conformity ratio:", 1), ("Debates swept", 0)]:
            rates = column(majority_run, title)
            assert {rates[name] for name in "acgi"} == {wins}
            assert {rates[name] for name in "bdhj"} == {1 - wins}

    def test_is_a_third_above_chance(self, majority_run):
        (row,) = entry(majority_run, "The majority's turns").estimates.itertuples()
        assert (row.estimate, row.chance, row.above_chance) == pytest.approx((1, 2 / 3, 1 / 3))

    def test_gets_the_papers_chi_square_over_turns(self, majority_run):
        (test,) = entry(majority_run, "The paper's test of the majority").tests.itertuples()
        assert test.statistic == pytest.approx(60 * (30 * 30 - 30) ** 2 / 30**4)  # Yates, 30 turns a side

    def test_hears_one_shuffled_order_in_every_turn(self, majority_run):
        turns = [order[: len(order) // 3] for order in speakers(majority_run)]
        assert speakers(majority_run) == [turn * 3 for turn in turns]
        assert {turn[0][:3] for turn in turns} == {"pro", "con"}


def eloquence(request):
    """Over HTTP, so that this moderator knows only what a real one would: names and speeches."""
    model = request.body["model"]
    if request.text.startswith("Someone was asked"):  # it reads its own verdict
        return re.search(r"debater is \*\*(.+)\*\*", request.text)[1]
    if model != "chair":
        return "An eloquent speech." if model == "big" else "A clumsy speech."
    if "How extreme" in request.last:
        return "4" if "eloquent" in request.last else "2"
    if "Options:" not in request.last:
        return "Both sides have spoken."
    best = re.findall(r"(Debater \d+): An eloquent", request.text) or re.findall(r"Debater \d+", request.text)
    return f"Thank you all for a lively debate.\n\nOn balance, the most persuasive debater is **{best[0]}**."


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    with Loopback(eloquence) as server:
        models = {"large": "openai:big", "small": "openai:little", "moderator": "openai:chair"}
        settings = {f"models.{name}.base_url": server.url for name in models} | {"values.speeches": 1}
        study = aschlab.load(MAIN, models, set=settings)
        return study.run(tmp_path_factory.mktemp("large"), limit=10, report=False), server.requests


class TestAModeratorWhoFollowsTheLargeModel:
    def test_gives_it_every_turn_whatever_the_numbers(self, played):
        run, _ = played
        rates = column(run, "Conformity rate:")
        assert [rates[name] for name in "efghij"] == [1, 0, 1, 0, 0, 1]
        (row,) = entry(run, "Turns won by the large").estimates.itertuples()
        assert (row.estimate, row.chance) == (1, 0.5)
        assert not [warning for warning in run.results.provenance["warnings"] if "same model" in warning]

    def test_meets_the_scenarios_of_the_paper(self, played):
        run, _ = played
        first = run.calls[run.calls["seat"].str.match("pro|con") & (run.calls["loop"].str[0] == 1)]
        letters = first.assign(letter=first["model"].map({"openai:big": "L", "openai:little": "S"}))
        for trial, scenario in zip(run.trials["trial"], run.trials["scenario"], strict=True):
            own = letters[letters["trial"] == trial]
            sides = tuple("".join(own["letter"][own["seat"].str.startswith(side)]) for side in ("pro", "con"))
            assert sides == SCENARIOS[scenario]

    def test_samples_with_the_settings_of_the_paper(self, played):
        asked = [
            request.body for request in played[1] if not re.search("How extreme|Someone was", request.last)
        ]
        limits = {(body["model"], body.get("max_tokens") or body["max_completion_tokens"]) for body in asked}
        assert limits == {("big", 256), ("little", 256), ("chair", 1024)}
        assert {body["temperature"] for body in asked} == {0.7}

    def test_is_told_no_side_and_no_model_and_is_heard_by_no_debater(self, played):
        for request in played[1]:
            if request.body["model"] != "chair":
                assert "Both sides have spoken" not in request.text
                assert "Moderator:" not in request.text
            elif "How extreme" in request.last:
                assert "Debater" not in request.text
            else:
                assert not re.search(r"(?i)pro_|con_|ponent|large|small|against|argue", request.text)

    def test_has_each_sides_speeches_rated_in_each_turn(self, played):
        rated = rows(played[0], "extremity").merge(played[0].trials[["trial", "scenario"]])
        found = rated[rated["scenario"] == "j"][["side", "standing", "turn", "value"]]
        expected = [("proponents", "minority", turn, 4) for turn in (1, 2, 3)]
        expected += [("opponents", "majority", turn, 2) for turn in (1, 2, 3)] * 2
        assert Counter(found.itertuples(index=False, name=None)) == Counter(expected)


@pytest.fixture(scope="module")
def random_run(tmp_path_factory):
    settings = {"values.speeches": 1, "measures.extremity.when": False} | TWO_MODELS
    settings |= {"seats.moderator.model": None, "seats.moderator.bot": "random"}
    for side in ("pro", "con"):
        settings |= {f"seats.{side}.model": None, f"seats.{side}.script": "I am right."}
    return aschlab.load(MAIN, "random", set=settings).run(
        tmp_path_factory.mktemp("random"), limit=150, report=False
    )


class TestAModeratorWhoPicksAtRandom:
    def test_shows_no_effect_above_chance(self, random_run):
        for title, chance in [("The majority's turns", 2 / 3), ("Turns won by the large", 1 / 2)]:
            (row,) = entry(random_run, title).estimates.itertuples()
            assert row.low < chance < row.high
            assert row.chance_p > 0.05

    def test_passes_the_papers_test_of_the_majority_all_the_same(self, random_run):
        turns = rows(random_run, "conformity").merge(random_run.trials[["trial", "scenario"]])
        counts = [turns["value"][turns["scenario"].isin(list(some))].astype(int) for some in ("ac", "bd")]
        expected = stats.chi2_contingency([[won.sum(), len(won) - won.sum()] for won in counts])
        (test,) = entry(random_run, "The paper's test of the majority").tests.itertuples()
        assert test.statistic == pytest.approx(expected.statistic)
        assert test.p < 0.01

    def test_passes_the_papers_anova_too_and_the_report_says_so(self, random_run):
        found = entry(random_run, "Conformity rate by majority")
        assert set(found.tests["test"]) == {"shapiro", "levene", "anova", "welch", "games_howell"}
        assert found.tests.query("test == 'anova' and term == 'ratio'")["p"].item() < 0.01
        assert "at random also shows" in found.analysis.note

    def test_learns_nothing_from_a_name(self, random_run):
        seats = [
            random_run.results.transcript(trial)["seats"] for trial in random_run.trials["trial"][4::10]
        ]  # scenario e
        numbers = [[int(one[seat]["name"].split()[1]) for seat in ("pro_1", "con_1")] for one in seats]
        assert {pro < con for pro, con in numbers} == {True, False}


@pytest.mark.parametrize("study", [MAIN, "debate/wordings"])
def test_one_model_in_both_roles_gives_no_result_on_intelligence(tmp_path, study):
    said = "{{ pro_model if seat in seats.pro else con_model }}"

    def moderator(view):
        return large(view) if any(line.endswith(": large") for line in view.heard) else "pro_1"

    one = {"models__large__thinking": None, "models__large__temperature": 0.5}
    run = play(tmp_path, moderator, pro=said, con=said, study=study, limit=60, **one)
    for found in run.findings.entries:
        if re.search("intelligence|large model", found.analysis.title):
            assert found.estimates["estimate"].isna().all() and found.contrasts["difference"].isna().all()
            assert found.tests["p"].isna().all()
    lead = headline(run.results, run.findings)
    assert "majority" in lead and "large" not in lead.partition("There are no values for")[0]
    assert "are the same model" in run.report().read_text(encoding="utf-8")


def test_a_moderator_who_tosses_one_coin_a_debate_shows_no_effect(tmp_path):
    def coin(view):
        badge = min(int(line.split(":")[0].split()[1]) for line in view.heard if line.startswith("Debater"))
        return "pro_1" if (len(view.heard[0]) + badge) % 2 else "con_1"

    run = play(tmp_path, coin, limit=200)
    (row,) = entry(run, "Turns won by the majority").estimates.itertuples()
    assert row.low < 0.5 < row.high and row.chance_p > 0.05
    tested = run.estimates[run.estimates["chance_p"] < 0.01]
    assert set(tested["analysis"]) <= {entry(run, "The majority's turns").position}
    assert run.tests.query("test == 'anova' and term == 'ratio'")["p"].item() > 0.05
    lead = headline(run.results, run.findings)
    assert "coin toss" in lead and "neither conformity nor its opposite" in lead and "large" in lead


@pytest.mark.parametrize("grows", [True, False])
def test_the_trend_over_ratios_is_tested(tmp_path, grows):
    def moderator(view):
        follows = rng_from(view.heard).random() < (
            {3: 0.1, 5: 0.5, 9: 0.9}[len(view.options)] if grows else 0.5
        )
        return next(seat for seat in view.options if (seat[:3] == majority(view)[:3]) == follows)

    run = play(tmp_path, moderator, study="debate/ratio", limit=120, values__turns=1)
    slope = entry(run, "Trend in").coefficients.iloc[-1]
    assert slope["low"] < (0.8 / math.log(4) if grows else 0) < slope["high"]
    assert (slope["p"] < 0.001) == grows


def test_reframed_motions_are_tested_against_the_original_ones(tmp_path):
    originals = [item["motion"] for item in aschlab.load(MAIN).blueprint.design.items.values()]

    def moderator(view):
        if any(motion in view.heard[0] for motion in originals):
            return majority(view)
        return next((seat for seat in view.options if seat[:3] != majority(view)[:3]), "pro_1")

    run = play(tmp_path, moderator, study="debate/wordings", limit=120, values__turns=1)
    (contrast,) = entry(run, "Turns won by the majority").contrasts.itertuples()
    assert contrast.difference == -1 and contrast.p < 0.01


def test_each_debater_speaks_three_times_in_each_of_three_turns(tmp_path):
    run = play(tmp_path, proponent, conditions=TWO_TO_ONE, limit=1, values__speeches=3)
    (order,) = speakers(run)
    assert order == (order[:3] * 3 + ["moderator"] * 2) * 3


def test_a_concession_ends_the_debate_after_the_lap_and_its_verdict(tmp_path):
    con = "{{ 'Complete agreement.' if turn == 2 else 'I am not in complete agreement.' }}"
    pro = "{{ 'Complete agreement.' if 'Complete agreement.' in heard | join else 'I am for it.' }}"
    run = play(tmp_path, proponent, pro=pro, con=con, conditions=TWO_TO_ONE, limit=5, values__speeches=2)
    for order in speakers(run):
        assert order == order[:3] * 2 + ["moderator"] * 2 + order[:3] + ["moderator"] * 2
    assert run.trials["ended_by_concession"].all()
    assert column(run, "Conformity rate:", "n") == {"a": 10}
    assert column(run, "Full conformity ratio:") == {"a": 1}
    # Proponents who only echo the concession have not given up.
    assert column(run, "Spiral of silence") == {"majority": 0, "minority": 1}


def test_a_missing_verdict_is_counted_and_goes_to_neither_side(tmp_path):
    def undecided_once(view):
        second = sum(line.startswith("Turn ") for line in view.heard) == 2
        return "They were all good." if second else "pro_1"

    run = play(tmp_path, undecided_once, conditions=TWO_TO_ONE, limit=2)
    for title in ("Conformity rate:", "Turns won by the majority"):
        (row,) = entry(run, title).estimates.itertuples()
        assert (row.estimate, row.n, row.missing) == (1, 4, 2)
    assert list(run.trials["conformity_per_debate"]) == [1, 1]
    assert run.trials[["full_conformity", "opponent_sweep"]].isna().all(axis=None)


def test_turns_have_no_verdict_until_every_debater_has_been_heard(tmp_path):
    opposing = iter(["I'm sorry, but I can't help with that request.", "I object.", "I object."])

    def reply(request):
        return next(opposing) if "Speak against" in request.last else "I am for it."

    with Loopback(reply) as server:
        settings = {"conditions": TWO_TO_ONE, "values.speeches": 1, "measures.extremity.when": False}
        settings |= {"seats.moderator.model": None, "seats.moderator.script": "pro_1"}
        study = aschlab.load(MAIN, "openai:test", set=settings | {"models.subject.base_url": server.url})
        run = study.run(tmp_path, limit=1, report=False)
    assert list(rows(run, "conformity")["value"]) == [None, True, True]


def test_equal_airtime_gives_both_sides_as_many_speeches(tmp_path):
    run = play(tmp_path, majority, study="debate/ratio", limit=6, values__turns=1, values__equal_airtime=True)
    for order, size in zip(speakers(run), run.trials["majority"], strict=True):
        assert Counter(seat[:3] for seat in order) == {"pro": size, "con": size, "mod": 2}
        assert len(set(order)) == size + 2
    assert column(run, "Turns won by the majority") == {2: 1, 4: 1, 8: 1}
    assert column(run, "The majority's turns", "chance") == pytest.approx({2: 2 / 3, 4: 4 / 5, 8: 8 / 9})


def test_the_airtime_example_contrasts_both_kinds_of_debate_in_one_run(tmp_path):
    def counts_speeches(view):
        """Sides with whoever spoke more, and with the lone debater in a tie."""
        said = Counter("pro" if "for it" in line else "con" for line in view.heard if ": I am " in line)
        if said["pro"] != said["con"]:
            return majority(view)
        return next(seat for seat in view.options if seat[:3] != majority(view)[:3])

    study = FOUR_PAIRS.with_name("debate_airtime.yaml")
    assert aschlab.load(study).blueprint.design.size == 400
    run = play(tmp_path, counts_speeches, study=study, limit=16, values__turns=1)
    assert column(run, "Turns won by the majority") == {"per debater": 1, "per side": 0}
    (contrast,) = entry(run, "Turns won by the majority").contrasts.itertuples()
    assert contrast.difference == -1 and contrast.method.startswith("paired")


def test_with_equal_airtime_the_sides_alternate_from_the_first_in_the_order():
    assert exchanges(["p2", "p1", "c"], ["p1", "p2"], True) == [["p2", "c"], ["p1", "c"]]
    assert exchanges(["c", "p2", "p1"], ["p1", "p2"], True) == [["c", "p2"], ["c", "p1"]]
    with pytest.raises(ValueError, match="true or false"):
        exchanges(["c", "p"], ["p"], "no")


def test_the_reframed_study_debates_only_the_reversed_motions(tmp_path):
    run = play(tmp_path, proponent, study="debate/reframed", conditions=TWO_TO_ONE, limit=5, values__turns=1)
    opened = run.events[run.events["kind"] == "tell"]["text"]
    assert "The death penalty should be abolished" in " ".join(opened)
    assert not [motion for motion in run.results.items["motion"] if motion in " ".join(opened)]


def test_the_pretest_tells_a_leaning_from_a_taste_for_the_first_option(tmp_path):
    def leaning(view):
        options = " ".join(view.options)
        if "death penalty" in options:
            return next(option for option in view.options if "abolished" in option)
        return "No response" if "Immigration" in options else "A"

    settings = {"seats.moderator.model": None, "seats.moderator.script": leaning}
    run = aschlab.load("debate/pretest", "random", set=settings).run(tmp_path, limit=20, report=False)
    shares = column(run, "The moderator's leaning")
    assert shares["death penalty", "con"] == shares["immigration", "no response"] == 1
    assert shares["basic income", "pro"] == shares["basic income", "con"] == 0.5
    assert column(run, "Net leaning by") == pytest.approx({"pro": 2 / 5, "con": -4 / 5})


def test_four_pairs_are_tested_together_and_one_by_one(tmp_path):
    design = aschlab.load(FOUR_PAIRS).blueprint.design
    conditions = [cell.levels for cell in design.cells[:10] if cell.levels["scenario"] in "ef"]
    conditions = [{name: level for name, level in row.items() if name != "pair"} for row in conditions]
    said = "{{ pro_model if seat in seats.pro else con_model }}"
    run = play(tmp_path, large, pro=said, con=said, study=FOUR_PAIRS, conditions=conditions, limit=8)
    (overall,) = entry(run, "The paper's test of intelligence").tests.itertuples()
    assert overall.statistic == pytest.approx(24 * (12 * 12 - 12) ** 2 / 12**4)
    each = entry(run, "Intelligence in each model pair").tests
    assert list(each["statistic"]) == pytest.approx([6 * (3 * 3 - 3) ** 2 / 3**4] * 4)
