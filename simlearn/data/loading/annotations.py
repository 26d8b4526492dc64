"""Each item's id, label, group, split and metadata: from the file itself, a file of labels or another dataset."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from simlearn.data.dataset import Dataset
from simlearn.data.item_info import ItemInfo, gather_info, marks_both_sides
from simlearn.data.loading.features import id_candidates
from simlearn.data.loading.joining import (
    ItemsAreColumns,
    column_shared_with,
    columns_shared_with,
    join_labels,
    joint_ids,
    labels_name_columns,
    shuffled_index,
    variable_shared_with,
)
from simlearn.data.loading.label_values import read_label
from simlearn.data.loading.marks import one_spelling, usual_marks, without_marks, without_missing
from simlearn.data.loading.options import Options
from simlearn.data.loading.roles import (
    Roles,
    as_texts,
    find_column,
    guess_label,
    is_split_like,
    offer_roles,
    sides_of,
    worth_asking,
)
from simlearn.data.neighbours import LEAST_POOL, NeighbourGraph
from simlearn.data.origin import Origin
from simlearn.data.reading import NUMBERED_FROM_0, Choice, Reading, Topic, counted, found, noted, offered
from simlearn.data.regrouping import BLOCKS, REPLICATES, blocks, in_blocks, regrouped, replicates
from simlearn.data.separation import NONE, Separation, rules_out_marks, says_none
from simlearn.errors import ChoiceNeeded, InputError, LabelsNeeded, name_some
from simlearn.io import Graph, Matrix, Table, read_labels
from simlearn.io.names import (
    BY_HAND,
    EDIT_COLUMN,
    are_positions,
    is_annotation_name,
    is_batch_name,
    plain_name,
    positions,
)
from simlearn.io.schema import Schema
from simlearn.results.notes import Note
from simlearn.similarities.items import holds_vectors, is_numeric

_AGREEMENT_OF_A_COPY, _IN_EACH_CLASS = 0.98, 0.8
_ROWS_COMPARED, _ROWS_PER_CLASS_FOR_A_COPY = 2_000, 5

FOUND_GROUPS = {REPLICATES: "Near-duplicates stay in one fold.", BLOCKS: "Blocks of adjacent rows stay in one fold."}


@dataclass(frozen=True, eq=False)
class Annotations:
    """Every column that could play a role, with a row per item, and the roles that were given out."""

    columns: pd.DataFrame
    roles: Roles
    ids: list[str] | None
    id_column: str | None
    own_columns: set[str]
    """Those of the data's own table, which describe the items unless they have a role."""
    reading: Reading
    leaking: tuple[str, ...] = ()
    """Own columns that are copies of the label, or that had a role where the labels were borrowed."""
    key_columns: tuple[str, ...] = ()
    """Own columns that name the items together."""
    spare_ids: tuple[str, ...] = ()

    @property
    def taken(self) -> list[str]:
        """The data's own columns that have a role."""
        roles = [name for name in self.roles.columns if name in self.own_columns]
        return [
            name
            for name in dict.fromkeys((self.id_column, *roles, *self.leaking, *self.key_columns))
            if name is not None
        ]

    def to_info(self) -> ItemInfo:
        labels, about_labels = None, Reading()
        if self.roles.label is not None:
            labels, about_labels = read_label(self.columns[self.roles.label], self.roles)
        groups, strata = (name and as_texts(self.columns[name]) for name in (self.roles.group, self.roles.strata))
        split = self.roles.split and sides_of(self.columns[self.roles.split])
        info = gather_info(len(self.columns), labels, self.ids, groups, split, self.roles.task, strata)
        declined = self.roles.declined
        separation = Separation(is_settled="group" in declined)
        info = replace(info, strata_column=self.roles.strata, has_no_batch="strata" in declined, separation=separation)
        info = replace(info, split_was_found=self.roles.split is not None and self.roles.split_was_found)
        choices = offer_roles(self.columns, self.roles, self.own_columns, self.id_column)
        return replace(info, reading=self.reading + choices + about_labels + info.reading)


def annotate(contents: Matrix | Table | Graph, ignore: list[str], options: Options) -> Annotations:
    if isinstance(contents, Table):
        own, count = contents.frame.reset_index(drop=True), len(contents.frame)
    else:
        count = len(contents.ids if isinstance(contents, Graph) else contents.row_ids)
        own = pd.DataFrame(index=range(count))
    beside = pd.DataFrame(dict(contents.variables), index=range(count))
    id_column, ids, reading = _own_ids(contents, own, options)
    declared = contents.label_column if isinstance(contents, Table) else None
    is_certain = isinstance(contents, Table) and contents.is_label_certain
    guess_among, own_columns, key_columns = list(beside.columns), set(own.columns), []
    categories: frozenset[str] = getattr(contents, "categories", frozenset())
    spare_ids: tuple[str, ...] = ()

    if options.labels is None:
        _refuse_blank_ids(contents, id_column, ids)
    else:
        if isinstance(options.labels, Dataset):
            table = _as_table(options.labels)
        else:
            table = read_labels(
                options.labels, known_ids=ids or (), expected_rows=count, encoding=options.schema.encoding
            )
        if (
            options.transpose is None
            and isinstance(contents, Table)
            and labels_name_columns(contents, ids, table.frame)
        ):
            raise ItemsAreColumns
        is_named = options.schema.id_column is not None or options.ids is not None
        is_numbered = not is_named and (ids is None or are_positions(ids))
        lacks_ids = own.shape[1] and is_numbered
        if lacks_ids and (shared := column_shared_with(own, table.frame)):
            id_column, ids, reading = _own_ids(contents, own, replace(options, schema=Schema(id_column=shared)))
        elif lacks_ids and (key_columns := columns_shared_with(own, table.frame, options.label)):
            ids, key = joint_ids(own[key_columns]), ", ".join(key_columns)
            table = replace(
                table, frame=table.frame.assign(**{key: joint_ids(table.frame[key_columns])}), id_column=key
            )
            reading = found(Topic.IDS, name_some(ids, 3), f"From the columns {name_some(key_columns)} together.")
        elif is_numbered and isinstance(contents, Matrix) and (shared := variable_shared_with(beside, table.frame)):
            ids = as_texts(beside.pop(shared)).tolist()
            reading = found(Topic.IDS, name_some(ids, 3), f"From {shared!r}, which has the labels' ids.")
        elif ids is None and isinstance(contents, Table) and contents.has_row_numbers and shuffled_index(table):
            ids = positions(count)
        _refuse_blank_ids(contents, id_column, ids)  # only now, since the rows may have turned out to be no items
        joined = join_labels(table, count, ids, options.id_matching)
        if ids is None and joined.ids is not None:
            reading = found(Topic.IDS, name_some(joined.ids, 3), "From the labels file.") + reading
        categories, spare_ids = categories | table.categories, joined.spare_ids
        ids, declared, guess_among = joined.ids, table.label_column, list(joined.columns.columns)
        guess_among = [name for name in guess_among if name not in (*key_columns, *table.set_aside)] or guess_among
        beside, is_certain = _side_by_side(beside, joined.columns), table.is_label_certain
        # Without headers both files have a column "0", and the feature is not the label.
        own_columns -= {name for name in guess_among if name.isdigit()}
        reading += found(Topic.LABELS_FILE, table.form, " ".join(table.notes)) + joined.reading

    columns = _side_by_side(own, beside)
    if options.label is None and columns.shape[1] == 0:
        raise LabelsNeeded(
            f"This file ({contents.form}) holds no labels. Give them as labels: a second file with an id and a label "
            f"in each row. To map it without labels, set label to {NONE!r}."
        )
    if says_none(options.label) and NONE not in columns:
        return Annotations(columns, Roles(None, None, None, None), ids, id_column, own_columns, reading)
    for stated in () if options.is_all_categorical else options.schema.categorical:
        find_column(columns, stated, "categorical one")
    asked = {"group": options.group, "split": options.split, "strata": options.strata}
    declined = frozenset(role for role, name in asked.items() if says_none(name))
    group, split, strata = (
        None if name is None or role in declined else find_column(columns, name, role) for role, name in asked.items()
    )
    if options.label is not None:
        label, why = find_column(columns, options.label, "label"), "As given."
    elif is_certain and declared in columns and declared not in (group, split, strata):
        label, why = str(declared), "The file says that it is the label."
    else:
        busy = {group, split, strata, *own_columns.intersection([id_column, *ignore])}
        free = [name for name in guess_among or own.columns if name not in busy]
        if isinstance(contents, Table) and contents.item_type == "counts" and not guess_among:  # no count is a label
            free = [name for name in free if not is_numeric(own[name]) or is_annotation_name(name)]
        is_number = options.label_is_numeric
        label, why = guess_label(columns[free], declared=declared, holds_features=not guess_among, numeric=is_number)
    for role, name in (("group", group), ("split", split), ("strata", strata)):
        if name == label:
            raise InputError(
                f"Column {label!r} cannot be both the label and the {role}. Choose another for one of them."
            )
    reading += found(Topic.LABEL, label, why)
    uncut = {group, split, None if options.label_is_numeric else label}
    if isinstance(contents, Table):
        columns = columns.assign(**{name: contents.exact(name) for name in own_columns & uncut - set(beside.columns)})
    is_exact = options.is_categorical(label)
    marks = [*options.schema.missing, *([] if rules_out_marks(options.missing) else usual_marks(columns[label]))]
    known, about_missing = without_missing(columns[label], marks)
    described = [name for name, dtype in columns.dtypes.items() if dtype.kind == "O" or name not in own_columns]
    others = without_marks(
        columns[[name for name in described if name not in (label, id_column)]], options.schema.missing
    )
    columns = columns.assign(**others, **{label: known if is_exact else one_spelling(known)})
    reading += about_missing
    if EDIT_COLUMN in columns and (before := f"{label} before the edits") in columns:
        reading += _note_edits(columns.pop(EDIT_COLUMN), columns.pop(before))
    task = options.task or ("classification" if (is_exact or label in categories) and not options.threshold else None)
    if options.split is None:
        labelled = columns[as_texts(columns[label]).notna().to_numpy()]
        split = _own_split(labelled.drop(columns=[label, group, strata, *ignore], errors="ignore"))
        if split and group and labelled.groupby(group)[split].nunique().max() > 1:  # the user's groups come first
            split = None
    if split is not None:
        why_split = (
            "As given." if options.split else f"It marks train and test. For folds instead, set split to {NONE!r}."
        )
        reading += found(Topic.SPLIT_COLUMN, split, why_split)
    roles = Roles(
        label, group, split, options.threshold, strata, task, options.missing, declined, options.split is None
    )
    for topic, name in ((Topic.GROUP_COLUMN, group), (Topic.STRATA_COLUMN, strata)):
        reading += found(topic, name, "As given.") if name else Reading()
    compared = own.drop(columns=[id_column, *roles.columns, *ignore], errors="ignore")
    lender = options.labels if isinstance(options.labels, Dataset) else None
    if lender is not None:
        compared = own.drop(columns=id_column or [])
    leaking = [name for name in _leaking_columns(compared, columns[label], lender) if not options.is_categorical(name)]
    leaking = leaking if len(leaking) < compared.shape[1] else []
    if leaking and lender is not None:
        reading += noted(f"Not compared, as labels, groups or a split rather than features: {name_some(leaking)}.")
    further = tuple(leaking), tuple(key_columns), spare_ids
    return Annotations(columns, roles, ids, id_column, own_columns, reading, *further)


def _note_edits(edits: pd.Series, before: pd.Series) -> Reading:
    if not edits.str.endswith(BY_HAND, na=False).any():
        return Reading()
    text = (
        f"These labels were edited by hand in the dashboard, which flatters the score. Quote that of {before.name!r}."
    )
    return noted(Note("edited_by_hand", text))


def _own_split(columns: pd.DataFrame) -> str | None:
    """The column that marks labelled items as train and test. Folds that mixed the sides could flatter the score."""
    sides = {name: sides_of(columns[name]) for name in worth_asking(columns) if is_split_like(columns[name])}
    # Flags under the name "test" may be the result of one.
    names = [
        name
        for name, side in sides.items()
        if marks_both_sides(side) and (plain_name(name) != "test" or side.str.lower().str.startswith("train").any())
    ]
    if len(names) == 1 and sides[names[0]].hasnans:
        raise ChoiceNeeded(
            f"Column {names[0]!r} marks items as train or test, but not every labelled one. Fill it in, or set split "
            f"to {NONE!r} for folds.",
            "split",
            [NONE],
        )
    if len(names) > 1:
        raise ChoiceNeeded(
            f"The columns {name_some(names)} each mark items as train or test. Set split to the one to use, or to "
            f"{NONE!r} for folds.",
            "split",
            [*names, NONE],
        )
    return names[0] if names else None


def _refuse_blank_ids(contents: Matrix | Table | Graph, column: str | None, ids: list[str] | None) -> None:
    if isinstance(contents, Table) and column is not None and ids is not None and "" in ids:
        place = contents.place(ids.index(""))
        raise InputError(f"Column {column!r} holds the ids, but {place} has none. Give that item an id.")


def _side_by_side(left: pd.DataFrame, right: pd.DataFrame) -> pd.DataFrame:
    """Where a name occurs twice, the right one stands."""
    if right.shape[1] == 0:
        return left
    return pd.concat([left.drop(columns=left.columns.intersection(right.columns)), right], axis=1)


def _own_ids(
    contents: Matrix | Table | Graph, own: pd.DataFrame, options: Options
) -> tuple[str | None, list[str] | None, Reading]:
    """The column that holds the ids, the ids, and what to say about them."""
    numbered = found(Topic.IDS, "'0', '1', '2', ...", NUMBERED_FROM_0)
    if not isinstance(contents, Table):
        if isinstance(contents, Matrix) and not contents.has_ids:
            return None, None, numbered
        ids = contents.ids if isinstance(contents, Graph) else contents.row_ids
        return None, ids, found(Topic.IDS, name_some(ids, 3), "From the file.")
    if contents.given_ids is not None:
        return contents.id_column, contents.given_ids, found(Topic.IDS, name_some(contents.given_ids, 3), "As given.")
    taken = [name for name in (options.label, options.group, options.split, options.strata) if name is not None]
    has_labels = options.labels is not None or options.label is not None or bool(contents.variables)
    candidates = id_candidates(contents, taken, has_labels=has_labels)
    if options.schema.id_column is None and not candidates:
        return None, None, numbered
    name = candidates[0] if options.schema.id_column is None else find_column(own, options.schema.id_column, "ids")
    ids = as_texts(contents.exact(name)).fillna("").tolist()
    reading = found(Topic.IDS, name_some(ids, 3), f"From column {name!r}.")
    if len(names := tuple(dict.fromkeys([*candidates, name]))) > 1:
        reading += offered(Choice("id_column", "Ids", "The column that names the items.", name, names))
    return name, ids, reading


def real_name(column: str | None) -> str:
    """Empty where there is no column, or it has only its position for a name."""
    return "" if column is None or column.isdigit() else column


def _as_table(lender: Dataset) -> Table:
    label = real_name(lender.origin.label_column) or "label"
    id_column = ("id" if label != "id" else "item") if lender.has_ids else None
    columns = {label: lender.labels} if id_column is None else {id_column: lender.ids, label: lender.labels}
    frame = pd.DataFrame(columns, dtype=object)
    return Table(form="another dataset", frame=frame, has_header=True, id_column=id_column, label_column=label)


def _leaking_columns(own: pd.DataFrame, labels: pd.Series, lender: Dataset | None) -> list[str]:
    """A table's own copies of the label, however spelled, and its columns that had a role in the lender's file."""
    origin = Origin() if lender is None else lender.origin
    roles = {real_name(name).casefold() for name in (origin.label_column, origin.group_column, origin.split_column)}
    known = as_texts(labels).dropna()
    known = known.iloc[:: 1 + len(known) // _ROWS_COMPARED]
    # Values that seldom repeat would map one to one by chance.
    can_tell = lender is not None or len(known) >= _ROWS_PER_CLASS_FOR_A_COPY * known.nunique()
    sample = {name: own[name].iloc[known.index] for name in worth_asking(own) if not holds_vectors(own[name])}

    def is_copy(values: pd.Series) -> bool:
        if values.nunique() != known.nunique():
            return False
        counts = pd.crosstab(as_texts(values).fillna("").to_numpy(), known.to_numpy())
        agreeing, commonest = counts.max(axis=0), counts.idxmax(axis=0)
        # Class by class, or a rare flag would agree with a rare class.
        is_one_to_one = (
            commonest.is_unique and (commonest != "").all() and (agreeing / counts.sum()).min() >= _IN_EACH_CLASS
        )
        return bool(is_one_to_one and agreeing.sum() >= _AGREEMENT_OF_A_COPY * values.count())

    copies = {name for name, values in sample.items() if is_copy(values)} | _one_hot(sample, known) if can_tell else ()
    return [name for name in worth_asking(own) if name.casefold() in roles or name in copies]


def _one_hot(columns: dict[str, pd.Series], labels: pd.Series) -> set[str]:
    """Flags that each mark exactly one class, if every class but one has such a flag."""
    marked: dict[str, str] = {}
    for name, flags in columns.items():
        if flags.nunique() == 2 and (is_set := as_texts(flags).str.lower().isin(("1", "true")).to_numpy()).any():
            first = labels[is_set].iloc[0]
            marked |= {name: first} if (is_set == (labels == first)).all() else {}
    return set(marked) if len(set(marked.values())) >= labels.nunique() - 1 else set()


def with_metadata(data: Dataset, annotations: Annotations) -> Dataset:
    """A feature that is not a number is kept too, since it may be a patient's name."""
    columns, roles = annotations.columns, annotations.roles
    features = getattr(data.originals, "dtypes", None)
    numbers = [] if features is None else [name for name, dtype in features.items() if dtype.kind in "biuf"]
    numbers = [name for name in numbers if not is_batch_name(str(name))]
    others = columns.drop(
        columns=[annotations.id_column, roles.label, roles.group, roles.split, *numbers], errors="ignore"
    )
    kept = [name for name, column in others.items() if is_numeric(column) or not holds_vectors(column)]
    metadata, compared = others[kept].reset_index(drop=True), frozenset(() if features is None else features.keys())
    uncut = None if roles.threshold is None else roles.label
    named = columns[[name for name in (roles.group, roles.split, uncut) if name]].set_axis(data.ids)
    data = replace(data, origin=replace(data.origin, group_and_split=named))
    return data._with_info(replace(data._info, metadata=metadata, compared=compared & set(kept)))


def with_found_groups(data: Dataset, group: str) -> Dataset:
    """`group` is one of `FOUND_GROUPS`."""
    labelled, most = np.flatnonzero(data.codes >= 0), LEAST_POOL if data.costly else None
    groups = replicates(NeighbourGraph(data, labelled, 0, most)) if group == REPLICATES else blocks(data.codes)
    if groups is None:
        raise InputError("The labels do not come in runs, so there are no blocks of rows to hold out. Leave group out.")
    choices = tuple(
        replace(one, value=group, options=(*one.options, group)) if one.option == "group" else one
        for one in data.reading.choices
    )
    data = regrouped(data, groups) if group == REPLICATES else in_blocks(data, groups)
    reading = found(Topic.GROUPS, counted(groups.max() + 1, "group"), FOUND_GROUPS[group])
    return replace(data, reading=reading + replace(data.reading, choices=choices))
