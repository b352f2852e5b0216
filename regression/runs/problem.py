"""A fit as a cost to minimize, in the coordinates θ that descent runs in.

The sum of squared residuals there, with any ridge penalty, is a constant plus ‖Aθ − z‖², where A is the
small factor of the scaled columns. So (A, z) is what the theory gets for (X, y). That sum over n is called
the loss here. Without a ridge, it is the MSE.
"""

from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from scipy.linalg import lapack, lu

from regression.arrays import LARGEST, Array
from regression.errors import InputError
from regression.fit.exact import Fit
from regression.fit.factor import Factor
from regression.fit.held_out import HeldOut
from regression.formula.design import Design
from regression.runs.methods import HEAVY_BALL, Theory
from regression.runs.settings import Settings
from regression.theory import closed_form
from regression.theory.cost import cost, gradient, squared_error
from regression.theory.eigenvalues import (
    best_momentum,
    best_rate,
    condition_number,
    hessian_eigenvalues,
    limit,
)
from regression.theory.exact import back_substitute, triangular_factor
from regression.theory.ridge import with_ridge
from regression.theory.scaling import Coordinates, by_column, standard_deviations, whitening

MOST_REMEMBERED = 16  # problems for one fit


def coordinates(factor: Factor, scaling: str, ddof: int) -> Coordinates:
    """Only whitening touches a constant column. Without an intercept a shift would change the model."""
    deviations = standard_deviations(factor.centered, max(factor.n - ddof, 1))
    varies = (factor.low < factor.high) & (deviations > 0)
    if scaling == "whiten" and not factor.intercept:
        varies = deviations > 0  # about zero, as a constant does
    zeros, ones = np.zeros(len(varies)), np.ones(len(varies))
    if scaling == "none":
        shift, scale = zeros, ones
    elif scaling == "center":
        shift, scale = factor.mean, ones
    elif scaling == "minmax" and factor.intercept:
        shift, scale = factor.low, factor.high - factor.low
    elif scaling == "minmax":
        shift, scale = zeros, np.maximum(-factor.low, factor.high)
    else:
        shift, scale = factor.mean, deviations
    if scaling != "whiten":
        shift = np.where(varies, shift, 0.0)
    scaled = by_column(shift, np.where(varies, scale, 1.0))
    if scaling != "whiten" or not varies.any():
        return scaled
    matrix, inverse = np.eye(len(varies)), np.eye(len(varies))
    block = np.ix_(varies, varies)
    matrix[block], inverse[block] = whitening(factor.centered[:, varies])
    return Coordinates(scaled.shift, scaled.matrix @ matrix, inverse @ scaled.inverse)


@dataclass(frozen=True, eq=False)
class Conditioning:
    eigenvalues: Array  # of the chosen cost's Hessian, largest first; 0 for each aliased column
    theory: Theory | None = HEAVY_BALL  # the method's

    @property
    def largest(self) -> float:
        return float(self.eigenvalues[0])

    @property
    def smallest(self) -> float:
        """The smallest that is not zero. Descent never moves along the others."""
        return float(self.eigenvalues[self.eigenvalues > 0][-1])

    @property
    def singular(self) -> bool:
        return bool(self.eigenvalues[-1] == 0)

    @property
    def condition_number(self) -> float:
        """Infinite when singular. X's own condition number is its square root."""
        return np.inf if self.singular else condition_number(self.largest, self.smallest)

    def limit(self, momentum: float = 0.0) -> float:
        return limit(self.largest, momentum)

    def best(self, momentum: float = 0.0) -> float:
        return best_rate(self.largest, self.smallest, momentum)

    @property
    def max_learning_rate(self) -> float | None:
        return self.theory.limit(self.largest) if self.theory else None

    @property
    def best_learning_rate(self) -> float | None:
        return self.theory.best_rate(self.largest, self.smallest) if self.theory else None

    @property
    def best_momentum(self) -> float:
        return best_momentum(condition_number(self.largest, self.smallest))


@dataclass(frozen=True, eq=False)
class Problem:
    design: Design
    factor: Factor
    test: HeldOut | None
    coordinates: Coordinates
    weight: float  # the c in gradient = c Xᵀr
    ridge: float
    unpenalized: Array  # the factor of the scaled columns alone, which goes with factor.z
    least_loss: float
    z: Array
    A: Array  # (rank, p) = U diag(singular_values) directionsᵀ
    U: Array
    singular_values: Array  # (rank,)
    directions: Array  # (p, rank): the Hessian's eigenvectors, steepest first

    def loss(self, theta: Array) -> Array:
        return self.least_loss + squared_error(self.A, self.z, theta) / self.factor.n

    def mse(self, theta: Array) -> Array:
        return (self.factor.rss + squared_error(self.unpenalized, self.factor.z, theta)) / self.factor.n

    @cached_property
    def test_rows(self) -> tuple[Array, Array]:
        """A few scaled rows and responses whose sum of squared residuals is the held-out MSE."""
        if not self.test:
            raise InputError("This run has no held-out rows. Pass test= to descend().")
        root_n = np.sqrt(self.test.design.n)
        Z = self.test.about(self.coordinates.shift) @ self.coordinates.matrix
        return Z / root_n, self.test.z / root_n

    def test_mse(self, theta: Array) -> Array:
        with np.errstate(over="ignore", invalid="ignore"):
            return np.fmin(squared_error(*self.test_rows, theta), LARGEST**2)

    def cost(self, loss: Array | float) -> Array:
        """The chosen cost, J."""
        return cost(self.factor.n * loss, self.weight)

    def misfit(self, theta: Array) -> Array:
        """The error along each eigenvector, measured as a change of the predictions."""
        return (self.A @ theta - self.z) @ self.U

    def modes(self, start: Array) -> Array:
        """The error at a start, split into a row for each eigenvector: see theory/closed_form.py."""
        return closed_form.modes(self.directions, self.misfit(start) / self.singular_values)

    def gradient(self, theta: Array) -> Array:
        return gradient(self.A, self.z, theta, self.weight)

    @cached_property
    def curvatures(self) -> Array:
        """The Hessian's eigenvalues along `directions`."""
        return hessian_eigenvalues(self.singular_values, self.weight)

    @cached_property
    def conditioning(self) -> Conditioning:
        return Conditioning(np.append(self.curvatures, np.zeros(len(self.directions) - len(self.A))))

    @cached_property
    def spread_y(self) -> float:
        """The standard deviation of y, which is exactly 0 for a constant."""
        return float(np.std(self.design.y - self.design.y[0]))

    @cached_property
    def longest_row(self) -> float:
        """The greatest squared length of a scaled row, which bounds the curvature of every mini-batch."""
        blocks = (self.coordinates.columns(block[:-1].T) for block in self.design.blocks())
        return max(float(np.einsum("ij,ij->i", Z, Z).max()) for Z in blocks)

    @cached_property
    def safe_size(self) -> float:
        """While no coefficient is larger than this, nothing can be near overflow."""
        to_data = np.abs(self.coordinates.to_data(np.eye(len(self.directions)))).sum()
        return float(1e-6 * LARGEST / max(1.0, to_data, self.singular_values[0]))

    def target(self, start: Array) -> "Target":
        """Where descent is heading: the exact answer or, of many, the one nearest the start."""
        if self.ridge:
            theta = back_substitute(self.A, self.z)
            return Target(theta, self.coordinates.to_data(theta))
        beta = self.factor.beta
        theta = self.coordinates.from_data(beta)
        if self.factor.intercept:  # from the factor, since intercept + shift @ slopes may cancel
            theta[0] = (self.factor.z[0] - self.A[0, 1:] @ theta[1:]) / self.A[0, 0]
        if self.factor.kept.all():
            return Target(theta, beta)
        flat = self.coordinates.from_data(self.factor.null_space.T).T
        Q, triangle = np.linalg.qr(flat)
        slide = np.linalg.solve(triangle, Q.T @ (start - theta))
        return Target(theta + flat @ slide, beta + self.factor.null_space @ slide)


@dataclass(frozen=True, eq=False)
class Target:
    """One point in both units. Each is worked out apart, since converting would lose digits."""

    theta: Array
    beta: Array

    def in_units(self, scaled: bool) -> Array:
        return self.theta if scaled else self.beta


_posed: WeakKeyDictionary[Fit, dict[tuple[str, int, str, float], Problem]] = WeakKeyDictionary()


def build_problem(fit: Fit, settings: Settings) -> Problem:
    """A fit's latest problems are worked out once, serve every run, and are freed with it."""
    known, key = _posed.setdefault(fit, {}), (settings.scaling, settings.ddof, settings.cost, settings.ridge)
    if key not in known:
        if len(known) == MOST_REMEMBERED:
            del known[next(iter(known))]
        known[key] = new_problem(fit, settings)
    return known[key]


def new_problem(fit: Fit, settings: Settings) -> Problem:
    """Scale the factor, add any ridge, and find the eigenvalues. Columns too extreme are refused."""
    factor, units = fit.factor, coordinates(fit.factor, settings.scaling, settings.ddof)
    unpenalized = factor.about(units.shift) @ units.matrix
    A, z, least = unpenalized, factor.z, factor.rss
    if settings.ridge:
        X, y = with_ridge(A, z, settings.ridge, fit.slopes)
        order = np.argsort(lu(X, p_indices=True)[0])  # large rows first, so QR keeps its digits at any ridge
        A, z = triangular_factor(X[order], y[order])
        least += float(squared_error(X, y, back_substitute(A, z)))
    U, s, V = decompose(A)
    if not 1e-100 < s[-1] <= s[0] < 1e100 or s[-1] < 1e-100 * s[0]:
        if settings.ridge and not factor.kept.all() and s[-1] < 10 * np.sqrt(settings.ridge):
            raise InputError("This ridge is too small to tell redundant columns apart. Raise it, or use 0.")
        raise InputError("These columns are too extreme in size for descent. Set the scaling to standardize.")
    weight = settings.convention.weight(fit.n)
    return Problem(
        fit.design, factor, fit.test, units, weight, settings.ridge, unpenalized, least / fit.n, z, A, U, s, V
    )


def decompose(A: Array) -> tuple[Array, Array, Array]:
    """A = U diag(s) Vᵀ for A of shape (rank, p), with small singular values as accurate as large ones.

    The usual algorithm is only accurate relative to the largest. Where that matters, use Jacobi's.
    """
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    if s[-1] > 1e-5 * s[0]:
        return U, s, Vt.T
    s, V, U, work, _, _ = lapack.dgejsv(A.T, joba=2, jobr=0)
    return U, s * (work[0] / work[1]), V
