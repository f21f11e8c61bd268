"""Each kind of analysis, from a study file with scripted seats to the terminal, exports and report."""

import base64
import re
import shutil

import pytest
from typer.testing import CliRunner

import aschlab
from aschlab.cli.commands import app
from aschlab.core.errors import StudyError

pytestmark = pytest.mark.slow

STUDY = """\
name: planted
factors:
  arm: [alone, push]
  wording: [plain, terse]
items: items.csv
values: {lift: 2, n: "{{ item.id | int }}"}
seats:
  subject: {script: "{{ n % 5 + (lift + n % 2 * (wording == 'terse')) * (arm == 'push') }}"}
steps:
  - repeat: "{{ 2 + n % 4 }}"
    as: round
    steps:
      - {ask: subject, text: How many?, number: {min: 0, max: 20}, save: said}
measures:
  score: "{{ said.subject }}"
  high: "{{ said.subject > 3 }}"
  cut: "{{ n % 7 == 0 }}"
  each_round: {per: said, value: "{{ value + round }}"}
analysis:
  - {regress: score ~ arm * wording + item.age, control: {arm: alone}}
  - measure: score
    by: arm
    control: {arm: alone}
    equivalent: 1
    human: {rows: people.csv, value: Score, source: Our survey}
  - {measure: score, by: arm, control: {arm: alone}, censored: cut}
  - {measure: each_round, by: [arm, round], figure: curve}
  - {measure: high, where: {arm: push}, given: {arm: alone, high: false}}
  - {regress: high ~ arm, family: logit}
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "study.yaml").write_text(STUDY)
    (tmp_path / "items.csv").write_text("id,age\n" + "".join(f"{n},{20 + n * 7 % 30}\n" for n in range(20)))
    people = "".join(f"Person {n},{'push' if n % 2 else 'alone'},{n % 6}\n" for n in range(24))
    (tmp_path / "people.csv").write_text(f"Participant,Arm,Score\n{people}")
    return tmp_path


def command(*arguments):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_a_moved_run_gives_every_analysis_and_is_compared_with_another(project):
    printed = command("run", "study.yaml", "--out", "first")
    for words in (
        "arm[T.push]:wording[T.terse]",
        "against people",
        "(pooled)",
        "reached 7",
        "Trials that end early",
    ):
        assert words in printed
    command("run", "study.yaml", "--out", "second", "--set", "values.lift=3")
    shutil.move("first", "moved")
    for name in ("people.csv", "study.yaml"):
        (project / name).unlink()

    run = aschlab.open_run("moved")
    terms = run.coefficients.query("analysis == 0").set_index("term")["estimate"]
    assert terms[["arm[T.push]", "arm[T.push]:wording[T.terse]"]].tolist() == pytest.approx([2, 0.5])
    assert run.likeness[["arm", "human_estimate", "difference"]].values.tolist() == [
        ["alone", 2, 0],
        ["push", 3, 1.25],
    ]
    assert "Person" not in (project / "moved" / "run.json").read_text()
    for table, column in (("coefficients", "term"), ("likeness", "spread_ratio"), ("wordings", "wording")):
        assert column in command("export", "moved", "--table", table).splitlines()[0].split(",")

    assert "between runs" in command("report", "moved", "second")
    page = (project / "moved" / "report.html").read_text("utf-8")
    assert (
        "the change in the effect of arm “push” against “alone”, with wording “terse” against “plain”" in page
    )
    assert "Between runs." in page and "24 rows, kept in the run folder" in page
    figures = b"".join(map(base64.b64decode, re.findall(r"svg\+xml;base64,([^\"]+)", page))).decode()
    assert "n = 40" in figures and "item.age" in figures


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "arm * wording",
            "arm * wordng",
            "study.yaml:20: analysis.0.regress: No column or measure is named 'wordng'",
        ),
        (
            "arm * wording",
            "arm ** wording",
            "study.yaml:20: analysis.0.regress: The formula cannot have '**'",
        ),
        ("regress: score", "regress: scor", "study.yaml:20: analysis.0.regress: No measure is named 'scor'"),
        ("people.csv", "folk.csv", "study.yaml:25: analysis.1.human.rows: There is no file"),
        (
            "value: Score",
            "value: points",
            "study.yaml:25: analysis.1.human.value: People's rows have no column",
        ),
        ("censored: cut", "censored: cat", "study.yaml:26: analysis.2.censored: No measure is named 'cat'"),
        (
            "{arm: alone, high",
            "{arm: solo, high",
            "study.yaml:28: analysis.4.given.arm: arm has no level 'solo'",
        ),
        ("alone, high: false", "alone", "study.yaml:28: analysis.4.given: `given` names no measure"),
    ],
)
def test_a_mistake_is_reported_with_its_line(project, old, new, message):
    (project / "study.yaml").write_text(STUDY.replace(old, new))
    with pytest.raises(StudyError, match=re.escape(message)):
        aschlab.load("study.yaml")


def test_a_stray_text_among_peoples_numbers_is_reported_with_its_line(project):
    (project / "people.csv").write_text((project / "people.csv").read_text() + "Last,push,five\n")
    with pytest.raises(StudyError, match=r"people\.csv:26: score holds numbers, but here 'five'"):
        aschlab.load("study.yaml")
