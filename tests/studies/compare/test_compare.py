import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.model_selection import KFold

import simlearn as sl
from simlearn.data import side_by_side
from simlearn.studies.compare.mixing import fitted_mix
from simlearn.studies.compare.run import ComparisonStudy
from simlearn.studies.goodness.study import GoodnessStudy
from tests.problems import blobs, two_halves

QUICK = {"n_landmarks": 10, "cv": 3}


def named(views, y, **options):
    return {f"view{number}": sl.Dataset.from_items(view, y, **options) for number, view in enumerate(views)}


HALVES = named(*two_halves(200, useless=1))


@pytest.fixture(scope="module")
def halves():
    return sl.compare_similarities(HALVES, drop_costs=True, **QUICK)


def test_two_halves_do_better_together(halves):
    table = halves.to_frame().set_index("name")
    assert table.index.tolist() == ["view0", "view1", "view2", "all", "mix"]
    assert table["verdict"].tolist() == ["weak", "weak", "not good", "good", "good"]
    assert table["accuracy"][3:].min() > table["accuracy"][:3].max() + 0.1
    assert table["accuracy_standing"][2:].tolist() == ["worse", "better", "better"]
    assert sorted(table["error_standing"][:2]) == ["best", "no real difference"]
    assert table["comparisons"][:4].tolist() == [10, 10, 10, 30]
    assert table["gamma"].isna().tolist() == [False, False, False, True, False]
    assert halves.weights["view2"] < 0.1
    assert halves.advised == "mix"


def test_the_useless_one_contributes_nothing_and_costs_nothing_to_drop(halves):
    found = halves.contributions
    assert found["share"].sum() == pytest.approx(1)
    assert found["share"][2] < 0.05
    assert (found["drop_cost_low"] > 0).tolist() == [True, True, False]


def test_each_row_is_what_the_studies_of_one_similarity_give(halves):
    table = halves.to_frame().set_index("name")
    for name, data in (("view1", HALVES["view1"]), ("mix", halves.mix)):
        assert table.loc[name, "balanced_error"] == sl.check_goodness(data, cv=3).balanced_error
        sweep = sl.sweep_landmarks(data, [10], cv=3)
        assert table.loc[name, "accuracy"] == pytest.approx(sweep.curves["accuracy"][0])


def test_the_mix_is_the_weighted_sum_and_the_result_is_plain(halves):
    rows = np.arange(200)
    expected = sum(weight * HALVES[name].block(rows, rows) for name, weight in halves.weights.items())
    assert halves.mix_matrix().to_numpy() == pytest.approx(expected, abs=1e-6)
    assert json.loads(json.dumps(halves.to_dict(), allow_nan=False))["weights"] == halves.weights
    assert len(sl.plots.ranking(halves).data[0].x) == 5
    assert len(sl.plots.contributions(halves).data) == 3


def test_a_mix_chosen_among_noise_is_at_chance_only_because_each_fold_refits_it():
    def errors(seed):
        noise = side_by_side(named(np.random.default_rng(seed).normal(size=(40, 60, 2)), np.arange(60) % 2))
        mix = fitted_mix(noise, 0)
        return [sl.check_goodness(data, cv=3).balanced_error for data in (mix, noise.mixed(mix.weights))]

    refitted, frozen = np.mean([errors(seed) for seed in range(6)], axis=0)  # one seed scatters by 0.06
    assert refitted > 0.44 > frozen


def test_no_study_lets_a_mix_see_the_labels_that_it_is_scored_on():
    both, seen = side_by_side(named(*two_halves(60))), []

    def weigh(several, rows):
        seen.append(rows.tolist())
        return np.array([0.5, 0.5])

    cv = [(np.arange(40), np.arange(40, 60))]
    recipe = {"sampler": "random", "transfer": None, "cv": cv}
    sl.check_goodness(both.mixed(np.array([1.0, 0.0]), weigh), transfer="sign", kernel=True, cv=cv)
    sl.sweep_landmarks(both.mixed(np.array([1.0, 0.0]), weigh), [5], **recipe)
    assert seen == [list(range(40))] * 2
    for study in (sl.view_embedding, sl.fit):  # they also fit the final model, which is not scored
        seen.clear()
        study(both.mixed(np.array([1.0, 0.0]), weigh), n_landmarks=5, cv=cv)
        assert [rows for rows in seen if max(rows) >= 40] == [list(range(60))]
        assert list(range(40)) in seen


def test_noise_alone_is_not_called_good():
    result = sl.compare_similarities(
        named(np.random.default_rng(0).normal(size=(6, 120, 2)), np.arange(120) % 2), **QUICK
    )
    assert set(result.table["verdict"]) == {"not good"}
    assert result.summary.startswith("None of the 6")
    assert result.advised is None


def test_a_rare_class_does_not_make_all_look_useless_or_perfect():
    views, _ = two_halves(240)
    y = (views[0, :, 0] + views[1, :, 0] + 0.8 * np.random.default_rng(1).normal(size=240) > 1.9).astype(int)
    row = sl.compare_similarities(named(views, y), learner="svm", **QUICK).table.iloc[2]
    assert row["balanced_error"] == pytest.approx(1 - row["balanced_accuracy"])
    assert 0.05 < row["balanced_error"] < 0.25


def test_guessing_the_largest_class_is_not_quoted_as_skill():
    views, y = np.random.default_rng(0).normal(size=(2, 150, 2)), (np.arange(150) < 20).astype(int)
    views[0, :, 0] += 1.3 * y
    summary = sl.compare_similarities(named(views, y), learner="least-squares", **QUICK).summary
    assert "86.7%" not in summary
    assert "model of 'view1'" not in summary


def test_the_luck_of_a_small_training_side_is_no_real_lead():
    def standing(seed):
        views, y = np.random.default_rng(seed).normal(size=(2, 240, 4)), np.arange(240) % 2
        views[:, :, 0] += 1.5 * y
        datasets = named(views, y, split=np.arange(240) >= 12)
        first, second = (GoodnessStudy(data).predictions.held_out_errors for data in datasets.values())
        return [
            replace(first, scored_per_trained=ratio).gain_over(second).direction
            for ratio in (first.scored_per_trained, 0)
        ]

    widened, unwidened = (np.array([standing(seed) for seed in range(30)]) != "no real difference").sum(axis=0)
    assert widened <= 1 < 4 <= unwidened


def test_classes_that_merge_keep_all_from_being_good():
    X, y = blobs(240, 6, spread=0.3)
    y = np.where((y == 0) & (np.arange(240) % 12 == 0), 6, y)
    table = sl.compare_similarities(named([X, X**2], y), learner="least-squares", n_landmarks=30, cv=2).table
    assert (table["high"] < 0.25).all()  # by its error alone, every row is good
    assert set(table["verdict"]) == {"weak"}


def test_a_shuffling_splitter_gives_every_similarity_the_same_folds():
    same = {"a": HALVES["view0"], "b": HALVES["view0"]}
    table = sl.compare_similarities(same, n_landmarks=5, learner="svm", cv=KFold(2, shuffle=True)).table
    assert table["balanced_error"][0] == table["balanced_error"][1]
    assert table["accuracy_standing"][:2].tolist() == ["best", "no real difference"]


def test_a_costly_similarity_is_sampled_with_the_others_and_its_pairs_are_computed_once():
    (first, second), y = two_halves(80)
    calls = []

    def slow(a, b):
        calls.append((a[0], b[0]))
        return -abs(a[0] - b[0])

    datasets = {"slow": sl.Dataset.from_items(first, y, similarity=slow), "quick": sl.Dataset.from_items(second, y)}
    result = sl.compare_similarities(datasets, max_items=50, learner="svm", **QUICK)
    assert len(calls) == len(set(calls)) < 80**2
    assert "sample of 50 of the 80" in result.notes[0]
    assert len(result.mix) == 80
    assert result.mix.members["slow"].measure.function is slow


def test_a_known_similarity_is_not_judged_again():
    known = {}
    options = {"n_landmarks": 5, "learner": "svm", "cv": 2}
    first = ComparisonStudy({name: HALVES[name] for name in ("view0", "view1")}, **options).report(known=known)
    second = ComparisonStudy(HALVES, **options).report(known=known)
    assert second.goodness["view1"] is first.goodness["view1"]
    assert len(known) == 3


@pytest.mark.parametrize(
    ("datasets", "cause"),
    [
        ({"a": HALVES["view0"]}, "only one similarity"),
        (list(HALVES.values()), "dict of datasets"),
        ({"a": HALVES["view0"], "b": np.eye(3)}, "'b' is a ndarray"),
        ({"a": HALVES["view0"], "mix": HALVES["view1"]}, "'mix' is kept"),
    ],
)
def test_bad_input_is_named(datasets, cause):
    with pytest.raises(sl.InputError, match=cause):
        sl.compare_similarities(datasets)


def test_the_first_ranking_does_not_wait_for_a_whole_report(monkeypatch):
    def stop(ranking):
        raise InterruptedError(ranking)

    monkeypatch.setattr(GoodnessStudy, "report", lambda study: pytest.fail("It has slow imports."))
    with pytest.raises(InterruptedError) as stopped:
        ComparisonStudy(HALVES, **QUICK).report(so_far=stop)
    assert stopped.value.args[0]["name"].tolist() == ["view0"]
