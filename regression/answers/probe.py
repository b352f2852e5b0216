"""How a function differs from the true one, when its slip is not in the catalogue."""

from collections.abc import Callable, Iterator

import numpy as np

from regression.answers.changes import multiple
from regression.arrays import Array
from regression.theory.cost import COSTS, cost, gradient, squared_error
from regression.words import number

type Function = Callable[..., Array]
type Causes = Iterator[tuple[str, str]]  # a cause and a sentence, the most telling first


def close(got: Array, expected: Array | float) -> bool:
    """Equal to five digits, which leaves room for float32."""
    return bool(np.all(np.abs(got - expected) <= 1e-5 * max(1, np.max(np.abs(expected)))))


def shown(values: Array) -> str:
    return f"[{', '.join(map(shown, values))}]" if np.ndim(values) else number(float(values), 7)


def truth(role: str, name: str, X: Array, y: Array, beta: Array, rate: float = 0, steps: int = 0) -> Array:
    c = COSTS[name].weight(len(y))
    if role == "cost":
        return cost(squared_error(X, y, beta), c)
    for _ in range(steps):
        beta = beta - rate * gradient(X, y, beta, c)
    return beta if role == "descent" else gradient(X, y, beta, c)


def probe_cost_or_gradient(role: str, f: Function, name: str, X: Array, y: Array, beta: Array) -> Causes:
    """What is wrong with a cost or a gradient, found by calling it on simple inputs.

    A single 1 in y shows what it does with that row, and a single 1 in β what it does with that column.
    """
    ratios = np.array([f(X, y, point) / truth(role, name, X, y, point) for point in (beta, -beta)])
    if close(ratios, ratios.mean()) and ratios.mean() < 0:
        yield "sign", "It has the wrong sign."
    if close(ratios, ratios.mean()) and ratios.mean() > 0 and not close(ratios, 1):
        yield "multiple", f"It is {multiple(ratios.mean(), len(y))}."
    for j, unit in enumerate(np.eye(len(beta))):
        if close(f(X, y, beta + unit), f(X, y, beta)):
            yield "coefficient-ignored", f"The predictions leave out beta[{j}]."
    if role == "cost":
        return
    if not close(f(X, -y, -beta), -f(X, y, beta)):
        yield "not-linear", "The gradient is not linear in y and beta. Look for a square, abs or constant."
    by_row = np.array([f(X, 0 * y, 0 * beta) - f(X, unit, 0 * beta) for unit in np.eye(len(y))])
    for j, (used, true) in enumerate(zip(by_row.T, COSTS[name].weight(len(y)) * X.T, strict=True)):
        if close(used, 0):
            yield "missing-entry", f"The gradient for beta[{j}] is missing."
        if not close(used, true):
            yield "weights", f"The gradient for beta[{j}] weights the rows {shown(used)}, not {shown(true)}."
    if not close(ratios, 1):
        yield "predictions", "It uses y correctly, but the predictions are not X @ beta, or a term is added."


def probe_arguments(h: Function, X: Array, y: Array, beta: Array, rate: float) -> Causes:
    """Whether a descent follows from its arguments at all."""
    first, second = h(X, y, beta, rate, 2), h(X, y, beta, rate, 3)
    if not close(h(X, y, beta, rate, 2), first):
        yield "not-repeatable", "The same call gives different answers: it is random, or keeps old values."
    if not close(first, beta) and (close(second, first) or close(h(X, y, beta, rate / 2, 3), second)):
        yield "setting-ignored", "Its answer stays the same when the steps or the rate change."


def probe_descent(h: Function, name: str, X: Array, y: Array, beta: Array, rate: float) -> Causes:
    """What is wrong with a descent's first step. A step at rate 1 shows the gradient that it uses."""

    def its_gradient(X: Array, y: Array, beta: Array) -> Array:
        return beta - h(X, y, beta, 1.0, 1)

    if close(h(X, y, beta, rate, 1), beta - rate * its_gradient(X, y, beta)):
        for cause, sentence in probe_cost_or_gradient("gradient", its_gradient, name, X, y, beta):
            yield cause, f"It steps along a wrong gradient. {sentence}"
    elif close(h(X, y, beta, 0.0, 1), beta):
        yield "not-one-step", "Step 1 is not the rate times one gradient. Look for updates in an inner loop."
