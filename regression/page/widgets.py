"""Tying a widget to the desk, so that the desk stays the only record of each value."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from regression.charts.plot import Plot
from regression.page import show
from regression.page.desk import Desk
from regression.page.loading import load
from regression.page.own import Upload


def bound(
    desk: Desk, key: str, value: Any, change: Callable[[Any], None], options: Any = None
) -> dict[str, Any]:
    """Arguments for a widget that shows `value` and hands the visitor's input to `change`.

    Refused input stays in the widget, to be mended. Pass `options` if the widget's can change.
    """
    state = st.session_state
    if (
        key not in state
        or (state[key] != value and key not in desk.errors)
        or desk.options.get(key) != options
    ):
        state[key] = value
        desk.options[key] = options

    def queue() -> None:
        entered = state[key]
        desk.pending[key] = lambda: change(entered)

    return {"key": key, "on_change": queue}


def setting(desk: Desk, name: str) -> dict[str, Any]:
    """`bound`, for a widget whose value is one of the run's settings."""
    return bound(desk, name, getattr(desk.lesson.settings, name), lambda value: desk.change(**{name: value}))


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
    key = f"{name} {st.session_state.setdefault(f'{name} count', 0)}"

    def queue() -> None:
        if (file := st.session_state[key]) is None:
            return
        # Overrides chosen for a file too large to keep apply when it is uploaded again.
        waiting = (
            desk.upload if desk.upload and not desk.upload.content and desk.upload.name == file.name else None
        )
        upload = Upload(file.name, file.getvalue(), waiting.options if waiting else {})
        desk.pending["upload"] = lambda: load(desk, upload)
        st.session_state[f"{name} count"] += 1
        if context := get_script_run_ctx():
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
        file.close()

    st.file_uploader(label, key=key, on_change=queue, **options)
