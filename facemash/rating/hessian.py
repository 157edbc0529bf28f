"""The Hessian of the negative log posterior: solving with it, and the variances it implies.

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


class DenseHessian:
    def __init__(self, pairs: Pairs, information: Floats, precision: float) -> None:
        self.diagonal = pairs.totals(information, information) + precision
        matrix = np.diag(self.diagonal)
        matrix[pairs.first, pairs.second] = matrix[pairs.second, pairs.first] = -information
        self._covariance = _centred_inverse(matrix, np.ones(pairs.n))

    def solve(self, target: Floats) -> Floats:
        return self._covariance @ target

    def variances(self, strength: Floats, local: Floats) -> Floats:
        return self._covariance.diagonal()


class SparseHessian:
    def __init__(self, pairs: Pairs, information: Floats, precision: float) -> None:
        self.diagonal = pairs.totals(information, information) + precision
        self._pairs = pairs
        self._information = information
        self._precision = precision

    def _times(self, values: Floats) -> Floats:
        pairs, weight = self._pairs, self._information
        opponents = pairs.totals(weight * values[pairs.second], weight * values[pairs.first])
        return self.diagonal * values - opponents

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
            image = self._times(direction)
            length = size / (direction @ image)
            solution += length * direction
            residual -= length * image
            scaled = residual / self.diagonal
            size, previous = residual @ scaled, size
            direction = scaled + size / previous * direction
        return solution - float(solution.mean())

    def variances(self, strength: Floats, local: Floats) -> Floats:
        """`local` is right when the pairs form no loops; this adds what loops share."""
        pairs = self._pairs
        loops = 1 - (pairs.n - pairs.groups) / len(pairs.games)
        from_votes = 1 - self._precision / self.diagonal
        variance = local + loops * from_votes**2 * self._band_variances(strength)
        if not self._precision:
            return variance
        # Only the prior places a group that never met the others.
        size = np.bincount(pairs.group)[pairs.group]
        adrift = (1 / size - 1 / pairs.n) / self._precision
        return np.maximum(variance, adrift + (1 - 1 / size) ** 2 / self.diagonal)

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


Hessian = DenseHessian | SparseHessian


def hessian_of(pairs: Pairs, information: Floats, precision: float) -> Hessian:
    kind = DenseHessian if pairs.n <= DENSE_UP_TO else SparseHessian
    return kind(pairs, information, precision)
