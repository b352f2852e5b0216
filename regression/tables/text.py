"""Bytes -> UTF-8 -> columns of cells."""

import codecs
import io
import re
from collections.abc import Callable, Collection, Iterator

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.csv

from regression.errors import InputError
from regression.tables.cells import MISSING, NOTE, PADDING, in_quotes, is_value
from regression.words import plural

BLOCK = 2**20  # the bytes that Arrow splits at a time
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # in order of preference
NOT_TEXT = (
    "This file is neither an xlsx workbook nor text in UTF-8, UTF-16 or Windows-1252. "
    "Save it as CSV (UTF-8) or xlsx, or choose its Encoding (encoding=)."
)
NOT_UNICODE = (
    "The file is not UTF-8, so it is read as Windows-1252. "
    "If letters look wrong, choose its Encoding (encoding=), such as Cyrillic (cp1251) or Japanese (cp932)."
)


def to_utf8(content: bytes, encoding: str | None) -> tuple[bytes, list[str]]:
    """The text, and a note if its encoding is in doubt. UTF-16 is known only by its byte-order mark."""
    notes = []
    if encoding is not None:
        try:
            content = content.decode(encoding).encode()
        except (LookupError, TypeError, ValueError) as error:
            raise InputError(f"The Encoding {encoding!r:.40} does not fit this file: {error}.") from None
    else:
        # Given more than one byte to judge by, the library may prefer cp1252 for valid UTF-8 that looks odd.
        match = charset_normalizer.from_bytes(
            content, cp_isolation=ENCODINGS, steps=1, chunk_size=1, threshold=10, preemptive_behaviour=False
        ).best()
        if match is None:
            raise InputError(NOT_TEXT)
        if match.encoding != "utf_8":
            content = match.output()
        if match.encoding == "cp1252":
            notes.append(NOT_UNICODE)
    start = content[:4096]
    if len(re.findall(rb"[\0-\x08\x0e-\x1f]", start)) > 2 + len(start) // 25:
        raise InputError(NOT_TEXT)
    return content.removeprefix(codecs.BOM_UTF8), notes


def records(data: bytes, separator: str | None) -> Iterator[bytes]:
    """The rows of a file, each with its line break. A line break between quotes does not end a row."""
    marks = (separator or ",;|\t").replace(" ", " \t").encode()
    cell = rb'(?: *+"(?:[^"]++|"")*+"(?![^ %b\r\n]))?+[^%b\r\n]*+' % (marks, marks)
    row = rb"(?!\Z)(?:# [^\r\n]*+|%b(?:[%b]++%b)*+)(?:\r\n?|\n|\Z)" % (cell, marks, cell)
    return (match[0] for match in re.finditer(row, data))


def close_up(data: bytes, separator: str) -> bytes:
    """Remove the alignment that would hide a quote or, between spaces, make empty fields."""
    if separator != " ":
        return re.sub(b"(?m)(^|[" + separator.encode() + rb']) +"(?!")', rb'\1"', data)
    file, closed = io.BytesIO(data), io.BytesIO()
    while piece := file.read(BLOCK) + file.readline():
        codes = np.frombuffer(b"\n" + piece + b"\n", np.uint8).copy()
        blank = (codes == ord(" ")) | (codes == ord("\t"))
        if b'"' in piece:
            blank &= ~np.logical_xor.accumulate(codes == ord('"'))
        codes[blank & (codes == ord("\t"))] = ord(" ")
        keep = ~(blank & np.roll(blank, 1))
        codes, blank = codes[keep], blank[keep]
        breaks = (codes == ord("\r")) | (codes == ord("\n"))
        beside_a_break = np.roll(breaks, 1) | np.roll(breaks, -1)
        closed.write(codes[~(blank & beside_a_break)][1:-1].tobytes())
    return closed.getvalue()


def ragged(row: int, text: str, found: int, width: int) -> InputError:
    return InputError(
        f"Row {row:,} of the file ({in_quotes(text)}) has {plural(found, 'field')} where the table has "
        f"{width:,}. Add or remove a separator there, put quotes around a value that holds one, "
        "choose the Separator, or skip the line (skip=)."
    )


def plain_type(sample: list[str], decimal: str | None) -> pa.DataType:
    """The type that Arrow can give a column as it splits the file, which saves a pass over the strings."""
    present = [cell for cell in sample if cell not in MISSING]
    patterns = {pa.date32(): r"\d{4}-\d\d-\d\d"}
    if decimal:
        patterns[pa.float64()] = rf"-?\d+([{decimal}]\d*)?([eE][-+]?\d+)?"
    for found, pattern in patterns.items():
        if present and all(map(re.compile(pattern).fullmatch, present)):
            return found
    return pa.string()


def split_columns(
    body: memoryview,
    rules: pyarrow.csv.ParseOptions,
    block: int,
    types: list[pa.DataType],
    decimal: str = ".",
    missing: Collection[str] = (),
) -> list[pa.ChunkedArray]:
    """Have Arrow split the text into columns of the given types. A misfit raises ArrowInvalid."""
    names = [str(j) for j in range(len(types))]
    # Arrow can number the rows that do not fit only when it reads them in order, on one thread.
    threads = rules.invalid_row_handler is None and len(body) > block
    return pyarrow.csv.read_csv(
        pa.BufferReader(pa.py_buffer(body)),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=threads, block_size=block),
        rules,
        pyarrow.csv.ConvertOptions(
            check_utf8=False,
            column_types=dict(zip(names, types, strict=True)),
            null_values=[*MISSING, *missing],
            decimal_point=decimal,
        ),
    ).columns


def is_remark(line: str, separator: str) -> bool:
    """Whether a line is a comment, a single cell of words, or a sentence that the separator cut up."""
    quoted = re.fullmatch(r'"(?:[^"]|"")*+"', line)
    cells = [line] if quoted else line.split(separator)
    cells = [cell for cell in (cell.strip(PADDING + '"') for cell in cells) if cell]
    if not cells or cells[0].startswith("#") or (separator == " " and re.match(NOTE, cells[0])):
        return True
    if any(map(is_value, cells)):
        return False
    if len(cells) == 1 or separator == " " or cells[0].endswith(":"):
        return True
    spaced = line.count(f"{separator} ") >= len(cells) - 1
    return spaced and (len(cells[0].split()) > 3 or bool(re.match(NOTE, cells[0])))


def split_with_care(
    body: memoryview, rules: pyarrow.csv.ParseOptions, block: int, width: int, in_file: Callable[[int], int]
) -> tuple[list[pa.ChunkedArray], dict[int, str]]:
    """Columns of strings and, by their number in the body, the lines of another width."""
    misfits: list[pyarrow.csv.InvalidRow] = []
    separator = rules.delimiter

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        misfits.append(row)
        return "skip" if is_remark(row.text, separator) and len(misfits) < 100_000 else "error"

    rules.invalid_row_handler = set_aside
    try:
        columns = split_columns(body, rules, block, [pa.string()] * width)
    except pa.ArrowInvalid as error:
        if misfits and "columns, got" in str(error):
            row = misfits[-1]
            raise ragged(in_file(row.number), row.text, row.actual_columns, width) from None
        raise InputError(f"A row is over {block:,} bytes long. Look for a quote that never closes.") from None
    asides = {row.number: row.text.strip(PADDING + separator) for row in misfits}
    for before, row in enumerate(misfits):
        text = asides[row.number]
        interrupts = text and not text.startswith("#") and row.number - before <= len(columns[0])
        if interrupts or "\n" in text:  # A remark may follow the table, on one line.
            raise ragged(in_file(row.number), text, row.actual_columns, width)
    return columns, asides
