"""A trace: the lines of a student's log, each with a step, coefficients and a cost, any of them missing."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from regression.arrays import Array

FINAL = np.inf  # the step of a line that says it comes at the end, without saying when that is


@dataclass(frozen=True, eq=False)
class Numbers:
    """Printed numbers. Each stands for any value within its margin, which is infinite if it is missing."""

    values: Array  # NaN where nan was printed, and 0 where nothing was
    margins: Array  # half a unit of the last digit

    def __getitem__(self, index: Any) -> "Numbers":
        return Numbers(self.values[index], self.margins[index])

    @property
    def given(self) -> np.ndarray:
        return np.isfinite(self.margins)


@dataclass(frozen=True, eq=False)
class Trace:
    steps: Array  # (lines,), as printed. NaN where a line has none
    points: Numbers  # (lines, coefficients). No columns if only costs were printed
    costs: Numbers  # (lines,)
    labeled: bool = False  # labels said which number is the intercept, and it now comes first
    of_gradient: bool = False  # the one line holds a gradient in place of coefficients
    counted_in: str = ""  # what its steps count, such as "call", if its lines are not lines of text

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, lines: Any) -> Self:
        return replace(self, steps=self.steps[lines], points=self.points[lines], costs=self.costs[lines])

    @cached_property
    def only_costs(self) -> bool:
        return not self.points.given.any()

    @cached_property
    def shown(self) -> Numbers:
        """What a program has to print: the coefficients or, failing those, a column of costs."""
        return self.costs[:, None] if self.only_costs else self.points

    @cached_property
    def sample_lines(self) -> np.ndarray:
        """The second and the last of the lines that show something. The first may be just the start."""
        lines = np.flatnonzero(self.shown.given.any(axis=1))
        return np.unique([lines[:2][-1], lines[-1]])

    def place(self, line: int) -> str:
        """Such as "line 3 (step 200)"."""
        step = self.steps[line]
        if self.counted_in:
            return f"{self.counted_in} {step:,.0f}"
        return f"line {line + 1:,} (step {step:,.0f})" if np.isfinite(step) else f"line {line + 1:,}"
