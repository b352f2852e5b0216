"""The model that a table opens on: a guess from its column names and a sample of its rows."""

import re

import numpy as np
import pandas as pd

from regression.arrays import LARGEST
from regression.errors import InputError
from regression.formula.syntax import quote
from regression.formula.values import is_category, is_doubtful

MAX_TERMS = 12
MAX_LEVELS = 12
SAMPLE_ROWS = 2000
ROWS_PER_COLUMN = 10
FEW_COLUMNS = 5  # allowed however short the table is
PLACEHOLDER = "I(0) ~ 1"  # fits any table, so that one can open before its numbers are settled

# These match a name as `as_words` writes it. The responses are in order, surest first.
RESPONSES = (
    r"^y\b|\b(target|response|outcome|label)\b",
    r"\b(price|sales|profit|revenue|salary|wages?|charges|expenses|tip|mpg|yield|quality|strength)\b",
)
MAYBE_RESPONSE = r"\b(value|cost|score|grade|marks|rating|count|total)$"  # believed only of the first column
IDENTIFIER = r"\b(id|zip|zipcode|postcode|phone)\b"
COUNTER = r"^(|index|idx|row|rownames|obs|case|number|unnamed.*)$|\b(no|nr|row number)$"
CALENDAR = r"^(year|yr|quarter|month|week|weekday|day|hour)$|\b(date|timestamp)\b"


def first_formulas(table: pd.DataFrame) -> list[str]:
    """Formulas to try, best first. The last always fits."""
    columns = [table[name] for name in table.columns]
    if not any(map(is_measure, columns)) and any(map(is_doubtful, columns)):
        return [PLACEHOLDER]
    response = likely_response(table)
    terms = likely_predictors(table, response)
    return list(dict.fromkeys(write_formula(table, response, some) for some in (terms, terms[:1], [])))


def formula_for(table: pd.DataFrame, response: str) -> str:
    """A sensible model of the given column."""
    return write_formula(table, response, likely_predictors(table, response))


def write_formula(table: pd.DataFrame, response: str, terms: list[str]) -> str:
    """The text `response ~ a + b`, with the terms in the table's order."""
    right = " + ".join(quote(name) for name in table.columns if name in terms)
    return f"{quote(response)} ~ {right or 1}"


def as_words(name: str) -> str:
    """SalePrice and sale_price are both "sale price"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).casefold()


def is_measure(column: pd.Series) -> bool:
    """Whether a column holds numbers, and all of them can be squared."""
    if column.dtype.kind not in "iuf" or not column.count():
        return False
    size = max(-float(column.min()), float(column.max()))
    return size == 0 or 1 / LARGEST < size < LARGEST


def counts_rows(column: pd.Series, least: int) -> bool:
    top = column.head(SAMPLE_ROWS).to_numpy(float)
    return len(top) >= least and top[0] in (0, 1) and bool((top == top[0] + np.arange(len(top))).all())


def is_label(column: pd.Series) -> bool:
    """Whether a column only names or counts the rows. A short 1, 2, 3, ... may well be a real x."""
    name, top = as_words(str(column.name)), column.head(SAMPLE_ROWS).dropna()
    if re.search(IDENTIFIER, name):
        return True
    if column.dtype.kind not in "iuf":
        return False
    if re.search(COUNTER, name):
        return top.is_unique and bool((top % 1 == 0).all())
    return counts_rows(top, 30) and column.name not in ("x", "t") and not re.search(f"{CALENDAR}|time", name)


def is_code(column: pd.Series) -> bool:
    """Whether numbers only say when, or in which of a few groups. A column of 0 and 1 may be an outcome."""
    few = len(column) >= 20 and column.head(SAMPLE_ROWS).nunique() <= 4 and column.min() > 0
    return bool(few or counts_rows(column, 10) or re.search(CALENDAR, as_words(str(column.name))))


def likely_response(table: pd.DataFrame) -> str:
    """The column named like a response, or else the last, unless that is a date's part or a group's code."""
    names = [name for name in table.columns if is_measure(table[name])]
    if not names:
        raise InputError("No column holds only numbers, so there is nothing to fit.")
    names = [name for name in names if not is_label(table[name])] or names
    names = [name for name in names if table[name].min() < table[name].max()] or names
    coordinates = names[-3:] if names[-3:] == ["x", "y", "z"] else []
    for pattern in RESPONSES:
        if named := [
            name for name in names if re.search(pattern, as_words(name)) and name not in coordinates
        ]:
            return names[0] if names[0] in named and names[-1] not in named else named[-1]
    names = [name for name in names if 2 * table[name].count() > len(table)] or names
    if re.search(MAYBE_RESPONSE, as_words(names[0])) and not re.search(MAYBE_RESPONSE, as_words(names[-1])):
        return names[0]
    measured = [name for name in names if not is_code(table[name])] or names
    first = next((name for name in table.columns if not is_label(table[name])), None)
    if measured[-1] != names[-1] and measured[0] == first:  # R's custom: the response, then its conditions
        return measured[0]
    return measured[-1]


@np.errstate(all="ignore")
def strength(x: pd.Series, y: pd.Series) -> float:
    """The share of y's variance that x explains alone."""
    fitted = y.groupby(x, observed=True).transform("mean") if is_category(x) else x.rank()
    return float(np.nan_to_num(fitted.corr(y, min_periods=2) ** 2))


def is_identity(rows: pd.DataFrame, response: str) -> bool:
    """Whether the other columns give the response exactly, as parts give their sum, with rows to spare."""
    rows = rows.dropna()
    if not is_measure(rows[response]):
        return False
    y = rows[response].to_numpy(float)
    x = np.column_stack([as_columns(rows[name]) for name in rows.columns.drop(response)])
    x, y = x - x.mean(axis=0), y - y.mean()
    x /= np.abs(x).max(axis=0).clip(1 / LARGEST)
    slopes, _, rank, _ = np.linalg.lstsq(x, y)
    return bool(rank + 1 < len(y) and np.linalg.norm(y - x @ slopes) < 1e-3 * np.linalg.norm(y))


def as_columns(column: pd.Series) -> np.ndarray:
    if is_category(column):
        return pd.get_dummies(column).to_numpy(float)
    return pd.to_numeric(column).to_numpy(float).clip(-LARGEST, LARGEST)


def usable_columns(column: pd.Series) -> int:
    """How many model columns a predictor would make, or 0 if it is of no use."""
    levels = column.nunique()
    if not is_category(column):
        return 1 if levels > 1 and not column.isin([np.inf, -np.inf]).any() else 0
    most = min(MAX_LEVELS, max(2, len(column) / 2))
    return levels - 1 if 1 < levels <= most and not is_doubtful(column) else 0


def likely_predictors(table: pd.DataFrame, response: str) -> list[str]:
    """The useful columns, strongest first, as far as the rows can carry them."""
    rows = np.flatnonzero(table[response].notna())
    sample = table.iloc[np.random.default_rng(0).choice(rows, min(len(rows), SAMPLE_ROWS), replace=False)]
    widths = {name: count for name in table.columns.drop(response) if (count := usable_columns(sample[name]))}
    names = [name for name in widths if not is_label(table[name])]
    names = names or [name for name in widths if not re.search(IDENTIFIER, as_words(name))]
    if is_measure(sample[response]):
        strengths = {name: strength(sample[name], sample[response].astype(float)) for name in names}
        names.sort(key=strengths.__getitem__, reverse=True)
    terms: list[str] = []
    for name in names:
        complete = len(sample[[*terms, name]].dropna())
        width = sum(widths[term] for term in [*terms, name])
        room = width < complete and width <= max(FEW_COLUMNS, complete / ROWS_PER_COLUMN)
        enough_rows = complete >= 0.7 * len(sample)
        if room and enough_rows and not is_identity(sample[[*terms, name, response]], response):
            terms.append(name)
        if len(terms) == MAX_TERMS:
            break
    return terms or names[:1]
