"""The k-mers that strings share, counted in little memory however long the strings are.

A set of k-mers takes many times the room of its string. So strings stay strings, and each pass over them takes only the
k-mers whose hashes lie in one range.
"""

import math
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

HASH_BITS = 62
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_KMERS_PER_BATCH = 1 << 22
_MOST_BATCHES = 16  # Each hashes every string again.


def kmer_sets(items: Any, k: int) -> sparse.csr_array:
    """A row per string, with a 1 at the hash of each k-mer. A model's file holds its landmarks so."""
    hashes, starts = _sets_within(items, k, 0, 2**HASH_BITS)
    return sparse.csr_array((np.ones(len(hashes)), hashes, starts), shape=(items.shape[0], 2**HASH_BITS))


def kmer_overlaps(a: Any, b: Any, k: int) -> np.ndarray:
    """Jaccard's index between the sets of k-mers. Each side is an array of strings, or their `kmer_sets`."""
    letters = sum(side.nnz if sparse.issparse(side) else sum(map(len, side)) for side in (a, b))
    batches = min(math.ceil((letters + 1) / _KMERS_PER_BATCH), _MOST_BATCHES)
    shared = np.zeros((a.shape[0], b.shape[0]))
    sizes_a, sizes_b = np.zeros(a.shape[0]), np.zeros(b.shape[0])
    for low, high in pairwise(2**HASH_BITS * step // batches for step in range(batches + 1)):
        (hashes_a, starts_a), (hashes_b, starts_b) = (_sets_within(side, k, low, high) for side in (a, b))
        codes, distinct = pd.factorize(np.concatenate([hashes_a, hashes_b]))
        sets_a = _ones(codes[: len(hashes_a)], starts_a, len(distinct))
        sets_b = _ones(codes[len(hashes_a) :], starts_b, len(distinct))
        shared += (sets_a @ sets_b.T).toarray()
        sizes_a += np.diff(starts_a)
        sizes_b += np.diff(starts_b)
    shared /= np.maximum(np.add.outer(sizes_a, sizes_b) - shared, 1)
    return shared


def _hashes(string: str, k: int) -> np.ndarray:
    """Hashes stand in for a vocabulary, which would hold the training items and miss the k-mers of new ones."""
    letters = np.frombuffer(string.upper().encode("utf-32-le", "surrogatepass"), dtype="<u4").astype(np.uint64)
    k = max(min(k, len(letters)), 1)
    hashes = np.zeros(len(letters) - k + 1, dtype=np.uint64)
    for offset in range(k):
        hashes += letters[offset : offset + len(hashes)]
        hashes *= _HASH_MULTIPLIER
    hashes >>= np.uint64(64 - HASH_BITS)
    return hashes.view(np.int64)


def _sets_within(items: Any, k: int, low: int, high: int) -> tuple[np.ndarray, np.ndarray]:
    """Each item's distinct hashes from `low` up to `high`, end to end, and where each item's start."""
    if sparse.issparse(items):
        kept = np.flatnonzero((items.indices >= low) & (items.indices < high))
        return items.indices[kept], np.searchsorted(kept, items.indptr)
    sets = []
    for string in items:
        hashes = _hashes(string, k)
        hashes = np.sort(hashes.compress((hashes >= low) & (hashes < high)))
        sets.append(hashes.compress(np.concatenate([[True], hashes[1:] != hashes[:-1]])[: len(hashes)]))
    return np.concatenate([np.empty(0, dtype=np.int64), *sets]), np.cumsum([0, *map(len, sets)])


def _ones(codes: np.ndarray, starts: np.ndarray, width: int) -> sparse.csr_array:
    places = codes.astype(np.int32), starts.astype(np.int32)
    return sparse.csr_array((np.ones(len(codes), np.int32), *places), shape=(len(starts) - 1, width))
