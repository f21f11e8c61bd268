"""Each of people's rows is compared, or named in a note."""

import pytest

from aschlab.evaluation.analysis.human_rows import level_for
from tests.sketches import run, sketch


@pytest.mark.parametrize(
    ("cell", "levels", "expected"),
    [
        ("Low ", ["low", "high"], "low"),
        ("High stakes", ["high_stakes"], "high_stakes"),
        ("A", ["a", "A"], "A"),
        ("1", [True, False], True),
        ("No", [True, False], False),
        ("2.0", ["2", "3"], "2"),
        ("a ", ["a", "A"], None),
        ("lo", ["low"], None),
        (None, ["none"], None),
    ],
)
def test_a_cell_names_the_one_level_that_it_spells(cell, levels, expected):
    assert level_for(cell, levels) == expected


def compared(tmp_path, rows, **entry):
    (tmp_path / "people.csv").write_text("participant,stake,offer\n" + "".join(f"{row}\n" for row in rows))
    human = {"rows": str(tmp_path / "people.csv"), "value": "offer"}
    study = sketch(
        [{"ask": "subject", "text": "Offer?", "number": {"min": 0, "max": 9}, "save": "a"}],
        factors={"stake": ["low"]},
        repetitions=4,
        measures={"offer": "{{ a.subject }}"},
        analysis=[{"measure": "offer", "by": "stake", "human": human, **entry}],
    )
    done = run(study, tmp_path / "run")
    [row] = done.likeness.to_dict("records")
    return row["n_human"], row["human_estimate"], " ".join(done.findings.entries[0].notes)


@pytest.mark.parametrize("entry", [{}, {"where": {"stake": "low"}}])
def test_rows_whose_level_is_spelled_another_way_are_counted(tmp_path, entry):
    count, mean, notes = compared(tmp_path, ["a,low,1", "b,Low ,2", 'c," LOW",6'], **entry)
    assert (count, mean) == (3, 3)
    assert "leaves out" not in notes


@pytest.mark.parametrize("entry", [{}, {"where": {"stake": "low"}}])
def test_each_row_that_is_left_out_is_named(tmp_path, entry):
    rows = ["a,low,1", "b,low,3", "c,lo,9", "d,lo,9", "e,,9", "f,low,NA"]
    count, mean, notes = compared(tmp_path, rows, **entry)
    assert (count, mean) == (2, 2)
    for part in ("leaves out 4 of people's rows", "2 with stake 'lo'", "1 with stake ''", "1 with no offer"):
        assert part in notes
