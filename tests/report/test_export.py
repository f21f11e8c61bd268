import csv
import io
import json

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from aschlab.core.errors import InputError
from aschlab.report.export import write_table


def column(*values):
    return pd.Series(values, dtype=object)


def csv_rows(frame, tmp_path):
    write_table(frame, "csv", tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize(
    "text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", "  =1", "＝1", "- a list"]
)
def test_no_csv_cell_or_header_opens_as_a_formula(text, tmp_path):
    assert csv_rows(pd.DataFrame({text: [text]}), tmp_path) == [["'" + text], ["'" + text]]


def test_negative_numbers_stay_numbers_in_csv(tmp_path):
    frame = pd.DataFrame({"whole": [-3], "real": [-1.5e-9], "mixed": column(-7), "reply": ["-4"]})
    assert csv_rows(frame, tmp_path)[1] == ["-3", "-1.5e-09", "-7", "-4"]


def test_truth_values_are_numbers_in_csv_so_that_their_mean_is_a_rate(tmp_path):
    gaps = pd.array([False, None], dtype="boolean")
    frame = pd.DataFrame({"a": [True, False], "b": gaps, "c": column(np.True_, 2.5), "reply": ["True", "x"]})
    assert csv_rows(frame, tmp_path)[1:] == [["1", "0", "1", "True"], ["0", "", "2.5", "x"]]


def test_csv_keeps_awkward_text_and_every_row(tmp_path):
    texts = ['a "b", c', "one\ntwo", "one\rtwo", None, "日本語"]
    assert csv_rows(pd.DataFrame({"text": texts}), tmp_path)[1:] == [[text or ""] for text in texts]


def test_lists_and_mappings_are_json_in_csv(tmp_path):
    rows = csv_rows(pd.DataFrame({"value": column(["a", 1], {"k": True})}), tmp_path)
    assert [json.loads(cell) for (cell,) in rows[1:]] == [["a", 1], {"k": True}]


EXACT = [
    {
        "flag": True,
        "big": 2**62 + 1,
        "real": 0.1 + 0.2,
        "text": "=a\u2028b",
        "mixed": True,
        "list": ["a", "b"],
    },
    {"flag": None, "big": None, "real": None, "text": None, "mixed": None, "list": None},
    {"flag": False, "big": -1, "real": 1e-300, "text": "", "mixed": 2**70, "list": []},
    {"flag": False, "big": 0, "real": 2.0, "text": "1", "mixed": {"k": [1, "1", "\ud83d"]}, "list": ["c"]},
]


@pytest.fixture(params=["typed", "object"])
def exact(request):
    frame = pd.DataFrame({name: column(*(row[name] for row in EXACT)) for name in EXACT[0]})
    types = {"flag": "boolean", "big": "Int64", "real": "Float64", "text": "str"}
    return frame.astype(types) if request.param == "typed" else frame


def test_json_lines_are_exact(exact, tmp_path):
    write_table(exact, "jsonl", tmp_path / "t.jsonl")
    rows = [json.loads(line) for line in (tmp_path / "t.jsonl").read_text("utf-8").splitlines()]
    assert repr(rows) == repr(EXACT)


def test_parquet_is_exact_and_names_the_columns_that_it_holds_as_json(exact, tmp_path):
    write_table(exact, "parquet", tmp_path / "t.parquet")
    table = pq.read_table(tmp_path / "t.parquet")
    assert json.loads(table.schema.metadata[b"aschlab.json_columns"]) == ["mixed"]
    rows = [row | {"mixed": row["mixed"] and json.loads(row["mixed"])} for row in table.to_pylist()]
    assert repr(rows) == repr(EXACT)
    assert pd.read_parquet(tmp_path / "t.parquet")["big"][0] == 2**62 + 1


def test_json_lines_hold_nothing_that_json_forbids(capsysbinary):
    frame = pd.DataFrame({"value": column(np.nan, [np.inf, pd.NA], np.bool_(True), np.array([1, 2]))})
    write_table(frame, "jsonl", None)
    lines = capsysbinary.readouterr().out.decode().splitlines()
    assert lines == ['{"value": null}', '{"value": ["inf", null]}', '{"value": true}', '{"value": [1, 2]}']


def test_an_empty_table_keeps_its_columns(tmp_path, capsysbinary):
    empty = pd.DataFrame(columns=["trial", "value"])
    assert csv_rows(empty, tmp_path) == [["trial", "value"]]
    write_table(empty, "parquet", None)
    assert pq.read_table(io.BytesIO(capsysbinary.readouterr().out)).column_names == ["trial", "value"]


def test_a_place_that_cannot_be_written_is_the_users_mistake(tmp_path):
    with pytest.raises(InputError, match="Cannot write"):
        write_table(pd.DataFrame({"a": [1]}), "csv", tmp_path)


def test_a_failed_export_leaves_the_earlier_file(tmp_path):
    class Broken:
        def __str__(self):
            raise RuntimeError

    (tmp_path / "t.csv").write_text("earlier")
    with pytest.raises(RuntimeError):
        write_table(pd.DataFrame({"a": [Broken()]}), "csv", tmp_path / "t.csv")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("t.csv", "earlier")]


@pytest.mark.parametrize("format", ["csv", "jsonl", "parquet"])
def test_a_table_in_parts_holds_what_the_whole_one_does(format, tmp_path):
    whole = pd.DataFrame(
        {
            "reply": column(None, None, "a\nb", ""),
            "tokens": pd.array([None, None, 3, 4], dtype="Int64"),
            "request": column({"a": 1}, None, {"b": [2]}, {}),
        }
    )
    types = {"tokens": "int64", "request": "json"}
    write_table(whole, format, tmp_path / "whole")
    write_table(iter([whole[:2], whole[2:]]), format, tmp_path / "parts", types)
    read = (
        (lambda path: pq.read_table(path).to_pylist()) if format == "parquet" else (lambda p: p.read_bytes())
    )
    assert read(tmp_path / "parts") == read(tmp_path / "whole")
