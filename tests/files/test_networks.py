import networkx as nx
import pytest

from aschlab import StudyError
from aschlab.files.networks import read_network
from tests.files.test_in_studies import SAMPLES, saved

PATH = [("Ana", "Ben"), ("Ben", "Cleo")]


def read(tmp_path, text, name="edges.csv", directed=False):
    saved(tmp_path, name, text)
    return read_network(tmp_path / name, directed)


def edges(graph):
    return sorted(edge if graph.is_directed() else tuple(sorted(edge)) for edge in graph.edges())


@pytest.mark.parametrize(
    ("name", "directed"),
    [("network.gexf", False), ("network_pajek.net", False), ("network_repeated_edge.gml", True)],
)
def test_graph_formats_give_their_ties_by_label(name, directed):
    graph = read_network(SAMPLES / name, False)
    assert (edges(graph), graph.is_directed()) == (PATH, directed)


@pytest.mark.parametrize(
    "name", ["edges_quoted_names.csv", "edges_weighted.csv", "edges_with_header.csv", "network.gml"]
)
def test_the_sample_networks_are_paths_of_four(name):
    assert nx.is_isomorphic(read_network(SAMPLES / name, False), nx.path_graph(4))


def test_quotes_are_no_part_of_a_node():
    assert sorted(read_network(SAMPLES / "edges_quoted_seat_ids.csv", False)["p_3"]) == ["p_1", "p_2", "p_4"]


def test_graphml_nodes_go_by_their_names_and_keep_their_ids(tmp_path):
    graph = nx.Graph([("n0", "n1"), ("n1", "n2"), ("n0", "n2", {"weight": 0})])
    nx.set_node_attributes(graph, {"n0": "Ana", "n1": "Ben", "n2": "Cleo"}, "name")
    nx.write_graphml(graph, tmp_path / "a.graphml.gz")
    found = read_network(tmp_path / "a.graphml.gz", False)
    assert (edges(found), found.nodes["Ben"]["id"]) == (PATH, "n1")


@pytest.mark.parametrize(
    ("ties", "expected"),
    [
        ("*Arcs\n*Edges\n1 2 1\n2 3 1\n1 3 0", [("1", "2"), ("2", "3")]),
        ("*Arcs\n2 1\n*Edges\n2 3", [("2", "1"), ("2", "3"), ("3", "2")]),
        ("% by sender\n*Arcslist\n3 1 2", [("3", "1"), ("3", "2")]),
    ],
)
def test_pajek_arcs_are_one_way_and_its_edges_two_way(tmp_path, ties, expected):
    graph = read(tmp_path, f"*Vertices 4\n{ties}\n", "a.net")
    assert (edges(graph), len(graph)) == (expected, 4)


@pytest.mark.parametrize(
    "text",
    [
        "# a path\n0 1 {}\n\n1  2 {'weight': 2}\n2\t3 # last\n",
        "0, 1\n1, 2\n2, 3\n",
        "0,1\n1 2\n2,3\n",
        "left\tright\n0\t1\n1\t2\n2\t3\n",
        "Our friendships\n\nfrom,to,weight\n0,1,1\n1,2,0.5\n2,3,1\n0,3,0\n",
        "0 1 0.5\n1 2 1\n2 3 2\n",
        "id,source,target\n0,1,0\n1,1,2\n2,2,3\n",
        '"","left","right"\n"1",0,1\n"2",1,2\n"3",2,3\n',
        "a;b;weight\n0;1;0,5\n1;2;1\n2;3;1\n0;3;0,0\n",
    ],
)
def test_numbered_edge_lists_in_any_layout_give_the_same_network(tmp_path, text):
    assert edges(read(tmp_path, text, "edges.txt")) == [("0", "1"), ("1", "2"), ("2", "3")]


@pytest.mark.parametrize("text", ["Ann Lee;Bo Chan\nBo Chan;Cy\n", '"Ann Lee" "Bo Chan"\n"Bo Chan" Cy\n'])
def test_names_may_hold_spaces(tmp_path, text):
    assert edges(read(tmp_path, text, "edges.txt")) == [("Ann Lee", "Bo Chan"), ("Bo Chan", "Cy")]


@pytest.mark.parametrize(
    "header",
    ["Person A,Person B", "character1,character2", "from_id,to_id", "src,dst", "V1,V2", "person_1,person_2"],
)
def test_a_usual_header_is_no_edge(tmp_path, header):
    assert edges(read(tmp_path, f"{header}\nAna,Ben\nBen,Cleo\n")) == PATH
    assert edges(read(tmp_path, f"year,{header}\n1990,Ana,Ben\n1991,Ben,Cleo\n")) == PATH


@pytest.mark.parametrize("text", ["person_1,person_2\nperson_3,person_4\n", "Ana,Ben\nBen,Cleo,2\n"])
def test_a_first_edge_is_no_header(tmp_path, text):
    assert len(edges(read(tmp_path, text))) == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ((SAMPLES / "adjacency_matrix.csv").read_text(), "a matrix"),
        (",1,2\n1,0,1\n2,1,0\n", "a matrix"),
        ("0 1 1\n1 0 0\n1 0 0\n", "a matrix"),
        ("0,2,1\n2,0,3\n1,3,0\n", "a matrix"),
        ("Ana,Ben,Cleo\n0,1,1\n1,0,0\n1,0,0\n", "which two of the columns"),
        ("edge,left,right\n1,5,6\n2,6,7\n", "which two of the columns"),
        ("source,target\n", "no edge"),
        ("# nothing\n", "no edge"),
        ("a b\nb c d\n", ":2: Expected two nodes"),
        ("a,b\nc\n", ":2: Expected two nodes"),
        ("source,target,weight\na,b,none\n", ":2: Expected two nodes"),
        ("source,target,day\na,b,0\n", ":2: This 0 may or may not"),
        ("Source,Target,Type\na,b,Directed\n", "`directed: true`"),
        ("*Vertices 2\n*Edges\n1 3\n", ":3: Expected a vertex's number"),
        ("*Vertices 2\n*Matrix\n0 1\n1 0\n", ":2: .Matrix cannot be read"),
    ],
)
def test_what_is_no_clear_list_of_edges_is_refused(tmp_path, text, cause):
    with pytest.raises(StudyError, match=cause):
        read(tmp_path, text, "a.net")
