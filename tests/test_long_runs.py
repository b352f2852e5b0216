"""Long looping runs: momentum's closed form, steps that are not stored, and the page's allowance."""

from itertools import islice

import numpy as np
import pytest
from pytest import approx

import regression as rg
from regression.page import limits
from regression.runs import allowance, loop_path
from regression.runs.settings import Settings
from regression.theory.rules import momentum
from tests.page import everything, open_page, run

CARS = rg.example("mtcars")
FIT = rg.lm("mpg ~ wt", CARS)


@pytest.mark.parametrize("formula", ["mpg ~ wt", "mpg ~ wt + disp + hp", "mpg ~ wt + I(2 * wt)"])
@pytest.mark.parametrize("mu", [0.01, 0.5, 0.9, 0.999])
@pytest.mark.parametrize("share", [1e-9, 1e-3, 0.5, 0.99, 1.01])
def test_momentums_closed_form_gives_the_loops_numbers(formula, mu, share):
    fit = rg.lm(formula, CARS)
    X, y = fit.design.matrix(slice(None)), CARS["mpg"].to_numpy()
    rate = share * 2 * (1 + mu) / np.linalg.eigvalsh(X.T @ X / 32)[-1]
    start = np.arange(X.shape[1]) / 10
    steps = np.array(list(islice(momentum(lambda beta: X.T @ (X @ beta - y) / 32, start, rate, mu), 301)))
    run = rg.descend(fit, rate, 300, method="momentum", momentum=mu, start=start)
    gaps = np.abs(run.coefficients_at(range(301)) - steps).max(axis=1)
    assert (gaps <= 1e-10 * np.maximum.accumulate(np.abs(steps).max(axis=1))).all()


@pytest.mark.parametrize(
    "options",
    [
        {"method": "minibatch", "batch_size": 1, "learning_rate": 0.01},
        {"method": "minibatch", "batch_size": 1, "learning_rate": 0.17},
        {"method": "minibatch", "batch_size": 5, "learning_rate": 0.05, "test": CARS.head(9)},
        {"method": "momentum", "learning_rate": 0.001},
        {"method": "momentum", "learning_rate": 0.001, "stop_cost_change": 1e-6},
        {"method": "adam", "learning_rate": 0.02},
    ],
    ids=str,
)
def test_a_run_that_stores_few_steps_says_the_same(options, monkeypatch):
    whole = rg.descend(FIT, iterations=15_000, **options)
    monkeypatch.setattr(loop_path, "MOST_STORED", 4000)
    thin = rg.descend(FIT, iterations=15_000, **options)
    assert len(thin.path.stored) < len(whole.path.stored) / 4
    assert (thin.steps, thin.outcome, thin.best_step) == (whole.steps, whole.outcome, whole.best_step)
    assert thin.steps_needed == whole.steps_needed and thin.highest_loss() == whole.highest_loss()
    for steps in ([7, 3001, 2999, 0], [3001], range(thin.steps + 1)):
        assert thin.coefficients_at(steps) == approx(whole.coefficients_at(steps), rel=1e-12)


def test_thirty_visitors_may_take_a_million_steps_row_by_row():
    settings = Settings(0.01, 1_000_000, method="minibatch", batch_size=1)
    path = rg.descend(FIT, 0.01, 1_000_000, method="minibatch", batch_size=1).path
    assert path.stored[-1] == 1_000_000
    assert (
        path.stored.nbytes + path.thetas.nbytes <= limits.running_memory(FIT, settings) < limits.BUDGET / 40
    )


def test_a_late_step_past_the_allowance_waits_for_a_click_and_then_stays(monkeypatch):
    monkeypatch.setattr(allowance, "STEPS", 3000)
    assert "Take the step" in everything(open_page("method=adam&lr=0.001&iterations=2000&tab=steps&step=50"))
    app = open_page("method=adam&lr=0.001&iterations=2000&tab=steps&step=1900")
    assert "Take the step" not in everything(app)
    run(next(button for button in app.button if "show step 1,900" in button.label).click())
    assert "Take the step" in everything(app) and "Take the step" in everything(run(app))


def test_an_action_has_one_allowance_and_a_pin_that_is_cut_says_so(monkeypatch):
    taken, stretches = [], loop_path.stretches

    def counted(problem, settings, start):
        taken.append(settings.iterations)
        return stretches(problem, settings, start)

    monkeypatch.setattr(loop_path, "stretches", counted)
    monkeypatch.setattr(allowance, "STEPS", 9000 + 3000)
    app = open_page("method=adam&lr=0.001&iterations=9000&pins=lr:0.002~lr:0.003~lr:0.004~lr:0.005")
    assert app.session_state.visit.desk.run.steps == 9000
    assert 9000 < sum(taken) <= 9000 + 3000 + 400
    assert everything(app).count("cut short") == 4


def test_pins_that_were_cut_short_are_still_the_pages_own_to_replace(monkeypatch):
    monkeypatch.setattr(allowance, "STEPS", 3000)
    app = open_page("tab=race")
    assert everything(app).count("cut short") >= 2
    run(app.button(key="unpin 0").click())
    assert len(app.session_state.visit.desk.pinned) == 3 and "cut short" in everything(app)
    run(app.button(key="pin every").click())
    assert len(app.session_state.visit.desk.pinned) == 4 and not app.error
