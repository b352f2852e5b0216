"""Scaling: a change of coordinates that makes the valley rounder.

Descent runs on the columns Z = (X − shift) M, with coefficients θ. The predictions Zθ are the same as
Xβ, so the answer is the same line. Only the eigenvalues change, and with them the road there.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regression.arrays import EPS, Array, norm


@dataclass(frozen=True, eq=False)
class Coordinates:
    shift: Array  # (p,)
    matrix: Array  # M, (p, p)
    inverse: Array  # M⁻¹

    @cached_property
    def is_diagonal(self) -> bool:
        """Whether each column is scaled on its own, which is far less work on a wide table."""
        return np.array_equal(self.matrix, np.diag(self.matrix.diagonal()))

    def columns(self, X: Array) -> Array:
        """Z = (X − shift) M"""
        if self.is_diagonal:
            return (X - self.shift) * self.matrix.diagonal()
        return (X - self.shift) @ self.matrix

    def to_data(self, theta: Array) -> Array:
        """β = Mθ, and the intercept takes back the shifts. θ may hold a row for each of several points."""
        beta = theta @ self.matrix.T
        beta[..., 0] -= beta @ self.shift
        return beta

    def from_data(self, beta: Array) -> Array:
        """θ from β: the same two moves, undone."""
        shifted = beta.copy()
        shifted[..., 0] += beta @ self.shift
        return shifted @ self.inverse.T


def by_column(shift: Array, scale: Array) -> Coordinates:
    """z = (x − shift)/scale.

    Centering shifts by the mean. Standardizing also divides by the standard deviation. Min-max shifts
    by the least value and divides by the range.
    """
    return Coordinates(shift, np.diag(1 / scale), np.diag(scale))


def standard_deviations(centered: Array, divisor: int) -> Array:
    """√(Σ(x − mean)²/divisor) for each column. R divides by n − 1, and NumPy by n."""
    return norm(centered) / np.sqrt(divisor)


def whitening(centered: Array) -> tuple[Array, Array]:
    """C^(−1/2) and C^(1/2), where C is the columns' correlation matrix.

    Standardized columns can still be nearly alike. Multiplying them by C^(−1/2) leaves none correlated.
    """
    _, s, Vt = np.linalg.svd(centered / norm(centered))  # C = V diag(s²) Vᵀ
    s = s[s > 4 * EPS * s[0]]
    s = np.append(s, np.ones(len(Vt) - len(s)))  # a direction in which nothing varies is left alone
    return Vt.T / s @ Vt, Vt.T * s @ Vt
