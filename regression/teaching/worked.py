"""One step of descent, worked out on the rows as a student would do it by hand."""

import inspect
from collections.abc import Generator
from dataclasses import dataclass
from itertools import islice
from typing import Any, cast

import numpy as np

from regression.arrays import LARGEST, Array
from regression.runs.loop_path import batch_rows, gradient_on, rule_updates
from regression.runs.run import Run
from regression.theory.cost import cost
from regression.theory.rules import decayed
from regression.words import ungrouped

SHOWN_ROWS = 100


@dataclass(frozen=True, eq=False)
class WorkedStep:
    """In the units that descent runs in. Residuals are r = ŷ − y."""

    theta: Array
    count: int  # rows that this step sums over; the arrays below hold the first few
    rows: np.ndarray  # their numbers in the table, from 1
    Z: Array
    y: Array
    predictions: Array
    residuals: Array
    ridge: float  # these rows' share of it
    rate: float
    cost: float
    gradient: Array
    following: Array  # θ after the update
    variables: list[dict[str, Any]]  # the rule's own, before and after, if it remembers anything


def work_step(run: Run, step: int) -> WorkedStep:
    """The numbers of one step, as worked by hand: predictions, residuals, cost, gradient and the next θ."""
    design, problem, settings = run.fit.design, run.problem, run.settings
    variables: list[dict[str, Any]] = []
    if settings.algorithm.plain:
        theta, following = run.coefficients_at([step, step + 1], scaled=True)
    else:
        (theta, following), variables = replay(run, step)
    in_batches = settings.algorithm.in_batches
    rows = np.arange(min(design.n, SHOWN_ROWS))
    if in_batches:
        rows = next(islice(batch_rows(design.n, settings), step, None))
    Z, y = problem.coordinates.columns(design.matrix(rows)), design.y[rows]
    predictions = Z @ theta
    residuals = predictions - y
    count = len(rows) if in_batches else design.n
    weight = settings.convention.weight(count)
    squares = float(residuals @ residuals if in_batches else problem.mse(theta) * count)
    ridge = settings.ridge * count / design.n
    squares += ridge * float(np.sum(theta[run.fit.slopes] ** 2))
    return WorkedStep(
        theta=theta,
        count=count,
        rows=design.data_rows(rows[:SHOWN_ROWS]),
        Z=Z[:SHOWN_ROWS],
        y=y[:SHOWN_ROWS],
        predictions=predictions[:SHOWN_ROWS],
        residuals=residuals[:SHOWN_ROWS],
        ridge=ridge,
        rate=decayed(run.learning_rate, settings.decay, step) if in_batches else run.learning_rate,
        cost=float(cost(squares, weight)),
        gradient=gradient_on(problem, settings, Z, y, theta) if in_batches else problem.gradient(theta),
        following=following,
        variables=variables,
    )


@np.errstate(all="ignore")
def replay(run: Run, step: int) -> tuple[list[Array], list[dict[str, Any]]]:
    """θ before this step and after it, with the update rule's variables, such as momentum's velocity."""
    thetas, variables = [], []
    updates = rule_updates(run.problem, run.settings, run.at(0, scaled=True))
    for theta in islice(updates, step, step + 2):  # the rule waits at its yield, where it can be looked into
        inside = inspect.getgeneratorlocals(cast(Generator, updates))
        thetas.append(theta)
        variables.append({name: np.copy(value) for name, value in inside.items() if not callable(value)})
    return thetas, variables


def column_note(run: Run, j: int) -> str:
    """Where column j of the worked step comes from."""
    name, scaling, units = run.fit.names[j], run.settings.scaling, run.problem.coordinates
    if run.fit.intercept and j == 0:
        return "x0 is 1, for the intercept."
    if scaling == "whiten":
        return f"x{j} is {name} after whitening, which rescales the columns and blends any that overlap."
    if units.shift[j] == 0 and units.inverse[j, j] == 1:
        return f"x{j} is {name}."
    shift, scale = ungrouped(units.shift[j], 7), ungrouped(units.inverse[j, j], 7)
    if not run.fit.intercept:
        return f"x{j} is {name} divided by {scale}. Without an intercept, nothing is subtracted."
    if scaling == "center":
        return f"x{j} is {name} minus its mean, {shift}."
    if scaling == "minmax":
        return f"x{j} is {name} minus its minimum, {shift}, divided by its range, {scale}."
    return f"x{j} is {name} minus its mean, {shift}, divided by its sd, {scale}."


@dataclass(frozen=True)
class Slice:
    """The cost as one coefficient varies and the others stay put: exactly a parabola."""

    at: float
    height: float
    slope: float
    curvature: float

    def __call__(self, x: Array | float) -> Array:
        h = np.subtract(x, self.at)
        return self.height + h * (self.slope + self.curvature / 2 * h)

    def secant(self, h: float) -> float:
        return self.slope + self.curvature / 2 * h

    @property
    def reach(self) -> float:
        """A round distance over which the bend is plain to see."""
        rise = max(abs(self.slope), 0.3 * np.sqrt(self.height) * np.sqrt(self.curvature))
        if not rise or not self.curvature:
            return 1.0
        return float(f"{np.clip(0.7 * rise / self.curvature, 1e-100, LARGEST):.0e}")


SQUARE = Slice(at=2.0, height=4.0, slope=4.0, curvature=2.0)  # f(x) = x², at x = 2


def cost_slice(run: Run, theta: Array, j: int) -> Slice:
    problem = run.problem
    curvature = problem.weight * float(problem.A[:, j] @ problem.A[:, j])
    return Slice(theta[j], float(problem.cost(problem.loss(theta))), problem.gradient(theta)[j], curvature)


def error_measures(run: Run, j: int) -> tuple[Array, dict[str, Array]]:
    """Three ways to score the residuals, as coefficient j moves about its exact value. Uses every row."""
    fit = run.fit
    rms, rms_y = fit.typical_sizes
    reach = 3 * max(np.sqrt(fit.least_mse), 0.01 * rms_y, 1e-100) / (rms[j] or 1.0)
    moves = np.linspace(-reach, reach, 41)
    signed, absolute = np.zeros((2, len(moves)))
    for block in fit.design.blocks():
        residuals = fit.beta @ block[:-1] + np.outer(moves, block[j]) - block[-1]
        signed += residuals.sum(axis=1)
        absolute += np.abs(residuals, out=residuals).sum(axis=1)
    squared = fit.least_mse + (moves * rms[j]) ** 2
    measures = {"Mean residual": signed / fit.n, "Mean absolute error": absolute / fit.n, "MSE": squared}
    return fit.beta[j] + moves, measures
