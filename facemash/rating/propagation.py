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
# Pairs are updated in blocks whose temporary arrays stay in the processor's cache.
BLOCK = 8192


class Propagation:
    """Keeps its messages between calls, so that solving for a nearby spread is quick."""

    def __init__(self, pairs: Pairs) -> None:
        self._pairs = pairs
        # Few votes an item say so little about the spread that small errors would outweigh them.
        self._tolerance = TOLERANCE * min(pairs.games.sum() / (10 * pairs.n), 1) ** 2
        # For one vote of each pair: its push on the pair's gap, and its information about that gap.
        self._push = np.zeros(len(pairs.games))
        self._information = np.full(len(pairs.games), 0.15)
        # The precision that each pair lends to either item.
        self._to_first = pairs.games * self._information
        self._to_second = self._to_first.copy()
        self._lent = pairs.totals(self._to_first, self._to_second)

    def solve(self, spread: float, strength: Floats) -> tuple[Floats, Floats]:
        """The means and variances, starting from the guess `strength`."""
        precision = spread**-2
        for sweep in range(MAX_SWEEPS):
            gradient, curvature = self._sweep(precision, strength)
            step = self._pairs.trusted(curvature.solve(gradient))
            strength = strength + step
            if sweep and np.abs(step).max() < self._tolerance * spread:
                break
        # Messages count the doubt about the whole set's mean, which scores do not have.
        local = 1 / (precision + self._lent)
        local -= np.minimum(spread**2, 2 * local) / self._pairs.n
        return strength, curvature.variances(strength, local)

    def _sweep(self, precision: float, strength: Floats) -> tuple[Floats, Curvature]:
        pairs, known = self._pairs, precision + self._lent
        for start in range(0, len(pairs.games), BLOCK):
            self._update(slice(start, start + BLOCK), strength, known)
        self._lent = pairs.totals(self._to_first, self._to_second)
        push = pairs.games * self._push
        gradient = pairs.totals(push, -push) - precision * strength
        return gradient, curvature_of(pairs, pairs.games * self._information, precision)

    def _update(self, block: slice, strength: Floats, known: Floats) -> None:
        pairs = self._pairs
        first, second, games = pairs.first[block], pairs.second[block], pairs.games[block]
        push, information = self._push[block], self._information[block]
        # The doubt about each item without this pair, then about the gap without one vote.
        first_doubt = 1 / (known[first] - self._to_first[block])
        second_doubt = 1 / (known[second] - self._to_second[block])
        doubt = 1 / (1 / (first_doubt + second_doubt) + (games - 1) * information)

        slope = flattening(doubt)
        chance = logistic(slope * (strength[first] - strength[second] - doubt * push))
        bend = np.maximum(slope * slope * chance * (1 - chance), 1e-12)
        # Taking the vote out moved the gap against it; this solves for that feedback.
        feedback = 1 / (1 - bend * doubt)
        push += feedback * (slope * (pairs.first_wins[block] / games - chance) - push)
        # A pair's many votes all move at once, and undamped they would swing to and fro.
        information += (0.5 + 0.5 / games) * (feedback * bend - information)

        weight = games * information
        self._to_first[block] = weight / (1 + weight * second_doubt)
        self._to_second[block] = weight / (1 + weight * first_doubt)
