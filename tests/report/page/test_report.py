import html
import re
from dataclasses import replace

import pandas as pd
import pytest

from aschlab.core.errors import InputError
from aschlab.evaluation.analyze import analyze
from aschlab.report.page import write_report
from tests.report.page.runs import conformity, planted

pytestmark = pytest.mark.slow


@pytest.fixture
def report(tmp_path):
    def write(*runs):
        write_report(runs, tmp_path / "report.html")
        return (tmp_path / "report.html").read_text("utf-8")

    return write


def rows(page):
    """Every table row, without the intervals."""
    found = re.findall(r"<tr>(.*?)</tr>", re.sub(r" <small>.*?</small>", "", page))
    return [[html.unescape(cell) for cell in re.findall(r"<t[hd].*?>(.*?)</t[hd]>", row)] for row in found]


def table(tmp_path, name):
    (path,) = (tmp_path / "report-tables").glob(f"*-{name}")
    return path


def test_figures_and_unrounded_tables_are_saved_beside_the_page(report, tmp_path):
    results, findings = conformity()
    page = report((results, findings))
    assert {path.name for path in (tmp_path / "report-figures").glob("0*")} == {"01-y.svg", "01-y.pdf"}
    saved = pd.read_csv(table(tmp_path, "y-estimates.csv"), dtype=str)
    assert [float(low) for low in saved["low"]] == findings.estimates["low"].tolist()
    assert (
        r"7 & 10 & 70.0\% & 39.7\% to 89.2\% \\" in table(tmp_path, "y-estimates.tex").read_text()
    )  # Wilson
    assert "People: 36.8% for peers 7; Asch 1956." in page


def test_a_new_report_removes_its_own_stale_files_and_no_others(report, tmp_path):
    report(conformity())
    (tmp_path / "report-tables" / "01-mine.csv").write_text("mine")
    report(planted())
    left = {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*") if path.name != ".written"}
    tables = {f"report-tables/{name}" for name in ("01-mine.csv", "01-usage.csv", "01-usage.tex")}
    tables |= {f"report-tables/02-checklist.{ending}" for ending in ("csv", "tex")}
    assert left == {"report.html", "report-tables", *tables}


def test_a_report_that_cannot_be_finished_leaves_the_earlier_one(report, tmp_path):
    earlier = report(planted())
    (tmp_path / "report-figures").write_text("in the way")
    with pytest.raises(InputError, match="report-figures"):
        report(conformity())
    assert (tmp_path / "report.html").read_text("utf-8") == earlier


def test_runs_of_one_study_stand_side_by_side_with_people(report):
    found = rows(report(conformity(7), conformity(4, model="openai:large"), conformity(5)))
    assert found[:5] == [
        ["", "peers = 0", "peers = 7"],
        ["small (run 1)", "10.0%", "70.0%"],
        ["large", "10.0%", "40.0%"],
        ["small (run 3)", "10.0%", "50.0%"],
        ["People", "–", "36.8%"],
    ]


def test_runs_that_differ_in_more_than_their_models_say_so(report):
    assert "see seed under Methods" in report(planted(), planted(model="openai:large", seed=2))


def test_different_studies_get_a_radar_and_stand_beside_published_rows(report, tmp_path):
    def run(name, model, rate):
        entry = {
            "measure": "y",
            "headline": True,
            "figure": "none",
            "published": {"value": 0.05, "label": "G"},
        }
        return planted(lambda t: t["item"] < rate, [entry], name=f"bias/{name}", model=model)

    names = ["herd", "halo", "rumor"]
    runs = [run(name, "openai:a", rate) for name, rate in zip(names, [1, 2, 3], strict=True)]
    found = rows(report(*runs, run("halo", "openai:b", 9)))
    start = found.index(["", *names])
    assert found[start + 1 : start + 4] == [
        ["a", "10.0%", "20.0%", "30.0%"],
        ["b", "–", "90.0%", "–"],
        ["G (published)", "5.0%", "5.0%", "5.0%"],
    ]
    assert ">rumor<" in (tmp_path / "report-figures" / "01-radar.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("changes", "notice", "stamp"),
    [
        ({"provenance": {"dry_run": True}}, "were drawn at random", "Dry run"),
        ({"provenance": {"planned": 50, "limit": 20}}, "20 of the design&#39;s 50 trials", "Limited run"),
        ({"status": lambda t: "done" if t["item"] else "unfinished"}, "18 of 20 trials", "Unfinished run"),
    ],
)
def test_dry_and_unfinished_runs_are_marked_on_the_page_and_in_every_file(
    changes, notice, stamp, report, tmp_path
):
    assert notice in report(conformity(**changes))
    files = [path for path in tmp_path.glob("report-*/0*") if path.suffix != ".pdf"]
    assert files
    assert all(stamp in path.read_text("utf-8") for path in files)


def test_a_run_without_a_finished_trial_reports_alone_and_beside_another(report):
    empty = conformity(status=lambda t: "unfinished", model="openai:late")
    page = report(empty)
    assert "No trial has finished yet" in page
    assert not any("0.0%" in row for row in rows(page))
    assert ["late", "–", "–"] in rows(report(empty, conformity()))


def test_tests_and_rater_agreement_are_tabulated(report):
    entry = {"measure": "y", "by": "arm", "tests": {"test": "chi_square", "unit": "row"}, "figure": "none"}
    results, _ = planted(lambda t: t["item"] < {"a": 10, "b": 30}[t["arm"]], [entry], {"arm": ["a", "b"]}, 40)
    labels = results.trials[["trial"]].assign(
        rater="kim", measure="y", row=0, value=results.trials["y"].astype(object)
    )
    results = replace(results, labels=labels)
    found = rows(report((results, analyze(results))))
    # 80 x (|10 x 10 - 30 x 30| - 40)^2 / 40^4, with Yates's correction
    assert any(row[0] == "Chi-square" and any(cell.endswith("= 18.050") for cell in row) for row in found)
    assert any(row[:7] == ["y", "all", "kim", "judge", "true 50.0%", "true 50.0%", "80"] for row in found)


def test_labels_stay_text_in_latex_and_csv(report, tmp_path):
    labels = [r"\input{x} & 5% $a_b$ #~^", "[1]", "=1+1"]
    report(planted(lambda t: True, [{"measure": "y", "by": "arm", "figure": "none"}], {"arm": labels}))
    latex = table(tmp_path, "y-estimates.tex").read_text("utf-8")
    assert r"\textbackslash{}input\{x\} \& 5\% \$a\_b\$ \#\textasciitilde{}\textasciicircum{} & " in latex
    assert "\n{[}1{]} & " in latex
    assert pd.read_csv(table(tmp_path, "y-estimates.csv"))["arm"][2] == "'=1+1"


def test_a_long_table_is_cut_on_the_page_and_whole_in_its_file(report, tmp_path):
    page = report(planted(lambda t: t["item"], [{"measure": "y", "by": "item", "figure": "none"}], items=450))
    assert "The first 400 of 450 rows" in page
    assert len(pd.read_csv(table(tmp_path, "y-estimates.csv"))) == 450
