"""The fit's matrix of second derivatives: solving with it, and the variances it implies.

The matrix is the Laplacian of the pairs, weighted by their information, plus the prior's precision
on the diagonal. Votes say nothing about the mean score, so everything here is about that mean.
"""

import numpy as np

from facemash.rating.graph import Pairs
from facemash.rating.scale import Floats

# Up to this many items the matrix is simply inverted.
DENSE_UP_TO = 150
BANDS = 24
SOLVER_TOLERANCE = 0.02
SOLVER_STEPS = 500


def _centred_inverse(matrix: Floats, sizes: Floats) -> Floats:
    """The covariance of blocks of `sizes` items, given that the mean over all items is zero."""
    pin = np.outer(sizes, sizes) * (np.trace(matrix) / sizes.sum() ** 2)
    inverse = np.linalg.inv(matrix + pin)
    with_mean = inverse @ sizes
    centred: Floats = inverse - np.outer(with_mean, with_mean) / (sizes @ with_mean)
    return centred


class DenseCurvature:
    def __init__(self, pairs: Pairs, information: Floats, precision: float) -> None:
        self.diagonal = pairs.totals(information, information) + precision
        matrix = np.diag(self.diagonal)
        matrix[pairs.first, pairs.second] = matrix[pairs.second, pairs.first] = -information
        self._covariance = _centred_inverse(matrix, np.ones(pairs.n))

    def solve(self, target: Floats) -> Floats:
        return self._covariance @ target

    def variances(self, strength: Floats) -> Floats:
        return self._covariance.diagonal()


class SparseCurvature:
    def __init__(self, pairs: Pairs, information: Floats, precision: float) -> None:
        self.diagonal = pairs.totals(information, information) + precision
        self._pairs = pairs
        self._information = information
        self._precision = precision

    def _from_opponents(self, weight: Floats, values: Floats) -> Floats:
        pairs = self._pairs
        return pairs.totals(weight * values[pairs.second], weight * values[pairs.first])

    def solve(self, target: Floats) -> Floats:
        """Preconditioned conjugate gradients; loose, because the next Newton step corrects it."""
        solution = np.zeros(len(target))
        residual = target - target.mean()
        direction = residual / self.diagonal
        size = residual @ direction
        enough = max(size * SOLVER_TOLERANCE**2, 1e-24)
        for _ in range(SOLVER_STEPS):
            if size <= enough:
                break
            image = self.diagonal * direction - self._from_opponents(self._information, direction)
            length = size / (direction @ image)
            solution += length * direction
            residual -= length * image
            scaled = residual / self.diagonal
            size, previous = residual @ scaled, size
            direction = scaled + size / previous * direction
        return solution - solution.mean()

    def variances(self, strength: Floats) -> Floats:
        """An item's own doubt, its opponents', and that of its whole band of the ranking."""
        own = 1 / self.diagonal
        opponents = own**2 * self._from_opponents(self._information**2, own)
        shared = self._band_variances(strength)
        if self._precision:
            # Only the prior places a group that never met the others.
            group = self._pairs.group
            adrift = (1 / np.bincount(group)[group] - 1 / len(group)) / self._precision
            shared = np.maximum(shared, adrift - 2 * own)
        return own + opponents + shared * (1 - self._precision * own) ** 2

    def _band_variances(self, strength: Floats) -> Floats:
        """When items meet only their neighbours, a stretch of the ranking drifts as one."""
        pairs = self._pairs
        band = np.empty(pairs.n, dtype=np.int64)
        band[np.argsort(strength)] = np.arange(pairs.n) * BANDS // pairs.n
        cell = (band * BANDS)[pairs.first] + band[pairs.second]
        links = np.bincount(cell, self._information, BANDS**2).reshape(BANDS, BANDS)
        diagonal = np.bincount(band, self.diagonal)
        sizes = np.bincount(band).astype(np.float64)
        covariance = _centred_inverse(np.diag(diagonal) - links - links.T, sizes)
        return np.maximum(covariance.diagonal() - 1 / diagonal, 0)[band]


Curvature = DenseCurvature | SparseCurvature


def curvature_of(pairs: Pairs, information: Floats, precision: float) -> Curvature:
    kind = DenseCurvature if pairs.n <= DENSE_UP_TO else SparseCurvature
    return kind(pairs, information, precision)
