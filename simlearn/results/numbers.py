"""A target's values as text, with the digits that tell them apart and no exponent."""

import math
from typing import Any

import numpy as np

_MOST_DECIMALS = 12


def decimals(size: float) -> int:
    """Those that give `size` three significant digits."""
    return min(max(2 - math.floor(math.log10(size)), 0), _MOST_DECIMALS) if 0 < size < math.inf else 0


def decimals_for(*columns: Any) -> int:
    """For values that are shown together. Their spread decides, so 15,003.2 and 15,003.6 stay apart."""
    values = np.concatenate([np.ravel(np.asarray(column, dtype=float)) for column in columns])
    if not len(values := values[np.isfinite(values)]):
        return 0
    low, high = np.quantile(values, [0.25, 0.75])
    return decimals(float(high - low or np.ptp(values) or abs(values[0])))


def number_text(value: float, places: int | None = None) -> str:
    """By default, with at least three significant digits.

    >>> number_text(610_812.3), number_text(0.012345), number_text(15_003.21, 1)
    ('610,812', '0.0123', '15,003.2')
    """
    return f"{value:,.{decimals(abs(value)) if places is None else places}f}"
