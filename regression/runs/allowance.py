"""How much looping the page allows: the longest run, and one allowance for all that an action runs.

The run itself is paid for first, and keeps its length. Pins, remedies and trials share what is left.
The page renews the allowance for each action. In a program it has no limit.
"""

import math
from contextvars import ContextVar

from regression.fit.exact import Fit
from regression.runs.loop_path import MAX_LOOP_STEPS, is_row_by_row
from regression.runs.settings import MAX_ITERATIONS, Settings

MAX_PAGE_STEPS = 100_000
MAX_BATCH = 10_000
STEPS = 105_000  # the allowance: a little over the longest run
ALWAYS = 100  # what a pin or a trial may take even when nothing is left
_left: ContextVar[float] = ContextVar("steps left", default=math.inf)


def most_iterations(fit: Fit, settings: Settings) -> int:
    """Plain descent has a closed form. The others take every step."""
    if settings.algorithm.closed_form:
        return MAX_ITERATIONS
    columns = len(fit.names)
    if is_row_by_row(settings):
        return min(MAX_LOOP_STEPS, 4_000_000 // columns)
    rows = settings.rows_per_batch(fit.n) if settings.algorithm.in_batches else 1
    return min(MAX_PAGE_STEPS, 1_000_000 // columns, 200_000_000 // (rows * columns))


def renew() -> None:
    _left.set(STEPS)


def step_cost(fit: Fit, settings: Settings) -> float:
    """What one step takes, where a step of a small Python loop takes 1."""
    if settings.algorithm.closed_form:
        return 0.0
    if settings.heavy_ball or is_row_by_row(settings):
        return 0.03
    rows = settings.rows_per_batch(fit.n) if settings.algorithm.in_batches else 0
    return 1 + rows / 250


def spend(fit: Fit, settings: Settings) -> None:
    _left.set(_left.get() - settings.iterations * step_cost(fit, settings))


def granted(fit: Fit, settings: Settings, share: float = 1.0) -> int:
    """How many of these iterations may be taken, from that share of what is left. They are then spent."""
    if not (cost := step_cost(fit, settings)):
        return settings.iterations
    steps = int(min(settings.iterations, max(share * _left.get(), ALWAYS) / cost))
    _left.set(_left.get() - steps * cost)
    return steps


def granted_whole(fit: Fit, settings: Settings) -> bool:
    """Whether all of these iterations may be taken. If so, they are spent."""
    fits = settings.iterations * step_cost(fit, settings) <= max(_left.get(), 0)
    return fits and granted(fit, settings) == settings.iterations
