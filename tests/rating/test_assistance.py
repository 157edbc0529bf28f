import numpy as np
import pytest

from benchmarks.ranking.simulation import Simulation, covered, kendall_tau
from facemash.feature_names import FEATURES
from facemash.rating import hessian
from facemash.rating.bradley_terry import fit
from tests.rating.votes import random_votes

SHARPNESS, WARMTH = FEATURES.index("sharpness"), FEATURES.index("warmth")


def shoot(n, seed=0):
    """Sharp, cool pictures are better, which explains two thirds of the variance."""
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(n, len(FEATURES)))
    taste = 1.2 * features[:, SHARPNESS] - 0.8 * features[:, WARMTH] + rng.normal(size=n)
    return features, 1500 + 120 * (taste - taste.mean())


@pytest.mark.parametrize("n", [140, 2000])
def test_useful_features_improve_the_order_and_are_named(n):
    features, truth = shoot(n)
    votes = random_votes(truth, 4 * n)
    plain, helped = fit(n, *votes), fit(n, *votes, features=features)
    assert kendall_tau(helped.score, truth) > kendall_tau(plain.score, truth) + 0.05
    assert helped.traits == (("sharper", "cooler") if n > 1000 else ("sharper",))
    assert helped.score.mean() == pytest.approx(1500)
    assert 0.9 < covered(helped, truth).mean() < 0.995


@pytest.mark.parametrize("n", [140, 2000])
def test_useless_features_cost_little_and_name_nothing(n):
    _, truth = shoot(n)
    votes = random_votes(truth, 4 * n)
    plain, helped = fit(n, *votes), fit(n, *votes, features=shoot(n, seed=1)[0])
    assert kendall_tau(helped.score, truth) > kendall_tau(plain.score, truth) - 0.015
    assert helped.traits == ()
    assert covered(helped, truth).mean() > 0.9


def test_pictures_without_votes_are_placed_by_their_features_unless_unmeasured():
    features, truth = shoot(200)
    features[-1] = np.nan
    helped = fit(200, *random_votes(truth[:100], 1500), features=features)
    assert kendall_tau(helped.score[100:], truth[100:]) > 0.45
    assert helped.score[-1] == pytest.approx(1500)
    assert helped.sd[-1] > helped.sd[100:-1].max()


@pytest.mark.parametrize("value", [np.nan, 0.3])
def test_features_that_say_nothing_leave_the_fit_as_it_was(value):
    votes = random_votes(shoot(20)[1][:15], 60)
    plain, helped = fit(20, *votes), fit(20, *votes, features=np.full((20, len(FEATURES)), value))
    assert helped.score == pytest.approx(plain.score)
    assert helped.low == pytest.approx(plain.low)


@pytest.mark.parametrize("result", [0, 0.5, 1])
@pytest.mark.parametrize("count", [0, 1, 5000])
def test_two_pictures_get_finite_scores(count, result):
    helped = fit(2, [0] * count, [1] * count, [result] * count, features=shoot(2)[0])
    assert np.isfinite([helped.low, helped.high]).all()
    lead = round(helped.score[0] - helped.score[1], 6)
    assert np.sign(lead) == np.sign((result - 0.5) * count)


def test_the_sparse_solver_agrees_with_the_dense_one(monkeypatch):
    features, truth = shoot(140)
    votes = random_votes(truth, 700)
    dense = fit(140, *votes, features=features)
    monkeypatch.setattr(hessian, "DENSE_UP_TO", 0)
    sparse = fit(140, *votes, features=features)
    assert sparse.score == pytest.approx(dense.score, abs=10)
    assert sparse.sd == pytest.approx(dense.sd, rel=0.08)


def test_intervals_hold_when_the_pairs_were_matched_by_their_features():
    features, truth = shoot(100)
    run = Simulation("smart", 0, features=features)
    run.truth = truth
    assert covered(run.vote_until(600), truth).mean() >= 0.9
