"""Putting charts, tables, errors and progress on the page."""

import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa
import streamlit as st

from regression.charts.plot import Plot
from regression.page.text import literal
from regression.runs.loop_path import Progress
from regression.words import number

FOLDER = Path(__file__).parent


@cache
def asset(name: str) -> str:
    return (FOLDER / name).read_text(encoding="utf-8")


def style() -> None:
    st.html(f"<style>{asset('page.css')}{asset('stage.css')}</style>")


def component(name: str, data: object, needs: tuple[str, ...] = (), **options: Any) -> None:
    """Run the script of this name in the browser, and again whenever its data changes."""
    script = "\n".join(asset(f"live/{part}.js") for part in (*needs, name))
    st.components.v2.component(name, js=script, isolate_styles=False)(key=name, data=data, **options)


def chart(plot: Plot, height: int = 300, note: str = "", title: str = "") -> None:
    """The legend is set as text, so that it wraps on a phone."""
    entries = [
        f':color[●]{{foreground="{color}"}} {name}'.replace(" ", "\N{NO-BREAK SPACE}")
        for name, color in plot.key.items()
    ]
    lines = [f"**{title}**"] if title else []
    if entries:
        lines.append(f":small[{' &ensp; '.join(entries)}]")
    if lines:
        st.markdown("  \n".join(lines))
    st.vega_lite_chart(plot.chart(), height=height, width="stretch", alt=plot.alt)
    if note:
        st.caption(note)


def table(columns: Mapping[str, Iterable[Any]], alt: str, digits: int = 6, scroll: bool = False) -> None:
    """Short tables are set as text. Long ones, which would be slow that way, scroll."""
    cells = {
        name: [value if isinstance(value, str) else number(value, digits) for value in values]
        for name, values in columns.items()
    }
    height = len(next(iter(cells.values())))
    if scroll or height * len(cells) > 120:
        st.dataframe(pa.table(cells), hide_index=True, alt=alt, height=min(35 * height + 38, 330))
    else:
        marked = {literal(name): [literal(cell) for cell in column] for name, column in cells.items()}
        st.table(pa.table(marked), hide_index=True, border="horizontal", alt=alt)


def error(message: str | None) -> None:
    """An InputError's message. Any lines after the first point at a place in a formula."""
    if message:
        first, *place = message.rsplit("\n", 2) if message.endswith("^") else [message]
        st.error(literal(first))
        if place:
            cut = max(0, len(place[-1]) - 22)  # keep the pointer in sight in a narrow sidebar
            st.code("\n".join(line[cut:] for line in place), language=None)


@contextmanager
def progress(text: str) -> Iterator[Progress]:
    """A progress bar that appears only if the work turns out to be slow."""
    bar, due = None, time.monotonic() + 0.4

    def report(share: float) -> None:
        nonlocal bar, due
        if time.monotonic() > due:
            bar = (bar or st).progress(min(share, 1.0), text)
            due = time.monotonic() + 0.15

    yield report
    if bar:
        bar.empty()
