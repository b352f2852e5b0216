"""A server and a Chromium page on loopback, for the benchmarks and the browser tests."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Locator, Page, sync_playwright

ROOT = Path(__file__).resolve().parent.parent
BROWSERS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]  # the quickest first
CHROMIUM = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@contextmanager
def server(script: Path = ROOT / "app.py", *options: str, port: int = 0) -> Iterator[tuple[str, int]]:
    """The address and process id of a running Streamlit server, with the project's settings."""
    if not port:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
    flags = ["--server.address=127.0.0.1", f"--server.port={port}", "--server.headless=true", *options]
    command = [sys.executable, "-m", "streamlit", "run", str(script), *flags]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.DEVNULL) as process:
        try:
            for _ in range(600):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}", process.pid
        finally:
            process.kill()


@contextmanager
def chromium() -> Iterator[Browser]:
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET) as browser,
    ):
        yield browser


def visit(
    browser: Browser,
    address: str,
    width: int = 1440,
    height: int = 900,
    prepare: Callable[[Page], None] | None = None,
    **options: Any,
) -> Page:
    """A page in a fresh profile, once its first charts are drawn or it asks for a table."""
    page = browser.new_context(viewport={"width": width, "height": height}, **options).new_page()
    page.context.add_init_script(path=ROOT / "tests" / "settle.js")
    if prepare:
        prepare(page)
    page.goto(address)
    charts(page).first.or_(page.get_by_text("Look at an example instead")).wait_for(timeout=60_000)
    settle(page)
    return page


def charts(page: Page) -> Locator:
    return page.locator('[data-testid="stVegaLiteChart"] svg.marks')


def settle(page: Page) -> None:
    """Wait until the reruns that a page from `visit` asked for have finished, and all is drawn."""
    page.evaluate("settled(120_000)")


def upload(page: Page, path: Path) -> None:
    """Give the sidebar a file, and wait until the page has taken it or refused it."""
    field = page.locator('input[type="file"]').first.element_handle()
    field.set_input_files(path)
    page.wait_for_function("field => !field.isConnected", arg=field, timeout=120_000)
    settle(page)


def give(page: Page, folder: Path, content: str | bytes, name: str = "table.csv") -> None:
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    upload(page, folder / name)


def box(page: Page, label: str) -> Locator:
    """During a rerun, a box that is being replaced stands beside the new one for a moment."""
    return page.get_by_role("textbox", name=label, exact=True).first


def press(page: Page, label: str, key: str = "ArrowRight") -> None:
    page.get_by_role("slider", name=label).press(key)
    settle(page)


def choose(page: Page, label: str, title: str) -> None:
    menu = page.get_by_role("combobox", name=label).first
    menu.scroll_into_view_if_needed()  # scrolling would close it
    settle(page)
    menu.click()
    page.get_by_role("option", name=title, exact=True).click()
    settle(page)


def take_hold(page: Page, label: str) -> tuple[float, float]:
    """Press the mouse on a slider's thumb, and say where that is."""
    thumb = page.get_by_role("slider", name=label).locator("../..").bounding_box()
    assert thumb
    x, y = thumb["x"] + thumb["width"] / 2, thumb["y"] + thumb["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    return x, y
