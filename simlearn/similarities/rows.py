"""Rows of a table as vectors, dense or sparse: the handling of columns, fitted once, and products and distances."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from simlearn.errors import InputError, name_some
from simlearn.similarities.entry import Prepared, State, Stored
from simlearn.similarities.items import USUAL_MARKS, as_frame, as_numbers, as_text

# Rarer categories get no indicator, so that a column of names cannot make the table n x n.
_MOST_INDICATORS = 200
NEW_ALLELE = r"^INF-(?=\d+$)"
"""chewBBACA writes allele 77 as INF-77 the first time that it sees it."""
UNSEEN = -1.0
LAYOUT: dict[str, Stored] = {"categories": "categories", "names": "names"}
VECTORS: dict[str, Stored] = {
    **LAYOUT,
    "sparse": "flag",
    "fill": "per number",
    "centre": "per number",
    "spread": "divisor per number",
}

# Up to this many columns the direct sum is about as fast as a matrix product, and it keeps ties exact.
_FEW_COLUMNS = 16


def fit_layout(items: Any) -> State:
    """Which columns there are, and the categories (commonest first) of those that are not numbers."""
    if sparse.issparse(items):
        return {"names": None, "categories": [None] * items.shape[1]}
    frame = as_frame(items)
    is_named = frame.columns.is_unique and all(isinstance(name, str) for name in frame.columns)
    return {
        "names": list(frame.columns) if is_named and isinstance(items, pd.DataFrame) else None,
        "categories": [
            None if dtype.kind in "biuf" else _categories(frame.iloc[:, position])
            for position, dtype in enumerate(frame.dtypes)
        ],
    }


def split_columns(items: Any, state: State) -> tuple[np.ndarray, np.ndarray]:
    """The numeric columns, and the others as category codes. NaN is a gap in both; a new category is `UNSEEN`."""
    frame = as_frame(items)
    if state["names"] is not None and all(isinstance(name, str) for name in frame.columns):
        if missing := [name for name in state["names"] if name not in frame.columns]:
            raise InputError(f"The items lack columns that the training items had: {name_some(missing)}. Add them.")
        frame = frame[state["names"]]
    _check_width(frame.shape[1], state)
    known = {position: values for position, values in enumerate(state["categories"]) if values is not None}
    codes = np.empty((len(frame), len(known)))
    for place, (position, categories) in enumerate(known.items()):
        found, values = pd.factorize(frame.iloc[:, position])
        codes[:, place] = np.append(category_codes(categories, map(as_text, values)), np.nan)[found]
    numeric = [position for position in range(frame.shape[1]) if position not in known]
    return as_numbers(frame.iloc[:, numeric] if known else frame), codes


def category_codes(categories: list[str], texts: Iterable[str]) -> list[float]:
    """One program writes TRUE and 7 where another writes T or 1, and 7.0. An unknown NA is a gap."""
    exact: dict[str, float] = {text: code for code, text in enumerate(categories)}
    texts = list(texts)
    if all(text in exact for text in texts):
        return [exact[text] for text in texts]
    loose = dict.fromkeys(USUAL_MARKS, np.nan) | {_loosely(text): code for text, code in reversed(exact.items())}
    return [exact.get(text, loose.get(_loosely(text), UNSEEN)) for text in texts]


def _loosely(text: str) -> str:
    text = re.sub(NEW_ALLELE, "", " ".join(text.split())).casefold().removesuffix(".0")
    return {"true": "1", "t": "1", "false": "0", "f": "0"}.get(text, text)


def fit_vectors(items: Any, *, standardize: bool, centre: bool = False) -> State:
    """Learn to turn rows into vectors. `centre` asks for centred columns even where they are not standardised."""
    state = fit_layout(items)
    if sparse.issparse(items):
        rows = _as_sparse_rows(items)
        mean = rows.mean(axis=0)
        deviation = np.sqrt(np.maximum(rows.power(2).mean(axis=0) - mean**2, 0))
        is_constant = deviation <= 1e-7 * np.abs(mean)
    else:
        numbers, _ = split_columns(items, state)
        is_gap = np.isnan(numbers)
        known = np.ma.masked_array(numbers, is_gap) if is_gap.any() else numbers
        mean, deviation = np.ma.filled(known.mean(axis=0), 0.0), np.ma.filled(known.std(axis=0), 0.0)
        is_constant = deviation <= len(numbers) * np.finfo(float).eps * np.abs(mean)
    # Centring would fill a sparse matrix.
    is_centred = (standardize or centre) and not sparse.issparse(items)
    return state | {
        "sparse": sparse.issparse(items),
        "fill": mean,
        "centre": mean if is_centred else np.zeros_like(mean),
        "spread": np.where(is_constant, 1.0, deviation) if standardize else np.ones_like(mean),
    }


def to_vectors(items: Any, state: State) -> Any:
    """Rows as vectors: gaps filled with the column's mean, numbers rescaled, an indicator per category."""
    if state["sparse"]:
        rows = _as_sparse_rows(items if sparse.issparse(items) else as_numbers(as_frame(items)))
        _check_width(rows.shape[1], state)
        rows.data /= state["spread"][rows.indices]
        return rows
    numbers, codes = split_columns(items, state)
    vectors = np.array(numbers, order="C")
    np.copyto(vectors, state["fill"], where=np.isnan(vectors))
    vectors -= state["centre"]
    vectors /= state["spread"]
    sizes = [min(len(values), _MOST_INDICATORS) for values in state["categories"] if values is not None]
    indicators = [codes[:, [place]] == np.arange(size) for place, size in enumerate(sizes)]
    return np.hstack([vectors, *indicators]) if indicators else vectors


def prepared_vectors(state: State) -> Prepared:
    sizes = [1 if values is None else min(len(values), _MOST_INDICATORS) for values in state["categories"]]
    return Prepared("sparse" if state["sparse"] else "numbers", sum(sizes))


def _categories(column: pd.Series) -> list[str]:
    codes, values = pd.factorize(column)
    counts = np.bincount(codes[codes >= 0], minlength=len(values))
    ranked = sorted(zip(-counts, map(as_text, values), strict=True))
    return list(dict.fromkeys(text for _, text in ranked))


def _as_sparse_rows(items: Any) -> sparse.csr_array:
    rows = sparse.csr_array(items, dtype=np.float64, copy=True)
    rows.sum_duplicates()
    if not np.isfinite(rows.data).all():
        raise InputError("The sparse items hold NaN or infinite values. Replace them, or pass a dense table.")
    return rows


def _check_width(found: int, state: State) -> None:
    if found != len(state["categories"]):
        raise InputError(
            f"The items have {found:,} columns, but the training items had {len(state['categories']):,}. "
            "Give the same columns, in the same order."
        )


def inner_products(a: Any, b: Any) -> np.ndarray:
    if not sparse.issparse(a):
        return a @ b.T
    # Transposing takes memory per column, and hashed rows have 2^62 of them: keep only those in use.
    used, columns = np.unique(np.concatenate([a.indices, b.indices]), return_inverse=True)
    narrow_a = sparse.csr_array((a.data, columns[: len(a.indices)], a.indptr), shape=(a.shape[0], len(used)))
    narrow_b = sparse.csr_array((b.data, columns[len(a.indices) :], b.indptr), shape=(b.shape[0], len(used)))
    return (narrow_a @ narrow_b.T).toarray()


def squared_lengths(rows: Any) -> np.ndarray:
    if not sparse.issparse(rows):
        return np.einsum("ij,ij->i", rows, rows)
    owners = np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr))
    return np.bincount(owners, weights=rows.data**2, minlength=rows.shape[0])


def squared_distances(a: Any, b: Any) -> np.ndarray:
    if not sparse.issparse(a) and a.shape[1] <= _FEW_COLUMNS:
        from scipy.spatial.distance import cdist

        return cdist(a, b, "sqeuclidean")
    length_a, length_b = squared_lengths(a), squared_lengths(b)
    if not sparse.issparse(a) and a.shape[1] <= min(len(a), len(b)):
        # Two more columns on each side spare three passes over the larger result.
        squares = np.column_stack([a, length_a, np.ones(len(a))]) @ np.vstack([-2 * b.T, np.ones(len(b)), length_b])
    else:
        squares = inner_products(a, b)
        squares *= -2
        squares += length_a[:, None]
        squares += length_b
    return np.maximum(squares, 0, out=squares)


def manhattan_distances(a: Any, b: Any) -> np.ndarray:
    if sparse.issparse(a):
        from sklearn.metrics import pairwise

        # scikit-learn takes only 32-bit indices.
        a, b = (sparse.csr_array((x.data, *sparse.safely_cast_index_arrays(x)), shape=x.shape) for x in (a, b))
        return pairwise.manhattan_distances(a, b)
    from scipy.spatial.distance import cdist

    return cdist(a, b, "cityblock")


def cosines(a: Any, b: Any) -> np.ndarray:
    """A row of zeros has cosine 0 with everything."""
    products = inner_products(a, b)
    length_a, length_b = (np.sqrt(squared_lengths(rows)) for rows in (a, b))
    products /= np.outer(np.where(length_a > 0, length_a, 1), np.where(length_b > 0, length_b, 1))
    return np.clip(products, -1, 1, out=products)


def overlaps(a: Any, b: Any) -> np.ndarray:
    """Tanimoto's a.b / (a.a + b.b - a.b), which is Jaccard's index on 0/1 rows. Two rows of zeros get 0."""
    shared = inner_products(a, b)
    union = np.add.outer(squared_lengths(a), squared_lengths(b)) - shared
    return np.divide(shared, union, out=np.zeros(shared.shape), where=union > 0)
