"""Noticing items on both sides of a split that are not independent, which make any similarity look good.

Closeness alone proves nothing. A leak is a fall in held-out accuracy when the suspect groups are kept apart.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.data.neighbours import NeighbourGraph, as_points
from simlearn.data.regrouping import BLOCKS, REPLICATES, blocks, joined, replicates, spread_over_classes
from simlearn.data.splits import Split
from simlearn.data.target import Target
from simlearn.learn.choosing import Difference
from simlearn.learn.curved import ceilings_of
from simlearn.learn.vote import Vote
from simlearn.results.metrics import Metric
from simlearn.results.notes import Note

LEAST_FALL = 0.08
_LEAST_SHARE_OF_SKILL, _STANDARD_ERRORS = 0.2, 3.0
_MOST_ASKED, _MOST_SPLITS, _MOST_COLUMNS = 3_000, 10, 30
_LEAST_ITEMS, _LEAST_GROUPS = 20, 8


@dataclass(frozen=True, eq=False)
class Leak:
    """Groups that should not be split, and the neighbours' score before and after keeping them apart."""

    cause: Literal["replicates", "order"]
    group: str
    """The value of `load`'s option that keeps them apart: a column, or one of `regrouping`."""
    groups: np.ndarray = field(repr=False)
    has_own_groups: bool
    before: float
    after: float
    metric: Metric

    @property
    def options(self) -> dict[str, Any]:
        return {} if self.has_own_groups else {"group": self.group}

    def note(self, whose: str, before: float, after: float) -> Note:
        what, kept, cause = {
            REPLICATES: ("Many items have near-duplicates", "those kept in one fold", "they are replicates"),
            BLOCKS: (
                "Adjacent rows are alike and share labels",
                "blocks of rows held out",
                "they are in time order",
            ),
        }.get(
            self.group,
            (f"Column {self.group!r} repeats", "equal values kept in one fold", "each value is one subject"),
        )
        step = "extend the groups to cover this" if self.has_own_groups else f"set group to {self.group!r}"
        return Note(
            self.cause,
            f"{what}, so the scores may be too optimistic. With {kept}, {whose} {self.metric.name} falls from "
            f"{self.metric.span(before, after, rough=True)}. If {cause}, {step}.",
        )


def leak_notes(leaks: list[Leak]) -> tuple[str, ...]:
    return tuple(leak.note("the nearest neighbours'", leak.before, leak.after) for leak in leaks)


def find_leaks_in_landmark_space(
    data: Dataset, target: Target, splits: list[Split], seed: int, landmarks: np.ndarray
) -> list[Leak]:
    """Only the landmarks' columns are asked for. Replicates are alike in those."""
    rows = np.unique(np.concatenate([side for split in splits for side in split]))
    places = np.zeros((len(data), len(landmarks)))
    places[rows] = data.block(rows, landmarks)
    places = np.minimum(places, ceilings_of(places[rows]))
    return find_leaks(NeighbourGraph(as_points(data, places), rows, seed), target, splits, seed)


def find_leaks(graph: NeighbourGraph, target: Target, splits: list[Split], seed: int) -> list[Leak]:
    """At most one leak of each cause."""
    data, rng, splits = graph.data, np.random.default_rng(seed), splits[:_MOST_SPLITS]
    asked = [rng.permutation(np.intersect1d(test, graph.pool))[: _MOST_ASKED // len(splits)] for _, test in splits]
    if len(scored := np.concatenate(asked)) < _LEAST_ITEMS:
        return []
    vote, by_guessing = Vote.among(target, graph.pool), target.guess_errors(scored)

    def errors_apart(groups: np.ndarray | None) -> np.ndarray:
        """Each asked item's part of the error, when its own group has no vote."""
        near = (graph.voters(rows, train, groups) for rows, (train, _) in zip(asked, splits, strict=True))
        return target.errors(np.vstack([vote.scores(one) for one in near]), scored)

    def rises(before: np.ndarray, after: np.ndarray) -> bool:
        least = max(LEAST_FALL, _LEAST_SHARE_OF_SKILL * (by_guessing.sum() - before.sum()))
        return Difference.between(before, after).is_clear(_STANDARD_ERRORS, least)

    def leak(cause: Literal["replicates", "order"], group: str, groups: np.ndarray, after: np.ndarray) -> Leak:
        # Joined only now: a few chance pairs can chain large groups into one, which would look like a fall.
        scores = 1 - float(as_split.sum()), 1 - float(after.sum())
        return Leak(cause, group, joined(groups, data.groups), data.groups is not None, *scores, target.metric)

    as_split = so_far = errors_apart(None)
    leaks: list[Leak] = []
    if not rises(as_split, by_guessing):  # there is nothing to lose
        return leaks
    for group, groups in _repeats(graph):
        # A column can be acted on with certainty, so it stands unless a later guess explains clearly more.
        if rises(so_far, after := errors_apart(groups)):
            leaks, so_far = [leak("replicates", group, groups, after)], after
    if (runs := blocks(data.codes)) is not None and rises(so_far, after := errors_apart(runs)):
        leaks.append(leak("order", BLOCKS, runs, after))
    return leaks


def _repeats(graph: NeighbourGraph) -> Iterator[tuple[str, np.ndarray]]:
    """The columns whose equal values are most often nearest neighbours, then the near-duplicates."""
    data, firsts, columns = graph.data, graph.whole.positions[:, 0], []
    for name, column in data.metadata.items():
        values, distinct = pd.factorize(column)
        groups = np.where(values < 0, len(distinct) + np.arange(len(values)), values)
        if _LEAST_GROUPS <= len(distinct) < np.count_nonzero(values >= 0):
            groups = spread_over_classes(groups, data.codes, 0.75)
            columns.append((np.mean((groups[firsts] == groups[graph.pool]) & (firsts >= 0)), str(name), groups))
    columns.sort(key=lambda column: -column[0])
    yield from ((name, groups) for together, name, groups in columns[:_MOST_COLUMNS] if together >= LEAST_FALL)
    yield REPLICATES, replicates(graph)
