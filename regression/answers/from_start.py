"""Run a program from its start, and see whether it prints every line of a trace."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from regression.answers.changes import Change, Changes, rarity
from regression.answers.matches import (
    SINGLE,
    SINGLE_EPS,
    Match,
    about_costs,
    coarsest,
    cost_readings,
    cost_slack,
    lucky_fit,
    mismatches,
    precisions,
    rounding,
)
from regression.answers.programs import Program
from regression.answers.readings import Numbering, Ordering
from regression.answers.trace import Numbers, Trace
from regression.arrays import Array
from regression.theory import closed_form

SCALED = Change(
    "scaled-units",
    "Your coefficients belong to the scaled columns, not to the data's own units.",
    "For the data's units, undo the scaling: divide each slope by its scale, then shift the intercept.",
    1,
)
OPTIMUM = Change(
    "optimum",
    "This is the exact answer. A solver gives it, and so do many loops with a slip, "
    "so it shows nothing about your loop.",
    "",
    2,
)


def views(
    program: Program, trace: Trace, thetas: Array, slack: Array, eps: float
) -> Iterator[tuple[Changes, Array, Array]]:
    """Each thing that the program may print at these points, and how far rounding may put it off.

    That is a gradient, a cost, or the coefficients in either units. The points are known to within `slack`.
    """
    problem, units = program.problem, program.problem.coordinates
    if trace.of_gradient:
        residual_sizes = np.abs(thetas) @ np.abs(problem.A.T) + np.abs(problem.z)
        terms = problem.weight * residual_sizes @ np.abs(problem.A)
        yield (), program.direction(program, thetas) + np.zeros_like(thetas), 8 * eps * terms
    elif trace.only_costs:
        for change, costs in cost_readings(program, thetas, wrong=not program.changes):
            yield (change,), costs[:, None], cost_slack(program, thetas, slack, eps, costs)[:, None]
    elif program.settings.scaling == "none":
        yield (), thetas, slack
    else:
        yield (), units.to_data(thetas), slack @ np.abs(units.to_data(np.eye(thetas.shape[1])))
        yield (SCALED,), thetas, slack


def views_at(
    program: Program, trace: Trace, steps: np.ndarray, eps: float
) -> Iterator[tuple[Changes, Array, Array]]:
    """The `views` of the program's own points at these steps."""
    thetas = program.at(steps)
    return views(program, trace, thetas, rounding(program, thetas, steps, eps), eps)


def rough_fits(
    program: Program, orderings: list[Ordering], thetas: Array
) -> Iterator[tuple[np.ndarray, Array]]:
    """For each view, which guesses roughly fit the trace under each ordering, and by what gap.

    A guess is θ at the trace's `sample_lines`, so `thetas` has the shape (guesses, lines, p). Most guesses
    get no further than this, so all are tested at once. The results have the shape (orderings, guesses).
    """
    trace = orderings[0][1]
    values = np.array([each.shown.values[trace.sample_lines] for _, each in orderings])
    margins = np.array([each.shown.margins[trace.sample_lines] for _, each in orderings])
    shown = Numbers(values[:, None], margins[:, None])
    points = thetas.reshape(-1, thetas.shape[2])
    slack = 1e-3 * np.abs(points).max(axis=1, keepdims=True) + np.zeros_like(points)
    shape = (*thetas.shape[:2], -1)
    for _, true, room in views(program, trace, points, slack, 1e-4):
        true, room = true.reshape(shape), room.reshape(shape)
        fits = ~mismatches(shown, true, room, SINGLE_EPS).any(axis=(2, 3))
        if fits.any():
            yield fits, np.abs(shown.values - true).max(axis=(2, 3))


def worth_comparing(program: Program, orderings: list[Ordering], steps: np.ndarray) -> list[tuple[int, int]]:
    """The orderings and numberings that roughly fit, as index pairs. A row of `steps` is a numbering."""
    thetas = program.at(steps[:, orderings[0][1].sample_lines])
    within_reach = steps.max(axis=1) <= program.reach
    pairs = set()
    for fits, gaps in rough_fits(program, orderings, thetas):
        for i in range(len(orderings)):
            likeliest = np.flatnonzero(fits[i] & within_reach)
            nearest = likeliest[np.argsort(gaps[i, likeliest])]
            pairs |= {(i, j) for j in (*likeliest[:12], *nearest[:3])}
    return sorted(pairs)


def may_fit_at(program: Program, rates: Array, orderings: list[Ordering], steps: np.ndarray) -> np.ndarray:
    """At which of the rates a correct plain descent roughly fits. The closed form runs them all at once."""
    problem, steps = program.problem, steps[:, orderings[0][1].sample_lines]
    corrections = np.outer(rates, problem.curvatures)
    covered = closed_form.covered(corrections.ravel(), steps.ravel())
    by_rate = covered.reshape(steps.size, *corrections.shape).swapaxes(0, 1)  # (rates, steps, modes)
    thetas = program.start - by_rate @ problem.modes(program.start)
    guesses = thetas.reshape(-1, steps.shape[1], len(program.start))  # one for each rate and numbering
    may_fit = np.zeros(len(rates), dtype=bool)
    for fits, _ in rough_fits(program, orderings, guesses):
        may_fit |= fits.reshape(len(orderings), len(rates), -1).any(axis=(0, 2))
    return may_fit


def matches(
    program: Program, as_set: Program, orderings: list[Ordering], numberings: list[Numbering]
) -> Iterator[Match]:
    """Every way in which the program prints the whole trace."""
    if not orderings:
        return
    for i, j in worth_comparing(program, orderings, np.array([steps for _, steps in numberings])):
        (order, trace), (counting, steps) = orderings[i], numberings[j]
        yield from matches_at(program, as_set, trace, steps, counting, order)


def matches_at(
    program: Program, as_set: Program, trace: Trace, steps: np.ndarray, counting: Changes, order: Changes
) -> Iterator[Match]:
    """A match for each precision and view in which the program prints the trace at these very steps."""
    for precision, eps in precisions(trace.shown):
        if precision and OPTIMUM in program.changes:
            continue
        for view, true, slack in views_at(program, trace, steps, eps):
            if mismatches(trace.shown, true, slack, eps).any():
                continue
            costs = () if trace.only_costs else costs_beside(program, trace, steps)
            changes = (*counting, *program.changes, *view, *order, *precision, *costs)
            match = Match(program, changes, trace, steps, 1.0, from_start=True)
            yield replace(match, luck=luck(match, as_set, true, trace.shown.margins + slack))


def costs_beside(program: Program, trace: Trace, steps: np.ndarray) -> Changes:
    """What the printed costs are. Each may belong to its line's step, or to the one before or after."""
    if not trace.costs.given.any():
        return ()
    eps = coarsest(trace.points)
    moments = [steps, steps - 1, steps + 1, np.append(steps[:-1] - 1, steps[-1])]
    points = [(thetas := program.at(each), rounding(program, thetas, steps + 1, eps)) for each in moments]
    return about_costs(program, trace, points, eps)


def luck(match: Match, as_set: Program, printed: Array, room: Array) -> float:
    """The chance that other work would have fitted too. Each change multiplies the programs that could."""
    program, shown = match.program, match.trace.shown
    width = np.where(np.isfinite(shown.values), 2 * room, np.inf)
    on_time = not any(
        change.settings or change.cause in ("off-by-one", "wrong-cost") for change in match.changes
    )
    is_as_set = on_time and not program.changes
    if is_as_set and match.right:  # the run as set needs few digits, but more than "1 2"
        is_exact = np.allclose(shown.values, printed, atol=1e-4)
        return 0.0 if is_exact else float(lucky_fit(width, printed).min() / 10)
    how_rare = rarity(tuple(change for change in match.changes if change is not SINGLE and not change.costs))
    if match.steps.max() <= 1:  # few programs differ so early
        how_rare = min(how_rare, 5)
    if OPTIMUM in program.changes or is_as_set or not match.steps.any():
        return how_rare * float(lucky_fit(width, printed).min())
    return how_rare * beyond_any_descent(match, as_set, printed, width)


def beyond_any_descent(match: Match, as_set: Program, printed: Array, width: Array) -> float:
    """The chance of a fit, counting only the digits that set the numbers apart from where any loop may be.

    Every descent, however coded, leaves the start and nears the optimum, along its steep directions first.
    A slip must also stand apart from the run as set.
    """
    program, problem, trace = match.program, match.program.problem, match.trace
    thetas, optimum = program.at(match.steps), problem.target(program.start).theta
    landmarks = [program.start, optimum]
    if any(change.slip and change.cause != "wrong-cost" for change in match.changes):
        steps = match.steps if len(trace) > 1 or trace.only_costs else np.array([as_set.last_step])
        landmarks.append(problem.coordinates.from_data(as_set.problem.coordinates.to_data(as_set.at(steps))))
    if trace.only_costs:
        gaps = np.min([np.abs(problem.loss(each) / problem.loss(thetas) - 1) for each in landmarks], axis=0)
        return float(np.prod(np.unique(lucky_fit(width, printed * gaps[:, None]))[:2]))
    if SCALED not in match.changes:
        width = width @ np.abs(problem.coordinates.from_data(np.eye(len(optimum))))
    chances = [lucky_fit(width, thetas - each) for each in landmarks]
    to_optimum, to_start = (np.abs((thetas - each) @ problem.directions) for each in (optimum, program.start))
    is_flat = problem.curvatures < problem.curvatures[0] / 10
    halfway = np.where(is_flat, np.minimum(to_start, to_optimum), to_optimum)
    chances.append(lucky_fit(width @ np.abs(problem.directions), halfway))
    return float(np.max(chances, axis=0).min())
