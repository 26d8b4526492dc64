"""Studying a costly similarity: every pair if there is time, and otherwise every item against a few landmarks."""

from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.data.reading import Reading
from simlearn.data.sources.pair_memo import pairs_on
from simlearn.errors import InputError
from simlearn.learn.method import TrainingSet
from simlearn.learn.options import whole_number
from simlearn.learn.validation import spread_landmarks
from simlearn.progress import duration, step
from simlearn.results.notes import Note

# Coarse steps, so that the noise of a timing seldom changes the plan.
_SAMPLE_SIZES = (3_000, 2_000, 1_000, 500, 250, 100)
_LANDMARK_COUNTS = (2_000, 1_000, 400, 200, 100, 50, 30)
_SIZES_AGAINST_LANDMARKS = (100_000, 30_000, 10_000, 3_000, 1_000)
_MOST_PAIRS = 30_000_000
_SECONDS_ON_ONE_CORE = 180
_LEAST_PER_CLASS, _LEAST_LANDMARKS_PER_CLASS = 5, 3
_SECONDS_WORTH_WORKERS = 10


@dataclass(frozen=True, eq=False)
class PairPlan:
    """The items that a study will use, and what their pairs will cost."""

    rows: np.ndarray
    pairs: int
    seconds: float
    notes: tuple[str, ...]
    landmarks: int | None = None
    """How many items the others are compared with, if not all."""

    @property
    def is_long(self) -> bool:
        return self.seconds > _SECONDS_WORTH_WORKERS

    @property
    def estimate(self) -> str:
        against = "" if self.landmarks is None else f" with {self.landmarks:,} landmarks"
        cost = f"{self.pairs:,} pairs, about {duration(self.seconds)} on one core"
        return f"Comparing {len(self.rows):,} items{against} takes {cost}."


def plan_pairs(
    data: Dataset, max_items: int | None = None, unlabelled: bool = False, cv: object = 5, every_pair: bool = False
) -> PairPlan | None:
    """None where there is nothing to compute. The plan does not depend on a study's seed, so studies share its pairs.

    A study that needs `every_pair` of its items takes a sample of them, and so does one that was given `max_items`.
    """
    if not isinstance(data, Dataset):
        raise InputError(f"Expected a Dataset, from load, from_matrix or from_items, but got a {type(data).__name__}.")
    every_pair = every_pair or data.measure is None or (max_items is not None and can_split_a_sample(cv))
    if not data.costly or (data._is_comparable is not None and not every_pair):
        return None

    def pairs_of(count: int) -> int:
        return count * (count + 1) // 2 if data.is_symmetric else count**2

    def is_affordable(pairs: int) -> bool:
        return pairs <= _MOST_PAIRS and pairs * data.seconds_per_pair <= _SECONDS_ON_ONE_CORE

    total, landmarks = int(np.count_nonzero((data.codes >= 0) | unlabelled)), None
    sizes: tuple[int, ...] = (min(total, _SAMPLE_SIZES[0]), *_SAMPLE_SIZES)
    size = max((size for size in sizes if is_affordable(pairs_of(size))), default=_SAMPLE_SIZES[-1])
    if size < total and not every_pair:
        sizes = (total, *_SIZES_AGAINST_LANDMARKS)
        size = max((size for size in sizes if is_affordable(size * _LANDMARK_COUNTS[-1])), default=sizes[-1])
        size = min(size, total) if can_split_a_sample(cv) else total
        counts = (count for count in _LANDMARK_COUNTS if is_affordable(size * count))
        landmarks = next(counts, _LANDMARK_COUNTS[-1])
    rows, notes = _sample(data, size if max_items is None else max_items, unlabelled, cv)
    notes += unsampled_note(cv, max_items)
    if landmarks is None:
        return PairPlan(rows, pairs_of(len(rows)), pairs_of(len(rows)) * data.seconds_per_pair, notes)
    return PairPlan(rows, len(rows) * landmarks, len(rows) * landmarks * data.seconds_per_pair, notes, landmarks)


def can_compare_all(data: Dataset) -> bool:
    """Whether every pair of a slow similarity's items, labelled or not, is within the time that a study may take."""
    plan = plan_pairs(data, unlabelled=True, every_pair=True)
    return plan is None or len(plan.rows) == len(data)


def _sample(data: Dataset, size: int, unlabelled: bool, cv: object) -> tuple[np.ndarray, tuple[str, ...]]:
    wanted = np.random.default_rng(0).permutation(np.flatnonzero((data.codes >= 0) | unlabelled))
    if whole_number("max_items", size) >= len(wanted) or not can_split_a_sample(cv):
        return np.sort(wanted), ()
    text = f"The similarity is slow, so this rests on a sample of {size:,} of the {len(wanted):,} items."
    return np.sort(wanted[_priority(data.codes[wanted])[: int(size)]]), (Note("slow_sample", text),)


def can_split_a_sample(cv: object) -> bool:
    """A number of folds or a splitter can. Index pairs and a PredefinedSplit speak of every labelled row."""
    return isinstance(cv, Integral | None) or (hasattr(cv, "split") and not hasattr(cv, "test_fold"))


def unsampled_note(cv: object, max_items: int | None) -> tuple[str, ...]:
    if max_items is None or can_split_a_sample(cv):
        return ()
    return ("max_items was not applied, since the splits given as cv name every labelled item.",)


def _priority(codes: np.ndarray) -> np.ndarray:
    """A few of each class, then the other labelled items, then the unlabelled, each in the order given."""
    ranks = np.minimum(_ranks_in_class(codes), _LEAST_PER_CLASS)
    return np.argsort(np.where(codes < 0, _LEAST_PER_CLASS + 1, ranks), kind="stable")


def _ranks_in_class(codes: np.ndarray) -> np.ndarray:
    return pd.Series(codes).groupby(codes).cumcount().to_numpy()


def precompute_pairs(
    data: Dataset, cv: object = 5, max_items: int | None = None, unlabelled: bool = False, n_jobs: int | None = None
) -> tuple[Dataset, np.ndarray]:
    """A dataset that is cheap to study, and the positions in `data` of its items."""
    plan = plan_pairs(data, max_items, unlabelled, cv)
    if plan is None:
        return data, np.arange(len(data))
    with step(doing=plan.estimate):
        if plan.landmarks is None:
            return data.computed(plan.rows, plan.notes, n_jobs), plan.rows
        with pairs_on(n_jobs):
            return _against_landmarks(_with_notes(data.take(plan.rows), plan.notes), plan.landmarks), plan.rows


def sample_for_models(data: Dataset, cv: object, max_items: int | None, unlabelled: bool) -> Dataset:
    """A model asks only for its landmarks' columns. So nothing is computed ahead, and a sample must be asked for."""
    if max_items is None or not getattr(data, "costly", False):
        return data
    rows, notes = _sample(data, max_items, unlabelled, cv)
    return _with_notes(data.take(rows), notes + unsampled_note(cv, max_items))


def _with_notes(data: Dataset, notes: tuple[str, ...]) -> Dataset:
    return replace(data, reading=data.reading + Reading(notes=notes))


def _against_landmarks(data: Dataset, count: int) -> Dataset:
    """The landmarks are those of the default model, and a few more of any class that is short of them."""
    everyone, labelled = np.arange(len(data)), np.flatnonzero(data.codes >= 0)
    with step(0.0, 0.8):
        if len(labelled):
            landmarks = spread_landmarks(TrainingSet.of(data, labelled), count)
        else:
            landmarks = np.random.default_rng(0).permutation(everyone)[:count]
    order = np.append(landmarks, np.random.default_rng(0).permutation(np.setdiff1d(labelled, landmarks)))
    is_comparable = np.isin(everyone, landmarks)
    is_comparable[order[_ranks_in_class(data.codes[order]) < _LEAST_LANDMARKS_PER_CLASS]] = True
    with step(0.8, 1.0):
        data.block(everyone, np.flatnonzero(is_comparable))
    return replace(data, _is_comparable=is_comparable)
