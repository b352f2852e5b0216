"""Every number beside R's lm(). tests/r/fit.R wrote the expected values, so these tests need no R."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import regression as rg

FOLDER = Path(__file__).parent / "r"
MODELS = [json.loads(line) for line in (FOLDER / "values.jsonl").read_text().splitlines()]
SUMMARIES = dict(part.split("\n", 1) for part in (FOLDER / "summaries.txt").read_text().split("== ")[1:])
FILES = [
    *("ex1data1.txt", "ex1data2.txt", "Advertising.csv", "Auto.csv", "auto-mpg.data", "penguins.csv"),
    *("winequality-red.csv", "winequality-red-decimal-comma.csv", "Salary_Data.csv", "real-estate.xlsx"),
]


@cache
def load(name):
    return pd.read_csv(FOLDER / "awkward.csv", parse_dates=["day"]) if name == "awkward" else rg.example(name)


def new_rows(table):
    """The same new rows as in fit.R."""
    rows = table.head(3).copy()
    for name in table.select_dtypes("number").columns.drop("batch", errors="ignore"):
        if (table[name].dropna() % 1).any():
            rows[name] *= 1.25
    return rows


def close(ours, theirs, rtol=1e-8, atol=1e-12):
    np.testing.assert_allclose(np.ravel(ours, order="F"), theirs, rtol=rtol, atol=atol)


@pytest.mark.parametrize("r", MODELS, ids=lambda r: ": ".join(r["case"]))
def test_model(r):
    name, formula = r["case"]
    fit = rg.lm(formula, load(name))
    assert list(fit.coefficients.index) == r["terms"]
    close(fit.coefficients, r["estimate"])
    close(fit.std_errors, r["error"], atol=0)
    close(fit.t_values, r["t"])
    close(fit.p_values, r["p"], rtol=1e-7, atol=0)
    close([fit.n, fit.sigma, fit.r_squared, fit.adj_r_squared], r["overall"])
    close(fit.f_test[:3] if fit.f_test[1] else [], r["f"])
    close(fit.residual_quantiles, r["quantiles"], atol=1e-9 * fit.sigma)
    close(fit.conf_int(0.9), r["confint"])
    close(fit.vif, r["vif"])
    close(fit.leverage()[:5], r["leverage"])
    rows = new_rows(load(name))
    close(fit.predict(rows), r["confidence"][:3])
    close(fit.predict(rows, interval="confidence"), r["confidence"])
    close(fit.predict(rows, interval="prediction")[["lwr", "upr"]], r["prediction"])


@pytest.mark.parametrize("case", SUMMARIES)
def test_summary_prints_as_in_r(case):
    def words(text):
        return [line.split() for line in text.partition("Residuals:")[2].strip().splitlines()]

    name, formula = case.split(": ")
    assert words(rg.lm(formula, load(name)).summary()) == words(SUMMARIES[case])


def test_summary_is_spaced_as_in_r():
    assert rg.lm("mpg ~ wt", load("mtcars")).summary() == SUMMARIES["mtcars: mpg ~ wt"].strip()


@pytest.mark.parametrize("name", FILES)
def test_real_file(reference, name):
    r = json.loads((reference / "files" / "expected.json").read_text())[name]
    table = rg.read_table(reference / "files" / name)
    fit = rg.lm(r["formula"], table)
    assert (len(table), fit.n) == (r["rows_in_file"], r["n"])
    assert list(fit.coefficients.index) == list(r["coefficients"])
    close(fit.coefficients, list(r["coefficients"].values()))
    close(fit.std_errors, list(r["standard_errors"].values()))
    close([fit.r_squared, fit.sigma], [r["r_squared"], r["residual_sd"]])
