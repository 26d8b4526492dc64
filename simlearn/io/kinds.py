"""Telling a similarity from a distance by the diagonal, the values and what the file calls them."""

import re
from typing import Any

import numpy as np
from scipy.sparse import issparse

from simlearn.io.contents import Kind
from simlearn.io.sparse_cells import as_dense

KindGuess = tuple[Kind | None, str]

_SAMPLE_SIDE = 400
_RUN = 40
_WORDS: dict[Kind, str] = {
    "distance": r"dist(ances?|s|mat)?|dissim\w*|divergence|rdm\w*|e ?value|rmsd|unifrac",
    "similarity": r"sim(ilarity|ilarities|s|mat)?|(bit)?scores?|p?ident(ity)?|ani|corr(elation)?|kernel|gram|affinity"
    r"|weights?|adj(acency)?",
}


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
        return _kind_under_zero_diagonal(others, slack)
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
