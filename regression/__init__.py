"""Fit a linear model exactly and by gradient descent, and see why descent behaves as it does."""

from regression.errors import InputError
from regression.exact import Fit, lm
from regression.examples import example
from regression.explain import explain
from regression.runs import Outcome, Run, descend
from regression.tables import read_table

__all__ = ["Fit", "InputError", "Outcome", "Run", "descend", "example", "explain", "lm", "read_table"]
