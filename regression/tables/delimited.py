"""The steps from delimited text to a table, in order."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from regression.errors import InputError
from regression.tables import advice
from regression.tables.cells import in_quotes
from regression.tables.columns import Column, Remedies, read_column
from regression.tables.layout import FileLayout, Row, find_layout, find_separator, split_head, usual_width
from regression.tables.numbers import find_decimal
from regression.tables.options import Options
from regression.tables.rows import (
    SKIPPED,
    LeftOut,
    RawColumns,
    cells_at,
    find_blank,
    find_remarks,
    find_summaries,
    without,
)
from regression.tables.text import BLOCK, close_up, plain_type, records, split_columns, split_with_care
from regression.words import plural

MAX_FILE_COLUMNS = 5_000  # Applies with `max_cells`: a column costs time and memory even when it is short.
# The head is any comments at the top, and then up to 120 lines that are not empty.
HEAD = re.compile(rb"(?:[\r\n]{0,200}+#[^\r\n]*+){0,5000}+(?:[\r\n]{0,200}+[^\r\n]++){0,120}(?:\r\n?|\n)?")
BLANK_LINE = re.compile(rb"\n[,;|\t]*(?=\r?\n)")
NO_ROWS = "There are column names but no rows of data. Add rows, or say under Header that there is none."


@dataclass(frozen=True)
class Reading:
    """A table, and how it was read."""

    table: pd.DataFrame
    separator: str | None  # " " means runs of whitespace; None, a workbook
    decimal: str
    header: bool
    notes: tuple[str, ...]  # what was reinterpreted, and how
    left_out: tuple[LeftOut, ...]  # blank rows are only counted, in a note
    problems: dict[str, str]  # column -> why it was left as text, and how to mend it
    remedies: dict[str, Remedies]
    utf8: bytes = field(repr=False)
    sheets: tuple[str, ...] = ()
    sheet: str | None = None

    @property
    def source(self) -> str:
        """The text that was read. For a workbook, that is its sheet as delimited text."""
        return self.utf8.decode(errors="replace")


def read_text(source: bytes, options: Options) -> Reading:
    """The table in UTF-8 text. Each step settles the options that the later ones need."""
    data, skipped = without_skipped(source, options)
    rows, separator = read_head(data, options)
    layout = find_layout(rows, separator, options)
    names = name_columns(layout, options)
    options, types = sample_types(rows, layout, names, replace(options, separator=separator))
    if sum(row.value_count > 1 for row in rows[: layout.rows_above]) > 2:  # too many numbers for a title
        advice.refuse_second_table(data, 1, options)
    try:
        cells, asides = split_body(data, rows, layout, types, options)
    except InputError:
        advice.refuse_second_table(data, layout.rows_above, options)
        raise
    options = replace(options, decimal=settle_decimal(cells, options))

    notes = ["The comma is read as the decimal mark."] if options.decimal == "," else []
    if layout.names is None:
        notes.append("The first row is read as data, so the columns are named V1, V2 and so on.")
    guessed = titles_above(rows, layout) + drop_rows(cells, asides, layout, options, notes)
    left_out = skipped + [replace(each, row=options.in_file(each.row)) for each in guessed]
    columns = read_columns(names, cells, options)
    if any(column.problem for column in columns.values()):
        second = advice.second_table(data, separator, layout.rows_above)
        columns = advice.advise(columns, first_data(rows, layout, guessed), second, options)
    columns = drop_columns(columns, layout, notes)
    return Reading(
        table=pd.DataFrame({name: column.values for name, column in columns.items()}, copy=False),
        separator=separator,
        decimal=options.decimal or ".",
        header=layout.names is not None,
        notes=(*notes, *(column.note for column in columns.values() if column.note)),
        left_out=tuple(sorted(left_out, key=lambda each: each.row)),
        problems={name: column.problem for name, column in columns.items() if column.problem},
        remedies={name: column.remedies for name, column in columns.items() if column.problem},
        utf8=source,
    )


def without_skipped(data: bytes, options: Options) -> tuple[bytes, list[LeftOut]]:
    """The text without the rows to skip, and those of them that are not blank."""
    if not options.skip:
        return data, []
    skip, rest, skipped = set(options.skip), bytearray(), []
    for number, row in enumerate(records(data, options.separator), 1):
        if number not in skip:
            rest += row
        elif text := row.decode(errors="replace").strip():
            skipped.append(LeftOut(number, text, SKIPPED, False))
    return bytes(rest), skipped


def read_head(data: bytes, options: Options) -> tuple[list[Row], str]:
    """The first rows and their separator. A file over the limits is refused here."""
    head = next(HEAD.finditer(data, 0, len(data) if options.max_cells is None else BLOCK))[0]
    if options.max_cells is not None and max(map(len, head.splitlines()), default=0) > BLOCK // 2:
        raise InputError("A line of this file is over 500 kB long. A table needs one line for each row.")
    separator = options.separator or find_separator(head, options.decimal)
    rows = split_head(head, separator)
    if options.max_cells is not None:
        check_size(data, usual_width(rows), options.max_cells)
    return rows, separator


def sample_types(
    rows: list[Row], layout: FileLayout, names: list[str], options: Options
) -> tuple[Options, list[pa.DataType]]:
    """The options with the decimal mark that the first rows prove, and the type to try for each column."""
    body = rows[layout.rows_above :]
    sample = [row.cells for row in body if len(row.cells) == layout.width][: 5 + 3000 // layout.width]
    decimal = options.decimal or find_decimal([pa.array([c for row in sample for c in row], pa.string())])
    has_quotes = any('"' in row.text for row in body)
    if options.separator == "," and layout.width > 1 and not has_quotes:  # No cell can hold a comma.
        decimal = decimal or "."
    types = [
        pa.string() if name in options.text else plain_type([row[j] for row in sample], decimal)
        for j, name in enumerate(names)
    ]
    return replace(options, decimal=decimal), types


def settle_decimal(cells: RawColumns, options: Options) -> str | None:
    """The decimal mark, from the whole file if its first rows left it open."""
    decimal = options.decimal or find_decimal(column for column in cells if column.type == pa.string())
    if options.separator in (",", " ") and len(cells) > 1:  # Decimal commas come with other separators.
        return decimal or "."
    return decimal


def titles_above(rows: list[Row], layout: FileLayout) -> list[LeftOut]:
    above = rows[: layout.rows_above - 1] if layout.names else rows[: layout.rows_above]
    reason = "It is a title or a comment above the table."
    return [LeftOut(row.number, row.text, reason, False) for row in above if any(row.cells)]


def first_data(rows: list[Row], layout: FileLayout, left_out: list[LeftOut]) -> list[Row]:
    """The rows of the head that are in the table."""
    gone = {each.row for each in left_out}
    body = [row for row in rows[layout.rows_above :] if row.number not in gone]
    return [row for row in body if len(row.cells) == layout.width and any(row.cells)]


def read_columns(names: list[str], cells: RawColumns, options: Options) -> dict[str, Column]:
    """Give each column its type. `cells` is emptied on the way, so that no column is stored twice."""
    large = sum(column.nbytes for column in cells) > 8 * BLOCK
    columns = {}
    for name in names:
        columns[name] = read_column(name, cells.pop(0), options)
        if large and columns[name].values.dtype == np.int64:  # Arrow would keep the floats.
            pa.default_memory_pool().release_unused()
    return columns


def check_size(data: bytes, width: int, max_cells: int) -> None:
    breaks = data.count(b"\n") + data.count(b"\r") - data.count(b"\r\n")
    lines = breaks if data.endswith((b"\r", b"\n")) else breaks + 1
    if width > MAX_FILE_COLUMNS or (lines - 1) * width > max_cells:
        raise InputError(
            f"This file has {lines:,} lines of {plural(width, 'column')}, over the limit of "
            f"{max_cells:,} cells or {MAX_FILE_COLUMNS:,} columns. Remove some rows or columns."
        )


def name_columns(layout: FileLayout, options: Options) -> list[str]:
    """A different name for each column: x, x.1, x.2, as in R."""
    given = [
        unicodedata.normalize("NFC", " ".join(name.split())) for name in layout.names or [""] * layout.width
    ]
    names: dict[str, None] = {}
    reserved, repeats = set(given), Counter[str]()
    for j, own_name in enumerate(given):
        default = "row" if layout.names and j == 0 else f"V{j + 1}"
        stem = name = default if is_unnamed(own_name) else own_name
        while name in names or (name != own_name and name in reserved):
            repeats[stem] += 1
            name = f"{stem}.{repeats[stem]}"
        names[name] = None
    for name in options.text:
        if name not in names:
            known = ", ".join(map(in_quotes, list(names)[:20]))
            raise InputError(
                f"There is no column {in_quotes(name)} to keep as text. The columns are {known}."
            )
    return list(names)


def is_unnamed(name: str) -> bool:
    return bool(re.fullmatch(r"|Unnamed: \d+", name))


def split_body(
    data: bytes, rows: list[Row], layout: FileLayout, types: list[pa.DataType], options: Options
) -> tuple[RawColumns, dict[int, str]]:
    """Split the rows of data into columns, which get the given types if every cell agrees.

    Also returns the lines of another width, by their row numbers.
    """
    separator, above = str(options.separator), layout.rows_above
    start = rows[above - 1].end if above else 0
    head = data[: rows[-1].end]
    if separator == " " or close_up(head, separator) != head:
        data, start = close_up(data[start:], separator), 0
    tail = data[-999:]  # Stripping all the data would copy it.
    end = len(data) - len(tail) + len(tail.rstrip(b"\r\n"))
    if start >= end:
        raise InputError(NO_ROWS)
    body, quoted = memoryview(data)[start : end + 1], data.find(b'"', start) >= 0
    rules = pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=quoted, ignore_empty_lines=False)
    # A block must hold the longest row, and each block costs time for each column.
    block = (8 * BLOCK if layout.width > 500 else BLOCK) + 8 * max(len(row.text) for row in rows)
    asides: dict[int, str] = {}
    cells = split_typed(body, rules, block, types, options)
    if cells is None:
        cells, asides = split_with_care(
            body, rules, block, layout.width, lambda row: options.in_file(above + row)
        )
    if not len(cells[0]):
        raise InputError(NO_ROWS)
    refuse_open_quote(body, cells, options.in_file(above + len(cells[0]) + len(asides)))
    return cells, {above + row: text for row, text in asides.items()}


def split_typed(
    body: memoryview, rules: pyarrow.csv.ParseOptions, block: int, types: list[pa.DataType], options: Options
) -> RawColumns | None:
    """The quick way to split. None if a cell or a row does not fit, or a row of NA could pass for blank."""
    try:
        cells = split_columns(body, rules, block, types, options.decimal or ".", options.missing)
    except pa.ArrowInvalid:
        return None
    empty = find_blank(cells).sum()
    return cells if not empty or empty == len(BLANK_LINE.findall(body)) else None


def refuse_open_quote(body: memoryview, cells: RawColumns, last_row: int) -> None:
    """Arrow takes all that follows a quote that never closes as the last cell."""
    last = cells[-1][-1].cast(pa.string()).as_py() or ""
    unquoted = last.rpartition('"')[2].encode()
    if re.search(r"[\r\n]", last) and body[-len(unquoted) :] == unquoted:
        raise InputError(
            f"Row {last_row:,} of the file opens a quote that never closes, at {in_quotes(last)}."
        )


def drop_rows(
    cells: RawColumns, asides: dict[int, str], layout: FileLayout, options: Options, notes: list[str]
) -> list[LeftOut]:
    """Take the rows that are not data out of `cells`, and list them with the lines that did not fit."""
    fits = np.ones(1 + layout.rows_above + len(cells[0]) + len(asides), bool)
    fits[: 1 + layout.rows_above] = fits[list(asides)] = False
    numbers = np.flatnonzero(fits)  # of each position's row in the file
    blank = find_blank(cells)
    units = np.flatnonzero(np.isin(numbers[:200], layout.units))
    reasons = find_remarks(cells, blank, layout.names) | dict.fromkeys(
        units.tolist(), "It holds units or more of the header, and no values."
    )
    summaries, totals = find_summaries(cells, without(~blank, reasons), options.decimal or ".")
    reasons |= dict.fromkeys(summaries, "Its label and its numbers show that it summarizes other rows.")
    reasons = {i: reason for i, reason in reasons.items() if not options.keeps(numbers[i])}
    is_data = without(~blank, reasons)
    if not is_data.any():
        raise InputError(NO_ROWS)

    reason = "It is a comment or a note, and does not have the table's columns."
    left_out = [LeftOut(row, text, reason, False) for row, text in asides.items() if text]
    if blanks := int(blank.sum()) + len(asides) - len(left_out):
        notes.append(f"Skipped {plural(blanks, 'blank row')}.")
    for i in totals[:3]:
        row = is_data[: i + 1].sum()
        notes.append(f"Data row {row:,} is labeled as a total, but is kept: it is not the sum of the others.")
    for i, reason in reasons.items():
        text = str(options.separator).join(cells_at(cells, i))
        left_out.append(LeftOut(int(numbers[i]), text, reason, True))
    if not is_data.all():
        mask = pa.array(is_data)
        for j in range(len(cells)):
            cells[j] = cells[j].filter(mask)
    return left_out


def drop_columns(columns: dict[str, Column], layout: FileLayout, notes: list[str]) -> dict[str, Column]:
    """The columns without those that have no name and are empty or only number the rows."""
    kept: dict[str, Column] = {}
    empty = 0
    for j, (name, column) in enumerate(columns.items()):
        given = layout.names[j] if layout.names else ""
        lacks_name = layout.names and is_unnamed(given)  # where the others have one
        is_first_of_several = not kept and j + 1 < len(columns)
        if is_unnamed(given) and pd.isna(column.values).all():
            empty += 1
        elif lacks_name and is_first_of_several and is_counter(column):
            notes.append(f"Dropped column {j + 1}: it has no name and only numbers the rows.")
        else:
            if lacks_name or given in kept:
                notes.append(f"Column {j + 1} has no name of its own, so it is called {in_quotes(name)}.")
            kept[name] = column
    if empty:
        notes.append(f"Dropped {plural(empty, 'empty column')} with no name.")
    if not kept:
        raise InputError(NO_ROWS)
    return kept


def is_counter(column: Column) -> bool:
    """Whether a column counts from 0 or 1, in any order."""
    values = column.values
    return values.dtype == np.int64 and values.min() in (0, 1) and bool((np.diff(np.sort(values)) == 1).all())
