"""The path of a method that has to take its steps one by one, and the mini-batches that it may step on."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.blas import dtrsv

from regression.arrays import LARGEST, Array
from regression.errors import InputError
from regression.formula.design import BLOCK_ROWS
from regression.runs.closed_path import ladder
from regression.runs.problem import Problem, Target
from regression.runs.settings import Settings
from regression.theory import closed_form
from regression.theory.cost import gradient
from regression.theory.rules import Gradient, decayed

# Rows are shuffled by Park and Miller's generator. It is one line in any language, so the exported
# Python and R scripts draw the very same batches.
MULTIPLIER, MODULUS = 48271, 2**31 - 1
MOST_BUILT_WHOLE = 2_000_000  # values of the scaled matrix
BLOCK = 64  # rows in one system
MAX_LOOP_STEPS = 1_000_000
MAX_LOOP_VALUES = 20_000_000  # steps × columns
MOST_STORED = 250_000  # steps × columns. A longer run stores a sample of its steps
STRETCH = 500  # steps between looks at the stop rules

type Progress = Callable[[float], None]


def first_state(seed: int) -> int:
    return pow(MULTIPLIER, 1_000_003 * (seed + 1), MODULUS)


def row_orders(n: int, settings: Settings) -> Iterator[NDArray[np.intp]]:
    """The order of the rows, one line for each epoch, several epochs at a time if they are short.

    To shuffle, each row draws the next number, and they are sorted by it.
    """
    count = max(1, BLOCK_ROWS // n)
    while not settings.shuffle:
        yield np.tile(np.arange(n), (count, 1))
    powers = np.array([MULTIPLIER], dtype=np.int64)
    while len(powers) < count * n:
        powers = np.append(powers, powers[: count * n - len(powers)] * powers[-1] % MODULUS)
    state = first_state(settings.seed)
    while True:
        draws = powers * state % MODULUS
        state = int(draws[-1])
        yield np.argsort(draws.reshape(count, n))


def batch_rows(n: int, settings: Settings) -> Iterator[np.ndarray]:
    """Which rows each step uses. An epoch's last batch may be short."""
    size = settings.batch_size
    for orders in row_orders(n, settings):
        yield from (order[first : first + size] for order in orders for first in range(0, n, size))


def rows_in_order(problem: Problem, settings: Settings) -> Iterator[tuple[Array, Array]]:
    """The scaled rows and responses in the order of their use, a few thousand at a time, in whole batches."""
    design, height = problem.design, settings.batch_size * max(1, BLOCK_ROWS // settings.batch_size)

    def scaled(rows: np.ndarray | slice) -> Array:
        return problem.coordinates.columns(design.matrix(rows))

    whole = None
    if design.n * len(design.names) <= MOST_BUILT_WHOLE:  # picking rows is quicker from one matrix
        whole = np.empty((design.n, len(design.names)))
        for first in range(0, design.n, BLOCK_ROWS):
            whole[first : first + BLOCK_ROWS] = scaled(slice(first, first + BLOCK_ROWS))
    for orders in row_orders(design.n, settings):
        cuts = range(height, design.n, height) if len(orders) == 1 else []
        for rows in np.split(orders.ravel(), cuts):
            yield scaled(rows) if whole is None else whole.take(rows, axis=0), design.y.take(rows)


def batches(problem: Problem, settings: Settings) -> Iterator[tuple[Array, Array]]:
    """Each step's scaled rows and responses."""
    n, size = problem.design.n, settings.batch_size
    for Z, y in rows_in_order(problem, settings):
        for epoch in range(0, len(y), n):
            for first in range(epoch, min(epoch + n, len(y)), size):
                last = min(first + size, epoch + n)
                yield Z[first:last], y[first:last]


def gradient_on(problem: Problem, settings: Settings, Z: Array, y: Array, theta: Array) -> Array:
    """One batch's gradient. Each row carries its share of any ridge penalty."""
    c = settings.convention.weight(len(y))
    g = gradient(Z, y, theta, c)
    if problem.ridge:
        slopes = problem.factor.slopes
        g[..., slopes] += c * problem.ridge * len(y) / problem.design.n * theta[..., slopes]
    return g


def batch_gradient(problem: Problem, settings: Settings) -> Gradient:
    """A gradient that uses the next batch each time it is called."""
    source = batches(problem, settings)
    return lambda theta: gradient_on(problem, settings, *next(source), theta)


def rule_updates(problem: Problem, settings: Settings, start: Array) -> Iterator[Array]:
    """Every θ that the method's rule visits."""
    gradient = batch_gradient(problem, settings) if settings.algorithm.in_batches else problem.gradient
    return settings.updates(gradient, start, settings.rate)


def safe_batch_rate(problem: Problem, settings: Settings) -> float:
    """Below this rate no mini-batch can overshoot, whichever rows it draws."""
    size = settings.rows_per_batch(problem.design.n)
    steepest = problem.longest_row + problem.ridge / problem.design.n
    return 2 / (settings.convention.weight(size) * size * steepest)


def is_row_by_row(settings: Settings) -> bool:
    return settings.algorithm.in_batches and settings.batch_size == 1 and not settings.ridge


def row_by_row_steps(problem: Problem, settings: Settings, theta: Array) -> Iterator[Array]:
    """θ after each step, a few thousand steps at a time."""
    done, c = 0, settings.convention.weight(1)
    for Z, y in rows_in_order(problem, settings):
        rates = c * decayed(settings.rate, settings.decay, np.arange(done, done + len(y)))
        weighted = Z * rates[:, None]
        moves = weighted.T * -residuals_met(Z, y, weighted, theta)
        moves[:, 0] += theta
        thetas = np.cumsum(moves, axis=1, out=moves).T
        yield thetas
        done, theta = done + len(y), thetas[-1]


def residuals_met(Z: Array, y: Array, weighted: Array, theta: Array) -> Array:
    """Each row's residual at the moment of its own step, without a Python loop over the rows.

    Step k takes r_k α_k c z_k off θ, where z_k is its row, and `weighted` holds α_k c z_k. Its residual r_k
    is the one at the start of a block of rows, less what each earlier step of the block did to it:

        r_k + Σ (z_k · α_j c z_j) r_j = z_k · θ − y_k,   summed over j < k

    So a whole block of steps is one triangular system.
    """
    residuals = []
    for first in range(0, len(y), BLOCK):
        block = slice(first, first + BLOCK)
        rows, weighted_rows = Z[block], weighted[block]
        met = dtrsv(weighted_rows.dot(rows.T).T, rows.dot(theta) - y[block], lower=True, diag=True)
        theta = theta - met.dot(weighted_rows)
        residuals.append(met)
    return np.concatenate(residuals)


@dataclass(frozen=True, eq=False)
class LoopPath:
    """The steps of a run. It answers the same questions as a ClosedPath, but only within the run.

    A long run stores only some steps, and takes the others again when it is asked for them.
    """

    problem: Problem
    settings: Settings
    stored: np.ndarray  # the steps, from 0 to the last
    thetas: Array  # a row for each of them
    retaken: dict[int, Array] = field(default_factory=dict)

    @cached_property
    def target(self) -> Target:
        """An adaptive method drifts along directions that change no prediction, and the others do not."""
        return self.problem.target(self.thetas[-1] if self.settings.algorithm.adaptive else self.thetas[0])

    def at(self, steps: np.ndarray, scaled: bool) -> Array:
        if len(self.stored) > self.stored[-1]:  # every step is stored
            thetas = self.thetas.take(steps, axis=0)
        else:
            places = np.searchsorted(self.stored, steps)
            thetas, missing = self.thetas[places], self.stored[places] != steps
            if missing.any():
                thetas[missing] = self.retake(steps[missing])
        return thetas if scaled else self.problem.coordinates.to_data(thetas)

    @np.errstate(all="ignore")
    def retake(self, steps: np.ndarray) -> Array:
        """θ at steps that are not stored. A few are remembered, since a chart asks for them again."""
        if all(step in self.retaken for step in steps.tolist()):
            return np.array([self.retaken[step] for step in steps.tolist()])
        thetas = np.empty((len(steps), self.thetas.shape[1]))
        shorter = replace(self.settings, iterations=int(steps.max()))
        for first, stretch in stretches(self.problem, shorter, self.thetas[0]):
            here = (first <= steps) & (steps < first + len(stretch))
            thetas[here] = stretch[steps[here] - first]
        if len(self.retaken) + len(steps) < 5000:
            self.retaken.update(zip(steps.tolist(), thetas, strict=True))
        return thetas

    def error(self, steps: np.ndarray, scaled: bool) -> Array:
        return self.at(steps, scaled) - self.target.in_units(scaled)

    def parts(self, steps: np.ndarray) -> Array:
        return (self.error(steps, True) @ (self.problem.A.T @ self.problem.U)) ** 2 / self.problem.factor.n

    def settles(self, bounds: Array, scaled: bool) -> int | None:
        """The step from which every coefficient's error stays within its bound, to the end of the run."""

        def last_outside(steps: np.ndarray) -> int:
            outside = np.flatnonzero(np.abs(self.error(steps, scaled)) > bounds)
            return int(outside.max(initial=-1)) // len(bounds)

        place = last_outside(self.stored)
        if place == len(self.stored) - 1:
            return None
        if place < 0:
            return 0
        between = np.arange(self.stored[place], self.stored[place + 1])
        return int(between[last_outside(between)]) + 1


@np.errstate(all="ignore")
def loop(
    problem: Problem, settings: Settings, start: Array, progress: Progress | None
) -> tuple[LoopPath, bool]:
    """The path, and whether a stop rule ended it. It also ends if the numbers are about to overflow."""
    if settings.iterations > (limit := min(MAX_LOOP_STEPS, MAX_LOOP_VALUES // len(start))):
        raise InputError(
            f"{settings.algorithm.title} runs step by step, so it is limited to {limit:,} iterations here. "
            "Use fewer, or plain gradient descent, which has a closed form."
        )
    steps, thetas, stopped = [np.array([0])], [start[None]], False
    for first, stretch in stretches(problem, settings, start):
        stop, overflow = endings(problem, settings, stretch)
        ends = np.flatnonzero(stop | overflow)
        last = ends[0] if len(ends) else len(stretch) - 1
        kept = worth_storing(problem, settings, first, stretch[: last + 1])
        steps.append(first + kept)
        thetas.append(stretch.take(kept, axis=0))
        if len(ends):
            stopped = bool(stop[last])
            break
        if progress:
            progress((first + last) / max(settings.iterations, 1))
    return LoopPath(problem, settings, np.concatenate(steps), np.concatenate(thetas)), stopped


def steps_stored(terms: int) -> int:
    """About the most steps that a run stores. A wide model's short run is still stored whole."""
    return max(MOST_STORED // terms, 2000)


def worth_storing(problem: Problem, settings: Settings, first: int, stretch: Array) -> np.ndarray:
    """Which places in a stretch to store, after its first: all, or a sample and any drawn or named."""
    stride = math.ceil(settings.iterations / steps_stored(stretch.shape[1]))
    if stride <= 1:
        return np.arange(1, len(stretch))
    steps = first + np.arange(len(stretch))
    keep = (steps % stride == 0) | (steps == settings.iterations // 2)
    drawn = ladder()[(first <= ladder()) & (ladder() <= steps[-1])]
    keep[drawn - first] = True
    keep[[-1, problem.loss(stretch).argmax()]] = True
    if problem.test:
        keep[problem.test_mse(stretch).argmin()] = True
    return np.flatnonzero(keep[1:]) + 1


def stretches(problem: Problem, settings: Settings, start: Array) -> Iterator[tuple[int, Array]]:
    """The whole run, in stretches that each begin where the last one ended: its first step, and every θ."""
    if settings.heavy_ball:
        source = momentum_steps(problem, settings, start)
    elif is_row_by_row(settings):
        source = row_by_row_steps(problem, settings, start)
    else:
        source = rule_steps(problem, settings, start)
    done, theta = 0, start
    while True:
        stretch = np.vstack([theta, next(source)[: settings.iterations - done]])
        yield done, stretch
        done, theta = done + len(stretch) - 1, stretch[-1]
        if done == settings.iterations:
            return


def momentum_steps(problem: Problem, settings: Settings, start: Array) -> Iterator[Array]:
    """θ after each step, all at once, from momentum's closed form."""
    corrections = settings.rate * problem.curvatures
    covered = closed_form.covered_with_momentum(corrections, settings.momentum, settings.iterations)
    yield start - covered[1:] @ problem.modes(start)


def rule_steps(problem: Problem, settings: Settings, start: Array) -> Iterator[Array]:
    """θ after each step of the method's rule, a few hundred steps at a time."""
    points = islice(rule_updates(problem, settings, start), 1, settings.iterations + 1)
    while True:
        yield np.reshape(list(islice(points, STRETCH)), (-1, len(start)))


def endings(problem: Problem, settings: Settings, thetas: Array) -> tuple[np.ndarray, np.ndarray]:
    """For each of some steps in a row: whether a stop rule fires, and whether the next step overflows."""
    stop, overflow = np.zeros((2, len(thetas)), dtype=bool)
    if settings.has_stop_rules:
        changes = np.diff(problem.cost(problem.loss(thetas)), prepend=np.inf)
        stop = settings.stops(changes, np.linalg.norm(problem.gradient(thetas), axis=1))
    if not np.abs(thetas).max() < problem.safe_size:
        sizes = np.abs(np.hstack([thetas, problem.coordinates.to_data(thetas)])).max(axis=1)
        overflow[:-1] = ~((problem.loss(thetas) * problem.factor.n < LARGEST**2) & (sizes < LARGEST))[1:]
    return stop, overflow
