"""What a visitor types into a box: numbers, by the table's decimal mark, and lists of lines."""

import math
import re
from collections.abc import Callable, Collection
from itertools import groupby
from typing import Any

import streamlit as st

from regression.answers.pasted import read_numbers
from regression.errors import InputError
from regression.page.desk import Desk
from regression.page.widgets import control
from regression.tables.cells import in_quotes

MOST_LINES = 100_000  # that can be left out by typing


def decimal_mark(desk: Desk) -> str:
    own = desk.shown_own
    return own.reading.decimal if own and own.reading else "."


def with_point(digits: str, mark: str) -> str:
    """A number as Python writes it. The other mark is a decimal mark too, unless it could part thousands."""
    other = "." if mark == "," else ","
    if re.fullmatch(rf"[-+]?[1-9]\d{{0,2}}([{other}]\d{{3}})+([{mark}]\d*)?", digits):
        if mark == "," and "," not in digits and digits.count(".") == 1:  # the page itself writes 1.125
            decimal, whole = digits.replace(".", ","), digits.replace(".", "")
            raise InputError(f"Your table has decimal commas, so type {decimal} or {whole}.")
        digits = digits.replace(other, "")
    if digits.count(",") + digits.count(".") > 1:
        raise InputError(f"{in_quotes(digits)} is not one number. Put a space between numbers.")
    return digits.replace(",", ".")


def read_number(text: str, mark: str, whole: bool = False) -> Any:
    """The number in a box. With `whole`, it is an integer."""
    digits = with_point(text.strip().replace("−", "-"), mark)
    try:
        value = float(digits)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"Type a number, such as {'15' if whole else format_number(1.5, mark)}.")
    if whole and (not value.is_integer() or digits.endswith(".000")):
        raise InputError("Type a whole number, such as 1500.")
    return int(value) if whole else value


def read_point(text: str, mark: str) -> list[float] | None:
    """A number for each coefficient, typed or as a program printed them. None for an empty box."""
    if mark == ",":
        text = re.sub(r"\d[\d.,]*\d", lambda match: with_point(match[0], mark), text)
    return read_numbers(text).values.tolist() if text.strip() else None


def read_missing(text: str, mark: str | None, known: Collection[str]) -> list[str]:
    """The cells that mean missing. A comma parts them, unless it may be a decimal mark or a known cell's."""
    comma = "," if mark == "." else r"(?<!\d),|,(?!\d)"
    cells: list[str] = []
    for piece in map(str.strip, text.split(";")):
        cells += [piece] if piece in known else [cell.strip() for cell in re.split(comma, piece)]
    for cell in set(cells).difference(known):
        if mark == "," and re.fullmatch(r"[-+]?\d*\.\d+", cell):
            raise InputError(f"Your table has decimal commas, so type {cell.replace('.', ',')}.")
    return list(filter(None, cells))


def format_number(value: float, mark: str) -> str:
    return str(value) if isinstance(value, int) else f"{value:.12g}".replace(".", mark)


def number_box(
    desk: Desk,
    label: str,
    value: float | None,
    change: Callable[[Any], None],
    whole: bool = False,
    **options: Any,
) -> None:
    """Draw a box for a number. Emptying one that has a placeholder gives None.

    It is a text box, since st.number_input reads 1,5 as 15.
    """
    mark = decimal_mark(desk)

    def enter(text: str) -> None:
        is_off = "placeholder" in options and not text.strip()
        change(None if is_off else read_number(text, mark, whole))

    text = "" if value is None else format_number(value, mark)
    control(st.text_input, label, text, enter, **options)


def read_line_numbers(text: str) -> list[int]:
    """The line numbers in text such as "408-444, 450"."""
    lines: set[int] = set()
    for piece in re.findall(r"[^\s,;]+", re.sub(r"\s*(?:[-–]|to)\s*", "-", text)):
        match = re.fullmatch(r"([1-9]\d{0,8})(?:-([1-9]\d{0,8}))?", piece)
        span = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
        if not span:
            raise InputError(f"Type line numbers from 1 up, as in 408-444, 450, and not {in_quotes(piece)}.")
        if len(lines) + len(span) > MOST_LINES:
            raise InputError(f"Up to {MOST_LINES:,} lines can be left out here.")
        lines.update(span)
    return sorted(lines)


def format_line_numbers(lines: Collection[int]) -> str:
    """The reverse of `read_line_numbers`."""
    pieces = []
    for _, pairs in groupby(enumerate(sorted(lines)), key=lambda pair: pair[1] - pair[0]):
        first, *rest = (line for _, line in pairs)
        pieces.append(f"{first}-{rest[-1]}" if rest else str(first))
    return ", ".join(pieces)
