"""Whether an item is like the training items, told from its similarities to the landmarks alone. It needs no labels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from simlearn.data import Dataset
from simlearn.learn.rule import Rule

_ROWS, _COSTLY_ROWS = 1_500, 500
_MOST_EXAMPLES = 1_000
_MOST_COLUMNS, _ROWS_PER_COLUMN = 40, 10
_SHRINKAGE = 0.003
# The share of training items that each bound leaves out.
_TAIL = 0.005
# On few rows a bound is uncertain, so it moves out by this many times its distance from the median, over sqrt(rows).
_ALLOWANCE = 2.0
_ROUNDING = 1e-9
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


def fit_familiarity(data: Dataset, rows: np.ndarray, rule: Rule, seed: int) -> Familiarity:
    """From a sample of the training `rows`. Each is held out: it is compared with neither itself nor its group."""
    rows = np.random.default_rng(seed).permutation(rows)[: _COSTLY_ROWS if data.costly else _ROWS]
    units = np.arange(len(data)) if data.groups is None or len(np.unique(data.groups[rows])) < 2 else data.groups
    width = 1 if rule.is_local else data.blend.width
    of_columns, columns = np.repeat(units[rule.landmarks], width), min(_MOST_COLUMNS, len(rows) // _ROWS_PER_COLUMN)
    nearests, means, firsts, least, done = [], [], [], np.inf, 0
    for block in rule.blocks(data, rows):
        own, done = units[rows[done : done + block.shape[0]]], done + block.shape[0]
        means.append(_mean_without_peak(block))
        if sparse.issparse(block):
            links = block.tocoo()
            links.data = links.data * (own[links.row] != of_columns[links.col])
            nearests.append(_row_max(links))
        else:
            nearests.append(np.where(own[:, None] == of_columns, -np.inf, block).max(axis=1))
            firsts.append(block[:, :columns].copy())
            least = min(least, float(block.min()))
    unlinked = 0.0 if rule.far is not None else _unlinked(data, least)
    nearest, mean = np.concatenate(nearests), np.concatenate(means)
    if not (is_linked := nearest > unlinked + _ROUNDING).any():
        return Familiarity(unlinked + _ROUNDING, (-2.0, 2.0), None)
    nearest, mean = nearest[is_linked], mean[is_linked]
    has_patterns = firsts and firsts[0].shape[1] > 2 and len(np.unique(units[rows][is_linked])) > 1
    return Familiarity(
        max(-_upper_bound(-nearest, _TAIL), unlinked + _ROUNDING),
        (-_upper_bound(-mean, 0.0), _upper_bound(mean, 0.0)),
        _fit_patterns(np.vstack(firsts)[is_linked], units[rows][is_linked]) if has_patterns else None,
    )


def _unlinked(data: Dataset, least: float) -> float:
    """The value of a pair without a link. In a dense similarity, a little under the least that was seen."""
    if data.blend.width == 1 and data.links is not None:
        return data.links.far
    has_no_link = any(part.links is not None for part in data.parts.values()) or least in (0.0, -1.0)
    return least if has_no_link else least - 1.0


def _fit_patterns(block: np.ndarray, units: np.ndarray) -> Patterns:
    values = _without_peak(block)
    levels, directions = np.linalg.eigh(np.cov(values, rowvar=False))
    whitening = directions / np.sqrt(np.maximum(levels, 0) + _SHRINKAGE * levels.mean() + _ROUNDING**2)
    examples = (values @ whitening)[:_MOST_EXAMPLES]
    distances = Patterns(whitening, examples, np.inf).distances(block)
    distances[units[:, None] == units[: len(examples)]] = np.inf
    nearest = distances.min(axis=1)
    # One standard deviation is never far, even where every item has a twin.
    return Patterns(whitening, examples, max(_upper_bound(nearest[np.isfinite(nearest)], _TAIL), 1.0))


def _upper_bound(values: np.ndarray, tail: float) -> float:
    middle, edge = np.quantile(values, [0.5, 1 - tail], method="higher")
    return float(edge + (edge - middle) * _ALLOWANCE / np.sqrt(len(values)) + _ROUNDING)


def _row_max(block: Any) -> np.ndarray:
    return np.ravel(block.max(axis=1).toarray()) if sparse.issparse(block) else block.max(axis=1)


def _mean_without_peak(block: Any) -> np.ndarray:
    return (np.ravel(block.sum(axis=1)) - _row_max(block)) / max(block.shape[1] - 1, 1)


def _without_peak(block: np.ndarray) -> np.ndarray:
    """Each row's greatest value is cut to its second greatest, so that a landmark looks like any other item."""
    return np.minimum(block, np.partition(block, -2, axis=1)[:, [-2]])
