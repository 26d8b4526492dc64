"""The landmark classifier, as a scikit-learn estimator."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from simlearn.data.target import Classes
from simlearn.errors import InputError
from simlearn.learn.calibration import probabilities
from simlearn.model.estimators.base import LandmarkEstimator
from simlearn.model.estimators.inputs import checked_items, encoded_labels
from simlearn.solvers.ridge import Linear


@dataclass(eq=False, repr=False)
class LandmarkClassifier(ClassifierMixin, LandmarkEstimator):
    """A classifier that compares a new item with a few landmarks, under any similarity or distance.

    If the similarity is (epsilon, gamma, tau)-good, enough landmarks give a linear separator of error near epsilon
    (Balcan, Blum and Srebro, Theorem 1). Whatever is "auto" is chosen on validation folds of the training rows.

    Parameters
    ----------
    similarity : str, callable or list
        A named similarity, a function f(a, b) of two items, or "precomputed": then `fit` takes training x training
        values, and `predict` takes new x training, of which it reads only the landmarks' columns.
        A list of names or functions, or k precomputed matrices as one n x n x k array, puts the same landmarks under
        each similarity side by side (Theorem 4). Among many, of which few are useful, choose "l1-margin".
    n_landmarks : "auto", int or None
        The most items that a new item is compared with. "auto" takes the fewest that do as well as any number, up to
        all the items. None lets any training item be one.
    sampler : {"auto", "random", "spread", "dselect", "kmedoids", "representative", "greedy"}
        How the landmarks are chosen. "auto" takes "spread" or "greedy"; under a slow similarity, always "spread".
    transfer : None, str or callable
        None, "identity", "sign", "ramp:SLOPE", "sigmoid:SLOPE", "ftune-s" or "ftune-m" (add ":sigmoid" for sigmoids),
        "auto", or an antisymmetric function. It is applied to differences of two similarities. "curved" instead
        fits Gaussians in the landmark space, which needs few landmarks. "auto" may take that, or sharpen the similarity
        so that far pairs fade.
    n_pairs : "all" or int
        With a transfer: the plain similarities and every pair of landmarks, or Kar and Jain's embedding alone, with
        this many (positive, negative) pairs per one-vs-rest task.
    learner : str
        What fits the weights of the features, such as "svm" or "l1-margin"; `simlearn choices` lists them. If this,
        `sampler`, `transfer`, `n_pairs` and `C` are all left as they are, least squares or a vote of the nearest
        landmarks may be chosen instead.
    C : "auto", float or list of float
        Larger fits the training rows more closely. For "l1-margin" and "winnow" it is 1 / margin.
    class_weight : None, "balanced" or dict
        "balanced" gives every class the same total weight. A dict gives the weight of a class's items by label.
    similarity_params : dict or None
        Such as {"width": 2}. With several similarities, one dict for all or a list.
    kind : None, "similarity" or "distance"
        What a function or a precomputed matrix gives. With None, an item's value against itself tells, and otherwise
        it is a similarity. With several, one for all or a list.
    cv : int, splitter or list of index pairs
        The validation folds, for every choice and for calibration.
    refit : bool
        If False, keep the classifier of the first split's training side, as Kar and Jain's protocol does.
    n_jobs : int or None
        Workers that compare new items with the landmarks, and training items too under a slow similarity.
    random_state : int, generator or None
        Seeds the folds and the choice of landmarks.
    verbose : bool
        Show a progress bar during `fit`. For a slow similarity, first say how long it will take.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
        The sorted labels.
    landmark_indices_ : array
        Positions among the training items, followed by any unlabelled ones.
    sampler_, learner_ : str
        The sampler and the learner that were used.
    transfer_, C_ : list
        What was chosen, per one-vs-rest task. Two classes are one task.
    l1_margin_ : array of shape (n_tasks,)
        1 / |w|_1: a decision value of 1 is this margin for the separator at unit L1 norm. NaN for "dboost" and a vote.
    validation_ : DataFrame
        FTUNE's validation accuracy for each function of its family.
    n_calls_ : int
        How often `fit` called a function or another slow similarity. Pairs that `cached` knew do not count.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> model = LandmarkClassifier(n_landmarks=10).fit(X[::2], y[::2])
    >>> len(model.landmark_indices_), model.score(X[1::2], y[1::2]) > 0.9
    (10, True)
    """

    similarity: Any = "rbf"
    _: KW_ONLY
    n_landmarks: int | str | None = "auto"
    sampler: str = "auto"
    transfer: Any = "auto"
    n_pairs: int | str = "all"
    learner: str = "svm"
    C: Any = "auto"
    class_weight: Any = None
    similarity_params: Any = None
    kind: Any = None
    cv: Any = 5
    refit: bool = True
    n_jobs: int | None = None
    random_state: Any = 0
    verbose: bool | int = False

    def fit(self, X: Any, y: Any, groups: Any = None, unlabelled: Any = None) -> Self:
        """Choose the landmarks and fit the classifier.

        Parameters
        ----------
        X : array, DataFrame, sparse matrix or list
            The training items; with "precomputed", their values against each other.
        y : array of shape (n_items,)
            The labels. Every item needs one.
        groups : array of shape (n_items,), optional
            Rows of one group stay in one validation fold.
        unlabelled : like X, optional
            Further items that may become landmarks. With "precomputed" it is training x unlabelled, and new items
            bring those columns too, last.
        """
        method = self._method("classification")
        if y is None:
            raise InputError("LandmarkClassifier requires y to be passed, but the target y is None.")
        X = checked_items(self, X, reset=True)
        self.classes_, codes = encoded_labels(y)
        data = self._dataset(X, codes, groups, unlabelled)
        target = Classes(codes=data.codes, classes=tuple(self.classes_.tolist()))  # the dataset's labels are the codes
        self.transfer_ = self._fit_rule(method, data, target, "accuracy").transfers
        self.C_ = [head.C for head in self._rule.task_heads]
        self.l1_margin_ = np.full(len(self.C_), np.nan)
        for head in self._rule.heads:
            if isinstance(head.scorer, Linear):
                self.l1_margin_[head.tasks] = head.scorer.l1_margins
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """A score per item and class; for two classes one score, positive for the second.

        Parameters
        ----------
        X : array, DataFrame, sparse matrix or list
            New items; with "precomputed", new x training.
        """
        check_is_fitted(self, "landmark_indices_")
        scores = self._apply(self._rule.task_scores, X, self._rule)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, X: Any) -> np.ndarray:
        """The label of each item.

        Parameters
        ----------
        X : array, DataFrame, sparse matrix or list
            New items; with "precomputed", new x training.
        """
        check_is_fitted(self, "landmark_indices_")
        return self.classes_[self._apply(self._rule.predict, X, self._rule)]

    def predict_from_landmarks(self, values: Any) -> np.ndarray:
        """The label of each item, from its comparisons with the landmarks alone.

        Parameters
        ----------
        values : array of shape (n_new, n_landmarks) or (n_new, n_landmarks, k)
            Raw similarities or distances, in the order of `landmark_indices_`.
        """
        check_is_fitted(self, "landmark_indices_")
        return self.classes_[self._from_landmarks(values, self._rule)]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Probabilities, calibrated on validation rows that chose neither the landmarks nor the weights.

        Parameters
        ----------
        X : array, DataFrame, sparse matrix or list
            New items; with "precomputed", new x training.
        """
        check_is_fitted(self, "landmark_indices_")
        return probabilities(self._apply(self._rule.task_scores, X, self._rule), self._rule.temperature)
