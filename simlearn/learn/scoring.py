"""All that a probe needs to know of the target: how to predict it, and what an answer is worth. Classes, or a number.

`rows` are always positions in the arrays that a `Classes` or `Numbers` holds.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.data.neighbours import Nearest
from simlearn.evaluate.intervals import balancing_weights
from simlearn.learn.vote import vote, vote_weights
from simlearn.theory.least_squares import WIDE_PENALTIES, RowMap, class_scores_path, ridge_path
from simlearn.theory.margins import credit

Voting = Callable[[Nearest, float], np.ndarray]
"""From some items' neighbours and a power to their scores."""
Path = Iterator[tuple[np.ndarray, Callable[[np.ndarray, np.ndarray], np.ndarray]]]
"""For each penalty, the training rows' left-out scores, and the map from new rows' features and places to scores."""

_NEXT_TO_NOTHING = 1e-9


@dataclass(frozen=True, eq=False)
class Classes:
    """Scores have a column per class, and are judged by balanced accuracy."""

    codes: np.ndarray
    count: int
    strata: np.ndarray | None = None

    def weights(self, rows: np.ndarray) -> np.ndarray:
        """They sum to 1. The classes count equally, and so they do within each stratum.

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

    def guesses(self, rows: np.ndarray) -> np.ndarray:
        """What each row earns on average from one who knows only its stratum."""
        if self.strata is None:
            return np.full(len(rows), 1 / self.count)
        stratum, sizes = self._cells(rows)
        return 1 / np.bincount(stratum, 1 / sizes)[stratum].round()

    def chance(self, rows: np.ndarray) -> float:
        return 1 / self.count if self.strata is None else float(self.weights(rows) @ self.guesses(rows))

    def chance_shares(self, rows: np.ndarray) -> np.ndarray:
        return self.weights(rows) * self.guesses(rows)

    def narrowed(self, scores: np.ndarray, rows: np.ndarray, among: np.ndarray) -> np.ndarray:
        """A class that a row's stratum lacks in `among` is no answer, since `chance` knows that much."""
        if self.strata is None:
            return scores
        cells = self.strata[rows, None] * self.count + np.arange(self.count)
        is_present = np.isin(cells, self.strata[among] * self.count + self.codes[among])
        return np.where(is_present, scores, scores.min(axis=1, keepdims=True) - 1e-6)

    def shares(self, scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Each row's part of the balanced accuracy."""
        return self.weights(rows) * credit(self.narrowed(scores, rows, rows), self.codes[rows])

    def voting(self, voters: np.ndarray) -> Voting:
        weights = np.zeros(len(self.codes))
        weights[voters] = self.weights(voters)
        return lambda near, power: vote(near, self.codes, np.ones(self.count), power, weights)

    def ridge(self, features: np.ndarray, rows: np.ndarray, blocks: np.ndarray | None) -> Path:
        for left_out, predict in class_scores_path(features, self.codes[rows], self.count, blocks, self.weights(rows)):

            def score(new: np.ndarray, asked: np.ndarray, predict: RowMap = predict) -> np.ndarray:
                return predict(new)

            yield left_out, score

    def _cells(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's stratum, and how many rows share both that and its class."""
        assert self.strata is not None
        stratum = np.unique(self.strata[rows], return_inverse=True)[1]
        cell, sizes = np.unique(stratum * self.count + self.codes[rows], return_inverse=True, return_counts=True)[1:]
        return stratum, sizes[cell]


@dataclass(frozen=True, eq=False)
class Numbers:
    """Scores are one column of predictions, and are judged by R². With strata, both are less the stratum's mean."""

    values: np.ndarray
    strata: np.ndarray | None = None

    def chance(self, rows: np.ndarray) -> float:
        return 0.0

    def chance_shares(self, rows: np.ndarray) -> np.ndarray:
        return np.zeros(len(rows))

    def deviations(self, rows: np.ndarray) -> np.ndarray:
        return self._centred(self.values[rows], rows)

    def residuals(self, scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
        if self.strata is None:
            return self.values[rows] - scores[:, 0]
        return self._centred(self.values[rows] - scores[:, 0], rows)

    def shares(self, scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Each row's part of R²."""
        squares = self.deviations(rows) ** 2
        return (squares - self.residuals(scores, rows) ** 2) / (squares.sum() or 1.0)

    def voting(self, voters: np.ndarray) -> Voting:
        """A weighted mean. Without a link, it is the mean of all."""
        aims = np.zeros(len(self.values))
        aims[voters] = self._aims(voters)
        mean = aims[voters].mean() if len(voters) else 0.0

        def average(near: Nearest, power: float) -> np.ndarray:
            weights = vote_weights(near, power)
            totals = np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
            return mean + (weights * (aims[near.positions] - mean)).sum(axis=1, keepdims=True) / totals

        return average

    def ridge(self, features: np.ndarray, rows: np.ndarray, blocks: np.ndarray | None) -> Path:
        """Predictions stay within the range of the training targets."""
        aims, within = self._aims(rows), features if self.strata is None else self._centred(features, rows)
        low, high, weights = aims.min(), aims.max(), np.full(len(rows), 1 / len(rows))
        strata = None if self.strata is None else self.strata[rows]
        for left_out, predict in ridge_path(within, aims[:, None], weights, blocks, WIDE_PENALTIES, strata):

            def score(new: np.ndarray, asked: np.ndarray, predict: RowMap = predict) -> np.ndarray:
                found = predict(new)[:, 0]
                if self.strata is not None:
                    seen = pd.Series(predict(features)[:, 0]).groupby(self.strata[rows]).mean()
                    offsets = seen.reindex(self.strata[asked]).to_numpy()
                    found = np.where(np.isnan(offsets), self._centred(found, asked), found - offsets)
                return found.clip(low, high)[:, None]

            yield left_out.clip(low, high), score

    def _aims(self, rows: np.ndarray) -> np.ndarray:
        return self.values[rows] if self.strata is None else self.deviations(rows)

    def _centred(self, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return centred_within(values, np.zeros(len(rows), dtype=int) if self.strata is None else self.strata[rows])


def centred_within(values: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Each row less the mean of the rows of its unit."""
    unit, sizes = np.unique(units, return_inverse=True, return_counts=True)[1:]
    sums = np.zeros((len(sizes), *values.shape[1:]))
    np.add.at(sums, unit, values)
    return values - (sums.T / sizes).T[unit]


def scoring_of(data: Dataset) -> Classes | Numbers:
    if data.values is not None:
        return Numbers(data.values, data.strata)
    return Classes(data.codes, len(data.classes), data.strata)
