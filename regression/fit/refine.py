"""The last digits of the exact answer: correct β until Xᵀ(y − Xβ) is zero in extended precision.

The extra precision comes from splitting each number into a short head and the rest. Products of heads,
and their sums, fit a float exactly, so the ordinary fast matrix product makes no error in them.
"""

import math
from fractions import Fraction

import numpy as np
from scipy.linalg import solve_triangular

from regression.arrays import EPS, Array, norm
from regression.formula.design import Design
from regression.theory.exact import back_substitute

HEAD_BITS = 20  # 20 + 20 bits in a product, and 12 more for a sum over one block of rows, make 52
MAX_CORRECTIONS = 4


def refine(
    design: Design, R: Array, z: Array, kept: np.ndarray, origin: Array, low: Array, high: Array
) -> tuple[Array, float]:
    """β and the residual sum of squares, given the factor (R, z) of [X y] − origin and column ranges."""
    # Subtraction is exact between numbers within a factor of two. Other columns are not far from zero.
    near = (np.minimum(origin / 2, origin * 2) < low) & (high < np.maximum(origin / 2, origin * 2))
    shift = np.where(near, origin, 0.0)
    size = np.maximum(high - shift, shift - low)
    triangle, offset = R[:, kept], (origin - shift)[:-1][kept]
    root = back_substitute(triangle, np.eye(len(R)))
    shrink = EPS * norm(norm(root, axis=1) * norm(triangle))  # the share of the error that a step leaves
    root[0] -= origin[:-1][kept] @ root
    reach = norm(root, axis=1)  # how far each coefficient can move when the fitted values move by 1

    def solve(right: Array) -> Array:
        solution = back_substitute(triangle, right)
        solution[0] -= offset @ solution
        return solution

    theta, correction = np.zeros(len(kept)), np.zeros(len(kept))
    correction[kept] = solve(z)
    correction[0] += (origin - shift)[-1]
    for _ in range(MAX_CORRECTIONS):
        theta += correction
        gradient, rss = residual_products(design, theta, shift, size)
        centered = gradient[kept] - offset * gradient[0]
        gain = solve_triangular(triangle, centered, trans="T", check_finite=False)
        correction[kept] = solve(gain)
        beta = theta + correction
        beta[0] += shift[-1] - shift[:-1] @ beta
        if np.all(10 * shrink * norm(gain) * reach <= EPS * np.abs(beta[kept])):
            break  # another step could not change the last digit
    if shift.any():  # in fractions, since the intercept may be a small difference of large numbers
        exact = [Fraction(a) + Fraction(b) for a, b in zip(theta, correction, strict=True)]
        moved = sum(Fraction(s) * value for s, value in zip(shift[:-1], exact, strict=True))
        beta[0] = exact[0] + Fraction(shift[-1]) - moved
    # What is left far below the last digit of y is our own rounding: a perfect fit has exact zeros.
    dust = 1e-4 * EPS * size[-1]
    rss = max(rss - float(gain @ gain), 0.0)
    beta[np.abs(beta) * np.maximum(-low, high)[:-1] <= dust] = 0.0
    is_perfect = len(R) == design.n or math.sqrt(rss / design.n) <= dust
    return beta, 0.0 if is_perfect else rss


def head(values: Array, size: Array | float, out: Array | None = None) -> Array:
    """Values rounded to a multiple of about size / 2^HEAD_BITS, by adding a large number and removing it."""
    large = np.ldexp(1.5, np.frexp(size)[1] + 52 - HEAD_BITS)
    out = np.add(values, large, out=out)
    return np.subtract(out, large, out=out)


def residual_products(design: Design, theta: Array, shift: Array, size: Array) -> tuple[Array, float]:
    """Xᵀr and rᵀr for r = y − Xθ, with about 20 bits more than a float holds."""
    weights = np.append(-theta, 1.0)
    unit = np.ldexp(1.0, np.frexp(size)[1])
    weights_head = head(weights * unit, np.abs(weights * unit).max()) / unit
    both_weights = np.array([weights_head, weights - weights_head])
    pieces, rss, buffer = [], 0.0, None
    for block in design.blocks(shift):
        buffer = buffer if buffer is not None and buffer.shape == block.shape else None
        heads = buffer = head(block, size[:, None], out=buffer)
        tails = np.subtract(block, heads, out=block)
        exact, rest = both_weights @ heads
        rest += weights @ tails
        r = exact + rest
        largest = np.abs(r).max()
        r_head = head(r, largest)
        r_tail = exact - r_head + rest
        r_neck = head(r_tail, largest / 2**HEAD_BITS)
        parts = np.array([r_head, r_neck, r_tail - r_neck])
        pieces += [*(parts @ heads.T), *(parts @ tails.T)]
        rss += float(r @ r)
    return np.array([math.fsum(column) for column in np.transpose(pieces)[:-1].tolist()]), rss
