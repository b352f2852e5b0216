"""Find the separator and the header from a file's first lines."""

import csv
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from regression.errors import InputError
from regression.tables.cells import CURRENCY, PADDING, in_quotes, is_value, kind
from regression.tables.options import SEPARATORS, Options
from regression.tables.text import close_up, ragged

COMMENT = re.compile(r"#+(?:\s|$)|#[^,;|\t]*$|sep=.$")
ONE_NAME_OVER_NUMBERS = re.compile(
    rb"[^\d#,;\t\r\n ][^,;\t\r\n]*"  # the name
    rb"(?:[\r\n]++(?:NA|-?\d[\d.]*(?:,\d+)?(?:e[-+]\d+)?))++\s*"  # each line below it
)


@dataclass(frozen=True)
class Row:
    number: int  # from 1, not counting skipped rows
    end: int  # the byte after it
    text: str
    cells: list[str]

    @property
    def filled_count(self) -> int:
        """How many of its cells are not empty."""
        return sum(map(bool, self.cells))

    @property
    def value_count(self) -> int:
        """How many of its cells are numbers or dates."""
        return sum(map(is_value, self.cells))

    @property
    def is_quoted(self) -> bool:
        return self.text.count('"') >= 2 * len(self.cells)


@dataclass(frozen=True)
class FileLayout:
    width: int
    names: list[str] | None  # "" where the header gives none; None without a header
    rows_above: int  # how many rows come before the data, with the header
    units: list[int]  # the numbers of the rows that continue the header


def split_head(head: bytes, separator: str) -> list[Row]:
    """Split the first bytes of a file into rows of trimmed cells."""
    lines = head.splitlines(keepends=True)
    # A quote in a comment opens nothing.
    safe = (line.replace(b'"', b"'") if line.startswith(b"# ") else line for line in lines)
    closed = (close_up(line, separator).decode(errors="replace") for line in safe)
    reader = csv.reader(closed, delimiter=separator)
    rows: list[Row] = []
    start = end = 0
    with suppress(csv.Error):  # An enormous field ends the head early.
        for number, cells in enumerate(reader, 1):
            text = b"".join(lines[start : reader.line_num])
            start, end = reader.line_num, end + len(text)
            cells = [cell.strip(PADDING) for cell in cells]
            rows.append(Row(number, end, text.decode(errors="replace").strip(), cells))
    return rows


def content_rows(rows: list[Row]) -> list[Row]:
    """The rows that are neither blank nor comments."""
    return [row for row in rows if any(row.cells) and not COMMENT.match(row.text)]


def usual_width(rows: list[Row]) -> int:
    """The row width that accounts for the most cells."""
    widths = Counter(len(row.cells) for row in content_rows(rows))
    return max(widths, key=lambda width: widths[width] * width, default=0)


def find_separator(head: bytes, decimal: str | None) -> str:
    """The separator that gives the most rows one width and, after that, the most numbers."""
    if is_one_column_with_commas(head, decimal):
        return ";"
    present = [mark for mark in SEPARATORS if mark.encode() in head or mark == ","]
    return max(present, key=lambda separator: score(head, separator))


def is_one_column_with_commas(head: bytes, decimal: str | None) -> bool:
    """Whether one name stands over numbers with decimal commas. If they could be pairs, that is refused."""
    if b"," not in head or not ONE_NAME_OVER_NUMBERS.fullmatch(head):
        return False
    name, *lines = filter(None, head.decode(errors="replace").splitlines())
    if decimal == "," or name.startswith('"') or not all("," in line for line in lines):
        return True
    if decimal is None and not any("." in line for line in lines):
        raise InputError(
            f"Under {in_quotes(name)}, {in_quotes(lines[0])} could be two columns or one number with a "
            "decimal comma. Give two columns a name each, or choose the Separator or the Decimal mark."
        )
    return False


def score(head: bytes, separator: str) -> tuple[int, float]:
    """How many rows this separator gives the usual width, and what share of their cells are values."""
    rows = content_rows(split_head(head, separator))
    width = usual_width(rows)
    fitting = [row.cells for row in rows if len(row.cells) == width]
    if width < 2 or len(fitting) <= 0.3 * len(rows):
        return 0, 1.0 if separator == "," else 0.0  # for one column, call it a comma
    cells = [cell for row in fitting[-20:] for cell in row[:50]]
    values = sum(is_value(cell) and not cell.endswith(",") for cell in cells) / len(cells)
    if separator == " " and not rows[-1].text.startswith('"'):
        prose = not values and len(rows[0].cells) != width
        only_padding = any(cell.endswith((",", ";", "|")) for cell in fitting[-1])
        if prose or only_padding:
            return 0, 0
    return len(fitting), values


@dataclass(frozen=True)
class Body:
    """What the rows of data look like, judged by the later rows of the head."""

    rows: list[Row]
    kinds: list[str]  # of each column

    def over_values(self, cells: list[str]) -> list[tuple[str, str]]:
        """The filled cells that stand in columns of numbers or dates, each with its column's kind."""
        pairs = zip(cells, self.kinds, strict=False)
        return [(cell, below) for cell, below in pairs if below in ("number", "date") and kind(cell) != "gap"]

    def cells_below(self, row: Row) -> set[str]:
        return {cell for other in self.rows if other.number > row.number for cell in other.cells}

    def is_data(self, row: Row) -> bool:
        """Whether a row plainly is data: it has values where the others do, and no sign of being names."""
        pairs, seen = self.over_values(row.cells), self.cells_below(row)
        values = [cell for cell, below in pairs if kind(cell) == below]
        words = [cell for cell, below in pairs if kind(cell) != below]
        has_name = any(re.fullmatch(r"\w\D*", word) for word in words if word not in seen)
        if has_name or len(words) >= len(values):
            return False
        if not seen:
            return True
        if row.is_quoted and not self.rows[-1].is_quoted:  # as R writes names
            return False
        if not row.cells[0] and all(other.cells[0] for other in self.rows[1:] or self.rows):
            return False  # The corner above row names is empty.
        labeled = kind(row.cells[0]) == "word"
        below = [cell for cell, _ in self.over_values(self.rows[-1].cells)]
        if are_years(values) and not are_years(below):
            return not labeled and len(increments(values)) != 1
        if labeled and len(values) > 2 and min(increments(values), default=0) > 0:  # as in store, 1, 2, 3
            return len(increments(values)) > 1 and any(map(str.isdigit, below))
        return True

    def is_names(self, row: Row) -> bool:
        return bool(self.over_values(row.cells)) and not self.is_data(row)

    def gaps(self, row: Row) -> int:
        """How many columns in use a row leaves empty. The first need not have a name."""
        used = [cell for cell, below in zip(row.cells, self.kinds, strict=False) if below != "gap"]
        return used[1:].count("")

    def is_title(self, row: Row, later: list[Row]) -> bool:
        """Whether a row is a title that a spreadsheet padded to the table's width."""
        gaps, used = self.gaps(row), len(self.kinds) - self.kinds.count("gap")
        only_first = used > 2 and gaps == used - 1
        if only_first and kind(next(filter(None, row.cells))) == "word":
            return True
        fuller = (other for other in later if self.gaps(other) < gaps)
        names = next((other for other in fuller if not (self.gaps(other) and self.is_data(other))), None)
        return names is not None and self.is_names(names)

    def find_units(self, rows: list[Row]) -> list[int]:
        """The numbers of the rows that continue the header: units such as (m) or $, or more words."""
        numbers: list[int] = []
        found: set[str] = set()
        for row in rows:
            filled = [cell for cell in row.cells if kind(cell) != "gap"]
            words = [cell for cell, _ in self.over_values(row.cells)]
            if not words or any(re.match(r"\W*\d", cell) for cell in filled):
                break
            if all(re.match(rf"[(\[%°]|{CURRENCY}", word) for word in words):
                return [*numbers, row.number]
            if words != filled or self.cells_below(row).intersection(words):
                break
            numbers.append(row.number)
            found.update(words)
        return numbers if len(found) > 1 else []


def are_years(cells: list[str]) -> bool:
    return bool(cells) and all(re.fullmatch(r"(1[89]|20)\d\d", cell) for cell in cells)


def increments(cells: list[str]) -> set[int]:
    """The differences along a row of whole numbers."""
    if not all(map(str.isdigit, cells)):
        return set()
    return {int(after) - int(before) for before, after in pairwise(cells)}


def find_body(fitting: list[Row], missing: set[str]) -> Body:
    rows = fitting[(len(fitting) + 1) // 3 :][-20:]
    kinds = []
    for cells in zip(*(row.cells for row in rows), strict=True):
        counts = Counter(kind(cell) for cell in set(cells) - missing)
        common = max(("number", "date", "word"), key=counts.__getitem__)
        kinds.append(common if counts[common] else "gap")
    return Body(rows, kinds)


def as_names(row: Row, body: Body, separator: str) -> list[str] | None:
    """The column names in a row of another width than the table's, or None if it is no header.

    A header may have more or fewer trailing separators, and R writes no name above its row names.
    """
    cells, width = row.cells, len(body.kinds)
    if len(cells) > width:
        return None if any(cells[width:]) else cells[:width]
    if row.value_count and not row.is_quoted:
        return None
    if set(body.kinds[len(cells) :]) == {"gap"}:
        return cells + [""] * (width - len(cells))
    firsts = [other.cells[0] for other in body.rows]
    if len(cells) != width - 1 or len(set(firsts)) < len(firsts):
        return None
    quoted = row.is_quoted and body.rows[-1].text.startswith('"')
    labels = all(cell.isdigit() or kind(cell) == "word" for cell in firsts)
    return ["", *cells] if quoted or (labels and (width > 2 or separator == " ")) else None


def without_titles(fitting: list[Row], rows: list[Row], body: Body) -> list[Row]:
    """The rows of the table's width, less the titles and export details that also have it."""
    while len(fitting) > 1 and body.is_title(fitting[0], fitting[1:30]):
        fitting = fitting[1:]
    # Export details hold no data, and end in a blank row above the names.
    for place, row in enumerate(fitting[1:-1], 1):
        if body.is_data(fitting[place - 1]):
            break
        words = {cell for cell, _ in body.over_values(row.cells)}
        apart = not any(rows[row.number - 2].cells) and not row.value_count
        if apart and words and (place > 1 or len(words) == len(row.cells) > 1):
            return fitting[place:]
    return fitting


def names_above(row: Row, top: Row, body: Body, separator: str, options: Options) -> list[str] | None:
    """The names, if they are in the comment or the row of another width that is just above the table."""
    # numpy.savetxt writes one comment of names, but a sentence must not pass for it.
    if not content_rows([row]):
        cells = [cell.strip() for cell in re.sub(r"^#+ ?(?! ?of )", "", row.text).split(separator)]
        plain = row.number == 1 and separator != " " and not re.search(f":|[{separator}] ", row.text)
        fits = len(cells) == len(top.cells) > 1 and body.is_data(top)
        return cells if fits and (options.header or plain) else None
    top_is_header = body.is_names(top) and (top.is_quoted or not row.is_quoted)
    if top_is_header or len(row.cells) == len(top.cells):
        return None
    names = as_names(row, body, separator)
    prose = separator == " " and row.value_count < len(row.cells)
    if names is None and body.is_data(top) and row.filled_count > 1 and not prose:
        raise ragged(options.in_file(row.number), row.text, len(row.cells), len(top.cells))
    return names


def find_layout(rows: list[Row], separator: str, options: Options) -> FileLayout:
    """Find the header and the start of the data. The first full row is the header, unless it is data."""
    width = usual_width(rows)
    if not width:
        raise InputError("There is no table here: the file or sheet is empty. Choose one that has data.")
    fitting = [row for row in content_rows(rows) if len(row.cells) == width]
    body = find_body(fitting, set(options.missing))
    top, *later = fitting if options.rows_are_settled else without_titles(fitting, rows, body)
    above = [row for row in rows[: top.number - 1] if any(row.cells)]
    if options.header is not False:
        if above and (names := names_above(above[-1], top, body, separator, options)):
            return FileLayout(width, names, above[-1].number, [])
        if options.header or not body.is_data(top):
            return FileLayout(width, top.cells, top.number, body.find_units(later[:-1]))
    return FileLayout(width, None, top.number - 1, [])
