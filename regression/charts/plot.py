"""A picture as plain data: two axes and a list of marks, turned into tables for the chart in spec.py."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from regression.arrays import Array
from regression.charts.spec import INK, specification

# One color for each meaning, after Okabe and Ito's color-blind-safe set, legible on light and dark.
DATA, DESCENT, EXACT, DANGER = "#858c97", "#2b8ae0", "#0aa174", "#e2601a"
HELD_OUT = "#b57f00"
PINS = ("#cc6fa3", "#9177e6", "#9a6a5a", "#0f97a6")
PIN_DASHES = ("— —", "· · · ·", "— · —", "— · ·")  # how a key spells the last four of spec.DASHES


@dataclass(frozen=True)
class Axis:
    title: str
    low: float  # on a log axis, these are exponents
    high: float
    log: bool = False
    whole: bool = False  # ticks only at whole numbers

    def place(self, values: ArrayLike) -> Array:
        """Values in the chart's coordinates, held near enough for a browser to draw."""
        values = np.atleast_1d(np.asarray(values, dtype=float))
        if self.log:
            return np.maximum(np.log10(np.maximum(values, 1e-300)), self.low)
        reach = 1e3 * (self.high - self.low)
        return np.minimum(np.maximum(values, self.low - reach), self.high + reach)

    def view(self, name: str) -> dict[str, Any]:
        """The axis as spec.py reads it."""
        return {
            f"{name}_title": self.title.replace("`", ""),  # a formula's quotes around a name
            f"{name}_center": (self.low + self.high) / 2,
            f"{name}_span": self.high - self.low,
            f"{name}_log": self.log,
            f"{name}_whole": self.whole,
        }

    def offset(self, value: ArrayLike) -> float:
        """How far a value is from the middle of the axis, in axis lengths."""
        return float((self.place(value)[0] - self.low) / (self.high - self.low) - 0.5)

    def at(self, share: float) -> float:
        """The value at some share of the way along the axis."""
        place = self.low + share * (self.high - self.low)
        return 10 ** min(place, 308) if self.log else place


def span(title: str, *values: ArrayLike, log: bool = False, pad: float = 0.06, whole: bool = False) -> Axis:
    """An axis that holds all the values, with a margin."""
    flat = np.concatenate([np.ravel(part) for part in values]).astype(float)
    flat = flat[np.isfinite(flat) & (flat > 0 if log else True)]
    low, high = (flat.min(), flat.max()) if len(flat) else (1.0, 1.0)
    if log:
        low, high = np.log10([low, high])
        decade = np.floor((low + high) / 2)  # the ticks are powers of ten, and an axis needs two
        low, high = min(low, decade), max(high, decade + 1)
    margin = pad * (high - low)
    if high - low <= 1e-13 * abs(high):  # the values are all the same
        margin = abs(high) / 10 or 1.0
    return Axis(title, float(low - margin), float(high + margin), log, whole or log)


@dataclass(frozen=True, eq=False)
class Mark:
    layer: str
    x: ArrayLike
    y: ArrayLike
    style: dict[str, Any]  # for the whole mark, except that a name may be a list with one for each point
    role: str = ""  # a mark with a role gives way to the browser's own while something is dragged or played

    def behind(self) -> Self:
        """Dots that go under the lines, as data does."""
        return replace(self, layer="data")

    def pinned(self, place: int) -> Self:
        """In the color of a pin's place, and with its dashes or its shape."""
        if self.layer == "lines":
            return replace(self, style=self.style | {"stroke": PINS[place], "dash": 2.0 + place})
        shape = ("triangle-up", "cross", "triangle-down", "triangle-right")[place]
        return replace(self, style=self.style | {"fill": PINS[place], "shape": shape, "name": "Pinned"})

    def moving(self, role: str) -> Self:
        return replace(self, role=role)


def line(
    x: ArrayLike,
    y: ArrayLike,
    color: str,
    width: float = 2,
    opacity: float = 1,
    dashed: bool = False,
    shade: float = 0,
) -> Mark:
    """Points joined in order. NaN lifts the pen. `shade` is the opacity of the area inside."""
    style = {"stroke": color, "strokeWidth": width, "opacity": opacity, "dash": float(dashed), "shade": shade}
    return Mark("lines", x, y, style)


def segments(
    x1: ArrayLike, y1: ArrayLike, x2: ArrayLike, y2: ArrayLike, color: str, width: float = 1
) -> Mark:
    x, y = (np.column_stack(np.broadcast_arrays(a, b, np.nan)).ravel() for a, b in ((x1, x2), (y1, y2)))
    return line(x, y, color, width)


def dots(
    x: ArrayLike,
    y: ArrayLike,
    color: str,
    name: ArrayLike,
    size: float = 40,
    opacity: float = 1,
    shape: str = "circle",
) -> Mark:
    return Mark("dots", x, y, {"fill": color, "name": name, "size": size, "opacity": opacity, "shape": shape})


def curve(x: Array, y: Array, color: str, name: str) -> list[Mark]:
    """A line, with unseen dots along it to carry tooltips."""
    every = max(1, len(x) // 30) | 1
    return [line(x, y, color), dots(x[::every], y[::every], color, name, size=250, opacity=0)]


def label(x: float, y: float, text: str, align: str = "left", below: bool = False, lift: int = 11) -> Mark:
    dx = {"left": 8, "center": 0, "right": -8}[align]
    dy = lift + 2 if below else -lift
    return Mark("labels", x, y, {"text": text, "fill": INK, "align": align, "dx": dx, "dy": dy})


NAMES = pa.dictionary(pa.int16(), pa.string())  # each distinct name is sent once
STYLE = pa.struct(
    dict.fromkeys(["group", "strokeWidth", "opacity", "dash", "shade", "size", "dx", "dy"], pa.float32())
    | dict.fromkeys(["layer", "stroke", "fill", "shape", "text", "align"], pa.string())
    | {"moving": pa.bool_()}
)


@dataclass(frozen=True, eq=False)
class Plot:
    alt: str
    x: Axis
    y: Axis
    marks: list[Mark]
    key: dict[str, str] = field(default_factory=dict)  # the legend: name -> color
    equal: bool = False  # one unit is as long across as up, so that shapes are true
    bare: bool = False  # no axes
    channel: str = ""  # on the stage, the name by which the browser addresses this chart
    stamp: int = 0  # the browser's marks count only for the run that they were made from

    def copy(self) -> Self:
        """A picture to add marks to, which leaves this one as it is."""
        return replace(self, marks=list(self.marks), key=dict(self.key))

    def level(self, y: float, color: str) -> Mark:
        return line([self.x.at(0), self.x.at(1)], [y, y], color, 1.5, dashed=True)

    def upright(self, x: float, color: str) -> Mark:
        return line([x, x], [self.y.at(0), self.y.at(1)], color, 1.5, dashed=True)

    def chart(self) -> dict[str, Any]:
        """The Vega-Lite specification, with its data as Arrow tables."""
        return specification(self.bare, live=bool(self.channel)) | {"datasets": self.tables()}

    def view(self) -> dict[str, Any]:
        return self.x.view("x") | self.y.view("y")

    def tables(self) -> dict[str, pa.Table]:
        """The axes in one row, a row for each mark's style, and a row for each point."""
        view = self.view() | {"equal": self.equal, "channel": self.channel, "stamp": self.stamp}
        styles = [
            mark.style | {"group": group, "layer": mark.layer, "moving": bool(mark.role)}
            for group, mark in enumerate(self.marks)
        ]
        return {
            "view": pa.Table.from_struct_array(pa.array([view])),
            "styles": pa.Table.from_struct_array(pa.array(styles, STYLE)),
            "points": self.points(),
        }

    def points(self) -> pa.Table:
        """Every mark's points. A point's group is the number of its mark, and its name is for a tooltip."""
        xs = [np.ravel(mark.x) for mark in self.marks]
        ys = [np.ravel(mark.y) for mark in self.marks]
        names: list[str] = []
        for mark, x in zip(self.marks, xs, strict=True):
            name = mark.style.get("name", "")
            names += name if isinstance(name, list) else [name] * len(x)
        groups = np.repeat(np.arange(len(xs), dtype=np.int16), [len(x) for x in xs])
        x, y = self.x.place(np.concatenate(xs)), self.y.place(np.concatenate(ys))
        return pa.table({"x": x, "y": y, "group": groups, "name": pa.array(names, NAMES)})
