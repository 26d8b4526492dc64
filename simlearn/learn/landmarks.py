"""Choosing the landmarks and their pairs from one set of training items."""

from dataclasses import dataclass

import numpy as np

from simlearn.data.splits import one_vs_rest
from simlearn.errors import InputError
from simlearn.learn.maps import FeatureMap, all_pairs, opposed_pairs, under_each
from simlearn.learn.samplers import Pool, Sampler

# A slow sampler is run once for this many, and serves every smaller count.
_REUSED = 100


@dataclass(frozen=True, eq=False)
class LandmarkSet:
    """Landmarks, as positions in the dataset, and their pairs: one map for all tasks, or one for each."""

    positions: np.ndarray
    maps: tuple[FeatureMap, ...]


@dataclass(frozen=True)
class LandmarkPlan:
    """`count` landmarks (None: any item), with all their pairs or `n_pairs` opposed pairs per task.

    They are the first of the `searched` that the sampler chooses, by default `count`. Any further ones are random.
    """

    sampler: Sampler
    count: int | None
    n_pairs: int | None = None
    searched: int | None = None


class LandmarkChooser:
    """Landmarks from one pool. No choice depends on which others were asked for."""

    def __init__(
        self, pool: Pool, seed: tuple[int, ...], width: int = 1, parent: "LandmarkChooser | None" = None
    ) -> None:
        """`width` is the number of similarities that stand side by side. A `parent` has a larger pool."""
        self.pool, self.seed, self.width, self.parent = pool, seed, width, parent
        self._choices: dict[tuple[str, int, bool], np.ndarray] = {}

    def choose(self, plan: LandmarkPlan) -> LandmarkSet:
        count, n_pairs = plan.count, plan.n_pairs
        chosen = self._order(plan)[:count]
        rng = np.random.default_rng([*self.seed, 1])
        if n_pairs is None:
            return LandmarkSet(
                self.pool.items[chosen], (FeatureMap(all_pairs(len(chosen), rng, self.width), plain=True),)
            )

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
        return LandmarkSet(self.pool.items[chosen[used]], maps)

    def _order(self, plan: LandmarkPlan) -> np.ndarray:
        """Positions in the pool. For pairs they are labelled, and begin with one of each class."""
        for_pairs = plan.n_pairs is not None
        order = eligible = np.flatnonzero((self.pool.codes >= 0) | (not for_pairs))
        if plan.count is not None:
            order = self._chosen(plan.sampler, plan.searched or plan.count, eligible, for_pairs)
            if for_pairs or len(order) < plan.count:
                rest = np.random.default_rng([*self.seed, 3]).permutation(eligible)
                order = np.append(order, rest[~np.isin(rest, order)])
        if for_pairs:
            firsts = np.sort(np.unique(self.pool.codes[order], return_index=True)[1])
            order = np.append(order[firsts], np.delete(order, firsts))
        return order

    def _chosen(self, sampler: Sampler, count: int, eligible: np.ndarray, for_pairs: bool) -> np.ndarray:
        if self.parent is not None and sampler.is_shared and not for_pairs:
            return self._inherited(self.parent, sampler, min(count, len(eligible)))
        run = min(max(count, _REUSED) if sampler.reusable else count, len(eligible))
        if (key := (sampler.name, run, for_pairs)) not in self._choices:
            rng = np.random.default_rng([*self.seed, 0])
            self._choices[key] = eligible[sampler.choose(self.pool.subset(eligible), run, rng)]
        return self._choices[key][:count]

    def _inherited(self, parent: "LandmarkChooser", sampler: Sampler, count: int) -> np.ndarray:
        """The first of the parent's landmarks that are in this pool. It is asked for no more than it must be."""
        place = np.full(len(self.pool.data), -1)
        place[self.pool.items] = np.arange(len(self.pool.items))
        everyone, asked, found = np.arange(len(parent.pool.items)), 0, place[:0]
        while len(found) < count and asked < len(everyone):
            asked += count - len(found)
            found = place[parent.pool.items[parent._chosen(sampler, asked, everyone, False)]]
            found = found[found >= 0]
        return found
