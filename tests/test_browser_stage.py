"""The live stage in Chromium. What the browser draws by itself is held to what Python draws."""

import re
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

import regression as rg
from regression.charts.plot import DESCENT, EXACT, HELD_OUT, PINS
from regression.charts.spec import INK
from regression.page.tour import TITLES
from regression.runs.settings import Settings
from regression.teaching.compare import differences
from tests.browser import box, charts, choose, give, press, settle, take_hold

COUNT_MESSAGES = """window.sent = 0;
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (data) { window.sent++; send.call(this, data); };"""
# Every visible line and dot of the three charts, as its color and its pixels, and then their words.
# The words include hidden tick labels, since one pixel can decide whether a label at the edge is shown.
PICTURE = """() => [...document.querySelectorAll("svg.marks")].slice(0, 3).map((svg) => [
  [...svg.querySelectorAll(".role-mark path:not([opacity='0'])")].map((path) => [
    path.getAttribute("stroke") ?? path.getAttribute("fill"),
    path.getAttribute("transform") ?? path.getAttribute("d") ?? "",
  ]),
  [...svg.querySelectorAll("text:not([opacity='0']), .role-axis-label text")]
    .map((text) => text.textContent).filter(Boolean).sort(),
])"""


def points_of(shape):
    return np.array(re.findall(r"(-?[\d.e-]+),(-?[\d.e-]+)", shape), dtype=float).reshape(-1, 2)


def picture(page):
    """The pixels of all that is in sight, and all the words."""
    pixels, words = [], [page.locator(".equations").inner_text()]
    for shapes, texts in page.evaluate(PICTURE):
        words.append(texts)
        for color, shape in shapes:
            points = points_of(shape)
            if len(points := points[np.abs(points).max(axis=1) < 1000]):
                words.append(color)
                pixels += points.tolist()
    return np.array(pixels), words


def assert_same(first, second):
    assert first[1] == second[1]
    np.testing.assert_allclose(first[0], second[0], atol=1.5)  # new tick labels can move an axis by a pixel


WIDE = "formula=mpg ~ poly(wt, 5) %2B poly(hp, 5) %2B poly(disp, 5) %2B poly(qsec, 5)&lr=0.3"


@pytest.mark.parametrize(
    ("query", "moves"),
    [
        ("lr=0.01&iterations=60", [("Learning rate", 60), ("Iterations", 110), ("Learning rate", 70)]),
        ("method=momentum&lr=0.05&iterations=300&log=1", [("Learning rate", -90), ("Iterations", -50)]),
        ("data=wave&holdout=0.4&ridge=0.01&scaling=standardize&lr=0.1&hide=1", [("Learning rate", -40)]),
        ("data=houses&holdout=0.3&scaling=minmax&lr=0.5&hide=1", [("Iterations", -60)]),
        ("scene=One step", [("Learning rate", 70), ("Learning rate", -150)]),
        ("lr=0.1&iterations=30&pins=lr:0.05", [("Learning rate", 40), ("Learning rate", -70)]),
        (WIDE, [("Learning rate", -40), ("Iterations", 60)]),
        ("data=line&formula=y ~ x - 1&lr=0.01&iterations=8&cost=sse", [("Learning rate", -60)]),
        ("data=houses&scaling=none&lr=1e-8&start=5,100,1", [("Learning rate", 30), ("Iterations", 80)]),
    ],
)
def test_what_is_drawn_while_a_slider_is_held_is_what_release_confirms(open_page, query, moves):
    page = open_page(query, COUNT_MESSAGES, width=1280, height=720)
    for label, distance in moves:
        before, sent = picture(page), page.evaluate("sent")
        x, y = take_hold(page, label)
        page.mouse.move(x + distance, y, steps=4)
        settle(page)
        held = picture(page)
        assert page.evaluate("sent") == sent and held[1] != before[1]
        page.mouse.up()
        expect(page.locator("[data-live]")).to_have_count(0)
        settle(page)
        assert_same(held, picture(page))


def test_without_the_live_layer_the_page_follows_on_release(open_page):
    page = open_page("iterations=1&lr=0.01", "window.CustomEvent = class extends Event {}")
    page.get_by_role("slider", name="Learning rate").press("ArrowRight")
    expect(page.locator(".equations")).to_contain_text("mpg = 0.24109 + 0.71616 wt")  # 0.012 × Xᵀy/n
    cars = rg.example("mtcars")
    mse = np.mean((0.012 * (642.9 + 1909.7528 * cars.wt) / 32 - cars.mpg) ** 2)
    expect(charts(page).first).to_contain_text(f"MSE {mse:.1f}")


@pytest.mark.parametrize("query", ["lr=0.15", "data=iris&method=adam&lr=0.1&scaling=none"])
def test_play_shows_all_three_charts_as_a_shorter_run_ends(open_page, query):
    page = open_page(f"{query}&iterations=90", COUNT_MESSAGES)
    sent = page.evaluate("sent")
    page.get_by_role("button", name="Play").click()
    # This looks at every frame. `expect` looks so seldom that it can miss all ten steps.
    page.wait_for_function(r"/Step 1\d/.test(document.querySelector('.equations').innerText)")
    page.get_by_role("button", name="Pause").click()
    page.get_by_label("Step shown").fill("6")
    page.get_by_label("One step on").click()
    shorter = open_page(f"{query}&iterations=7")
    assert page.evaluate("sent") == sent
    assert page.locator(".equations").inner_text() == shorter.locator(".equations").inner_text()
    assert [len(chart[0]) for chart in page.evaluate(PICTURE)] == [
        len(chart[0]) for chart in shorter.evaluate(PICTURE)
    ]
    for played, ended in zip(page.evaluate(PICTURE)[1:], shorter.evaluate(PICTURE)[1:], strict=True):
        np.testing.assert_allclose(points_of(played[0][-1][1]), points_of(ended[0][-1][1]), atol=1.5)


@pytest.mark.parametrize("chart", [1, 2])
def test_letting_go_of_the_line_or_the_point_starts_descent_from_there(open_page, chart):
    page = open_page("data=line")
    area = charts(page).nth(chart).bounding_box()
    page.mouse.move(area["x"] + 250, area["y"] + 70)
    page.mouse.down()
    page.mouse.move(area["x"] + 240, area["y"] + 150, steps=3)
    expect(page.locator(".equations")).to_contain_text("Step 0", use_inner_text=True)
    mse = float(re.search(r"MSE ([\d.]+)", " ".join(page.evaluate(PICTURE)[0][1]))[1])
    page.mouse.up()
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    page.get_by_text("More settings").click()
    expect(box(page, "Start")).to_have_value(re.compile(","))
    intercept, slope = map(float, box(page, "Start").input_value().split(","))
    line = rg.example("line")
    assert (intercept, slope) != (0.25, 0.5)
    assert np.mean((intercept + slope * line.x - line.y) ** 2) == pytest.approx(mse, rel=5e-3)


def test_a_point_dragged_onto_the_optimum_has_the_least_cost(open_page):
    page = open_page("data=longley&formula=Employed ~ GNP %2B Year&scaling=standardize&lr=0.5&iterations=500")
    optimum = charts(page).nth(2).locator(f'.role-mark path[fill="{EXACT}"]').first.bounding_box()
    x, y = optimum["x"] + optimum["width"] / 2, optimum["y"] + optimum["height"] / 2
    page.mouse.move(x - 30, y + 30)
    page.mouse.down()
    page.mouse.move(x, y, steps=3)
    expect(page.locator(".equations")).to_contain_text("Step 0", use_inner_text=True)
    mse = re.search(r"MSE (\d[\d.,]*\d)", " ".join(page.evaluate(PICTURE)[0][1]))[1]
    assert float(mse.replace(",", "")) == pytest.approx(0.3069, abs=0.01)


def test_a_finger_drags_the_point_and_does_not_scroll(open_page):
    page = open_page("data=line", width=390, height=844, has_touch=True, is_mobile=True)
    charts(page).nth(2).evaluate("chart => chart.scrollIntoView({block: 'center'})")
    end = charts(page).nth(2).locator(f'path[fill="{DESCENT}"]').last.bounding_box()
    screen = page.context.new_cdp_session(page)
    for kind, down in [("touchStart", 5), ("touchMove", 40), ("touchMove", 80)]:
        finger = {"x": end["x"] + 5, "y": end["y"] + down}
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(page.get_by_role("button", name="Pause")).to_be_visible()


def drag(page, chart, *places):
    """Press at the first place in a chart, and move through the others. The mouse stays down."""
    area = page.locator(f".st-key-{chart} svg.marks").bounding_box()
    page.mouse.move(area["x"] + places[0][0], area["y"] + places[0][1])
    page.mouse.down()
    for x, y in places[1:]:
        page.mouse.move(area["x"] + x, area["y"] + y, steps=3)


def test_the_second_stop_has_two_charts_and_an_mse_that_follows_the_hand(open_page):
    page = open_page("scene=The cost")
    cars, row = rg.example("mtcars"), page.locator(".equations")
    expect(charts(page)).to_have_count(2)
    expect(row).to_contain_text(f"{np.mean(cars.mpg**2):.1f}", use_inner_text=True)
    expect(page.get_by_role("button", name=re.compile("Play|Pin"))).to_have_count(0)
    assert not page.locator(f'svg.marks :is([fill="{EXACT}"], [stroke="{EXACT}"])').count()
    assert "λ" not in page.locator(".st-key-board").inner_text()
    drag(page, "predictions", (90, 250), (90, 80))
    expect(row).to_contain_text("−", use_inner_text=True)
    intercept, slope, mse = map(float, re.findall(r"[\d.]+", row.inner_text()))
    assert np.mean((intercept - slope * cars.wt - cars.mpg) ** 2) == pytest.approx(mse, rel=2e-3)
    page.mouse.up()
    page.get_by_role("button", name="Start from zero").click()
    expect(row).to_contain_text("mpg = 0 + 0 wt", use_inner_text=True)


def test_a_click_or_a_scroll_leaves_the_start_alone(open_page):
    page = open_page("", COUNT_MESSAGES, width=390, height=720, has_touch=True, is_mobile=True)
    sent = page.evaluate("sent")
    drag(page, "predictions", (200, 100), (202, 102))
    page.mouse.up()
    fitted = charts(page).nth(1).locator(f'path[stroke="{EXACT}"]').bounding_box()
    x, y = fitted["x"] + fitted["width"] / 2, fitted["y"] + fitted["height"] / 2
    screen = page.context.new_cdp_session(page)
    for kind, up in [("touchStart", 0), ("touchMove", 40), ("touchMove", 80)]:
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y - up}]})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.wait_for_function("main => main.scrollTop > 0", arg=page.get_by_test_id("stMain").element_handle())
    assert page.evaluate("sent") == sent


def test_a_moved_start_stays_the_same_line_under_another_scaling(open_page):
    page = open_page("start=30,-2&iterations=0")
    for _ in range(3):
        press(page, "Scaling")
        expect(page.locator(".equations")).to_contain_text("mpg = 30 − 2 wt")
    expect(charts(page).nth(2)).to_contain_text("flat λ = 0.969")  # (n − 1)/n, once standardized


def test_the_axes_lie_along_the_eigenvectors_and_the_opening_stage_has_no_j(open_page):
    page = open_page()
    X = np.column_stack([np.ones(32), rg.example("mtcars").wt])
    values, vectors = np.linalg.eigh(X.T @ X / 32)
    expect(charts(page).nth(2)).to_contain_text(f"flat λ = {values[0]:.3g}steep λ = {values[1]:.3g}")
    axes = [points_of(shape) for color, shape in page.evaluate(PICTURE)[2][0] if color == INK]
    for (first, last), (right, up) in zip(axes, vectors.T, strict=True):
        assert (first[1] - last[1]) / (last[0] - first[0]) == pytest.approx(up / right, rel=1e-2)
    expect(charts(page).first).not_to_contain_text("J")


def test_a_diverging_run_climbs_across_its_chart(open_page):
    page = open_page("lr=0.2&iterations=50")
    end = charts(page).first.locator("path[fill='#e2601a']").last.bounding_box()
    area = charts(page).first.bounding_box()
    assert 0 < end["y"] - area["y"] < area["height"] / 3


def test_a_hidden_run_stays_at_step_0_until_reveal(open_page):
    page = open_page("lr=0.2&iterations=50&hide=run&pins=lr:0.1")
    before = picture(page)
    assert before[1][0].splitlines() == ["Step 0", "mpg = 0 + 0 wt"]
    assert not {EXACT, INK, *PINS} & {word for word in before[1] if isinstance(word, str)}
    expect(page.get_by_role("button", name="Play")).to_have_count(0)
    x, y = take_hold(page, "Learning rate")
    page.mouse.move(x - 60, y, steps=3)
    assert_same(before, picture(page))
    page.mouse.up()
    settle(page)
    page.get_by_role("button", name="Reveal").click()
    expect(page.locator(".equations")).to_contain_text("Step 50", use_inner_text=True)


def test_a_step_is_announced_and_outlasts_a_pin(open_page):
    page = open_page()
    page.get_by_label("One step on").click(click_count=2)
    expect(page.locator(".player [aria-live]")).to_contain_text("Step 1: mpg = 2.0091 + 5.968 wt")
    page.locator(".st-key-pin button").click()
    expect(page.locator(".st-key-pins button")).to_have_count(1)
    settle(page)
    expect(page.locator(".equations")).to_contain_text("mpg = 2.0091 + 5.968 wt", use_inner_text=True)
    expect(charts(page).first).to_contain_text("MSE 128.6")


def test_pins_fit_keep_their_colors_and_are_not_replaced(open_page):
    page = open_page("tab=race", width=1280, height=720)
    keys = page.locator(".st-key-pins button")
    assert keys.count() == 4 and bottom(keys) <= 720
    keys.first.click()
    expect(keys).to_have_count(3)
    settle(page)
    assert [color for color, _ in page.evaluate(PICTURE)[0][0] if color in PINS] == list(PINS[1:])
    page.locator(".st-key-pin button").click()
    expect(keys).to_have_count(4)
    page.get_by_role("button", name="Pin every method").click()
    expect(page.get_by_text("First take off your 1 pin")).to_be_visible()
    expect(keys.last).to_contain_text("rate 0.1: needs 1,375 steps")


@pytest.mark.parametrize("color", [HELD_OUT, INK, *PINS])
def test_colors_stand_out_on_light_and_dark(color):
    channels = np.array(list(bytes.fromhex(color[1:]))) / 255
    luminance = np.where(channels < 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    shade = luminance @ [0.2126, 0.7152, 0.0722] + 0.05  # as WCAG defines contrast
    assert min(1.05 / shade, shade / 0.06) >= 3


def test_a_model_too_wide_to_be_live_follows_on_release(open_page):
    page = open_page(WIDE.replace("&lr=0.3", " %2B drat"))
    press(page, "Iterations")
    expect(page.locator(".equations")).to_contain_text("Step 2,000")


def bottom(locator):
    return max(area["y"] + area["height"] for area in (each.bounding_box() for each in locator.all()))


def test_every_scene_and_an_upload_fit_a_projector(open_page, tmp_path):
    page = open_page(width=1280, height=720)
    for title in [*TITLES.values(), None]:
        if title:
            choose(page, "Scenes", title)
        else:
            give(page, tmp_path, rg.example("mtcars").to_csv(index=False))
        areas = [chart.bounding_box() for chart in charts(page).all()]
        assert min(area["height"] for area in areas) >= 280 and len({area["y"] for area in areas}) == 1
        assert bottom(page.locator('.equations, [data-testid="stMetric"], .st-key-pins button')) <= 720, title


def test_a_phone_shows_the_rate_with_each_chart(open_page):
    page = open_page("lr=0.2&iterations=50", width=390, height=720)
    assert bottom(charts(page).nth(1)) <= bottom(page.get_by_role("button", name="Play")) <= 720
    charts(page).nth(2).scroll_into_view_if_needed()
    expect(page.get_by_role("group", name="Learning rate")).to_be_in_viewport()
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")


def test_a_link_to_a_tab_brings_it_into_view_and_share_shows_its_copy_button(open_page):
    page = open_page("tab=summary", width=1280, height=720)
    expect(page.locator("code", has_text="Coefficients:")).to_be_in_viewport()
    page.get_by_role("button", name="Share").click()
    copy = page.locator(".st-key-link button")
    copy.wait_for(state="attached")
    page.wait_for_function(
        "copy => copy.checkVisibility({opacityProperty: true, visibilityProperty: true})",
        arg=copy.element_handle(),
    )


@pytest.mark.parametrize(
    ("change", "words"), [({"tolerance": 0.01}, "within 1%"), ({"shuffle": False}, "rows in order")]
)
def test_a_key_names_what_differs(change, words):
    plain = Settings(0.1, method="minibatch")
    assert words in differences(replace(plain, **change), plain) and words not in differences(plain, plain)
