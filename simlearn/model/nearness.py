"""How near an item is to the training items, told from its similarities to the landmarks alone. It needs no labels."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial.distance import cdist

from simlearn.data import Dataset
from simlearn.data.sources.cells import batches
from simlearn.data.splits import Split, assign_folds
from simlearn.learn.curved import Curved, CurvedMap
from simlearn.learn.rule import Rule

FAMILIAR_FROM = 0.01
"""The least nearness of a familiar item."""

_MOST_EXAMPLES, _MOST_COLUMNS = 5_000, 200
_TOO_MANY_TO_TIE = 10
_PARTS = 20
_ROUNDING = 1e-9
# Trust is gone at this multiple of the farthest held-out item's distance, or this fraction of the faintest link.
_LOST_AT = 1.5


class Placed(NamedTuple):
    """For each item: the nearest example, and two measures that grow as it lies farther out.

    The first is its distance from that example. The second is -log of its strongest link to any landmark: items
    that are like none of them all fall in one spot of the landmark space, which may be near an example.
    """

    nearest: np.ndarray
    remoteness: np.ndarray

    @property
    def is_linked(self) -> np.ndarray:
        return self.remoteness[:, 1] < -np.log(_ROUNDING)


@dataclass(frozen=True, eq=False)
class Examples:
    """Training items that a new one is held against: the centres of `space`, or else the landmarks themselves."""

    space: CurvedMap | None
    floor: float
    """The similarity of a pair without a link."""

    def place(self, block: Any) -> Placed:
        """`block` is what the rule takes."""
        strongest = np.ravel(block.max(axis=1).toarray()) if sparse.issparse(block) else block.max(axis=1)
        links = strongest - self.floor
        if not sparse.issparse(block) and block.shape[1] >= _TOO_MANY_TO_TIE:
            links *= strongest > block.min(axis=1)  # nothing but gaps, however they were filled
        faintness = -np.log(np.maximum(links, _ROUNDING))
        if self.space is None:
            return Placed(
                np.ravel(block.argmax(axis=1)), np.column_stack([1 / np.maximum(links, _ROUNDING), faintness])
            )
        points, centres = self.space.place(block[:, : len(self.space.mean)]), self.space.centres
        halves, nearest = (centres**2).sum(axis=1) / 2, np.empty(len(points), dtype=int)
        for batch in batches(len(points), len(centres)):
            nearest[batch] = (points[batch] @ centres.T - halves).argmax(axis=1)
        distances = np.linalg.norm(points - centres[nearest], axis=1).round(9)
        return Placed(nearest, np.column_stack([distances, faintness]))

    def ranked(self, block: Any, count: int) -> np.ndarray:
        """Items x count: the nearest examples, nearest first, or -1 past the last that has a link."""
        found, is_linked = [], self.place(block).is_linked
        for batch in batches(block.shape[0], block.shape[1] if self.space is None else len(self.space.centres)):
            if self.space is None:
                values = (block[batch].toarray() if sparse.issparse(block) else block[batch]) - self.floor
                far = np.where(values > _ROUNDING, -values, np.inf)
            else:
                far = cdist(self.space.place(block[batch, : len(self.space.mean)]), self.space.centres)
            order = np.argsort(far, axis=1, kind="stable")[:, :count]
            found.append(np.where(np.take_along_axis(far, order, 1) < np.inf, order, -1))
        return np.where(is_linked[:, None], np.vstack(found), -1)


@dataclass(frozen=True, eq=False)
class Nearness:
    examples: Examples
    ids: tuple[str, ...]
    """Those of the examples."""
    distances: np.ndarray
    """Of the held-out items that had a link, sorted."""
    faintest: float
    labels: np.ndarray | None = None
    """Each example's number, or the position of its class among the model's. NaN for an unlabelled landmark."""

    def of(self, placed: Placed) -> np.ndarray:
        """The share of held-out items that lay at least as far, or 0 for an item with hardly any link."""
        farther = len(self.distances) - np.searchsorted(self.distances, placed.remoteness[:, 0])
        return farther / max(len(self.distances), 1) * (self.trust(placed) > 0)

    def trust(self, placed: Placed) -> np.ndarray:
        """1 where held-out items have shown how the model does. It falls to 0 beyond them."""
        distance, faintness = placed.remoteness.T
        times = np.maximum(distance / (self.distances.max(initial=0.0) + _ROUNDING), np.exp(faintness - self.faintest))
        return np.clip((_LOST_AT - times) / (_LOST_AT - 1), 0, 1) * placed.is_linked


class TrainingItems:
    """Where a rule's training items lie, from which any fold's items can be placed without a further comparison."""

    def __init__(self, data: Dataset, rule: Rule, rows: np.ndarray, seed: int) -> None:
        self.data, self.rule, self.rows = data, rule, rows
        self._sample = np.random.default_rng(seed).permutation(rows)[:_MOST_EXAMPLES]
        self._owners = np.repeat(rule.landmarks, 1 if rule.is_local else data.blend.width)
        self._block, self._floor = np.empty((len(self._sample), 0)), 0.0
        if rule.far is None:
            firsts = [(block[:, :_MOST_COLUMNS].copy(), block.min()) for block in rule.blocks(data, self._sample)]
            self._block, self._floor = (
                np.vstack([block for block, _ in firsts]),
                float(min(least for _, least in firsts)),
            )
            if data.blend.width == 1 and data.links is not None:
                self._floor = data.links.far

    def nearness(self, held_out: Placed) -> Nearness:
        examples = self._examples(self.rows, np.arange(len(self._owners)))
        rows = self.rule.landmarks if examples.space is None else self._sample
        linked = held_out.remoteness[held_out.is_linked]
        labels = pd.Index(self.rule.classes).get_indexer(self.data.codes[rows])
        labels = np.where(labels < 0, np.nan, labels) if self.data.values is None else self.data.values[rows]
        faintest = float(linked[:, 1].max(initial=0.0))
        return Nearness(examples, tuple(self.data.ids[rows]), np.sort(linked[:, 0]), faintest, labels)

    def held_out(self, splits: Iterable[Split]) -> Placed:
        """Each split's test rows in turn, among the examples of its training side.

        An item whose group holds a landmark is placed without the test side's landmarks, as a new item has no such
        twin. The others keep them all, since fewer landmarks make items look nearer.
        """
        units, placed = np.arange(len(self.data)) if self.data.groups is None else self.data.groups, []
        for train, test in splits:
            is_known = np.isin(self._owners, train) | ~np.isin(self._owners, self.rows)
            columns = np.flatnonzero(is_known if is_known[:_MOST_COLUMNS].any() else ~is_known)
            has_a_twin = np.isin(units[test], units[self.rule.landmarks]) | self.rule.is_local
            nearest, remoteness = np.zeros(len(test), dtype=int), np.zeros((len(test), 2))
            for is_own, kept in ((has_a_twin, columns), (~has_a_twin, np.arange(len(is_known)))):
                if is_own.any():
                    examples = self._examples(train, kept)
                    found = [examples.place(block[:, kept]) for block in self.rule.blocks(self.data, test[is_own])]
                    nearest[is_own], remoteness[is_own] = _joined(found)
            placed.append(Placed(nearest, remoteness))
        return _joined(placed)

    def left_out(self) -> Placed:
        """A few groups at a time. Among a fold's training side alone, items would lie farther out than new ones do."""
        groups = None if self.data.groups is None else self.data.groups[self._sample]
        groups = groups if groups is not None and np.ptp(groups) else None
        parts = assign_folds(np.zeros(len(self._sample), dtype=int), groups, _PARTS, np.random.default_rng(0))
        tests = (self._sample[parts == part] for part in np.unique(parts))
        return self.held_out((np.setdiff1d(self.rows, test), test) for test in tests)

    def _examples(self, rows: np.ndarray, columns: np.ndarray) -> Examples:
        if self.rule.is_local:
            return Examples(None, self._floor)
        is_kept = np.isin(self._sample, rows)
        block = self._block[is_kept if is_kept.any() else ~is_kept][:, columns[columns < _MOST_COLUMNS]]
        space = Curved(width=1.0).fit(block, most_centres=0, seed=0)
        return Examples(replace(space, centres=space.place(block)), self._floor)


def _joined(placed: list[Placed]) -> Placed:
    return Placed(*map(np.concatenate, zip(*placed, strict=True)))
