import numpy as np
import pytest

from simlearn.data.target import balancing_weights
from simlearn.evaluate.intervals import Estimate, estimate
from simlearn.theory import margins
from simlearn.theory.pairs import LOSSES


def test_worked_example():
    values = np.array([-0.2, 0.0, 0.1, 0.4])
    assert margins.epsilon(values, 0.2) == 0.75
    assert margins.hinge(values, 0.2) == pytest.approx((2 + 1 + 0.5 + 0) / 4)
    assert margins.errors(values).tolist() == [1, 0.5, 0, 0]


@pytest.mark.parametrize("seed", range(5))
def test_reported_gamma_is_the_largest_two_digit_one_within_the_allowance(seed):
    values = np.random.default_rng(seed).normal(0.3, 0.2, 400) * 10.0**-seed
    gamma, allowed = margins.reported_gamma(values, fallback=9.0), np.mean(values <= 0) + 0.05 + 1e-12
    last_digit = 10 ** (np.floor(np.log10(gamma)) - 1)
    assert gamma == float(f"{gamma:.2g}")
    assert margins.epsilon(values, gamma) <= allowed < margins.epsilon(values, gamma + last_digit)


def test_without_a_positive_margin_gamma_falls_back():
    assert margins.reported_gamma(np.zeros(10), fallback=0.25) == 0.25


@pytest.mark.parametrize(("error", "size"), [(0.1, 100), (0.4, 30), (0.7, 2000)])
def test_the_interval_ends_where_its_inequality_is_tight(error, size):
    for t in Estimate(error, size).interval:
        assert abs(error - t) == pytest.approx(1.96 * np.sqrt(t * (1 - t) * (1 + 2 * min(t, 1 - t)) / size), abs=2e-4)


def test_a_group_counts_as_one_item():
    sides = np.arange(90) < 45
    grouped = estimate(0.1, balancing_weights(sides), np.arange(90) // 3)
    assert (grouped.low, grouped.high) == Estimate(0.1, 30).interval


@pytest.mark.parametrize("chance", [0.5, 0.9])
@pytest.mark.parametrize("size", [8, 40, 300])
def test_the_verdict_follows_the_interval_of_the_skill(size, chance):
    for error in np.linspace(0, 1, 41):
        found = Estimate(error, size, chance)
        least, most = 1 - found.high / chance, 1 - found.low / chance
        expected = "good" if least > 0.5 else "weak" if least > 0 else "not good" if most < 0.5 else "undecided"
        assert found.verdict == expected


def test_the_best_of_several_tries_needs_more_to_beat_chance():
    z = {1: 1.96, 10: 2.807}
    for tries in z:
        edge = 0.5 - z[tries] * np.sqrt(2 * 0.25 / 200)
        assert Estimate(edge - 0.002, 200).beats_chance(tries)
        assert not Estimate(edge + 0.002, 200).beats_chance(tries)


@pytest.mark.parametrize("loss", list(LOSSES), ids=LOSSES.names)
def test_each_loss_has_the_slope_that_it_claims(loss):
    at = np.linspace(-2, 3, 101) + 1e-3
    assert np.allclose((loss.smooth(at + 1e-7)[0] - loss.smooth(at - 1e-7)[0]) / 2e-7, loss.smooth(at)[1], atol=1e-5)
    assert loss.mean(np.zeros(1), 0.5) == pytest.approx(1)
