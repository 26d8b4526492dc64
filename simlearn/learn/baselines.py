"""What people use instead of landmarks: nearest neighbours, and an SVM with the negative eigenvalues corrected.

For a number, kernel ridge regression takes the place of the SVM.

The corrections, and how each maps a test row, follow Chen et al., "Similarity-based Classification" (JMLR 2009).
"""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
import scipy.linalg

from simlearn.data import Dataset
from simlearn.learn.options import class_weights
from simlearn.learn.predictor import Predictor, chunks
from simlearn.learn.validation import Rows, validation_splits
from simlearn.progress import Progress, each_with, silent
from simlearn.registry import Registry

MOST_BASELINE_ROWS = 3_000
_NEIGHBOURS = (1, 3, 5, 9, 15, 25)
_C_TIMES_SPREAD = tuple(np.geomspace(0.01, 1000, 6).tolist())
_PENALTIES = tuple(np.geomspace(1e3, 1e-5, 17).tolist())
# libsvm need not converge on an indefinite matrix.
_MOST_SVM_STEPS_PER_ROW = 200
# libsvm caches the matrix in single precision, so it cannot see a correction finer than this share of its spread.
_FINEST_CORRECTION = 1e-7

RowMap = Callable[[np.ndarray], np.ndarray]
"""A function of some items' similarities to the training items."""


@dataclass(frozen=True, eq=False)
class Kernel:
    """Training x training, symmetric, with each training row's position among the classes, or its number."""

    values: np.ndarray
    codes: np.ndarray
    class_weights: np.ndarray | None = None

    @property
    def weights(self) -> np.ndarray:
        return np.ones(len(self.codes)) if self.class_weights is None else self.class_weights[self.codes]

    @cached_property
    def eigen(self) -> tuple[np.ndarray, np.ndarray]:
        return scipy.linalg.eigh(self.values, driver="evd")

    @property
    def is_psd(self) -> bool:
        """Whether no eigenvalue is negative beyond rounding. Cholesky tells at a tenth of the cost of finding them."""
        lifted = self.values + _FINEST_CORRECTION * _spread(self.values) * np.eye(len(self.values))
        return not scipy.linalg.lapack.dpotrf(lifted.T, clean=False, overwrite_a=True)[1]


Fits = Iterator[tuple[RowMap, int]]
"""For each of the rising settings: the map to class scores, and how many training items decide them."""


def nearest_neighbours(kernel: Kernel, settings: Sequence[float]) -> Fits:
    """An item at the least similarity of all is unlinked, as a gap or an unlisted pair is, and has no vote."""
    unlinked = kernel.values[~np.eye(len(kernel.codes), dtype=bool)].min()
    shares = np.bincount(kernel.codes, kernel.weights) / len(kernel.codes)
    # Among equals the first win, and a file is often sorted by class.
    shuffled = np.random.default_rng(0).permutation(len(kernel.codes))

    def votes(rows: np.ndarray, k: int) -> np.ndarray:
        rows = rows[:, shuffled]
        nearest = np.argpartition(-rows, k - 1, axis=1)[:, :k]
        values = np.take_along_axis(rows, nearest, axis=1)
        ranks = np.argsort(np.argsort(-values, axis=1), axis=1)
        scores = np.tile(1e-7 * shares, (len(rows), 1))  # without any vote, the largest class wins
        weights = (values != unlinked) * (1 - 1e-6 * ranks)  # a tie goes to the nearer neighbours
        weights *= kernel.weights[shuffled[nearest]]
        np.add.at(scores, (np.arange(len(rows))[:, None], kernel.codes[shuffled[nearest]]), weights)
        return scores

    return ((partial(votes, k=min(int(k), len(shuffled))), len(shuffled)) for k in settings)


def nearest_mean(kernel: Kernel, settings: Sequence[float]) -> Fits:
    """The same for a number. Without a link, it is the mean of all."""
    unlinked, mean = kernel.values[~np.eye(len(kernel.codes), dtype=bool)].min(), kernel.codes.mean()
    shuffled = np.random.default_rng(0).permutation(len(kernel.codes))

    def average(rows: np.ndarray, k: int) -> np.ndarray:
        nearest = shuffled[np.argpartition(-rows[:, shuffled], k - 1, axis=1)[:, :k]]
        is_linked = np.take_along_axis(rows, nearest, axis=1) != unlinked
        pulls = (is_linked * (kernel.codes[nearest] - mean)).sum(axis=1, keepdims=True)
        return mean + pulls / np.maximum(is_linked.sum(axis=1, keepdims=True), 1)

    return ((partial(average, k=min(int(k), len(shuffled))), len(shuffled)) for k in settings)


def kernel_ridge(kernel: Kernel, settings: Sequence[float]) -> Fits:
    """With an intercept, and without the negative eigenvalues. A setting is the penalty over the mean eigenvalue."""
    means, mean = kernel.values.mean(axis=0), kernel.codes.mean()
    values, vectors = replace(kernel, values=kernel.values - means - means[:, None] + means.mean()).eigen
    is_kept = values > _FINEST_CORRECTION * np.abs(values).max()
    values, vectors = values[is_kept], vectors[:, is_kept]
    for penalty in settings:
        weights = vectors @ ((kernel.codes - mean) @ vectors / (values + penalty * values.sum() / len(means)))
        yield partial(lambda rows, weights: mean + (rows - means) @ weights[:, None], weights=weights), len(means)


Correction = Callable[[Kernel], tuple[np.ndarray, RowMap]]
"""Gives the corrected training matrix, and what test rows go through to match it."""


def as_it_is(kernel: Kernel) -> tuple[np.ndarray, RowMap]:
    return kernel.values, np.asarray


def shifted(kernel: Kernel) -> tuple[np.ndarray, RowMap]:
    """Only self-similarities change, so test rows stay as they are."""
    return kernel.values - min(kernel.eigen[0][0], 0.0) * np.eye(len(kernel.values)), np.asarray


def squared(kernel: Kernel) -> tuple[np.ndarray, RowMap]:
    return kernel.values @ kernel.values, lambda rows: rows @ kernel.values


def rescaled(kernel: Kernel, times: float) -> tuple[np.ndarray, RowMap]:
    """Multiply the negative eigenvalues, by one linear map that training and test rows both go through."""
    values, vectors = kernel.eigen
    negative = vectors[:, values < 0]

    def rescale(rows: np.ndarray) -> np.ndarray:
        return rows + (times - 1) * (rows @ negative) @ negative.T

    return rescale(kernel.values), rescale


def svm(kernel: Kernel, settings: Sequence[float]) -> Fits:
    """Pairs of classes vote, so the winner scores 1 and the others 0."""
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import SVC

    # An offset changes nothing for an SVM with an intercept, and libsvm caches the matrix in single precision.
    offset, spread = kernel.values.mean(), _spread(kernel.values)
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
                fit = partial(winners, model.fit(train, kernel.codes, kernel.weights)), len(model.support_)
            # An optimum with no multiplier at its bound C is an optimum at every larger C.
            C_matters = model.fit_status_ or (np.abs(model.dual_coef_) >= C * kernel.weights[model.support_]).any()
        yield fit


def _spread(K: np.ndarray) -> float:
    return float((K - K.mean(axis=0) - K.mean(axis=1)[:, None] + K.mean()).std()) or 1.0


@dataclass(frozen=True)
class Baseline:
    name: str
    description: str
    correction: Correction = as_it_is
    fit: Callable[[Kernel, Sequence[float]], Fits] = svm
    settings: tuple[float, ...] = _C_TIMES_SPREAD
    reads_every_column: bool = True
    leaves_psd_alone: bool = False

    def fits(self, kernel: Kernel, settings: Sequence[float]) -> tuple[RowMap, Fits]:
        values, correct = self.correction(kernel)
        return correct, self.fit(replace(kernel, values=values), settings)


BASELINES = Registry(
    "baseline",
    Baseline("k nearest neighbours", "a vote of the most similar items", as_it_is, nearest_neighbours, _NEIGHBOURS),
    Baseline("SVM as it is", "the matrix used as a kernel", reads_every_column=False),
    Baseline("SVM clipped", "negative eigenvalues set to 0", partial(rescaled, times=0), leaves_psd_alone=True),
    Baseline("SVM flipped", "negative eigenvalues negated", partial(rescaled, times=-1), leaves_psd_alone=True),
    Baseline("SVM shifted", "all eigenvalues raised", shifted, reads_every_column=False, leaves_psd_alone=True),
    Baseline("SVM squared", "all eigenvalues squared", squared),
)
NUMBER_BASELINES = Registry(
    "baseline",
    Baseline("k nearest neighbours", "the mean of the most similar items", as_it_is, nearest_mean, _NEIGHBOURS),
    Baseline("kernel ridge", "negative eigenvalues set to 0", as_it_is, kernel_ridge, _PENALTIES),
)


@dataclass(frozen=True, eq=False)
class _BaselinePredictor:
    classes: np.ndarray
    comparisons: int
    train: np.ndarray
    directions: int
    correct: RowMap
    score: RowMap

    def scores(self, data: Dataset, rows: np.ndarray) -> np.ndarray:
        data = data.fitted_on(self.train)
        blocks = (_block(data, rows[own], self.train, self.directions) for own in chunks(len(rows), len(self.train)))
        return np.vstack([self.score(self.correct(block)) for block in blocks])


def train_baselines(
    data: Dataset, rows: np.ndarray, seed: int, progress: Progress = silent, class_weight: Any = None
) -> Iterator[tuple[str, Predictor]]:
    """Each baseline by name, tuned on folds inside `rows`."""
    rng = np.random.default_rng(seed)
    if len(rows) > MOST_BASELINE_ROWS:
        rows = np.sort(rng.choice(rows, MOST_BASELINE_ROWS, replace=False))
    data = data.fitted_on(rows)
    classes = np.unique(data.codes[rows])
    codes = np.searchsorted(classes, data.codes) if data.values is None else data.values
    square = data.block(rows, rows)
    directions = 1 if np.allclose(square, square.T) else 2
    worth = class_weights(class_weight, data.classes, data.codes[rows])[classes] if data.classes else None
    whole = Kernel(square if directions == 1 else (square + square.T) / 2, codes[rows], worth)
    folds = []
    for sides in validation_splits(data, Rows(rows, np.ones(len(rows))), 5, rng):
        inner, held = (pd.Index(rows).get_indexer(side.positions) for side in (sides.train, sides.scored))
        kernel = Kernel(whole.values[np.ix_(inner, inner)], whole.codes[inner], worth)
        folds.append((kernel, whole.values[np.ix_(held, inner)], whole.codes[held]))
        progress(0.0, "comparing the items")
    is_psd, found = whole.is_psd, {}
    for baseline, report in each_with(list(BASELINES if data.classes else NUMBER_BASELINES), progress):
        used = replace(baseline, correction=as_it_is) if is_psd and baseline.leaves_psd_alone else baseline
        if (method := (used.correction, used.fit)) not in found:
            correct, fits = used.fits(whole, [_best_setting(used, folds, report)])
            found[method] = correct, *next(fits)
        correct, score, deciding = found[method]
        comparisons = (len(rows) if baseline.reads_every_column else deciding) * directions
        yield baseline.name, _BaselinePredictor(classes, comparisons, rows, directions, correct, score)


def _best_setting(baseline: Baseline, folds: list[tuple[Kernel, np.ndarray, np.ndarray]], progress: Progress) -> float:
    """The middle one of those that validate best."""
    right = np.zeros(len(baseline.settings))
    for done, (kernel, held, truth) in enumerate(folds):
        correct, fits = baseline.fits(kernel, baseline.settings)
        corrected = correct(held)
        for setting, (score, _) in enumerate(fits):
            right[setting] += _merit(score(corrected), truth, kernel.class_weights)
            progress((done + (setting + 1) / len(right)) / (len(folds) + 1), baseline.name)
    tied = np.flatnonzero(right == right.max())
    return baseline.settings[tied[(len(tied) - 1) // 2]]


def _merit(scores: np.ndarray, truth: np.ndarray, class_weights: np.ndarray | None) -> float:
    """The weight of the rows that are named right; for a number, minus the squared error."""
    if class_weights is None:
        return -float(np.sum((scores[:, 0] - truth) ** 2))
    return float(class_weights[truth] @ (scores.argmax(axis=1) == truth))


def _block(data: Dataset, rows: np.ndarray, train: np.ndarray, directions: int) -> np.ndarray:
    """Where the two directions of a pair differ they are averaged, since a kernel must be symmetric."""
    block = data.block(rows, train)
    return block if directions == 1 else (block + data.block(train, rows).T) / 2
