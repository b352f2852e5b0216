"""What a fit means in the data's own terms, and when a prediction reaches beyond the data."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from regression.fit.exact import Fit
from regression.formula.design import Design
from regression.formula.terms import columns_in
from regression.formula.values import Categories, is_category
from regression.words import number, ungrouped


def meaning(fit: Fit, j: int) -> str:
    """One plain sentence on coefficient j."""
    design = fit.design
    name, response, value = design.names[j], fit.response, fit.beta[j]
    recipe = design.recipes[j]
    if not fit.kept[j]:
        return f"Earlier columns determine {name}, so the data cannot give it an effect of its own."
    if not recipe:
        where = "for every row" if len(design.names) == 1 else "where every other model column is 0"
        return f"The model predicts {number(value, 4)} for {response} {where}."
    change = f"{number(abs(value), 4)} {'lower' if value < 0 else 'higher'}"
    if len(recipe) > 1:
        return (
            f"{name} is an interaction: it adds {number(value, 4)} times the product of its parts to "
            f"{response}."
        )
    variable, level = recipe[0]
    values, proviso = design.values[variable], proviso_for(design, j)
    if not isinstance(values, Categories):
        unit = "day" if variable in design.table and design.table[variable].dtype.kind in "mM" else "unit"
        return f"For each extra {unit} of {name}, the predicted {response} is {change}{proviso}."
    where = f"Where {variable} is {values.levels[level]}"
    if ((variable, 0),) in design.recipes:
        return f"{where}, the model's own intercept for {response} is {number(value, 4)}."
    return f"{where}, the predicted {response} is {change} than where it is {values.levels[0]}{proviso}."


def proviso_for(design: Design, j: int) -> str:
    """The end of the sentence on column j, which is not an interaction: what it assumes of the others."""
    [(variable, _)], used = design.recipes[j], design.model.used
    others = [{name for name, _ in parts} for k, parts in enumerate(design.recipes) if parts and k != j]
    if isinstance(design.values[variable], Categories):  # a row has one level, so the rest do not interfere
        others = [names for names in others if names != {variable}]
    sources = set(columns_in([used[variable]]))
    if sources.intersection(columns_in(used[name] for name in set().union(*others))):
        return f", not counting the other terms that also involve {' or '.join(sorted(sources))}"
    return ", with the other predictors held fixed" if others else ""


def intercept_note(fit: Fit) -> str:
    """A caution when zero lies well outside some column's range; otherwise nothing."""
    low, high = fit.ranges
    widths = np.where(high > low, high - low, np.inf)
    gaps = np.maximum(low, -high) / widths  # from zero to each range, in widths of that range
    j = int(np.argmax(gaps))
    if not fit.intercept or gaps[j] < 0.25:
        return ""
    return (
        f"The intercept is a prediction where {fit.terms[j]} is 0, far outside the fitted rows "
        f"({ungrouped(low[j], 4)} to {ungrouped(high[j], 4)})."
    )


@dataclass(frozen=True)
class Input:
    """A table column that a prediction needs, as it was on the fitted rows."""

    name: str
    typical: Any
    choices: list[Any] | None = None  # for a category
    low: Any = None
    high: Any = None


def inputs(fit: Fit) -> list[Input]:
    """Each table column that a prediction needs, with a typical value and its range or its levels."""
    design, found = fit.design, []
    grouping = [
        node for name, node in design.model.used.items() if isinstance(design.values[name], Categories)
    ]
    for name in design.model.inputs:
        column = design.table[name].iloc[design.positions()]
        if is_category(column) or name in columns_in(grouping):
            common = column.value_counts().index[:1000]
            found.append(Input(name, common[0], common.sort_values().tolist()))
        else:
            typical = column.iloc[:: max(1, len(column) // 10_000)].quantile(0.5, interpolation="lower")
            found.append(Input(name, typical, None, column.min(), column.max()))
    if fit.aliased:  # separate medians may break the tie between columns, and a fitted row cannot
        table, central = design.table.iloc[design.positions()], int(np.argmin(fit.leverage()))
        return [replace(column, typical=table[column.name].iloc[central]) for column in found]
    return found


def extrapolation(fit: Fit, known: list[Input], row: pd.DataFrame, largest_leverage: float) -> str:
    """A warning if one new row is outside the fitted data, by a single value or in combination."""
    for column in known:
        if column.choices is None and not column.low <= row[column.name].iloc[0] <= column.high:
            low, high = (
                str(v.date()) if isinstance(v, pd.Timestamp) else ungrouped(v, 6)
                for v in (column.low, column.high)
            )
            return f"This is extrapolation: {column.name} ranges from {low} to {high} in the fitted rows."
    if (fit.leverage(fit.design.on(row)) > largest_leverage * (1 + 1e-9)).any():
        return "This is extrapolation: each value is in range, but this row is unlike the fitted rows."
    return ""
