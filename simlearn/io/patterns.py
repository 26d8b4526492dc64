"""Patterns in numbers: what tells a similarity from a distance, and ids, labels, features and matrices apart."""

import re
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from simlearn.io.contents import Kind, as_dense
from simlearn.io.names import Ids, are_positions, name_same_items

KindGuess = tuple[Kind | None, str]

_SAMPLE_SIDE = 400
_RUN, _PAIRS_TO_JUDGE = 40, 15
_WORDS: dict[Kind, str] = {
    "distance": r"dist(ances?|s|mat)?|dissim\w*|divergence|rdm\w*|e ?value|rmsd|unifrac",
    "similarity": r"sim(ilarity|ilarities|s|mat)?|(bit)?scores?|p?ident(ity)?|ani|corr(elation)?|kernel|gram|affinity"
    r"|weights?|adj(acency)?",
}

# Over the number of rows: a correlation of about five times what noise gives.
_CLEAR_CORRELATION = 12

NOT_A_MATRIX = "Read as a table with a row per item, since its columns do not stand for the same items as its rows."


def sample_block(values: Any, absent: float = np.nan) -> np.ndarray:
    """A few runs of the leading square's rows with the same columns, so that a mapped file is barely touched."""
    side = min(values.shape)
    starts = np.linspace(0, side - _RUN, _SAMPLE_SIDE // _RUN).astype(int)
    chosen = np.arange(side) if side <= _SAMPLE_SIDE else np.add.outer(starts, range(_RUN)).ravel()
    block = np.array(
        as_dense(values[chosen][:, chosen], absent) if issparse(values) else values[np.ix_(chosen, chosen)], float
    )
    block[np.isinf(block)] = np.nan
    return block.clip(-1e150, 1e150)


def kind_from_name(name: str) -> KindGuess:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W\d_]+", " ", name).lower()
    kinds = [kind for kind, pattern in _WORDS.items() if re.search(rf"\b({pattern})\b", words)]
    return (kinds[0], f"The file calls its values {name!r}.") if len(kinds) == 1 else (None, "")


def kind_from_diagonal(values: np.ndarray) -> KindGuess:
    block = sample_block(values)
    known = ~np.isnan(block.diagonal())
    if known.sum() < len(block) / 2:
        return None, "The file gives no diagonal, and the values alone do not tell a similarity from a distance."
    block = block[np.ix_(known, known)]
    diagonal = block.diagonal().copy()
    np.fill_diagonal(block, np.nan)
    others = block[~np.isnan(block)]
    if not others.size:
        return None, "There are no values to compare the diagonal with."
    slack = 1e-5 * np.abs(others).max()
    if (np.abs(diagonal) <= slack).all():
        kind, reason = _kind_under_zero_diagonal(others, slack)
        if kind == "distance" and _joins_alike_rows(block):
            return None, "The diagonal is 0, but the largest values lie between rows that are alike."
        return kind, reason
    is_largest = ~(block > diagonal[:, None] + slack).any(axis=1)
    if is_largest.mean() >= 0.9:
        return "similarity", "The diagonal holds the largest values: each item is most like itself."
    if (diagonal >= 0).all() and not (np.abs(block) > np.sqrt(np.outer(diagonal, diagonal)) + slack).any():
        return "similarity", "The diagonal bounds the other values, as that of a kernel does."
    if np.allclose(diagonal, 1) and np.median(others) < 1:
        return "similarity", "The diagonal is 1, above most other values."
    if (diagonal >= -slack).all() and not (block <= diagonal[:, None]).any():
        return "distance", "The diagonal holds the smallest values: each item is nearest to itself."
    return None, "The diagonal holds neither the largest nor the smallest values."


def _joins_alike_rows(block: np.ndarray) -> bool:
    """A similarity whose diagonal was set to 0 does. Under a distance, rows that are alike have a small value."""
    is_known = ~np.isnan(block)
    centred = np.where(is_known, block - block[is_known].mean(), 0.0)
    centred -= centred.mean(axis=0)
    centred -= centred.mean(axis=1, keepdims=True)
    centred /= np.linalg.norm(centred) or 1.0
    values, overlaps = centred[is_known], (centred @ centred.T)[is_known]
    return bool(values @ overlaps > _CLEAR_CORRELATION / len(block) * np.linalg.norm(values) * np.linalg.norm(overlaps))


def _kind_under_zero_diagonal(others: np.ndarray, slack: float) -> KindGuess:
    if np.isin(others, (0, 1)).all() or (others == 0).mean() > 0.5:
        return None, "The diagonal is 0, but the values could as well be the edges of a graph as distances."
    if others.min() >= -slack:
        return "distance", "The diagonal is 0 and no value is negative."
    if others.max() <= slack:
        return "similarity", "The diagonal is 0 and no value is positive, as with negated distances."
    return None, "The diagonal is 0, but the other values have both signs."


def tell_kind(values: np.ndarray, *, has_diagonal: bool, called: str) -> KindGuess:
    """The kind and the reason. `called` is the file's own word for the values: a header, a sheet, a variable."""
    by_name = kind_from_name(called)
    by_diagonal: KindGuess = (None, "Rows and columns are different items, so there is no diagonal to tell by.")
    if has_diagonal:
        by_diagonal = kind_from_diagonal(values)
    if by_name[0] and by_diagonal[0] and by_name[0] != by_diagonal[0]:
        return None, f"The signs disagree. {by_name[1]} {by_diagonal[1]}"
    return by_name if by_name[0] and not by_diagonal[0] else by_diagonal


def counts_up(numbers: np.ndarray) -> bool:
    """Whether these are 0, 1, 2, ... or 1, 2, 3, ..."""
    return len(numbers) > 1 and numbers[0] in (0, 1) and bool((numbers == numbers[0] + np.arange(len(numbers))).all())


def are_whole(numbers: np.ndarray) -> bool:
    """Whether no number has a fraction. Gaps do not count."""
    return not (numbers > np.floor(numbers)).any()


def are_classes(numbers: np.ndarray) -> bool:
    """Whether these are a few whole numbers that repeat."""
    if not np.isfinite(numbers).all() or not are_whole(numbers):
        return False
    return 2 <= len(np.unique(numbers)) <= max(2, 0.6 * len(numbers))


def is_symmetric(values: np.ndarray) -> bool:
    """Whether the leading square mirrors itself in nearly all of the pairs that it gives both ways."""
    block = sample_block(values)
    both = np.triu(~np.isnan(block + block.T) & ((block != 0) | (block.T != 0)), 1)
    return bool(both.any() and np.isclose(block[both], block.T[both], rtol=1e-3, atol=0).mean() >= 0.9)


def holds_two_measures(values: np.ndarray) -> bool:
    """Whether one triangle falls as the other rises, or is the larger in nearly every pair, or is unrelated to it
    and of other sizes. Chance does none of these.
    """
    block = sample_block(values)
    above, below = (side[np.triu(~np.isnan(block + block.T), 1)] for side in (block, block.T))
    if len(above) < _PAIRS_TO_JUDGE or np.array_equal(above, below) or not (np.ptp(above) and np.ptp(below)):
        return False
    gaps = np.abs(above) - np.abs(below)
    is_clear = np.abs(gaps) > 0.1 * np.abs(above)
    is_lopsided = is_clear.mean() > 0.5 and abs(np.sign(gaps[is_clear]).mean()) > 0.9
    error = len(above) ** -0.5  # of a rank correlation
    correlation = pd.Series(above).rank().corr(pd.Series(below).rank())
    every = np.r_[above, below]
    at_most = [np.searchsorted(np.sort(side), every, "right") / len(side) for side in (above, below)]
    is_unrelated = correlation < 0.3 and np.abs(at_most[0] - at_most[1]).max() > max(3 * error, 0.2)
    return bool(is_lopsided or is_unrelated or correlation < -np.clip(4 * error, 0.3, 0.8))


def has_matrix_pattern(values: np.ndarray) -> bool:
    """Whether a square block shows that its rows and columns are the same items."""
    if not values.shape[0] == values.shape[1] > 1:
        return False
    return is_symmetric(values) or (values.shape[0] > 2 and kind_from_diagonal(values)[0] is not None)


def starts_as_matrix(values: np.ndarray) -> bool:
    """Whether a rectangle is a symmetric matrix that has lost rows or columns."""
    block = sample_block(values)
    if len(block) < 3 or len(np.unique(block[~np.isnan(block)])) < 3:
        return False
    return is_symmetric(values) and kind_from_diagonal(values)[0] is not None


def is_whole_matrix(values: np.ndarray) -> bool:
    return len(values) == values.shape[1] > 3 and starts_as_matrix(values)


def is_adjacency(values: np.ndarray, row_ids: Ids = None, column_ids: Ids = None) -> bool:
    """Whether a block has the same items on both sides, and holds only 0 and 1 or mostly 0."""
    if len(values) != values.shape[1] or not values.size:
        return False
    block = np.nan_to_num(sample_block(values))
    has_edges = (block >= 0).all() and (np.isin(block, (0, 1)).all() or (block == 0).mean() > 0.5)
    return bool(has_edges) and (is_symmetric(values) or are_named_alike(row_ids, column_ids))


def are_named_alike(row_ids: Ids, column_ids: Ids) -> bool:
    """Positions do not count: pandas numbers the rows and the columns of any table."""
    return bool(row_ids and column_ids and not are_positions(column_ids) and name_same_items(row_ids, column_ids))


def why_matrix(values: np.ndarray, row_ids: Ids = None, column_ids: Ids = None) -> str | None:
    """The reason to take a block of numbers for a matrix and not for a table of features, if there is one."""
    if min(values.shape) < 2:
        return None
    if are_named_alike(row_ids, column_ids):
        return "Read as a matrix, since its columns are named as its rows are."
    if has_matrix_pattern(values):
        return "Read as a matrix, since it is square, and symmetric or with a diagonal that stands out."
    if len(values) != values.shape[1]:
        is_cut = (row_ids or column_ids) and starts_as_matrix(values)
        return "Read as a matrix, although it is not square, since it starts as a symmetric one." if is_cut else None
    has_labels = (are_classes(values[:, 0]) or are_classes(values[:, -1])) and not are_whole(values[:, 1])
    if has_labels or (column_ids and not are_positions(column_ids)):
        return None
    return "Read as a matrix, since it is square. If its rows are items, set kind to 'items'."
