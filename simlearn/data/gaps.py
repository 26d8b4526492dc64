"""What stands in for a gap or an infinity, and the whole way from a raw value to [-1, 1]."""

from dataclasses import dataclass

import numpy as np

from simlearn.data.scale import Scale
from simlearn.errors import InputError

GAPS = {
    "auto": "the reverse direction where it is known, otherwise far",
    "far": "as unlike as any pair",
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
        # Where every known pair is equally far, an unknown one must still be further.
        far = highest = highest if lowest < highest else highest + (abs(highest) or 1.0)
    else:
        # Scores that reach most of the way down to zero count from it; percentages from 80 to 100 do not.
        far = lowest = 0.0 if 0 < lowest <= highest / 2 or 0 < lowest == highest else lowest
    return Filling(float(np.median(known)) if rule == "typical" else far, lowest, highest)
