"""The folds of a dataset, and the one loop over them. Every study asks `HeldOut` for its methods' predictions."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from numbers import Integral
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.data.item_info import NOT_ADJUSTED
from simlearn.data.neighbours import NeighbourGraph
from simlearn.data.sources.base import digest_of
from simlearn.data.splits import Split, fixed_split, make_splits
from simlearn.data.target import Target
from simlearn.errors import InputError, name_some
from simlearn.evaluate.leaks import Leak, find_leaks, find_leaks_in_landmark_space, leak_notes
from simlearn.evaluate.outliers import find_outliers
from simlearn.evaluate.predictions import FoldAnswers, Predictions
from simlearn.evaluate.scored_rows import ScoredRows, scorable
from simlearn.learn.landmark_method import LandmarkMethod
from simlearn.learn.method import Method, Predictor, TrainingSet
from simlearn.learn.rule import LandmarkPredictor
from simlearn.learn.validation import spread_landmarks
from simlearn.parallel import run_each
from simlearn.progress import each, step
from simlearn.solvers.linear_algebra import one_blas_thread

Outcome = TypeVar("Outcome")

ENOUGH_FOR_A_MODEL = 3_000
"""Each fold costs a model a whole fit, so it is scored on no more folds than hold this many items."""

_LEAST_NUMBERS = 6
_FEW_GROUPS = 15
# Up to so many items, the search for leaks is as quick on the whole matrix as in landmark space.
_MOST_SEARCHED_EXACTLY = 6_000
LANDMARKS_FOR_LEAKS, _CHEAP_LANDMARKS_FOR_LEAKS = 20, 100


@dataclass(frozen=True, eq=False)
class Fold:
    number: int
    training: TrainingSet
    test: np.ndarray

    @property
    def train(self) -> np.ndarray:
        return self.training.rows

    @property
    def data(self) -> Dataset:
        """Under a similarity that has seen no label but those of `train`."""
        return self.training.fitted_data


@dataclass(frozen=True, eq=False)
class ScoredModel:
    """The model that is fitted to all labels, and what the same method predicts without each fold."""

    predictor: LandmarkPredictor
    predictions: Predictions

    @property
    def count(self) -> int:
        return self.predictor.comparisons


@dataclass(frozen=True, eq=False)
class HeldOut:
    """All rows are positions in `data`. Make one with `hold_out`, and take it `for_check()` or `for_models()`."""

    data: Dataset
    target: Target
    splits: list[Split]
    seed: int
    cv: Any = 5
    """How the model that is fitted to all labels validates its choices."""
    is_fixed: bool = False
    """Whether the one split is the data's own. That model then leaves out the test side too."""
    data_notes: tuple[str, ...] = ()
    outliers: dict[int, float] = field(default_factory=dict)
    """The items that no split trains on, since their typical value lies far out."""
    whole: "HeldOut | None" = None
    """The folds that these are some of, whose leaks are these folds' too."""

    def for_check(self) -> "HeldOut":
        """Without the classes and strata that cannot be scored. No outlier is trained on."""
        outliers = find_outliers(self.data, self.rows)
        splits = [(np.setdiff1d(train, list(outliers), assume_unique=True), test) for train, test in self.splits]
        rows, splits, notes = scorable(self.data, self.rows, splits)
        target = self.target.only(rows)
        return replace(self, target=target, splits=splits, data_notes=self.data_notes + notes, outliers=outliers)

    def for_models(self) -> "HeldOut":
        """`for_fit`, where the score can be held against guessing."""
        held_out = self.for_fit()
        if len(np.unique(self.target.labels[held_out.scored.rows])) < 2:
            raise InputError("The held-out items all have the same label, so nothing can be scored.")
        return held_out

    def for_fit(self) -> "HeldOut":
        """Without strata. On large data, only the first folds."""
        if self.target.classes and any(len(np.unique(self.target.codes[train])) < 2 for train, _ in self.splits):
            raise InputError(
                "A fold leaves only one class to train on. "
                f"A class needs more than one {'item' if self.data.groups is None else 'group'}."
            )
        splits, notes = self.splits, self.data_notes
        if isinstance(self.cv, int):
            splits = splits[: self._folds_enough_for_a_model()]
        if len(splits) < len(self.splits):
            scored = sum(len(test) for _, test in splits)
            notes += (f"The model's score rests on a sample of {scored:,} of the {len(self.rows):,} labelled items.",)
        if self.target.strata is not None:
            notes += (NOT_ADJUSTED,)
        return replace(self, target=self.target.within(None), splits=splits, data_notes=notes, whole=self)

    def _folds_enough_for_a_model(self) -> int:
        held, labels = np.empty(0, dtype=int), len(np.unique(self.target.codes[self.rows]))
        for count, (_, test) in enumerate(self.splits, start=1):
            held = np.append(held, self.target.codes[test])
            if len(held) >= ENOUGH_FOR_A_MODEL and len(np.unique(held)) == labels:  # a rare class must not go unscored
                return count
        return len(self.splits)

    @cached_property
    def rows(self) -> np.ndarray:
        """The labelled items."""
        return np.flatnonzero(self.target.codes >= 0)

    @cached_property
    def usable(self) -> np.ndarray:
        """Those that may be trained on."""
        return np.setdiff1d(self.rows, list(self.outliers), assume_unique=True)

    @cached_property
    def scored(self) -> ScoredRows:
        return ScoredRows.of(self.target, self.splits, self.data.groups, self.seed)

    @cached_property
    def graph(self) -> NeighbourGraph:
        return NeighbourGraph(self.data, self.usable, self.seed)

    @property
    def leaks(self) -> list[Leak]:
        return self.leaks_by(None)

    def leaks_by(self, landmarks: np.ndarray | None) -> list[Leak]:
        """They are sought once. A slow similarity takes the `landmarks` whose columns have been paid for, if any."""
        if self.whole is not None:
            return self.whole.leaks_by(landmarks)

        data, memory = self.data, self.data._memory
        if not data.costly and (data.links is not None or len(self.usable) <= _MOST_SEARCHED_EXACTLY):
            return memory.once((self._key, Leak), lambda: find_leaks(self.graph, self.target, self.splits, self.seed))
        count = LANDMARKS_FOR_LEAKS if data.costly else _CHEAP_LANDMARKS_FOR_LEAKS
        with step(0.0, 0.0):
            if landmarks is None or not data.costly:
                # Where the check has paid for a few columns, it chose them under the default folds and seed.
                is_limited = data._is_comparable is not None
                training = (
                    TrainingSet.of(data, np.flatnonzero(data.codes >= 0)) if is_limited else self.final_training_set()
                )
                landmarks = spread_landmarks(training, count)
            chosen = landmarks[:count]
            search = partial(find_leaks_in_landmark_space, data, self.target, self.splits, self.seed, chosen)
            return memory.once((self._key, Leak, chosen.tobytes()), search)

    def notes_by(self, method: LandmarkMethod) -> tuple[str, ...]:
        """`notes`, at no more calls of a slow similarity than the method makes."""
        landmarks = self.fitted(method).rule.landmarks if self.data.costly else None
        return self.data_notes + leak_notes(self.leaks_by(landmarks))

    @property
    def warnings(self) -> tuple[str, ...]:
        """Why scores on these folds may be too optimistic."""
        return leak_notes(self.leaks)

    @property
    def notes(self) -> tuple[str, ...]:
        """What every result on these folds must say."""
        return self.data_notes + self.warnings

    def groups_of(self, rows: np.ndarray) -> np.ndarray | None:
        return None if self.data.groups is None else self.data.groups[rows]

    def code_of(self, label: Any) -> int:
        """A class by its value, or by its text as a command line gives it."""
        for code, known in enumerate(self.target.classes):
            if str(known) == str(label) or known == label:
                return code
        raise InputError(f"There is no class {label!r} to score. The classes are {name_some(self.target.classes, 10)}.")

    def check_no_overlap(self, study: str) -> None:
        if len(np.unique(self.scored.rows)) < len(self.scored):
            raise InputError(f"{study} needs test sets that do not overlap. Give cv a number of folds.")

    def fold(self, number: int) -> Fold:
        """Made anew. Whoever keeps it keeps the work that methods share on its training set."""
        train, test = self.splits[number]
        if self.is_fixed:  # this is the final model's training set, so that model is the one that is scored
            training = replace(self.final_training_set(), rows=train, target=self.target.known(train))
        else:
            data, unlabelled = self.data.fitted_on(train), np.flatnonzero(self.data.codes < 0)
            training = TrainingSet.of(data, train, self.seed + number, target=self.target, unlabelled=unlabelled)
            if data is self.data and data.costly_to_predict:  # a mix's weights would tell of the fold's labels
                training = replace(training, parent=self.final_training_set())
        return Fold(number, training, np.sort(test))

    def folds(self) -> list[Fold]:
        return [self.fold(number) for number in range(len(self.splits))]

    def final_training_set(self) -> TrainingSet:
        return all_labels(self.data, self.cv, self.seed)

    def run(
        self, work: Callable[[Fold], Outcome], n_jobs: int | None = None, folds: Sequence[Fold] | None = None
    ) -> Iterator[Outcome]:
        """`work` on each fold, in order. Kept `folds` save the work of an earlier run, but cannot go to a worker.

        Nor do the folds of a slow similarity, since each worker would compute the same pairs. Its pairs go instead.
        """
        n_jobs = 1 if folds or self.data.costly else n_jobs
        return run_each(_on_fold, (self, work), folds or range(len(self.splits)), n_jobs)

    def pool(self, predictors: Sequence[tuple[Fold, Predictor]]) -> Predictions:
        """The predictions of each fold's predictor, with every class's score."""
        answers = [FoldAnswers.of(self.scored, fold.number, own, fold.data, True) for fold, own in each(predictors)]
        return Predictions.pooled(self.scored, answers)

    def cross_validate(self, method: Method) -> Predictions:
        """The same from a method. Unlike `predictions`, it is not remembered."""
        with step(0.0, 0.9):
            predictors = list(self.run(lambda fold: (fold, method.fit(fold.training))))
        with step(0.9, 1.0):
            return self.pool(predictors)

    def predictions(
        self, methods: Sequence[Method], n_jobs: int | None = None, folds: Sequence[Fold] | None = None
    ) -> list[Predictions]:
        """Those of each method, without every class's score. They are computed once, for whichever study asks."""
        memory = self.data._memory
        found = {method: memory.get((self._key, method)) for method in methods}
        if new := [method for method, known in found.items() if known is None]:
            by_fold = list(self.run(partial(_answer, self, new), n_jobs, folds))
            for method, answers in zip(new, zip(*by_fold, strict=True), strict=True):
                found[method] = memory.keep((self._key, method), Predictions.pooled(self.scored, answers))
        return [found[method] for method in methods]

    def fitted(self, method: LandmarkMethod, fold: Fold | None = None) -> LandmarkPredictor:
        """The method fitted to a fold's training set, or to all labels. That too is done once."""
        key = self._key_of_a_fit(method, fold)
        return self.data._memory.once(key, lambda: method.fit(fold.training if fold else self.final_training_set()))

    def model(
        self, method: LandmarkMethod, n_jobs: int | None = None, folds: Sequence[Fold] | None = None
    ) -> ScoredModel:
        """The model's count and score, as every study states them."""
        share = 1.0 if self.is_fixed else 1 / (1 + len(self.splits))
        with step(0.0, share):
            predictor = self.fitted(method)
        with step(share, 1.0):
            return ScoredModel(predictor, *self.predictions([method], 1 if self.is_fixed else n_jobs, folds))

    @cached_property
    def _key(self) -> str:
        """What the dataset remembers the work on these folds by."""
        sides = [side for split in (*self.splits, *([] if isinstance(self.cv, int) else self.cv)) for side in split]
        folds = self.cv if isinstance(self.cv, int) else None
        return digest_of([self.seed, folds, self.is_fixed, self.target.codes, self.target.strata, *sides])

    def _key_of_a_fit(self, method: Method, fold: Fold | None) -> Hashable:
        return self._key, method, None if fold is None or self.is_fixed else fold.number


def hold_out(data: Dataset, cv: Any = 5, seed: int = 0) -> HeldOut:
    """The same folds for the same arguments. A fixed split replaces them, and `cv` splits its training side."""
    rows, cv, is_fixed = _labelled_rows(data), reusable(cv, data, seed), data.is_test is not None
    groups = None if data.groups is None else data.groups[rows]
    if is_fixed:
        train, test, _ = fixed_split(data.codes, data.is_test, data.groups)
        splits = [(train, test)]
    else:
        cells = data.codes[rows]
        if data.strata is not None and isinstance(cv, int):  # each stratum is spread over the folds
            cells = cells * (data.strata.max() + 1) + pd.factorize(data.strata[rows])[0]
        splits = [
            (rows[train], rows[test]) for train, test in make_splits(cv, cells, groups, np.random.default_rng(seed))
        ]
    notes = data.reading.notes
    if groups is not None and (count := len(np.unique(groups))) < _FEW_GROUPS:
        notes += (
            f"Each group counts as one item and there are only {count}, so the uncertainty is wide. "
            "More groups would narrow it; more items in these groups would not.",
        )
    return HeldOut(data, Target.of(data).only(rows), splits, seed, cv, is_fixed, notes)


def all_labels(data: Dataset, cv: Any, seed: int) -> TrainingSet:
    """What the final model learns from: all but a test side. It exists also where the labels are too few for folds."""
    rows, _, unlabelled = fixed_split(data.codes, data.is_test, data.groups)
    target = Target.of(data).within(None).only(np.flatnonzero(data.codes >= 0))
    return TrainingSet.of(data, rows, seed, target=target, unlabelled=unlabelled, cv=reusable(cv, data, seed))


def reusable(cv: Any, data: Dataset, seed: int) -> int | list[Split]:
    """A `cv` that gives several studies the same splits, as a splitter or a generator may not."""
    if isinstance(cv, Integral | None):
        return 5 if cv is None else int(cv)
    rows, _, _ = fixed_split(data.codes, data.is_test, data.groups)
    groups = None if data.groups is None else data.groups[rows]
    return make_splits(cv, data.codes[rows], groups, np.random.default_rng(seed))


def _labelled_rows(data: Dataset) -> np.ndarray:
    rows = np.flatnonzero(data.codes >= 0)
    if not len(rows):
        raise InputError("No item has a label, so there is nothing to score.")
    if data.values is not None and len(rows) < _LEAST_NUMBERS:
        raise InputError(f"Only {len(rows)} items have a label. Testing a regression takes at least {_LEAST_NUMBERS}.")
    if np.bincount(data.codes[rows]).max() < 2:
        raise InputError(
            "Every item has a label of its own, so these are ids or measurements, not classes. "
            "To predict a number, set task to 'regression'."
        )
    return rows


@one_blas_thread()
def _on_fold(shared: tuple[HeldOut, Callable[[Fold], Outcome]], fold: Fold | int) -> Outcome:
    held_out, work = shared
    return work(fold if isinstance(fold, Fold) else held_out.fold(fold))


def _answer(held_out: HeldOut, methods: list[Method], fold: Fold) -> list[FoldAnswers]:
    answers = []
    for method in each(methods):
        with step(0.0, 0.95):
            predictor = held_out.data._memory.get(held_out._key_of_a_fit(method, fold)) or method.fit(fold.training)
        with step(0.95, 1.0):
            answers.append(FoldAnswers.of(held_out.scored, fold.number, predictor, fold.data, detailed=False))
    fold.training.blocks.clear()
    return answers
