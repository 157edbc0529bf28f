"""The units and array types that the statistics share."""

import math

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

# The arithmetic is in natural log-odds; on the Elo scale 400 points are odds of ten to one.
POINTS_PER_LOGIT = 400 / math.log(10)

Z_95 = 1.959964

# NumPy has no error function, so the normal distribution comes from a table.
_Z = np.linspace(-8, 8, 1601)
_BELOW_Z = np.array([math.erfc(-z / math.sqrt(2)) / 2 for z in _Z])


def normal_cdf(z: Floats) -> Floats:
    return np.asarray(np.interp(z, _Z, _BELOW_Z))


def normal_quantiles(count: int) -> Floats:
    """`count` values that stand for equal shares of the standard normal distribution."""
    return np.interp((np.arange(count) + 0.5) / count, _BELOW_Z, _Z)


def logistic(logit: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(0.5 * logit)


def flattening(variance: Floats) -> Floats:
    """The factor by which the variance of a lead, in logits, pulls its odds towards even.

    MacKay, "The Evidence Framework Applied to Classification Networks", 1992.
    """
    return 1 / np.sqrt(1 + math.pi / 8 * variance)
