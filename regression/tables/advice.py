"""Advise which lines to skip when a file has a second table or a long header. Nothing is skipped here."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise, takewhile

from regression.errors import InputError
from regression.tables.cells import is_value, kind
from regression.tables.columns import Column
from regression.tables.layout import Row, content_rows, split_head
from regression.tables.options import Options
from regression.tables.text import records

SECOND_TABLE = "A second table follows the first."
MORE_HEADER = "Just under the header there are words in place of numbers, which may be more of the header."


def blocks(data: bytes, separator: str, start: int) -> Iterator[tuple[list[Row], int]]:
    """Each block of rows between blank ones, from row `start` on: its first five and its last number."""
    padding = b' \t\r\n"' + separator.encode()
    numbered = (pair for pair in enumerate(records(data, separator), 1) if pair[0] >= start)
    for filled, run in groupby(numbered, key=lambda pair: bool(pair[1].strip(padding))):
        if filled:
            numbers, texts = zip(*run, strict=True)
            yield content_rows(split_head(b"".join(texts[:5]), separator)), numbers[-1]


def second_table(data: bytes, separator: str, start: int) -> range:
    """The numbers of the rows after the table that begins at `start`, if they hold a second table.

    The sign of one is a blank row, and then new names over values.
    """
    if not re.search(rb'(?:\n|\r(?!\n))[,;|\t "]*+[\r\n]++\s*+\S', data):
        return range(0)
    header, end, titled = None, 0, False  # `end` is the last row of the latest block that held values
    for rows, last in blocks(data, separator, start):
        if header is None:
            header = next((row for row in rows if row.filled_count > 1), None)
        elif end and starts_table(rows, header, titled):
            return range(end + 1, 1 + sum(1 for _ in records(data, separator)))
        titled = all(row.filled_count < 2 for row in rows)
        if not titled and any(row.value_count for row in rows):
            end = last
    return range(0)


def starts_table(rows: list[Row], header: Row, titled: bool) -> bool:
    """Whether rows open with new names. One word over numbers could be a stray, and needs more evidence."""
    for names, below in pairwise(rows):
        more_values = below.value_count - names.value_count
        if names.filled_count > 1 and more_values > 0:
            sure = titled or len(names.cells) != len(header.cells) or more_values > 1
            return sure and len(names.cells) == len(below.cells) and names.cells != header.cells
        if names.filled_count > 1 and names.value_count:
            return False
        titled = True
    return False


def more_header(rows: list[Row], columns: list[Column]) -> list[Row]:
    """The first rows of data, up to 10, that have no value in any column of numbers or dates."""
    places = [j for j, column in enumerate(columns) if column.problem or column.values.dtype.kind in "ifM"]
    found = list(takewhile(lambda row: not any(is_value(row.cells[j]) for j in places), rows))
    return found if len(found) <= 10 else []


def advise(columns: dict[str, Column], rows: list[Row], second: range, options: Options) -> dict[str, Column]:
    """Add the advice to skip lines to each column whose problem that would settle. `rows` begin the data."""
    header = more_header(rows, list(columns.values()))
    advised = dict(columns)
    for j, (name, column) in enumerate(columns.items()):
        if not any("missing" in remedy for remedy in column.remedies.values()):
            continue
        if any(kind(row.cells[j]) == "word" for row in header):
            cause, numbers = MORE_HEADER, range(header[0].number, header[-1].number + 1)
        elif second:
            cause, numbers = SECOND_TABLE, second
        else:
            continue
        lines = in_file(numbers, options)
        remedies = {f"Skip {in_words(lines)}": {"skip": list(lines)}} | column.remedies
        problem = f"{cause} {how_to_skip(lines)} {column.problem}"
        advised[name] = replace(column, problem=problem, remedies=remedies)
    return advised


def in_file(rows: range, options: Options) -> range:
    return range(options.in_file(rows[0]), options.in_file(rows[-1]) + 1)


def refuse_second_table(data: bytes, start: int, options: Options) -> None:
    if rows := second_table(data, str(options.separator), start):
        lines = in_file(rows, options)
        other = f"To read it instead, skip {in_words(range(1, lines[0]))}."
        raise InputError(f"{SECOND_TABLE} {how_to_skip(lines)} {other}") from None


def in_words(lines: range) -> str:
    return f"line {lines[0]}" if len(lines) == 1 else f"lines {lines[0]} to {lines[-1]}"


def how_to_skip(lines: range) -> str:
    return f"To leave it out, skip {in_words(lines)} (skip=)."
