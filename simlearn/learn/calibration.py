"""What a model's scores on validation rows tell: how well it does, and how sure it may be of a new item."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from simlearn.data.target import Numbers, Target
from simlearn.learn.uncertainty import Spread


def class_scores(task_scores: np.ndarray) -> np.ndarray:
    """A column per class. Two classes have one task, whose positive side is the second."""
    return np.column_stack([-task_scores, task_scores]) if task_scores.shape[1] == 1 else task_scores


def probabilities(task_scores: np.ndarray, temperature: float) -> np.ndarray:
    """With one temperature for all classes, the likeliest is always the predicted one."""
    from scipy.special import softmax

    return softmax(class_scores(task_scores) / temperature, axis=1)


def fit_temperature(task_scores: np.ndarray, truth: np.ndarray, row_weights: np.ndarray) -> tuple[float, float]:
    """The temperature with the least log loss on held-out scores, and that loss. `truth` holds column positions.

    As in Platt's method the labels are smoothed by 1 / (n + 2), or error-free rows would ask for certainty.
    """
    from scipy.optimize import minimize_scalar

    scores = np.array(class_scores(task_scores).T, order="C")  # NumPy sums down long rows far faster than along short
    scores -= scores.max(axis=0)
    unit = float(-scores.mean()) or 1.0
    scores /= unit
    shares, smoothing = row_weights / row_weights.sum(), 1 / (len(truth) + 2)
    wanted = shares @ ((1 - smoothing) * scores[truth, np.arange(len(truth))] + smoothing * scores.mean(axis=0))

    def loss(log_sharpness: float) -> float:
        sharpness = np.exp(log_sharpness)
        return float(shares @ np.log(np.exp(sharpness * scores).sum(axis=0)) - sharpness * wanted)

    found = minimize_scalar(loss, bounds=(-7, 7), options={"xatol": 1e-2})
    return unit / float(np.exp(found.x)), float(found.fun)


@dataclass(frozen=True, eq=False)
class Validated(ABC):
    """A model's `scores` of some validation `rows`, a column per task. The rows' `weights` sum to 1."""

    as_good: ClassVar[float]
    """Up to this ratio to the least `loss`, another counts as equal."""
    past_peak: ClassVar[float]
    """At this ratio, a search over C ends."""

    target: Target
    scores: np.ndarray
    rows: np.ndarray
    weights: np.ndarray

    @staticmethod
    def of(target: Target, scores: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> "Validated":
        return (_ValidatedClasses if target.classes else _ValidatedNumbers)(target, scores, rows, weights)

    @property
    def unit(self) -> float:
        """The usual lead of a class's score over the mean class. A number keeps its own unit."""
        if not (self.target.classes and len(self.rows)):
            return 1.0
        return float(np.sqrt(self.weights @ class_scores(self.scores).var(axis=1))) or 1.0

    @property
    def error(self) -> float:
        return float(self.errors.sum())

    @property
    @abstractmethod
    def errors(self) -> np.ndarray:
        """Each row's part of the error by which models are chosen."""

    @property
    @abstractmethod
    def loss(self) -> float:
        """What the settings of one model are chosen by."""

    @property
    @abstractmethod
    def score(self) -> float:
        """The accuracy, or R²."""

    @property
    @abstractmethod
    def by_task(self) -> np.ndarray:
        """The same for each column."""

    @property
    @abstractmethod
    def calibration(self) -> dict[str, Any]:
        """The fields of a `Rule` that say how sure it is."""


class _ValidatedClasses(Validated):
    as_good, past_peak = 1.03, 1.03

    @cached_property
    def errors(self) -> np.ndarray:
        """The mean of the error rate and half the Brier score, which moves with it and has far less noise."""
        chances = probabilities(self.scores, self._fitted[0])
        chances[np.arange(len(chances)), self._truth] -= 1
        return self.weights * ((chances**2).sum(axis=1) / 2 + ~self._is_right) / 2

    @property
    def loss(self) -> float:
        """The log loss at the best temperature, which is steadier than accuracy."""
        return self._fitted[1]

    @property
    def score(self) -> float:
        return round(float(self.weights @ self._is_right), 12)

    @property
    def by_task(self) -> np.ndarray:
        return np.round(self.weights @ (self.target.encode(self.rows) * self.scores > 0), 12)

    @property
    def calibration(self) -> dict[str, Any]:
        return {"temperature": self._fitted[0]} if len(self.rows) else {}

    @cached_property
    def _truth(self) -> np.ndarray:
        return np.searchsorted(self.target.seen, self.target.codes[self.rows])

    @cached_property
    def _fitted(self) -> tuple[float, float]:
        return fit_temperature(self.scores, self._truth, self.weights)

    @property
    def _is_right(self) -> np.ndarray:
        return class_scores(self.scores).argmax(axis=1) == self._truth


class _ValidatedNumbers(Validated):
    # Once a trend is fitted, the loss may rise a little before a larger C fits the curves.
    as_good, past_peak = 1.005, 1.5
    target: Numbers

    @cached_property
    def errors(self) -> np.ndarray:
        return self.weights * (self._residuals / (np.nanstd(self.target.adjusted().labels) or 1.0)) ** 2

    @property
    def loss(self) -> float:
        return self.error

    @property
    def score(self) -> float:
        return 1 - self.error

    @property
    def by_task(self) -> np.ndarray:
        return np.array([self.score])

    @property
    def calibration(self) -> dict[str, Any]:
        residuals = self.target.values[self.rows] - self._predicted  # a new item's stratum is unknown
        return {"spread": Spread.fit(*self.target.extent, residuals, self._predicted[:, None])}

    @property
    def _residuals(self) -> np.ndarray:
        return self.target.residuals(self._predicted, self.rows)

    @property
    def _predicted(self) -> np.ndarray:
        return self.scores[:, 0].clip(*self.target.extent)
