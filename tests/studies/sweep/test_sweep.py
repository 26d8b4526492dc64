import json
import re
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import LeaveOneOut, StratifiedShuffleSplit

import simlearn as sl
from simlearn.evaluate.held_out import hold_out
from simlearn.learn.landmark_method import LandmarkMethod
from simlearn.studies.sweep.result import Point, summarise_sweep
from tests.fitting import fitted, predictions_from
from tests.problems import blobs, digit_similarities, families, gaussian, noise, xor


def test_a_row_per_method_count_and_split():
    result = sl.sweep_landmarks(
        sl.Dataset.from_items(*xor(150)), [1, 10], sampler=["random", "dselect"], transfer=[None, "sign"], cv=3
    )
    frame = result.to_frame()
    assert frame.groupby(["method", "n_landmarks", "split"]).size().tolist() == [1] * 24
    accuracy = frame.groupby("n_landmarks")["accuracy"].mean()
    assert accuracy[1] < 0.8 < 0.95 < accuracy[10]
    assert result.sufficient_count == 10
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["summary"] == result.summary
    assert "still rising at 10 landmarks (" in result.summary and " / " not in result.summary


def test_a_split_scores_what_the_estimator_scores():
    K, y = digit_similarities(200)
    y = y % 3 == 0
    train, test = np.arange(120), np.arange(120, 200)
    [row] = sl.sweep_landmarks(sl.Dataset.from_matrix(K, y), [2], cv=[(train, test)]).to_frame().to_dict("records")
    right = (
        sl.LandmarkClassifier("precomputed", n_landmarks=2, class_weight="balanced")
        .fit(K[:120, :120], y[train])
        .predict(K[120:, :120])
        == y[test]
    )
    assert row["accuracy"] == right.mean() < 1
    assert row["balanced_accuracy"] == pytest.approx(np.mean([right[y[test] == c].mean() for c in (False, True)]))


def test_choosing_by_the_labels_does_not_leak():
    data = sl.Dataset.from_matrix(noise(300), np.arange(300) % 2)
    result = sl.sweep_landmarks(data, [5, 30], sampler=["auto", "representative"], transfer=["auto", "ftune-s"], cv=3)
    assert result.to_frame()["accuracy"].mean() == pytest.approx(0.5, abs=0.05)
    assert result.sufficient_count is None
    assert result.summary.endswith("No count tried is shown to beat guessing.")


def test_groups_stay_in_one_fold():
    rng = np.random.default_rng(0)
    X, y = np.repeat(rng.normal(size=(60, 20)), 3, axis=0), np.repeat(np.arange(60) % 2, 3)
    fooled, honest = (
        sl.sweep_landmarks(sl.Dataset.from_items(X, y, groups=groups), [100], transfer=None).curves["accuracy"][0]
        for groups in ("none", np.arange(180) // 3)
    )
    assert honest < 0.65 < 0.9 < fooled


def test_counts_past_the_training_set_are_cut_and_unlabelled_items_extend_it():
    X, y = blobs(60)
    data = sl.Dataset.from_items(X, [*y[:20], *[None] * 40])
    cut, extended = (sl.sweep_landmarks(data, [5, 50, 99], unlabelled=use) for use in (False, True))
    assert cut.curves["n_landmarks"].tolist() == [5, 16]
    assert extended.curves["n_landmarks"].tolist() == [5, 50, 56]
    assert "only 16 items" in cut.notes[-1]


def test_workers_and_splitters_give_the_same_answer():
    (X, y), cv = blobs(80, spread=2), StratifiedShuffleSplit(2, test_size=0.3, random_state=0)
    serial, parallel = (
        sl.sweep_landmarks(sl.Dataset.from_items(X, y), [3], cv=cv, n_jobs=n).to_frame() for n in (None, 2)
    )
    pd.testing.assert_frame_equal(serial, parallel)


def test_two_lambdas_are_two_methods():
    result = sl.sweep_landmarks(sl.Dataset.from_items(*blobs(40)), [3], transfer=[lambda z: z, lambda z: z**3], cv=2)
    assert result.curves["method"].nunique() == 2


def test_the_summary_says_when_a_baseline_wins():
    X, y = xor(120)
    result = sl.sweep_landmarks(sl.Dataset.from_matrix(gaussian(X, width=1), y), [1], baselines=True, cv=3)
    needs = result.baselines.set_index("method")["comparisons"]
    assert "A baseline does better" in result.summary
    assert result.baselines["accuracy"].min() > 0.9
    assert needs["SVM as it is"] <= needs["SVM clipped"] == needs["k nearest neighbours"] == 80


def point(held_out, count, recalls, options=LandmarkMethod.of()):  # noqa: B008
    """Of two classes, of which each has that share of its items right."""
    codes = held_out.target.codes
    is_right = pd.Series(codes).groupby(codes).cumcount().to_numpy() < (np.bincount(codes) * recalls)[codes]
    found = predictions_from(held_out, np.eye(2)[np.where(is_right, codes, 1 - codes)])
    return Point("m" if options else "b", count, found, options)


def test_the_count_that_suffices_must_hold_up_in_balanced_accuracy():
    held_out = hold_out(sl.Dataset.from_matrix(np.eye(400), np.arange(400) < 12), 2, 0)
    points = [
        point(held_out, count, recalls) for count, recalls in ((2, (1, 0)), (10, (0.972, 0.8)), (50, (0.975, 0.8)))
    ]
    result = summarise_sweep(points, [], held_out, (), 200)
    assert (result.sufficient_count, result.majority_rate) == (10, 0.97)
    assert result.curves["accuracy"].tolist() == pytest.approx([0.97] * 3, abs=0.003)


@pytest.mark.parametrize(
    "options", [{"cv": 20}, {"cv": 5, "groups": np.arange(200) // 5}], ids=["many folds", "groups"]
)
def test_folds_that_lack_a_rare_class_do_not_lift_balanced_accuracy(options):
    X = np.random.default_rng(0).normal(size=(200, 3))
    data = sl.Dataset.from_items(X, np.arange(200) < 10, groups=options.get("groups"))
    result = sl.sweep_landmarks(data, [5], sampler="random", transfer=None, class_weight=None, cv=options["cv"])
    assert result.to_frame()["balanced_accuracy"].mean() == pytest.approx(0.5, abs=0.03)


def test_a_perfect_classifier_beats_guessing_when_each_fold_is_one_class():
    data = sl.Dataset.from_items(*blobs(30, spread=0.2))
    result = sl.sweep_landmarks(data, pd.Series([4.0]), sampler="random", transfer=None, C=10, cv=LeaveOneOut())
    assert (result.sufficient_count, result.chance_rate) == (4, 0.5)


def test_baselines_pay_for_both_directions_of_an_asymmetric_matrix():
    X, y = blobs(40)
    data = sl.Dataset.from_matrix(np.triu(gaussian(X)), y)
    assert sl.sweep_landmarks(data, [2], baselines=True, cv=2).baselines["comparisons"].max() == 40


def test_the_sweep_so_far_is_that_of_the_counts_done():
    data, seen = sl.Dataset.from_items(*blobs(90, spread=2.5)), []
    whole = sl.sweep_landmarks(data, [2, 6, 9], cv=2, so_far=seen.append)
    assert [sweep.curves["n_landmarks"].tolist() for sweep in seen] == [[2], [2, 6]]
    assert seen[1].curves.equals(whole.curves[:2])
    pd.testing.assert_frame_equal(whole.splits, sl.sweep_landmarks(replace(data), [2, 6, 9], cv=2).splits)


@pytest.mark.slow
def test_the_counts_go_on_while_the_curve_rises_and_stop_where_it_is_flat():
    K, y = families(900, 60)
    rising = sl.sweep_landmarks(sl.Dataset.from_matrix(K, y), [150, "auto"], cv=2)
    assert rising.curves["n_landmarks"].tolist()[-5:] == [100, 150, 200, 450, 900]
    assert rising.summary.startswith("The model takes 900 landmarks.") and not rising.is_rising
    flat = sl.sweep_landmarks(sl.Dataset.from_items(*blobs(600, spread=0.5)), sampler="random", transfer=None, cv=2)
    assert flat.curves["n_landmarks"].max() == 100
    assert flat.sufficient_count == 12 and not flat.is_rising


def test_a_flat_start_does_not_stop_a_curve_that_rises_later(monkeypatch):
    monkeypatch.setattr("simlearn.studies.sweep.run.FIRST_COUNTS", (1, 2))
    K, y = families(500, 50)
    sweep = sl.sweep_landmarks(sl.Dataset.from_matrix(K, y), cv=2)
    assert sweep.curves["accuracy"][1] < 0.04
    assert sweep.sufficient_count == 500


@pytest.mark.parametrize(
    ("scores", "baseline", "answer"),
    [
        (
            [0.7, 0.9, 0.9],
            0.91,
            "A model of 10 landmarks does as well as any larger .* 90.0%.* No baseline does clearly better",
        ),
        ([0.7, 0.9, 0.9], 0.8, "A model of 10 landmarks .* It beats every baseline"),
        ([0.7, 0.8, 0.9], 0.99, "The curve is still rising at 50 landmarks, .* A baseline does better .*99.0%."),
        ([0.5, 0.5, 0.5], 0.8, ".* No count tried is shown to beat guessing. A baseline does better .*80.0%."),
    ],
)
def test_the_answer_agrees_with_itself(scores, baseline, answer):
    held_out = hold_out(sl.Dataset.from_matrix(np.eye(400), np.arange(400) % 2), 2, 0)
    points = [point(held_out, count, score) for count, score in zip((2, 10, 50), scores, strict=True)]
    summary = summarise_sweep(points, [point(held_out, 200, baseline, None)], held_out, (), 200).summary
    assert re.fullmatch(rf"{answer}\.", summary)


def test_equal_classes_hold_for_the_baselines_too():
    y = np.arange(400) % 10 == 0
    data = sl.Dataset.from_items(np.random.default_rng(0).normal(size=(400, 2)) + y[:, None], y)
    plain, equal = (sl.sweep_landmarks(data, [5], class_weight=own, baselines=True, cv=2) for own in (None, "balanced"))
    assert "balanced accuracy on held-out items" in equal.summary
    for table in ("curves", "baselines"):
        before, after = (getattr(sweep, table)["balanced_accuracy"] for sweep in (plain, equal))
        assert (after > before + 0.05).all()


@pytest.mark.parametrize("cells", [10**7, 100])
def test_similarities_kept_for_the_test_rows_give_each_rules_own_predictions(cells, monkeypatch):
    monkeypatch.setattr("simlearn.data.sources.cells._CELLS_PER_BATCH", cells)
    data, train, test = sl.Dataset.from_items(*blobs(90, spread=2.5)), np.arange(50), np.arange(50, 90)
    options = {"sampler": ["random", "greedy"], "transfer": "sign", "n_pairs": ["all", 3], "C": 1}
    found = sl.sweep_landmarks(data, [2, 4, 9], cv=[(train, test)], **options).splits["accuracy"]
    expected = []
    for sampler, n_pairs, count in product(options["sampler"], options["n_pairs"], [2, 4, 9]):
        rule = fitted(data, train, sampler=sampler, transfer="sign", C=1, n_pairs=n_pairs, n_landmarks=count).rule
        expected.append(np.mean(rule.predict(data.to_landmarks(test, rule.landmarks)) == data.codes[test]))
    assert found.tolist() == pytest.approx(expected)


def test_pairs_skip_the_counts_that_leave_a_class_without_a_landmark():
    data = sl.Dataset.from_items(*blobs(60, classes=3))
    sweep = sl.sweep_landmarks(data, [2, 3, 5], sampler="random", transfer="sign", n_pairs=["all", 10], C=1, cv=2)
    assert sweep.curves.groupby("method", sort=False)["n_landmarks"].agg(list).tolist() == [[2, 3, 5], [3, 5]]
    assert any("below 3 were skipped" in note for note in sweep.notes)
    with pytest.raises(sl.InputError, match="Give a count of at least"):
        sl.sweep_landmarks(data, [2], n_pairs=10)
