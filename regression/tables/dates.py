"""Strings -> dates."""

from contextlib import suppress
from datetime import datetime

import pandas as pd
import pyarrow as pa

DAY_FIRST = ("%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y", "%d-%m-%y")
MONTH_FIRST = ("%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y", "%m-%d-%y")
ONE_WAY = ("%d.%m.%Y", "%d.%m.%y", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%d %b %y")
MONTH_NAME_FIRST = ("%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y")
TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def find_formats(dates: list[str], day_first: bool | None) -> list[str]:
    """The formats that fit any of a few cells that look like dates."""
    if dates[0][:4].isdigit():
        return ["ISO8601"]
    either = {True: DAY_FIRST, False: MONTH_FIRST, None: DAY_FIRST + MONTH_FIRST}[day_first]
    formats = [day + time for day in either + ONE_WAY + MONTH_NAME_FIRST for time in TIMES]
    return [form for form in formats if any(_fits(cell, form) for cell in dates[:3])]


def _fits(cell: str, form: str) -> bool:
    with suppress(ValueError):
        return bool(datetime.strptime(cell, form))
    return False


def parse_dates(cells: pa.Array, form: str) -> pa.Array:
    """The dates among tidy cells, in UTC if they give a time zone; null for any other cell."""
    if form == "ISO8601":
        with suppress(pa.ArrowInvalid):
            return cells.cast(pa.timestamp("us"))
    distinct = cells.dictionary_encode()
    words = distinct.dictionary.to_pandas()
    words = words.where(words.str.contains(r"\d\D+\d"))  # pandas would read "today" and "2024" as dates.
    dates = pd.to_datetime(words, format=form, errors="coerce", utc=True)
    return pa.array(dates.dt.tz_localize(None).dt.as_unit("us")).take(distinct.indices)
