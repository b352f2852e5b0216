"""Descent Lab: the page, in reading order."""

import streamlit as st

from regression.page import overview, request, share, show, sidebar, sliders, stage, tour, visit
from regression.page.tabs import bar

st.set_page_config("Descent Lab", "📉", layout="wide", initial_sidebar_state=270)
show.style()

desk = visit.current_desk()  # this visitor's data, settings and run, with their latest change applied

if desk.request or desk.is_unsettled:
    if desk.request:
        request.page(desk)
    else:
        request.unsettled(desk)
    visit.keep_work()
    st.stop()

with st.container(gap="xxsmall", key="top"):
    with st.container(horizontal=True, vertical_alignment="center", key="heading"):
        st.title("Descent Lab", anchor=False, width="content")
        overview.source(desk)
        tour.menu(desk)
        share.menu(desk)
    tour.lesson(desk)
    overview.introduction(desk)


@st.fragment
def results() -> None:
    """The part of the page that a slider changes. Most moves of a slider rerun only this."""
    visit.follow_sliders()
    sliders.draw(desk)
    overview.outcome(desk)
    stage.draw(desk)
    if "readouts" in desk.parts:
        overview.readouts(desk)
    if "rest" in desk.parts:
        stage.pinned(desk)
        stage.caption(desk)
        bar.tabs(desk)
    visit.keep_work()


with st.container(key="results"):
    results()

if "rest" in desk.parts:
    with st.sidebar:
        sidebar.data(desk)
        sidebar.method(desk)
        sidebar.overfitting_controls(desk)
        sidebar.view_controls(desk)
        sidebar.more_settings(desk)

show.component("page", {"scroll": bar.opens_on_a_tab(desk)})
