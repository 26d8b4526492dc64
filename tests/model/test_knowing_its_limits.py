import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits
from sklearn.metrics import balanced_accuracy_score, precision_score, recall_score

import simlearn as sl
from simlearn.results.notes import has_note
from tests.problems import blobs, families, gaussian, noise

FIXED = {"n_landmarks": 30, "sampler": "random", "transfer": None, "learner": "least-squares"}


def reloaded(model):
    model.save(file := io.BytesIO())
    return sl.load_model(file)


def test_a_row_without_any_value_is_unfamiliar():
    X, y = blobs(120, spread=2.0)
    X[0], new = np.nan, np.array([[np.nan, np.nan], [np.nan, 1.0]])
    model = sl.fit(sl.Dataset.from_items(X, [None, None, *y[2:]]), **FIXED)
    file = io.BytesIO(b"id,0,1\na,NA,NA\nb,NA,1")
    for given in ([], [new], [new.tolist()], [pd.DataFrame(new)], [file]):
        assert model.predict(*given)["familiar"].tolist() == [False, True]


@pytest.mark.parametrize("similarity", ["rbf", "linear", "manhattan"])
def test_noise_and_another_unit_are_unfamiliar_and_ordinary_items_are_not(similarity):
    X, y = load_digits(return_X_y=True)
    rng = np.random.default_rng(0)
    old, new = np.split(rng.permutation(len(X)), [1_000])
    model = reloaded(sl.fit(sl.Dataset.from_items(X[old], y[old], similarity=similarity), **FIXED))
    assert model.predict(X[new])["familiar"].mean() >= 0.97
    assert model.predict(X[old][list(map(int, model.landmark_ids))])["familiar"].mean() > 0.9
    for odd in (X[new] * 100, rng.uniform(0, 16, X[new].shape)):
        predicted = model.predict(odd)
        assert predicted["familiar"].mean() <= 0.05
        assert predicted.attrs["notes"][0].startswith(f"{(~predicted['familiar']).sum()} of 797 items are unfamiliar")


def test_replicates_do_not_make_a_new_group_unfamiliar():
    X, y = blobs(300, classes=6)
    copies = np.repeat(X[:100], 3, axis=0) + 0.01 * np.random.default_rng(0).normal(size=(300, 6))
    data = sl.Dataset.from_items(copies, np.repeat(y[:100], 3), groups=np.repeat(np.arange(100), 3))
    assert sl.fit(data, **FIXED | {"n_landmarks": 300}).predict(X[100:])["familiar"].mean() > 0.93


@pytest.mark.parametrize("options", [{}, FIXED], ids=["sparse", "dense"])
def test_an_item_without_a_link_is_unfamiliar(options):
    K, y = families(900, 10, links=1)
    model = sl.fit(sl.Dataset.from_matrix(K[:700, :700], y[:700]), **options)
    predicted = reloaded(model).predict(K[700:, :700])
    is_linked = K[700:, list(map(int, model.landmark_ids))].sum(axis=1) > 0
    assert 0 < is_linked.mean() < 1
    assert not predicted["familiar"][~is_linked].any()
    assert predicted["familiar"][is_linked].mean() > 0.85


@pytest.mark.parametrize("gaps", ["auto", "typical"])
def test_an_item_of_nothing_but_gaps_is_unfamiliar(gaps):
    X, y = blobs(70)
    K = gaussian(X)
    K[0, 1] = K[69] = np.nan
    model = sl.fit(sl.Dataset.from_matrix(K[:60, :60], y[:60], gaps=gaps), **FIXED)
    assert model.predict(K[67:, :60])["familiar"].tolist() == [True, True, False]


def test_a_file_of_format_1_says_that_it_cannot_judge():
    model = sl.load_model(Path(__file__).parent / "format_1" / "sequences.simlearn")
    for own in (model, reloaded(model)):
        predicted = own.predict(Path(__file__).parent / "format_1" / "sequences.fasta")
        assert predicted["familiar"].isna().all()
        assert has_note(predicted.attrs["notes"], "cannot_judge")
        assert own.per_class is None
        with pytest.raises(sl.InputError, match="keeps no held-out figures"):
            sl.plots.recall_per_class(own)


@pytest.mark.parametrize("classes", [(3, 2**60 + 1), ("a", "b"), (False, True), (0.5, 1.5), (1, "1")])
def test_below_the_least_confidence_the_prediction_is_empty(classes):
    X, y = blobs(80, spread=2.0)
    model = sl.fit(sl.Dataset.from_items(X, [classes[code] for code in y]), **FIXED)
    whole, some = model.predict(X), model.predict(X, min_confidence=0.8)
    is_sure = whole["confidence"] >= 0.8
    assert 0 < is_sure.mean() < 1
    assert some["prediction"].notna().equals(is_sure)
    assert list(map(repr, some["prediction"][is_sure].tolist())) == list(
        map(repr, whole["prediction"][is_sure].tolist())
    )
    pd.testing.assert_frame_equal(some.drop(columns="prediction"), whole.drop(columns="prediction"))
    for bad in (80, -0.1, "0.8", np.nan, True):
        with pytest.raises(sl.InputError, match="min_confidence must be a number from 0 to 1"):
            model.predict(X, min_confidence=bad)


def test_the_figures_on_a_test_side_are_scikit_learns():
    X, y = blobs(400, classes=3, spread=2.0)
    y[::2] = 0
    model = reloaded(sl.fit(sl.Dataset.from_items(X, y, split=np.arange(400) >= 200), **FIXED))
    predicted, truth = model.predict(X[200:]), y[200:]
    assert model.balanced_accuracy == pytest.approx(balanced_accuracy_score(truth, predicted["prediction"]))
    for name, score in (("recall", recall_score), ("precision", precision_score)):
        expected = score(truth, predicted["prediction"], average=None, zero_division=np.nan)
        np.testing.assert_allclose(model.per_class[name], expected)
    for least, answered, accuracy in model.by_confidence[::7].itertuples(index=False):
        answers = model.predict(X[200:], min_confidence=least)["prediction"]
        assert (answers.notna().mean(), (answers == truth).mean()) == pytest.approx((answered, accuracy))
        ring = sl.plots.accuracy_when_answering(model, least).data[1]
        assert (*ring.x, *ring.y) == (answered, accuracy)
    bars = sl.plots.recall_per_class(model).data[0]
    assert dict(zip(map(int, bars.y), bars.x, strict=True)) == model.per_class["recall"].to_dict()


def test_the_choices_do_not_raise_the_stated_accuracy_on_noise():
    datasets = (sl.Dataset.from_matrix(noise(40, seed), np.arange(40) % 2) for seed in range(16))
    assert np.mean([sl.fit(data, cv=2).accuracy for data in datasets]) < 0.545


def test_a_rare_class_that_is_missed_is_named_and_equal_classes_find_it():
    rng = np.random.default_rng(0)
    y = np.where(np.arange(3_000) % 20, "common", "rare")
    X = rng.normal(size=(3_000, 2)) + (y == "rare")[:, None]
    data, recalls = sl.Dataset.from_items(X[:1_000], y[:1_000]), []
    for class_weight in (None, "balanced"):
        model = sl.fit(data, n_landmarks=12, class_weight=class_weight, cv=2)
        recalls.append(recall_score(y[1_000:], model.predict(X[1_000:])["prediction"], pos_label="rare"))
        assert model.per_class["recall"][1] == pytest.approx(recalls[-1], abs=0.2)
        assert has_note(model.notes, "missed_class") == (class_weight is None)
    assert recalls[0] < 0.3 < 0.65 < recalls[1]
