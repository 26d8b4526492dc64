"""What a model's scores on validation rows tell: how well it does, and how sure it may be of a new item."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from simlearn.data.target import Numbers, Target
from simlearn.errors import InputError

USUAL_COVERAGE = 0.9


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
class Spread:
    """Predictions of a number are clipped to the training targets' `low` and `high`. `residuals` are sorted."""

    low: float
    high: float
    residuals: np.ndarray

    def interval(self, predictions: np.ndarray, coverage: Any) -> np.ndarray:
        """Items x (lower, upper). Each end is a conformal quantile, so skewed errors give a lopsided interval.

        With too few residuals for `coverage` the ends are the extreme ones, and without any, the targets' range.
        """
        rank = max(self._rank(coverage), 1)
        if not len(self.residuals):
            return np.tile([self.low, self.high], (len(predictions), 1))
        return predictions[:, None] + self.residuals[[rank - 1, -rank]]

    def notes(self, coverage: Any) -> tuple[str, ...]:
        if self._rank(coverage) >= 1:
            return ()
        needed = int(np.ceil(2 / (1 - coverage) - 1 - 1e-9))
        return (
            f"A {100 * coverage:g}% interval takes {needed:,} held-out items, but there were {len(self.residuals):,}. "
            "It is probably too narrow.",
        )

    def _rank(self, coverage: Any) -> int:
        if isinstance(coverage, bool) or not isinstance(coverage, Real) or not 0 < float(coverage) < 1:
            raise InputError(f"coverage must lie between 0 and 1, such as 0.9, but it is {coverage!r}.")
        return int((len(self.residuals) + 1) * (1 - float(coverage)) / 2 + 1e-9)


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
        return self.weights * (self._residuals / (np.nanstd(self.target.values) or 1.0)) ** 2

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
        return {"spread": Spread(*self.target.extent, np.sort(self._residuals))}

    @property
    def _residuals(self) -> np.ndarray:
        return self.target.residuals(self.scores[:, 0].clip(*self.target.extent), self.rows)
