"""What the server spends on a slider move and on the costliest links, beside a bare three-chart page."""

from collections.abc import Callable
from functools import partial

import psutil

from benchmarks.timing import Rows, ms, times
from benchmarks.visitor import Visitor
from tests.browser import ROOT, server

MOVES = 100
ADAM = "method=adam&iterations=100000"
ADAM_PINS = "pins=lr:0.001~lr:0.002~lr:0.003~lr:0.004"
BATCHES = "method=minibatch&lr=0.01&pins=lr:1e-5~lr:2e-5~lr:3e-5~lr:4e-5"
LARGEST = "data=generated&size=100000"
LINKS = {
    "Adam, 100,000 steps, four pins": f"{ADAM}&lr=0.5&{ADAM_PINS}",
    "The same on longley, not converging": f"data=longley&scaling=none&{ADAM}&lr=1e-6&{ADAM_PINS}",
    "Mini-batches, 100,000 steps, four pins": f"{BATCHES}&batch_size=8&iterations=100000",
    "Row by row, 1,000,000 steps, four pins": f"{BATCHES}&batch_size=1&iterations=1000000",
    "Batches of 100 on iris, four pins": f"data=iris&{BATCHES}&batch_size=100&iterations=100000",
    "Batches of 1,000 on 100,000 generated rows": f"{LARGEST}&{BATCHES}&batch_size=1000&iterations=100000",
    "Adam on longley, with the rate left to choose": f"data=longley&{ADAM}",
    "Every method pinned, rows held out": f"data=wave&holdout=0.4&{ADAM}&tab=race",
}


def cpu_seconds(pid: int, work: Callable[[], object]) -> float:
    """The CPU time that a process spends during some work, in all of its threads."""
    process = psutil.Process(pid)
    before = sum(process.cpu_times()[:2])
    work()
    return sum(process.cpu_times()[:2]) - before


def move(visitor: Visitor, place: int, turn: int) -> None:
    """Move one of the page's sliders to the next of up to twenty stops."""
    slider, stop = visitor.all("slider")[place], 10 + turn % 20
    visitor.slide(slider, slider.options[stop % len(slider.options)] if slider.options else stop / 40)


def slider_moves(sliders: list[tuple[str, int, int]]) -> list[tuple[float, float]]:
    """The CPU seconds and the bytes of one move, for each (address, process, place of the slider).

    The sliders take turns, so that a busy moment on the machine falls on all of them alike.
    """
    visitors = [Visitor(address) for address, _, _ in sliders]
    seconds = [0.0] * len(sliders)
    for visitor, (_, _, place) in zip(visitors, sliders, strict=True):
        move(visitor, place, -1)  # first-use costs
        visitor.bytes_received = 0
    for turn in range(MOVES):
        for i, (_, pid, place) in enumerate(sliders):
            seconds[i] += cpu_seconds(pid, partial(move, visitors[i], place, turn))
    for visitor in visitors:
        visitor.socket.close()
    return [
        (spent / MOVES, each.bytes_received / MOVES) for spent, each in zip(seconds, visitors, strict=True)
    ]


def rows() -> Rows:
    """The CPU time of each action, also counted in reruns of the bare page."""
    yield "What", "Server's CPU", "Over a bare rerun", "Sent", "Target"
    with server(ROOT / "benchmarks" / "bare.py") as bare, server() as (address, pid):
        (floor, size), *moves = slider_moves([(*bare, 0), *((address, pid, i) for i in range(3))])
        yield "A slider on the bare page", ms(floor), "", f"{size / 1000:.0f} kB", ""
        for what, (seconds, size) in zip(("Learning rate", "Iterations", "Scaling"), moves, strict=True):
            yield f"Slider: {what}", ms(seconds), times(seconds / floor), f"{size / 1000:.0f} kB", "2×, 80 kB"
        for what, query in LINKS.items():
            seconds = cpu_seconds(pid, partial(open_link, address, query))
            yield f"Link: {what}", ms(seconds), times(seconds / floor), "", "170×"


def open_link(address: str, query: str) -> None:
    visitor = Visitor(address, query)
    visitor.socket.close()
    assert "ignored" not in visitor.alerts(), visitor.alerts()
