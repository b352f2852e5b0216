"""What the three pictures of a run share: the steps that are drawn, and the runs pinned beside it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from typing import Any

import numpy as np

from regression.arrays import Array
from regression.charts.plot import DANGER, DESCENT
from regression.runs.closed_path import ladder
from regression.runs.outcome import Outcome
from regression.runs.run import Run
from regression.teaching.sample import Sample
from regression.words import number

FAR = 100  # this many pictures away from the middle, a mark is no longer followed
EQUATION_LENGTH = 56  # characters, if each coefficient takes eleven


@dataclass(frozen=True, eq=False)
class Stage:
    run: Run
    rows: Sample
    pins: tuple[tuple[int, Run], ...] = ()  # each with its place in plot.PINS
    log: bool = False  # show the MSE's excess on a log scale
    hidden: bool = False  # withhold the answer
    truth: tuple[float, float] | None = None  # the intercept and slope of a line that generated the data
    without: frozenset[str] = frozenset()  # the parts that the tour has yet to introduce
    misses: bool = False  # draw each row's miss
    course_cost: bool = False  # give J beside the MSE
    built: dict[object, Any] = field(default_factory=dict)  # see `built_once`

    def shows(self, part: str) -> bool:
        """Whether one of the parts in share/scenes.py is drawn. Hiding withholds those that answer."""
        withheld = self.hidden and part in ("exact", "axes", "verdict")
        return not withheld and part not in self.without

    @property
    def name(self) -> str:
        """Until there is a learning rate, the line is only the visitor's guess."""
        return "Descent" if self.shows("rate") else "Your line"

    @property
    def stamp(self) -> int:
        return hash((self.run, self.pins, self.log, self.hidden, self.without)) % 2**31

    @property
    def anchor(self) -> Array:
        """The start that the axes make room for. Early in the tour they hold still when it is dragged."""
        return self.run.at(0) if self.shows("curve") else np.zeros(len(self.run.fit.names))

    @property
    def is_straight(self) -> bool:
        """Whether the predictions are a straight line, which can be dragged by its ends."""
        return self.rows.curve is not None and len(self.rows.curve.grid) == 2

    @property
    def diverges(self) -> bool:
        return self.run.outcome is Outcome.DIVERGING and self.shows("verdict")

    @property
    def color(self) -> str:
        return DANGER if self.diverges else DESCENT


def built_once[T](build: Callable[[Stage], T]) -> Callable[[Stage], T]:
    """For a part of a picture that depends on neither the learning rate nor the number of steps.

    Stages that differ only in those two may share their `built`, and so build such a part only once.
    """

    @wraps(build)
    def reused(stage: Stage) -> T:
        if build not in stage.built:
            stage.built[build] = build(stage)
        return stage.built[build]

    return reused


def frames(last: int) -> np.ndarray:
    """The steps of a run that are drawn and played."""
    steps = ladder()[ladder() < last]
    if len(steps) and (last - steps[-1]) % 2 == 0:
        steps = steps[:-1]
    return np.append(steps, last)


def answer_name(run: Run) -> str:
    return "Ridge" if run.settings.ridge else "Exact"


def factors(run: Run) -> list[str]:
    """What follows each of the first few coefficients in an equation."""
    names = [f" {name}".replace("`", "") for name in run.fit.names]
    if run.fit.intercept:
        names[0] = ""
    lengths = len(run.fit.response) + np.cumsum([11 + len(name) for name in names])
    if len(names) <= 2 or lengths[-1] <= EQUATION_LENGTH:
        return names
    count = max(2, int(np.sum(lengths <= EQUATION_LENGTH - 10)))  # the dots need room too
    return [*names[: count - 1], f"{names[count - 1]}\N{NO-BREAK SPACE}+\N{NO-BREAK SPACE}…"]


def equation(run: Run, beta: Array) -> str:
    """mpg = 37.285 − 5.3445 wt. With fewer digits, rounding would part a converged run from its answer."""
    terms = [number(value, 5) + factor for value, factor in zip(beta, factors(run), strict=False)]
    response = run.fit.response.replace("`", "")
    return f"{response} = {' + '.join(terms)}".replace("+ -", "− ").replace("= -", "= −")
