"""The three sliders, with a box beside the two that take any number."""

import math
from functools import lru_cache

import streamlit as st

from regression.page import show
from regression.page.desk import Desk
from regression.page.sidebar import setting, typed
from regression.page.widgets import refusal, renew
from regression.runs.allowance import most_iterations
from regression.runs.settings import SCALINGS
from regression.teaching.compare import critical_rate
from regression.words import number, plural, round_down

ROUND = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)  # each decade's stops on a logarithmic slider
NEAR_THE_CLIFF = (0.95, 1.01, 1.05)
BOX = {"width": 76, "quiet": True, "label_visibility": "collapsed"}  # the slider beside it has the label
ABOUT_SCALING = """Changes the units of the columns that you predict from, which reshapes the cost's valley.
- **None** leaves them as they are.
- **Min-max** squeezes each into the range 0 to 1.
- **Center** subtracts each one's mean.
- **Standardize** centers each, then divides it by its spread.
- **Whiten** also removes what they have in common.

With no intercept, nothing is subtracted."""


@lru_cache(maxsize=200)
def round_numbers(low: float, high: float, each_decade: tuple[float, ...] = ROUND) -> dict[float, str]:
    decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    values = (float(f"{stop}e{decade}") for decade in decades for stop in each_decade)
    return {value: number(value) for value in values if low <= value <= high}


def shown_limit(desk: Desk) -> float | None:
    is_shown = "limit" in desk.parts and not desk.view.hidden
    return desk.run.conditioning.max_learning_rate if is_shown else None


def rate_stops(desk: Desk) -> dict[float, str]:
    """The slider's stops and their titles: three decades below the limit, and the cliff beyond it."""
    rate, spectrum = desk.run.learning_rate, desk.run.conditioning
    limit, best = spectrum.max_learning_rate, spectrum.best_learning_rate
    if desk.view.hidden:  # a range that says nothing about the data
        stops = dict(round_numbers(1e-9, 10, (1, 1.5, 2, 3, 5, 7)))
    elif limit and best:
        best = float(f"{best:.12g}")  # or 1.1999999999999997 would be a stop beside 1.2
        stops = dict(round_numbers(limit / 1e3, limit * 4))
        stops |= {(value := round_down(share * limit, 3)): number(value) for share in NEAR_THE_CLIFF}
        if shown_limit(desk):
            stops |= {best: f"{number(best, 4)} (best)", limit: f"{number(limit, 4)} (limit)"}
    else:
        middle = critical_rate(desk.fit, desk.lesson.settings)
        stops = dict(round_numbers(middle / 1e3, middle * 40))
    if rate not in stops:
        stops[rate] = number(rate, 6) if number(rate, 6) not in stops.values() else repr(rate)
    return dict(sorted(stops.items()))


def iteration_stops(desk: Desk) -> dict[int, str]:
    settings = desk.lesson.settings
    most = most_iterations(desk.fit, settings)
    stops = {*round_numbers(1, min(most, 10_000)), *round_numbers(1, most, (1, 2, 5))}
    stops |= {most, settings.iterations}
    return {steps: f"{steps:,}" for steps in sorted(set(map(int, stops)))}


def about_rate(desk: Desk) -> str:
    about = (
        "The size of each step downhill: a step is the steepness of the cost "
        f"times this number, now {number(desk.run.learning_rate, 6)}. "
    )
    if limit := shown_limit(desk):
        return f"{about}Too small a rate crawls. On this data, one above {number(limit, 4)} blows up."
    return f"{about}Too small a rate crawls, and too large a one overshoots."


def about_iterations(desk: Desk) -> str:
    settings, rows = desk.lesson.settings, desk.fit.n
    seen = min(settings.rows_per_batch(rows), rows) if settings.algorithm.in_batches else rows
    return (
        f"How many steps descent may take, now {settings.iterations:,}. "
        f"Each looks at the misses on {plural(seen, 'row')} of the data, and adjusts the fit."
    )


def scaling(desk: Desk) -> None:
    """Streamlit names only a slider's two ends, so the names are set under it."""
    with st.container(key="scaling", gap=None):
        setting(desk, st.select_slider, "Scaling", "scaling", SCALINGS, quiet=True, help=ABOUT_SCALING)
        names = "".join(f"<span>{title}</span>" for title in SCALINGS.values())
        st.html(f'<div class="stops" aria-hidden="true">{names}</div>')


def rate_and_iterations(desk: Desk) -> None:
    """Draw those of the two sliders that are on show, each with its box."""
    if desk.lesson.automatic:  # a rate that was tuned for a new fit gets a new slider, once
        desk.remember("slider", None, lambda: renew("Learning rate"))
    if "rate" in desk.parts:
        rates, about = rate_stops(desk), about_rate(desk)
        setting(desk, st.select_slider, "Learning rate", "learning_rate", rates, quiet=True, help=about)
        typed(desk, "Typed rate", "learning_rate", **BOX)
        mark_limit(list(rates), shown_limit(desk))
    if "iterations" in desk.parts:
        stops, about = iteration_stops(desk), about_iterations(desk)
        setting(desk, st.select_slider, "Iterations", "iterations", stops, quiet=True, help=about)
        typed(desk, "Typed iterations", "iterations", **BOX)


def mark_limit(rates: list[float], limit: float | None) -> None:
    """Tell page.css where the limit is on the rate's track."""
    style = f"--limit: {rates.index(limit) / (len(rates) - 1):.2%}; --marked: block;" if limit else ""
    st.html(f"<style>.st-key-sliders {{ {style} }}</style>")


def refusals() -> None:
    for label in ("Learning rate", "Typed rate", "Iterations", "Typed iterations", "Scaling"):
        show.error(refusal(label))
