"""Driving the page through AppTest, the way a visitor would."""

import re
from pathlib import Path
from urllib.parse import parse_qsl

from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest

APP = str(Path(__file__).parent.parent / "app.py")
# Each AppTest would search every installed package for components, which the page does not use.
BidiComponentManager.discover_and_register_components = lambda *arguments, **options: None


def open_page(query=""):
    app = AppTest.from_file(APP, default_timeout=120)
    app.query_params.update(parse_qsl(query, keep_blank_values=True))
    app.session_state.more = app.session_state.picking = True  # the sidebar's folded controls
    return run(app)


def run(target):
    app = target.run()
    assert not app.exception, "\n".join([*app.exception[0].stack_trace, app.exception[0].message])
    return app


def reopen(app):
    """AppTest forgets which expanders are open, so each run opens them again."""
    for section in app.main.expander:
        app.session_state[section.label] = True
    return run(app)


def widget(app, label):
    kinds = ["select_slider", "selectbox", "multiselect", "toggle", "checkbox"]
    kinds += ["text_input", "text_area", "number_input"]
    return next(each for kind in kinds for each in getattr(app, kind) if each.label == label)


def enter(app, label, value):
    return run(widget(app, label).set_value(value))


def upload(app, content, name="table.csv"):
    content = content.encode() if isinstance(content, str) else content
    return run((app.sidebar.file_uploader or app.file_uploader)[0].set_value((name, content, "text/csv")))


def readouts(app):
    return {metric.label: metric.value for metric in app.metric}


def verdict(app):
    alerts = [*app.main.success, *app.main.warning, *app.main.error]
    return next(alert.value for alert in alerts if "material" in alert.icon)


def remedy(app):
    return next((button for button in app.button if button.key == "remedy"), None)


def marked_up(app):
    """Every string on the page that Streamlit reads as Markdown."""
    kinds = ("markdown", "caption", "success", "warning", "error", "info", "latex", "metric")
    strings = [each.value for kind in kinds for each in getattr(app, kind)]
    labeled = ("button", "number_input", "selectbox", "date_input")
    strings += [each.label for kind in labeled for each in getattr(app, kind)]
    for table in app.table:
        strings += map(str, [*table.value.columns, *table.value.to_numpy().ravel()])
    return strings


def everything(app):
    grids = [each.value.to_csv() for each in app.dataframe]
    return "\n".join([*marked_up(app), *(code.value for code in app.code), *grids])


def ugly_numbers(app):
    return re.findall(r"(?i).{0,40}\b(?:nan|inf)\b.{0,40}", "\n".join(marked_up(app)))
