"""Finding items that are not independent, which make any similarity look good, and keeping them in one fold.

Closeness alone proves nothing. A leak is a fall in held-out accuracy when the suspect groups are kept apart.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from numbers import Integral
from typing import Any, Literal

import numpy as np
import pandas as pd

from simlearn.data import Combination, Dataset
from simlearn.data.cut_off import clusters
from simlearn.data.neighbours import NeighbourGraph, as_points
from simlearn.data.reading import noted
from simlearn.data.regrouping import (
    BLOCKS,
    REPLICATES,
    blocks,
    in_blocks,
    joined,
    regrouped,
    replicates,
    settled,
    spread_over_classes,
)
from simlearn.data.splits import Split
from simlearn.data.target import Target
from simlearn.evaluate.folds import TooFewApart, all_labels, splits_of
from simlearn.io.names import names_a_subject
from simlearn.learn.choosing import Difference
from simlearn.learn.curved import Curved
from simlearn.learn.options import USUAL_COUNT, ModelOptions
from simlearn.learn.validation import spread_landmarks
from simlearn.learn.vote import Vote
from simlearn.progress import step
from simlearn.results.metrics import Metric
from simlearn.results.notes import Note

LEAST_FALL = 0.08
_LEAST_SHARE_OF_SKILL, _STANDARD_ERRORS = 0.2, 3.0
_MOST_ASKED, _MOST_SPLITS, _MOST_COLUMNS = 3_000, 10, 30
_LEAST_ITEMS, _LEAST_GROUPS, _LEAST_SUBJECTS = 12, 8, 4
# A column that is named as a subject is likely to leak, so it takes less proof.
_STANDARD_ERRORS_FOR_A_SUBJECT = 2.0
# A compared column with fewer values is a feature such as the occupation, unless it is named as a subject.
_LEAST_COMPARED_GROUPS = 30
# Up to so many items, the search is as quick on the whole matrix as in landmark space.
_MOST_SEARCHED_EXACTLY = 6_000
_FEWEST_LANDMARKS, _MOST_LANDMARKS = 20, 400
_KEPT_APART = {REPLICATES: "near-duplicates", BLOCKS: "adjacent rows"}


@dataclass(frozen=True, eq=False)
class Leak:
    """Groups that should not be split, and the neighbours' score before and after keeping them apart."""

    cause: Literal["replicates", "order"]
    group: str
    """The value of `load`'s option that keeps them apart: a column, or one of `regrouping`."""
    groups: np.ndarray = field(repr=False)
    before: float
    after: float
    metric: Metric

    @property
    def what(self) -> str:
        return _KEPT_APART.get(self.group, f"items of the same {self.group!r}")

    @property
    def note(self) -> Note:
        """For a split or groups that the user gave, which stand."""
        fall = self.metric.span(self.before, self.after, rough=True)
        return Note(
            self.cause,
            f"The split or groups that were given leave {self.what} on both sides. Without those, the nearest "
            f"neighbours' {self.metric.name} falls from {fall}.",
        )


def landmarks_for_leaks(data: Dataset, method: ModelOptions | None) -> int:
    """Each costs a slow similarity a call per item, so the search takes those that the model pays for anyway."""
    if method is None or not getattr(data, "costly", False):
        return USUAL_COUNT
    shares_them = method.sampler_name in ("auto", "spread") and method.n_pairs is None
    return (
        int(np.clip(method.budget or USUAL_COUNT, _FEWEST_LANDMARKS, USUAL_COUNT)) if shares_them else _FEWEST_LANDMARKS
    )


def without_leaks(data: Dataset, cv: Any, seed: int, count: int = USUAL_COUNT) -> Dataset:
    """The dataset whose folds every study uses. It is `data` itself where nothing leaks, or the folds are given."""
    if data._info.split_was_found:
        is_given = not isinstance(cv, Integral | None)
        decide = partial(_without_its_split, data, is_given, seed, count)
        with step(0.0, 0.0, "Looking for near-duplicates"):
            data = data._memory.once((_without_its_split, is_given, seed, count), decide) or data
    own = data._info.separation
    if not isinstance(cv, Integral | None) or data.is_test is not None or (own.is_settled and own.too_near is None):
        return data
    folds = 5 if cv is None else int(cv)
    with step(0.0, 0.0, "Looking for near-duplicates"):
        return (
            data._memory.once((without_leaks, folds, seed, count), partial(_regrouped, data, folds, seed, count))
            or data
        )


def _without_its_split(data: Dataset, folds_are_given: bool, seed: int, count: int) -> Dataset | Literal[False]:
    notes: list[str] = []
    if not folds_are_given:
        if data._info.separation.is_settled or not _can_be_searched(data):
            return False
        if not (leaks := leaks_across(data, splits_of(data, 5, seed), 5, seed, count)):
            return False
        notes = [f"The file's split has {leaks[0].what} on both sides, so folds take its place."]
    in_folds = data._with_info(replace(data._info, is_test=None, split_was_found=False))
    return replace(in_folds, reading=in_folds.reading + noted(*notes))


def _regrouped(given: Dataset, cv: int, seed: int, count: int) -> Dataset | Literal[False]:
    """Several similarities are searched in turn, so that all share the folds of any."""
    data, kept_apart = _in_clusters(given), []
    if not data._info.separation.is_settled and _can_be_searched(data):
        for name in data.members if isinstance(data, Combination) else [""]:
            member = data.members[name] if isinstance(data, Combination) else data
            for leak in member._memory.once((Leak, cv, seed, count), partial(_on_usual_folds, member, cv, seed, count)):
                if (changed := _without(data, leak, cv)) is not None:
                    data = changed
                    kept_apart += [leak.what] if leak.what not in kept_apart else []
    return data is not given and settled(data, *kept_apart, named_groups=given.groups)


def _can_be_searched(data: Dataset) -> bool:
    codes = data.codes[data.codes >= 0]
    has_folds = data.groups is None or len(np.unique(data.groups[data.codes >= 0])) > 1
    return has_folds and len(codes) >= _LEAST_ITEMS and np.bincount(codes).max() > 1


def _in_clusters(data: Dataset) -> Dataset:
    """Under `apart`, folds of whole clusters lose far fewer training items than random ones."""
    own = data._info.separation
    if own.too_near is None or data.groups is not None:
        return data
    if len(np.unique((groups := clusters(own.too_near))[data.codes >= 0])) == 1:
        raise TooFewApart.of(data)
    return regrouped(data, groups)


def _without(data: Dataset, leak: Leak, cv: int) -> Dataset | None:
    """None where the leak cuts across the groups so far, and the two together would leave little to train on."""
    if leak.cause == "order":
        return in_blocks(data, leak.groups if (stretches := blocks(data.codes, max(cv, 2))) is None else stretches)
    groups = joined(leak.groups, data.groups)
    sizes = np.bincount(groups[data.codes >= 0])
    if data.groups is not None and 2 * sizes.max() > sizes.sum():
        return None
    data, stretches = regrouped(data, groups), data._info.separation.blocks
    return data if stretches is None else in_blocks(data, stretches)


def _on_usual_folds(data: Dataset, cv: int, seed: int, count: int) -> list[Leak]:
    return leaks_across(data, splits_of(data, 5, seed), cv, seed, count)


def leaks_across(data: Dataset, splits: list[Split], cv: Any, seed: int, count: int) -> list[Leak]:
    """A slow similarity is searched by the first `count` landmarks of its default model."""
    rows = np.flatnonzero(data.codes >= 0)
    if data.costly_to_predict or (data.links is None and len(rows) > _MOST_SEARCHED_EXACTLY):
        if data._is_comparable is None:
            landmarks = spread_landmarks(all_labels(data, cv, seed), count)
        else:  # the check has paid for these
            landmarks = np.flatnonzero(data._is_comparable)[:_MOST_LANDMARKS]
        block, places = data.block(rows, landmarks), np.zeros((len(data), len(landmarks)))
        places[rows] = Curved().fit(block, 0, seed).place(block)  # replicates are alike in these too
        data = as_points(data, places / (np.abs(places).max() or 1.0))
    return find_leaks(NeighbourGraph(data, rows, seed), Target.of(data).only(rows), splits, seed)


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

    def rises(before: np.ndarray, after: np.ndarray, proof: float = _STANDARD_ERRORS) -> bool:
        least = max(LEAST_FALL, _LEAST_SHARE_OF_SKILL * (by_guessing.sum() - before.sum()))
        return Difference.between(before, after).is_clear(proof, least)

    def leak(cause: Literal["replicates", "order"], group: str, groups: np.ndarray, after: np.ndarray) -> Leak:
        return Leak(cause, group, groups, 1 - float(as_split.sum()), 1 - float(after.sum()), target.metric)

    as_split = so_far = errors_apart(None)
    leaks: list[Leak] = []
    has_a_subject = any(names_a_subject(str(name)) for name in data.metadata)
    if not rises(as_split, by_guessing, _STANDARD_ERRORS_FOR_A_SUBJECT if has_a_subject else _STANDARD_ERRORS):
        return leaks  # there is nothing to lose
    for group, groups in _repeats(graph):
        # A column can be acted on with certainty, so it stands unless a later guess explains clearly more.
        proof = _STANDARD_ERRORS_FOR_A_SUBJECT if names_a_subject(group) else _STANDARD_ERRORS
        if rises(so_far, after := errors_apart(groups), proof):
            leaks, so_far = [leak("replicates", group, groups, after)], after
    if (runs := blocks(data.codes)) is not None and rises(so_far, after := errors_apart(runs)):
        leaks.append(leak("order", BLOCKS, runs, after))
    return leaks


def _repeats(graph: NeighbourGraph) -> Iterator[tuple[str, np.ndarray]]:
    """The columns whose equal values are most often nearest neighbours, then the near-duplicates."""
    data, firsts, columns, features = graph.data, graph.whole.positions[:, 0], [], []
    for name, column in data.metadata.items():
        values, distinct = pd.factorize(column)
        groups = np.where(values < 0, len(distinct) + np.arange(len(values)), values)
        if name in data._info.compared and len(distinct) < _LEAST_COMPARED_GROUPS and not names_a_subject(str(name)):
            features.append(values)
        elif (
            (_LEAST_SUBJECTS if names_a_subject(str(name)) else _LEAST_GROUPS)
            <= len(distinct)
            < np.count_nonzero(values >= 0)
        ):
            groups = spread_over_classes(groups, data.codes, 0.75)
            columns.append((np.mean((groups[firsts] == groups[graph.pool]) & (firsts >= 0)), str(name), groups))
    columns.sort(key=lambda column: -column[0])
    yield from ((name, groups) for together, name, groups in columns[:_MOST_COLUMNS] if together >= LEAST_FALL)
    found = replicates(graph)
    if not any(_are_its_values(found, feature) for feature in features):
        yield REPLICATES, found


def _are_its_values(groups: np.ndarray, feature: np.ndarray) -> bool:
    """Whether the sets of near-duplicates are little more than the values of a feature, which new items will share."""
    is_shared = np.bincount(groups)[groups] > 1
    by_group = pd.Series(feature[is_shared]).groupby(groups[is_shared]).nunique()
    return bool((by_group == 1).all()) and len(by_group) <= 2 * len(np.unique(feature))
