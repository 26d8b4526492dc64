"""What a column's name and values suggest about its role."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from simlearn.data.targets import MOST_CLASSES, SPLIT_WORDS
from simlearn.similarities.items import as_text, holds_vectors, is_numeric

# Most telling first: "y" is also a coordinate.
LABEL_NAMES = ("label", "labels", "class", "classes", "classlabel", "target", "category", "outcome", "diagnosis", "y")
_ID_NAME = re.compile(r"(?i:(^|[\W_])ids?$|^\W*(sample|row|item|feature)id$|^(uuid|guid|identifier)$)|[a-z]I[Dd]$")
_INDEX_NAME = re.compile(r"(?i)^(|unnamed: \d+|column 1|x|\.\.\.1|index|idx|row|rownames|__index_level_0__)$")
MISSING_MARKS = ("na", "n/a", "#n/a", "<na>", "n.a.", "nan", "null", "none", "?", "-", "--", ".")
_FEW_VALUES = 20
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
        *(name for name in names if is_named_id(name) or plain_name(name) in LABEL_NAMES),
    }
    return [name for name, dtype in frame.dtypes.items() if name in telling or dtype.kind not in "biuf"]


def plain_name(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def is_named_id(name: str) -> bool:
    return bool(_ID_NAME.search(name.strip()))


def is_named_index(name: str) -> bool:
    """Whether this is what pandas or R call the row numbers that they write unasked."""
    return bool(_INDEX_NAME.match(name.strip()))


def is_counter(ids: Sequence[str]) -> bool:
    """Whether the ids only count the rows: 0, 1, 2, ..., or 1, 2, 3, ..., or R's V1, V2, V3, ..."""
    start = {"0": ("", 0), "1": ("", 1), "V1": ("V", 1), "X1": ("X", 1)}.get(ids[0]) if len(ids) else None
    return start is not None and all(text == f"{start[0]}{number}" for number, text in enumerate(ids, start[1]))


def as_texts(column: pd.Series) -> pd.Series:
    """The column as text, with None for an empty cell."""
    codes, values = pd.factorize(column)
    texts = np.array([as_text(value).strip() or None for value in values] + [None], dtype=object)
    return pd.Series(texts[codes], dtype=object, name=column.name)


def parse_numbers(column: pd.Series) -> pd.Series:
    """The column as floats, with NaN for what is not a number. A decimal comma counts as a point."""
    if is_numeric(column):
        return column.astype(float)
    codes, values = pd.factorize(column)
    texts = pd.Series([re.sub(r"^([-+]?\d+),(\d+)$", r"\1.\2", as_text(value)) for value in values], dtype=object)
    return pd.Series(np.append(pd.to_numeric(texts, errors="coerce").astype(float), np.nan)[codes], index=column.index)


def is_measurement(column: pd.Series) -> bool:
    """Whether the column holds numbers on a scale, rather than the codes of classes."""
    numbers = parse_numbers(column).dropna()
    distinct = numbers.nunique()
    if len(numbers) < 0.9 * column.count() or distinct <= _FEW_VALUES:
        return False
    return bool((numbers % 1 != 0).any() or distinct > min(len(numbers) / 2, MOST_CLASSES))


def is_class_like(column: pd.Series) -> bool:
    """Whether the column could be the label: a few values that repeat, and no fractions."""
    if holds_vectors(column) or column.dtype.kind in "mM":
        return False
    distinct, known = column.nunique(), column.count()
    if not 2 <= distinct <= min(MOST_CLASSES, max(known / 2, min(known - 1, 5))):
        return False
    return distinct == 2 or not (parse_numbers(pd.Series(column.dropna().unique())).dropna() % 1 != 0).any()


def is_split_like(column: pd.Series) -> bool:
    """Whether the column spells out a split, or is named as one and holds flags."""
    is_named = plain_name(str(column.name)) in ("split", "istest", "test", "holdout")
    if holds_vectors(column) or (is_numeric(column) and not is_named) or not 2 <= column.nunique() <= 4:
        return False
    words = {as_text(value).strip().lower() for value in column.dropna().unique()}
    return words <= SPLIT_WORDS and (is_named or bool(words & {"train", "training"}))
