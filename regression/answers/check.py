"""Call a student's own cost, gradient and descent on small tables, and have the results judged."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from regression.answers import differences
from regression.answers.calling import Unusable, call, taking_a_start
from regression.answers.changes import Change, Changes, adopted, multiple, other_step, slip
from regression.answers.findings import Finding, Report, findings_of
from regression.answers.judge import Judge
from regression.answers.matches import about_costs
from regression.answers.probe import (
    Function,
    probe_arguments,
    probe_cost_or_gradient,
    probe_descent,
    shown,
    truth,
)
from regression.answers.trace import Numbers, Trace
from regression.arrays import EPS, Array
from regression.errors import InputError
from regression.fit.exact import lm
from regression.runs.run import descend
from regression.theory.cost import COSTS

X = np.column_stack([[1] * 7, [2, 5, 4, 3, -2, 0.5, -1], [3, -1, 2, 1, 4, -2, 2], [-1, 2, 1, -3, 2, 4, 1]])
Y, BETA = np.array([2, 14, 3, -6, 5, 1.5, 11]), np.array([0.5, 2, -1.5, 0.75])
# Each table is a corner of those, as (rows, columns, learning rate, factor on y). Every cost is stable.
SIZES = [
    (3, 2, 0.02, 1),
    (2, 2, 0.05, 1),
    (7, 2, 0.01, 100),
    (4, 3, 0.01, 1),
    (3, 3, 0.02, 1),
    (7, 4, 0.005, 1),
]
type Table = tuple[Array, Array, Array, float]
TABLES: list[Table] = [(X[:n, :p], Y[:n] * size, BETA[:p], rate) for n, p, rate, size in SIZES]
STEPS = np.arange(1, 13)
SHAPES = {"y is a column and beta a row": (1, -1), "y and beta are columns": (-1, 1)}  # beta's shape
ALLOWED = ("correct", "other-start", "other-scaling", "scaled-units", "swapped-order")  # in a descent
USE_WATCH = "If your code takes other arguments, rg.watch tests it as it is, with one line in its loop."


@dataclass(frozen=True)
class Result:
    """How one function did on one table."""

    convention: str  # the one that it seems to follow
    faults: Changes | None  # None if it is wrong, and the catalogue does not say how
    step: int = 1  # the first wrong one


def fault(cause: str, sentence: str) -> Changes:
    return (Change(cause, sentence, "", 1),)


def to_five_digits(values: Array) -> Numbers:
    """The values with a margin of five digits, which leaves room for float32."""
    return Numbers(values, 1e-5 * np.maximum(np.abs(values), 1))


def judge_of(table: Table, name: str, points: Array, costs: Numbers | None = None) -> Judge:
    X, y, beta, rate = table
    steps = STEPS[: len(points)].astype(float)
    none = Numbers(0 * steps, np.inf * steps)
    trace = Trace(steps, to_five_digits(points), costs or none, counted_in="step")
    return Judge(descend(lm(X, y), rate, 0, start=beta, cost=name), trace)


def try_cost(f: Function, table: Table, name: str) -> Result:
    X, y, beta, _ = table
    points = np.array([beta, -beta, beta[::-1]])
    judge = judge_of(table, name, points, to_five_digits(np.array([f(X, y, point) for point in points])))
    (change,) = about_costs(judge.as_set, judge.trace, [(points, 0 * points)], EPS)
    if change.cause == "wrong-cost":
        return Result(name, None)
    return Result(change.costs or name, (change,) if change.slip else ())


def try_gradient(g: Function, table: Table, name: str) -> Result:
    """Judge a gradient by the steps that a correct loop takes with it."""
    X, y, beta, rate = table
    points = [beta]
    for _ in STEPS[:4]:
        points.append(points[-1] - rate * g(X, y, points[-1]))
    return try_points(judge_of(table, name, np.array(points[1:])), allowed=("correct",))


def try_descent(h: Function, table: Table, name: str) -> Result:
    for cause, sentence in probe_arguments(h, *table):
        return Result(name, fault(cause, sentence), step=2)
    return try_points(judge_of(table, name, np.array([h(*table, int(steps)) for steps in STEPS])), ALLOWED)


def try_points(judge: Judge, allowed: tuple[str, ...]) -> Result:
    """Judge the points that a loop visits. Another convention is no fault, nor is an `allowed` cause."""
    run, name = judge.run, judge.run.settings.cost
    if differences.stands_still(judge):
        return Result(name, (differences.NO_UPDATE,))
    judge.try_from_start(start_known="other-start" not in allowed)
    if not judge.best:
        judge.try_between_lines()
    if not (match := judge.best):
        return Result(name, None, differences.longest_descent(judge) + 1)
    faults = [
        change for change in match.changes if change.cause not in allowed and "cost" not in change.settings
    ]
    if match.from_start:
        faults += other_step(int(match.steps[0]), 1)
    if len(faults) > 1:  # beside another fault, the rate says little
        faults = [each for each in faults if "learning_rate" not in each.settings]
    elif rate := adopted(match.changes).get("learning_rate"):
        size = f"steps that are {multiple(rate / run.learning_rate, run.fit.n)}"
        faults = [slip("multiple", size, "") if each.cause == "other-rate" else each for each in faults]
    line = differences.first_wrong_line(judge, match) % len(match.trace) if faults else 0
    return Result(adopted(match.changes).get("cost", name), tuple(faults), line + 1)


def first_failure(
    role: str, f: Function, name: str | None, tables: list[Table]
) -> tuple[Table | None, Result]:
    """The first table on which the function is not right for the convention, or for any if none is named."""
    try_it = {"cost": try_cost, "gradient": try_gradient, "descent": try_descent}[role]
    for table in tables:
        try:
            result = try_it(f, table, name or "half-mse")
        except Unusable as error:
            return table, Result(name or "half-mse", fault(*error.args))
        if name not in (None, result.convention) and result.faults == ():
            what = f"It follows {result.convention}, but every function here must follow {name}."
            ratio = COSTS[result.convention].weight(len(table[1])) / COSTS[name].weight(len(table[1]))
            what += f" That makes it {multiple(ratio, len(table[1]))}."
            return table, Result(name, fault("cost-convention", what))
        if result.faults != ():
            return table, result
        name = result.convention
    return None, result


def with_a_cause(role: str, f: Function, table: Table, result: Result) -> Changes:
    """The faults behind a failure. It tries arrays of other shapes and, for an unknown slip, the probes."""
    if result.faults and result.faults[0].cause == "cost-convention":
        return result.faults
    for words, shape in SHAPES.items():
        failure, _ = first_failure(role, partial(reshaped, f, shape), None, [table])
        if not failure:
            return fault("broadcast", f"It is right if {words}, but here both are one-dimensional.")
    if result.faults is None and result.step == 1:
        with suppress(Unusable, StopIteration):
            if role == "descent":
                return fault(*next(probe_descent(f, result.convention, *table)))
            return fault(*next(probe_cost_or_gradient(role, f, result.convention, *table[:3])))
    return result.faults or fault("differs", "The numbers differ.")


def describe(role: str, f: Function, table: Table, result: Result) -> Finding:
    """The finding for a failure, with the call that shows it."""
    X, y, beta, rate = table
    name, faults = result.convention, with_a_cause(role, f, table, result)
    arguments: dict[str, Any] = {"X": X, "y": y, "beta": beta}
    opening = f"Your {role} fails."
    if role == "descent":
        arguments |= {"rate": rate, "steps": result.step}
        opening = f"Your descent fails at step {result.step}."
    finding = findings_of(faults, before=opening)[0]
    lines = [
        finding.message,
        f"Called:   {role}({', '.join(f'{key}={shown(value)}' for key, value in arguments.items())})",
        f"Expected: {shown(truth(role, name, **arguments))}, for {name}",
    ]
    with suppress(Unusable):
        lines.append(f"Got:      {shown(f(*arguments.values()))}")
    if len(beta) > 2:
        lines.append("It is right with one feature. If that is all it is for, pass one_feature=True.")
    elif finding.cause in ("exception", "shape", "none", "not-numbers", "not-repeatable"):
        lines.append(USE_WATCH)
    return replace(finding, message="\n  ".join(lines), right=False, settings={})


def reshaped(f: Function, shape: tuple[int, int], X: Array, y: Array, beta: Array, *settings: float) -> Array:
    return f(X, y[:, None], beta.reshape(shape), *settings)


@np.errstate(all="ignore")
def check(
    *,
    cost: Any = None,
    gradient: Any = None,
    descent: Any = None,
    convention: str | None = None,
    one_feature: bool = False,
) -> Report:
    """Test any of cost(X, y, beta), gradient(X, y, beta) and descent(X, y, beta, rate, steps).

    A descent may set its own start, and then need not take beta.
    """
    offered = {"cost": cost, "gradient": gradient, "descent": descent}
    given = {role: function for role, function in offered.items() if function is not None}
    if not given or not all(map(callable, given.values())):
        raise InputError("Pass a function as cost=, gradient= or descent=: its name, not what it returns.")
    if convention not in (None, *COSTS):
        raise InputError(f"convention must be one of {', '.join(COSTS)}, not {convention!r:.40}.")
    if descent is not None:
        given["descent"] = taking_a_start(descent)
    findings = []
    for role, function in given.items():
        f = partial(call, role, function)
        table, result = first_failure(role, f, convention, TABLES[:3] if one_feature else TABLES)
        if table:
            findings.append(describe(role, f, table, result))
        else:
            convention = result.convention
    note = "" if findings else f"Correct on every table tried, for {convention}."
    return Report(not findings, convention, findings, note=note)
