"""What the two estimators share: from X to a dataset, and from new items to their similarities to the landmarks."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_array

from simlearn.data import Dataset
from simlearn.errors import InputError, as_input_error
from simlearn.models.inputs import checked_items, is_precomputed, with_unlabelled_columns, with_unlabelled_items
from simlearn.models.recipe import whole_number
from simlearn.parallel import is_serial, run_jobs
from simlearn.similarities import Measure, count_items

_ROWS_AT_ONCE = 20_000
_JOBS_IN_PARALLEL = 16


class LandmarkEstimator(BaseEstimator):
    similarity: Any
    similarity_params: dict[str, Any] | None
    kind: str | None
    n_landmarks: int | None
    n_jobs: int | None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = is_precomputed(self.similarity)
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags

    def _count(self) -> int | None:
        return None if self.n_landmarks is None else whole_number("n_landmarks", self.n_landmarks, ", or None")

    def _dataset(self, X: Any, codes: np.ndarray | None, groups: Any, unlabelled: Any) -> Dataset:
        """The checked items of X, and then the unlabelled ones."""
        size = count_items(X)
        for name, values in (("y", codes), ("groups", groups)):
            if values is not None and len(values) != size:
                raise InputError(f"X has {size:,} items, but {name} has {len(values):,} values. Give one per item.")
        labels: Any = codes
        if unlabelled is not None and 0 in getattr(unlabelled, "shape", [count_items(unlabelled)]):
            unlabelled = None
        if unlabelled is not None:
            if is_precomputed(self.similarity):
                X = with_unlabelled_columns(X, unlabelled)
            else:
                X = with_unlabelled_items(X, checked_items(self, unlabelled, reset=False))
            blanks = [None] * (count_items(X) - size)
            labels, groups = (None if values is None else [*values, *blanks] for values in (codes, groups))
        if is_precomputed(self.similarity):
            data = Dataset.from_matrix(X, labels, kind=self.kind or "similarity", groups=groups)
            if unlabelled is not None:  # new items bring a column for every possible landmark
                self.n_features_in_ = len(data)
                self.__dict__.pop("feature_names_in_", None)
            return data
        return Dataset.from_items(
            X,
            labels,
            similarity=self.similarity,
            similarity_params=self.similarity_params,
            kind=self.kind,
            groups=groups,
        )

    def _keep_landmarks(self, data: Dataset, landmarks: np.ndarray) -> None:
        self.landmark_indices_ = landmarks
        self._measure, self._to_unit = data.measure, data.to_unit
        self._landmarks = None if data.measure is None else data.items[landmarks]

    def _apply(self, function: Callable[[np.ndarray], np.ndarray], X: Any) -> np.ndarray:
        """`function` of the new items' similarities to the landmarks, a bounded number of rows at a time."""
        X = checked_items(self, X, reset=False)
        if self._measure is None:
            columns = X[:, self.landmark_indices_]
            return function(
                self._similarities_from_landmarks(columns.toarray() if sparse.issparse(columns) else columns)
            )
        items = self._measure.prepare(X)
        count, least = items.shape[0], 1 if is_serial(self.n_jobs) else _JOBS_IN_PARALLEL
        chunks = np.array_split(np.arange(count), max(1 + count // _ROWS_AT_ONCE, min(least, count)))
        blocks = run_jobs(_compare, (self._measure, self._landmarks), ((items[rows],) for rows in chunks), self.n_jobs)
        return np.concatenate([function(self._to_unit(block)) for block in blocks])

    def _similarities_from_landmarks(self, values: Any) -> np.ndarray:
        with as_input_error():
            values = check_array(values, dtype=float, ensure_all_finite=False)
        if values.shape[1] != len(self.landmark_indices_):
            raise InputError(
                f"There are {len(self.landmark_indices_):,} landmarks, but {values.shape[1]:,} columns were given. "
                "Give one per landmark, in the order of landmark_indices_."
            )
        if len(blank := np.flatnonzero(np.isnan(values).all(axis=1))):
            message = (
                f"{len(blank):,} new items, first row {blank[0]}, have NaN for every landmark; that counts as far."
            )
            warnings.warn(message, stacklevel=2)
        return self._to_unit(values)


def _compare(shared: tuple[Measure, Any], items: Any) -> np.ndarray:
    measure, landmarks = shared
    return measure.compare(items, landmarks)
