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

with st.container(gap="xxsmall"):
    with st.container(horizontal=True, vertical_alignment="center", key="heading"):
        st.title("Descent Lab", anchor=False, width="content")
        overview.source(desk)
        tour.menu(desk)
        share.menu(desk)
    tour.lesson(desk)
    overview.introduction(desk)
    slider_row = st.container(horizontal=True, vertical_alignment="center", key="sliders")
    verdict = st.container(gap="xsmall", key="verdict")
    board = stage.board(desk)
    readout_row = overview.readouts(desk)
    notes = st.container(gap="xxsmall")
with st.container():
    open_tab = bar.tabs(desk)


@st.fragment
def results() -> None:
    """Fill in what depends on the learning rate and the iterations. Their sliders mostly rerun only this."""
    visit.follow_sliders()
    with slider_row:
        sliders.rate_and_iterations(desk)
    with verdict:
        sliders.refusals()
        overview.outcome(desk)
    stage.draw(desk, board)
    with readout_row:
        overview.steps_needed(desk)
    if "rest" in desk.parts:
        with notes:
            stage.pinned(desk)
            stage.caption(desk)
        with open_tab:
            bar.contents(desk)
    visit.keep_work()


results()
if "scaling" in desk.parts:
    with slider_row:
        sliders.scaling(desk)

if "rest" in desk.parts:
    with st.sidebar:
        sidebar.data(desk)
        sidebar.method(desk)
        sidebar.overfitting_controls(desk)
        sidebar.view_controls(desk)
        sidebar.more_settings(desk)

show.component("page", {"scroll": bar.opens_on_a_tab(desk)})
