"""People's own files, named in a study."""

import json
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest

import aschlab
from tests.files.test_workbook import workbook
from tests.sketches import sketch

SAMPLES = Path(__file__).with_name("samples")


def loaded(**keys):
    return aschlab.load(sketch([{"tell": "Hello"}], **keys))


def items(written):
    return list(loaded(items=written).blueprint.design.items.values())


def saved(tmp_path, name, content):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return str(tmp_path / name)


@pytest.mark.parametrize("options", [{}, {"skip": 2}])
def test_a_qualtrics_export_gives_its_participants_alone(options):
    rows = items({"file": str(SAMPLES / "survey_three_header_rows.csv"), "types": {"Q2": "int"}} | options)
    assert [(row["q1"], row["q2"]) for row in rows] == [("baker", 41), ("nurse", 29)]


def test_a_qualtrics_workbook_has_one_row_of_labels(tmp_path):
    workbook(["ResponseId", "Q1"], ["Response ID", "Your job?"], ["R_1", "baker"]).save(tmp_path / "a.xlsx")
    assert items(str(tmp_path / "a.xlsx")) == [{"responseid": "R_1", "q1": "baker"}]


def test_a_file_with_no_header_takes_columns_and_is_refused_without():
    file = str(SAMPLES / "questions_without_header.csv")
    assert [row["key"] for row in items({"file": file, "columns": ["text", *"abcd", "key"]})] == list("BAC")
    with pytest.raises(aschlab.StudyError, match="give `columns`"):
        items(file)


@pytest.mark.parametrize("options", [{}, {"key": "examples"}])
def test_the_list_inside_a_json_object_holds_the_rows(options):
    rows = items({"file": str(SAMPLES / "wrapped_with_notice.json")} | options)
    assert [row["target"] for row in rows] == ["No", "Yes", "No"]


def test_a_key_reaches_a_nested_list(tmp_path):
    file = saved(
        tmp_path, "a.json", json.dumps({"sets": {"test": [{"a": 1}, {"a": 2}], "train": []}}, indent=1)
    )
    assert aschlab.read_rows(file, key="sets.test") == ([{"a": 1}, {"a": 2}], [4, 7])
    with pytest.raises(aschlab.StudyError, match="Did you mean 'test'"):
        items({"file": file, "key": "sets.tests"})


def test_a_list_of_plain_values_fills_a_pool_or_a_factor():
    file = str(SAMPLES / "groups_of_names.json")
    study = loaded(
        data={"names": {"file": file, "key": "north"}}, factors={"name": {"file": file, "key": "south"}}
    )
    assert study.blueprint.compiled.library["data"]["names"] == ["ALDER", "BIRCH"]
    assert study.blueprint.design.factors == {"name": ["CEDAR", "ELM"]}
    with pytest.raises(aschlab.StudyError, match="under `key`"):
        items(file)


@pytest.mark.parametrize("suffix", ["parquet", "dta", "sav"])
def test_data_sets_keep_their_types_and_gaps(tmp_path, suffix):
    frame = pd.DataFrame({"ID": ["007", "b"], "age": [41, None], "share": [0.1, 1 / 3], "job": [1, 2]})
    path, jobs = tmp_path / f"people.{suffix}", {"job": {1: "baker", 2: "nurse"}}
    if suffix == "sav":
        pyreadstat.write_sav(frame, path, variable_value_labels=jobs)
    elif suffix == "dta":
        frame.to_stata(path, write_index=False, value_labels=jobs)
    else:
        frame.assign(job=["baker", "nurse"]).to_parquet(path)
    first, second = items(str(path))
    assert repr(first) == repr({"id": "007", "age": 41, "share": 0.1, "job": "baker"})
    assert second == {"id": "b", "age": None, "share": pytest.approx(1 / 3, abs=1e-15), "job": "nurse"}


def test_types_convert_cells_and_name_the_line_of_one_that_does_not_fit(tmp_path):
    types = {"n": "int", "x": "float", "ok": "bool"}
    file = saved(tmp_path, "a.csv", "n,x,ok\n 3 ,1e3,FALSE\n,2,yes\n4.0,,1\n")
    assert repr([list(row.values()) for row in items({"file": file, "types": types})]) == repr(
        [[3, 1000.0, False], [None, 2.0, True], [4, None, True]]
    )
    with pytest.raises(aschlab.StudyError, match=r"b\.csv:3: In the column n, '2\.5' is not a whole number"):
        items({"file": saved(tmp_path, "b.csv", "n,x,ok\n1,1,1\n2.5,1,0\n"), "types": types})


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"sheet": "A"}, "`sheet` does not apply"),
        ({"typs": {}}, "Did you mean 'types'"),
        ({"encoding": "x"}, "unknown encoding"),
    ],
)
def test_an_option_that_cannot_work_is_a_mistake(tmp_path, options, problem):
    with pytest.raises(aschlab.StudyError, match=problem):
        items({"file": saved(tmp_path, "a.csv", "a\n1\n")} | options)


def test_a_sheet_is_named(tmp_path):
    book = workbook(["id"], ["a"])
    for row in (["id"], ["b"]):
        (book["Two"] if "Two" in book else book.create_sheet("Two")).append(row)
    book.save(tmp_path / "a.xlsx")
    assert items({"file": str(tmp_path / "a.xlsx"), "sheet": "Two"}) == [{"id": "b"}]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("čaj", "cp1250"),
        ("Czy wolisz małą herbatę?", "cp1250"),
        ("Perché la città è così bella?", "cp1252"),
        ("Would you pay £5 for this?", "cp1252"),
        ("お茶が好きですか", "cp932"),
        ("£5", "cp1252"),
        ("È", "cp1252"),
        ("Привет", "cp1251"),
        ("café", "mac_roman"),
    ],
)
def test_a_code_page_is_never_guessed(tmp_path, text, encoding):
    file = saved(tmp_path, "a.csv", f"id,text\n1,{text}\n".encode(encoding))
    with pytest.raises(aschlab.StudyError, match=r"a\.csv:2: .*\{file: a\.csv, encoding: cp1252\}"):
        items(file)
    assert items({"file": file, "encoding": encoding})[0]["text"] == text
