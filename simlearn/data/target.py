"""What is predicted: classes, or a number. A `Target` says how to encode, weight, score and guess it.

`rows` are always positions in the dataset. Scores have a column per class, or one column for a number.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from simlearn.data.dataset import Dataset
from simlearn.data.numeric import Task, ranges
from simlearn.data.splits import one_vs_rest
from simlearn.results.metrics import ACCURACY, R2, Metric

TIE = 1e-12
"""Scores that are this close differ only by rounding."""

_NEXT_TO_NOTHING = 1e-9

Average = Callable[[np.ndarray], Any]


@dataclass(frozen=True, eq=False, kw_only=True)
class Target(ABC):
    task: ClassVar[Task]
    metric: ClassVar[Metric]

    codes: np.ndarray
    """Each item's class, or the range of its number; -1 if unknown. Folds and samples keep these in proportion."""
    classes: tuple[Any, ...] = ()
    strata: np.ndarray | None = None
    """If given, items are only compared with those of the same stratum."""

    @staticmethod
    def of(data: Dataset) -> "Target":
        if data.values is None:
            return Classes(codes=data.codes, classes=data.classes, strata=data.strata)
        return Numbers(codes=data.codes, values=data.values, strata=data.strata)

    @property
    def outputs(self) -> int:
        """The number of columns in scores."""
        return len(self.classes) or 1

    @property
    def tasks(self) -> int:
        """The number of columns that `encode` gives."""
        return 1 if len(self.seen) <= 2 else len(self.seen)

    def within(self, strata: np.ndarray | None) -> Self:
        return replace(self, strata=strata)

    def adjusted(self) -> Self:
        """Without strata, for a learner that knows of none. A number loses what its stratum adds to it."""
        return self.within(None)

    def even_weights(self, rows: np.ndarray) -> np.ndarray:
        """Each row's weight in a population where the stratum tells nothing of the class. They average 1."""
        if self.strata is None or not self.classes:
            return np.ones(len(rows))
        weights = self.weights(rows) / balancing_weights(self.codes[rows])
        return weights / weights.mean()

    @abstractmethod
    def chance(self, rows: np.ndarray) -> float:
        """The score of guessing."""

    @property
    @abstractmethod
    def seen(self) -> np.ndarray:
        """The columns of scores that some known label belongs to."""

    @property
    @abstractmethod
    def labels(self) -> np.ndarray:
        """A number for each item, which is equal only for equal labels."""

    @abstractmethod
    def known(self, rows: np.ndarray) -> Self:
        """The same with the labels of all other rows hidden, so that nothing can be learned from them."""

    @abstractmethod
    def only(self, rows: np.ndarray) -> Self:
        """The same again, without the classes that those rows lack."""

    @abstractmethod
    def take(self, rows: np.ndarray) -> Self:
        """The target of these rows alone, whose columns are those of `seen`."""

    @abstractmethod
    def encode(self, rows: np.ndarray) -> np.ndarray:
        """What a learner fits: ±1 for each class against the rest, or the number. Two classes are one column."""

    @abstractmethod
    def perfect_scores(self, rows: np.ndarray) -> np.ndarray:
        """The scores of one who knows the labels."""

    @abstractmethod
    def weights(self, rows: np.ndarray) -> np.ndarray:
        """Each row's weight in the score. They sum to 1."""

    @abstractmethod
    def errors(self, scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Each row's part of the error, which is 1 less the balanced accuracy or R²."""

    @abstractmethod
    def guess_errors(self, rows: np.ndarray) -> np.ndarray:
        """The same on average, for one who knows only each row's stratum."""

    @abstractmethod
    def guess(self, average: Average = np.mean) -> np.ndarray:
        """One row of scores, for an item of which nothing is known."""

    @abstractmethod
    def average(self, items: np.ndarray, weights: np.ndarray, smoothing: float = 0.0) -> np.ndarray:
        """Scores from the labels of each row's `items`, under `weights`. The guess has the weight `smoothing`."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Classes(Target):
    """Judged by balanced accuracy."""

    task = "classification"
    metric = ACCURACY

    @cached_property
    def seen(self) -> np.ndarray:
        return np.unique(self.codes[self.codes >= 0])

    @property
    def labels(self) -> np.ndarray:
        return self.codes

    def known(self, rows: np.ndarray) -> Self:
        return replace(self, codes=_hide_others(self.codes, rows, -1))

    def only(self, rows: np.ndarray) -> Self:
        return self.known(rows).take(np.arange(len(self.codes)))

    def take(self, rows: np.ndarray) -> Self:
        codes = np.where(self.codes[rows] < 0, -1, np.searchsorted(self.seen, self.codes[rows]))
        strata = None if self.strata is None else self.strata[rows]
        return replace(self, codes=codes, classes=tuple(self.classes[code] for code in self.seen), strata=strata)

    def encode(self, rows: np.ndarray) -> np.ndarray:
        return one_vs_rest(self.codes[rows], self.seen)

    def perfect_scores(self, rows: np.ndarray) -> np.ndarray:
        return 1.0 * (self.codes[rows, None] == np.arange(self.outputs))

    def weights(self, rows: np.ndarray) -> np.ndarray:
        """The classes count equally, and so they do within each stratum.

        A stratum counts by the harmonic mean of its classes' sizes, as in the Mantel-Haenszel test. One with a single
        odd item would otherwise add more noise than all the others.
        """
        if self.strata is None:
            return balancing_weights(self.codes[rows])
        stratum, sizes = self._cells(rows)
        classes = np.bincount(stratum, 1 / sizes)
        harmonic = classes / np.bincount(stratum, 1 / sizes**2)
        weights = np.where(classes > 1.5, harmonic, _NEXT_TO_NOTHING)[stratum] / sizes
        return weights / weights.sum()

    def errors(self, scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return self.weights(rows) * (1 - credit(self.narrowed(scores, rows, rows), self.codes[rows]))

    def guess_errors(self, rows: np.ndarray) -> np.ndarray:
        if self.strata is None:
            return self.weights(rows) * (1 - self.chance(rows))
        stratum, sizes = self._cells(rows)
        return self.weights(rows) * (1 - 1 / np.bincount(stratum, 1 / sizes)[stratum].round())

    def chance(self, rows: np.ndarray) -> float:
        if self.strata is None:
            return 1 / len(np.unique(self.codes[rows]))
        return 1 - float(self.guess_errors(rows).sum())

    def guess(self, average: Average = np.mean) -> np.ndarray:
        return np.zeros(self.outputs)

    def average(self, items: np.ndarray, weights: np.ndarray, smoothing: float = 0.0) -> np.ndarray:
        shares = weights / np.maximum(weights.sum(axis=1, keepdims=True) + smoothing, 1e-300)
        cells = np.maximum(self.codes[items], 0) + self.outputs * np.arange(len(items))[:, None]
        return np.bincount(cells.ravel(), shares.ravel(), len(items) * self.outputs).reshape(-1, self.outputs)

    def narrowed(self, scores: np.ndarray, rows: np.ndarray, among: np.ndarray) -> np.ndarray:
        """A class that a row's stratum lacks in `among` is no answer, since guessing knows that much."""
        if self.strata is None:
            return scores
        cells = self.strata[rows, None] * self.outputs + np.arange(self.outputs)
        is_present = np.isin(cells, self.strata[among] * self.outputs + self.codes[among])
        return np.where(is_present, scores, scores.min(axis=1, keepdims=True) - 1e-6)

    def _cells(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's stratum, and how many rows share both that and its class."""
        assert self.strata is not None
        stratum = np.unique(self.strata[rows], return_inverse=True)[1]
        cell, sizes = np.unique(stratum * self.outputs + self.codes[rows], return_inverse=True, return_counts=True)[1:]
        return stratum, sizes[cell]


@dataclass(frozen=True, eq=False, kw_only=True)
class Numbers(Target):
    """Judged by R². With strata, values and predictions are both taken less their stratum's mean.

    What is fitted is then that deviation plus the mean of all, so that a prediction keeps the target's scale.
    """

    task = "regression"
    metric = R2

    values: np.ndarray

    @classmethod
    def of_values(cls, values: np.ndarray) -> "Numbers":
        return cls(codes=ranges(values), values=values)

    @property
    def seen(self) -> np.ndarray:
        return np.zeros(1, dtype=int)

    @property
    def labels(self) -> np.ndarray:
        return self.values

    @property
    def extent(self) -> tuple[float, float]:
        """The least and the greatest prediction that the known values support."""
        return float(np.nanmin(self.values)), float(np.nanmax(self.values))

    def adjusted(self) -> Self:
        return replace(self, values=self._adjusted, strata=None)

    def known(self, rows: np.ndarray) -> Self:
        values = _hide_others(self.values, rows, np.nan)
        return replace(self, values=values, codes=ranges(values))  # the ranges must owe nothing to other rows either

    def only(self, rows: np.ndarray) -> Self:
        return replace(self, values=_hide_others(self.values, rows, np.nan), codes=_hide_others(self.codes, rows, -1))

    def take(self, rows: np.ndarray) -> Self:
        strata = None if self.strata is None else self.strata[rows]
        return replace(self, values=self.values[rows], codes=self.codes[rows], strata=strata)

    def encode(self, rows: np.ndarray) -> np.ndarray:
        return self._adjusted[rows, None]

    perfect_scores = encode

    def weights(self, rows: np.ndarray) -> np.ndarray:
        return np.full(len(rows), 1 / max(len(rows), 1))

    def errors(self, scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return self.residuals(scores[:, 0], rows) ** 2 / (np.sum(self.deviations(rows) ** 2) or 1.0)

    def guess_errors(self, rows: np.ndarray) -> np.ndarray:
        squares = self.deviations(rows) ** 2
        return squares / squares.sum() if squares.any() else self.weights(rows)

    def chance(self, rows: np.ndarray) -> float:
        return 0.0

    def guess(self, average: Average = np.mean) -> np.ndarray:
        known = self.values[self.codes >= 0]
        return np.array([(average if self.strata is None else np.mean)(known) if len(known) else 0.0])

    def average(self, items: np.ndarray, weights: np.ndarray, smoothing: float = 0.0) -> np.ndarray:
        guess = self.guess()
        pulls = (weights * np.nan_to_num(self._adjusted[items] - guess)).sum(axis=1, keepdims=True)
        return guess + pulls / np.maximum(weights.sum(axis=1, keepdims=True) + smoothing, 1e-300)

    def deviations(self, rows: np.ndarray) -> np.ndarray:
        """From the mean of `rows`, or of those in the same stratum."""
        return centred_within(self.values[rows], np.zeros(len(rows)) if self.strata is None else self.strata[rows])

    def residuals(self, predicted: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """True less predicted."""
        residuals = self.values[rows] - predicted
        return residuals if self.strata is None else centred_within(residuals, self.strata[rows])

    @cached_property
    def _adjusted(self) -> np.ndarray:
        if self.strata is None:
            return self.values
        rows, adjusted = np.flatnonzero(self.codes >= 0), self.values.copy()
        adjusted[rows] = self.deviations(rows) + self.guess()
        return adjusted


def balancing_weights(codes: np.ndarray) -> np.ndarray:
    """Weights that give each class an equal share of 1. True and False are two classes, even if one is absent."""
    sizes = np.bincount(codes)
    classes = 2 if codes.dtype == bool else np.count_nonzero(sizes)
    return 1 / (classes * sizes[codes.astype(np.intp)])


def credit(scores: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """1 for a row whose own class scores highest, and its share of 1 if that ties with others."""
    is_top = scores >= scores.max(axis=1, keepdims=True) - TIE
    return is_top[np.arange(len(codes)), codes] / np.count_nonzero(is_top, axis=1)


def centred_within(values: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Each row less the mean of the rows of its unit."""
    unit, sizes = np.unique(units, return_inverse=True, return_counts=True)[1:]
    sums = np.zeros((len(sizes), *values.shape[1:]))
    np.add.at(sums, unit, values)
    return values - (sums.T / sizes).T[unit]


def _hide_others(values: np.ndarray, rows: np.ndarray, unknown: float) -> np.ndarray:
    hidden = np.full_like(values, unknown)
    hidden[rows] = values[rows]
    return hidden
