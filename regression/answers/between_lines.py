"""Compare a trace's lines with each other, with no start known: each must follow from those before it.

A true step is θ′ − θ = −a Xᵀ(Xθ − y) for one constant a, so the lines also give the rate.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np
from scipy.optimize import leastsq

from regression.answers.changes import Change, Changes, adopted, other_costs, other_rate
from regression.answers.matches import (
    SINGLE_EPS,
    Match,
    about_costs,
    coarsest,
    mismatches,
    precisions,
    rounding,
)
from regression.answers.programs import MOMENTUM_RARITY, Program
from regression.answers.slips import DIVIDED_TWICE, scaled_rows
from regression.answers.trace import Numbers, Trace
from regression.arrays import EPS, Array
from regression.runs.run import Run
from regression.theory.cost import COSTS
from regression.words import number

HEAD = 8  # lines that a program must fit before the rest are looked at
MOVING = 30  # a move counts if it is this many times its rounding


def predicted(
    program: Program, trace: Trace, steps: np.ndarray, lag: int = 1, shift: int = 0
) -> tuple[Array, Array]:
    """Each line as it follows from the one `lag` above it, and how far that one's rounding may put it off.

    With momentum it follows from two. The result is for `shift` steps later. A line that follows from none
    is given back as it is, with infinite room.
    """
    values, margins = trace.points.values, trace.points.margins
    thetas, room = values.copy(), np.full_like(values, np.inf)
    if program.first_row is not None:
        lines = np.flatnonzero(np.diff(steps) == 1) + 1
        Z, y = scaled_rows(program, (steps[lines - 1] + program.first_row) % program.problem.design.n)
        r = np.sum(Z * values[lines - 1], axis=1) - y
        thetas[lines] = values[lines - 1] - (1 + shift) * program.rate * program.weight * r[:, None] * Z
        room[lines] = margins[lines - 1].sum(axis=1, keepdims=True)
        return thetas, room
    back = 2 * lag if program.mu else lag
    alike = defaultdict(list)  # lines that are as many steps from their sources share one bridge
    for line in range(back, len(steps)):
        origin = steps[line - back]
        alike[steps[line - lag] - origin, steps[line] + shift - origin].append(line)
    for gaps, below in alike.items():
        sources = np.subtract.outer(below, range(back, 0, -lag))
        weights, constant = bridge(program, *gaps)
        thetas[below] = values[sources].reshape(len(below), -1) @ weights + constant
        room[below] = margins[sources].reshape(len(below), -1) @ np.abs(weights)
    return thetas, room


def bridge(program: Program, second: int, wanted: int) -> tuple[Array, Array]:
    """θ at step `wanted` as weights on θ at step 0 and, with momentum, at step `second`, plus a constant."""
    p, far = len(program.start), program.across(max(int(wanted), 0))
    if not program.mu:
        return far[:p], far[-1]
    near = program.across(int(second))  # it reveals the move before step 0, which is not printed
    through = np.linalg.lstsq(np.nan_to_num(near[p:-1]), np.nan_to_num(far[p:-1]))[0]
    rest = far - near @ through
    return np.vstack([rest[:p], through]), rest[-1]


def lags(trace: Trace) -> list[int]:
    """How far back each line is compared: one line, and a third of the log, so that small errors add up."""
    return sorted({1, max(len(trace) // 3, 1)})


def wrong_lines(program: Program, trace: Trace, steps: np.ndarray, eps: float) -> np.ndarray:
    """Which lines do not follow from those above."""
    wrong = np.zeros(len(trace), dtype=bool)
    for lag in lags(trace):
        thetas, room = predicted(program, trace, steps, lag)
        gaps = np.maximum(steps - np.roll(steps, lag), 0)
        slack = 1.1 * room + rounding(program, thetas, gaps, eps)
        follows_none = np.isposinf(room).all(axis=1) & np.isfinite(thetas).all(axis=1)
        wrong |= mismatches(trace.points, thetas, slack, eps).any(axis=1) & ~follows_none
    return wrong


def fitted(program: Program, trace: Trace, steps: np.ndarray, lags: list[int]) -> Program:
    """The program with the rate, and perhaps the momentum, that bring its lines nearest to the trace's."""
    values = trace.points.values
    sizes = np.abs(values) + 1e-3 * np.abs(values).max(axis=1, keepdims=True)
    rooms = np.array([predicted(program, trace, steps, lag)[1] for lag in lags])
    scale = trace.points.margins + rooms + 1e-9 * sizes + 1e-300

    def having(factor: float, mu: float = program.mu) -> Program:
        return replace(program, rate=factor * program.rate, mu=mu)

    @cache  # leastsq asks for its first guess three times
    def errors(*unknowns: float) -> Array:
        guessed = having(*unknowns)
        error = (np.array([predicted(guessed, trace, steps, lag)[0] for lag in lags]) - values) / scale
        return np.nan_to_num(error, posinf=1e100, neginf=-1e100).ravel()

    def objective(unknowns: Array) -> Array:
        return errors(*unknowns).copy()  # leastsq may write over what it is given

    guess = [1.0, program.mu] if program.free_mu else [1.0]
    search = partial(leastsq, xtol=1e-13, gtol=1e-4, epsfcn=1e-10, maxfev=60, full_output=True)
    best, *_ = search(objective, guess)
    return having(*best)


def evidence(program: Program, trace: Trace, steps: np.ndarray, unknowns: int) -> float:
    """The chance of a lucky fit. It is 1 unless the gradient moves the lines well beyond their rounding.

    Each coefficient's move is evidence, and so is how the moves change. Each unknown uses up the best.
    Momentum would coast on with no gradient at all, so that part of a move does not count.
    """
    values, eps = trace.points.values, coarsest(trace.points)
    thetas, room = predicted(program, trace, steps)
    coasting, _ = predicted(replace(program, rate=program.rate * 1e-12), trace, steps)
    room = room + trace.points.margins + (4 if eps > EPS else 4000) * eps * np.abs(values)
    chances = np.fmin(room / np.abs(thetas - coasting), 1)
    if np.sum(chances.min(axis=1) < 1 / MOVING) < 2 - (program.mu == 1):
        return 1.0
    bends = np.fmin(2 * room[2:] / np.abs(np.diff(values, 2, axis=0)), 1)
    second_best = np.sort(chances, axis=0)[0 if program.mu == 1 else 1]
    return float(np.prod(np.sort([*second_best, bends.min()])[unknowns:]))


def settings_that_give(run: Run, program: Program) -> Iterator[tuple[Changes, Program]]:
    """Settings that may be behind a fitted rate and momentum, simplest first.

    These are the set rate under each cost convention, and then the fitted values with ever more digits.
    """
    rates: list[tuple[Changes, float]] = [((), run.learning_rate)]
    for change in other_costs(run):
        if name := change.settings.get("cost"):
            factor = COSTS[name].weight(program.rows) / program.weight
            rates.append(((change,), run.learning_rate * factor))
    is_another_rate = any(change.slip == DIVIDED_TWICE for change in program.changes)
    for digits in (1, 2, 3, 4, 6, 17):
        rate, mu = (float(f"{value:.{digits}g}") for value in (program.rate, program.mu))
        momentum: Changes = ()
        if program.free_mu:
            what, settings = f"You use momentum {number(mu, 6)}.", {"method": "momentum", "momentum": mu}
            fix = "Use the method that is set."
            momentum = (Change("other-method", what, fix, MOMENTUM_RARITY, settings),)
        free = [] if is_another_rate else [((other_rate(run, rate),), rate)]
        for changes, each in [*rates, *free]:
            if 0.8 < each / program.rate < 1.25 and (0 < mu < 1 - 1e-6 or not program.free_mu):
                yield (*changes, *momentum), replace(program, rate=each, mu=mu)


def matches(run: Run, program: Program, order: Changes, trace: Trace, steps: np.ndarray) -> Iterator[Match]:
    """The likeliest rate at which the program leads from each line to the next, if there is one."""
    gaps = np.diff(steps)[:HEAD] if trace.counted_in else np.diff(steps)
    if len(trace) < 3 + program.free_mu or (program.first_row is not None and (gaps != 1).any()):
        return
    first_guess = 0.1 / (program.problem.curvatures[0] * max(np.diff(steps).min(), 1))
    program = replace(program, rate=first_guess / (program.problem.design.n if program.row_by_row else 1))
    program = fitted(program, trace[:HEAD], steps[:HEAD], [1])
    head = replace(trace[:HEAD], points=Numbers(trace.points.values[:HEAD], 2 * trace.points.margins[:HEAD]))
    if not program.rate > 0 or wrong_lines(program, head, steps[:HEAD], SINGLE_EPS).any():
        return
    program = fitted(program, trace, steps, lags(trace))
    for precision, eps in precisions(trace.points):
        for changes, exact in settings_that_give(run, program):
            if wrong_lines(exact, trace, steps, eps).any():
                continue
            exact = replace(exact, changes=(*program.changes, *changes))
            unknowns = program.free_mu + ("learning_rate" in adopted(changes))
            luck = program.rarity * evidence(exact, trace, steps, unknowns)
            changes = (*exact.changes, *order, *precision, *costs_beside(exact, trace, steps))
            yield Match(exact, changes, trace, steps, luck, from_start=False)
            return


def costs_beside(program: Program, trace: Trace, steps: np.ndarray) -> Changes:
    """What the printed costs are. Each may be that of its own line, or from before the update."""
    if not trace.costs.given.any():
        return ()
    points = [(trace.points.values, trace.points.margins), predicted(program, trace, steps, shift=-1)]
    gaps, eps = np.diff(steps, prepend=steps[0]), coarsest(trace.points)
    points = [(thetas, room + rounding(program, thetas, gaps, eps)) for thetas, room in points]
    return about_costs(program, trace, points, eps)
