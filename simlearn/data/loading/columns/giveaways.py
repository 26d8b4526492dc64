"""Finds columns that tell the label on their own, which a real feature rarely does."""

import numpy as np
import pandas as pd

from simlearn.data.loading.columns.clues import worth_asking
from simlearn.data.reading import Reading, noted
from simlearn.errors import name_some
from simlearn.similarities.items import holds_vectors, is_numeric, spread_sample

_SAMPLE = 2000
_FEWEST_ROWS = 12
_MOST_COLUMNS = 2000
# A column gives the label away if it leaves this share of the mistakes that knowing nothing makes.
_MISTAKES_LEFT = 0.03


def warn_of_leaks(features: pd.DataFrame, codes: np.ndarray) -> Reading:
    labelled = np.flatnonzero(codes >= 0)
    rows = labelled[spread_sample(len(labelled), _SAMPLE)]
    if len(rows) < _FEWEST_ROWS or features.shape[1] < 2:
        return Reading()
    # Files are often sorted by class, and ties must not inherit that order.
    rows = np.random.default_rng(0).permutation(rows)
    if features.shape[1] > _MOST_COLUMNS:
        features = features[worth_asking(features)]
    sample, codes = features.iloc[rows], codes[rows]
    names = [name for name, column in sample.items() if not holds_vectors(column) and _tells(column, codes)]
    if not names:
        return Reading()
    subject = f"Column {names[0]!r}" if len(names) == 1 else f"Each of the columns {name_some(names)}"
    return noted(f"{subject} gives the label away on its own. If it would not be known for a new item, ignore it.")


def _tells(column: pd.Series, codes: np.ndarray) -> bool:
    """Sort the rows by the column: if it tells the label, the label then changes hardly more often than it must."""
    values = column.to_numpy(dtype=float, na_value=np.nan) if is_numeric(column) else pd.factorize(column)[0]
    order = np.argsort(values, kind="stable")
    changes = np.diff(codes[order]) != 0
    shares = np.bincount(codes) / len(codes)
    steps = np.diff(np.nan_to_num(values[order], nan=np.finfo(float).max / 4, posinf=0, neginf=0))
    if np.count_nonzero(steps) < len(codes) / 4:
        changes, needed = changes[steps == 0], 0
    else:
        needed = int(np.count_nonzero(shares)) - 1
    by_chance = len(changes) * (1 - shares @ shares)
    return bool(by_chance >= needed + 4 and changes.sum() - needed <= _MISTAKES_LEFT * by_chance)
