"""Bringing a file, how it was read, and the controls that read it another way."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st
from streamlit.typing import UploadedFile

from regression.errors import InputError
from regression.page import limits, show, typed, uploads
from regression.page.desk import Desk
from regression.page.own import Upload
from regression.page.text import literal
from regression.page.widgets import button, control, queue, refusal, refused_text, tie
from regression.tables import Reading

ENCODING_TITLES = {
    "utf-8": "UTF-8",
    "cp1252": "Western",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp932": "Japanese (Shift-JIS)",
    "gb18030": "Chinese (GB)",
    "cp950": "Chinese (Big5)",
    "cp949": "Korean",
}
OVERRIDES: dict[str, tuple[str, dict[Any, str]]] = {
    "separator": ("Separator", {",": "Comma", ";": "Semicolon", "\t": "Tab", " ": "Spaces", "|": "Bar"}),
    "decimal": ("Decimal mark", {".": "Point", ",": "Comma"}),
    "header": ("Header", {True: "Names", False: "None"}),
    "day_first": ("Dates", {True: "Day first", False: "Month first"}),
    "encoding": ("Encoding", ENCODING_TITLES),
}


def uploader(desk: Desk, name: str, label: str, **options: Any) -> None:
    def take(file: UploadedFile) -> None:
        uploads.release(file)
        uploads.load_new(desk, Upload(file.name, file.getvalue()))

    with st.container(key=f"uploader-{name}", gap="xsmall"):
        st.file_uploader(label, key=tie(name, None, take).key, **options)
        st.caption(limits.HOW_TO_RAISE)  # page.css shows it when the browser turns a file away
    refused(desk, name)


def refused(desk: Desk, name: str) -> None:
    """Under the control that took it: why a table would not open. It may only need another encoding."""

    def try_again(upload: Upload) -> None:
        queue(name, partial(uploads.load_new, desk, upload))  # so that a new refusal replaces the last

    if message := refusal(name):
        show.error(f"The table was not used, and nothing has changed. {message}")
        if upload := desk.refused:
            with st.expander(literal(f"Read {upload.name} another way")):
                overrides(name, upload, None, try_again)


def overrides(owner: str, upload: Upload, reading: Reading | None, load: Callable[[Upload], None]) -> None:
    """Draw the controls that read a file another way. A file that was refused has no reading."""

    def change(option: str, value: Any) -> None:
        load(upload.with_options(**{option: None if value == "" else value}))

    missing, mark = upload.options.get("missing", []), upload.options.get("decimal")

    def set_missing(text: str) -> None:
        change("missing", typed.read_missing(text, mark, missing))

    def set_skip(text: str) -> None:
        change("skip", typed.read_line_numbers(text))

    with st.container(horizontal=True, gap="xsmall"):
        for option, (label, titles) in OVERRIDES.items():
            if reading and reading.sheets and option in ("separator", "encoding"):
                continue
            chosen = upload.options.get(option)
            value = "" if chosen is None else chosen
            choices, name = {"": "Auto"} | titles, f"{owner} {label}"
            control(st.selectbox, label, value, partial(change, option), choices, name, width=160)
        if reading:
            as_text = upload.options.get("text", [])
            columns = {name: name for name in reading.table.columns}
            control(st.multiselect, "Keep as text", as_text, partial(change, "text"), columns, width=160)
        listed = "; ".join(missing)
        control(st.text_input, "Missing values", listed, set_missing, name=f"{owner} missing", width=160)
    lines = typed.format_line_numbers(upload.options.get("skip", []))
    about = "Lines of the file, counted from 1, as in 408-444, 450. Delete a number to put its line back."
    control(st.text_input, "Lines to leave out", lines, set_skip, name=f"{owner} skip", help=about)


def doubts(desk: Desk, upload: Upload, reading: Reading, most: int) -> None:
    """Show each doubtful column with the buttons that settle it. A refused formula is then tried again."""

    def settle(options: dict[str, Any]) -> None:
        added = {
            name: [*upload.options.get(name, []), *value] if isinstance(value, list) else value
            for name, value in options.items()
        }
        uploads.read_again(desk, upload.with_options(**added))
        with suppress(InputError):  # another column may still block it
            desk.set_formula(refused_text("Formula") or desk.lesson.formula)

    for place, (column, problem) in enumerate(list(reading.problems.items())[:most]):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(literal(problem))
            for label, options in reading.remedies.get(column, {}).items():
                key = f"settle {most} {place} {label}"
                button(literal(label), key, partial(settle, options))
                show.error(refusal(key))


def left_out(reading: Reading) -> None:
    if rows := reading.left_out[:200]:
        columns: dict[str, list[Any]] = {
            "Line left out": [row.row for row in rows],
            "Text": [row.text[:80] for row in rows],
            "Why": [row.reason for row in rows],
        }
        show.table(columns, "The lines of the file that are not in the table.", digits=9)


def sheet(desk: Desk, upload: Upload, reading: Reading) -> None:
    change = partial(uploads.open_sheet, desk, upload)
    titles = {name: f"Sheet: {name}" for name in reading.sheets}
    control(st.selectbox, "Sheet", reading.sheet, change, titles, label_visibility="collapsed", width=170)
