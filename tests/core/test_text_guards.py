"""Cells are text. Each use of one that spells a number or a truth value is right, or a mistake."""

import pytest

import aschlab
from aschlab.core.errors import StudyError
from aschlab.core.templates import render
from tests.sketches import heard, play, sketch

ITEM = {"low": "9", "high": "10", "truth": "7", "zero": "0", "no": "FALSE", "empty": "", "word": "tea"}
ROWS = [{"n": "10"}, {"n": "9"}, {"n": "100"}]


def rendered(template):
    return render(template, {"item": ITEM, "rows": ROWS}, ("x",))


@pytest.mark.parametrize(
    ("template", "meant"),
    [
        ("{{ item.high > item.low }}", True),
        ("{{ item.high <= item.low }}", False),
        ("{{ item.low < item.high < '11' }}", True),
        ("{{ item.high is gt item.low }}", True),
        ("{{ [item.low, item.high] | max }}", "10"),
        ("{{ [item.high, item.low] | min }}", "9"),
        ("{{ [item.high, item.low] | sort }}", ["9", "10"]),
        ("{{ rows | sort(attribute='n') | map(attribute='n') | list }}", ["9", "10", "100"]),
        ("{{ rows | selectattr('n', '>', '9') | list | length }}", 2),
        ("{% if item.empty %}full{% else %}empty{% endif %}", "empty"),
        ("{% if item.word %}full{% endif %}", "full"),
        ("{{ item.empty or 'none' }}", "none"),
        ("{{ item.zero or '5' }}", "0"),
        ("{{ item.zero != '' }}", True),
        ("{{ item.low ~ item.high }}", "910"),
        ("{{ item.word + item.high }}", "tea10"),
        ("{{ '$' + item.low + item.high }}", "$910"),
        ("{{ item.low | int + item.high | int }}", 19),
    ],
)
def test_a_use_with_one_meaning_gives_it(template, meant):
    assert rendered(template) == meant


@pytest.mark.parametrize(
    "template",
    [
        "{% if item.no %}x{% endif %}",
        "{% if item.zero %}x{% endif %}",
        "{% if false %}{% elif item.no %}x{% endif %}",
        "{% for row in rows if item.zero %}x{% endfor %}",
        "{{ 'a' if item.no else 'b' }}",
        "{{ not item.no }}",
        "{{ item.no and true }}",
        "{% if item.zero or false %}x{% endif %}",
        "{{ [item] | selectattr('no') | list }}",
        "{{ [item.zero] | select | list }}",
        "{{ item.low + item.high }}",
        "{{ item.low * 2 }}",
        "{{ item.low > 3 }}",
        "{{ 7 in [item.truth] }}",
        "{{ 7 not in [item.truth] }}",
        "{{ item.truth in range(10) }}",
        "{{ item.truth in {7: 'a'} }}",
        "{{ item.truth != 7 }}",
        "{{ item.no == false }}",
        "{{ [item.truth] == [7] }}",
        "{{ rows | selectattr('n', 'eq', 9) | list }}",
        "{{ rows | sum(attribute='n') }}",
    ],
)
def test_any_other_use_is_a_mistake(template):
    with pytest.raises(StudyError):
        rendered(template)


def with_conditions(tmp_path, conditions):
    (tmp_path / "arms.csv").write_text("peers,expert\n3,TRUE\n0,FALSE\n")
    (tmp_path / "study.yaml").write_text(
        f"conditions: {conditions}\n"
        "seats: {subject: {bot: random}}\n"
        "steps:\n"
        "  - tell: '{% if expert %}An expert speaks.{% else %}Nobody speaks.{% endif %}'\n"
    )
    return tmp_path / "study.yaml"


def test_a_control_arm_never_gets_the_treatment(tmp_path):
    with pytest.raises(StudyError, match=r"study.yaml:4.*'FALSE' is tested for truth"):
        aschlab.load(with_conditions(tmp_path, "arms.csv")).check()
    typed = with_conditions(tmp_path, "{file: arms.csv, types: {expert: bool, peers: int}}")
    assert heard(play(typed, levels={"peers": 0, "expert": False}), "subject") == ["Nobody speaks."]


def test_the_one_item_that_spells_false_is_found_before_any_call():
    items = [{"id": f"q{n}", "hint": "FALSE" if n == 173 else "a hint"} for n in range(300)]
    with pytest.raises(StudyError, match="q173"):
        aschlab.load(sketch([{"tell": "{% if item.hint %}x{% endif %}"}], items=items)).check()
