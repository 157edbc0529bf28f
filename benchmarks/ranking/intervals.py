"""Whether intervals, rank ranges and the leader's chance mean what they say."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from benchmarks.ranking.simulation import Row, Simulation, covered, top_found
from facemash.rating.bradley_terry import fit
from facemash.rating.certainty import rank_ranges
from facemash.rating.scale import POINTS_PER_LOGIT, Floats, Ints, logistic

DEVIATIONS = (130, 300, 500)


def coverage(seeds: range) -> Iterator[Row]:
    """An item has a vote when it is on either side, so 1,000 votes give 100 items 20 each."""
    for mode in "classic", "smart", "top":
        held: dict[tuple[int, int], list[float]] = {}
        ranks_held = []
        for deviation, seed in product(DEVIATIONS, seeds):
            run = Simulation(mode, seed, deviation=deviation)
            for each in 2, 5, 20:
                fitted = run.vote_until(each * run.n // 2)
                held.setdefault((each, deviation), []).append(covered(fitted, run.truth).mean())
            best, worst = rank_ranges(fitted.score, fitted.sd)
            rank = 1 + np.argsort(np.argsort(-run.truth))
            ranks_held.append(np.mean((best <= rank) & (rank <= worst)))
        for each in 2, 5, 20:
            yield (
                f"`{mode}`, {each} votes an item, deviations {DEVIATIONS}",
                ", ".join(f"{np.mean(held[each, deviation]):.1%}" for deviation in DEVIATIONS),
            )
        yield f"`{mode}`, 20 votes an item, rank ranges", f"{np.mean(ranks_held):.1%}"


def leader(seeds: range) -> Iterator[Row]:
    """Each run is watched until it first says 90%, which is when a maintainer would stop."""
    for mode, n, step, most, drawn in (
        ("classic", 100, 1000, 40_000, False),
        ("top", 100, 100, 1500, False),
        ("classic", 20, 100, 3000, True),
        ("smart", 20, 100, 1500, True),
        ("top", 20, 50, 1000, True),
    ):
        right = []
        for seed in seeds if n == 100 else range(seeds.start, seeds.start + 2 * len(seeds)):
            run = Simulation(mode, seed, n=n, top_k=3, drawn=drawn)
            for votes in range(step, most + 1, step):
                score = run.vote_until(votes).score
                if run.progress().leader_chance >= 0.9:
                    right.append(top_found(score, run.truth, 1))
                    break
        yield (
            f"`{mode}`, {n} items{', drawn at random' if drawn else ''}",
            f"{sum(right):.0f} of {len(right)}, {sum(right) / max(len(right), 1):.1%}",
        )


def arenas(seeds: range) -> Iterator[Row]:
    """Each contender's strength varies by 200 points from prompt to prompt."""
    for n, prompts, votes in (2, 3, 300), (4, 10, 1000), (4, 200, 4000), (20, 30, 10_000):
        plain, clustered = [], []
        for seed in range(seeds.start, seeds.start + 2 * len(seeds)):
            rng = np.random.default_rng(seed)
            usual = rng.normal(0, 150, n)
            # The truth is the score that endless prompts would give.
            truth = fit(n, *_arena_votes(usual, None, 5000 * n, rng)[:3], prior=False).score
            left, right, result, prompt = _arena_votes(usual, prompts, votes, rng)
            plain.append(covered(fit(n, left, right, result), truth))
            clustered.append(covered(fit(n, left, right, result, clusters=prompt), truth))
        yield (
            f"{n} contenders, {prompts} prompts, {votes:,} votes",
            f"{np.mean(clustered):.1%}; {np.mean(plain):.1%} if prompts are ignored",
        )


def _arena_votes(
    usual: Floats, prompts: int | None, votes: int, rng: np.random.Generator
) -> tuple[Ints, Ints, Floats, Ints]:
    """Votes on that many prompts, or with None on a fresh prompt each."""
    n = len(usual)
    left = rng.integers(n, size=votes)
    right = (left + rng.integers(1, n, size=votes)) % n
    prompt = rng.integers(prompts or 1, size=votes)
    if prompts:
        form = rng.normal(0, 200, (prompts, n))
        on_the_day = form[prompt, left] - form[prompt, right]
    else:
        on_the_day = rng.normal(0, 200 * np.sqrt(2), votes)
    chance = logistic((usual[left] - usual[right] + on_the_day) / POINTS_PER_LOGIT)
    return left, right, (rng.random(votes) < chance).astype(np.float64), prompt
