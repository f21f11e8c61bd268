import pytest

from aschlab.core.errors import StudyError
from aschlab.files import parse_yaml_value, read_yaml

pytestmark = pytest.mark.slow


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "study.yaml").write_bytes(text.encode(encoding))
    return read_yaml(tmp_path / "study.yaml")


@pytest.mark.parametrize(
    "text",
    ["yes", "no", "on", "NA", "None", "1:2", "2024-01-02", "007", "1_000", "0x1F", ".nan", "1e999", "="],
)
def test_words_that_older_yaml_converts_stay_text(text):
    assert parse_yaml_value(f"[{text}]") == [text]


def test_booleans_numbers_and_null_keep_their_types():
    values = parse_yaml_value('[true, False, 0, -3, 0.50, 1e3, null, "true", !!str 1]')
    assert repr(values) == "[True, False, 0, -3, 0.5, 1000.0, None, 'true', '1']"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_key_and_list_position_has_its_line(tmp_path, encoding):
    text = "# note\r\nname: café\r\nsteps:\r\n  - tell: |\r\n      a\r\n      b\r\n\r\n  - ask: c\r\n"
    value, lines = read(tmp_path, text, encoding)
    assert value == {"name": "café", "steps": [{"tell": "a\nb\n"}, {"ask": "c"}]}
    assert lines == {
        (): 2,
        ("name",): 2,
        ("steps",): 3,
        ("steps", 0): 4,
        ("steps", 0, "tell"): 4,
        ("steps", 1): 8,
        ("steps", 1, "ask"): 8,
    }


def test_own_keys_win_a_merge_and_then_the_first_source(tmp_path):
    value, lines = read(tmp_path, "a: &a {x: 1, y: [1]}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}\n")
    assert value["c"] == {"x": 3, "y": [1], "z": 2}
    assert value["c"]["y"] is not value["a"]["y"]
    assert lines["c", "z"] == 2


def test_every_duplicate_key_is_named_with_both_lines(tmp_path):
    with pytest.raises(StudyError) as caught:
        read(tmp_path, "a: 1\nb:\n  c: 1\n  c: 2\na: 3\n")
    assert [(mistake.line, mistake.problem) for mistake in caught.value.mistakes] == [
        (4, "The key 'c' is already on line 3."),
        (5, "The key 'a' is already on line 1."),
    ]


@pytest.mark.parametrize(
    ("second_line", "cause"),
    [
        ("b: {{ x }}", "in quotes"),
        ("b: {{ x }} and more", "in quotes"),
        ("b: [{{ x }}, y]", "in quotes"),
        ("b: {% if x %}y{% endif %}", "in quotes"),
        ("\tb: 1", "tab"),
        ("\xa0\xa0b: 1", "no-break space"),
        ("b:\xa0c", "no-break space"),
        ("b: Answer: yes", "holds ': ' in quotes"),
        ('b: "open', "never closed"),
        ('b: "C:\\items.csv"', "backslash"),
        ("b:2", "space after the key"),
        ("b: !!python/name:os.getcwd", "python/name:os.getcwd' is not allowed"),
        ("b: *c", "undefined alias"),
        ("b: &b [*b]", "holds itself"),
        ("b: \x07", "control character"),
        ("--- {b: 1}", "second YAML document"),
        pytest.param("b: " + "[" * 60 + "]" * 60, "limit of 50 levels", id="nesting"),
    ],
)
def test_a_slip_is_explained_on_its_line(tmp_path, second_line, cause):
    with pytest.raises(StudyError) as caught:
        read(tmp_path, f"a: []\n{second_line}\n")
    (mistake,) = caught.value.mistakes
    assert (mistake.file, mistake.line) == (str(tmp_path / "study.yaml"), 2)
    assert cause in str(mistake)


@pytest.mark.parametrize(
    ("first", "width", "levels", "cause"),
    [("x", 10, 12, "1,000,000 values"), ("x" * 10_000, 10, 4, "characters"), ("x", 1, 60, "50 levels")],
    ids=["values", "characters", "depth"],
)
def test_aliases_count_as_written_out(tmp_path, first, width, levels, cause):
    rest = [f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * width)}]" for n in range(levels)]
    with pytest.raises(StudyError, match=cause):
        read(tmp_path, "\n".join([f"a0: &a0 {first}", *rest]))


@pytest.mark.parametrize("text", ["[" * 5000, "a: &a {<<: *a}"])
def test_endless_nesting_is_refused(tmp_path, text):
    with pytest.raises(StudyError, match=r"50 levels|cannot merge"):
        read(tmp_path, text)


def test_a_study_file_past_its_size_limit_is_refused(tmp_path):
    with pytest.raises(StudyError, match="limit of 2 MB"):
        read(tmp_path, "#" * 2_000_001)


@pytest.mark.parametrize("written", ["{low: Few, high: Over 40,000 people}", "{a: Well, maybe, b: No}"])
def test_a_comma_in_braces_makes_no_key_of_its_own(written):
    with pytest.raises(StudyError, match="put text that holds a comma in quotes"):
        parse_yaml_value(written)
    assert parse_yaml_value("{a: &same x, b: *same}") == {"a": "x", "b": "x"}
    assert parse_yaml_value('{a: , b: "Well, maybe"}') == {"a": None, "b": "Well, maybe"}
