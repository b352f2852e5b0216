"""What a caller can say about a file. An option left as None is worked out from the file."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from regression.errors import InputError

SEPARATORS = ("\t", ";", "|", ",", " ")  # On a tie, the one least likely to be part of a value wins.
CHOICES: dict[str, tuple[Any, ...]] = {
    "separator": SEPARATORS,
    "decimal": (".", ","),
    "header": (True, False),
    "day_first": (True, False),
}


@dataclass(frozen=True)
class Options:
    sheet: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    day_first: bool | None = None
    text: Collection[str] = ()
    missing: Collection[str] = ()
    encoding: str | None = None
    keep: Collection[int] | bool = ()
    skip: Collection[int] | None = None
    max_cells: int | None = None
    max_unpacked: int | None = None

    def __post_init__(self) -> None:
        """Refuse options that make no sense, and turn `text`, `missing` and `skip` into lists."""
        for name, allowed in CHOICES.items():
            if getattr(self, name) not in (None, *allowed):
                raise InputError(f"{name} must be one of {allowed}, not {getattr(self, name)!r:.40}.")
        for name in ("text", "missing"):
            object.__setattr__(self, name, [str(item).strip() for item in as_list(getattr(self, name))])
        if not all(isinstance(row, Integral) for row in as_list(self.keep)):
            raise InputError("keep must be True, or a list of row numbers in the file.")
        skip = as_list(self.skip)
        if not all(isinstance(row, Integral) and row is not True and int(row) > 0 for row in skip):
            raise InputError("skip must be a list of row numbers in the file, from 1, such as [2, 3].")
        if self.skip is not None:
            object.__setattr__(self, "skip", sorted(set(map(int, skip))))

    @property
    def rows_are_settled(self) -> bool:
        """Whether the caller has said what every row is, so that none may be taken for a title."""
        return self.keep is True and self.skip is not None and self.header is not None

    def in_file(self, row: int) -> int:
        """The file's number for a row that was counted without the skipped ones."""
        skip = np.array(as_list(self.skip), float)
        rows_before = skip - np.arange(1, len(skip) + 1)
        return int(row + np.searchsorted(rows_before, row))

    def keeps(self, row: int) -> bool:
        return self.keep is True or self.in_file(row) in as_list(self.keep)


def as_list(value: Any) -> list[Any]:
    """One item can stand for a list of one."""
    if isinstance(value, Mapping):
        raise InputError("text, missing, keep and skip each take a list, which applies to the whole file.")
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
