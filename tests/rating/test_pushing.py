import numpy as np
import pytest

from benchmarks.ranking.pushing import CROWDS, MODES, Contest
from facemash.rating.pushing import find_pushes
from tests.rating.votes import random_votes, true_ratings


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("votes_a_cookie", [1, 5, 30])
def test_pushers_are_found_among_a_room_that_is_voting(mode, votes_a_cookie):
    contest = Contest(mode, 0, 40, CROWDS["a room"])
    for step in range(400):
        contest.honest_vote()
        if 200 <= step < 290 and step % 3 == 0:
            contest.pushed_vote(votes_a_cookie)
    assert contest.flagged() == contest.pushers


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("crowd", CROWDS)
@pytest.mark.parametrize("n", [5, 12])
def test_a_truly_popular_picture_gets_nobody_flagged(mode, crowd, n):
    contest = Contest(mode, 0, n, CROWDS[crowd])
    for _ in range(500):
        contest.honest_vote()
    assert contest.flagged() == set()


def pushes(left, right, result):
    voter = np.arange(len(left))
    found = find_pushes(voter, left, right, result, random_ballots=np.inf, rests=True)
    return {push.item: push.voters.tolist() for push in found}


def test_a_picture_that_was_one_of_few_at_the_time_is_not_pushed():
    early, late = random_votes(true_ratings(3, 900), 300), random_votes(true_ratings(100), 500)
    assert pushes(*map(np.concatenate, zip(early, late, strict=True))) == {}


def test_bursts_far_apart_and_for_other_pictures_are_all_found():
    left, right, result = random_votes(true_ratings(50), 3000)
    for start, item in (100, 49), (1500, 48), (2800, 49):
        burst = slice(start, start + 30)
        left[burst], right[burst], result[burst] = item, np.arange(30), 1
    assert pushes(left, right, result) == {
        48: [*range(1500, 1530)],
        49: [*range(100, 130), *range(2800, 2830)],
    }


@pytest.mark.parametrize("votes_each", [1, 3])
def test_a_contender_that_is_in_every_pair_is_not_pushed(votes_each):
    rng = np.random.default_rng(0)
    left, right, result = np.zeros(600, int), rng.integers(1, 8, 600), rng.random(600) < 0.85
    voter = np.arange(600) // votes_each
    assert find_pushes(voter, left, right, result * 1.0, random_ballots=0, rests=False) == []
