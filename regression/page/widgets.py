"""Tying a widget to the desk, so that the desk stays the only record of each value."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import count
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.typing import UploadedFile

from regression.charts.plot import Plot
from regression.page import show
from regression.page.desk import Control, Desk
from regression.page.loading import load
from regression.page.own import Upload

SERIAL = count()


def tie(desk: Desk, name: str, value: Any, change: Callable[[Any], None], typed: bool = False) -> str:
    """The key for a widget that shows `value` and hands the visitor's input to `change`.

    When the value changes some other way, the widget is replaced by a new one. A slow browser may still
    be sending the old widget's value, and that must not count as the visitor's choice.
    """
    old = desk.controls.get(name)
    if (
        old
        and old.key in st.session_state
        and (old.shown == value or (typed and name in desk.errors and old.value == value))
    ):
        key, shown = old.key, old.shown  # refused text stays, to be mended
    else:
        key, shown = f"{name} {next(SERIAL)}", value
        if old and old.value != value:
            desk.errors.pop(name, None)
    desk.controls[name] = Control(key, value, shown, change, typed)
    return key


def control(
    desk: Desk,
    widget: Callable[..., Any],
    label: str,
    value: Any,
    change: Callable[[Any], None],
    choices: Mapping[Any, str] | None = None,
    **options: Any,
) -> None:
    """A tied widget, with any refusal under it. `choices` gives each possible value its title."""
    if choices is not None:
        options |= {"options": list(choices), "format_func": lambda choice: choices.get(choice, str(choice))}
    if widget is st.selectbox:
        options["index"] = options["options"].index(value)
    else:
        options["default" if widget in (st.multiselect, st.pills) else "value"] = value
    widget(label, key=tie(desk, label, value, change, typed=widget is st.text_input), **options)
    show.error(desk.errors.get(label))


def setting(
    desk: Desk,
    widget: Callable[..., Any],
    label: str,
    name: str,
    choices: Mapping[Any, str] | None = None,
    **options: Any,
) -> None:
    """A control for one of the run's settings."""
    value = getattr(desk.lesson.settings, name)
    control(desk, widget, label, value, lambda value: desk.change(**{name: value}), choices, **options)


def button(desk: Desk, label: str, key: str, action: Callable[[], None], **options: Any) -> None:
    st.button(label, key=key, on_click=lambda: desk.pending.update({key: action}), **options)


def clickable(desk: Desk, plot: Plot, name: str, choose: Callable[[int], None], note: str) -> None:
    """A chart that hands the number of a clicked cell to `choose`."""
    key = f"{name} {st.session_state.setdefault(f'{name} clicks', 0)}"

    def queue() -> None:
        st.session_state[f"{name} clicks"] += 1  # a fresh chart, so that the same cell can be clicked again
        if picked := st.session_state[key]["selection"].get("pick"):
            desk.pending[name] = lambda: choose(int(picked[0]["cell"]))

    show.chart(plot, note=note, key=key, on_select=queue)
    show.error(desk.errors.get(name))


def uploader(desk: Desk, name: str, label: str, **options: Any) -> None:
    """The desk takes the file over, and Streamlit's own copy is dropped at once."""

    def take(file: UploadedFile) -> None:
        # Overrides chosen for a file too large to keep apply when it is uploaded again.
        last = desk.upload
        overrides = last.options if last and not last.content and last.name == file.name else {}
        desk.pending["upload"] = partial(load, desk, Upload(file.name, file.getvalue(), overrides))
        if context := get_script_run_ctx():
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
        file.close()

    st.file_uploader(label, key=tie(desk, name, None, take), **options)
