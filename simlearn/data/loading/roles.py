"""Which column is the label, the groups, the strata or the split, and what names and values suggest about that."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from simlearn.data.item_info import MOST_CLASSES, SPLIT_WORDS
from simlearn.data.reading import Choice, Reading, offered
from simlearn.data.separation import NONE
from simlearn.errors import ChoiceNeeded, InputError, LabelsNeeded, NoSuchColumn, name_some
from simlearn.io.names import (
    LABEL_NAMES,
    SPLIT_FLAGS,
    SPLIT_NAMES,
    SURE_LABEL_NAMES,
    is_annotation_name,
    is_id_name,
    plain_name,
)
from simlearn.similarities.items import as_text, holds_vectors, is_all_numeric, is_numeric, spread_sample

_FEW_CLASSES = 10

_NUMBER = re.compile(r"[-+]?([0-9]+[.,]?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_FEW_VALUES = 20
_SAMPLE = 20_000
# A menu of every pixel of an image helps nobody.
_WIDE = 100


@dataclass(frozen=True)
class Roles:
    """Column names, and the value at which a numeric label is cut."""

    label: str | None
    group: str | None
    split: str | None
    threshold: float | str | None
    strata: str | None = None
    task: str | None = None
    missing: object = None
    declined: frozenset[str] = frozenset()
    """The roles that the user has said no column has."""
    split_was_found: bool = False
    """Whether `split` was found, and not given."""

    @property
    def columns(self) -> tuple[str | None, ...]:
        return self.label, self.group, self.split, self.strata


def find_column(frame: pd.DataFrame, name: object, role: str) -> str:
    """The column of that name, whatever its case."""
    if str(name) in frame.columns:
        return str(name)
    alike = [column for column in frame.columns if column.casefold() == str(name).strip().casefold()]
    if len(alike) == 1:
        return alike[0]
    known = f"There are: {name_some(frame.columns, 20)}." if frame.shape[1] else "There are none."
    raise NoSuchColumn(f"There is no column or variable {str(name)!r} to use as the {role}. {known}", role)


def guess_label(frame: pd.DataFrame, *, declared: str | None, holds_features: bool, numeric: bool) -> tuple[str, str]:
    """The label among these columns, and the reason. `numeric` says that it holds numbers, to cut or to predict."""
    names = [name for name in worth_asking(frame) if not holds_vectors(frame[name]) and not is_split_like(frame[name])]
    if not names or (holds_features and frame.shape[1] == 1):
        raise LabelsNeeded(
            "The file has no column of labels beside the items. Add one, or give a second file as labels."
        )
    if len(names) == 1 and not holds_features:
        return names[0], "It is the only one on offer."
    named = sorted(
        (name for name in names if plain_name(name) in LABEL_NAMES),
        key=lambda name: LABEL_NAMES.index(plain_name(name)),
    )
    for name in named:
        if plain_name(name) != "y" or _is_class_like(frame[name]) or (numeric and name == names[-1]):
            if not numeric and (rivals := _rivals(frame[names], name)):
                raise _which_label([*rivals, name], f" {name!r} is named as a label, but its numbers may be a feature.")
            return name, "That is a usual name for a label."
    if declared in names:
        return declared, "This form of file keeps the label there."
    if holds_features and numeric and is_measurement(frame[names[-1]]):
        return names[-1], "It is the last column, and holds numbers."
    fitting = [name for name in names if (is_measurement if numeric else _is_class_like)(frame[name])]
    if numeric and not fitting:  # a score with few steps
        fitting = [name for name in names if is_numeric(frame[name]) and frame[name].nunique() > 2]
    texts = [name for name in fitting if not is_numeric(frame[name])]
    if holds_features and names[-1] in fitting:
        last = frame[names[-1]]
        # Many whole numbers may well be a feature, if another column has a claim.
        if not (is_numeric(last) and last.nunique() > _FEW_CLASSES and (texts or fitting[0] == names[0] != names[-1])):
            return names[-1], "It is the last column, and its values look like classes."
    if not fitting and frame[names[-1]].nunique() == 1:
        return names[-1], "It is the last column."  # so that the error is about its one class
    if len(fitting) == 1 and (not holds_features or texts or fitting[0] == names[0]):
        return fitting[0], "It is the only column whose values look like classes."
    choices = fitting + [name for name in names if name not in fitting and _is_a_scale(frame[name])]
    other_way = " If the labels are in another file, give that as labels." if holds_features else ""
    if holds_features and not fitting and is_all_numeric(frame):
        other_way += f" If this is meant as a matrix, it is not square: it is {len(frame):,} x {frame.shape[1]:,}."
    if not choices or (not fitting and all(name.isdigit() for name in names)):
        raise LabelsNeeded(
            f"No labels were found: none of the columns {name_some(names)} holds two or more classes.{other_way}"
        )
    raise _which_label(choices, other_way)


def _rivals(frame: pd.DataFrame, name: str) -> list[str]:
    """The columns of classes that have a claim against one whose name, such as `y`, a feature may have too."""
    column = frame[name]
    if plain_name(name) in SURE_LABEL_NAMES or np.isnan(parse_numbers(sample_of(column))).all():
        return []
    is_coordinate = plain_name(name) == "y" and "x" in map(plain_name, frame.columns)
    if _is_class_like(column) and column.nunique() <= (2 if is_coordinate else _FEW_CLASSES):
        return []
    claims = [other for other in frame if not is_numeric(frame[other]) or is_annotation_name(other)]
    return [
        other for other in dict.fromkeys([*claims, frame.columns[-1]]) if other != name and _is_class_like(frame[other])
    ]


def _is_a_scale(column: pd.Series) -> bool:
    """Also one with few steps, such as the pH from a test strip."""
    if holds_vectors(column):
        return False
    return is_measurement(column) or (has_fractions(parse_numbers(sample_of(column))) and column.nunique() > 1)


def _which_label(choices: list[str], remark: str) -> ChoiceNeeded:
    question = f"Which column is the label? Set label to one of: {name_some(choices, 12)}.{remark}"
    return ChoiceNeeded(question, "label", choices)


def offer_roles(frame: pd.DataFrame, roles: Roles, features: set[str], id_column: str | None) -> Reading:
    """A choice for each role that another column could take. `features` with fractions are not offered as groups."""
    labels, groups, splits, strata = [], [], [], []
    for name in worth_asking(frame):
        column = frame[name]
        if is_split_like(column):
            splits.append(name)
        elif not holds_vectors(column):
            is_fractional = has_fractions(parse_numbers(sample_of(column)))
            is_a_scale = _is_a_scale(column)
            labels += [name] if is_a_scale or _is_class_like(column) else []
            is_fractional_feature = name in features and is_fractional
            groups += [name] if not is_fractional_feature and 1 < column.nunique() < column.count() else []
            strata += [name] if name in groups or (name not in features and is_a_scale) else []

    def options(current: str | None, fitting: list[str]) -> tuple[str, ...]:
        taken = {*roles.columns, id_column}
        return tuple(name for name in frame.columns if name == current or (name in fitting and name not in taken))

    def role(option: str, title: str, about: str, fitting: list[str]) -> Choice:
        """Unset leaves it to simlearn, and "none" rules it out."""
        current = getattr(roles, option)
        value = NONE if option in roles.declined else current
        return Choice(option, title, about, value, (*options(current, fitting), NONE), optional=True)

    label = Choice("label", "Label", "The column to predict.", roles.label or NONE, options(roles.label, labels))
    label = label if roles.label else replace(label, options=(*label.options, NONE))
    about = "Items of one group, such as one patient, stay in one fold. Unset, simlearn looks for such groups itself."
    choices = [
        role("group", "Groups", about, groups),
        role("strata", "Adjust for", "A batch, site or sex. Only items that share it are then compared.", strata),
        role("split", "Fixed split", "A column that marks each item train or test, used in place of folds.", splits),
    ]
    return offered(*(one for one in (label, *choices) if len(one.options) > 1 or one.value == NONE))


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


def _is_class_like(column: pd.Series) -> bool:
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
    words = set(sides_of(column.drop_duplicates()).dropna().str.lower())
    return words <= SPLIT_WORDS and (is_named or bool(words & {"train", "training"}))


def sides_of(column: pd.Series) -> pd.Series:
    """A split as text, in which a flag such as `is_train` has become the side that its name says."""
    if (sides := SPLIT_FLAGS.get(plain_name(str(column.name)))) is None:
        return as_texts(column)
    meanings = dict.fromkeys(("1", "true", "yes"), sides[0]) | dict.fromkeys(("0", "false", "no"), sides[1])
    return as_texts(column).str.lower().replace(meanings)


def _distinct(column: pd.Series) -> tuple[np.ndarray, pd.Index]:
    if holds_vectors(column):
        raise InputError(
            f"Column {column.name!r} holds lists, where one plain value per item is needed. Choose another."
        )
    return pd.factorize(column)
