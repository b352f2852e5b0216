"""One step by hand, and the two ideas under it. In equations, columns go by number, never by name."""

import inspect
from dataclasses import replace

import numpy as np
import streamlit as st

from regression.arrays import Array
from regression.charts.ideas import measure_plot, secant_plot
from regression.charts.predictions import residuals_plot
from regression.page import show
from regression.page.desk import Desk
from regression.page.tabs.folds import fold
from regression.page.text import literal, math_block, tex
from regression.page.typed import number_box
from regression.runs import allowance
from regression.runs.run import Run
from regression.teaching.worked import (
    SQUARE,
    WorkedStep,
    column_note,
    cost_slice,
    error_measures,
    work_step,
)
from regression.theory.cost import Convention
from regression.words import number, ungrouped

WRITTEN = 3  # how many terms of a sum, and how many coefficients, are written out


def tab(desk: Desk) -> None:
    """Work one step by hand: the residuals, the cost, the gradient and the update."""
    run, names = desk.run, desk.fit.names
    if not run.steps:
        st.info("This run takes no step.")
        return
    step = min(desk.view.step, run.steps - 1)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        number_box(
            desk, "Step", step, lambda step: desk.change_view(step=max(step, 0)), whole=True, width=130
        )
        j = st.selectbox(
            "Coefficient to follow", range(len(names)), min(1, len(names) - 1), names.__getitem__, width=200
        )
    if not may_work_out(desk, step):
        return
    worked = desk.remember("worked", (run.settings, step), lambda: work_step(run, step))
    written = sorted({*range(min(len(names), WRITTEN - 1)), j})

    st.markdown(guess_text(run, worked, written))
    picture, rows = st.columns(2)
    with picture:
        show.chart(residuals_plot(run, desk.rows, step, run.problem.coordinates.to_data(worked.theta)))
    with rows:
        residual_table(run, worked, written)
    st.markdown(cost_text(run, worked))
    fold("Why square?", lambda: why_square(desk, j))
    fold("What is a derivative?", lambda: derivative(run, worked.theta, j))
    st.markdown(f"{gradient_text(run, worked, written)}\n\n**4. Take the step**")
    direction = worked.gradient
    if not run.settings.algorithm.plain:
        direction = (worked.theta - worked.following) / worked.rate
        rule_memory(run, worked, j)
    st.markdown(update_text(run, worked, written, direction))
    fold("The update rule, and the first steps to check your own loop against", lambda: first_steps(run))


def may_work_out(desk: Desk, step: int) -> bool:
    """A loop has to be run again to reach a step. If that is past the allowance, it waits for a click."""
    settings = desk.run.settings
    if desk.remembers("worked", (settings, step)):
        return True
    if allowance.granted(desk.fit, replace(settings, iterations=step)) == step:
        return True
    return st.button(f"Run the loop again to show step {step:,}")


def written_sum(parts: list[str], count: int) -> str:
    """The first few terms of a sum of `count`."""
    first = " + ".join(parts[:WRITTEN])
    return rf"{first} + \cdots" if count > WRITTEN else first


def guess_text(run: Run, worked: WorkedStep, written: list[int]) -> str:
    terms = [rf"{tex(value, bracket=True)}\,x_{{{j}}}" for j, value in enumerate(worked.theta[:WRITTEN])]
    notes = [column_note(run, j) for j in written]
    if run.fit.intercept and len(worked.theta) == 2:
        notes.append("This is y = mx + b, with b called β0 and m called β1.")
    if run.fit.test:
        notes.append("Only the training rows count here.")
    model = math_block(rf"\hat y = {written_sum(terms, len(worked.theta))}")
    return f"**1. Guess, and measure each miss**\n\n{model}\n\n{literal(' '.join(notes))}"


def residual_table(run: Run, worked: WorkedStep, written: list[int]) -> None:
    columns = {f"x{j}": worked.Z[:, j] for j in written if j > 0 or not run.fit.intercept}
    columns |= {"y": worked.y, "ŷ": worked.predictions, "r = ŷ − y": worked.residuals}
    cells = {"Data row": [str(row) for row in worked.rows]}
    cells |= {name: [ungrouped(value, 6) for value in values.tolist()] for name, values in columns.items()}
    show.table(cells, "Each row's prediction and residual.", scroll=True)
    in_batch = " in this step's batch" if run.settings.algorithm.in_batches else ""
    if in_batch or len(worked.y) < worked.count:
        st.caption(f"Showing {len(worked.y):,} of the {worked.count:,} rows{in_batch}.")


def fraction(convention: Convention, n: int, halved: bool) -> str:
    """The constant in front of the gradient's sum or, halved, of the cost's."""
    top = 1 if halved else convention.multiple
    bottom = ["2"] if halved and convention.multiple == 1 else []
    if convention.averaged:
        bottom.append(str(n))
    if not bottom:
        return "" if top == 1 else str(top)
    product = r" \cdot ".join(bottom)
    return rf"\frac{{{top}}}{{{product}}}"


def cost_text(run: Run, worked: WorkedStep) -> str:
    """The cost at this step as Markdown, with the numbers filled in."""
    factor = fraction(run.settings.convention, worked.count, halved=True)
    squares = written_sum([f"{tex(r, bracket=True)}^2" for r in worked.residuals[:WRITTEN]], worked.count)
    rule, result = rf"{factor}\sum_i r_i^2", tex(worked.cost, 7)
    if not worked.ridge:
        line = math_block(rf"J = {rule} = {factor}\big({squares}\big) = {result}")
        return f"**2. Square and add up the misses to get the cost**\n\n{line}"
    ridge, slopes = tex(worked.ridge), worked.theta[run.fit.slopes]
    sizes = written_sum([f"{tex(value, bracket=True)}^2" for value in slopes[:WRITTEN]], len(slopes)) or "0"
    rule = rf"{factor}\big(\sum_i r_i^2 + {ridge}\sum_j \beta_j^2\big)"
    line = math_block(rf"J = {rule} = {factor}\big({squares} + {ridge}\,({sizes})\big) = {result}")
    about = (
        f"The ridge for these {worked.count:,} rows is {number(worked.ridge, 5)}. It spares any intercept."
    )
    return f"**2. Square and add up the misses, and add the ridge penalty**\n\n{about}\n\n{line}"


def gradient_text(run: Run, worked: WorkedStep, written: list[int]) -> str:
    """The partial derivative for each written coefficient as Markdown, with the numbers filled in."""
    lines = [
        "**3. Find the slope of the cost along each coefficient**",
        "A derivative is a slope: how much J rises for each unit of a tiny move. By the chain rule, "
        "r² changes by 2r for each unit of r, and r changes by x for each unit of the coefficient.",
    ]
    factor = fraction(run.settings.convention, worked.count, halved=False)
    for j in written:
        pairs = zip(worked.residuals[:WRITTEN], worked.Z[:WRITTEN, j], strict=True)
        products = [rf"{tex(r, bracket=True)} \cdot {tex(x, bracket=True)}" for r, x in pairs]
        rule, filled = rf"\sum_i r_i\,x_{{i,{j}}}", written_sum(products, worked.count)
        if worked.ridge and (j > 0 or not run.fit.intercept):
            rule = rf"\big({rule} + {tex(worked.ridge)}\,\beta_{{{j}}}\big)"
            filled += rf" + {tex(worked.ridge)} \cdot {tex(worked.theta[j], bracket=True)}"
        slope = (
            rf"g_{{{j}}} = \frac{{\partial J}}{{\partial \beta_{{{j}}}}} = {factor}{rule}"
            rf" = {factor}\big({filled}\big) = {tex(worked.gradient[j], 7)}"
        )
        lines.append(math_block(slope))
    return "\n\n".join(lines)


def rule_memory(run: Run, worked: WorkedStep, j: int) -> None:
    """Show the rule of a method that remembers earlier gradients, and its variables for coefficient j."""
    before, after = worked.variables
    columns = {"Variable": [f"{name}[{j}]" if value.ndim else name for name, value in after.items()]}
    for title, variables in {"Before this step": before, "After it": after}.items():
        shown = {
            name: number(value[j] if value.ndim else value.item(), 7) for name, value in variables.items()
        }
        columns[title] = [shown.get(name, "") for name in after]
    left, right = st.columns([3, 2])
    left.code(inspect.getsource(run.settings.algorithm.rule), wrap_lines=True)
    with right:
        show.table(columns, "The update rule's variables before and after this step.")


def update_text(run: Run, worked: WorkedStep, written: list[int], direction: Array) -> str:
    """The update of each written coefficient as Markdown, with the numbers filled in."""
    lines = []
    if run.settings.decays:
        lines.append(f"With decay, this step's rate α is {number(worked.rate, 5)}.")
    for j in written:
        symbol = run.settings.algorithm.direction.replace("{j}", f"{{{j}}}")
        move = (
            rf"\beta_{{{j}}} \leftarrow \beta_{{{j}}} - \alpha\,{symbol} = {tex(worked.theta[j], 7)}"
            rf" - {tex(worked.rate, bracket=True)} \cdot {tex(direction[j], 7, bracket=True)}"
            rf" = {tex(worked.following[j], 7)}"
        )
        lines.append(math_block(move))
    return "\n\n".join(lines)


def first_steps(run: Run) -> None:
    st.code(inspect.getsource(run.settings.algorithm.rule), wrap_lines=True)
    if run.settings.algorithm.closed_form:
        st.caption("The page gets the same steps from this rule's closed form, without looping.")
    steps = np.arange(min(run.steps, 5) + 1)
    loss, thetas = run.loss_at(steps), run.coefficients_at(steps, scaled=True)
    cells = {"Step": steps, "Cost J on all rows": run.problem.cost(loss)}
    cells |= {f"β{j}": column for j, column in enumerate(thetas.T)}
    show.table(cells, "The cost and the coefficients at the first steps.", digits=9)


def why_square(desk: Desk, j: int) -> None:
    grid, measures = desk.remember("measures", j, lambda: error_measures(desk.run, j))
    notes = [
        "Misses above and below cancel, so zero does not mean a good fit.",
        "Nothing cancels, but the curve is made of straight pieces, with a kink where a residual is zero.",
        "A smooth parabola. Its slope shrinks on the way in, and is zero at the bottom.",
    ]
    for column, (name, values), note in zip(st.columns(3), measures.items(), notes, strict=True):
        with column:
            show.chart(measure_plot(desk.fit.terms[j], grid, name, values), 260, note=note)


def derivative(run: Run, theta: Array, j: int) -> None:
    """Show a secant closing on the tangent, for x² and for the cost along coefficient j."""
    st.markdown("Move a distance h, and divide the rise by h. As h shrinks, that closes on the derivative.")
    share = st.select_slider(
        "Shrink h", [1, 0.5, 0.2, 0.1, 0.01, 0.001], format_func="× {}".format, width=300
    )
    curves = [
        (SQUARE, "x", "x²"),
        (cost_slice(run, theta, j), f"Coefficient of {run.fit.terms[j]}", "Cost J on all rows"),
    ]
    for column, (f, x_title, y_title) in zip(st.columns(2), curves, strict=True):
        h = share * f.reach
        note = (
            f"With h = {number(h)}, the dashed line's slope is {number(f.secant(h), 5)}. "
            f"The blue tangent's slope is the derivative, {number(f.slope, 5)}."
        )
        with column:
            show.chart(secant_plot(f, h, x_title, y_title), 280, note=note)
