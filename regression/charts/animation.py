"""What the browser needs to move the stage's marks: the run's frames, and the terms of the closed form.

A frame is a step, its coefficients and its scores. One matrix turns the coefficients into everything
that is drawn: the point in the valley, then the terms of the equation, then the predictions.
"""

from base64 import b64encode
from dataclasses import replace
from typing import Any

import numpy as np

from regression.arrays import Array
from regression.charts import curves, predictions, valley
from regression.charts.plot import DANGER, DESCENT, Mark, Plot
from regression.charts.stage import FAR, Stage, factors, frames
from regression.runs.closed_path import ladder
from regression.runs.run import Run

MOST_LIVE_COLUMNS = 21  # twenty and the intercept


def plots(stage: Stage) -> dict[str, Plot]:
    """The stage's charts that are on show, by title."""
    drawn = {}
    if stage.shows("curve"):
        drawn["MSE vs iteration"] = curves.mse_plot(stage)
    drawn["Predictions vs true"] = predictions.predictions_plot(stage)
    if stage.shows("valley"):
        drawn["Cost valley and path"] = valley.valley_plot(stage)
    return {title: replace(plot, stamp=stage.stamp) for title, plot in drawn.items()}


def animation_data(stage: Stage) -> dict[str, Any]:
    """The run's frames. These change with every move of a slider."""
    run = stage.run
    table = frame_table(stage)
    return {
        "stamp": stage.stamp,
        "run": hash((id(run.fit), run.settings)) % 2**31,
        "rate": run.learning_rate,
        "iterations": run.settings.iterations,
        "diverges": stage.diverges,
        "table": b64encode(table.tobytes()).decode(),  # far quicker than writing out the digits
        "width": table.shape[1],
    }


def frame_table(stage: Stage) -> Array:
    """A row for each frame: its step, excess, MSE and held-out MSE, and then its coefficients."""
    run, steps = stage.run, frames(stage.run.steps)
    held_out = run.test_mse_at(steps) if run.fit.test else np.full(len(steps), np.nan)
    betas = run.coefficients_at(steps)
    if not is_narrow(run):  # what is drawn is then smaller than the matrix that would give it
        betas = betas @ projection(stage).T
    return np.column_stack([steps, run.excess(steps), run.mse_at(steps), held_out, betas])


def is_narrow(run: Run) -> bool:
    """Whether the model has few enough columns for the browser to evaluate its closed form."""
    return len(run.fit.names) <= MOST_LIVE_COLUMNS


def projection(stage: Stage) -> Array:
    """The matrix that turns the coefficients into everything that is drawn."""
    run, rows = stage.run, stage.rows
    terms = np.eye(len(factors(run)), len(run.fit.names))
    parts = [valley_map(run)[0], terms, predictions.across(rows)[1]]
    if rows.held_out and not rows.curve:
        parts.append(rows.held_out.X)
    return np.vstack(parts)


def scenery(stage: Stage) -> dict[str, Any]:
    """How frames become marks. None of it depends on the learning rate or the number of steps."""
    run, rows = stage.run, stage.rows
    x, X = predictions.across(rows)
    _, origin, from_valley = valley_map(run)
    data = {
        "fitted": len(X),  # how many of the predictions are not of held-out rows
        "origin": origin,
        "parabola": len(run.fit.names) == 1,
        "across": np.append(x, rows.held_out.y) if rows.held_out and not rows.curve else x,
        "least": run.problem.least_loss,
        "log": stage.log,
        "cost": float(run.problem.cost(1.0)) if curves.gives_cost(stage) else None,
        "response": run.fit.response.replace("`", ""),
        "factors": factors(run),
        "name": stage.name,
        "misses": stage.misses,
        "player": stage.shows("player"),
        "colors": {"safe": DESCENT, "diverging": DANGER},
        "words": {"warning": curves.WARNING, "overflow": curves.OVERFLOW, "off": predictions.OFF_CHART},
        "far": FAR,
        "dotted": valley.DOTTED,
        "earlier": predictions.EARLIER if rows.curve else [],
    }
    if stage.shows("curve"):  # the MSE's axis, for a held slider on either side of the limit
        data["heights"] = {
            "safe": curves.height_axis(stage).view("y"),
            "diverging": curves.growth_axis(stage).view("y"),
            "most": curves.MOST_DECADES,
            "headroom": curves.HEADROOM,
        }
    if not is_narrow(run):
        return data
    data |= {"matrix": projection(stage), "form": closed_form(run), "from_valley": from_valley}
    if rows.curve and stage.is_straight:
        data["lifts"] = np.linalg.pinv(X, rtol=0).T
        data["rows"] = np.column_stack([rows.curve.x, rows.y])[: predictions.MOST_MISSES]
    return data


def moving_marks(drawn: dict[str, Plot]) -> dict[str, Any]:
    """Each chart's axes, and the chart, layer and style of the mark that plays each role."""
    roles: dict[str, Any] = {}
    for plot in drawn.values():
        roles |= {mark.role: role(plot, mark) for mark in plot.marks if mark.role}
    return {"views": {plot.channel: plot.view() for plot in drawn.values()}, "roles": roles}


def role(plot: Plot, mark: Mark) -> dict[str, Any]:
    """What the browser needs to draw a mark anew."""
    style = {key: value for key, value in mark.style.items() if key != "name"}  # the browser gives the name
    entry: dict[str, Any] = {"chart": plot.channel, "layer": mark.layer, "style": style}
    if mark.role in ("floor", "best"):  # these stay where Python put them
        entry["first"] = [float(np.ravel(values)[0]) for values in (mark.x, mark.y)]
    elif mark.layer == "labels":  # these keep their place in the picture when an axis moves
        entry["offsets"] = [plot.x.offset(mark.x), plot.y.offset(mark.y)]
    return entry


def valley_map(run: Run) -> tuple[Array, Array, Array]:
    """The valley draws β at matrix @ β − origin. The third array turns a move there back into one of β."""
    units, p = run.problem.coordinates, len(run.fit.names)
    if p == 1:  # its height is the MSE
        basis, offset = np.array([[1.0, 0.0]]), np.zeros(1)
    else:
        plane = valley.plane_of(run)
        basis, offset = plane.basis, plane.offset
    return (units.from_data(np.eye(p)) @ basis).T, offset @ basis, units.to_data(basis.T)


def closed_form(run: Run) -> dict[str, Any]:
    """β = target + Σ amount × mode, where the squares of the amounts add up to the excess loss."""
    problem, root_n = run.problem, np.sqrt(run.fit.n)
    measure = problem.U.T @ problem.A / root_n
    modes = (problem.directions / problem.singular_values).T * root_n

    def score(rows: Array, responses: Array, least: float) -> dict[str, Any]:
        """least + ‖residuals + Σ amount × change‖²"""
        residuals = rows @ run.answer(scaled=True) - responses
        return {"least": least, "residuals": residuals, "changes": modes @ rows.T}

    training = problem.unpenalized / root_n, problem.factor.z / root_n
    return {
        "mse": score(*training, run.fit.least_mse) if problem.ridge else None,
        "held_out": score(*problem.test_rows, 0.0) if run.fit.test else None,
        "least": problem.least_loss,
        "ladder": ladder(),
        "eigenvalues": problem.curvatures,
        "mu": run.settings.heavy_ball or 0.0,
        "start": run.at(0),
        "target": run.answer(),
        "amounts": problem.misfit(run.at(0, scaled=True)) / root_n,
        "modes": problem.coordinates.to_data(modes),
        "measure": measure @ problem.coordinates.from_data(np.eye(len(run.fit.names))).T,
    }
