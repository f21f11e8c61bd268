"""What a reader would paste from the page, the terminal or a saved file is true of the run."""

import html
import re

import pandas as pd
import pytest

from aschlab.cli.summary import print_summary
from aschlab.report.page import headline, write_report
from aschlab.report.page.methods import methods
from aschlab.report.page.tabular import latex, tabulate
from tests.report.page.runs import conformity, planted
from tests.sketches import run, sketch

pytestmark = pytest.mark.slow

ASK = {"ask": "subject", "text": "Well?", "choice": ["yes", "no"], "show": "words", "save": "a"}
YES = {"y": "{{ a.subject == 'yes' }}"}


def agreeing(_messages):
    return "yes"


def denying(_messages):
    return "no"


def refusing(_messages):
    return "I'm sorry, but I can't help with that."


def page_of(folder, *runs):
    write_report(runs, folder / "report.html")
    text = (folder / "report.html").read_text("utf-8").partition("<script")[0].partition("</style>")[2]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", text)).split())


def test_an_exploratory_analysis_is_called_so_wherever_its_numbers_go(tmp_path):
    entry = {"measure": "y", "headline": True}
    plan = {"sha256": "abc", "frozen": "2026-01-01", "late": False, "trials": 10, "planned": [True, False]}
    plan["changes"] = ["`values.cut` was changed", "The analysis “Late” was not in the plan"]
    analysis = [entry | {"title": "Early"}, entry | {"title": "Late", "chance": 0.5}]
    ours = planted(lambda t: t["item"] < 7, analysis, provenance={"plan": plan})
    assert re.match(r"The rate of y [^:]*Exploratory, and not as planned: The rate", headline(*ours))
    assert (
        "The planned analysis was “Early”. The exploratory analysis was “Late”. We deviated from the plan as "
        "follows: the value “cut” was changed; the analysis “Late” was not in the plan."
    ) in methods(*ours)
    page = page_of(tmp_path, ours, conformity(name="other"))
    assert "Early planned 10" in page and "Late exploratory 10" in page
    files = sorted(path for path in tmp_path.glob("report-*/*-y*") if path.suffix != ".pdf")
    marked = {path.name for path in files if "Exploratory analysis" in path.read_text("utf-8")}
    assert marked == {"03-y.svg", "04-y-estimates.csv", "04-y-estimates.tex"}


def test_scripted_players_results_do_not_stand_under_the_models_name(tmp_path):
    entry = {"measure": "y", "by": "who", "published": {"value": 0.5}, "headline": {"who": "always no"}}
    factors = {"who": {"model": {"model": "subject"}, "always no": {"script": "no"}}}
    study = sketch(
        [ASK], {"subject": "{{ who }}"}, factors=factors, measures=YES, analysis=[entry], repetitions=2
    )
    result = run(study, tmp_path / "run", agreeing)
    assert list(result.estimates["scripted"]) == [False, True]
    assert "0.0% (95% CI 0.0% to 65.8%) for “always no” (scripted)" in page_of(
        tmp_path, (result.results, result.findings)
    )
    [saved] = tmp_path.glob("report-tables/*-comparison.csv")
    ours = pd.read_csv(saved).dropna(subset="n").set_index("who")["whose"]
    assert "agreeing" in ours["model"] and ours["always no"] == "Scripted players"


def settling(rounds, **keys):
    """Four populations in each arm. None stands for one that had not settled after 25 rounds."""
    entry = {"measure": "took", "censored": "open", "by": "arm", "control": {"arm": "control"}, **keys}
    factors = {"arm": {"treated": rounds, "control": [None] * 4}}
    measures = {
        "took": {"label": "rounds", "value": "{{ arm[repetition - 1] or 25 }}"},
        "open": "{{ arm[repetition - 1] is none }}",
    }
    return sketch([ASK], factors=factors, measures=measures, analysis=[entry], repetitions=4)


@pytest.mark.parametrize(
    ("rounds", "said"),
    [
        (
            [16, 17, 17, 18],
            "all 4 settled, in 17.0 rounds on average; none of the 4 controls did within 25 rounds",
        ),
        ([10, 15, None, None], "2 of the 4 settled, so it takes at least 18.8 rounds on average"),
    ],
)
def test_a_time_to_an_event_is_told_by_how_many_came_to_it(tmp_path, rounds, said):
    result = run(settling(rounds, event="settled"), tmp_path / "run", agreeing)
    page = page_of(tmp_path, (result.results, result.findings))
    assert said in page
    assert "control 4 ≥ 25" in page and "0 of 4" in page and "eached 25" not in page


def test_rows_that_never_ended_give_a_lower_bound_and_a_clustered_log_rank_test_is_no_chi_square(tmp_path):
    result = run(settling([16, 17, 17, 18], cluster="repetition"), tmp_path, agreeing)
    lead = headline(result.results, result.findings)
    assert "against at least 25" in lead and "reached" not in lead
    [test] = result.tests.to_dict("records")
    assert (test["symbol"], test["df2"]) == ("F", 3) and "4 clusters" in test["note"]


def test_a_ranking_leads_with_every_place():
    points = {"hawk": 3, "dove": 1, "owl": 2}
    entry = {"measure": "y", "by": "bird", "rank": "bird"}
    lead = headline(*planted(lambda t: points[t["bird"]], [entry], {"bird": list(points)}))
    assert lead == "The ranking by mean y was: 1. hawk (3.00), 2. owl (2.00), 3. dove (1.00)."


def test_levels_go_by_the_studys_words_and_a_switch_by_its_name():
    entry = {
        "measure": "y",
        "by": ["talk", "offer"],
        "control": {"talk": False},
        "headline": {"talk": True, "offer": 2},
    }
    study = (lambda t: t["talk"], [entry], {"talk": [False, True], "offer": [2, 5]})
    assert "100.0% for talk and offer 2, against 0.0% for no talk:" in headline(*planted(*study))
    words = {"talk": {"True": "after a talk", "False": "in silence"}, "offer": "at ${}"}
    assert "100.0% after a talk at $2, against 0.0% in silence:" in headline(*planted(*study, words=words))


def test_a_headline_over_several_groups_gives_them_all():
    errs, entry = (
        {"alone": 1, "weak": 2, "strong": 9},
        {"measure": "y", "by": "arm", "control": {"arm": "alone"}},
    )
    lead = headline(
        *planted(lambda t: t["item"] < errs[t["arm"]], [entry | {"headline": True}], {"arm": list(errs)})
    )
    assert re.search(r"The difference was \+80.0 points \(.*\) for “strong”", lead)


def test_a_run_of_refusals_says_that_first_and_keeps_peoples_rates_as_rates(tmp_path):
    analysis = [{"measure": "y", "human": {"value": 0.007, "source": "Asch"}}]
    result = run(
        sketch([ASK], measures=YES, analysis=analysis, repetitions=10), tmp_path / "run", refusing, limit=2
    )
    assert (
        headline(result.results, result.findings)
        .partition("trials. ")[2]
        .startswith("The model refused every time")
    )
    page = page_of(tmp_path, (result.results, result.findings))
    assert "2 of 10 trials (2 of them invalid)" in page
    assert "People: 0.7%" in page and "0.007" not in page.partition("The study as it was run")[0]


def test_two_models_in_one_run_are_compared_on_the_page_and_in_the_terminal(tmp_path, capsys):
    result = run(sketch([ASK], measures=YES, repetitions=8), tmp_path / "run", [denying, agreeing])
    assert re.search(
        r"Between models\. .*agreeing \+100.0", page_of(tmp_path, (result.results, result.findings))
    )
    print_summary(result)
    assert re.search(r"(?s)between models.*agreeing +\+100.0 pts", capsys.readouterr().out)


def test_the_calls_of_a_removed_level_are_counted_apart(tmp_path):
    for levels in ([1, 2, 3], [1]):
        result = run(sketch([ASK], factors={"n": levels}), tmp_path, agreeing)
    text = methods(result.results, result.findings)
    assert (
        "played subject (1 call" in text
        and "made 3 model calls" in text
        and "Of these calls, 2 served" in text
    )


def test_the_radar_names_each_study_that_it_leaves_out(tmp_path):
    entry = {"measure": "y", "headline": True, "figure": "none"}
    runs = [planted(lambda t: t["item"] < 2, [entry], name=name) for name in "abc"]
    runs += [
        planted(lambda t: t["item"], [entry], name="sums"),
        planted(lambda t: True, [entry], items=2, name="few"),
    ]
    page = page_of(tmp_path, *runs)
    assert "leaves out sums, whose main result is no rate" in page
    assert "leaves out few, with too few trials" in page


@pytest.mark.parametrize(
    ("text", "rows", "parts"), [("short", 30, 1), ("short", 100, 3), ("word " * 40, 14, 3)]
)
def test_a_long_latex_table_is_split_into_pages_under_one_number(text, rows, parts):
    written = latex(tabulate("t", "Caption.", [("what", [text] * rows)], [], pd.DataFrame()))
    assert written.count(r"\begin{table}") == written.count(r"\toprule") == parts
    assert (written.count(r"\addtocounter{table}{-1}"), written.count(text.strip())) == (parts - 1, rows)
