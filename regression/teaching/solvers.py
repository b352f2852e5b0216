"""The textbook ways to solve least squares, in plain floats, to show how many digits each keeps."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from regression.arrays import Array
from regression.fit.exact import Fit
from regression.runs.remedy import TRIAL_STEPS
from regression.runs.run import Run, run_descent
from regression.theory import exact
from regression.theory.cost import gradient, residuals


@dataclass(frozen=True, eq=False)
class Textbook:
    gram: Array  # XᵀX
    moments: Array  # Xᵀy
    leftover: Array  # Xᵀr at the exact answer, where r = ŷ − y
    log10_determinant: float  # of XᵀX; minus infinity when singular
    answers: dict[str, Array]  # on the columns that are not aliased; NaN where the method broke down


@np.errstate(all="ignore")
def textbook(fit: Fit) -> Textbook:
    """Form XᵀX and Xᵀy in one pass over the rows, and solve for β in each of the textbook's three ways."""
    p = len(fit.names)
    products, leftover = np.zeros((p + 1, p + 1)), np.zeros(p)
    R, z = np.zeros((0, fit.rank)), np.zeros(0)
    for block in fit.design.blocks():
        X, y = block[:-1].T, block[-1]
        products += block @ block.T
        leftover += gradient(X, y, fit.beta, 1.0)
        R, z = exact.triangular_factor(np.vstack([R, X[:, fit.kept]]), np.append(z, y))
    gram, moments = products[:-1, :-1], products[:-1, -1]
    kept = gram[np.ix_(fit.kept, fit.kept)], moments[fit.kept]
    answers = {
        "Explicit inverse": attempt(exact.by_inverse, *kept),
        "Normal equations": attempt(exact.normal_equations, *kept),
        "QR": attempt(exact.back_substitute, R, z),
    }
    determinant = -np.inf if fit.aliased else 2 * np.log10(np.abs(np.diag(R))).sum()
    return Textbook(gram, moments, leftover, float(determinant), answers)


def attempt(solver: Callable[[Array, Array], Array], matrix: Array, right: Array) -> Array:
    try:
        return solver(matrix, right)
    except np.linalg.LinAlgError:
        return np.full(len(right), np.nan)


def really_run(run: Run) -> Run:
    """The run as a loop, where that is quick. The closed form has none of a loop's rounding."""
    if not run.settings.algorithm.closed_form or run.steps > TRIAL_STEPS:
        return run
    return run_descent(run.fit, replace(run.settings, method="momentum", momentum=0.0, iterations=run.steps))


@np.errstate(all="ignore")
def leftover_of(run: Run) -> Array:
    """Xᵀr at the end of a run, in the data's units."""
    if run.settings.ridge:  # its answer is not where the residuals are least
        misfit = residuals(run.problem.unpenalized, run.problem.factor.z, run.at(run.steps, scaled=True))
    else:
        misfit = run.problem.unpenalized @ run.errors_at([run.steps], scaled=True)[0]
    return misfit @ run.fit.condensed_rows()[:-1, :-1]


@np.errstate(all="ignore")
def correct_digits(fit: Fit, beta: Array, truth: Array) -> float:
    """From 0 to 15, in the worst coefficient. An exact zero is judged by the coefficient's natural size."""
    rms, rms_y = fit.typical_sizes
    size = np.where(truth == 0, (rms_y or 1.0) / rms, np.abs(truth))
    worst = np.max(np.abs(beta - truth) / size)
    return min(float(-np.log10(worst)), 15.0) if worst < 1 else 0.0


def digits_by_method(book: Textbook, run: Run) -> dict[str, tuple[float, Array]]:
    """Each method's correct digits, and its coefficients."""
    fit = run.fit
    results = {}
    for name, answer in book.answers.items():
        beta = np.zeros(len(fit.kept))
        beta[fit.kept] = answer
        results[name] = correct_digits(fit, beta, fit.beta), beta
    beta = run.beta
    label = [f"Descent, step {run.steps:,}"]
    if run.settings.algorithm.closed_form:
        label.append("without a loop's rounding")
    if run.settings.ridge:
        label.append("against the ridge answer")
    return results | {", ".join(label): (correct_digits(fit, beta, run.answer()), beta)}
