"""Gaps, infinities and asymmetry."""

import numpy as np
import pytest

from simlearn.data import Dataset

NAN, INF = np.nan, np.inf
HOLED = np.array([[NAN, 1, NAN, 9], [1, 0, 2, NAN], [3, 2, 0, 4], [9, NAN, 4, 0]])
LABELS, EVERY = list("aabb"), np.arange(4)


@pytest.mark.parametrize(
    ("rule", "one_way", "both_ways", "told"),
    [
        ("auto", 3, 11, "1 took the value of the reverse direction and 2 counted as far (11)"),
        ("reverse", 3, 11, "1 took the value"),
        ("far", 11, 11, "3 counted as far (11)"),
        ("typical", 3, 3, "3 counted as typical (3)"),
    ],
)
def test_each_rule_fills_and_says_how_many_cells_it_touched(rule, one_way, both_ways, told):
    data = Dataset.from_matrix(HOLED, LABELS, kind="distance", gaps=rule)
    filled = data.raw_block(EVERY, EVERY)
    assert (filled[0, 2], filled[1, 3], filled[3, 1], filled[0, 0]) == (one_way, both_ways, both_ways, 0)
    assert told in data.reading.notes[0]
    assert np.isnan(HOLED).sum() == 4, "the caller's matrix is left as it was"


@pytest.mark.parametrize(
    ("known", "far"), [((30, 900), 0), ((80, 96), 76), ((-4, 4), -6), ((-0.9, 0.9), -1), ((1, 1), 0)]
)
def test_far_for_a_similarity_is_zero_only_if_the_scores_count_from_it(known, far):
    low, high = known
    data = Dataset.from_matrix([[NAN, low, NAN], [low, NAN, high], [NAN, high, NAN]], list("aab"))
    assert data.raw_block([0], [0, 2]).tolist() == [[high, far]]


def test_gaps_do_not_follow_an_outlier():
    rng = np.random.default_rng(0)
    values = np.where(rng.random((40, 40)) < 0.5, NAN, rng.random((40, 40)))
    values[0, 1] = 1e9
    data, every = Dataset.from_matrix(values, np.arange(40) % 2, kind="distance", gaps="far"), np.arange(40)
    assert np.ptp(data.block(every, every)[values < 1]) > 0.1


def test_infinities_go_to_the_ends_of_the_range():
    data = Dataset.from_matrix([[INF, INF, -3], [5, INF, -INF], [-3, 1, INF]], list("aab"))
    assert data.raw_block([0, 1], [0, 1, 2]).tolist() == [[5, 5, -3], [5, 5, -5]]
    assert "infinite in 2 cells" in data.reading.notes[0]


def test_new_values_are_filled_and_mapped_like_the_datas_own():
    data, new = Dataset.from_matrix(HOLED, LABELS, kind="distance"), np.array([[NAN, INF, 1, 0, 100]])
    assert data.to_unit(new).tolist() == [[-1, -1, 1, 1, -1]]
    assert np.isnan(new[0, 0])


def test_asymmetry_is_kept_unless_asked_and_offered_only_where_it_exists():
    values = np.arange(16.0).reshape(4, 4)
    kept, averaged = (Dataset.from_matrix(values, LABELS, symmetrize=wish) for wish in (False, True))
    np.testing.assert_array_equal(kept.raw_block(EVERY, EVERY), values)
    np.testing.assert_array_equal(averaged.raw_block(EVERY, EVERY), (values + values.T) / 2)
    assert "changed 12 cells" in averaged.reading.notes[0]
    assert [choice.option for choice in kept.reading.choices] == ["symmetrize", "scale"]
    assert [choice.option for choice in Dataset.from_matrix(values + values.T, LABELS).reading.choices] == ["scale"]


@pytest.mark.parametrize("seed", range(12))
def test_a_cell_is_the_same_in_any_block(seed):
    rng = np.random.default_rng(seed)
    values = rng.choice([NAN, INF, -INF, *rng.normal(0, 9, 8)], (20, 20))
    options = {"kind": rng.choice(["similarity", "distance"]), "gaps": rng.choice(["auto", "far", "typical"])}
    data = Dataset.from_matrix(values, np.arange(20) % 2, symmetrize=seed % 2, **options)
    whole, rows, columns = data.block(np.arange(20), np.arange(20)), rng.integers(0, 20, 9), rng.integers(0, 20, 3)
    assert np.abs(whole).max() <= 1
    np.testing.assert_array_equal(data.block(rows, columns), whole[np.ix_(rows, columns)])


def test_nodes_without_a_path_are_far():
    links = np.eye(4, k=1) * [0, 1, 1, 0]
    data = Dataset.from_items(links, LABELS, similarity="shortest-path")
    block = data.block([0], EVERY)[0]
    assert block[1] > block[2] > block[3] == -1
    assert "no finite value" in data.reading.notes[0]
