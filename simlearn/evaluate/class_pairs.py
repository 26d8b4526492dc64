"""Scoring each pair of classes, since one-vs-rest hides two classes that merge."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from simlearn.data.target import balancing_weights
from simlearn.evaluate.intervals import GOOD_BELOW, MERGED_FROM, estimate, is_in_interval
from simlearn.theory.margins import errors


def pair_errors(scores: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """[a, b]: the balanced error of the sign of g_a - g_b on the items of a and b. `scores` is items x classes."""
    own = [scores[codes == code] for code in range(scores.shape[1])]
    # An item that is a guess, for want of a link, says nothing about any pair.
    own = [rows[rows.any(axis=1)] if rows.any() else rows for rows in own]
    one_way = np.array([errors(rows[:, [code]] - rows).mean(axis=0) for code, rows in enumerate(own)])
    both_ways = (one_way + one_way.T) / 2
    np.fill_diagonal(both_ways, -np.inf)
    return both_ways


def merged_pairs(
    table: np.ndarray, codes: np.ndarray, groups: np.ndarray | None, classes: Sequence[Any]
) -> pd.DataFrame:
    """The pairs near chance, worst first."""
    merged = []
    # A pair that would not count as merged even with the widest interval needs no interval.
    for a, b in np.argwhere(np.triu(table >= GOOD_BELOW, 1)):
        rows = np.flatnonzero((codes == a) | (codes == b))
        found = estimate(table[a, b], balancing_weights(codes[rows] == a), None if groups is None else groups[rows])
        if found.is_near_chance:
            merged.append((classes[a], classes[b], found.error, found.low, found.high))
    merged.sort(key=lambda pair: -pair[2])
    return pd.DataFrame(merged, columns=["class", "other_class", "balanced_error", "low", "high"])


def unproven_pairs(
    table: np.ndarray, codes: np.ndarray, groups: np.ndarray | None, classes: Sequence[Any]
) -> pd.DataFrame:
    """The pairs with a small error whose interval still reaches that of classes that merge, worst first."""
    units = np.arange(len(codes)) if groups is None else np.unique(groups, return_inverse=True)[1]
    halves = sparse.csr_array((0.5 / np.bincount(codes)[codes], (codes, units)))
    shared = (halves @ halves.T).toarray()
    sizes = 1 / (shared.diagonal() + shared.diagonal()[:, None] + 2 * shared)  # every pair's `effective_size`
    a, b = np.nonzero(np.triu((table < MERGED_FROM) & is_in_interval(MERGED_FROM, table, sizes), 1))
    names = np.fromiter(classes, dtype=object)
    pairs = pd.DataFrame({"class": names[a], "other_class": names[b], "balanced_error": table[a, b]})
    return pairs.sort_values("balanced_error", ascending=False, kind="stable", ignore_index=True)
