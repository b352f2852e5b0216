"""A table and a formula to a checked design matrix.

The matrix is never stored whole. A design keeps the recipe of each column and builds rows on request,
so a pass over a million rows works in a buffer that fits the processor's cache.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from regression.arrays import Array
from regression.errors import InputError
from regression.formula.syntax import Misplaced, Node, quote
from regression.formula.terms import MAX_MODEL_COLUMNS, Model, columns_in, find_column, read_formula, too_wide
from regression.formula.values import (
    Categories,
    Learned,
    Variable,
    evaluate,
    evaluate_levels,
    evaluate_numbers,
    is_factor,
    numbers,
    recode,
    width,
)

INTERCEPT = "(Intercept)"
BLOCK_ROWS = 4096

# A model column is a product of parts. A part is a variable and which of its columns or levels to take.
type Part = tuple[str, int]
Rows = slice | np.ndarray


@dataclass(frozen=True, eq=False)
class Design:
    model: Model
    table: pd.DataFrame
    names: tuple[str, ...]  # R's name for each model column
    recipes: tuple[tuple[Part, ...], ...]
    values: dict[str, Variable]  # on all the table's rows
    response: Array
    learned: Learned
    complete: np.ndarray | None  # positions of the rows in use; None for all
    dropped: dict[str, int]  # reason -> rows

    @property
    def n(self) -> int:
        return len(self.table if self.complete is None else self.complete)

    def positions(self, rows: Rows = slice(None)) -> Rows:
        """Where the given rows of the model are in the table."""
        return rows if self.complete is None else self.complete[rows]

    def data_rows(self, rows: np.ndarray) -> np.ndarray:
        """The numbers that messages and charts give these rows: their places in the table, from 1."""
        return np.asarray(self.positions(rows)) + 1

    @cached_property
    def y(self) -> Array:
        return self.response[self.positions()]

    def block(self, rows: Rows, out: Array | None = None, origin: Array | None = None) -> Array:
        """[X y] - origin on the given rows, transposed: shape (columns + 1, rows)."""
        rows = self.positions(rows)
        y = self.response[rows]
        out = np.empty((len(self.names) + 1, len(y))) if out is None else out
        origin = np.zeros(len(out)) if origin is None else origin
        taken = {
            name: value.codes[rows] if isinstance(value, Categories) else [x[rows] for x in value]
            for name, value in self.values.items()
        }
        for j, recipe in enumerate(self.recipes):
            parts = [
                taken[name][k] if isinstance(taken[name], list) else taken[name] == k for name, k in recipe
            ]
            np.subtract(parts[0] if len(parts) == 1 else math.prod(parts, start=1.0), origin[j], out=out[j])
        np.subtract(y, origin[-1], out=out[-1])
        return out

    def blocks(self, origin: Array | None = None) -> Iterator[Array]:
        """Every row, a block at a time. Each block overwrites the one before."""
        height = len(self.names) + 1
        buffer = np.empty(height * min(self.n, BLOCK_ROWS))
        for first in range(0, self.n, BLOCK_ROWS):
            count = min(BLOCK_ROWS, self.n - first)
            out = buffer[: height * count].reshape(height, count)
            yield self.block(slice(first, first + count), out, origin)

    @np.errstate(all="ignore")
    def each_row(self, compute: Callable[[Array], np.ndarray], origin: Array | None = None) -> Array:
        """One number for each row, computed from blocks of (X − origin)ᵀ."""
        result = np.empty(self.n)
        blocks = self.blocks(None if origin is None else np.append(origin, 0.0))
        for first, block in zip(range(0, self.n, BLOCK_ROWS), blocks, strict=True):
            result[first : first + BLOCK_ROWS] = compute(block[:-1])
        return result

    def matrix(self, rows: Rows = slice(None)) -> Array:
        """X on the given rows: shape (rows, columns)."""
        return self.block(rows)[:-1].T

    def on(self, table: pd.DataFrame, scored: bool = False) -> "Design":
        """The same columns, with the fitted transforms and levels, on the complete rows of a new table.

        If it is `scored`, the table has the response too.
        """
        table = own_view(table)
        nodes = self.model.used | ({str(self.model.response): self.model.response} if scored else {})
        try:
            for name in columns_in(nodes.values()):
                table[name] = table[find_column(Node("name", name), list(table.columns))]
            values = {name: self._as_fitted(name, node, table) for name, node in self.model.used.items()}
            response = numbers(self.model.response, table, self.learned) if scored else np.zeros(len(table))
        except Misplaced as fault:
            raise InputError(f"The new rows do not fit the model. {fault.message}") from None
        complete, dropped = complete_rows(values | {str(self.model.response): [response]}, nodes, table)
        return replace(
            self, table=table, values=values, response=response, complete=complete, dropped=dropped
        )

    def _as_fitted(self, name: str, node: Node, table: pd.DataFrame) -> Variable:
        """A variable on new rows. It is numbers if it was numbers, and otherwise has the fitted levels."""
        fitted = self.values[name]
        if not isinstance(fitted, Categories):
            return evaluate_numbers(node, table, self.learned)
        found = evaluate_levels(node, table, self.learned)
        if unknown := [level for level in found.levels if level not in fitted.levels]:
            raise InputError(f'{name} has the level "{unknown[0]}", which was not among the fitted rows.')
        return recode(found, fitted.levels)


def build_design(formula: str, table: pd.DataFrame) -> Design:
    """Evaluate a formula on a table: its variables, the complete rows and each model column's recipe."""
    table = own_view(table)
    model = read_formula(formula, list(table.columns))
    learned: Learned = {}
    try:
        response = numbers(model.response, table, learned)
        # Computed columns take memory, so they wait until the model is known to be within the limit.
        computed = {name: node for name, node in model.used.items() if is_computed(node)}
        values = {
            name: evaluate(node, table, learned) for name, node in model.used.items() if name not in computed
        }
        if computed:
            check_width(model, table, values)
        values |= {name: evaluate(node, table, learned) for name, node in computed.items()}
    except Misplaced as fault:
        raise fault.pointing(formula) from None
    in_use, complete, dropped = rows_in_use(model, table, {str(model.response): [response]} | values)
    values |= in_use
    names, recipes = model_columns(model, values)
    return Design(model, table, names, recipes, values, response, learned, complete, dropped)


def is_computed(node: Node) -> bool:
    return node.kind == "call" and not is_factor(node)


def check_width(model: Model, table: pd.DataFrame, values: dict[str, Variable]) -> None:
    """Refuse a model of too many columns. Only the categories among `values` need their rows."""
    groups = {name: value for name, value in values.items() if isinstance(value, Categories)}
    blanks = {name: [np.empty(0)] * width(node) for name, node in model.used.items()}
    model_columns(model, blanks | rows_in_use(model, table, groups)[0])


def rows_in_use(
    model: Model, table: pd.DataFrame, values: Mapping[str, Variable]
) -> tuple[dict[str, Variable], np.ndarray | None, dict[str, int]]:
    """The categories without the levels that no complete row has, and what `complete_rows` found."""
    # As in R, a row goes if it lacks anything the formula mentions, even a column that it subtracts.
    mentioned = {str(model.response): model.response} | model.variables
    complete, dropped = complete_rows(values, mentioned, table)
    if not len(table if complete is None else complete):
        reasons = [f"{count:,} {reason}." for reason, count in dropped.items()]
        raise InputError(" ".join(["There are no complete rows to fit.", *reasons]))
    groups = {name: value for name, value in values.items() if isinstance(value, Categories)}
    return {name: levels_in_use(name, groups[name], complete) for name in groups}, complete, dropped


def own_view(table: pd.DataFrame) -> pd.DataFrame:
    """Our own view of the table, with text names. Later edits to the caller's table do not reach it."""
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"The data must be a pandas DataFrame, not {type(table).__name__}.")
    table = table.copy(deep=pd.__version__.startswith("2."))  # pandas 3 copies on write
    if table.columns.inferred_type != "string":
        table.columns = pd.Index([str(name) for name in table.columns])
    if not table.columns.is_unique:
        twice = table.columns[table.columns.duplicated()][0]
        raise InputError(f"Two columns are named {quote(twice)}. Rename one.")
    for name in [name for name, dtype in table.dtypes.items() if holds_objects(dtype)]:
        try:
            table[name] = from_objects(table[name].astype(object))
        except (ArithmeticError, ValueError):
            raise InputError(f"{quote(str(name))} holds a value that cannot be read. Mend it.") from None
    return table


def holds_objects(dtype: object) -> bool:
    """Whether a column's values can be read only one at a time, as Python objects."""
    if isinstance(dtype, np.dtype):
        return dtype.kind == "O" or not dtype.isnative
    return isinstance(dtype, pd.ArrowDtype) and dtype.kind == "O"


def from_objects(column: pd.Series) -> pd.Series:
    """A column of Python objects as the numbers, truth values, dates or text that it holds."""
    present = column.dropna()
    kind = pd.api.types.infer_dtype(present)
    spells_numbers = (
        kind in ("mixed", "mixed-integer") and pd.to_numeric(present.map(str), "coerce").notna().all()
    )
    if spells_numbers or kind in ("integer", "floating", "mixed-integer-float", "decimal", "empty"):
        return column.where(column.notna(), np.nan).astype(float)
    if kind in ("date", "datetime"):
        return pd.to_datetime(column, utc=any(getattr(value, "tzinfo", None) for value in column))
    if kind == "boolean":
        return column.astype("boolean")
    return column.astype("str").where(column.notna())  # or pandas 2 would spell a missing value "nan"


@np.errstate(all="ignore")
def complete_rows(
    values: Mapping[str, Variable], nodes: dict[str, Node], table: pd.DataFrame
) -> tuple[np.ndarray | None, dict[str, int]]:
    """The positions of the usable rows, and how many others went for each reason."""
    gone = np.zeros(len(table), dtype=bool)
    dropped: dict[str, int] = {}

    def drop(rows: np.ndarray, reason: str) -> None:
        if count := int(np.count_nonzero(rows & ~gone)):
            dropped[reason] = count
            gone[rows] = True

    suspects: dict[str, Array] = {}
    for name, node in nodes.items():
        value = values.get(name)
        if isinstance(value, list):
            if np.isfinite(value[-1] @ value[-1]):  # the quickest way to see that all is well
                continue
            suspects[name] = value[-1]
        elif value is not None and value.codes.min(initial=0) < 0:
            suspects[name] = np.where(value.codes < 0, np.nan, 0.0)
        for column in columns_in([node]):
            drop(table[column].isna().to_numpy(), f"with {quote(column)} missing")
    for name, x in suspects.items():
        drop(np.isnan(x), f"with {name} undefined")
    for name, x in suspects.items():
        if len(infinite := np.flatnonzero(np.isinf(x) & ~gone)):
            raise InputError(f"{name} is infinite in data row {infinite[0] + 1:,}. Mend or remove that row.")
    return (np.flatnonzero(~gone) if dropped else None), dropped


def levels_in_use(name: str, value: Categories, complete: np.ndarray | None) -> Categories:
    counts = np.bincount(value.codes if complete is None else value.codes[complete])
    levels = [value.levels[code] for code in np.flatnonzero(counts)]
    if len(levels) < 2:
        raise InputError(
            f'{name} is "{levels[0]}" in every row used. A category needs two levels; leave it out.'
        )
    return value if levels == value.levels else recode(value, levels)


def suffixes(value: Variable) -> list[str]:
    """What R adds to a variable's name for each of its columns: a level, a degree or nothing."""
    if isinstance(value, Categories):
        return value.levels
    return [str(k + 1) for k in range(len(value))] if len(value) > 1 else [""]


def model_columns(
    model: Model, values: dict[str, Variable]
) -> tuple[tuple[str, ...], tuple[tuple[Part, ...], ...]]:
    """The name and the recipe of each model column.

    This is R's treatment coding: a category drops its first level when the model already spans that level.
    """
    names: list[str] = []
    recipes: list[tuple[Part, ...]] = []
    has_baseline = model.intercept
    for place, term in enumerate(model.terms):
        choices = []
        for name in term:
            value, rest = values[name], set(term) - {name}
            parts = [(name + suffix, (name, k)) for k, suffix in enumerate(suffixes(value))]
            if isinstance(value, Categories):
                spanned = not rest or any(rest <= set(earlier) for earlier in model.terms[:place])
                parts = parts[1:] if spanned and has_baseline else parts
                has_baseline = True
            choices.append(parts)
        count = math.prod(map(len, choices))
        if len(names) + count > MAX_MODEL_COLUMNS:
            raise too_wide(f"With {':'.join(term)} it reaches {len(names) + count:,}.")
        for backwards in itertools.product(*reversed(choices)):  # the first variable varies fastest
            names.append(":".join(label for label, _ in reversed(backwards)))
            recipes.append(tuple(part for _, part in reversed(backwards)))
    if model.intercept:
        return (INTERCEPT, *names), ((), *recipes)  # a product of no parts is 1
    return tuple(names), tuple(recipes)
