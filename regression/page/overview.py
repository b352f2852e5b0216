"""What stands around the stage: what is predicted, any question, messages, the verdict and the readouts."""

from collections.abc import Iterator
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from regression.formula.syntax import quote
from regression.formula.terms import columns_in
from regression.page import pickers, reading, request, show
from regression.page.desk import Desk
from regression.page.text import literal
from regression.page.widgets import button, refusal
from regression.runs.loop_path import safe_batch_rate
from regression.runs.outcome import Outcome
from regression.runs.remedy import early_stop
from regression.runs.run import Run, amplifies_rounding
from regression.runs.verdict import closeness, overfitting
from regression.share.scenes import scene_of
from regression.share.scripts import LAST_DIGITS
from regression.tables.examples import EXAMPLES
from regression.words import apart, count, listed, number, plural

ICONS = {
    "converged": "check_circle",
    "converging": "hourglass_top",
    "stopped": "pause_circle",
    "oscillating": "sync_alt",
    "diverging": "trending_up",
}


def introduction(desk: Desk) -> None:
    """What is predicted, unless a scene says so, and any question."""
    if not scene_of(desk.lesson):
        st.container(key="subject").markdown(literal(subject(desk)))
    if desk.view.ask:
        st.container(key="question", border=True).text(desk.view.ask)


def subject(desk: Desk) -> str:
    """Such as "Predicting miles per gallon from weight (1,000 lb), for 32 cars."."""
    fit, example = desk.fit, EXAMPLES.get(desk.lesson.data)
    model, meanings = fit.design.model, example.meanings if example else {}
    used = rows_used(desk)
    rows = plural(used, example.row) if example else f"{plural(used, 'row')} of your table"
    inputs = [meanings.get(name, name) for name in model.inputs]
    how = f"from {listed(inputs, 3)}" if inputs else "with no other column"
    columns = columns_in([model.response])
    if fit.response in map(quote, columns):
        return f"Predicting {meanings.get(columns[0], columns[0])} {how}, for {rows}."
    glossary = "".join(f" Here {name} is {meanings[name]}." for name in columns if name in meanings)
    return f"Predicting {fit.response} {how}, for {rows}.{glossary}"


def rows_used(desk: Desk) -> int:
    """The fitted rows and the held-out ones."""
    return desk.fit.n + (desk.fit.test.design.n if desk.fit.test else 0)


def outcome(desk: Desk) -> None:
    """Show any refusal or warning, the verdict, and the notes on the data."""
    for name, what in {"link": "link", "Edit the table": "edit"}.items():
        if message := refusal(name):
            show.error(f"The {what} was not used, and nothing has changed. {message}")
    request.notices(desk)
    if "verdict" not in desk.parts:
        return
    with st.container(horizontal=True, vertical_alignment="center", key="judgment"):
        judgment(desk)
    if notes := " ".join([*notes_on(desk), desk.batch_advice]).strip():
        st.caption(literal(notes))
    if (own := desk.shown_own) and own.reading and desk.view.tab != "data" and not desk.view.hidden:
        reading.doubts(desk, own.upload, own.reading, 2)


def judgment(desk: Desk) -> None:
    """Show the verdict with a button for each remedy or, while it is hidden, the Reveal button."""
    run, lesson = desk.run, desk.lesson
    if lesson.view.hidden:
        withheld = "The run, its verdict" if lesson.view.hidden_run else "The verdict"
        st.info(f"{withheld} and the exact answer are hidden. What do you expect?")
        button("Reveal", "reveal", lambda: desk.change_view(hidden=False), type="primary")
        return
    alert = {Outcome.CONVERGED: st.success, Outcome.DIVERGING: st.error}.get(run.outcome, st.warning)
    icon, offers = ICONS[run.outcome], {"remedy": desk.remedy}
    if overfitting(run):  # converging is then not the aim
        alert, icon = st.warning, "warning"
        offers = {"remedy-stop": early_stop(run), "remedy-ridge": desk.better_ridge}
    alert(literal(run.verdict), icon=f":material/{icon}:")
    for key, offer in offers.items():
        if offer and ("scaling" in desk.parts or offer.settings.scaling == run.settings.scaling):
            button(offer.label, key, partial(desk.adopt, offer), type="primary")


def source(desk: Desk) -> None:
    """For the visitor's own table: which column is predicted and which sheet was read."""
    if own := desk.shown_own:
        pickers.response(desk, label_visibility="collapsed", width=200)
        if own.reading and own.reading.sheets:
            reading.sheet(desk, own.upload, own.reading)


def notes_on(desk: Desk) -> list[str]:
    """What the visitor must know about their data, wherever else they look."""
    fit, notes = desk.fit, [desk.note] if desk.note and not desk.view.hidden else []
    if (own := desk.shown_own) and own.reading:
        notes += own.reading.notes[:3]
        if lines := [f"{row.row:,}" for row in own.reading.left_out if row.text]:
            notes.append(f"Lines of the file that are left out as not data: {listed(lines)}.")
        if lines or len(own.reading.notes) > 3 or len(own.reading.problems) > 2:
            notes.append("The Data tab has more on how the file was read.")
    if own and desk.kept and not desk.kept.file:
        notes.append("This table is over 1 MB, so this tab will not keep it. A reload will ask for it again.")
    if fit.dropped:
        reasons = ", ".join(f"{rows:,} {reason}" for reason, rows in fit.dropped.items())
        notes.append(f"Using {plural(rows_used(desk), 'row')}; dropped {reasons}.")
    run = desk.run
    if not desk.view.hidden and desk.remember("rounding", run.settings, lambda: amplifies_rounding(run)):
        notes.append(LAST_DIGITS)
    if fit.test and not scene_of(desk.lesson):  # a scene says so itself
        notes.append(f"Fitted on {plural(fit.n, 'row')}, with {fit.test.design.n:,} held out.")
    if run.settings.ridge:
        notes.append("With a ridge, scaling can change the answer and not only the road to it.")
    elif fit.aliased and not desk.view.hidden:
        notes.append(f"Aliased: earlier columns determine {listed(fit.aliased)}.")
        notes.append("So an eigenvalue is zero, and many answers fit equally well.")
    return notes


def shows_readouts(desk: Desk) -> bool:
    return "readouts" in desk.parts and not desk.view.hidden


def readouts(desk: Desk) -> DeltaGenerator:
    """Draw the readouts of the valley's shape, and return their row."""
    row = st.container(horizontal=True, horizontal_alignment="distribute", key="readouts")
    if shows_readouts(desk):
        for label, value, about in figures(desk.run):
            row.metric(label, value, help=about, width="content")
    return row


def figures(run: Run) -> Iterator[tuple[str, str, str]]:
    """Each readout's label, value and explanation."""
    spectrum, method = run.conditioning, run.settings.algorithm
    steep, flat = number(spectrum.largest, 4), number(spectrum.eigenvalues[-1], 4)
    about = (
        f"The cost is a valley. Across it, the ground gets steeper by {steep} for each unit that you move. "
        "That is the largest eigenvalue. The larger it is, the smaller the learning rate must be."
    )
    yield "Steepest λmax", steep, about
    about = (
        f"Along the valley's floor, the ground gets steeper by {flat} for each unit that you move. "
        "That is the smallest eigenvalue. The smaller it is, the slower descent moves along the floor."
    )
    yield "Flattest λmin", flat, about
    if spectrum.singular:
        ratio, about = "singular", "The valley's floor is level, so many answers fit equally well."
    else:
        ratio = number(spectrum.condition_number, 4)
        about = (
            f"How narrow the valley is: the steepest curve divided by the flattest, {steep} / {flat}. "
            "At 1 it is a round bowl. The higher it is, the more steps descent needs."
        )
    yield "Condition number", ratio, about
    if (limit := spectrum.max_learning_rate) and (best := spectrum.best_learning_rate):
        about = f"With a learning rate above {number(limit, 4)}, the steps overshoot more and more."
        if method.closed_form:
            about += f" It is 2 divided by the valley's steepest curve, {steep}."
        yield "Limit", number(limit, 4), about
        shown = "just under limit" if number(best, 4) == number(limit, 4) else number(best, 4)
        about = f"In the long run, this method nears the answer fastest at a rate of {apart(best, limit, 4)}."
        yield "Best rate", shown, about
    if run.settings.method == "momentum":
        pair = number(spectrum.best(spectrum.best_momentum), 4)
        about = f"Keeping this share of the last step is fastest in the long run, at a rate of {pair}."
        yield "Best μ", apart(spectrum.best_momentum, 1), about
    if method.in_batches:
        safe = number(safe_batch_rate(run.problem, run.settings), 4)
        yield "Safe rate", safe, f"With a learning rate below {safe}, no batch of rows can overshoot."


def steps_needed(desk: Desk) -> None:
    """Draw the one readout that depends on the learning rate."""
    if not shows_readouts(desk):
        return
    run, method = desk.run, desk.run.settings.algorithm
    if run.steps_needed is not None:
        needed = count(run.steps_needed)
    else:
        needed = "never" if method.closed_form or run.outcome is Outcome.DIVERGING else f"over {run.steps:,}"
    how = "It is worked out from the valley's shape." if method.closed_form else "It is counted in this run."
    until = f"The steps at this rate until every coefficient stays within {closeness(run)} of the answer."
    st.metric("Steps needed", needed, help=f"{until} {how}", width="content")
