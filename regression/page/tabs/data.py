"""The table: bringing one, seeing how it was read, and editing it."""

from functools import partial

import streamlit as st

from regression.errors import InputError
from regression.formula.values import is_category
from regression.page import limits, reading, show, typed, uploads
from regression.page.desk import Desk
from regression.page.own import Own, Upload
from regression.page.text import literal
from regression.page.widgets import button, control, forget_controls
from regression.tables.examples import EXAMPLES
from regression.words import listed, plural

SHOWN_ROWS, SHOWN_COLUMNS = 500, 100
TOO_LONG = "This text is over 1 MB. Save it as a file, and upload that."


def tab(desk: Desk) -> None:
    """Show the table and its editor, beside the controls that read, replace or remove it."""
    left, right = st.columns([3, 2])
    with left:
        about(desk)
        show_rows(desk)
        editor(desk)
    with right:
        if (own := desk.shown_own) and own.reading:
            reading.doubts(desk, own.upload, own.reading, 20)
            reading.overrides("read", own.upload, own.reading, partial(uploads.read_again, desk))
            reading.left_out(own.reading)
        bring(desk)
        if desk.own:
            button(
                "Remove my data", "remove", partial(remove, desk), help="From the server and from this tab."
            )


def bring(desk: Desk) -> None:
    """Draw the two ways to bring a table: uploading and pasting."""

    def paste(text: str) -> None:
        upload = Upload("Pasted table", text.encode(errors="replace"), {"encoding": "utf-8"})
        if len(upload.content) > limits.SMALL_FILE:
            desk.note_refused(upload)
            raise InputError(TOO_LONG)
        if text.strip():
            uploads.load_new(desk, upload)

    reading.uploader(desk, "table", "Upload CSV, TSV, text or xlsx")
    label, example = "Or paste a table", "x, y\n1, 2.1\n2, 3.9"
    control(st.text_area, label, "", paste, quiet=True, placeholder=example)
    reading.refused(desk, label)
    st.button("Use the pasted table")  # leaving the box sends it; a phone has no other way to leave it


def remove(desk: Desk) -> None:
    before = desk.lesson
    desk.forget()
    desk.open(desk.lesson.after(before).with_view(tab="data"))
    forget_controls()
    if st.query_params.get("data") == "own":
        st.query_params.clear()


def about(desk: Desk) -> None:
    """Say where the table came from, how large it is and how it was read."""
    table, own = desk.table, desk.shown_own
    if own:
        source = own.upload.name
    else:  # a credit may state the line that made the data
        example = EXAMPLES[desk.lesson.data]
        source = example.title if desk.view.hidden else example.credit.removesuffix(".")
    sentences = [f"{source}: {plural(len(table), 'row')}, {plural(table.shape[1], 'column')}."]
    if text := [str(name) for name, column in table.items() if is_category(column)]:
        sentences.append(f"Read as text: {listed(text, 10)}.")
    st.markdown(literal(" ".join(sentences)))
    if own and own.reading and own.reading.notes:
        st.caption(literal(" ".join(own.reading.notes)))


def show_rows(desk: Desk) -> None:
    """Show some rows of the table, numbered as the messages and the charts number them."""
    first, table = 1, desk.table
    if len(table) > SHOWN_ROWS:
        row = st.text_input("Go to data row", "1", width=160)
        try:
            asked = typed.read_number(row, typed.decimal_mark(desk), whole=True)
            first = min(max(asked, 1), len(table))
        except InputError as error:
            show.error(str(error))
    rows = table.iloc[first - 1 : first - 1 + SHOWN_ROWS, :SHOWN_COLUMNS]
    rows = rows.set_axis(range(first, first + len(rows))).rename_axis("Data row")
    st.dataframe(
        rows, alt="The table as it was read.", placeholder="missing", height=min(35 * len(rows) + 38, 280)
    )


def editor(desk: Desk) -> None:
    """Draw a small table as text to edit. An edit goes through the same reader as a file."""
    own = desk.shown_own
    if desk.own and not own:  # an edited example would replace the visitor's own table
        st.caption("To edit an example, first remove your own data.")
    elif desk.table.size > 250_000 or (own and len(own.upload.content) > limits.SMALL_FILE):
        st.caption("A table of up to 1 MB can be edited here.")
    else:
        table = own or Own(Upload("Edited example", b""), desk.table)
        text, separator = desk.remember("text", None, table.text_to_edit)

        def change(new: str) -> None:
            if len(new.encode(errors="replace")) > limits.SMALL_FILE:
                raise InputError(TOO_LONG)
            uploads.edit(desk, table.upload.edited(text, new, separator))

        control(st.text_area, "Edit the table", text, change, height=240)
        st.button("Apply the edit")
