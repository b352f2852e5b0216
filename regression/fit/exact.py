"""The exact least-squares fit, and what can be inferred from it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
import pandas as pd
from scipy import special

from regression.arrays import EPS, Array, norm
from regression.display import Printout, card
from regression.errors import InputError
from regression.fit.factor import Factor, factorize
from regression.fit.held_out import HeldOut, hold_out
from regression.fit.summary import coefficient_lines, f_test_lines, residual_lines, sigma_lines
from regression.formula.arrays import from_arrays, new_rows, only_counts, scored_rows
from regression.formula.design import Design, build_design
from regression.words import listed, number, plural

if TYPE_CHECKING:  # Altair is slow to load, and only `plot` needs it
    import altair

Interval = Literal["confidence", "prediction"]


def lm(formula: Any, data: Any, *, intercept: bool = True) -> "Fit":
    """Fit a linear model by least squares, as R's lm() does: lm("y ~ x", table), or lm(X, y).

    Rows that lack a value are dropped and counted in `fit.dropped`. A column that earlier ones determine
    is aliased, and its coefficient is NaN. Raises InputError for a formula or data that cannot be fitted.
    """
    of_arrays = not isinstance(formula, str)
    if not isinstance(intercept, bool) or not (intercept or of_arrays):
        raise InputError("intercept is True or False, for arrays. A formula leaves it out with - 1.")
    labels = None
    if of_arrays:
        formula, data, labels = from_arrays(formula, data, intercept)
    design = build_design(formula, data)
    return Fit(design, factorize(design), labels)


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted model. A statistic that the data leaves undefined is NaN."""

    design: Design
    factor: Factor
    labels: pd.Index | None = None  # of X's columns, for a fit of arrays
    test: HeldOut | None = None

    def __repr__(self) -> str:
        return f"<Fit {self.formula!r} on {self.n:,} rows>"

    def _repr_html_(self) -> str:
        about = f"{self.formula} on {plural(self.n, 'row')}, with R² {number(self.r_squared, 4)}."
        sentences = [about, *(f"Dropped {rows:,} {reason}." for reason, rows in self.dropped.items())]
        if self.aliased:
            sentences.append(f"Earlier columns determine {listed(self.aliased)}.")
        return card(sentences, pd.DataFrame(self._tests.T, self.terms, ["estimate", "std_error", "t", "p"]))

    def plot(self) -> "altair.TopLevelMixin":
        """R's four diagnostic plots, as an Altair chart."""
        from regression.charts.notebook import fit_chart

        return fit_chart(self)

    @property
    def formula(self) -> str:
        return self.design.model.formula

    @property
    def n(self) -> int:
        return self.factor.n

    @property
    def dropped(self) -> dict[str, int]:
        return dict(self.design.dropped)

    @property
    def response(self) -> str:
        return str(self.design.model.response)

    @property
    def names(self) -> tuple[str, ...]:
        return self.design.names

    @property
    def intercept(self) -> bool:
        return self.factor.intercept

    @property
    def slopes(self) -> slice:
        return self.factor.slopes

    @property
    def beta(self) -> Array:
        """The exact coefficients, with 0 for an aliased column."""
        return self.factor.beta

    @property
    def kept(self) -> np.ndarray:
        """For each column, False if it is aliased."""
        return self.factor.kept

    @property
    def rank(self) -> int:
        return len(self.factor.R)

    @property
    def least_mse(self) -> float:
        return self.factor.rss / self.n

    @cached_property
    def terms(self) -> pd.Index:
        return pd.Index(self.design.names)

    @property
    def aliased(self) -> list[str]:
        return [self.names[j] for j in np.flatnonzero(~self.kept)]

    @property
    def df_residual(self) -> int:
        return self.n - self.rank

    @property
    def sigma(self) -> float:
        return float(np.sqrt(ratio(self.factor.rss, self.df_residual)))

    @property
    def perfect(self) -> bool:
        """Whether the residuals are no more than rounding, which leaves t and p without meaning."""
        return bool(np.sqrt(self.least_mse) <= 4 * EPS * self.factor.rms_y)

    @cached_property
    @np.errstate(all="ignore")
    def _tests(self) -> Array:
        """(4, p): estimate, standard error, t and p for each term."""
        factor = self.factor
        root = factor.inverse.copy()  # root @ root.T is (XᵀX)⁻¹
        root[0] -= factor.origin[factor.kept] @ root
        estimate, error = factor.beta[factor.kept], self.sigma * norm(root, axis=1)
        t = estimate / error
        table = np.full((4, len(factor.kept)), np.nan)
        table[:, factor.kept] = estimate, error, t, 2 * special.stdtr(self.df_residual, -np.abs(t))
        return table

    @property
    def coefficients(self) -> pd.Series:
        return pd.Series(self._tests[0], self.terms, name="estimate")

    @property
    def std_errors(self) -> pd.Series:
        return pd.Series(self._tests[1], self.terms, name="std_error")

    @property
    def t_values(self) -> pd.Series:
        return pd.Series(self._tests[2], self.terms, name="t")

    @property
    def p_values(self) -> pd.Series:
        return pd.Series(self._tests[3], self.terms, name="p")

    @property
    def explained(self) -> float:
        """The model's sum of squares: about the mean, or about zero when there is no intercept."""
        return float(np.sum(self.factor.z[self.slopes] ** 2))

    @property
    def r_squared(self) -> float:
        return ratio(self.explained, self.explained + self.factor.rss)

    @property
    def adj_r_squared(self) -> float:
        df_total = self.n - 1 if self.intercept else self.n
        return 1 - (1 - self.r_squared) * ratio(df_total, self.df_residual)

    @property
    def f_test(self) -> tuple[float, int, int, float]:
        """F, its two degrees of freedom, and its p-value."""
        df_model = len(self.factor.centered)
        f = ratio(ratio(self.explained, df_model), self.sigma**2)
        return f, df_model, self.df_residual, float(special.fdtrc(df_model, self.df_residual, f))

    def _multiplier(self, level: float) -> float:
        if not isinstance(level, float | np.floating) or not 0 < level < 1:
            raise InputError("The level must be a number between 0 and 1, such as 0.95.")
        return float(special.stdtrit(self.df_residual, (1 + float(level)) / 2))

    def conf_int(self, level: float = 0.95) -> pd.DataFrame:
        estimate, margin = self._tests[0], self._multiplier(level) * self._tests[1]
        return pd.DataFrame({"lwr": estimate - margin, "upr": estimate + margin}, self.terms)

    @property
    def vif(self) -> pd.Series:
        """Each column's variance inflation factor, 1 / (1 − R²) of that column on the others."""
        factor, values = self.factor, np.full(len(self.terms), np.nan)
        values[factor.kept] = (norm(factor.inverse, axis=1) * norm(factor.centered)[factor.kept]) ** 2
        return pd.Series(values, self.terms, name="vif").iloc[self.slopes]

    def condensed_rows(self) -> Array:
        """A few rows of [X y] that give the same sums of squares and products as all n."""
        last = np.append(np.zeros(len(self.names)), self.factor.rss**0.5)
        return np.vstack([np.column_stack([self.factor.about(0.0), self.factor.z]), last])

    @property
    def ranges(self) -> tuple[Array, Array]:
        """Each model column's least and greatest value."""
        return self.factor.low, self.factor.high

    @property
    def typical_sizes(self) -> tuple[Array, float]:
        """The root mean square of each model column, and of the response."""
        return self.factor.rms, self.factor.rms_y

    def _rows(self, design: Design | None) -> Design:
        if design is not None and not (isinstance(design, Design) and design.names == self.names):
            raise InputError("New rows must come from fit.design.on(table). For a plain table, use predict.")
        return design or self.design

    def fitted(self, beta: Array | None = None, design: Design | None = None) -> Array:
        """Xβ on a design's rows: by default the exact β, on the rows that were fitted."""
        factor, origin = self.factor, None
        if isinstance(beta, pd.Series) and not (only_counts(beta.index) or beta.index.equals(self.terms)):
            raise InputError(f"beta's labels must be the terms, in order: {listed(self.names)}.")
        try:
            weights = factor.beta if beta is None else np.asarray(beta, float).reshape(len(self.names))
        except (TypeError, ValueError, OverflowError):
            raise InputError(f"beta must hold one number for each term, {len(self.names)} in all.") from None
        if beta is None and factor.intercept:  # the exact line's height at the origin, free of cancellation
            height = (factor.z[0] - factor.R[0, 1:] @ weights[1:]) / factor.R[0, 0]
            weights, origin = np.append(height, weights[1:]), factor.origin
        return self._rows(design).each_row(lambda Xt: weights @ Xt, origin)

    def leverage(self, design: Design | None = None) -> Array:
        """xᵀ(XᵀX)⁻¹x for each row: how far it lies from the bulk of the fitted rows."""
        inverse, kept, origin = self.factor.inverse, self.factor.kept, self.factor.origin
        return self._rows(design).each_row(lambda Xt: np.sum((inverse.T @ Xt[kept]) ** 2, axis=0), origin)

    @property
    def residuals(self) -> pd.Series:
        values = self.design.y - self.fitted() if self.factor.rss else np.zeros(self.n)
        labels = self.design.table.index[self.design.positions()]
        return pd.Series(values, labels, name="residual", copy=False)

    @cached_property
    def residual_quantiles(self) -> Array:
        return np.quantile(self.residuals.to_numpy(), [0, 0.25, 0.5, 0.75, 1])

    def on(self, data: Any) -> Design:
        """The model's columns on new rows."""
        if self.labels is not None:
            data = new_rows(data, self.design.model, self.labels)
        return self.design.on(data)

    def tested_on(self, data: Any) -> "Fit":
        """The same fit, with held-out rows to score runs on."""
        if self.labels is not None and isinstance(data, tuple | list) and len(data) == 2:
            data = scored_rows(data[0], data[1], self.design.model, self.labels)
        if not isinstance(data, pd.DataFrame):
            raise InputError(
                "The held-out rows must be a table like the fit's or, for arrays, a pair (X, y)."
            )
        return replace(self, test=hold_out(self.design.on(data, scored=True), self.factor.origin))

    def _check_estimable(self, design: Design) -> None:
        """Refuse a row where an aliased column is not what the other columns make it in the fitted rows."""
        departing = np.flatnonzero(design.each_row(lambda Xt: self.factor.departs(Xt.T).any(axis=1)))
        if len(departing):
            column = self.factor.departs(design.matrix(departing[:1])).argmax()
            raise InputError(
                f"The prediction for new row {design.data_rows(departing)[0]:,} cannot be estimated. In the "
                f"fitted rows {self.aliased[column]} is constant or follows from other columns, and this row "
                "departs from that. Use values that keep to it, or leave the term out of the formula."
            )

    @overload
    def predict(self, data: Any, interval: None = None, *, level: float = 0.95) -> pd.Series: ...
    @overload
    def predict(self, data: Any, interval: Interval, *, level: float = 0.95) -> pd.DataFrame: ...
    @np.errstate(all="ignore")
    def predict(
        self, data: Any, interval: Interval | None = None, *, level: float = 0.95
    ) -> pd.Series | pd.DataFrame:
        """Predictions for new rows, NaN where a value is missing. With an interval: fit, lwr and upr."""
        if not isinstance(interval, str | None) or interval not in (None, "confidence", "prediction"):
            raise InputError('The interval must be "confidence", "prediction" or None.')
        multiplier, design = self._multiplier(level), self.on(data)
        if self.aliased:
            self._check_estimable(design)
        fit, margin = np.full((2, len(design.table)), np.nan)
        fit[design.positions()] = self.fitted(design=design)
        if interval is None:
            return pd.Series(fit, design.table.index, name="fit")
        own_noise = 1.0 if interval == "prediction" else 0.0
        spread = self.sigma * np.sqrt(self.leverage(design) + own_noise)
        margin[design.positions()] = multiplier * spread
        return pd.DataFrame({"fit": fit, "lwr": fit - margin, "upr": fit + margin}, design.table.index)

    def summary(self) -> str:
        """The fit laid out like R's summary(lm())."""
        lines = [
            "Call:",
            f"lm(formula = {self.formula})",
            "",
            "Residuals:",
            *residual_lines(self.residual_quantiles, self.n, self.df_residual),
            "",
            *coefficient_lines(self.names, self._tests, len(self.aliased)),
            "",
            *sigma_lines(self.sigma, self.df_residual, sum(self.dropped.values())),
            *f_test_lines(self.r_squared, self.adj_r_squared, self.f_test),
        ]
        if self.perfect and self.df_residual:
            lines.append("Essentially perfect fit: t, F and their p-values only measure rounding.")
        return Printout("\n".join(lines))


@np.errstate(all="ignore")
def ratio(top: float, bottom: float) -> float:
    """top / bottom, where 1/0 is infinite and 0/0 is NaN."""
    return float(np.divide(top, bottom))
