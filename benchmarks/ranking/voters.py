"""Which voters are flagged."""

import csv
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from benchmarks.ranking.simulation import Row, Simulation
from facemash.rating.scale import POINTS_PER_LOGIT, Floats, logistic
from facemash.rating.screening import FLAGS, VoterReport, screen

VOTES_EACH = 40
CROWD = ["honest"] * 40 + ["random"] * 5 + ["always left"] * 5


def simulated(seeds: range) -> Iterator[Row]:
    for mode, deviation in ("classic", 300), ("classic", 150), ("smart", 300), ("top", 300):
        flagged: Counter[str] = Counter()
        evidence = []
        for seed in seeds:
            run = Simulation(mode, seed, deviation=deviation)
            turns = _let_crowd_vote(run)
            reports = _screen(len(CROWD), turns, run.left, run.right, run.result, run.n)
            flagged.update(kind for kind, r in zip(CROWD, reports, strict=True) if r.flags)
            evidence.append(_evidence_of_honesty(run, turns))
        shares = [
            f"{kind} {flagged[kind] / CROWD.count(kind) / len(seeds):.1%}"
            for kind in ("random", "always left", "honest")
        ]
        yield (
            f"`{mode}`, deviation {deviation}",
            f"{', '.join(shares)}; random at best {_ceiling(np.array(evidence)):.0%}",
        )


def real(llmfao: Path) -> Iterator[Row]:
    with llmfao.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    workers, voter = np.unique([row["worker"] for row in rows], return_inverse=True)
    items, sides = np.unique([[row["left"], row["right"]] for row in rows], return_inverse=True)
    result = np.array([{"left": 1, "tie": 0.5, "right": 0}[row["winner"]] for row in rows])
    reports = _screen(len(workers), voter, sides[:, 0], sides[:, 1], result, len(items))
    counts = ", ".join(f"{flag} {sum(flag in r.flags for r in reports)}" for flag in FLAGS)
    yield llmfao.name, f"{sum(bool(r.flags) for r in reports)} of {len(reports)} ({counts})"


def _let_crowd_vote(run: Simulation) -> list[int]:
    """Returns who cast each vote."""
    turns = list(range(len(CROWD))) * VOTES_EACH
    run.rng.shuffle(turns)
    for voter in turns:
        left, right = run.next_pair()
        results = {
            "honest": run.honest_result(left, right),
            "random": float(run.rng.random() < 0.5),
            "always left": 1.0,
        }
        run.record(left, right, results[CROWD[voter]])
    return turns


def _evidence_of_honesty(run: Simulation, turns: list[int]) -> Floats:
    """Each voter's log-likelihood ratio, honest against random, given the true ratings."""
    left_wins = logistic((run.truth[run.left] - run.truth[run.right]) / POINTS_PER_LOGIT)
    chance = np.where(run.result, left_wins, 1 - left_wins)
    return np.bincount(turns, np.log(2 * chance)).astype(np.float64)


def _ceiling(evidence: Floats) -> float:
    """The share of random voters that the best possible test flags, with 2% of the honest."""
    kinds = np.array(CROWD)
    threshold = np.quantile(evidence[:, kinds == "honest"], 0.02)
    return float((evidence[:, kinds == "random"] < threshold).mean())


def _screen(
    n_voters: int, voter: ArrayLike, left: ArrayLike, right: ArrayLike, result: ArrayLike, n: int
) -> list[VoterReport]:
    voter, left, right, result = map(np.asarray, (voter, left, right, result))
    untimed, counted = np.full(len(voter), np.nan), np.ones(len(voter), dtype=bool)
    return screen(n_voters, voter, left, right, result, untimed, n, counted)
