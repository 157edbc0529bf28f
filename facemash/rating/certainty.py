"""What the scores' uncertainty means: plausible ranks, and whether more votes are needed."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from facemash.rating.scale import Floats, Ints, normal_cdf, normal_quantiles

Verdict = Literal["early", "going", "settled", "too_close"]

SECURE_CHANCE = 0.9
EARLY_BELOW_GAMES = 3
# Voters split 60:40 over items this many points apart.
CLOSE_POINTS = 70.0


@dataclass(frozen=True)
class Progress:
    leader_chance: float
    top_k: int
    secure: int
    settled: float
    votes_needed: int | None
    verdict: Verdict


@dataclass(frozen=True)
class _Goal:
    allowed: float  # the share of the answer that may be wrong when it counts as settled
    effort: float  # dividing the error by x takes about x ** effort times the votes; measured
    patience: float  # the further votes worth spending on near equals, as a share of those so far


_WINNER = _Goal(allowed=0.05, effort=1.3, patience=1.0)
_ORDER = _Goal(allowed=0.05, effort=1.8, patience=2.0)
_BEST_FEW = _Goal(allowed=0.125, effort=1.0, patience=0.25)


@dataclass(frozen=True)
class _Risk:
    """How wrong the answer to a mode's question is expected to be."""

    goal: _Goal
    error: float  # the share of the answer that is wrong
    blind_error: float  # that share with no votes at all
    stake: float  # the true gap, in points, between two items that are the wrong way round

    @property
    def allowed(self) -> float:
        # For the best 19 of 20, even a blind guess is mostly right.
        return min(self.goal.allowed, self.blind_error / 4)


def rank_ranges(score: Floats, sd: Floats) -> tuple[Ints, Ints]:
    """The best and worst rank, from 1, between which each item lies with 95% chance."""
    n = len(score)
    if n < 2:
        return np.ones(n, dtype=np.int64), np.ones(n, dtype=np.int64)
    # A fixed seed, so that the same votes always show the same ranges.
    samples = _plausible_scores(score, _independent(sd), np.random.default_rng(0))
    places = np.arange(1, n + 1)
    for draw in samples:
        draw[np.argsort(-draw)] = places
    samples.sort(axis=0)
    tail = len(samples) // 40
    descending = np.sort(-score)
    return (
        np.minimum(samples[tail].astype(np.int64), np.searchsorted(descending, -score) + 1),
        np.maximum(
            samples[-1 - tail].astype(np.int64), np.searchsorted(descending, -score, "right")
        ),
    )


def assess(
    score: Floats, sd: Floats, games: Ints, *, mode: str, top_k: int, rng: np.random.Generator
) -> Progress:
    """How near the goal is: the order in `smart`, the best `top_k` in `top`, else the winner.

    Parameters
    ----------
    score, sd, games
        Each item's posterior mean and standard deviation in points, and its number of votes.
    rng
        Draws the samples of the posterior from which the chances are counted.
    """
    n = len(score)
    if n < 2:
        return Progress(float(n), n, n, 0.0, None, "early")
    top_k = min(max(top_k, 1), n - 1)
    order = np.argsort(-score, kind="stable")
    score, sd = score[order], _independent(sd[order])
    samples = _plausible_scores(score, sd, rng)
    leader_chance = _leader_chance(score, sd)
    cut = np.array([np.partition(draw, -top_k)[-top_k] for draw in samples])
    stays_in = (samples[:, :top_k] >= cut[:, None]).mean(axis=0)
    secure = int(np.count_nonzero(stays_in >= SECURE_CHANCE))

    if mode == "smart":
        risk = _order_risk(samples, rng)
    elif mode == "top":
        risk = _Risk(_BEST_FEW, 1 - float(stays_in.mean()), 1 - top_k / n, _stake(samples, top_k))
    else:
        risk = _Risk(_WINNER, 1 - leader_chance, 1 - 1 / n, _stake(samples, 1))
    verdict, votes_needed = _judge(risk, score, games)
    settled = 1.0 if verdict == "settled" else min(_meter(risk), 0.99) * float(games.any())
    return Progress(leader_chance, top_k, secure, settled, votes_needed, verdict)


def _independent(sd: Floats) -> Floats:
    """Scores share a fixed mean, so their gaps vary more than independent scores' would."""
    return np.maximum(sd, 1e-6) * math.sqrt(len(sd) / (len(sd) - 1))


def _plausible_scores(score: Floats, sd: Floats, rng: np.random.Generator) -> Floats:
    """One row for each possible truth.

    Each item runs through the same quantiles in its own order, which makes a few rows enough.
    """
    rows = min(max(100_000 // len(score), 60), 1000)
    samples = np.repeat(normal_quantiles(rows)[:, None], len(score), axis=1)
    rng.permuted(samples, axis=0, out=samples)
    samples *= sd
    samples += score
    return samples


def _leader_chance(score: Floats, sd: Floats) -> float:
    rivals = 1 + np.flatnonzero(score[1:] + 5 * sd[1:] > score[0] - 3 * sd[0])
    levels = score[0] + sd[0] * normal_quantiles(100)
    score, sd = score[rivals], sd[rivals]
    return float(np.mean([normal_cdf((level - score) / sd).prod() for level in levels]))


def _stake(samples: Floats, top_k: int) -> float:
    """The mean gap between an item wrongly left out of the best `top_k` and one wrongly let in."""
    lost, swaps = 0.0, 0
    for rows in np.array_split(samples, 10):
        best = np.partition(rows, -top_k, axis=1)[:, -top_k:]
        lost += best.sum() - rows[:, :top_k].sum()
        swaps += int(np.count_nonzero(rows[:, :top_k] < best[:, :1]))
    return float(lost / swaps) if swaps else 0.0


def _order_risk(samples: Floats, rng: np.random.Generator) -> _Risk:
    rows, n = samples.shape
    count = 100_000
    a = rng.integers(n, size=count)
    b = (a + rng.integers(1, n, size=count)) % n
    draw = np.arange(count) % rows
    lead = samples[draw, np.minimum(a, b)] - samples[draw, np.maximum(a, b)]
    wrong = lead[lead < 0]
    return _Risk(_ORDER, len(wrong) / count, 0.5, -float(wrong.mean()) if len(wrong) else 0)


def _meter(risk: _Risk) -> float:
    """From 0 to 1 on a logarithmic scale, as the last errors take most of the votes."""
    error = min(max(risk.error, risk.allowed), risk.blind_error)
    return math.log(risk.blind_error / error) / math.log(risk.blind_error / risk.allowed)


def _judge(risk: _Risk, score: Floats, games: Ints) -> tuple[Verdict, int | None]:
    if games.mean() < EARLY_BELOW_GAMES:
        return "early", None
    votes = int(games.sum()) // 2
    needed = votes * ((risk.error / risk.allowed) ** risk.goal.effort - 1)
    if unseen := int(np.count_nonzero(games == 0)):
        return "going", math.ceil(max(needed, EARLY_BELOW_GAMES * unseen))
    # Among equals, luck alone can look like certainty; a narrow field gives it away.
    narrow = np.ptp(score) < CLOSE_POINTS / 2
    if risk.stake < CLOSE_POINTS and (narrow or needed > risk.goal.patience * votes):
        return "too_close", None
    if needed <= 0:
        return "settled", 0
    return "going", math.ceil(needed)
