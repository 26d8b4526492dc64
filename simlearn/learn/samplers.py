"""Landmark samplers. Each returns items in order of choice, so that the first few are a smaller set of its kind."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from simlearn.data import Dataset
from simlearn.data.splits import one_vs_rest, population_weights, stratified_sample
from simlearn.data.target import Target
from simlearn.progress import step
from simlearn.registry import Registry
from simlearn.theory.representatives import RepresentativeFinder, default_tau

# Samplers that search compare at most this many candidates with this many rows; a costly similarity gets fewer.
_SEARCH = (1_500, 4_000)
_COSTLY_SEARCH = (400, 1_000)
# Without a ridge, a column that differs from those chosen only by rounding noise would look as useful as any.
_GREEDY_RIDGE = 1e-4
# Larger rounds make fewer requests for similarities, but a round's landmarks know nothing of each other.
_ROUNDS_TO_DOUBLE = 4


@dataclass(frozen=True, eq=False)
class Pool:
    """The `items` that may become landmarks, as positions in `data`. Samplers speak of positions in the pool."""

    data: Dataset
    target: Target
    items: np.ndarray
    folds: np.ndarray | None = None
    """A number for each item of the dataset. If given, `spread` lets the folds take turns."""

    @cached_property
    def codes(self) -> np.ndarray:
        """Their classes, or ranges of a number; -1 if unlabelled."""
        return self.target.codes[self.items]

    def candidates(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Positions to search among for `count` landmarks."""
        return stratified_sample(self.codes, max(self._search[0], 2 * count), rng)

    def labelled_rows(self, rng: np.random.Generator) -> np.ndarray:
        """Positions on which candidates are judged."""
        labelled = np.flatnonzero(self.codes >= 0)
        return labelled[stratified_sample(self.codes[labelled], self._search[1], rng)]

    def subset(self, positions: np.ndarray) -> "Pool":
        return replace(self, items=self.items[positions])

    def between(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return self.data.block(self.items[rows], self.items[columns])

    @property
    def _search(self) -> tuple[int, int]:
        return _COSTLY_SEARCH if self.data.costly_to_predict else _SEARCH


def random(pool: Pool, count: int, rng: np.random.Generator) -> np.ndarray:
    return rng.permutation(len(pool.items))[:count]


def spread(pool: Pool, count: int, rng: np.random.Generator) -> np.ndarray:
    """The seeding of k-means++: an item is drawn by how unlike it is to its nearest landmark so far.

    It reads only the landmarks' own columns, in rounds that grow. A larger count begins with the same landmarks.
    """
    candidates, others = np.split(rng.permutation(len(pool.items)), [_SEARCH[1]])
    turns = np.zeros(len(candidates), dtype=int) if pool.folds is None else pool.folds[pool.items[candidates]]
    nearest, is_chosen = np.full(len(candidates), -1.0), np.zeros(len(candidates), dtype=bool)
    chosen: list[int] = []
    while True:
        # Sorting exponential clocks is drawing without replacement, in proportion to their rates.
        times, start = rng.exponential(size=len(candidates)) / (nearest.max() - nearest + 1e-9), len(chosen)
        for _ in range(min(1 + start // _ROUNDS_TO_DOUBLE, count - start, len(candidates) - start)):
            waits = np.where(is_chosen, np.inf, np.bincount(turns[chosen], minlength=turns.max() + 1)[turns])
            chosen.append(int(np.argmin(np.where(waits == waits.min(), times, np.inf))))
            is_chosen[chosen[-1]] = True
        if len(chosen) in (count, len(candidates)):
            return np.append(candidates[chosen], others[: count - len(chosen)])
        with step(start / count, len(chosen) / count):
            nearest = np.maximum(nearest, pool.between(candidates, candidates[chosen[start:]]).max(axis=1))


def dselect(pool: Pool, count: int, rng: np.random.Generator) -> np.ndarray:
    """Kar and Jain's DSELECT: keep adding the item with the least summed similarity to those chosen.

    More than two classes take turns. Two classes take one turn each, so that neither can be missed.
    """
    candidates = pool.candidates(count, rng)
    classes = np.unique(pool.codes[candidates], return_inverse=True)[1]
    takes_turns = pool.codes.max() >= 2
    summed, taken = np.zeros(len(candidates)), np.zeros(classes.max() + 1)
    chosen = [int(rng.integers(len(candidates)))]
    while len(chosen) < count:
        summed += pool.between(candidates, candidates[chosen[-1:]])[:, 0]
        summed[chosen[-1]] = np.inf
        taken[classes[chosen[-1]]] += 1
        turn = np.where(np.isinf(summed), np.inf, taken[classes] if takes_turns else taken[classes] > 0)
        chosen.append(int(np.argmin(np.where(turn == turn.min(), summed, np.inf))))
    return candidates[chosen]


def kmedoids(pool: Pool, count: int, rng: np.random.Generator) -> np.ndarray:
    """Medoids that maximise each item's similarity to its nearest one: PAM's greedy start, then Voronoi steps."""
    candidates = pool.candidates(count, rng)
    served = np.ascontiguousarray(pool.between(candidates, candidates).T)
    np.fill_diagonal(served, served.max())
    medoids = _cover(served, count)
    for _ in range(20):
        nearest = served[medoids].argmax(axis=0)
        nearest[medoids] = np.arange(count)
        clusters = [np.flatnonzero(nearest == medoid) for medoid in range(count)]
        moved = np.array([members[served[np.ix_(members, members)].sum(axis=1).argmax()] for members in clusters])
        if np.array_equal(moved, medoids):
            break
        medoids = moved
    return candidates[medoids[_cover(served[medoids], count)]]


def _cover(served: np.ndarray, count: int) -> np.ndarray:
    """Greedily choose rows so that the columns' maxima over them have the largest sum."""
    best = np.full(served.shape[1], served.min())
    gains = (served - best).sum(axis=1)
    chosen, by_column = [], np.ascontiguousarray(served.T)
    for _ in range(count):
        chosen.append(int(gains.argmax()))
        better = np.flatnonzero(served[chosen[-1]] > best)
        old, new, lost = best[better, None], served[chosen[-1], better, None], by_column[better]
        np.minimum(np.maximum(lost, old, out=lost), new, out=lost)
        lost -= old
        gains -= lost.sum(axis=0)
        gains[chosen[-1]], best[better] = -np.inf, new[:, 0]
    return np.array(chosen)


def representative(pool: Pool, count: int, rng: np.random.Generator) -> np.ndarray:
    """Draw by membership of the fitted R, summed over the one-vs-rest tasks. Items outside R come last."""
    labelled = np.flatnonzero(pool.codes >= 0)
    codes = pool.codes[labelled]
    sample = pool.subset(labelled).candidates(count, rng)
    rows, signs = labelled[sample], one_vs_rest(codes).T
    finder = RepresentativeFinder(pool.between(rows, rows), population_weights(codes, sample))
    taus = np.array([default_tau(task) for task in signs])
    membership = np.full(len(pool.items), 1e-30)
    membership[rows] += finder.find(signs[:, sample], np.ones((len(taus), len(rows))), taus).sum(axis=0)
    # Sorting exponential clocks is drawing without replacement, in proportion to their rates.
    return np.argsort(rng.exponential(size=len(membership)) / membership)[:count]


def greedy(pool: Pool, count: int, rng: np.random.Generator) -> np.ndarray:
    """Keep adding the landmark that most lowers the least-squares residual of the labels."""
    candidates, rows = pool.candidates(count, rng), pool.labelled_rows(rng)
    columns = pool.between(rows, candidates)
    # An item's similarity to itself would explain its own label and no one else's.
    _, own_row, own_column = np.intersect1d(rows, candidates, return_indices=True)
    own = columns[own_row, own_column]
    columns[own_row, own_column] = -1.0
    columns[own_row, own_column] = np.minimum(own, columns.max(axis=0)[own_column])
    columns -= columns.mean(axis=0)

    # A pivoted Cholesky factorisation of the Gram matrix keeps every column orthogonal to those chosen.
    gram = columns.T @ columns
    gram.flat[:: len(gram) + 1] += _GREEDY_RIDGE * gram.diagonal().mean() + 1e-30
    lengths, fits = gram.diagonal().copy(), columns.T @ pool.target.encode(pool.items[rows])
    factor, chosen = np.zeros((count, len(candidates))), np.zeros(count, dtype=int)
    for taken in range(count):
        gains = np.einsum("ct,ct->c", fits, fits) / lengths
        gains[chosen[:taken]] = -np.inf
        best = chosen[taken] = gains.argmax()
        root = np.sqrt(lengths[best])
        factor[taken] = (gram[best] - factor[:taken, best] @ factor[:taken]) / root
        fits -= np.outer(factor[taken], fits[best] / root)
        lengths -= factor[taken] ** 2
        lengths[best] = np.inf
    return candidates[chosen]


@dataclass(frozen=True)
class Sampler:
    """`choose` returns `count` distinct positions in the pool."""

    name: str
    description: str
    choose: Callable[[Pool, int, np.random.Generator], np.ndarray]
    needs_labels: bool = False
    reusable: bool = False
    """Whether it is slow, and its first choices do not depend on the count. Then one run serves all small counts."""
    is_shared: bool = False
    """Whether its order depends on neither the labels nor the count. Then folds share a slow similarity's calls."""


SAMPLERS = Registry(
    "sampler",
    Sampler("random", "drawn uniformly, as the theorems assume", random, is_shared=True),
    Sampler("spread", "drawn far from the earlier ones, as in k-means++", spread, is_shared=True),
    Sampler("dselect", "each as unlike the earlier ones as can be", dselect),
    Sampler("kmedoids", "the centres of clusters", kmedoids),
    Sampler(
        "representative",
        "drawn from the set R that the goodness check finds",
        representative,
        needs_labels=True,
        reusable=True,
    ),
    Sampler(
        "greedy", "each the one that best explains what is left of the labels", greedy, needs_labels=True, reusable=True
    ),
)
