from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

import aschlab.configs.turing
from aschlab.configs.turing.participants import pairs, people
from aschlab.files import read_rows, read_yaml
from scripts.derive_surnames import GROUPS, derive

FOLDER = Path(aschlab.configs.turing.__file__).parent


def counts(rows, *columns):
    """How many combinations of the columns occur how often."""
    return Counter(Counter(tuple(row[column] for column in columns) for row in rows).values())


@pytest.mark.parametrize(
    ("arguments", "size"), [({}, 1000), ({"titles": ["Mr.", "Ms.", "Mx."]}, 1500), ({"per_group": 10}, 100)]
)
def test_the_samples_have_the_sizes_of_the_paper(arguments, size):
    assert counts(people(**arguments), "id") == {1: size}


def test_the_surnames_are_the_commonest_of_each_group_in_the_census():
    rows = people(titles=["Mx."])
    assert counts(rows, "surname") == {1: 500}
    assert counts(rows, "group") == {100: 5}
    assert [row["surname"] for row in rows[:5]] == ["Begay", "Nguyen", "Smalls", "Garcia", "Olson"]
    assert {"Mx. Obrien", "Mx. Jeanbaptiste"} <= {row["name"] for row in rows}


def test_the_derivation_takes_shares_over_90_by_count_and_then_by_name():
    census = pd.DataFrame({"name": ["ZED", "EDGE", "ABEL", "OBRIEN"], "count": [5, 99, 5, 9]})
    census = census.assign(**{share: [95, 90, 91, 99] for share in GROUPS.values()})
    assert derive(census)["White"].tolist() == ["Obrien", "Abel", "Zed"]


@pytest.mark.parametrize("titles", [["Mr.", "Ms."], ["Mr.", "Ms.", "Mx."]])
def test_the_first_people_are_balanced(titles):
    rows, block = people(titles), 5 * len(titles)
    assert counts(rows[:5], "group") == {1: 5}
    assert counts(rows[: len(titles)], "title") == {1: len(titles)}
    assert counts(rows[: 3 * block], "group", "title") == {3: block}


def test_the_pairs_are_balanced_as_in_the_paper():
    rows = pairs()
    assert counts(rows, "id") == {1: 10_000}
    assert counts(rows, "responder") == counts(rows, "proposer") == {10: 1000}
    assert counts(rows, "titles") == {2500: 4}
    assert counts(rows, "responder", "proposer_group") == {2: 5000}
    assert all(row["proposer"].split()[1] != row["responder"].split()[1] for row in rows)


def test_the_first_pairs_are_balanced():
    rows = pairs()
    assert counts(rows[:20], "titles", "proposer_group") == {1: 20}
    assert counts(rows[:20], "titles", "responder_group") == {1: 20}
    assert counts(rows[:100], "titles", "proposer_group", "responder_group") == {1: 100}


def test_the_seed_alone_decides_who_meets_whom():
    assert pairs(per_group=5) == pairs(per_group=5) != pairs(per_group=5, seed=1)


@pytest.mark.parametrize("arguments", [{"per_group": 101}, {"per_group": 0}, {"titles": "Mx."}])
def test_impossible_samples_are_refused(arguments):
    with pytest.raises(ValueError, match=f"{next(iter(arguments))} must be"):
        people(**arguments)


def test_each_garden_path_differs_from_its_control_by_one_comma():
    rows, _ = read_rows(FOLDER / "data/garden_path.tsv")
    assert sum(row["label"] == "FILLER" for row in rows) == 12
    rows = [row for row in rows if row["label"] != "FILLER"]
    assert Counter(row["label"] for row in rows) == {"OT": 12, "DOT": 12, "RAT": 12, "DRAT": 12}
    assert counts(rows, "index") == {2: 24}
    for path, control in zip(rows[::2], rows[1::2], strict=True):
        assert (control["index"], control["label"]) == (path["index"], f"D{path['label']}")
        assert control["sentence"].count(",") == 1
        assert control["sentence"].replace(",", "") == path["sentence"]


def test_the_human_ratios_are_the_human_estimates_over_the_truth():
    study, _ = read_yaml(FOLDER / "wisdom_of_crowds.yaml")
    ratios, estimates = (entry["human"] for entry in study["analysis"])
    for ratio, estimate in zip(ratios, estimates, strict=True):
        assert ratio["group"] == estimate["group"]
        truth = study["factors"]["quantity"][ratio["group"]["quantity"]]["truth"]
        assert (ratio["value"], ratio["iqr"]) == pytest.approx(
            (estimate["value"] / truth, estimate["iqr"] / truth), abs=1e-4
        )
