"""Is it just the batch?"""

import io

import numpy as np
import pandas as pd
import pytest

import simlearn as sl
from tests.problems import batches


def loaded(X, y, columns, **options):
    ids = pd.Index([f"s{number}" for number in range(len(y))], name="id")
    items, labels = pd.DataFrame(X, ids).add_prefix("f"), pd.DataFrame({"label": y, **columns}, ids)
    task = "regression" if y.dtype.kind == "f" else None
    files = [io.BytesIO(table.to_csv().encode()) for table in (items, labels)]
    return sl.load(files[0], labels=files[1], label="label", task=task, **options)


@pytest.mark.parametrize("numeric", [False, True])
def test_a_similarity_that_knows_only_the_batch_is_found_out(numeric):
    X, y, run = batches(numeric=numeric)
    plain = sl.check_goodness(loaded(X, y, {"run": run}))
    [warning] = plain.warnings
    assert (plain.verdict, plain.confounder) == ("undecided", "run")
    assert sl.check_goodness(loaded(X, y, {"run": run}, strata="none")).verdict in ("good", "weak")
    assert (warning.cause, warning.options) == ("confounder", {"strata": "run"})

    adjusted = sl.check_goodness(loaded(X, y, {"run": run}, **warning.options))
    assert adjusted.verdict in ("not good", "undecided")
    assert (adjusted.score, adjusted.unadjusted) == pytest.approx((warning.score, plain.score))
    assert "among items of the same 'run'" in adjusted.summary
    assert not adjusted.warnings


@pytest.mark.parametrize("numeric", [False, True])
def test_one_that_knows_the_label_too_stays_good(numeric):
    X, y, run = batches(effect=4.0, numeric=numeric)
    task = "regression" if numeric else None
    assert sl.check_goodness(sl.Dataset.from_items(X, y, strata=run, task=task)).verdict == "good"


def test_adjusting_a_number_costs_little_where_every_item_is_a_landmark():
    """A distance has a peak at each landmark itself, so a small penalty fits every training item exactly."""
    files = {"labels": sl.sample_file("soil_labels.csv"), "label": "pH", "task": "regression"}
    data = sl.load(sl.sample_file("soil.csv"), similarity="bray-curtis", strata="run", **files)
    assert sl.check_goodness(data).r2 > 0.8


def test_a_column_that_the_similarity_does_not_tell_gets_no_warning():
    X, y, run = batches(effect=4.0)
    assert not sl.check_goodness(loaded(X[:, -1:], y, {"run": run, "sex": np.arange(len(y)) % 2})).warnings


def test_a_column_that_decides_the_label_cannot_be_told_apart_from_it():
    X, _, run = batches()
    y = np.isin(run, ["run A", "run C"]).astype(int)
    assert sl.check_goodness(loaded(X, y, {"run": run})).verdict == "undecided"
    assert sl.check_goodness(loaded(X, y, {"name": np.array(["ill", "well"])[y]})).verdict == "good"
    with pytest.raises(sl.InputError, match="'run' decides the label entirely"):
        sl.check_goodness(loaded(X, y, {"run": run}, strata="run"))


def test_a_stratum_of_one_class_is_left_out_and_counted():
    X, y, run = batches(effect=4.0)
    y[run == "run A"] = 0
    found = sl.check_goodness(sl.Dataset.from_items(X, y, strata=run))
    assert found.per_class["items"].sum() == 120
    assert any("1 stratum, with 40 items" in note for note in found.notes)


def test_shuffles_stay_within_the_strata():
    X, y, run = batches(80)
    assert sl.check_goodness(sl.Dataset.from_items(X, y, strata=run), permutations=9, probe="neighbours").p_value > 0.1


def test_adjusting_is_a_next_step():
    X, y, run = batches()
    assert [step.options for step in sl.diagnose(loaded(X, y, {"run": run})).steps] == [{"strata": "run"}]


def test_where_a_signal_remains_the_verdict_stands_with_one_line():
    X, y, run = batches(effect=4.0)
    found = sl.check_goodness(loaded(X, y, {"run": run}))
    [line] = found.warnings
    assert (found.verdict, found.confounder, line.options) == ("good", None, {})
    assert "a signal remains" in line.text


def test_the_columns_are_ranked_by_how_well_the_similarity_tells_them():
    X, y, run = batches()
    rng = np.random.default_rng(1)
    columns = {"sex": rng.choice(["f", "m"], len(y)), "depth": X[:, 0].round(2), "run": run, "kit": "same"}
    data = loaded(X, y, columns | {"barcode": [f"b{number}" for number in range(len(y))]})
    found = sl.rank_metadata(data)
    table = found.table.set_index("column")
    assert list(table.index[2:]) == ["(the label)", "sex"]
    assert (table.loc["depth", "task"], table.loc["run", "verdict"]) == ("regression", "good")
    assert table.loc["sex", "q_value"] > 0.05 > table.loc["run", "q_value"]
    assert table.loc["run", "association"] > 0.6 > 0.2 > table.loc["sex", "association"]
    assert table.loc["run", "score"] == sl.check_goodness(sl.Dataset.from_items(X, run)).score
    assert table.loc["run", "skill"] == pytest.approx((table.loc["run", "score"] - 0.25) / 0.75)
    assert set(found.skipped) == {"kit", "barcode"}
    assert "The label ranks below" in found.summary


def test_metadata_is_matched_by_id():
    X, _, run = batches(60)
    ids = [f"s{number}" for number in range(60)]
    data, columns = sl.Dataset.from_items(X, None, ids=ids), pd.DataFrame({"run": run}, ids)
    assert sl.rank_metadata(data, columns.sample(frac=1, random_state=0)).table["score"][0] > 0.9
    with pytest.raises(sl.InputError, match="lacks 's0'"):
        sl.rank_metadata(data, columns[1:])
    with pytest.raises(sl.InputError, match="no other columns"):
        sl.rank_metadata(data)


def confounders(data):
    return [warning.options for warning in sl.check_goodness(data).warnings if warning.cause == "confounder"]


@pytest.mark.parametrize("numeric", [False, True])
@pytest.mark.parametrize("knows_the_label", [False, True])
def test_plates_within_runs_are_named_though_the_similarity_tells_only_the_run(numeric, knows_the_label):
    rng, run = np.random.default_rng(0), np.arange(200) % 2
    y = run + rng.normal(0, 0.4, 200) if numeric else run ^ (rng.random(200) < 0.15)
    X = rng.normal(6 * (y if knows_the_label else run)[:, None], 1, (200, 3))
    plates = [f"plate {number}" for number in 10 * run + rng.integers(10, size=200)]
    assert confounders(loaded(X, y, {"plate": plates})) == [{"strata": "plate"}] * (not knows_the_label)


def test_a_run_that_holds_whole_classes_is_named():
    rng, y = np.random.default_rng(0), np.arange(180) % 6
    X = rng.normal(5 * np.eye(3)[y // 2])
    assert confounders(loaded(X, y, {"run": y // 2})) == [{"strata": "run"}]
    assert not confounders(loaded(rng.normal(5 * np.eye(6)[y]), y, {"run": y // 2}))


AGES = np.random.default_rng(0).uniform(20, 80, 200)
WRITTEN_AGES = {
    "fractions": AGES.round(2),
    "whole years": AGES.astype(int),
    "whole hours": (AGES * 8766).astype(int),
    "some unknown": np.where(np.arange(200) % 9, AGES.round(2).astype(str), "unknown"),
    "dates": pd.Timestamp("2020-01-01") - pd.to_timedelta((AGES * 365).astype(int), "D"),
}


@pytest.mark.parametrize("written", WRITTEN_AGES)
def test_a_measured_confounder_is_named_and_adjusted_for_however_it_is_written(written):
    rng = np.random.default_rng(1)
    X, y = rng.normal(AGES[:, None], 0.5), 1 * (rng.normal(AGES, 8) > 50)
    assert confounders(loaded(X, y, {"age": WRITTEN_AGES[written]})) == [{"strata": "age"}]
    adjusted = sl.check_goodness(loaded(X, y, {"age": WRITTEN_AGES[written]}, strata="age"))
    assert adjusted.verdict != "good"
    table = sl.rank_metadata(loaded(X, y, {"age": WRITTEN_AGES[written]})).table
    assert table.loc[0, ["column", "task"]].tolist() == ["age", "regression"]


@pytest.mark.parametrize("own_signal", [0, 1])
def test_the_ranges_of_a_measurement_are_narrow_enough_to_remove_it(own_signal):
    rng = np.random.default_rng(1)
    other = rng.normal(size=200)
    X, y = np.column_stack([rng.normal(AGES, 0.5), other]), rng.normal(AGES / 5 + own_signal * other, 0.3)
    found = sl.check_goodness(sl.Dataset.from_items(X, y, strata=AGES, task="regression"))
    assert found.verdict == ("good" if own_signal else "not good")


def test_the_number_that_the_label_was_cut_from_is_no_batch_and_a_row_number_is_nothing():
    ages = np.sort(AGES)
    X, y = np.random.default_rng(1).normal(ages[:, None], 5), 1 * (ages > 43)
    assert not sl.check_goodness(loaded(X, y, {"age": ages.round(3), "number": np.arange(200) + 1001})).warnings


def test_numbered_patients_stay_strata_and_numbered_runs_stay_classes():
    X, y, run = batches()
    assert sl.Dataset.from_items(X, y, strata=np.arange(160) // 2).strata.max() == 79
    numbered = np.random.default_rng(0).permutation(8)[2 * pd.factorize(run)[0] + (X[:, -1] > 0)]
    table = sl.rank_metadata(loaded(X, y, {"run": numbered, "flag": np.where(run == "run A", "yes", "")})).table
    assert table.set_index("column").loc[["run", "flag"], "task"].tolist() == ["classification"] * 2
