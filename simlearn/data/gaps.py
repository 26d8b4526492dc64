"""What stands in for a gap or an infinity, and the whole way from a raw value to [-1, 1]."""

from dataclasses import dataclass

import numpy as np

from simlearn.data.scale import Scale
from simlearn.errors import InputError

GAPS = {
    "auto": "the reverse direction where it is known, otherwise far",
    "far": "less alike than the known pairs",
    "reverse": "the same pair in the other direction; far where that is a gap too",
    "typical": "the median of the known values",
}


@dataclass(frozen=True)
class Filling:
    """The raw values that replace NaN, -inf and +inf."""

    gap: float
    lowest: float
    highest: float

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """Fill in place."""
        if np.isfinite(values).all():
            return values
        return np.nan_to_num(values, copy=False, nan=self.gap, neginf=self.lowest, posinf=self.highest)


@dataclass(frozen=True)
class UnitMap:
    """Raw values -> [-1, 1], as a dataset does it. It holds a few numbers, and none of the data."""

    filling: Filling
    scale: Scale

    def __call__(self, values: np.ndarray) -> np.ndarray:
        values = np.asarray(values, dtype=np.float64)
        return self.scale(values if np.isfinite(values).all() else self.filling(values.copy()))


def check_gap_rule(rule: str) -> None:
    if not isinstance(rule, str) or rule not in GAPS:
        raise InputError(f"Unknown rule for gaps {rule!r}. Choose one of: {', '.join(GAPS)}.")


def fit_filling(values: np.ndarray, kind: str, rule: str) -> Filling:
    """Choose the stand-ins from off-diagonal `values`, which may have gaps themselves."""
    known = values[np.isfinite(values)]
    if not known.size:
        return Filling(0.0, 0.0, 0.0)
    lowest, highest = float(known.min()), float(known.max())
    if kind == "distance":
        far = highest = _just_past(known)
    else:
        far = lowest = _least_similar(known)
    return Filling(float(np.median(known)) if rule == "typical" else far, lowest, highest)


def _least_similar(known: np.ndarray) -> float:
    lowest, highest = known.min(), known.max()
    # Scores that reach most of the way down to zero count from it; percentages from 80 to 100 do not.
    if 0 <= lowest <= highest / 2 or 0 < lowest == highest:
        return 0.0
    floor = 0.0 if lowest >= 0 else -1.0 if lowest >= -1 and highest <= 1 else -np.inf
    return max(-_just_past(-known), floor)


def _just_past(values: np.ndarray) -> float:
    """Beyond the greatest value that is no outlier: a tool that reports only close pairs leaves out further ones."""
    low, high = np.quantile(values, [0.01, 0.99], method="lower")
    span = high - low or abs(high) or 1.0
    return float(min(values.max(), high + 3 * span) + span / 4)
