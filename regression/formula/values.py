"""The values of a formula's variables: arithmetic, a fixed list of functions, and categories."""

import unicodedata
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from regression.arrays import Array
from regression.errors import InputError
from regression.formula.syntax import Misplaced, Node, quote, r_number
from regression.tables.columns import as_cells, doubt, is_mostly_values

MAX_DEGREE = 25
SIGNS = " _-–,;:!?.'\"()[]{}@*/\\&#%`^°+±×<=>|~≤≥$£€"  # in the order that R sorts them

ARITHMETIC: dict[str, np.ufunc] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
}
ELEMENTWISE: dict[str, np.ufunc] = {
    "I": np.positive,
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "abs": np.abs,
}
# Each function's options after its first argument, in R's order, with their defaults.
FUNCTIONS: dict[str, dict[str, float | bool]] = {name: {} for name in ELEMENTWISE} | {
    "log": {"base": np.e},
    "scale": {"center": True, "scale": True},
    "poly": {"degree": 1.0, "raw": False},
    "factor": {},
    "as.factor": {},
}


@dataclass(frozen=True)
class Categories:
    codes: np.ndarray  # an index into levels for each row; -1 where missing
    levels: list[str]


# A numeric variable is a list of columns, because poly() makes several.
Variable = Categories | list[Array]
type Learned = dict[str, Any]  # what scale() and poly() took from the fitted table, to reuse on new rows


def evaluate(node: Node, table: pd.DataFrame, learned: Learned) -> Variable:
    """One variable of a formula, on every row of the table. Missing and undefined values are NaN."""
    if is_factor(node):
        return evaluate_levels(node, table, learned)
    if node.kind == "name" and is_category(column := table[node.text]):
        refuse_doubtful(column)
        return categories(column)
    return evaluate_numbers(node, table, learned)


def is_factor(node: Node) -> bool:
    return node.kind == "call" and node.text in ("factor", "as.factor")


def evaluate_levels(node: Node, table: pd.DataFrame, learned: Learned) -> Categories:
    """A column, or whatever is inside factor(), as categories."""
    if is_factor(node):
        arguments(node)  # refuses a second one
        node = node.children[0]
    if node.kind == "name":
        return categories(table[node.text])
    return categories(pd.Series(numbers(node, table, learned), name=str(node)))


def evaluate_numbers(node: Node, table: pd.DataFrame, learned: Learned) -> list[Array]:
    """The columns of a numeric variable."""
    if node.kind == "call" and node.text == "poly":
        return polynomial(node, numbers(node.children[0], table, learned), learned)
    if node.kind == "name" and table[node.text].dtype == np.int64:
        return [table[node.text].to_numpy()]  # made floats a block at a time, to save a copy
    return [numbers(node, table, learned)]


def width(node: Node) -> int:
    """How many columns `evaluate` makes of a numeric variable."""
    if node.kind != "call" or node.text != "poly":
        return 1
    degree = arguments(node)["degree"]
    if degree not in range(1, MAX_DEGREE + 1):
        raise Misplaced(f"The degree of poly() is a whole number from 1 to {MAX_DEGREE}.", node.position)
    return int(degree)


@np.errstate(all="ignore")
def numbers(node: Node, table: pd.DataFrame, learned: Learned) -> Array:
    """An arithmetic expression on every row."""
    if node.kind == "number":
        return np.broadcast_to(float(node.text), len(table))
    if node.kind == "name":
        return column_numbers(node, table)
    if node.kind == "chain" and ":" not in node.operators:
        result = numbers(node.children[0], table, learned)
        for operator, child in zip(node.operators, node.children[1:], strict=True):
            other = numbers(child, table, learned)
            missing = np.isnan(result) | np.isnan(other)  # NaN ** 0 would be 1
            result = np.where(missing, np.nan, ARITHMETIC[operator](result, other))
        return result
    if node.kind in ("group", "sign"):
        x = numbers(node.children[0], table, learned)
        return -x if node.text == "-" else x
    if node.kind == "call" and (node.text in ELEMENTWISE or node.text == "scale"):
        given, x = arguments(node), numbers(node.children[0], table, learned)
        if node.text == "scale":
            return standardized(node, x, learned)
        return np.log(x) / np.log(given["base"]) if len(node.children) > 1 else ELEMENTWISE[node.text](x)
    raise Misplaced(f"{node} cannot be used as a number here.", node.position)


def arguments(call: Node) -> dict[str, float | bool]:
    """A call's options, whether given by name or by place. They are plain numbers, TRUE or FALSE."""
    defaults = FUNCTIONS[call.text]
    named = {child.text for child in call.children if child.kind == "keyword"}
    unnamed = (name for name in defaults if name not in named)
    found = dict(defaults)
    for child in call.children[1:]:
        if child.kind == "keyword":
            name, value = child.text, child.children[0]
        else:
            name, value = next(unnamed, ""), child
        if name not in defaults or value.kind != ("truth" if isinstance(defaults[name], bool) else "number"):
            usage = "".join(
                f", {key} = {'TRUE' if isinstance(v, bool) else 2}" for key, v in defaults.items()
            )
            raise Misplaced(f"{call.text}() is written {call.text}(x{usage}).", child.position)
        found[name] = value.text.startswith("T") if value.kind == "truth" else float(value.text)
    return found


def is_category(column: pd.Series) -> bool:
    return types.is_bool_dtype(column) or not (types.is_numeric_dtype(column) or column.dtype.kind in "mM")


def column_numbers(node: Node, table: pd.DataFrame) -> Array:
    """A column as floats, without a copy where it already is. Dates count days since 1970, as in R."""
    column = table[node.text]
    if column.dtype.kind == "M":
        column = pd.to_datetime(column, utc=True) - pd.Timestamp("1970-01-01", tz="UTC").as_unit("s")
    if column.dtype.kind == "m":
        column = column.dt.total_seconds() / 86_400
    if not types.is_numeric_dtype(column) or types.is_complex_dtype(column):
        refuse_doubtful(column)
        raise Misplaced(f"{quote(node.text)} holds text, and a number is needed here.", node.position)
    return column.to_numpy(dtype=np.float64)


def categories(column: pd.Series) -> Categories:
    """Levels in R's order: numbers by size, text without regard to case and lowercase first on ties."""
    by_value = isinstance(column.dtype, pd.CategoricalDtype) or not is_category(column)
    codes, uniques = pd.factorize(column, sort=by_value)
    if len(uniques) > 5_000:
        message = f"{quote(str(column.name))} has {len(uniques):,} different values, too many for categories."
        raise InputError(f"{message} Leave it out of the formula.")
    names = [level_name(value) for value in uniques]
    levels = list(dict.fromkeys(names)) if by_value else sorted(set(names), key=alphabetical)
    return recode(Categories(codes, names), levels)


def recode(found: Categories, levels: list[str]) -> Categories:
    """The same rows against another list of levels; -1 where a value is not in it."""
    place = {level: code for code, level in enumerate(levels)}
    lookup = np.array([*(place.get(level, -1) for level in found.levels), -1], dtype=np.int16)
    return Categories(lookup[found.codes], levels)


def level_name(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    if isinstance(value, float | np.floating):
        number = float(value)
        return str(int(number)) if number.is_integer() and abs(number) < 1e15 else r_number(number)
    return str(value).removesuffix(" 00:00:00") if isinstance(value, pd.Timestamp) else str(value)


def alphabetical(level: str) -> tuple[list[tuple[int, str]], str, str]:
    """The order of R in an English locale: signs, then digits, then letters."""
    letters = unicodedata.normalize("NFD", level.casefold())
    ranks = [
        (len(SIGNS) if c.isalnum() else SIGNS.find(c), c) for c in letters if not unicodedata.combining(c)
    ]
    return ranks, letters, level.swapcase()


def is_doubtful(column: pd.Series) -> bool:
    """Whether a column is text that looks like numbers or dates. A formula takes it only in factor()."""
    declared = isinstance(column.dtype, pd.CategoricalDtype) or types.is_bool_dtype(column)
    return is_category(column) and not declared and is_mostly_values(as_cells(column))


def refuse_doubtful(column: pd.Series) -> None:
    if is_doubtful(column):
        raise InputError(f"{doubt(column)} If it holds categories, write factor({quote(str(column.name))}).")


def standardized(node: Node, x: Array, learned: Learned) -> Array:
    if str(node) not in learned:
        given, seen = arguments(node), x[~np.isnan(x)]
        center = seen.sum() / len(seen) if given["center"] else 0.0
        spread = np.sqrt(np.sum((seen - center) ** 2) / max(1, len(seen) - 1)) if given["scale"] else 1.0
        varies = len(seen) > 0 and seen.min() < seen.max()  # a constant's spread may round to above zero
        if not 0 < spread < np.inf or (given["center"] and given["scale"] and not varies):
            raise Misplaced(f"{node} is undefined: its values must be finite and must vary.", node.position)
        learned[str(node)] = center, spread
    center, spread = learned[str(node)]
    return (x - center) / spread


@np.errstate(all="ignore")
def polynomial(node: Node, x: Array, learned: Learned) -> list[Array]:
    """Raw powers, or R's orthonormal polynomials by their three-term recurrence."""
    degree = width(node)
    if arguments(node)["raw"]:
        return [x**power for power in range(1, degree + 1)]
    seen = ~np.isnan(x)
    if str(node) not in learned:
        if len(np.unique(x[seen])) <= degree or np.isinf(x).any():
            raise Misplaced(f"{node} needs more than {degree} different values, all finite.", node.position)
        learned[str(node)] = x[seen].mean(), seen.sum(), []
    center, count, recurrence = learned[str(node)]
    x = x - center
    columns = [np.zeros_like(x), np.full_like(x, count**-0.5)]
    length = 0.0
    for k in range(degree):
        raised = x * columns[-1] - length * columns[-2]
        if k == len(recurrence):
            overlap = raised[seen] @ columns[-1][seen]
            recurrence.append((overlap, np.linalg.norm((raised - overlap * columns[-1])[seen])))
        overlap, length = recurrence[k]
        if not 0 < length < np.inf:
            raise Misplaced(f"{node} has values too large or small to square. Change units.", node.position)
        columns.append((raised - overlap * columns[-1]) / length)
    return columns[2:]
