"""A program that a student may have run, correct or not, and where it is at any step."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from typing import Self

import numpy as np

from regression.answers.changes import Changes, adopted, is_right, rarity
from regression.arrays import Array
from regression.runs.loop_path import batch_gradient
from regression.runs.problem import Problem, build_problem
from regression.runs.run import Run
from regression.runs.settings import Settings
from regression.theory.rules import Gradient, momentum

MOMENTUM_RARITY = 30


def true_gradient(loop: "Program", theta: Array) -> Array:
    return loop.gradient(theta)


def doubled(move: Array) -> Array:
    """A step is I + D, so two steps are (I + D)² = I + 2D + D²."""
    return 2 * move + move @ move


@dataclass(frozen=True, eq=False)
class Program:
    """The loop θ ← θ − rate × direction(θ) + μ × the move before. θ may hold several points in rows."""

    changes: Changes  # how it departs from the run as set
    settings: Settings
    problem: Problem
    gradient: Gradient  # the true one
    start: Array
    rate: float
    mu: float
    length: int  # how many steps are worth taking one by one
    direction: Callable[["Program", Array], Array] = true_gradient
    row_by_row: bool = False  # it updates after each row
    first_row: int | None = None  # set if a step is one row and not one pass: the row of the first step
    free_mu: bool = False  # μ is only a first guess
    known_path: Array | None = None  # every θ, if the run has them already

    @property
    def rows(self) -> int:
        """How many rows one update sums over."""
        return 1 if self.row_by_row and self.right else self.problem.design.n

    @property
    def weight(self) -> float:
        """The c in gradient = c Xᵀr."""
        return self.settings.convention.weight(self.rows)

    @property
    def right(self) -> bool:
        return is_right(self.changes)

    @property
    def rarity(self) -> float:
        return rarity(self.changes) * (MOMENTUM_RARITY if self.free_mu else 1)

    def standing_at(self, theta: Array) -> Self:
        """A program that never leaves θ."""
        plain = replace(self.settings.without_stop_rules(), method="batch")
        return replace(self, settings=plain, start=theta, mu=0, direction=lambda loop, theta: 0 * theta)

    @cached_property
    def linear(self) -> bool:
        """Whether every step is the same linear function of the one before, so that steps can be skipped."""
        return self.settings.heavy_ball is not None

    @property
    def reach(self) -> float:
        """The last step that `at` knows."""
        return np.inf if self.linear else self.length

    @property
    def effort(self) -> float:
        """Roughly how long it takes to run, counted in steps of a small Python loop."""
        n, p = self.problem.design.n, len(self.start)
        if not self.linear:
            rows = self.settings.rows_per_batch(n) if self.settings.algorithm.in_batches else p
            return self.length * (1 + p * rows / 10_000)
        effort = 20 + (p * (2 if self.mu else 1)) ** 3 / 20_000
        if self.direction is not true_gradient:
            effort += p**4 / 1e6  # a slip may take a gradient for each coefficient
        if self.row_by_row:
            effort += n * p / 50
        if self.settings.has_stop_rules:
            effort += self.length * p / 400
        return effort

    @cached_property
    def move(self) -> Array:
        """The matrix D for which a step adds state @ D to the state (θ, the move before, 1).

        The direction is linear in θ, so its values at zero and far out on each axis reveal it. Without
        momentum the state is just (θ, 1).
        """
        p, far = len(self.start), 2.0**200
        size = 2 * p + 1 if self.mu else p + 1
        probes = far * np.eye(p + 1, p)  # the last row is zero
        D = np.zeros((size, size))
        D[[*range(p), -1], :p] = -self.rate * self.direction(self, probes)
        D[:p] /= far
        if self.mu:
            D[p:-1, :p] = self.mu * np.eye(p)
            D[:, p:-1] = D[:, :p] - np.eye(size, p, -p)  # the new move takes the place of the one before
        return D

    @cached_property
    def leaps(self) -> list[Array]:
        """The `move` over 1, 2, 4, 8 … steps, as far as `across` has needed them."""
        return [self.move]

    def across(self, steps: int) -> Array:
        """The matrix that turns a state into θ some steps later. It takes a leap for each binary digit."""
        matrix = np.eye(len(self.move))
        for power in range(steps.bit_length()):
            if power == len(self.leaps):
                self.leaps.append(doubled(self.leaps[-1]))
            if steps & 2**power:
                matrix += matrix @ self.leaps[power]
        return matrix[:, : len(self.start)]

    def at(self, steps: np.ndarray) -> Array:
        """θ at each step, from the start. A linear program takes all of them through the same leaps."""
        if not self.linear:
            return self.path[np.clip(steps, 0, self.length)]
        p, leap, counts = len(self.start), self.move, np.maximum(steps, 0).reshape(-1, 1)
        states = np.zeros((len(counts), len(leap)))
        states[:, :p], states[:, -1] = self.start, 1
        for power in range(int(counts.max()).bit_length()):
            states = np.where(counts & 2**power, states + states @ leap, states)
            leap = doubled(leap)
        return states[:, :p].reshape(*steps.shape, p)

    @cached_property
    def path(self) -> Array:
        """Every θ of a method that has to loop."""
        if self.known_path is not None:
            return self.known_path
        loop = self
        if self.settings.algorithm.in_batches:
            loop = replace(self, gradient=batch_gradient(self.problem, self.settings))
        rule = partial(momentum, mu=self.mu) if self.mu else self.settings.updates
        points = rule(partial(self.direction, loop), self.start, self.rate)
        return np.array(list(islice(points, self.length + 1)))

    @cached_property
    def last_step(self) -> int:
        """The step at which it ends. For a stop rule, its cost changes by the move × the mean slope."""
        if not self.settings.has_stop_rules:
            return self.settings.iterations
        last = min(self.settings.iterations, self.length)
        thetas = self.at(np.arange(last + 1))
        # Updating in turns spoils the direction, but the cost is still the true one.
        in_turns = any(change.cause == "sequential-update" for change in self.changes)
        slopes = self.gradient(thetas) if in_turns else self.direction(self, thetas) + np.zeros_like(thetas)
        changes = np.sum(np.diff(thetas, axis=0) * (slopes[1:] + slopes[:-1]) / 2, axis=1)
        stops = self.settings.stops(np.append(np.inf, changes), np.linalg.norm(slopes, axis=1))
        return int(np.flatnonzero(stops).min(initial=last))


def correct_program(run: Run, changes: Changes = ()) -> Program:
    """The run's own loop, with some settings changed. Raises InputError if the data does not allow them."""
    settings = replace(run.settings, **adopted(changes))
    problem = build_problem(run.fit, replace(settings, cost=run.settings.cost))  # a cost is only a factor
    problem = replace(problem, weight=settings.convention.weight(run.fit.n))
    start = np.array(settings.start or np.zeros(len(run.fit.names)))
    length = min(settings.iterations, 10 * run.steps + 500) + 1
    program = Program(
        changes, settings, problem, problem.gradient, start, settings.rate, settings.heavy_ball or 0.0, length
    )
    if changes or program.linear:
        return program
    if run.steps <= 10_000:
        return replace(program, length=max(length, 2 * run.steps + 1))
    return replace(program, length=run.steps, known_path=run.path.at(np.arange(run.steps + 1), True))
