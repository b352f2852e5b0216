"""How a run went, in the visitor's own numbers, and whether it overfits."""

from dataclasses import replace

import numpy as np

from regression.arrays import Array, norm
from regression.errors import InputError
from regression.runs.loop_path import LoopPath, safe_batch_rate
from regression.runs.methods import HEAVY_BALL
from regression.runs.outcome import Outcome, Trouble, first_burst, known_limit
from regression.runs.problem import build_problem
from regression.runs.run import Run
from regression.runs.settings import RANGES
from regression.theory.cost import residuals
from regression.theory.ridge import ridge_slopes
from regression.theory.rules import decayed
from regression.words import apart, number, percent, plural

CLEARLY = 1.2  # a held-out MSE must be this many times another to count as worse
STANDARD_ERRORS = 1.9  # and the gap must be this many times what luck makes
ROUND = (1, 1.5, 2, 3, 5, 7)


def worse(run: Run, errors: Array, others: Array) -> bool:
    """Whether some held-out errors exceed others clearly, and by more than the luck of the rows explains.

    Two models whose predictions differ by d have MSEs whose gap varies by 2σ × rms(d)/√rows from one
    set of rows to the next. The held-out rows and the training rows each add that much luck.
    """
    assert run.fit.test
    with np.errstate(over="ignore"):
        mse, other = errors @ errors, others @ others
    sigma = np.fmax(np.sqrt(other), run.fit.sigma)
    luck = 2 * sigma * norm(errors - others) * np.sqrt(1 / run.fit.test.design.n + 1 / run.fit.n)
    rounding = 1e-12 * run.problem.spread_y**2
    return bool(mse > max(CLEARLY * other, other + STANDARD_ERRORS * luck) + rounding)


def held_out_errors(run: Run, theta: Array) -> Array:
    """A few numbers that stand for the held-out residuals: their squares add up to the held-out MSE."""
    return residuals(*run.problem.test_rows, theta)


def overshoots_best_step(run: Run) -> bool:
    if run.best_step is None or run.outcome is Outcome.DIVERGING:
        return False
    return worse(run, *held_out_errors(run, run.coefficients_at([run.steps, run.best_step], scaled=True)))


def both_mses(run: Run) -> str:
    """The last step's MSE on both sets of rows, with no diagnosis. Empty without held-out rows."""
    if not run.fit.test:
        return ""
    held_out_mse = float(run.test_mse_at([run.steps])[0])
    training, held_out = number(run.mse), number(held_out_mse)
    return f"The MSE is {training} on the training rows and {held_out} on the held-out rows."


def answer_overfits(run: Run) -> bool:
    """Whether the answer that the run heads for is worse than one with fewer terms, or with a ridge.

    The path is no evidence: one that wanders passes near the held-out rows' own best fit by chance.
    """
    errors, thetas = held_out_errors(run, run.answer(scaled=True)), ridge_answers(run)[1]
    shrunk = held_out_errors(run, thetas[np.argmin(run.problem.test_mse(thetas))])
    return worse(run, errors, shrunk) or worse(run, errors, best_first_terms(run)[2])


def overfitting(run: Run) -> str:
    """A sentence in the run's numbers, or nothing."""
    if run.best_step is None or run.outcome is Outcome.DIVERGING or not answer_overfits(run):
        return ""
    best, now = run.test_mse_at([run.best_step, run.steps])
    if overshoots_best_step(run) and run.mse < run.mse_at([run.best_step])[0]:
        return (
            "Overfitting: later steps fit the training rows better, but raise the held-out MSE from "
            f"{apart(best, now)} at step {run.best_step:,} to {apart(now, best)}."
        )
    errors, answer = held_out_errors(run, run.at(run.steps, scaled=True)), run.answer(scaled=True)
    if worse(run, held_out_errors(run, answer), errors) and run.problem.mse(answer) < run.mse:
        later = float(run.problem.test_mse(answer))
        return f"Converging would overfit: it raises the held-out MSE from {number(now)} to {number(later)}."
    terms, training_mse, simpler = best_first_terms(run)
    if worse(run, errors, simpler) and run.mse < training_mse:
        held_out_mse = float(simpler @ simpler)
        return (
            f"Overfitting: least squares on only the first {plural(terms, 'term')} has a held-out MSE of "
            f"{apart(held_out_mse, now)} in place of {apart(now, held_out_mse)}."
        )
    return ""


def best_first_terms(run: Run) -> tuple[int, float, Array]:
    """Of the exact fits to the first k columns, the best on held-out rows: k, its MSE and its errors there.

    The first k columns have the top left corner of the factor as theirs, so all k cost one product.
    """
    factor, test = run.problem.factor, run.fit.test
    assert test
    betas = np.cumsum(factor.inverse * factor.z, axis=1).T
    errors = residuals(test.R[:, factor.kept], test.z, betas) / np.sqrt(test.design.n)
    k = int(np.argmin(norm(errors, axis=1)))
    training_mse = (factor.rss + np.sum(factor.z[k + 1 :] ** 2)) / factor.n
    return int(np.flatnonzero(factor.kept)[k]) + 1, float(training_mse), errors[k]


def ridge_answers(run: Run) -> tuple[Array, Array]:
    """Round ridges from negligible to overwhelming, and a row of scaled coefficients for each."""
    problem, slopes = run.problem, run.fit.slopes
    centered, z = problem.unpenalized[slopes, slopes], problem.factor.z[slopes]
    if not centered.size:
        return np.zeros(1), run.answer(scaled=True)[None]
    sizes = np.log10(np.linalg.svd(centered, compute_uv=False) ** 2 + 1e-90)
    decades = range(int(max(sizes[-1], sizes[0] - 30)) - 4, int(sizes[0]) + 3)
    ridges = np.array([float(f"{stop}e{decade}") for decade in decades for stop in ROUND])
    ridges = np.minimum(ridges, RANGES["ridge"][2])
    thetas = np.zeros((len(ridges), len(run.fit.names)))
    thetas[:, slopes] = ridge_slopes(centered, z, ridges)
    if run.fit.intercept:
        thetas[:, 0] = (problem.factor.z[0] - thetas @ problem.unpenalized[0]) / problem.unpenalized[0, 0]
    return ridges, thetas


def best_ridge(run: Run) -> float:
    """The round ridge whose answer has the least held-out MSE, under this run's scaling. It may be 0.

    If descent cannot run with that one, it is the run's own.
    """
    ridges, thetas = ridge_answers(run)
    best = int(np.argmin(run.problem.test_mse(thetas)))
    ridge = float(ridges[best]) if best else 0.0  # the least ridge tried is as good as none
    try:
        build_problem(run.fit, replace(run.settings, ridge=ridge))
    except InputError:
        return run.settings.ridge
    return ridge


def verdict(run: Run) -> str:
    harm = overfitting(run)
    if run.outcome is Outcome.CONVERGED:
        sentences = [harm, when_converged(run), zeros(run)]
    elif harm and run.outcome is Outcome.CONVERGING:  # how far it has still to go no longer matters
        sentences = [harm]
    else:
        sentences = [harm, why_not_converged(run), constant_column(run)]
    if not harm and run.outcome is not Outcome.DIVERGING:
        sentences.append(both_mses(run))
    return " ".join(filter(None, sentences))


def why_not_converged(run: Run) -> str:
    """The main sentence of the verdict on a run that has not converged."""
    if run.outcome is Outcome.DIVERGING:
        return why_diverging(run)
    steps, gap = plural(run.steps, "step"), largest_gap(run)
    if run.outcome is Outcome.STOPPED:
        return f"Stopped, not converged: the stop rule fired after {steps}, but {gap}."
    if run.trouble is Trouble.BURSTS and isinstance(run.path, LoopPath):
        reached, left = first_burst(run.path, run.bounds) or (0, 0)
        peak = run.highest_loss(since=left)
        return (
            f"Not staying: it reached the answer at step {reached:,}, but had left it by step {left:,}. "
            f"Since then the {loss_name(run)} has been as high as {apart(peak, run.problem.least_loss)}."
        )
    if run.is_within_tolerance:
        within = f"every coefficient is within {closeness(run)} of the answer at step {run.steps:,}"
        if run.steps_needed:
            return f"Passing through: {within}, but it only stays there from step {run.steps_needed:,}."
        return f"Just arrived: {within}, but it has not yet been there long enough to show that it stays."
    if run.trouble in (None, Trouble.NOISE, Trouble.STALL) and (effect := what_decay_did(run)):
        return effect
    if run.outcome is Outcome.OSCILLATING:
        return why_swinging(run)
    if run.steps_needed is not None:
        needed = plural(run.steps_needed, "step")
        if run.steps_needed > 2 * run.steps:
            return f"Still crawling: after {steps} {gap}, and it needs {needed}."
        return f"Nearly there: after {steps} {gap}, and it needs {needed}."
    return f"Still on its way: after {steps} {gap}."


def what_decay_did(run: Run) -> str:
    """Whether the falling rate is calming the noise or has stalled the run, or nothing if neither is clear.

    On average, batches move as plain steps of the same total length would. The rest of the error is noise.
    """
    settings, n = run.settings, run.fit.n
    if not settings.decays or settings.decay * run.steps < 0.25:
        return ""
    size = settings.rows_per_batch(n)
    corrections = run.problem.curvatures * settings.convention.weight(size) * size / (run.problem.weight * n)

    def left_after(total_rate: float) -> float:
        return float(run.excess_parts([0])[0] @ np.exp(-2 * corrections * total_rate))

    rates = decayed(run.learning_rate, settings.decay, np.arange(2 * run.steps))
    left, rate = left_after(rates[: run.steps].sum()), number(rates[run.steps])
    steps, gap = plural(run.steps, "step"), largest_gap(run)
    mostly_noise = left < run.excess([run.steps])[0] / 4
    if mostly_noise and size < n:
        return (
            f"At the noise floor, which decay is lowering: the rate has fallen to {rate}, "
            f"and after {steps} {gap}."
        )
    stalled = left_after(run.learning_rate * run.steps) < left / 2 and left_after(rates.sum()) > left / 4
    if stalled and not mostly_noise:
        return (
            f"Stalled by decay: the rate has fallen to {rate}, too small to cover the distance that is left, "
            f"and after {steps} {gap}."
        )
    return ""


def loss_name(run: Run) -> str:
    return "penalized MSE" if run.settings.ridge else "MSE"


def closeness(run: Run) -> str:
    """The test for convergence, as a phrase that follows "within"."""
    distance = run.settings.distance
    return percent(run.settings.tolerance) if distance is None else number(distance, 6)


def zeros(run: Run) -> str:
    """Owns up to the coefficients that passed only because their answer is zero."""
    with np.errstate(all="ignore"):
        excused = run.errors > run.settings.tolerance * np.abs(run.answer())
    if run.settings.distance is not None or not excused.any():
        return ""
    return f"Where the answer is zero but for rounding, it is within {number(run.errors[excused].max(), 2)}."


def constant_column(run: Run) -> str:
    """Names a constant column that could be narrowing the valley, or is empty."""
    low, high = run.fit.ranges
    expected_values = (0, 1) if run.fit.intercept else (0,)
    constant = np.flatnonzero((low == high) & ~np.isin(low, expected_values))
    if run.settings.scaling == "whiten" or len(low) == 1 or not len(constant):
        return ""
    name, value = run.fit.names[constant[0]], low[constant[0]]
    return f"The column {name} is {value:.12g} in every row, and only whitening scales a constant column."


def largest_gap(run: Run) -> str:
    """The coefficient with the most left to go, for its tolerance."""
    with np.errstate(all="ignore"):
        j = int(np.argmax(run.errors / run.bounds))
    name = "the intercept" if run.fit.intercept and j == 0 else f"the coefficient of {run.fit.names[j]}"
    now, exact = run.beta[j], run.answer()[j]
    return f"{name} is {apart(now, exact, 4)} and should be {apart(exact, now, 4)}"


def when_converged(run: Run) -> str:
    answer = "the exact answer" if run.fit.kept.all() else "one of the many exact answers"
    if run.settings.ridge:
        answer = "the ridge answer"
    within = f"Converged: every coefficient is within {closeness(run)} of {answer}"
    if run.steps_needed is None or run.steps_needed > run.steps:
        return f"{within} at step {run.steps:,}."
    if not run.settings.algorithm.closed_form:
        return f"{within} from step {run.steps_needed:,} to the end of the run."
    return f"{within} from step {run.steps_needed:,} on."


def why_diverging(run: Run) -> str:
    """How far the rate is over the limit or, with no limit known, what the MSE did."""
    rate, limit = run.learning_rate, known_limit(run.problem, run.settings)
    result = "overflows" if run.trouble is Trouble.OVERFLOW else f"has grown to {number(run.mse)}"
    if limit is None and run.settings.algorithm.in_batches:
        safe = safe_batch_rate(run.problem, run.settings)
        return (
            f"Diverging: at {number(rate, 6)} single batches overshoot, and the MSE {result}; "
            f"the full-batch limit is no guarantee here, but no batch overshoots below {number(safe)}."
        )
    if limit is None:
        return f"Diverging: at rate {number(rate, 6)} the MSE {result}."
    above = f"{percent(rate / limit - 1)} above" if rate < 2 * limit else f"{number(rate / limit)} times"
    growth = (run.settings.theory or HEAVY_BALL).step_factor(rate, run.conditioning.largest)
    owner = "this data's" if run.settings.algorithm.plain else "this method's"
    return (
        f"Diverging: {apart(rate, limit, 6)} is {above} {owner} limit of {apart(limit, rate)}, "
        f"so in the long run the distance from the answer grows {apart(growth, 1)} times each step."
    )


def why_swinging(run: Run) -> str:
    """What kind of swing keeps an oscillating run from the answer."""
    gap = f"after {plural(run.steps, 'step')} {largest_gap(run)}"
    if limit := known_limit(run.problem, run.settings):
        if run.trouble is Trouble.AT_LIMIT:
            return (
                f"Zigzagging forever: the rate is exactly the limit, {number(limit)}, "
                "so the swing never fades."
            )
        if run.trouble is Trouble.ZIGZAG:
            share = apart(100 * run.learning_rate / limit, 100, 2)
            return f"Zigzagging: at {share}% of the limit each step overshoots, and {gap}."
    mse, name = run.loss_at([0, run.steps]), loss_name(run)
    if run.trouble is Trouble.SPIKE:
        peak = number(run.highest_loss())
        return f"Unstable: the {name} began at {number(mse[0])} and peaked at {peak}, and {gap}."
    if run.trouble is Trouble.RISE:
        rise = f"the {name} has risen from {apart(mse[0], mse[-1])} to {apart(mse[-1], mse[0])}"
        if limit:
            return f"Ringing: {rise}, and {gap}; under the limit the swing dies down in the end."
        return f"Not converging: {rise}, and {gap}."
    if run.trouble is Trouble.STALL:
        return f"Not settling: the {name} is no lower than at step {run.steps // 2:,}, and {gap}."
    if run.settings.algorithm.in_batches and run.settings.batch_size < run.fit.n:
        return f"At the noise floor: each batch pulls its own way, so {gap}."
    return f"Hovering: {run.settings.algorithm.title} keeps stepping across the answer, so {gap}."
