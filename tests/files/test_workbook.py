import datetime

import openpyxl
import pytest

from aschlab.core.errors import StudyError
from aschlab.files import read_rows


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def read(book, tmp_path):
    book.save(tmp_path / "items.xlsx")
    return read_rows(tmp_path / "items.xlsx")


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        ("007", "@", "007"),
        ("NA", "General", "NA"),
        (7, "000", "007"),
        (1.1, "0.00", "1.10"),
        (1.125, "0.0", "1.125"),
        (1200.0, "General", "1200"),
        (0.1 + 0.2, "General", "0.3"),
        (-0.00001, "General", "-0.00001"),
        (0.07, "0%", "7%"),
        (False, "General", "FALSE"),
        (datetime.date(2024, 3, 1), "d/m/yy", "2024-03-01"),
        (datetime.time(1, 2), "h:mm", "01:02"),
    ],
)
def test_a_cell_is_the_text_that_was_typed(tmp_path, value, number_format, shown):
    book = workbook(["id", "text"], ["a", value])
    book.active["B2"].number_format = number_format
    assert read(book, tmp_path)[0] == [{"id": "a", "text": shown}]


def test_titles_margins_and_far_formatting_do_not_matter(tmp_path):
    book = workbook([None, "Pilot"], [], [None, "ID", "Item Text"], [None, 1, "水"], [], [None, 2])
    book.active.merge_cells("B1:C1")
    book.active["XFD1048576"].number_format = "0.0"
    book.create_sheet("Empty")
    assert read(book, tmp_path) == ([{"id": "1", "item_text": "水"}, {"id": "2", "item_text": ""}], [4, 6])


def test_a_cell_merged_over_rows_belongs_to_each(tmp_path):
    book = workbook(["kind", "text"], ["easy", "a"], [None, "b"])
    book.active.merge_cells("A2:A3")
    assert [row["kind"] for row in read(book, tmp_path)[0]] == ["easy", "easy"]


def test_errors_and_uncalculated_formulas_are_refused_by_cell(tmp_path):
    with pytest.raises(StudyError) as caught:
        read(workbook(["id", "text"], [1, "#DIV/0!"], [2, "=1+1"]), tmp_path)
    first, second = caught.value.mistakes
    assert (first.line, second.line) == (2, 3)
    assert "#DIV/0!" in first.problem
    assert "B3 holds a formula" in second.problem


def test_a_second_sheet_is_refused_until_it_is_hidden(tmp_path):
    book = workbook(["id"], ["a"])
    book.create_sheet("Old").append(["id", "text"])
    with pytest.raises(StudyError, match="'Sheet', 'Old'"):
        read(book, tmp_path)
    book["Old"].sheet_state = "hidden"
    assert read(book, tmp_path)[0] == [{"id": "a"}]


def test_a_file_that_is_no_workbook_is_refused(tmp_path):
    (tmp_path / "items.xlsx").write_text("id\n1\n")
    with pytest.raises(StudyError, match="not an XLSX workbook"):
        read_rows(tmp_path / "items.xlsx")


def test_the_size_limit_counts_the_unpacked_workbook(tmp_path, monkeypatch):
    monkeypatch.setattr("aschlab.files.workbook.MOST_BYTES", 1_000_000)
    with pytest.raises(StudyError, match="limit of 1 MB"):
        read(workbook(["text"], *([f"{n}{'a' * 30_000}"] for n in range(40))), tmp_path)
