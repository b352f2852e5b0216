"""The update rules. Each takes a gradient function, a start and a rate, and yields every β in turn."""

from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

import numpy as np

from regression.arrays import Array

type Gradient = Callable[[Array], Array]


def gradient_descent(gradient: Gradient, beta: Array, rate: float) -> Iterator[Array]:
    """β ← β − α g"""
    while True:
        yield beta
        beta = beta - rate * gradient(beta)


def decayed(rate: float, decay: float, k: Any) -> Any:
    """α/(1 + decay × k), the rate of update k, counted from 0"""
    return rate / (1 + decay * k)


def stochastic(gradient: Gradient, beta: Array, rate: float, decay: float) -> Iterator[Array]:
    """β ← β − α g, where each g comes from the next few rows. A falling rate calms their noise."""
    for k in count():
        yield beta
        beta = beta - decayed(rate, decay, k) * gradient(beta)


def momentum(gradient: Gradient, beta: Array, rate: float, mu: float) -> Iterator[Array]:
    """v ← μ v + g, then β ← β − α v"""
    velocity = np.zeros_like(beta)
    while True:
        yield beta
        velocity = mu * velocity + gradient(beta)
        beta = beta - rate * velocity


def adam(gradient: Gradient, beta: Array, rate: float) -> Iterator[Array]:
    """β ← β − α m / (√v + ε), where m and v are running averages of g and g²"""
    m, v = np.zeros_like(beta), np.zeros_like(beta)
    for step in count(1):
        yield beta
        g = gradient(beta)
        m = 0.9 * m + 0.1 * g
        v = 0.999 * v + 0.001 * g**2
        m_hat, v_hat = m / (1 - 0.9**step), v / (1 - 0.999**step)
        beta = beta - rate * m_hat / (np.sqrt(v_hat) + 1e-8)
