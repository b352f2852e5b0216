"""What can be said of a student's numbers when no program explains them."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from regression.answers.changes import Change, adopted
from regression.answers.differences import Difference, longest_descent
from regression.answers.judge import Judge
from regression.answers.matches import Match
from regression.answers.trace import Trace
from regression.arrays import Array
from regression.errors import InputError
from regression.runs.outcome import Outcome, known_limit
from regression.runs.problem import build_problem
from regression.runs.run import Run, run_descent
from regression.runs.verdict import largest_gap
from regression.words import apart, number, percent, plural

NO_MOVEMENT = "These numbers have not visibly left the start, so they show no descent. Print more digits."
FEW_DIGITS = "There are too few digits to tell one cause from another. Print six or more."
NEXT_STEPS = (
    "Next, paste the coefficients of the first four steps. They test a loop whatever its start and rate."
)
NEXT_GRADIENT = "Next, paste one gradient, with the point it was taken at."


def how_far_along(run: Run, match: Match) -> str:
    """How near the exact answer some correct final coefficients are."""
    if len(match.trace) > 1 or match.trace.only_costs or not match.steps.any() or match.program.row_by_row:
        return ""
    if settings := adopted(match.changes):
        run = run_descent(run.fit, replace(run.settings, **settings))
    if run.outcome is Outcome.CONVERGED:
        return "It has converged."
    if run.outcome is Outcome.DIVERGING:
        return "At that rate it diverges."
    return f"That is short of the optimum: {largest_gap(run)}."


def diverges_too(run: Run) -> Change:
    what = f"The run as set diverges too, with no slip at all. {run.verdict}"
    return Change("diverged", what, "Lower the learning rate, or scale the columns.", 1, slip="overflow")


def about_overflow(run: Run, trace: Trace) -> Change | None:
    """Why numbers are undefined or huge, if they are."""
    values = trace.shown.values
    size = np.abs(values).max() / np.abs(np.append(run.answer(), run.at(0))).max()
    if run.outcome is Outcome.DIVERGING:
        return None if size <= 100 else diverges_too(run)
    if np.isfinite(values).all() and not 1e100 < size < np.inf:
        return None
    if run.fit.dropped and np.isnan(values[-1]).all() and not np.isfinite(values[1:]).any():
        rows = ", ".join(f"{plural(count, 'row')} {reason}" for reason, count in run.fit.dropped.items())
        what = f"The data has a missing value, which makes every sum undefined. This fit leaves out {rows}."
        fix = "Drop the incomplete rows before the descent, as dropna() does."
        return Change("missing-value", what, fix, 1, slip="a missing value")
    what = (
        f"Your numbers have overflowed, but the run as set does not at rate {number(run.learning_rate, 6)}."
    )
    suspects = {
        "unscaled columns": replace(run.settings, scaling="none"),
        "no division by n": replace(run.settings, cost="half-sse"),
    }
    for words, settings in suspects.items():
        with suppress(InputError):
            limit = known_limit(build_problem(run.fit, settings), settings)
            if limit and limit < run.learning_rate:
                what += f" With {words} it would, since the limit is then {number(limit)}."
    return Change("diverged", what, "Check the gradient's sign and size after one step.", 1, slip="overflow")


def where_it_differs(judge: Judge, difference: Difference | None) -> str:
    """A sentence on the first number that differs from the run as set or, in a log, from any descent."""
    if not difference or not difference.missed.any():
        return ""
    trace = judge.trace
    if difference.line < 2 and (lines := longest_descent(judge)):
        return (
            f"The first {lines:,} lines fit one descent, but {trace.place(lines)} does not follow from them."
        )
    first = next(row for row in difference.comparisons(judge.run.fit.names) if row.differs)
    place = f" on {trace.place(difference.line)}," if len(trace) > 1 else ""
    return (
        f"The first difference from the run as set is{place} in {first.name}: yours is "
        f"{apart(first.yours, first.true, 6)}, and the run's is {apart(first.true, first.yours, 6)}."
    )


def without_a_cause(judge: Judge, where: str) -> str:
    """The note for numbers that nothing explains: how good their fit is, and what to paste next."""
    run, trace = judge.run, judge.trace
    shown = trace.shown[trace.shown.given.any(axis=1)]
    sentences = ["No cause found, which does not make your code wrong."]
    if len(trace) > 1:
        sentences.append(where)
    if (shown.margins / np.abs(shown.values)).min() > 1e-5:
        sentences.append(FEW_DIGITS)
    if not (trace.only_costs or trace.of_gradient) and len(shown.values[-1]) == len(run.fit.names):
        sentences += how_good(run, shown.values[-1])
    if judge.untried:
        sentences.append("This run is too long or too large to try every slip.")
    sentences.append(NEXT_GRADIENT if judge.has_lines_to_compare else NEXT_STEPS)
    return " ".join(filter(None, sentences))


def how_good(run: Run, values: Array) -> list[str]:
    """Sentences that compare some coefficients with the exact answer: their MSE, and the one furthest off."""
    units, least = run.problem.coordinates, run.fit.least_mse
    in_data_units, in_scaled_units = run.problem.mse(np.array([units.from_data(values), values]))
    mse, exact = min(in_data_units, in_scaled_units), run.answer(scaled=in_scaled_units < in_data_units)
    if run.fit.perfect:
        against = "where an exact fit has 0"
    elif mse < 3 * least:
        against = f"which is {percent(mse / least - 1)} above the least possible, {number(least, 4)}"
    else:
        against = f"which is {number(mse / least)} times the least possible, {number(least, 4)}"
    j = int(np.argmax(np.abs(values - exact) / (np.abs(exact) + 1e-9 * np.abs(exact).max())))
    sentences = [
        f"Your MSE is {number(mse, 4)}, {against}.",
        f"Furthest off is {run.fit.names[j]}, at {apart(values[j], exact[j], 4)} "
        f"where the exact answer has {apart(exact[j], values[j], 4)}.",
    ]
    if run.settings.algorithm.in_batches and run.settings.shuffle and run.steps <= 10_000:
        mses = [run_descent(run.fit, replace(run.settings, seed=seed)).mse for seed in range(10)]
        between = f"between {number(min(mses), 4)} and {number(max(mses), 4)}"
        sentences.append(
            f"Your shuffle cannot be repeated. Correct runs under 10 seeds end at an MSE {between}."
        )
    return sentences
