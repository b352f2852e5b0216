"""Ridge and held-out rows, held to scikit-learn and to loops on the plain rows."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.linear_model import Ridge

import regression as rg
from regression.runs.verdict import best_ridge
from regression.teaching.worked import work_step
from tests.page import enter, everything, open_page, remedy, run, verdict
from tests.test_descent import COSTS, SCALINGS, generated, scaled

CARS, WAVE = rg.example("mtcars"), rg.example("wave")
TRAINING, HELD = WAVE.iloc[1::2], WAVE.iloc[::2]
POWERS = "y ~ poly(x, 12, raw = TRUE)"


def test_ridge_on_mtcars():
    run = rg.descend(rg.lm("mpg ~ wt + disp + hp", CARS), ridge=10, scaling="standardize", ddof=0)
    assert list(run.scaled_coefficients) == approx([20.090625, -2.181270, -1.414179, -1.560993], abs=1e-6)
    assert (run.conditioning.condition_number, run.conditioning.max_learning_rate) == approx(
        (7.220161, 0.695730)
    )
    assert "ridge answer" in run.verdict


@pytest.mark.parametrize("seed", range(60))
def test_ridge_is_scikit_learns_and_every_step_is_the_loops(seed):
    rng = np.random.default_rng(seed)
    intercept, ridge, cost = seed % 4 > 0, 10 ** rng.uniform(-2, 2), COSTS[seed % 3]
    fit, X, y = generated(rng, singular=seed % 7 == 0, intercept=intercept)
    Z, n = scaled(X, SCALINGS[seed % 5], 1, intercept), len(y)
    penalized = np.arange(Z.shape[1]) >= intercept
    method = ["batch", "momentum", "minibatch"][seed // 20]
    options = {
        "scaling": SCALINGS[seed % 5],
        "cost": cost,
        "method": method,
        "momentum": 0.5,
    }
    if method == "minibatch":
        options["batch_size"] = n
    run = rg.descend(fit, iterations=60, ridge=ridge, **options)

    model = Ridge(ridge, fit_intercept=intercept, solver="svd").fit(Z[:, penalized], y)
    assert scaled(X, "none", 1, intercept) @ run.target.to_numpy() == approx(
        model.predict(Z[:, penalized]), rel=1e-8
    )
    c = {"half-mse": 1 / n, "mse": 2 / n, "sse": 2}[cost]
    theta = velocity = np.zeros(Z.shape[1])
    for _ in range(60):
        gradient = c * (Z.T @ (Z @ theta - y) + ridge * penalized * theta)
        velocity = gradient + (0.5 * velocity if method == "momentum" else 0)
        theta = theta - run.learning_rate * velocity
    assert run.scaled_coefficients.to_numpy() == approx(theta, rel=1e-8, abs=1e-10)
    assert run.mse == approx(np.mean((Z @ theta - y) ** 2))
    hessian = c * (Z.T @ Z + ridge * np.diag(penalized))
    assert run.conditioning.eigenvalues == approx(np.linalg.eigvalsh(hessian)[::-1])


def test_a_stop_rule_watches_the_penalized_cost():
    X = scaled(CARS[["wt"]].to_numpy(), "standardize", 1, True)
    theta, costs = np.zeros(2), []
    for _ in range(200):
        r = X @ theta - CARS.mpg.to_numpy()
        costs.append((r @ r + 50 * theta[1] ** 2) / 64)
        theta = theta - 0.05 * (X.T @ r + [0, 50 * theta[1]]) / 32
    for method in ({}, {"method": "momentum", "momentum": 0}):
        run = rg.descend(
            rg.lm("mpg ~ wt", CARS), 0.05, scaling="standardize", ridge=50, stop_cost_change=0.05, **method
        )
        assert run.steps == np.argmax(-np.diff(costs) < 0.05) + 1


def powers(table):
    """Standardized by the training rows alone."""
    X, fitted = (each.x.to_numpy()[:, None] ** np.arange(1, 13) for each in (table, TRAINING))
    return np.column_stack([np.ones(len(X)), (X - fitted.mean(0)) / fitted.std(0, ddof=1)])


@pytest.mark.parametrize("options", [{}, {"method": "momentum", "momentum": 0}])
def test_the_held_out_curve_and_its_best_step_are_the_loops(options):
    Z, T, theta, curve = powers(TRAINING), powers(HELD), np.zeros(13), []
    y, held_y = TRAINING.y.to_numpy(), HELD.y.to_numpy()
    for _ in range(30_001):
        curve.append(np.mean((T @ theta - held_y) ** 2))
        theta = theta - 0.2 * Z.T @ (Z @ theta - y) / len(Z)
    run = rg.descend(rg.lm(POWERS, TRAINING), 0.2, 30_000, scaling="standardize", test=HELD, **options)
    assert run.history.test_mse.to_numpy() == approx(np.array(curve)[run.history.step], rel=1e-7)
    assert run.best_step == np.argmin(curve) and f"at step {run.best_step:,}" in run.verdict


def test_the_best_ridge_is_scikit_learns_best():
    run = rg.descend(rg.lm(POWERS, TRAINING), scaling="standardize", test=HELD)

    def held_out(ridge):
        model = Ridge(ridge).fit(powers(TRAINING)[:, 1:], TRAINING.y)
        return np.mean((model.predict(powers(HELD)[:, 1:]) - HELD.y) ** 2)

    assert held_out(best_ridge(run)) < 1.01 * min(map(held_out, np.geomspace(1e-6, 1e3, 100)))


def test_the_verdict_names_too_many_terms_and_leaves_a_sound_model_alone():
    assert (
        "Overfitting" in rg.descend(rg.lm("y ~ poly(x, 12)", TRAINING), scaling="whiten", test=HELD).verdict
    )
    sound = rg.descend(rg.lm("mpg ~ wt", CARS[::2]), 0.1, 5000, test=CARS[1::2])
    assert sound.verdict.startswith("Converged") and rg.descend(sound.fit).best_step is not None


def test_held_out_arrays_and_bad_ones():
    fit = rg.lm([1, 2, 3, 4], [2, 3, 7, 6])
    run = rg.descend(fit, 0.1, 1, test=([5, 6, None], [8, 11, 3]))
    assert run.history.test_mse[1] == approx(((0.45 + 1.325 * 5 - 8) ** 2 + (0.45 + 1.325 * 6 - 11) ** 2) / 2)
    assert rg.descend(fit).best_step is None and "test_mse" not in rg.descend(fit).history
    for test in (3, ([1, 2], [1]), pd.DataFrame({"x": [1]}), pd.DataFrame({"x": [None], "y": [1]})):
        with pytest.raises(rg.InputError):
            rg.descend(fit, test=test)


def test_rows_that_the_page_holds_out_take_no_part_in_the_fit():
    desk = open_page("formula=mpg ~ poly(wt, 3) %2B factor(carb)&holdout=0.5&seed=3").session_state.visit.desk
    held = desk.rows.held_out.rows - 1
    alone = rg.lm(desk.lesson.formula, CARS.drop(held))
    assert len(held) == 16 and list(desk.fit.coefficients) == approx(list(alone.coefficients))
    at_end = np.mean((desk.run.predict(CARS.iloc[held]) - CARS.mpg[held]) ** 2)
    assert desk.run.history.test_mse.iloc[-1] == approx(at_end)


@pytest.mark.parametrize("offer", ["remedy-stop", "remedy-ridge"])
def test_the_overfit_scene_offers_what_lowers_the_held_out_error_and_not_convergence(offer):
    app = enter(open_page(), "Scenes", "Overfit")
    desk = app.session_state.visit.desk
    before = desk.run.history.test_mse.iloc[-1]
    assert verdict(app).startswith("Overfitting") and remedy(app) is None and desk.run.remedy
    assert "held out" in everything(run(app.button(offer).click()))
    assert desk.run.history.test_mse.iloc[-1] < before / 2


def test_a_remedy_that_rescales_says_that_it_changes_the_ridge_answer():
    assert "changes the ridge answer" in remedy(open_page("data=houses&ridge=1&scaling=none&lr=1e-8")).label


def test_the_tabs_are_true_to_the_ridge():
    query = "formula=mpg ~ wt %2B disp %2B hp&scaling=standardize&ddof=0&ridge=10&lr=0.1"
    assert "from 29.9 to 7.22" in everything(open_page(f"{query}&tab=rate"))
    assert "ordinary least squares" in everything(open_page(f"{query}&tab=summary"))
    assert "-2.18127" in everything(open_page(query))  # in scaled units


@pytest.mark.parametrize("options", [{}, {"method": "minibatch", "batch_size": 8, "decay": 0.5}])
def test_a_worked_step_adds_up_with_its_share_of_the_ridge(options):
    step = work_step(rg.descend(rg.lm("mpg ~ wt + hp", CARS), 0.1, scaling="minmax", ridge=6, **options), 4)
    ridge, slopes = 6 * step.count / 32, step.theta * [0, 1, 1]
    assert step.cost == approx((step.residuals @ step.residuals + ridge * slopes @ slopes) / 2 / step.count)
    assert step.gradient == approx((ridge * slopes + step.residuals @ step.Z) / step.count)
    assert step.following == approx(step.theta - step.rate * step.gradient)


@pytest.mark.parametrize(
    ("penalized", "cause"), [([0, 1], "correct"), ([1, 1], "penalized-intercept"), ([0, 0], "other-ridge")]
)
def test_the_checker_knows_which_coefficients_are_penalized(penalized, cause):
    X, y, theta = np.array([[1, 1], [1, 2], [1, 3], [1, 4]]), np.array([2, 3, 7, 6]), np.ones(2)
    run = rg.descend(rg.lm(X, y), 0.1, 10, ridge=2, start=theta)
    cost = (np.sum((X @ theta - y) ** 2) + 2 * theta**2 @ penalized) / 8
    assert rg.explain(run, f"{cost:.6f}", of="cost")[0].cause == cause
    for _ in range(10):
        theta = theta - 0.1 * (X.T @ (X @ theta - y) + 2 * theta * penalized) / 4
    assert rg.explain(run, theta.round(6))[0].cause == cause


@pytest.mark.parametrize("ridge", [1e-30, 1e-12, 1e12, 1e30, 1e100])
@pytest.mark.parametrize(("n", "p", "offset"), [(30, 3, 0), (30, 3, 1e8), (5, 9, 0)])
def test_a_tiny_or_huge_ridge_keeps_its_digits(ridge, n, p, offset):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(n, p)) + offset, rng.normal(size=n)
    U, s, Vt = np.linalg.svd(X - offset - (X - offset).mean(0), full_matrices=False)
    slopes = (s / (s**2 + ridge) * (y @ U))[: n - 1] @ Vt[: n - 1]
    np.testing.assert_allclose(rg.descend(rg.lm(X, y), ridge=ridge).target[1:], slopes, rtol=1e-12)


@pytest.mark.parametrize("held", [1, 6])
def test_the_luck_of_a_few_held_out_rows_is_seldom_called_overfitting(held):
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(100):
        X = rng.normal(size=(26 + held, 2))
        y = 3 + X.sum(axis=1) + rng.normal(size=len(X))
        alarms += "verfit" in rg.descend(rg.lm(X[:26], y[:26]), 0.05, 500, test=(X[26:], y[26:])).verdict
    assert alarms <= 2


def test_held_out_rows_and_responses_in_different_orders_are_refused():
    with pytest.raises(rg.InputError, match="different orders"):
        rg.descend(rg.lm(CARS[["wt"]], CARS.mpg), test=(CARS[["wt"]], CARS.mpg[::-1]))


def test_a_ridge_that_is_too_small_for_twin_columns_is_named_as_the_cause():
    with pytest.raises(rg.InputError, match="ridge is too small"):
        rg.descend(rg.lm("mpg ~ wt + I(2 * wt)", CARS), ridge=1e-300)
