"""What a set of margins y g(x) says: epsilon, the hinge loss, and the gamma worth reporting."""

import math

import numpy as np

from simlearn.data.target import TIE

_EPSILON_ALLOWANCE = 0.05


def epsilon(margins: np.ndarray, gamma: float) -> float:
    """The share of items that miss the margin."""
    return float(np.mean(margins < gamma))


def hinge(margins: np.ndarray, gamma: float) -> float:
    return float(np.mean(np.maximum(0.0, 1 - margins / gamma)))


def errors(margins: np.ndarray) -> np.ndarray:
    """1 for an item on the wrong side, 0 on the right side, and a half for a tie."""
    return np.where(np.abs(margins) <= TIE, 0.5, margins < 0)


def reported_gamma(margins: np.ndarray, fallback: float) -> float:
    """The largest gamma whose epsilon is within 0.05 of epsilon at 0, cut to the two digits that seeds agree on."""
    may_miss = np.count_nonzero(margins <= TIE) + int(_EPSILON_ALLOWANCE * len(margins))
    gamma = float(np.partition(margins, may_miss)[may_miss]) if may_miss < len(margins) else fallback
    digits = 1 - math.floor(math.log10(gamma))
    return round(math.floor(gamma * 10**digits) / 10**digits, digits)
