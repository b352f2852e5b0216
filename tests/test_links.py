import ast
import base64
import json
import zlib
from dataclasses import fields, replace
from pathlib import Path
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import pytest

from regression import InputError, lm
from regression.page.desk import Desk
from regression.runs.methods import METHODS
from regression.runs.settings import Settings
from regression.share.lessons import Lesson, View, first_lesson
from regression.share.links import from_query, to_query
from regression.share.parameters import PARAMETERS
from regression.share.scenes import SCENES, lesson_of
from regression.tables.examples import GeneratedLine
from tests.page import open_page

ROOT = Path(__file__).parent.parent
CHANGES_IN_PLACE = {"append", "extend", "insert", "remove", "pop", "popitem", "clear", "update", "setdefault"}
EVERYTHING = Settings(
    1e-7, 77, "whiten", 0, "sse", (0.1, -2e30), 0.02, 0.3, 4e-5, 6.0, "minibatch", 0.25, 3, 9
)


def parsed(query):
    return from_query(dict(parse_qsl(query)))


@pytest.mark.parametrize(
    "lesson",
    [
        *map(lesson_of, SCENES),
        Lesson("iris", "`a&b` ~ c + d", EVERYTHING, view=View("rate", log=True, step=5)),
        Lesson(
            "iris",
            "a ~ b",
            EVERYTHING,
            pins=(Settings(0.1), EVERYTHING),
            view=View(ask="Why? & how", hidden=True),
        ),
        Lesson("iris", "a ~ b", view=View(hidden=True, hidden_run=True)),
    ],
)
def test_a_link_pins_everything(lesson):
    query = to_query(lesson)
    assert parsed(query) == (lesson, None, [])
    assert len(parse_qsl(query)) >= len(fields(Settings)) + 6


FULL_VIEW = View(tab="rate", log=True, step=5, ask="Why?", hidden=True, hidden_run=True)
FULL_SETTINGS = replace(EVERYTHING, ridge=2.0, shuffle=False, decay=0.5)
FULL = Lesson(
    data="generated",
    formula="y ~ x - 1",
    settings=FULL_SETTINGS,
    line=GeneratedLine(1, 2, 3, 4, 5, 6),
    holdout=0.25,
    pins=(Settings(0.1),),
    scene="Cliff",
    view=FULL_VIEW,
)


@pytest.mark.parametrize(
    ("full", "default"),
    [(FULL, Lesson("", "")), (FULL_VIEW, View()), (FULL_SETTINGS, Settings()), (FULL.line, GeneratedLine())],
)
def test_the_full_lesson_sets_every_field(full, default):
    """A new field fails here until FULL has a value for it. The next two tests then look after it."""
    names = [field.name for field in fields(full) if field.compare]
    assert [name for name in names if getattr(full, name) == getattr(default, name)] == []


def test_no_field_is_lost_in_a_link_in_either_order():
    pairs = parse_qsl(to_query(FULL))
    assert [name for name, _ in pairs] == list(PARAMETERS)
    assert from_query(dict(pairs)) == from_query(dict(reversed(pairs))) == (FULL, None, [])


def test_no_field_is_lost_on_another_example():
    lesson = first_lesson("line").with_method_of(FULL)
    assert lesson.view == FULL_VIEW
    about_the_table = {"scaling": "none", "ddof": 1, "cost": "mse", "start": (0.25, 0.5), "ridge": 0}
    about_its_numbers = {"learning_rate": None, "tolerance": 1e-4, "distance": None}
    assert lesson.settings == replace(
        FULL_SETTINGS.without_stop_rules(), **about_the_table, **about_its_numbers
    )
    revealed = FULL.with_view(hidden=False)
    assert first_lesson("line").after(revealed).view == replace(revealed.view, ask="")


def test_every_parameter_is_in_the_manual():
    manual = (ROOT / "docs" / "links.md").read_text()
    assert [name for name in PARAMETERS if f"`{name}`" not in manual] == []


def desk_fields_written(source):
    """The fields of a Desk that the source assigns to, deletes or changes in place, on anything but self."""
    names, written = set(vars(Desk())), []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Attribute) and node.attr in CHANGES_IN_PLACE:
            target = node.value
        elif isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
            target = node
        else:
            continue
        while isinstance(target, ast.Subscript):
            target = target.value
        if isinstance(target, ast.Attribute) and target.attr in names and ast.unparse(target.value) != "self":
            written.append(target.attr)
    return written


def test_only_the_desk_writes_its_fields():
    writes = "desk.note = ''; a, visit.desk.kept = b; d.typed['a'] = 1; desk.warnings.append(desk.request)"
    assert sorted(desk_fields_written(writes)) == ["kept", "note", "typed", "warnings"]
    for path in [ROOT / "app.py", *(ROOT / "regression" / "page").rglob("*.py")]:
        assert desk_fields_written(path.read_text()) == [], path.name


def test_a_version_1_link_keeps_its_meaning():
    table = base64.urlsafe_b64encode(
        zlib.compress(b'[["x","whole",[1,2,null]],["y","number",[0.5,1.5,2]]]')
    ).decode()
    query = (
        "v=1&data=own&formula=y+~+x&lr=1e-07&iterations=77&scaling=whiten&ddof=0&cost=sse&start=0.1,-2e%2B30"
        "&tolerance=0.02&distance=0.3&stop_cost_change=4e-05&stop_gradient_norm=6.0&method=minibatch"
        f"&momentum=0.25&batch_size=3&seed=9&tab=rate&log=1&step=5&table={table.rstrip('=')}"
    )
    lesson, table, notes = parsed(query)
    assert (lesson, notes) == (Lesson("own", "y ~ x", EVERYTHING, view=View("rate", log=True, step=5)), [])
    assert list(lm("y ~ x", table).coefficients) == [-0.5, 1]
    line = parsed("v=1&data=generated&slope=1&intercept=2&noise=3&size=2&offset=5&span=6")[0].line
    assert line == GeneratedLine(1, 2, 3, 2, 5, 6)
    assert list(line.table().y) == pytest.approx(
        [7 + 3 * 1.764052346, 13 + 3 * 0.400157208]
    )  # RandomState(0)


def test_a_table_comes_back_with_every_digit_and_type():
    table = pd.DataFrame(
        {
            "=é `x`": [0.1 + 0.2, np.nan, np.inf],
            "n": [1, 2, 2**60 + 1],
            "text": pd.array(["007", None, "NA"], "string"),
            "flag": [True, False, True],
            "day": np.array(["2020-01-02 03:04:05", "NaT", "1500-01-01"], "datetime64[us]"),
        }
    )
    restored = parsed(to_query(Lesson("own", "n ~ 1"), table))[1]
    pd.testing.assert_frame_equal(restored, table, check_dtype=False, check_exact=True)
    assert [column.dtype.kind for _, column in restored.items()] == list("fiObM")


def test_size_limits():
    with pytest.raises(InputError, match="8,000"):
        to_query(Lesson("own", "y ~ 1"), pd.DataFrame({"y": np.random.default_rng(0).normal(size=2000)}))
    with pytest.raises(InputError, match="8,000"):
        to_query(replace(lesson_of("Crawl"), formula="x" * 9000))


@pytest.mark.parametrize(
    "content",
    [
        b'[["x","number",[' + b"0," * 2_000_000 + b"0]]]",
        b"[" * 50_000,
        b"7",
        b'[["x","object",[1]]]',
        b'[["x","number",[[1]]]]',
        b'[["x","number",[1]],["y","number",[]]]',
    ],
    ids=range(6),
)
def test_a_damaged_or_inflating_table_gets_a_note(content):
    _, table, notes = from_query(
        {"data": "own", "table": base64.urlsafe_b64encode(zlib.compress(content, 9)).decode()}
    )
    assert table is None and "link's table was ignored" in notes[0]


RELEASED = [
    json.loads(line) for line in (Path(__file__).parent / "version_1_links.jsonl").read_text().splitlines()
]


@pytest.mark.parametrize("made", RELEASED, ids=range(len(RELEASED)))
def test_a_link_made_by_release_1_0_opens_on_the_run_that_it_showed(made):
    app = open_page(made["query"])
    desk, tab = app.session_state.visit.desk, dict(parse_qsl(made["query"]))["tab"]
    assert list(desk.run.coefficients) == pytest.approx(made["coefficients"], rel=1e-10)
    assert desk.warnings == [] and desk.view.tab == ("coefficients" if tab in ("replay", "race") else tab)
    assert [run.settings.method for run in desk.pinned.values()] == (list(METHODS) if tab == "race" else [])
