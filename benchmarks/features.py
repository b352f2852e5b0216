"""Every tab, method and export, on small and large data: the server's time, with nothing cached."""

import logging
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from streamlit.testing.v1 import AppTest

import regression as rg
from benchmarks.timing import Rows, best, ms, numeric_table
from regression.answers.watch import Watch
from regression.page import limits
from regression.page.own import Own, Upload
from regression.runs.methods import METHODS
from regression.share import exports, scripts
from regression.share.lessons import OWN, TABS, Lesson
from tests.browser import ROOT

SHAPES = ((32, 1), (100_000, 10), (1_000_000, 10), (5_000, 500))


def rows() -> Rows:
    logging.disable(logging.WARNING)
    limits.BUDGET, limits.MAX_CELLS = 8 * limits.BUDGET, 8 * limits.MAX_CELLS  # as with descent-lab
    yield "Rerun after", *(f"{n:,} × {p}" for n, p in SHAPES)
    measure(numeric_table(32, 1))  # imports and first-use costs
    columns = [measure(numeric_table(n, p)) for n, p in SHAPES]
    for name in columns[0]:
        yield name, *(ms(column[name]) for column in columns)


def clipped_loop(table: pd.DataFrame) -> Watch:
    """200 steps with a clipped gradient. That is no known slip, so the judge tries them all."""
    X, y = np.column_stack([np.ones(len(table)), table.drop(columns="y")]), table["y"].to_numpy()
    watch, beta = rg.watch(X, y), np.zeros(X.shape[1])
    for _ in range(200):
        beta = beta - 0.001 * np.clip(X.T @ (X @ beta - y) / len(y), -0.1, 0.1)
        watch(beta)
    return watch


def measure(table: pd.DataFrame) -> dict[str, float]:
    """The seconds that each feature takes on this table."""
    app = AppTest.from_file(ROOT / "app.py", default_timeout=600).run()
    desk, seconds = app.session_state["visit"].desk, {}

    def rerun(name: str, change: Callable[[], None]) -> None:
        start = time.perf_counter()
        change()
        app.run()
        seconds[name] = time.perf_counter() - start
        assert not app.exception, name

    rerun("New data", partial(desk.open, Lesson(OWN, "y ~ ."), Own(Upload("table", b""), table)))
    opening = desk.lesson
    rerun("Learning rate", partial(desk.change, learning_rate=desk.run.learning_rate / 2))
    for tab, title in TABS.items():
        rerun(f"Tab: {title}", partial(desk.change_view, tab=tab))
    rerun("Scaling: whiten", partial(desk.open, opening.with_settings(scaling="whiten")))
    rerun("Ridge", partial(desk.open, opening.with_settings(ridge=1.0)))
    rerun("Hold out 30%", partial(desk.open, replace(opening, holdout=0.3)))
    rerun("Learning rate, with rows held out", partial(desk.change, learning_rate=desk.run.learning_rate / 2))
    desk.open(opening)
    for method in list(METHODS)[1:]:
        rerun(f"Method: {method}", partial(desk.open, opening.with_settings(method=method)))
    by_row = opening.with_settings(method="minibatch", batch_size=1, iterations=100_000, learning_rate=1e-5)
    rerun("Row by row, up to 100,000 steps", partial(desk.open, by_row))
    desk.open(opening)
    rerun("Pin every method", desk.pin_every_method)
    seconds["`run.plot()`"] = best(lambda: desk.run.plot().to_dict(), 1)
    unrelated = [1.234567 + j for j in range(len(desk.fit.terms))]
    seconds["`explain`, no cause found"] = best(partial(rg.explain, desk.run, unrelated), 1)
    seconds["`watch.report()`, no cause found"] = best(clipped_loop(table).report, 1)
    for name, export in (
        ("history", exports.history_csv),
        ("predictions", exports.predictions_csv),
        ("script", partial(scripts.script, language=scripts.R)),
    ):
        seconds[f"Download: {name}"] = best(partial(export, desk.run), 1)
    return seconds
