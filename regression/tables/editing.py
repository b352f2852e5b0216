"""A table's text as a person edits it: with a separator that they can type, and with lines that move."""

import re
from collections.abc import Collection
from difflib import SequenceMatcher

from regression.tables.text import records

type Cells = tuple[str, ...]
TAB_OR_CELL = re.compile(r'\t| *"(?:[^"]|"")*+"[^\t\r\n]*|[^\t\r\n]+')
COMPARISONS = 10_000  # about how many pairs of changed lines are compared, so that a vast edit stays quick


def without_tabs(text: str) -> tuple[str, str]:
    """Tab-separated text with another separator, and that separator. In a browser, Tab leaves the box."""
    separator = ";" if "," in text else ","

    def replacement(match: re.Match[str]) -> str:
        if match[0] == "\t":
            return separator
        if separator in match[0] and not match[0].lstrip().startswith('"'):
            return '"' + match[0].replace('"', '""') + '"'
        return match[0]

    return TAB_OR_CELL.sub(replacement, text), separator


def split_lines(text: str, separator: str) -> list[Cells]:
    """The lines, as the reader numbers them, each cut at the separators that are not between quotes."""
    cut = re.compile(r"\s+" if separator == " " else re.escape(separator))
    lines = (row.decode().strip() for row in records(text.encode(errors="replace"), separator))
    masked = (re.sub(r'"([^"]*)"', lambda match: match[1].replace(separator, "_"), line) for line in lines)
    return [tuple(cut.split(line)) for line in masked]


def is_comment(line: Cells) -> bool:
    return bool(re.match(r"#+(\s|$)", line[0]))


def follow_skipped(skip: Collection[int], before: str, after: str, separator: str) -> list[int]:
    """The lines to leave out after an edit: the same ones, wherever they now are, and any new comments."""
    old, new = split_lines(before, separator), split_lines(after, separator)
    skipped = {line - 1 for line in skip}
    reach = 1 + COMPARISONS // max(len(skipped), 1)
    found: set[int] = set()
    removed: set[Cells] = set()
    added: list[int] = []
    for same, old_part, new_part in aligned_parts(old, new):
        if same:
            found.update(j for i, j in zip(old_part, new_part, strict=True) if i in skipped)
            continue
        added += new_part
        if not any(is_comment(old[i]) for i in old_part if i not in skipped):  # that would be the header
            found.update(j for j in new_part if is_comment(new[j]))
        for i in skipped.intersection(old_part):
            j = most_like(old[i], new, new_part, i - old_part.start, reach)
            if j is not None and most_like(new[j], old, old_part, i - old_part.start, reach) == i:
                found.add(j)
            else:
                removed.add(old[i])
    found.update(j for j in added if new[j] in removed)
    return sorted(j + 1 for j in found)


def aligned_parts(old: list[Cells], new: list[Cells]) -> list[tuple[bool, range, range]]:
    """Matching stretches of two texts, and whether each is unchanged. Difflib sees only the edited middle."""
    top = count_alike(old, new)
    bottom = count_alike(old[top:][::-1], new[top:][::-1])
    old_end, new_end = len(old) - bottom, len(new) - bottom
    parts = [(True, range(top), range(top)), (True, range(old_end, len(old)), range(new_end, len(new)))]
    for change, i1, i2, j1, j2 in SequenceMatcher(None, old[top:old_end], new[top:new_end]).get_opcodes():
        parts.append((change == "equal", range(top + i1, top + i2), range(top + j1, top + j2)))
    return parts


def count_alike(old: list[Cells], new: list[Cells]) -> int:
    """How many lines are the same before the first that differs."""
    most = min(len(old), len(new))
    return next((i for i in range(most) if old[i] != new[i]), most)


def most_like(line: Cells, lines: list[Cells], part: range, place: int, reach: int) -> int | None:
    """Which line of a changed part, within `reach` of a place in it, is this one retyped. None if none is."""
    scores = {i: likeness(line, lines[i]) for i in part[max(0, place - reach) : place + reach]}
    return max((i for i in scores if scores[i] > 0.6), key=scores.__getitem__, default=None)


def likeness(one: Cells, other: Cells) -> float:
    """From 0 to 1, and 1 more for the same label. A line of another shape is another line."""
    if len(one) != len(other) or is_comment(one) != is_comment(other):
        return 0
    same_label = one[0] == other[0] and any(map(str.isalpha, one[0]))
    return same_label + SequenceMatcher(None, " ".join(one)[:200], " ".join(other)[:200]).ratio()
