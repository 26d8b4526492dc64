"""The check, the diagnosis and tuning with a number as the target."""

import json

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import mean_absolute_error, r2_score
from sklearn.model_selection import KFold

import simlearn as sl
from tests.problems import noise, wave


def numeric(X, y, **options):
    return sl.Dataset.from_items(X, y, task="regression", **options)


@pytest.fixture(scope="module")
def checked():
    data, splits = numeric(*wave()), list(KFold(4, shuffle=True, random_state=0).split(np.arange(200)))
    return data, splits, sl.check_goodness(data, cv=splits)


def test_the_figures_are_scikit_learns_and_scipys(checked):
    data, splits, found = checked
    y, predicted = data.values, found.predictions["prediction"]
    assert found.verdict == "good"
    assert found.r2 == found.score == pytest.approx(r2_score(y, predicted))
    assert found.r2_interval[0] < found.r2 < found.r2_interval[1] < 1
    assert found.mae == pytest.approx(mean_absolute_error(y, predicted))
    assert found.spearman == pytest.approx(spearmanr(y, predicted).statistic)
    by_median = np.concatenate([y[test] - np.median(y[train]) for train, test in splits])
    assert found.guess_mae == pytest.approx(np.abs(by_median).mean())
    assert found.epsilon < found.guess_mae / 2
    assert f"{found.r2:.3f}" in found.summary


def test_a_held_out_value_does_not_move_its_own_prediction(checked):
    data, splits, _ = checked
    changed, test = data.values.copy(), splits[0][1]
    changed[test] = changed[test][::-1]
    before, after = (sl.check_goodness(numeric(wave()[0], y), cv=splits[:1]) for y in (data.values, changed))
    assert after.predictions["prediction"].to_numpy() == pytest.approx(before.predictions["prediction"], abs=1e-6)
    assert after.verdict == "not good"


def test_the_targets_unit_changes_only_the_errors(checked):
    data, splits, found = checked
    other = sl.check_goodness(numeric(wave()[0], 1e-9 * data.values + 5e-8), cv=splits)
    assert (other.r2, other.B) == pytest.approx((found.r2, found.B), rel=1e-4)
    assert (other.mae, other.epsilon) == pytest.approx((1e-9 * found.mae, 1e-9 * found.epsilon), rel=1e-4)


def test_the_plain_form_holds_only_what_a_number_has(checked):
    plain = json.loads(json.dumps(checked[2].to_dict()))
    assert {"r2", "r2_interval", "mae", "spearman", "B", "predictions"} <= set(plain)
    assert not {"balanced_accuracy", "auc", "per_class", "tau"} & set(plain)


@pytest.mark.parametrize("draw", ["normal", "lognormal", "standard_cauchy"])
def test_a_shuffled_target_is_not_good(draw):
    for seed in range(4):
        y = getattr(np.random.default_rng(seed), draw)(size=80)
        for data in (numeric(wave(80)[0], y), sl.Dataset.from_matrix(noise(80, seed), y, task="regression")):
            assert sl.check_goodness(data).verdict in ("not good", "undecided")


@pytest.mark.parametrize("rows", [[17], [3, 17, 40, 90], list(range(0, 120, 8))], ids=len)
def test_a_value_that_decides_r2_is_named(rows):
    X, y = wave(120)
    y[rows] = np.nan
    without = sl.check_goodness(numeric(X, y))
    y[rows] = -999
    [warning] = sl.check_goodness(numeric(X, y, missing="none")).warnings
    assert (warning.cause, warning.score, without.warnings) == ("outlier", without.r2, ())
    assert f"'{rows[0]}'" in warning.text
    assert "the value -999" in warning.text


def test_dates_are_no_number():
    with pytest.raises(sl.InputError, match="dates or times"):
        numeric(wave(20)[0], np.arange(20).astype("datetime64[D]"))


def test_replicates_are_noticed():
    rng = np.random.default_rng(0)
    thing = rng.permutation(np.arange(50).repeat(4))
    found = sl.check_goodness(numeric(rng.normal(rng.normal(size=(50, 15))[thing], 0.05), rng.normal(size=50)[thing]))
    assert found.score < 0.1 < 0.9 < found.on_random_folds


def test_a_permutation_test_works(checked):
    assert sl.check_goodness(numeric(*wave(60)), permutations=4).p_value == pytest.approx(1 / 5)


@pytest.mark.parametrize("option", [{"gamma": 0.1}, {"tau": 0.5}, {"transfer": "sign"}, {"focus": 1}, {"curves": True}])
def test_what_needs_classes_is_refused_by_name(checked, option):
    with pytest.raises(sl.InputError, match=f"{next(iter(option))} needs classes"):
        sl.check_goodness(checked[0], **option)


def test_sharing_landmarks_is_refused_by_name(checked):
    with pytest.raises(sl.InputError, match="share_landmarks needs classes"):
        sl.share_landmarks(checked[0])


def test_the_worst_residual_comes_first_with_its_neighbours():
    X, y = wave(150)
    truth, y[40] = y[40], y[40] + 3
    found = sl.diagnose(numeric(X, y))
    worst = found.suspects.iloc[0]
    assert (worst["id"], worst["residual"]) == ("40", pytest.approx(3, abs=0.6))
    assert worst["neighbours_median"] == pytest.approx(truth, abs=0.6)
    assert worst["nearest"].startswith(found.neighbours("40")["id"][0] + " (")
    json.dumps(found.to_dict())


def test_a_width_that_is_far_off_is_found_out():
    [step] = sl.diagnose(numeric(*wave(100), similarity_params={"width": 0.002})).steps
    assert step.cause in ("width", "similarity")
    assert "R² rises from" in step.sentence


def test_a_skewed_target_is_sent_to_its_logarithm():
    X, y = wave(150, noise=0.3)
    assert "skew" in [step.cause for step in sl.diagnose(numeric(X, np.exp(4 * y - 40))).steps]


def test_tuning_finds_a_better_width():
    found = sl.tune_similarity(numeric(*wave(100), similarity_params={"width": 0.005}), values=[0.5])
    assert (found.change, found.value) == ("better", 0.5)
    assert found.r2 == found.score > 0.8 > found.current_r2
    assert "balanced_accuracy" not in found.to_dict()


def test_the_overview_is_ordered_by_ranges():
    found = sl.overview(numeric(np.arange(20.0)[:, None], np.arange(20.0)[::-1]))
    assert list(found.class_sizes) == ["0 to 3", "4 to 7", "8 to 11", "12 to 15", "16 to 19"]
