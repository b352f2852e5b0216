"""A class on one link, and uploads at the size limit: response times and the server's memory."""

import os
import random
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from benchmarks.timing import Rows, csv_of, ms, numeric_table
from benchmarks.visitor import Visitor
from regression.share.lessons import TABS
from tests.browser import ROOT, server

VISITORS, SECONDS = 30, 60
EXAMPLES = {"mtcars": 32, "longley": 16, "houses": 120, "iris": 150}  # and their rows


@contextmanager
def watched(root: Path = ROOT) -> Iterator[tuple[str, list[int], psutil.Process]]:
    """A fresh server's address, its resident memory in MB, sampled every 5 ms, and its process."""
    with server(root / "app.py", "--server.disconnectedSessionTTL=3") as (address, pid):
        process, samples, done = psutil.Process(pid), [0], threading.Event()

        def watch() -> None:
            while not done.wait(0.005):
                samples.append(process.memory_info().rss // 10**6)

        thread = threading.Thread(target=watch)
        thread.start()
        try:
            yield address, samples, process
        finally:
            done.set()
            thread.join()


def attend(address: str, seat: int) -> list[float]:
    """Act every one to three seconds. Half the class brings 1 MB tables, each with a column of its own."""
    rng, end, data = random.Random(seat), time.monotonic() + SECONDS, list(EXAMPLES)[seat // 2 % 4]
    content = csv_of(
        numeric_table(5000, 5, seed=seat).round(3).rename(columns={"x0": f"seat{seat}x"}), 10**6 - 1000 * seat
    )
    visitor, own = Visitor(address, f"data={data}"), seat % 2 == 1
    seconds = [visitor.upload(content)] if own else []
    while time.monotonic() < end:
        time.sleep(rng.uniform(1, 3))
        slider = rng.choice(visitor.all("slider"))
        seconds.append(
            visitor.open_tab(rng.choice(list(TABS.values())))
            if rng.random() < 0.3
            else visitor.slide(slider, rng.choice(slider.options))
        )
    visitor.open_tab("Summary")
    summary, count = visitor.all("code")[0].code_text, content.count(b"\n") - 1 if own else EXAMPLES[data]
    terms = summary.partition("Pr(>|t|)")[2].partition("---")[0].partition("\n\n")[0].strip().count("\n") + 1
    assert (
        f"on {count - terms} degrees" in summary
        and summary.count("seat") == summary.count(f"seat{seat}x") == 2 * own
    )
    visitor.socket.close()
    return seconds


def large_files() -> Iterator[tuple[str, bytes]]:
    """Four kinds of CSV file at the upload limit."""
    rng = np.random.default_rng(0)
    yield (
        "250,000 × 20",
        csv_of(pd.DataFrame(rng.integers(1000, 9999, (50_000, 20))).add_prefix("x"), 25_000_000),
    )
    yield (
        "1,560,000 × 2",
        csv_of(pd.DataFrame(rng.integers(10**6, 10**7, (50_000, 2)), columns=["x", "y"]), 25_000_000),
    )
    yield "17-digit numbers", csv_of(numeric_table(50_000, 4), 25_000_000)
    yield (
        "text and numbers",
        csv_of(
            numeric_table(50_000, 4).round(3).assign(name=[f"customer {i}" for i in range(50_000)]),
            25_000_000,
        ),
    )


def a_class(what: str, root: Path) -> tuple[str, ...]:
    with watched(root) as (address, memory, process), ThreadPoolExecutor(VISITORS) as pool:
        Visitor(address).socket.close()
        before = sum(process.cpu_times()[:2])
        seconds = np.concatenate(list(pool.map(attend, [address] * VISITORS, range(VISITORS))))
        work = (sum(process.cpu_times()[:2]) - before) / len(seconds)
    median, slow = np.quantile(seconds, [0.5, 0.95])
    result = f"median {ms(median)}, 95th percentile {ms(slow)}; {ms(work)} of CPU for each action"
    return what, result, f"{max(memory)} MB"


def long_runs() -> tuple[str, ...]:
    """The whole class opens the longest row-by-row run at once, and stays."""
    query = "method=minibatch&batch_size=1&lr=0.01&iterations=1000000"
    with watched() as (address, memory, _), ThreadPoolExecutor(VISITORS) as pool:
        visitors = list(pool.map(Visitor, [address] * VISITORS, [query] * VISITORS))
    served = sum(any("Step 1,000,000" in each.body for each in visitor.all("html")) for visitor in visitors)
    return (
        f"{VISITORS} runs of a million steps, row by row",
        f"{served} served",
        f"{max(memory)} MB",
    )


def rows() -> Rows:
    """A class of visitors, then ten large uploads at once."""
    yield "What", "Result", "Peak memory"
    yield a_class(f"{VISITORS} visitors for {SECONDS} s", ROOT)
    if baseline := os.environ.get("DESCENT_LAB_BASELINE"):  # a checkout of another release
        yield a_class("The same, on the baseline", Path(baseline))
    yield long_runs()
    for what, content in large_files():
        with watched() as (address, memory, _), ThreadPoolExecutor(10) as pool:
            visitors = [Visitor(address) for _ in range(10)]
            list(pool.map(Visitor.upload, visitors, [content] * 10))
            served = [visitor for visitor in visitors if "nothing has changed" not in visitor.alerts()]
            for title in TABS.values():
                served[0].open_tab(title)
            result = f"{10 - len(served)} refused with a message"
        yield f"Ten 25 MB uploads at once ({what}), then every tab", result, f"{max(memory)} MB"
