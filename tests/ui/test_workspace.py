import gc
import io
import threading
import time
import weakref

import numpy as np
import pytest
from cachetools import TTLCache
from streamlit.runtime.uploaded_file_manager import DeletedFile
from streamlit.testing.v1 import AppTest

import simlearn as sl
from simlearn.ui.state import workspace
from simlearn.ui.state.datasets import Datasets
from simlearn.ui.state.requests import File, LoadRequest
from simlearn.ui.state.workspace import bytes_held
from simlearn.ui.widgets import uploads
from tests.ui.driving import control, loaded, open_page, recipe, request_of, space_of, visit, want, words

TABLE = b"u,v,label\n" + b"".join(b"%f,%f,c%d\n" % (i % 2 + i / 50, i % 7 / 3, i % 2) for i in range(30))
MATRIX = b",a,b,c,d\na,0,1,5,6\nb,1,0,4,5\nc,5,4,0,2\nd,6,5,2,0\n"
LABELS = b"id,class\nd,y\nc,y\nb,x\na,x\n"


def give(app, title, name, content):
    return control(app.file_uploader, title).upload(name, content).run()


def wait_for_the_count():
    """A run's thread weighs the results after it has handed over its own."""
    while any(thread.name == "simlearn run" for thread in threading.enumerate()):
        time.sleep(0.001)


@pytest.fixture
def clock(monkeypatch):
    """A store of 1 MB for files and as much for results, whose time a test can set."""
    now = [0.0]
    store = TTLCache(10**6, workspace.IDLE_HOURS * 3600, lambda: now[0], workspace._bytes_of_files)
    monkeypatch.setattr(workspace, "_workspaces", store)
    monkeypatch.setattr(workspace, "_BYTES_FOR_FILES", 10**6)
    monkeypatch.setattr(workspace, "_BYTES_FOR_RESULTS", 10**6)
    return now


def test_a_second_tab_has_the_data_the_choices_and_the_results(app):
    give(app, "Your data", "mine.csv", TABLE)
    control(open_page(app, "embedding").selectbox, "Sampler").select("kmedoids").run()
    results = dict(space_of(app).runs)
    second = visit(space_of(app).token, "embedding").run()
    assert loaded(second) is loaded(app)
    assert recipe(second)["sampler"] == "kmedoids"
    assert dict(space_of(second).runs) == results
    control(second.selectbox, "Sampler").select("random").run()
    assert recipe(app.run())["sampler"] == "random"


def test_a_control_that_was_drawn_before_the_last_change_has_no_say():
    def page():
        import streamlit as st

        from simlearn.ui.state import loading

        loading.load_wanted()
        heard = st.session_state.setdefault("heard", [])
        st.session_state[(bound := loading.bound("control", heard.append))["key"]] = "a value"
        st.session_state.setdefault("first", bound["on_change"])()

    app = AppTest.from_function(page, default_timeout=60).run()
    assert app.session_state["heard"] == ["a value"]
    assert want(app, LoadRequest(File.uploaded("mine.csv", TABLE))).session_state["heard"] == ["a value"]


def test_an_idle_workspace_is_freed_without_any_visit(clock):
    space = weakref.ref(workspace.keep(workspace.Workspace()))
    clock[0] += workspace.IDLE_SECONDS + 1
    assert space() is not None
    workspace.free_the_idle()
    assert space() is None


def test_labels_wait_for_their_data_and_are_then_only_offered(app):
    give(give(app, "Its labels", "labels.csv", LABELS), "Your data", "first.csv", MATRIX)
    assert loaded(app).labels.tolist() == ["x", "x", "y", "y"]
    assert "holds no labels" in words(give(app, "Your data", "second.csv", MATRIX).warning[0])
    assert request_of(control(app.button, "Try with labels").click().run()).title == "second.csv"


def test_idle_work_expires_and_no_sample_takes_its_place(clock, app):
    token = space_of(give(app, "Your data", "mine.csv", TABLE)).token
    for _ in range(2):
        clock[0] += workspace.IDLE_HOURS * 3600 - 1
        assert len(loaded(app.run())) == 30
    clock[0] += workspace.IDLE_HOURS * 3600 + 1
    for tab in (app.run(), visit(token, "goodness").run()):
        assert tab.title[0].value == "This work has expired"
        assert not [*tab.success, *tab.get("plotly_chart")]
    assert len(loaded(give(app, "Your data", "mine.csv", TABLE))) == 30


def test_deleted_files_are_gone_for_every_tab(app):
    token = space_of(give(app, "Your data", "mine.csv", TABLE)).token
    control(app.button, "Delete my files").click().run()
    for tab in (app, visit(token).run()):
        assert request_of(tab).sample is not None and "mine.csv" not in tab.sidebar.selectbox[0].options


def test_an_upload_past_the_bound_is_refused_and_nothing_is_lost(clock, app):
    give(app, "Your data", "mine.csv", TABLE)
    assert "no room for large.csv" in words(give(app, "Your data", "large.csv", TABLE * 2_000).warning[0])
    assert request_of(app).title == "mine.csv"


def test_memory_stays_bounded_when_fifty_visitors_each_upload_a_matrix(clock):
    def visitor(seed):
        np.savez(stream := io.BytesIO(), K=np.random.default_rng(seed).random((150, 150)), y=np.arange(150) % 2)
        request = LoadRequest(File.uploaded("mine.npz", stream.getvalue()), options={"kind": "similarity"})
        space = workspace.keep(workspace.Workspace(datasets=Datasets({"mine": request})))
        data = space.join(request.key, request.load).wait(lambda: None)
        wait_for_the_count()
        return weakref.ref(request.file), weakref.ref(data)

    files, datasets = zip(*map(visitor, range(50)), strict=True)
    gc.collect()
    for alive in ([ref() is not None for ref in refs] for refs in (files, datasets)):
        assert 2 <= sum(alive) <= 10**6 / (8 * 150**2)
        assert alive == sorted(alive)


def test_what_a_dataset_remembers_is_counted_and_freed_with_it(clock, monkeypatch):
    def study(space, request):
        data = space.join(request.key, request.load).wait(lambda: None)
        wait_for_the_count()
        before = space.bytes_of_results
        space.join((data.digest, "score"), lambda: sl.view_embedding(data, n_landmarks=3).score).wait(lambda: None)
        wait_for_the_count()
        assert space.bytes_of_results > before + 10_000  # the run itself holds one number
        return weakref.ref(data)

    gc.disable()
    try:
        data = study(workspace.keep(workspace.Workspace()), LoadRequest(File.uploaded("studied.csv", TABLE)))
        assert data() is not None
        monkeypatch.setattr(workspace, "_BYTES_FOR_RESULTS", 1)
        workspace.keep(workspace.Workspace()).join(("another visitor's",), int).wait(lambda: None)
        wait_for_the_count()
        assert data() is None
    finally:
        gc.enable()


def test_an_array_counts_once_and_a_view_counts_as_its_whole():
    whole = np.zeros(10**5)
    assert bytes_held({"twice": [whole, whole], "view": whole[:1]}) == pytest.approx(8e5, rel=0.01)
    assert bytes_held([whole[:1]]) == pytest.approx(8e5, rel=0.01)


def test_the_texts_in_an_array_of_objects_count():
    assert bytes_held(np.array([f"{number:1000}" for number in range(1000)], object)) == pytest.approx(1e6, rel=0.1)


def test_an_upload_that_the_browser_reports_again_is_taken_once(monkeypatch):
    """Streamlit's copy is deleted when it is taken, and a slow page may still send the uploader's old value."""
    drawn, taken = {}, []
    monkeypatch.setattr(uploads.st, "file_uploader", lambda title, **options: drawn.update(options))
    monkeypatch.setattr(uploads.st, "session_state", state := {})
    uploads.uploader("Data", "data", lambda _, file: taken.append(file))
    state[drawn["key"]] = DeletedFile("taken before")
    drawn["on_change"]()
    assert (taken, list(state)) == ([], [drawn["key"]])
