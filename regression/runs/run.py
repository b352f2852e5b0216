"""A run of gradient descent: `descend` makes one, and `Run` has its coefficients and MSE at any step."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from regression.arrays import EPS, LARGEST, Array
from regression.display import card
from regression.errors import InputError
from regression.fit.exact import Fit
from regression.runs import allowance
from regression.runs.closed_path import ClosedPath, close_in, lowest, thin
from regression.runs.loop_path import LoopPath, Progress, loop, safe_batch_rate
from regression.runs.outcome import (
    DIVERGENT,
    Outcome,
    Trouble,
    known_limit,
    trouble_in_theory,
    trouble_seen,
    zero_bounds,
)
from regression.runs.problem import Conditioning, Problem, build_problem
from regression.runs.settings import Settings, checked, flag
from regression.words import plural

if TYPE_CHECKING:  # Altair is slow to load, and only `plot` needs it
    import altair

type Steps = np.ndarray | Sequence[int]


@dataclass(frozen=True, eq=False)
class Run:
    fit: Fit
    settings: Settings
    problem: Problem
    path: ClosedPath | LoopPath
    steps: int  # updates made: fewer than the iterations if a stop rule fired or the next would overflow
    stopped: bool  # by a stop rule
    in_epochs: bool = False  # its length was given as epochs, so a remedy may have to take them back

    @property
    def learning_rate(self) -> float:
        return self.settings.rate

    @property
    def overflows(self) -> bool:
        """Whether the run ends early because its next step would overflow."""
        return self.steps < self.settings.iterations and not self.stopped

    def _story(self) -> list[str]:
        from regression.teaching.story import story

        return story(self)

    def __repr__(self) -> str:
        return "\n".join(self._story())

    def _repr_html_(self) -> str:
        return card(self._story(), pd.concat([self.coefficients, self.target], axis=1))

    def _within(self, steps: Steps) -> np.ndarray:
        refusal = InputError(f"A step must be a whole number from 0 to {self.steps:,}.")
        try:
            steps = np.asarray(steps)
        except ValueError:  # lists of unequal lengths
            raise refusal from None
        if steps.ndim != 1 or steps.dtype.kind not in "iuf":
            raise refusal
        if not ((steps >= 0) & (steps <= self.steps) & (steps == steps.round())).all():
            raise refusal
        return steps.astype(np.int64)

    def at(self, step: int, scaled: bool = False) -> Array:
        return self.coefficients_at([step], scaled)[0]

    @cached_property
    def beta(self) -> Array:
        """The coefficients at the last step, in the data's units."""
        return self.at(self.steps)

    def coefficients_at(self, steps: Steps, scaled: bool = False) -> Array:
        """A row of coefficients for each step."""
        return self.path.at(self._within(steps), flag(scaled))

    def answer(self, scaled: bool = False) -> Array:
        """The exact coefficients that this run heads for."""
        return self.path.target.in_units(flag(scaled))

    def errors_at(self, steps: Steps, scaled: bool = False) -> Array:
        """The coefficients less the answer, to full precision even when they are close."""
        return self.path.error(self._within(steps), flag(scaled))

    def excess_parts(self, steps: Steps) -> Array:
        """The excess MSE along each eigenvector, steepest first: shape (steps, rank)."""
        return self.path.parts(self._within(steps))

    def excess(self, steps: Steps) -> Array:
        """How far the loss is above the least possible at each step."""
        return self.excess_parts(steps).sum(axis=1)

    def mse_at(self, steps: Steps) -> Array:
        if self.settings.ridge:
            return self.problem.mse(self.coefficients_at(steps, scaled=True))
        return self.loss_at(steps)

    def loss_at(self, steps: Steps) -> Array:
        """The MSE plus each row's share of the ridge penalty: what descent is lowering."""
        return self.problem.least_loss + self.excess(steps)

    def test_mse_at(self, steps: Steps) -> Array:
        return self.problem.test_mse(self.coefficients_at(steps, scaled=True))

    def highest_loss(self, since: int = 0) -> float:
        """The peak of a looping run's loss, from that step on."""
        assert isinstance(self.path, LoopPath)
        return float(self.loss_at(self.path.stored[self.path.stored >= since]).max())

    @cached_property
    def best_step(self) -> int | None:
        """The step at which the held-out MSE is least, or None without held-out rows."""
        if not self.fit.test:
            return None
        if isinstance(self.path, ClosedPath):
            return close_in(self.test_mse_at, self.steps)
        return lowest(self.test_mse_at, self.path.stored)

    @property
    def coefficients(self) -> pd.Series:
        return pd.Series(self.beta, self.fit.terms, name="descent", copy=True)

    @property
    def scaled_coefficients(self) -> pd.Series:
        return pd.Series(self.at(self.steps, scaled=True), self.fit.terms, name="descent")

    @property
    def target(self) -> pd.Series:
        """The exact answer or, when a column is aliased and there are many, the one this run heads for."""
        return pd.Series(self.answer(), self.fit.terms, name="exact")

    @cached_property
    def mse(self) -> float:
        return float(self.mse_at([self.steps])[0])

    @cached_property
    def conditioning(self) -> Conditioning:
        return replace(self.problem.conditioning, theory=self.settings.theory)

    @cached_property
    def history(self) -> pd.DataFrame:
        """step, mse, any test_mse and the coefficients in the data's units. Thinned past 2,000 steps."""
        steps = thin(self.steps, 2000 if self.steps <= 2000 else 1000)
        if self.best_step is not None:
            steps = np.union1d(steps, [self.best_step])
        columns = {"step": steps, "mse": self.mse_at(steps)}
        if self.fit.test:
            columns["test_mse"] = self.test_mse_at(steps)
        for name, values in zip(self.fit.names, self.path.at(steps, False).T, strict=True):
            while name in columns:
                name = f"`{name}`"
            columns[name] = values
        return pd.DataFrame(columns)

    @cached_property
    def bounds(self) -> Array:
        """How near each coefficient must be, in the data's units, to count as found."""
        exact, tolerance = self.answer(), self.settings.tolerance
        if self.settings.distance is not None:
            return np.full(len(exact), self.settings.distance)
        with np.errstate(all="ignore"):
            return np.maximum(tolerance * np.abs(exact), zero_bounds(self.problem, exact, tolerance))

    @cached_property
    def errors(self) -> Array:
        """Each coefficient's distance from the answer at the last step, in the data's units."""
        return np.abs(self.path.error(np.array([self.steps]), scaled=False)[0])

    @cached_property
    def steps_needed(self) -> int | None:
        """The step from which the run stays converged. Only plain descent can look past its iterations."""
        looks_ahead = self.settings.algorithm.closed_form and self.outcome is not Outcome.DIVERGING
        return self.settles_at if looks_ahead or self.outcome is Outcome.CONVERGED else None

    @cached_property
    def settles_at(self) -> int | None:
        """The step from which every coefficient is within tolerance, as far as the path is known."""
        return self.path.settles(self.bounds, scaled=False)

    @property
    def is_within_tolerance(self) -> bool:
        return bool((self.errors <= self.bounds).all())

    @property
    def stays(self) -> bool:
        """Whether a run that ends within tolerance stays there. A loop shows it over its last twentieth."""
        if self.trouble is Trouble.BURSTS:
            return False
        if self.settles_at is None or self.stopped or not self.steps:
            return True
        if self.settings.algorithm.closed_form:
            return self.settles_at <= self.steps
        return self.steps - self.settles_at >= max(1, self.steps // 20)

    def steps_to(self, distance: float, scaled: bool = False) -> int | None:
        """The step from which every coefficient stays within `distance` of the answer, or None."""
        bounds, scaled = np.full(len(self.bounds), checked("distance", distance)), flag(scaled)
        return None if self.outcome is Outcome.DIVERGING else self.path.settles(bounds, scaled)

    @cached_property
    def trouble(self) -> Trouble | None:
        if limit := known_limit(self.problem, self.settings):
            return trouble_in_theory(self.path, self.steps, self.settings, limit)
        if self.overflows:
            return Trouble.OVERFLOW
        assert isinstance(self.path, LoopPath)
        return trouble_seen(self.path, self.settings, self.bounds)

    @cached_property
    def outcome(self) -> Outcome:
        if self.trouble in DIVERGENT:
            return Outcome.DIVERGING
        if self.is_within_tolerance and self.stays:
            return Outcome.CONVERGED
        if self.stopped:
            return Outcome.STOPPED
        return Outcome.OSCILLATING if self.trouble else Outcome.CONVERGING

    @property
    def verdict(self) -> str:
        """How the run went, in words."""
        from regression.runs.verdict import verdict

        return verdict(self)

    @cached_property
    def remedy(self) -> dict[str, Any] | None:
        """The arguments of `descend` to change so that it converges. None if it does, or none was found."""
        from regression.runs.remedy import arguments_to_change

        return arguments_to_change(self)

    def predict(self, data: Any) -> pd.Series:
        """Predictions for new rows from descent's coefficients, NaN where a value is missing."""
        design = self.fit.on(data)
        values = np.full(len(design.table), np.nan)
        values[design.positions()] = self.fit.fitted(self.beta, design)
        return pd.Series(values, design.table.index, name="descent")

    def plot(self) -> "altair.TopLevelMixin":
        """The page's three pictures, as an Altair chart."""
        from regression.charts.notebook import run_chart

        return run_chart(self)

    def link(self, address: str, *, data: bool = False) -> str:
        """A link that opens this run on the page at `address`. It holds your own table only if `data`."""
        from regression.share.links import run_link

        return run_link(self, address, flag(data, "data"))


def descend(
    fit: Fit,
    learning_rate: float | None = None,
    iterations: int = Settings.iterations,
    *,
    scaling: str = Settings.scaling,
    ddof: int = Settings.ddof,
    cost: str = Settings.cost,
    start: Iterable[float] | Mapping[str, float] | None = None,
    tolerance: float = Settings.tolerance,
    distance: float | None = None,
    stop_cost_change: float | None = None,
    stop_gradient_norm: float | None = None,
    method: str = Settings.method,
    momentum: float = Settings.momentum,
    batch_size: int | None = None,
    seed: int = Settings.seed,
    epochs: int | None = None,
    shuffle: bool = Settings.shuffle,
    decay: float = Settings.decay,
    ridge: float = Settings.ridge,
    test: Any = None,
) -> Run:
    """Run gradient descent on a fitted model's cost. Divergence is an outcome, not an error.

    learning_rate: omitted, a rate that is safe for the method (see `default_rate`).
    iterations: the number of updates; step 0 is the start.
    scaling: "none", "minmax", "center", "standardize" or "whiten". `ddof` is 1 for R's sd, 0 for NumPy's.
    cost: "half-mse", "mse", "half-sse" or "sse", whose gradients are Xᵀr/n, 2Xᵀr/n, Xᵀr and 2Xᵀr.
    start: zeros, or one number per term in the units that descent runs in. A Series or dict goes by label.
    tolerance: the relative distance from the exact answer that counts as converged.
    distance: an absolute one, in the data's units, to use instead.
    stop_cost_change, stop_gradient_norm: end the run once the cost's change or the gradient is smaller.
    method: "batch", "momentum" (with `momentum`), "adam" or "minibatch" (with `batch_size` and `seed`).
    epochs, shuffle, decay: for mini-batches. Passes over the rows, in place of `iterations`; False for
        the rows in file order; and a rate of learning_rate / (1 + decay × k) at update k.
    ridge: adds ridge × Σθ² over the slopes, in the units that descent runs in, to the sum of squares.
    test: held-out rows to score each step on: a table like the fit's or, for a fit of arrays, a pair (X, y).
    """
    options = {name: value for name, value in locals().items() if name not in ("fit", "test", "epochs")}
    if not isinstance(fit, Fit):
        raise InputError("descend() takes the result of lm() first.")
    options["start"] = in_term_order(fit, start)
    options["batch_size"] = Settings.batch_size if batch_size is None else batch_size
    settings = Settings(**options)
    if batch_size is not None and not settings.algorithm.in_batches:
        warnings.warn(f'batch_size is not used by {method}. It goes with method="minibatch".', stacklevel=2)
    if not settings.algorithm.in_batches and (epochs is not None or settings.decay):
        raise InputError('epochs and decay go with method="minibatch".')
    if test is not None:
        fit = fit.tested_on(test)
    if epochs is None:
        return run_descent(fit, settings)
    iterations = int(checked("epochs", epochs)) * settings.steps_per_epoch(fit.n)
    return replace(run_descent(fit, replace(settings, iterations=iterations)), in_epochs=True)


def in_term_order(fit: Fit, start: Any) -> Any:
    if isinstance(start, pd.Series) and list(start.index) == list(range(len(start))):  # it has no labels
        return list(start)
    if not isinstance(start, pd.Series | Mapping):
        return start
    if len(start) != len(fit.names) or set(start.keys()) != set(fit.names):
        raise InputError(f"The start's labels must be the model's terms: {', '.join(fit.names)}.")
    return [start[name] for name in fit.names]


def run_descent(fit: Fit, settings: Settings, progress: Progress | None = None) -> Run:
    """`descend`, for settings already gathered. A long loop reports the share done to `progress`."""
    problem, p = build_problem(fit, settings), len(fit.names)
    start = np.zeros(p) if settings.start is None else np.array(settings.start)
    if len(start) != p:
        raise InputError(
            f"The start has {plural(len(start), 'number')}, but the model has {plural(p, 'term')}."
        )
    with np.errstate(all="ignore"):
        if not problem.loss(start) * fit.n < LARGEST**2:
            raise InputError(
                "The cost at the start is too large for a float. Start nearer, or use larger units."
            )
    if settings.learning_rate is None:
        settings = replace(settings, learning_rate=default_rate(fit, settings))
    if settings.algorithm.closed_form:
        closed = ClosedPath(problem, start, settings.rate)
        return Run(fit, settings, problem, closed, *closed.ending(settings))
    path, stopped = loop(problem, settings, start, progress)
    return Run(fit, settings, problem, path, int(path.stored[-1]), stopped)


def amplifies_rounding(run: Run) -> bool:
    """Whether the rate's last bit changes the result, as it can when Adam divides by a tiny gradient."""
    if not run.settings.algorithm.adaptive:
        return False
    if not allowance.granted_whole(run.fit, run.settings):
        return True  # it may, which is all that is said of it
    nudged = run_descent(run.fit, replace(run.settings, learning_rate=run.learning_rate * (1 + 4 * EPS)))
    return not np.allclose(nudged.beta, run.beta, rtol=1e-10, atol=0)


def default_rate(fit: Fit, settings: Settings) -> float:
    """The lesser of the best rate and 0.9 × the limit or, for a method with no theory, a cautious one."""
    if settings.algorithm.adaptive:
        return 0.001
    problem = build_problem(fit, settings)
    largest, smallest = problem.conditioning.largest, problem.conditioning.smallest
    if theory := settings.theory:
        return min(theory.best_rate(largest, smallest), 0.9 * theory.limit(largest))
    return safe_batch_rate(problem, settings) / 2 if settings.algorithm.in_batches else 0.5 / largest
