"""The one Altair chart behind every picture.

Axis titles, ranges, colors and labels all arrive as data. So the chart is built once per process, the
browser only swaps data when a slider moves, and a visitor's text never becomes part of an expression.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import altair as alt

# While something is dragged or played, page/live/stage.js sends the moving marks of every chart in one event.
LIVE = {
    "events": {"source": "window", "type": "descentlab"},
    "update": "event.detail ? event.detail[data('view')[0].channel] : null",
}
# Solid, dashed, and then each pin's pattern.
DASHES = ((1, 0), (6, 4), (14, 5), (2, 3), (12, 3, 2, 3), (12, 3, 2, 3, 2, 3))
# For words and pointers. The page swaps this gray for its text color, and a saved picture keeps it.
INK = "#797d85"
LAYERS = ("data", "lines", "dots", "labels")  # from the back to the front


@dataclass(frozen=True)
class Canvas:
    """Where a chart finds its axes and size. The defaults are the page's."""

    bare: bool = False  # no axes
    view: str = "view"
    width: str = "width"
    height: str = "height"
    ink: str = INK
    titles: dict[str, str] | None = None  # otherwise they come with the view


def expr(code: str) -> Any:
    return {"expr": code}


def formatted(value: str, digits: int) -> str:
    """An expression that formats a number the way `words.number` does."""
    is_short = f"!{value} || inrange(abs({value}), [1e-4, 1e4], 1, 0)"  # a year has no comma
    is_long = f"inrange(abs({value}), [1e4, 1e6], 1, 0)"
    pattern = f"{is_short} ? '.{digits}~r' : {is_long} ? ',.{digits}~r' : '.{digits - 1}~e'"
    return f"replace(format({value}, {pattern}), '+', '')"


def axis_value(view: str, axis: str, value: str, digits: int) -> str:
    """An expression for a place on an axis, as text. A log axis carries exponents, so 1e300 fits on it."""
    return f"({view}.{axis}_log ? {formatted(f'pow(10, {value})', 4)} : {formatted(value, digits)})"


def position(axis: str, canvas: Canvas) -> dict[str, Any]:
    """The scale and the drawn axis for "x" or "y". Both are read from the view."""
    tick_label = axis_value(canvas.view, axis, "datum.value", 12)
    view, size = canvas.view, canvas.width if axis == "x" else canvas.height
    per_pixel = f"max({view}.x_span / {canvas.width}, {view}.y_span / {canvas.height})"
    half = f"({view}.equal ? {per_pixel} * {size} : {view}.{axis}_span) / 2"
    domain = [expr(f"{view}.{axis}_center {sign} {half}") for sign in "-+"]
    guide = {
        "title": canvas.titles[axis] if canvas.titles else {"signal": f"{view}.{axis}_title"},
        "titleLimit": 280,
        "titlePadding": 4,
        "titleFontSize": 15,
        "titleColor": canvas.ink,
        "labelFontSize": 14,
        "labelPadding": 4,
        "labelColor": canvas.ink,
        "labelExpr": f"{view}.{axis}_whole && datum.value % 1 ? '' : {tick_label}",
        "labelOverlap": True,
        "labelSeparation": 8,
        "labelFlush": False,
        "labelBound": True,  # or a label at the edge would shift the chart
        "tickCount": 5,
        "tickMinStep": expr(f"{view}.{axis}_whole ? 1 : 0"),
        "grid": axis == "y",
        "gridOpacity": expr(f"{view}.equal ? 0 : 1"),
    }
    if axis == "y":  # a held slider can change the MSE's labels, and the chart must not shift
        guide["minExtent"] = expr(f"{view}.channel === 'cost' ? 62 : 0")
    scale = {"domain": domain, "nice": False, "zero": False}
    return {"field": axis, "type": "quantitative", "scale": scale, "axis": None if canvas.bare else guide}


def mark_styles(canvas: Canvas) -> dict[str, dict[str, Any]]:
    """For each of Vega-Lite's marks, the expressions that read its looks from a point's style."""

    def styled(*properties: str) -> dict[str, Any]:
        return {name: expr(f"datum.style.{name}") for name in properties}

    tooltip = "datum.name"
    if not canvas.bare:
        x, y = (axis_value(canvas.view, axis, f"datum.{axis}", 6) for axis in "xy")
        tooltip += (
            f" + ': ' + {canvas.view}.x_title + ' = ' + {x} + ', ' + {canvas.view}.y_title + ' = ' + {y}"
        )
    line = {
        "strokeJoin": "round",
        "strokeDash": expr(f"{[list(dash) for dash in DASHES]}[datum.style.dash]"),
        "fill": expr("datum.style.shade ? datum.style.stroke : null"),
        "fillOpacity": expr("datum.style.shade"),
    }
    return {
        "line": styled("stroke", "strokeWidth", "opacity") | line,
        "point": styled("fill", "size", "opacity", "shape") | {"filled": True, "tooltip": expr(tooltip)},
        "text": styled("text", "fill", "align", "dx", "dy") | {"fontSize": 15, "fontWeight": 600},
    }


def marks(layer: str, chart: alt.Chart, styles: dict[str, dict[str, Any]]) -> alt.Chart:
    """Draw a chart's points as one layer's kind of mark. A kind that `styles` lacks is left to the config."""
    if layer == "lines":
        style = {"invalid": "break-paths-show-domains", "order": False, **styles.get("line", {})}
        return chart.encode(detail="group:N").mark_line(clip=True, tooltip=None, **style)
    if layer == "labels":
        return chart.mark_text(clip=True, tooltip=None, **styles.get("text", {}))
    return chart.mark_point(clip=True, **styles.get("point", {}))


def resting(layer: str) -> alt.Chart:
    """The points that Python drew in one layer."""
    return alt.Chart().transform_filter(f"datum.style.layer === '{layer}'")


def moving(layer: str) -> alt.Chart:
    """The points that the browser has sent for one layer."""
    chart = alt.Chart(alt.sequence(0, 1)).transform_calculate(style=f"live ? live.{layer} : []")
    fields: dict[str, Any] = {name: f"datum.style.{name}" for name in ("x", "y", "group", "name")}
    chart = chart.transform_flatten(["style"]).transform_calculate(**fields)
    if layer == "dots":  # with a key, Vega moves each dot, and does not make a new one
        return chart.transform_window(place="row_number()").encode(key="place:N")
    return chart


def on_axes(layers: list[alt.Chart], canvas: Canvas, points: Any, styles: Any) -> alt.LayerChart:
    """Stack the layers on shared axes, and join each of Python's points to its mark's style."""
    chart = alt.LayerChart(data=points, layer=layers)
    chart = chart.transform_lookup("group", alt.LookupData(styles, "group"), as_="style")
    return chart.encode(alt.X(**position("x", canvas)), alt.Y(**position("y", canvas)))


def corners() -> alt.Chart:
    """Two unseen points, from which the browser tells where in the data a pointer is."""
    chart = alt.Chart(alt.NamedData("view"), name="corners").transform_calculate(side="[-0.5, 0.5]")
    chart = chart.transform_flatten(["side"]).transform_calculate(
        x="datum.x_center + datum.side * datum.x_span", y="datum.y_center + datum.side * datum.y_span"
    )
    return chart.mark_circle(clip=True, opacity=0, size=0, tooltip=None)


@cache
def specification(bare: bool, live: bool) -> dict[str, Any]:
    """The page's chart, without its data. If `live`, the browser can replace its moving marks."""
    canvas = Canvas(bare)
    parts = [corners()]
    for layer in LAYERS:
        charts = [resting(layer)]
        if live and layer != "data":
            charts = [charts[0].transform_filter("!(is_live && datum.style.moving)"), moving(layer)]
        parts += [marks(layer, chart, {}) for chart in charts]
    params: list[dict[str, Any]] = [{"name": "view", "expr": "data('view')[0]"}]
    if live:
        view = "live && live.view ? merge(data('view')[0], live.view) : data('view')[0]"
        params = [
            {"name": "sent", "value": None, "on": [LIVE]},
            {"name": "live", "expr": "sent && sent.stamp === data('view')[0].stamp ? sent : null"},
            {"name": "is_live", "expr": "!!live"},
            {"name": "view", "expr": view},
        ]
    chart = on_axes(parts, canvas, alt.NamedData("points"), alt.NamedData("styles"))
    return chart.to_dict(validate=False) | {
        "params": params,
        "config": mark_styles(canvas) | {"aria": False},  # the chart's alt text speaks for its marks
        "padding": {"left": 0, "right": 10, "top": 2, "bottom": 2},
        "usermeta": {"embedOptions": {"renderer": "svg"}},
    }
