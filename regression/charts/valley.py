"""The cost as a landscape, with the same scale on both axes so that a narrow valley looks narrow."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from regression.arrays import Array, norm
from regression.charts.plot import DATA, EXACT, Mark, Plot, dots, label, line, span
from regression.charts.spec import INK
from regression.charts.stage import FAR, Stage, answer_name, built_once, frames
from regression.formula.design import INTERCEPT
from regression.runs.run import Run
from regression.runs.verdict import loss_name
from regression.words import number

DOTTED = 12  # how many of the first steps get a dot
ALT = "Contours of the cost, with the path of descent from its start toward the optimum."


@dataclass(frozen=True, eq=False)
class Plane:
    """The two dimensions that get drawn: the coefficients, or else the flattest and steepest directions."""

    basis: Array  # (p, 2)
    offset: Array  # (p,) the θ drawn at (0, 0)
    axes: Array  # (2, 2): the flat and the steep direction, as rows, in the picture's coordinates
    roundness: float  # a contour's width over its length
    titles: tuple[str, str]

    def project(self, theta: Array) -> Array:
        return (theta - self.offset) @ self.basis


def titles(run: Run) -> list[str]:
    names = ["Intercept" if name == INTERCEPT else f"Slope of {name}" for name in run.fit.names]
    return names if run.settings.scaling == "none" else [f"{name}, scaled" for name in names]


def plane_of(run: Run) -> Plane:
    """Choose the plane in which the run's valley is drawn."""
    problem, p = run.problem, len(run.fit.terms)
    steep, flat = problem.directions[:, 0], problem.directions[:, -1]
    roundness = problem.singular_values[-1] / problem.singular_values[0]
    if len(problem.A) == 1:  # any direction across the only curved one is perfectly flat
        flat, roundness = np.linalg.qr(np.column_stack([steep, np.eye(p)]))[0][:, 1], 0.0
    if p == 2:
        first, second = titles(run)
        return Plane(np.eye(2), np.zeros(2), np.array([flat, steep]), roundness, (first, second))
    target = run.answer(scaled=True)
    basis = np.column_stack([flat, steep])
    basis = basis * np.where((run.at(0, scaled=True) - target) @ basis > 0, -1, 1)  # start at the lower left
    return Plane(basis, target, np.eye(2), roundness, ("Flattest direction", "Steepest direction"))


def contours(plane: Plane, center: Array, radius: float) -> list[Mark]:
    """Ellipses about the optimum, cut off beyond the picture however long they are. Deeper is darker."""
    narrowest = radius * max(0.2 * plane.roundness, 0.008)
    if plane.roundness < 0.4:
        widths = np.geomspace(narrowest, 0.9 * radius, 8)
    else:
        widths = radius * np.linspace(0.1, 0.8, 8)
    rings = []
    for width in widths:
        stretch = min(1.0, 2 * radius * plane.roundness / width)  # the share of its length that is drawn
        turn = np.sin(np.linspace(-np.pi / 2, np.pi / 2, 9 if stretch < 0.5 else 25))
        along = turn * (2 * radius if stretch < 1 else width / plane.roundness)
        across = width * np.sqrt(1 - (turn * stretch) ** 2)
        ring = np.column_stack([np.append(along, along[::-1]), np.append(across, -across[::-1])])
        x, y = (ring @ plane.axes + center).T
        rings.append(line(x, y, DATA, 1, 0.45, shade=0.11))
    return rings


@built_once
def landscape(stage: Stage) -> Plot:
    """The contours, in a window that holds the start, the optimum and the widest zigzag that converges."""
    run = stage.run
    plane = plane_of(run)
    center = plane.project(run.answer(scaled=True))
    start = plane.project(run.problem.coordinates.from_data(stage.anchor))
    steep = plane.axes[1]
    far_wall = start - 2 * steep * ((start - center) @ steep)
    reach = float(norm(start - center)) or float(norm(center)) or 1.0
    seen = np.array([start, far_wall, center + 0.12 * reach, center - 0.12 * reach])
    seen = np.vstack([seen, plane.project(run.at(0, scaled=True))])
    x, y = (span(title, seen[:, i], pad=0.12) for i, title in enumerate(plane.titles))
    rings = contours(plane, center, max(x.high - x.low, y.high - y.low))
    plot = Plot(ALT, x, y, rings, equal=True, channel="valley")
    if stage.shows("axes"):
        add_axes(plot, plane, center, run.conditioning.eigenvalues)
    return plot


def valley_plot(stage: Stage) -> Plot:
    """The cost's contours, with the paths of the run and its pins."""
    run = stage.run
    if len(run.fit.names) == 1:
        return parabola_plot(stage)
    plane = plane_of(run)

    def points(other: Run) -> Array:
        steps = frames(other.steps)
        if other.problem is run.problem:
            return plane.project(other.coefficients_at(steps, scaled=True))
        return plane.project(run.problem.coordinates.from_data(other.coefficients_at(steps)))

    return with_paths(landscape(stage).copy(), stage, plane.project(run.answer(scaled=True)), points)


def add_axes(plot: Plot, plane: Plane, center: Array, eigenvalues: Array) -> None:
    """The flat and the steep axis through the optimum, each named with its eigenvalue."""
    width, height = plot.x.high - plot.x.low, plot.y.high - plot.y.low
    middle = np.array([plot.x.at(0.5), plot.y.at(0.5)])
    # Equal scales widen the window. This much of it is in sight, even on a wide chart.
    half = np.array([max(width, height), max(height, width / 1.6)]) / 2
    flat, steep = (label_place(center - middle, axis, half) for axis in plane.axes)
    lift = round(14 + 45 * np.abs(plane.axes).min())  # pixels, enough to clear a slanting axis
    for direction in plane.axes:
        x, y = (center + np.outer([-5, 5], direction) * half.max()).T
        plot.marks.append(line(x, y, INK, 1.2, 0.6))
    for name, value, place, other in (
        ("flat", eigenvalues[-1], flat, steep),
        ("steep", eigenvalues[0], steep, flat),
    ):
        x, y = middle + place
        align = "center"
        if abs(place[0]) > 0.3 * half[0]:
            align = "right" if place[0] > 0 else "left"
        below = bool(place[1] < other[1])  # away from the other label
        plot.marks.append(label(x, y, f"{name} λ = {number(value, 3)}", align, below, lift))


def label_place(center: Array, direction: Array, half: Array) -> Array:
    """A point on an axis, on the side with more room. Places are measured from the window's middle."""
    with np.errstate(divide="ignore"):
        rooms = [np.min((half - np.sign(way) * center) / np.abs(way)) for way in (direction, -direction)]
    return center + 0.6 * direction * (rooms[0] if rooms[0] > rooms[1] else -rooms[1])


def parabola_plot(stage: Stage) -> Plot:
    """With a single coefficient the valley is a curve."""
    run = stage.run
    best = run.answer(scaled=True)[0]
    reach = 1.5 * abs(run.at(0, scaled=True)[0] - best) or 1.0
    grid = np.linspace(best - reach, best + reach, 61)
    heights = run.problem.loss(grid[:, None])
    x, y = span(titles(run)[0], grid, pad=0), span(loss_name(run), heights, [0])

    def points(other: Run) -> Array:
        steps = frames(other.steps)
        theta = run.problem.coordinates.from_data(other.coefficients_at(steps))
        return np.column_stack([theta, other.loss_at(steps)])

    alt = "The cost as a parabola over the one coefficient, with the steps of descent."
    plot = Plot(alt, x, y, [line(grid, heights, DATA)], channel="valley")
    return with_paths(plot, stage, np.array([best, run.problem.least_loss]), points)


def with_paths(plot: Plot, stage: Stage, optimum: Array, points: Callable[[Run], Array]) -> Plot:
    """Add the optimum and the paths of the run and its pins. `points` gives a run's places in the picture."""
    if stage.shows("exact"):
        plot.marks.append(dots(optimum[0], optimum[1], EXACT, "Optimum", 240, shape="diamond"))
        plot.key[answer_name(stage.run)] = EXACT
    for place, pin in stage.pins:
        x, y = within_reach(plot, points(pin)).T
        plot.marks.append(line(x, y, stage.color, 1.5).pinned(place))
    whole = points(stage.run)
    path, color = within_reach(plot, whole), stage.color
    first, last = path[:DOTTED], whole[-1]
    names = [f"Step {k}" for k in range(len(first))]
    heads_up = bool(whole[0, 1] < whole[:2, 1].mean())
    plot.marks.extend(
        [
            line(path[:, 0], path[:, 1], color, 1.6).moving("path"),
            dots(first[:, 0], first[:, 1], color, names, 26).moving("first steps"),
            dots(last[0], last[1], color, f"Step {stage.run.steps:,}", 110).moving("point"),
        ]
    )
    if stage.shows("rate"):
        plot.marks.append(label(path[0, 0], path[0, 1], "start", "center", below=heads_up).moving("start"))
        plot.marks.append(line([], [], INK, 2).moving("arrow"))
    plot.key[stage.name] = color
    return plot


def within_reach(plot: Plot, path: Array) -> Array:
    """A path up to its first point far outside the picture, which is pulled in along the same direction."""
    middle = np.array([plot.x.at(0.5), plot.y.at(0.5)])
    sizes = [plot.x.high - plot.x.low, plot.y.high - plot.y.low]
    distances = np.abs((path - middle) / sizes).max(axis=1) / FAR
    if not len(far := np.flatnonzero(distances > 1)):
        return path
    return np.vstack([path[: far[0]], middle + (path[far[0]] - middle) / distances[far[0]]])
