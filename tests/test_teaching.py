"""The numbers behind the tabs and the pictures."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import regression as rg
from regression.teaching.compare import each_scaling
from regression.teaching.interpret import extrapolation, inputs, intercept_note, meaning
from regression.teaching.narrowness import reasons
from regression.teaching.pace import pace, ringing
from regression.teaching.sample import sample
from regression.teaching.worked import SQUARE, cost_slice, error_measures, work_step
from regression.words import apart, count, number

CARS = rg.example("mtcars")


def test_the_package_imports_neither_streamlit_nor_altair():
    code = "import sys, regression; assert not {'streamlit', 'altair'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_numbers_as_people_read_them():
    assert [number(v) for v in (0.1 + 0.2, 1375.2, 4.797e-5, 999_999.9, -0.0, 100)] == [
        "0.3",
        "1,375",
        "4.8e-5",
        "1e6",
        "0",
        "100",
    ]
    assert [count(v) for v in (13_793, 1_561_000, 999_999_999, 10**29)] == [
        "13,793",
        "1.56 million",
        "1 billion",
        "1e29",
    ]
    assert apart(0.163906, 0.164) == "0.1639"


def test_secants():
    assert (SQUARE.secant(0.1), SQUARE.secant(0.01), SQUARE.slope) == approx((4.1, 4.01, 4))
    run = rg.descend(rg.lm("mpg ~ wt", CARS), 0.01, start=[1, 2], cost="sse")
    cost = [np.sum((1 + slope * CARS.wt - CARS.mpg) ** 2) for slope in (2, 2.5)]
    assert cost_slice(run, run.at(0, scaled=True), 1)(2.5) == approx(cost[1])
    assert cost_slice(run, run.at(0, scaled=True), 1).secant(0.5) == approx((cost[1] - cost[0]) / 0.5)


@pytest.mark.parametrize("method", ["batch", "minibatch"])
def test_a_worked_step_adds_up(method):
    options = {"batch_size": 5} if method == "minibatch" else {}
    run = rg.descend(
        rg.lm("mpg ~ wt + hp", CARS), 0.1, scaling="minmax", cost="mse", method=method, **options
    )
    step = work_step(run, 9)
    assert list(step.y) == list(CARS.mpg[step.rows - 1])
    assert step.cost == approx(np.mean(step.residuals**2))
    assert step.following == approx(step.theta - 0.1 * 2 * step.residuals @ step.Z / step.count)


def test_why_square():
    fit = rg.lm("mpg ~ wt", CARS)
    slopes, measures = error_measures(rg.descend(fit), 1)
    r = 37.2851261673 + np.outer(slopes, CARS.wt) - CARS.mpg.to_numpy()
    assert np.array(list(measures.values())) == approx(
        np.array([r.mean(1), np.abs(r).mean(1), (r**2).mean(1)]), abs=1e-8
    )


@pytest.mark.parametrize(
    ("data", "formula", "scaling", "titles"),
    [
        ("mtcars", "mpg ~ wt", "none", ["A column far from zero"]),
        ("mtcars", "mpg ~ hp + qsec", "center", ["Columns in different units"]),
        ("longley", "Employed ~ GNP + Year", "standardize", ["Two columns nearly alike"]),
        ("mtcars", "mpg ~ wt", "standardize", []),
    ],
)
def test_causes(data, formula, scaling, titles):
    fit = rg.lm(formula, rg.example(data))
    assert [title for title, _ in reasons(rg.descend(fit, scaling=scaling), sample(fit))] == titles


def test_standardizing_one_predictor_rounds_the_valley():
    run = rg.descend(rg.lm("mpg ~ wt", CARS))
    assert each_scaling(run.fit, run.settings)["standardize"].conditioning.condition_number == approx(32 / 31)


def textbook_errors(rate, eigenvalue, mu, steps):
    errors, velocity = [1.0], 0.0
    for _ in range(steps):
        velocity = mu * velocity + eigenvalue * errors[-1]
        errors.append(errors[-1] - rate * velocity)
    return np.array(errors)


@pytest.mark.parametrize(("rate", "mu"), [(0.01, 0), (0.1635, 0), (0.01, 0.5), (0.1, 0.9), (0.3113, 0.9)])
def test_the_pace_is_the_textbook_loops(rate, mu):
    run = rg.descend(rg.lm("mpg ~ wt", CARS), rate, method="momentum", momentum=mu)
    errors = sum(np.abs(textbook_errors(rate, each, mu, 8000)) for each in run.conditioning.eigenvalues)
    digits = np.log10(errors[4000:4200].max() / errors[7000:7200].max())
    assert pace(run, rate) == approx(3000 / digits, rel=0.01)


def test_a_pace_too_slow_for_rounding_and_one_that_never_arrives():
    run = rg.descend(rg.lm("mpg ~ wt", CARS))
    assert pace(run, 1e-20) == approx(np.log(10) / 1e-20 / run.conditioning.smallest)
    assert pace(run, 0.164) == np.inf


def test_the_error_rings_only_inside_the_band():
    low, high = ringing(0.1, 0.8)
    eigenvalues = 0.95 * low, 1.05 * low, 0.999 * high, 1.001 * high
    flips = [np.count_nonzero(np.diff(np.sign(textbook_errors(0.1, each, 0.8, 400)))) for each in eigenvalues]
    assert 0 == flips[0] < flips[1] < flips[2] < flips[3] == 400


def test_diagnostics_match_r():
    rows = sample(rg.lm("mpg ~ wt", CARS))
    # m <- lm(mpg ~ wt, mtcars); rstandard(m)[17]; hatvalues(m)[17]; qqnorm(rstandard(m))$x[17]
    assert (rows.standardized[16], rows.leverage[16], rows.normal_scores[16]) == approx(
        (2.173533, 0.1837942, 1.417797)
    )


def test_thinning_keeps_the_extreme_rows():
    x, y = np.random.default_rng(0).normal(size=(2, 50_000))
    x[123], y[45_678] = 30, -30
    rows = sample(rg.lm("y ~ x", pd.DataFrame({"x": x, "y": y})))
    assert {124, 45_679} <= set(rows.rows) and len(rows.rows) <= 500 and "of 50,000 rows" in rows.note


def test_meanings_and_extrapolation():
    assert "not counting" in meaning(rg.lm("mpg ~ poly(wt, 2, raw = TRUE)", CARS), 1)
    fit = rg.lm("Sepal.Length ~ Species", rg.example("iris"))
    assert (
        meaning(fit, 1)
        == "Where Species is versicolor, the predicted Sepal.Length is 0.93 higher than where it is setosa."
    )
    assert not intercept_note(fit) and "year_built is 0" in intercept_note(
        rg.lm("price ~ .", rg.example("houses"))
    )
    fit = rg.lm("Employed ~ GNP + Year", rg.example("longley"))
    check = [
        extrapolation(fit, inputs(fit), pd.DataFrame({"GNP": [gnp], "Year": [year]}), fit.leverage().max())
        for gnp, year in ((390, 1954), (390, 1970), (550, 1948))
    ]
    assert check[0] == "" and "1947 to 1962" in check[1] and "unlike" in check[2]
