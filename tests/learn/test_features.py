import numpy as np
import pytest

from simlearn.learn.maps import FeatureMap, all_pairs
from simlearn.learn.transfers import SIGN


@pytest.mark.parametrize("count", [1, 12, 300])
def test_differences_are_exact_so_that_a_tie_stays_a_tie(count):
    rng = np.random.default_rng(0)
    similarities, pairs = rng.uniform(-1, 1, (150, count)).round(1), all_pairs(count, rng)
    features, expected = FeatureMap(pairs, True, SIGN), similarities[:, pairs[:, 0]] - similarities[:, pairs[:, 1]]
    assert np.array_equal(features.differences(similarities), expected)
    assert np.array_equal(features(similarities), np.c_[similarities, np.sign(expected)])
