"""A lesson is the whole state of the page: which data, which model, which settings, which view."""

from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Self

import pandas as pd

from regression.runs.settings import Settings
from regression.tables.examples import EXAMPLES, GeneratedLine, example

OWN = "own"  # the `data` of a lesson on the visitor's own table
TABS = {
    "exact": "Exact solution",
    "steps": "Step by step",
    "rate": "Learning rate",
    "summary": "Summary",
    "check": "Check my answer",
    "data": "Data",
}
FOLDED = "coefficients"  # the `tab` that shows only the top of "exact": its table of coefficients
MOST_PINS = 4
# The settings that suit one table's numbers. Every other setting goes along to another example.
TABLE_SETTINGS = (
    "learning_rate",
    "scaling",
    "ddof",
    "cost",
    "start",
    "tolerance",
    "distance",
    "stop_cost_change",
    "stop_gradient_norm",
    "ridge",
)


@dataclass(frozen=True)
class View:
    """How a run is looked at. No field changes a number of the run."""

    tab: str = FOLDED
    log: bool = False  # show the MSE's excess on a log scale
    step: int = 0  # the one worked out under "Step by step"
    ask: str = ""  # an instructor's question
    hidden: bool = False  # the answer is withheld until Reveal
    hidden_run: bool = False  # and so is the run: the stage stays at step 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "hidden_run", self.hidden and self.hidden_run)


@dataclass(frozen=True)
class Lesson:
    data: str
    formula: str
    settings: Settings = field(default_factory=Settings)  # with no learning rate, the page picks one
    line: GeneratedLine = field(default_factory=GeneratedLine)
    holdout: float = 0.0  # the share of the rows that is held out
    pins: tuple[Settings, ...] = ()
    scene: str = ""  # the title of the scene that it began as
    automatic: bool = field(default=False, compare=False)  # the rate and scaling are not the visitor's choice
    view: View = field(default_factory=View)

    @property
    def model(self) -> tuple[object, ...]:
        """All that the fit depends on."""
        split = (self.holdout, self.settings.seed) if self.holdout else None
        return self.data, self.line, self.formula, split

    def example(self) -> pd.DataFrame:
        return self.line.table() if self.data == "generated" else example(self.data)

    def with_formula(self, formula: str) -> Self:
        """Settings that someone chose are kept. Ones that the page chose are left for it to choose again."""
        lesson = replace(self, formula=formula, pins=self.pins if self.formula in ("", formula) else ())
        if self.automatic:
            return lesson.with_settings(learning_rate=None, scaling="none", start=None)
        return lesson

    def with_method_of(self, other: Self) -> Self:
        """This lesson's data, run as the other was. A rate for another method is left to be chosen."""
        own = {name: getattr(self.settings, name) for name in TABLE_SETTINGS}
        if other.settings.method != self.settings.method:
            own["learning_rate"] = None
        return replace(self, settings=replace(other.settings, **own)).after(other)

    def after(self, other: Self) -> Self:
        """This lesson with the other's whole view. A question is left behind once its answer is on show."""
        ask = other.view.ask if other.view.hidden else self.view.ask
        return replace(self, view=replace(other.view, ask=ask))

    def with_view(self, **changes: Any) -> Self:
        return replace(self, view=replace(self.view, **changes))

    def with_settings(self, **changes: Any) -> Self:
        return replace(self, settings=replace(self.settings, **changes))


@cache
def first_lesson(data: str) -> Lesson:
    """How an example opens."""
    chosen = {
        "mtcars": Settings(0.1, 1500, distance=0.001),
        "line": Settings(0.01, 500, cost="mse", start=(0.25, 0.5)),
    }
    return Lesson(data, EXAMPLES[data].formula, chosen.get(data, Settings()), automatic=True)
