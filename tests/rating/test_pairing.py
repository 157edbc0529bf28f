import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, combinations

import numpy as np
import pytest

from benchmarks.ranking.simulation import Simulation, kendall_tau, top_found
from facemash.rating.pairing import CANDIDATES, MODES, Matchmaker
from tests.rating.votes import true_ratings


def matchmaker(mode, n, late=0, sd=60.0, top_k=10):
    """Item 0 is the best; `late` more items have no votes."""
    return Matchmaker(
        mode,
        top_k,
        np.append(true_ratings(n), [1500.0] * late),
        np.array([sd] * n + [300.0] * late),
        np.array([40] * n + [0] * late),
    )


def deal(maker, count, vote=False):
    rng, pairs = random.Random(0), []
    for _ in range(count):
        pairs.append(next(maker.propose(rng)))
        if vote:
            maker.observe(*pairs[-1], 0.5)
    return pairs


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("n", [0, 1, 2, 3, 4])
def test_a_tiny_set_is_offered_all_its_pairs(mode, n):
    assert sorted(matchmaker(mode, n).propose(random.Random(0))) == list(combinations(range(n), 2))


@pytest.mark.parametrize("mode", MODES)
def test_candidates_are_distinct_and_leave_out_avoided_items(mode):
    pairs = list(matchmaker(mode, 30).propose(random.Random(0), avoid={9, 10}))
    assert len(set(pairs)) == len(pairs) == CANDIDATES
    assert all(a < b and not {a, b} & {9, 10} for a, b in pairs)


@pytest.mark.parametrize("mode", MODES)
def test_nothing_is_offered_when_only_one_item_is_allowed(mode):
    assert list(matchmaker(mode, 3).propose(random.Random(0), avoid=(0, 1))) == []


def test_an_unknown_mode_is_refused():
    with pytest.raises(ValueError, match="best"):
        matchmaker("best", 5)


def test_classic_deals_every_pair_equally_often():
    counts = Counter(deal(matchmaker("classic", 5), 50_000))
    assert len(counts) == 10
    assert all(4700 < count < 5300 for count in counts.values())


def test_even_gives_entries_about_equal_exposure():
    run = Simulation("even", seed=0, n=40)
    assert np.ptp(run.vote_until(600).games) <= 4


def test_smart_matches_near_equals():
    truth = true_ratings(100)
    assert np.mean([truth[a] - truth[b] for a, b in deal(matchmaker("smart", 100), 500)]) < 60


def test_top_finds_the_cut_among_very_many_items():
    pairs = deal(matchmaker("top", 100_000), 300)
    assert np.mean([b < 500 for _, b in pairs]) > 0.9


@pytest.mark.parametrize("mode", ["smart", "top"])
def test_simultaneous_voters_get_varied_pairs(mode):
    pairs = deal(matchmaker(mode, 100), 100)
    assert len(set(pairs)) > 30
    assert max(Counter(chain(*pairs)).values()) < 45


@pytest.mark.parametrize("mode", ["even", "smart", "top"])
@pytest.mark.parametrize(("n", "late"), [(20, 1), (20, 5), (5000, 1)])
def test_late_items_catch_up_without_filling_every_ballot(mode, n, late):
    pairs = deal(matchmaker(mode, n, late, top_k=n // 4), 1000)
    assert 0.2 < np.mean([b >= n for _, b in pairs]) < 0.35


def test_a_late_item_stops_being_favoured_once_it_has_caught_up():
    pairs = deal(matchmaker("smart", 1000, late=1), 1000, vote=True)
    assert sum(1000 in pair for pair in pairs[:100]) > 20
    assert sum(1000 in pair for pair in pairs[-300:]) < 10


def test_top_drops_an_item_that_keeps_losing_before_any_refit():
    maker = matchmaker("top", 50, sd=100.0, top_k=5)
    before = sum(4 in pair for pair in deal(maker, 500))
    for _ in range(10):
        maker.observe(4, 40, 0.0)
    assert sum(4 in pair for pair in deal(maker, 500)) < before / 5


def test_threads_can_share_a_matchmaker():
    maker = matchmaker("even", 30)
    with ThreadPoolExecutor(4) as threads:
        dealt = list(threads.map(lambda _: deal(maker, 500, vote=True), range(4)))
    shown = Counter(chain(*chain(*dealt)))
    assert len(shown) == 30
    assert max(shown.values()) - min(shown.values()) < 10


@pytest.mark.slow
def test_smart_and_top_beat_random_pairs_at_their_own_goals():
    def mean(mode, quality):
        runs = [Simulation(mode, seed) for seed in range(3)]
        return np.mean([quality(run.vote_until(700).score, run.truth) for run in runs])

    def top_ten(score, truth):
        return top_found(score, truth, 10)

    assert mean("smart", kendall_tau) > mean("classic", kendall_tau) + 0.02
    assert mean("top", top_ten) > mean("classic", top_ten) + 0.05


@pytest.mark.parametrize("mode", ["smart", "top"])
def test_only_a_newcomer_is_dealt_clear_pairs_and_only_once_there_are_any(mode):
    score, games = np.linspace(1300, 1700, 100), np.full(100, 20)

    def clear_ballots(sd, answers=()):
        matchmaker, rng = Matchmaker(mode, 10, score, np.full(100, sd), games), random.Random(0)
        pairs = [
            next(matchmaker.propose(rng, (0, 99), answered, lambda: answers))
            for answered in range(80)
        ]
        assert not {0, 99} & {item for pair in pairs for item in pair}
        return [answered for answered, (a, b) in enumerate(pairs) if score[b] - score[a] > 280]

    assert clear_ballots(30.0) == list(range(1, 40, 3))
    assert clear_ballots(2000.0) == []
    right, wrong, toss_up = (95, 5, 1.0), (5, 95, 1.0), (51, 50, 1.0)
    assert clear_ballots(30.0, [right] * 3) == []
    assert len(clear_ballots(30.0, [right, right, right, wrong, *[toss_up] * 20])) == 13
