"""A costly measure is computed once per pair."""

import pickle
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from simlearn.data import Dataset
from simlearn.data.sources.item_source import PairMemo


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


def test_threads_share_the_work_and_use_symmetry():
    memo, computed = PairMemo(20, symmetric=True), []

    def product(rows, columns):
        computed.extend(frozenset((row, column)) for row in rows for column in columns)
        time.sleep(0.001)
        return np.outer(rows, columns)

    wishes = [(np.arange(20), np.arange(start, 20)) for start in (0, 0, 5, 12)]
    with ThreadPoolExecutor(4) as pool:
        blocks = list(pool.map(lambda wish: memo.block(*wish, product), wishes))
    for wish, block in zip(wishes, blocks, strict=True):
        np.testing.assert_array_equal(block, np.outer(*wish))
    assert len(computed) == len(set(computed)) == 20 * 21 // 2


def test_a_failure_leaves_its_pairs_to_be_tried_again():
    memo, pair = PairMemo(3, symmetric=False), (np.array([1]), np.array([2]))
    with pytest.raises(ZeroDivisionError):
        memo.block(*pair, lambda *_: 1 / 0)
    assert memo.block(*pair, np.outer) == 2


def test_a_pickle_holds_only_the_known_pairs():
    memo, pair = PairMemo(1000, symmetric=False), (np.array([3]), np.array([5]))
    memo.block(*pair, np.outer)
    stored = pickle.dumps(memo)
    assert len(stored) < 1000
    assert pickle.loads(stored).block(*pair, lambda *_: 1 / 0) == 15
