"""Plain descent's path from the closed form, and how to find a step on it without visiting the rest."""

import bisect
import math
from collections.abc import Callable
from functools import cache

import numpy as np

from regression.arrays import EPS, LARGEST, Array
from regression.runs.problem import Problem
from regression.runs.settings import MAX_ITERATIONS, Settings
from regression.theory import closed_form

FAN = 32  # how many pieces the search cuts a range of steps into

type Score = Callable[[np.ndarray], Array]  # a number for each of some steps


class ClosedPath:
    def __init__(self, problem: Problem, start: Array, rate: float) -> None:
        self.problem, self.start, self.target = problem, start, problem.target(start)
        self.misfit = problem.misfit(start)
        with np.errstate(all="ignore"):
            corrections = np.clip(rate * problem.curvatures, -1e300, 1e300)
            at_the_limit = np.abs(corrections - 2) <= 8 * EPS  # to within rounding
            self.corrections = np.where(at_the_limit, 2.0, corrections)
            self.scaled_modes = problem.modes(start)
            self.data_modes = problem.coordinates.to_data(self.scaled_modes)
        self.logs = closed_form.log_factors(self.corrections)

    def modes(self, scaled: bool) -> Array:
        return self.scaled_modes if scaled else self.data_modes

    def error(self, steps: np.ndarray, scaled: bool) -> Array:
        return closed_form.error(self.modes(scaled), self.corrections, steps)

    def at(self, steps: np.ndarray, scaled: bool) -> Array:
        """The coefficients at each step, measured from the nearer end so that neither end loses digits."""
        modes, target = self.modes(scaled), self.target.in_units(scaled)
        start = self.start if scaled else self.problem.coordinates.to_data(self.start)
        left = closed_form.remaining(self.corrections, steps)
        gone = closed_form.covered(self.corrections, steps)
        # Each term carries its rounding, and the flattest also whatever keeps the two ends from agreeing.
        doubt = EPS * np.abs(modes)
        doubt[-1] += np.abs(target + modes.sum(axis=0) - start)
        early = np.abs(gone) @ doubt <= np.abs(left) @ doubt
        return np.where(early, start - gone @ modes, target + left @ modes)

    def parts(self, steps: np.ndarray) -> Array:
        """The excess MSE along each eigenvector: shape (steps, rank)."""
        return (np.exp(steps[:, None] * self.logs) * self.misfit) ** 2 / self.problem.factor.n

    def settles(self, bounds: Array, scaled: bool) -> int | None:
        return settles(self.modes(scaled), self.corrections, bounds)

    def last_finite(self, iterations: int) -> int:
        """The last step before a diverging run would overflow."""
        if not (growing := self.logs > 0).any():
            return iterations
        sizes = np.abs(np.column_stack([self.misfit, self.scaled_modes, self.data_modes])).max(axis=1)
        room = math.log(LARGEST) - np.log(np.maximum(sizes[growing], 1 / LARGEST))
        return int(np.clip(np.min(room / self.logs[growing]), 0, iterations))

    def cost_fall(self, step: int) -> float:
        """How much the cost falls on the way to this step. It only ever shrinks."""
        if step == 0:
            return math.inf
        return float(self.problem.cost(-np.expm1(2 * self.logs) @ self.parts(np.array([step - 1]))[0]))

    def gradient_norm(self, step: int) -> float:
        """It is convex in the step, even when diverging."""
        return math.sqrt(2 * self.problem.cost(self.problem.curvatures @ self.parts(np.array([step]))[0]))

    def ending(self, settings: Settings) -> tuple[int, bool]:
        """The last step, and whether a stop rule made it so. Bisection finds where each rule could fire."""
        last = self.last_finite(settings.iterations)
        if not settings.has_stop_rules:
            return last, False

        def fires(step: int) -> bool:
            return bool(settings.stops(self.cost_fall(step), self.gradient_norm(step)))

        def cost_has_settled(step: int) -> bool:
            return self.cost_fall(step) < (settings.stop_cost_change or 0.0)

        def gradient_is_least(step: int) -> bool:
            size = self.gradient_norm(step)
            turns_up = self.logs.max() > 0 and self.gradient_norm(step + 1) > size
            return bool(settings.stops(math.inf, size) or turns_up)

        with np.errstate(all="ignore"):
            settled = bisect.bisect(range(last), False, key=cost_has_settled)
            flattest = bisect.bisect(range(last), False, key=gradient_is_least)
            stops = [step for step in (settled, flattest) if fires(step)]
        return min(stops, default=last), bool(stops)


@cache
def ladder() -> np.ndarray:
    """Every step up to 100, then longer and longer strides. Each is odd, so a zigzag stays a zigzag."""
    steps = list(range(101))
    while steps[-1] < MAX_ITERATIONS:
        steps.append(steps[-1] + 2 * (steps[-1] // 40) + 1)
    return np.array(steps)


def thin(last: int, count: int) -> np.ndarray:
    """About `count` steps up to `last`: the early ones, then neighboring pairs, so that a zigzag shows."""
    if last <= count:
        return np.arange(last + 1)
    spread = np.linspace(0, 1, count // 5)
    anchors = np.append(last**spread, last * spread).round().astype(np.int64)
    steps = np.sort(np.concatenate([np.arange(count // 5), anchors, np.abs(anchors - 1)]))
    return steps[np.diff(steps, prepend=-1) > 0]


def lowest(score: Score, steps: np.ndarray) -> int:
    """The step with the least score. If the last ties with it to within rounding, the last."""
    scores = score(steps)
    return int(steps[-1] if scores[-1] <= scores.min() * (1 + 1e-12) else steps[scores.argmin()])


def close_in(score: Score, last: int) -> int:
    """The step with the least score, from ever finer samples about the best so far."""
    steps = thin(last, 2000)
    while True:
        best = lowest(score, steps)
        place = int(np.searchsorted(steps, best))
        low, high = steps[max(place - 2, 0)], steps[min(place + 2, len(steps) - 1)]
        if high - low <= 4:
            return best
        steps = np.union1d(np.linspace(low, high, 200).round().astype(np.int64), [best])


def settles(modes: Array, corrections: Array, bounds: Array) -> int | None:
    """The step from which every coefficient's error stays within its bound, however far off that is."""
    slowest = closed_form.log_factors(corrections).max()
    if slowest >= 0:
        return None
    with np.errstate(all="ignore"):
        horizon = np.max(np.log(np.abs(modes).sum(axis=0)) - np.log(bounds)) / -slowest
    if not horizon < 1e300:
        return None
    last = int(max(horizon, 0) * (1 + 1e-9)) + 1
    outside = last_outside(modes, corrections, bounds, last)
    return 0 if outside is None else outside + 1


def last_outside(modes: Array, corrections: Array, bounds: Array, last: int) -> int | None:
    """The latest step up to `last` at which some coefficient's error is outside its bound.

    The error is not monotone, but each of its terms is, on even steps and on odd. That brackets it over
    any range of steps, so whole ranges can be ruled out at once.
    """
    parities = [modes]
    if (corrections > 1).any():
        parities.append(np.where(corrections[:, None] > 1, -modes, modes))
    signed = [(np.maximum(terms, 0), np.minimum(terms, 0)) for terms in parities]
    logs = closed_form.log_factors(corrections)
    slowest = logs.max()
    ranges, budget = [(0, last)], 2000
    while ranges:
        first, end = ranges.pop()
        budget -= 1
        if end - first <= max(FAN, end >> 48) or budget < 0:  # past 2^48, floats cannot tell steps apart
            if end - first > FAN:
                return end
            error = closed_form.error(modes, corrections, np.arange(first, end + 1))
            if len(outside := np.flatnonzero((np.abs(error) > bounds).any(axis=1))):
                return first + int(outside[-1])
            continue
        edges = [first + (end - first) * i // FAN for i in range(FAN + 1)]
        k = np.array(edges, dtype=float)[:, None]
        shared, own = np.exp(k * slowest), np.exp(k * (logs - slowest))
        possible = np.zeros(FAN, dtype=bool)
        for positive, negative in signed:
            plus, minus = own @ positive, own @ negative
            low, high = plus[1:] + minus[:-1], plus[:-1] + minus[1:]
            possible |= (np.maximum(high, -low) * shared[:-1] > bounds).any(axis=1)
        ranges += [(edges[i], edges[i + 1]) for i in np.flatnonzero(possible)]
    return None
