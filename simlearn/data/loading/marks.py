"""What a cell means, whatever its column: the marks for a gap, and one word in several spellings."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from simlearn.data.loading.roles import as_texts, parse_numbers
from simlearn.data.reading import Reading, Topic, counted, found
from simlearn.errors import name_some
from simlearn.similarities.items import USUAL_MARKS, holds_vectors, is_numeric

# Shorter ones, such as the genotypes Aa and AA, often differ by case alone.
_SHORTEST_WORD, _MOST_WORDS = 3, 2_000
_CONTINENTS = ("AF", "AN", "AS", "EU", "OC", "SA")


def usual_marks(column: pd.Series) -> list[str]:
    """The values that are how programs write "missing". Among the continents' codes, NA is North America."""
    texts = as_texts(column.drop_duplicates()).dropna()
    marks = texts[texts.str.lower().isin(USUAL_MARKS)].tolist()
    are_codes = marks and len(texts) > len(marks) and texts[~texts.isin(marks)].isin(_CONTINENTS).mean() >= 0.5
    return [mark for mark in marks if not (are_codes and mark == "NA")]


def _is_marked(column: pd.Series, marks: Sequence[str]) -> np.ndarray:
    """The number -9 is also -9.0."""
    numbers = parse_numbers(pd.Series(marks, dtype=object))
    is_marked = np.isin(parse_numbers(column), numbers[~np.isnan(numbers)])
    return is_marked if is_numeric(column) else is_marked | as_texts(column).isin(marks).to_numpy()


def without_missing(labels: pd.Series, marks: Sequence[str]) -> tuple[pd.Series, Reading]:
    if not marks or not (is_missing := _is_marked(labels, marks)).any():
        return labels, Reading()
    why = f"Their label is {name_some(as_texts(labels)[is_missing].unique())}."
    return labels.mask(is_missing), found(Topic.UNLABELLED, counted(int(is_missing.sum()), "item"), why)


def without_marks(frame: pd.DataFrame, missing: Sequence[str], usual: bool = True) -> dict[str, pd.Series]:
    """The columns that hold any of `missing` or of the `usual` marks, with gaps in their place."""
    changed = {}
    for name, dtype in frame.dtypes.items():
        is_text = dtype.kind == "O" and not holds_vectors(frame[name])
        marks = [*missing, *(usual_marks(frame[name]) if usual and is_text else ())]
        if marks and (is_text or dtype.kind in "iuf") and (is_marked := _is_marked(frame[name], marks)).any():
            changed[name] = frame[name].mask(is_marked)
    return changed


def one_spelling(column: pd.Series) -> pd.Series:
    """Where one word is in lower case, in capitals or with a capital, the commonest spelling stands for all."""
    if (
        column.dtype not in ("str", object)
        or holds_vectors(column)
        or len(words := column.value_counts()) > _MOST_WORDS
    ):
        return column
    texts = pd.Series([word for word in words.index if isinstance(word, str)], dtype=object)
    changes: dict[str, str] = {}
    for folded, own in texts.groupby(texts.str.casefold()):
        is_plain = all(word in (word.lower(), word.upper(), word.capitalize(), word.title()) for word in own)
        if is_plain and (sum(map(str.isalpha, str(folded))) >= _SHORTEST_WORD or folded == "no"):
            changes |= dict.fromkeys(own.iloc[1:], own.iloc[0])
    return column.replace(changes) if changes else column
