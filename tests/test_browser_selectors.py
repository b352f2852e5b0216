"""What our CSS and JavaScript expect of the page and of Python. An upgrade can break either in silence."""

import re
from importlib.metadata import version

from playwright.sync_api import expect

from regression.charts.plot import DATA
from tests.browser import ROOT, charts, give, settle, take_hold

PAGE = ROOT / "regression" / "page"
LOOKUP = re.compile(r"""(?:querySelector(?:All)?|closest)(?:\?\.)?\((["'`])(.+?)\1\)""")
# What the scripts put into each selector that they build.
FILLED_IN = {
    ".st-key-${chart} .corners_marks path": ["valley", "predictions"],
    ".st-key-${name} svg.marks": ["valley", "predictions"],
    ".equations .${name}": ["step", "equation", "mse"],
    'input[aria-label="${label}"]': ["Learning rate", "Iterations"],
    "${last.localName}:enabled": ["button"],
}
UNMATCHED = "selectors => selectors.filter((selector) => !document.querySelector(selector))"


def read(folder, pattern):
    return "\n".join(path.read_text(encoding="utf-8") for path in sorted(folder.glob(pattern)))


def css_selectors(css):
    """Each selector of each rule, and also each class and attribute, since :not() can hide a dead one."""
    css = re.sub(r"/\*.*?\*/|::\w+|:hover", "", css, flags=re.DOTALL)
    selectors = set()
    for rule in re.findall(r"([^{}]+)\{", css):
        if not rule.strip().startswith("@"):
            selectors |= {part.strip() for part in re.split(r",(?![^(]*\))", rule)}
            selectors |= set(re.findall(r"\[.+?\]|[.#][\w-]+", rule))
    return selectors


def script_selectors(script):
    selectors = set()
    for _, selector in LOOKUP.findall(script):
        values = FILLED_IN[selector] if "${" in selector else [""]
        selectors |= {re.sub(r"\$\{.+?\}", value, selector) for value in values}
    return selectors


def test_selectors_are_found_in_rules_and_scripts():
    css = '/* a, b */ @media (x) { .a > :is(b, [c="d.e"]), #f::after { g: 0.5; } }'
    assert css_selectors(css) == {'.a > :is(b, [c="d.e"])', ".a", '[c="d.e"]', "#f"}
    assert script_selectors("""x.closest?.('[a="b"]'); x.querySelectorAll(".c")""") == {'[a="b"]', ".c"}


def test_every_selector_matches_something_in_some_state(open_page, tmp_path):
    unmatched = sorted(css_selectors(read(PAGE, "*.css")) | script_selectors(read(PAGE, "live/*.js")))
    unmatched.append(".known-to-be-dead")

    def look(page, awaited):
        page.locator(awaited).first.wait_for(state="attached")
        unmatched[:] = page.evaluate(UNMATCHED, unmatched)

    look(open_page("scene=The cost"), ".player[hidden]")
    page = open_page("lr=0.01&tab=exact&pins=lr:0.05&ask=Why&hide=1")
    look(page, ".st-key-reveal")
    page.get_by_role("button", name="Reveal").press("Enter")
    look(page, '[class*="st-key-"][tabindex="-1"]')
    look(page, ".katex")
    settle(page)

    charts(page).nth(1).locator(f'path[fill="{DATA}"]').first.hover(force=True)
    expect(page.locator("#vg-tooltip-element")).to_contain_text("Data row 1: wt = 2.62, mpg = 21")
    x, y = take_hold(page, "Learning rate")
    page.mouse.move(x - 40, y, steps=2)
    look(page, "[data-live]")
    page.mouse.up()
    settle(page)

    page.get_by_role("button", name="Share").click()
    look(page, ".st-key-link code")
    page.keyboard.press("Escape")
    give(page, tmp_path, "x,y\n1,2\n2,4.5\n3,oops\n4,8\n5,9\n6,13\n")
    look(page, ".st-key-verdict")
    (tmp_path / "large.csv").write_bytes(b"1" * 27_000_000)
    page.locator('input[type="file"]').first.set_input_files(tmp_path / "large.csv")
    expect(page.get_by_text("raise server.maxUploadSize").first).to_be_visible()
    look(page, ".st-key-verdict")
    page.get_by_test_id("stSidebar").hover()
    page.get_by_test_id("stSidebarCollapseButton").get_by_role("button").click()
    look(page, '[data-collapsed="true"]')
    assert unmatched == [".known-to-be-dead"]


def test_python_and_the_browser_know_the_same_roles():
    """A mark with a role is hidden while the browser draws, so one that it does not know would vanish."""
    arguments = re.findall(r"\.moving\((.*?)\)", read(ROOT / "regression", "**/*.py"))
    given = {argument.strip('"') for argument in arguments}
    drawn = set(re.findall(r'\b(?:add|write)\("(.+?)"', read(PAGE, "live/marks.js")))
    assert "curve" in drawn
    assert given - {"tooltips"} == drawn  # those are unseen, and would tell of the old run


def test_streamlit_is_capped_at_the_minor_version_that_is_tested():
    major, minor = version("streamlit").split(".")[:2]
    assert f"streamlit>={major}.{minor},<{major}.{int(minor) + 1}\n" in read(ROOT, "requirements.txt")
