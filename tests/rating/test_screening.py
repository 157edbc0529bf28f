import numpy as np
import pytest

from benchmarks.ranking.simulation import Simulation
from benchmarks.ranking.voters import let_crowd_vote
from facemash.rating.screening import VoterReport, screen
from tests.rating.votes import llmfao, random_votes, true_ratings


class Crowd:
    """Voters who take turns at 60 honest votes each on 30 items."""

    def __init__(self, size=20, deviation=300):
        self.size = size
        self.voter = np.arange(60 * size) % size
        self.left, self.right, self.result = random_votes(true_ratings(30, deviation), 60 * size)
        self.seconds = np.arange(60 * size) // size * 3.0
        self.counted = np.ones(60 * size, dtype=bool)

    def reports(self):
        votes = self.left, self.right, self.result
        return screen(self.size, self.voter, *votes, self.seconds, 30, self.counted)

    def flags(self):
        return {voter: report.flags for voter, report in enumerate(self.reports()) if report.flags}


@pytest.mark.parametrize("n_voters", [0, 2])
def test_voters_without_votes_get_empty_reports(n_voters):
    nobody, nothing = np.array([], dtype=int), np.array([])
    reports = screen(n_voters, nobody, nobody, nobody, nothing, nothing, 0, nothing > 0)
    assert reports == [VoterReport(0, None, None, None, ())] * n_voters


def test_a_report_skips_ties_and_unknown_times():
    left, result = np.zeros(5, dtype=int), np.array([1, 1, 0, 0.5, 1])
    voter, seconds = np.array([0, 0, 0, 0, 1]), np.array([10, np.nan, 0, 2, 5])
    reports = screen(2, voter, left, left + 1, result, seconds, 2, np.ones(5, dtype=bool))
    assert reports == [VoterReport(4, 5.0, 2 / 3, 2 / 3, ()), VoterReport(1, None, 1.0, 1.0, ())]


def test_honest_voters_agree_and_are_not_flagged():
    crowd = Crowd()
    assert crowd.flags() == {}
    assert all(report.agreement > 0.6 for report in crowd.reports())


def test_each_bad_habit_gets_its_flag():
    crowd = Crowd()
    crowd.result[crowd.voter == 3] = 0
    crowd.result[crowd.voter == 5] = np.arange(60) % 2
    crowd.seconds[crowd.voter == 7] /= 10
    assert crowd.flags() == {3: ("one_side", "random"), 5: ("random",), 7: ("fast",)}


def test_a_lone_voter_has_nobody_to_agree_with():
    assert Crowd(size=1).reports()[0].agreement is None


def test_nobody_is_called_random_when_the_items_are_identical():
    assert Crowd(size=100, deviation=0).flags() == {}


def test_excluded_voters_are_judged_but_do_not_judge():
    crowd = Crowd()
    contrary = crowd.voter >= 5
    crowd.result[contrary] = 1 - crowd.result[contrary]
    crowd.counted = ~contrary
    assert set(crowd.flags()) == set(range(5, 20))


def test_careless_voters_are_no_part_of_the_opinion_that_the_rest_are_judged_by():
    crowd = Crowd()
    crowd.result[crowd.voter < 4] = 1
    crowd.result[crowd.voter == 5] = np.arange(60) % 2
    with_them = [report.agreement for report in crowd.reports()]
    crowd.counted = ~np.isin(crowd.voter, [0, 1, 2, 3, 5])
    assert with_them == [report.agreement for report in crowd.reports()]


def test_few_real_crowd_workers_are_flagged(real_data):
    rows, names, *votes = llmfao(real_data)
    workers, voter = np.unique([row["worker"] for row in rows], return_inverse=True)
    untimed, counted = np.full(len(rows), np.nan), np.ones(len(rows), dtype=bool)
    reports = screen(len(workers), voter, *votes, untimed, len(names), counted)
    assert sum(report.votes for report in reports) == 8931
    assert 0 < sum(bool(report.flags) for report in reports) < len(workers) / 6


@pytest.mark.slow
def test_judges_with_tastes_of_their_own_are_not_taken_for_the_coin_tosser():
    panel, flagged = ["honest"] * 5 + ["random"], np.zeros(6)
    for seed in range(100, 120):
        run = Simulation("smart", seed, n=30)
        tastes = np.random.default_rng([seed, 1]).normal(0, 150, (6, 30))
        turns = np.array(let_crowd_vote(run, panel, 100, tastes=tastes))
        votes = map(np.array, (run.left, run.right, run.result))
        reports = screen(6, turns, *votes, np.full(600, np.nan), 30, np.ones(600, dtype=bool))
        flagged += [bool(report.flags) for report in reports]
    assert flagged[:5].sum() <= 2
    assert flagged[5] >= 14
