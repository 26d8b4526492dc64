"""The pages, their Python, the report and the command line say the same of a table, a matrix and a graph."""

import html
import json
import re
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from simlearn.ui.shell import head_start
from simlearn.ui.shell.router import PAGES
from simlearn.ui.state import studies
from simlearn.ui.state.requests import File, LoadRequest
from simlearn.ui.widgets import show
from tests.marks import slow
from tests.problems import blobs
from tests.ui.driving import (
    CLASS_VIEWS,
    THROUGH_THE_LANDMARKS,
    answer,
    control,
    on_tab,
    open_page,
    opened_on,
    request_of,
    run_snippet,
    snippet,
    space_of,
    visit,
    words,
)

X, Y = blobs(30, classes=3, spread=0.6)
IDS = np.array([f"item{number}" for number in range(30)])
DISTANCES = cdist(X, X)
NEAREST = DISTANCES.argsort(axis=1)[:, 1:6].ravel()
FILES = {
    "table": pd.DataFrame(X).add_prefix("f").assign(id=IDS),
    "matrix": pd.DataFrame(DISTANCES, IDS, IDS).reset_index(names=""),
    "graph": pd.DataFrame({"source": IDS.repeat(5), "target": IDS[NEAREST]}),
}
# A search in which the last item finds only itself, so that it is named as no class.
HITS = FILES["graph"].assign(score=1 / DISTANCES[np.arange(30).repeat(5), NEAREST])
HITS = HITS[(IDS[-1] != HITS).all(axis=1)]
FILES["hits"] = pd.concat([HITS, pd.DataFrame({"source": IDS, "target": IDS, "score": 99})])
RECIPE = {"sampler": "random", "transfer": "sign", "learner": "least-squares"}
FLAGS = [f"--{name}={value}" for name, value in RECIPE.items()]
DATA = ["mine.csv", "--labels=labels.csv"]


@pytest.fixture(params=["table", "matrix", "graph"])
def mine(request, tmp_path, monkeypatch):
    """The app on the visitor's files, which are also in the working folder."""
    monkeypatch.chdir(tmp_path)
    FILES[request.param].to_csv("mine.csv", index=False)
    pd.DataFrame({"id": IDS, "label": np.array(["it's", 'say "no"', "c"])[Y]}).to_csv("labels.csv", index=False)
    files = [File.uploaded(name, Path(name).read_bytes()) for name in ("mine.csv", "labels.csv")]
    choices = (
        RECIPE
        | THROUGH_THE_LANDMARKS
        | {"n_landmarks": 7, "baselines": False, "try the example": True, "spectrum": True}
    )
    return opened_on(LoadRequest(*files), choices).run()


def with_results(app):
    """After a click on the button that a slow study waits for, if there is one."""
    waiting = [button for button in app.main.button if re.match("Fit the|Measure the curves|Try \\d", button.label)]
    assert not (waiting[0].click().run() if waiting else app).exception
    return app


def every_tab(app):
    for page in (name for name, entry in PAGES.items() if entry.uses != "nothing"):
        tabs = [tab.label for tab in with_results(open_page(app, page)).tabs]
        for tab in [*tabs, *(CLASS_VIEWS if "Class by class" in tabs else ())] or [None]:
            yield f"{page}: {tab}", with_results(on_tab(app, page, tab) if tab else app)


def figures_in(text):
    return set(re.findall(r"\d+\.\d%", text))


@pytest.mark.parametrize("mine", ["table", "matrix", slow("graph"), slow("hits")], indirect=True)
def test_the_python_under_every_tab_draws_and_prints_what_the_tab_shows(mine, capsys):
    drawn = 0
    for place, app in every_tab(mine):
        if snippet(app) is None:
            assert place.startswith("compare"), place  # there may be nothing to compare or to tune
            continue
        names = run_snippet(app)
        assert figures_in(answer(app)) <= figures_in(capsys.readouterr().out), place
        if "figure" in names:
            on_the_page = [json.loads(chart.proto.spec)["data"] for chart in app.get("plotly_chart")]
            assert json.loads(names["figure"].to_json())["data"] in on_the_page, place
            drawn += 1
    assert drawn >= 10


def test_the_pages_the_report_and_the_commands_agree(mine, run, monkeypatch):
    reports, make = [], studies.report_html
    monkeypatch.setattr(studies, "report_html", lambda recipe: reports.append(make(recipe)))
    said = {page: answer(with_results(open_page(mine, page))) for page in ("goodness", "embedding", "landmarks")}
    curves = mine.dataframe[0].value.set_index("n_landmarks")
    assert f"held-out items is {curves['balanced_accuracy'][7]:.1%}" in said["embedding"]

    control(mine.button, "Make a report").click().run()
    run("report", *DATA, *FLAGS, "--n-landmarks=7", "--no-baselines")
    for report in (reports[0].decode(), Path("report.html").read_text(encoding="utf-8")):
        assert all(sentence in html.unescape(report) for sentence in said.values())
    assert json.loads(run("check", *DATA, "--json")[1])["summary"] == said["goodness"]
    assert json.loads(run("sweep", *DATA, *FLAGS, "--n-landmarks=7", "--json")[1])["summary"] == said["landmarks"]


@pytest.mark.parametrize("mine", ["table"], indirect=True)
def test_the_head_start_leaves_the_pages_no_study_to_run(mine):
    space = space_of(mine)
    del space.choices["baselines"], space.choices["view"]
    request = request_of(mine)
    space.join(("ahead",), lambda: head_start.study(request)).wait(lambda: None)
    known = set(space.runs)
    for page in ("goodness", "embedding", "landmarks", "compare", "predict"):
        assert not open_page(mine, page).exception
        assert mine.get("plotly_chart") or mine.dataframe, page
    assert [
        what
        for _, what, *_ in set(space.runs) - known
        if not re.search("examples|predictions|reasons|previews", str(what))
    ] == []


def test_a_downloaded_model_reopens_without_its_data_and_predicts_the_same(mine, run, monkeypatch):
    downloads = {}
    monkeypatch.setattr(show, "download_file", lambda _, content, name, *__, **___: downloads.update({name: content}))
    with_results(open_page(mine, "predict"))
    model, new, before = (
        downloads[name]() for name in ("mine_label.simlearn", "example_new_items.csv", "new_predictions.csv")
    )
    downloads.clear()

    other = visit(page="data").run()
    control(other.file_uploader, "Your data").upload("model.simlearn", model).run()
    control(open_page(other, "predict").file_uploader, "New items").upload("new.csv", new).run()
    assert "Saved model" in words(other.main.caption[0])
    assert "for 'label'" in " ".join(map(words, other.main.caption))
    assert "landmarks.csv" in downloads
    assert request_of(other).sample is not None
    assert downloads["new_predictions.csv"]() == before

    Path("model.simlearn").write_bytes(model)
    Path("new.csv").write_bytes(new)
    assert (
        run_snippet(other)["predictions"]["prediction"].tolist() == pd.read_csv(BytesIO(before))["prediction"].tolist()
    )
    run("fit", *DATA, *FLAGS, "--n-landmarks=7", "-o", "fitted.simlearn")
    run("predict", "fitted.simlearn", "new.csv", "-o", "predictions.csv")
    assert Path("predictions.csv").read_bytes() == before
