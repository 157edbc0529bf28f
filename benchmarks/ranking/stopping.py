"""When a set says that voting can stop, and how good its answer is by then."""

from collections.abc import Iterator

import numpy as np

from benchmarks.ranking.simulation import REFIT_EVERY, Row, Simulation, kendall_tau, top_found
from facemash.rating.certainty import Progress

GIVE_UP_AT = 8000


def culling(seeds: range) -> Iterator[Row]:
    """One voter, who never sees a pair twice, wants the best 20 of 300."""
    for name, deviation in ("consistent voter", 600), ("wavering voter", 300), ("equal frames", 0):
        runs = [
            Simulation("top", s, n=300, deviation=deviation, top_k=20, lone=True) for s in seeds
        ]
        histories = [_until_told_to_stop(run, REFIT_EVERY) for run in runs]
        label = f"{name}, deviation {deviation}"
        yield from _summary(label, runs, histories)
        if deviation:
            found = [top_found(run.fitted.score, run.truth, 20) for run in runs]
            ranks = [np.argsort(np.argsort(-run.truth)) for run in runs]
            kept = [np.argsort(-run.fitted.score)[:20] for run in runs]
            near = np.mean([rank[chosen] < 30 for rank, chosen in zip(ranks, kept, strict=True)])
            yield (
                f"{label}: the 20 kept",
                f"{np.mean(found):.1%} truly in the best 20, {near:.1%} in the best 30",
            )


def whole_order(seeds: range) -> Iterator[Row]:
    for deviation in 300, 0:
        runs = [Simulation("smart", seed, n=30, deviation=deviation) for seed in seeds]
        histories = [_until_told_to_stop(run, 2 * REFIT_EVERY) for run in runs]
        label = f"`smart`, 30 items, deviation {deviation}"
        yield from _summary(label, runs, histories)
        if deviation:
            tau = np.mean([kendall_tau(run.fitted.score, run.truth) for run in runs])
            yield f"{label}: tau by then", f"{tau:.3f}"


def _until_told_to_stop(run: Simulation, step: int) -> dict[int, Progress]:
    history = {}
    for votes in range(step, GIVE_UP_AT + 1, step):
        run.vote_until(votes)
        history[votes] = run.progress()
        if history[votes].verdict in ("settled", "too_close"):
            break
    return history


def _summary(
    label: str, runs: list[Simulation], histories: list[dict[int, Progress]]
) -> Iterator[Row]:
    ends = [history[max(history)].verdict for history in histories]
    low, median, high = np.quantile([run.votes for run in runs], [0.1, 0.5, 0.9])
    yield (
        f"{label}: votes until told to stop",
        f"median {median:,.0f} (80% of runs {low:,.0f} to {high:,.0f}); "
        + ", ".join(f"{ends.count(verdict)} {verdict}" for verdict in sorted(set(ends))),
    )
    ratios = np.array(
        [
            progress.votes_needed / (max(history) - votes)
            for history, end in zip(histories, ends, strict=True)
            for votes, progress in history.items()
            if end == "settled" and progress.votes_needed
        ]
    )
    if len(ratios):
        close = np.mean((ratios >= 0.5) & (ratios <= 2))
        yield (
            f"{label}: forecast over votes it took to settle",
            f"median {np.median(ratios):.2f}; {close:.0%} within a factor of two",
        )
