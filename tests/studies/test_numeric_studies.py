"""The studies that fit models, for a number as the target."""

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import mean_absolute_error, r2_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.preprocessing import KernelCenterer

import simlearn as sl
from simlearn.data.target import Numbers
from simlearn.learn.baselines import Kernel, kernel_ridge, nearest_neighbours
from simlearn.studies.compare.mixing import mix_of
from tests.problems import gaussian, wave

X, Y = wave(120)
DATA = sl.Dataset.from_items(X, Y, task="regression")
QUICK = {"sampler": "greedy", "transfer": None, "cv": 3}


@pytest.fixture(scope="module")
def view():
    return sl.view_embedding(DATA, n_landmarks=20, **QUICK)


def test_the_embedding_is_scored_as_scikit_learn_does_and_coloured_by_the_target(view):
    true, predicted = view.predictions["label"], view.predictions["prediction"]
    assert (view.r2, view.mae) == pytest.approx((r2_score(true, predicted), mean_absolute_error(true, predicted)))
    coloured = np.concatenate([trace.marker.color for trace in sl.plots.embedding(view, ()).data[:3]])
    assert sorted(coloured) == sorted(Y)
    assert sl.plots.residuals(view).data[0].y == pytest.approx((true - predicted).to_numpy())
    with pytest.raises(sl.InputError, match="classifier_margins needs classes"):
        sl.plots.classifier_margins(view, ())


def test_the_curve_rises_and_agrees_with_the_embedding(view):
    sweep = sl.sweep_landmarks(DATA, [1, 20, 40], baselines=True, **QUICK)
    curves = sweep.curves.set_index("n_landmarks")
    assert (curves["r2"][20], curves["mae"][20]) == pytest.approx((view.r2, view.mae))
    assert sweep.sufficient_count == 20
    assert sweep.summary.startswith(
        f"A model of 20 landmarks does as well as any larger one that was tried. "
        f"Its R² on held-out items is {view.r2:.3f}"
    )
    assert sweep.baselines["method"].tolist() == ["k nearest neighbours", "kernel ridge"]
    assert sweep.baselines["r2"].min() > 0.7
    assert curves["r2"].tolist() in [list(trace.y) for trace in sl.plots.landmark_curves(sweep).data]


def test_no_count_suffices_for_noise():
    sweep = sl.sweep_landmarks(sl.Dataset.from_items(X, Y[::-1], task="regression"), [2, 10], **QUICK)
    assert sweep.sufficient_count is None


def test_the_baselines_are_scikit_learns():
    K = gaussian(X)
    kernel, new = Kernel(K[:80, :80], Numbers.of_values(Y[:80]), np.ones(80)), K[80:, :80]
    [(by_neighbours, _)], [(by_ridge, _)] = nearest_neighbours(kernel, [5]), kernel_ridge(kernel, [0.5])
    neighbours = KNeighborsRegressor(5, metric="precomputed").fit(1 - kernel.values, Y[:80])
    assert by_neighbours(new)[:, 0] == pytest.approx(neighbours.predict(1 - new))
    centre = KernelCenterer().fit(kernel.values)
    centred, mean = centre.transform(kernel.values), Y[:80].mean()
    ridge = KernelRidge(0.5 * centred.diagonal().mean(), kernel="precomputed").fit(centred, Y[:80] - mean)
    assert by_ridge(new)[:, 0] == pytest.approx(ridge.predict(centre.transform(new)) + mean)


def test_two_halves_of_a_number_do_better_together():
    noise = np.random.default_rng(1).normal(size=(120, 1))
    halves = {"wave": X[:, :1], "slope": X[:, 1:], "noise": noise}
    datasets = {name: sl.Dataset.from_items(items, Y, task="regression") for name, items in halves.items()}
    found = sl.compare_similarities(datasets, n_landmarks=15, cv=3, drop_costs=True)
    table, costs = found.table.set_index("name"), found.contributions.set_index("name")
    assert (found.best, table["verdict"]["noise"]) == ("wave", "not good")
    assert table["check_r2"]["wave"] == sl.check_goodness(datasets["wave"], cv=3).r2
    assert table["r2_standing"]["all"] == table["check_standing"]["mix"] == "better"
    assert costs["r2_drop_cost_low"]["slope"] > 0 >= costs["r2_drop_cost_low"]["noise"]
    assert not [name for name in table if "accuracy" in name]
    assert "%" not in found.summary
    assert list(sl.plots.ranking(found).data[1].x) == found.ranking()["r2"].tolist()


def test_a_mix_for_a_number_rests_on_the_similarity_that_predicts_it_best():
    options = {"labels": sl.sample_file("soil_labels.csv"), "label": "pH", "task": "regression"}
    names = ("bray-curtis", "rbf", "laplacian")
    datasets = {name: sl.load(sl.sample_file("soil.csv"), similarity=name, **options) for name in names}
    best = np.argmax([sl.check_goodness(data).r2 for data in datasets.values()])
    assert mix_of(datasets).weights[best] > 0.5
