import choix
import numpy as np
import pytest
from scipy.special import expit

from aschlab.statistics.samples import Sample
from aschlab.statistics.strengths import UNTOLD, strengths


def played(rng, true, first_move=0.0, games=200, chances=None):
    players = np.array([rng.choice(len(true), 2, replace=False, p=chances) for _ in range(games)])
    won = rng.random(games) < expit(true[players[:, 0]] - true[players[:, 1]] + first_move)
    return players, np.tile([0, 1], (games, 1)), Sample(won.astype(float), np.arange(games))


def test_without_roles_they_are_those_of_choix():
    players, roles, won = played(np.random.default_rng(0), np.array([1, 0.2, -0.4, -0.8]))
    theirs = choix.ilsr_pairwise(
        4, [tuple(p if w else p[::-1]) for p, w in zip(players, won.values, strict=True)]
    )
    assert [one.estimate for one in strengths(players, roles * 0, won)] == pytest.approx(theirs, abs=1e-5)


@pytest.mark.parametrize("true", [[0.0, 0.0, 0.0], [0.8, 0.0, -0.8]])
def test_planted_strengths_are_covered_although_one_player_mostly_moves_first(true):
    rng, true = np.random.default_rng(1), np.array(true)
    found = [strengths(*played(rng, true, 1.0, chances=[0.1, 0.8, 0.1])) for _ in range(100)]
    assert (
        np.mean([one.low <= real <= one.high for run in found for one, real in zip(run, true, strict=True)])
        > 0.92
    )
    assert np.mean([run[1].estimate for run in found]) == pytest.approx(0, abs=0.05)
    assert (np.mean([run[0].low > 0 for run in found]) > 0.9) == bool(true[0])


def test_a_player_who_never_loses_gets_a_finite_strength():
    best, worst = strengths(*played(np.random.default_rng(2), np.array([50.0, -50.0]), games=20))
    assert 0 < best.low < best.estimate == pytest.approx(-worst.estimate)


def test_a_player_who_never_changes_roles_gets_none():
    pairs = np.tile([0, 1], (20, 1))
    assert {one.note for one in strengths(pairs, pairs, Sample(np.arange(20) % 2.0, np.arange(20)))} == {
        UNTOLD
    }
