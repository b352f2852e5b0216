"""The sidebar: the data and its model, the method, and the rest of the settings."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from regression.errors import InputError, checked_number
from regression.page import pickers, reading, show
from regression.page.desk import Desk
from regression.page.typed import decimal_mark, format_number, number_box, read_point
from regression.page.widgets import button, control, refusal
from regression.runs.allowance import most_iterations
from regression.runs.methods import METHODS
from regression.runs.settings import MAX_ITERATIONS, RANGES
from regression.runs.verdict import overfitting
from regression.share.lessons import OWN, first_lesson
from regression.tables.examples import EXAMPLES
from regression.theory.cost import COSTS
from regression.words import plural

DIVISORS = {1: "n − 1, as in R", 0: "n, as in NumPy and scikit-learn"}
TESTS = {"tolerance": "Relative: a share of each coefficient", "distance": "Absolute: a distance"}
LINE = {
    "slope": "Slope",
    "intercept": "Intercept",
    "noise": "Noise (sd)",
    "size": "Rows",
    "offset": "x starts at",
    "span": "x spans",
}
ABOUT_SEED = "The same seed picks the same random rows again."
HALF = 100  # pixels: two boxes fit across the sidebar


def side_by_side() -> DeltaGenerator:
    return st.container(horizontal=True, gap="xsmall")


def fold(title: str, in_use: bool) -> DeltaGenerator:
    """An expander that opens when its controls come into use. Only the visitor closes it."""
    state = st.session_state
    if in_use and not (title in state and state.get(f"{title} in use")):
        state[title] = True
    state[f"{title} in use"] = in_use
    return st.expander(title, key=title, on_change="rerun")


def setting(
    desk: Desk,
    widget: Callable[..., Any],
    label: str,
    name: str,
    choices: Mapping[Any, str] | None = None,
    **options: Any,
) -> None:
    """A control for one of the run's settings."""
    value = getattr(desk.lesson.settings, name)
    control(widget, label, value, lambda value: desk.change(**{name: value}), choices, **options)


def data(desk: Desk) -> None:
    """The choice of an example or an upload, and the formula."""

    def choose(name: str) -> None:
        if name == OWN and desk.own_lesson:
            desk.open(desk.own_lesson.after(desk.lesson))
        else:
            desk.open(first_lesson(name).with_method_of(desk.lesson))

    name, titles = desk.lesson.data, {name: example.title for name, example in EXAMPLES.items()}
    if desk.own:
        titles[OWN] = "Your own data"
    credit = None if name == OWN or desk.view.hidden else EXAMPLES[name].credit  # it may state the line
    control(st.selectbox, "Data", name, choose, titles, help=credit)
    reading.uploader(desk, "file", "Upload CSV, text or xlsx", label_visibility="collapsed")
    with st.container(gap="xsmall"):
        if name == "generated" and not desk.view.hidden:
            generated_line(desk)
        pickers.formula_box(desk)


def generated_line(desk: Desk) -> None:
    def change(name: str, value: Any) -> None:
        desk.change_lesson(line=replace(desk.lesson.line, **{name: value}))

    with side_by_side():
        for name, value in asdict(desk.lesson.line).items():
            number_box(desk, LINE[name], value, partial(change, name), name == "size", width=HALF)


def typed(desk: Desk, label: str, name: str, **options: Any) -> None:
    """A box for a setting that is a number of any size, such as 1e-7."""
    value, whole = getattr(desk.lesson.settings, name), RANGES[name][0] is int
    number_box(desk, label, value, lambda value: desk.change(**{name: value}), whole, **options)


def method(desk: Desk) -> None:
    """The choice of a method, and the settings that only it has."""

    def change(name: str) -> None:
        lesson, n = desk.lesson.with_settings(method=name), desk.fit.n
        if METHODS[name].in_batches:  # its noise only shows with less than all the rows, and on the log view
            size = lesson.settings.batch_size
            lesson = lesson.with_settings(batch_size=size if size < n else max(1, n // 4))
            lesson = lesson.with_view(log=lesson.view.log or not lesson.holdout)  # it has no held-out curve
        desk.open(replace(lesson, automatic=False))

    settings, titles = desk.lesson.settings, {name: each.title for name, each in METHODS.items()}
    control(st.selectbox, "Method", settings.method, change, titles)
    if not settings.algorithm.closed_form:
        st.caption(f"Runs step by step, up to {most_iterations(desk.fit, settings):,} steps.")
    if "momentum" in settings.algorithm.options:
        typed(desk, "Momentum μ", "momentum")
    if settings.algorithm.in_batches:
        batch_controls(desk)


def view_controls(desk: Desk) -> None:
    if desk.view.hidden:
        return
    log = desk.view.log
    with fold("Log view and pins", log):
        about = "A flat curve can hide a long crawl. A log scale shows how far the MSE is above its least."
        control(st.toggle, "Log view of the excess", log, lambda log: desk.change_view(log=log), help=about)
        button("Pin every method", "pin every", desk.pin_every_method)
        show.error(refusal("pin every"))


def batch_controls(desk: Desk) -> None:
    """The settings of a method that takes the rows in batches."""
    settings = desk.lesson.settings
    per_epoch = settings.steps_per_epoch(desk.fit.n)

    def set_epochs(epochs: float) -> None:
        checked_number("The number of epochs", epochs, float, 0, MAX_ITERATIONS)
        desk.change(iterations=round(epochs * per_epoch))

    with side_by_side():
        typed(desk, "Batch size", "batch_size", help="1 is row by row.", width=HALF)
        about = f"Passes over the rows. Each is {plural(per_epoch, 'iteration')}."
        epochs = round(settings.iterations / per_epoch, 4)
        number_box(desk, "Epochs", epochs, set_epochs, help=about, width=HALF)
        typed(desk, "Decay", "decay", help="After k steps, the rate is divided by 1 + decay × k.", width=HALF)
        typed(desk, "Seed", "seed", help=ABOUT_SEED, width=HALF)
    setting(desk, st.toggle, "Shuffle each epoch", "shuffle")


def overfitting_controls(desk: Desk) -> None:
    """The share of rows that is held out, and the ridge."""

    def hold_out(percent: float) -> None:
        desk.change_lesson(holdout=round(checked_number("Hold out %", percent, float, 0, 90) / 100, 6))

    lesson, percent = desk.lesson, round(100.0 * desk.lesson.holdout, 4)
    with fold("Overfitting", bool(lesson.holdout or lesson.settings.ridge)):
        about = "A share of the rows, picked at random, that is kept out of the fit to test it on."
        number_box(desk, "Hold out %", percent, hold_out, help=about)
        if lesson.holdout and not lesson.settings.algorithm.in_batches:  # batches have the box already
            typed(desk, "Seed", "seed", help=ABOUT_SEED)
        about = (
            "A penalty on large slopes. This number times the sum of the squared slopes, "
            "in the units that descent runs in, is added to the sum of the squared misses."
        )
        typed(desk, "Ridge", "ridge", help=about)
        if not (lesson.view.hidden or overfitting(desk.run)) and (offer := desk.better_ridge):
            button(offer.label, "ridge", partial(desk.adopt, offer), help="It lowers the held-out MSE.")


def more_settings(desk: Desk) -> None:
    """The cost, the start, the test for convergence and the stopping rules, drawn only when opened."""
    settings, terms, mark = desk.lesson.settings, len(desk.fit.terms), decimal_mark(desk)

    def set_start(text: str) -> None:
        start = read_point(text, mark)
        if start and len(start) != terms:
            raise InputError(
                f"The start needs {plural(terms, 'number')}, one for each term, not {len(start)}."
            )
        desk.change(start=start)

    def set_test(test: str) -> None:
        desk.change(distance=0.001 if test == "distance" else None)

    more = st.expander("More settings", key="more", on_change="rerun")
    if not more.open:
        return
    with more:
        costs = {name: f"{each.title}: {each.gradient}" for name, each in COSTS.items()}
        setting(desk, st.selectbox, "Cost", "cost", costs, help="Each with its gradient, where r = ŷ − y.")
        separator = "; " if mark == "," else ", "
        start = separator.join(format_number(value, mark) for value in settings.start or ())
        about = "Any intercept first, in the units that descent runs in."
        control(st.text_input, "Start", start, set_start, placeholder="zeros", help=about)
        setting(desk, st.selectbox, "Standard deviation divides by", "ddof", DIVISORS)
        test = "tolerance" if settings.distance is None else "distance"
        control(st.selectbox, "Test for convergence", test, set_test, TESTS)
        typed(desk, "Tolerance", test)
        typed(desk, "Stop when the cost changes by less than", "stop_cost_change", placeholder="never")
        typed(desk, "Stop when the gradient's norm is under", "stop_gradient_norm", placeholder="never")
