"""One line inside a student's own loop, which keeps a trace for the judge."""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from regression.answers import differences
from regression.answers.changes import adopted
from regression.answers.differences import MATRIX, NO_UPDATE
from regression.answers.findings import Report, findings_of, same_digits
from regression.answers.judge import Judge
from regression.answers.matches import Match
from regression.answers.trace import Numbers, Trace
from regression.arrays import Array
from regression.errors import InputError
from regression.fit.exact import Fit, lm
from regression.runs.run import descend
from regression.runs.settings import SCALINGS
from regression.theory.cost import COSTS
from regression.words import apart, number, plural

SNIPPET = """\
import regression as rg

x, y = [1, 2, 3, 4], [2, 3, 7, 6]
watch = rg.watch(x, y)  # before your loop, with the data that it uses

w, b = 0.0, 0.0
for step in range(100):
    errors = [w * x[i] + b - y[i] for i in range(4)]
    w -= 0.1 * sum(errors[i] * x[i] for i in range(4)) / 4
    b -= 0.1 * sum(errors) / 4
    watch(w, b)  # inside it

print(watch.report())
"""
KEPT = 32  # calls kept from the beginning, from the end, and at most twice as many from in between
type Call = tuple[int, Array, float | None]  # its number, the coefficients and the cost


def flat(part: Any) -> Array:
    """A copy of some numbers, from any mix of lists, dicts, arrays and tensors."""
    if isinstance(part, Mapping):
        part = list(part.values())
    if isinstance(part, list | tuple):
        return np.concatenate([flat(each) for each in part])
    return np.array(as_plain(part), dtype=float).ravel()


def as_plain(values: Any) -> Any:
    """A tensor as a list, since NumPy cannot read one that requires a gradient. Anything else as it is."""
    return values.detach().tolist() if hasattr(values, "detach") else values


class Watch:
    """Call it in each step with the coefficients, in one part or several. Then ask for its `report`."""

    def __init__(self, X: Any, y: Any) -> None:
        """Fit the loop's data exactly. X may be transposed, and may have a column of ones."""
        try:
            X, self.y = np.array(as_plain(X), dtype=float, ndmin=1), flat(y)
            X = X if X.ndim == 2 else X.reshape(len(X), -1)
        except (TypeError, ValueError) as error:
            raise InputError(f"watch() takes the loop's X and y, as numbers: {error}") from error
        if len(X) != len(self.y) == X.shape[1]:  # a column for each observation
            X = X.T
        is_ones = (X == 1).all(axis=0) & (X.shape[1] > 1)
        self.ones = np.flatnonzero(is_ones)[:1]  # where X has its column of ones, if anywhere
        self.columns = np.delete(X, self.ones, axis=1)
        self.fit = lm(self.columns, self.y)
        self.calls, self.spacing = 0, 1
        self.first: list[Call] = []
        self.between: list[Call] = []
        self.last: deque[Call] = deque(maxlen=KEPT)

    def __call__(self, *parts: Any, cost: Any = None) -> None:
        """Note one step. Of a long loop, the first and last calls are kept, and an even sample between."""
        try:
            call = (self.calls + 1, flat(parts), None if cost is None else flat(cost).item())
        except (TypeError, ValueError) as error:
            raise InputError(f"watch takes the coefficients as numbers, and cost= as one: {error}") from error
        self.calls += 1
        self.last.append(call)
        if self.calls <= KEPT:
            self.first.append(call)
        elif self.calls % self.spacing == 0:
            self.between.append(call)
            if len(self.between) > 2 * KEPT:
                self.spacing *= 2
                self.between = [kept for kept in self.between if kept[0] % self.spacing == 0]

    def trace(self) -> Trace:
        calls = {call[0]: call for call in (*self.first, *self.between, *self.last)}
        numbers, points, costs = zip(*(calls[number] for number in sorted(calls)), strict=True)
        values = np.array(points)
        if self.ones.any() and values.shape[1] == len(self.fit.names):  # the intercept goes first
            values = np.column_stack([values[:, self.ones], np.delete(values, self.ones, axis=1)])
        margins = np.array([np.inf if cost is None else 0.0 for cost in costs])
        given = Numbers(np.array([cost or 0.0 for cost in costs]), margins)
        return Trace(
            np.array(numbers, float), Numbers(values, np.zeros_like(values)), given, counted_in="call"
        )

    def model(self, count: int) -> Fit:
        """The model that has so many coefficients."""
        p = len(self.fit.names)
        if count == p - 1 and not len(self.ones):
            return lm(self.columns, self.y, intercept=False)
        if count not in (p, p + 1):
            raise InputError(
                f"This X takes {plural(p, 'coefficient')} with the intercept, but watch got {count:,}."
            )
        return self.fit

    @np.errstate(all="ignore")
    def report(self, *, rate: float | None = None, convention: str | None = None) -> Report:
        """Whether the loop is a correct descent. `rate` and `convention`, if given, are demanded of it."""
        if convention not in (None, *COSTS):
            raise InputError(f"convention must be one of {', '.join(COSTS)}, not {convention!r:.40}.")
        if self.calls < 3:
            return Report(
                False, convention, [], note="watch cannot tell yet. Call it in at least three steps."
            )
        count, n, p = len(self.last[-1][1]), len(self.y), len(self.fit.names)
        if count > p + 1 and (count % n < p):
            return Report(False, convention, findings_of((MATRIX,)))
        if any(len(call[1]) != count for call in self.first):
            raise InputError("watch was called with different numbers of coefficients.")
        run = descend(self.model(count), rate, 0, cost=convention or "half-mse")
        judge = Judge(run, self.trace())
        if differences.stands_still(judge):
            return Report(False, convention, findings_of((NO_UPDATE,)))
        judge.try_between_lines()
        if not (match := judge.best):
            return Report(False, convention, [], note=cannot_tell(judge))
        return report_on(judge, match, rate is not None, convention)


def cannot_tell(judge: Judge) -> str:
    """The note for a loop that no program matches, with what can still be seen in it."""
    sentences = [
        "watch cannot tell: this is not plain descent, momentum, a pass over the rows or a known slip."
    ]
    if not np.isfinite(judge.trace.points.values[:3]).all():
        sentences.append(
            "The coefficients are undefined within three steps. Look for a missing value in the data."
        )
    elif any(Judge(judge.run, judge.trace[-1:]).at_optimum()):
        sentences.append(
            "The loop ends at the exact answer. If it got there at once, watch it at a lower rate."
        )
    elif lines := differences.longest_descent(judge):
        sentences.append(f"They are a plain descent until {judge.trace.place(lines)}.")
    sentences.append(
        "It may be another method. Check too that watch has the very X and y that the loop uses."
    )
    return " ".join(sentences)


def report_on(judge: Judge, match: Match, rate_demanded: bool, demanded: str | None) -> Report:
    """The report for a match. What was not demanded is worked out, and is no fault."""
    program = match.program
    shown = next((change.costs for change in match.changes if change.costs), None)
    seen = adopted(match.changes).get("cost") if rate_demanded else shown
    convention = demanded or seen or "half-mse"
    rates = {name: program.rate * program.weight / COSTS[name].weight(program.rows) for name in COSTS}

    forgot_n = shown and COSTS[shown].averaged and not COSTS[convention].averaged
    fixed = {"learning_rate", "cost"} if demanded or forgot_n else {"learning_rate"}
    faults = [change for change in match.changes if change.slip and change.cause != "scaled-y"]
    if rate_demanded:
        faults += [
            replace(change, slip=change.cause) for change in match.changes if fixed & set(change.settings)
        ]
    if faults:
        line = differences.first_wrong_line(judge, match)
        where = f"The first wrong step is at {match.trace.place(line)}." if line < len(match.trace) else ""
        return Report(False, convention, findings_of(tuple(faults), before=where), rates[convention])
    readings = {convention: rates[convention]} if rate_demanded or demanded else rates
    return Report(True, convention, [], rates[convention], " ".join(what_was_seen(judge, match, readings)))


def what_was_seen(judge: Judge, match: Match, rates: dict[str, float]) -> Iterator[str]:
    """The sentences about a correct loop. `rates` has its rate under each cost that it may follow."""
    program, scaling = match.program, adopted(match.changes).get("scaling")
    method = f"descent with momentum {number(program.mu, 6)}" if program.mu else "gradient descent"
    if program.row_by_row:
        method = "descent that updates after each row, in file order"
    yield f"Correct: this is {method}."
    if not program.row_by_row and program.rate > (limit := program.problem.conditioning.limit(program.mu)):
        yield f"But it diverges, since its rate is {apart(program.rate / limit, 1)} times the limit."
    readings = [f"{number(rate, 6)} for {COSTS[name].title}" for name, rate in rates.items()]
    yield f"Its rate is {', or '.join(readings)}."
    if len(rates) > 1:
        yield "A sum in place of a mean only changes the rate, so pass rate= to have that checked."
    if not judge.run.fit.intercept:
        yield "The model has no intercept."
    if scaling:
        yield f"The loop scales the columns ({SCALINGS[scaling]}){'' if match.right else ', and y too'}."
    yield from (change.what for change in match.changes if change.cause == "correct" and change.what)
    if match.right and (twins := judge.twins(match)):
        yield same_digits(twins)


def watch(X: Any, y: Any) -> Watch:
    """Test your own loop, as it is written. X is the loop's data, with or without a column of ones.

    Call the result once in each step, as watch(w, b, cost=loss), and then print watch.report().
    """
    return Watch(X, y)
