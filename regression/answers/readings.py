"""What a trace leaves unsaid: the order of its coefficients, and the step at which each line was printed."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from regression.answers.changes import Change, Changes, at_step, other_step, rarity, slip
from regression.answers.slips import FIXES
from regression.answers.trace import FINAL, Numbers, Trace

type Ordering = tuple[Changes, Trace]  # the trace with one coefficient for each term, in the model's order
type Numbering = tuple[Changes, np.ndarray]  # the step of each line

ROUND_STEPS = (10, 20, 50, 100, 200, 300, 400, 500, 1000, 1500, 2000, 3000, 5000, 10**4, 10**5, 10**6)
SWAPPED = Change("swapped-order", "Your coefficients are listed with the intercept last.", "", 2)
CROSSED = slip(
    "crossed",
    "crossing the intercept and the slope, so that each has the other's value",
    "Check the order in which they are returned, unpacked and printed.",
    5,
)
HALVES = slip("duplicate-intercept", "two intercepts that share its value", FIXES["duplicate-intercept"], 2)
SPARSE = Change("correct", "", "", 2)  # unnumbered lines that are not simply the first steps


def orderings(trace: Trace, p: int) -> Iterator[Ordering]:
    """Each way to take a line's numbers as one for each of p terms."""
    count = trace.points.values.shape[1]
    each = [[j] for j in range(count)]
    if count in (0, p):
        yield (), trace
    if count == p > 1:
        intercept_last = rearranged(trace, [each[-1], *each[:-1]])
        yield (CROSSED if trace.labeled else SWAPPED,), intercept_last
        yield (replace(HALVES, rarity=40),), rearranged(trace, [[0, 0], *each[1:]])  # one half is printed
    if count == p > 2 and not trace.labeled:  # highest power first, as polyfit has it
        yield (SWAPPED,), rearranged(trace, each[::-1])
    if count == p - 1 > 0 and not trace.of_gradient:  # no intercept
        yield (), rearranged(trace, [[], *each])
    if count == p + 1:  # a second intercept, next to the first or at the end
        yield (HALVES,), rearranged(trace, [[0, 1], *each[2:]])
        yield (HALVES,), rearranged(trace, [[0, p], *each[1:p]])


def rearranged(trace: Trace, sources: list[list[int]]) -> Trace:
    """The trace with new coefficients. `sources` has, for each, the places of the numbers to add up."""
    points = trace.points
    values = np.column_stack([points.values[:, places].sum(axis=1) for places in sources])
    margins = np.column_stack([points.margins[:, places].sum(axis=1) for places in sources])
    margins[~points.given.any(axis=1)] = np.inf
    return replace(trace, points=Numbers(values, margins))


def numberings(trace: Trace, last: int, others: tuple[int, ...]) -> list[Numbering]:
    """The steps that the lines may be at, likeliest first, in a run that ends at `last`.

    A lone line of coefficients with no step on it may also be at any of `others`.
    """
    found = of_one_line(trace, last, others) if len(trace) == 1 else of_log(trace, last)
    distinct: dict[bytes, Numbering] = {}
    for changes, steps in sorted(found, key=lambda numbering: rarity(numbering[0])):
        if trace.only_costs and steps[-1] == last - 1:  # the last cost is often taken before the last update
            changes = tuple(change for change in changes if change.cause != "off-by-one")
        if steps.min() >= 0:
            distinct.setdefault(steps.tobytes(), (changes, steps))
    return list(distinct.values())


def of_one_line(trace: Trace, last: int, others: tuple[int, ...]) -> Iterator[Numbering]:
    """Each step that a lone line may be at.

    A label such as "step 9" may count from 0 or from 1, and be printed before the update or after it.
    """
    label, only_cost = trace.steps[0], trace.only_costs
    if last == 0:
        steps = [0]
    elif np.isfinite(label):
        steps = [int(label), int(label) + 1, int(label) - 1]
    elif only_cost:
        steps = [last, last - 1] if label == FINAL else [0, last, last - 1]
    else:
        steps = [last, last - 1, last + 1, *others]
    for step in steps:
        if only_cost:
            yield (), np.array([step])
        elif np.isfinite(label) and last not in (step, label):
            yield (at_step(step, last, 1.5),), np.array([step])
        else:
            yield other_step(step, last), np.array([step])


def of_log(trace: Trace, last: int) -> Iterator[Numbering]:
    """Each way to number several lines. If none has a step on it, they are taken to be evenly spaced."""
    labels, blank = trace.steps.copy(), np.isnan(trace.steps)
    if labels[0] == 0 and not labels[1] > 0:  # the first line is the start itself, however the rest count
        labels[0] = np.nan
    if np.isfinite(labels).any() or not blank.any():
        yield from shifted(labels, last, ())
        return
    count = int(blank.sum())
    for first, stride in even_spacings(count, last):
        labels[blank] = first + stride * np.arange(count)
        are_first_steps = stride == 1 and first <= 1
        yield from shifted(labels, last, () if are_first_steps else (SPARSE,))
        if first <= stride and count > 2:  # the first few lines, and then the last
            yield from shifted(np.append(labels[:-1], FINAL), last, (SPARSE, SPARSE))


def even_spacings(count: int, last: int) -> Iterator[tuple[int, int]]:
    """The likely first steps and strides of so many lines, which begin at the start or run up to the end."""
    strides = [1, 100, 10, last // count, last // max(count - 1, 1), 1000, 50]
    for stride in dict.fromkeys(filter(None, strides)):
        to_end = last - stride * (count - 1)
        for first in (0, stride, to_end, to_end - stride):
            yield first, stride


def shifted(labels: np.ndarray, last: int, changes: Changes) -> Iterator[Numbering]:
    """The steps that a log's labels may stand for: the same numbers, one more or one fewer.

    A line with no label is at the start if it comes before the labels, and otherwise at the end.
    """
    numbered = np.isfinite(labels)
    follows_a_label = np.cumsum(numbered) > 0
    at_end = ~numbered & (follows_a_label | (labels == FINAL))
    highest = int(labels[numbered].max(initial=0))
    stride = int(np.diff(labels[numbered]).max(initial=1))
    for shift in (0, 1, -1):
        steps = np.where(numbered, labels + shift, 0).astype(np.int64)
        ends = {end: other_step(end, last) for end in (last, last - 1, last + 1)}
        if highest + stride < last or highest > last:  # the log is of a run of another length
            ends |= {end: (at_step(end, last, 3),) for end in (highest + shift, highest + stride)}
        if at_end.any():
            for end, ending in ends.items():
                yield changes + ending, np.where(at_end, end, steps)
        else:
            yield changes, steps
        if labels[-1] == last:  # "After 1,500 steps" may follow lines that count from 0
            yield changes, np.append(steps[:-1], last)
