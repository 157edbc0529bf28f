"""What fitting and pair choice cost, in processor time."""

import random
import statistics
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count

import numpy as np

from benchmarks.ranking.simulation import Row
from facemash.feature_names import FEATURES
from facemash.rating.bradley_terry import Fit, fit
from facemash.rating.certainty import assess, rank_ranges
from facemash.rating.graph import Pairs
from facemash.rating.pairing import MODES, Matchmaker
from facemash.rating.scale import POINTS_PER_LOGIT, Floats, Ints, logistic
from facemash.rating.screening import screen


def beside_evalica(seeds: range) -> Iterator[Row]:
    """Both start from three lists of strings, as read from a vote file."""
    import evalica

    # Given an item that never won, evalica returns the same score for all: no fit to compare with.
    drawn = (_random_votes(5000, 500_000, seed) for seed in count(seeds.start))
    left, right, result = next(v for v in drawn if not len(Pairs.tally(5000, *v).unbounded()))
    names = [f"picture {item}" for item in range(5000)]
    lefts, rights = [names[item] for item in left], [names[item] for item in right]
    winners = ["left" if won else "right" for won in result]

    def theirs() -> object:
        outcome = {"left": evalica.Winner.X, "right": evalica.Winner.Y}
        return evalica.bradley_terry(lefts, rights, [outcome[winner] for winner in winners])

    def ours(prior: bool) -> Fit:
        index = {name: item for item, name in enumerate(dict.fromkeys(lefts + rights))}
        outcome = {"left": 1.0, "right": 0.0}
        a, b = ([index[name] for name in side] for side in (lefts, rights))
        return fit(len(index), a, b, [outcome[winner] for winner in winners], prior=prior)

    reference = _seconds(theirs, 3)
    yield f"evalica {evalica.__version__}, scores only", f"{reference:.2f} s"
    for name, prior in ("with prior and intervals", True), ("without prior", False):
        seconds = _seconds(partial(ours, prior), 3)
        yield f"Facemash, {name}", f"{seconds:.2f} s, {reference / seconds:.1f} times as fast"


def scaling(seeds: range) -> Iterator[Row]:
    for n in 100, 100_000:
        votes = _random_votes(n, 50 * n, seeds.start)
        size = f"{n:,} items, {50 * n:,} votes"
        tracemalloc.start()
        fitted = fit(n, *votes)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        repeats = 5 if n == 100 else 1
        state = fitted.score, fitted.sd, fitted.games
        voter = np.random.default_rng(seeds.start).integers(n, size=50 * n)
        times, counted = np.arange(50.0 * n), np.ones(50 * n, dtype=bool)
        jobs: dict[str, Callable[[], object]] = {
            f"fit (peak {peak / 1e6:,.0f} MB)": partial(fit, n, *votes),
            "rank ranges": partial(rank_ranges, fitted.score, fitted.sd),
            "progress": partial(assess, *state, mode="top", top_k=10, rng=np.random.default_rng(0)),
            "new matchmaker": partial(Matchmaker, "top", 10, *state),
            f"screening {n:,} voters": partial(screen, n, voter, *votes, times, n, counted),
        }
        for name, job in jobs.items():
            yield f"{size}: {name}", f"{_seconds(job, repeats) * 1000:,.1f} ms"
        costs = (f"`{mode}` {_first_pair(Matchmaker(mode, 10, *state)):.1f} µs" for mode in MODES)
        yield f"{size}: choosing a pair", ", ".join(costs)


def assisted(seeds: range) -> Iterator[Row]:
    for n, votes in (100, 1000), (10_000, 100_000), (100_000, 1_000_000):
        cast = _random_votes(n, votes, seeds.start)
        features = np.random.default_rng(seeds.start).normal(size=(n, len(FEATURES)))
        plain, helped = (_seconds(partial(fit, n, *cast, features=x), 1) for x in (None, features))
        yield f"{n:,} items, {votes:,} votes", f"{plain:.3f} s without, {helped:.3f} s with"


def _first_pair(matchmaker: Matchmaker) -> float:
    rng = random.Random(0)

    def thousand_pairs() -> None:
        for _ in range(1000):
            next(matchmaker.propose(rng, (0, 1)))

    return _seconds(thousand_pairs, 9) * 1000


def _seconds(job: Callable[[], object], repeats: int) -> float:
    timings = []
    for _ in range(repeats):
        start = time.process_time()
        job()
        timings.append(time.process_time() - start)
    return statistics.median(timings)


def _random_votes(n: int, votes: int, seed: int) -> tuple[Ints, Ints, Floats]:
    rng = np.random.default_rng(seed)
    truth = rng.normal(0, 300 / POINTS_PER_LOGIT, n)
    left = rng.integers(n, size=votes)
    right = (left + rng.integers(1, n, size=votes)) % n
    left_wins = rng.random(votes) < logistic(truth[left] - truth[right])
    return left, right, left_wins.astype(np.float64)
