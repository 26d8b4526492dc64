"""The landmark embedding, as a scikit-learn transformer."""

from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted

from simlearn.data import Dataset
from simlearn.data.splits import as_seed
from simlearn.data.target import Target
from simlearn.errors import InputError
from simlearn.learn.curved import Curved
from simlearn.learn.landmark_method import LandmarkMethod
from simlearn.learn.landmarks import LandmarkChooser
from simlearn.learn.maps import PLAIN, FeatureMap, name_of, side_by_side
from simlearn.learn.samplers import Pool
from simlearn.learn.validation import CENTRES_FOR_A_SLOW_LEARNER, MOST_CENTRES
from simlearn.model.estimators.base import LandmarkEstimator
from simlearn.model.estimators.inputs import checked_items, encoded_labels, is_precomputed, with_unlabelled_columns
from simlearn.similarities import count_items
from simlearn.solvers.linear_algebra import one_blas_thread


@dataclass(eq=False, repr=False)
class LandmarkEmbedding(ClassNamePrefixFeaturesOutMixin, TransformerMixin, LandmarkEstimator):
    """Features from an item's similarities to a few landmarks, mapped into [-1, 1], for any linear model.

    Without a transfer this is Balcan, Blum and Srebro's embedding, K(x, landmark). With one, Kar and Jain's features
    f(K(x, a) - K(x, b)) follow for every pair of landmarks, or stand alone for `n_pairs` pairs per one-vs-rest task.
    With k similarities, each landmark has k columns. The transfer "curved" gives 300 Gaussians in the landmark space.

    Parameters
    ----------
    similarity, similarity_params, kind
        How two items are compared, as in `LandmarkClassifier`.
    n_landmarks, sampler, transfer, n_pairs
        The landmarks and their features, as in `LandmarkClassifier`; by default, 100 at random without a transfer.
    cv : int, splitter or list of index pairs
        The validation folds of "auto" and FTUNE.
    n_jobs : int or None
        Workers that compare new items with the landmarks, and training items too under a slow similarity.
    random_state : int, generator or None
        Seeds the folds and the choice of landmarks.
    verbose : bool
        Show a progress bar during `fit`. For a slow similarity, first say how long it will take.

    Attributes
    ----------
    landmark_indices_ : array
        Positions among the training items, followed by any unlabelled ones.
    pairs_ : array of shape (n_pair_features, 2)
        The same positions, of a and b, for each of the last columns.
    sampler_ : str
        The sampler that was used.
    transfer_ : list of str
        The function of each run of pairs.
    n_calls_ : int
        How often `fit` called a function or another slow similarity. Pairs that `cached` knew do not count.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(50, 3))
    >>> LandmarkEmbedding(n_landmarks=5, transfer="ramp:5").fit_transform(X).shape
    (50, 15)
    """

    similarity: Any = "rbf"
    _: KW_ONLY
    n_landmarks: int | None = 100
    sampler: str = "random"
    transfer: Any = None
    n_pairs: int | str = "all"
    similarity_params: Any = None
    kind: Any = None
    cv: Any = 5
    n_jobs: int | None = None
    random_state: Any = 0
    verbose: bool | int = False

    def fit(self, X: Any, y: Any = None, groups: Any = None, unlabelled: Any = None) -> Self:
        """Choose the landmarks and their pairs.

        Parameters
        ----------
        X, groups, unlabelled
            The training items, their groups, and further items that may be landmarks, as in `LandmarkClassifier.fit`.
        y : array of shape (n_items,), optional
            The labels. Only "auto", FTUNE, `n_pairs`, and the "greedy" and "representative" samplers need them.
        """
        self._fit(X, y, groups, unlabelled)
        return self

    def _fit(
        self, X: Any, y: Any, groups: Any = None, unlabelled: Any = None, embeds: bool = False
    ) -> np.ndarray | None:
        """If it `embeds` under a slow similarity: the features of X, from the calls that were made already."""
        method = replace(self._method("classification"), calibrate=False, is_embedding=True)
        X = checked_items(self, X, reset=True)
        has_to_choose = method.has_choices
        needs_labels = (
            has_to_choose or method.n_pairs is not None or bool(method.sampler and method.sampler.needs_labels)
        )
        if needs_labels and y is None:
            raise InputError(
                f"With sampler={self.sampler!r}, transfer={self.transfer!r} and n_pairs={self.n_pairs!r}, "
                "LandmarkEmbedding requires y to be passed, but the target y is None."
            )
        # Labels that nothing would use are not read, so that the embedding can also precede a regressor.
        uses_labels = needs_labels or (
            self.sampler == "dselect" and y is not None and type_of_target(y) in ("binary", "multiclass")
        )
        data = self._dataset(X, encoded_labels(y)[1] if uses_labels else None, groups, unlabelled)
        with one_blas_thread(), self._comparing(data, method):
            landmarks, self.sampler_, self._maps = (self._tune if has_to_choose else self._draw)(data, method)
            known = data.to_landmarks(np.arange(count_items(X)), landmarks) if embeds and data.costly else None

        self._keep_landmarks(data, landmarks)
        self.transfer_ = [name_of(features.kind) for features in self._maps]
        pairs = [features.pairs for features in self._maps if features.transfer is not None]
        self.pairs_ = landmarks[np.concatenate([np.empty((0, 2), dtype=int), *pairs]) // data.blend.width]
        self._n_features_out = side_by_side(self._maps, np.zeros((1, data.blend.width * len(landmarks)))).shape[1]
        return None if known is None else side_by_side(self._maps, known)

    def transform(self, X: Any) -> np.ndarray:
        """The features of each item.

        Parameters
        ----------
        X : array, DataFrame, sparse matrix or list
            New items; with "precomputed", new x training.
        """
        check_is_fitted(self, "landmark_indices_")
        return self._apply(partial(side_by_side, self._maps), X)

    def fit_transform(self, X: Any, y: Any = None, **fit_params: Any) -> np.ndarray:
        """Fit, and give the features of the items of `X`.

        Parameters
        ----------
        X, y, **fit_params
            The arguments of `fit`.
        """
        if (features := self._fit(X, y, embeds=True, **fit_params)) is not None:
            return features
        unlabelled = fit_params.get("unlabelled")
        if is_precomputed(self.similarity) and unlabelled is not None and np.size(unlabelled):
            X = with_unlabelled_columns(X, unlabelled)[: count_items(unlabelled)]
        return self.transform(X)

    def _draw(self, data: Dataset, method: LandmarkMethod) -> tuple[np.ndarray, str, list[FeatureMap]]:
        assert method.sampler is not None
        pool = Pool(data, Target.of(data), np.arange(len(data)))
        chooser = LandmarkChooser(pool, (as_seed(self.random_state), 0), data.blend.width)
        chosen = chooser.choose(method.landmark_plan(method.sampler, method.budget))
        kind, seed = method.transfer.candidates[0], chooser.seed[0]
        if not isinstance(kind, Curved):
            return chosen.positions, method.sampler.name, [pairs.under(kind) for pairs in chosen.maps]
        rows = np.random.default_rng(seed).permutation(len(data))[:MOST_CENTRES]
        curved = kind.fit(data.to_landmarks(rows, chosen.positions), CENTRES_FOR_A_SLOW_LEARNER, seed)
        return chosen.positions, method.sampler.name, [PLAIN.under(curved)]

    def _tune(self, data: Dataset, method: LandmarkMethod) -> tuple[np.ndarray, str, list[FeatureMap]]:
        rule = method.fit(self._training_set(data, Target.of(data))).rule
        return rule.landmarks, rule.sampler, [head.features for head in rule.heads]
