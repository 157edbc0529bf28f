"""Which voters are flagged."""

import csv
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from benchmarks.ranking import people
from benchmarks.ranking.simulation import Row, Simulation, kendall_tau
from facemash.rating.elo import expected
from facemash.rating.pairing import Answer
from facemash.rating.scale import POINTS_PER_LOGIT, Floats, logistic
from facemash.rating.screening import FLAGS, VoterReport, screen

VOTES_EACH = 40
CROWD = ["honest"] * 40 + ["random"] * 5 + ["always left"] * 5
# Items, and votes by each judge.
PANELS = ((12, 40), (30, 100))


def simulated(seeds: range) -> Iterator[Row]:
    for deviation, mode in product((300, 130), ("classic", "smart", "top")):
        yield (
            f"`{mode}`, deviation {deviation}",
            _flagged(partial(Simulation, mode, deviation=deviation), seeds),
        )


def replayed(folder: Path, seeds: range) -> Iterator[Row]:
    """The honest voters give real people's answers."""
    for question, mode in product(people.questions(folder), ("smart", "top")):
        yield f"`{mode}`, {question.name}", _flagged(partial(people.Replay, question, mode), seeds)


def cost_of_clear_pairs(seeds: range) -> Iterator[Row]:
    """At its worst: all 25 voters are honest, and newcomers throughout."""
    for deviation in 300, 130:
        taus = np.zeros((2, len(seeds)))
        for (place, seed), dealt in product(enumerate(seeds), (False, True)):
            run = Simulation("smart", seed, deviation=deviation)
            let_crowd_vote(run, ["honest"] * 25, clear_pairs=dealt)
            taus[int(dealt), place] = kendall_tau(run.fitted.score, run.truth)
        error = np.std(taus[0] - taus[1]) / np.sqrt(len(seeds))
        yield (
            f"`smart`, deviation {deviation}, 1,000 votes",
            f"tau {taus[0].mean():.3f} without, {taus[1].mean():.3f} with; ± {error:.3f}",
        )


def panels(seeds: range) -> Iterator[Row]:
    """Five honest judges, each with a taste of their own, and one who tosses a coin."""
    panel = ["honest"] * 5 + ["random"]
    for mode, (n, each), deviation in product(("classic", "smart"), PANELS, (300, 130)):
        flagged: Counter[str] = Counter()
        for seed in seeds:
            run = Simulation(mode, seed, n=n, deviation=deviation)
            tastes = np.random.default_rng([seed, 1]).normal(0, deviation / 2, (len(panel), n))
            turns = let_crowd_vote(run, panel, each, tastes=tastes)
            reports = _screen(len(panel), turns, run.left, run.right, run.result, n)
            flagged.update(kind for kind, r in zip(panel, reports, strict=True) if r.flags)
        yield (
            f"`{mode}`, {n} items, {each} votes each, deviation {deviation}",
            _shares(flagged, panel, len(seeds)),
        )


def _flagged(start: Callable[[int], Simulation], seeds: range) -> str:
    flagged: Counter[str] = Counter()
    evidence = []
    for seed in seeds:
        run = start(seed)
        turns = let_crowd_vote(run, CROWD)
        reports = _screen(len(CROWD), turns, run.left, run.right, run.result, run.n)
        flagged.update(kind for kind, r in zip(CROWD, reports, strict=True) if r.flags)
        evidence.append(_evidence_of_honesty(run, turns))
    at_best = _ceiling(np.array(evidence))
    return f"{_shares(flagged, CROWD, len(seeds))}; random at best {at_best:.0%}"


def _shares(flagged: Counter[str], crowd: list[str], runs: int) -> str:
    return ", ".join(f"{kind} {flagged[kind] / n / runs:.1%}" for kind, n in Counter(crowd).items())


def real(llmfao: Path) -> Iterator[Row]:
    with llmfao.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    workers, voter = np.unique([row["worker"] for row in rows], return_inverse=True)
    items, sides = np.unique([[row["left"], row["right"]] for row in rows], return_inverse=True)
    result = np.array([{"left": 1, "tie": 0.5, "right": 0}[row["winner"]] for row in rows])
    reports = _screen(len(workers), voter, sides[:, 0], sides[:, 1], result, len(items))
    counts = ", ".join(f"{flag} {sum(flag in r.flags for r in reports)}" for flag in FLAGS)
    yield llmfao.name, f"{sum(bool(r.flags) for r in reports)} of {len(reports)} ({counts})"


def let_crowd_vote(
    run: Simulation,
    crowd: list[str],
    each: int = VOTES_EACH,
    clear_pairs: bool = True,
    tastes: Floats | None = None,
) -> list[int]:
    """Returns who cast each vote. `tastes` holds what each voter adds to each true rating."""
    turns = list(range(len(crowd))) * each
    run.rng.shuffle(turns)
    cast: list[list[Answer]] = [[] for _ in crowd]
    pair: tuple[int, ...] = ()
    for voter in turns:
        left, right = pair = run.deal(pair, cast[voter] if clear_pairs else None)
        if crowd[voter] != "honest":
            result = float(crowd[voter] == "always left" or run.rng.random() < 0.5)
        elif tastes is None:
            result = run.honest_result(left, right)
        else:
            own = run.truth + tastes[voter]
            result = float(run.rng.random() < expected(own[left], own[right]))
        cast[voter].append((left, right, result))
        run.record(left, right, result)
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
