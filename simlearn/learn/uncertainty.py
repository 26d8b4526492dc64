"""How sure a model may be of one item: the chances of its classes, or an interval for its number.

Both are fitted to held-out predictions, as smooth functions of what is known of each item, such as how far it lay from
the training items.
"""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from simlearn.errors import InputError

USUAL_COVERAGE = 0.9

_MOST_SEGMENTS, _ROWS_PER_SEGMENT, _ROWS_FOR_THE_TAILS = 4, 100, 400
# A prior on each step of a logarithm, with a standard deviation of a half. It keeps a few items from bending the fit.
_PENALTY = 2.0
# Errors often grow severalfold with the prediction, so the steps of that line are freer.
_PENALTY_OF_A_FREE_STEP = 0.5
_MOST_STEP = 4.0
_FOLDS = 5

Loss = Callable[[np.ndarray, np.ndarray], tuple[float, np.ndarray, np.ndarray]]
"""From each row's value of a curve, and further parameters, to the summed loss and its gradient in each."""


@dataclass(frozen=True, eq=False)
class Curve:
    """A sum of broken lines, one for each column. Past its outer knots a line is flat."""

    knots: tuple[np.ndarray, ...]
    values: tuple[np.ndarray, ...]

    def __call__(self, columns: np.ndarray) -> np.ndarray:
        lines = zip(columns.T, self.knots, self.values, strict=True)
        return sum((np.interp(*line) for line in lines), np.zeros(len(columns)))


def _fit_curve(columns: np.ndarray, rising_from: int, loss: Loss, further: int = 0) -> tuple[Curve, np.ndarray]:
    """The lines of the columns from `rising_from` on never fall. Also gives the `further` parameters of the loss."""
    from scipy.optimize import minimize

    shares = np.linspace(0, 1, 1 + int(np.clip(len(columns) // _ROWS_PER_SEGMENT, 1, _MOST_SEGMENTS)))
    if len(columns) >= _ROWS_FOR_THE_TAILS:  # a long tail needs a segment of its own
        shares = np.union1d(shares, [0.05, 0.95])
    knots = [np.unique(np.quantile(column, shares)) for column in columns.T]
    ramps = [
        np.clip((column[:, None] - own[:-1]) / np.diff(own), 0, 1) for column, own in zip(columns.T, knots, strict=True)
    ]
    means = [ramp.mean(axis=0) for ramp in ramps]
    design = np.column_stack([np.ones(len(columns)), *(ramp - mean for ramp, mean in zip(ramps, means, strict=True))])
    leasts = [0.0 if place >= rising_from else -_MOST_STEP for place, mean in enumerate(means) for _ in mean]
    leasts = [-_MOST_STEP, *leasts, *[-_MOST_STEP] * further]

    penalties = np.full(len(leasts), _PENALTY)
    penalties[1 : 1 + sum(map(len, means[:rising_from]))] = _PENALTY_OF_A_FREE_STEP

    def penalised(steps: np.ndarray) -> tuple[float, np.ndarray]:
        own, others = np.split(steps, [design.shape[1]])
        value, by_row, by_others = loss(design @ own, others)
        return value + penalties @ steps**2, np.append(by_row @ design, by_others) + 2 * penalties * steps

    steps = minimize(penalised, np.zeros(len(leasts)), jac=True, bounds=[(least, _MOST_STEP) for least in leasts]).x
    level, *by_column, others = np.split(steps, np.cumsum([1, *map(len, means)]))
    values = [
        np.append(0, own.cumsum()) - own @ mean + level / len(means) for own, mean in zip(by_column, means, strict=True)
    ]
    return Curve(tuple(knots), tuple(values)), others


@dataclass(frozen=True, eq=False)
class Confidence:
    """The chances of the classes are softmax(log `shares` + (logits + `offsets`) exp(-`doubt`)).

    So with more doubt they tend to the training items' own shares, which is guessing.
    """

    shares: np.ndarray
    offsets: np.ndarray
    doubt: Curve

    def __call__(self, logits: np.ndarray, remoteness: np.ndarray, trust: np.ndarray) -> np.ndarray:
        from scipy.special import softmax

        sharpness = trust * np.exp(-self.doubt(remoteness))
        return softmax(np.log(self.shares) + sharpness[:, None] * (logits + self.offsets), axis=1)

    @classmethod
    def fit(
        cls,
        logits: np.ndarray,
        truth: np.ndarray,
        weights: np.ndarray,
        remoteness: np.ndarray,
        shares: np.ndarray,
        aimed_at: np.ndarray,
    ) -> "Confidence":
        """`logits` were calibrated where the classes have the shares `aimed_at`. `truth` holds column positions.

        As in Platt's method the labels are smoothed by 1 / (n + 2), or error-free rows would ask for certainty.
        """
        from scipy.special import log_softmax

        smoothing, prior = 1 / (len(truth) + 2), np.log(shares)
        wanted = smoothing * shares + (1 - smoothing) * (truth[:, None] == np.arange(len(shares)))

        def loss(doubt: np.ndarray, tilt: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
            sharpness = np.exp(-doubt)[:, None]
            evidence = sharpness * (logits - np.log(aimed_at) + tilt * prior)
            logs = log_softmax(prior + evidence, axis=1)
            excess = weights[:, None] * (np.exp(logs) - wanted)
            by_tilt = (sharpness * excess).sum(axis=0) @ prior
            return -float(weights @ (wanted * logs).sum(axis=1)), -(excess * evidence).sum(axis=1), by_tilt

        doubt, tilt = _fit_curve(remoteness, 0, loss, further=1)
        return cls(shares, tilt * prior - np.log(aimed_at), doubt)


@dataclass(frozen=True, eq=False)
class Spread:
    """Predictions of a number are clipped to the training targets' `low` and `high`.

    The held-out `residuals` are sorted. Each was divided by exp(`size`) of its prediction and any further columns, as
    in normalised conformal prediction.
    """

    low: float
    high: float
    residuals: np.ndarray
    size: Curve | None = None

    @classmethod
    def fit(cls, low: float, high: float, residuals: np.ndarray, columns: np.ndarray) -> "Spread":
        """`columns` are the predictions, and then any measures of remoteness."""
        if len(residuals) < _FOLDS or not residuals.any():
            return cls(low, high, np.sort(residuals))
        sizes, folds = np.abs(residuals) / np.abs(residuals).mean(), np.arange(len(residuals)) % _FOLDS

        def size_among(is_kept: np.ndarray) -> Curve:
            def laplace(logs: np.ndarray, none: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
                scaled = sizes[is_kept] * np.exp(-logs)
                return float(np.sum(scaled + logs)), 1 - scaled, none

            return _fit_curve(columns[is_kept], 1, laplace)[0]

        # A curve that had seen a residual would make it look smaller than a new one.
        scaled = [residuals[folds == n] * np.exp(-size_among(folds != n)(columns[folds == n])) for n in range(_FOLDS)]
        return cls(low, high, np.sort(np.concatenate(scaled)), size_among(folds >= 0))

    def interval(self, columns: np.ndarray, coverage: Any, trust: np.ndarray | float = 1.0) -> np.ndarray:
        """Items x (lower, upper). Each end is a conformal quantile, so skewed errors give a lopsided interval.

        With too few residuals for `coverage` the ends are the extreme ones. Without any, and without `trust`, the
        interval spans the targets' range.
        """
        rank, whole = max(self._rank(coverage), 1), np.array([self.low, self.high])
        if not len(self.residuals):
            return np.tile(whole, (len(columns), 1))
        if self.size is None:
            return columns[:, :1] + self.residuals[[rank - 1, -rank]]
        ends = (
            columns[:, :1]
            + np.exp(self.size(columns[:, : len(self.size.knots)]))[:, None] * self.residuals[[rank - 1, -rank]]
        )
        widest = np.column_stack([np.minimum(ends[:, 0], self.low), np.maximum(ends[:, 1], self.high)])
        ends += (1 - np.reshape(trust, (-1, 1))) * (widest - ends)
        return np.maximum(ends, 0.0) if self.low >= 0 else ends  # a price or a count is never negative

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
