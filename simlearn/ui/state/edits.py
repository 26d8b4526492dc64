"""A visitor's edits to a dataset, as values that are applied after each load. Nothing here draws."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

import simlearn as sl
from simlearn.data.loading.annotations import real_name
from simlearn.data.reading import Reading, Topic, counted, found, noted
from simlearn.io.names import BY_HAND, EDIT_COLUMN, unique_names
from simlearn.results.notes import Note, has_note


@dataclass(frozen=True)
class Condition:
    """On one column of the metadata. An item without a value meets none."""

    column: str
    test: Literal["under", "over", "is"]
    value: Any

    def holds(self, values: pd.Series) -> np.ndarray:
        if self.test == "is":
            return values.astype(str).isin(self.value).to_numpy()
        numbers = pd.to_numeric(values, errors="coerce")
        return (numbers < self.value if self.test == "under" else numbers > self.value).to_numpy(bool, na_value=False)

    @property
    def words(self) -> str:
        value = " or ".join(map(repr, self.value)) if self.test == "is" else f"{self.test} {self.value:,.10g}"
        return f"{self.column!r} {value}"

    def code(self, data: str) -> str:
        """`holds`, as Python on the dataset of that name."""
        column = f"{data}.metadata[{self.column!r}]"
        if self.test == "is":
            return f"{column}.astype(str).isin({list(self.value)!r})"
        return f"(pd.to_numeric({column}, errors='coerce') {'<' if self.test == 'under' else '>'} {self.value!r})"


@dataclass(frozen=True)
class Edit:
    """It leaves out `ids`; or with `relabels`, gives them `label`."""

    ids: tuple[str, ...]
    target: tuple[Any, ...]
    """The label column that was in use. Under another, new labels mean nothing."""
    relabels: bool = False
    label: Any = None
    condition: Condition | None = None
    """None for items that were picked by hand."""
    keeps: bool = False
    """Whether the items that meet `condition` are those that stay."""
    loaded_as: tuple[str, ...] = ()
    """The labels that the file gave `ids`. A later file that says otherwise has the last word."""

    def words(self, count: int) -> str:
        if self.relabels:
            return f"{counted(count, 'item')} " + ("unlabelled" if self.label is None else f"labelled {self.label!r}")
        if self.condition is None:
            return f"{counted(count, 'item')} left out by hand"
        return f"{counted(count, 'item')} left out for {'not ' * self.keeps}having {self.condition.words}"


def first_part(data: sl.Dataset) -> sl.Dataset:
    """A mix has no file of its own, and so no column of labels."""
    return next(iter(getattr(data, "members", data.parts).values()))


def target_of(data: sl.Dataset) -> tuple[Any, ...]:
    data = first_part(data)
    cut = next((one.value for one in data.reading.findings if one.topic == Topic.THRESHOLD), None)
    return data.origin.label_column, data.task, cut


def labels_as_text(data: sl.Dataset, ids: Sequence[str]) -> tuple[str, ...]:
    return tuple(map(str, data.labels[data.positions_of(ids)]))


def is_about(edit: Edit, data: sl.Dataset) -> bool:
    """Borrowed labels come with only those edits that are about them."""
    return not edit.relabels or edit.target == target_of(data) or first_part(data).origin.has_borrowed_labels


def in_force(data: sl.Dataset, edits: Sequence[Edit]) -> Iterator[tuple[Edit, list[str]]]:
    """Each edit that applies to the unedited `data`, with those of its ids that are still there."""
    present = set(data.ids)
    for edit in edits:
        ids, before = [name for name in edit.ids if name in present], dict(zip(edit.ids, edit.loaded_as, strict=False))
        if before and ids:
            ids = [name for name, now in zip(ids, labels_as_text(data, ids), strict=True) if now == before[name]]
        if ids and is_about(edit, data):
            yield edit, ids
            present -= set() if edit.relabels else set(ids)


def edited(data: sl.Dataset, edits: Sequence[Edit]) -> sl.Dataset:
    """Its reading names the edits. Where those by hand raise the score, it holds the score without them."""
    if not (steps := list(in_force(data, edits))):
        return data
    result = _applied(data, edits)
    alike: Counter[Edit] = Counter()
    for edit, ids in steps:
        alike[replace(edit, ids=(), target=(), loaded_as=())] += len(ids)
    reading = found(
        Topic.EDITS, " and ".join(edit.words(count) for edit, count in alike.items()), "Made in the dashboard."
    )
    if any(edit.condition is None for edit, _ in steps):
        with suppress(sl.InputError):  # then there is no score to flatter
            reading += _score_to_quote(_applied(data, [edit for edit in edits if edit.condition]), result)
    return replace(result, reading=(reading + result.reading).in_order())


def _score_to_quote(fair: sl.Dataset, result: sl.Dataset) -> Reading:
    """Whoever picks items by hand has the map and the mistakes before them, so a gain is no longer held out."""
    from simlearn.studies.goodness.study import GoodnessStudy

    before = GoodnessStudy(fair)
    if GoodnessStudy(result).predictions.score <= before.predictions.score:
        return Reading()
    metric, why = before.predictions.metric, "They were made with its map and its mistakes in sight."
    score = metric.text(before.predictions.score)
    text = f"The score to quote is from before your edits by hand: {before.verdict}, with {metric.one} of {score}."
    return found(Topic.BEFORE_EDITS, score, why) + noted(
        Note("flattered", f"{text} {why} That flatters every later score.")
    )


def _applied(data: sl.Dataset, edits: Sequence[Edit]) -> sl.Dataset:
    for edit, ids in list(in_force(data, edits)):
        data = data.relabel(dict.fromkeys(ids, edit.label)) if edit.relabels else data.subset(set(data.ids) - set(ids))
    return data


def labels_file(whole: sl.Dataset, data: sl.Dataset, edits: Sequence[Edit]) -> pd.DataFrame:
    """Every item that was loaded, so that this can serve as their labels file. One that was left out has no label."""
    name = real_name(first_part(data).origin.label_column) or "label"
    labels = pd.Series(data.labels, data.ids, dtype=object).reindex(whole.ids)
    done, about = pd.Series("", whole.ids), whole.described.astype(object)
    by_hand = BY_HAND if has_note(data.reading.notes, "flattered") else ""
    for edit, ids in in_force(whole, edits):
        done[ids] = ("relabelled" if edit.relabels else "left out") + (by_hand if edit.condition is None else "")
    for edit in edits:
        if not is_about(edit, whole) and edit.target[0] in about and edit.target[2] is None:
            about.loc[about.index.isin(edit.ids), edit.target[0]] = edit.label
    table = pd.DataFrame({name: labels, f"{name} before the edits": whole.labels, EDIT_COLUMN: done})
    table = table.join(about.rename(columns=lambda own: f"{own} (as loaded)" if own in table else own))
    return table.rename_axis(unique_names([*table, "id"])[-1]).reset_index()
