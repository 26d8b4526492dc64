"""Which columns of a table name the items, which describe them, and which are set aside."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from simlearn.data.loading.marks import one_spelling, without_marks
from simlearn.data.loading.options import Options
from simlearn.data.loading.roles import (
    as_texts,
    has_fractions,
    is_split_like,
    names_each_row,
    parse_numbers,
    sample_of,
    worth_asking,
)
from simlearn.data.reading import Choice, Reading, Topic, counted, found, noted, offered
from simlearn.data.separation import NONE
from simlearn.errors import ChoiceNeeded, InputError, name_some
from simlearn.io.cells.parsing import MISSING_MARKS
from simlearn.io.contents import Table
from simlearn.io.names import CONTENT_NAMES, are_positions, is_id_name, is_index_name, names_rows
from simlearn.similarities import SIMILARITIES
from simlearn.similarities.catalog import takes_strings
from simlearn.similarities.items import ItemType, holds_smiles, holds_vectors, is_numeric
from simlearn.similarities.rows import NEW_ALLELE

_FEW_VALUES = 10
# Longer strings than this are content, not names.
_LONG_TEXT = 30
_COLUMNS_BESIDE_CONTENT = 3
_COLUMNS_WITH_A_MARK = 3
_FEWEST_BITS = 16
_LONG_NUMBER = 100_000
_PYTHON_OBJECT = re.compile(r"<[\w.]+ object at 0x\w+>")
_MARKED_NUMBER = re.compile(
    r"[(<>≤≥]? ?[-+−－]?[$€£¥]? ?[-−]?\d+([,，' ]\d{3})*([.,．]\d+([a-zµ°]{1,3})?)?( ?[$€£%]| [A-Za-zµ°/]{1,5})?[-−)]?"
)
_SURELY_A_NUMBER = re.compile(r"^\(|[-−]$|[０-９]")


@dataclass(frozen=True, eq=False)
class Features:
    frame: pd.DataFrame
    other_types: list[ItemType]
    """What the items would be under a similarity that takes the columns which were passed over."""
    reading: Reading


def id_candidates(table: Table, taken: Collection[str], *, has_labels: bool) -> list[str]:
    """The columns that could name the items, the likeliest first. Unless `has_labels`, one column is the label."""
    frame = table.frame
    names = [name for name in worth_asking(frame) if name not in taken]
    fitting = [
        name
        for name in names
        if name == table.id_column
        or (_id_reason(frame[name], is_first=name == frame.columns[0]) and names_each_row(frame[name]))
    ]
    # Where a column of strings is all that describes the items, it is their content.
    others = [name for name in frame.columns if name not in fitting and name not in taken]
    content = [name for name in fitting if _is_content(frame[name])]
    if len(others) <= (not has_labels) and not content:
        content = sorted(
            (name for name in fitting if not is_id_name(name)), key=lambda name: _mean_length(frame[name])
        )[-1:]
    fitting = [name for name in fitting if name not in content or name == table.id_column]
    return sorted(fitting, key=lambda name: (_counts_rows(frame[name]), name != table.id_column, not is_id_name(name)))


def choose_features(
    table: Table, taken: Collection[str], ignore: list[str], options: Options, leaking: Collection[str]
) -> Features:
    """The columns to compare: all that have no other role, but for those that would mislead."""
    frame, similarity = table.frame, options.similarity
    names = [name for name in frame.columns if name not in taken]
    named = [name for name in names if options.is_all_categorical or options.is_categorical(name)]
    table = replace(table, frame=(frame := _as_meant(table, names, named, options)))
    aside = dict.fromkeys((name for name in names if name in ignore), "you chose to ignore it")
    aside |= {name: "it is empty" for name in frame.columns[frame.isna().all()] if name not in taken}
    aside |= {name: why for name, why in table.set_aside.items() if name in names}
    free_text = []
    for name in (name for name in worth_asking(frame) if name not in taken and name not in aside):
        column = frame[name]
        if name == table.label_column:
            aside[name] = "this form of file keeps a label there"
        elif name == table.id_column or is_id_name(name):
            aside[name] = "it is named as ids are"
        elif name in named:
            continue
        elif is_split_like(column):
            aside[name] = "it marks a train/test split"
        elif _is_text(column) and _PYTHON_OBJECT.fullmatch(str(column.iloc[0])):
            aside[name] = "it holds the addresses of Python objects, not their values"
        elif _is_text(column):
            _refuse_stray_text(table, name)
            free_text += [name] if holds_smiles(frame[name]) or _is_mostly_distinct(column) else []
        elif reason := _id_reason(column, is_first=name == frame.columns[0]):
            aside[name] = reason

    rest = [name for name in names if name not in aside and name not in free_text]
    sole = _sole_column(frame, rest, free_text, similarity)
    aside |= {name: "nearly every row has its own value, as with ids" for name in free_text if name != sole}
    aside |= {name: f"the items are the contents of {sole!r}" for name in rest if sole not in (None, name)}
    used = [name for name in names if name not in aside]
    if not used:
        why = "; ".join(f"{name!r} was set aside, as {reason}" for name, reason in aside.items())
        raise InputError(f"No column is left to compare the items by{': ' if why else ''}{why}. Add some features.")
    features = frame[used] if len(used) < frame.shape[1] else frame
    if sole is None:
        words = [name for name, dtype in features.dtypes.items() if dtype == "str"]
        features = features.assign(**{name: one_spelling(features[name]) for name in words}) if words else features
    if len(used) == 1 and sole is None and _is_text(features.iloc[:, 0]):
        features = features.astype("category")
    reading = _describe(features, dict.fromkeys(leaking, "it would give the label away") | aside)
    if sole in free_text and len(rest) > _COLUMNS_BESIDE_CONTENT and not _is_content(frame[sole]):
        reading += noted(
            f"The items are compared by column {sole!r} alone, which may hold names; {len(rest):,} others are set "
            "aside. If names hint at the class, the scores are too optimistic. A similarity for strings needs each "
            "item in one cell."
        )
    open_to_ignore = {*ignore, *rest, sole}
    if len(choices := tuple(name for name in names if name in open_to_ignore)) > 1:
        hint = "Columns to leave out of the comparison."
        reading += offered(Choice("ignore", "Ignore columns", hint, ignore, choices, "several"))
    others: list[ItemType] = ["smiles" if holds_smiles(frame[name]) else "strings" for name in free_text]
    return Features(features, [*others, "mixed"] if rest and sole in free_text else others, reading)


def _as_meant(table: Table, names: list[str], categorical: list[str], options: Options) -> pd.DataFrame:
    """With gaps for the marks that mean missing, and with names that look like numbers as categories."""
    frame = table.frame
    # A sequence or a sentence may be any text at all.
    plain = [name for name, dtype in frame.dtypes[names].items() if dtype.kind != "O" or not _is_content(frame[name])]
    changed = without_marks(frame[plain], options.schema.missing, usual=not takes_strings(options.similarity))
    if options.similarity == "hamming" and options.missing is None and not options.schema.categorical:
        _ask_about_codes(pd.DataFrame({name: changed.get(name, frame[name]) for name in plain}))
    for name in categorical:
        codes = as_texts(changed.get(name, frame[name])).str.replace(NEW_ALLELE, "", regex=True)
        changed[name] = codes.astype("category").set_axis(frame.index)
    return pd.DataFrame(dict(frame.items()) | changed) if changed else frame


def _ask_about_codes(frame: pd.DataFrame) -> None:
    """A word among the numbers of several columns, such as LNF among alleles, would count as a shared value."""
    columns: Counter[str] = Counter()
    for name in frame.columns[[dtype == "str" for dtype in frame.dtypes]]:
        codes = frame[name].dropna().str.replace(NEW_ALLELE, "", regex=True)
        if (is_word := np.isnan(parse_numbers(codes))).sum() < len(codes) / 2:
            columns.update(set(codes[is_word]))
    if max(columns.values(), default=0) >= _COLUMNS_WITH_A_MARK:
        words = [word for word, _ in columns.most_common()]
        raise ChoiceNeeded(
            f"Among the numbers stand {name_some(words, _FEW_VALUES)}. Set missing to those that mean a gap, or to "
            f"{NONE!r} if all are values.",
            "missing",
            [*words, NONE],
        )


def _sole_column(frame: pd.DataFrame, rest: list[str], free_text: list[str], similarity: object) -> str | None:
    """The one column that holds the items themselves, if there is one: strings, or a vector each."""
    wants_strings = takes_strings(similarity)
    texts = free_text or [name for name in rest if wants_strings and _is_text(frame[name])]
    longest = max(texts, key=lambda name: (holds_smiles(frame[name]), _mean_length(frame[name])), default=None)
    vectors = [name for name, dtype in frame.dtypes[rest].items() if dtype.kind == "O" and holds_vectors(frame[name])]
    if wants_strings or not rest:
        return longest
    if len(vectors) == 1:
        return vectors[0]
    if longest is None or not _is_content(frame[longest]):
        return None
    is_smiles = holds_smiles(frame[longest])
    # A few properties beside a molecule are no fingerprint, so the similarity must get the text, and refuse it.
    if similarity in SIMILARITIES and "numbers" not in SIMILARITIES[similarity].suits and is_smiles:
        return longest if len(rest) < _FEWEST_BITS else None
    # A database's export has many columns about each molecule, and a table of descriptors has little else but numbers.
    numbers = sum(is_numeric(frame[name]) for name in rest)
    is_about_it = is_smiles and (numbers < _FEWEST_BITS or numbers < 0.8 * len(rest))
    return longest if similarity == "auto" and (is_about_it or len(rest) <= _COLUMNS_BESIDE_CONTENT) else None


def _is_text(column: pd.Series) -> bool:
    return column.dtype.kind not in "biufmM" and not holds_vectors(column)


def _is_content(column: pd.Series) -> bool:
    """Whether the column holds prose or sequences. Paths and hashes are long too, but they are names."""
    if not _is_text(column) or is_id_name(str(column.name)):
        return False
    if str(column.name).lower() in CONTENT_NAMES or holds_smiles(column):
        return True
    texts = as_texts(column.dropna().iloc[:200]).dropna()
    return _mean_length(column) > _LONG_TEXT and sum(text.isalpha() or " " in text for text in texts) > len(texts) / 2


def _mean_length(column: pd.Series) -> float:
    if not _is_text(column):
        return 0.0
    return float(np.mean([len(text) for text in sample_of(column).tolist() if isinstance(text, str)] or 0))


def _is_mostly_distinct(column: pd.Series) -> bool:
    distinct, known = column.nunique(), column.count()
    if _is_content(column) and distinct > _FEW_VALUES:
        return distinct > known / 10
    return distinct == len(column) > 3 or distinct > max(_FEW_VALUES, known / 2)


def _counts_rows(column: pd.Series) -> bool:
    if not is_numeric(column):
        return are_positions(as_texts(column.iloc[:1000]).fillna("").tolist())
    values = column.to_numpy(dtype=float, na_value=np.nan)
    return values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _id_reason(column: pd.Series, *, is_first: bool) -> str | None:
    name = str(column.name)
    if is_id_name(name):
        return "it is named as ids are"
    if _is_text(column):
        sample = sample_of(column)
        has_stray_text = 0 < np.isnan(parse_numbers(sample)).mean() < 0.5 or _holds_marked_numbers(sample)
        return "it holds names" if _is_mostly_distinct(column) and not has_stray_text else None
    if not is_numeric(column):
        return None
    if _counts_rows(column) and ((is_first and is_index_name(name)) or len(column) > _FEW_VALUES):
        return "it counts the rows"
    if names_rows(name):
        return "it is named as ids are" if names_each_row(column) else None
    is_serial = is_first and name == "0" and len(column) > _FEW_VALUES and column.median() >= _LONG_NUMBER
    return "it holds long whole numbers that all differ" if is_serial and names_each_row(column) else None


def _holds_marked_numbers(column: pd.Series) -> bool:
    """Whether most values are numbers, some written as in accounts or reports: (6.2), 6.2-, $6.20, 6.2 kg."""
    values = pd.Series(column.dropna().unique()[:1000], dtype=object).map(str)
    values = values[~values.str.lower().isin(MISSING_MARKS)]
    numbers = parse_numbers(values)
    is_plain = ~np.isnan(numbers)
    marked = [text for text in values[~is_plain] if _MARKED_NUMBER.fullmatch(text)]
    if not marked or len(marked) + is_plain.sum() <= 0.8 * len(values):
        return False
    # A few steps, such as 10% and 20%, do as categories.
    return len(values) > _FEW_VALUES or any(map(_SURELY_A_NUMBER.search, marked)) or has_fractions(numbers)


def _refuse_stray_text(table: Table, name: str) -> None:
    """A number column with a slip in it must not pass for categories; "1, 2, 3, more" may."""
    column = table.frame[name].reset_index(drop=True)
    if isinstance(column.dtype, pd.CategoricalDtype):
        return
    is_marked = _holds_marked_numbers(sample_of(column))
    if not is_marked and np.isnan(parse_numbers(sample_of(column))).all():
        return
    numbers, texts = pd.Series(parse_numbers(column)), as_texts(column)
    strays = texts[numbers.isna()].dropna()
    strays = strays[~strays.str.lower().isin(MISSING_MARKS)]
    if not len(strays) or not (is_marked or len(strays) < numbers.count()):
        return
    is_rare = len(strays) == 1 or len(strays) < numbers.count() / 20
    if is_marked or is_rare or numbers.nunique() > _FEW_VALUES or has_fractions(numbers.to_numpy()):
        more = f" ({counted(len(strays) - 1, 'more cell')} of it too)" if len(strays) > 1 else ""
        raise InputError(
            f"Column {name!r} holds numbers, but {table.place(strays.index[0])} has the text {strays.iloc[0]!r}{more}. "
            "Put a plain number there, or ignore the column. If it means a gap, set missing to it; if the numbers are "
            "names, set categorical to the column or to 'all'."
        )


def _describe(features: pd.DataFrame, aside: dict[str, str]) -> Reading:
    texts = [name for name, dtype in features.dtypes.items() if dtype.kind == "O" and _is_text(features[name])]
    detail = f"Text, not numbers: {name_some(texts)}." if texts else "All hold numbers."
    reading = found(Topic.COLUMNS_USED, f"{features.shape[1]:,}: {name_some(features.columns)}", detail)
    if aside:
        reasons = " ".join(f"{name!r}: {reason}." for name, reason in list(aside.items())[:8])
        reading += found(Topic.COLUMNS_SET_ASIDE, f"{len(aside):,}: {name_some(aside)}", reasons)
    return reading
