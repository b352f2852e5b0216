"""One visitor's state. Every change goes through `Desk.open`, which happens whole or not at all."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

import pandas as pd

from regression import tables
from regression.design import build_design
from regression.errors import InputError
from regression.exact import Fit, lm
from regression.examples import Line, example
from regression.factor import factorize
from regression.formula.syntax import Misplaced
from regression.formula.terms import Model, read_formula
from regression.formula.values import width
from regression.lessons import OWN, Lesson, first_lesson
from regression.page import limits
from regression.page.own import Own, Upload
from regression.recording import Progress
from regression.remedy import opening
from regression.runs import Run, follow
from regression.sample import Sample, sample
from regression.settings import Settings
from regression.words import number

T = TypeVar("T")
KEEP_FILE = 20 * limits.MB  # a smaller file stays in memory, so that it can be read again another way


class Desk:
    lesson: Lesson
    run: Run

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.visits = 0  # reruns so far
        self.loads = 0  # how many times the table has been replaced, other than by editing
        self.clear()

    def clear(self) -> None:
        """Forget the visitor's data and go back to the first example."""
        self.own: Own | None = None
        self.own_lesson: Lesson | None = None  # to come back to after looking at an example
        self.upload: Upload | None = None  # the latest file, even if it could not be read
        self.awaited: Settings | None = None  # from a link that lacks its data
        self.pending: dict[str, Callable[[], None]] = {}  # by widget
        self.errors: dict[str, str] = {}  # by widget
        self.warnings: list[str] = []
        self.memo: dict[str, tuple[Any, Any]] = {}
        self.editing: tuple[pd.DataFrame, pd.DataFrame] | None = None  # the editor's first and latest table
        self.progress: Progress | None = None
        self.loads += 1
        self.lesson = first_lesson("mtcars")
        self.run = follow(lm(self.lesson.formula, example("mtcars")), self.lesson.settings)
        self.opened_with, self.note = self.lesson.settings, ""
        limits.claim(self, 0)

    @property
    def fit(self) -> Fit:
        return self.run.fit

    @property
    def table(self) -> pd.DataFrame:
        return self.fit.design.table

    @property
    def rows(self) -> Sample:
        return self.remember("rows", None, lambda: sample(self.fit))

    def remember(self, name: str, key: object, compute: Callable[[], T]) -> T:
        """A cache with one entry for each name, private to the visitor and emptied by a new fit."""
        memo = self.memo
        if name not in memo or memo[name][0] != key:
            memo[name] = key, compute()
        return memo[name][1]

    def change(self, **settings: object) -> None:
        self.open(self.lesson.with_settings(**settings))

    def view(self, **changes: Any) -> None:
        self.open(replace(self.lesson, **changes))

    def open(self, lesson: Lesson, own: Own | None = None) -> None:
        """Show a lesson, perhaps on a new table of the visitor's own. An InputError leaves all as it was."""
        new_table = own is not None or (lesson.data, lesson.line) != (self.lesson.data, self.lesson.line)
        try:
            fit = self.fit
            if new_table or lesson.formula != self.lesson.formula:
                fit = self.fitted(lesson, own or self.own)
            settings, note = workable(fit, lesson.settings)
            run = (
                self.run
                if (fit, settings) == (self.fit, self.run.settings)
                else follow(fit, settings, self.progress)
            )
            if fit is not self.fit:
                self.memo = {}
            if run is not self.run:
                self.note, self.warnings = note, []
            if lesson.settings.learning_rate is None:
                self.opened_with = settings
            self.lesson, self.run, self.own = replace(lesson, settings=settings), run, own or self.own
            self.loads += new_table
            if lesson.data == OWN:
                self.own_lesson = self.lesson
        finally:
            self.claim(working_memory(self.fit.design.model, self.table))

    def fitted(self, lesson: Lesson, own: Own | None) -> Fit:
        if lesson.data == OWN and own:
            table = own.table
        else:
            table = lesson.line.table() if lesson.data == "generated" else example(lesson.data)
        model = read_formula(lesson.formula, list(table.columns))
        if lesson.data == OWN and own:
            own.check(model)
        self.claim(working_memory(model, table) + (own.size if own and own is not self.own else 0))
        design = build_design(lesson.formula, table)
        if (cells := design.n * len(design.names)) > limits.MAX_CELLS:
            raise InputError(
                f"{design.n:,} rows by {len(design.names)} model columns make {cells:,} cells, "
                f"over the limit of {limits.MAX_CELLS:,}. Use fewer terms or rows."
            )
        return Fit(design, factorize(design))

    def claim(self, extra: int) -> None:
        limits.claim(
            self, extra + (self.own.size if self.own else 0) + len(self.upload.content if self.upload else "")
        )

    def set_formula(self, formula: str) -> None:
        """Settings that the visitor chose are kept. Ones that the page chose are chosen again."""
        lesson = replace(self.lesson, formula=formula.strip())
        if lesson.formula != self.lesson.formula and lesson.settings == self.opened_with:
            lesson = lesson.with_settings(learning_rate=None, scaling="none", start=None)
        self.open(lesson)

    def open_example(self, lesson: Lesson) -> None:
        self.open(replace(lesson, tab=self.lesson.tab))
        self.opened_with = self.lesson.settings

    def load(self, upload: Upload) -> None:
        """Read a file and open it with settings that converge."""
        content, again = upload.content, self.upload is not None and upload.content is self.upload.content
        if len(content) > limits.MAX_UPLOAD:
            raise InputError(f"The file is over the limit of {limits.MAX_UPLOAD // limits.MB} MB.")
        try:
            self.upload = Upload(upload.name, b"", upload.options)
            self.claim(len(content) + tables.memory_needed(content))
            if len(content) <= KEEP_FILE:
                self.upload = upload
            reading = tables.read(
                content, max_cells=limits.MAX_CELLS, max_unpacked=limits.MAX_UNPACKED, **upload.options
            )
        finally:
            self.claim(0)
        own = Own(upload.name, reading.table, reading)
        chosen = self.lesson.settings if again and self.lesson.settings != self.opened_with else None
        lesson = replace(self.lesson, data=OWN, line=Line(), settings=self.awaited or chosen or Settings())
        earlier = [self.own_lesson.formula] if self.own_lesson and (again or self.same_columns(own)) else []
        *choices, last = earlier + own.first_formulas()
        for formula in choices:
            with suppress(InputError):
                self.open(replace(lesson, formula=formula), own)
                break
        else:
            self.open(replace(lesson, formula=last), own)
        self.awaited = None

    def same_columns(self, own: Own) -> bool:
        return self.own is not None and list(own.table.columns) == list(self.own.table.columns)

    def edit(self, table: pd.DataFrame) -> None:
        """An edited example becomes the visitor's own data."""
        base = self.own if self.own and self.lesson.data == OWN else Own("Edited example", table)
        loads = self.loads
        self.open(replace(self.lesson, data=OWN), base.edited(table))
        self.loads = loads


def working_memory(model: Model, table: pd.DataFrame) -> int:
    """Beyond the table itself: a vector for each transformed column, and a few for the fit."""
    with suppress(Misplaced):  # lm() reports it
        computed = sum(
            width(node) + 2 for node in (model.response, *model.used.values()) if node.kind != "name"
        )
        return len(table) * (limits.BYTES_PER_ROW + 8 * computed)
    return 0


def workable(fit: Fit, settings: Settings) -> tuple[Settings, str]:
    """The settings as they can run on this model, and a note on whatever had to be chosen or changed."""
    notes = []
    if settings.start is not None and len(settings.start) != len(fit.terms):
        notes.append(
            f"The start had {len(settings.start)} numbers for {len(fit.terms)} terms, so it is zero now."
        )
        settings = replace(settings, start=None)
    if settings.batch_size > limits.MAX_BATCH:
        notes.append(f"The batch size is limited to {limits.MAX_BATCH:,}.")
        settings = replace(settings, batch_size=limits.MAX_BATCH)
    if settings.iterations > (most := limits.most_iterations(fit, settings)):
        notes.append(f"This method runs step by step, so it is limited to {most:,} iterations here.")
        settings = replace(settings, iterations=most)
    if settings.learning_rate is None:
        asked, settings = settings.scaling, opening(fit, settings)
        scaled = "" if settings.scaling == asked else f"{settings.scaling.removesuffix('e')}ed, "
        why = ", because with less scaling this data crawls" * bool(scaled)
        notes.append(
            f"Opened {scaled}at rate "
            f"{number(settings.learning_rate or 0.0)}{why or ', chosen for this data'}."
        )
    return settings, " ".join(notes)
