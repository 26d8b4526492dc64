import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import simlearn as sl
from simlearn.data import side_by_side
from tests.model.test_new_comparisons import upload
from tests.model.test_new_items import QUICK

RNG = np.random.default_rng(0)
CODES = np.arange(66) % 3
X = RNG.normal(size=(66, 3)) + 2 * np.eye(3)[CODES]
IDS = np.array([f"i{n}" for n in range(66)])
LABELS = [*CODES[:60], *[None] * 6]
TABLE = pd.DataFrame(X, IDS, ["a", "b", "c"])
DISTANCES = pd.DataFrame(cdist(X, X, "chebyshev"), IDS, IDS)


def test_it_is_the_classifier_with_the_same_options():
    options = {"n_landmarks": 6, "class_weight": {0: 3}, "transfer": "ftune-s", "cv": 3, "random_state": 4}
    classifier = sl.LandmarkClassifier("laplacian", **options).fit(X[:60], CODES[:60])
    model = sl.fit(sl.Dataset.from_items(X[:60], CODES[:60]), similarity="laplacian", **options)
    predicted = model.predict(X[60:])
    assert predicted.columns.tolist() == [
        "id",
        "prediction",
        "confidence",
        "familiar",
        "nearness",
        "nearest",
        "p_0",
        "p_1",
        "p_2",
    ]
    assert predicted["prediction"].tolist() == classifier.predict(X[60:]).tolist()
    chances = model.predict_proba(X[60:]).to_numpy()
    np.testing.assert_allclose(predicted.filter(like="p_"), chances)
    np.testing.assert_allclose(predicted["confidence"], chances[np.arange(len(chances)), predicted["prediction"]])
    assert model.landmark_ids == tuple(map(str, sorted(classifier.landmark_indices_)))
    assert model.predict().empty
    assert model.test_accuracy is None and f"on held-out items is {model.balanced_accuracy:.1%}" in model.summary


@pytest.mark.slow
def test_confidences_match_how_often_unlabelled_items_are_right():
    """One training set of 400 is off by about 0.025 either way, so five are pooled."""
    codes, found = np.arange(2400) % 3, []
    for seed in range(5):
        points = np.random.default_rng(seed).normal(size=(2400, 3)) + 1.2 * np.eye(3)[codes]
        own = sl.fit(sl.Dataset.from_items(points, [*codes[:400], *[None] * 2000]), n_landmarks=10).predict()
        found.append(own.assign(right=own["prediction"] == codes[400:]))
    predicted = pd.concat(found, ignore_index=True)
    means = predicted.groupby(pd.qcut(predicted["confidence"], 3))[["confidence", "right"]].mean()
    assert np.ptp(means["right"]) > 0.3
    np.testing.assert_allclose(means["confidence"], means["right"], atol=0.05)


def test_the_test_side_and_its_groups_are_never_fitted_to():
    split, groups = np.arange(66) >= 45, np.arange(66) // 2

    def fitted(labels):
        return sl.fit(sl.Dataset.from_items(X, labels, split=split, groups=groups), **QUICK | {"n_landmarks": 50})

    model, other = fitted(CODES), fitted(np.where(np.arange(66) >= 44, (CODES + 1) % 3, CODES))
    pd.testing.assert_frame_equal(model.predict(X), other.predict(X))
    assert model.landmark_ids == tuple(map(str, range(44)))
    assert model.test_accuracy == np.mean(model.predict(X[45:])["prediction"] == CODES[45:]) > other.test_accuracy
    assert "21 test items" in model.summary


def test_copies_do_not_make_it_sure_of_noise():
    noise, labels = np.repeat(RNG.normal(size=(30, 20)), 4, axis=0), np.repeat(np.arange(30) % 2, 4)
    options, new = QUICK | {"n_landmarks": 60, "C": 1000, "cv": 4}, RNG.normal(size=(200, 20))
    alone, grouped = (
        sl.fit(sl.Dataset.from_items(noise, labels, groups=groups), **options).predict(new)["confidence"].mean()
        for groups in (None, np.arange(120) // 4)
    )
    assert max(grouped, alone) < 0.65


def test_a_shuffled_index_of_numbers_names_the_items():
    distances, order = pd.DataFrame(DISTANCES.to_numpy()), RNG.permutation(60)
    model = sl.fit(sl.Dataset.from_matrix(distances.iloc[order, order], CODES[order], kind="distance"), **QUICK)
    expected = model.predict_proba(distances.iloc[60:, order].to_numpy()).to_numpy()
    for columns in (order, range(60), list(map(int, model.landmark_ids))):
        np.testing.assert_array_equal(model.predict_proba(distances.iloc[60:, columns]), expected)


def test_unlabelled_items_are_landmarks_only_when_asked():
    data = sl.Dataset.from_items(TABLE, LABELS)
    counts = [len(sl.fit(data, **QUICK | {"n_landmarks": 99}, unlabelled=flag).landmark_ids) for flag in (False, True)]
    assert counts == [60, 66]


@pytest.fixture(scope="module")
def several():
    return {
        "rbf": sl.Dataset.from_items(TABLE, LABELS),
        "far": sl.Dataset.from_matrix(DISTANCES.iloc[::-1, ::-1], LABELS[::-1], kind="distance"),
        "cosine": sl.Dataset.from_items(TABLE, LABELS, similarity="cosine"),
    }


@pytest.mark.parametrize("weights", [None, (0.2, 0.5, 0.3), (0.0, 0.5, 0.5)])
def test_several_similarities_are_matched_by_id(several, weights):
    model = sl.fit(several if weights is None else side_by_side(several).mixed(np.array(weights)), **QUICK)
    table, block = TABLE[60:], DISTANCES.iloc[:59:-1][list(model.landmark_ids)]
    in_turn = {"rbf": table, "far": block, "cosine": table}
    for given in ([in_turn], [in_turn[name] for name in model.needs], [{"cosine": TABLE, "far": DISTANCES}], [several]):
        pd.testing.assert_frame_equal(model.predict_proba(*given).sort_index(), model.predict_proba())


def test_files_go_by_their_names_or_else_by_their_order(several):
    model = sl.fit(several, **QUICK)
    table, block = TABLE[60:].to_csv(), DISTANCES[60:].to_csv()
    for files in (
        [upload(table, "1.csv"), upload(block, "2.csv")],
        [upload(block, "new_far.csv"), upload(table, "rbf")],
    ):
        pd.testing.assert_frame_equal(model.predict(*files), model.predict())
    for given, complaint in [
        ([TABLE], "2 inputs of new items, for 'rbf', 'far'"),
        ([{"rbf": TABLE}], "lacks 'far'"),
        ([upload(block, "1.csv"), upload(table, "2.csv")], "For 'rbf': 1.csv"),
        ([TABLE[:1].rename(index="x{}".format), DISTANCES], "lacks"),
        ([X[60:], DISTANCES], "cannot be matched"),
    ]:
        with pytest.raises(sl.InputError, match=complaint):
            model.predict(*given)


def test_two_tables_with_one_header_are_not_taken_for_each_other():
    tables = {"one": TABLE, "other": TABLE**2}
    model = sl.fit({name: sl.Dataset.from_items(table, LABELS) for name, table in tables.items()}, **QUICK)
    with pytest.raises(sl.InputError, match="2 inputs"):
        model.predict(TABLE)
    tables["other"] = tables["other"].add_suffix("²")
    model = sl.fit({name: sl.Dataset.from_items(table, LABELS) for name, table in tables.items()}, **QUICK)
    pd.testing.assert_frame_equal(model.predict(pd.concat(tables.values(), axis=1)[60:]), model.predict())


@pytest.mark.parametrize(
    ("data", "options", "complaint"),
    [
        (X, {}, "Expected a Dataset"),
        (sl.Dataset.from_items(X, None), {}, "No item has a label"),
        (sl.Dataset.from_items(X, CODES), {"n_landmarks": 0}, "n_landmarks"),
        (sl.Dataset.from_items(X, CODES), {"class_weight": {7: 2}}, "names 7"),
        (sl.Dataset.from_items(X, CODES), {"class_weight": "even"}, "balanced"),
        (sl.Dataset.from_matrix(DISTANCES, CODES), {"similarity": "rbf"}, "when it is loaded"),
    ],
)
def test_bad_options_are_named(data, options, complaint):
    with pytest.raises(sl.InputError, match=complaint):
        sl.fit(data, **options)


def test_confidences_that_cannot_be_calibrated_say_so():
    assert "not calibrated" in sl.fit(sl.Dataset.from_items(X[:3], CODES[:3])).notes[-1]


def test_new_parameters_give_the_model_that_loading_with_them_would():
    raw = {"standardize": False}
    loaded_so = sl.fit(sl.Dataset.from_items(1000 * X, CODES, similarity_params=raw), n_landmarks=5)
    changed = sl.fit(sl.Dataset.from_items(1000 * X, CODES), n_landmarks=5, similarity_params=raw)
    pd.testing.assert_frame_equal(changed.predict(1000 * X), loaded_so.predict(1000 * X))


def test_an_unlabelled_item_of_a_test_items_group_is_no_landmark():
    groups = np.r_[np.arange(60), 0, 1, 2, 57, 58, 59]
    data = sl.Dataset.from_items(X, LABELS, groups=groups, split=(np.arange(66) >= 50) & (np.arange(66) < 60))
    model = sl.fit(data, **QUICK | {"n_landmarks": 99}, unlabelled=True)
    assert model.landmark_ids == tuple(map(str, [*range(50), 60, 61, 62]))


def test_a_class_that_only_the_test_side_has_does_not_shift_the_others():
    labels = np.array(["a", "b", "c"])[CODES]
    model = sl.fit(sl.Dataset.from_items(X, labels, split=CODES == 0), **QUICK)
    assert model.classes == ("b", "c")
    assert np.mean(model.predict(X[CODES > 0])["prediction"] == labels[CODES > 0]) > 0.8
    assert "Never predicted" in model.notes[-1]


@pytest.mark.parametrize("similarity", ["rbf", lambda a, b: -float(np.abs(a - b).sum())], ids=["quick", "costly"])
def test_a_model_says_that_it_kept_near_duplicates_together_unless_groups_did(similarity):
    X, y = np.random.default_rng(0).normal(size=(30, 30)).repeat(4, axis=0), np.arange(120) // 4 % 2
    for groups in (None, np.arange(120) // 4):
        data = sl.Dataset.from_items(X, y, similarity=similarity, groups=groups)
        model = sl.fit(data, n_landmarks=10, sampler="random", transfer=None)
        assert ("Near-duplicates were kept" in model.summary) == (groups is None)
