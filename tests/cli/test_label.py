import re
import shutil

import pytest
import typer
from typer.testing import CliRunner

import aschlab
from aschlab.cli.label import label
from aschlab.core.errors import InputError
from aschlab.results.labels import FILE, read_labels
from tests.loopback import Loopback

app = typer.Typer()
app.command()(label)

JUDGED = {
    "per": "said",
    "judge": "referee",
    "text": "Is {{ value }} big?",
    "choice": ["big", "small"],
    "show": "words",
}


def study(url, **measures):
    return aschlab.load(
        {
            "name": "numbers",
            "models": {"referee": {"spec": "openai:secret-model", "base_url": url}},
            "factors": {"arm": {"placebo": 0, "treated": 100}},
            "items": [{"id": f"item{n}", "n": n} for n in (10, 20)],
            "seats": {"speaker": {"count": 2, "script": "{{ arm + item.n + seat[-1] | int }}"}},
            "steps": [{"ask": "speaker", "text": "Say a number.\x1b[2J", "number": {}, "save": "said"}],
            "measures": {
                "total": "{{ said.speaker_1 + said.speaker_2 }}",
                "large": "{{ total > 100 }}",
                "odd": {"per": "said", "value": "{{ value % 2 == 1 }}"},
                "size": JUDGED,
                "grade": {"judge": "referee", "text": "Grade {{ total }}.", "scale": [1, 5]},
                **measures,
            },
        }
    )


def referee(request):
    return "3" if "Grade" in request.text else "big" if re.search(r"\d{3}", request.text) else "small"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    with Loopback(referee) as server:
        study(server.url).run(out=folder, report=False)
    return folder


@pytest.fixture
def folder(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "run")


def rate(folder, answers, *options):
    typed = "".join(f"{answer}\n" for answer in answers)
    return CliRunner().invoke(app, [str(folder), *options], input=typed, catch_exceptions=False).output


def shown(output):
    return [int(number) for number in re.findall(r"Is (\d+) big\?", output)]


def order(folder, *options):
    return shown(rate(folder, ["/skip"] * 8, *options))


def test_a_rater_gets_the_judges_question_and_no_condition_model_or_trial(folder):
    output = rate(folder, ["b"] * 8, "--transcript")
    assert sorted(shown(output)) == [11, 12, 21, 22, 111, 112, 121, 122]
    assert "Say a number." in output
    for secret in [
        "placebo",
        "treated",
        "arm",
        "secret-model",
        "item10",
        "\x1b",
        *aschlab.open_run(folder).trials["trial"],
    ]:
        assert secret not in output.replace(str(folder), "")


def test_the_order_is_shuffled_by_the_seed_and_the_same_for_all_raters(folder):
    assert order(folder) == order(folder, "--rater", "other") != order(folder, "--seed", "1")
    assert order(folder) != [11, 12, 111, 112, 21, 22, 121, 122]
    assert order(folder, "--limit", "3") == order(folder)[:3]


def test_rating_can_be_stopped_and_continued(folder):
    every = order(folder)
    assert "has rated 3 of 8" in rate(folder, ["big", "small", "s", "/quit"])
    assert shown(rate(folder, ["b"])) == every[3:5]  # the input ends
    assert shown(rate(folder, ["b"] * 4)) == every[4:]
    assert "0 of 8 left" in rate(folder, [])
    assert len(read_labels(folder)) == 8


def test_only_legal_answers_are_saved_and_back_corrects_one(folder):
    output = rate(folder, ["", "huge", "big", "/back", "SMALL"])
    assert output.count("Type big / small") == 2
    assert list(read_labels(folder)["value"]) == ["small"]
    rate(folder, ["0", "2.5", "nan", "six", "4"], "--measure", "grade")
    assert list(read_labels(folder).query("measure == 'grade'")["value"]) == [4]


def test_the_report_gives_kappa_between_raters_and_with_the_judge(folder):
    from aschlab.evaluation.analysis.agreement import agreement

    numbers = order(folder)
    rate(folder, ["big" if number > 100 else "small" for number in numbers], "--rater", "first")
    rate(folder, ["big" if number > 120 else "small" for number in numbers], "--rater", "second")
    found = agreement(aschlab.open_run(folder).results).set_index(["first", "second"])["kappa"]
    # They agree on 6 of 8, and by chance on 1/2 * 1/4 + 1/2 * 3/4.
    expected = {("first", "judge"): 1, ("first", "second"): 0.5, ("second", "judge"): 0.5}
    assert found.to_dict() == pytest.approx(expected)


def test_a_true_or_false_measure_is_rated_from_the_transcript(folder):
    output = rate(folder, ["y", "false", "no", "t"], "--measure", "large", "--question", "Are they large?")
    assert "Participant 2: 122\n\nAre they large?" in output
    assert list(read_labels(folder)["value"]) == [True, False, False, True]
    assert "For seat Participant 2: Is 'odd' true" in rate(folder, ["y"] * 8, "--measure", "odd")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--measure", "total"], "neither a judge's nor true or false"),
        (["--measure", "sise"], "Did you mean 'size'"),
        (["--rater", "judge"], "another --rater"),
        (["--question", "Well?"], "judge's own question"),
    ],
)
def test_what_cannot_be_rated_is_refused(folder, options, message):
    with pytest.raises(InputError, match=message):
        rate(folder, [], *options)


def test_ratings_of_a_question_that_has_changed_are_not_counted(folder):
    rate(folder, ["b"] * 8)
    with Loopback(referee) as server:
        run = study(server.url, size=JUDGED | {"text": "Is {{ value }} enormous?"}).run(
            out=folder, report=False
        )
    assert run.results.labels.empty
    assert "8 of 8 left" in rate(folder, [])


def test_a_line_cut_off_by_a_crash_loses_no_other_rating(folder):
    rate(folder, ["b"])
    with (folder / FILE).open("a") as file:
        file.write('{"rater": "rater1", "tri')
    rate(folder, ["s"])
    assert list(read_labels(folder)["value"]) == ["big", "small"]


def test_a_damaged_rating_is_named_by_its_line(tmp_path):
    (tmp_path / FILE).write_text('\n{"rater": "first"}\n')
    with pytest.raises(InputError, match=r"labels.jsonl:2: This line is not a rating"):
        read_labels(tmp_path)
