"""A visitor's own data in Chromium: the second and third action, a reload and a lost connection."""

import io

import pandas as pd
from playwright.sync_api import expect

from tests.browser import box, choose, give, press, server, settle, visit

COMMAS = "secret;y\n1,5;4\n2,5;6\n3,5;8\n4,5;10\n5,5;12\n"  # y = 1 + 2 × secret
SOCKETS = """const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (data) { window.socket = this; send.call(this, data); };"""


def expect_summary(page, text):
    page.get_by_role("tab", name="Summary").click()
    expect(page.locator("code", has_text="Coefficients:")).to_contain_text(text)


def stored(page):
    return page.evaluate("JSON.stringify({...sessionStorage}) + JSON.stringify({...localStorage})")


def test_a_refused_upload_changes_nothing_and_a_second_table_is_read_afresh(open_page, tmp_path):
    page = open_page("tab=data")
    give(page, tmp_path, COMMAS)
    give(page, tmp_path, b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "picture.png")
    expect(page.get_by_text("nothing has changed")).to_be_in_viewport()
    press(page, "Iterations")
    expect(box(page, "Edit the table")).to_have_value(COMMAS)
    give(page, tmp_path, "1\t3\n2\t5\n4\t9\n5\t11\n")
    press(page, "Iterations")
    expect(box(page, "Formula")).to_have_value("V2 ~ V1")
    expect(page.get_by_text("4 rows, 2 columns")).to_be_visible()
    choose(page, "Header", "Names")
    expect(page.get_by_text("3 rows, 2 columns")).to_be_visible()


def test_edits_go_through_the_reader_and_survive_a_tab_change(open_page, tmp_path):
    page = open_page("tab=data")
    give(page, tmp_path, COMMAS)
    box(page, "Edit the table").fill(COMMAS + "6,2s;13,5\n")
    page.get_by_role("tab", name="Summary").click()
    expect(page.get_by_text("The edit was not used")).to_be_visible()
    page.get_by_role("tab", name="Data").click()
    expect(box(page, "Edit the table")).to_have_value(COMMAS + "6,2s;13,5\n")
    box(page, "Edit the table").fill(COMMAS + "6,25;13,5\n")
    expect_summary(page, "0 on 4 degrees of freedom")  # the sixth row lies on the line


def test_one_click_settles_a_doubtful_column_and_changes_the_sheet(open_page, tmp_path):
    page = open_page()
    give(page, tmp_path, "year,temp\n2001,.5\n2002,.6\n2003,.8\n2004,***\n")
    page.get_by_role("button", name="missing").click()
    expect_summary(page, "-299.66667")
    with pd.ExcelWriter(book := io.BytesIO()) as writer:
        pd.DataFrame({"x": [1, 2, 4], "y": [2, 3, 9]}).to_excel(writer, sheet_name="first", index=False)
        pd.DataFrame({"size": [1, 2, 4], "price": [2, 5, 7]}).to_excel(writer, sheet_name="next", index=False)
    give(page, tmp_path, book.getvalue(), "book.xlsx")
    choose(page, "Sheet", "Sheet: next")
    expect(box(page, "Formula")).to_have_value("price ~ size")
    choose(page, "Response", "Predict size")
    expect(box(page, "Formula")).to_have_value("size ~ price")


def test_a_reload_and_back_keep_the_work_and_a_new_tab_does_not(open_page, address, tmp_path):
    page = open_page("tab=data&lr=0.01&utm_source=mail")
    expect(page.get_by_text("was ignored")).to_have_count(0)
    give(page, tmp_path, COMMAS)
    box(page, "Edit the table").fill(COMMAS + "6,25;20\n")
    press(page, "Iterations")
    page.reload()
    expect(box(page, "Edit the table")).to_have_value(COMMAS + "6,25;20\n")
    page.goto(f"{address}/_stcore/health")
    page.go_back()
    expect(box(page, "Formula")).to_have_value("y ~ secret")
    expect(page.get_by_role("slider", name="Iterations")).to_have_attribute("aria-valuetext", "2,000")
    assert page.url == f"{address}/?tab=data&lr=0.01&utm_source=mail"

    other = page.context.new_page()
    other.goto(page.url)
    expect(box(other, "Formula")).to_have_value("mpg ~ wt")
    assert "secret" in stored(page) and "secret" not in stored(other)
    page.get_by_role("tab", name="Check my answer").click()
    box(page, "Your coefficients").fill("secret 2")
    page.get_by_role("tab", name="Data").click()
    page.get_by_role("button", name="Remove my data").click()
    settle(page)
    assert "secret" not in stored(page) and "descent-lab file" not in stored(page)
    page.get_by_role("tab", name="Check my answer").click()
    expect(box(page, "Your coefficients")).to_have_value("")
    press(page, "Iterations")
    page.goto(f"{address}/?iterations=77")
    settle(page)
    expect(page.get_by_role("slider", name="Iterations")).to_have_attribute("aria-valuetext", "77")


def test_a_large_table_is_asked_for_again_and_gets_its_settings(open_page, tmp_path):
    page = open_page()
    large = "a,b,y\n" + "".join(f"{i % 97},{i % 13},{i % 89}\n" for i in range(150_000))
    give(page, tmp_path, large)
    box(page, "Formula").fill("y ~ a * b")
    press(page, "Iterations")
    expect(page.get_by_text("this tab will not keep it")).to_be_visible()
    for _ in range(2):
        page.reload()
        expect(page.get_by_text("Upload it again")).to_be_visible()
    give(page, tmp_path, large)
    expect(box(page, "Formula")).to_have_value("y ~ a * b")
    expect(page.get_by_role("slider", name="Iterations")).to_have_attribute("aria-valuetext", "2,000")


def test_a_file_over_the_limit_is_told_how_to_raise_it(open_page, tmp_path):
    page = open_page()
    expect(page.get_by_text("server.maxUploadSize")).to_be_hidden()
    (tmp_path / "large.csv").write_bytes(b"1,2\n" * 7_000_000)
    page.locator('input[type="file"]').set_input_files(tmp_path / "large.csv")
    expect(page.get_by_text("server.maxUploadSize")).to_be_visible()


def expect_work_back(page, visit_before):
    page.wait_for_function(
        "old => !sessionStorage.getItem('descent-lab visit').includes(old)", arg=visit_before
    )
    press(page, "Iterations")
    expect(box(page, "Formula")).to_have_value("y ~ secret")
    expect(page.get_by_role("slider", name="Iterations")).to_have_attribute("aria-valuetext", "2,500")


def begin_work(page, folder):
    give(page, folder, COMMAS)
    press(page, "Iterations")
    return page.evaluate("sessionStorage.getItem('descent-lab visit')")


def test_the_work_is_back_after_the_server_has_forgotten_the_visit(browser, address, tmp_path):
    with visit(browser, address, prepare=lambda page: page.add_init_script(SOCKETS)) as page:
        before = begin_work(page, tmp_path)
        page.context.set_offline(True)
        page.evaluate("socket.close()")
        page.wait_for_timeout(3000)  # longer than this server keeps a visit
        page.context.set_offline(False)
        expect_work_back(page, before)


def test_the_work_is_back_after_a_restart(browser, tmp_path):
    with server() as (address, _):
        page = visit(browser, address)
        before = begin_work(page, tmp_path)
    with server(port=int(address.rpartition(":")[2])), page:
        expect_work_back(page, before)
