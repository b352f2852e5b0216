"""What one visitor may ask of a shared server, and the one memory budget that all of them share."""

import os
import threading
from contextlib import suppress
from weakref import WeakKeyDictionary

import pandas as pd
import streamlit as st

from regression.errors import InputError
from regression.fit.exact import Fit
from regression.formula.design import Design
from regression.formula.syntax import Misplaced
from regression.formula.terms import Model
from regression.formula.values import width
from regression.runs.loop_path import steps_stored
from regression.runs.settings import Settings

MB = 2**20
UPLOAD_MB = st.get_option("server.maxUploadSize")  # the other sizes follow from this one setting
BUDGET = int(os.environ.get("DESCENT_LAB_MEMORY_MB", 10 * UPLOAD_MB)) * MB
MAX_CELLS = 250_000 * UPLOAD_MB  # of a table, and of a design matrix
MAX_UNPACKED = 2 * UPLOAD_MB * MB  # a workbook, unzipped
HOW_TO_RAISE = (
    f"Files of up to {UPLOAD_MB} MB are read here. For more, run descent-lab on your own computer, "
    "or raise server.maxUploadSize."
)
BUSY = "The server is busy with other large uploads. Try again soon, or use a smaller file."
SMALL_FILE = MB  # up to this size, a file can be edited, and the browser tab keeps it

_claims: WeakKeyDictionary[object, int] = WeakKeyDictionary()
_lock = threading.Lock()


def claim(visitor: object, size: int) -> None:
    """Ask that a visitor may hold this many bytes. Past the budget, that is refused."""
    with _lock:
        others = sum(held for other, held in _claims.items() if other is not visitor)
        if size > BUDGET:
            raise InputError(
                f"This needs about {size // MB:,} MB of memory, counting any data that you have loaded, and "
                f"the server allows {BUDGET // MB:,} MB. Use fewer rows or columns. {HOW_TO_RAISE}"
            )
        if size <= _claims.get(visitor, 0):
            return
        if size + others > BUDGET:
            raise InputError(BUSY)
        _claims[visitor] = size


def record(visitor: object, size: int) -> None:
    """Note what is held after a change, which gives back whatever was claimed only for a while."""
    with _lock:
        _claims[visitor] = size


def running_memory(fit: Fit, settings: Settings) -> int:
    if settings.algorithm.closed_form:
        return 0
    terms = len(fit.names)
    return 8 * (terms + 2) * min(settings.iterations, steps_stored(terms))  # with room for their numbers


def reading_memory(content: bytes) -> int:
    """A workbook can take 50 times its size to read. The limits on cells and unpacking cap that."""
    return min(50 * len(content), BUDGET // 2)


def fitting_memory(model: Model, table: pd.DataFrame) -> int:
    """Beyond the table itself: six vectors for the fit, and some for each column that must be computed."""
    vectors = 6
    for node in (model.response, *model.used.values()):
        if node.kind != "name" or table[node.text].dtype.kind not in "if":
            with suppress(Misplaced):  # the fit reports it
                vectors += width(node) + 2
    return 8 * vectors * len(table)


def check_cells(design: Design) -> None:
    if (cells := design.n * len(design.names)) > MAX_CELLS:
        raise InputError(
            f"{design.n:,} rows by {len(design.names)} model columns make {cells:,} cells, "
            f"over the limit of {MAX_CELLS:,}. Use fewer terms or rows."
        )
