"""Everything that defines a run, checked once."""

import math
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Self

import numpy as np
import pandas as pd

from regression.arrays import Array
from regression.errors import InputError, checked_number
from regression.runs.methods import HEAVY_BALL, METHODS, Method, Theory
from regression.theory.cost import COSTS, Convention
from regression.theory.rules import Gradient

MAX_ITERATIONS = 1_000_000_000
SCALINGS = {
    "none": "None",
    "minmax": "Min-max",
    "center": "Center",
    "standardize": "Standardize",
    "whiten": "Whiten",
}

CHOICES: dict[str, Iterable[str | int]] = {
    "scaling": SCALINGS,
    "cost": COSTS,
    "method": METHODS,
    "ddof": (1, 0),
}
# name -> (type, least, greatest)
RANGES: dict[str, tuple[type, float, float]] = {
    "learning_rate": (float, 1e-250, 1e250),
    "iterations": (int, 0, MAX_ITERATIONS),
    "tolerance": (float, 1e-250, 1e250),
    "distance": (float, 1e-250, 1e250),
    "stop_cost_change": (float, 1e-250, 1e250),
    "stop_gradient_norm": (float, 1e-250, 1e250),
    "momentum": (float, 0, 1 - 1e-12),
    "batch_size": (int, 1, 1_000_000_000),
    "seed": (int, 0, 2**32 - 1),
    "decay": (float, 0, 1e12),
    "ridge": (float, 0, 1e100),
}
OPTIONAL = ("learning_rate", "distance", "stop_cost_change", "stop_gradient_norm", "start")
# Refusals use these words, which fit both the page's labels and the arguments' names.
WORDS = {
    "epochs": "The number of epochs",
    "iterations": "The number of iterations",
    "stop_cost_change": "The cost change to stop at",
    "stop_gradient_norm": "The gradient norm to stop at",
}


def in_words(name: str) -> str:
    return WORDS.get(name, f"The {name.replace('_', ' ')}")


def checked(name: str, value: Any) -> float:
    if isinstance(value, bool | np.bool_):
        raise InputError(f"{in_words(name)} must be a number, not {value}.")
    limits = (float, -1e100, 1e100) if name == "start" else RANGES.get(name, RANGES["iterations"])
    return checked_number(in_words(name), value, *limits)


def flag(value: Any, name: str = "scaled") -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"The argument {name} must be True or False.")
    return bool(value)


def checked_choice(name: str, value: Any) -> str | int:
    choices = tuple(CHOICES[name])
    if isinstance(value, str | int | float | np.number) and not isinstance(value, bool) and value in choices:
        return choices[choices.index(value)]
    raise InputError(f"{in_words(name)} must be one of {', '.join(map(str, choices))}, not {value!r:.40}.")


def checked_start(start: Any) -> tuple[float, ...]:
    in_order = isinstance(start, Iterable) and not isinstance(start, str | bytes | Set | Mapping)
    if not in_order or isinstance(start, pd.Series) or getattr(start, "ndim", 1) != 1:
        raise InputError("The start must be a list of numbers, intercept first.")
    return tuple(checked("start", value) for value in islice(start, 100_000))  # an iterator may never end


@dataclass(frozen=True)
class Settings:
    """The keyword arguments of `descend`, which describes them."""

    learning_rate: float | None = None
    iterations: int = 1500
    scaling: str = "none"
    ddof: int = 1
    cost: str = "half-mse"
    start: tuple[float, ...] | None = None
    tolerance: float = 1e-4
    distance: float | None = None
    stop_cost_change: float | None = None
    stop_gradient_norm: float | None = None
    method: str = "batch"
    momentum: float = 0.9
    batch_size: int = 32
    seed: int = 0
    ridge: float = 0.0
    shuffle: bool = True
    decay: float = 0.0

    def __post_init__(self) -> None:
        for name in CHOICES:
            object.__setattr__(self, name, checked_choice(name, getattr(self, name)))
        for name in RANGES:
            if (value := getattr(self, name)) is not None or name not in OPTIONAL:
                object.__setattr__(self, name, checked(name, value))
        object.__setattr__(self, "shuffle", flag(self.shuffle, "shuffle"))
        if self.start is not None:
            object.__setattr__(self, "start", checked_start(self.start))

    @property
    def algorithm(self) -> Method:
        return METHODS[self.method]

    @property
    def convention(self) -> Convention:
        return COSTS[self.cost]

    @property
    def rate(self) -> float:
        """The learning rate, once one is chosen. A run's settings always have one."""
        assert self.learning_rate is not None
        return self.learning_rate

    @property
    def options(self) -> tuple[float, ...]:
        """The values that the method's rule takes after the rate."""
        return tuple(getattr(self, name) for name in self.algorithm.options)

    @property
    def theory(self) -> Theory | None:
        """The method's limit, best rate and step factor at these settings, if it has them."""
        return self.algorithm.theory and self.algorithm.theory.given(*self.options)

    @property
    def heavy_ball(self) -> float | None:
        """μ for momentum, 0 for plain descent, and None for a method that is neither."""
        if self.algorithm.theory is not HEAVY_BALL:
            return None
        return self.momentum if self.options else 0.0

    @property
    def decays(self) -> bool:
        return self.algorithm.in_batches and self.decay > 0

    def rows_per_batch(self, n: int) -> int:
        return min(self.batch_size, n)

    def steps_per_epoch(self, n: int) -> int:
        return math.ceil(n / self.batch_size)

    def updates(self, gradient: Gradient, start: Array, rate: float) -> Iterator[Array]:
        """Every point that the method's rule visits."""
        return self.algorithm.rule(gradient, start, rate, *self.options)

    @property
    def has_stop_rules(self) -> bool:
        return bool(self.stop_cost_change or self.stop_gradient_norm)

    def stops(self, cost_change: Array | float, gradient_norm: Array | float) -> np.ndarray:
        """Whether a stop rule fires. The cost's change is since the step before: infinite at step 0."""
        settled = np.abs(cost_change) < (self.stop_cost_change or 0.0)
        flat = np.less(gradient_norm, self.stop_gradient_norm or 0.0)
        return settled | flat

    def without_stop_rules(self) -> Self:
        return replace(self, stop_cost_change=None, stop_gradient_norm=None)
