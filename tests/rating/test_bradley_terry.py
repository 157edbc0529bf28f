import tracemalloc

import numpy as np
import pytest

from facemash.rating import hessian
from facemash.rating.bradley_terry import DEFAULT_SPREAD, PROVISIONAL_BELOW, NoFiniteFit, fit
from facemash.rating.scale import POINTS_PER_LOGIT
from tests.rating.votes import llmfao, numbered, random_votes, read_rows, true_ratings


def shares(score):
    strength = 10 ** (score / 400)
    return strength / strength.sum()


def width(fitted):
    return fitted.high - fitted.low


@pytest.mark.parametrize("n", [0, 1, 2])
def test_without_votes_every_item_sits_at_the_centre(n):
    fitted = fit(n, [], [], [], centre=1000)
    assert fitted.score.tolist() == [1000] * n
    assert fitted.sd.tolist() == [DEFAULT_SPREAD] * n
    assert fitted.groups == 0


def test_ten_wins_to_one_is_400_points():
    fitted = fit(2, [0] * 11, [1] * 11, [1] * 10 + [0], prior=False)
    assert fitted.score == pytest.approx([1700, 1300])


def test_two_ties_count_as_a_win_and_a_loss():
    tied = fit(2, [0, 0, 0], [1, 1, 1], [1, 0.5, 0.5])
    split = fit(2, [0, 0, 1], [1, 1, 0], [1, 1, 1])
    assert tied.score.tolist() == split.score.tolist()


@pytest.mark.parametrize("n", [20, 400])
def test_neither_the_order_of_votes_nor_their_sides_matter(n):
    left, right, result = random_votes(true_ratings(n), 10 * n)
    fitted, mirrored = (
        fit(n, left, right, result),
        fit(n, right[::-1], left[::-1], 1 - result[::-1]),
    )
    assert fitted.score.tolist() == mirrored.score.tolist()
    assert fitted.low.tolist() == mirrored.low.tolist()


def test_unbeaten_winless_unvoted_and_separate_items_get_finite_scores():
    fitted = fit(6, [0] * 12 + [3], [1] * 12 + [5], [1] * 13)
    assert np.isfinite([fitted.low, fitted.high]).all()
    assert fitted.score[0] > fitted.score[3] > 1500 > fitted.score[5] > fitted.score[1]
    assert fitted.score.mean() == pytest.approx(1500)
    assert (fitted.score[2], fitted.sd[2]) == (1500, fitted.spread)
    assert fitted.games.tolist() == [12, 12, 0, 1, 0, 1]
    assert fitted.groups == 2


@pytest.mark.parametrize("n", [4, 400])
def test_many_votes_inside_groups_do_not_place_the_groups(n):
    left = np.repeat(np.arange(0, n, 2), 1000)
    fitted = fit(n, left, left + 1, np.arange(len(left)) % 10 < 9)
    assert fitted.groups == n // 2
    assert (fitted.sd > 0.45 * fitted.spread).all()


def test_each_further_win_raises_an_unbeaten_score():
    scores = [fit(2, [0] * wins, [1] * wins, [1] * wins).score[0] for wins in range(0, 200, 7)]
    assert (np.diff(scores) > 0).all()


def test_an_item_is_provisional_until_it_has_enough_votes():
    right = [1] * PROVISIONAL_BELOW + [2] * (PROVISIONAL_BELOW - 1)
    fitted = fit(3, [0] * len(right), right, [1] * len(right))
    assert fitted.provisional.tolist() == [False, False, True]


@pytest.mark.parametrize("deviation", [150, 300, 500])
def test_the_spread_is_learnt_and_intervals_hold_the_truth(deviation):
    truth = true_ratings(1000, deviation)
    fitted = fit(1000, *random_votes(truth, 10_000))
    assert fitted.spread == pytest.approx(deviation, rel=0.1)
    assert 0.92 < np.mean((fitted.low < truth) & (truth < fitted.high)) < 0.98


def test_one_vote_each_says_nothing_about_the_spread():
    left = np.arange(0, 2000, 2)
    assert fit(2000, left, left + 1, np.ones(1000)).spread == pytest.approx(DEFAULT_SPREAD, rel=0.1)


@pytest.mark.parametrize("prior", [True, False])
def test_the_sparse_path_agrees_with_inverting_the_matrix(monkeypatch, prior):
    votes = random_votes(true_ratings(200, 150), 5000)
    sparse = fit(200, *votes, prior=prior)
    monkeypatch.setattr(hessian, "DENSE_UP_TO", 200)
    dense = fit(200, *votes, prior=prior)
    assert sparse.score == pytest.approx(dense.score, abs=1)
    assert sparse.sd == pytest.approx(dense.sd, rel=0.02)


def test_memory_does_not_grow_with_items_squared():
    votes = random_votes(true_ratings(20_000), 60_000)
    tracemalloc.start()
    try:
        fit(20_000, *votes)
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("n", "wins", "at_fault"),
    [
        (3, [(0, 1), (1, 0), (2, 0)], [2]),
        (3, [(0, 1), (1, 0)], [2]),
        (5, [(0, 1), (1, 2), (2, 0), (3, 4), (4, 3)], [3, 4]),
        (5, [(0, 1), (1, 2), (2, 0), (3, 4), (4, 3), (0, 3)], [3, 4]),
    ],
    ids=["unbeaten", "unvoted", "separate", "winless group"],
)
def test_without_a_prior_the_items_with_no_finite_score_are_named(n, wins, at_fault):
    with pytest.raises(NoFiniteFit) as raised:
        fit(n, *zip(*wins, strict=True), [1] * len(wins), prior=False)
    assert raised.value.items == at_fault


@pytest.mark.parametrize(
    ("votes", "message"),
    [
        (([0], [2], [1]), "numbered"),
        (([-1], [0], [1]), "numbered"),
        (([1], [1], [1]), "itself"),
        (([0], [1], [0.7]), "result"),
        (([0], [1], []), "equally long"),
    ],
)
def test_impossible_votes_are_refused(votes, message):
    with pytest.raises(ValueError, match=message):
        fit(2, *votes)


def test_prompts_that_disagree_widen_the_intervals():
    prompt = np.repeat(np.arange(10), 50)
    votes = np.zeros(500), np.ones(500), prompt < 7
    plain, clustered = fit(2, *votes), fit(2, *votes, clusters=prompt)
    assert clustered.score.tolist() == plain.score.tolist()
    assert clustered.low[0] < 1500 < plain.low[0]


@pytest.mark.parametrize("prompts", [1, 3, 200])
def test_prompts_never_narrow_an_interval(prompts):
    votes = random_votes(true_ratings(5), 600)
    clustered = fit(6, *votes, clusters=np.arange(600) % prompts)
    assert (width(clustered) >= width(fit(6, *votes))).all()


def test_votes_without_a_prompt_are_independent():
    votes = random_votes(true_ratings(5), 600)
    assert fit(5, *votes, clusters=np.full(600, -1)).sd.tolist() == fit(5, *votes).sd.tolist()


@pytest.mark.slow
def test_the_plain_fit_matches_evalica():
    evalica = pytest.importorskip("evalica")
    left, right, result = random_votes(true_ratings(200, 150), 6000)
    result[::7] = 0.5
    outcome = {1: evalica.Winner.X, 0: evalica.Winner.Y, 0.5: evalica.Winner.Draw}
    winners = [outcome[value] for value in result]
    theirs = evalica.bradley_terry(left, right, winners, tolerance=1e-10, limit=1000).scores
    ours = shares(fit(200, left, right, result, prior=False).score)
    assert ours == pytest.approx(theirs.sort_index().to_numpy() / theirs.sum(), rel=1e-6)


def test_the_plain_fit_matches_choix_on_real_votes(real_data):
    choix = pytest.importorskip("choix")
    rows = read_rows(real_data / "votes" / "tone-mapping.csv")
    names, left, right = numbered(rows, "condition_A", "condition_B")
    result = [int(row["is_A_selected"]) for row in rows]
    wins = [(a, b) if won else (b, a) for a, b, won in zip(left, right, result, strict=True)]
    ours = fit(len(names), left, right, result, centre=0, prior=False).score
    assert ours / POINTS_PER_LOGIT == pytest.approx(choix.ilsr_pairwise(len(names), wins), abs=1e-6)


def test_the_plain_fit_matches_the_published_llmfao_scores(real_data):
    _, names, *votes = llmfao(real_data)
    golden = read_rows(real_data / "votes" / "llmfao-golden.csv")
    published = {r["item"]: float(r["score"]) for r in golden if r["algorithm"] == "bradley_terry"}
    ours = shares(fit(len(names), *votes, prior=False).score)
    assert dict(zip(names, ours, strict=True)) == pytest.approx(published, rel=1e-4)
