"""The stage: three charts of the run, its player and equation, and the runs pinned beside it."""

import html
import json
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from regression.arrays import Array
from regression.charts.animation import animation_data, is_narrow, moving_marks, plots, scenery
from regression.charts.curves import OVERFLOW, steps_shown
from regression.charts.plot import PIN_DASHES, PINS
from regression.charts.stage import Stage, answer_name, equation
from regression.page import show, sliders
from regression.page.desk import Desk
from regression.page.widgets import button, queue, refusal
from regression.runs.outcome import Outcome
from regression.runs.run import Run, run_descent
from regression.runs.settings import Settings
from regression.share.lessons import MOST_PINS
from regression.share.scenes import PARTS
from regression.teaching.compare import differences
from regression.words import number, plural


def staged(desk: Desk) -> Stage:
    """Gather what the stage draws, leaving out whatever the lesson hides."""
    lesson, line = desk.lesson, desk.lesson.line
    truth = (line.intercept, line.slope) if lesson.data == "generated" and desk.fit.response == "y" else None
    run, without = desk.run, PARTS - desk.parts
    pins = tuple((place, desk.pinned[pin]) for pin, place in desk.pin_places().items())
    if lesson.view.hidden_run:
        unmoved = replace(run.settings, iterations=0)
        run = desk.remember("step 0", unmoved, lambda: run_descent(desk.fit, unmoved))
        pins, without = (), without | {"player"}
    return Stage(
        run,
        desk.rows,
        pins,
        log=lesson.view.log and not lesson.view.hidden,
        hidden=lesson.view.hidden,
        truth=truth,
        without=frozenset(without),
        misses="misses" in desk.parts,
        course_cost=lesson.view.tab in ("steps", "check") or lesson.settings.cost != "half-mse",
        built=desk.remember("backdrops", None, dict),
    )


def board(desk: Desk) -> dict[str, DeltaGenerator]:
    """Lay out the stage and draw its player. Returns a place for each chart, and the row of the player."""
    desk.forget_backdrops()
    with st.container(horizontal=True, horizontal_alignment="center", gap="xsmall", key="board"):
        places = {chart: st.container(key=chart, gap=None) for chart in ("cost", "predictions", "valley")}
        places["transport"] = st.container(horizontal=True, vertical_alignment="center", key="transport")
    with places["transport"]:
        player(desk)
    show.error(refusal("hand"))
    return places


def draw(desk: Desk, places: dict[str, DeltaGenerator]) -> None:
    """Draw the run on the board: its charts, its frames for the player, its equation and the buttons."""
    stage = staged(desk)
    drawn = plots(stage)
    height = 280 - 20 * (len(stage.pins) // 2) if len(drawn) == 3 else 340  # the pins' key needs room
    for title, plot in drawn.items():
        with places[plot.channel]:
            show.chart(plot, height, title=title)
    with places["transport"]:
        frames = as_json(animation_data(stage) | moving_marks(drawn))
        show.component("frames", {"scenery": hash(scenery_json(desk)) % 2**31, "json": frames})
        equations(stage)
        start_button(desk)
        if stage.shows("rest"):
            pin_button(desk)


def live_stops(desk: Desk, stage: Stage) -> dict[str, Any]:
    """What each stop of the two sliders means, by its title, where the closed form can follow them."""
    run, settings = desk.run, desk.run.settings
    limit = run.conditioning.max_learning_rate
    if not limit or settings.heavy_ball is None or settings.has_stop_rules:
        return {}
    if not is_narrow(run) or not stage.shows("rate") or desk.view.hidden_run:
        return {}
    rates = {
        title: {"rate": rate, "diverges": rate > limit and stage.shows("verdict")}
        for rate, title in sliders.rate_stops(desk).items()
    }
    lengths = {
        title: {"iterations": steps, "axis": steps_shown(stage, steps).view("x")}
        for steps, title in sliders.iteration_stops(desk).items()
    }
    return {"rates": rates, "lengths": lengths}


def short_start(run: Run, beta: Array) -> list[float]:
    """A start at β, in as few digits as keep its cost. In a narrow valley that takes many."""
    theta = run.problem.coordinates.from_data(beta)
    for digits in range(5, 18):
        start = [float(f"{value:.{digits}g}") for value in theta]
        if np.isclose(run.problem.loss(np.array(start)), run.problem.loss(theta), rtol=1e-3, atol=0):
            break
    return start


def player(desk: Desk) -> None:
    """Draw the player, whose script also follows a held slider and a dragged start."""

    def start_at(beta: list[float]) -> None:
        if np.shape(beta) == (len(desk.fit.names),):
            desk.change(start=short_start(desk.run, np.array(beta, dtype=float)))

    def dropped() -> None:
        queue("hand", partial(start_at, st.session_state.stage["start"]))

    data = {"scenery": hash(scenery_json(desk)) % 2**31, "json": scenery_json(desk)}
    show.component("stage", data, ("closed_form", "marks", "hand"), on_start_change=dropped, width=230)


def scenery_json(desk: Desk) -> str:
    """What turns frames into marks. Its hash goes with the frames, since either may arrive first."""

    def build() -> str:
        stage = staged(desk)
        return as_json(scenery(stage) | live_stops(desk, stage))

    return desk.remember("scenery", None, build)


def as_json(data: dict[str, Any]) -> str:
    return json.dumps(data, default=np.ndarray.tolist, separators=(",", ":"))


def equations(stage: Stage) -> None:
    """The browser fills the empty cells while it moves the charts."""
    run = stage.run
    step, now = f"Step {run.steps:,}", equation(run, run.beta)
    if run.overflows:
        step, now = "Descent", OVERFLOW
    cells = (
        f'<i class="rest">{step}</i><i class="live step"></i>'
        if stage.shows("rate")
        else f"<i>{stage.name}</i>"
    )
    cells += f'<b class="rest">{html.escape(now)}</b><b class="live equation"></b>'
    if stage.shows("mse") and not stage.shows("curve"):
        cells += f'<i>MSE</i><b class="rest">{number(run.mse, 4)}</b><b class="live mse"></b>'
    if stage.shows("exact"):
        cells += f"<i>{answer_name(run)}</i><span>{html.escape(equation(run, run.answer()))}</span>"
    st.html(f'<div class="equations">{cells}</div>')


def start_button(desk: Desk) -> None:
    """The way back from a start that was moved."""
    first = desk.first_start
    if desk.lesson.settings.start != first:
        label = "Reset the start" if first else "Start from zero"
        button(label, "restart", partial(desk.change, start=first))


def pin_button(desk: Desk) -> None:
    pins, settings = desk.lesson.pins, desk.lesson.settings
    full = settings in pins or len(pins) == MOST_PINS
    add_pin = partial(desk.change_lesson, pins=(*pins, settings))
    button("Pin", "pin", add_pin, icon=":material/keep:", disabled=full)


def pinned(desk: Desk) -> None:
    """The key to the pinned runs. A click on one takes it off."""
    if not desk.pinned:
        return
    with st.container(horizontal=True, gap="xsmall", key="pins"):
        for pin, place in desk.pin_places().items():
            others = tuple(other for other in desk.pinned if other != pin)
            unpin = partial(desk.change_lesson, pins=others)
            text = f'**:color[{PIN_DASHES[place]}]{{foreground="{PINS[place]}"}}** {about_pin(desk, pin)}'
            look = {"icon": ":material/close:", "icon_position": "right", "type": "tertiary"}
            button(text, f"unpin {place}", unpin, **look)


def about_pin(desk: Desk, pin: Settings) -> str:
    run = desk.pinned[pin]
    text = differences(run.settings, desk.run.settings)
    if run.settings.iterations < pin.iterations:
        text += " (cut short to save time)"
    return text if desk.view.hidden else f"{text}: **{result(run)}**"


def result(run: Run) -> str:
    """Every pin is measured by the steps that it needs to converge."""
    if run.steps_needed is not None:
        return f"needs {plural(run.steps_needed, 'step')}"
    return "diverges" if run.outcome is Outcome.DIVERGING else "has not converged"


def caption(desk: Desk) -> None:
    """What the pictures leave unsaid."""
    stage = staged(desk)
    run, rows, sentences = stage.run, stage.rows, []
    if is_narrow(run):
        what = "the line's end, or in the valley," if stage.is_straight else "in the valley"
        sentences.append(f"Drag {what} to start from there.")
    if rows.curve and run.steps:
        sentences.append("Thin lines are earlier steps.")
    if stage.truth and rows.curve and not desk.view.hidden:
        sentences.append("The dashed gray line generated the data.")
    if len(run.fit.names) > 2:
        sentences.append(
            "The valley is one slice through the cost, and the path is its shadow on that slice."
        )
    if len(run.fit.names) > 1:
        sentences.append("A gray ring joins points of equal cost.")
    if run.best_step is not None and not desk.view.hidden:
        now, least = run.test_mse_at([run.steps, run.best_step])
        sentences.append(
            f"The held-out MSE is {number(now, 4)}, and least at step {run.best_step:,}: {number(least, 4)}."
        )
    if run.steps > 101:
        sentences.append("After step 100, some steps are skipped.")
    st.caption(" ".join([*sentences, rows.note]))
