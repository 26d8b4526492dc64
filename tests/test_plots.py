import numpy as np
import pytest

import simlearn as sl
from simlearn.studies.embedding_view import view_embedding
from simlearn.studies.overview import overview
from tests.problems import blobs

HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def data():
    X, y = blobs(90, classes=3)
    labels = np.array([HOSTILE, "b", "c"], dtype=object)[y]
    labels[:3] = None
    return sl.Dataset.from_items(X, labels, ids=[f"<b>{n}" for n in range(90)])


@pytest.fixture(scope="module")
def view(data):
    return view_embedding(data, n_landmarks=40, sampler="random", transfer="ftune-m", unlabelled=True, cv=2)


def test_a_class_keeps_its_colour_and_its_name_stays_text(data, view):
    result = sl.check_goodness(data, transfer="sign")
    histograms = [
        sl.plots.margins(result.focus, data.classes),
        sl.plots.pair_margins(result.pair_goodness, data.classes),
        sl.plots.classifier_margins(view, data.classes),
    ]
    scatters = [sl.plots.embedding(view, data.classes, *options) for options in ((2,), (3,), (2, HOSTILE))]
    colours = {trace.marker.color for figure in histograms + scatters for trace in figure.data if trace.name == "b"}
    assert len(colours) == 1
    for figure in (
        *histograms,
        *scatters,
        sl.plots.heatmap(overview(data)),
        sl.plots.validation_curve(view, data.classes),
    ):
        drawn = str(figure.to_dict())
        assert "&lt;img" in drawn
        assert "<img" not in drawn
        assert "<b>" not in drawn


def test_the_histogram_holds_every_item_and_splits_at_zero(data):
    task = sl.check_goodness(data).focus
    bars = sl.plots.margins(task, data.classes).data
    assert sum(bar.y.sum() for bar in bars) == 87
    assert sum(bar.y[bar.x < 0].sum() for bar in bars) == (task.items["margin"] < 0).sum()


def test_the_embedding_draws_every_point_once(data, view):
    figure = sl.plots.embedding(view, data.classes)
    assert sum(len(trace.hovertext or ()) for trace in figure.data) == len(view.points)
