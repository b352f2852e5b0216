"""The rows that get drawn. A large table is thinned for drawing only, and keeps its extreme rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from regression.arrays import LARGEST, Array
from regression.errors import InputError
from regression.fit.exact import Fit
from regression.formula.design import Design
from regression.formula.syntax import Node
from regression.formula.values import Categories, column_numbers

MAX_POINTS, MAX_HELD_OUT_POINTS = 500, 150


@dataclass(frozen=True, eq=False)
class Curve:
    """With one numeric predictor, the model is a curve over it."""

    title: str
    x: Array  # the predictor on the sample's rows
    grid: Array  # where to draw the curve
    X: Array  # the model's columns on the grid


@dataclass(frozen=True, eq=False)
class HeldOutRows:
    """Some of the held-out rows."""

    rows: np.ndarray
    X: Array
    y: Array
    x: Array  # the one predictor or, without one, y again


@dataclass(frozen=True, eq=False)
class Sample:
    rows: np.ndarray  # each row's number in the table, from 1
    X: Array
    y: Array
    fitted: Array
    residuals: Array  # y − ŷ, as in R's diagnostic plots
    leverage: Array
    standardized: Array  # residual / (σ √(1 − leverage)); NaN where that is undefined
    normal_scores: Array  # where each of those would be among all n, if they were normal
    curve: Curve | None
    note: str  # says so if rows were left out
    held_out: HeldOutRows | None


def sample(fit: Fit) -> Sample:
    """Pick the rows to draw, and work out what the diagnostic plots show for each."""
    design, n = fit.design, fit.n
    residuals, leverage = fit.residuals.to_numpy(), fit.leverage()
    rows = np.arange(min(n, MAX_POINTS))
    predictor = only_predictor(design)
    if n > MAX_POINTS:
        columns = [design.y, residuals, leverage, predictor]
        picked = [extremes(values) for values in columns if values is not None]
        spread = np.random.default_rng(0).choice(n, MAX_POINTS - sum(map(len, picked)), replace=False)
        rows = np.unique(np.concatenate([*picked, spread]))

    standardized, scores = quantile_pairs(fit, residuals, leverage, rows)
    note = f"Showing {len(rows):,} of {n:,} rows, the extreme ones included." if n > MAX_POINTS else ""
    held_out = held_out_rows(fit.test.design) if fit.test else None
    curve = None if predictor is None else curve_over(fit, predictor[rows], held_out)
    return Sample(
        rows=design.data_rows(rows),
        X=design.matrix(rows),
        y=design.y[rows],
        fitted=design.y[rows] - residuals[rows],
        residuals=residuals[rows],
        leverage=leverage[rows],
        standardized=standardized,
        normal_scores=scores,
        curve=curve,
        note=note,
        held_out=held_out,
    )


@np.errstate(all="ignore")
def quantile_pairs(fit: Fit, residuals: Array, leverage: Array, rows: np.ndarray) -> tuple[Array, Array]:
    """For a Q-Q plot: the given rows' standardized residuals, and their normal scores among all the rows."""
    standardized = 1 - leverage  # in place from here: n may be millions
    standardized[standardized < 1e-10] = np.nan
    np.divide(residuals, np.sqrt(standardized, out=standardized), out=standardized)
    standardized /= np.nan if fit.perfect else fit.sigma
    drawn, count = standardized[rows], np.count_nonzero(~np.isnan(standardized))
    standardized.sort()
    ties = pd.Series(drawn).groupby(drawn, dropna=False).cumcount().to_numpy()
    ranks = np.searchsorted(standardized, drawn) + ties + 1
    offset = 0.375 if count <= 10 else 0.5  # R's ppoints()
    return drawn, special.ndtri((ranks - offset) / (count + 1 - 2 * offset))


def extremes(values: Array, count: int = 15) -> np.ndarray:
    order = np.argpartition(values, (count, -count))
    return np.append(order[:count], order[-count:])


def only_predictor(design: Design) -> Array | None:
    has_categories = any(isinstance(value, Categories) for value in design.values.values())
    if len(design.model.inputs) != 1 or has_categories:
        return None
    x = column_numbers(Node("name", design.model.inputs[0]), design.table)[design.positions()]
    return x if max(-x.min(), x.max()) < LARGEST else None


def held_out_rows(design: Design) -> HeldOutRows:
    rows, x = np.arange(0, design.n, 1 + design.n // MAX_HELD_OUT_POINTS), only_predictor(design)
    y = design.y[rows]
    return HeldOutRows(design.data_rows(rows), design.matrix(rows), y, y if x is None else x[rows])


def curve_over(fit: Fit, x: Array, held_out: HeldOutRows | None) -> Curve | None:
    design = fit.design
    name = design.model.inputs[0]
    straight = all(node.kind == "name" for node in design.model.used.values())
    seen = np.append(x, held_out.x) if held_out else x
    grid = np.linspace(seen.min(), seen.max(), 2 if straight else 100)
    try:
        on_grid = design.on(pd.DataFrame({name: grid}))
    except InputError:  # such as 1/x across zero
        return None
    title = name + {"M": " (days since 1970)", "m": " (days)"}.get(design.table[name].dtype.kind, "")
    return Curve(title, x, grid[on_grid.positions()], on_grid.matrix())
