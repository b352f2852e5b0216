"""The exact solution: the normal equations, their geometry, and the digits that each solver keeps."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import streamlit as st

from regression.arrays import Array
from regression.charts.ideas import projection_plot
from regression.fit.exact import Fit
from regression.page import show
from regression.page.desk import Desk
from regression.page.tabs.folds import fold
from regression.page.text import math_block, tex
from regression.page.widgets import button
from regression.runs.run import Run
from regression.share.lessons import FOLDED
from regression.teaching.solvers import Textbook, digits_by_method, leftover_of, really_run, textbook
from regression.words import number

SMALL = 2  # the most columns whose matrices fit across a phone


def tab(desk: Desk) -> None:
    """Show the coefficients and, once unfolded, how the exact ones are found."""
    coefficients(desk)
    if desk.view.tab == FOLDED:
        button("Show how the exact solution is found", "unfold", lambda: desk.change_view(tab="exact"))
        return
    fit = desk.fit
    if desk.run.settings.ridge:
        st.caption("This is least squares without the ridge, which would add to the slopes' diagonal of XᵀX.")
    book = desk.remember("textbook", None, lambda: textbook(fit))
    st.markdown(desk.remember("equations", None, lambda: written_out(fit, book)))
    if len(fit.names) > SMALL:
        fold("XᵀX and Xᵀy in numbers", lambda: products(fit, book))
    fold('Why "normal"?', lambda: right_angle(desk.run, book))
    fold("Four ways to the answer, and the digits that each gets right", lambda: four_ways(desk.run, book))


def matrix(values: Array, more: bool = False) -> str:
    rows = [" & ".join(tex(value, 8) for value in row) for row in values.reshape(len(values), -1)]
    if more:
        rows.append(r"\vdots")
    return r"\begin{bmatrix}" + r" \\ ".join(rows) + r"\end{bmatrix}"


def written_out(fit: Fit, book: Textbook) -> str:
    """The normal equations and their solution as Markdown, in numbers if the model is small."""
    lines = [
        "**At the bottom of the valley the gradient is zero, which gives the normal equations**",
        math_block(r"X^\top X\,\beta = X^\top y"),
    ]
    answer, power = r"\beta = (X^\top X)^{-1} X^\top y", book.log10_determinant
    if len(fit.names) <= SMALL:
        X = matrix(fit.design.matrix(slice(4)), more=fit.n > 4)
        y = matrix(fit.design.y[:4], more=fit.n > 4)
        lines.append(math_block(rf"X = {X} \quad \allowbreak y = {y}"))
        lines.append(math_block(rf"{matrix(book.gram)} \allowbreak \beta = {matrix(book.moments)}"))
        answer += f" = {matrix(fit.beta)}"
    if fit.aliased:
        lines.append("The determinant of XᵀX is zero, or too near it. Aliased columns are left out.")
    else:
        determinant = tex(10**power, 9) if abs(power) < 300 else f"10^{{{power:.1f}}}"
        lines += [math_block(rf"\det X^\top X = {determinant}"), math_block(answer)]
    return "\n\n".join(lines)


def products(fit: Fit, book: Textbook) -> None:
    columns = {f"XᵀX, column {j}": column for j, column in enumerate(book.gram)}
    show.table({"Term": fit.names, "Xᵀy": book.moments} | columns, "The normal equations.", 8, scroll=True)


def right_angle(run: Run, book: Textbook) -> None:
    """Show that the residuals are perpendicular to every column, in a picture and in numbers."""
    left, right = st.columns(2)
    with left:
        note = (
            "All possible predictions form a plane. The one nearest y, called ŷ, is straight below it, "
            "so the residual r = ŷ − y is normal (perpendicular) to the plane."
        )
        show.chart(projection_plot(run), 280, note=note)
    with right:
        columns = {
            "Column of X": run.fit.names,
            "Xᵀy": book.moments,
            "Xᵀr, exact": [number(value, 2) for value in book.leftover],
            "Xᵀr, descent": leftover_of(really_run(run)),
        }
        show.table(columns, "Each column's product with the residuals.", digits=4)
        st.caption("The right angle in numbers: for least squares, Xᵀr is zero but for rounding.")


def four_ways(run: Run, book: Textbook) -> None:
    """Show how many digits of the answer each solver gets right."""
    digits = digits_by_method(book, really_run(run))
    cells = {
        "Method": list(digits),
        "Correct digits, of 15": [f"{count:.1f}" for count, _ in digits.values()],
    }
    j = np.flatnonzero(run.fit.kept)[0]
    cells[f"Coefficient of {run.fit.terms[j]}"] = [number(beta[j], 15) for _, beta in digits.values()]
    show.table(cells, "Correct digits in the worst coefficient, for each method.")
    st.caption(
        "Forming XᵀX squares the condition number of X, which can double the digits lost; QR never forms it. "
        "Digits are counted in the worst coefficient, against QR refined in extended precision."
    )


def coefficients(desk: Desk) -> None:
    """Show descent's coefficients beside the exact ones, and how far off each is."""
    run, fit = desk.run, desk.fit
    columns: dict[str, Iterable[Any]] = {
        "Term": fit.names,
        f"Descent, step {run.steps:,}": run.beta,
    }
    exact = "Least squares" if run.settings.ridge else "Exact"
    columns[exact] = [value if kept else "aliased" for value, kept in zip(fit.beta, fit.kept, strict=True)]
    if run.settings.ridge:
        columns["Ridge answer"] = run.answer()
    elif fit.aliased:
        columns["Descent is heading for"] = run.answer()
    columns["Off by"] = [
        number(error, 2) if error > 1e-15 * abs(answer) else "0"
        for error, answer in zip(run.errors, run.answer(), strict=True)
    ]
    if run.settings.scaling != "none":
        columns["Descent, in scaled units"] = run.at(run.steps, scaled=True)
    show.table(columns, "Descent's coefficients beside the exact ones, in the data's units.", digits=7)
    if run.overflows:
        st.caption(f"The run ends at step {run.steps:,}, before its numbers overflow.")
