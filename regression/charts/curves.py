"""The MSE against the step. The axes depend on the rate only when the run diverges."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from regression.arrays import Array
from regression.charts.plot import EXACT, HELD_OUT, Axis, Plot, curve, dots, label, line, span
from regression.charts.stage import Stage, built_once, frames
from regression.runs.run import Run
from regression.words import number

WARNING = "Diverging ↑"
OVERFLOW = "The numbers overflow"
MOST_DECADES = 30  # of growth. A run that grows further leaves by the top
HEADROOM = 1.3  # above a diverging run, for the labels


@lru_cache(maxsize=500)
def step_axis(last: int, log: bool) -> Axis:
    if log:
        step_zero = 0.5  # where it is drawn
        return span("Iteration (log scale)", [step_zero, max(last, 1)], log=True, pad=0.02)
    return span("Iteration", [0, max(last, 1)], pad=0.03, whole=True)


def steps_shown(stage: Stage, last: int) -> Axis:
    """A linear axis would press a long run's first steps against its edge. Pins need one kind throughout."""
    return step_axis(max([last, *(pin.steps for _, pin in stage.pins)]), last > 100 or bool(stage.pins))


def heights(stage: Stage, run: Run, steps: np.ndarray) -> Array:
    return run.excess(steps) if stage.log else run.mse_at(steps)


def cost_text(stage: Stage) -> str:
    run = stage.run
    if not gives_cost(stage):
        return f"MSE {number(run.mse, 4)}"
    return f"MSE {number(run.mse, 4)}, J {number(run.problem.cost(run.loss_at([run.steps]))[0], 4)}"


def gives_cost(stage: Stage) -> bool:
    """Whether the visitor has met the course's cost J, and it is another number than the MSE."""
    settings = stage.run.settings
    return stage.course_cost and (settings.cost != "mse" or settings.ridge > 0)


@built_once
def height_axis(stage: Stage) -> Axis:
    """The axis for a run that does not diverge. Pins need a log scale, to share it with one that does."""
    run = stage.run
    top = heights(stage, run, np.array([0]))[0] or 1.0
    if stage.log:
        depth = 1e-12 if run.conditioning.theory else 1e-8  # noise and hovering stop well above
        title = "Loss above the least" if run.settings.ridge else "MSE above the least possible"
        return span(title, [top * depth, top * 1e3], log=True, pad=0.02)
    if not (run.fit.test or stage.pins):
        return span("MSE", [0, 1.4 * top], pad=0.04)
    return log_axis(stage)


@built_once
def log_axis(stage: Stage) -> Axis:
    """From the start's MSE down to the answer's. Curves part far below the start."""
    run = stage.run
    ends = np.array([run.at(0, scaled=True), run.answer(scaled=True)])
    seen = [*run.problem.mse(ends), *(run.problem.test_mse(ends) if run.fit.test else [])]
    top = seen[0] or 1.0
    low, high = np.clip([min(seen), max(seen)], top * 1e-4, top * 1e3)
    return span("MSE (log scale)", [low / 2, high * 4], log=True, pad=0.04)


def growth_axis(stage: Stage, highest: float = 0.0) -> Axis:
    """A log axis, raised to hold a diverging run. page/live/marks.js raises it the same way."""
    axis = height_axis(stage) if stage.log else log_axis(stage)
    decades = min(np.log10(max(highest, 1e-300)) - axis.low, MOST_DECADES)
    return replace(axis, high=max(axis.high, axis.low + HEADROOM * decades))


def mse_plot(stage: Stage) -> Plot:
    """The MSE at each step of the run and of its pins, above the least that is possible."""
    run, color, steps = stage.run, stage.color, frames(stage.run.steps)
    values = heights(stage, run, steps)
    x = steps_shown(stage, run.steps if run.stopped else run.settings.iterations)
    y = growth_axis(stage, values.max()) if stage.diverges else height_axis(stage)
    alt = "The mean squared error at each step of descent."
    plot = Plot(alt, x, y, [], {"Descent": color}, channel="cost")
    if stage.shows("exact") and not stage.log:
        floor = float(run.problem.mse(run.answer(scaled=True))) if run.settings.ridge else run.fit.least_mse
        plot.marks.append(plot.level(floor, EXACT).moving("floor"))
        plot.key[f"{'Ridge' if run.settings.ridge else 'Least possible'} {number(floor, 4)}"] = EXACT
    if run.best_step is not None and not stage.log:
        add_held_out(plot, stage, run.best_step)
    for place, pin in stage.pins:
        pin_steps = frames(pin.steps)
        plot.marks.append(line(pin_steps, heights(stage, pin, pin_steps), color).pinned(place))
    path, tooltips = curve(steps.astype(float), values, color, "Descent")
    text = OVERFLOW if run.overflows else cost_text(stage)
    warning = WARNING if stage.diverges else ""
    plot.marks.extend(
        [
            path.moving("curve"),
            tooltips.moving("tooltips"),
            dots(steps[-1], values[-1], color, f"Step {run.steps:,}", 110).moving("now"),
            label(x.at(1), y.at(1), text, "right", below=True).moving("cost"),
            label(x.at(1), y.at(0.9), warning, "right", below=True).moving("warning"),
        ]
    )
    return plot


def add_held_out(plot: Plot, stage: Stage, best: int) -> None:
    steps = frames(stage.run.steps)
    plot.marks.append(
        line(steps, stage.run.test_mse_at(steps), HELD_OUT, dashed=True).moving("held-out curve")
    )
    plot.key["Held out"] = HELD_OUT
    if not stage.hidden:  # finding the best step is judgment, so its mark waits for release
        name, least = f"Least held-out MSE, at step {best:,}", stage.run.test_mse_at([best])
        plot.marks.append(dots(best, least, HELD_OUT, name, 200, shape="triangle-up").moving("best"))
