"""Find the rows that have the table's width but are not data. Each kind needs its own evidence."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regression.tables.cells import NOTE, PADDING, in_quotes, is_value, kind, matches, tidy
from regression.tables.numbers import find_unit, parse_numbers

type RawColumns = list[pa.ChunkedArray]
SKIPPED = "It is one of the lines to skip."
QUALTRICS = r"""\{["']ImportId["']:"""  # starts each cell of the last row of its header
TOTAL = r"(?:grand |sub-? ?)?totals?(?: .*)?|.* total|sum|totale|totaal|summe|gesamt|somme|suma"
STATISTICS: dict[str, Callable[..., Any]] = {
    TOTAL: np.sum,
    r"mean|average|avg|mittelwert|moyenne": np.mean,
    r"sd|std|st(?:d|andard)?\.? ?dev(?:iation)?": partial(np.std, ddof=1),
    r"median": np.median,
    r"min|minimum": np.min,
    r"max|maximum": np.max,
    r"count": len,
}


@dataclass(frozen=True)
class LeftOut:
    row: int  # in the file, from 1
    text: str
    reason: str
    can_keep: bool  # whether it has the table's shape, so that `keep` can put it back

    def __str__(self) -> str:
        return f"Row {self.row:,} ({in_quotes(self.text)}) is left out. {self.reason}"


def cells_at(columns: RawColumns, position: int) -> list[str]:
    return [(column[position].cast(pa.string()).as_py() or "").strip(PADDING) for column in columns]


def find_equal(columns: RawColumns, cells: list[str]) -> np.ndarray:
    """Which rows consist of these cells. A column that Arrow typed has null for an empty cell."""
    equal = np.ones(len(columns[0]), bool)
    pairs = zip(columns, cells, strict=True)
    for column, cell in sorted(pairs, key=lambda pair: pair[0].type == pa.string()):  # The quick ones first.
        if column.type == pa.string():
            equal &= pc.equal(pc.utf8_trim(column, PADDING), cell).to_numpy()
        else:
            equal &= column.is_null().to_numpy() if column.null_count and not cell else False
        if not equal.any():
            break
    return equal


def find_blank(columns: RawColumns) -> np.ndarray:
    return find_equal(columns, [""] * len(columns))


def without(marked: np.ndarray, positions: Iterable[int]) -> np.ndarray:
    """A copy of a mask that is False at these positions."""
    marked = marked.copy()
    marked[list(positions)] = False
    return marked


def find_remarks(columns: RawColumns, blank: np.ndarray, names: list[str] | None) -> dict[int, str]:
    """Comments, repeats of the header and notes below the table: why each is not data, by position."""
    found: dict[int, str] = {}
    if columns[0].type == pa.string() and pc.any(pc.starts_with(columns[0], "#")).as_py():
        comments = matches(columns[0], r"#+(?:\s.*)?").to_numpy()
        found |= dict.fromkeys(np.flatnonzero(comments).tolist(), "It is a comment.")
    filled = np.flatnonzero(~blank)
    first_cells = (cell for i in filled[:4].tolist() for cell in cells_at(columns, i))
    if names and any(map(is_value, first_cells)):  # In a table of only words, a row may equal the names.
        found |= dict.fromkeys(np.flatnonzero(find_equal(columns, names)).tolist(), "It repeats the header.")
    for i in filled[:2].tolist():
        if any(re.match(QUALTRICS, cell) for cell in cells_at(columns, i)):
            found |= dict.fromkeys(filled[filled <= i].tolist(), "It is more of the header, from Qualtrics.")
    return found | dict.fromkeys(find_footnotes(columns, blank, filled), "It is a note below the table.")


def find_footnotes(columns: RawColumns, blank: np.ndarray, filled: np.ndarray) -> Iterator[int]:
    """The positions of the last rows that hold only one cell, which is a sentence or starts like a note."""
    for i in reversed(filled[1:][-30:].tolist()):
        cells = cells_at(columns, i)
        text = max(cells, key=len)
        stands_alone = 0 < len(cells) - 1 <= cells.count("")
        if not stands_alone or kind(text) != "word":
            break
        among_values = is_value(cells_at(columns, filled[0])[cells.index(text)])
        sentence = len(text.split()) > 3 and (among_values or blank[max(i - 3, 0) : i].any())
        if sentence or re.match(NOTE, text):
            yield i


def find_summaries(columns: RawColumns, is_data: np.ndarray, decimal: str) -> tuple[list[int], list[int]]:
    """The positions of the summary rows, such as totals and means, among the last 5,000.

    Also returns those of the rows that are labeled as totals, but whose numbers do not add up.
    """
    labels = find_labels(columns, is_data)
    if not labels:
        return [], []
    positions = np.flatnonzero(without(is_data, labels))
    numbers = [as_floats(column, decimal) for column in columns[:20]]
    summaries, previous = [], -1
    for i, label in labels.items():
        section = positions[(positions > previous) & (positions < i)][-5_000:]
        in_block = i - 1 in labels or i + 1 in labels
        if any(agrees(label, i, rows, numbers, in_block) for rows in (positions, section)):
            summaries.append(i)
        if i + 1 not in labels:
            previous = i
    return summaries, [i for i in labels if i not in summaries and re.fullmatch(TOTAL, labels[i])]


def find_labels(columns: RawColumns, is_data: np.ndarray) -> dict[int, str]:
    """The words such as "total" and "mean" in the first few columns of text, by position and in order."""
    labels: dict[int, str] = {}
    start = max(len(is_data) - 5_000, 0)
    for column in [column for column in columns if column.type == pa.string()][:5]:
        tail = pc.utf8_lower(pc.utf8_trim(column[start:], PADDING + ":."))
        places = np.flatnonzero(matches(tail, "|".join(STATISTICS)).to_numpy()).tolist()
        found = {start + i: tail[i].as_py() for i in places}
        words = list(found.values())
        if len(found) <= 100:  # A word that recurs, such as the grade "average", is a level.
            labels |= {i: word for i, word in found.items() if words.count(word) == 1 or "total" in word}
    return {i: word for i, word in sorted(labels.items()) if is_data[i]}


def as_floats(column: pa.ChunkedArray, decimal: str) -> np.ndarray:
    if column.type == pa.string():
        column = parse_numbers(tidy(column), decimal, find_unit(tidy(column[:50]).drop_null().to_pylist()))
    return column.to_numpy() if column.type == pa.float64() else np.full(len(column), np.nan)


@np.errstate(all="ignore")
def agrees(label: str, row: int, rows: np.ndarray, numbers: list[np.ndarray], in_block: bool) -> bool:
    """Whether at least half of a row's numbers are what its label says, to the digits that they show."""
    statistic = next(STATISTICS[word] for word in STATISTICS if re.fullmatch(word, label, re.DOTALL))
    agreements = []
    for column in numbers:
        shown, values = column[row], column[rows]
        values = values[np.isfinite(values)]
        if np.isfinite(shown) and len(values) > 1:
            decimals = len(np.format_float_positional(shown).partition(".")[2])
            slack = np.clip(0.51 * 10.0**-decimals, 1e-4 * abs(shown), 0.05 * abs(shown))
            agreements.append(bool(abs(statistic(values) - shown) <= slack))
    # One number can agree by chance: Max may be a person, and as old as the oldest.
    telling = in_block or statistic is np.sum or (statistic is np.mean and len(rows) > 2)
    return agreements.count(True) >= max(agreements.count(False), 1 if telling else 2)
