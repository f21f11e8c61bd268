import math
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest

from aschlab.report.figures.curves import curve
from aschlab.report.figures.distributions import distribution, survival
from aschlab.report.figures.forest import intervals
from aschlab.report.figures.grids import bubble, heatmap
from aschlab.report.figures.network import Network, topology
from aschlab.report.figures.radar import radar
from aschlab.report.figures.select import draw
from tests.report.page.runs import conformity, planted

pytestmark = pytest.mark.slow

MILGRAM = [[300, 5], [315, 4], [330, 2], [345, 1], [360, 1], [375, 1], [450, 26]]


def entry(outcome, factors=None, items=10, rows=None, **analysis):
    analysis = {"measure": "z" if rows else "y", "by": list(factors or {})} | analysis
    return planted(outcome, [analysis], factors, items, rows=rows)[1].entries[0]


def lines(axes):
    return [[tuple(point) for point in line.get_xydata().round(6).tolist()] for line in axes.lines]


def texts(drawing):
    return [
        "".join(text.itertext()).strip() for text in ElementTree.fromstring(drawing.svg).findall(".//{*}text")
    ]


def test_intervals_put_the_human_value_on_the_line_of_its_group():
    found = conformity()[1].entries[0]
    (axes,) = intervals(found)[0].axes
    assert [label.get_text() for label in axes.get_yticklabels()] == ["0", "7"]
    assert lines(axes) == [[(0.1, 0), (0.7, 1)], [(0.368, 1)]]
    bars = [segment[:, 0].tolist() for segment in axes.collections[0].get_segments()]
    assert bars == found.estimates[["low", "high"]].to_numpy().tolist()


def test_a_curve_lies_at_its_levels_own_numbers_with_human_points_and_chance():
    human = [{"curve": [[4.5, 1]]}, {"value": 0.5, "group": {"offer": 2}}]
    found = entry(lambda t: t["item"] < t["offer"], {"offer": [10, 0, 2, 5]}, human=human, chance=0.5)
    assert lines(curve(found)[0].axes[0]) == [
        [(0, 0), (2, 0.2), (5, 0.5), (10, 1)],
        [(0, 0.5), (2, 0.5), (5, 0.5), (10, 0.5)],
        [(2, 0.5), (4.5, 1)],
    ]


def test_a_chain_of_seats_is_drawn_as_a_curve_by_hop():
    found = entry(
        None, rows=lambda t: [{"seat": f"relay_{n}", "value": 1 - n / 20} for n in range(1, 13)], by="seat"
    )
    assert lines(curve(found)[0].axes[0]) == [[(n, round(1 - n / 20, 6)) for n in range(1, 13)]]
    assert "Seat (relay number)" in texts(draw(found))


def test_survival_counts_those_who_reached_each_value_as_milgram_did():
    found = entry(lambda t: [0, 300, 450, 450][t["item"]], items=4, human={"distribution": MILGRAM})
    above, below = survival(found)[0].axes
    ours, people = lines(above)
    assert ours == [(0, 1), (0, 1), (300, 0.75), (450, 0.5)]
    assert (dict(people)[300], dict(people)[315], dict(people)[450]) == (1, 35 / 40, 26 / 40)
    assert [bar.get_height() for bar in below.containers[0]] == [0.25, 0.25, 0.5]
    assert [bar.get_height() * 40 for bar in below.containers[1]] == pytest.approx([n for _, n in MILGRAM])


def test_the_distribution_of_a_rate_is_over_each_trials_share():
    found = entry(
        None, items=4, rows=lambda t: [{"value": turn < [0, 1, 3, 3][t["item"]]} for turn in range(3)]
    )
    (bars,) = distribution(found)[0].axes[0].containers
    assert [(round(bar.get_center()[0], 3), bar.get_height()) for bar in bars] == [
        (0, 0.25),
        (0.333, 0.25),
        (1, 0.5),
    ]


@pytest.fixture(scope="module")
def pairs():
    rates = {("Merlin", "Merlin"): 1, ("Merlin", "Morgana"): 2, ("Morgana", "Merlin"): 8}

    def rows(trial):
        return [{"role": a, "other": b, "value": trial["item"] < rate} for (a, b), rate in rates.items()]

    return entry(None, rows=rows, by=["role", "other"])


def test_a_heat_map_runs_its_first_column_down_and_leaves_absent_pairs_blank(pairs):
    assert heatmap(pairs)[0].axes[0].collections[0].get_array().tolist() == [[0.1, 0.2], [0.8, None]]


def test_bubbles_run_their_first_column_across_and_grow_with_the_rate(pairs):
    dots = bubble(pairs)[0].axes[0].collections[0]
    assert dots.get_offsets()[np.argsort(dots.get_sizes())].tolist() == [[0, 0], [0, 1], [1, 0]]


def test_a_bubble_at_chance_fills_its_ring():
    found = entry(lambda t: t["item"] < 5 * t["a"], {"a": [1, 2], "b": ["u"]}, chance=0.5)
    dots, rings = bubble(found)[0].axes[0].collections
    assert rings.get_sizes().tolist() == pytest.approx([dots.get_sizes()[0]] * 2)


def test_a_radar_goes_clockwise_from_the_top_and_leaves_a_gap_for_a_missing_rate():
    figure, _ = radar(list("NESW"), {"m": [1, 0.5, 0.25, math.nan]}, [math.nan] * 4, [[]] * 4)
    outline = figure.axes[0].lines[-1].get_xydata()
    np.testing.assert_allclose(outline[:4], [[0, 1], [0.5, 0], [0, -0.25], [math.nan] * 2], atol=1e-9)


def test_a_topology_has_lines_for_mutual_links_and_arrows_for_the_others():
    network = Network("", dict.fromkeys("abc", "g"), {"a": ["b"], "b": ["a", "c"], "c": []})
    mutual, one_way = topology([network])[0].axes[0].collections
    assert (len(mutual.get_segments()), one_way.N) == (1, 1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("figure", ["intervals", "curve", "survival", "distribution", "heatmap", "bubble"])
def test_labels_stay_text(figure):
    labels = [r"$\no$", "<b>&", "_日本\x00🙂"]
    drawing = draw(entry(lambda t: t["item"] / 2, {"a": ["x", "y"], "b": labels}, items=3, figure=figure))
    for label in (r"$\no$", "<b>&", "_日本\ufffd🙂"):
        assert any(text.endswith(label) for text in texts(drawing))
    assert drawing.pdf.startswith(b"%PDF")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("value", [0.0, 1e150])
@pytest.mark.parametrize("figure", ["intervals", "survival", "distribution", "heatmap"])
def test_constant_and_wild_values_are_drawn(figure, value):
    found = entry(lambda t: value * (t["a"] == "x"), {"a": ["x", "y"], "b": ["u"]}, items=2, figure=figure)
    assert "do not fit" not in draw(found).caption


def test_hundreds_of_groups_are_ranked_when_the_asked_figure_cannot_hold_them():
    drawing = draw(entry(lambda t: t["item"] % 7, items=300, by="item", figure="survival"))
    assert "in 300 groups" in drawing.caption
    assert "do not fit the survival figure" in drawing.caption


def test_figures_from_threads_are_alike_and_ignore_the_users_settings():
    found = conformity()[1].entries[0]
    with matplotlib.rc_context({"text.usetex": True}), ThreadPoolExecutor(2) as pool:
        first, second = pool.map(draw, [found, found])
        assert matplotlib.rcParams["text.usetex"]
    assert first == second
