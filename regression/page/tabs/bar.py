"""The row of tabs. Only the open one is computed."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from regression.page import request
from regression.page.desk import Desk
from regression.page.tabs import check, data, exact, rate, steps, summary
from regression.page.widgets import tie
from regression.share.lessons import FOLDED, TABS

CONTENTS = {
    "steps": steps.tab,
    "rate": rate.tab,
    "exact": exact.tab,
    "summary": summary.tab,
    "check": check.tab,
    "data": data.tab,
}
NAMES = {title: name for name, title in TABS.items()}


def opens_on_a_tab(desk: Desk) -> bool:
    """Whether the link asks to scroll to its tab. A question at the top must stay in sight."""
    tab = st.query_params.get("tab")  # a full version 1 link names a tab even when nobody chose one
    is_chosen = tab == desk.view.tab and (tab != FOLDED or "v" not in st.query_params)
    return is_chosen and not (desk.view.ask or desk.view.hidden)


def open_name(desk: Desk) -> str:
    return desk.view.tab if desk.view.tab in TABS else "exact"


def tabs(desk: Desk) -> DeltaGenerator:
    """Draw the row of tabs, and return the open one."""
    if "rest" not in desk.parts:
        return st.container()
    if desk.view.hidden:  # every other tab gives the answer away
        return st.tabs([TABS["data"]])[0]
    title, titles = TABS[open_name(desk)], list(NAMES)
    key = tie("tab", title, lambda title: desk.change_view(tab=NAMES[title])).key
    return st.tabs(titles, default=title, key=key, on_change="rerun")[titles.index(title)]


def contents(desk: Desk) -> None:
    if desk.view.hidden:
        data.tab(desk)
        return
    if desk.view.tab == "data":  # after a paste, the top of the page is out of sight
        request.way_back(desk, "bring back here")
    CONTENTS[open_name(desk)](desk)
