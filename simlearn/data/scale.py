"""From a raw similarity or distance to [-1, 1]: gaps are filled, then a label-free map gives gamma its unit."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from simlearn.data.reading import Choice, Reading, Topic, found, offered
from simlearn.data.sources.base import MOST_LINKED
from simlearn.errors import InputError

SCALES = {
    "auto": "leave a similarity within [-1, 1] alone; otherwise linear, or soft if some values lie far out",
    "linear": "stretch the whole range evenly",
    "soft": "stretch the bulk of the values and squeeze the far ones, keeping their order",
}

# A value this many times further from the centre than three quarters of the values would flatten a linear map.
_FAR_OUT = 8.0
# A similarity with this share of exact zeros uses zero for "no link", so zero must stay where it is.
_SPARSE_SHARE = 0.05
# Rounding can carry a cosine just past 1.
_ROUNDING = 1e-6
# Left as they are, smaller values would be lost in rounding.
_TINY = 1e-3

GAPS = {
    "auto": "the reverse direction where it is known, otherwise far",
    "far": "less alike than the known pairs",
    "reverse": "the same pair in the other direction; far where that is a gap too",
    "typical": "the median of the known values",
}


@dataclass(frozen=True)
class Scale:
    """K = u clipped to [-1, 1], or u / sqrt(1 + u^2) if soft, for u = (value - centre) / unit.

    The unit is negative for a distance, so that near is similar.
    """

    shape: Literal["unchanged", "linear", "soft"] = "unchanged"
    centre: float = 0.0
    unit: float = 1.0
    reason: str = "The similarity already lies in [-1, 1]."

    def __call__(self, values: np.ndarray, *, overwrite: bool = False) -> np.ndarray:
        """With `overwrite`, a float64 array is mapped in place."""
        u = np.array(values, dtype=np.float64, copy=None if overwrite else True)
        if self.shape != "unchanged":
            u -= self.centre
            u /= self.unit
        if self.shape == "soft":
            np.clip(u, -1e150, 1e150, out=u)
            u /= np.sqrt(1.0 + u * u)
        return np.clip(u, -1.0, 1.0, out=u)

    @property
    def formula(self) -> str:
        if self.shape == "unchanged":
            return "K = value"
        if self.unit < 0:
            shifted = f"({self.centre:.6g} - distance)"
        else:
            shifted = f"(value - {self.centre:.6g})" if self.centre else "value"
        u = f"{shifted} / {abs(self.unit):.4g}"
        return f"K = {u}" if self.shape == "linear" else f"K = u / sqrt(1 + u²), with u = {u}"


def fit_scale(values: np.ndarray, kind: str, choice: str = "auto") -> Scale:
    """Choose the map from off-diagonal `values` (all of them, or a sample), without labels."""
    if choice not in SCALES:
        raise InputError(f"Unknown scale {choice!r}. Choose one of: {', '.join(SCALES)}.")
    values = values[np.isfinite(values)].astype(np.float64, copy=False) if values.size else values
    low, high = (float(values.min()), float(values.max())) if values.size else (0.0, 0.0)
    is_distance, size = kind == "distance", max(-low, high)
    if choice == "auto" and not is_distance and (_TINY <= size <= 1 + _ROUNDING or size == 0):
        return Scale()

    keeps_zero = not is_distance and (low < 0 or high == 0 or size < _TINY or np.mean(values == 0) >= _SPARSE_SHARE)
    middle = 0.0 if keeps_zero or not values.size else float(np.median(values))
    offsets = np.abs(values - middle)
    # The value of an unlinked pair says nothing of how large the links are, wherever a shift has put it.
    is_unlinked = (values == low) & (np.count_nonzero(values == low) > (1 - MOST_LINKED) * values.size)
    bulk = _bulk(offsets[~is_unlinked], fallback=abs(middle) or 1.0)
    direction = -1.0 if is_distance else 1.0
    why = "Small distances become high similarities" if is_distance else "The similarity is rescaled"
    why += ", keeping its zero" if keeps_zero else ""

    if choice == "soft" or (choice == "auto" and offsets.max(initial=0.0) > _FAR_OUT * bulk):
        return Scale("soft", middle, direction * 2 * bulk, f"{why}; far values are squeezed, so they flatten nothing.")
    centre = 0.0 if keeps_zero else (low + high) / 2
    reach = max(high - centre, centre - low) or 1.0
    why += f"; its range, {low:.4g} to {high:.4g}, is stretched evenly."
    return Scale("linear", centre, direction * reach, why)


def _bulk(offsets: np.ndarray, fallback: float) -> float:
    """How far from the centre three quarters of the values lie, not counting those right on it."""
    moved = offsets[offsets > 0]
    return float(np.quantile(moved, 0.75, method="lower")) if moved.size else fallback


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


def describe_scale(scale: Scale, choice: str) -> Reading:
    meanings = "; ".join(f"{name}: {meaning}" for name, meaning in SCALES.items())
    return found(Topic.SCALE, scale.formula, scale.reason) + offered(
        Choice("scale", "Rescaling", f"How values are brought into [-1, 1]. {meanings}.", choice, tuple(SCALES))
    )
