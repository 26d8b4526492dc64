"""Choosing the landmarks and their pairs from one set of training items."""

from dataclasses import dataclass

import numpy as np

from simlearn.embedding.features import FeatureMap, all_pairs, opposed_pairs, under_each
from simlearn.embedding.samplers import Pool, Sampler
from simlearn.errors import InputError
from simlearn.splits import one_vs_rest


@dataclass(frozen=True, eq=False)
class Layout:
    """Landmarks (positions in the dataset) and their pairs: one map for all tasks, or one for each."""

    landmarks: np.ndarray
    maps: tuple[FeatureMap, ...]


class LandmarkChooser:
    """Layouts over one pool. Each sampler runs once, for `most` landmarks, so that smaller sets are nested in it."""

    def __init__(self, pool: Pool, most: int | None, seed: tuple[int, ...], width: int = 1) -> None:
        """`width` is the number of similarities that stand side by side."""
        self.pool, self.most, self.seed, self.width = pool, most, seed, width
        self._orders: dict[tuple[str, bool], np.ndarray] = {}

    def layout(self, sampler: Sampler, count: int | None, n_pairs: int | None) -> Layout:
        """`count` landmarks (None: any item), with all their pairs or `n_pairs` opposed pairs per task."""
        chosen = self.order(sampler, for_pairs=n_pairs is not None)[:count]
        rng = np.random.default_rng([*self.seed, 1])
        if n_pairs is None:
            return Layout(self.pool.items[chosen], (FeatureMap(all_pairs(len(chosen), rng, self.width), plain=True),))

        classes = np.unique(self.pool.codes[self.pool.codes >= 0])
        if len(classes) < 2:
            raise InputError("n_pairs draws (positive, negative) pairs, so it needs labels of at least two classes.")
        if len(chosen) < len(classes):
            raise InputError(
                f"Pairs need a landmark from each of the {len(classes)} classes, but n_landmarks is {count}. "
                'Raise it, or use n_pairs="all".'
            )
        signs = one_vs_rest(self.pool.codes[chosen], classes)
        pairs = np.array([opposed_pairs(task > 0, n_pairs, rng) for task in signs.T])
        used, renumbered = np.unique(pairs, return_inverse=True)
        maps = tuple(FeatureMap(under_each(own, self.width), plain=False) for own in renumbered.reshape(pairs.shape))
        return Layout(self.pool.items[chosen[used]], maps)

    def order(self, sampler: Sampler, for_pairs: bool) -> np.ndarray:
        """Positions in the pool. For pairs they are labelled, and begin with one of each class."""
        if (sampler.name, for_pairs) not in self._orders:
            eligible = np.flatnonzero((self.pool.codes >= 0) | (not for_pairs))
            rng = np.random.default_rng([*self.seed, 0])
            order = eligible
            if self.most is not None:
                order = eligible[sampler.choose(self.pool.subset(eligible), min(self.most, len(eligible)), rng)]
            if for_pairs:
                order = self._each_class_first(order, eligible, rng)
            self._orders[sampler.name, for_pairs] = order
        return self._orders[sampler.name, for_pairs]

    def _each_class_first(self, order: np.ndarray, eligible: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        queue = np.concatenate([order, rng.permutation(np.setdiff1d(eligible, order))])
        firsts = np.sort(np.unique(self.pool.codes[queue], return_index=True)[1])
        return np.concatenate([queue[firsts], np.delete(queue, firsts)])[: len(order)]
