"""What people use instead of landmarks: nearest neighbours, and an SVM on the matrix with its spectrum mended.

The mends, and how each maps a test row, follow Chen et al., "Similarity-based Classification" (JMLR 2009).
"""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import scipy.linalg

from simlearn.data import Dataset
from simlearn.models.validation import Rows, validation_splits
from simlearn.registry import Registry

MOST_BASELINE_ROWS = 3_000
_NEIGHBOURS = (1, 3, 5, 9, 15, 25)
_C_TIMES_SPREAD = tuple(np.geomspace(0.01, 1000, 6).tolist())
# libsvm need not converge on an indefinite matrix.
_MOST_SVM_STEPS_PER_ROW = 200


@dataclass(frozen=True, eq=False)
class Matrices:
    """Training x training and test x training, with the training rows' classes."""

    train: np.ndarray
    test: np.ndarray
    codes: np.ndarray
    directions: int = 1
    """How many comparisons one cell stands for."""

    @cached_property
    def eigen(self) -> tuple[np.ndarray, np.ndarray]:
        return scipy.linalg.eigh(self.train, driver="evd")


Predictions = Iterator[tuple[np.ndarray, int]]
"""For each setting: the test rows' predicted classes, and the comparisons that a new item needs."""


def nearest_neighbours(matrices: Matrices, settings: Sequence[float]) -> Predictions:
    nearest = matrices.codes[np.argsort(-matrices.test, axis=1, kind="stable")[:, : int(max(settings))]]
    for k in settings:
        votes = np.zeros((len(nearest), matrices.codes.max() + 1))
        for rank, codes in enumerate(nearest.T[: int(k)]):
            votes[np.arange(len(codes)), codes] += 1 - 1e-6 * rank  # a tie goes to the nearer neighbours
        yield votes.argmax(axis=1), len(matrices.codes)


def as_it_is(matrices: Matrices) -> tuple[np.ndarray, np.ndarray]:
    return matrices.train, matrices.test


def shifted(matrices: Matrices) -> tuple[np.ndarray, np.ndarray]:
    """Only self-similarities change, so test rows stay as they are."""
    return matrices.train - min(matrices.eigen[0][0], 0.0) * np.eye(len(matrices.train)), matrices.test


def squared(matrices: Matrices) -> tuple[np.ndarray, np.ndarray]:
    return matrices.train @ matrices.train, matrices.test @ matrices.train


def rescaled(matrices: Matrices, negative_times: float) -> tuple[np.ndarray, np.ndarray]:
    """Multiply the negative eigenvalues, by one linear map that training and test rows both go through."""
    values, vectors = matrices.eigen
    negative = vectors[:, values < 0]
    train, test = (rows + (negative_times - 1) * (rows @ negative) @ negative.T for rows in as_it_is(matrices))
    return train, test


def svm(
    matrices: Matrices,
    settings: Sequence[float],
    mend: Callable[[Matrices], tuple[np.ndarray, np.ndarray]],
    reads_every_column: bool = True,
) -> Predictions:
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import SVC

    train, test = mend(matrices)
    # An offset changes nothing for an SVM with an intercept, and libsvm caches the matrix in single precision.
    offset = train.mean()
    spread = float((train - train.mean(axis=0) - train.mean(axis=1)[:, None] + offset).std()) or 1.0
    train, test = (train - offset) / spread, (test - offset) / spread
    for C in settings:
        with warnings.catch_warnings(), config_context(assume_finite=True, skip_parameter_validation=True):
            warnings.simplefilter("ignore", ConvergenceWarning)
            model = SVC(kernel="precomputed", C=C, max_iter=_MOST_SVM_STEPS_PER_ROW * len(train))
            model.fit(train, matrices.codes)
        yield model.predict(test), len(train) if reads_every_column else len(model.support_)


@dataclass(frozen=True)
class Baseline:
    name: str
    description: str
    predict: Callable[[Matrices, Sequence[float]], Predictions]
    settings: tuple[float, ...] = _C_TIMES_SPREAD


BASELINES = Registry(
    "baseline",
    Baseline("k nearest neighbours", "a vote of the most similar training items", nearest_neighbours, _NEIGHBOURS),
    Baseline("SVM as it is", "the matrix used as a kernel", partial(svm, mend=as_it_is, reads_every_column=False)),
    Baseline("SVM clipped", "negative eigenvalues set to 0", partial(svm, mend=partial(rescaled, negative_times=0))),
    Baseline("SVM flipped", "negative eigenvalues negated", partial(svm, mend=partial(rescaled, negative_times=-1))),
    Baseline("SVM shifted", "all eigenvalues raised", partial(svm, mend=shifted, reads_every_column=False)),
    Baseline("SVM squared", "all eigenvalues squared", partial(svm, mend=squared)),
)


def run_baselines(
    data: Dataset, train: np.ndarray, test: np.ndarray, seed: int
) -> Iterator[tuple[str, np.ndarray, int]]:
    """Each baseline's name, predictions for `test` and comparisons per item, tuned on folds inside `train`."""
    rng = np.random.default_rng(seed)
    if len(train) > MOST_BASELINE_ROWS:
        train = np.sort(rng.choice(train, MOST_BASELINE_ROWS, replace=False))
    splits = validation_splits(data, Rows(train, np.ones(len(train))), 5, rng)
    folds = [(_matrices(data, fit.positions, held.positions), data.codes[held.positions]) for fit, held in splits]
    whole = _matrices(data, train, test)
    for baseline in BASELINES:
        right = np.zeros(len(baseline.settings))
        for matrices, truth in folds:
            right += [np.sum(predicted == truth) for predicted, _ in baseline.predict(matrices, baseline.settings)]
        tied = np.flatnonzero(right == right.max())
        predicted, columns = next(baseline.predict(whole, [baseline.settings[tied[(len(tied) - 1) // 2]]]))
        yield baseline.name, predicted, columns * whole.directions


def _matrices(data: Dataset, train: np.ndarray, test: np.ndarray) -> Matrices:
    """Both directions of each pair are averaged, since a kernel must be symmetric."""
    square, rows = data.block(train, train), data.block(test, train)
    if not np.allclose(square, square.T):
        return Matrices((square + square.T) / 2, (rows + data.block(train, test).T) / 2, data.codes[train], 2)
    return Matrices(square, rows, data.codes[train])
