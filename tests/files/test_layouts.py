"""Files of rows in the layouts that data sets and survey tools have."""

import gzip
import json

import numpy as np
import pandas as pd
import pytest

import aschlab
from aschlab import StudyError, read_rows
from tests.files.test_in_studies import SAMPLES, items, saved
from tests.files.test_workbook import workbook
from tests.sketches import heard, play, sketch


def test_single_precision_numbers_keep_the_digits_that_were_typed(tmp_path):
    assert [row["rate"] for row in items(str(SAMPLES / "single_precision.dta"))] == [1.3, 0.1]
    lists = [np.array([0.1, 2.7], "float32")] * 3
    frame = pd.DataFrame({"x": pd.array([1.3, None, 123456792], "Float32"), "all": lists})
    frame.to_parquet(tmp_path / "a.parquet")
    rows = read_rows(tmp_path / "a.parquet")[0]
    assert rows == [{"x": x, "all": [0.1, 2.7]} for x in (1.3, None, 123456792)]


def test_json_keyed_by_id_gives_a_row_for_each_key():
    rows, lines = read_rows(SAMPLES / "items_keyed_by_id.json")
    assert ([row["id"] for row in rows], lines) == (["Q1", "Q2", "Q3"], [1, 2, 3])
    assert rows[1] == {"id": "Q2", "question": "How much does music matter to you?", "max": 4}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.yaml", "Q1: {n: 1}\nQ2: {n: 2}\n"),
        ("a.json", '{"questions": {"Q1": {"n": 1}, "Q2": {"n": 2}}}'),
        ("a.json", '{"0": {"id": "Q1", "n": 1}, "1": {"id": "Q2", "n": 2}}'),
    ],
)
def test_other_documents_keyed_by_id(tmp_path, name, text):
    assert items(saved(tmp_path, name, text)) == [{"id": "Q1", "n": 1}, {"id": "Q2", "n": 2}]


def test_json_of_columns_is_not_taken_for_rows(tmp_path):
    with pytest.raises(StudyError, match='orient="records"'):
        items(saved(tmp_path, "a.json", pd.DataFrame({"a": [1, 2], "b": [3, 4]}).to_json()))


def test_a_cell_can_hold_a_list(tmp_path):
    rows = items({"file": str(SAMPLES / "options_as_a_list_in_a_cell.csv"), "types": {"references": "list"}})
    assert [row["references"] for row in rows] == [["Often", "Rarely", "Never"], ["Yes", "No, I don't"]]
    file = saved(tmp_path, "a.tsv", 'id\tx\na\t["é", "", true]\nb\t\nc\t(1, 2)\n')
    assert [row["x"] for row in read_rows(file, types={"x": "list"})[0]] == [["é", "", True], None, [1, 2]]


@pytest.mark.parametrize("cell", ["['a' 'b']", "a or b", "[a, b]", "[{1, 2}]", "[NaN]", "7"])
def test_a_cell_that_is_no_list_is_named(tmp_path, cell):
    with pytest.raises(StudyError, match=r"a\.tsv:2: .* is not a list such as"):
        read_rows(saved(tmp_path, "a.tsv", f"id\tx\na\t{cell}\n"), types={"x": "list"})


@pytest.mark.parametrize("options", [{}, {"skip": 1}])
def test_a_second_header_row_names_the_parts_of_a_question(options):
    pets = [f"which_pets_do_you_have?_{pet}" for pet in ("cat", "dog", "fish")]
    rows = read_rows(SAMPLES / "surveymonkey_tick_all.csv", **options)[0]
    assert list(rows[0]) == ["respondentid", *pets, "age"]
    assert [list(row.values()) for row in rows] == [
        ["101", "Cat", "", "Fish", "30-44"],
        ["102", "", "Dog", "", "18-29"],
    ]


def test_a_workbook_may_have_two_header_rows_and_spaces_around_cells(tmp_path):
    workbook(["ID", "Pets", None], [None, "Cat", "Dog"], [1, "yes ", " no"]).save(tmp_path / "a.xlsx")
    assert read_rows(tmp_path / "a.xlsx")[0] == [{"id": "1", "pets_cat": "yes", "pets_dog": "no"}]


def test_gzip_is_unpacked(tmp_path):
    assert len(items(str(SAMPLES / "items.csv.gz"))) == 2
    packed = gzip.compress(json.dumps({"items": [{"a": 1}]}).encode())
    assert items(saved(tmp_path, "a.json.gz", packed)) == [{"a": 1}]
    with pytest.raises(StudyError, match="cannot be unpacked"):
        items(saved(tmp_path, "b.json.gz", packed[:-9]))


def test_the_size_limit_holds_for_what_gzip_unpacks_to(tmp_path):
    with pytest.raises(StudyError, match="limit of 2 MB"):
        items(saved(tmp_path, "a.yaml.gz", gzip.compress(b" " * 2_000_001)))


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.parquet", "a.xlsx", "a.json"])
def test_a_git_lfs_pointer_is_refused(tmp_path, name):
    with pytest.raises(StudyError, match="Git LFS"):
        items(saved(tmp_path, name, (SAMPLES / "git_lfs_pointer.csv").read_bytes()))


def test_a_column_with_a_dot_is_read_in_brackets():
    study = sketch([{"tell": "{{ item['player.payoff'] }}"}], items=str(SAMPLES / "otree_dotted_names.csv"))
    assert heard(play(study), "subject") == ["30"]


def test_a_dotted_column_written_with_dots_gets_advice_that_works():
    study = sketch([{"tell": "{{ item.player.payoff }}"}], items=str(SAMPLES / "otree_dotted_names.csv"))
    with pytest.raises(StudyError, match=r"item\['player\.payoff'\]"):
        play(study)


def test_options_with_their_own_letters_are_shown_with_one_letter_each(tmp_path):
    ask = {"ask": "subject", "text": "{{ item.question }}", "choice": "{{ item.options }}"}
    study = sketch([ask], items=str(SAMPLES / "options_with_their_own_letters.json"), repetitions=2)
    for request in aschlab.load(study).run(tmp_path, report=False).calls["request"]:
        assert "\nA. $20 for sure\nB. a coin toss for $50" in request["messages"][0]["content"]
