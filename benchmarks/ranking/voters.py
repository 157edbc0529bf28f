"""Which voters are flagged."""

import csv
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from benchmarks.ranking.simulation import Row, Simulation
from facemash.rating.screening import FLAGS, VoterReport, screen

VOTES_EACH = 40
CROWD = ["honest"] * 40 + ["random"] * 5 + ["always left"] * 5


def simulated(seeds: range) -> Iterator[Row]:
    for mode, deviation in ("classic", 300), ("classic", 150), ("smart", 300), ("top", 300):
        flagged: Counter[str] = Counter()
        for seed in seeds:
            reports = _screen_crowd(Simulation(mode, seed, deviation=deviation))
            flagged.update(kind for kind, r in zip(CROWD, reports, strict=True) if r.flags)
        yield (
            f"`{mode}`, deviation {deviation}",
            ", ".join(
                f"{kind} {flagged[kind] / CROWD.count(kind) / len(seeds):.1%}"
                for kind in ("random", "always left", "honest")
            ),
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


def _screen_crowd(run: Simulation) -> list[VoterReport]:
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
    return _screen(len(CROWD), turns, run.left, run.right, run.result, run.n)


def _screen(
    n_voters: int, voter: ArrayLike, left: ArrayLike, right: ArrayLike, result: ArrayLike, n: int
) -> list[VoterReport]:
    voter, left, right, result = map(np.asarray, (voter, left, right, result))
    untimed, counted = np.full(len(voter), np.nan), np.ones(len(voter), dtype=bool)
    return screen(n_voters, voter, left, right, result, untimed, n, counted)
