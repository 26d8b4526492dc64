"""Each lesson's claim, on the data that the page opens with, and after its thing to try."""

import math
import re

import numpy as np
import pytest
from scipy.interpolate import RegularGridInterpolator

import simlearn as sl
from simlearn.lessons.landmarks import _separators


def test_landmarks_bend_the_boundary_and_the_regions_are_the_scored_classifier():
    found = sl.run_lesson("playground")
    items = found.items
    assert found.holds
    assert found.table["accuracy"][0] == (items["margin"] > 0).mean() > 0.9
    assert items["margin"].to_numpy() == pytest.approx(items["score"] * (2 * items["code"] - 1), abs=1e-9)
    on_the_map = RegularGridInterpolator((found.axis, found.axis), found.regions)(items[["y", "x"]].to_numpy())
    assert np.corrcoef(on_the_map, items["score"])[0, 1] > 0.999
    assert (found.landmarks["code"].to_numpy()[found.pairs] == [1, 0]).all()
    assert found.landmarks.merge(items, on=["x", "y"]).empty


def test_spirals_need_more_landmarks_and_no_line_parts_rings():
    few, many = (sl.run_lesson("playground", shape="spirals", pairs=100, d=d).table["accuracy"][0] for d in (5, 50))
    assert few < 0.75 < 0.88 < many
    straight = sl.run_lesson("playground", shape="rings", similarity="linear", transfer="none")
    assert not straight.holds
    assert len(straight.pairs) == 0
    assert "pair" not in straight.summary


def test_a_smaller_tau_rescues_what_fails_at_one():
    everything, half = (sl.run_lesson("good", tau=tau) for tau in (1, 0.5))
    epsilons = half.table.set_index("tau")["epsilon"]
    assert half.holds
    assert epsilons[1] == 0.25
    assert epsilons[0.5] == (half.items["margin"] < 0.1).mean() < 0.08
    assert everything.items["margin"][0] < 0 < 0.1 < half.items["margin"][0]
    assert half.candidates["membership"].mean() == pytest.approx(0.5, abs=1e-3)
    assert "It is 25% at τ = 1" in half.summary


@pytest.mark.parametrize(("tau", "item"), [(1, 0), (0.5, 1), (0.3, 79)])
def test_an_items_averages_are_definition_1s(tau, item):
    found = sl.run_lesson("good", tau=tau, item=item)
    x, members = found.items.loc[item], found.candidates
    cosines = np.cos(np.arctan2(members["y"], members["x"]) - np.arctan2(x["y"], x["x"]))
    for code, side in members.groupby("code"):
        mean = np.average(cosines[side.index], weights=side["membership"])
        assert found.votes["similarity"][code] == pytest.approx(mean, abs=1e-4)
    agrees = np.where(members["code"] == x["code"], 1, -1)
    assert x["margin"] == pytest.approx(np.average(agrees * cosines, weights=members["membership"]), abs=1e-4)


def test_an_indefinite_similarity_is_good_where_a_kernel_is_not():
    rings, blobs = sl.run_lesson("psd"), sl.run_lesson("psd", shape="blobs")
    assert rings.holds
    assert rings.table["verdict"].tolist() == ["good", "not good"]
    assert rings.spectra[0].min() < -0.1 < -1e-12 < rings.spectra[1].min()
    assert not blobs.holds
    assert "linear kernel is PSD and, for these labels, good" in blobs.summary


def test_draws_close_in_on_the_margin_long_before_the_bound():
    found = sl.run_lesson("landmarks", d=5000)
    broken = found.table.set_index("n_landmarks")["broken"]
    assert found.holds
    assert found.bound == math.ceil(4 * (1 + 8 / found.gamma**2) * math.log(40))
    assert broken[10] > 0.5
    assert broken.loc[1000:].max() <= found.delta
    assert found.bound > 5000
    assert found.items["margin"].to_numpy() == pytest.approx(found.true_margins, abs=0.05)
    assert found.paths[:, -1].std() < found.paths[:, 2].std() / 10
    assert sl.run_lesson("landmarks", tau=0.1).table["broken"][7] > broken[500] + 0.1


def test_a_large_bound_is_not_taken_for_the_count_that_is_needed():
    found = sl.run_lesson("landmarks", tau=0.05, delta=0.01)
    assert found.bound > 50_000
    assert re.search(r"and [12]0,000 were enough here", found.summary)


def test_counting_the_draws_is_drawing_landmarks_one_by_one():
    membership, rng = np.array([1.0, 0.5, 0.0, 0.25]), np.random.default_rng(0)
    counted = np.concatenate([_separators([2, 6], membership, rng)[1] for _ in range(30)])
    landmarks = rng.integers(4, size=(6000, 6))
    in_r = (np.eye(4)[landmarks] * (rng.random(landmarks.shape) < membership[landmarks])[..., None]).sum(axis=1)
    drawn = in_r / np.maximum(in_r.sum(axis=1, keepdims=True), 1)
    assert counted.mean(axis=0) == pytest.approx(drawn.mean(axis=0), abs=0.02)
    assert counted.std(axis=0) == pytest.approx(drawn.std(axis=0), abs=0.02)


def test_each_transfer_wins_a_case_and_ftune_flatters_on_few_labels():
    few, plenty = sl.run_lesson("transfer"), sl.run_lesson("transfer", labels=200)
    scores = few.table.set_index("slope")
    assert few.holds
    assert scores["spikes"]["sign"] > scores["spikes"]["identity"] + 0.1
    assert scores["hubs"]["identity"] > scores["hubs"]["sign"] + 0.1
    flattery = [(found.tuned["validation"] - found.tuned["held_out"]).mean() for found in (few, plenty)]
    assert flattery[0] > 0.1 > 0.06 > flattery[1]


def test_dselect_visits_every_clump_until_outliers_mislead_it():
    clean, strewn = sl.run_lesson("diverse"), sl.run_lesson("diverse", outliers=20)
    assert clean.holds
    assert strewn.holds
    assert clean.table["dselect"][7] > clean.table["random"][7] + 0.1
    assert strewn.table["random"][7] > strewn.table["dselect"][7] + 0.1
    picked = clean.items.loc[clean.picks["dselect"]]
    assert len(set(np.round(np.arctan2(picked["y"], picked["x"]) / (np.pi / 4)) % 8)) == 8
    picked = strewn.items.loc[strewn.picks["dselect"]]
    assert (np.hypot(picked["x"], picked["y"]) > 1.5).sum() >= 5
    assert sl.run_lesson("diverse", d=3).picks["dselect"].tolist() == clean.picks["dselect"][:3].tolist()


def test_useless_similarities_hurt_l2_and_hardly_l1():
    found = sl.run_lesson("many")
    scores = found.table.set_index("useless")
    assert found.holds
    assert scores.loc[0].min() > 0.9
    assert scores["L1"].min() > 0.9 > 0.75 > scores["L2"][30]
    assert found.weights["L1"][0] > 0.5 > 0.25 > found.weights["L2"][0]
    assert not sl.run_lesson("many", useless=0).holds
    plenty = sl.run_lesson("many", labels=200).table.set_index("useless").loc[30]
    assert plenty["L1"] - plenty["L2"] < 0.06


@pytest.mark.parametrize("trap", ["diagonal", "fitted", "imbalance", "replicates"])
def test_each_mistake_flatters_noise_and_the_honest_figure_does_not(trap):
    found = sl.run_lesson("fooling", trap=trap)
    [row] = found.table.to_dict("records")
    assert found.holds
    assert row["flattering_error"] < row["low"] < 0.5 < row["high"]
    assert (found.items["wrong"] < 0).mean() == row["flattering_error"]
    assert (found.items["right"] < 0).groupby(found.items["code"]).mean().mean() == pytest.approx(row["balanced_error"])


def test_the_honest_figure_finds_a_real_signal():
    found = sl.run_lesson("fooling", signal=4)
    assert found.table["high"][0] < 0.25
    assert not found.holds
    assert "noise" not in found.summary


def test_close_pairs_need_a_small_tau_or_sharpening():
    found, sharp = sl.run_lesson("local", tau=0.2), sl.run_lesson("local", reach=0.1)
    error = found.table.set_index("tau")["error"]
    assert found.holds
    assert error[0.2] == (found.items["margin"] < 0).mean() < 0.03 < 0.15 < error[0.7] <= error[1]
    assert found.agreement["share"].iloc[0] > 0.95 > 0.4 > found.agreement["share"].min()
    assert sharp.table["error"].max() < 0.03
    assert not sharp.holds


@pytest.mark.parametrize(("trap", "finding"), [("diagonal", "finds the signal"), ("replicates", "too faint")])
def test_the_first_step_of_signal_shows_what_could_be_found(trap, finding):
    found = sl.run_lesson("fooling", trap=trap, signal=1)
    assert finding in found.summary
    assert found.least_error == pytest.approx(0.3085, abs=1e-4)  # the normal tail beyond half a standard deviation
    assert "best possible" in sl.plots.lesson(found).to_json()
