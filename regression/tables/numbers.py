"""Strings -> correctly rounded numbers."""

import re
from collections import Counter
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from regression.tables.cells import DATE, UNIT, is_value, tidy

# A lone mark before exactly three digits, as in 1,234, could be either a decimal mark or a thousands mark.
EITHER = re.compile(r"\D*[1-9]\d{0,2}[.,]\d{3}\D*")


def find_decimal(cells: list[str]) -> str | None:
    """The decimal mark that the cells prove, if they agree on one."""
    proven = set()
    for cell in cells:
        marks = re.findall("[.,]", cell)
        if (
            marks
            and marks.count(marks[-1]) == 1
            and is_value(cell)
            and not (EITHER.fullmatch(cell) or DATE.match(cell))
        ):
            proven.add(marks[-1])
    return proven.pop() if len(proven) == 1 else None


def find_unit(sample: list[str]) -> str:
    """The currency sign on any of the numbers, or else the unit that most of them carry."""
    found = (re.search(UNIT, cell) for cell in sample if is_value(cell))
    units = Counter(match[0] if match else "" for match in found)
    return max(units, key=lambda unit: (is_currency(unit), units[unit]), default="")


def is_currency(unit: str) -> bool:
    return unit.endswith(tuple("$€£¥₹₩"))


def parse_plain(cells: pa.Array, decimal: str) -> pa.Array | None:
    """The numbers, if every cell is missing or a number with nothing but a decimal mark."""
    if decimal == ",":
        if pc.match_substring(cells, ".").true_count:
            return None
        cells = pc.replace_substring(cells, ",", ".")
    for prepare in (lambda part: part, tidy):
        with suppress(pa.ArrowInvalid):
            prepare(cells[:64]).cast(pa.float64())  # A failing cast is slow, so fail on a few.
            return prepare(cells).cast(pa.float64())
    return None


def parse_formatted(cells: pa.Array, decimal: str, unit: str) -> pa.Array:
    """The numbers among tidy cells such as `$1,200.50`, `(35)` or `12 kg`; null for any other cell."""
    if unit:
        if not is_currency(unit):  # 0.5 among percentages could mean 0.5% or 50%.
            cells = pc.if_else(pc.or_(pc.ends_with(cells, unit), pc.equal(cells, "0")), cells, None)
        cells = pc.utf8_trim_whitespace(pc.replace_substring(cells, unit, "", max_replacements=1))
    if pc.match_substring_regex(cells, r"[−(]|-$|^-\s").true_count:
        cells = pc.replace_substring_regex(cells, r"^(?:\(\s*(.*?)\s*\)|[−-]\s*(.*)|(.*)-)$", r"-\1\2\3")
    group = f"[{'.' if decimal == ',' else ','}'’ \u00a0\u202f]"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}})"
    number = rf"^[-+]?(?:(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?|(?i:inf|infinity))$"
    cells = pc.if_else(pc.match_substring_regex(cells, number), cells, None)
    cells = pc.replace_substring_regex(cells, rf"^\+|{group}", "")
    return pc.replace_substring(cells, ",", ".").cast(pa.float64())
