"""Whether a program prints a trace's numbers, give or take their rounding and its own."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from regression.answers.changes import Change, Changes, is_right, rarity, slip
from regression.answers.programs import Program
from regression.answers.slips import wrong_costs
from regression.answers.trace import Numbers, Trace
from regression.arrays import EPS, Array
from regression.theory.cost import COSTS

UNLIKELY = 0.01  # the most luck that a finding may rest on
SINGLE_EPS = float(np.finfo(np.float32).eps)
# It counts as rarer than a slip, so that it never excuses numbers that a slip gives exactly.
SINGLE = Change("correct", "They fit if they were computed in single precision (float32).", "", 25)
STRAY = Change("correct", "The cost beside them is not theirs, so check how it is computed.", "", 4)
UNCHECKED = Change("correct", "The costs were not checked, since they may be those of single rows.", "", 4)


@dataclass(frozen=True, eq=False)
class Match:
    """A program that prints a trace, and how the trace had to be read for that."""

    program: Program
    changes: Changes  # the program's, and how the trace had to be read
    trace: Trace  # in the model's order
    steps: np.ndarray
    luck: float  # the chance of such a fit, had the student done something else
    from_start: bool  # False if the lines were only compared with each other

    @property
    def right(self) -> bool:
        return is_right(self.changes)

    @property
    def rarity(self) -> float:
        return rarity(self.changes)

    @property
    def eps(self) -> float:
        return SINGLE_EPS if SINGLE in self.changes else EPS

    @property
    def convincing(self) -> bool:
        return self.luck <= UNLIKELY


def precisions(numbers: Numbers) -> Iterator[tuple[Changes, float]]:
    """Double precision, and then single if a float32 could have printed every number."""
    yield (), EPS
    nearest = numbers.values.astype(np.float32)
    if not (np.abs(nearest - numbers.values) > numbers.margins * (1 + 1e-6)).any():
        yield (SINGLE,), SINGLE_EPS


def coarsest(numbers: Numbers) -> float:
    """The machine epsilon of the lowest precision that could have printed the numbers."""
    return max(eps for _, eps in precisions(numbers))


def mismatches(numbers: Numbers, true: Array, slack: Array, eps: float = EPS) -> np.ndarray:
    """Which of the printed numbers are not the true ones. nan and inf fit a value near overflow."""
    fits = np.isfinite(true + slack) & (np.abs(numbers.values - true) <= numbers.margins + slack)
    huge = ~(np.abs(true) < (1e290 if eps == EPS else 1e30))
    return numbers.given & ~fits & ~(huge & ~np.isfinite(numbers.values))


def rounding(program: Program, thetas: Array, steps: np.ndarray, eps: float) -> Array:
    """How far a loop's own rounding may have moved each coefficient after so many steps.

    Descent forgets old errors at the pace of its flattest direction. In single precision, where the room must
    be tight, they add up like a random walk until a step is too small to change a coefficient at all.
    """
    problem, sizes = program.problem, np.abs(thetas)
    memory = np.fmin(steps, 1 / (program.rate * problem.curvatures[-1]))[..., None] / (1.01 - program.mu)
    columns, largest = np.linalg.norm(problem.A, axis=0), sizes.max(axis=-1, keepdims=True)
    through_predictions = np.fmin((sizes * columns).max(axis=-1, keepdims=True) / columns, largest)
    if eps == EPS:
        return 1000 * EPS * ((4 + memory) * sizes + (4 + np.sqrt(memory)) * through_predictions)
    moves = np.abs(program.rate * problem.gradient(thetas)).max(axis=-1, keepdims=True)
    growth = np.where(moves < 2 * eps * largest, memory / 2, np.sqrt(memory))
    return eps * (6 + growth) * through_predictions


def lucky_fit(widths: Array, distances: Array) -> Array:
    """For each line, the chance that numbers spread over these distances fall in windows so wide."""
    return np.prod(np.fmin(widths / np.abs(distances), 1.0), axis=-1)


def cost_slack(program: Program, thetas: Array, slack: Array, eps: float, costs: Array) -> Array:
    """How far some costs may be off, if θ is known only to within `slack`."""
    problem = program.problem
    loss, slopes = problem.loss(thetas), np.abs(problem.gradient(thetas) / problem.cost(1.0))
    rms = np.linalg.norm(problem.A, axis=0) / np.sqrt(problem.design.n)
    from_theta = np.sum(slopes * slack, axis=-1) + (slack @ rms) ** 2
    from_sums = 8 * eps * (loss + np.sqrt(loss) * problem.factor.rms_y)
    return (from_theta + from_sums) * np.fmax(np.abs(costs) / loss, 0.5)


def cost_readings(program: Program, thetas: Array, wrong: bool) -> Iterator[tuple[Change, Array]]:
    """What the costs at some points are under each convention and then, if asked, under each slip."""
    problem, n = program.problem, program.problem.design.n
    factors = {name: COSTS[name].weight(n) / 2 for name in (program.settings.cost, *COSTS)}
    for name, factor in factors.items():
        how_rare = 1 if name == program.settings.cost else 3.5
        shown = Change("correct", f"The cost shown is the {COSTS[name].title}.", "", how_rare, costs=name)
        yield shown, factor * n * problem.loss(thetas)
        if problem.ridge:
            unpenalized = f"The cost shown is the {COSTS[name].title}, without the penalty."
            yield replace(shown, what=unpenalized, rarity=3.5), factor * n * problem.mse(thetas)
    for factor in factors.values() if wrong else ():
        yield from wrong_costs(program, thetas, factor)


def missed_costs(
    program: Program, costs: Numbers, points: list[tuple[Array, Array]], eps: float, wrong: bool
) -> Iterator[tuple[Change, np.ndarray]]:
    """Each of the `cost_readings` at each of the `points`, and which printed costs it does not give."""
    for thetas, slack in points:
        judged = costs.given & ~np.isposinf(slack).all(axis=1)
        if not judged.any():
            continue
        for change, true in cost_readings(program, thetas, wrong):
            room = cost_slack(program, thetas, slack, eps, true)
            yield change, judged & mismatches(costs, true, room, eps)


def about_costs(program: Program, trace: Trace, points: list[tuple[Array, Array]], eps: float) -> Changes:
    """Which convention or slip gives the costs that are printed beside some coefficients.

    `points` has each line's θ and its rounding, for each moment at which the cost may have been taken.
    """
    costs = trace.costs
    eps = max(eps, coarsest(costs))
    first_wrong = 0
    for wrong in (False, True):
        for change, missed in missed_costs(program, costs, points, eps, wrong):
            if not missed.any():
                return (change,)
            first_wrong = max(first_wrong, int(missed.argmax()))
        if costs.given.sum() == 1:
            return (STRAY,)
        if program.row_by_row or program.settings.algorithm.in_batches:
            return (UNCHECKED,)
    mistake = f"costs that fit the coefficients under no convention, from {trace.place(first_wrong)} on"
    return (slip("wrong-cost", mistake, "Add up the squared residuals, and divide by n or 2n.", 10),)
