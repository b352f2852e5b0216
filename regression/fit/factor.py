"""Read the rows once: the triangular factor of [X y].

With X = QR and z = Qᵀy, the sum of squared residuals at any β is rss + ‖Rβ − z‖². R has one row per
independent column, so everything downstream costs the same for ten rows or ten million.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from regression.arrays import EPS, LARGEST, Array, norm
from regression.errors import InputError
from regression.fit.refine import refine
from regression.formula.design import BLOCK_ROWS, Design
from regression.theory.exact import back_substitute, normal_equations

SAFE_FOR_CHOLESKY = 1e4  # the largest condition number of the correlation matrix that takes the fast route


@dataclass(frozen=True, eq=False)
class Factor:
    n: int
    intercept: bool
    origin: Array  # (p,) subtracted from the rows first, so a column far from zero keeps its digits
    R: Array  # (rank, p): the factor of X − origin
    z: Array  # (rank,)
    rss: float  # the least sum of squared residuals
    beta: Array  # (p,) the exact answer, with 0 for an aliased column
    kept: np.ndarray  # (p,) False for an aliased column
    low: Array  # (p,) each column's least and greatest value
    high: Array

    @property
    def slopes(self) -> slice:
        """The places of the coefficients other than the intercept."""
        return slice(1, None) if self.intercept else slice(None)

    def about(self, shift: Array | float) -> Array:
        """The factor of X − shift. Shifting a column adds a multiple of the column of ones to it."""
        return self.R + np.outer(self.R[:, 0], self.origin - shift)

    @cached_property
    def inverse(self) -> Array:
        """R⁻¹ on the kept columns."""
        return back_substitute(self.R[:, self.kept], np.eye(len(self.R)))

    @cached_property
    def rms(self) -> Array:
        return norm(self.about(0.0)) / np.sqrt(self.n)

    @property
    def rms_y(self) -> float:
        return float(np.hypot(norm(self.z), np.sqrt(self.rss)) / np.sqrt(self.n))

    @property
    def mean(self) -> Array:
        """Column means when there is an intercept to absorb them, and otherwise zeros."""
        if not self.intercept:
            return np.zeros(len(self.kept))
        return np.append(0.0, self.origin[1:] + self.R[0, 1:] / self.R[0, 0])

    @property
    def centered(self) -> Array:
        """The factor of X − mean."""
        return self.R[1:] if self.intercept else self.R

    @cached_property
    def null_space(self) -> Array:
        """(p, aliased): for each aliased column, a change of β that changes no prediction."""
        basis = np.eye(len(self.kept))[:, ~self.kept]
        basis[self.kept] = -back_substitute(self.R[:, self.kept], self.R[:, ~self.kept])
        basis[0] -= self.origin @ basis
        return basis

    @np.errstate(all="ignore")
    def departs(self, X: Array) -> np.ndarray:
        """(rows, aliased): where such a change of β moves a new row's prediction by more than rounding."""
        rounding = 1e-8 * (np.abs(X - self.low) + self.high - self.low)
        rounding += 16 * EPS * np.sqrt(self.n) * self.rms  # what `drop_aliased` allows
        return np.abs(X @ self.null_space) > rounding @ np.abs(self.null_space)


def factorize(design: Design) -> Factor:
    """Cholesky where that is safe and worth it; otherwise QR, refined in extended precision."""
    intercept = design.model.intercept
    with np.errstate(all="ignore"):
        sample = design.block(slice(None, None, max(1, design.n // (BLOCK_ROWS // 2))))
        origin = middle(sample) if intercept else np.zeros(len(sample))
        origin[0] = 0.0
        pilot = pilot_fit(sample - origin[:, None]) if design.n > 4 * BLOCK_ROWS else None
        found = None if pilot is None else by_cholesky(design, origin, pilot)
        triangle, low, high = found or by_qr(design, origin)
    low, high = low + origin, high + origin
    check_range(design, low, high)
    R, z, kept = drop_aliased(triangle, origin, design.n, intercept)
    if not kept.any():
        raise InputError("Every model column is zero in every row, so there is nothing to fit.")
    beta, rss = back_substitute(R[:, kept], z), float(triangle[-1, -1] ** 2)
    if not np.abs(beta).max() < LARGEST**2:
        raise InputError("A coefficient is too large to hold. Change the units of the response.")
    if found and kept.all():
        beta[0] += origin[-1] - origin[:-1] @ beta
    else:
        beta, rss = refine(design, R, z, kept, origin, low, high)
    z[0] += R[0, 0] * origin[-1]
    return Factor(design.n, intercept, origin[:-1], R, z, rss, beta, kept, low[:-1], high[:-1])


def middle(sample: Array) -> Array:
    """A trimmed mean of each model column, which no outlier moves and which is exact for a constant."""
    trim = sample.shape[1] // 100
    inner = np.sort(sample)[:, trim : sample.shape[1] - trim]
    return np.clip(inner.mean(axis=1), inner[:, 0], inner[:, -1])


def well_conditioned(gram: Array) -> bool:
    scale = np.sqrt(np.diag(gram))
    correlation = gram / scale / scale[:, None]
    if not correlation.size or not np.isfinite(correlation).all():
        return False
    eigenvalues = np.linalg.eigvalsh(correlation)
    return bool(eigenvalues[0] * SAFE_FOR_CHOLESKY > eigenvalues[-1])


def pilot_fit(sample: Array) -> Array | None:
    """A rough answer from a sample of rows, or None if its columns are nearly dependent."""
    products = sample @ sample.T
    seen = np.flatnonzero(np.diag(products)[:-1])  # a rare category may be absent from the sample
    gram = products[np.ix_(seen, seen)]
    if not well_conditioned(gram):
        return None
    pilot = np.zeros(len(sample) - 1)
    pilot[seen] = normal_equations(gram, products[seen, -1])
    return pilot


def by_cholesky(design: Design, origin: Array, pilot: Array) -> tuple[Array, Array, Array] | None:
    """The factor from cross-products, or None if that would cost digits.

    The pilot's residuals stand in for y. The pass is then itself a step of refinement, and the
    residual sum of squares is not the difference of two much larger numbers.
    """
    gram, lows, highs = np.zeros((len(origin), len(origin))), [], []
    for block in design.blocks(origin):
        lows.append(block.min(axis=1))
        highs.append(block.max(axis=1))
        block[-1] -= pilot @ block[:-1]
        gram += block @ block.T
    if not well_conditioned(gram):
        return None
    triangle = np.asarray(np.linalg.cholesky(gram, upper=True), dtype=np.float64)
    triangle[:, -1] += triangle[:, :-1] @ pilot
    return triangle, np.min(lows, axis=0), np.max(highs, axis=0)


def by_qr(design: Design, origin: Array) -> tuple[Array, Array, Array]:
    """The factor by Householder reflections, folding in one block of rows at a time."""
    triangle, lows, highs = np.zeros((len(origin), len(origin)), order="F"), [], []
    # Wider panels of columns start threads that cost more than they save.
    panel = min(len(origin), 4 if len(origin) < 64 else 8)
    for block in design.blocks(origin):
        lows.append(block.min(axis=1))
        highs.append(block.max(axis=1))
        triangle = lapack.dtpqrt(0, panel, triangle, block.T, overwrite_a=True, overwrite_b=True)[0]
    return np.triu(triangle), np.min(lows, axis=0), np.max(highs, axis=0)


def check_range(design: Design, low: Array, high: Array) -> None:
    for name, size in zip([*design.names, design.model.response], np.maximum(-low, high), strict=True):
        if 0 < size < 1 / LARGEST:
            raise InputError(f"{name} is too small to square. Change its units.")
        if not size <= LARGEST:
            raise InputError(f"{name} is too large to square. Change its units.")


def drop_aliased(triangle: Array, origin: Array, n: int, intercept: bool) -> tuple[Array, Array, np.ndarray]:
    """R, z and the kept columns. Like R's lm(), work from the left and drop the later of two twins.

    A column is aliased when what the earlier ones leave of it is no more than the rounding that it and
    they carry. That allows for values saved to 15 digits, unless that much is a real part of the
    column's spread; then only the last bit counts. The factor's own rounding, which grows with n, is added.
    """
    work = np.array(triangle, order="C")
    p = len(work) - 1
    first = 1 if intercept else 0  # the first row and column that are not the intercept's
    spread = norm(work[first:, :p])
    size = np.hypot(spread, work[0, :p] + work[0, 0] * origin[:p]) if intercept else spread
    rounding = np.clip(1e-3 * spread, EPS / 2 * size, 16 * EPS * size)
    rounding += 3 * np.sqrt(n) * EPS * norm(work[:, :p])
    rounding[:first] = 0.0
    kept = np.zeros(p, dtype=bool)
    inverse = np.zeros((p, p))
    rank = 0
    for j in range(p):
        weights = inverse[:rank, :rank] @ work[:rank, j]
        left = work[rank : j + 1, j]
        length = float(norm(left))
        if rank == n or length <= rounding[j] + np.abs(weights) @ rounding[kept]:
            left[:] = 0.0
            if spread[j] <= rounding[j]:
                work[first:, j] = 0.0
            continue
        if rank < j:  # close the gap that dropped columns left, with one more reflection
            mirror = left / length
            mirror[0] += np.copysign(1.0, mirror[0])
            rows = work[rank : j + 1, j:]
            rows -= np.outer(mirror / abs(mirror[0]), mirror @ rows)
            left[1:] = 0.0
        work[rank] *= np.sign(work[rank, j])
        inverse[:rank, rank], inverse[rank, rank] = -weights / length, 1 / length
        kept[j] = True
        rank += 1
    return work[:rank, :p], work[:rank, p], kept
