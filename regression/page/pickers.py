"""The formula, typed or picked from the columns. Both show the same model."""

import streamlit as st

from regression.formula.syntax import quote
from regression.formula.values import is_category
from regression.lessons import OWN
from regression.page import show
from regression.page.desk import Desk
from regression.page.widgets import bound

HELP = "As in R: `y ~ x`, `y ~ .`, `log(y) ~ a * b`, `y ~ poly(x, 2) + factor(g) - 1`, `y ~ I(x^2)`."


def formula(desk: Desk) -> None:
    st.text_input("Formula", help=HELP, **bound(desk, "formula", desk.lesson.formula, desk.set_formula))
    show.error(desk.errors.get("formula"))
    model = desk.fit.design.model
    response, terms = str(model.response), [":".join(term) for term in model.terms]
    # Each choice is a piece of formula. Columns show under their own names, and other terms as typed.
    names, numeric = desk.remember("columns", None, lambda: columns(desk))

    def rebuild(response: str, terms: list[str]) -> None:
        right = " + ".join(term for term in terms if term != response) or "1"
        desk.set_formula(f"{response} ~ {right}{'' if model.intercept or right == '1' else ' - 1'}")

    def shown(piece: str) -> str:
        return names.get(piece, piece)

    with st.expander("Pick columns", expanded=desk.lesson.data == OWN):
        options = list(dict.fromkeys([*numeric, response]))
        tie = bound(desk, "response", response, lambda choice: rebuild(choice, terms), options)
        st.selectbox("Response", options, format_func=shown, **tie)
        options = list(dict.fromkeys([*(piece for piece in names if piece != response), *terms]))
        tie = bound(desk, "predictors", terms, lambda choices: rebuild(response, choices), options)
        st.multiselect("Predictors", options, format_func=shown, **tie)
        show.error(desk.errors.get("response") or desk.errors.get("predictors"))


def columns(desk: Desk) -> tuple[dict[str, str], list[str]]:
    names = {quote(name): name for name in desk.table.columns}
    return names, [piece for piece, name in names.items() if not is_category(desk.table[name])]
