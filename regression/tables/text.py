"""Bytes -> UTF-8 -> columns of strings."""

import codecs
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import BytesIO

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.csv

from regression.errors import InputError
from regression.tables.cells import MISSING, PADDING, count, is_value, is_word, quote

BLOCK = 2**20
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # in order of preference
NOT_TEXT = "This file is neither readable text nor an xlsx workbook. Save it as CSV (UTF-8) or xlsx."


def blocks(data: bytes, size: int = BLOCK) -> Iterator[bytes]:
    """The data in pieces cut before a line end, so that no temporary is as large as the file."""
    start, line_end = 0, re.compile(rb"[\r\n]")
    while start < len(data):
        found = line_end.search(data, start + size, start + size + BLOCK)
        end = found.start() if found else start + size + BLOCK
        yield data[start:end]
        start = end


def join(pieces: Iterable[bytes]) -> bytes:
    """Like b"".join, without holding the pieces and the whole at once."""
    whole = BytesIO()
    whole.writelines(pieces)
    return whole.getvalue()


def to_utf8(content: bytes) -> bytes:
    if not content.isascii():
        sample = next(block for block in blocks(content, 2**16) if not block.isascii())
        matches = charset_normalizer.from_bytes(sample, cp_isolation=ENCODINGS, threshold=10)
        match = min(matches, key=lambda match: ENCODINGS.index(match.encoding), default=None)
        if match is None:
            raise InputError(NOT_TEXT)
        try:
            pieces = codecs.iterdecode(blocks(content), match.encoding)
            if match.encoding == "utf_8":
                all(pieces)  # Only checks the rest, to save a copy.
            else:
                content = join(piece.encode() for piece in pieces)
        except UnicodeError:
            raise InputError(NOT_TEXT) from None
    start = content[:4096]
    if len(re.findall(rb"[\0-\x08\x0e-\x1f]", start)) > 2 + len(start) // 25:
        raise InputError(NOT_TEXT)
    return content


def count_lines(data: bytes) -> int:
    """The number of lines, however they end."""
    lines = 0 if data.endswith((b"\r", b"\n")) else 1
    for start in range(0, len(data), BLOCK):
        codes = np.frombuffer(data[start : start + BLOCK + 1] + b" ", np.uint8)
        feed, back = codes == 10, codes == 13
        lines += int(np.count_nonzero((feed[:-1] | (back[:-1] & ~feed[1:]))[:BLOCK]))
    return lines


def close_up(block: bytes, separator: str) -> bytes:
    """Remove the alignment that would hide a quote or, between spaces, make empty fields."""
    if separator != " ":
        return re.sub(b"([\n" + separator.encode() + rb']) +"(?!")', rb'\1"', block)
    codes = np.frombuffer(b"\n" + block + b"\n", np.uint8).copy()
    blank = (codes == 32) | (codes == 9)
    if b'"' in block:
        blank &= ~np.logical_xor.accumulate(codes == 34)
    codes[blank] = 32
    keep = ~(blank & np.roll(blank, 1))
    codes, blank = codes[keep], blank[keep]
    edge = (codes == 10) | (codes == 13)
    return codes[~(blank & (np.roll(edge, 1) | np.roll(edge, -1)))][1:-1].tobytes()


def ragged(row: int, text: str, found: int, width: int) -> InputError:
    return InputError(
        f"Row {row:,} ({quote(text)}) has {count(found, 'field')} where the table has {width:,}. "
        "Add or remove a separator there, put quotes around a value that holds one, or choose the separator."
    )


def parse(
    data: pa.Buffer, types: list[pa.DataType], decimal: str, block: int, rules: pyarrow.csv.ParseOptions
) -> pa.Table:
    names = [str(j) for j in range(len(types))]
    # Arrow can number the rows that do not fit only when it reads them in order, on one thread.
    # Other threads are also slow to give memory back, which matters for the largest files.
    threads = rules.invalid_row_handler is None and BLOCK < data.size < 56 * BLOCK
    return pyarrow.csv.read_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=threads, block_size=block),
        rules,
        pyarrow.csv.ConvertOptions(
            check_utf8=False,
            column_types=dict(zip(names, types, strict=True)),
            null_values=list(MISSING),
            strings_can_be_null=True,
            decimal_point=decimal,
        ),
    )


def split(
    data: bytes, separator: str, decimal: str, *, offset: int, skip: int, types: list[pa.DataType], block: int
) -> tuple[list[pa.ChunkedArray], dict[int, str]]:
    """The columns from byte `offset` on, and by row number the blank lines and remarks among them.

    `skip` rows come before the offset. The columns have the expected `types` if every cell agrees;
    otherwise they are all strings.
    """
    body, width, quoted = pa.py_buffer(data)[offset:], len(types), data.find(b'"', offset) >= 0
    rules = pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=quoted, ignore_empty_lines=False)
    misfits: list[pyarrow.csv.InvalidRow] = []

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        misfits.append(row)
        text = row.text.strip(PADDING + separator)
        prose = row.actual_columns == 1 or (separator == " " and not any(map(is_value, text.split()[:2])))
        harmless = not text or text.startswith("#") or (prose and is_word(text))
        return "skip" if harmless and len(misfits) < 100_000 else "error"

    def ragged_at(row: pyarrow.csv.InvalidRow) -> InputError:
        return ragged(skip + row.number, row.text, row.actual_columns, width)

    table = None
    with suppress(pa.ArrowInvalid):
        table = parse(body, types, decimal, block, rules)
    try:
        if table is None:
            pa.default_memory_pool().release_unused()
            rules.invalid_row_handler = set_aside
            table = parse(body, [pa.string()] * width, decimal, block, rules)
    except pa.ArrowInvalid as error:
        if misfits and "columns, got" in str(error):
            raise ragged_at(misfits[-1]) from None
        raise InputError(f"A row is over {block:,} bytes long. Look for a quote that never closes.") from None
    asides = {skip + row.number: row.text.strip(PADDING + separator) for row in misfits}
    for before, row in enumerate(misfits):
        if asides[skip + row.number][:1] not in "#" and row.number - before <= table.num_rows:
            raise ragged_at(row)  # A remark may follow the table, but not interrupt it.
    last = table.column(width - 1)[-1].cast(pa.string()).as_py() if table.num_rows else None
    if last and re.search(r"[\r\n]", last) and data.endswith(last.rpartition('"')[2].encode() or b"\0"):
        row = skip + table.num_rows + len(misfits)
        raise InputError(
            f"Row {row:,} opens a quote that never closes, at {quote(last)}. Close or remove it."
        )
    return table.columns, asides
