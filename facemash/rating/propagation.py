"""Posterior means and variances under a normal prior of known spread.

This is expectation propagation (Minka, "Expectation Propagation for Approximate Bayesian
Inference", 2001): each vote is weighed against what all the other votes say, doubt included. The
posterior's mode would be simpler, but it is drawn inwards when votes are few, and a spread fitted
to it collapses. The means move by Newton steps, which cross a long ranking at once.
"""

import numpy as np

from facemash.rating.curvature import Curvature, curvature_of
from facemash.rating.graph import Pairs
from facemash.rating.scale import Floats, flattening, logistic

MAX_SWEEPS = 50
# As a share of the spread.
TOLERANCE = 0.005


class Propagation:
    """Keeps its messages between calls, so that solving for a nearby spread is quick."""

    def __init__(self, pairs: Pairs) -> None:
        self._pairs = pairs
        self._win_rate = pairs.first_wins / pairs.games
        # For one vote of each pair: its push on the pair's gap, and its information about that gap.
        self._push = np.zeros(len(pairs.games))
        self._information = np.full(len(pairs.games), 0.15)
        # The precision that each pair lends to either item.
        self._to_first = self._to_second = pairs.games * self._information
        self._lent = pairs.totals(self._to_first, self._to_second)

    def solve(self, spread: float, strength: Floats) -> tuple[Floats, Floats]:
        """The means and variances, starting from the guess `strength`."""
        precision = spread**-2
        for sweep in range(MAX_SWEEPS):
            gradient, curvature = self._sweep(precision, strength)
            step = self._pairs.trusted(curvature.solve(gradient))
            strength = strength + step
            if sweep and np.abs(step).max() < TOLERANCE * spread:
                break
        # Messages count the doubt about the whole set's mean, which scores do not have.
        local = 1 / (precision + self._lent)
        local -= np.minimum(spread**2, 2 * local) / self._pairs.n
        return strength, curvature.variances(strength, local)

    def _sweep(self, precision: float, strength: Floats) -> tuple[Floats, Curvature]:
        pairs = self._pairs
        # The doubt about each item without this pair, then about the gap without one vote.
        known = precision + self._lent
        first_doubt = 1 / (known[pairs.first] - self._to_first)
        second_doubt = 1 / (known[pairs.second] - self._to_second)
        doubt = 1 / (1 / (first_doubt + second_doubt) + (pairs.games - 1) * self._information)

        slope = flattening(doubt)
        gap = strength[pairs.first] - strength[pairs.second] - doubt * self._push
        chance = logistic(slope * gap)
        bend = np.maximum(slope * slope * chance * (1 - chance), 1e-12)
        # Taking the vote out moved the gap against it; this solves for that feedback.
        feedback = 1 / (1 - bend * doubt)
        self._push += feedback * (slope * (self._win_rate - chance) - self._push)
        self._information = feedback * bend

        weight = pairs.games * self._information
        self._to_first = weight / (1 + weight * second_doubt)
        self._to_second = weight / (1 + weight * first_doubt)
        self._lent = pairs.totals(self._to_first, self._to_second)
        push = pairs.games * self._push
        gradient = pairs.totals(push, -push) - precision * strength
        return gradient, curvature_of(pairs, weight, precision)
