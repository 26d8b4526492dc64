"""With no option, the headline is the figure that fresh data bears out."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.metrics import balanced_accuracy_score, r2_score

import simlearn as sl
from simlearn.evaluate.held_out import hold_out
from simlearn.io.writing import to_csv
from tests.problems import batches, blobs, families, noise, two_halves
from tests.studies.goodness.test_strata import loaded

QUICK = {"n_landmarks": 30, "sampler": "random", "transfer": None}


def patients(seed, count=40):
    rng = np.random.default_rng(seed)
    patient = rng.permutation(np.arange(count).repeat(5))
    X = pd.DataFrame(rng.normal(rng.normal(size=(count, 20))[patient], 0.2)).add_prefix("f")
    return X, patient % 2, patient


@pytest.mark.parametrize("has_a_column", [False, True])
def test_forty_patients_without_a_signal(write, has_a_column):
    (X, y, patient), (fresh, truth, _) = patients(0), patients(1, 200)
    data = sl.load(write(X.assign(**{"patient_id": patient} if has_a_column else {}, label=y)))
    for train, test in hold_out(data).splits:
        assert not set(patient[train]) & set(patient[test])
    found, model = sl.check_goodness(data), sl.fit(data)
    assert found.verdict in ("not good", "undecided") and found.on_random_folds > 0.95
    predicted = model.predict(fresh)
    accuracy = np.mean(predicted["prediction"].astype(int) == truth)
    assert model.score_interval[0] < accuracy < model.score_interval[1] and model.score < 0.7
    assert predicted["confidence"].mean() == pytest.approx(accuracy, abs=0.1)
    assert model.score == sl.view_embedding(data).score


@pytest.mark.parametrize(("count", "rows"), [(5, 8), (7, 3), (6, 4)])
def test_a_few_patients_are_kept_apart_too(write, count, rows):
    rng, patient = np.random.default_rng(0), np.arange(count * rows) % count
    X = pd.DataFrame(rng.normal(rng.normal(size=(count, 20))[patient], 0.2)).add_prefix("f")
    found = sl.check_goodness(sl.load(write(X.assign(patient_id=patient, label=patient % 2))))
    assert found.kept_apart and found.verdict != "good"


def test_a_split_that_was_only_found_gives_way(write):
    X, y, patient = patients(0)
    path = write(X.assign(patient_id=patient, part=np.where(np.arange(200) % 4, "train", "test"), label=y))
    found, model = sl.check_goodness(sl.load(path)), sl.fit(sl.load(path), **QUICK)
    assert max(found.score, model.score) < 0.7 and model.test_accuracy is None
    assert any("folds take its place" in note for note in found.notes)
    assert sl.check_goodness(sl.load(path, split="part")).score > 0.9
    assert sl.load(path, group="patient_id").is_test is None
    given = sl.check_goodness(sl.load(path), cv=[(np.arange(20, 200), np.arange(20))])
    assert np.isfinite(given.margins).tolist() == [True] * 20 + [False] * 180


@pytest.mark.parametrize("names", [["A", "B", "C", "D"], [1, 2, 3, 4]])
def test_a_batch_among_the_features_is_asked_about(write, names):
    X, y, run = batches()
    path = write(pd.DataFrame(X).add_prefix("f").assign(batch=np.array(names)[pd.factorize(run)[0]], label=y))
    assert sl.check_goodness(sl.load(path)).confounder == "batch"


def test_a_random_walk_with_labels_in_runs():
    X, y = np.random.default_rng(0).normal(size=(400, 10)).cumsum(axis=0), np.arange(400) // 20 % 2
    data = sl.Dataset.from_items(X, y)
    assert all(np.ptp(test) == len(test) - 1 for _, test in hold_out(data).splits)
    found = sl.check_goodness(data)
    assert max(found.score, sl.fit(data, **QUICK).score) < 0.62 and found.on_random_folds > 0.85


def test_each_run_of_one_label_counts_towards_the_interval_and_not_only_each_block():
    X, y = np.random.default_rng(0).normal(size=(2_000, 10)).cumsum(axis=0), np.arange(2_000) // 20 % 2
    found = sl.check_goodness(sl.Dataset.from_items(X, y), probe="neighbours")
    assert (found.kept_apart, found.verdict) == (("adjacent rows",), "not good")
    assert np.ptp(found.score_interval) < 0.3


def test_similarities_are_compared_on_the_folds_that_any_of_them_needs():
    X, y, _ = patients(0)
    named = {"noise": sl.Dataset.from_matrix(noise(200), y), "twins": sl.Dataset.from_items(X, y)}
    found = sl.compare_similarities(named, n_landmarks=30, learner="least-squares")
    assert found.table[["check_accuracy", "balanced_accuracy"]].max(axis=None) < 0.7


@pytest.mark.parametrize("numeric", [False, True])
def test_a_batch_is_asked_about_in_every_study(numeric):
    X, y, run = batches(numeric=numeric)
    data = loaded(X, y, {"run": run})
    compared = sl.compare_similarities({"a": data, "b": data}, n_landmarks=5, learner="least-squares")
    ranked = sl.rank_metadata(data).table.set_index("column")
    verdicts = {
        *compared.table["verdict"],
        ranked["verdict"]["(the label)"],
        sl.tune_similarity(data, values=[1]).verdict,
    }
    assert verdicts == {"undecided"}
    for result in (sl.fit(data, **QUICK), sl.view_embedding(data, **QUICK), sl.sweep_landmarks(data, [10])):
        assert "may be only an effect of 'run'" in result.summary
    assert "'run'" not in sl.fit(loaded(X, y, {"run": run}, strata="none"), **QUICK).summary


@pytest.mark.parametrize("numeric", [False, True])
def test_named_strata_hold_in_every_study(numeric):
    X, y, run = batches(240, numeric=numeric)
    data, most = loaded(X, y, {"run": run}, strata="run"), 0.05 if numeric else 0.6
    metric, sweep = "r2" if numeric else "balanced_accuracy", sl.sweep_landmarks(data, [10], baselines=True, cv=3)
    compared = sl.compare_similarities({"a": data, "b": data}, n_landmarks=10, learner="least-squares")
    model, ranked = sl.fit(data, cv=3), sl.rank_metadata(data).table.set_index("column")
    assert max(model.score, sweep.score, *sweep.baselines[metric], *compared.table[metric]) < most
    assert (ranked["verdict"]["(the label)"], ranked["verdict"]["run"]) == ("not good", "good")
    assert "among items of the same 'run'" in model.summary


@pytest.mark.parametrize("numeric", [False, True])
@pytest.mark.parametrize("options", [{}, QUICK], ids=["default", "linear"])
def test_a_model_fitted_within_strata_holds_where_the_batch_is_turned_round(numeric, options):
    task, score = ("regression", r2_score) if numeric else (None, balanced_accuracy_score)
    (X, y, run), (fresh, truth, _) = (batches(400, 2.0, numeric, seed) for seed in (0, 1))
    fresh[:, :4] = fresh[:, [1, 0, 3, 2]]
    plain, adjusted = (
        sl.fit(sl.Dataset.from_items(X, y, task=task, strata=own), cv=2, **options) for own in (None, run)
    )
    before, after = (score(truth, model.predict(fresh)["prediction"]) for model in (plain, adjusted))
    assert after > max(before + 0.04, 0.75)


@pytest.mark.parametrize("numeric", [False, True])
def test_a_vote_within_strata_is_saved_whole(numeric):
    K, y = families(600, 40)
    data = sl.Dataset.from_matrix(K, y, strata=np.arange(600) % 7 < 2, task="regression" if numeric else None)
    (model := sl.fit(data)).save(file := io.BytesIO())
    pd.testing.assert_frame_equal(sl.load_model(file).predict(K[:50]), model.predict(K[:50]))


@pytest.mark.parametrize("task", [None, "regression"])
def test_a_mix_gives_no_weight_to_a_similarity_that_knows_only_the_stratum(task):
    X, y, run = batches(400, 1.0, numeric=bool(task))

    def weight(strata):
        views = {"run": X[:, :4], "label": X[:, 4:]}
        named = {name: sl.Dataset.from_items(own, y, task=task, strata=strata) for name, own in views.items()}
        return sl.compare_similarities(named, n_landmarks=5, learner="least-squares", cv=2).weights["run"]

    assert weight(run) < 0.15 < 0.3 < weight(None)


def test_shared_landmarks_are_scored_within_strata():
    rng, run = np.random.default_rng(0), np.arange(300) % 3
    X, y = rng.normal(4 * np.eye(3)[run]), np.where(rng.random(300) < 0.75, run, rng.integers(3, size=300))
    plain, adjusted = (sl.share_landmarks(sl.Dataset.from_items(X, y, strata=own), [5]) for own in (None, run))
    assert adjusted.balanced_accuracy["joint"] < 0.5 < 0.7 < plain.balanced_accuracy["joint"]


def test_a_column_of_train_and_test_is_the_split(write):
    X, y = blobs(200, spread=0.5)
    is_test = np.arange(200) >= 150
    table = pd.DataFrame(X + 9 * is_test[:, None] * [1, -1]).add_prefix("f").assign(label=y)
    path = write(table.assign(part=np.where(is_test, "test", "train")))
    assert sl.check_goodness(sl.load(path)).score < 0.6 < 0.9 < sl.check_goodness(sl.load(path, split="none")).score
    assert sl.load(path, ignore="part").is_test is None
    assert sl.load(write(table.assign(part=np.where(is_test, "val", "train")))).is_test.tolist() == is_test.tolist()
    assert sl.load(write(table.assign(test=is_test))).is_test is None
    unlabelled = table.assign(part=np.where(is_test, "test", "train"), label=table["label"].mask(is_test))
    assert sl.load(write(unlabelled)).is_test is None
    with pytest.raises(sl.ChoiceNeeded) as asked:
        sl.load(write(table.assign(one=np.where(is_test, "test", "train"), two=np.where(is_test, "train", "test"))))
    assert (asked.value.option, asked.value.choices) == ("split", ("one", "two", "none"))


def test_a_tuned_value_keeps_its_nested_score():
    rng = np.random.default_rng(3)
    data = sl.Dataset.from_items(rng.normal(size=(60, 4)), np.arange(60) % 2)
    tuning = sl.tune_similarity(data, values=np.geomspace(0.2, 30, 12))
    adopted, by_hand = data.with_params(tuning.params), data.with_params(dict(tuning.params))
    assert adopted.measure.params == by_hand.measure.params
    assert sl.check_goodness(adopted).score == tuning.score < sl.check_goodness(by_hand).score - 0.04
    assert sl.tune_similarity(adopted, values=np.geomspace(0.2, 30, 12)).summary == tuning.summary
    assert tuple(fold.data.measure.params["width"] for fold in hold_out(adopted).folds()) == tuning.fold_values
    assert "chosen again inside each fold" in sl.fit(adopted, **QUICK).summary
    other = sl.Dataset.from_items(rng.normal(5 * (np.arange(60) % 2)[:, None], size=(60, 4)), np.arange(60) % 2)
    assert sl.check_goodness(other.with_params(tuning.params)).score > 0.95
    assert len({fold.data.measure.params["width"] for fold in hold_out(adopted, 3, seed=1).folds()}) > 1


def test_a_saved_mix_says_that_it_was_fitted():
    views, y = two_halves(80)
    named = {name: sl.Dataset.from_items(view, y) for name, view in zip("ab", views, strict=True)}
    found = sl.compare_similarities(named, n_landmarks=5, learner="least-squares", cv=2)
    data = sl.load(io.BytesIO(to_csv(found.mix_matrix().reset_index())), labels=named["a"])
    assert "This mix was fitted to labels" in sl.check_goodness(data).summary


def chains(seed=0):
    """Points so dense that the near pairs connect them all."""
    X = np.random.default_rng(seed).uniform(0, 5, (400, 2))
    return cdist(X, X), 1 * (np.sin(2 * X[:, 0]) > 0)


@pytest.mark.parametrize("form", ["distance", "similarity", "one-sided", "sparse", "groups", "split", "given folds"])
def test_apart_by_brute_force(form):
    D, y = chains()
    K = {"distance": D, "one-sided": np.triu(0.8 - D), "sparse": sparse.csr_array(np.where(D < 0.7, 0.8 - D, 0))}
    options = {"groups": {"groups": np.arange(400) // 2}, "split": {"split": np.arange(400) < 40}}.get(form, {})
    data = sl.Dataset.from_matrix(K.get(form, 0.8 - D), y, apart=0.4, **options)
    cv = [(np.arange(30, 400), np.arange(30))] if form == "given folds" else 5
    splits = hold_out(data, cv).splits
    assert all(min(D[a, b] for a in test for b in train) > 0.4 for train, test in splits)
    assert form in ("split", "given folds") or sum(len(test) for _, test in splits) == 400
    found, model = sl.check_goodness(data, cv=cv), sl.fit(data, cv=cv, **QUICK)
    assert found.score < found.on_random_folds and "of 0.4 or" in found.summary and "of 0.4 or" in model.summary
    assert any("too near to a fold to train on" in note for note in found.notes)


@pytest.mark.parametrize("cut_off", [4.0, 99])
@pytest.mark.parametrize("study", [sl.check_goodness, sl.fit])
def test_a_cut_off_that_leaves_nothing_is_refused(study, cut_off):
    with pytest.raises(sl.InputError, match="leaves too little to train on"):
        study(sl.Dataset.from_matrix(*chains(), apart=cut_off))
    with pytest.raises(sl.InputError, match="apart must be a number"):
        sl.Dataset.from_matrix(*chains(), apart="far")


@pytest.mark.parametrize("task", [None, "regression"])
def test_the_bands_by_brute_force(task):
    D, y = chains()
    data = sl.Dataset.from_matrix(D, y, task=task)
    found, nearest = sl.check_goodness(data), np.empty(400)
    for train, test in hold_out(data).splits:
        nearest[test] = D[np.ix_(test, train)].min(axis=1)
    assert found.by_nearness["items"].sum() == 400 and found.by_nearness["low"].is_monotonic_decreasing
    wrong = found.predictions["residual"] ** 2 / y.var() if task else sl.diagnose(data).items["looks_like"] != y
    for band in found.by_nearness.itertuples():
        is_in = (band.low <= nearest) & (nearest <= band.high)
        expected = 1 - (wrong[is_in].mean() if task else wrong[is_in].groupby(y[is_in]).mean().mean())
        assert (band.items, band.score) == (is_in.sum(), pytest.approx(expected))
        assert band.score_low <= band.score <= band.score_high
    assert list(sl.plots.score_by_nearness(found).data[0].y) == found.by_nearness["score"].tolist()


def test_the_bands_show_near_duplicates_though_the_folds_keep_them_apart():
    bands = sl.check_goodness(sl.Dataset.from_items(*patients(0)[:2])).by_nearness
    assert bands["score"].iloc[0] < 0.7 < 0.95 < bands["score"].iloc[-1]
