"""A visitor's own table, with the file that it came from."""

import secrets
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import pandas as pd

from regression import tables
from regression.tables import Reading
from regression.tables.editing import follow_skipped, without_tabs

PAGE_OPTIONS = ("edited", "source", "sheets", "formula")


@dataclass(frozen=True, eq=False)
class Upload:
    """A file, and how to read it. The options are plain JSON, so that a browser tab can keep them.

    They are those of `tables.read`, and these of the page's own:
        edited   True once the visitor has changed any of the text
        source   a workbook's sheet as the visitor has retyped it
        sheets   for each sheet of a workbook, the options that it was left with
        formula  the formula that a sheet was left with
    """

    name: str
    content: bytes
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def is_edited(self) -> bool:
        """Whether the visitor has changed its text."""
        return bool(self.options.get("edited"))

    def with_options(self, **changes: Any) -> Self:
        return replace(self, options=self.options | changes)

    def read(self, **limits: int) -> Reading:
        options = {name: value for name, value in (self.options | limits).items() if name not in PAGE_OPTIONS}
        source = self.options.get("source")
        if source is None:
            return tables.read(self.content, **options)
        reading = tables.read(source.encode(errors="replace"), **(options | {"separator": ","}))
        return replace(
            reading, separator=None, sheets=tuple(self.options.get("sheets", ())), sheet=self.options["sheet"]
        )

    def as_read(self, reading: Reading) -> Self:
        """The upload with a reading's guesses as its options, so that they are never made again."""
        skip = sorted({*self.options.get("skip", ()), *(line.row for line in reading.left_out)})
        upload = self.with_options(separator=reading.separator, header=reading.header, keep=True, skip=skip)
        asked = any("decimal" in remedy for each in reading.remedies.values() for remedy in each.values())
        if reading.decimal == "," or not asked:  # 1,234 alone leaves the mark for the visitor to settle
            upload = upload.with_options(decimal=reading.decimal)
        if reading.sheets:
            sheets = self.options.get("sheets") or {name: {} for name in reading.sheets}
            upload = upload.with_options(sheet=reading.sheet, sheets=sheets)
        return upload

    def on_sheet(self, name: str, formula: str) -> Self:
        """The workbook at another sheet. The one that is left keeps its options, edits and formula."""
        left = self.with_options(formula=formula).options
        sheets = left.pop("sheets") | {left["sheet"]: left}
        options = sheets[name] | {"sheet": name, "sheets": sheets | {name: {}}, "edited": self.is_edited}
        return replace(self, options=options)

    def edited(self, before: str, after: str, separator: str) -> Self:
        """The same table as the visitor has retyped it, to be read the same way."""
        skip = follow_skipped(self.options.get("skip", ()), before, after, separator)
        upload = self.with_options(edited=True, skip=skip, encoding="utf-8")
        if "sheets" in self.options:
            return upload.with_options(source=after)
        return replace(upload.with_options(separator=separator), content=after.encode(errors="replace"))


@dataclass(frozen=True, eq=False)
class Own:
    upload: Upload
    table: pd.DataFrame
    reading: Reading | None = None  # None for a table that came in a link
    stamp: str = field(default_factory=lambda: secrets.token_hex(8))  # tells one table from the next

    @cached_property
    def size(self) -> int:
        return len(self.upload.content) + int(self.table.memory_usage(deep=True).sum())

    def text_to_edit(self) -> tuple[str, str]:
        """The table as text, with a separator that can be typed, and that separator."""
        if not self.reading:
            return self.table.to_csv(index=False, lineterminator="\n"), ","
        if self.reading.separator == "\t":
            return without_tabs(self.reading.source)
        return self.reading.source, self.reading.separator or ","
