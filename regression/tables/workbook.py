"""An xlsx workbook -> each sheet as delimited text."""

import csv
import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from xml.parsers import expat

import pyarrow as pa
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from regression.errors import InputError
from regression.tables.numbers import find_decimal

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # a zip archive; an old or password-protected workbook
SAVE_AS_CSV = "Copy the table to a new workbook, or save it as CSV."


@contextmanager
def reporting_damage() -> Iterator[None]:
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:  # A panic in calamine's Rust is not an Exception.
        raise InputError(
            "This file cannot be opened as an xlsx workbook: it is damaged, has a password or is in "
            "another format. Save it again as xlsx or CSV."
        ) from error


def xml_parts(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """The parts that can hold cells; pictures are never unpacked."""
    methods = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    parts = {part.filename: part for part in archive.infolist() if part.compress_type in methods}
    return [part for name, part in parts.items() if name.endswith((".xml", ".rels"))]


def row_and_column(address: str) -> tuple[int, int]:
    """AB3 is in row 3 and column 28."""
    letters, column = address.rstrip("0123456789"), 0
    for letter in letters.upper():
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(address[len(letters) :]), column


def measure(xml: bytes, lengths: list[int]) -> tuple[int, int, int]:
    """A sheet's last row and column, and the characters that its cells take from the shared strings.

    Given the part that holds the shared strings, this appends their lengths to `lengths` instead.
    """
    row = column = height = width = characters = 0
    shared, inside = False, ""

    def start(tag: str, attributes: dict[str, str]) -> None:
        """Note which cell an opening tag puts us in, and how far the cells with values reach."""
        nonlocal row, column, height, width, shared, inside
        inside = tag.rpartition(":")[2]
        if inside == "c":
            shared, column = attributes.get("t") == "s", column + 1
            if address := attributes.get("r"):
                row, column = row_and_column(address)
        elif inside in ("v", "is"):
            height, width = max(height, row), max(width, column)
        elif inside == "row":
            row, column = int(attributes.get("r", row + 1)), 0
        elif inside == "si":
            lengths.append(0)

    def text(value: str) -> None:
        nonlocal characters
        if inside == "v" and shared and value.strip():
            characters += lengths[int(value)]
        elif inside == "t" and lengths and not row:
            lengths[-1] += len(value.encode())

    parser = expat.ParserCreate()
    parser.buffer_text, parser.StartElementHandler, parser.CharacterDataHandler = True, start, text
    parser.Parse(xml, True)
    return height, width, characters


@reporting_damage()
def open_workbook(content: bytes, max_cells: int | None, max_unpacked: int | None) -> CalamineWorkbook:
    """Open a workbook, or refuse it if it is too large.

    Calamine lays each sheet out in full and cannot be stopped, so it gets a copy of the parts measured here.
    """
    archive = zipfile.ZipFile(io.BytesIO(content))
    parts = xml_parts(archive)
    size = sum(part.file_size for part in parts)
    if max_unpacked is not None and size > max_unpacked:
        raise InputError(
            f"This workbook unpacks to {size / 1e6:,.1f} MB, over the limit of {max_unpacked / 1e6:,.1f} MB. "
            + SAVE_AS_CSV
        )
    slack = 100 if max_cells is None and max_unpacked is None else 1
    room = slack * (500_000 + size // 25)  # More cells than this, and the sheet is mostly empty space.
    checked = io.BytesIO()
    lengths: list[int] = []
    with zipfile.ZipFile(checked, "w") as copy:
        for part in sorted(parts, key=lambda part: "sharedstrings" not in part.filename.lower()):
            xml = archive.open(part).read(part.file_size + 1)
            height, width, characters = measure(xml, lengths)
            if height * width > min(room, max_cells or room):
                raise InputError(
                    f"A sheet reaches row {height:,} and column {width:,}, which is too many cells. "
                    f"Look for a stray cell far from the table. {SAVE_AS_CSV}"
                )
            if characters > 20 * room:
                raise InputError(f"A sheet repeats too much long text to unpack. {SAVE_AS_CSV}")
            copy.writestr(part.filename, xml)
    checked.seek(0)
    return CalamineWorkbook.from_filelike(checked)


def sheet_names(book: CalamineWorkbook, *, hidden: bool) -> tuple[str, ...]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    return tuple(sheet.name for sheet in sheets if hidden or sheet.visible == SheetVisibleEnum.Visible)


def sheet_as_text(book: CalamineWorkbook, name: str, separator: str, decimal: str | None) -> bytes:
    """Rows keep their numbers, and numbers all their digits, with the decimal mark of any typed as text."""
    data = io.BytesIO()
    with reporting_damage(), io.TextIOWrapper(data, "utf-8", newline="") as text:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.start is not None:
            typed = [cell for row in sheet.iter_rows() for cell in row if isinstance(cell, str) and cell]
            mark = decimal or find_decimal([pa.array(typed, pa.string())]) or "."
            rows = ([with_decimal_mark(cell, mark) for cell in row] for row in sheet.iter_rows())
            csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
        text.flush()
        return data.getvalue()


def with_decimal_mark(cell: object, decimal: str) -> object:
    return repr(cell).removesuffix(".0").replace(".", decimal) if isinstance(cell, float) else cell
