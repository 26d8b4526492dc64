"""Running the library for a page: once per input, with progress, and after a click if it is costly."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

import streamlit as st

import simlearn as sl
from simlearn.progress import report, reporting_to
from simlearn.ui.state import workspace
from simlearn.ui.state.requests import File
from simlearn.ui.state.runs import Stopped, this_run
from simlearn.ui.state.workspace import Key
from simlearn.ui.widgets import show

Value = TypeVar("Value")

_SECONDS_BETWEEN_UPDATES = 0.2


class Unlabelled(NamedTuple):
    """Stands for a dataset where the result owes nothing to its labels, and so outlasts a change of them."""

    digest: str

    @classmethod
    def of(cls, data: sl.Dataset) -> "Unlabelled":
        return cls(data._of_values)


Source = sl.Dataset | File | Unlabelled


def fetch(key: Key, compute: Callable[[], Value], preview: Callable[[Any], None] | None = None) -> Value:
    """`compute` runs in its own thread, where it may fetch more but must not draw. A rerun ends only the wait.

    `preview` draws, in the script, each partial result that `compute` hands to `publish`.
    """
    outer, run, shown = this_run(), workspace.current().join(key, compute), None

    def poll() -> None:
        nonlocal shown
        # A run that waits for another keeps its own share, since its own work is still to come.
        report(run.share if outer is None else 0.0, run.doing)
        if preview is not None and (latest := run.so_far) is not shown:
            preview(shown := latest)

    try:
        return run.wait(poll)
    except Stopped:
        if outer is None:
            st.rerun()
        raise
    finally:
        if outer is not None:
            run.owners.discard(outer)


def publish(so_far: Any) -> None:
    if (run := this_run()) is not None:
        run.so_far = so_far


@contextmanager
def progress_bar() -> Iterator[None]:
    """Appears only if the work lasts. Each update is also where Streamlit ends a script whose controls have changed."""
    if this_run() is not None:
        yield
        return
    slot, last = st.empty(), time.monotonic()

    def update(share: float, doing: str) -> None:
        nonlocal last
        if time.monotonic() - last >= _SECONDS_BETWEEN_UPDATES:
            slot.progress(share, show.literal(doing))
            last = time.monotonic()

    try:
        with reporting_to(update):
            yield
    finally:
        slot.empty()


def result(
    data: Source, what: Any, compute: Callable[[], Value], preview: Callable[[Any], None] | None = None
) -> Value:
    """`what` names the computation and every option that it depends on. The rest is as in `fetch`."""
    with progress_bar():
        return fetch(_key(data, what), compute, preview)


def is_known(data: Source, what: Any) -> bool:
    """Whether it is done or on its way."""
    return workspace.current().knows(_key(data, what))


def is_done(data: Source, what: Any) -> bool:
    return workspace.is_done(_key(data, what))


def should_run(data: Source, what: Any, is_quick: bool, button: str) -> bool:
    """Whether to ask for a result now: it is quick, or known already, or its button was just clicked."""
    if is_quick or is_known(data, what):
        return True
    slot = st.empty()
    if is_clicked := slot.button(button, type="primary"):
        slot.empty()
    return is_clicked


def _key(data: Source, what: Any) -> Key:
    """Streamlit's own caches hash only a sample of a large array, and would be stale for an edited matrix."""
    return data.digest, repr(what)
