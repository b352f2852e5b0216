"""A fit as text, laid out like R's summary(lm()). Nothing is computed here."""

from typing import TYPE_CHECKING

import numpy as np

from regression.arrays import EPS, Array

if TYPE_CHECKING:
    from regression.exact import Fit

STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))


def format_summary(fit: "Fit") -> str:
    lines = ["Call:", f"lm(formula = {fit.formula})", "", "Residuals:"]
    if fit.df_residual:
        quantiles = aligned(fit.residual_quantiles, 4, zap=True)
        lines += grid([["Min", "1Q", "Median", "3Q", "Max"], quantiles])
    else:
        lines += [f"ALL {fit.n} residuals are 0: no residual degrees of freedom!"]

    aliased = f" ({len(fit.aliased)} not defined because of singularities)" if fit.aliased else ""
    p_values = fit.p_values.to_numpy()
    sizes = aligned(np.append(fit.coefficients.to_numpy(), fit.std_errors.to_numpy()), 4)
    pad = max(map(len, fit.design.names))
    columns = [
        [name.ljust(pad) for name in ("", *fit.design.names)],
        ["Estimate", *sizes[: len(p_values)]],
        ["Std. Error", *sizes[len(p_values) :]],
        ["t value", *(spell(t, ".3f" if abs(t) < 1e6 else ".3e") for t in fit.t_values.to_numpy())],
        ["Pr(>|t|)", *("< 2e-16" if p < EPS else spell(p, ".2e" if p < 1e-4 else ".3g") for p in p_values)],
        ["   ", *(next((stars for cut, stars in STARS if p < cut), "").ljust(3) for p in p_values)],
    ]
    lines += ["", f"Coefficients:{aliased}", *grid([list(row) for row in zip(*columns, strict=True)])]
    lines += ["---", "Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1", ""]

    lines += [f"Residual standard error: {spell(fit.sigma)} on {fit.df_residual} degrees of freedom"]
    if gone := sum(fit.dropped.values()):
        lines += [f"  ({gone} observation{'s' * (gone > 1)} deleted due to missingness)"]
    f, df_model, df_residual, p = fit.f_test
    if df_model:
        lines += [
            f"Multiple R-squared:  {spell(fit.r_squared)},\tAdjusted R-squared:  {spell(fit.adj_r_squared)}",
            f"F-statistic: {spell(f)} on {df_model} and {df_residual} DF,  "
            f"p-value: {'< 2.2e-16' if p < EPS else spell(p)}",
        ]
    if fit.perfect and fit.df_residual:
        lines += ["Essentially perfect fit: t, F and their p-values only measure rounding."]
    return "\n".join(lines)


def spell(value: float, style: str = ".4g") -> str:
    if not np.isfinite(value):
        return "NA"
    return (
        f"{float(format(value, style)):.0f}"
        if style == ".4g" and 1e4 <= value < 1e9
        else format(value, style)
    )


def aligned(values: Array, digits: int, zap: bool = False) -> list[str]:
    """One notation for all the values, with enough decimals to give the smallest its digits."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    if not len(sizes):
        return [spell(value) for value in values]
    largest, smallest = (int(np.floor(np.log10(size))) for size in (sizes.max(), sizes.min()))
    decimals = max(0, digits - 1 - smallest)
    if zap:
        decimals = min(decimals, max(0, digits - largest))
    style = f".{decimals}f" if max(largest, 0) + decimals <= 9 else f".{digits - 1}e"
    return [spell(value, style) for value in values]


def grid(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        " ".join(cell.rjust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows
    ]
