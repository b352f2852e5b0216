"""The page's own pictures as Altair charts that stand alone."""

from typing import Any

import altair as alt
import pyarrow as pa

from regression.charts.animation import plots
from regression.charts.diagnostics import diagnostic_plots
from regression.charts.plot import Plot
from regression.charts.spec import INK, LAYERS, Canvas, mark_styles, marks, on_axes, resting
from regression.charts.stage import Stage
from regression.errors import InputError
from regression.fit.exact import Fit
from regression.runs.run import Run
from regression.teaching.sample import sample

SIZE = 250
BLACK = "#222222"  # a notebook draws a chart on white, whatever the color of its own text


def run_chart(run: Run) -> alt.ConcatChart:
    return side_by_side(plots(Stage(run, sample(run.fit))), 3)


def fit_chart(fit: Fit) -> alt.ConcatChart:
    if fit.perfect or not fit.df_residual:
        raise InputError("The model fits every row exactly, so there are no residuals to examine.")
    return side_by_side(diagnostic_plots(fit, sample(fit)), 2)


def side_by_side(drawn: dict[str, Plot], columns: int) -> alt.ConcatChart:
    charts = [standalone(title, plot, f"view{place}") for place, (title, plot) in enumerate(drawn.items())]
    return alt.ConcatChart(concat=charts, columns=columns).resolve_scale(color="independent")


def standalone(title: str, plot: Plot, name: str) -> alt.LayerChart:
    """Each chart gets its axes from a parameter of its own, where the page sends a table."""
    tables, titles = plot.tables(), {"x": inert(plot.x.title), "y": inert(plot.y.title)}
    canvas = Canvas(view=name, width=str(SIZE), height=str(SIZE), ink=BLACK, titles=titles)
    points, styles = inline(tables["points"]), inline(tables["styles"])
    layers = [marks(layer, resting(layer), mark_styles(canvas)) for layer in LAYERS]
    parts: list[alt.LayerChart | alt.Chart] = [on_axes(layers, canvas, points, styles)]
    if plot.key:
        scale = alt.Scale(domain=list(plot.key), range=list(plot.key.values()))
        legend = alt.Legend(orient="bottom")
        key = alt.Chart({"values": [{"key": name} for name in plot.key]}).mark_circle(size=0)
        parts.append(key.encode(alt.Color("key:N", scale=scale, legend=legend, title=None)))
    view = tables["view"].to_pylist()[0] | {f"{axis}_title": text for axis, text in titles.items()}
    chart = alt.LayerChart(layer=parts, title=title, width=SIZE, height=SIZE, description=inert(plot.alt))
    return chart.add_params(alt.param(name, value=view))


def inline(table: pa.Table) -> dict[str, Any]:
    """A table as JSON rows, with black for the page's ink and null for NaN."""
    rows = table.to_pandas().replace(INK, BLACK)
    return {"values": rows.astype(object).where(rows.notna(), None).to_dict("records")}


def inert(text: str) -> str:
    """A chart travels inside a script tag, which a column named </script> must not end."""
    return text.replace("<", "<\N{ZERO WIDTH SPACE}")
