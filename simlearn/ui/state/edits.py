"""A visitor's edits to a dataset, as values that are applied after each load. Nothing here draws."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

import simlearn as sl
from simlearn.data.reading import Topic, counted, found, noted
from simlearn.results.notes import Note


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
    """The label column that was in use. Under another, new labels mean nothing and no score is flattered."""
    relabels: bool = False
    label: Any = None
    flatters: bool = False
    """Whether the items were picked by hand, and more of them had been named wrong than of the others."""
    condition: Condition | None = None
    keeps: bool = False
    """Whether the items that meet `condition` are those that stay."""

    def words(self, count: int) -> str:
        if self.relabels:
            return f"{counted(count, 'item')} " + ("unlabelled" if self.label is None else f"labelled {self.label!r}")
        if self.condition is None:
            return f"{counted(count, 'item')} left out by hand"
        return f"{counted(count, 'item')} left out for {'not ' * self.keeps}having {self.condition.words}"


def target_of(data: sl.Dataset) -> tuple[Any, ...]:
    data = next(iter(data.parts.values()))
    cut = next((one.value for one in data.reading.findings if one.topic == Topic.THRESHOLD), None)
    return data.origin.label_column, data.task, cut


def in_force(data: sl.Dataset, edits: Sequence[Edit]) -> Iterator[tuple[Edit, list[str]]]:
    """Each edit that applies to the unedited `data`, with those of its ids that are still there."""
    present, target = set(data.ids), target_of(data)
    for edit in edits:
        ids = [name for name in edit.ids if name in present]
        if ids and (not edit.relabels or edit.target == target):
            yield edit, ids
            present -= set() if edit.relabels else set(ids)


def edited(data: sl.Dataset, edits: Sequence[Edit]) -> sl.Dataset:
    """Its reading names the edits. Where some flatter the score, it holds the score without those."""
    steps, target = list(in_force(data, edits)), target_of(data)
    fair = [edit for edit, _ in steps if not (edit.flatters and edit.target == target)]
    reading = found(Topic.EDITS, " and ".join(edit.words(len(ids)) for edit, ids in steps), "Made in the dashboard.")
    if len(fair) < len(steps):
        from simlearn.studies.goodness.study import GoodnessStudy

        with suppress(sl.InputError):  # then there is no score to flatter
            study = GoodnessStudy(_applied(data, fair))
            metric, why = study.predictions.metric, "Items that it got wrong were then left out or relabelled."
            reading += found(Topic.BEFORE_EDITS, score := metric.text(study.predictions.score), why)
            text = (
                f"The score to quote is from before your edits by hand: {study.verdict}, with {metric.one} of {score}."
            )
            reading += noted(Note("flattered", f"{text} {why} That flatters every later score."))
    result = _applied(data, edits)
    return replace(result, reading=(reading + result.reading).in_order()) if steps else data


def _applied(data: sl.Dataset, edits: Sequence[Edit]) -> sl.Dataset:
    for edit, ids in list(in_force(data, edits)):
        data = data.relabel(dict.fromkeys(ids, edit.label)) if edit.relabels else data.subset(set(data.ids) - set(ids))
    return data


def following(data: sl.Dataset, first: sl.Dataset) -> sl.Dataset:
    """Another similarity's data, with only the items of the edited `first` and with its labels."""
    data = data.subset(set(data.ids) & set(first.ids))
    return data.relabel(pd.Series(first.labels, first.ids)[data.ids])
