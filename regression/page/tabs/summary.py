"""R's summary, what it means, the diagnostic plots, and prediction."""

from datetime import date
from typing import Any

import pandas as pd
import streamlit as st

from regression.charts.diagnostics import diagnostic_plots
from regression.errors import InputError
from regression.fit.exact import Fit
from regression.page import show, typed
from regression.page.desk import Desk
from regression.page.tabs.folds import fold
from regression.page.text import literal
from regression.teaching.interpret import Input, extrapolation, inputs, intercept_note, meaning
from regression.words import plural

NOTES = {
    "Residuals vs fitted": "A bend suggests that the model misses a curve.",
    "Normal Q-Q": "Points off the line suggest that the residuals are not normal.",
    "Scale-location": "A trend suggests that the noise grows or shrinks with the prediction.",
    "Residuals vs leverage": "Rows past Cook's distance 0.5 or 1 (dashed, if in range) sway the fit.",
}
BOXES = 12  # how many predictors get a box at first


def tab(desk: Desk) -> None:
    """Show R's summary beside what a coefficient means, then the diagnostics and prediction."""
    fit, names = desk.fit, desk.fit.names
    if desk.run.settings.ridge:
        st.info("This summary is of ordinary least squares. The ridge plays no part in it.")
    if fit.test:
        st.caption(f"It is fitted to the {plural(fit.n, 'training row')} alone.")
    left, right = st.columns([6, 5])
    summary = desk.remember("summary", None, fit.summary)
    left.code(summary, language=None, height=480 if len(names) > 12 else "content")
    with right:
        first = min(1, len(names) - 1) if fit.intercept else 0
        j = st.selectbox("What does it mean?", range(len(names)), first, names.__getitem__)
        st.markdown(desk.remember("meaning", j, lambda: literal(f"{meaning(fit, j)} {intercept_note(fit)}")))
        show.table(desk.remember("intervals", None, lambda: intervals(fit)), "Confidence intervals.", 5)
        st.caption("A variance inflation factor (VIF) above 10 means that other columns nearly determine it.")
    fold("Diagnostics", lambda: diagnostics(desk))
    fold("Predict", lambda: predict(desk))


def intervals(fit: Fit) -> dict[str, Any]:
    bounds, factors = fit.conf_int(), fit.vif
    inflation = [factors.get(name, "") for name in fit.names]
    return {"Term": fit.names, "95% from": list(bounds.lwr), "to": list(bounds.upr), "VIF": inflation}


def diagnostics(desk: Desk) -> None:
    if pd.isna(desk.rows.standardized).all():
        st.info("The model fits every row exactly, so there are no residuals to examine.")
        return
    plots = desk.remember("diagnostics", None, lambda: diagnostic_plots(desk.fit, desk.rows))
    st.caption(f"Residuals here are y − ŷ, as in R. A number names an extreme data row. {desk.rows.note}")
    for column, (title, plot) in zip([*st.columns(2), *st.columns(2)], plots.items(), strict=True):
        with column:
            show.chart(plot, 270, note=NOTES[title], title=title)


def predict(desk: Desk) -> None:
    """Ask for a value of each predictor, and show the predictions with their intervals."""
    fit, run = desk.fit, desk.run
    known = desk.remember("inputs", None, lambda: inputs(fit))
    values = {column.name: column.typical for column in known}
    chosen = list(values)
    if len(chosen) > BOXES:
        chosen = st.multiselect("Values to set (the rest stay typical)", chosen, chosen[:BOXES])
    mark = typed.decimal_mark(desk)
    boxes = [column for column in known if column.name in chosen]
    with st.container(horizontal=True):
        entered = [box(column, desk.stamp, mark) for column in boxes]
    try:
        for column, entry in zip(boxes, entered, strict=True):
            values[column.name] = value_of(column, entry, mark)
        row = pd.DataFrame(values, index=[0])
        mean, single = fit.predict(row, "confidence").iloc[0], fit.predict(row, "prediction").iloc[0]
        if pd.isna(mean["fit"]):
            raise InputError("The model is undefined at these values, as the logarithm of −1 is.")
    except InputError as error:
        show.error(str(error))
        return
    columns = {
        f"Predicted {fit.response}": [
            "Exact, with 95% confidence interval (for the mean)",
            "Exact, with 95% prediction interval (for one new row)",
            f"Descent, step {run.steps:,}",
        ],
        "Value": [mean["fit"], single["fit"], fit.fitted(run.beta, fit.design.on(row))[0]],
        "From": [mean["lwr"], single["lwr"], ""],
        "To": [mean["upr"], single["upr"], ""],
    }
    show.table(columns, "Predictions for the typed values.", digits=8)
    if warning := extrapolation(fit, known, row, desk.rows.leverage.max()):
        st.warning(literal(warning))


def box(column: Input, table: str, mark: str) -> Any:
    label = literal(column.name)
    key = f"predict {table} {column.name} {column.choices is None} {column.typical}"
    options: dict[str, Any] = {"key": key, "persist_state": "session", "width": 180}
    if column.choices is not None:
        return st.selectbox(label, column.choices, column.choices.index(column.typical), **options)
    if isinstance(column.typical, pd.Timestamp):
        day = st.date_input(label, column.typical.date(), date.min, date.max, **options)
        return pd.Timestamp(day) + (column.typical - column.typical.normalize())
    return st.text_input(label, typed.format_number(float(column.typical), mark), **options)


def value_of(column: Input, entry: Any, mark: str) -> Any:
    """What a box holds, with typed text read as a number."""
    if column.choices is not None or not isinstance(entry, str):
        return entry
    try:
        return typed.read_number(entry, mark)
    except InputError as error:
        raise InputError(f"{column.name}: {error}") from None
