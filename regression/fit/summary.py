"""A fit as text, laid out like R's summary(lm()). Nothing is computed here."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from regression.arrays import EPS, Array

STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))
LEGEND = "Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1"


@dataclass(frozen=True, eq=False)
class Statistics:
    """Everything that a summary prints."""

    formula: str
    n: int
    dropped: int  # rows that lacked a value
    residual_quantiles: Array  # minimum, quartiles and maximum
    names: tuple[str, ...]
    tests: Array  # (4, p): estimate, standard error, t and p for each name
    aliased: int  # columns that earlier ones determine
    sigma: float
    r_squared: float
    adj_r_squared: float
    f_test: tuple[float, int, int, float]  # F, its two degrees of freedom, and its p-value
    perfect: bool


def format_summary(fit: Statistics) -> str:
    """The whole summary: the call, the residuals, the coefficients and the measures of fit."""
    f, df_model, df_residual, p = fit.f_test
    lines = ["Call:", f"lm(formula = {fit.formula})", "", "Residuals:"]
    if df_residual:
        quantiles = fit.residual_quantiles
        decimals = max(0, round(5 - math.log10(np.abs(quantiles).max() or 1)))
        cells = ["Min", "1Q", "Median", "3Q", "Max", *r_format(quantiles, 4, decimals)]
        cells = [cell.rjust(max(map(len, cells))) for cell in cells]
        lines += aligned([cells[:5], cells[5:]])
    else:
        lines += [f"ALL {fit.n} residuals are 0: no residual degrees of freedom!"]

    heading = "Coefficients:"
    if fit.aliased:
        heading = f"Coefficients: ({fit.aliased} not defined because of singularities)"
    lines += ["", heading, *coefficient_table(fit), ""]

    sigma = r_format([float(f"{fit.sigma:.4g}")], 4)[0]
    lines += [f"Residual standard error: {sigma} on {df_residual} degrees of freedom"]
    if fit.dropped:
        noun = "observation" if fit.dropped == 1 else "observations"  # R puts no commas in the count
        lines += [f"  ({fit.dropped} {noun} deleted due to missingness)"]
    if df_model:
        r2, adjusted, statistic = (
            f"{value:.4g}" if math.isfinite(value) else "NA"
            for value in (fit.r_squared, fit.adj_r_squared, f)
        )
        lines += [
            f"Multiple R-squared:  {r2},\tAdjusted R-squared:  {adjusted}",
            f"F-statistic: {statistic} on {df_model} and {df_residual} DF,  "
            f"p-value: {'< 2.2e-16' if p < EPS else r_format([p], 4)[0]}",
        ]
    if fit.perfect and df_residual:
        lines += ["Essentially perfect fit: t, F and their p-values only measure rounding."]
    return "\n".join(lines)


def coefficient_table(fit: Statistics) -> list[str]:
    """The lines of the table of coefficients, with the key to its stars if there are any."""
    names = fit.names
    estimates, errors, t_values, p_values = fit.tests
    values = np.append(estimates, errors)
    smallest = min(np.abs(values[np.isfinite(values) & (values != 0)]), default=1)
    sizes = r_format(values, 4, max(1, 3 - math.floor(math.log10(smallest))))
    stars = [next((stars for cut, stars in STARS if p < cut), "").ljust(3) for p in p_values]
    pad = max(map(len, names))
    columns = [
        [name.ljust(pad) for name in ("", *names)],
        ["Estimate", *sizes[: len(names)]],
        ["Std. Error", *sizes[len(names) :]],
        ["t value", *r_format(t_values, 4, 3)],
        ["Pr(>|t|)", *r_format_p_values(p_values)],
        ["", *stars],
    ]
    lines = aligned([list(row) for row in zip(*columns, strict=True)])
    if np.any(p_values < 0.1):
        lines += ["---", LEGEND]
    return lines


def r_format_p_values(p: Array) -> list[str]:
    """R's format.pval(): the small values share one notation and the rest share another."""
    cells = np.full(len(p), "NA", dtype=object)
    for group in (p >= 1e-4, (p >= EPS) & (p < 1e-4)):
        cells[group] = r_format(p[group], 3)
    cells[p < EPS] = "< 2e-16" if max(map(len, cells)) > 6 else "<2e-16"
    return list(cells)


def r_format(values: Iterable[float], digits: int, decimals: int = 400) -> list[str]:
    """R's format(round(values, decimals), digits): for all, the narrower notation that shows the digits."""
    values = [round(float(value), decimals) + 0.0 for value in values]
    finite = [value for value in values if math.isfinite(value)] or [0.0]
    shortest = [Decimal(f"{value:.{digits}g}").normalize() for value in finite]
    figures = max(len(value.as_tuple().digits) for value in shortest)
    places = max(len(f"{value:f}".partition(".")[2]) for value in shortest)
    styles = [f".{places}f", f".{figures - 1}e"]
    style = min(styles, key=lambda style: max(len(format(value, style)) for value in finite))
    return [format(value, style) if math.isfinite(value) else "NA" for value in values]


def aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        " ".join(cell.rjust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows
    ]
