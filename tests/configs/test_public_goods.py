import re

import networkx as nx
import pytest

import aschlab
from tests.loopback import Loopback


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """Participant 1 gives everything. The others give 1 token for each gift of 10 that they have heard of."""

    def player(request):
        return "10" if "You are Participant 1 " in request.text else str(request.text.count(": 10"))

    with Loopback(player) as server:
        model = {"spec": "openai:planted", "base_url": server.url}
        settings = {"models.subject": model, "repetitions": 1, "values.rounds": 2}
        run = aschlab.load("public_goods", set=settings).run(
            out=tmp_path_factory.mktemp("goods"), report=False
        )
    return run, server.requests


def neighbors_in(run, network):
    return run.results.transcript(run.trials.set_index("network")["trial"][network])["neighbors"]


def test_the_four_networks_have_their_shapes(played):
    graphs = {name: nx.Graph(neighbors_in(played[0], name)) for name in played[0].trials["network"]}
    assert nx.is_isomorphic(graphs["complete"], nx.complete_graph(10))
    assert nx.is_isomorphic(graphs["ring"], nx.cycle_graph(10))
    assert nx.is_isomorphic(graphs["star"], nx.star_graph(9))
    assert graphs["small_world"].number_of_edges() == 20
    assert nx.is_connected(graphs["small_world"])


def test_a_player_hears_its_neighbors_earlier_gifts_and_nothing_else(played):
    for request in played[1]:
        named = set(re.findall(r"Participant \d+", request.text.split("Your neighbors:")[1].splitlines()[0]))
        heard = set(re.findall(r"^(Participant \d+): \d+$", request.text, re.M))
        assert heard == (named if "Round 2" in request.text else set())


def test_every_player_is_told_that_all_decide_at_once(played):
    assert all("Everyone decides at the same time" in request.text for request in played[1])


def test_no_earnings_give_away_the_gifts_that_a_player_cannot_see(played):
    assert not any("You earned" in request.text for request in played[1])


def test_gifts_and_payoffs_follow_the_network(played):
    estimates = played[0].estimates
    payoffs = estimates[estimates["measure"] == "payoff"].set_index("network")["estimate"]
    # Each token given adds 0.6 to the players' total, which is 200 without gifts.
    for network, followers in {"complete": 9, "ring": 2, "star": 9}.items():
        assert payoffs[network] == pytest.approx((200 + 0.6 * (20 + followers)) / 10)
