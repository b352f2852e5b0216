"""The ways in which a student's work can depart from the run as set without being wrong."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import product
from math import prod
from typing import Any

from regression.runs.run import Run
from regression.runs.settings import SCALINGS
from regression.theory.cost import COSTS
from regression.words import number, plural

ROUND_RATES = [float(f"{digit}e{power}") for power in range(-12, 1) for digit in (1, 2, 3, 5)]


@dataclass(frozen=True)
class Change:
    """One way in which a student's work departs from the run as set."""

    cause: str
    what: str
    fix: str
    rarity: float  # about one answer in so many departs in just this way
    settings: dict[str, Any] = field(default_factory=dict)  # the arguments of `descend` that it amounts to
    slip: str = ""  # the mistake in a few words, or empty if it is none
    costs: str = ""  # the convention that the printed costs follow


type Changes = tuple[Change, ...]


def slip(cause: str, mistake: str, fix: str, rarity: float = 20) -> Change:
    return Change(cause, f"This comes from {mistake}.", fix, rarity, slip=mistake)


def rarity(changes: Changes) -> float:
    return prod(change.rarity for change in changes)


def is_right(changes: Changes) -> bool:
    return not any(change.slip for change in changes)


def adopted(changes: Changes) -> dict[str, Any]:
    """The settings under which the work is correct, as arguments of `descend`."""
    return {name: value for change in changes for name, value in change.settings.items()}


def combinations(*kinds: Iterable[Change]) -> list[Changes]:
    """Every choice of at most one change of each kind, likeliest first. The first changes nothing."""
    choices = product(*([None, *kind] for kind in kinds))
    return sorted((tuple(filter(None, choice)) for choice in choices), key=rarity)


def multiple(ratio: float, n: int) -> str:
    """A ratio in words, such as "n = 32 times too large"."""
    size = number(max(ratio, 1 / ratio), 6)
    names = {number(n / 2, 6): "n/2 = ", number(2 * n, 6): "2n = ", number(n, 6): "n = ", "2": ""}
    return f"{names.get(size, '')}{size} times too {'large' if ratio > 1 else 'small'}"


def other_costs(run: Run) -> Iterator[Change]:
    """A change for each of the other cost conventions, and one for leaving out a ridge."""
    meant, n = run.settings.convention, run.fit.n
    for name, used in COSTS.items():
        if used.weight(n) == meant.weight(n):
            continue
        what = (
            f"You use {used.title}, with gradient {used.gradient}. For {meant.title}, "
            f"which is set, that is {multiple(used.weight(n) / meant.weight(n), n)}."
        )
        if meant.averaged and not used.averaged:
            what += " In homework, a missing division by n is usually a bug."
        fix = f"Use {meant.title}, with gradient {meant.gradient}."
        yield Change("cost-convention", what, fix, 3, {"cost": name})
    if run.settings.ridge:
        what = f"You use no ridge, where {number(run.settings.ridge)} is set."
        yield Change("other-ridge", what, "Add the penalty to the cost and its gradient.", 3, {"ridge": 0.0})


def as_plain_descent(run: Run) -> Changes:
    if run.settings.algorithm.closed_form:
        return ()
    what = f"You do not use {run.settings.algorithm.title} as it is set."
    return (Change("other-method", what, "Use the method that is set.", 3, {"method": "batch"}),)


def file_order(run: Run) -> Iterator[Change]:
    if run.settings.algorithm.in_batches and run.settings.shuffle:
        yield Change("file-order", "You take the rows in file order.", "", 1, {"shuffle": False})


def other_scalings(run: Run) -> Iterator[Change]:
    """A change for no scaling, for each usual scaling, and for a standard deviation's other divisor."""
    scaling, ddof = run.settings.scaling, run.settings.ddof
    title, divisors = SCALINGS[scaling], ("n", "n − 1")
    fix = f"Scale the columns as set: {title}."
    if scaling == "none":
        fix = "Leave the columns unscaled."
    else:
        what = f"You ran without scaling, where {title} is set."
        yield Change("other-scaling", what, fix, 1, {"scaling": "none"})
    for name in ("minmax", "center"):
        if name != scaling:
            what = f"Your scaling is {SCALINGS[name]}, where {title} is set."
            yield Change("other-scaling", what, fix, 6, {"scaling": name})
    if scaling in ("standardize", "whiten"):
        what = f"Your standard deviation divides by {divisors[1 - ddof]}, and this run's by {divisors[ddof]}."
        use = f"Scale with std(ddof={ddof}); NumPy's default is 0, and R, pandas and Octave use 1."
        yield Change("ddof", what, use, 2, {"ddof": 1 - ddof})
    if scaling != "standardize":
        for used, divisor in enumerate(divisors):
            what = f"Your scaling is Standardize, with {divisor} in the deviation, where {title} is set."
            yield Change("other-scaling", what, fix, 4, {"scaling": "standardize", "ddof": used})


def other_starts(run: Run) -> Iterator[Change]:
    start, fix = run.at(0, scaled=True), "Begin from the start that is set."
    if start.any():
        yield Change("other-start", "You start from zeros.", fix, 1, {"start": None})
    if (start != 1).any():
        yield Change("other-start", "You start from ones.", fix, 5, {"start": (1.0,) * len(start)})


def other_rate(run: Run, rate: float) -> Change:
    """Another learning rate. Half the set one may as well be a gradient that is halved once too often."""
    meant, settings = number(run.learning_rate, 6), {"learning_rate": rate}
    if run.settings.cost == "half-mse" and rate == run.learning_rate / 2:
        what = f"Your steps are half as long: the rate is half of {meant}, or the gradient is Xᵀr/(2n)."
        fix = f"Use the rate {meant}, and Xᵀr/n as the gradient."
        return Change("cost-convention", what, fix, 10, settings)
    what = f"Your learning rate is {number(rate, 6)}, where {meant} is set."
    how_rare = 10 if rate in (0.1, 0.01, 0.001, 0.0001) else 40
    return Change("other-rate", what, f"Use the rate {meant}.", how_rare, settings)


def other_step(step: int, last: int) -> Changes:
    """What it means to end at `step` in a run that should end at `last`."""
    if step == last:
        return ()
    fix = f"Make {plural(last, 'update')}, counting the start as step 0."
    if abs(step - last) == 1:
        return (slip("off-by-one", f"making one update too {'few' if step < last else 'many'}", fix, 4),)
    is_round = step % 10 == 0 and len(str(step).rstrip("0")) <= 2
    return (at_step(step, last, 30 if is_round else 10 + 3 * step),)


def at_step(step: int, last: int, how_rare: float) -> Change:
    what = f"Your numbers are at step {step:,} in place of {last:,}."
    return Change("other-step", what, f"Make {plural(last, 'update')}.", how_rare, {"iterations": step})
