"""What a column's name and values suggest about its role."""

import re

import numpy as np
import pandas as pd

from simlearn.data.item_info import MOST_CLASSES, SPLIT_WORDS
from simlearn.errors import InputError
from simlearn.io.names import LABEL_NAMES, SPLIT_NAMES, is_id_name, plain_name
from simlearn.similarities.items import as_text, holds_vectors, is_numeric, spread_sample

_NUMBER = re.compile(r"[-+]?([0-9]+[.,]?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_FEW_VALUES = 20
_SAMPLE = 20_000
# A menu of every pixel of an image helps nobody.
_WIDE = 100


def worth_asking(frame: pd.DataFrame) -> list[str]:
    """The columns worth asking about: in a wide table, those with text or a telling name, and those at either end."""
    names = list(frame.columns)
    if len(names) <= _WIDE:
        return names
    telling = {
        *names[:3],
        *names[-3:],
        *(name for name in names if is_id_name(name) or plain_name(name) in LABEL_NAMES),
    }
    return [name for name, dtype in frame.dtypes.items() if name in telling or dtype.kind not in "biuf"]


def as_texts(column: pd.Series) -> pd.Series:
    """The column as text, with None for an empty cell."""
    codes, values = _distinct(column)
    if values.dtype == "str":
        texts = values.str.strip().to_numpy(dtype=object)
    else:
        texts = np.array([as_text(value).strip() for value in values], dtype=object)
    texts = np.append(texts, "")
    texts[texts == ""] = None
    return pd.Series(texts[codes], dtype=object, name=column.name)


def parse_numbers(column: pd.Series) -> np.ndarray:
    """The column as floats, with NaN for what is not a number. A decimal comma counts as a point."""
    if is_numeric(column):
        return column.to_numpy(dtype=float, na_value=np.nan)
    codes, values = _distinct(column)
    texts = (as_text(value).strip() for value in values.tolist())
    numbers = [float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else np.nan for text in texts]
    return np.array([*numbers, np.nan])[codes]


def has_fractions(numbers: np.ndarray) -> bool:
    return bool((numbers > np.floor(numbers)).any())


def names_each_row(column: pd.Series) -> bool:
    if holds_vectors(column) or not column.is_unique or column.hasnans:
        return False
    return not is_numeric(column) or not has_fractions(parse_numbers(column))


def sample_of(column: pd.Series) -> pd.Series:
    """Enough cells to tell what sort of values a column holds."""
    return column if len(column) <= _SAMPLE else column.iloc[spread_sample(len(column), _SAMPLE)]


def is_measurement(column: pd.Series) -> bool:
    """Whether the column holds numbers on a scale, rather than the codes of classes."""
    sample = sample_of(column)
    numbers = parse_numbers(sample)
    numbers = numbers[~np.isnan(numbers)]
    values, counts = np.unique(numbers, return_counts=True)
    if len(values) <= _FEW_VALUES or len(numbers) < 0.9 * sample.count():
        return False
    # Class codes repeat, or at least run without many holes.
    is_scattered = (counts == 1).mean() > 0.2 and values[-1] - values[0] > 1.2 * len(values)
    return bool(has_fractions(values) or is_scattered or len(values) > min(len(numbers) / 2, MOST_CLASSES))


def is_class_like(column: pd.Series) -> bool:
    """Whether the column could be the label: a few values that repeat, and no fractions."""
    if holds_vectors(column) or column.dtype.kind in "mM":
        return False
    sample = sample_of(column)
    distinct, known = sample.nunique(), sample.count()
    if distinct < 2 and len(sample) < len(column):  # a rare class, or few labelled rows
        distinct, known = column.nunique(), column.count()
    if not 2 <= distinct <= min(MOST_CLASSES, max(known / 2, min(known - 1, 5))):
        return False
    return distinct == 2 or not (has_fractions(parse_numbers(sample)) or is_measurement(sample))


def is_split_like(column: pd.Series) -> bool:
    """Whether the column spells out a split, or is named as one and holds flags."""
    is_named = plain_name(str(column.name)) in SPLIT_NAMES
    if holds_vectors(column) or (is_numeric(column) and not is_named) or not 2 <= column.nunique() <= 4:
        return False
    words = {as_text(value).strip().lower() for value in column.dropna().unique()}
    return words <= SPLIT_WORDS and (is_named or bool(words & {"train", "training"}))


def _distinct(column: pd.Series) -> tuple[np.ndarray, pd.Index]:
    if holds_vectors(column):
        raise InputError(
            f"Column {column.name!r} holds lists, where one plain value per item is needed. Choose another."
        )
    return pd.factorize(column)
