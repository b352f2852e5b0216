"""How fast the error dies away in the long run, for a method with a theory. Nothing here runs descent."""

import math

from regression.runs.methods import Theory
from regression.runs.run import Run
from regression.words import apart, number, plural


def theory_of(run: Run) -> Theory:
    assert run.conditioning.theory
    return run.conditioning.theory


def best_rate(run: Run) -> float:
    return theory_of(run).best_rate(run.conditioning.largest, run.conditioning.smallest)


def ringing(rate: float, mu: float) -> tuple[float, float]:
    """The eigenvalues between which a heavy ball's error swings. Past them it flips at every step."""
    return (1 - mu**0.5) ** 2 / rate, (1 + mu**0.5) ** 2 / rate


def tenfold(run: Run, rate: float, eigenvalue: float) -> float:
    """The steps in which the error along one eigenvector shrinks tenfold: infinite if it never does."""
    mu = run.settings.heavy_ball
    if mu is not None and rate * eigenvalue < 1e-6 * (1 - mu) ** 2:  # rounding would swamp the factor
        return math.log(10) * (1 - mu) / rate / eigenvalue
    if mu is None and rate * eigenvalue < 1e-11:  # down here, the steps are in proportion to 1/(αλ)
        return tenfold(run, 1e-10 / eigenvalue, eigenvalue) * 1e-10 / rate / eigenvalue
    factor = theory_of(run).step_factor(rate, eigenvalue)
    return math.log(0.1, max(factor, 0.1)) if factor < 1 else math.inf


def pace(run: Run, rate: float) -> float:
    """`tenfold` for the slowest direction, which is always the flattest or the steepest."""
    flattest = tenfold(run, rate, run.conditioning.smallest)
    if rate <= best_rate(run):
        return flattest
    return max(flattest, tenfold(run, rate, run.conditioning.largest))


def pace_note(run: Run) -> str:
    own, least = pace(run, run.learning_rate), pace(run, best_rate(run))
    at_best = f"The best rate takes {plural(math.ceil(least), 'step')}." if math.isfinite(least) else ""
    if math.isinf(own):
        return f"In the long run, the error does not shrink at your rate. {at_best}"
    steps = plural(math.ceil(own), "step")
    return f"In the long run, your rate takes {steps} to shrink the error tenfold. {at_best}"


def fate(run: Run, eigenvalue: float) -> str:
    """What each step does to the error along one eigenvector."""
    rate, mu = run.learning_rate, run.settings.heavy_ball
    factor = theory_of(run).step_factor(rate, eigenvalue)
    size = "very nearly 1" if abs(factor - 1) < 1e-12 else apart(round(factor, 12), 1)
    text = f"(λ = {number(eigenvalue)}): × {size} a step"
    if mu is None:
        return f"{text}."
    low, high = ringing(rate, mu)
    if eigenvalue <= low:
        return f"{text}, from one side."
    return f"{text}, ringing." if eigenvalue < high else f"{text}, in a zigzag."
