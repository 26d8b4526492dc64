"""Each item's nearest neighbours, without building n x n."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from simlearn.data.dataset import Dataset
from simlearn.data.scale import Filling, Scale, UnitMap
from simlearn.data.sources.cells import batches
from simlearn.data.splits import stratified_sample

VOTERS = 30
"""How many neighbours have a say in an item's class."""
WIDTH = 64
"""How many a graph lists, so that enough remain once a fold is held out."""

# A graph's pool is a sample once it would take more pairs than this.
_MOST_PAIRS, LEAST_POOL = 200_000_000, 3_000


@dataclass(frozen=True, eq=False)
class Nearest:
    """Rows x count, nearest first. Past a row's last link the position is -1, and the value that of no link."""

    positions: np.ndarray
    values: np.ndarray

    def __getitem__(self, rows: np.ndarray | slice) -> "Nearest":
        return Nearest(self.positions[rows], self.values[rows])

    def where(self, is_kept: np.ndarray, count: int) -> "Nearest":
        """The first `count` that are kept. A row that runs out is filled with its last value."""
        is_kept = is_kept & (self.positions >= 0)
        order = np.argsort(~is_kept, axis=1, kind="stable")[:, :count]
        is_kept, positions, values = (np.take_along_axis(a, order, 1) for a in (is_kept, self.positions, self.values))
        return Nearest(np.where(is_kept, positions, -1), np.where(is_kept, values, self.values[:, -1:]))


@dataclass(frozen=True, eq=False)
class _Points:
    """Items as points in a cube. Their similarity falls from 1 as the Euclidean distance grows."""

    places: np.ndarray

    def raw_block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return self.alike(cdist(self.places[rows], self.places[columns]))

    def alike(self, distances: np.ndarray) -> np.ndarray:
        return 1 - distances / np.sqrt(self.places.shape[1])

    def nearest(self, rows: np.ndarray, among: np.ndarray, count: int, units: np.ndarray) -> Nearest:
        """scikit-learn keeps a heap for each row, which is several times quicker than sorting blocks."""
        from sklearn.neighbors import NearestNeighbors

        wide = min(count + int(np.bincount(units[among]).max()), len(among))
        distances, found = (
            NearestNeighbors(algorithm="brute").fit(self.places[among]).kneighbors(self.places[rows], wide)
        )
        short = ((0, 0), (0, max(count - wide, 0)))
        near = Nearest(np.pad(among[found], short, constant_values=-1), np.pad(self.alike(distances), short, "edge"))
        return near.where(units[near.positions] != units[rows, None], count)

    def links(self) -> None:
        return None

    def contents(self) -> Iterator[Any]:
        yield self.places


def as_points(data: Dataset, places: np.ndarray) -> Dataset:
    """The same items and labels, compared by the distance between their `places`, which lie in [-1, 1]."""
    as_it_is = UnitMap(Filling(0.0, 0.0, 1.0), Scale())
    return Dataset("similarity", as_it_is, data.reading, data._info, _Points(places))


def nearest(
    data: Dataset, rows: np.ndarray, among: np.ndarray, count: int, groups: np.ndarray | None = None
) -> Nearest:
    """Among others than the item itself, or than its group. Items that tie for the farthest are nobody's neighbours."""
    # Ties must not follow the file's order, which is often that of the classes.
    among = np.random.default_rng(0).permutation(among)
    units = np.arange(len(data)) if groups is None else groups
    if data.links is not None:
        links = data.links.between(rows, among).tocoo()
        is_kept = (links.data > 0) & (units[rows][links.row] != units[among][links.col])
        near = _ranked(links.row[is_kept], links.col[is_kept], links.data[is_kept], np.zeros(len(rows)), count)
        return Nearest(np.where(near.positions < 0, -1, among[near.positions]), data.links.far + near.values)

    if isinstance(data._source, _Points) and np.bincount(units[among]).max(initial=0) <= WIDTH:
        return data._source.nearest(rows, among, count, units)

    positions, values = np.full((len(rows), count), -1, dtype=np.int32), np.empty((len(rows), count))
    most = min(count, len(among))
    if not most:
        return Nearest(positions, np.full_like(values, -1.0))
    for band in batches(len(rows), len(among)):
        block, is_own = data.block(rows[band], among), units[rows[band], None] == units[among]
        block[is_own] = np.inf
        least = np.minimum(block.min(axis=1, keepdims=True), 1.0)
        is_tied = np.count_nonzero(block == least, axis=1, keepdims=True) > 1
        block[is_own] = -np.inf
        best = np.sort(np.argpartition(block, -most, axis=1)[:, -most:], axis=1)
        best = np.take_along_axis(best, np.argsort(-np.take_along_axis(block, best, 1), axis=1, kind="stable"), 1)
        found = np.take_along_axis(block, best, 1)
        values[band] = least
        values[band, :most] = np.maximum(found, least)
        positions[band, :most] = np.where((found > least) | ((found == least) & ~is_tied), among[best], -1)
    return Nearest(positions, values)


def nearest_columns(similarities: Any) -> Nearest:
    """Each row's voters and the runner-up, among the columns of a block. A row's least value is no link."""
    if sparse.issparse(similarities):
        links = similarities.tocoo()
        rows, columns, values = (part[links.data > 0] for part in (links.row, links.col, links.data))
        return _ranked(rows, columns, values, np.zeros(similarities.shape[0]), VOTERS + 1)
    rank = min(VOTERS + 1, similarities.shape[1])
    cut, floor = np.partition(similarities, -rank, axis=1)[:, [-rank]], similarities.min(axis=1)
    rows, columns = np.nonzero((similarities >= cut) & (similarities > floor[:, None]))
    return _ranked(rows, columns, similarities[rows, columns], floor, VOTERS + 1)


def _ranked(rows: np.ndarray, columns: np.ndarray, values: np.ndarray, unlinked: np.ndarray, count: int) -> Nearest:
    """Each row's greatest listed values, where `unlinked` is each row's value for no link. The first wins a tie."""
    order = np.lexsort((columns, -values, rows))
    ranks = np.arange(len(rows)) - np.searchsorted(rows[order], rows[order])
    order, ranks = order[ranks < count], ranks[ranks < count]
    near = Nearest(np.full((len(unlinked), count), -1), np.repeat(unlinked[:, None], count, axis=1))
    near.positions[rows[order], ranks], near.values[rows[order], ranks] = columns[order], values[order]
    return near


class NeighbourGraph:
    """The neighbours of the labelled items, found once and then narrowed to each fold's training rows.

    Rows are positions in the dataset. Neighbours come from `pool`: all of `rows`, or a sample if they are many.
    A sparse similarity is never sampled, since its few links are all that it has.
    """

    def __init__(self, data: Dataset, rows: np.ndarray, seed: int, most: int | None = None) -> None:
        size = len(rows) if data.links is not None else most or max(LEAST_POOL, _MOST_PAIRS // len(rows))
        self.data, rows = data, data._comparable(rows)
        self.pool = np.sort(rows[stratified_sample(data.codes[rows], size, np.random.default_rng(seed))])

    @cached_property
    def whole(self) -> Nearest:
        """For each item of the pool, among the other groups."""
        find = partial(nearest, self.data, self.pool, self.pool, WIDTH, self.data.groups)
        return self.data._memory.once((NeighbourGraph, self.pool.tobytes()), find)

    def voters(self, rows: np.ndarray, among: np.ndarray, groups: np.ndarray | None = None) -> Nearest:
        """The nearest of `among` to each of `rows`, leaving out its own group, and its own of `groups` as well."""
        place = np.minimum(np.searchsorted(self.pool, rows), len(self.pool) - 1)
        is_among, known = np.zeros(len(self.data), dtype=bool), self.whole[place]
        is_among[among] = True
        is_kept = is_among[known.positions]
        if groups is not None:
            is_kept &= groups[known.positions] != groups[rows, None]
        found = known.where(is_kept, VOTERS + 1)
        is_open = (self.pool[place] != rows) | ((found.positions[:, -1] < 0) & (known.positions[:, -1] >= 0))
        if is_open.any() and len(pool := self.pool[is_among[self.pool]]):
            again = nearest(self.data, rows[is_open], pool, VOTERS + 1, self.data.groups if groups is None else groups)
            found.positions[is_open], found.values[is_open] = again.positions, again.values
        return found
