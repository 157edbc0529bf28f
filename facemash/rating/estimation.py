"""Strengths and their variances in logits, by Newton's method, with or without a prior."""

import math
from dataclasses import dataclass

import numpy as np

from facemash.rating.curvature import Curvature, curvature_of
from facemash.rating.graph import Pairs
from facemash.rating.scale import POINTS_PER_LOGIT, Floats, flattening, logistic

# How far apart the items of a set lie is learnt from the votes. Before any, its logarithm is taken
# to be normal about that of DEFAULT_SPREAD, with this deviation.
DEFAULT_SPREAD = 300.0
SPREAD_DOUBT = 0.6
# The upper limit binds for a voter who never contradicts themselves.
SPREAD_LIMITS = (5.0, 1200.0)

MAX_STEPS = 100
LONGEST_STEP = 2.0
LONGEST_SPREAD_STEP = 0.4


@dataclass(frozen=True)
class Estimate:
    strength: Floats
    variance: Floats
    spread: float


def _linearise(
    pairs: Pairs, strength: Floats, slope: Floats | float, precision: float
) -> tuple[Floats, Curvature]:
    chance = logistic(slope * (strength[pairs.first] - strength[pairs.second]))
    expected = pairs.games * chance
    surprise = pairs.first_wins - expected
    gradient = pairs.totals(surprise, -surprise) - precision * strength
    information = np.maximum(slope * expected * (1 - chance), 1e-12)
    return gradient, curvature_of(pairs, information, precision)


def _shortened(step: Floats, pairs: Pairs) -> Floats:
    """Newton's step, cut short if it changes some pair's odds too much to be trusted."""
    if np.ptp(step) <= LONGEST_STEP:
        return step
    longest = float(np.abs(step[pairs.first] - step[pairs.second]).max())
    return step if longest <= LONGEST_STEP else step * (LONGEST_STEP / longest)


def maximum_likelihood(pairs: Pairs) -> Estimate:
    strength = np.zeros(pairs.n)
    for _ in range(MAX_STEPS):
        gradient, curvature = _linearise(pairs, strength, 1.0, 0.0)
        step = _shortened(curvature.solve(gradient), pairs)
        strength += step
        if np.abs(step).max() < 1e-8:
            break
    return Estimate(strength, curvature.variances(strength), DEFAULT_SPREAD / POINTS_PER_LOGIT)


def posterior(pairs: Pairs) -> Estimate:
    """A Gaussian approximation under a normal prior whose spread is fitted too.

    Each pair's expected result is averaged over the doubt about both items. That aims at the
    posterior's mean; its mode is drawn inwards, which makes the fitted spread collapse when votes
    are few. The spread moves by average-information steps (Gilmour, Thompson and Cullis, "Average
    Information REML", 1995).
    """
    usual = log_spread = math.log(DEFAULT_SPREAD / POINTS_PER_LOGIT)
    lowest, highest = (math.log(limit / POINTS_PER_LOGIT) for limit in SPREAD_LIMITS)
    strength = np.zeros(pairs.n)
    own_variance = 1 / (math.exp(-2 * usual) + pairs.totals(pairs.games, pairs.games) / 5)
    reach, last_move = LONGEST_SPREAD_STEP, 0.0
    for _ in range(MAX_STEPS):
        precision = math.exp(-2 * log_spread)
        slope = flattening(own_variance[pairs.first] + own_variance[pairs.second])
        gradient, curvature = _linearise(pairs, strength, slope, precision)
        own_variance = 1 / curvature.diagonal
        step = _shortened(curvature.solve(gradient), pairs)
        strength += step

        variance = curvature.variances(strength)
        stretch = 2 * precision * curvature.solve(strength)  # d strength / d log spread
        pull = precision * (strength @ strength + variance.sum()) - (pairs.n - 1)
        pull -= (log_spread - usual) / SPREAD_DOUBT**2
        firmness = precision * max(strength @ (2 * strength - stretch), 0) + 1 / SPREAD_DOUBT**2
        if pull * last_move < 0:
            reach = max(reach / 2, 1e-4)
        move = min(max(pull / firmness, -reach, lowest - log_spread), reach, highest - log_spread)
        if abs(move) < 2e-3 and np.abs(step).max() < 3e-3:
            break
        log_spread += move
        strength += move * stretch
        last_move = move
    return Estimate(strength, variance + stretch**2 / firmness, math.exp(log_spread))
