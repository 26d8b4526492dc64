"""Models in which only an item's links count: the neighbours' vote, and least squares on a sparse similarity."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product

import numpy as np
from scipy import sparse

from simlearn.data.neighbours import nearest_columns
from simlearn.learn.choosing import best
from simlearn.learn.maps import PLAIN
from simlearn.learn.rule import Head, Rule, local_blocks
from simlearn.learn.validation import Candidate, Validation, WeightedRows
from simlearn.learn.vote import POWERS, Vote, leads
from simlearn.progress import each, report
from simlearn.solvers.ridge import Linear, Ridge

_SMOOTHINGS = (0.003, 0.03, 0.3)
_PENALTIES = (0.03, 0.3, 3.0)
"""In units of a row's mean squared length."""
# Least squares has a weight for every landmark and class, and each of its steps visits every link once per class.
_MOST_CLASSES, _MOST_LINKS_TIMES_CLASSES = 32, 10_000_000


class LocalModels:
    """Every training item can be a landmark here. On sparse data, no dense block is ever built."""

    def __init__(self, validation: Validation) -> None:
        self.validation, self.target = validation, validation.target
        data = validation.whole.data
        # A mix's links change with its weights, from fold to fold.
        self.links = data.links if data is validation.training.data else None
        self._far = None if self.links is None else self.links.far
        self._class_weights = np.zeros(len(data))
        self._class_weights[validation.training.rows] = validation.weights

    def candidates(self, count: int) -> list[Candidate]:
        kinds, tasks = [self.vote], self.target.tasks
        if self.links and tasks <= _MOST_CLASSES and self.links.values.nnz * tasks <= _MOST_LINKS_TIMES_CLASSES:
            kinds.append(self.least_squares)
        return [kind(count) for kind in each(kinds)]

    def vote(self, count: int) -> Candidate:
        found = []
        for fold in each(self.validation.folds):
            # A linear model is validated on a sample of the training rows, and so is the vote that competes with it.
            landmarks = self._landmarks(fold.everyone if self.links else fold.fitted, count)
            for block in local_blocks(fold.data, fold.scored.positions, landmarks, self._far, self.target.tasks):
                report(0.0, "Letting the neighbours vote")
                found.append((self._voters(landmarks), nearest_columns(block)))
        seen = np.concatenate([leads(near) for _, near in found])
        typical_lead = float(np.median(seen[seen > 0])) if seen.any() else 1.0

        def candidate(power: float, smoothing: float) -> Candidate:
            def tuned(voters: Vote) -> Vote:
                return replace(voters, power=power, smoothing=smoothing, typical_lead=typical_lead)

            def build() -> Rule:
                landmarks = self._landmarks(self.validation.whole.fitted, count)
                return self._rule(landmarks, tuned(self._voters(landmarks)), np.nan, "vote")

            validated = self.validation.judge(np.concatenate([tuned(own).task_scores(near) for own, near in found]))
            return Candidate(count, lambda: validated, build, self.vote)

        return best(candidate(*setting) for setting in product(POWERS, _SMOOTHINGS))

    def least_squares(self, count: int) -> Candidate:
        by_fold = []
        for fold in self.validation.folds:
            landmarks = self._landmarks(fold.everyone, count)
            by_fold.append((self._ridge(fold.everyone, landmarks), self._between(fold.scored, landmarks)))

        def candidate(penalty: float) -> Candidate:
            def build() -> Rule:
                landmarks = self._landmarks(rows := self.validation.whole.fitted, count)
                linear, C = self._ridge(rows, landmarks)(penalty)
                is_used = linear.weights.any(axis=1) | (np.arange(len(landmarks)) == 0)
                return self._rule(landmarks[is_used], replace(linear, weights=linear.weights[is_used]), C)

            report(0.0, "Fitting to the links")
            validated = self.validation.judge(np.concatenate([fit(penalty)[0](links) for fit, links in by_fold]))
            return Candidate(count, lambda: validated, build, self.least_squares)

        return best(candidate(penalty) for penalty in each(_PENALTIES))

    def _landmarks(self, rows: WeightedRows, count: int) -> np.ndarray:
        """The classes take turns in proportion to their size. Within each, the items with the most links come first."""
        items = np.random.default_rng(self.validation.training.seed).permutation(rows.positions)
        codes = self.target.codes[items]
        degrees = np.zeros(len(items)) if self.links is None else self._between(rows, items).count_nonzero(axis=0)
        order = np.lexsort((-degrees, codes))
        ranks = np.arange(len(items)) - np.searchsorted(codes[order], codes[order])
        return items[order[np.argsort(ranks / np.bincount(codes)[codes[order]], kind="stable")[:count]]]

    def _voters(self, landmarks: np.ndarray) -> Vote:
        return Vote(self.target.adjusted().take(landmarks), self._class_weights[landmarks])

    def _between(self, rows: WeightedRows, landmarks: np.ndarray) -> sparse.csr_array:
        assert self.links is not None
        return self.links.between(rows.positions, landmarks)

    def _ridge(self, rows: WeightedRows, landmarks: np.ndarray) -> Callable[[float], tuple[Linear, float]]:
        """From a penalty to the fit, and the C that it amounts to."""
        links = self._between(rows, landmarks)
        ridge = Ridge(links, self.target.encode(rows.positions), rows.weights)
        unit = float((links**2).sum() / len(rows) * rows.weights.mean()) or 1.0
        return lambda penalty: (ridge.solve(penalty * unit), 1 / (2 * penalty * unit))

    def _rule(self, landmarks: np.ndarray, scorer: Linear | Vote, C: float, learner: str = "least-squares") -> Rule:
        head = Head(np.arange(self.target.tasks), PLAIN, scorer, C)
        sampler = "random" if self.links is None else "most linked"
        return Rule(landmarks, self.target.seen, (head,), sampler, learner, far=self._far)
