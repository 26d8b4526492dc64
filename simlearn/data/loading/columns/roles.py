"""Which column is the label, which the groups, which the strata and which the split."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from simlearn.data.loading.columns.clues import (
    has_fractions,
    is_class_like,
    is_measurement,
    is_split_like,
    parse_numbers,
    sample_of,
    worth_asking,
)
from simlearn.data.reading import Choice, Reading, offered
from simlearn.errors import ChoiceNeeded, InputError, LabelsNeeded, name_some
from simlearn.io.names import LABEL_NAMES, SURE_LABEL_NAMES, is_annotation_name, plain_name
from simlearn.similarities.items import holds_vectors, is_all_numeric, is_numeric

_FEW_CLASSES = 10


@dataclass(frozen=True)
class Roles:
    """Column names, and the value at which a numeric label is cut."""

    label: str
    group: str | None
    split: str | None
    threshold: float | str | None
    strata: str | None = None
    task: str | None = None

    @property
    def columns(self) -> tuple[str, str | None, str | None, str | None]:
        return self.label, self.group, self.split, self.strata


def find_column(frame: pd.DataFrame, name: object, role: str) -> str:
    """The column of that name, whatever its case."""
    if str(name) in frame.columns:
        return str(name)
    alike = [column for column in frame.columns if column.casefold() == str(name).strip().casefold()]
    if len(alike) == 1:
        return alike[0]
    known = f"There are: {name_some(frame.columns, 20)}." if frame.shape[1] else "There are none."
    raise InputError(f"There is no column or variable {str(name)!r} to use as the {role}. {known}")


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
        if plain_name(name) != "y" or is_class_like(frame[name]) or (numeric and name == names[-1]):
            if not numeric and (rivals := _rivals(frame[names], name)):
                raise _which_label([*rivals, name], f" {name!r} is named as a label, but its numbers may be a feature.")
            return name, "That is a usual name for a label."
    if declared in names:
        return declared, "This form of file keeps the label there."
    if holds_features and numeric and is_measurement(frame[names[-1]]):
        return names[-1], "It is the last column, and holds numbers."
    fitting = [name for name in names if (is_measurement if numeric else is_class_like)(frame[name])]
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
    choices = fitting + [name for name in names if name not in fitting and is_measurement(frame[name])]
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
    if is_class_like(column) and column.nunique() <= (2 if is_coordinate else _FEW_CLASSES):
        return []
    claims = [other for other in frame if not is_numeric(frame[other]) or is_annotation_name(other)]
    return [
        other for other in dict.fromkeys([*claims, frame.columns[-1]]) if other != name and is_class_like(frame[other])
    ]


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
            labels += [name] if is_measurement(column) or is_class_like(column) else []
            is_fractional_feature = name in features and has_fractions(parse_numbers(sample_of(column)))
            groups += [name] if not is_fractional_feature and 1 < column.nunique() < column.count() else []
            strata += [name] if name in groups or (name not in features and is_measurement(column)) else []

    def options(current: str | None, fitting: list[str]) -> tuple[str, ...]:
        taken = {*roles.columns, id_column}
        return tuple(name for name in frame.columns if name == current or (name in fitting and name not in taken))

    choices = [
        Choice("label", "Label", "The column to predict.", roles.label, options(roles.label, labels)),
        Choice(
            "group",
            "Groups",
            "Items of one group, such as one patient, are never on both sides of a test.",
            roles.group,
            options(roles.group, groups),
            optional=True,
        ),
        Choice(
            "strata",
            "Adjust for",
            "A batch, site or sex. The verdict then compares only items that share it.",
            roles.strata,
            options(roles.strata, strata),
            optional=True,
        ),
        Choice(
            "split",
            "Fixed split",
            "A column that marks each item train or test, used in place of folds.",
            roles.split,
            options(roles.split, splits),
            optional=True,
        ),
    ]
    return offered(*(choice for choice in choices if len(choice.options) + choice.optional > 1))
