"""A slider mostly reruns only part of the page. That must leave the same page as a whole rerun would."""

import json

import pytest

from benchmarks.visitor import Visitor

ALONE = [
    "",
    "lr=0.0713&iterations=777&tab=steps",
    "data=iris&pins=lr:0.001~method:adam&tab=rate",
    "data=longley&method=momentum&ridge=2&log=1&tab=summary",
    "data=line&stop_cost_change=0.001&tab=exact",
    "formula=mpg~wt-1&tab=check",
    "scene=Cliff",
]
WITH_THE_PAGE = ["method=minibatch&batch_size=8", "method=adam", "data=wave&holdout=0.4", "hide=run"]


def content(element):
    """The player's data names the sliders' stops, where one that has since gone does no harm."""
    if element.bidi_component.component_name not in ("stage", "frames"):
        return element
    data = json.loads(json.loads(element.bidi_component.json)["json"])
    return {name: value for name, value in data.items() if name not in ("rates", "lengths")}


def shown(visitor):
    return {place: content(delta.new_element) for place, delta in visitor.page.items()}


@pytest.mark.parametrize("query", ALONE + WITH_THE_PAGE)
def test_a_move_leaves_what_a_whole_rerun_would_draw(address, query):
    visitor = Visitor(address, query)
    assert "ignored" not in visitor.alerts()
    for place, stop in [(0, 20), (0, -1), (1, 5), (0, 3), (1, 25)]:
        slider, before, heading = visitor.all("slider")[place], shown(visitor), visitor.all("heading")[0]
        visitor.cache.clear()  # so that whatever is sent again is a new object
        visitor.slide(slider, slider.options[stop])
        assert (visitor.all("heading")[0] is heading) == (query in ALONE)
        moved = shown(visitor)
        visitor.rerun()
        assert before != moved == shown(visitor)
    visitor.socket.close()
