"""Descent's predictions against the data."""

import numpy as np

from regression.arrays import Array
from regression.charts.plot import (
    DATA,
    DESCENT,
    EXACT,
    HELD_OUT,
    Mark,
    Plot,
    dots,
    label,
    line,
    segments,
    span,
)
from regression.charts.stage import FAR, Stage, answer_name, built_once
from regression.runs.run import Run
from regression.teaching.sample import Sample

EARLIER = (0, 1, 2, 5, 20, 100)  # the steps that stay behind as thin lines
MOST_MISSES = 100
OFF_CHART = "Descent is off the chart"


def row_names(rows: Sample) -> list[str]:
    return [f"Data row {row:,}" for row in rows.rows.tolist()]


def across(rows: Sample) -> tuple[Array, Array]:
    """Where predictions are drawn, and the model's columns there: along the one predictor, or at each row."""
    return (rows.y, rows.X) if rows.curve is None else (rows.curve.grid, rows.curve.X)


@built_once
def backdrop(stage: Stage) -> Plot:
    """The data and the exact answer, with room for the start as long as the data stays readable."""
    run, rows = stage.run, stage.rows
    (x, X), response = across(rows), run.fit.response
    start, reach = X @ stage.anchor, np.ptp(rows.y) or abs(rows.y[0]) or 1.0
    room = start[(rows.y.min() - reach < start) & (start < rows.y.max() + reach)]
    every_y = np.append(rows.y, rows.held_out.y) if rows.held_out else rows.y
    size = 45 if len(rows.y) < 100 else 18
    if rows.curve is None:
        actual = span(f"Actual {response}", every_y)
        axes = actual, span(f"Predicted {response}", every_y, rows.fitted, pad=0.12)
        ends = [actual.low, actual.high]
        alt, key = "Predicted against actual values, for descent and for the exact fit.", {"Perfect": DATA}
        data = line(ends, ends, DATA, 1, dashed=True)
        exact = dots(x, X @ run.answer(), EXACT, row_names(rows), 2 * size, 0.5, "diamond").behind()
    else:
        axes = span(rows.curve.title, x), span(response, every_y, room, pad=0.12)
        alt, key = "The data, the exact line and the line that descent has reached.", {"Data": DATA}
        data = dots(rows.curve.x, rows.y, DATA, row_names(rows), size, 0.7).behind()
        exact = line(x, X @ run.answer(), EXACT, 7, 0.55)
    if not stage.shows("exact"):
        return Plot(alt, *axes, [data], key, channel="predictions")
    return Plot(alt, *axes, [data, exact], key | {answer_name(run): EXACT}, channel="predictions")


def near(plot: Plot, heights: Array) -> Array:
    """What is far off the chart is left out."""
    return np.where(np.abs(heights - plot.y.at(0.5)) < FAR * (plot.y.high - plot.y.low), heights, np.nan)


def guess(plot: Plot, rows: Sample, beta: Array, color: str, width: float = 2.5, opacity: float = 1) -> Mark:
    """The model at β: a line over the one predictor, or a dot for each row."""
    x, X = across(rows)
    y = near(plot, X @ beta)
    if rows.curve is None:
        return dots(x, y, color, "Descent", 28 if len(x) < 100 else 12, 0.9)
    return line(x, y, color, width, opacity)


def in_sight(plot: Plot, heights: Array) -> bool:
    return bool(np.any(heights < plot.y.high) and np.any(heights > plot.y.low))


def misses(stage: Stage) -> Mark:
    """A stick from each row to the line. Where they are not asked for, only a drag draws them."""
    run, rows = stage.run, stage.rows
    if not (stage.misses and rows.curve):
        return line([], [], DATA, 1)
    x, y, X = (values[:MOST_MISSES] for values in (rows.curve.x, rows.y, rows.X))
    return segments(x, y, x, X @ run.beta, DATA)


def predictions_plot(stage: Stage) -> Plot:
    """The data, with the predictions of the run, of its earlier steps and of its pins."""
    run, rows, color, plot = stage.run, stage.rows, stage.color, backdrop(stage).copy()
    if rows.curve and stage.truth and not stage.hidden:
        intercept, slope = stage.truth
        plot.marks.append(line(rows.curve.grid, intercept + slope * rows.curve.grid, DATA, 2, dashed=True))
    for place, pin in stage.pins:
        plot.marks.append(guess(plot, rows, pin.beta, color, 2).pinned(place))
    if rows.curve:
        plot.marks.append(line([], [], color, 1, 0.45).moving("earlier"))
        for beta in run.coefficients_at(np.array([step for step in EARLIER if step < run.steps])):
            plot.marks.append(guess(plot, rows, beta, color, 1, 0.45).moving("earlier"))
    if held_out := rows.held_out:
        names = [f"Held-out row {row:,}" for row in held_out.rows.tolist()]
        if rows.curve:  # they are data
            plot.marks.append(dots(held_out.x, held_out.y, HELD_OUT, names, 55, shape="square").behind())
        else:  # descent's predictions for them
            heights = near(plot, held_out.X @ run.beta)
            plot.marks.append(
                dots(held_out.y, heights, HELD_OUT, names, 30, shape="square").moving("held-out dots")
            )
        plot.key["Held out"] = HELD_OUT
    last = guess(plot, rows, run.beta, color)
    text = "" if in_sight(plot, np.asarray(last.y)) else OFF_CHART
    plot.marks.extend(
        [
            misses(stage).moving("residuals"),
            last.moving("guess"),
            label(plot.x.at(0.5), plot.y.at(1), text, "center", below=True).moving("off"),
        ]
    )
    if stage.is_straight:
        plot.marks.append(dots(last.x, last.y, color, stage.name, 130).moving("handles"))
    plot.key[stage.name] = color
    return plot


def residuals_plot(run: Run, rows: Sample, step: int, beta: Array) -> Plot:
    """The guess at one step, with each row's residual drawn from the guess to the row."""
    base = backdrop(Stage(run, rows))
    x, predictions = rows.y if rows.curve is None else rows.curve.x, rows.X @ beta
    alt, y = "The guess at this step, with each residual drawn.", span(base.y.title, rows.y, predictions)
    plot = Plot(alt, base.x, y, [segments(x, predictions, x, rows.y, DATA), *base.marks], base.key)
    plot.marks.append(guess(plot, rows, beta, DESCENT))
    plot.key[f"Step {step:,}"] = DESCENT
    return plot
