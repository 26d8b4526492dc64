"""The test of familiarity that files of format 2 hold. Later models have a `Nearness` in its place."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

_TOO_MANY_TO_TIE = 10


@dataclass(frozen=True, eq=False)
class Patterns:
    """Training items' similarities to the first few landmarks, times `whitening`. A new item must be near one of them.

    Noise can be as near to one landmark as a real item is, but its similarities do not fit together as real ones do.
    """

    whitening: np.ndarray
    examples: np.ndarray
    farthest: float

    def distances(self, block: np.ndarray) -> np.ndarray:
        """Items x examples."""
        return cdist(_without_peak(block[:, : len(self.whitening)]) @ self.whitening, self.examples)


@dataclass(frozen=True, eq=False)
class Familiarity:
    """Bounds on an item's similarity to its `nearest` landmark, and on its `mean` one.

    Only the mean has an upper bound, since a copy of a landmark is nearer to it than any other item.
    """

    nearest: float
    mean: tuple[float, float]
    patterns: Patterns | None

    def __call__(self, block: Any) -> np.ndarray:
        """`block` is what the rule takes."""
        nearest, mean = _row_max(block), _mean_without_peak(block)
        is_familiar = (nearest > self.nearest) & (self.mean[0] <= mean) & (mean <= self.mean[1])
        if self.patterns is not None:
            is_familiar &= self.patterns.distances(block).min(axis=1) <= self.patterns.farthest
        if not sparse.issparse(block) and block.shape[1] >= _TOO_MANY_TO_TIE:
            is_familiar &= nearest > block.min(axis=1)  # nothing but gaps, however they were filled
        return is_familiar


def _row_max(block: Any) -> np.ndarray:
    return np.ravel(block.max(axis=1).toarray()) if sparse.issparse(block) else block.max(axis=1)


def _mean_without_peak(block: Any) -> np.ndarray:
    return (np.ravel(block.sum(axis=1)) - _row_max(block)) / max(block.shape[1] - 1, 1)


def _without_peak(block: np.ndarray) -> np.ndarray:
    """Each row's greatest value is cut to its second greatest, so that a landmark looks like any other item."""
    return np.minimum(block, np.partition(block, -2, axis=1)[:, [-2]])
