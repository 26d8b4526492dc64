import html
import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold

import simlearn as sl
from simlearn.data import side_by_side
from simlearn.evaluate import held_out
from simlearn.studies.compare.mixing import fitted_mix
from tests.problems import AWKWARD_NAMES, blobs

X, Y = blobs(60, 3, spread=0.5)
QUICK = {"counts": [2, 5], "n_landmarks": 5, "sampler": "random", "transfer": None, "cv": 3}
IDS = [f"</script><b>{number}" for number in range(60)]


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    labels = np.array(AWKWARD_NAMES)[np.where(np.arange(60) == 0, 1, Y)]
    data, path = sl.Dataset.from_items(X, labels, ids=IDS), tmp_path_factory.mktemp("report") / "report.html"
    return data, sl.write_report(data, path, title="<i>mine</i>.csv", **QUICK), path.read_text(encoding="utf-8")


def test_the_report_holds_what_the_studies_give(written):
    data, found, page = written
    goodness, sweep = sl.check_goodness(data, cv=3), sl.sweep_landmarks(data, baselines=True, **QUICK)
    words = html.unescape(re.sub(r"<script.*?</script>", "", page, flags=re.DOTALL))
    for expected in (
        goodness.summary,
        sweep.summary,
        found.methods,
        "SVM clipped",
        IDS[0],
        "random_state",
        np.__version__,
    ):
        assert expected in words
    assert f"{goodness.balanced_accuracy:.1%}" in found.methods
    assert "stratified 3-fold" in found.methods
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["versions"]["simlearn"] == sl.__version__


def test_the_json_holds_each_result_whole(written):
    data, found, _ = written
    assert found.to_dict()["diagnosis"] == found.diagnosis.to_dict()
    assert found.to_dict()["diagnosis"]["confusion"]["labels"] == list(data.classes)


def test_no_name_becomes_markup(written):
    page = written[2]
    assert not any(markup in page for markup in ("<img src=x", "</script><b>", "<i>mine"))


@pytest.mark.parametrize(
    ("per_item", "options", "phrase"),
    [
        ({"groups": np.arange(60) // 3}, {}, "in 3-fold cross-validation, keeping each group on one side"),
        ({"split": np.arange(60) >= 39}, {}, "a fixed split into 39 training and 21 test items"),
        ({}, {"cv": KFold(2, shuffle=True), "transfer": np.tanh}, "2 given splits"),
        ({"similarity": lambda a, b: a @ b}, {"max_items": 30}, "a random sample of 30 of 60 labelled items"),
    ],
)
def test_the_methods_say_what_was_really_done(tmp_path, per_item, options, phrase):
    data = sl.Dataset.from_items(X, Y, **per_item)
    assert phrase in sl.write_report(data, tmp_path / "r.html", baselines=False, **QUICK | options).methods


def test_the_methods_say_how_the_model_was_scored(tmp_path, monkeypatch):
    monkeypatch.setattr(held_out, "ENOUGH_FOR_A_MODEL", 30)
    options = QUICK | {"n_landmarks": "auto", "baselines": False}
    found = sl.write_report(sl.Dataset.from_items(X, Y), tmp_path / "r.html", **options)
    for phrase in (
        "stratified 3-fold",
        f"{found.embedding.n_landmarks} landmarks",
        "on a sample of 40 items",
    ):
        assert phrase in found.methods


def test_a_mix_is_reported_as_refitted(tmp_path):
    both = side_by_side({name: sl.Dataset.from_items(X, Y > 0, similarity=name) for name in ("rbf", "cosine")})
    found = sl.write_report(fitted_mix(both, 0), tmp_path / "r.html", baselines=False, **QUICK)
    assert "refitted within each training fold" in found.methods


def test_a_place_that_cannot_be_written_is_refused_before_the_work(tmp_path):
    with pytest.raises(sl.InputError, match="a folder that exists"):
        sl.write_report(None, tmp_path / "nowhere" / "r.html")


def test_results_read_as_a_summary_in_a_notebook(written):
    data, found, _ = written
    view = sl.view_embedding(data, n_landmarks=3, sampler="random", transfer=None, cv=2)
    for shown in (found, found.goodness, found.diagnosis, found.sweep, found.overview, view):
        assert repr(shown).startswith(shown.summary)
        assert len(repr(shown)) < 2_000
        assert html.escape(shown.summary) in shown._repr_html_()
    model = sl.fit(data, n_landmarks=3, sampler="random", transfer=None)
    assert model.summary in model._repr_html_()
    assert "too optimistic" in sl.fit_representatives(np.eye(2), [0, 1], gammas=[0.1], taus=[1])._repr_html_()
    for shown in (data, data.reading, found.goodness, found.goodness.focus, found.diagnosis):
        assert "<img" not in shown._repr_html_()
        assert "&lt;img src=x" in shown._repr_html_()


def test_a_sample_file_loads_and_no_other_path_does():
    assert len(pd.read_csv(sl.sample_file("rings.csv"))) == 300
    with pytest.raises(sl.InputError, match=r"Choose one of: .*rings\.csv"):
        sl.sample_file("../pyproject.toml")
