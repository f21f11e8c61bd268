"""Between-subjects factors, Latin squares, and values as columns."""

from collections import Counter
from itertools import pairwise

import pytest

import aschlab
from aschlab.core.templates.latin import latin
from tests.sketches import run, sketch


def study(count, between=("arm",), first=0, **more):
    items = [{"id": f"p{n}", "party": "ab"[n % 3 > 0]} for n in range(first, count)]
    steps = [{"ask": "s", "number": {}, "save": "said"}]
    keys = {"factors": {"arm": ["x", "y", "z"], "task": [1, 2]}, "measures": {"y": "{{ said.s }}"}} | more
    between = list(between) if isinstance(between, tuple) else between
    return sketch(steps, {"s": {"script": "{{ task }}"}}, items=items, between=between, **keys)


def arms(written):
    return {slot.item: slot.cell.labels["arm"] for slot in aschlab.load(written).blueprint.design.slots()}


def test_each_item_meets_one_level_and_all_of_the_other_factors(tmp_path):
    trials = run(study(30, seed=4), tmp_path).trials
    assert set(trials["status"]) == {"done"} and len(trials) == 60
    assert set(trials.groupby("item")["arm"].nunique()) == {1} and set(trials["arm"].value_counts()) == {20}


def test_levels_are_seeded_and_balanced_within_blocks():
    blocked = {"factors": ["arm"], "block": "party"}
    counts = Counter((int(item[1:]) % 3 > 0, arm) for item, arm in arms(study(27, blocked)).items())
    assert sorted(counts.values()) == [3, 3, 3, 6, 6, 6]
    assert arms(study(27)) == arms(study(27)) != arms(study(27, seed=1))


def test_adding_items_moves_no_earlier_one_and_moving_them_is_refused(tmp_path):
    run(study(10), tmp_path)
    assert arms(study(10)).items() <= arms(study(25)).items()
    assert len(run(study(25), tmp_path).trials) == 50
    with pytest.raises(aschlab.InputError, match="`between`"):
        run(study(25, first=1), tmp_path)


def test_unknown_factors_and_blocks_are_mistakes():
    with pytest.raises(aschlab.StudyError, match=r"(?s)No factor is named 'arn'.*no column 'parti'"):
        aschlab.load(study(3, {"factors": ["arn"], "block": "parti"}))


@pytest.mark.parametrize("size", [2, 3, 4, 5, 6])
def test_a_latin_square_balances_places_and_what_follows_what(size):
    rows = [latin(row, range(size)) for row in range(size * (1 + size % 2))]
    assert all(sorted(row) == list(range(size)) for row in rows)
    for counts in (
        Counter(x for row in rows for x in enumerate(row)),
        Counter(x for row in rows for x in pairwise(row)),
    ):
        assert len(set(counts.values())) == 1 and len(counts) >= size * (size - 1)


def test_the_square_turns_with_items_within_each_arm_and_drawn_values_make_groups(tmp_path):
    values = {"order": "{{ latin(['a', 'b', 'c', 'd']) }}", "task_of": {"first": "{{ order[0] }}"}}
    played = run(
        study(12, values=values, analysis=[{"measure": "y", "by": ["arm", "task_of.first"]}]), tmp_path
    )
    assert list(played.estimates["task_of.first"].sort_values().unique()) == list("abcd")
    assert list(played.estimates["n"]) == [2] * 12
