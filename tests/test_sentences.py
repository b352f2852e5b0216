"""What the tabs and captions state, against plain NumPy on the rows, over valid combinations of settings."""

import random
import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import regression as rg
from regression.page.stage import short_start
from regression.runs.methods import METHODS
from regression.runs.settings import SCALINGS
from regression.teaching.interpret import meaning
from regression.teaching.narrowness import reasons
from regression.teaching.sample import sample
from regression.teaching.solvers import leftover_of, textbook
from regression.teaching.worked import column_note, cost_slice, work_step
from regression.theory.cost import COSTS

CARS = rg.example("mtcars")
FORMULAS = [
    "mpg ~ wt",
    "mpg ~ wt - 1",
    "mpg ~ drat + qsec - 1",
    "mpg ~ wt + hp + disp",
    "mpg ~ wt + factor(cyl)",
    "mpg ~ factor(cyl) + hp - 1",
    "mpg ~ wt * factor(am)",
    "mpg ~ wt + I(-disp) + I(wt^2)",
    "mpg ~ wt + drat + qsec + gear + carb",
]
WEIGHTS = {"half-mse": (1, True), "mse": (2, True), "half-sse": (1, False), "sse": (2, False)}


def weight(run, rows):
    multiple, averaged = WEIGHTS[run.settings.cost]
    return multiple / rows if averaged else multiple


def numbers(text):
    found = re.findall(r"(?<![\w^(])-?\d[\d,]*(?:\.\d+)?(?:e-?\d+)?", text)
    return [float(each.replace(",", "")) for each in found]


@pytest.fixture(scope="module", params=range(108))
def case(request):
    """A run, the columns Z that it descends on, the response, and which coefficients a ridge shrinks."""
    rng, cars = random.Random(request.param), CARS.sample(frac=1, random_state=request.param)
    held = rng.choice([0, 6])
    fit = rg.lm(FORMULAS[request.param % len(FORMULAS)], cars[held:])
    method = rng.choice(list(METHODS))
    options = {"scaling": rng.choice(list(SCALINGS)), "cost": rng.choice(list(COSTS))}
    options |= {"ridge": rng.choice([0, 0, 5]), "test": cars[:held] if held else None}
    rate = rng.choice([0.01, 0.2]) * rg.descend(fit, **options).conditioning.max_learning_rate
    if method == "minibatch":
        options |= {"batch_size": 7, "decay": 0.1}
    run = rg.descend(fit, rate, 30, method=method, **options)
    slopes = np.array([term != "(Intercept)" for term in fit.terms])
    return run, run.problem.coordinates.columns(fit.design.matrix()), cars.mpg[held:].to_numpy(), slopes


def test_the_worked_step(case):
    run, Z, y, slopes = case
    step = work_step(run, 6)
    Z, y, share = Z[step.rows - 1], y[step.rows - 1], run.settings.ridge * step.count / len(y)
    r, c, shrunk = Z @ step.theta - y, weight(run, len(y)), step.theta * slopes
    assert step.residuals == approx(r)
    assert step.cost == approx(c / 2 * (r @ r + share * shrunk @ shrunk))
    assert step.gradient == approx(c * (Z.T @ r + share * shrunk))
    assert [step.theta, step.following] == approx(run.coefficients_at([6, 7], scaled=True))
    if not run.settings.algorithm.plain:
        before, after = step.variables
        assert before["beta"] == approx(step.theta) and after["beta"] == approx(step.following)
    if run.settings.method == "momentum":
        assert after["velocity"] == approx(0.9 * before["velocity"] + step.gradient)
    elif run.settings.method == "adam":
        assert after["m"] == approx(0.9 * before["m"] + 0.1 * step.gradient)
        assert after["v"] == approx(0.999 * before["v"] + 0.001 * step.gradient**2)
    else:
        assert step.following == approx(step.theta - step.rate * step.gradient)


def test_each_columns_note_rebuilds_it(case):
    run, Z, _, slopes = case
    for j in np.flatnonzero(slopes):
        note, x = column_note(run, j).replace(run.fit.names[j], ""), run.fit.design.matrix()[:, j]
        if "whitening" in note:
            assert np.triu(Z.T @ Z, 1) == approx(0, abs=1e-7)
            continue
        facts = {"mean": x.mean(), "minimum": x.min(), "range": np.ptp(x), "sd": x.std(ddof=1)}
        for name, value in re.findall(r"its (\w+), (-?[\d.]*\d)", note):
            assert float(value) == approx(facts[name], rel=1e-6)
        shift = numbers(note)[0] if "minus" in note else 0
        scale = numbers(note)[-1] if "divided" in note else 1
        assert (x - shift) / scale == approx(Z[:, j], abs=1e-6 * np.abs(x).max() / scale)


def test_the_secant_and_the_ridges_curvature(case):
    run, Z, y, slopes = case
    c, theta, ridge = weight(run, len(y)), run.at(3, scaled=True), run.settings.ridge
    moved = theta + 0.5 * np.eye(len(theta))[-1]
    low, high = (c / 2 * (np.sum((Z @ t - y) ** 2) + ridge * t**2 @ slopes) for t in (theta, moved))
    assert cost_slice(run, run.at(3, scaled=True), len(theta) - 1).secant(0.5) == approx((high - low) / 0.5)
    hessian = c * (Z.T @ Z + ridge * np.diag(slopes))
    assert run.conditioning.eigenvalues == approx(np.linalg.eigvalsh(hessian)[::-1], rel=1e-5)


def test_the_right_angle(case):
    run, _, y, _ = case
    X = run.fit.design.matrix()
    assert leftover_of(run) == approx(X.T @ (X @ run.at(run.steps) - y), rel=1e-6, abs=1e-5)
    assert textbook(run.fit).leftover == approx(0, abs=1e-11 * np.abs(X.T @ y).max())


def test_each_reason_for_a_narrow_valley(case):
    run, Z, _, slopes = case
    if run.settings.ridge:  # the tab then shows what the ridge does instead
        run = rg.descend(run.fit, scaling=run.settings.scaling)
    X, intercept = run.fit.design.matrix(), not slopes.all()
    found = reasons(run, sample(run.fit))
    assert not found or np.linalg.cond(Z) ** 2 >= 10
    centered = (Z - intercept * Z.mean(axis=0))[:, slopes]
    for title, text in found:
        for j in sorted(range(len(slopes)), key=lambda j: -len(run.fit.terms[j])):
            text = re.sub(rf"(?<![\w<]){re.escape(run.fit.terms[j])}(?= )", f"<x{j}>", text)
        named, said = [int(j) for j in re.findall(r"<x(\d+)>", text)], numbers(text)
        seen = Z if "(scaled)" in text else X
        if title == "A column far from zero":
            x = seen[:, named[0]]
            truth = [x.mean(), x.std(), angle(x, np.ones(len(x))), 90]
        elif title == "Columns in different units":
            sizes = np.sqrt(np.mean(centered**2, axis=0)).tolist() + [1] * intercept
            truth = [seen[:, j].std() if intercept else np.sqrt(np.mean(seen[:, j] ** 2)) for j in named]
            truth.append(max(sizes) / min(sizes))
        elif title == "Two columns nearly alike":
            a, b = X[:, named].T
            truth = [abs(np.corrcoef(a, b)[0, 1]) if "correlation" in text else angle(a, b)]
        elif title == "Columns that overlap":
            truth = [np.linalg.cond(centered / np.linalg.norm(centered, axis=0)) ** 2]
        else:
            shares = np.linalg.svd(Z)[0][:, 0] ** 2
            truth = [shares.argmax() + 1, 100 * shares.max()]
        assert said == approx(truth, rel=0.01), text


def angle(a, b):
    return np.degrees(np.arccos(abs(a @ b) / np.linalg.norm(a) / np.linalg.norm(b)))


def test_the_least_held_out_mse_is_the_least(case):
    run = case[0]
    if not run.fit.test:
        assert run.best_step is None
        return
    held = run.fit.test.design
    errors = np.mean((run.coefficients_at(range(run.steps + 1)) @ held.matrix().T - held.y) ** 2, axis=1)
    assert run.test_mse_at([run.steps, run.best_step]) == approx([errors[-1], errors.min()])


def test_a_far_row_is_named_with_its_share():
    x = np.append(np.arange(1.0, 10), 100)
    fit = rg.lm("y ~ x", pd.DataFrame({"x": x, "y": np.sin(x)}))
    text = dict(reasons(rg.descend(fit), sample(fit)))["One far row"]
    assert numbers(text) == approx([10, 100 * 100**2 / (x @ x)], abs=0.5)


@pytest.mark.parametrize(
    ("formula", "term", "change"),
    [
        ("mpg ~ wt - 1", "wt", {"wt": 4}),
        ("mpg ~ wt + hp", "hp", {"hp": 101}),
        ("mpg ~ wt + factor(cyl)", "factor(cyl)8", {"cyl": 8}),
        ("mpg ~ factor(cyl) + wt - 1", "wt", {"wt": 4}),
    ],
)
def test_a_coefficients_meaning_is_a_change_of_the_prediction(formula, term, change):
    fit, row = rg.lm(formula, CARS), {"wt": 3, "hp": 100, "cyl": 4}
    before, after = fit.predict(pd.DataFrame([row, row | change]))
    said = re.search(r"the predicted mpg is (\S+) (higher|lower)", meaning(fit, list(fit.terms).index(term)))
    assert float(said[1]) * (1 if said[2] == "higher" else -1) == approx(after - before, rel=1e-3)


def test_a_start_placed_by_hand_keeps_its_cost_in_a_narrow_valley():
    fit = rg.lm("Employed ~ GNP + Year", rg.example("longley"))
    r = fit.design.matrix() @ short_start(rg.descend(fit), fit.beta) - fit.design.y
    assert np.mean(r**2) == approx(0.3069, rel=2e-3)
