"""One allowance of looping steps for all that a visitor's action runs.

The run itself is paid for first, and keeps its length. Pins, remedies and trials share what is left.
The page renews the allowance for each action. In a program there is no limit.
"""

import math
from contextvars import ContextVar

from regression.fit.exact import Fit
from regression.runs.loop_path import is_row_by_row
from regression.runs.settings import Settings

ALWAYS = 100  # what a pin or a trial may take even when nothing is left
_left: ContextVar[float] = ContextVar("steps left", default=math.inf)


def renew(steps: float) -> None:
    _left.set(steps)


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
