"""One visitor's lesson, data and run. Only a Desk's own methods write its fields.

Every change of lesson goes through `Desk.open`, whole or not at all.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd

from regression.errors import InputError
from regression.fit.exact import Fit, lm
from regression.fit.factor import factorize
from regression.fit.held_out import hold_out, split
from regression.formula.design import build_design
from regression.formula.opening import PLACEHOLDER
from regression.formula.terms import read_formula
from regression.page import limits, show
from regression.page.kept import Kept, to_text
from regression.page.own import Own, Upload
from regression.runs import allowance
from regression.runs.allowance import MAX_BATCH, most_iterations
from regression.runs.methods import METHODS
from regression.runs.problem import build_problem
from regression.runs.remedy import Remedy, better_ridge, opening, opening_note, remedy, with_batches
from regression.runs.run import Run, run_descent
from regression.runs.settings import Settings
from regression.share.lessons import MOST_PINS, OWN, Lesson, View, first_lesson
from regression.share.scenes import parts_shown, scene_of
from regression.tables.examples import EXAMPLES, example
from regression.teaching.compare import good_settings
from regression.teaching.sample import Sample, sample
from regression.words import plural


class Desk:
    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        """Free the visitor's data, and go back to the first example."""
        self.kept: Kept | None = None  # the tab's table, whether or not it is open
        self.set_aside: Kept | None = None  # an edited table that a new one replaced
        self.own_lesson: Lesson | None = None  # for the own table: as it was left, or as it should open
        self.addresses: dict[str, Any] = {}  # what the tab keeps for each address that was opened in it
        self.typed: dict[str, str] = {}  # an answer to check, or a question to share
        self.storage_full = False
        self._places: dict[Settings, int] = {}  # of the pins
        self.method_pins: tuple[Settings, ...] = ()  # what "Pin every method" last pinned
        self.close_table()

    def close_table(self) -> None:
        """Go back to the first example. The tab's copy of the table stays."""
        limits.record(self, 0)
        self.lesson = first_lesson("mtcars")
        self.run = run_descent(lm(self.lesson.formula, example("mtcars")), self.lesson.settings)
        self.own: Own | None = None
        self.request = ""  # why the page asks for a table, in place of showing a lesson
        self.refused: Upload | None = None  # the latest file, if it would not open
        self.note = ""  # what the page had to choose or change
        self.warnings: list[str] = []
        self._memo: dict[str, tuple[Any, Any]] = {}

    @property
    def view(self) -> View:
        return self.lesson.view

    @property
    def fit(self) -> Fit:
        return self.run.fit

    @property
    def table(self) -> pd.DataFrame:
        return self.fit.design.table

    @property
    def shown_own(self) -> Own | None:
        """The visitor's table, unless they are looking at an example."""
        return self.own if self.lesson.data == OWN else None

    @property
    def is_unsettled(self) -> bool:
        """Whether the table on show has no column of numbers until the visitor settles one."""
        return self.lesson.formula == PLACEHOLDER and self.shown_own is not None

    @property
    def parts(self) -> set[str]:
        """The parts of the page that are on show: see share/scenes.py."""
        return parts_shown(self.lesson)

    @property
    def stamp(self) -> str:
        """Tells the table on show from any other."""
        return self.shown_own.stamp if self.shown_own else self.lesson.data

    @property
    def rows(self) -> Sample:
        return self.remember("rows", None, lambda: sample(self.fit))

    @property
    def remedy(self) -> Remedy | None:
        most = most_iterations(self.fit, self.run.settings)
        return self.remember("remedy", self.run.settings, lambda: remedy(self.run, most))

    @property
    def batch_advice(self) -> str:
        """Beside a remedy that gives up the mini-batches, what works with them."""
        settings = replace(self.run.settings, learning_rate=None)
        if self.view.hidden or not settings.algorithm.in_batches:
            return ""
        if not self.remedy or self.remedy.settings.algorithm.in_batches:
            return ""
        return self.remember("batches", settings, lambda: with_batches(self.fit, settings))

    @property
    def better_ridge(self) -> Remedy | None:
        return self.remember("ridge", self.run.settings, lambda: better_ridge(self.run))

    def adopt(self, offer: Remedy) -> None:
        self.change_lesson(settings=offer.settings, automatic=False)

    @property
    def pinned(self) -> dict[Settings, Run]:
        """The run of each pin. One that cannot run here is passed over."""
        return self.remember("pins", self.lesson.pins, self.run_pins)

    def pins_run_so_far(self) -> dict[Settings, Run]:
        return self._memo["pins"][1] if "pins" in self._memo else {}

    def run_pins(self) -> dict[Settings, Run]:
        """Run the pins that are new. They share what is left of the action's allowance."""
        pins, runs = self.lesson.pins, {}
        known = self.pins_run_so_far() | {self.run.settings: self.run}
        for done, pin in enumerate(pins):
            with suppress(InputError):
                runs[pin] = known.get(pin) or self.run_pin(pin, share=1 / (len(pins) - done))
        return runs

    def run_pin(self, pin: Settings, share: float) -> Run:
        settings = within_limits(self.fit, pin)[0]
        if settings.learning_rate is None:
            settings = opening(self.fit, settings)
        settings = replace(settings, iterations=allowance.granted(self.fit, settings, share))
        limits.claim(self, self.memory() + limits.running_memory(self.fit, settings))
        return run_descent(self.fit, settings)

    def pin_places(self) -> dict[Settings, int]:
        """Each pin's place, which sets its color. It keeps that place until it is taken off."""
        places = {pin: place for pin, place in self._places.items() if pin in self.pinned}
        for pin in self.pinned:
            if pin not in places:
                places[pin] = min(set(range(MOST_PINS)) - set(places.values()))
        self._places = places
        return places

    def pin_every_method(self) -> None:
        """Pin one run of each method, at settings that suit it. The visitor's own pins are never replaced."""
        if own := set(self.lesson.pins) - set(self.method_pins):
            raise InputError(
                f"Pinning every method takes all {MOST_PINS} places. "
                f"First take off your {plural(len(own), 'pin')}, under the charts."
            )
        pins = []
        for method in METHODS:
            settings = replace(self.run.settings.without_stop_rules(), method=method)
            most = most_iterations(self.fit, settings)
            pins.append(good_settings(self.fit, replace(settings, iterations=min(settings.iterations, most))))
        self.open(replace(self.lesson, pins=tuple(pins)).with_view(log=True))
        self.method_pins = self.lesson.pins

    def remember[T](self, name: str, key: object, compute: Callable[[], T]) -> T:
        """A cache with one entry for each name, private to the visitor and emptied by a new fit."""
        if not self.remembers(name, key):
            self._memo[name] = key, compute()
        return self._memo[name][1]

    def remembers(self, name: str, key: object) -> bool:
        return name in self._memo and self._memo[name][0] == key

    def forget_backdrops(self) -> None:
        """The stage's unmoving parts are built once for each run of the whole page."""
        self._memo.pop("backdrops", None)
        self._memo.pop("scenery", None)

    @property
    def first_start(self) -> tuple[float, ...] | None:
        """The start that the scene or the example opens with. None is zero."""
        lesson = self.lesson
        if scene := scene_of(lesson):
            return scene.lesson.settings.start
        first = first_lesson(lesson.data) if lesson.data in EXAMPLES else None
        return first.settings.start if first and first.formula == lesson.formula else None

    def change(self, **settings: object) -> None:
        """Change some settings. A start that was moved stays the same line under another scaling."""
        lesson = replace(self.lesson.with_settings(**settings), automatic=False)
        old, new = self.lesson.settings, lesson.settings
        rescaled = (new.scaling, new.ddof) != (old.scaling, old.ddof)
        if rescaled and "start" not in settings and old.start not in (None, self.first_start):
            theta = build_problem(self.fit, new).coordinates.from_data(self.run.at(0))
            lesson = lesson.with_settings(start=[float(f"{value:.12g}") for value in theta])
        self.open(lesson)

    def change_lesson(self, **changes: Any) -> None:
        self.open(replace(self.lesson, **changes))

    def change_view(self, **changes: Any) -> None:
        self.open(self.lesson.with_view(**changes))

    def note_typed(self, name: str, text: str) -> None:
        self.typed[name] = text

    def note_storage(self, full: bool) -> None:
        self.storage_full = full

    def note_refused(self, upload: Upload) -> None:
        """Keep a file until one opens, so that it can be read another way. A large one is not kept."""
        self.refused = upload if len(upload.content) <= limits.SMALL_FILE else None

    def note_address(self, name: str, work: dict[str, Any]) -> None:
        """Keep the work done at an address. The latest address comes last."""
        self.addresses.pop(name, None)
        self.addresses[name] = work

    def warn(self, warnings: list[str]) -> None:
        self.warnings = warnings

    def restore_tables(self, kept: Kept | None, set_aside: Kept | None) -> None:
        """Take the tables that the browser tab had, without opening them."""
        self.kept, self.set_aside = kept, set_aside
        self.own_lesson = kept.lesson if kept else None

    def set_formula(self, formula: str) -> None:
        if formula.strip() != self.lesson.formula:
            self.open(self.lesson.with_formula(formula.strip()))

    def open(self, lesson: Lesson, own: Own | None = None, fit: Fit | None = None) -> None:
        """Show a lesson, perhaps on a new table of the visitor's own. An InputError leaves all as it was."""
        run = self.run
        if fit is None and (own or lesson.model != self.lesson.model):
            fit = self.fitted(lesson, own or self.own)
        fit = fit or self.fit
        settings, notes = within_limits(fit, lesson.settings)
        if fit is not self.fit or settings != run.settings:
            allowance.spend(fit, settings)
            if settings.learning_rate is None:
                asked, settings = settings, opening(fit, settings)
                notes.append(opening_note(fit, asked, settings))
            limits.claim(self, self.memory() + limits.running_memory(fit, settings))
            with show.progress("Running the loop") as progress:
                run = run_descent(fit, settings, progress)
        if fit is not self.fit:
            self._memo = {}
        if run is not self.run:
            self.note, self.warnings, self.refused = " ".join(notes), [], None
        self.lesson, self.run, self.request = replace(lesson, settings=settings), run, ""
        if own and own is not self.own:
            self.take_table(own)
        if lesson.data == OWN and self.kept:
            self.own_lesson, self.kept = self.lesson, replace(self.kept, lesson=self.lesson)

    def take_table(self, own: Own) -> None:
        """Make this the tab's table. If that would lose edits, the old one is set aside."""
        old, new = self.kept, Kept(to_text(own), self.lesson)
        edited_further = self.own and own.upload.is_edited
        if old and old.file != new.file and not edited_further and old.has_edits():
            self.set_aside = old
        self.own, self.kept = own, new

    def bring_back(self, open_kept: Callable[[Kept], None]) -> None:
        """Return to the table that was set aside. One with edits of its own takes its place there."""
        if wanted := self.set_aside:
            old = self.kept
            open_kept(wanted)
            self.set_aside = old if old and old.has_edits() else None

    def fitted(self, lesson: Lesson, own: Own | None) -> Fit:
        table = own.table if own and lesson.data == OWN else lesson.example()
        model = read_formula(lesson.formula, list(table.columns))
        tables = sum(each.size for each in {own, self.own} if each)
        limits.claim(self, tables + limits.fitting_memory(model, table))
        design = build_design(lesson.formula, table)
        limits.check_cells(design)
        if not lesson.holdout:
            return Fit(design, factorize(design))
        training, held_out = split(design, lesson.holdout, lesson.settings.seed)
        factor = factorize(training)
        return Fit(training, factor, test=hold_out(held_out, factor.origin))

    def ask_for_table(self, why: str, lesson: Lesson | None = None) -> None:
        """Show only a request for a table. The lesson, if one is given, waits for the upload."""
        self.close_table()
        if lesson:
            self.change_lesson(view=lesson.view)
            self.own_lesson = lesson
        self.request = why

    def memory(self) -> int:
        """The bytes that this visitor holds now."""
        runs = (self.run, *self.pins_run_so_far().values())
        size = sum(limits.running_memory(self.fit, run.settings) for run in runs)
        size += self.remember(
            "memory", None, lambda: limits.fitting_memory(self.fit.design.model, self.table)
        )
        size += sum(len(each.file) for each in (self.kept, self.set_aside) if each)
        return size + (self.own.size if self.own else 0)


def within_limits(fit: Fit, settings: Settings) -> tuple[Settings, list[str]]:
    """The settings as the page can run them on this model, and a note on each that had to be changed."""
    notes = []
    if settings.start is not None and len(settings.start) != len(fit.names):
        given, needed = plural(len(settings.start), "number"), plural(len(fit.names), "term")
        notes.append(f"The start had {given} for {needed}, so it is zero now.")
        settings = replace(settings, start=None)
    if settings.batch_size > MAX_BATCH:
        notes.append(f"The batch size is limited to {MAX_BATCH:,}.")
        settings = replace(settings, batch_size=MAX_BATCH)
    if settings.iterations > (most := most_iterations(fit, settings)):
        notes.append(f"This method runs step by step, so it is limited to {most:,} iterations here.")
        settings = replace(settings, iterations=most)
    return settings, notes
