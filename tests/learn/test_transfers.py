import math

import numpy as np
import pytest

import simlearn as sl
from simlearn.learn.maps import MOST_PAIRS, all_pairs
from simlearn.learn.transfers import plan_transfer
from tests.problems import blobs


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("identity", [-0.5, 0, 0.1]),
        ("sign", [-1, 0, 1]),
        ("ramp:5", [-1, 0, 0.5]),
        ("sigmoid:2", [math.tanh(-1), 0, math.tanh(0.2)]),
        (math.sin, [math.sin(-0.5), 0, math.sin(0.1)]),
    ],
)
def test_values(name, expected):
    assert plan_transfer(name).candidates[0](np.array([-0.5, 0, 0.1])) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["identity", "sign", "ramp:1", "ramp:5", "ramp:1000"])
@pytest.mark.parametrize("decimals", [1, 8])
def test_the_fast_mean_is_the_mean_over_every_pair(name, decimals):
    rng = np.random.default_rng(0)
    positive, negative = rng.uniform(-0.5, 1, (6, 17)).round(decimals), rng.uniform(-1, 1, (6, 23)).round(decimals)
    [transfer] = plan_transfer(name).candidates
    brute_force = transfer(positive[:, :, None] - negative[:, None, :]).mean(axis=(1, 2))
    assert transfer.pair_mean(positive, negative) == pytest.approx(brute_force)


def test_ftune_searches_the_papers_slopes():
    assert [f.name for f in plan_transfer("ftune-m:sigmoid").candidates] == [
        f"sigmoid:{s}" for s in (1, 5, 10, 50, 100, 1000)
    ]


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ("relu", "Choose one of"),
        ("ramp:-1", "slope"),
        ("sign:2", "colon"),
        ("ftune-s:step", "family"),
        (np.abs, "antisym"),
    ],
)
def test_bad_transfers_are_named(choice, message):
    with pytest.raises(sl.InputError, match=message):
        plan_transfer(choice)


@pytest.mark.parametrize("count", [1, 2, 30, 300])
def test_all_pairs_are_distinct_and_bounded(count):
    pairs = all_pairs(count, np.random.default_rng(0)).tolist()
    assert len({(a, b) for a, b in pairs if 0 <= a < b < count}) == len(pairs) == min(math.comb(count, 2), MOST_PAIRS)


@pytest.mark.parametrize("function", [lambda z: 500 * z, lambda z: 1.5 * np.tanh(9 * z), lambda z: 0.001 / z])
def test_a_function_that_would_inflate_the_margins_is_refused(function):
    with pytest.raises(sl.InputError, match=r"must map into \[-1, 1\]"):
        sl.check_goodness(sl.Dataset.from_items(*blobs(30)), transfer=function)


def test_the_identity_may_be_given_as_a_function_too():
    assert plan_transfer(lambda z: z, for_goodness=True).candidates[0](np.array([2.0])) == 2
