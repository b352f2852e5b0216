"""A visitor without a browser: it speaks Streamlit's protocol to a server on loopback."""

import time
from typing import Any

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import connect
from websockets.typing import Subprotocol

CACHE_AGE = 2  # reruns for which a browser keeps a message that is not used again
CUT_SHORT = ForwardMsg.FINISHED_EARLY_FOR_RERUN


class Visitor:
    def __init__(self, address: str, query: str = "") -> None:
        """Connect, and load the page with this query."""
        self.address, self.query, self.http = address, query, requests.Session()
        self.http.trust_env = False
        self.http.get(f"{address}/_stcore/health", timeout=60)
        protocols = [Subprotocol("streamlit")]
        self.socket = connect(
            f"ws{address[4:]}/_stcore/stream",
            subprotocols=protocols,
            max_size=None,
            proxy=None,
            open_timeout=60,
            legacy=True,  # it outlives this method, so it cannot be opened by `with`
        )
        self.session = self.tabs = ""
        self.page: dict[tuple[int, ...], Any] = {}  # the delta that drew each element, by its place
        self.fragments: dict[str, str] = {}  # for each slider, the fragment that it reruns
        self.bytes_received = self.reruns = 0
        self.cache: dict[str, tuple[ForwardMsg, int]] = {}  # by hash, each with the rerun that last used it
        self.rerun()

    def receive(self) -> ForwardMsg:
        """The next message. One that this visitor has cached arrives as its hash, as in a browser."""
        content = self.socket.recv(timeout=120)
        assert isinstance(content, bytes)
        self.bytes_received += len(content)
        message = ForwardMsg.FromString(content)
        if message.ref_hash:
            place = message.metadata.delta_path
            message = self.cache[message.ref_hash][0]
            message.metadata.delta_path[:] = place
        if message.metadata.cacheable:
            self.cache[message.hash] = message, self.reruns
        return message

    def rerun(self, *changed: WidgetState) -> float:
        """Seconds until the page is complete. Raises if it shows an exception."""
        request, start = BackMsg(), time.perf_counter()
        request.rerun_script.query_string = self.query
        request.rerun_script.widget_states.widgets.extend(changed)
        request.rerun_script.fragment_id = self.fragments.get(changed[0].id, "") if changed else ""
        self.cache = {key: entry for key, entry in self.cache.items() if self.reruns - entry[1] < CACHE_AGE}
        request.rerun_script.cached_message_hashes.extend(self.cache)
        self.socket.send(request.SerializeToString())
        self.reruns += 1
        while True:
            self.take(message := self.receive())
            if message.HasField("script_finished") and message.script_finished != CUT_SHORT:
                break
        if faults := self.all("exception"):
            raise RuntimeError(faults[0].message)
        return time.perf_counter() - start

    def take(self, message: ForwardMsg) -> None:
        """Note what a message puts on the page. A run begins by clearing the part that it draws."""
        delta = message.delta
        if message.HasField("new_session"):
            self.session = message.new_session.initialize.session_id or self.session
            redrawn = message.metadata.run.fragment_ids
            kept = {place: old for place, old in self.page.items() if old.fragment_id not in redrawn}
            self.page = kept if redrawn else {}
        elif delta.HasField("new_element"):
            self.page[tuple(message.metadata.delta_path)] = delta
            self.fragments[delta.new_element.slider.id] = delta.fragment_id
        elif tabs := delta.add_block.tab_container.id:
            self.tabs = tabs

    def all(self, kind: str) -> list[Any]:
        elements = (self.page[place].new_element for place in sorted(self.page))
        return [getattr(element, kind) for element in elements if element.HasField(kind)]

    def slide(self, slider: Any, option: str | float) -> float:
        state = WidgetState(id=slider.id)
        if isinstance(option, str):
            state.string_array_value.data.append(option)
        else:
            state.double_array_value.data.append(option)
        return self.rerun(state)

    def open_tab(self, title: str) -> float:
        return self.rerun(WidgetState(id=self.tabs, string_value=title))

    def upload(self, content: bytes) -> float:
        """Upload a file as a browser does. Returns the seconds until the page is complete."""
        request, start = BackMsg(), time.perf_counter()
        request.file_urls_request.session_id = self.session
        request.file_urls_request.file_names.append("table.csv")
        self.socket.send(request.SerializeToString())
        while not (message := self.receive()).HasField("file_urls_response"):
            pass
        urls, token = message.file_urls_response.file_urls[0], self.http.cookies.get("_streamlit_xsrf") or ""
        files = {"file": ("table.csv", content)}
        self.http.put(
            self.address + urls.upload_url, files=files, headers={"X-Xsrftoken": token}, timeout=120
        ).raise_for_status()
        state = WidgetState(id=self.all("file_uploader")[0].id)
        state.file_uploader_state_value.uploaded_file_info.add(
            name="table.csv", size=len(content), file_id=urls.file_id, file_urls=urls
        )
        self.rerun(state)
        return time.perf_counter() - start

    def alerts(self) -> str:
        return " ".join(alert.body for alert in self.all("alert"))
