"""Models in which only an item's links count: the neighbours' vote, and least squares on a sparse similarity."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import product
from typing import TypeVar

import numpy as np
from scipy import sparse

from simlearn.learn.learners import Linear
from simlearn.learn.maps import FeatureMap
from simlearn.learn.predictor import summed_blocks
from simlearn.learn.rule import Head, Rule
from simlearn.learn.validation import Candidate, Rows, Validation, aims_of
from simlearn.learn.vote import Mean, Vote, leads, nearest_columns
from simlearn.progress import Progress, each_with

Setting = TypeVar("Setting")

_PLAIN = FeatureMap(np.empty((0, 2), dtype=int), plain=True)
_POWERS = (1.0, 3.0, 8.0, 24.0)
_DOUBTS = (0.003, 0.03, 0.3)
_PENALTIES = (0.03, 0.3, 3.0)
"""In units of a row's mean squared length."""
# Least squares has a weight for every landmark and class, and each of its steps visits every link once per class.
_MOST_CLASSES = 32
_MOST_LINKS_TIMES_CLASSES = 10_000_000


class LocalModels:
    """Every training item can be a landmark here. On sparse data, no dense block is ever built."""

    def __init__(self, validation: Validation, class_weights: np.ndarray) -> None:
        self.validation, self.class_weights = validation, class_weights[validation.classes]
        data = validation.whole.data
        # A mix's links change with its weights, from fold to fold.
        self.links = data.links if data is validation.data else None
        self._tasks = np.arange(validation.tasks)

    def candidates(self, count: int, progress: Progress) -> list[Candidate]:
        kinds = [self.vote]
        tasks = len(self._tasks)
        if self.links and tasks <= _MOST_CLASSES and self.links.values.nnz * tasks <= _MOST_LINKS_TIMES_CLASSES:
            kinds.append(self.least_squares)
        return [kind(count, report) for kind, report in each_with(kinds, progress)]

    def vote(self, count: int, progress: Progress) -> Candidate:
        found = []
        for fold, report in each_with(self.validation.folds, progress):
            # An embedding is validated on a sample of the training rows, and so is the vote that competes with it.
            landmarks = self._landmarks(fold.everyone if self.links else fold.train, count)
            for block in summed_blocks(fold.data, fold.scored.positions, landmarks, self._far, len(self._tasks)):
                report(0.0, "Letting the neighbours vote")
                found.append((landmarks, nearest_columns(block)))
        seen = np.concatenate([leads(near) for _, near in found])
        typical = float(np.median(seen[seen > 0])) if seen.any() else 1.0

        def voting(landmarks: np.ndarray, power: float, doubt: float) -> Vote | Mean:
            if (values := self.validation.data.values) is not None:
                return Mean(values[landmarks], power, doubt)
            codes = np.searchsorted(self.validation.classes, self.validation.data.codes[landmarks])
            return Vote(codes, self.class_weights, power, doubt, typical)

        def scores_under(setting: tuple[float, float]) -> np.ndarray:
            return np.concatenate([voting(landmarks, *setting).scores(near) for landmarks, near in found])

        setting, scores = self._best(product(_POWERS, _DOUBTS), scores_under)

        def build(progress: Progress) -> Rule:
            landmarks = self._landmarks(self.validation.whole.train, count)
            return self._rule(landmarks, Head(self._tasks, _PLAIN, voting(landmarks, *setting), np.nan), "vote")

        return Candidate(count, lambda: scores, build, self.vote)

    def least_squares(self, count: int, progress: Progress) -> Candidate:
        fits = []
        for fold in self.validation.folds:
            landmarks = self._landmarks(fold.everyone, count)
            fits.append((self._ridge(fold.everyone, landmarks), self._between(fold.scored, landmarks)))

        def scores_under(penalty: float) -> np.ndarray:
            progress(0.0, "Fitting to the links")
            return np.concatenate([fit(penalty).scorer(links) for fit, links in fits])

        penalty, scores = self._best(_PENALTIES, scores_under)

        def build(progress: Progress) -> Rule:
            landmarks = self._landmarks(rows := self.validation.whole.train, count)
            head = self._ridge(rows, landmarks)(penalty)
            assert isinstance(head.scorer, Linear)
            is_used = head.scorer.weights.any(axis=1) | (np.arange(len(landmarks)) == 0)
            scorer = replace(head.scorer, weights=head.scorer.weights[is_used])
            return self._rule(landmarks[is_used], replace(head, scorer=scorer), "least-squares")

        return Candidate(count, lambda: scores, build, self.least_squares)

    @property
    def _far(self) -> float | None:
        return None if self.links is None else self.links.far

    def _between(self, rows: Rows, landmarks: np.ndarray) -> sparse.csr_array:
        assert self.links is not None
        return self.links.between(rows.positions, landmarks)

    def _landmarks(self, rows: Rows, count: int) -> np.ndarray:
        """The classes take turns in proportion to their size. Within each, the items with the most links come first."""
        items = np.random.default_rng(self.validation.seed).permutation(rows.positions)
        codes = self.validation.data.codes[items]
        degrees = np.zeros(len(items)) if self.links is None else self._between(rows, items).count_nonzero(axis=0)
        order = np.lexsort((-degrees, codes))
        ranks = np.arange(len(items)) - np.searchsorted(codes[order], codes[order])
        return items[order[np.argsort(ranks / np.bincount(codes)[codes[order]], kind="stable")[:count]]]

    def _ridge(self, rows: Rows, landmarks: np.ndarray) -> Callable[[float], Head]:
        from sklearn.linear_model import Ridge

        links = self._between(rows, landmarks)
        aims = aims_of(self.validation.data, rows.positions, self.validation.classes)
        unit = float((links**2).sum() / len(rows) * rows.weights.mean()) or 1.0

        def fit(penalty: float) -> Head:
            found = Ridge(penalty * unit, solver="lsqr", tol=1e-3).fit(links, aims, rows.weights)
            scorer = Linear(np.atleast_2d(found.coef_).T.copy(), np.atleast_1d(found.intercept_))
            return Head(self._tasks, _PLAIN, scorer, 1 / (2 * penalty * unit))

        return fit

    def _best(self, settings: Iterable[Setting], score: Callable[[Setting], np.ndarray]) -> tuple[Setting, np.ndarray]:
        return min(((one, score(one)) for one in settings), key=lambda tried: self.validation.error(tried[1]))

    def _rule(self, landmarks: np.ndarray, head: Head, learner: str) -> Rule:
        sampler = "random" if self.links is None else "most linked"
        return Rule(landmarks, self.validation.classes, sampler, (head,), learner=learner, far=self._far)
