"""When a set says that voting can stop, how good its answer is, and what going on would gain."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.ranking import people, shoot
from benchmarks.ranking.simulation import Row, Simulation, kendall_tau, top_found

GIVE_UP_AT = 20_000
# The meter is read this often, as a share of the votes so far.
READ_EVERY = 0.1


def simulated(seeds: range) -> Iterator[Row]:
    for mode, n, top_k, deviation in (
        ("smart", 4, 1, 130),
        ("smart", 12, 3, 130),
        ("smart", 30, 3, 300),
        ("smart", 30, 3, 0),
        ("top", 30, 3, 130),
        ("top", 40, 10, 130),
        ("classic", 12, 1, 130),
    ):
        start = partial(Simulation, mode, n=n, top_k=top_k, deviation=deviation, drawn=True)
        goal = f", best {top_k}" if mode == "top" else ""
        yield f"`{mode}`, {n} items{goal}, deviation {deviation}", _stops(start, seeds)


def replayed(folder: Path, seeds: range) -> Iterator[Row]:
    """The recorded answers are too few to go on to three times the votes."""
    for mode in "top", "smart":
        for question in people.questions(folder):
            yield (
                f"`{mode}`, {question.name}",
                _stops(partial(people.Replay, question, mode), seeds, go_on=False),
            )


def culling(folder: Path, seeds: range) -> Iterator[Row]:
    """One simulated photographer, who never sees a pair twice, wants the best 20 of 300."""
    frames = shoot.frames(folder)
    for deviation in 600, 300:
        for assist in False, True:
            start = partial(shoot.Cull, frames, deviation=deviation, assist=assist)
            label = f"deviation {deviation}, {'with' if assist else 'without'} assist"
            yield label, _stops(start, seeds, go_on=False)


def _stops(start: Callable[[int], Simulation], seeds: range, go_on: bool = True) -> str:
    ends: Counter[str] = Counter()
    votes, right, said, gains, forecasts = [], [], [], [], []
    for seed in seeds:
        run, foreseen = start(seed), []
        while (progress := run.progress()).verdict in ("early", "going") and run.votes < GIVE_UP_AT:
            if progress.votes_needed:
                foreseen.append((run.votes, progress.votes_needed))
            run.vote_until(run.votes + max(run.n // 4, 5, round(READ_EVERY * run.votes)))
        ends[progress.verdict] += 1
        votes.append(run.votes)
        right.append(_goal(run))
        said.append(2 * progress.right - 1 if run.mode == "smart" else progress.right)
        forecasts += [needed / (run.votes - then) for then, needed in foreseen]
        if go_on and progress.verdict != "going":
            run.vote_until(3 * run.votes)
            gains.append(_goal(run) - right[-1])

    low, median, high = np.quantile(votes, [0.1, 0.5, 0.9])
    close = np.mean([0.5 <= ratio <= 2 for ratio in forecasts])
    found = (
        f"stops at {median:,.0f} ({low:,.0f} to {high:,.0f}); "
        + ", ".join(f"{count} {verdict}" for verdict, count in sorted(ends.items()))
        + f"; goal {np.mean(right):.3f}, claimed {np.mean(said):.3f}"
        + f"; forecasts within a factor of two {close:.0%}"
    )
    if not gains:
        return found
    small = sum(gain < (0.05 if run.mode == "smart" else 0.1 + 1e-9) for gain in gains)
    return f"{found}; tripling gains {np.mean(gains):.3f}, little in {small} of {len(gains)}"


def _goal(run: Simulation) -> float:
    if run.mode == "smart":
        return kendall_tau(run.fitted.score, run.truth)
    return top_found(run.fitted.score, run.truth, run.top_k if run.mode == "top" else 1)
