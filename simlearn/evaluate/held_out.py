"""The folds of a dataset, and the one loop over them. Every study asks `HeldOut` for its methods' predictions."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from simlearn.data import Dataset
from simlearn.data.neighbours import NeighbourGraph
from simlearn.data.sources.base import digest_of
from simlearn.data.splits import Split
from simlearn.data.target import Target
from simlearn.errors import InputError, name_some
from simlearn.evaluate.folds import all_labels, labelled_rows, reusable, splits_of
from simlearn.evaluate.leaks import Leak, landmarks_for_leaks, leaks_across, without_leaks
from simlearn.evaluate.outliers import find_outliers
from simlearn.evaluate.predictions import FoldAnswers, Predictions
from simlearn.evaluate.scored_rows import ScoredRows, scorable
from simlearn.learn.landmark_method import LandmarkMethod
from simlearn.learn.method import Method, Predictor, TrainingSet
from simlearn.learn.options import USUAL_COUNT
from simlearn.learn.rule import LandmarkPredictor
from simlearn.parallel import run_each
from simlearn.progress import each, step
from simlearn.results.notes import Note
from simlearn.solvers.linear_algebra import one_blas_thread

Outcome = TypeVar("Outcome")

ENOUGH_FOR_A_MODEL = 3_000
"""Each fold costs a model a whole fit, so it is scored on no more folds than hold this many items."""

_FEW_GROUPS = 15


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
    """The folds that these are some of."""
    searched: int = USUAL_COUNT
    """The landmarks that a search for leaks may take."""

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

    def for_fit(self, enough: int | None = None) -> "HeldOut":
        """On large data, only the first folds. A stratum with one label is not scored."""
        if self.target.classes and any(len(np.unique(self.target.codes[train])) < 2 for train, _ in self.splits):
            raise InputError(
                "A fold leaves only one class to train on. "
                f"A class needs more than one {'item' if self.data.groups is None else 'group'}."
            )
        splits, notes = self.splits, self.data_notes
        if isinstance(self.cv, int):
            splits = splits[: self._folds_that_hold(enough or ENOUGH_FOR_A_MODEL)]
        if len(splits) < len(self.splits):
            scored = sum(len(test) for _, test in splits)
            notes += (f"The model's score rests on a sample of {scored:,} of the {len(self.rows):,} labelled items.",)
        if self.target.strata is not None:
            _, mixed, left_out = scorable(self.data, self.rows, splits, every_class=True)
            tests = np.concatenate([test for _, test in mixed])
            splits = [(train, own) for train, test in splits if len(own := test[np.isin(test, tests)])]
            notes += left_out
        return replace(self, splits=splits, data_notes=notes, whole=self)

    def _folds_that_hold(self, enough: int) -> int:
        held, labels = np.empty(0, dtype=int), len(np.unique(self.target.codes[self.rows]))
        for count, (_, test) in enumerate(self.splits, start=1):
            held = np.append(held, self.target.codes[test])
            if len(held) >= enough and len(np.unique(held)) == labels:  # a rare class must not go unscored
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
        return ScoredRows.of(self.data, self.target, self.splits, self.seed)

    @cached_property
    def graph(self) -> NeighbourGraph:
        return NeighbourGraph(self.data, self.usable, self.seed)

    @property
    def leaks(self) -> list[Leak]:
        """Those that are left, across a split or groups that the user gave. Other folds were made free of them."""
        data = self.data
        if self.whole is not None:
            return self.whole.leaks
        if data._info.separation.is_settled or (isinstance(self.cv, int) and not self.is_fixed and data.groups is None):
            return []
        search = partial(leaks_across, data, self.splits, self.cv, self.seed, self.searched)
        with step(0.0, 0.0):
            return data._memory.once((self._key, Leak, self.searched), search)

    @property
    def notes(self) -> tuple[str, ...]:
        """What every result on these folds must say."""
        return (*self.data_notes, *(leak.note for leak in self.leaks))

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
        """Those of each method, computed once for whichever study asks. Only a model keeps every class's score."""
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


def hold_out(data: Dataset, cv: Any = 5, seed: int = 0, method: LandmarkMethod | None = None) -> HeldOut:
    """The same folds for the same arguments. A fixed split replaces them, and `cv` splits its training side.

    Under a slow similarity, `method` limits the calls that the search for leaks may make.
    """
    rows, cv = labelled_rows(data), reusable(cv, data, seed)
    data = without_leaks(data, cv, seed, searched := landmarks_for_leaks(data, method))
    splits, notes = splits_of(data, cv, seed), data.reading.notes
    if data.groups is not None and (count := len(np.unique(data.groups[rows]))) < _FEW_GROUPS:
        notes += (
            f"Each group counts as one item and there are only {count}, so the uncertainty is wide. "
            "More groups would narrow it; more items in these groups would not.",
        )
    if data._info.separation.too_near is not None:
        lost = np.mean([len(rows) - len(train) - len(test) for train, test in splits])
        text = f"On average, {lost:,.0f} of the {len(rows):,} labelled items were too near to a fold to train on."
        notes += (Note("too_near", text),) if lost else ()
    return HeldOut(
        data, Target.of(data).only(rows), splits, seed, cv, data.is_test is not None, notes, searched=searched
    )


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
            is_a_model = isinstance(method, LandmarkMethod) and method.calibrate
            answers.append(FoldAnswers.of(held_out.scored, fold.number, predictor, fold.data, is_a_model))
    fold.training.blocks.clear()
    return answers
