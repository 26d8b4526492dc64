"""What the estimators accept as X, y and `unlabelled`, checked the way scikit-learn expects."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from simlearn.data import Dataset, side_by_side
from simlearn.data.origin import Origin
from simlearn.errors import InputError, as_input_error, name_some
from simlearn.similarities import SIMILARITIES


def is_precomputed(similarity: Any) -> bool:
    return isinstance(similarity, str) and similarity == "precomputed"


def is_several(value: Any) -> bool:
    return isinstance(value, list | tuple)


@as_input_error()
def checked_items(estimator: BaseEstimator, X: Any, reset: bool) -> Any:
    """X, with its width and column names recorded if `reset`, and held against the record otherwise."""
    similarity = estimator.similarity
    if is_precomputed(similarity):
        return validate_data(estimator, X, reset=reset, accept_sparse="csr", ensure_all_finite=False, allow_nd=True)
    is_mixed = isinstance(X, pd.DataFrame) and any(dtype.kind not in "biuf" for dtype in X.dtypes)
    listed = similarity if is_several(similarity) else [similarity]
    wanting_numbers = [name for name in listed if name in SIMILARITIES and SIMILARITIES[name].takes == "numbers"]
    if wanting_numbers and not is_mixed:
        if isinstance(X, list | tuple | pd.Series) and isinstance(next(iter(X), None), str):
            others = name_some(entry.name for entry in SIMILARITIES if entry.takes == "strings")
            raise InputError(f"{wanting_numbers[0]!r} compares rows of numbers. For strings, use one of {others}.")
        return validate_data(estimator, X, reset=reset, accept_sparse="csr", ensure_all_finite="allow-nan")
    if len(getattr(X, "shape", ())) == 2:
        validate_data(estimator, X, reset=reset, skip_check_array=True)
    return X


@as_input_error()
def encoded_labels(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each row's position among them."""
    values = np.ravel(np.asarray(y, dtype=object))
    is_missing = pd.isna(values) | np.array([isinstance(value, str) and not value.strip() for value in values], bool)
    if is_missing.any():
        raise InputError(
            f"y is missing (None, NaN or blank) at row {is_missing.argmax()}. "
            "Leave such rows out, and pass them as `unlabelled` if they should serve as landmarks."
        )
    labels = column_or_1d(y, warn=True)
    if labels.dtype.kind == "f" and np.isinf(labels).any():
        raise InputError(f"y is infinite at row {np.isinf(labels).argmax()}, which is not a class.")
    if labels.dtype == object and not all(isinstance(label, str) for label in labels):
        labels = np.array(labels.tolist())
    check_classification_targets(labels)
    classes, codes = np.unique(labels, return_inverse=True)
    if len(classes) == 1:
        raise InputError(f"y has only one class, {str(classes[0])!r}. At least two are needed.")
    return classes, codes


@as_input_error()
def checked_numbers(y: Any) -> np.ndarray:
    values = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=float, input_name="y")
    if len(values) == 1:
        raise InputError("There is only 1 sample. At least two are needed.")
    return values


def with_unlabelled_items(X: Any, unlabelled: Any) -> Any:
    if sparse.issparse(X):
        return sparse.vstack([X, sparse.csr_array(unlabelled)], format="csr")
    if isinstance(X, pd.DataFrame):
        return pd.concat([X, pd.DataFrame(unlabelled, columns=X.columns)], ignore_index=True)
    return np.concatenate([X, unlabelled]) if isinstance(X, np.ndarray) else [*X, *unlabelled]


@as_input_error()
def with_unlabelled_columns(K: Any, unlabelled: Any) -> np.ndarray:
    """The matrix of all items, from training x training and training x unlabelled. The rest are gaps."""
    K = K.toarray() if sparse.issparse(K) else np.asarray(K)
    across = check_array(unlabelled, ensure_all_finite=False, allow_nd=True, input_name="unlabelled")
    if len(across) != K.shape[0] or K.shape[0] != K.shape[1] or across.shape[2:] != K.shape[2:]:
        raise InputError(
            "With a precomputed similarity, X is training x training and `unlabelled` is training x unlabelled, "
            f"but their shapes are {K.shape} and {across.shape}."
        )
    unknown = np.full((across.shape[1], *across.shape[1:]), np.nan)
    top = np.concatenate([K, across], axis=1)
    return np.concatenate([top, np.concatenate([across.swapaxes(0, 1), unknown], axis=1)])


def dataset_under(
    similarity: Any, params: Any, kind: Any, X: Any, y: Any, origin: Origin | None = None, **about: Any
) -> Dataset:
    """Several similarities, in a list or along the last axis of a precomputed X, stand side by side.

    `about` holds the items' ids, groups, split and task. `origin` is that of a dataset which they were taken from.
    """
    if is_precomputed(similarity):
        matrices = list(np.moveaxis(X, 2, 0)) if X.ndim > 2 else [X]
        datasets = [
            Dataset.from_matrix(K, y, kind=own_kind, **about)
            for K, own_kind in zip(matrices, _one_each("kind", kind, len(matrices)), strict=True)
        ]
    else:
        datasets = [
            Dataset.from_items(X, y, similarity=own, similarity_params=own_params, kind=own_kind, **about)
            for own, own_params, own_kind in _each_similarity(similarity, params, kind)
        ]
    if not datasets:
        raise InputError("There is no similarity: the list is empty. Give at least one.")
    members: dict[str, Dataset] = {}
    for number, data in enumerate(datasets, start=1):
        name = next(iter(data.parts))
        members[f"{name} {number}" if name in members else name] = replace(data, origin=origin or data.origin)
    return side_by_side(members) if len(members) > 1 else next(iter(members.values()))


def _each_similarity(similarity: Any, params: Any, kind: Any) -> list[tuple[Any, Any, Any]]:
    listed = list(similarity) if is_several(similarity) else [similarity]
    if any(map(is_precomputed, listed)):
        raise InputError('For k matrices, set similarity="precomputed" and give X as one n x n x k array.')
    each_params = _one_each("similarity_params", params, len(listed))
    return list(zip(listed, each_params, _one_each("kind", kind, len(listed)), strict=True))


def _one_each(name: str, value: Any, count: int) -> list[Any]:
    """A single value holds for all."""
    if is_several(value) and len(value) != count:
        raise InputError(f"There are {count:,} similarities, but {name} has {len(value):,} entries. Give one for each.")
    return list(value) if is_several(value) else [value] * count
