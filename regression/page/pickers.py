"""The formula, typed or picked from the columns. Both show the same model."""

from typing import Any

import streamlit as st

from regression.formula.opening import formula_for
from regression.formula.syntax import quote
from regression.formula.terms import columns_in
from regression.formula.values import is_category, is_doubtful
from regression.page.desk import Desk
from regression.page.own import Own
from regression.page.widgets import control

HELP = "As in R: `y ~ x`, `y ~ .`, `log(y) ~ a * b`, `y ~ poly(x, 2) + factor(g) - 1`, `y ~ I(x^2)`."


def formula_box(desk: Desk) -> None:
    control(st.text_input, "Formula", desk.lesson.formula, desk.set_formula, help=HELP)
    picking = st.expander("Pick columns", key="picking", on_change="rerun")
    if picking.open:
        with picking:
            if not desk.shown_own:  # for own data, it stands at the top of the page
                response(desk)
            predictors(desk)


def build_formula(desk: Desk, response: str, terms: list[str]) -> str:
    right = " + ".join(terms) or "1"
    if terms and not desk.fit.intercept:
        right += " - 1"
    return f"{response} ~ {right}"


def factor_terms(own: Own | None) -> dict[str, str]:
    """The columns of numbers that are kept as text, each as the piece of formula that makes it a category."""
    if not own:
        return {}
    kept = (name for name in own.upload.options.get("text", ()) if name in own.table)
    return {quote(name): f"factor({quote(name)})" for name in kept if is_doubtful(own.table[name])}


def with_categories(desk: Desk, own: Own) -> str:
    """The formula on show, with factor() around any predictor that this reading keeps as text."""
    pieces, model = factor_terms(own), desk.fit.design.model
    if not pieces.keys() & model.used.keys():
        return desk.lesson.formula
    terms = [":".join(pieces.get(name, name) for name in term) for term in model.terms]
    return build_formula(desk, desk.fit.response, terms)


def response(desk: Desk, **options: Any) -> None:
    """Draw the menu of what to predict. A choice rewrites the formula, and keeps the other predictors."""
    model, current = desk.fit.design.model, desk.fit.response

    def change(piece: str) -> None:
        column = numeric[piece]
        others = [term for term in model.terms if column not in columns_in(model.used[name] for name in term)]
        untouched = current in numeric and desk.lesson.formula == formula_for(desk.table, numeric[current])
        if untouched or not others:
            desk.set_formula(formula_for(desk.table, column))
        else:
            desk.set_formula(build_formula(desk, piece, [":".join(term) for term in others]))

    def numeric_columns() -> dict[str, str]:
        return {quote(str(name)): str(name) for name, column in desk.table.items() if not is_category(column)}

    numeric = desk.remember("numeric", None, numeric_columns)
    titles = {piece: f"Predict {name}" for piece, name in ({current: current} | numeric).items()}
    control(st.selectbox, "Response", current, change, titles, **options)


def predictors(desk: Desk) -> None:
    current, terms = desk.fit.response, [":".join(term) for term in desk.fit.design.model.terms]
    pieces = desk.remember("categories", None, lambda: factor_terms(desk.shown_own))
    names = {pieces.get(quote(name), quote(name)): name for name in desk.table.columns}
    titles = {piece: names.get(piece, piece) for piece in (*names, *terms) if piece != current}

    def change(picked: list[str]) -> None:
        desk.set_formula(build_formula(desk, current, picked))

    control(st.multiselect, "Predictors", terms, change, titles)
