"""The parts of a fit's summary, laid out like R's summary(lm()). Nothing is computed here."""

import math
from collections.abc import Iterable, Sequence
from decimal import Decimal

import numpy as np

from regression.arrays import EPS, Array

STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))
LEGEND = "Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1"


def residual_lines(quantiles: Array, n: int, df_residual: int) -> list[str]:
    """The least residual, the quartiles and the greatest, under their names."""
    if not df_residual:
        return [f"ALL {n} residuals are 0: no residual degrees of freedom!"]
    decimals = max(0, round(5 - math.log10(np.abs(quantiles).max() or 1)))
    rows = [["Min", "1Q", "Median", "3Q", "Max"], r_format(quantiles, 4, decimals)]
    width = max(len(cell) for row in rows for cell in row)
    return [" ".join(cell.rjust(width) for cell in row) for row in rows]


def sigma_lines(sigma: float, df_residual: int, dropped: int) -> list[str]:
    """The residual standard error, and how many rows lacked a value."""
    [shown] = r_format([float(f"{sigma:.4g}")], 4)
    lines = [f"Residual standard error: {shown} on {df_residual} degrees of freedom"]
    if dropped:
        noun = "observation" if dropped == 1 else "observations"  # R puts no commas in the count
        lines.append(f"  ({dropped} {noun} deleted due to missingness)")
    return lines


def f_test_lines(r_squared: float, adjusted: float, f_test: tuple[float, int, int, float]) -> list[str]:
    """R² and the F test, which a model of only an intercept does not have."""
    f, df_model, df_residual, p = f_test
    if not df_model:
        return []
    p_value = "< 2.2e-16" if p < EPS else r_format([p], 4)[0]
    return [
        f"Multiple R-squared:  {four_digits(r_squared)},\tAdjusted R-squared:  {four_digits(adjusted)}",
        f"F-statistic: {four_digits(f)} on {df_model} and {df_residual} DF,  p-value: {p_value}",
    ]


def four_digits(value: float) -> str:
    return f"{value:.4g}" if math.isfinite(value) else "NA"


def coefficient_lines(names: Sequence[str], tests: Array, aliased: int) -> list[str]:
    """The table of coefficients, with the key to its stars if there are any. `tests` has shape (4, p)."""
    estimates, errors, t_values, p_values = tests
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
    rows = zip(*map(right_aligned, columns), strict=True)
    undefined = f" ({aliased} not defined because of singularities)" if aliased else ""
    legend = ["---", LEGEND] if np.any(p_values < 0.1) else []
    return [f"Coefficients:{undefined}", *(" ".join(row).rstrip() for row in rows), *legend]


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


def right_aligned(column: list[str]) -> list[str]:
    width = max(map(len, column))
    return [cell.rjust(width) for cell in column]
