import networkx as nx
import pytest

import aschlab
from tests.sketches import play, sketch


def neighbors(topology, count=4, **given):
    state = play(sketch([{"tell": "x"}], {"p": {"count": count, "script": ""}}, topology=topology), **given)
    return ["".join(other[2:] for other in others) for others in state["neighbors"].values()]


@pytest.mark.parametrize(
    ("topology", "expected"),
    [
        ("broadcast", ["234", "134", "124", "123"]),
        ("chain", ["2", "3", "4", ""]),
        ("ring", ["24", "13", "24", "13"]),
        ("star", ["234", "1", "1", "1"]),
        ({"edges": [["p_3", "p_1"]]}, ["3", "", "1", ""]),
        ({"edges": [["p_3", "p_1"]], "directed": True}, ["", "", "1", ""]),
        ({"edges": [[2, 3], [0, 1]]}, ["2", "1", "4", "3"]),
        ({"networkx": "path_graph"}, ["2", "13", "24", "3"]),
        ({"networkx": "star_graph"}, ["234", "1", "1", "1"]),
        ({"networkx": "gnm_random_graph", "m": 6, "seed": 2024}, ["234", "134", "124", "123"]),
    ],
)
def test_each_form_gives_the_hearers_that_it_names(topology, expected):
    assert neighbors(topology) == expected


def test_a_random_network_is_seeded_by_the_repetition():
    random = {"networkx": "gnp_random_graph", "p": 0.5}
    assert neighbors(random, 9) == neighbors(random, 9) != neighbors(random, 9, repetition=2)


def test_networks_are_read_from_graphml_and_from_edge_lists(tmp_path):
    nx.write_graphml(nx.DiGraph([(1, 2), (3, 4)]), tmp_path / "net.graphml")
    (tmp_path / "net.txt").write_text("# who talks\np_1 p_4\n")
    assert neighbors({"file": str(tmp_path / "net.graphml")}) == ["2", "", "4", ""]
    assert neighbors({"file": str(tmp_path / "net.txt")}) == ["4", "", "", "1"]


def test_a_topology_can_be_a_factor():
    seats, levels = {"p": {"count": 3, "script": ""}}, {"line": "chain", "pair": {"edges": [["p_1", "p_3"]]}}
    study = sketch([{"tell": "x"}], seats, factors={"net": levels}, topology="{{ net }}")
    assert [play(study, levels={"net": net})["neighbors"]["p_1"] for net in levels] == [["p_2"], ["p_3"]]


@pytest.mark.parametrize(
    ("topology", "cause"),
    [
        ("rng", "Did you mean 'ring'"),
        ({"edges": [["p_1", "p_9"]]}, "no seat"),
        ({"networkx": "petersen_graph"}, "10 nodes, but the trial has 4 seats"),
        ({"networkx": "complete_graph", "n": 100_000}, "`n` is 100,000, but the trial has 4 seats"),
        ({"networkx": "grid_2d_graph", "m": 10**6, "n": 2}, "`m` is 1,000,000"),
        ({"networkx": "grid_graph", "dim": [10**4, 10**4]}, "`dim` is 10,000"),
        ({"networkx": "balanced_tree", "r": 10, "h": 10}, "more leaves"),
        ({"networkx": "write_graphml"}, "no generator"),
    ],
)
def test_a_topology_that_does_not_fit_is_a_mistake(topology, cause):
    with pytest.raises(aschlab.StudyError, match=cause):
        neighbors(topology)


def hub_among(column, cells, edges):
    seats = {"p": {"from": [{column: cell, "age": 20} for cell in cells], "script": "x"}}
    neighbors = play(sketch([{"ask": "p"}], seats, topology={"edges": edges}))["neighbors"]
    return max(neighbors, key=lambda seat: len(neighbors[seat]))


@pytest.mark.parametrize("column", ["node_id", "student_id", "number"])
def test_nodes_are_matched_by_the_one_column_that_holds_them(column):
    assert hub_among(column, [30, 10, 20], [[30, 10], [30, 20]]) == "p_1"


def test_nodes_that_could_be_places_or_another_column_are_refused():
    with pytest.raises(aschlab.StudyError, match="could be the seats' rank"):
        hub_among("rank", [3, 1, 2], [[3, 1], [3, 2]])
