import networkx as nx
import pytest

from aschlab import StudyError, read_rows
from aschlab.files.networks import read_network
from aschlab.files.node_matching import match_nodes, seat_texts
from tests.files.test_in_studies import SAMPLES
from tests.sketches import play, sketch


def seats(*texts):
    return {f"p_{n}": [f"Participant {n}", *own.split("|")] for n, own in enumerate(texts, 1)}


def test_an_edge_list_ties_the_people_of_a_node_table():
    rows = read_rows(SAMPLES / "people_nodes.csv")[0]
    known = {f"p_{n}": seat_texts(f"Participant {n}", row) for n, row in enumerate(rows, 1)}
    found = match_nodes(read_network(SAMPLES / "people_edges.csv", False), known)
    assert found == {"Ana": "p_1", "Ben": "p_2", "Cleo": "p_3", "Dev": "p_4"}


def test_seats_from_a_node_table_hear_their_own_ties():
    study = sketch(
        [{"tell": "Hello"}],
        {"p": {"from": "{{ data.people }}", "name": "{{ me.id }}", "script": "x"}},
        data={"people": str(SAMPLES / "people_nodes.csv")},
        topology={"file": str(SAMPLES / "people_edges.csv")},
    )
    expected = {"p_1": ["p_3"], "p_2": ["p_4"], "p_3": ["p_1", "p_4"], "p_4": ["p_2", "p_3"]}
    assert play(study)["neighbors"] == expected


@pytest.mark.parametrize(
    ("nodes", "known", "expected"),
    [
        (["p_3", "p_1"], seats("p_3", "b", "c"), "31"),
        (["Cleo", "p_1"], seats("Ana", "Ben", "Cleo"), "31"),
        (["bo_chan", "ANA"], seats("Ana", "Bo Chan"), "21"),
        (["a", "A"], seats("A", "a"), "21"),
        (["1", "2", "3"], seats("3", "1.0", "02"), "231"),
        (["10", "9", "0"], seats("Ana", "Ben", "Cleo"), "321"),
        ([2, 1], seats("Ana", "Ben"), "21"),
    ],
)
def test_nodes_go_by_name_and_only_unknown_numbers_by_order(nodes, known, expected):
    found = match_nodes(nx.path_graph(nodes), known)
    assert [found[node] for node in nodes] == [f"p_{n}" for n in expected]


def test_a_files_ids_serve_where_its_labels_name_nobody():
    graph = read_network(SAMPLES / "network.gexf", False)
    assert match_nodes(graph, seats("2", "0", "1")) == {"Ana": "p_2", "Ben": "p_3", "Cleo": "p_1"}


@pytest.mark.parametrize(
    ("nodes", "known", "cause"),
    [
        (["Xia", "Yun"], seats("Ana", "Ben"), "'Xia', which is no seat.*`from` rows"),
        (["Ana", "Benn"], seats("Ana", "Ben"), "Did you mean 'Ben'"),
        (["0", "1", "2"], seats("1", "2", "3"), "'0', which is no seat"),
        (["Ana", "Ben"], seats("Ana", "Ana", "Ben"), "could be p_1 or p_2"),
        (["Ana", "7"], seats("Ana|7", "Ben|8"), "are both p_1"),
        (["1", "2"], seats("a", "b", "c"), "2 nodes, but the trial has 3 seats"),
        (["1", "01"], seats("a", "b"), "two ways"),
    ],
)
def test_a_node_that_is_not_clearly_one_seat_is_refused(nodes, known, cause):
    with pytest.raises(StudyError, match=cause):
        match_nodes(nx.path_graph(nodes), known)


def test_a_seat_goes_by_its_name_and_by_its_rows_id_and_name():
    assert seat_texts("Dr. A", {"Id": 0, "name": "Ana", "label": None, "job": "baker"}) == [
        "Dr. A",
        "0",
        "Ana",
    ]
    assert (seat_texts("Dr. A", "Ana"), seat_texts("Dr. A")) == (["Dr. A", "Ana"], ["Dr. A"])
