import threading
import time

import pytest
from joblib import Parallel
from streamlit.testing.v1 import AppTest

import simlearn as sl
from simlearn import parallel
from simlearn.evaluate import costly
from simlearn.progress import report
from simlearn.ui.state import work
from simlearn.ui.state.runs import Stopped
from simlearn.ui.state.workspace import Workspace
from tests.problems import blobs


class Held:
    """A computation that reports its progress until it is let go."""

    def __init__(self):
        self.starts, self.may_end = 0, threading.Event()

    def __call__(self):
        self.starts += 1
        while not self.may_end.wait(0.01):
            report(0.5, "holding")
        return "value"


def interrupt():
    raise InterruptedError


def outcome(run):
    return run.wait(lambda: None)


def test_a_run_outlives_its_wait_and_is_shared_by_visitors():
    first, second, held = Workspace(), Workspace(), Held()
    with pytest.raises(InterruptedError):
        first.join(("shared",), held).wait(interrupt)
    assert first.knows(("shared",))
    run = second.join(("shared",), held)
    first.drop(("shared",))
    with pytest.raises(InterruptedError):
        run.wait(interrupt)
    held.may_end.set()
    assert (outcome(run), outcome(first.join(("shared",), held)), held.starts) == ("value", "value", 1)


def test_stopping_a_run_stops_what_it_waits_for_and_it_can_start_again():
    space, held = Workspace(), Held()
    outer = space.join(("outer",), lambda: work.fetch(("inner",), held))
    while not held.starts:
        time.sleep(0.01)
    inner = space.runs["inner",]
    space.drop(("outer",))
    for run in (outer, inner):
        with pytest.raises(Stopped):
            outcome(run)
    assert not space.knows(("outer",))
    held.may_end.set()
    assert outcome(space.join(("inner",), held)) == "value"


def test_a_run_shows_the_progress_of_its_computation_and_what_it_waits_for():
    space, held = Workspace(), Held()

    def compute():
        report(0.25, "starting")
        return work.fetch(("waited for",), held)

    outer = space.join(("waiting",), compute)
    while outer.doing != "holding":
        time.sleep(0.01)
    assert (outer.share, space.runs["waited for",].share) == (0.25, 0.5)
    held.may_end.set()
    assert outcome(outer) == "value"


def test_a_fourth_run_stops_the_oldest():
    space, held = Workspace(), Held()
    runs = [space.join(("one of four", number), held) for number in range(4)]
    with pytest.raises(Stopped):
        outcome(runs[0])
    held.may_end.set()
    assert [outcome(run) for run in runs[1:]] == ["value"] * 3


def test_a_long_comparison_asks_once(monkeypatch):
    monkeypatch.setattr(costly, "_SECONDS_WORTH_WORKERS", 0)
    monkeypatch.setattr(parallel, "Parallel", lambda _, **options: Parallel(1, **options))

    def page():
        import streamlit as st

        from simlearn.ui.state import studies

        st.session_state["studied"] = studies.precomputed(st.session_state["data"])

    app = AppTest.from_function(page, default_timeout=60)
    app.session_state["data"] = data = sl.Dataset.from_items(*blobs(20), similarity=lambda a, b: -abs(a[0] - b[0]))
    assert app.run().session_state["studied"] is None
    assert app.button[0].click().run().session_state["studied"] is costly.precompute_pairs(data)[0]
    assert not app.run().button
