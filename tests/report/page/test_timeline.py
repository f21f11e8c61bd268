import pytest

from aschlab.cli.transcript import print_transcript
from aschlab.report.page.methods import methods
from aschlab.report.page.transcripts import sample
from aschlab.report.rounds import Rounds
from tests.report.page.runs import IN_ROUNDS, in_rounds
from tests.report.page.test_transcripts import unpacked
from tests.sketches import run, sketch


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    return run(IN_ROUNDS, tmp_path_factory.mktemp("run"), in_rounds)


def first_record(result):
    return unpacked(sample(result.results, 10**6).trials[0])


def test_the_grid_has_each_seats_answer_in_each_round_and_the_curve_what_was_recorded(result):
    record = first_record(result)
    [grid], [curve] = record["grids"], record["curves"]
    assert grid["columns"] == [[["month", str(month)]] for month in range(1, 13)]
    assert dict(grid["rows"]) == {
        "subject": ["1", "2", "(refused)", *map(str, range(4, 13))],
        "peer": ["1"] * 12,
    }
    assert (curve["title"], [value for _, value in curve["points"]]) == ("stock", list(range(99, 87, -1)))


def test_the_methods_name_no_step_by_its_path(result):
    text = methods(result.results, result.findings)
    assert "judged replies as the trials went on (12 calls" in text
    assert "steps" not in text


def test_groups_and_blocks_are_no_rounds_and_a_listed_pass_goes_by_its_name():
    inner = {"groups": {"of": "a"}, "steps": [{"repeat": 9, "as": "round", "steps": [{"ask": "a"}]}]}
    rounds = Rounds({"steps": [{"repeat": ["early", "late"], "as": "phase", "steps": [{"steps": [inner]}]}]})
    row = {"step": "steps.0.steps.0.steps.0.steps.0.steps.0", "loop": [2, 7, 4]}
    assert rounds.marks(row) == (("phase", "late"), ("round", "4"))


def test_a_games_events_are_marked_by_round_and_phase(tmp_path):
    study = {
        "seats": {"good": {"bot": "random"}, "evil": {"bot": "random"}},
        "game": {"rules": "avalon", "series": 2},
    }
    record = first_record(run(study, tmp_path))
    assert {tuple(event["marks"][0]) for event in record["events"] if event["marks"]} >= {
        ("round", "1"),
        ("round", "2"),
    }
    assert {(grid["game"], len(grid["rows"])) for grid in record["grids"]} >= {(1, 6), (2, 6)}


@pytest.mark.parametrize(("show", "hidden"), [("hidden", True), ("words", None)])
def test_an_attempt_says_if_its_options_were_not_shown(tmp_path, show, hidden):
    record = first_record(run(sketch([{"ask": "subject", "choice": ["oak", "elm"], "show": show}]), tmp_path))
    assert record["answers"][0].get("hidden") is hidden


def test_the_terminal_marks_the_rounds_and_keeps_a_refusal_in_its_place(result, capsys):
    print_transcript(result, result.trials.to_dict("records")[0], None)
    third = capsys.readouterr().out.partition("\nMonth 3\n")[2].partition("\nMonth 4\n")[0]
    assert "refused reply of subject" in third and "Month 2" not in third
