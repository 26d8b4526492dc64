"""Validation folds inside a training set. Each chooses its own landmarks, since choosing them may use labels."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from numbers import Integral
from typing import NamedTuple

import numpy as np

from simlearn.data.splits import Split, make_splits, population_weights, stratified_sample
from simlearn.learn.calibration import Validated
from simlearn.learn.landmarks import LandmarkChooser, LandmarkPlan, LandmarkSet
from simlearn.learn.learners import Learner, Problem
from simlearn.learn.maps import MapKind
from simlearn.learn.method import TrainingSet
from simlearn.learn.rule import Head, Rule
from simlearn.learn.samplers import Pool
from simlearn.progress import each, report

# Past this many rows another fold rarely changes a choice. On a sparse similarity folds are cheap, and more are used.
_ENOUGH_ROWS = 600
_MOST_FITTED, _MOST_SCORED = 6_000, 3_000


@dataclass(frozen=True, eq=False)
class WeightedRows:
    """Positions in the dataset, and the weight of each."""

    positions: np.ndarray
    weights: np.ndarray

    def __len__(self) -> int:
        return len(self.positions)

    def take(self, chosen: np.ndarray | slice) -> "WeightedRows":
        return WeightedRows(self.positions[chosen], self.weights[chosen])

    def sample(self, codes: np.ndarray, size: int, rng: np.random.Generator) -> "WeightedRows":
        own = codes[self.positions]
        kept = stratified_sample(own, size, rng)
        stands_for = population_weights(own, kept)
        return WeightedRows(self.positions[kept], self.weights[kept] * stands_for / stands_for.mean())


class ValidationSplit(NamedTuple):
    """On large data `fitted` is a sample of the training side, `everyone`, and `scored` is a sample too."""

    fitted: WeightedRows
    scored: WeightedRows
    everyone: WeightedRows


def validation_splits(training: TrainingSet, weights: np.ndarray) -> list[ValidationSplit]:
    """As many splits as hold enough rows; none if the rows are too few to hold any out."""
    data, rows, rng = training.data, WeightedRows(training.rows, weights), np.random.default_rng(training.seed)
    codes = training.target.codes
    groups = None if data.groups is None else data.groups[training.rows]
    if groups is not None and len(np.unique(groups)) < 2:
        return []
    splits: list[ValidationSplit] = []
    enough = _MOST_SCORED if data.links else _ENOUGH_ROWS
    for split in make_splits(training.cv, codes[training.rows], groups, rng):
        train, scored = map(rows.take, _with_every_class(split, codes[training.rows], groups))
        if len(scored):
            samples = train.sample(codes, _MOST_FITTED, rng), scored.sample(codes, _MOST_SCORED, rng)
            splits.append(ValidationSplit(*samples, train))
        if isinstance(training.cv, Integral | None) and sum(len(one.scored) for one in splits) >= enough:
            break
    return splits


def _with_every_class(split: Split, codes: np.ndarray, groups: np.ndarray | None) -> Split:
    """Move a class that the training side lacks over to it, with its groups."""
    train, scored = split
    units = np.arange(len(codes)) if groups is None else groups
    moved = np.isin(units, units[~np.isin(codes, codes[train])])
    return np.union1d(train, np.flatnonzero(moved)), scored[~moved[scored]]


@dataclass(frozen=True, eq=False)
class Embedded:
    """Rows as their similarities to some landmarks: all that a learner needs."""

    landmarks: LandmarkSet
    similarities: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    seed: int

    def heads(
        self, kind: MapKind, learner: Learner, tasks: np.ndarray, guess: np.ndarray | None = None
    ) -> Callable[[float], tuple[Head, ...]]:
        """C -> the fitted heads of `tasks`. `guess` holds an earlier fit's scores of these rows, to start from."""
        maps = self.landmarks.maps
        if len(maps) == 1:
            parts = [(tasks, maps[0].under(kind))]
        else:
            parts = [(np.array([task]), maps[task].under(kind)) for task in tasks]
        prepared = []
        for own, features in each(parts):
            start = None if guess is None else guess[:, own]
            problem = Problem(features(self.similarities), self.y[:, own], self.weights, self.seed, start)
            prepared.append((own, features, learner.prepare(problem)))
        return lambda C: tuple(Head(own, features, fit(C), C) for own, features, fit in each(prepared))


class ValidationFold:
    """Rows to fit on and rows to score. Similarities to a sampler's landmarks are computed once for every count."""

    def __init__(self, training: TrainingSet, split: ValidationSplit, unlabelled: np.ndarray, number: int) -> None:
        self.fitted, self.scored, self.everyone = split
        self.target, self.seed, self._blocks = training.target, training.seed, training.blocks
        self.data = training.data.fitted_on(self.fitted.positions)
        pool = Pool(self.data, self.target, np.append(self.fitted.positions, unlabelled))
        self.chooser = LandmarkChooser(pool, (self.seed, number), self.data.blend.width)
        self.landmarks = cache(self.chooser.choose)

    def embed(self, plan: LandmarkPlan) -> tuple[Embedded, np.ndarray]:
        """The rows to fit on, and the scored rows' similarities to the same landmarks."""
        landmarks, rows = self.landmarks(plan), np.append(self.fitted.positions, self.scored.positions)
        if plan.n_pairs is None:
            block = self._extended_block(rows, landmarks.positions, plan.sampler.name)
        else:
            block = self.data.to_landmarks(rows, landmarks.positions)
        return self._embedded(landmarks, self.fitted, block[: len(self.fitted)]), block[len(self.fitted) :]

    def embed_rows(self, landmarks: LandmarkSet, rows: WeightedRows) -> Embedded:
        return self._embedded(landmarks, rows, self.data.to_landmarks(rows.positions, landmarks.positions))

    def _extended_block(self, rows: np.ndarray, landmarks: np.ndarray, sampler: str) -> np.ndarray:
        """The columns of the sampler's last landmarks are used again, where these begin alike."""
        known, block = self._blocks.get((self.chooser, sampler), (landmarks[:0], np.empty((len(rows), 0))))
        shared = min(len(known), len(landmarks))
        if not np.array_equal(known[:shared], landmarks[:shared]):
            shared = 0
        block = block[:, : self.data.blend.width * shared]
        if shared < len(landmarks):
            added = self.data.to_landmarks(rows, landmarks[shared:])
            block = np.hstack([block, added]) if shared else added
            self._blocks[self.chooser, sampler] = landmarks, block
        return block

    def _embedded(self, landmarks: LandmarkSet, rows: WeightedRows, similarities: np.ndarray) -> Embedded:
        return Embedded(landmarks, similarities, self.target.encode(rows.positions), rows.weights, self.seed % 2**32)


class Validation:
    """The validation folds of a training set, and `whole`: all its rows, as a fold that scores none."""

    def __init__(self, training: TrainingSet, weights: np.ndarray, unlabelled: np.ndarray, refit: bool) -> None:
        """Without `refit`, the first fold stands for the whole."""
        self.training, self.target, self.weights, self._unlabelled = training, training.target, weights, unlabelled
        rows = WeightedRows(training.rows, weights)
        if refit or not self.folds:
            self.whole = ValidationFold(training, ValidationSplit(rows, rows.take(slice(0)), rows), unlabelled, 0)
        else:
            self.whole = self.folds[0]

    @cached_property
    def folds(self) -> list[ValidationFold]:
        splits = enumerate(validation_splits(self.training, self.weights), start=1)
        return [ValidationFold(self.training, split, self._unlabelled, number) for number, split in splits]

    def judge(self, scores: np.ndarray) -> Validated:
        """`scores` are those of every fold's scored rows, end to end."""
        rows = np.concatenate([fold.scored.positions for fold in self.folds])
        weights = np.concatenate([fold.scored.weights for fold in self.folds])
        return Validated.of(self.target, scores, rows, weights / weights.sum())

    def skipped(self) -> Validated:
        """For a model that is not calibrated."""
        return Validated.of(self.target, np.empty((0, self.target.tasks)), np.empty(0, dtype=int), np.empty(0))

    def try_each_C(
        self, plan: LandmarkPlan, kind: MapKind, learner: Learner, Cs: Sequence[float]
    ) -> Iterator[Validated]:
        """A linear model at each C in turn. Each is fitted only when it is asked for."""
        prepared = []
        for fold in self.folds:
            report(0.0, "Comparing the items")
            embedded, scored = fold.embed(plan)
            fit = embedded.heads(kind, learner, np.arange(self.target.tasks))
            prepared.append((fit, [features.under(kind)(scored) for features in embedded.landmarks.maps]))
        for C in Cs:
            by_fold = [
                np.hstack([head.scorer(X) for head, X in zip(fit(C), features, strict=True)])
                for fit, features in each(prepared)
            ]
            yield self.judge(np.concatenate(by_fold))


@dataclass(frozen=True, eq=False)
class Candidate:
    """A model with all its choices made, before it is fitted to every training row."""

    count: int
    validate: Callable[[], Validated]
    """It remembers its answer, which is found only if some choice needs it."""
    build: Callable[[], Rule]
    at: Callable[[int], "Candidate"]
    """The same kind of model with another count."""

    @property
    def validated(self) -> Validated:
        return self.validate()

    @property
    def errors(self) -> np.ndarray:
        return self.validated.errors
