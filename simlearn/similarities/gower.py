"""Gower's similarity, for rows that mix numbers, categories and gaps."""

from typing import Any

import numpy as np

from simlearn.similarities.columns import fit_layout, split_columns
from simlearn.similarities.entry import Params, Similarity, State


def _fit(items: Any, params: Params) -> tuple[Params, State]:
    state = fit_layout(items)
    numbers, _ = split_columns(items, state)
    ranges = np.fmax.reduce(numbers, axis=0) - np.fmin.reduce(numbers, axis=0)
    return params, state | {"ranges": np.where(ranges > 0, ranges, 1.0)}


def _prepare(items: Any, state: State) -> np.ndarray:
    numbers, codes = split_columns(items, state)
    return np.hstack([numbers / state["ranges"], codes])


def _compare(a: np.ndarray, b: np.ndarray, *_: Any) -> np.ndarray:
    # Two category codes differ by 0 or by at least 1, so 1 - min(|a - b|, 1) serves both kinds of column.
    agreement, column_agreement = np.zeros((len(a), len(b))), np.empty((len(a), len(b)))
    for column_a, column_b in zip(a.T, b.T, strict=True):
        np.subtract.outer(column_a, column_b, out=column_agreement)
        np.subtract(1, np.abs(column_agreement, out=column_agreement), out=column_agreement)
        agreement += np.fmax(column_agreement, 0, out=column_agreement)  # fmax turns a gap into 0
    compared = np.isfinite(a).astype(float) @ np.isfinite(b).T.astype(float)
    return np.divide(agreement, compared, out=agreement, where=compared > 0)


GOWER = Similarity(
    name="gower",
    description="the mean agreement over the columns that both rows have, for numbers and categories alike",
    kind="similarity",
    suits=("numbers", "counts", "mixed"),
    fit=_fit,
    prepare=_prepare,
    compare=_compare,
)
