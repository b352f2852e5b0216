"""From an uploaded, pasted or edited file to an open lesson."""

import threading
from contextlib import suppress
from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.typing import UploadedFile

from regression.errors import InputError
from regression.formula.opening import PLACEHOLDER, first_formulas
from regression.page import limits, pickers
from regression.page.desk import Desk
from regression.page.own import Own, Upload
from regression.share.lessons import OWN, Lesson
from regression.tables.examples import GeneratedLine

_one_at_a_time = threading.Lock()  # reading takes several times a file's size, so a class must queue


def release(file: UploadedFile) -> None:
    """Streamlit would keep every upload until the visitor leaves, and has no public way to drop one."""
    with suppress(AttributeError, TypeError):
        context: Any = st.runtime.scriptrunner.get_script_run_ctx()
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)


def read(desk: Desk, upload: Upload) -> Own:
    if _one_at_a_time.locked() and len(upload.content) > limits.BUDGET / 25:  # too large to hold in the queue
        raise InputError(limits.BUSY)
    with _one_at_a_time:
        limits.claim(desk, desk.memory() + limits.reading_memory(upload.content))
        reading = upload.read(max_cells=limits.MAX_CELLS, max_unpacked=limits.MAX_UNPACKED)
        own = Own(upload.as_read(reading), reading.table, reading)
        limits.record(desk, desk.memory() + own.size)
        return own


def load_new(desk: Desk, upload: Upload) -> None:
    """Open a file. One that was awaited, or has the last one's columns, keeps its formula and settings."""
    desk.note_refused(upload)  # until it has opened
    own = read(desk, upload)
    if desk.own_lesson and (not desk.own or own.table.columns.equals(desk.own.table.columns)):
        open_with_any_formula(desk, desk.own_lesson, own)
    else:
        open_with_any_formula(desk, Lesson(OWN, "", automatic=True), own)


def read_again(desk: Desk, upload: Upload) -> None:
    """Open the table on show, read another way. An option that breaks the visitor's formula is refused.

    The page's own first formula gives way, and is chosen again when a doubtful column has been settled.
    """
    own = read(desk, upload)
    is_guess = desk.lesson.formula == first_formulas(desk.table)[0]
    settled = count_doubts(own) < count_doubts(desk.shown_own)
    formula = "" if is_guess and settled else pickers.with_categories(desk, own)
    if is_guess or not own.table.columns.equals(desk.table.columns):
        open_with_any_formula(desk, replace(desk.lesson, formula=formula), own)
    else:
        desk.open(desk.lesson.with_formula(formula), own)


def count_doubts(own: Own | None) -> int:
    return len(own.reading.problems) if own and own.reading else 0


def open_sheet(desk: Desk, upload: Upload, name: str) -> None:
    """A sheet opens on the formula that it was left with. Other columns get a rate of their own."""
    own = read(desk, upload.on_sheet(name, desk.lesson.formula))
    lesson = desk.lesson
    if not own.table.columns.equals(desk.table.columns):
        lesson = replace(lesson, formula="", pins=(), automatic=True)
    formula = own.upload.options.get("formula", lesson.formula)
    open_with_any_formula(desk, replace(lesson, formula=formula), own)


def edit(desk: Desk, upload: Upload) -> None:
    """An edit that breaks the formula is refused, unless it renames columns. An example becomes own data."""
    own = read(desk, upload)
    lesson = replace(desk.lesson, data=OWN, line=GeneratedLine())
    if own.table.columns.equals(desk.table.columns) and lesson.formula != PLACEHOLDER:
        desk.open(lesson, own)
    else:
        open_with_any_formula(desk, lesson, own)


def open_with_any_formula(desk: Desk, lesson: Lesson, own: Own) -> None:
    """Open the table on the lesson's formula if that fits, and otherwise on the best one that does."""
    lesson, notes = lesson.after(desk.lesson), []
    if lesson.formula not in ("", PLACEHOLDER):
        try:
            return desk.open(lesson.with_formula(lesson.formula), own)
        except InputError as error:
            notes.append(f"The formula {lesson.formula} no longer fits. {str(error).splitlines()[0]}")
    *formulas, simplest = first_formulas(own.table)
    for formula in formulas:
        with suppress(InputError):
            desk.open(lesson.with_formula(formula), own)
            break
    else:
        desk.open(lesson.with_formula(simplest), own)
    desk.warn(notes)
