"""Tying a widget to a value kept elsewhere, so that there is only one record of each value."""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from regression.errors import InputError
from regression.page import show


@dataclass
class Control:
    """A widget as it was last drawn."""

    key: str
    value: Any  # the true one
    shown: Any  # the widget's, which differs if the visitor's input was refused
    change: Callable[[Any], None]
    typed: bool
    titles: Mapping[Any, str]  # of its choices, if it has any

    def sent(self) -> list[str | None]:
        """The titles of what is chosen."""
        chosen = self.shown if isinstance(self.shown, list) else [self.shown]
        return [self.titles.get(choice) for choice in chosen] if self.titles else []


@dataclass
class Panel:
    """One visitor's widgets, by name: how each was drawn, the changes they ask for, and any refusals."""

    controls: dict[str, Control] = field(default_factory=dict)
    pending: dict[str, Callable[[], None]] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)


def panel() -> Panel:
    return st.session_state.setdefault("panel", Panel())


def queue(name: str, action: Callable[[], None]) -> None:
    panel().pending[name] = action


def refusal(name: str) -> str | None:
    return panel().errors.get(name)


def refused_text(name: str) -> str | None:
    return panel().controls[name].shown if refusal(name) else None


def renew(name: str) -> None:
    """Have a widget replaced, so that nothing the browser still holds for it counts as a choice."""
    panel().controls.pop(name, None)


def forget_controls() -> None:
    """Drop whatever was typed, picked or refused."""
    panel().controls.clear()
    panel().errors.clear()


def changes_asked() -> set[str]:
    """Queue a change for each widget that the visitor has altered. Returns the names of all that wait."""
    state = panel()
    for name, each in state.controls.items():
        if (entered := st.session_state.get(each.key, each.shown)) != each.shown:
            state.pending[name], each.shown = partial(each.change, entered), entered
    return set(state.pending)


def make_changes() -> None:
    """Make the changes that wait. Callbacks would not serve, since a second rerun can cut one off."""
    state = panel()
    while state.pending:
        name, action = next(iter(state.pending.items()))
        try:
            action()
            if name != "tab":  # a refusal lasts until the next change or, in a text box, until it is mended
                boxes = [other for other, each in state.controls.items() if each.typed and other != name]
                state.errors = {box: state.errors[box] for box in boxes if box in state.errors}
        except InputError as error:
            state.errors[name] = str(error)
        except Exception:  # our own fault: show it once, and let the visitor go on
            state.pending.pop(name, None)
            raise
        state.pending.pop(name, None)  # only now, so that a change cut short by a rerun is made next time


def tie(
    name: str,
    value: Any,
    change: Callable[[Any], None],
    typed: bool = False,
    titles: Mapping[Any, str] | None = None,
) -> Control:
    """The key and content for a widget that shows `value` and hands the visitor's input to `change`.

    When the value changes some other way, the widget is replaced by a new one. A slow browser may still
    be sending the old widget's value, and that must not count as the visitor's choice. A browser sends a
    choice by its title, so a new title needs a new widget too.
    """
    state = panel()
    old = state.controls.get(name)
    new = Control(f"{name} {secrets.token_hex(4)}", value, value, change, typed, titles or {})
    if old and old.value != value:
        state.errors.pop(name, None)
    if old and typed and name in state.errors:
        new.shown = old.shown  # refused text stays, to be mended
    if old and old.key in st.session_state and (old.shown, old.sent()) == (new.shown, new.sent()):
        new.key = old.key
    state.controls[name] = new
    return new


def control(
    widget: Callable[..., Any],
    label: str,
    value: Any,
    change: Callable[[Any], None],
    choices: Mapping[Any, str] | None = None,
    name: str = "",
    quiet: bool = False,
    **options: Any,
) -> None:
    """A tied widget, with any refusal under it unless `quiet`. `choices` gives each value its title."""
    name = name or label
    tied = tie(name, value, change, widget in (st.text_input, st.text_area), choices)
    if choices is not None:
        options |= {"options": list(choices), "format_func": lambda choice: choices.get(choice, str(choice))}
    if widget is st.selectbox:
        options["index"] = None if value is None else options["options"].index(value)
    elif widget is st.multiselect:
        options["default"] = value
    else:
        options["value"] = tied.shown
    widget(label, key=tied.key, **options)
    if not quiet:
        show.error(refusal(name))


def button(label: str, key: str, action: Callable[[], None], **options: Any) -> None:
    st.button(label, key=key, on_click=queue, args=(key, action), **options)
