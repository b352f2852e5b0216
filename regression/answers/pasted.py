"""From pasted text to a trace. Nothing is evaluated.

printed.py gives the lines of text. Here they are cut into entries, such as a cost or a slope. The entries
are gathered into records, one for each time that the student's loop printed, and each record becomes a line
of the trace. Throughout, p is the number of coefficients in the model.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from regression.answers.labels import INTERCEPT, RIVAL, Label, kind_of, positions
from regression.answers.printed import Item, Number, TextLine, read_lines
from regression.answers.trace import FINAL, Numbers, Trace
from regression.errors import InputError
from regression.words import listed, plural

MISSING = (0.0, math.inf)
ELLIPSIS = re.compile(r"[\d\],]\s++\.\.\.[,\s]")


class Ambiguous(InputError):
    """The text holds several answers that are not one log."""


@dataclass
class Entry:
    """A cost, one coefficient or several, with what was printed before it."""

    kind: str  # as kind_of gives it
    numbers: list[Number]
    line: int
    label: Label = ()
    heading: Label = ()  # the line above, if that has only words
    position: int | None = None  # as positions gives it
    alone: bool = False  # bare numbers, one to a line

    @property
    def key(self) -> tuple[object, ...]:
        """What the entry is a value of. A record has at most one entry with each key."""
        unknown_name = self.label if not self.kind and len(self.numbers) == 1 else ()
        return self.kind == "cost", self.position, unknown_name


@dataclass
class Record:
    """What a loop printed at one step."""

    step: float = math.nan
    entries: dict[tuple[object, ...], Entry] = field(default_factory=dict)

    @property
    def coefficients(self) -> list[Entry]:
        return [entry for entry in self.entries.values() if entry.kind != "cost"]

    @property
    def cost(self) -> Number:
        return next((entry.numbers[0] for entry in self.entries.values() if entry.kind == "cost"), MISSING)


def read_numbers(text: str) -> Numbers:
    """A list of coefficients. One that is labeled as the intercept is moved first."""
    numbers, _ = in_model_order(find_entries(read_lines(text, ()), 0))
    return Numbers(*np.array(numbers).T)


def read_trace(text: str, terms: tuple[str, ...], of: str | None) -> Trace:
    """The steps, coefficients and costs in the text. `of` says what unlabeled numbers are."""
    lines, p = read_lines(text, terms), len(terms)
    entries = wanted(find_entries(lines, p), lines, p, of)
    if not entries:
        raise InputError(f"There are no numbers for {listed(terms)} or for the cost in that.")
    if of == "cost" and len(entries) != 1:
        raise InputError(f"Expected 1 number, the cost, but found {len(entries):,}.")
    records = group(entries, lines)
    width = count_coefficients(records, terms)
    of_gradient = of == "gradient" or entries[0].kind == "gradient"
    if has_rivals(records) or (of_gradient and len(records) > 1):
        raise Ambiguous("That holds more than one answer. Which line is yours? Paste only that one.")
    if ELLIPSIS.search(text) and not any(math.isfinite(record.step) for record in records):
        raise InputError('Some numbers were left out at the "...". Paste only the lines before it.')
    return as_trace(records, width, of_gradient)


def count_coefficients(records: list[Record], terms: tuple[str, ...]) -> int:
    """How many coefficients each record has, if any. One too few or too many may be a slip to explain."""
    p = len(terms)
    counts = {sum(len(entry.numbers) for entry in record.coefficients) for record in records} - {0}
    kinds = [entry.kind for record in records for entry in record.entries.values()]
    count = max(counts, key=lambda count: abs(count - p), default=0)
    is_far_off = count > 0 and abs(count - p) > 1 and kinds != ["matrix"]
    if len(counts) > 1 or is_far_off:
        raise wrong_count(terms, count)
    return count


def wrong_count(terms: tuple[str, ...], found: int) -> InputError:
    return InputError(f"Expected {plural(len(terms), 'number')}, for {listed(terms)}, but found {found:,}.")


def as_trace(records: list[Record], width: int, of_gradient: bool) -> Trace:
    """The records as arrays, with `width` coefficients on each line."""
    rows, labeled = [], width > 0
    for record in records:
        point, knows_intercept = in_model_order(record.coefficients)
        if not point:
            point = [MISSING] * width
        elif not knows_intercept:
            labeled = False
        rows.append(with_sharp_zeros([*point, record.cost]))
    pairs = np.array(rows, dtype=float)  # (lines, width + 1, 2)
    table = Numbers(values=pairs[..., 0], margins=pairs[..., 1])
    steps = np.array([record.step for record in records], dtype=float)
    return Trace(steps, table[:, :-1], table[:, -1], labeled, of_gradient)


def find_entries(lines: list[TextLine], p: int) -> list[Entry]:
    """Everything that was printed, in order."""
    fields: list[tuple[Entry, list[Item]]] = []  # an entry with no numbers yet, and what follows its label
    heading: Label = ()
    for place, line in enumerate(lines):
        for label, items in line.fields:
            alone = not label and len(line.fields) == len(items) == len(items[0].numbers) == 1
            is_bare = alone and not heading and math.isnan(line.step)
            if is_bare and fields and continues(*fields[-1], items[0], p):
                fields[-1][1].extend(items)
            else:
                entry = Entry(kind_of(label or heading), [], place, label, heading, alone=alone)
                fields.append((entry, list(items)))
        if ends_in_spare_number(line, p):
            spare = fields[-1][1].pop()
            fields.append((Entry("", [], place), [spare]))
        heading = () if line.fields else line.words
    return [part for entry, items in fields for part in split(entry, items, p)]


def ends_in_spare_number(line: TextLine, p: int) -> bool:
    """Whether a line names every coefficient and then has one more number, as in "w=2 b=5 0.3"."""
    named = [label for label, _ in line.fields if kind_of(label) == "coefficients"]
    if p < 2 or len(named) < p:
        return False
    last_label, items = line.fields[-1]
    return last_label == named[-1] and [item.depth for item in items] == [0, 0]


def continues(above: Entry, items: list[Item], item: Item, p: int) -> bool:
    """Whether a number on a line of its own belongs with the line above, as in a column vector."""
    if items[-1].depth == 2 and item.depth == 1:
        return True
    return above.alone and (p != 1 or above.kind in ("cost", "error"))


def split(entry: Entry, items: list[Item], p: int) -> list[Entry]:
    """An entry for each thing that follows one label. The names in the label decide, or else the shapes."""
    numbers = [number for item in items for number in item.numbers]
    shapes = [(item.depth, len(item.numbers)) for item in items]
    named = positions(entry.label or entry.heading) if entry.kind in ("coefficients", "gradient") else []
    if shapes == [(2, p - 1), (1, 1)] and INTERCEPT not in named:  # a layer's weights and then its bias
        named = [None, INTERCEPT]

    if len(named) == len(numbers) == len(set(named)):  # "w, b: 2 5"
        pairs = zip(numbers, named, strict=True)
        return [replace(entry, numbers=[number], position=position) for number, position in pairs]
    if len(numbers) == 1:
        position = next((each for each in named if each is not None), None)
        return [replace(entry, numbers=numbers, position=position)]
    if INTERCEPT in named and len(set(named)) > 1:  # "w, b: [2 3] 5"
        intercept = numbers.pop(0 if named[0] == INTERCEPT else -1)
        return [replace(entry, numbers=[intercept], position=INTERCEPT), replace(entry, numbers=numbers)]
    if sorted(shapes) in ([(0, 1), (1, p)], [(0, 1), (2, p)]):  # "[2 5] 0.3"
        lone, vector = sorted(items, key=lambda item: item.depth)
        vector_kind = entry.kind if entry.kind in ("coefficients", "gradient") else ""
        lone_kind = "other" if entry.kind == "other" else "cost"
        return [
            replace(entry, numbers=vector.numbers, kind=vector_kind),
            replace(entry, numbers=lone.numbers, kind=lone_kind),
        ]

    rows = items[0].rows
    is_column_vector = len(rows[0]) == 1 and p != 1
    if len(items) == 1 and len(rows) > 1 and not is_column_vector:
        if len(rows) == p < len(rows[0]) and entry.kind in ("", "coefficients"):  # θ after broadcasting
            return [replace(entry, numbers=numbers, kind="matrix")]
        return [replace(entry, numbers=row) for row in rows]  # a history, with a row for each step
    if all(depth and size >= p for depth, size in shapes):  # a list of arrays
        return [replace(entry, numbers=item.numbers) for item in items]
    return [replace(entry, numbers=numbers)]


def wanted(entries: list[Entry], lines: list[TextLine], p: int, of: str | None) -> list[Entry]:
    """The entries to judge: the gradients, or else the coefficients and an entry for each cost."""
    gradients = [entry for entry in entries if entry.kind == "gradient"]
    only_gradients = all(entry.kind in ("gradient", "other") for entry in entries)
    if gradients and (of == "gradient" or (only_gradients and of not in ("cost", "costs"))):
        return gradients
    kept = []
    for entry, kind in zip(entries, guess_kinds(entries, lines, p, of), strict=True):
        if kind == "cost" and of != "gradient":
            kept += [replace(entry, kind=kind, numbers=[cost], position=None) for cost in entry.numbers]
        elif kind in ("", "coefficients", "matrix") and of != "cost":
            kept.append(replace(entry, kind=kind))
    return kept


def guess_kinds(entries: list[Entry], lines: list[TextLine], p: int, of: str | None) -> Iterator[str]:
    """The kind of each entry. Where its label does not say, the other entries and `of` decide."""
    has_cost = any(entry.kind == "cost" for entry in entries)
    sizes = {entry.key: len(entry.numbers) for entry in entries if entry.kind == "coefficients"}
    all_named = sum(sizes.values()) >= p
    has_vector = any(not entry.kind and is_vector(entry, p) for entry in entries)
    has_coefficients = all_named or has_vector

    after_a_step = sum(entry.alone and math.isfinite(lines[entry.line].step) for entry in entries)
    one_long_column = len(entries) == 1 and entries[0].alone and len(entries[0].numbers) > p + 1
    bare_are_costs = has_coefficients or (one_long_column and not of) or (p > 1 and after_a_step > 1)
    # One bare number above one named answer is more likely a count of steps than a cost.
    first_is_stray = all_named and len(entries) <= p + 1 and not (has_cost or after_a_step)

    for entry in entries:
        is_single = len(entry.numbers) == 1
        if entry.kind == "error":
            yield "other" if has_cost else "cost"
        elif entry.kind:
            yield entry.kind
        elif is_single and entry.label and has_coefficients:  # "samples: 32"
            yield "other"
        elif of in ("cost", "costs"):
            yield "" if has_cost and is_vector(entry, p) else "cost"
        elif first_is_stray and entry is entries[0] and is_single and entry.alone:
            yield "other"
        elif bare_are_costs and not entry.label and (entry.alone or is_single):
            yield "cost"
        else:
            yield "coefficients" if is_single and p == 1 else ""


def is_vector(entry: Entry, p: int) -> bool:
    """Whether an entry has one number for each of several coefficients, side by side."""
    return p > 1 and len(entry.numbers) == p and not entry.alone


def group(entries: list[Entry], lines: list[TextLine]) -> list[Record]:
    """Gather the entries into records. A new one starts at a new step, or when an entry repeats."""
    on_line: list[list[Entry]] = [[] for _ in lines]
    for entry in entries:
        on_line[entry.line].append(entry)
    last_line = {entry.key: entry.line for entry in entries}
    records = [Record()]
    for place, (line, found) in enumerate(zip(lines, on_line, strict=True)):
        if line.fields and not found and not math.isfinite(line.step):
            continue  # "Final R2: 0.75"
        is_last = bool(found) and last_line[found[0].key] == place
        if starts_record(records, line.step, found, is_last):
            records.append(Record())
        current = records[-1]
        if math.isnan(current.step) or (math.isfinite(line.step) and not current.entries):
            current.step = line.step
        for entry in found:
            if entry.key in records[-1].entries:
                records.append(Record())
            records[-1].entries[entry.key] = entry
    return [record for record in records if record.entries]


def starts_record(records: list[Record], step: float, found: list[Entry], is_last: bool) -> bool:
    """Whether a line starts a record. `is_last` says that no later line begins with the same entry."""
    current = records[-1]
    if not current.entries:
        return False
    if any(entry.key in current.entries for entry in found):
        return True
    if not math.isnan(step) and not math.isnan(current.step):
        return step != current.step
    if math.isfinite(step) or (step == FINAL and any(entry.kind != "cost" for entry in found)):
        return bool(found)
    like_the_last = len(records) > 1 and records[-2].entries.keys() == current.entries.keys()
    first_cost = current.step == 0 and not current.coefficients
    return is_last and (like_the_last or first_cost)  # a summary after the log


def has_rivals(records: list[Record]) -> bool:
    """Whether the records are different people's answers, such as "mine" and "sklearn"."""
    entries = [entry for record in records for entry in record.entries.values()]
    rivals = [entry for entry in entries if RIVAL.search(" ".join(entry.heading + entry.label))]
    lone_rival = any(not entry.kind and len(entry.numbers) == 1 for entry in rivals)
    if (rivals and len(records) > 1) or (lone_rival and len(entries) > 1):
        return True

    # One loop prints the same words each time. Only its summary at the end may have others.
    unnumbered = [record for record in records if record.coefficients and not math.isfinite(record.step)]
    summaries = [record for record in unnumbered if record.step == FINAL]
    if summaries == unnumbered[-1:]:
        unnumbered = unnumbered[:-1]
    labels = {tuple(entry.label for entry in record.coefficients) for record in unnumbered}
    headings = {record.coefficients[0].heading for record in unnumbered} - {()}
    return len(labels) > 1 or len(headings) > 1


def in_model_order(entries: list[Entry]) -> tuple[list[Number], bool]:
    """The numbers with the intercept first, and whether the labels said which one that is."""
    places = [entry.position for entry in entries]
    names = {entry.label[-1] for entry in entries if entry.label}
    if "a" in names and "b" in names:  # either may be the intercept: y = ax + b, or y = a + bx
        places = []
    elif None in places:
        entries = sorted(entries, key=lambda entry: entry.position != INTERCEPT)
    else:
        entries = sorted(entries, key=lambda entry: entry.position or 0)
    numbers = [number for entry in entries for number in entry.numbers]
    return numbers, INTERCEPT in places or (0 in places and None not in places)


def with_sharp_zeros(row: list[Number]) -> list[Number]:
    """Give a bare 0 or 0.0 the margin of the other coefficients on its line or, with none, of the cost."""
    *coefficients, (_, cost_margin) = row
    margins = [margin for value, margin in coefficients if value and margin]
    sharpest = min(margins, default=cost_margin or math.inf)
    return [
        (0, min(margin, sharpest)) if value == 0 and margin in (0.5, 0.05) else (value, margin)
        for value, margin in row
    ]
