"""Where a trace first leaves a correct descent, and the faults that show without trying any program."""

from bisect import bisect
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from regression.answers import between_lines
from regression.answers.changes import Change, is_right, multiple, slip
from regression.answers.findings import Comparison
from regression.answers.from_start import views_at
from regression.answers.judge import Judge
from regression.answers.matches import UNLIKELY, Match, coarsest, lucky_fit, mismatches
from regression.answers.programs import Program, true_gradient
from regression.answers.slips import BROADCAST, FIXES
from regression.answers.trace import Numbers, Trace
from regression.arrays import Array

NO_UPDATE = slip(
    "no-update",
    "coefficients that no update reaches, so that the numbers never move",
    "Return the updated θ, keep it in floats, and check that 1/n is not an integer division.",
)
MATRIX = slip("broadcast", f"{BROADCAST} and a θ for each row", "Give y and the predictions the same shape.")


@dataclass(frozen=True, eq=False)
class Difference:
    """A trace beside what a correct program prints, read in the way that agrees the longest."""

    trace: Trace
    steps: np.ndarray
    true: Array
    missed: np.ndarray

    @property
    def line(self) -> int:
        """The first line that differs, or the number of lines if none does."""
        return int(np.append(self.missed.any(axis=1), True).argmax())

    @property
    def began_as_set(self) -> bool:
        """Whether the earlier lines show that the start and the rate are as set, and this one is far off."""
        if np.isclose(self.trace.shown.values, self.true, rtol=1e-5, atol=0)[self.missed].all():
            return False
        before = self.trace.shown[: self.line][self.steps[: self.line] > 0]
        return bool(lucky_fit(2 * before.margins, before.values).min(initial=1) < 2e-5)

    def as_a_multiple(self, n: int) -> Change | None:
        """The slip, if a cost or a gradient is a familiar multiple of the true one."""
        shown, sizes = self.trace.shown, np.array([1, 2, 4, n, 2 * n, n / 2])
        if lucky_fit(2 * shown.margins, shown.values).min() > UNLIKELY:
            return None
        for ratio in (*sizes[1:], *(1 / sizes), *-sizes, *(-1 / sizes)):
            if not mismatches(shown, ratio * self.true, 1e-6 * np.abs(ratio * self.true)).any():
                size = f"is {multiple(abs(ratio), n)}"
                if ratio > 0:
                    return slip("multiple", f"a sum that {size}", FIXES["multiple"])
                also = "" if ratio == -1 else f" and {size}"
                return slip("sign", f"a sum that has the wrong sign{also}", FIXES["sign"])
        return None

    def comparisons(self, terms: tuple[str, ...]) -> list[Comparison]:
        """Each cost, or each coefficient on the first line that differs."""
        yours, line = self.trace.shown.values, min(self.line, len(self.trace) - 1)
        if self.trace.only_costs:
            names = [f"the cost at step {step:,}" for step in self.steps]
            every = list(map(Comparison, names, yours[:, 0], self.true[:, 0], self.missed[:, 0].tolist()))
            return every[max(line - 19, 0) :][:20]
        return list(map(Comparison, terms, yours[line], self.true[line], self.missed[line].tolist()))


def first_difference(judge: Judge, program: Program) -> Difference | None:
    """Where the trace first differs from what a correct program prints. None if they cannot be compared."""
    options = []
    numberings = judge.numberings(program.last_step, ())
    for (order, trace), (counting, steps) in product(judge.orderings, numberings):
        if not is_right(order + counting) or steps.max() > program.reach:
            continue
        eps = coarsest(trace.shown)
        for view, true, slack in views_at(program, trace, steps, eps):
            if is_right(view):
                options.append(Difference(trace, steps, true, mismatches(trace.shown, true, slack, eps)))
    if len(judge.trace) == 1:
        return min(options, key=lambda option: option.missed.sum(), default=None)
    return max(options, key=lambda option: option.line, default=None)


def first_wrong_line(judge: Judge, match: Match) -> int:
    """Where a slip first shows: the first line that the same program without it would not print."""
    if match.from_start:
        changes = tuple(change for change in match.program.changes if change.settings)
        difference = first_difference(judge, next(judge.under([changes])))
        return difference.line if difference else len(match.trace)
    correct = replace(match.program, direction=true_gradient, mu=0.0, row_by_row=False)
    wrong = between_lines.wrong_lines(correct, match.trace, match.steps, match.eps)
    return int(np.append(wrong, True).argmax())


def longest_descent(judge: Judge) -> int:
    """How many of the first lines are one plain descent, from any start at any rate. 0 if under three."""

    def fails(lines: int) -> bool:
        head = Judge(judge.run, judge.trace[:lines])
        return not head.has_lines_to_compare or not any(each.convincing for each in head.follows(head.as_set))

    if not judge.as_set.linear or len(judge.trace) < 4 or fails(3):
        return 0
    return bisect(range(len(judge.trace)), False, lo=3, key=fails) - 1


def is_at_start(judge: Judge) -> bool:
    """Whether every line shows the start, though some should be after an update."""
    trace = judge.trace
    if len(trace) == 1 and trace.only_costs and not trace.steps[0] > 1:
        return False
    unmoved = judge.prints(judge.as_set.standing_at(judge.as_set.start))
    return bool(judge.run.steps and any(match.steps.any() for match in unmoved))


def stands_still(judge: Judge) -> bool:
    """Whether the lines all show one point, from which a true step would have moved them for all to see."""
    points = judge.trace.points
    if len(judge.trace) < 3 or not judge.usual_orderings or not points.given.any(axis=1).all():
        return False
    if judge.trace.steps[0] > 1 or (points.values != points.values[0]).any() or any(judge.at_optimum()):
        return False
    first = judge.usual_orderings[0][1].points[0]
    move = judge.as_set.rate * judge.as_set.gradient(first.values)
    return bool((np.abs(move) > 100 * first.margins + 1e-5 * np.abs(first.values).max()).any())


def has_theta_for_each_row(points: Numbers, p: int, y: Array) -> bool:
    """Whether the numbers are the matrix that broadcasting gives, each of whose rows is linear in y."""
    if len(y) < 3 or points.values.size != p * len(y) or not np.isfinite(points.values).all():
        return False
    matrix, line = points.values.reshape(p, -1).T, np.column_stack([np.ones(len(y)), y])
    misfit = np.abs(matrix - line @ np.linalg.lstsq(line, matrix)[0]).max()
    return bool(misfit <= min(2 * points.margins.max() + 1e-6 * np.ptp(matrix), 0.01 * np.ptp(matrix)))
