"""The one Altair chart behind every picture.

Axis titles, ranges, colors and labels all arrive as data. So the chart is built once per process, the
browser only swaps data when a slider moves, and a visitor's text never becomes part of an expression.
"""

from functools import cache
from typing import Any

import altair as alt

# Charts in different columns move together by listening to the same events in the browser: a player's
# slider, or the pointer passing over another chart's cells.
HOVERED = "event.target.__data__"
FRAME_EVENTS = [
    {
        "events": {"source": "window", "type": "input"},
        "update": "event.target.name === view.channel ? +event.target.value / 1000 : position",
    },
    {
        "events": {"source": "window", "type": "pointerover"},
        "update": f"{HOVERED} && {HOVERED}.datum && {HOVERED}.datum.channel === view.channel"
        f" ? {HOVERED}.datum.cell / (view.frames - 1) : position",
    },
]


def expr(code: str) -> Any:
    return {"expr": code}


def spell(value: str, digits: int) -> str:
    """An expression that formats a number the way `words.number` does."""
    plain = f"{value} === 0 || (abs({value}) >= 1e-4 && abs({value}) < 1e9)"
    return (
        f"({plain} ? format({value}, ',.{digits}~r') : replace(format({value}, '.{digits - 1}~e'), '+', ''))"
    )


def shown(axis: str, value: str, digits: int) -> str:
    """A log axis carries exponents, so that 1e300 is as easy to place as 3."""
    return f"(view.{axis}_log ? {spell(f'pow(10, {value})', 4)} : {spell(value, digits)})"


def position(axis: str, bare: bool) -> dict[str, Any]:
    size = "width" if axis == "x" else "height"
    half = f"(view.equal ? max(view.x_span / width, view.y_span / height) * {size} : view.{axis}_span) / 2"
    domain = [expr(f"view.{axis}_center {sign} {half}") for sign in "-+"]
    guide = {
        "title": {"signal": f"view.{axis}_title"},
        "titleLimit": 280,
        "titlePadding": 8,
        "labelExpr": f"view.{axis}_whole && datum.value % 1 ? '' : {shown(axis, 'datum.value', 12)}",
        "labelOverlap": True,
        "labelSeparation": 8,
        "labelFlush": False,
        "tickCount": 5,
        "tickMinStep": expr(f"view.{axis}_whole ? 1 : 0"),
        "grid": axis == "y",
        "gridOpacity": expr("view.equal ? 0 : 1"),
    }
    scale = {"domain": domain, "nice": False, "zero": False}
    return {"field": axis, "type": "quantitative", "scale": scale, "axis": None if bare else guide}


def from_row(*properties: str) -> dict[str, Any]:
    return {name: expr(f"datum.{name}") for name in properties}


@cache
def specification(bare: bool, moving: bool, clickable: bool) -> dict[str, Any]:
    x, y = alt.X(**position("x", bare)), alt.Y(**position("y", bare))
    place = " + ', ' + ".join(
        f"view.{axis}_title + ' = ' + {shown(axis, f'datum.{axis}', 6)}" for axis in "xy"
    )
    tooltip = expr("datum.name" if bare else f"datum.name + ': ' + {place}")

    def layers(prefix: str, only: str = "") -> list[alt.Chart]:
        def source(name: str) -> alt.Chart:
            chart = alt.Chart(alt.NamedData(prefix + name)).encode(x, y)
            return chart.transform_filter(only) if only else chart

        lines = source("lines").mark_line(
            clip=True,
            invalid="break-paths-show-domains",
            strokeJoin="round",
            strokeDash=expr("datum.dashed ? [6, 4] : [1, 0]"),
            order=False,
            fill=expr("datum.shade ? datum.stroke : null"),
            fillOpacity=expr("datum.shade"),
            **from_row("stroke", "strokeWidth", "opacity"),
        )
        points, dots = (
            source(name).mark_point(
                clip=True, filled=True, tooltip=tooltip, **from_row("fill", "size", "opacity", "shape")
            )
            for name in ("points", "dots")
        )
        labels = source("labels").mark_text(
            clip=True, fontSize=12, fontWeight=600, **from_row("text", "fill", "align", "dx", "dy")
        )
        return [points, lines.encode(detail="group:N"), dots, labels]

    parts = [alt.Chart(alt.NamedData("view")).mark_point(opacity=0, size=0, tooltip=None), *layers("")]
    params: list[dict[str, Any]] = [{"name": "view", "expr": "data('view')[0]"}]
    if moving:
        frame = "position < 0 ? view.first_frame : round(position * (view.frames - 1))"
        params += [{"name": "position", "value": -1, "on": FRAME_EVENTS}, {"name": "frame", "expr": frame}]
        parts += layers("moving_", "datum.frame === frame")
    if clickable:
        cells = alt.Chart(alt.NamedData("cells")).mark_rect(
            clip=True, fill="transparent", cursor="pointer", tooltip=expr("datum.name")
        )
        pick = alt.selection_point("pick", fields=["cell"], toggle=False)
        parts.append(cells.encode(x, y, x2="x2", y2="y2").add_params(pick))
    spec = alt.layer(*parts).to_dict(validate=False)
    return spec | {
        "params": params + spec.get("params", []),
        "config": {"aria": False},  # the chart's alt text speaks for its marks
        "padding": {"left": 0, "right": 14, "top": 4, "bottom": 2},
        "usermeta": {"embedOptions": {"renderer": "svg"}},
    }
