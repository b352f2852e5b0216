"""The controls: the data and its model, the three sliders, and the rest."""

import math
import re
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from regression.compare import edge
from regression.errors import InputError
from regression.examples import EXAMPLES, LINE_RANGES
from regression.lessons import OWN, first_lesson
from regression.links import numeric
from regression.page import limits, pickers, show
from regression.page.desk import Desk
from regression.page.widgets import bound, setting, uploader
from regression.pasted import read_numbers
from regression.settings import RANGES
from regression.words import apart, number

SCALINGS = {
    "none": "None",
    "minmax": "Min-max",
    "center": "Center",
    "standardize": "Standardize",
    "whiten": "Whiten",
}
METHODS = {"batch": "Gradient descent", "momentum": "Momentum", "adam": "Adam", "minibatch": "Mini-batch"}
COSTS = {"half-mse": "Half MSE: gradient Xᵀr/n", "mse": "MSE: gradient 2Xᵀr/n", "sse": "SSE: gradient 2Xᵀr"}
LINE = {
    "slope": "Slope",
    "intercept": "Intercept",
    "noise": "Noise (sd)",
    "size": "Rows",
    "offset": "x starts at",
    "span": "x spans",
}
HALF = 108  # pixels: two boxes fit across the sidebar
ROUND = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)  # each decade's stops on a logarithmic slider


def side_by_side() -> DeltaGenerator:
    return st.container(horizontal=True, gap="xsmall")


def data(desk: Desk) -> None:
    lesson = desk.lesson
    titles = {name: example.title for name, example in EXAMPLES.items()} | (
        {OWN: "Your own data"} if desk.own else {}
    )

    def choose(name: str) -> None:
        desk.open_example(desk.own_lesson if name == OWN and desk.own_lesson else first_lesson(name))

    credit = EXAMPLES[lesson.data].credit if lesson.data in EXAMPLES else None
    st.selectbox(
        "Data",
        list(titles),
        format_func=titles.__getitem__,
        help=credit,
        **bound(desk, "data", lesson.data, choose, titles),
    )
    uploader(desk, "file", "Upload CSV, text or xlsx", label_visibility="collapsed")
    with st.container(gap="xsmall"):
        show.error(desk.errors.get("data"))
        if lesson.data == "generated":
            generated_line(desk)
        pickers.formula(desk)


def generated_line(desk: Desk) -> None:
    def change(name: str, value: Any) -> None:
        desk.view(line=replace(desk.lesson.line, **{name: value}))

    boxes = side_by_side()
    for name, value in asdict(desk.lesson.line).items():
        kind, least, greatest = LINE_RANGES[name]
        tie = bound(desk, name, value, partial(change, name))
        boxes.number_input(
            LINE[name],
            kind(least),
            kind(greatest),
            step=kind(1),
            format="%d" if kind is int else "%.12g",
            width=HALF,
            **tie,
        )
        show.error(desk.errors.get(name))


def round_numbers(low: float, high: float) -> list[float]:
    decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    return [
        value for decade in decades for stop in ROUND if low <= (value := float(f"{stop}e{decade}")) <= high
    ]


def rate_stops(desk: Desk) -> dict[float, str]:
    """The slider's stops and their labels: four decades below the limit, and the cliff beyond it."""
    rate, spectrum = desk.run.learning_rate, desk.run.conditioning
    middle = edge(desk.fit, desk.lesson.settings)
    beyond = 4 if spectrum.max_learning_rate else 40
    stops = {value: number(value) for value in round_numbers(middle / 1e4, middle * beyond)}
    if spectrum.max_learning_rate and spectrum.best_learning_rate:
        stops[spectrum.best_learning_rate] = f"{number(spectrum.best_learning_rate, 4)} (best)"
        stops[spectrum.max_learning_rate] = f"{number(spectrum.max_learning_rate, 4)} (limit)"
    if rate not in stops:
        stops[rate] = number(rate, 6) if number(rate, 6) not in stops.values() else repr(rate)
    return dict(sorted(stops.items()))


def sliders(desk: Desk) -> None:
    settings, rate, limit = (
        desk.lesson.settings,
        desk.run.learning_rate,
        desk.run.conditioning.max_learning_rate,
    )
    stops = rate_stops(desk)
    tie = bound(desk, "learning_rate", rate, lambda value: desk.change(learning_rate=value), stops)
    with st.container(gap=None):
        st.select_slider(
            "Learning rate", list(stops), format_func=lambda value: stops.get(value, repr(value)), **tie
        )
        st.caption(
            f"{apart(rate / limit, 1)} × the limit of {number(limit)}"
            if limit
            else "This method has no exact limit."
        )

    most = limits.most_iterations(desk.fit, settings)
    steps = sorted({*map(int, round_numbers(1, most)), most, settings.iterations})
    tie = bound(desk, "iterations", settings.iterations, lambda value: desk.change(iterations=value), steps)
    st.select_slider("Iterations", steps, format_func="{:,}".format, **tie)

    st.select_slider("Scaling", list(SCALINGS), format_func=SCALINGS.__getitem__, **setting(desk, "scaling"))

    with side_by_side():
        typed(desk, "Exact rate", "learning_rate", width=HALF)
        typed(desk, "Exact steps", "iterations", width=HALF)
    with st.container(gap="xsmall"):
        for key in ("typed learning_rate", "typed iterations", "learning_rate", "scaling", "method"):
            show.error(desk.errors.get(key))
        method(desk)


def typed(desk: Desk, label: str, name: str, **options: Any) -> None:
    """A box for a number of any size, such as 1e-7. Emptying an optional one turns it off."""

    def change(text: str) -> None:
        text = text.strip()
        thousands = re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", text)  # 1,500, as opposed to 0,01
        desk.change(**{name: numeric(text.replace(",", "" if thousands else ".")) if text else None})

    value = getattr(desk.lesson.settings, name)
    st.text_input(
        label,
        max_chars=40,
        **options,
        **bound(desk, f"typed {name}", "" if value is None else f"{value:.12g}", change),
    )


def method(desk: Desk) -> None:
    def change(name: str) -> None:  # a noise floor only shows on the log view
        desk.open(replace(desk.lesson, log=desk.lesson.log or name == "minibatch").with_settings(method=name))

    chosen = desk.lesson.settings.method
    st.selectbox(
        "Method", list(METHODS), format_func=METHODS.__getitem__, **bound(desk, "method", chosen, change)
    )
    if chosen != "batch":
        st.caption(
            f"Runs step by step, up to {limits.most_iterations(desk.fit, desk.lesson.settings):,} steps."
        )
    if chosen == "momentum":
        st.number_input(
            "Momentum μ", 0.0, RANGES["momentum"][2], step=0.05, format="%.6g", **setting(desk, "momentum")
        )
    if chosen == "minibatch":
        with side_by_side():
            about = "1 is row-by-row descent."
            st.number_input(
                "Batch size", 1, limits.MAX_BATCH, help=about, width=HALF, **setting(desk, "batch_size")
            )
            st.number_input("Seed", 0, int(RANGES["seed"][2]), width=HALF, **setting(desk, "seed"))


def more_settings(desk: Desk) -> None:
    settings = desk.lesson.settings

    def set_start(text: str) -> None:
        start = read_numbers(text).values.tolist() if text.strip() else None
        if start and len(start) != len(desk.fit.terms):
            raise InputError(
                f"The start needs {len(desk.fit.terms)} numbers, one for each term, not {len(start)}."
            )
        desk.change(start=start)

    with st.expander("More settings"):
        st.selectbox("Cost", list(COSTS), format_func=COSTS.__getitem__, **setting(desk, "cost"))
        start = ", ".join(f"{value:.12g}" for value in settings.start or ())
        about = "Intercept first, in the units that descent runs in."
        st.text_input("Start", placeholder="zeros", help=about, **bound(desk, "start", start, set_start))
        conventions = {1: "n − 1, as in R", 0: "n, as in NumPy and scikit-learn"}
        st.selectbox(
            "Standard deviation divides by",
            [1, 0],
            format_func=conventions.__getitem__,
            **setting(desk, "ddof"),
        )
        tests = ["Relative: a share of each coefficient", "Absolute: a distance"]
        absolute = settings.distance is not None
        tie = bound(
            desk,
            "test",
            tests[absolute],
            lambda test: desk.change(distance=0.001 if test == tests[1] else None),
        )
        st.selectbox("Test for convergence", tests, **tie)
        typed(desk, "Tolerance", "distance" if absolute else "tolerance")
        typed(desk, "Stop when the cost changes by less than", "stop_cost_change", placeholder="never")
        typed(desk, "Stop when the gradient's norm is under", "stop_gradient_norm", placeholder="never")
        for key in (
            "start",
            "typed distance",
            "typed tolerance",
            "typed stop_cost_change",
            "typed stop_gradient_norm",
        ):
            show.error(desk.errors.get(key))
