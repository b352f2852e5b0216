"""A run's results as CSV files."""

import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from regression.runs.run import Run


def as_text(name: str) -> str:
    """A spreadsheet would run text that starts with one of =+-@. A leading apostrophe keeps it text."""
    return "'" + name if name.lstrip().startswith(("=", "+", "-", "@")) else name


def to_csv(table: pd.DataFrame) -> bytes:
    """Every digit of every number, marked as UTF-8 so that Excel reads the names correctly."""
    columns = [
        pa.array(column if column.dtype.kind in "if" else column.map(as_text), from_pandas=True)
        for _, column in table.items()
    ]
    file = io.BytesIO()
    file.write("\ufeff".encode())
    pyarrow.csv.write_csv(pa.table(columns, names=[as_text(name) for name in table.columns]), file)
    return file.getvalue()


def history_csv(run: Run) -> bytes:
    return to_csv(run.history)


def coefficients_csv(run: Run) -> bytes:
    fit = run.fit
    columns = {
        "term": fit.terms.to_series(),
        "descent": run.coefficients,
        "descent_scaled": run.scaled_coefficients,
        "exact": fit.coefficients,
        "std_error": fit.std_errors,
        "heads_for": run.target,
    }
    return to_csv(pd.DataFrame({name: column.to_numpy() for name, column in columns.items()}))


def predictions_csv(run: Run) -> bytes:
    """The predictions for every row of the table, held-out rows too. A dropped row has none."""
    fit, count = run.fit, len(run.fit.design.table)
    designs = {"training": fit.design} | ({"held out": fit.test.design} if fit.test else {})
    use = np.full(count, "dropped", dtype=object)
    exact, descent, heads_for = np.full((3, count), np.nan)
    for name, design in designs.items():
        rows = design.positions()
        use[rows] = name
        exact[rows] = fit.fitted(design=design)
        descent[rows] = fit.fitted(run.beta, design)
        heads_for[rows] = fit.fitted(run.answer(), design)
    columns = {
        "row": np.arange(1, count + 1),
        "actual": fit.design.response,
        "exact": exact,
        "descent": descent,
        "heads_for": heads_for,
        "use": use,
    }
    return to_csv(pd.DataFrame(columns, copy=False))
