"""The landmark regressor, as a scikit-learn estimator."""

import warnings
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted

from simlearn.data.target import Numbers
from simlearn.errors import InputError
from simlearn.learn.uncertainty import USUAL_COVERAGE
from simlearn.model.estimators.base import LandmarkEstimator
from simlearn.model.estimators.inputs import checked_items, checked_numbers


@dataclass(eq=False, repr=False)
class LandmarkRegressor(RegressorMixin, LandmarkEstimator):
    """A regressor that compares a new item with a few landmarks, under any similarity or distance.

    It follows Kar and Jain, Supervised Learning with Similarity Functions. Whatever is "auto" is chosen on validation
    folds of the training rows. Predictions stay within the range of the training targets.

    Parameters
    ----------
    similarity, n_landmarks, similarity_params, kind, cv, refit, n_jobs, random_state, verbose
        As in `LandmarkClassifier`.
    sampler : {"auto", "greedy", "spread", "kmedoids", "random", "dselect"}
        How the landmarks are chosen. "greedy" is the paper's sparse choice: each is the one that best explains what is
        left of the target. "auto" takes that or "spread".
    transfer : None, str or callable
        As in `LandmarkClassifier`, but for "ftune-m", which needs classes.
    learner : {"least-squares", "lasso"}
        What fits the weights of the features. If this, `sampler`, `transfer` and `C` are all left as they are, a mean
        of the nearest landmarks may be chosen instead.
    C : "auto", float or list of float
        Larger fits the training rows more closely. For "lasso" it is the most that the weights' sizes add up to, in
        standard deviations of the target.

    Attributes
    ----------
    landmark_indices_ : array
        Positions among the training items, followed by any unlabelled ones.
    sampler_, learner_, transfer_, C_
        What was used.
    n_calls_ : int
        As in `LandmarkClassifier`.
    validation_ : DataFrame
        FTUNE's validation R² for each function of its family.

    Examples
    --------
    >>> X = np.linspace(0, 6, 120)[:, None]
    >>> model = LandmarkRegressor(n_landmarks=10).fit(X[::2], np.sin(X[::2, 0]))
    >>> len(model.landmark_indices_), model.score(X[1::2], np.sin(X[1::2, 0])) > 0.99
    (10, True)
    >>> model.predict_interval(X[:3]).shape
    (3, 2)
    """

    similarity: Any = "rbf"
    _: KW_ONLY
    n_landmarks: int | str | None = "auto"
    sampler: str = "auto"
    transfer: Any = "auto"
    learner: str = "least-squares"
    C: Any = "auto"
    similarity_params: Any = None
    kind: Any = None
    cv: Any = 5
    refit: bool = True
    n_jobs: int | None = None
    random_state: Any = 0
    verbose: bool | int = False

    def fit(self, X: Any, y: Any, groups: Any = None, unlabelled: Any = None) -> Self:
        """Choose the landmarks and fit the regressor.

        Parameters
        ----------
        X, groups, unlabelled
            As in `LandmarkClassifier.fit`.
        y : array of shape (n_items,)
            The numbers to predict. Every item needs one.
        """
        method = self._method("regression")
        if y is None:
            raise InputError("LandmarkRegressor requires y to be passed, but the target y is None.")
        X, values = checked_items(self, X, reset=True), checked_numbers(y)
        # A fold of a cross-validation may have only one value, which a dataset refuses.
        data = self._dataset(X, np.arange(len(values)), groups, unlabelled, "regression")
        known = np.append(values, np.full(len(data) - len(values), np.nan))
        rule = self._fit_rule(method, data, Numbers.of_values(known), "r2")
        self.transfer_, self.C_ = rule.transfers[0], rule.heads[0].C
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The number for each item.

        Parameters
        ----------
        X : array, DataFrame, sparse matrix or list
            New items; with "precomputed", new x training.
        """
        check_is_fitted(self, "landmark_indices_")
        return self._apply(self._rule.predict, X, self._rule)

    def predict_interval(self, X: Any, coverage: float = USUAL_COVERAGE) -> np.ndarray:
        """A lower and an upper bound for each item, from the validation residuals of predictions like it.

        Parameters
        ----------
        X : array, DataFrame, sparse matrix or list
            New items; with "precomputed", new x training.
        coverage : float
            The share of new items whose value should lie between their bounds. It holds on average, not for each item.
        """
        predictions, spread = self.predict(X), self._rule.spread
        assert spread is not None
        for note in spread.notes(coverage):
            warnings.warn(note, stacklevel=2)
        return spread.interval(predictions[:, None], coverage)

    def predict_from_landmarks(self, values: Any) -> np.ndarray:
        """The number for each item, from its comparisons with the landmarks alone.

        Parameters
        ----------
        values : array of shape (n_new, n_landmarks) or (n_new, n_landmarks, k)
            Raw similarities or distances, in the order of `landmark_indices_`.
        """
        check_is_fitted(self, "landmark_indices_")
        return self._from_landmarks(values, self._rule)
