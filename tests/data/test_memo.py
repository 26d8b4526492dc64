"""A costly measure is computed once per pair."""

import pickle
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from operator import mul

import numpy as np
import pytest

from simlearn.data import Dataset
from simlearn.data.sources import pair_memo


def test_a_function_is_called_once_per_ordered_pair():
    calls = Counter()

    def difference(a, b):
        calls[a, b] += 1
        return a - b

    data = Dataset.from_items(list(range(60)), np.arange(60) % 2, similarity=difference)
    assert len(calls) <= 32 * 32
    rng = np.random.default_rng(0)
    for _ in range(10):
        rows, columns = (rng.integers(0, 60, rng.integers(1, 50)) for _ in range(2))
        np.testing.assert_array_equal(data.raw_block(rows, columns), np.subtract.outer(rows, columns))
    assert set(calls.values()) == {1}


def test_the_closest_pairs_stay_apart_though_the_sample_missed_them():
    points = np.random.default_rng(0).random(2000)
    data = Dataset.from_items(
        points, points > 0.5, similarity=lambda a, b: 5 + abs(a - b) - 5 * (a == b), kind="distance"
    )
    nearest = np.argsort(points)[:4]
    assert (np.diff(data.block(nearest[:1], nearest[1:])) < 0).all()


def counting(function, count=60):
    calls = Counter()

    def counted(a, b):
        calls[a, b] += 1
        return function(a, b)

    return Dataset.from_items(list(range(count)), np.arange(count) % 2, similarity=counted), calls


@pytest.mark.parametrize("room", [10**8, 40 * 60])
def test_a_symmetric_function_is_called_once_per_pair(room, monkeypatch):
    monkeypatch.setattr(pair_memo, "_MOST_REMEMBERED", room)
    data, calls = counting(mul)
    in_both_directions = sum((b, a) in calls for a, b in calls if a < b)
    assert data.is_symmetric and 8 <= in_both_directions <= 48
    rng = np.random.default_rng(0)
    for _ in range(30):
        rows, columns = (rng.integers(0, 60, rng.integers(1, 50)) for _ in range(2))
        np.testing.assert_array_equal(data.raw_block(rows, columns), np.outer(rows, columns))
    if room > 60**2:
        data.take(np.arange(20, 60)).raw_block(np.arange(40), np.arange(40))
        data.raw_block(np.arange(60), np.arange(60))
        assert calls.total() == 60 * 61 // 2 + in_both_directions


@pytest.mark.parametrize(
    "function",
    [
        lambda a, b: a * b + 1e-4 * a,
        lambda a, b: a * b + ((7 * a + 3 * b) % 11 == 0) * (a > b),  # lopsided in one pair of eleven
        lambda a, b: float(a == b + 1),  # nearly always 0, which proves nothing
        lambda a, b: np.nan if a > b else a * b,
    ],
)
def test_a_lopsided_function_is_not_taken_for_symmetric(function):
    data, _ = counting(function, 200)
    assert not data.is_symmetric


def test_threads_compute_each_pair_once():
    data, calls = counting(lambda a, b: time.sleep(1e-5) or a - b)
    wishes = [(np.arange(60), np.arange(start, 60)) for start in (0, 0, 5, 12)]
    with ThreadPoolExecutor(4) as pool:
        blocks = list(pool.map(lambda wish: data.raw_block(*wish), wishes))
    for wish, block in zip(wishes, blocks, strict=True):
        np.testing.assert_array_equal(block, np.subtract.outer(*wish))
    assert (len(calls), calls.total()) == (60**2, 60**2)


def test_a_failure_leaves_its_pairs_to_be_tried_again():
    divisors = [1]
    data, _ = counting(lambda a, b: (a - b) / divisors[0])
    divisors[0] = 0
    with pytest.raises(ZeroDivisionError):
        data.raw_block(np.arange(60), np.arange(60))
    divisors[0] = 1
    assert data.raw_block(np.arange(60), np.arange(60)).tolist() == np.subtract.outer(range(60), range(60)).tolist()


def test_a_pickle_holds_only_the_known_columns():
    data = Dataset.from_items(list(range(2_000)), None, similarity=mul)
    data.raw_block([3], [5])
    stored = pickle.dumps(data)
    assert len(stored) < 2_000 * 50 * 9
    copy = pickle.loads(stored)
    assert (copy.raw_block([5], [3]), copy._calls) == (15, data._calls)
