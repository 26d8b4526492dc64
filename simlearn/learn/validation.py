"""Validation folds inside a training set. Each chooses its own landmarks, since choosing them may use labels."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from numbers import Integral
from typing import NamedTuple, cast

import numpy as np

from simlearn.data.splits import Split, make_splits, population_weights, stratified_sample
from simlearn.data.target import centred_within
from simlearn.errors import InputError
from simlearn.learn.calibration import Validated
from simlearn.learn.curved import CurvedMap, KernelBasis
from simlearn.learn.landmarks import LandmarkChooser, LandmarkPlan, LandmarkSet
from simlearn.learn.learners import Fit, Learner, Problem
from simlearn.learn.maps import FeatureMap, MapKind
from simlearn.learn.method import TrainingSet
from simlearn.learn.rule import Head, Rule
from simlearn.learn.samplers import SAMPLERS, Pool
from simlearn.progress import each, report
from simlearn.solvers.ridge import Linear

# Past this many rows another fold rarely changes a choice. On a sparse similarity folds are cheap, and more are used.
_ENOUGH_ROWS = 600
_MOST_FITTED, _MOST_SCORED = 6_000, 3_000
MOST_CENTRES = 4_000
"""Of the curved map. A fit's time grows as their square."""
CENTRES_FOR_A_SLOW_LEARNER = 300
# Settings rank alike on fewer centres: a third of the rows, within these bounds.
_CENTRES_OF_A_TRIAL = (1_000, 1_500)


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


def chooser_for_all(training: TrainingSet, with_unlabelled: bool) -> LandmarkChooser:
    """For the model that is fitted to all the training rows.

    Under a slow similarity, a fold takes the first of that model's landmarks that it may use. The folds take turns in
    giving one, so that five folds need only a quarter more than the model does.
    """
    data, parent, folds = training.fitted_data, None, None
    if training.parent is not None:
        parent = chooser_for_all(training.parent, with_unlabelled)
    elif data.costly_to_predict:
        folds = np.zeros(len(data), dtype=int)
        groups = None if data.groups is None else data.groups[training.rows]
        with suppress(InputError):  # one group gives no folds
            codes, rng = training.target.codes[training.rows], np.random.default_rng(training.seed)
            for number, (_, test) in enumerate(make_splits(training.cv, codes, groups, rng)):
                folds[training.rows[test]] = number
    items = np.append(training.rows, training.unlabelled) if with_unlabelled else training.rows
    return LandmarkChooser(Pool(data, training.target, items, folds), (training.seed, 0), data.blend.width, parent)


def spread_landmarks(training: TrainingSet, count: int) -> np.ndarray:
    """The first landmarks of a slow similarity's default model, whose columns are worth the most to have."""
    return chooser_for_all(training, False).choose(LandmarkPlan(SAMPLERS["spread"], count)).positions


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
    most_centres: int
    strata: np.ndarray | None = None
    """For a number. Only differences within a stratum are fitted, as if each had an intercept of its own."""

    def heads(
        self, kind: MapKind, learner: Learner, tasks: np.ndarray, guess: np.ndarray | None = None
    ) -> Callable[[float], tuple[Head, ...]]:
        """C -> the fitted heads of `tasks`. `guess` holds an earlier fit's scores of these rows, to start from."""
        maps = self.landmarks.maps
        parts = [(tasks, maps[0])] if len(maps) == 1 else [(np.array([task]), maps[task]) for task in tasks]
        centres, prepared = self.most_centres if learner.is_fast else CENTRES_FOR_A_SLOW_LEARNER, []
        for own, pairs in each(parts):
            features = pairs.fitted(kind, self.similarities, centres, self.seed)
            prepared.append((own, features, self._prepare(features, learner, own, guess)))
        return lambda C: tuple(Head(own, features, fit(C), C) for own, features, fit in each(prepared))

    def _prepare(self, features: FeatureMap, learner: Learner, tasks: np.ndarray, guess: np.ndarray | None) -> Fit:
        start = None if guess is None else guess[:, tasks]
        X = features(self.similarities)
        X = X if self.strata is None else centred_within(X, self.strata) + X.mean(axis=0)
        problem = Problem(X, self.y[:, tasks], self.weights, self.seed, start)
        if not (isinstance(features.kind, CurvedMap) and learner.is_fast):
            return learner.prepare(problem)
        basis = KernelBasis(features.kind)
        fit = learner.prepare(replace(problem, features=basis.features(problem.features)))
        return lambda C: basis.on_gaussians(cast(Linear, fit(C)))


class ValidationFold:
    """Rows to fit on and rows to score. Similarities to a sampler's landmarks are computed once for every count."""

    def __init__(
        self, training: TrainingSet, split: ValidationSplit, chooser: LandmarkChooser, lender: LandmarkChooser | None
    ) -> None:
        """A `lender` gives its own landmarks, where their sampler has seen no label. That costs no further call."""
        self.fitted, self.scored, self.everyone = split
        self.target, self.seed, self._blocks = training.target, training.seed, training.blocks
        self.data, self.chooser = chooser.pool.data, chooser

        def choose(plan: LandmarkPlan) -> LandmarkSet:
            is_lent = plan.sampler.is_shared and plan.n_pairs is None
            return (lender if lender is not None and is_lent else chooser).choose(plan)

        self.landmarks = cache(choose)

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
        centres = int(np.clip(len(rows) // 3, *_CENTRES_OF_A_TRIAL)) if len(self.scored) else MOST_CENTRES
        y = self.target.encode(rows.positions)
        strata = None if self.target.classes or self.target.strata is None else self.target.strata[rows.positions]
        return Embedded(landmarks, similarities, y, rows.weights, self.seed % 2**32, centres, strata)


class Validation:
    """The validation folds of a training set, and `whole`: all its rows, as a fold that scores none."""

    def __init__(self, training: TrainingSet, weights: np.ndarray, with_unlabelled: bool, refit: bool) -> None:
        """Without `refit`, the first fold stands for the whole."""
        self.training, self.target, self.weights = training, training.target, weights
        self._unlabelled = training.unlabelled if with_unlabelled else training.unlabelled[:0]
        self._for_all, self._refit = chooser_for_all(training, with_unlabelled), refit
        rows = WeightedRows(training.rows, weights)
        if refit or not self.folds:
            self.whole = ValidationFold(training, ValidationSplit(rows, rows.take(slice(0)), rows), self._for_all, None)
        else:
            self.whole = self.folds[0]

    @cached_property
    def folds(self) -> list[ValidationFold]:
        """Under a slow similarity they borrow the landmarks of the whole."""
        folds: list[ValidationFold] = []
        for number, split in enumerate(validation_splits(self.training, self.weights), start=1):
            data = self.training.data.fitted_on(split.fitted.positions)
            pool = Pool(data, self.target, np.append(split.fitted.positions, self._unlabelled))
            parent = self._for_all if data.costly_to_predict else None
            chooser = LandmarkChooser(pool, (self.training.seed, number), data.blend.width, parent)
            lender = parent if self._refit or parent is None else folds[0].chooser if folds else None
            folds.append(ValidationFold(self.training, split, chooser, lender))
        return folds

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
            prepared.append((embedded.heads(kind, learner, np.arange(self.target.tasks)), _scoring(scored)))
        for C in Cs:
            yield self.judge(np.concatenate([score(fit(C)) for fit, score in each(prepared)]))


def _scoring(similarities: np.ndarray) -> Callable[[tuple[Head, ...]], np.ndarray]:
    """Fits at several C share their features."""
    features_under = cache(lambda features: features(similarities))
    return lambda heads: np.hstack([head.scorer(features_under(head.features)) for head in heads])


@dataclass(frozen=True, eq=False)
class Candidate:
    """A model with all its choices made, before it is fitted to every training row."""

    count: int
    validate: Callable[[], Validated]
    """It remembers its answer, which is found only if some choice needs it."""
    build: Callable[[], Rule]
    at: Callable[[int], "Candidate"]
    """The same kind of model with another count."""
    is_curved: bool = False

    @property
    def validated(self) -> Validated:
        return self.validate()

    @property
    def errors(self) -> np.ndarray:
        return self.validated.errors
