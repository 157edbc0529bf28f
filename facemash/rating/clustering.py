"""How much wider intervals must be when many votes share a prompt."""

import numpy as np

from facemash.rating.scale import Z_95, Floats, Ints, logistic

# Student's 97.5% point against the reciprocal of the degrees of freedom, where it is nearly linear.
_RECIPROCAL_FREEDOM = 1 / np.array([np.inf, 30, 10, 6, 4, 3, 2, 1.5, 1])
_STUDENT_95 = np.array([Z_95, 2.042, 2.228, 2.447, 2.776, 3.182, 4.303, 6.017, 12.706])


def widening(strength: Floats, left: Ints, right: Ints, result: Floats, clusters: Ints) -> Floats:
    """For each item, the factor (at least 1) to apply to its interval.

    It compares how the item's results vary between clusters with how independent votes would. The
    correction for few clusters follows Bell and McCaffrey, "Bias Reduction in Standard Errors for
    Linear Regression with Multi-Stage Samples", 2002.
    """
    n = len(strength)
    chance = logistic(strength[left] - strength[right])
    # A vote without a cluster is a cluster of its own.
    cluster = np.where(clusters < 0, -1 - np.arange(len(clusters)), clusters)
    cells, cell = np.unique(
        np.concatenate([cluster * n + left, cluster * n + right]), return_inverse=True
    )
    item = cells % n
    gradient = np.bincount(cell, np.concatenate([result - chance, chance - result]))
    information = np.bincount(cell, np.tile(np.maximum(chance * (1 - chance), 1e-12), 2))

    total = np.bincount(item, information, n)
    leverage = information / total[item]
    residual = gradient - leverage * np.bincount(item, gradient, n)[item]
    inflation = np.bincount(item, residual**2 / np.maximum(1 - leverage, 1e-6), n) / total
    freedom = np.maximum(1 / np.bincount(item, leverage**2, n) - 1, 1)
    student = np.interp(1 / freedom, _RECIPROCAL_FREEDOM, _STUDENT_95)
    in_a_cluster = np.bincount(item, cells >= 0, n) > 0
    return np.where(in_a_cluster, np.maximum(np.sqrt(inflation) * student / Z_95, 1), 1)
