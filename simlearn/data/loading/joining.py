"""Joining a file of labels to the items: by id, loosely if asked, and by position only where one side has no ids."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from simlearn.data.loading.roles import as_texts, has_fractions, names_each_row, parse_numbers
from simlearn.data.reading import Choice, Reading, Topic, counted, found, noted, offered
from simlearn.errors import ChoiceNeeded, InputError, name_some
from simlearn.io import Table
from simlearn.io.names import are_positions, is_annotation_name, is_id_name, is_index_name, is_item_name, positions
from simlearn.registry import Registry
from simlearn.similarities.items import holds_vectors

_MOST_LEVELS = 6

TRANSPOSED = "The table was transposed, since the labels' ids name its columns and not its rows."


@dataclass(frozen=True, eq=False)
class Joined:
    columns: pd.DataFrame
    """The file's other columns, with a row per item; empty where an item found no match."""
    ids: list[str] | None
    """The items' own ids, or the file's if they had none."""
    reading: Reading
    spare_ids: tuple[str, ...] = ()
    """The file's ids that are no item's, unless they may be spelled otherwise."""


def join_labels(table: Table, count: int, ids: list[str] | None, rule: str | None) -> Joined:
    frame = table.frame.reset_index(drop=True)
    if table.has_row_numbers and ids is not None and not are_positions(ids):
        frame.insert(0, "__index_level_0__", positions(len(frame)))
    # Row numbers that pandas or R wrote unasked are not ids, unless they are all that the file has.
    first = frame.columns[0]
    is_index = frame.shape[1] > 1 and (table.starts_unnamed or is_index_name(first))
    numbered = first if is_index and are_positions(_texts(frame[first])) else None
    own_ids = None if ids is None or are_positions(ids) else ids
    is_leftover = is_index and all(map(str.isdigit, _texts(frame[first])))
    keyed = frame.drop(columns=numbered or [])
    key = _key_column(keyed, table.id_column, own_ids, is_leftover=is_leftover)
    if ids is not None and own_ids is None and (key is None or not is_item_name(key)):
        key = _column_of_numbers(keyed, ids, key)
    # Where both files carry an index and no better ids, rows go together by it, as they do in pandas.
    lacks_ids = ids is not None and (key is None or set(ids).isdisjoint(_texts(frame[key])))
    if ids is not None and lacks_ids and is_leftover and (own_ids or not numbered):
        index = set(_texts(frame[first]))
        key = first if index <= set(ids) or (numbered and index >= set(ids)) else key
    others = frame.drop(columns=[name for name in (key, numbered) if name is not None])
    if key is None:
        return _by_position(others, count, ids, "The labels file has no ids")
    keys = _texts(frame[key])
    if own_ids is not None:
        return _by_id(others, own_ids, keys, key, rule)
    if not (is_leftover and not numbered and ids is None and len(keys) == count):
        return _to_numbered_items(others, count, ids, keys, key, rule)
    # Sorting or splitting a pandas table leaves such numbers behind, and its matrix is in the new order too.
    if key == first:
        joined = _by_position(others, count, None, "The items have no ids")
    else:
        joined = _to_numbered_items(others, count, ids, keys, key, rule)
    note = "The labels file's unnamed first column was not used. If it holds the items' row numbers, head it 'id'."
    return replace(joined, reading=joined.reading + noted(note))


def shuffled_index(table: Table) -> bool:
    """Whether the first column holds the old row numbers of a table that was sorted or filtered."""
    numbers = _texts(table.frame.iloc[:, 0]) if table.starts_unnamed else []
    return bool(numbers) and all(map(str.isdigit, numbers)) and not are_positions(numbers)


def _texts(column: pd.Series) -> list[str]:
    return as_texts(column).fillna("").tolist()


def _key_column(frame: pd.DataFrame, declared: str | None, ids: list[str] | None, *, is_leftover: bool) -> str | None:
    """The column of ids: the one that holds the items' ids, or else the one that looks the part.

    `is_leftover` says that the first column may be the old row numbers of a sorted table, so a named one goes first.
    """
    if frame.shape[1] < 2:
        return None
    names = list(frame.columns)
    stated = [name for name in names if name == declared]
    named = [name for name in names if is_id_name(name) and frame[name].nunique() > frame[name].count() / 2]
    named += [name for name in names if is_item_name(name) and frame[name].is_unique]
    likely = [*(name for name in named if name != declared), *stated] if is_leftover else [*stated, *named]
    likely += [name for name in names if frame[name].nunique() >= max(0.9 * len(frame), 2)][:1]
    if ids is not None:
        known = set(ids)
        matches = {name: len(known.intersection(frame[name].tolist())) for name in dict.fromkeys([*likely, *names])}
        best = max(matches, key=matches.__getitem__)
        # Ages or class codes can equal a few numeric ids by chance.
        if matches[best] > min(len(ids), len(frame)) / 2 and matches[best] > frame[best].count() / 10:
            return best
    # Distinct numbers further right are more often measurements than ids.
    placed = (name for name in likely if name == declared or is_item_name(name) or _looks_like_ids(frame, name))
    return next(placed, None)


def _column_of_numbers(frame: pd.DataFrame, ids: list[str], key: str | None) -> str | None:
    """The column that lists the numbered items' numbers, unless `key` holds names."""
    if frame.shape[1] < 2 or (key is not None and np.isnan(parse_numbers(frame[key])).all()):
        return key
    wanted = set(ids)
    return next((name for name in frame.columns if set(frame[name].tolist()) == wanted), key)


def _looks_like_ids(frame: pd.DataFrame, name: str) -> bool:
    numbers = parse_numbers(frame[name])
    return not has_fractions(numbers) if name == frame.columns[0] else bool(np.isnan(numbers).all())


def _to_numbered_items(
    columns: pd.DataFrame, count: int, ids: list[str] | None, keys: list[str], key: str, rule: str | None
) -> Joined:
    """Join to items whose ids, if they have any, only count the rows."""
    held = set(keys)
    numbering = [[str(number) for number in range(start, count + start)] for start in (0, 1)]
    if ids is not None and held <= set(ids):
        return _by_id(columns, ids, keys, key, rule)
    fitting = [numbers for numbers in numbering if held <= set(numbers)]
    if len(fitting) == 1 and (ids is None or len(held) == count):
        why = f"Column {key!r} numbers the items' rows, from {fitting[0][0]}."
        joined = _by_id(columns, fitting[0], keys, key, None)
        return Joined(joined.columns, ids or fitting[0], noted(why) + joined.reading if ids else joined.reading)
    if len(fitting) == 2 and ids is None:
        raise InputError(
            f"The items have no ids, and the row numbers in column {key!r} of the labels file could count from 0 or "
            "from 1. List every row, with an empty label where there is none."
        )
    if ids is not None and (rule is not None or len(keys) != count or _mostly_match(ids, keys)):
        return _by_id(columns, ids, keys, key, rule)
    usable = len(held) == len(keys) and "" not in held
    return _by_position(columns, count, keys if usable else ids, "The items have no ids")


def _mostly_match(ids: list[str], keys: list[str]) -> bool:
    best = best_matching(ids, keys)
    return (best[1] if best else len(set(ids) & set(keys))) > len(ids) / 2


def _by_position(columns: pd.DataFrame, count: int, ids: list[str] | None, why: str) -> Joined:
    if len(columns) != count:
        raise InputError(
            f"{why}, so labels go by position, but there are {counted(count, 'item')} and "
            f"{counted(len(columns), 'row')} of labels. Give a row per item, in order, or give both files ids. "
            "If a column holds ids, set id_column to it; if each row is a pair, set ends to its two columns."
        )
    reason = f"{why}, so the first row labels the first item, and so on. Check that both are in the same order."
    return Joined(columns, ids, found(Topic.LABELS_MATCHED, f"all {count:,}, by position", reason))


def _by_id(columns: pd.DataFrame, ids: list[str], keys: list[str], key: str, rule: str | None) -> Joined:
    rows = columns.set_axis(pd.Index(keys, dtype=object))
    rows = rows[(rows.index != "") & ~rows.reset_index(drop=True).assign(**{key: keys}).duplicated().to_numpy()]
    wanted, listed = (ids, rows.index.tolist()) if rule is None else _match_keys(rule, ids, rows.index.tolist())
    index = pd.Index(listed, dtype=object)
    if len(repeated := rows.index[index.duplicated() & index.isin(wanted)].unique()):
        raise InputError(
            f"The labels file has rows that disagree for the same id: {name_some(repeated)} in column {key!r}. "
            "Keep one row per id."
        )
    is_matched, is_used = pd.Index(wanted, dtype=object).isin(index), index.isin(wanted)
    unlabelled, spare = np.array(ids, dtype=object)[~is_matched], rows.index[~is_used]
    better = best_matching(ids, rows.index.tolist()) if len(unlabelled) and len(spare) else None
    better = better if better and better[1] > is_matched.sum() else None
    advice = (
        f" {better[1]:,} would match when {better[0].description}: set id_matching to {better[0].name!r}."
        if better
        else ""
    )
    if not is_matched.any():
        cause = (
            f"No id in the labels file matches an item. The items are called {name_some(ids, 3)}, "
            f"while column {key!r} of the labels file holds {name_some(spare, 3)}."
        )
        if better:
            raise ChoiceNeeded(cause + advice, "id_matching", [better[0].name])
        raise InputError(f"{cause} Use the same ids in both files. If each row of the data is a pair, set ends.")

    how = f"Joined by the ids in column {key!r}" + (f", {ID_MATCHINGS[rule].description}." if rule else ".")
    how += f" Not among the items: {name_some(spare, 3)}." if len(spare) else ""
    reading = found(Topic.LABELS_MATCHED, f"{is_matched.sum():,} of {counted(len(ids), 'item')}", how)
    if len(unlabelled):
        unused = f" The labels file also has ids that match no item: {name_some(spare, 3)}." if len(spare) else ""
        reading += noted(
            f"The labels file has no row for {counted(len(unlabelled), 'item')}, left unlabelled: "
            f"{name_some(unlabelled, 3)}.{unused}{advice}"
        )
    if better or rule:
        rules = [entry for entry in ID_MATCHINGS if entry.name == rule or (better and entry is better[0])]
        meanings = "; ".join(f"{entry.name}: {entry.description}" for entry in rules)
        names = tuple(entry.name for entry in rules)
        reading += offered(Choice("id_matching", "Match ids loosely", f"{meanings}.", rule, names, optional=True))
    matched = rows.set_axis(index)[is_used].reindex(wanted).reset_index(drop=True)
    return Joined(matched, ids, reading, () if better or rule else tuple(spare.unique()))


def _match_keys(name: str, ids: list[str], listed: list[str]) -> tuple[list[str], list[str]]:
    rule = ID_MATCHINGS[name]
    wanted, keys = rule.keys(ids), rule.keys(listed)
    if wanted is None or keys is None:
        raise InputError(
            f"The id_matching {name!r} ({rule.description}) would make two different ids the same. Leave it out."
        )
    return wanted, keys


@dataclass(frozen=True)
class IdMatching:
    name: str
    description: str
    key: Callable[[str], str]
    """Two ids match if their keys are equal."""

    def keys(self, ids: Sequence[str]) -> list[str] | None:
        """The key of each id, or None if two different ids would become one."""
        keys = [self.key(text) for text in ids]
        return keys if len(set(keys)) == len(set(ids)) else None


def _without_punctuation(text: str) -> str:
    return re.sub(r"[\W_]", ".", text.strip("'\""))


def _without_r_prefix(text: str) -> str:
    return _without_punctuation(re.sub(r"^X(?=[\d\W_])", "", text))


def _without_path(text: str) -> str:
    return re.sub(r"(\.[A-Za-z][A-Za-z0-9]{0,5})?(\.(gz|bz2|xz|zip))?$", "", re.split(r"[/\\]", text)[-1], count=1)


def _without_zeros(text: str) -> str:
    return re.sub(r"(?<![\d.])0+(?=\d)|(?<=\d)\.0$", "", text)


ID_MATCHINGS = Registry(
    "id_matching",
    IdMatching("case", "ignoring upper and lower case", str.casefold),
    IdMatching("zeros", "ignoring leading zeros and a final .0", _without_zeros),
    IdMatching("punctuation", "taking all spaces and punctuation marks as the same", _without_punctuation),
    IdMatching("r-names", "ignoring the X prefix and the dots that R puts into names", _without_r_prefix),
    IdMatching("paths", "ignoring folders and file extensions", _without_path),
    IdMatching("first-word", "ignoring all after the first space", lambda text: text.partition(" ")[0]),
)


def best_matching(ids: Sequence[str], others: Sequence[str]) -> tuple[IdMatching, int] | None:
    """The rule under which most of `ids` are among `others`, and how many; None if no rule gains any."""
    best, most = None, len(set(ids) & set(others))
    for rule in ID_MATCHINGS:
        keys, other_keys = rule.keys(ids), rule.keys(others)
        if keys and other_keys and (matched := len(set(keys) & set(other_keys))) > most:
            best, most = rule, matched
    return None if best is None else (best, most)


def column_shared_with(frame: pd.DataFrame, labels: pd.DataFrame) -> str | None:
    """A column whose values all differ, and which the file of labels lists as its own."""
    for name in dict.fromkeys([*frame.columns.intersection(labels.columns), frame.columns[0]]):
        if frame.shape[1] > 1 < labels.shape[1] and names_each_row(frame[name]):
            listed = labels[name if name in labels.columns else labels.columns[0]]
            if _mostly_shared(as_texts(frame[name]).tolist(), listed.tolist()):
                return name
    return None


def variable_shared_with(variables: pd.DataFrame, labels: pd.DataFrame) -> str | None:
    """The same for the vectors beside a matrix."""
    distinct = {name: _texts(own) for name, own in variables.items() if names_each_row(own) and labels.shape[1] > 1}
    return next(
        (name for name, ids in distinct.items() if any(_mostly_shared(ids, _texts(labels[key])) for key in labels)),
        None,
    )


def columns_shared_with(frame: pd.DataFrame, labels: pd.DataFrame, label: str | None) -> list[str]:
    """The first few columns of both files that name each row together, as the levels of a pandas MultiIndex do."""
    shared = [name for name in frame.columns.intersection(labels.columns)[:_MOST_LEVELS] if _is_level(frame[name])]
    shared = [name for name in shared if name != label and (label is not None or not is_annotation_name(name))]
    for count in range(2, min(len(shared), frame.shape[1] - 1, labels.shape[1] - 1) + 1):
        ids = joint_ids(frame[shared[:count]])
        if len(set(ids)) == len(ids) and _mostly_shared(ids, joint_ids(labels[shared[:count]])):
            return shared[:count]
    return []


def joint_ids(levels: pd.DataFrame) -> list[str]:
    return list(map(" / ".join, zip(*(as_texts(level).fillna("") for _, level in levels.items()), strict=True)))


def _is_level(column: pd.Series) -> bool:
    """Files without a header share the names "0" and "1", which says nothing."""
    return not (str(column.name).isdigit() or holds_vectors(column) or has_fractions(parse_numbers(column)))


def _mostly_shared(ids: list[str], listed: list[str]) -> bool:
    return len(set(ids) & set(listed)) > min(len(ids), len(listed)) / 2


class ItemsAreColumns(Exception):
    """The table must be read again, transposed."""


def labels_name_columns(table: Table, ids: list[str] | None, labels: pd.DataFrame) -> bool:
    names, has_ids = table.frame.select_dtypes("number").columns, ids is not None and not are_positions(ids)
    if not table.has_header or table.is_transposed or (are_positions(names.tolist()) and not has_ids):
        return False
    keys = [column for _, column in labels.items() if column.nunique() > column.count() / 2]
    in_columns, in_rows = (max((key.isin(side).sum() for key in keys), default=0) for side in (names, ids or ()))
    # With a label for each row, a few ids may equal the names of columns by chance.
    expected = len(labels) if len(labels) == len(table.frame) else min(len(labels), len(names))
    return bool(in_columns > max(in_rows, expected / 2, 1))
