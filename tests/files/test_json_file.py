import json

import pytest

from aschlab.core.errors import StudyError
from aschlab.files import read_rows

ROWS = [{"ID": "007", "Item Text": "a\u2028b 😀", "n": 1.5}, {"ID": "no", "tags": [{"a": None}], "ok": True}]
FIRST, SECOND = (json.dumps(row, ensure_ascii=False) for row in ROWS)


def read(tmp_path, text, name="items.jsonl", encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return read_rows(tmp_path / name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text", "lines"),
    [
        ("items.jsonl", f"{FIRST}\r\n\r\n{SECOND}", [1, 3]),
        ("items.json", f"{FIRST}\n{SECOND}\n", [1, 2]),
        ("items.jsonl", f"[\n{FIRST},\n{SECOND}\n]", [2, 3]),
        ("items.json", json.dumps(ROWS, indent=2), [2, 7]),
        ("items.json", json.dumps({"items": ROWS}, indent=2), [3, 8]),
        ("items.json", f"[\n{FIRST},\n{SECOND},\n]", [2, 3]),
        ("items.json", "\n".join(json.dumps(row, indent=2) for row in ROWS), [1, 6]),
        ("items.yaml", json.dumps(ROWS, indent=2), [2, 7]),
    ],
)
def test_rows_keep_their_keys_types_and_lines(tmp_path, name, text, lines, encoding):
    assert read(tmp_path, text, name, encoding) == (ROWS, lines)


def test_every_broken_line_is_named_with_its_cause(tmp_path):
    lines = [
        '{"a": 1}',
        '{"a": ',
        '{"a": 2}',
        "{'a': 3}",
        '{"a": 4, "a": 5}',
        '{"a": NaN}',
        '{"a": "\\ud83d"}',
    ]
    with pytest.raises(StudyError) as caught:
        read(tmp_path, "\n".join(lines))
    causes = {2: "Expecting value", 4: "double quotes", 5: "'a' twice", 6: "float values", 7: "surrogates"}
    assert [mistake.line for mistake in caught.value.mistakes] == list(causes)
    assert all(causes[mistake.line] in mistake.problem for mistake in caught.value.mistakes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[\n{"a": 1},\n{"a": oops}\n]', ":3: This is not valid JSON"),
        ('[\n{"a": 1},', ":2: This is not valid JSON"),
        ('[{"a": 1}]\n[{"a": 2}]', ":2: This is not valid JSON: Extra"),
        ('{"train": [{"a": 1}],\n"test": [{"a": 2}]}', "train, test. Name one under `key`"),
        ("[]", "no rows"),
        ("[7]", "names and values"),
        ('{"a": ' * 51 + "1" + "}" * 51, "limit of 50 levels"),
        pytest.param("[" * 100_000, "limit of 50 levels", id="endless"),
        pytest.param('{"a": ' + "9" * 5000 + "}", "4300 digits", id="long number"),
    ],
)
def test_a_broken_json_file_is_refused(tmp_path, text, message):
    with pytest.raises(StudyError, match=message):
        read(tmp_path, text, "items.json")


def test_a_yaml_file_of_rows_must_be_a_list(tmp_path):
    with pytest.raises(StudyError, match="not a list of rows"):
        read(tmp_path, "a: 1", "items.yaml")
