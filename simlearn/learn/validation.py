"""Validation folds inside a training set. Each chooses its own landmarks, since choosing them may use labels."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from simlearn.data import Dataset
from simlearn.data.splits import Split, make_splits, one_vs_rest, population_weights, stratified_sample
from simlearn.learn.calibration import Spread, class_scores, fit_temperature, probabilities
from simlearn.learn.landmarks import LandmarkChooser, Landmarking, Layout
from simlearn.learn.learners import Learner, Problem
from simlearn.learn.rule import Head, Rule
from simlearn.learn.samplers import Pool
from simlearn.learn.transfers import Shape
from simlearn.progress import Progress, each_with, silent

MOST_CELLS = 60_000_000
"""The most rows x features that are held at once: 480 MB, of which a learner makes a copy."""

NEGLIGIBLE = 0.004
"""A difference in `Validation.error` that is not worth more landmarks. It comes to about half a point of accuracy."""

ENOUGH_VALIDATION_ROWS = 600
"""Past this many another fold rarely changes a choice. On a sparse similarity folds are cheap, and more are used."""

_MOST_TRAINING_ROWS = 6_000
_MOST_VALIDATION_ROWS = 3_000


@dataclass(frozen=True, eq=False)
class Rows:
    """Positions in the dataset, and the weight of each."""

    positions: np.ndarray
    weights: np.ndarray

    def __len__(self) -> int:
        return len(self.positions)

    def take(self, chosen: np.ndarray | slice) -> "Rows":
        return Rows(self.positions[chosen], self.weights[chosen])

    def sample(self, codes: np.ndarray, size: int, rng: np.random.Generator) -> "Rows":
        own = codes[self.positions]
        kept = stratified_sample(own, size, rng)
        stands_for = population_weights(own, kept)
        return Rows(self.positions[kept], self.weights[kept] * stands_for / stands_for.mean())


@dataclass(frozen=True, eq=False)
class Embedded:
    """Rows as their similarities to a layout's landmarks: all that a learner needs."""

    layout: Layout
    similarities: np.ndarray
    aims: np.ndarray
    weights: np.ndarray
    seed: int

    def heads(
        self,
        transfer: Shape,
        learner: Learner,
        tasks: np.ndarray,
        guess: np.ndarray | None = None,
        progress: Progress = silent,
    ) -> Callable[[float], tuple[Head, ...]]:
        """C -> the fitted heads of `tasks`. `guess` holds an earlier fit's scores of these rows, to start from."""
        if len(self.layout.maps) == 1:
            parts = [(tasks, self.layout.maps[0].under(transfer))]
        else:
            parts = [(np.array([task]), self.layout.maps[task].under(transfer)) for task in tasks]
        problems = (
            Problem(
                features(self.similarities),
                self.aims[:, own],
                self.weights,
                self.seed,
                None if guess is None else guess[:, own],
                report,
            )
            for (own, features), report in each_with(parts, progress)
        )
        fits = list(map(learner.prepare, problems))
        return lambda C: tuple(Head(own, features, fit(C), C) for (own, features), fit in zip(parts, fits, strict=True))


def aims_of(data: Dataset, rows: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Rows x tasks: the signs of each class against the rest, or a number's values."""
    return one_vs_rest(data.codes[rows], classes) if data.values is None else data.values[rows, None]


class Sides(NamedTuple):
    """A split. `train` and `scored` are samples, where `everyone` on the training side and the other side are large."""

    train: Rows
    scored: Rows
    everyone: Rows


class Fold:
    """Rows to fit on and rows to score. Similarities to a sampler's landmarks are computed once for every count."""

    def __init__(self, data: Dataset, sides: Sides, unlabelled: np.ndarray, seed: tuple[int, ...]) -> None:
        self.train, self.scored, self.everyone = train, _, _ = sides
        self.data = data = data.fitted_on(train.positions)
        codes = data.codes[train.positions]
        self.classes = np.unique(codes)
        items, pool_codes = np.append(train.positions, unlabelled), np.append(codes, np.full(len(unlabelled), -1))
        self.width = data.blend.width
        self.chooser = LandmarkChooser(Pool(data.block, items, pool_codes, data.costly, data.values), seed, self.width)
        self.layout = cache(self.chooser.layout)
        self._known: dict[str, tuple[np.ndarray, np.ndarray]] = {}

    def embed(self, landmarking: Landmarking) -> tuple[Embedded, np.ndarray]:
        """The training rows, and the scored rows' similarities to the same landmarks."""
        layout = self.layout(landmarking)
        if landmarking.n_pairs is None:
            block = self._to_landmarks(layout.landmarks, landmarking.sampler.name)
        else:
            block = self.data.to_landmarks(np.append(self.train.positions, self.scored.positions), layout.landmarks)
        return self._embedded(layout, self.train, block[: len(self.train)]), block[len(self.train) :]

    def forget_similarities(self) -> None:
        self._known.clear()

    def embed_rows(self, layout: Layout, rows: Rows) -> Embedded:
        return self._embedded(layout, rows, self.data.to_landmarks(rows.positions, layout.landmarks))

    def _to_landmarks(self, landmarks: np.ndarray, sampler: str) -> np.ndarray:
        """The training and scored rows' similarities. Those to the sampler's last landmarks are used again."""
        rows = np.append(self.train.positions, self.scored.positions)
        known, block = self._known.get(sampler, (landmarks[:0], np.empty((len(rows), 0))))
        shared = min(len(known), len(landmarks))
        shared *= np.array_equal(known[:shared], landmarks[:shared])
        block = block[:, : self.width * shared]
        if shared < len(landmarks):
            added = self.data.to_landmarks(rows, landmarks[shared:])
            block = np.hstack([block, added]) if shared else added
            self._known[sampler] = landmarks, block
        return block

    def _embedded(self, layout: Layout, rows: Rows, similarities: np.ndarray) -> Embedded:
        aims = aims_of(self.data, rows.positions, self.classes)
        return Embedded(layout, similarities, aims, rows.weights, self.chooser.seed[0] % 2**32)


@dataclass(frozen=True, eq=False)
class Candidate:
    """A model with all its choices made, before it is fitted to every training row."""

    count: int
    scores: Callable[[], np.ndarray]
    """Gives the validation rows' scores, rows x tasks."""
    build: Callable[[Progress], Rule]
    at: Callable[[int, Progress], "Candidate"]
    """The same kind of model with another count."""


class Validation:
    """The folds inside a training set, and how scores on them are judged. Nothing else knows what a good score is."""

    as_good, past_peak = 1.03, 1.03
    """Ratios to the least loss: up to the first counts as equal, and the second ends a search over C."""

    def __init__(self, data: Dataset, rows: Rows, unlabelled: np.ndarray, seed: int, cv: Any, refit: bool) -> None:
        self.data, self.seed, self._rows, self._cv = data, seed, rows, cv
        self._fold = lambda number, sides: Fold(data, sides, unlabelled, (seed, number))
        self.classes = np.unique(data.codes[rows.positions])
        self.tasks = 1 if len(self.classes) == 2 else len(self.classes)
        is_whole = refit or not self.folds
        self.whole = self._fold(0, Sides(rows, rows.take(slice(0)), rows)) if is_whole else self.folds[0]

    @cached_property
    def folds(self) -> list[Fold]:
        splits = validation_splits(self.data, self._rows, self._cv, np.random.default_rng(self.seed))
        return [self._fold(number, sides) for number, sides in enumerate(splits, start=1)]

    @cached_property
    def scored(self) -> Rows:
        scored = [fold.scored for fold in self.folds]
        return Rows(np.concatenate([r.positions for r in scored]), np.concatenate([r.weights for r in scored]))

    @cached_property
    def truth(self) -> np.ndarray:
        return np.searchsorted(self.classes, self.data.codes[self.scored.positions])

    def forget_similarities(self) -> None:
        for fold in (self.whole, *self.folds):
            fold.forget_similarities()

    def calibrated(self, scores: np.ndarray) -> tuple[float, float]:
        """The best temperature, and the log loss at it."""
        return fit_temperature(scores, self.truth, self.scored.weights)

    def error(self, scores: np.ndarray) -> float:
        """The mean of the error rate and half the Brier score, which moves with it and has far less noise."""
        return float(np.average(self._errors(scores), weights=self.scored.weights))

    def best(self, candidates: Sequence[Candidate]) -> Candidate:
        return min(candidates, key=lambda candidate: self.error(candidate.scores()))

    def is_clearly_better(self, scores: np.ndarray, other: np.ndarray, errors: float = 1.0) -> bool:
        """By more than is negligible, and by more than that many standard errors of the difference."""
        gain, noise = self.mean_and_noise(self._errors(other) - self._errors(scores))
        return gain > max(NEGLIGIBLE, errors * noise)

    def is_as_good(self, scores: np.ndarray, other: np.ndarray) -> bool:
        """The loss must be shown to be small: on few rows, a large one could hide in the noise."""
        loss, noise = self.mean_and_noise(self._errors(scores) - self._errors(other))
        return loss <= NEGLIGIBLE and loss + noise <= 2 * NEGLIGIBLE

    def accuracy(self, scores: np.ndarray) -> float:
        return float(np.average(self.is_right(scores), weights=self.scored.weights))

    def task_accuracies(self, scores: np.ndarray) -> np.ndarray:
        is_right = one_vs_rest(self.truth, np.arange(len(self.classes))) * scores > 0
        return np.average(is_right, axis=0, weights=self.scored.weights)

    def spread(self, scores: np.ndarray | None) -> Spread | None:
        """Only a number has one."""
        return None

    def is_right(self, scores: np.ndarray) -> np.ndarray:
        return class_scores(scores).argmax(axis=1) == self.truth

    def mean_and_noise(self, values: np.ndarray) -> tuple[float, float]:
        """The weighted mean of a value per validation row, and its standard error."""
        shares = self.scored.weights / self.scored.weights.sum()
        return (mean := float(shares @ values)), float(np.linalg.norm(shares * (values - mean)))

    def _errors(self, scores: np.ndarray) -> np.ndarray:
        chances = probabilities(scores, self.calibrated(scores)[0])
        chances[np.arange(len(chances)), self.truth] -= 1
        return ((chances**2).sum(axis=1) / 2 + ~self.is_right(scores)) / 2


def held_out_scores(
    folds: Sequence[Fold],
    landmarking: Landmarking,
    transfer: Shape,
    learner: Learner,
    Cs: Sequence[float],
    progress: Progress,
) -> Iterator[np.ndarray]:
    """For each C in turn, the scores (rows x tasks) of every fold's validation rows, end to end."""
    prepared, fitted = [], 0

    def report(share: float, doing: str) -> None:
        progress((fitted + share) / (len(folds) * len(Cs)), doing)

    for fold in folds:
        report(0.0, "Comparing the items")
        training, scored = fold.embed(landmarking)
        fit = training.heads(transfer, learner, np.arange(training.aims.shape[1]), progress=report)
        prepared.append((fit, [pairs.under(transfer)(scored) for pairs in training.layout.maps]))
    for C in Cs:
        by_fold = []
        for fit, features in prepared:
            by_fold.append(np.concatenate([head.scorer(X) for head, X in zip(fit(C), features, strict=True)], axis=1))
            fitted += 1
        yield np.concatenate(by_fold)


def validation_splits(data: Dataset, rows: Rows, cv: Any, rng: np.random.Generator) -> list[Sides]:
    """Splits within `rows`; none if they are too few to hold any out."""
    codes = data.codes[rows.positions]
    groups = None if data.groups is None else data.groups[rows.positions]
    if groups is not None and len(np.unique(groups)) < 2:
        return []
    splits: list[Sides] = []
    enough = _MOST_VALIDATION_ROWS if data.links else ENOUGH_VALIDATION_ROWS
    for split in make_splits(cv, codes, groups, rng):
        train, validation = _with_every_class(split, codes, groups)
        if len(validation):
            fitted = rows.take(train).sample(data.codes, _MOST_TRAINING_ROWS, rng)
            scored = rows.take(validation).sample(data.codes, _MOST_VALIDATION_ROWS, rng)
            splits.append(Sides(fitted, scored, rows.take(train)))
        if isinstance(cv, Integral | None) and sum(len(sides.scored) for sides in splits) >= enough:
            break
    return splits


def _with_every_class(split: Split, codes: np.ndarray, groups: np.ndarray | None) -> Split:
    """Move a class that the training side lacks over to it, with its groups."""
    train, validation = split
    units = np.arange(len(codes)) if groups is None else groups
    moved = np.isin(units, units[~np.isin(codes, codes[train])])
    return np.union1d(train, np.flatnonzero(moved)), validation[~moved[validation]]


class NumberValidation(Validation):
    """Scores are one column of predictions. `error` and the loss are both 1 - R², and `accuracy` is R²."""

    # Once a trend is fitted, the loss may rise a little before a larger C fits the curves.
    as_good, past_peak = 1.005, 1.5

    def __init__(self, data: Dataset, rows: Rows, unlabelled: np.ndarray, seed: int, cv: Any, refit: bool) -> None:
        assert data.values is not None
        self._values = np.full(len(data), np.nan)
        self._values[rows.positions] = data.values[rows.positions]
        # The ranges that balance the folds must owe nothing to other rows' values.
        data = data.take(np.arange(len(data)), data._info.with_values(self._values))
        super().__init__(data, rows, unlabelled, seed, cv, refit)
        self.classes, self.tasks = np.zeros(1, dtype=int), 1
        self._low, self._high = float(np.nanmin(self._values)), float(np.nanmax(self._values))
        self._unit = float(np.nanstd(self._values)) or 1.0

    @cached_property
    def truth(self) -> np.ndarray:
        return self._values[self.scored.positions]

    def spread(self, scores: np.ndarray | None) -> Spread:
        return Spread(self._low, self._high, np.empty(0) if scores is None else np.sort(self._residuals(scores)))

    def calibrated(self, scores: np.ndarray) -> tuple[float, float]:
        return 1.0, self.error(scores)

    def accuracy(self, scores: np.ndarray) -> float:
        return 1 - self.error(scores)

    def task_accuracies(self, scores: np.ndarray) -> np.ndarray:
        return np.array([self.accuracy(scores)])

    def _errors(self, scores: np.ndarray) -> np.ndarray:
        return (self._residuals(scores) / self._unit) ** 2

    def _residuals(self, scores: np.ndarray) -> np.ndarray:
        return self.truth - scores[:, 0].clip(self._low, self._high)
