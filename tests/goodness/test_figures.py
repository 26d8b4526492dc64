import numpy as np
import pytest

from simlearn.goodness import margins
from simlearn.goodness.pairs import LOSSES
from simlearn.goodness.verdict import Estimate, balancing_weights, estimate, interval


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
    for t in interval(error, size):
        assert abs(error - t) == pytest.approx(1.96 * np.sqrt(t * (1 - t) * (1 + 2 * min(t, 1 - t)) / size), abs=2e-4)


def test_a_group_counts_as_one_item():
    sides = np.arange(90) < 45
    grouped = estimate(0.1, balancing_weights(sides), np.arange(90) // 3)
    assert (grouped.low, grouped.high) == interval(0.1, 30)


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [(0.1, 0.24, "good"), (0.1, 0.3, "weak"), (0.3, 0.5, "not good"), (0.2, 0.6, "undecided")],
)
def test_verdicts(low, high, verdict):
    assert Estimate((low + high) / 2, low, high).verdict == verdict


@pytest.mark.parametrize("loss", list(LOSSES), ids=LOSSES.names)
def test_each_loss_has_the_slope_that_it_claims(loss):
    at = np.linspace(-2, 3, 101) + 1e-3
    assert np.allclose((loss.smooth(at + 1e-7)[0] - loss.smooth(at - 1e-7)[0]) / 2e-7, loss.smooth(at)[1], atol=1e-5)
    assert loss.mean(np.zeros(1), 0.5) == pytest.approx(1)
