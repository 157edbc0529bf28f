"""Posterior means and variances under a normal prior of known spread.

This is expectation propagation (Minka, "Expectation Propagation for Approximate Bayesian
Inference", 2001): each vote is stood in for by a Gaussian, its site, which is fitted against the
cavity: the posterior without that vote. The posterior's mode would be simpler, but it is drawn
inwards when votes are few, and a spread fitted to it collapses. The means move by Newton steps,
which cross a long ranking at once.
"""

import numpy as np

from facemash.rating.graph import Pairs
from facemash.rating.hessian import Hessian, hessian_of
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
        # Each site's gradient and precision, along its pair's gap. A pair's votes share one site.
        self._site_gradient = np.zeros(len(pairs.games))
        self._site_precision = np.full(len(pairs.games), 0.15)
        # The precision of each pair's message to either item, and each item's total.
        self._to_first = pairs.games * self._site_precision
        self._to_second = self._to_first.copy()
        self._incoming = pairs.totals(self._to_first, self._to_second)

    @property
    def information(self) -> Floats:
        """The precision of each pair's sites together."""
        information: Floats = self._pairs.games * self._site_precision
        return information

    def solve(self, spread: float, strength: Floats) -> tuple[Floats, Floats]:
        """Each item's posterior mean and variance, in logits.

        Parameters
        ----------
        spread
            The prior's standard deviation, in logits.
        strength
            The means to start from.
        """
        precision = spread**-2
        for sweep in range(MAX_SWEEPS):
            gradient, hessian = self._sweep(precision, strength)
            step = self._pairs.trusted(hessian.solve(gradient))
            strength = strength + step
            if sweep and np.abs(step).max() < self._tolerance * spread:
                break
        # Messages count the variance of the whole set's mean, which scores do not have.
        local = 1 / (precision + self._incoming)
        local -= np.minimum(spread**2, 2 * local) / self._pairs.n
        return strength, hessian.variances(strength, local)

    def _sweep(self, precision: float, strength: Floats) -> tuple[Floats, Hessian]:
        pairs, marginal_precision = self._pairs, precision + self._incoming
        for start in range(0, len(pairs.games), BLOCK):
            self._update(slice(start, start + BLOCK), strength, marginal_precision)
        self._incoming = pairs.totals(self._to_first, self._to_second)
        pair_gradient = pairs.games * self._site_gradient
        gradient = pairs.totals(pair_gradient, -pair_gradient) - precision * strength
        return gradient, hessian_of(pairs, self.information, precision)

    def _update(self, block: slice, strength: Floats, marginal_precision: Floats) -> None:
        pairs = self._pairs
        first, second, games = pairs.first[block], pairs.second[block], pairs.games[block]
        site_gradient, site_precision = self._site_gradient[block], self._site_precision[block]
        # The cavity of each item leaves out this pair; that of the gap leaves out one vote.
        first_variance = 1 / (marginal_precision[first] - self._to_first[block])
        second_variance = 1 / (marginal_precision[second] - self._to_second[block])
        others_precision = (games - 1) * site_precision
        cavity_variance = 1 / (1 / (first_variance + second_variance) + others_precision)
        cavity_mean = strength[first] - strength[second] - cavity_variance * site_gradient

        # The derivatives of the log partition function by the cavity's mean, the second negated.
        slope = flattening(cavity_variance)
        chance = logistic(slope * cavity_mean)
        gradient = slope * (pairs.first_wins[block] / games - chance)
        curvature = np.maximum(slope * slope * chance * (1 - chance), 1e-12)
        # Taking the vote out moved the gap against it; this solves for that feedback.
        feedback = 1 / (1 - curvature * cavity_variance)
        site_gradient += feedback * (gradient - site_gradient)
        # A pair's many votes all move at once, and undamped they would swing to and fro.
        site_precision += (0.5 + 0.5 / games) * (feedback * curvature - site_precision)

        pair_precision = games * site_precision
        self._to_first[block] = pair_precision / (1 + pair_precision * second_variance)
        self._to_second[block] = pair_precision / (1 + pair_precision * first_variance)
