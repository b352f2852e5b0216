"""A visit from beginning to end: its link, its changes, keeping its work, and freeing its data."""

import secrets
import threading
from dataclasses import dataclass, field
from functools import partial
from weakref import WeakValueDictionary

import pyarrow
import streamlit as st
from threadpoolctl import threadpool_limits

from regression.page import address, keeping, limits, show, widgets
from regression.page.desk import Desk
from regression.runs import allowance

# Each visitor has a thread already, and a host may show far more cores than it lends.
threadpool_limits(1, user_api="blas")
pyarrow.set_cpu_count(2)
pyarrow.set_io_thread_count(2)


@dataclass(eq=False)
class Visit:
    desk: Desk = field(default_factory=Desk)
    lock: threading.Lock = field(default_factory=threading.Lock)
    # Its own name, then that of the visit whose work it took over. It writes over no other's in the tab.
    names: list[str] = field(default_factory=lambda: [secrets.token_hex(16)])
    query: dict[str, str] = field(default_factory=dict)  # of its address
    files_sent: str = ""  # the digest of the tables that the browser was last given
    farewell: threading.Timer | None = None  # runs while the visitor's browser is disconnected

    def leave(self, seconds: float | None = None) -> None:
        """Free the data soon. Streamlit itself keeps a closed session for as long as the server is quiet."""

        def forget() -> None:
            with self.lock:
                if self.farewell is timer:  # the visitor has not come back
                    self.desk.forget()
                    self.names = []

        if seconds is None:
            seconds = st.get_option("server.disconnectedSessionTTL")
        timer = self.farewell = threading.Timer(seconds, forget)
        timer.daemon = True
        timer.start()


_visits: WeakValueDictionary[str, Visit] = WeakValueDictionary()


def current_desk() -> Desk:
    """Every change is made here, before the page is drawn, where slow work has a place to show progress."""
    visit = st.session_state.get("visit")
    query = st.query_params.to_dict()
    # Begin anew if the visit was forgotten, was begun by an older release, or Back has changed the address.
    if not isinstance(visit, Visit) or not visit.names or visit.query != query:
        visit = st.session_state.visit = Visit(query=query)
        _visits[visit.names[0]] = visit
        st.session_state.panel = widgets.Panel()
        widgets.queue("link", partial(address.open_link, visit.desk, query))
        watch.clear()
    watch(visit)
    widgets.changes_asked()
    rerun_on_reconnecting()
    with st.container(), st.spinner("Working on your data"):
        make_changes(visit)
    return visit.desk


def follow_sliders() -> None:
    """Begin the results. If they are rerun alone, make the change, or else rerun the whole page for it."""
    visit: Visit = st.session_state.visit
    asked = widgets.changes_asked()
    if not visit.names or (asked and not changes_only_results(visit.desk, asked)):
        st.rerun()
    if asked:
        make_changes(visit)
        if widgets.panel().errors:
            st.rerun()


def changes_only_results(desk: Desk, asked: set[str]) -> bool:
    """Whether these changes leave the rest of the page as it is: the heading, the sidebar, the backdrops."""
    is_quick = desk.run.settings.theory is not None  # the other methods need a place for a progress bar
    may_offer_ridge = desk.lesson.holdout
    shows_link = st.session_state.get("share")
    shows_refusal = widgets.panel().errors or desk.refused
    if not is_quick or may_offer_ridge or shows_link or shows_refusal or desk.view.hidden:
        return False
    return asked <= {"Learning rate", "Iterations"}


def make_changes(visit: Visit) -> None:
    """Do what the visitor has asked for, and the slow work that follows from it."""
    with visit.lock:
        if visit.farewell:
            visit.farewell.cancel()
            visit.farewell = None
        allowance.renew()
        widgets.make_changes()
        visit.query = st.query_params.to_dict()  # removing the data empties an address that may hold it
        _ = visit.desk.rows, visit.desk.remedy, visit.desk.pinned  # these can be slow, and are remembered
        limits.record(visit.desk, visit.desk.memory())


@st.fragment(run_every=86_400)
def rerun_on_reconnecting() -> None:
    """A page with a timer reruns when it reconnects, so work that the server has lost is back at once."""


@st.cache_resource(scope="session", on_release=Visit.leave, show_spinner=False, max_entries=1)
def watch(_visit: Visit) -> Visit:
    """Streamlit releases a session's cached resources as soon as its browser disconnects."""
    return _visit


def keep_work() -> None:
    """Send the visitor's work to their browser tab to keep, and take back any that an earlier visit left."""
    visit: Visit = st.session_state.visit
    desk, link = visit.desk, keeping.address_name(visit.query)
    files = keeping.files(desk)
    digest = keeping.digest("\n".join(files.values()))
    items = {"visit": visit.names[0], "digest": digest, "work": keeping.work(desk, link)}
    if digest != visit.files_sent or desk.storage_full:
        items |= files
    visit.files_sent = digest

    def restore() -> None:
        widgets.queue("restore", partial(take_over, visit, st.session_state.keeper["restore"]))
        st.rerun()

    def resend() -> None:
        visit.files_sent = ""

    def note_storage() -> None:
        desk.note_storage(bool(st.session_state.keeper["storage"]["full"]))
        st.rerun()

    data = {"items": items, "known": visit.names, "link": link, "full": desk.storage_full}
    show.component(
        "keeper", data, on_restore_change=restore, on_resend_change=resend, on_storage_change=note_storage
    )


def take_over(visit: Visit, stored: dict[str, str]) -> None:
    """Go on from an earlier visit in the same browser tab, and free that one's copy of the data."""
    name = stored["visit"]
    if name in visit.names:  # the browser said it twice
        return
    if (earlier := _visits.get(name)) and earlier.farewell:
        earlier.leave(0)
    keeping.restore(visit.desk, stored, visit.query)
    visit.names = [secrets.token_hex(16), name]  # a new name, which no page in the tab's history knows
    _visits[visit.names[0]] = visit
