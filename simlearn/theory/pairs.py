"""Kar and Jain's goodness, G_f(x) = E[w(x', x'') f(K(x, x') - K(x, x''))], x' of x's class and x'' of the other."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from simlearn.registry import Registry
from simlearn.solvers.box import SmoothLoss, minimise_in_box
from simlearn.theory import margins

_HINGE_CORNER = 0.05


def mean_difference(positive: np.ndarray, negative: np.ndarray) -> np.ndarray:
    """Per row, the mean of a - b over every a in `positive` and b in `negative`."""
    return positive.mean(axis=1) - negative.mean(axis=1)


def mean_ramp(positive: np.ndarray, negative: np.ndarray, slope: float) -> np.ndarray:
    """Per row, the mean of clip(slope (a - b), -1, 1) over every pair, in O(n log n). An infinite slope is the sign."""
    means = np.empty(len(positive))
    for row, (a, b) in enumerate(zip(np.sort(positive), np.sort(negative), strict=True)):
        # b[:start] saturate at +1, b[stop:] at -1, and those between lie on the slope.
        start, stop = b.searchsorted(a - 1 / slope, "left"), b.searchsorted(a + 1 / slope, "right")
        total = float(np.sum(start - (len(b) - stop)))
        if np.isfinite(slope):
            prefix = np.append(0.0, b.cumsum())
            total += slope * np.sum(a * (stop - start) - (prefix[stop] - prefix[start]))
        means[row] = total / (len(a) * len(b))
    return means


@dataclass(frozen=True)
class Loss:
    """A loss of G_f / gamma, and the smooth convex stand-in under which weights are fitted."""

    name: str
    description: str
    mean: Callable[[np.ndarray, float], float]
    smooth: SmoothLoss


def _rounded_hinge(reached: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The hinge with its corner rounded: never above it, and never more than half the corner's width below."""
    pull = np.clip((1 - reached) / _HINGE_CORNER, 0.0, 1.0)
    return pull * (1 - reached - pull * _HINGE_CORNER / 2), -pull


def _logistic(reached: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    losses = np.logaddexp(0.0, -reached)
    return losses / np.log(2), np.expm1(-losses) / np.log(2)


def _quadratic(reached: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return (1 - reached) ** 2, 2 * (reached - 1)


def _mean_of(loss: SmoothLoss) -> Callable[[np.ndarray, float], float]:
    return lambda values, gamma: float(loss(values / gamma)[0].mean())


LOSSES = Registry(
    "loss",
    Loss("hinge", "how far items fall short of gamma: max(0, 1 - G / gamma)", margins.hinge, _rounded_hinge),
    Loss(
        "zero-one", "the share of items below gamma; weights are fitted by the hinge", margins.epsilon, _rounded_hinge
    ),
    Loss("logistic", "log2(1 + exp(-G / gamma))", _mean_of(_logistic), _logistic),
    Loss("quadratic", "(1 - G / gamma)^2", _mean_of(_quadratic), _quadratic),
)


def fit_pair_weights(
    features: np.ndarray, signs: np.ndarray, row_weights: np.ndarray, gamma: float, loss: Loss
) -> np.ndarray:
    """Weights in [-1, 1] for which y mean_p(w_p f_p(x)) has the least loss. For [-B, B], read gamma as gamma / B.

    `features` holds f(K(x, positive) - K(x, negative)), a column per pair. There is one weight per pair: with one for
    each order, the scored row's own label would choose between them.
    """
    return minimise_in_box(features * (signs / (gamma * features.shape[1]))[:, None], row_weights, loss.smooth)
