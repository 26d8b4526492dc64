"""A set R as the weights of its members in g(x), and two ways to find one where the full program is too large."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from simlearn.data import Dataset
from simlearn.data.sources.cells import batches
from simlearn.progress import report
from simlearn.theory.representatives import RepresentativeFinder

_MEMBERS_AT_ONCE = 150
_LEAST_RIVALS, _OTHERS = 6, 100


@dataclass(frozen=True, eq=False)
class WeightedSet:
    """g(x) for some tasks: the sum over `items` j of K(x, j) (own[j, task] + rest[task])."""

    items: np.ndarray
    own: np.ndarray | sparse.csr_array
    rest: np.ndarray

    def g(self, data: Dataset, rows: np.ndarray) -> np.ndarray:
        if data.links is None:
            blocks = (data.block(rows[band], self.items) for band in batches(len(rows), len(self.items)))
            return np.vstack([block @ self.own + np.outer(block.sum(axis=1), self.rest) for block in blocks])
        links, total = data.links.between(rows, self.items), self.own.sum(axis=0) + len(self.items) * self.rest
        g = np.outer(links.sum(axis=1), self.rest)
        g += data.links.far * total
        g += links @ self.own
        return g


def shortlisted_weights(
    finder: RepresentativeFinder, signs: np.ndarray, is_fitted: np.ndarray, taus: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """`finder.find` for many small classes and one set of rows to fit, at a cost that grows slowly with the classes.

    A few classes at a time are solved on their members, the items most like those, and a sample that stands for the
    rest.
    """
    fitted, is_member = np.flatnonzero(is_fitted), (signs > 0) & is_fitted
    sizes, weights = is_member.sum(axis=1), np.zeros(signs.shape)
    likeness = np.where(signs[:, fitted] > 0, -np.inf, (sparse.csr_array(1.0 * is_member) @ finder.K.T)[:, fitted])
    batch_of = sizes.cumsum() // _MEMBERS_AT_ONCE
    for batch in np.unique(batch_of):
        tasks = np.flatnonzero(batch_of == batch)
        report(tasks[0] / len(signs), "")
        rivals = (fitted[np.argsort(-likeness[task])[: max(sizes[task], _LEAST_RIVALS)]] for task in tasks)
        close = np.union1d(np.nonzero(is_member[tasks])[1], np.concatenate(list(rivals)))
        rest = np.setdiff1d(fitted, close)
        others = rng.permutation(rest)[:_OTHERS]
        rows = np.concatenate([close, others])
        stands_for = np.append(finder.mass[close], np.full(len(others), finder.mass[rest].sum() / max(len(others), 1)))
        shortlist = finder.among(rows, stands_for)
        weights[np.ix_(tasks, rows)] = shortlist.find(signs[np.ix_(tasks, rows)], np.ones(len(rows)), taus[tasks])
    return weights


def even_set(items: np.ndarray, codes: np.ndarray, wanted: np.ndarray, taus: np.ndarray) -> WeightedSet:
    """The R that weighs the items of a side alike, and the sides as nearly alike as tau allows. It needs no solver.

    `codes` has a row for each of `items`, with its classes, and `wanted` is each task's class.
    """
    shape = 1 + max(codes.max(), wanted.max()), len(wanted)
    tasks = sparse.csr_array((np.ones(len(wanted)), (wanted, np.arange(len(wanted)))), shape)
    is_member = sum((tasks[column] for column in codes.T[1:]), tasks[codes[:, 0]])
    sizes = is_member.sum(axis=0)
    shares = sizes / len(items)
    inside = np.clip(0.5, 1 - (1 - shares) / taus, shares / taus)
    rest = -(1 - inside) / np.maximum(len(items) - sizes, 1)
    return WeightedSet(items, sparse.csr_array(is_member * (inside / np.maximum(sizes, 1) - rest)), rest)
