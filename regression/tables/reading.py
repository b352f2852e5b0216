"""The steps from bytes to a table, in order."""

import os
import re
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa

from regression.errors import InputError
from regression.tables import workbook
from regression.tables.cells import count, quote
from regression.tables.columns import Column, as_text, expected_type, read_column
from regression.tables.layout import SEPARATORS, find_layout, find_separator, split_head, usual_width
from regression.tables.numbers import EITHER, find_decimal
from regression.tables.rows import count_totals, ends_in_sums, find_blank, find_footer
from regression.tables.text import BLOCK, blocks, close_up, count_lines, join, split, to_utf8

MAX_COLUMNS = 5_000  # Applies with `max_cells`: a column costs time and memory even when it is short.
FIRST_LINES = re.compile(rb"(?:[\r\n]*+[^\r\n]++){0,120}(?:\r\n?|\n)?")
NO_ROWS = "There are column names but no rows of data. Add rows, or say that the first row is not a header."


@dataclass(frozen=True)
class Reading:
    """A table, and how it was read."""

    table: pd.DataFrame
    separator: str | None  # " " means runs of whitespace; None, a workbook
    decimal: str
    header: bool
    sheets: tuple[str, ...]
    sheet: str | None
    notes: tuple[str, ...]  # what was skipped or reinterpreted, and why
    problems: dict[str, str]  # column -> why it was left as text, and how to mend it


@dataclass(frozen=True)
class Options:
    separator: str | None
    decimal: str | None
    header: bool | None
    day_first: bool | None
    max_cells: int | None = None
    text: Collection[str] = ()


def read_table(
    source: str | os.PathLike[str] | BinaryIO,
    *,
    sheet: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    day_first: bool | None = None,
    text: Collection[str] = (),
) -> pd.DataFrame:
    """Read delimited text or an xlsx workbook from a path or a binary file.

    Options left as None are worked out from the file. Columns named in `text` stay text. Any other column
    with a stray word among its numbers, or with ambiguous values, raises InputError.
    What was skipped or reinterpreted is listed in the result's `attrs["notes"]`.
    """
    try:
        content = Path(source).read_bytes() if isinstance(source, str | os.PathLike) else source.read()
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot open the file: {error}. Give the path of a file on this computer."
        ) from None
    if not isinstance(content, bytes):
        raise InputError('The file is open as text. Open it with mode "rb", or give its path.')
    text = (text,) if isinstance(text, str) else text
    reading = _read(content, sheet, Options(separator, decimal, header, day_first, text=text), None)
    for name, problem in reading.problems.items():
        raise InputError(f"{problem} To keep the column as text, pass text=[{name!r}].")
    if reading.notes:
        reading.table.attrs["notes"] = reading.notes
    return reading.table


def read(
    content: bytes,
    *,
    sheet: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    day_first: bool | None = None,
    max_cells: int | None = None,
    max_unpacked: int | None = None,
) -> Reading:
    """Like `read_table`, but a doubtful column is left as text and reported, so the others stay usable.

    A table over `max_cells`, or a workbook that unpacks to over `max_unpacked` bytes, is refused unread.
    """
    return _read(content, sheet, Options(separator, decimal, header, day_first, max_cells), max_unpacked)


def memory_needed(content: bytes) -> int:
    """An upper estimate of the extra bytes that `read` takes at its peak, when given limits."""
    if content.startswith(workbook.SIGNATURES):
        with suppress(InputError):
            return 50_000_000 + 5 * workbook.unpacked_size(content)
        return 0
    lines = count_lines(content)
    marks = sum(
        np.bincount(np.frombuffer(block, np.uint8), minlength=256) for block in blocks(content or b" ")
    )
    cells = lines + sum(int(np.asarray(marks)[ord(separator)]) for separator in SEPARATORS)
    return 8_000_000 + min(40 * len(content), 40_000_000) + 2 * len(content) + 9 * cells + 16 * lines


def _read(content: bytes, sheet: str | None, options: Options, max_unpacked: int | None) -> Reading:
    if options.separator not in (None, *SEPARATORS) or options.decimal not in (None, ".", ","):
        raise InputError(f'The separator must be one of {SEPARATORS}, and the decimal mark "." or ",".')
    try:
        if content.startswith(workbook.SIGNATURES):
            return _read_workbook(content, sheet, options, max_unpacked)
        return _read_text(content, options)
    finally:
        pa.default_memory_pool().release_unused()


def _read_workbook(content: bytes, sheet: str | None, options: Options, max_unpacked: int | None) -> Reading:
    book = workbook.open_workbook(content, options.max_cells, max_unpacked)
    sheets = workbook.sheet_names(book, hidden=True)
    if sheet is not None and sheet not in sheets:
        raise InputError(
            f"There is no sheet {quote(str(sheet))}. Choose from {', '.join(map(quote, sheets))}."
        )
    readings, errors = [], []
    for name in workbook.sheet_names(book, hidden=False) if sheet is None else (sheet,):
        try:
            reading = _read_text(workbook.sheet_as_text(book, name), replace(options, separator=","), True)
        except InputError as error:
            errors.append(f"Sheet {quote(name)}: {error}")
            continue
        readings.append(replace(reading, separator=None, sheets=sheets, sheet=name))
        # A cover sheet is a few lines of words, so look on for one with numbers.
        if reading.table.shape[1] > 1 and (reading.problems or reading.table.select_dtypes("number").size):
            return readings[-1]
        del readings[1:]
    if not readings:
        raise InputError(
            errors[0] if errors else "This workbook has no visible sheet. Choose a sheet by name."
        )
    return readings[0]


def _read_text(data: bytes, options: Options, from_sheet: bool = False) -> Reading:
    data = data if from_sheet else to_utf8(data)
    limited = options.max_cells is not None
    head = next(FIRST_LINES.finditer(data, 0, BLOCK if limited else len(data)))[0]
    longest = max(map(len, head.splitlines()), default=0)
    if limited and longest > BLOCK // 2:
        raise InputError("A line of this file is over 500 kB long. A table needs one line for each row.")
    separator = options.separator or find_separator(head)
    rows, starts = split_head(head, separator)
    width = usual_width(rows)
    if options.max_cells is not None:
        lines = count_lines(data)
        if width > MAX_COLUMNS or (lines - 1) * width > options.max_cells:
            raise InputError(
                f"This file has {count(lines, 'line')} of {count(width, 'column')}, over the limit of "
                f"{options.max_cells:,} cells or {MAX_COLUMNS:,} columns. Remove some rows or columns."
            )
    layout = find_layout(rows, separator, options.header)
    notes = list(layout.notes)

    sample = [cell for row in rows[layout.skip :] for cell in row[:100]]
    found = None if from_sheet else find_decimal(sample[:3000])
    decimal = options.decimal or found or "."
    trust = "chosen" if options.decimal else "found" if found or separator == "," else "assumed"
    if decimal == ",":
        notes.append("The comma is read as the decimal mark.")
    elif trust == "assumed" and separator == ";" and (doubt := next(filter(EITHER.fullmatch, sample), "")):
        notes += [f"The point in {quote(doubt)} is read as the decimal mark."] * ("." in doubt)

    # A sheet's own numbers are written with a point, whatever its text cells use.
    mark = "." if from_sheet else decimal
    body = [row for row in rows[layout.skip :][: 5 + 20_000 // width] if len(row) == width]
    types = [
        pa.string() if name in options.text else expected_type([row[j] for row in body], mark)
        for j, name in enumerate(layout.names)
    ]

    if separator == " " or f"{separator} ".encode() in head:
        data = join(close_up(block, separator) for block in blocks(data))
        head = close_up(head, separator)
    offset = sum(map(len, head.splitlines(keepends=True)[: starts[layout.skip]]))
    if offset >= len(data):
        raise InputError(NO_ROWS)
    block = min(max(BLOCK, 4096 * width), 8 * BLOCK) + 2 * longest
    cells, asides = split(data, separator, mark, offset=offset, skip=layout.skip, types=types, block=block)
    del data

    # `kept` marks the rows of the file that are in the table, so that a message can give a row's number.
    kept = np.ones(layout.skip + len(cells[0]) + len(asides), bool)
    kept[: layout.skip] = kept[[row - 1 for row in asides]] = False
    blank = find_blank(cells)
    if blank.all():
        raise InputError(NO_ROWS)
    footer = find_footer(cells, blank)
    if blanks := int(blank.sum()) + sum(not text for text in asides.values()):
        notes.append(f"Skipped {count(blanks, 'row')} with no values.")
    if remarks := [text for text in asides.values() if text]:
        notes.append(f"Skipped {count(len(remarks), 'row')} of remarks, starting with {quote(remarks[0])}.")
    notes += [f"Skipped row {_row(kept, i):,}: {footer[i]}." for i in sorted(footer)]
    blank[list(footer)] = True
    kept[kept.copy()] = ~blank
    keep = pa.array(~blank) if blank.any() else None

    columns: dict[str, np.ndarray] = {}
    problems = {}
    names = [unicodedata.normalize("NFC", " ".join(name.split())) for name in layout.names]
    taken, empty, freed = set(names), 0, 0
    for j, given in enumerate(names):
        strings = cells.pop(0) if keep is None else cells.pop(0).filter(keep)
        if layout.names[j] in options.text:
            column = Column(as_text(strings))
        else:
            column = read_column(strings, decimal, trust, options.day_first)
        unnamed = not given or bool(re.fullmatch(r"Unnamed: \d+", given))
        if (unnamed or not layout.header) and strings.null_count == len(strings):
            empty += 1
        elif unnamed and not columns and width > empty + 1 and _is_counter(column.values):
            notes.append(f"Dropped column {j + 1}: it has no name and only numbers the rows.")
        else:
            name = given
            if unnamed or name in columns:
                name = _unused((f"V{j + 1}" if columns else "row") if unnamed else given, taken)
                notes.append(
                    f"Column {j + 1} has {'no' if unnamed else 'a repeated'} name; it is {quote(name)}."
                )
            columns[name] = column.values
            if column.problem:
                problems[name] = (
                    f"Column {quote(name)}, row {_row(kept, column.position):,}: {column.problem}"
                )
            if column.note:
                notes.append(f"Column {quote(name)} {column.note}")
        freed += strings.nbytes
        del strings
        if freed > 16 * BLOCK:
            freed = 0
            pa.default_memory_pool().release_unused()
    if empty:
        notes.append(f"Dropped {count(empty, 'empty column')} with no name.")
    if not columns:
        raise InputError(NO_ROWS)

    table = pd.DataFrame(columns, copy=False)
    if not footer and ends_in_sums(table):
        notes.append(f"Skipped row {_row(kept, -1):,}: it is the total or average of the rows above.")
        table = table.iloc[:-1]
    for name in [name for name, values in columns.items() if values.dtype == "str"][:3]:
        if totals := count_totals(table[name]):
            notes.append(f"Column {quote(name)} marks {count(totals, 'row')} as a total, kept here as data.")
    return Reading(table, separator, decimal, layout.header, (), None, tuple(notes), problems)


def _row(kept: np.ndarray, position: int) -> int:
    return int(np.flatnonzero(kept)[position]) + 1


def _is_counter(values: np.ndarray) -> bool:
    """Whether these are row numbers, perhaps of a table that was then filtered or sorted."""
    if values.dtype != np.int64 or values.min() < 0:
        return False
    return bool(np.diff(np.sort(values)).all())


def _unused(name: str, taken: set[str]) -> str:
    """`name`, or else `name.1`, `name.2` and so on, as in R. The result is added to `taken`."""
    candidates = (f"{name}.{k}" if k else name for k in range(len(taken) + 1))
    result = next(candidate for candidate in candidates if candidate not in taken)
    taken.add(result)
    return result
