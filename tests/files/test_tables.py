import csv
import io
import random

import pytest

from aschlab.core.errors import StudyError
from aschlab.files import read_rows, read_text

CLEAN = 'id,question_text,right\n007,"Où est, le café?",NA\n1.10,Is it {{ x }}?,no\nNone,“Yes” – €5,\n'
ROWS = [
    {"id": "007", "question_text": "Où est, le café?", "right": "NA"},
    {"id": "1.10", "question_text": "Is it {{ x }}?", "right": "no"},
    {"id": "None", "question_text": "“Yes” – €5", "right": ""},
]


def separated(rows, separator, quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n", quoting=quoting).writerows(rows)
    return text.getvalue()


def saved(tmp_path, content, name="items.csv"):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def mistakes(path):
    with pytest.raises(StudyError) as caught:
        read_rows(path)
    assert {mistake.file for mistake in caught.value.mistakes} == {str(path)}
    return caught.value.mistakes


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_encodings_and_line_endings_give_the_same_rows(tmp_path, encoding, ending):
    assert read_rows(saved(tmp_path, CLEAN.replace("\n", ending).encode(encoding))) == (ROWS, [2, 3, 4])


@pytest.mark.parametrize("name", ["items.csv", "items.TSV", "items.txt"])
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    "above",
    ["", "\n\n", "Questions\n", "Questions, spring; draft\n\n", "Questions{0}{0}\n{0}{0}\n", "sep={0}\n"],
)
def test_separators_and_titles_give_the_same_rows(tmp_path, name, separator, above):
    text = above.format(separator) + separated(csv.reader(io.StringIO(CLEAN)), separator)
    first = above.count("\n") + 2
    assert read_rows(saved(tmp_path, text, name)) == (ROWS, [first, first + 1, first + 2])


def test_header_case_and_spaces_and_empty_rows_and_columns_do_not_matter(tmp_path):
    text = " ID ,Question\xa0 Text,,\n\n1,a,,\n,,,\n   \n2,b,,\n\n"
    rows = [{"id": "1", "question_text": "a"}, {"id": "2", "question_text": "b"}]
    assert read_rows(saved(tmp_path, text)) == (rows, [3, 6])


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("名前,вопрос\n水,ماء 😀\n", [{"名前": "水", "вопрос": "ماء 😀"}]),
        ('id, text\n1, "a, b"\n', [{"id": "1", "text": "a, b"}]),
        ("id;cost\na;1,5\nb;2,5\nc;3,5\n", [{"id": i, "cost": f"{n},5"} for n, i in enumerate("abc", 1)]),
        (
            "name;price, EUR\na;1,5\nb;2\n",
            [{"name": "a", "price,_eur": "1,5"}, {"name": "b", "price,_eur": "2"}],
        ),
        (",text\n0,a\n1,b\n", [{"column_1": "0", "text": "a"}, {"column_1": "1", "text": "b"}]),
        ("text\nOne; two.\nThree; four.\n", [{"text": "One; two."}, {"text": "Three; four."}]),
        ("Words for the pilot\n\nword\ncat\n", [{"word": "cat"}]),
        ('a,b,c\nyes , \xa0no\t, " x " \n', [{"a": "yes", "b": "no", "c": " x "}]),
        ('a\tb\tc\n yes\t\t5" tall \n', [{"a": "yes", "b": "", "c": '5" tall'}]),
        ("ID,Age\n,Response\n1,30\n", [{"id": "1", "age": "30"}]),
        ("V1,Q1\nResponseID,Your job?\nR_1,baker\n", [{"v1": "R_1", "q1": "baker"}]),
        ("What is your job?\nbaker\n", [{"what_is_your_job?": "baker"}]),
        ("word\n\ncat\ndog\n", [{"word": "cat"}, {"word": "dog"}]),
        ("word,count\ncat,3\ntotal,5\n", [{"word": "cat", "count": "3"}, {"word": "total", "count": "5"}]),
    ],
)
def test_a_table_reads_as_its_author_meant(tmp_path, text, rows):
    assert read_rows(saved(tmp_path, text))[0] == rows


def test_a_row_after_a_cell_of_several_lines_keeps_its_line(tmp_path):
    rows, lines = read_rows(saved(tmp_path, 'id,text\r\n1,"a\r\n\r\nb"\r\n2,c\r\n'))
    assert (rows[0]["text"], lines) == ("a\n\nb", [2, 5])


def test_whatever_the_csv_module_writes_comes_back(tmp_path):
    rng = random.Random(0)
    pieces = ["a", "007", ",", ";", "\t", '"', "\n", " ", "é", "|", "."]
    for _ in range(300):
        names = ["id", "text", "right", "wrong"][: rng.randint(2, 4)]
        table = [
            [f"q{n}", *("".join(rng.choices(pieces, k=rng.randint(0, 4))) for _ in names[1:])]
            for n in range(rng.randint(1, 5))
        ]
        path = saved(tmp_path, separated([names, *table], rng.choice(",;"), csv.QUOTE_ALL))
        assert read_rows(path)[0] == [dict(zip(names, row, strict=True)) for row in table]
        table = [[cell.strip() for cell in row] for row in table]
        path = saved(tmp_path, separated([names, *table], rng.choice(",;")))
        assert read_rows(path)[0] == [dict(zip(names, row, strict=True)) for row in table]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("id,text\n1,a\n2,b, c\n", 3, "no named column"),
        ("id,text,right\n1,a,b\n2,c\n", 3, "2 of the 3 cells"),
        ('id,text\n1,"a\n2,b\n', 2, "double quote"),
        ('id,text\n1,a\n2,"Yes" she said\n', 3, "double quote"),
        ('id\ttext\n1\t"a\n2\tb"\n3\tc\n', 2, "joins lines"),
        ("id,Text,text \n1,a,b\n", 1, "Two columns are named 'text'"),
        ("Item,,Key\nid,text,right\n", 2, "no named column"),
        ("id,text\n1,a\nid,text\n2,b\n", 3, "repeats the header"),
        ("id,mass\n,(kg)\na,3\n", 2, "units"),
        ("id,text,mass\na,b,3\nTotal,,3\n", 3, "total"),
        ("name\nSmith, John\nDoe, Jane\n", 2, "single column"),
        ("Q1,Q2\nYour job?,How old are you?\nbaker,41\nnurse,29\n", 2, "second header"),
        ("1,2\n3,4\n", 1, "not column names"),
        ("id,text\n", 1, "no row"),
        ("\n", 1, "empty"),
        ("id,text\n1,a\0\n", None, "not a text file"),
        ("id,text\n1,a\n".encode("utf-16")[:-1], None, "truncated"),
        (b"PK\x03\x04rest", None, "not a text file"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_line_and_cause(tmp_path, text, line, cause):
    (mistake,) = mistakes(saved(tmp_path, text))
    assert mistake.line == line
    assert cause in mistake.problem


def test_every_bad_row_is_named_at_once(tmp_path):
    found = mistakes(saved(tmp_path, "id,text\n1\n2,b\n3\n4,e,f\n"))
    assert [mistake.line for mistake in found] == [2, 4, 5]


def test_a_flood_of_mistakes_is_cut_short_and_counted(tmp_path):
    found = mistakes(saved(tmp_path, "id,text\n" + "1\n" * 1050))
    assert len(found) == 51
    assert "1,000 more" in found[-1].problem


def test_a_long_cell_is_read_whole(tmp_path):
    assert len(read_rows(saved(tmp_path, f"id,text\n1,{'a' * 200_000}\n"))[0][0]["text"]) == 200_000


def test_a_mistyped_name_suggests_the_file_beside_it(tmp_path):
    saved(tmp_path, CLEAN)
    assert "items.csv" in mistakes(tmp_path / "item.csv")[0].advice


def test_an_unknown_format_names_the_known_ones(tmp_path):
    assert ".xlsx" in mistakes(saved(tmp_path, CLEAN, "items.ods"))[0].advice


def test_a_file_past_the_size_limit_is_refused(tmp_path):
    path = saved(tmp_path, "")
    with path.open("wb") as file:
        file.truncate(100_000_000 + 1)
    with pytest.raises(StudyError, match="limit of 100 MB"):
        read_text(path)
