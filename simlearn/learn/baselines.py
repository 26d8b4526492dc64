"""What people use instead of landmarks, as scikit-learn has it: nearest neighbours, an SVM, and kernel ridge.

The corrections of a matrix that is no kernel, and how each maps a test row, follow Chen et al., "Similarity-based
Classification" (JMLR 2009).
"""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import scipy.linalg

from simlearn.data import Dataset
from simlearn.data.sources.cells import batches
from simlearn.data.target import Target
from simlearn.learn.method import ScoreFunction, TrainingSet
from simlearn.learn.options import ClassWeight, row_weights
from simlearn.learn.validation import validation_splits
from simlearn.progress import each, report, step
from simlearn.registry import Registry

MOST_BASELINE_ROWS = 3_000

_NEIGHBOURS = (1, 3, 5, 9, 15, 25)
_C_TIMES_SPREAD = tuple(np.geomspace(0.01, 1000, 6).tolist())
_PENALTIES = tuple(np.geomspace(1e3, 1e-5, 9).tolist())
# libsvm need not converge on an indefinite matrix.
_MOST_SVM_STEPS_PER_ROW = 200
# libsvm caches the matrix in single precision, so it cannot see a correction finer than this share of its spread.
_FINEST_CORRECTION = 1e-7

RowMap = Callable[[np.ndarray], np.ndarray]
"""A function of some items' similarities to the training items."""

Fits = Iterator[tuple[RowMap, int]]
"""For each of the rising settings: the map to scores, and how many training items decide them."""


@dataclass(frozen=True, eq=False)
class Kernel:
    """Training x training and symmetric, with the target and the weight of each of those rows."""

    values: np.ndarray
    target: Target
    weights: np.ndarray

    def among(self, rows: np.ndarray) -> "Kernel":
        return Kernel(self.values[np.ix_(rows, rows)], self.target.take(rows), self.weights[rows])

    @cached_property
    def eigen(self) -> tuple[np.ndarray, np.ndarray]:
        return scipy.linalg.eigh(self.values, driver="evd")

    @cached_property
    def spread(self) -> float:
        K = self.values
        return float((K - K.mean(axis=0) - K.mean(axis=1)[:, None] + K.mean()).std()) or 1.0

    @cached_property
    def is_psd(self) -> bool:
        """Whether no eigenvalue is negative beyond rounding. Cholesky tells at a tenth of the cost of finding them."""
        lifted = self.values + _FINEST_CORRECTION * self.spread * np.eye(len(self.values))
        return not scipy.linalg.lapack.dpotrf(lifted.T, clean=False, overwrite_a=True)[1]


def nearest_neighbours(kernel: Kernel, settings: Sequence[float]) -> Fits:
    """An item at the least similarity of all is unlinked, as a gap or an unlisted pair is, and has no vote."""
    from sklearn.neighbors import KNeighborsRegressor

    size = len(kernel.values)
    unlinked = 1 - kernel.values[~np.eye(size, dtype=bool)].min()
    shuffled = np.random.default_rng(0).permutation(size)  # among equals the first win, and files are often sorted
    # A vote is the mean of the neighbours' indicators, so one estimator serves classes and numbers.
    y = kernel.target.perfect_scores(shuffled) * kernel.weights[shuffled, None]

    def votes(distances: np.ndarray) -> np.ndarray:
        return np.where(distances == unlinked, 1e-12, 1 - 1e-6 * np.arange(distances.shape[1]))  # the nearer win ties

    def scores(rows: np.ndarray, model: Any) -> np.ndarray:
        distances = np.maximum(1 - rows[:, shuffled], 0.0)
        return np.where((distances == unlinked).all(axis=1, keepdims=True), y.mean(axis=0), model.predict(distances))

    for k in settings:
        model = KNeighborsRegressor(min(int(k), size), weights=votes, metric="precomputed")
        yield partial(scores, model=model.fit(np.maximum(1 - kernel.values[np.ix_(shuffled, shuffled)], 0.0), y)), size


def kernel_ridge(kernel: Kernel, settings: Sequence[float]) -> Fits:
    """With an intercept. A setting is the penalty over the mean eigenvalue."""
    from sklearn.kernel_ridge import KernelRidge
    from sklearn.preprocessing import KernelCenterer

    centre, y = KernelCenterer().fit(kernel.values).transform, kernel.target.labels
    centred = centre(kernel.values)

    def scores(rows: np.ndarray, model: Any) -> np.ndarray:
        return y.mean() + model.predict(centre(rows))[:, None]

    for penalty in settings:
        model = KernelRidge(penalty * max(centred.diagonal().mean(), 1e-9), kernel="precomputed")
        yield partial(scores, model=model.fit(centred, y - y.mean())), len(y)


def svm(kernel: Kernel, settings: Sequence[float]) -> Fits:
    """Pairs of classes vote, so the winner scores 1 and the others 0."""
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import SVC

    # An offset changes nothing for an SVM with an intercept, and libsvm caches the matrix in single precision.
    offset, spread = kernel.values.mean(), kernel.spread
    train = (kernel.values - offset) / spread

    def winners(model: SVC, rows: np.ndarray) -> np.ndarray:
        with config_context(assume_finite=True):
            return 1.0 * (model.predict((rows - offset) / spread)[:, None] == model.classes_)

    C_matters = True
    for C in settings:
        if C_matters:
            with warnings.catch_warnings(), config_context(assume_finite=True, skip_parameter_validation=True):
                warnings.simplefilter("ignore", ConvergenceWarning)
                model = SVC(kernel="precomputed", C=C, max_iter=_MOST_SVM_STEPS_PER_ROW * len(train))
                fit = partial(winners, model.fit(train, kernel.target.codes, kernel.weights)), len(model.support_)
            # An optimum with no multiplier at its bound C is an optimum at every larger C.
            C_matters = model.fit_status_ or (np.abs(model.dual_coef_) >= C * kernel.weights[model.support_]).any()
        yield fit


Correction = Callable[[Kernel], tuple[np.ndarray, RowMap]]
"""Gives the corrected training matrix, and what test rows go through to match it."""


def as_it_is(kernel: Kernel) -> tuple[np.ndarray, RowMap]:
    return kernel.values, np.asarray


def shifted(kernel: Kernel) -> tuple[np.ndarray, RowMap]:
    """Only self-similarities change, so test rows stay as they are."""
    return kernel.values - min(kernel.eigen[0][0], 0.0) * np.eye(len(kernel.values)), np.asarray


def squared(kernel: Kernel) -> tuple[np.ndarray, RowMap]:
    return kernel.values @ kernel.values, lambda rows: rows @ kernel.values


def clipped(kernel: Kernel) -> tuple[np.ndarray, RowMap]:
    return _rescaled(kernel, 0)


def flipped(kernel: Kernel) -> tuple[np.ndarray, RowMap]:
    return _rescaled(kernel, -1)


def _rescaled(kernel: Kernel, times: float) -> tuple[np.ndarray, RowMap]:
    """Multiply the negative eigenvalues, by one linear map that training and test rows both go through."""
    values, vectors = kernel.eigen
    negative = vectors[:, values < 0]

    def rescale(rows: np.ndarray) -> np.ndarray:
        return rows + (times - 1) * (rows @ negative) @ negative.T

    return rescale(kernel.values), rescale


@dataclass(frozen=True)
class Baseline:
    """A method that compares a new item with the training items themselves."""

    name: str
    description: str
    correction: Correction = as_it_is
    learner: Callable[[Kernel, Sequence[float]], Fits] = svm
    settings: tuple[float, ...] = _C_TIMES_SPREAD
    reads_every_column: bool = True
    class_weight: ClassWeight = None

    def fit(self, training: TrainingSet) -> ScoreFunction:
        if (key := (_Matrix, self.class_weight)) not in training.blocks:
            training.blocks[key] = _Matrix(training, self.class_weight)
        matrix: _Matrix = training.blocks[key]
        changes_nothing = self.correction in (clipped, flipped, shifted) and matrix.whole.is_psd
        correct, score, deciding = matrix.tuned(replace(self, correction=as_it_is) if changes_nothing else self)

        def scores(_: Dataset, rows: np.ndarray) -> np.ndarray:
            blocks = (matrix.block(rows[batch]) for batch in batches(len(rows), len(matrix.rows)))
            return np.vstack([score(correct(block)) for block in blocks])

        comparisons = (len(matrix.rows) if self.reads_every_column else deciding) * matrix.directions
        return ScoreFunction(scores, matrix.classes, comparisons)

    def fits(self, kernel: Kernel, settings: Sequence[float]) -> tuple[RowMap, Fits]:
        values, correct = self.correction(kernel)
        return correct, self.learner(replace(kernel, values=values), settings)


_NEAREST = "k nearest neighbours"
BASELINES_OF = {
    "classification": Registry(
        "baseline",
        Baseline(_NEAREST, "a vote of the most similar items", as_it_is, nearest_neighbours, _NEIGHBOURS),
        Baseline("SVM as it is", "the matrix used as a kernel", reads_every_column=False),
        Baseline("SVM clipped", "negative eigenvalues set to 0", clipped),
        Baseline("SVM flipped", "negative eigenvalues negated", flipped),
        Baseline("SVM shifted", "all eigenvalues raised", shifted, reads_every_column=False),
        Baseline("SVM squared", "all eigenvalues squared", squared),
    ),
    "regression": Registry(
        "baseline",
        Baseline(_NEAREST, "the mean of the most similar items", as_it_is, nearest_neighbours, _NEIGHBOURS),
        Baseline("kernel ridge", "negative eigenvalues set to 0", clipped, kernel_ridge, _PENALTIES),
    ),
}


class _Matrix:
    """The training items' matrix and its validation folds, which all baselines share."""

    def __init__(self, training: TrainingSet, class_weight: ClassWeight) -> None:
        report(0.0, "Comparing the items")
        self.data, self.rows = training.fitted_data, training.data._comparable(training.rows)
        if len(self.rows) > MOST_BASELINE_ROWS:
            self.rows = np.sort(np.random.default_rng(training.seed).choice(self.rows, MOST_BASELINE_ROWS, False))
        sample = TrainingSet.of(self.data, self.rows, training.seed, target=training.target)
        square = self.data.block(self.rows, self.rows)
        self.directions = 1 if np.allclose(square, square.T) else 2
        self.classes, weights = sample.target.seen, row_weights(class_weight, sample.target, self.rows)
        self.whole = Kernel((square + square.T) / 2, sample.target.adjusted().take(self.rows), weights)
        place = np.empty(len(self.data), dtype=int)
        place[self.rows] = np.arange(len(self.rows))
        splits = [
            (place[one.fitted.positions], place[one.scored.positions]) for one in validation_splits(sample, weights)
        ]
        self._folds = [(self.whole.among(train), train, scored) for train, scored in splits]
        self._tuned: dict[tuple[Any, ...], tuple[RowMap, RowMap, int]] = {}

    def block(self, rows: np.ndarray) -> np.ndarray:
        """Where the two directions of a pair differ they are averaged, since a kernel must be symmetric."""
        block = self.data.block(rows, self.rows)
        return block if self.directions == 1 else (block + self.data.block(self.rows, rows).T) / 2

    def tuned(self, baseline: Baseline) -> tuple[RowMap, RowMap, int]:
        """The correction of new rows, the map from those to scores, and how many training items decide them."""
        if (key := (baseline.correction, baseline.learner)) not in self._tuned:
            with step(0.0, 0.8, baseline.name):
                setting = self._best_setting(baseline)
            correct, fits = baseline.fits(self.whole, [setting])
            self._tuned[key] = correct, *next(fits)
        return self._tuned[key]

    def _best_setting(self, baseline: Baseline) -> float:
        """The middle one of those that validate best."""
        losses, labels = np.zeros(len(baseline.settings)), self.whole.target.labels
        for kernel, train, scored in each(self._folds):
            correct, fits = baseline.fits(kernel, baseline.settings)
            corrected = correct(self.whole.values[np.ix_(scored, train)])
            for setting, (score, _) in enumerate(fits):
                found = score(corrected)
                wrong = (
                    found.argmax(axis=1) != labels[scored] if kernel.target.classes else found[:, 0] - labels[scored]
                )
                losses[setting] += self.whole.weights[scored] @ wrong**2
                report((setting + 1) / len(losses))
        tied = np.flatnonzero(losses <= losses.min() * (1 + 1e-12))
        return baseline.settings[tied[(len(tied) - 1) // 2]]
