"""Every method, scaling and cost, held to loops written here on the plain rows."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import regression as rg
from regression.runs.loop_path import first_state, safe_batch_rate
from regression.theory import rules
from regression.theory.cost import COSTS as CONVENTIONS
from regression.theory.cost import gradient

SCALINGS = ["none", "minmax", "center", "standardize", "whiten"]
COSTS = ["half-mse", "mse", "sse"]


def generated(rng, singular=False, intercept=True):
    n, p = rng.integers(8, 40), rng.integers(1, 5)
    X = rng.normal(size=(n, p)) * 10 ** rng.uniform(-1, 1, p) + rng.normal(size=p) * 2
    if singular:
        X = np.column_stack([X, 2 * X[:, 0]])
    y = X @ rng.normal(size=X.shape[1]) + rng.normal(size=n) + 3
    table = pd.DataFrame(X).add_prefix("x").assign(y=y)
    return rg.lm("y ~ ." if intercept else "y ~ . - 1", table), X, y


def scaled(X, scaling, ddof, intercept):
    if scaling == "minmax":
        X = (X - X.min(0)) / np.ptp(X, axis=0) if intercept else X / np.abs(X).max(0)
    elif scaling != "none":
        X = X - X.mean(0) * intercept
    if scaling in ("standardize", "whiten"):
        X = X / np.sqrt((X**2).sum(0) / (len(X) - ddof))
    if scaling == "whiten":
        values, vectors = np.linalg.eigh(X.T @ X / (len(X) - ddof))
        X = X @ vectors @ np.diag(np.where(values > 1e-10, values, 1) ** -0.5) @ vectors.T
    return np.column_stack([np.ones(len(X)), X]) if intercept else X


def gradient_of(Z, y, cost):
    return lambda b: {"half-mse": 1 / len(y), "mse": 2 / len(y), "sse": 2}[cost] * Z.T @ (Z @ b - y)


def textbook(Z, y, cost, start, rate, steps):
    path = [np.array(start, dtype=float)]
    for _ in range(steps):
        path.append(path[-1] - rate * gradient_of(Z, y, cost)(path[-1]))
    return np.array(path)


@pytest.mark.parametrize("seed", range(150))
def test_the_closed_form_is_the_loop(seed):
    rng = np.random.default_rng(seed)
    intercept, ddof = seed % 4 > 0, int(rng.integers(2))
    fit, X, y = generated(rng, singular=seed % 3 == 0, intercept=intercept)
    options = {"scaling": SCALINGS[seed % 5], "cost": str(rng.choice(COSTS)), "ddof": ddof}
    Z = scaled(X, options["scaling"], ddof, intercept)
    start = rng.normal(size=Z.shape[1]) * rng.integers(2)
    limit = rg.descend(fit, **options).conditioning.max_learning_rate
    rate = limit * rng.choice([1e-13, 1e-4, 0.3, 0.5, 0.9, 0.999, 1.001, 1.3])
    run = rg.descend(fit, rate, 120, start=start, **options)
    path = textbook(Z, y, options["cost"], start, rate, 120)

    assert run.scaled_coefficients.to_numpy() == approx(
        path[-1], rel=1e-8, abs=1e-10 * np.abs(path[-1]).max()
    )
    assert run.history.mse.to_numpy() == approx(np.mean((path @ Z.T - y) ** 2, axis=1), rel=1e-8)
    predictions = scaled(X, "none", 0, intercept) @ run.coefficients.to_numpy()
    assert predictions == approx(Z @ path[-1], abs=1e-9 * np.abs(predictions).max())
    assert (run.outcome == "diverging") == (rate > limit)
    c = CONVENTIONS[options["cost"]].weight(len(y))
    ours = rules.gradient_descent(lambda beta: gradient(Z, y, beta, c), start, rate)
    assert np.array([next(ours) for _ in range(121)]) == approx(path, abs=1e-9 * np.abs(path).max())


@pytest.mark.parametrize("seed", range(40))
def test_steps_and_stop_rules_are_the_loops(seed):
    rng = np.random.default_rng(seed)
    fit, X, y = generated(rng, singular=seed % 3 == 0)
    Z = scaled(X, "standardize", 1, True)
    rate = rg.descend(fit, scaling="standardize").conditioning.max_learning_rate * rng.choice(
        [0.2, 0.7, 0.99]
    )
    path = textbook(Z, y, "half-mse", np.zeros(Z.shape[1]), rate, 2500)
    outside = np.abs(path - np.linalg.pinv(Z, 1e-10) @ y).max(axis=1) > 1e-3
    assert (
        rg.descend(fit, rate, 5, scaling="standardize").steps_to(1e-3, scaled=True)
        == np.flatnonzero(outside)[-1] + 1
    )

    changes = np.abs(np.diff(np.mean((path @ Z.T - y) ** 2, axis=1) / 2))
    norms = np.linalg.norm((path @ Z.T - y) @ Z / len(y), axis=1)
    for method in ({}, {"method": "momentum", "momentum": 0}):
        options = {"scaling": "standardize", **method}
        assert (
            rg.descend(fit, rate, 2500, stop_cost_change=1e-5, **options).steps
            == np.argmax(changes < 1e-5) + 1
        )
        assert rg.descend(fit, rate, 2500, stop_gradient_norm=1e-3, **options).steps == np.argmax(
            norms < 1e-3
        )


def test_badly_scaled_data_against_exact_fractions():
    x = [36996617, 36996621, 36996624, 36996627]
    run = rg.descend(rg.lm("y ~ x", pd.DataFrame({"x": x, "y": [1, 2, 3, 4]})), 1e-15, 20)
    a = b = Fraction(0)
    for _ in range(20):
        r = [a + b * xi - yi for xi, yi in zip(x, [1, 2, 3, 4], strict=True)]
        a, b = a - Fraction(1e-15) * sum(r) / 4, b - Fraction(1e-15) * np.dot(r, x) / 4
    assert list(run.coefficients) == approx([float(a), float(b)], rel=1e-9, abs=0)
    assert np.prod(run.conditioning.eigenvalues) == approx(np.var(x), rel=1e-12)  # the determinant
    assert run.steps_needed > 1e28


@pytest.mark.parametrize("seed", range(100))
def test_every_coefficient_keeps_its_digits_in_any_units(seed):
    rng = np.random.default_rng(seed)
    X = (rng.normal(size=(12, 4)) + rng.choice([0, 10, 1e4, 1e7], 4)) * 10.0 ** rng.integers(-7, 8, 4)
    y = (X - X.mean(0)) / X.std(0) @ rng.normal(size=4) + 100
    run = rg.descend(rg.lm("y ~ .", pd.DataFrame(X).add_prefix("x").assign(y=y)), iterations=3)
    path = textbook(scaled(X, "none", 1, True), y, "half-mse", np.zeros(5), run.learning_rate, 3)
    assert run.coefficients.to_numpy() == approx(path[-1], rel=1e-9, abs=0)


def test_a_billion_steps_keep_the_early_ones_and_both_parities():
    run = rg.descend(rg.lm("mpg ~ wt", rg.example("mtcars")), 0.16, 10**9)
    steps = run.history.step
    assert len(steps) < 1100 and list(steps[:100]) == list(range(100)) and steps.iloc[-1] == 10**9
    assert set(steps[steps > 10**6] % 2) == {0, 1}
    assert run.outcome == "converged"


@pytest.mark.parametrize("method", ["batch", "momentum", "minibatch"])
@pytest.mark.parametrize("rate", [0.5, 1e3, 1e200])
def test_a_diverging_run_ends_before_it_overflows(method, rate):
    run = rg.descend(rg.lm("mpg ~ wt", rg.example("mtcars")), rate, 5000, method=method)
    assert run.outcome == "diverging" and run.steps < 5000 and run.steps_needed is None
    assert np.isfinite(run.history.to_numpy()).all()


def test_at_the_limit_it_oscillates():
    fit = rg.lm("mpg ~ wt", rg.example("mtcars"))
    run = rg.descend(fit, rg.descend(fit).conditioning.max_learning_rate, 10**9)
    assert (run.outcome, run.steps_needed) == ("oscillating", None)


@pytest.mark.parametrize("units", [1e-9, 1, 1e9])
def test_convergence_does_not_depend_on_the_units(units):
    cars = rg.example("mtcars")
    fit = rg.lm("mpg ~ wt", cars.assign(mpg=cars.mpg * units))
    path = textbook(
        scaled(cars[["wt"]].to_numpy(), "none", 0, True), cars.mpg.to_numpy(), "half-mse", [0, 0], 0.1, 2000
    )
    outside = (np.abs(path / [37.28512617, -5.34447157] - 1) > 1e-4).any(axis=1)
    assert rg.descend(fit, 0.1).steps_needed == np.flatnonzero(outside)[-1] + 1


@pytest.mark.parametrize("seed", range(10))
def test_momentum_is_the_heavy_ball(seed):
    fit, X, y = generated(np.random.default_rng(seed))
    Z, mu = scaled(X, "minmax", 1, True), 0.8
    run = rg.descend(fit, iterations=200, scaling="minmax", method="momentum", momentum=mu)
    before = now = np.zeros(Z.shape[1])
    for _ in range(200):
        before, now = now, now - run.learning_rate * gradient_of(Z, y, "half-mse")(now) + mu * (now - before)
    assert run.scaled_coefficients.to_numpy() == approx(now, rel=1e-9)
    limit = 2 * (1 + mu) / np.linalg.eigvalsh(Z.T @ Z / len(y))[-1]
    assert run.conditioning.max_learning_rate == approx(limit)
    under, over = (
        rg.descend(fit, limit * f, 3000, scaling="minmax", method="momentum", momentum=mu)
        for f in (0.99, 1.01)
    )
    assert under.mse < run.history.mse[0] < over.mse and over.outcome == "diverging" != under.outcome


def test_best_momentum_gives_the_smallest_spectral_radius():
    spectrum = rg.descend(rg.lm("mpg ~ wt", rg.example("mtcars"))).conditioning

    def radius(rate, mu):
        return max(np.abs(np.roots([1, rate * value - 1 - mu, mu])).max() for value in spectrum.eigenvalues)

    best = radius(spectrum.best(spectrum.best_momentum), spectrum.best_momentum)
    assert best == approx((12.6703 - 1) / (12.6703 + 1), abs=1e-5)
    assert all(
        radius(spectrum.best(0.5), 0.5) <= radius(rate, 0.5) + 1e-9 for rate in np.linspace(0.01, 0.3, 50)
    )


@pytest.mark.parametrize("seed", range(5))
def test_adam_is_the_weighted_average_of_its_gradients(seed):
    fit, X, y = generated(np.random.default_rng(seed))
    Z, seen = scaled(X, "none", 1, True), []
    beta = np.zeros(Z.shape[1])
    for step in range(1, 101):
        seen.insert(0, gradient_of(Z, y, "mse")(beta))
        m = np.average(seen, axis=0, weights=0.9 ** np.arange(step))
        v = np.average(np.square(seen), axis=0, weights=0.999 ** np.arange(step))
        beta = beta - 0.05 * m / (np.sqrt(v) + 1e-8)
    run = rg.descend(fit, 0.05, 100, cost="mse", method="adam")
    assert run.coefficients.to_numpy() == approx(beta, rel=1e-8)
    assert run.conditioning.max_learning_rate is None


@pytest.mark.parametrize(
    ("n", "size", "cost"), [(23, 1, "mse"), (23, 5, "sse"), (23, 99, "half-mse"), (340_000, 700, "mse")]
)
def test_minibatches_are_the_loop_on_shuffled_rows(n, size, cost):
    X = np.random.default_rng(n).normal(size=(n, 3))
    fit = rg.lm("y ~ a + b", pd.DataFrame(X, columns=["a", "b", "y"]))
    Z, beta, state, queue = scaled(X[:, :2], "minmax", 1, True), np.zeros(3), first_state(7), []
    for _ in range(60):
        if not len(queue):
            queue = np.argsort([state := state * 48271 % 2147483647 for _ in range(n)])
        rows, queue = queue[:size], queue[size:]
        beta = beta - 0.02 * gradient_of(Z[rows], X[rows, 2], cost)(beta)
    run = rg.descend(fit, 0.02, 60, scaling="minmax", cost=cost, method="minibatch", batch_size=size, seed=7)
    assert run.scaled_coefficients.to_numpy() == approx(beta, rel=1e-9)


def test_row_by_row():
    fit = rg.lm("y ~ x", pd.DataFrame({"x": np.arange(200), "y": 2 * np.arange(200)}))
    run = rg.descend(fit, 0.001, cost="mse", method="minibatch", batch_size=1)
    assert run.outcome == "diverging"
    assert safe_batch_rate(run.problem, run.settings) == approx(2.52512e-5, abs=5e-11)
    assert rg.descend(fit, cost="mse").conditioning.max_learning_rate == approx(7.55615e-5, abs=5e-11)


def test_one_batch_of_every_row_has_the_plain_limit():
    fit = rg.lm("mpg ~ wt", rg.example("mtcars"))
    assert rg.descend(fit, 0.164, method="minibatch", batch_size=32).outcome == "diverging"
    assert rg.descend(fit, 0.163, method="minibatch", batch_size=32).outcome == "converged"


def test_minibatches_reach_a_noise_floor():
    fit = rg.lm("mpg ~ wt", rg.example("mtcars"))
    assert (
        rg.descend(fit, 0.1, scaling="standardize", method="minibatch", batch_size=4).outcome == "oscillating"
    )
    assert rg.descend(fit, 0.001, method="minibatch", batch_size=4).outcome == "converging"


@pytest.mark.parametrize("method", ["batch", "momentum", "adam"])
def test_full_batch_methods_never_touch_the_rows(method, monkeypatch):
    fit = rg.lm("mpg ~ wt + hp", rg.example("mtcars"))
    monkeypatch.delattr(type(fit.design), "block")
    for scaling in SCALINGS:
        run = rg.descend(fit, scaling=scaling, method=method)
        assert run.mse < run.history.mse[0] and run.outcome != "diverging"


@pytest.mark.parametrize(
    "options",
    [
        {"learning_rate": 0},
        {"learning_rate": float("nan")},
        {"learning_rate": "fast"},
        {"iterations": -1},
        {"iterations": 2.5},
        {"iterations": 10**9 + 1},
        {"iterations": 10**7, "method": "adam"},
        {"scaling": "zscore"},
        {"start": [1]},
        {"start": [1, float("inf")]},
        {"start": 3},
        {"momentum": 1},
        {"batch_size": 0},
        {"tolerance": None},
    ],
)
def test_bad_settings(options):
    with pytest.raises(rg.InputError):
        rg.descend(rg.lm("mpg ~ wt", rg.example("mtcars")), **options)
