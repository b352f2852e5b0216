"""What was guessed or chosen about a table stays until the visitor changes it."""

import io
import random

import pandas as pd
import pytest
from playwright.sync_api import expect

from regression.errors import InputError
from regression.page import typed
from regression.tables.editing import follow_skipped, without_tabs
from tests.browser import box, choose, give, settle
from tests.page import enter, everything, run, upload, widget
from tests.page import open_page as open_app
from tests.test_tabs import reopen

MARKS = (
    "student,hours,sleep,score\nAnn,1,6,52\nBob,2,7,55\nCy,3,5,61\nDi,4,8,64\nEd,5,6,70\nFay,6,7,72\n"
    "Gus,14,3,20\nAverage,5,6,56.29\n"
)
COMMAS = "x;y\n0;1\n1,5;4\n-999,0;5\n2,5;6\n3,5;8\n"  # y = 1 + 2x
MONTHS = "Month,x,y\n5,1,2\n5,2,5\n6,4,7\n6,3,9\n7,8,11\n7,5,12\n"
SKIP = "Lines to leave out"


def desk(app):
    return app.session_state.visit.desk


def with_table(content, name="table.csv"):
    return upload(open_app("tab=data"), content, name)


def retype(app, old, new):
    text = widget(app, "Edit the table").value
    assert old in text
    return enter(app, "Edit the table", text.replace(old, new))


def append(app, line):
    return enter(app, "Edit the table", widget(app, "Edit the table").value + line + "\n")


def click(app, words):
    return run(next(button for button in app.button if words in button.label).click())


def workbook(**sheets):
    with pd.ExcelWriter(book := io.BytesIO()) as writer:
        for name, columns in sheets.items():
            pd.DataFrame(columns).to_excel(writer, sheet_name=name, index=False)
    return book.getvalue()


def test_an_average_stays_out_when_it_is_no_longer_the_average():
    app = enter(with_table(MARKS), "Formula", "score ~ hours + sleep")
    app = retype(app, "Gus,14,3,20\n", "")
    assert desk(app).fit.n == 6 and widget(app, SKIP).value == "8" and desk(app).own.upload.is_edited
    assert list(desk(app).fit.conf_int().mean(axis=1)) == pytest.approx([51.7, 4.327778, -0.694444], 1e-6)
    assert desk(enter(app, "Missing values", "-1")).fit.n == 6


def test_a_total_that_was_put_back_stays():
    app = enter(with_table("name,x,y\na,1,2\nb,2,5\nc,4,7\nTotal,7,14\n"), SKIP, "")
    assert list(desk(retype(app, "a,1,2\n", "a,1,2\nd,0,0\n")).table.name) == ["a", "d", "b", "c", "Total"]


def test_the_header_and_the_decimal_mark_outlast_their_evidence():
    app = retype(with_table("x;y\n1,5;4\n2;6\n3;9\n"), "1,5", "1,500")
    assert desk(app).table.x[0] == 1.5
    assert list(desk(retype(app, "x;y", "2020;2021")).table) == ["2020", "2021"]


def test_a_mark_in_doubt_is_not_settled_by_another_option():
    app = enter(with_table("x;z;y\n1,234;1;4\n2,345;3;6\n3,456;2;9\n4,567;7;9\n"), "Missing values", "-1")
    assert desk(click(app, "Decimal comma")).table.x[0] == 1.234


def test_a_row_can_be_typed_under_a_paste_from_a_spreadsheet():
    app = enter(open_app("tab=data"), "Or paste a table", "floor area\tprice\n1\t3\n2\t5\n4\t8\n")
    assert not desk(app).own.upload.is_edited
    assert desk(append(app, "5,12")).table.to_dict("list") == {
        "floor area": [1, 2, 4, 5],
        "price": [3, 5, 8, 12],
    }
    assert without_tabs('a; "b"\t"c\td"\n1,5\t\n') == ('"a; ""b""";"c\td"\n1,5;\n', ";")


def test_a_row_that_does_not_fit_is_refused_with_its_line():
    app = append(with_table(MARKS), "Hal,Paris, TX,6,30")
    assert "edit was not used" in app.error[0].value and " 10 of the file" in app.error[0].value


def test_each_sheet_keeps_its_edits_and_formula():
    book = workbook(a={"x": [1, 2, 4], "y": [2, 3, 9]}, b={"size": [1, 2, 4], "price": [2, 5, 7]})
    app = append(enter(with_table(book, "book.xlsx"), "Formula", "x ~ y"), "5,11")
    app = append(append(enter(app, "Sheet", "b"), "6,9"), "7,9")
    for sheet, formula, rows in [("a", "x ~ y", 4), ("b", "price ~ size", 5), ("a", "x ~ y", 4)]:
        app = enter(app, "Sheet", sheet)
        assert (desk(app).lesson.formula, desk(app).fit.n) == (formula, rows)


def test_a_second_sheet_is_tuned_for_itself():
    book = workbook(a={"x": [1, 2, 4], "y": [2, 3, 9]}, b={"size": [355, 482, 655], "price": [2, 3, 9]})
    app = run(enter(enter(with_table(book, "book.xlsx"), "Typed rate", "0.001"), "Sheet", "b"))
    # Three standardized rows have eigenvalues 1 and 2/3, so the best rate is 2 / (1 + 2/3).
    assert desk(app).lesson.automatic and desk(app).run.learning_rate == 1.2
    assert [title for title in widget(app, "Learning rate").options if "1.2" in title] == ["1.2 (best)"]


def test_the_visitors_formula_stays_through_options():
    app = enter(with_table(MARKS), "Formula", "score ~ 1")
    assert desk(enter(app, "Missing values", "14")).lesson.formula == "score ~ 1"
    app = enter(with_table("x;y\n1,5;4\n2,5;6\n3;9\n"), "Formula", "log(y) ~ x")
    app = enter(app, "Decimal mark", ".")
    assert app.error and desk(app).lesson.formula == "log(y) ~ x" and desk(app).table.x[0] == 1.5


@pytest.mark.parametrize("mend", [lambda app: click(app, "missing"), lambda app: retype(app, "***", "3")])
def test_a_table_with_only_doubtful_columns_gets_a_model_once_it_is_settled(mend):
    app = with_table("x,y\n1,2\n***,5\n4,***\n5,9\n7,12\n8,17\n")
    assert desk(mend(app)).lesson.formula == "y ~ x"


def test_a_column_kept_as_text_is_a_category():
    app = enter(enter(with_table(MONTHS), "Formula", "y ~ x * Month"), "Keep as text", ["Month"])
    assert desk(app).lesson.formula == "y ~ x + factor(Month) + x:factor(Month)"
    app.session_state.picking = True
    assert "Month" in widget(enter(app, "Formula", "y ~ x"), "Predictors").options
    assert len(desk(enter(app, "Predictors", ["x", "factor(Month)"])).fit.names) == 4


def test_lines_can_be_left_out_of_a_file_that_was_refused():
    app = with_table("x,y\n1,2\n2,5,0\n3,7\n4,8,0\n5,9\n6,14\n")
    assert " 5 of the file" in enter(app, SKIP, "3").sidebar.error[0].value
    assert list(desk(enter(app, SKIP, "3, 5")).table.x) == [1, 3, 5, 6] and not app.error


def test_a_paste_over_a_megabyte_gets_a_message():
    app = enter(open_app("tab=data"), "Or paste a table", "x,y\n" + "1,2\n" * 300_000)
    assert "over 1 MB" in app.error[0].value and not widget(app, "Or paste a table").max_chars


def test_typed_numbers_follow_decimal_commas():
    app = enter(with_table(COMMAS), "Missing values", "-999,0")
    assert list(desk(app).table.x.dropna()) == [0, 1.5, 2.5, 3.5]
    app = enter(enter(app, "Start", "1,5 2,25"), "Typed rate", "0,125")
    assert (desk(app).run.settings.start, desk(app).run.learning_rate) == ((1.5, 2.25), 0.125)
    assert (widget(app, "Start").value, widget(app, "Typed rate").value) == ("1,5; 2,25", "0,125")
    assert desk(enter(app, "Start", "1,5; 2,5")).run.settings.start == (1.5, 2.5)
    desk(app).change_view(tab="summary")
    widget(reopen(run(app)), "x").set_value("1,5")
    assert float(reopen(app).table[-1].value["Value"][0]) == pytest.approx(4)
    widget(app, "x").set_value("one")
    assert "Type a number, such as 1,5" in everything(reopen(app))


@pytest.mark.parametrize(
    ("text", "mark", "value"),
    [("1,5", ".", 1.5), ("1,500", ".", 1500), ("1,500", ",", 1.5), ("0.125", ",", 0.125),
     ("1.234,5", ",", 1234.5), ("−2,5e-3", ",", -0.0025)],
)  # fmt: skip
def test_a_number_is_read(text, mark, value):
    assert typed.read_number(text, mark) == value


@pytest.mark.parametrize(
    ("text", "mark", "whole"),
    [("1.500", ",", False), ("1,2,3", ".", False), ("1 5", ".", False), ("inf", ".", False),
     ("", ".", False), ("1,5", ".", True), ("1,000", ",", True), ("1.000", ".", True)],
)  # fmt: skip
def test_a_doubtful_number_is_refused(text, mark, whole):
    with pytest.raises(InputError):
        typed.read_number(text, mark, whole)


def test_lists_of_lines():
    assert typed.read_line_numbers("450, 408 – 410") == [408, 409, 410, 450]
    assert typed.format_line_numbers([450, 408, 409, 410]) == "408-410, 450"
    for text in ("0", "5-3", "1.5", "-2", "two", "1-999999999"):
        with pytest.raises(InputError):
            typed.read_line_numbers(text)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Gus,14,3,20\nAverage,5,6,56.29", "Average,3.5,6.5,62.33", [8]),
        ("Average,5,6,56.29", "Hal,7,7,80\nIda,8,7,81\nAverage,6,6,60", [11]),
        ("Average,5,6,56.29", "Hal,7,7,80", []),
        ("Ann,1", '"Ann\nLee",1', [9]),
        ("Bob", "# Bob", [3, 9]),
        ("\n", "\r\n", [9]),
    ],
)
def test_a_line_is_followed_through_an_edit(old, new, expected):
    assert follow_skipped([9], MARKS, MARKS.replace(old, new), ",") == expected


@pytest.mark.parametrize("seed", range(20))
def test_lines_are_followed_through_random_insertions_deletions_and_moves(seed):
    rng = random.Random(seed)
    lines = [f"{rng.random()},{rng.random()}" for _ in range(40)]
    skip = rng.sample(range(1, 41), 5)
    unwanted, edited = {lines[line - 1] for line in skip}, rng.sample(lines, 3) + lines
    edited = [line for line in dict.fromkeys(edited) if rng.random() < 0.8]
    edited.insert(rng.randrange(len(edited)), "7,7")
    expected = [number for number, line in enumerate(edited, 1) if line in unwanted]
    assert follow_skipped(skip, "\n".join(lines), "\n".join(edited), ",") == expected


def test_edits_sheets_and_skipped_lines_survive_a_reload(open_page, tmp_path):
    page = open_page("tab=data")
    give(
        page,
        tmp_path,
        workbook(a={"x": [1, 2, 4, 9], "y": [2, 3, 9, 0]}, b={"b": [5, 7, 8], "y": [2, 3, 9]}),
        "book.xlsx",
    )
    fill(page, SKIP, "5")
    fill(page, "Edit the table", "x,y\n0,1\n1,2\n2,3\n4,9\n9,0\n")
    choose(page, "Sheet", "Sheet: b")
    page.reload()
    expect(box(page, "Formula")).to_have_value("y ~ b")
    expect(box(page, "Edit the table")).to_have_value("b,y\n5,2\n7,3\n8,9\n")
    settle(page)
    choose(page, "Sheet", "Sheet: a")
    expect(box(page, SKIP)).to_have_value("6")
    expect(page.get_by_text("4 rows, 2 columns")).to_be_visible()


def fill(page, label, text):
    box(page, label).fill(text)
    box(page, label).blur()
    settle(page)


def test_a_table_of_doubtful_columns_shows_no_result_until_one_is_settled():
    app = upload(open_app(), "x,y\n1,3\n***,4\n2,5\n4,9\n3,***\n5,12\n")
    assert not app.metric and "Settle one below" in app.info[0].value
    app = next(button for button in app.button if "missing" in button.label).click().run()
    assert widget(app, "Formula").value == "y ~ x" and app.success[0].value.startswith("Converged")
