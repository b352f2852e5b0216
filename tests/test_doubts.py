"""A doubtful column refuses no file, and enters no model until it is settled."""

import io
import json

import numpy as np
import pandas as pd
import pytest

import regression as rg
from regression.formula.values import is_doubtful
from regression.tables import read


def file(cells):
    return "\n".join(["x;y", *(f"{cell};{i * i}" for i, cell in enumerate(cells))]).encode()


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1", "2", "", "oops", "5"], 'data row 4 holds "oops", which is not a number'),
        (["oops", "2", "3", "4", "5"], 'data row 1 holds "oops"'),
        (["1,5", "2,5", "3,x", "4,5"], 'data row 3 holds "3,x"'),
        (["$1,200.50", "$7", "free", "$9"], 'data row 3 holds "free"'),
        ([*map(str, range(200_000)), "oops"], 'data row 200,001 holds "oops"'),
        (["12%", "0.5", "7%", "9%"], 'data row 2 holds "0.5"'),
        (["1,234", "2,500", "7"], 'data row 1 holds "1,234", whose mark'),
        (["950", "1.250", "7"], 'data row 2 holds "1.250", whose mark'),
        (["01/02/2024", "03/04/2024", "03/05/2024"], "1 February 2024 or 2 January 2024"),
        (["24-01-15", "24-02-20", "24-03-07"], "24 January 2015 or 15 January 2024"),
        (["2024-01-31", "2024-02-31", "2024-03-01", "2024-03-02"], '"2024-02-31", which is not a date'),
    ],
)
def test_a_doubtful_column_stays_text_and_is_refused_until_one_remedy_settles_it(cells, message):
    reading = read(file(cells))
    table = reading.table
    assert list(reading.problems) == ["x"] and message in reading.problems["x"]
    assert is_doubtful(table["x"]) and not is_doubtful(table["y"])
    assert rg.lm("y ~ 1", table).coefficients.iloc[0] == pytest.approx(table["y"].mean())
    for formula in ("y ~ x", "x ~ y", "y ~ .", "y ~ log(x)"):
        with pytest.raises(rg.InputError) as caught:
            rg.lm(formula, table)
        assert message in str(caught.value)
    for changed in (table[:2], table[-2:], table[table.y > 0].copy(), pd.concat([table, table])):
        with pytest.raises(rg.InputError, match=r"factor\(x\)"):
            rg.lm("y ~ x", changed)
    assert reading.remedies["x"]
    for options in json.loads(json.dumps(reading.remedies["x"])).values():
        assert len(rg.lm("y ~ x", read(file(cells), **options).table).coefficients) == 2


def test_missing_or_factor_settles_a_stray_word():
    content = b"year,temp\n2001,.5\n2002,.6\n2003,.8\n2004,***\n"
    assert read(content).remedies == {"temp": {'Treat "***" as missing': {"missing": ["***"]}}}
    fit = rg.lm("temp ~ year", rg.read_table(io.BytesIO(content), missing=["***"]))
    assert fit.coefficients.tolist() == pytest.approx([-299.6667, 0.15])
    assert len(rg.lm("year ~ factor(temp)", read(content).table).coefficients) == 4


def test_a_number_can_mark_missing_values():
    np.testing.assert_array_equal(
        read(file(["1.5", "-99", "-99.0"]), missing=[-99]).table.x, [1.5, np.nan, np.nan]
    )


def test_a_file_has_one_decimal_mark():
    late = read(b"x;y\n" + b"950;2\n" * 140 + b"1.100;2,5\n")
    assert late.table.iloc[-1].tolist() == [1100, 2.5]
    mixed = read(b"x;y\n1,5;2,5\n2,5;3.25\n3,5;4\n")
    assert 'holds "3.25"' in mixed.problems["y"]
    assert read(mixed.source.replace("3.25", "6,25").encode()).table.y.tolist() == [2.5, 6.25, 4]


def test_dates_obey_the_option_and_name_their_century():
    assert read(file(["01.02.2024"]), day_first=False).table.x[0] == pd.Timestamp(2024, 1, 2)
    assert read(file(["24-01-15"]), day_first=False).table.x[0] == pd.Timestamp(2024, 1, 15)
    assert "31 January 2055" in read(file(["31/01/55"])).notes[0]


def test_the_code_na_can_be_kept():
    assert '"NA" is missing' in read(file(["DE", "NA", "FR"])).notes[0]
    assert read(file(["DE", "NA", "FR"]), text=["x"]).table.x.tolist() == ["DE", "NA", "FR"]


@pytest.mark.parametrize("cells", [["a", "", "b", "a"], ["TRUE", "", "FALSE", "TRUE"]])
def test_an_empty_cell_of_text_is_missing_and_no_level(cells):
    assert rg.lm("y ~ x", read(file(cells)).table).dropped == {"with x missing": 1}


def test_a_hand_made_column_of_numbers_and_strings_makes_no_dummies():
    table = pd.DataFrame({"x": [1, "2", 3, 4], "y": [2, 3, 7, 6]})
    assert rg.lm("y ~ x", table).coefficients.tolist() == pytest.approx([0.5, 1.6])
    with pytest.raises(rg.InputError, match="as text"):
        rg.lm("y ~ x", table.astype({"x": "str"}))


def test_levels_sort_as_in_r():
    levels = [
        "-1",
        "+1",
        "<10",
        ">20",
        "10-20",
        "a b",
        "A b",
        "a_b",
        "a-c",
        "a10",
        "a2",
        "ab",
    ]  # by R's sort()
    fit = rg.lm("y ~ g", pd.DataFrame({"g": levels[::-1] * 2, "y": range(24)}))
    assert list(fit.coefficients.index[1:]) == [f"g{level}" for level in levels[1:]]


def text(rows):
    return rows.replace("/", "\n").encode()


def test_advice_to_mark_a_value_missing_counts_the_rows():
    reading = read(file(["3", "7 (agree)", "5", "", "7 (agree)", "1 (disagree)", "4", "2"]))
    assert "drop 3 of the 8 rows" in reading.problems["x"]


@pytest.mark.parametrize(
    ("rows", "words", "skip"),
    [
        ("id,x,y/Who,Hours?,Score?/a,1,2/b,2,5/c,4,6", "more of the header", [2]),
        ("Survey//id,x,y/Who,Hours?,Score?/-,h,pts/a,1,2/b,2,5/c,4,6", "more of the header", [4, 5]),
        ("id,x,y/a,1,2/b,2,5/c,4,6//Towns,,/town,u,v/p,8,9", "second table", [5, 6, 7, 8]),
        ("id,x,y/a,1,2/b,2,5/c,4,6/,,/u,v,/8,9,/7,7,", "second table", [5, 6, 7, 8]),
    ],
)
def test_a_doubt_that_skipping_settles_names_the_lines(rows, words, skip):
    reading = read(text(rows))
    assert words in reading.problems["x"] and f"{skip[-1]} (skip=" in reading.problems["x"]
    assert next(iter(reading.remedies["x"].values())) == {"skip": skip}
    assert read(text(rows), skip=skip).table.y.tolist() == [2, 5, 6]


@pytest.mark.parametrize("rows", ["x,y/ND,1/2,2/3,4", "g,y/a,2/a,3//b,ND/b,4/b,5", "x,y/1,2/**,**/3,4/5,7"])
def test_a_stray_word_is_neither_a_header_nor_a_table(rows):
    problems = read(text(rows)).problems
    assert problems and not any("skip" in problem for problem in problems.values())
