"""Why a condition number is high, in terms of the columns that descent runs on."""

import math
from collections.abc import Iterator

import numpy as np

from regression.arrays import norm
from regression.runs.run import Run
from regression.teaching.sample import Sample
from regression.words import apart, number, percent, ungrouped

WORTH_NAMING = 10  # a reason is named if it alone would give at least this condition number

type Reason = tuple[float, str, str]  # that condition number, a title, and what it means here


@np.errstate(all="ignore")
def reasons(run: Run, rows: Sample) -> list[tuple[str, str]]:
    """A title and an explanation for each reason, the worst first."""
    if run.conditioning.condition_number < WORTH_NAMING:
        return []
    found = [*far_row(run, rows), *far_from_zero(run), *different_units(run), *nearly_alike(run)]
    return [(title, text) for size, title, text in sorted(found, reverse=True) if size >= WORTH_NAMING]


def column(run: Run, j: int) -> str:
    """What to call column j as descent sees it, whose numbers may not be the table's."""
    return run.fit.terms[j] if run.settings.scaling == "none" else f"{run.fit.terms[j]} (scaled)"


def far_from_zero(run: Run) -> Iterator[Reason]:
    A = run.problem.A
    spread = norm(A[1:])
    if run.fit.intercept and spread.any():
        angles = np.where(spread > 0, np.arctan2(spread, np.abs(A[0])), np.pi / 2)
        j = int(np.argmin(angles))
        text = (
            f"{column(run, j)} has mean {ungrouped(A[0, j] / A[0, 0], 3)} and varies by about "
            f"{number(spread[j] / A[0, 0])}, so it makes an angle of {number(math.degrees(angles[j]))}° "
            "with the intercept's column of ones. Centering makes that 90°."
        )
        yield 1 / np.tan(angles[j] / 2) ** 2, "A column far from zero", text


def different_units(run: Run) -> Iterator[Reason]:
    """The reason that the columns differ in size, which names the largest and the smallest."""
    intercept = run.fit.intercept
    sizes = norm(run.problem.A[run.fit.slopes]) / np.sqrt(run.fit.n)
    if intercept:
        sizes[0] = 1.0
    large, small = int(np.argmax(sizes)), int(np.argmin(np.where(sizes > 0, sizes, np.inf)))

    def size_of(j: int) -> str:
        if intercept and j == 0:
            return "the intercept's column is all ones"
        verb = "varies by" if intercept else "has a size of"
        return f"{column(run, j)} {verb} about {number(sizes[j])}"

    ratio = sizes[large] / sizes[small]
    text = f"While {size_of(large)}, {size_of(small)}: a factor of {number(ratio)}, which the cost squares."
    yield ratio**2, "Columns in different units", text


def nearly_alike(run: Run) -> Iterator[Reason]:
    """The reason that columns point the same way: a redundant one, a close pair or a general overlap."""
    fit = run.fit
    if fit.aliased:
        text = f"Earlier columns determine {', '.join(fit.aliased[:5])}, so an eigenvalue is exactly zero."
        yield math.inf, "A redundant column", text
        return
    centered = run.problem.A[fit.slopes]
    live = np.flatnonzero(norm(centered) > 0)
    if len(live) < 2:
        return
    unit = centered[:, live] / norm(centered[:, live])
    cosines = np.abs(np.triu(unit.T @ unit, 1))
    first, second = np.unravel_index(np.argmax(cosines), cosines.shape)
    cosine = np.minimum(cosines[first, second], 1.0)  # between centered columns, it is their correlation
    pair = (1 + cosine) / (1 - cosine)
    if pair >= WORTH_NAMING:
        likeness = f"have a correlation of size {apart(cosine, 1)}"
        if not fit.intercept:
            likeness = f"lie along lines only {number(math.degrees(math.acos(cosine)))}° apart"
        text = f"{fit.terms[live[first]]} and {fit.terms[live[second]]} {likeness}. Whitening separates them."
        yield pair, "Two columns nearly alike", text
    else:
        overlap = float(np.linalg.cond(unit)) ** 2
        text = f"Their overlap alone gives a condition number of {number(overlap)}. Whitening separates them."
        yield overlap, "Columns that overlap", text


def far_row(run: Run, rows: Sample) -> Iterator[Reason]:
    problem = run.problem
    along_steepest = problem.coordinates.columns(rows.X) @ problem.directions[:, 0]
    shares = (along_steepest / problem.singular_values[0]) ** 2
    i = int(np.argmax(shares))
    if run.fit.n >= 4 and shares[i] >= 0.75:
        text = f"Data row {rows.rows[i]:,} alone gives {percent(shares[i])} of the steepest curvature."
        yield math.inf, "One far row", text
