"""What the estimators share: from X to a dataset, and from new items to their similarities to the landmarks."""

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_array

from simlearn.data import Dataset
from simlearn.data.numeric import Task
from simlearn.data.sources.pair_memo import pairs_on
from simlearn.data.splits import as_seed
from simlearn.data.target import Target
from simlearn.errors import InputError, as_input_error
from simlearn.learn.landmark_method import NO_VALIDATION, LandmarkMethod
from simlearn.learn.method import TrainingSet
from simlearn.learn.options import USUAL_COUNT
from simlearn.learn.rule import Rule
from simlearn.model.estimators.inputs import (
    checked_items,
    dataset_under,
    is_precomputed,
    with_unlabelled_columns,
    with_unlabelled_items,
)
from simlearn.model.landmarks import Landmarks
from simlearn.progress import duration, progress_bar
from simlearn.similarities import count_items


class LandmarkEstimator(BaseEstimator):
    similarity: Any
    similarity_params: Any
    kind: Any
    cv: Any
    n_jobs: int | None
    random_state: Any
    verbose: bool | int

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = is_precomputed(self.similarity)
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags

    def _dataset(
        self, X: Any, codes: np.ndarray | None, groups: Any, unlabelled: Any, task: Task = "classification"
    ) -> Dataset:
        """The checked items of X, and then the unlabelled ones."""
        size = count_items(X)
        for name, values in (("y", codes), ("groups", groups)):
            if values is not None and len(values) != size:
                is_stack = getattr(X, "ndim", 0) == 3 and is_precomputed(self.similarity)
                way_out = "Join k matrices with np.stack(matrices, axis=2)." if is_stack else "Give one per item."
                raise InputError(f"X has {size:,} items, but {name} has {len(values):,} values. {way_out}")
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
        if is_precomputed(self.similarity) and unlabelled is not None:
            self.n_features_in_ = count_items(X)  # new items bring a column for every possible landmark
            self.__dict__.pop("feature_names_in_", None)
        return dataset_under(self.similarity, self.similarity_params, self.kind, X, labels, groups=groups, task=task)

    def _method(self, task: Task) -> LandmarkMethod:
        """From those of its parameters that are a method's."""
        names = ("n_landmarks", "sampler", "transfer", "n_pairs", "learner", "C", "refit")
        own: dict[str, Any] = {name: getattr(self, name) for name in names if hasattr(self, name)}
        return LandmarkMethod.of(task, unlabelled=True, class_weight=getattr(self, "class_weight", None), **own)

    def _training_set(self, data: Dataset, target: Target) -> TrainingSet:
        rows, unlabelled = np.flatnonzero(target.codes >= 0), np.flatnonzero(target.codes < 0)
        return TrainingSet.of(data, rows, as_seed(self.random_state), target=target, unlabelled=unlabelled, cv=self.cv)

    @contextmanager
    def _comparing(self, data: Dataset, method: LandmarkMethod) -> Iterator[None]:
        """Around a fit: a slow similarity's pairs go to the workers, and its calls are counted."""
        if self.verbose and data.costly:
            count = min(method.budget or (USUAL_COUNT if method.n_landmarks else len(data)), len(data))
            at_least = "at least" if method.n_landmarks == "auto" or not method.shares_calls else "about"
            time = duration(len(data) * count * data.seconds_per_pair)
            work = f"Comparing {len(data):,} items with {count:,} landmarks"
            print(f"{work} takes {at_least} {time} on one core.", file=sys.stderr)
        with pairs_on(self.n_jobs), progress_bar(transient=False) if self.verbose else nullcontext():
            yield
        self.n_calls_ = data._calls
        if self.verbose and data.costly:
            print(f"The similarity was called {self.n_calls_:,} times.", file=sys.stderr)

    def _fit_rule(self, method: LandmarkMethod, data: Dataset, target: Target, score: str) -> Rule:
        """It sets the attributes that classes and numbers share. `score` names the column of `validation_`."""
        with self._comparing(data, method):
            predictor = method.fit(self._training_set(data, target))
        if not predictor.calibrated_on:
            warnings.warn(NO_VALIDATION[target.task], stacklevel=3)
        self._rule = rule = predictor.rule
        self._keep_landmarks(data, rule.landmarks)
        self.sampler_, self.learner_ = rule.sampler, rule.learner
        self.validation_ = pd.DataFrame([(one.transfer, one.score) for one in rule.trials], columns=["transfer", score])
        return rule

    def _keep_landmarks(self, data: Dataset, landmarks: np.ndarray) -> None:
        self.landmark_indices_, self._landmarks = landmarks, Landmarks.of(data, landmarks)

    def _apply(self, function: Callable[[Any], np.ndarray], X: Any, rule: Rule | None = None) -> np.ndarray:
        """`function` of the new items' similarities to the landmarks, in the form that `rule` takes."""
        X = checked_items(self, X, reset=False)
        if is_precomputed(self.similarity):
            columns = X[:, self.landmark_indices_]
            new = [columns] if sparse.issparse(columns) and len(self._landmarks.views) == 1 else self._per_view(columns)
        else:
            new = [view.measure.prepare(X) for view in self._landmarks.views if view.measure is not None]
        if not new[0].shape[0]:
            return function(np.empty((0, len(self.landmark_indices_) * self._landmarks.blend.width)))
        return np.concatenate([function(block) for block in self._landmarks.place(new, self.n_jobs, rule)])

    def _from_landmarks(self, values: Any, rule: Rule) -> np.ndarray:
        blocks = self._landmarks.as_precomputed().place(self._per_view(values), rule=rule)
        return np.concatenate([rule.predict(block) for block in blocks])

    def _per_view(self, values: Any) -> list[np.ndarray]:
        """Raw values against the landmarks, checked, for each similarity."""
        with as_input_error():
            values = np.atleast_3d(check_array(values, dtype=float, ensure_all_finite=False, allow_nd=True))
        if values.shape[1] != len(self.landmark_indices_):
            raise InputError(
                f"There are {len(self.landmark_indices_):,} landmarks, but {values.shape[1]:,} columns were given. "
                "Give one per landmark, in the order of landmark_indices_."
            )
        if values.shape[2:] != (count := len(self._landmarks.views),):
            raise InputError(
                f"It was fitted on {count:,} {'similarity' if count == 1 else 'similarities'}, but values for "
                f"{values.shape[-1]:,} were given. k similarities come as one array, items x columns x k."
            )
        if len(blank := np.flatnonzero(np.isnan(values).all(axis=(1, 2)))):
            message = (
                f"{len(blank):,} new items, first row {blank[0]}, have NaN for every landmark; that counts as far."
            )
            warnings.warn(message, stacklevel=2)
        return list(np.moveaxis(values, 2, 0))
