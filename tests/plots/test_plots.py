from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import simlearn as sl
from simlearn.plots.histogram import in_bars, margin_histogram
from simlearn.plots.style import NEUTRAL, OTHER_CLASSES, short_names, text
from simlearn.studies.embedding import view_embedding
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


def test_the_curve_is_of_the_sweeps_own_score_and_only_a_model_is_named_so(data):
    options = {"counts": [2, 5], "sampler": "random", "transfer": None, "cv": 2}
    for n_landmarks, name in ((2, "your model"), ("from counts", "the best choice")):
        sweep = sl.sweep_landmarks(data, n_landmarks=n_landmarks, **options)
        figure = sl.plots.landmark_curves(sweep)
        [ring] = figure.select_traces({"name": name})
        assert (*ring.x, *ring.y) == (sweep.n_landmarks, sweep.score)
    assert figure.layout.yaxis.title.text == "held-out balanced accuracy"
    assert sl.plots.landmark_curves(sweep, "accuracy").layout.yaxis.title.text == "held-out accuracy"


def test_the_histogram_holds_every_item_and_splits_at_zero(data):
    task = sl.check_goodness(data).focus
    bars = sl.plots.margins(task, data.classes).data
    assert sum(bar.y.sum() for bar in bars) == 87
    assert sum(bar.y[bar.x < 0].sum() for bar in bars) == (task.items["margin"] < 0).sum()


def test_the_embedding_draws_every_point_once(data, view):
    figure = sl.plots.embedding(view, data.classes)
    assert sum(len(trace.hovertext) for trace in figure.data if trace.hovertext is not None) == len(view.points)


@pytest.mark.parametrize("count", [3, 26, 60])
def test_every_bar_leads_back_to_its_own_items_and_names_their_class(count):
    classes, rng = [f"<c{code}" for code in range(count)], np.random.default_rng(0)
    labels, values = pd.Series(classes * 10), pd.Series(rng.normal(size=10 * count) + np.tile(range(count), 10) / 9)
    figure = margin_histogram(labels, values, classes, "margin", focus=classes[-1])
    times_found = np.zeros(len(values))
    for trace in figure.data[:: 1 + count // 10]:
        for bar, middle, hover in zip(trace.customdata, trace.x, trace.hovertext, strict=True):
            inside = in_bars(figure, [bar], labels, values, classes)
            assert (abs(values[inside] - middle) <= trace.width / 2 + 1e-12).all()
            assert hover.startswith(f"{trace.name}<br>{inside.sum()} item")
            assert trace.name in (OTHER_CLASSES, *map(text, set(labels[inside])))
            times_found += inside
    assert times_found.max() == 1
    assert in_bars(figure, [bar for trace in figure.data for bar in trace.customdata], labels, values, classes).all()
    names = {trace.marker.color: trace.name for trace in figure.data}
    assert len(names) == len(figure.data) == min(count, 11)
    assert text(classes[-1]) in names.values()
    assert names.get(NEUTRAL) == (OTHER_CLASSES if count > 10 else None)


def test_of_many_classes_the_chosen_or_most_confused_are_in_colour():
    X, y = blobs(150, classes=15, spread=0.01)
    X[y == 12] = X[y == 13]
    data = sl.Dataset.from_items(X, y)
    view = view_embedding(data, n_landmarks=40, sampler="random", transfer=None, cv=2)
    for highlight, expected in ((None, {"12", "13"}), ([3], {"3"})):
        figure = sl.plots.embedding(view, data.classes, highlight=highlight)
        keys = {trace.marker.color: trace.name for trace in figure.data if trace.name and trace.legendgroup}
        assert keys.pop(NEUTRAL) == OTHER_CLASSES
        assert expected <= set(keys.values())
        assert len(keys) == (6 if highlight is None else 1)
        assert sum(len(trace.hovertext) for trace in figure.data if trace.hovertext is not None) == len(view.points)


def test_the_confusion_matrix_shows_its_counts_and_keeps_names_as_text(data):
    found = sl.diagnose(data)
    figure = sl.plots.confusion(found)
    assert [[int(cell or 0) for cell in row] for row in figure.data[0].text] == found.confusion.to_numpy().tolist()
    assert "&lt;img" in str(figure.to_dict())
    assert "<img" not in str(figure.to_dict())

    counts = 9 * np.eye(60, dtype=int)
    counts[58, 59] = 4
    many = sl.plots.confusion(replace(found, confusion=pd.DataFrame(counts))).layout.yaxis
    assert (len(many.ticktext), many.ticktext[-2:], "of 60" in many.title.text) == (20, ("58", "59"), True)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["a<b", None, 3], ["a&lt;b", "unlabelled", "3"]),
        ([f"Capital letter {letter} from twenty typefaces" for letter in "AB"], ["…A…", "…B…"]),
        (
            ["k__Bacteria;p__Firmicutes;c__Bacilli", "k__Bacteria;p__Firmicutes;c__Clostridia", "x"],
            ["…Bacilli", "…Clostridia", "x"],
        ),
        ([f"{'a' * 20}{digit}{'b' * 20}" for digit in "12"], [f"{'a' * 14}…{'b' * 13} ({digit})" for digit in "12"]),
    ],
)
def test_long_names_are_shortened_and_still_differ(names, expected):
    assert short_names(names) == expected
