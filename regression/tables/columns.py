"""Give a column of strings its type: numbers, dates, true and false, or text."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from regression.tables.cells import DATE, GAPS, MISSING, NUMBER, in_quotes, is_value, kind, matches, tidy
from regression.tables.dates import GOOGLE_FORMS, find_formats, parse_dates
from regression.tables.numbers import find_decimal, find_unit, parse_numbers
from regression.tables.options import Options
from regression.words import listed

type Remedies = dict[str, dict[str, Any]]  # a button's label -> the options that it sets
MARKS: Remedies = {"Decimal point": {"decimal": "."}, "Decimal comma": {"decimal": ","}}
CHOOSE_MARK = "Correct it, or choose the Decimal mark (decimal=)."
ORDER_LABELS = {"%d": "Day first", "%m": "Month first", "%y": "Year first"}


@dataclass(frozen=True)
class Column:
    values: Any  # a NumPy array, or a pandas array of strings
    note: str = ""
    problem: str = ""  # why a column that looks like numbers or dates was left as text
    remedies: Remedies = field(default_factory=dict)


def read_column(name: str, cells: pa.ChunkedArray, options: Options) -> Column:
    """Give a column its type. Arrow has typed the plainest, and for the others a sample says what to try."""
    if cells.type == pa.float64():
        return Column(as_numbers(cells, options))
    if cells.type == pa.date32():
        return Column(writable(cells.cast(pa.timestamp("us"))))
    if name in options.text:
        return Column(as_text(tidy(cells, ["", *options.missing])))
    text = tidy(cells, [*MISSING, *options.missing])
    sample = sample_of(text)
    if not sample or any(map(is_value, sample)) or GAPS.issuperset(sample):
        column = read_values(name, tidy(text), options)
        if not column.problem or is_mostly_values(text):
            return column
    if {cell.upper() for cell in sample} <= {"TRUE", "FALSE"}:
        upper = pd.Series(as_text(pc.utf8_upper(text)))
        if upper.dropna().isin(["TRUE", "FALSE"]).all():
            return Column(upper.array if text.null_count else (upper == "TRUE").to_numpy())
    like_country_codes = all(len(cell) == 2 and cell.isupper() for cell in sample)
    if like_country_codes and pc.index(cells, "NA").as_py() >= 0:
        note = f'In column {in_quotes(name)}, "NA" is missing. To keep it, use Keep as text (text=).'
        return Column(as_text(text), note)
    return Column(as_text(text))


def doubt(column: pd.Series) -> str:
    """What keeps a text column that is mostly values from being used, judged by its content alone."""
    name, cells = str(column.name), tidy(as_cells(column), [""])
    problem = read_values(name, cells, Options(decimal=find_decimal([cells]))).problem
    if problem and kind(cells[0].as_py() or "") == "word":
        problem += " If the first rows are more of the header, skip their lines (skip=)."
    return problem or (
        f"Column {in_quotes(name)} holds numbers or dates as text, such as {in_quotes(sample_of(cells)[0])}. "
        "Convert it, or read the file again with its Missing values, Decimal mark or Dates set."
    )


def as_cells(column: pd.Series) -> pa.ChunkedArray:
    return pa.table({"cells": column.astype("string")})["cells"]


def is_mostly_values(cells: pa.ChunkedArray) -> bool:
    """Whether half of the filled cells, or half of the different ones, look like numbers or dates."""
    distinct, counts = cells.value_counts().flatten()
    distinct = tidy(distinct)
    if not pc.any(pc.match_substring_regex(distinct, r"\d")).as_py():
        return False
    values = matches(distinct.drop_null(), f"{NUMBER}|{DATE}").to_numpy(zero_copy_only=False)
    weights = counts.filter(distinct.is_valid())
    return bool(max(values.mean(), np.average(values, weights=weights)) >= 0.5)


def sample_of(cells: pa.ChunkedArray) -> list[str]:
    """Up to 200 filled cells, from along the column."""
    cells = cells.drop_null()
    return [cells[i].as_py() for i in range(0, len(cells), 1 + len(cells) // 200)]


def read_values(name: str, cells: pa.ChunkedArray, options: Options) -> Column:
    sample = sample_of(cells)
    dates = [cell for cell in sample if kind(cell) == "date"]
    if 2 * len(dates) > sum(map(is_value, sample)):
        return read_date_column(name, cells, find_formats(dates, options.day_first), options)
    return read_number_column(name, cells, find_unit(sample), options)


def read_number_column(name: str, cells: pa.ChunkedArray, unit: str, options: Options) -> Column:
    """The column as numbers. If a cell or the decimal mark is in doubt, it stays text and says why."""

    def parsed(mark: str) -> pa.ChunkedArray:
        return pa.chunked_array([parse_numbers(chunk, mark, unit) for chunk in cells.chunks], pa.float64())

    decimal = options.decimal or "."
    numbers = parsed(decimal)
    if numbers.null_count > cells.null_count:
        either = pc.coalesce(numbers, parsed("," if decimal == "." else "."))
        if either.null_count > cells.null_count:
            return with_strays(name, cells, either, "number")
    if options.decimal is None and (row := first(pc.match_substring_regex(cells, r"\d[.,]\d"))) >= 0:
        problem = f"{cite(name, cells, row)}, whose mark could be for decimals or for thousands."
        return Column(as_text(cells), problem=f"{problem} {CHOOSE_MARK}", remedies=MARKS)
    if (row := first(pc.and_(numbers.is_null(), cells.is_valid()))) >= 0:
        problem = f'{cite(name, cells, row)}, but the file is read with the decimal mark "{decimal}".'
        return Column(as_text(cells), problem=f"{problem} {CHOOSE_MARK}", remedies=MARKS)
    note = ""
    if (row := first(pc.match_substring_regex(cells[:5000], rf"[^-+\deEinfI{decimal}]"))) >= 0:
        note = f"{cite(name, cells, row)}, which is read as {numbers[row].as_py():.15g}."
    return Column(as_numbers(numbers, options), note)


def read_date_column(name: str, cells: pa.ChunkedArray, formats: list[str], options: Options) -> Column:
    """The column as dates, in the format that fits best. It stays text if a cell or the order is unsure."""
    readings = {form: parse_dates(cells, form) for form in formats}
    form = min(formats, key=lambda form: readings[form].null_count)
    dates = readings[form]
    if dates.null_count > cells.null_count:
        return with_strays(name, cells, dates, "date")

    def is_rival(other: str) -> bool:
        """Whether another format reads as many cells, and gives different dates."""
        if readings[other].null_count > dates.null_count or first(pc.not_equal(readings[other], dates)) < 0:
            return False
        if other.startswith(("%y/", "%y.")):  # This order is rare, so it counts only if it bunches the dates.
            return np.ptp(writable(readings[other].drop_null())) < np.ptp(writable(dates.drop_null()))
        return True

    if options.day_first is None and (rivals := list(filter(is_rival, formats))):
        row = first(pc.not_equal(readings[rivals[0]], dates))
        problem = (
            f"{cite(name, cells, row)}, which could be {day(dates, row)} or {day(readings[rivals[0]], row)}. "
            "Choose the order under Dates (day_first=), or write dates like 2024-01-31."
        )
        remedies = {
            ORDER_LABELS[each[:2]]: {"day_first": each.startswith("%d")} for each in (form, rivals[0])
        }
        return Column(as_text(cells), problem=problem, remedies=remedies)
    if form == "ISO8601":
        return Column(writable(dates))
    row = first(cells.is_valid())
    note = f"{cite(name, cells, row)}, which is read as {day(dates, row)}."
    if form == GOOGLE_FORMS:
        note += " A time with an offset from GMT becomes UTC, and any other stays as written."
    if "%y" in form:
        note += " A year of two digits is taken to lie from 1969 to 2068."
    return Column(writable(dates), note)


def with_strays(name: str, cells: pa.ChunkedArray, parsed: pa.ChunkedArray, wanted: str) -> Column:
    """The column left as text, with a problem that names the cells that could not be parsed."""
    failed = pc.and_(parsed.is_null(), cells.is_valid())
    strays = cells.filter(failed).unique()[:8].to_pylist()
    dropped = pc.sum(pc.is_in(cells, pa.array(strays, cells.type))).as_py()
    problem = (
        f"{cite(name, cells, first(failed))}, which is not a {wanted} like the rest of the column. "
        f"Correct it, or add {listed([in_quotes(stray) for stray in strays], 3)} to the Missing values "
        f"(missing=), which would drop {dropped:,} of the {len(cells):,} rows."
    )
    label = f"Treat {', '.join(map(in_quotes, strays))} as missing"
    return Column(as_text(cells), problem=problem, remedies={label: {"missing": strays}})


def first(marked: pa.ChunkedArray) -> int:
    """The position of the first true value, or -1."""
    return pc.index(marked, True).as_py()


def cite(name: str, cells: pa.ChunkedArray, row: int) -> str:
    return f"In column {in_quotes(name)}, data row {row + 1:,} holds {in_quotes(cells[row].as_py())}"


def day(dates: pa.ChunkedArray, row: int) -> str:
    return f"{dates[row].as_py():%d %B %Y}".lstrip("0")


def as_text(cells: pa.ChunkedArray) -> Any:
    return cells.cast(pa.large_string()).to_pandas().array


def as_numbers(floats: pa.ChunkedArray, options: Options) -> np.ndarray:
    """Integers if all are whole and none is missing, and otherwise floats."""
    if options.missing:  # -999 also stands for -999.0
        codes = parse_numbers(pa.array(options.missing), options.decimal or ".", "")
        floats = pc.if_else(pc.is_in(floats, codes), None, floats)
    values = writable(floats)
    for part in (values[:64], values):  # A few are enough to rule out most columns.
        if not (np.abs(part).max() <= 2**53 and (part == np.rint(part)).all()):  # Larger ones may be rounded.
            return values
    return values.astype(np.int64)


def writable(values: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return np.require(values.to_numpy(zero_copy_only=False), requirements="W")
