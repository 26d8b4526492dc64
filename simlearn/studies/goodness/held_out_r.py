"""The set R fitted without each fold, and the score g(x) that it gives that fold's items."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.data.splits import population_weights, stratified_sample
from simlearn.errors import InputError
from simlearn.evaluate.held_out import Fold, HeldOut
from simlearn.evaluate.predictions import ClassPredictions
from simlearn.learn.method import ScoreFunction
from simlearn.progress import each, step
from simlearn.theory.large_sets import WeightedSet, even_set, shortlisted_weights
from simlearn.theory.margins import epsilon, errors, hinge, reported_gamma
from simlearn.theory.representatives import RepresentativeFinder

MOST_CANDIDATES = 3_000
# Past this many classes x candidates², small classes are solved on shortlists.
_MOST_WORK = 100_000_000
_LEAST_CLASSES_FOR_SHORTLISTS = 12


@dataclass(frozen=True)
class Triple:
    """Definition 1 for one class against the rest.

    Attributes
    ----------
    epsilon, gamma, tau : float
        A set R with a share tau of the items gives all but a share epsilon of them the margin gamma.
    hinge : float
        Epsilon in hinge form, which counts how far the items miss.
    epsilon_class, epsilon_rest, hinge_class, hinge_rest : float
        The same on each side.
    """

    epsilon: float
    gamma: float
    tau: float
    hinge: float
    epsilon_class: float
    epsilon_rest: float
    hinge_class: float
    hinge_rest: float


@dataclass(frozen=True)
class OneVsRest:
    """One class against the rest at one tau, under the true labels or shuffled ones."""

    code: int
    tau: float
    shuffled: bool = False


class HeldOutR:
    """One K and one set of folds, for every task that is asked of them. Fits are remembered."""

    def __init__(self, held_out: HeldOut, most_candidates: int | None = None, focus: int | None = None) -> None:
        """A sample of candidates favours the class `focus`, if that is the only one wanted."""
        self.held_out, self.target = held_out, held_out.target
        rng, rows, usable = np.random.default_rng(held_out.seed), held_out.rows, held_out.usable
        codes = self.target.codes
        kinds = codes[usable] if focus is None else 1 * (codes[usable] == focus)
        eligible = np.flatnonzero(np.isin(usable, held_out.data._comparable(usable)))
        sample = eligible[stratified_sample(kinds[eligible], most_candidates or MOST_CANDIDATES, rng)]
        self.candidates = usable[sample]
        if not all(np.isin(self.candidates, train).any() for train, _ in held_out.splits):
            raise InputError("A split has too few training rows, beside its test rows, to find R among them.")

        # With strata, R is sought in a population where every stratum has as many of one class as of another.
        mass = np.ones(len(codes))
        if self.target.strata is not None:
            mass[rows] = len(rows) * self.target.weights(rows)
        self._mass = population_weights(kinds, sample) * mass[self.candidates]
        fitted = np.unique(np.concatenate([train for train, _ in held_out.splits]))
        sizes = np.bincount(codes[fitted], mass[fitted], self.target.outputs)
        self._shares, self._shuffled_codes = sizes / sizes.sum(), codes.copy()
        self._shuffled_codes[rows] = rng.permutation(codes[rows])
        # A sample of a sparse similarity's items would lose the few links that matter.
        self.is_even = held_out.data.links is not None and len(self.candidates) < len(usable)

        self._own_finders: dict[int, RepresentativeFinder] = {}
        self._margins: dict[OneVsRest, np.ndarray] = {}
        self._predictions: dict[float | None, ClassPredictions] = {}
        self._members: dict[OneVsRest, pd.Series] = {}

    @cached_property
    def finder(self) -> RepresentativeFinder:
        return self._finder_on(self.held_out.data)

    def finder_of(self, fold: Fold) -> RepresentativeFinder:
        """A similarity that was itself fitted to labels has a K for each fold."""
        if fold.data is not self.held_out.data and fold.number not in self._own_finders:
            self._own_finders[fold.number] = self._finder_on(fold.data)
        return self._own_finders.get(fold.number) or self.finder

    def among_candidates(self, rows: np.ndarray) -> np.ndarray:
        """From positions in the dataset to those in K, for the rows that are candidates."""
        return np.flatnonzero(np.isin(self.candidates, rows))

    def task(self, code: int, tau: float | None = None, shuffled: bool = False) -> OneVsRest:
        """By default, tau is the smaller side's share."""
        code = 1 if self.target.outputs == 2 else code  # two classes are one task: swapping them flips both y and g
        share = float(self._shares[code])
        return OneVsRest(code, min(share, 1 - share) if tau is None else tau, shuffled)

    def predictions(self, tau: float | None = None) -> ClassPredictions:
        """With the g of each class against the rest as its score."""
        if tau not in self._predictions:
            tasks = list(dict.fromkeys(self.task(code, tau) for code in range(self.target.outputs)))
            with step(0.0, 0.8):
                sets = self._without_each_fold(tasks)
            with step(0.8, 1.0):
                found = self.held_out.pool([(fold, self._as_predictor(own)) for fold, own in sets])
            assert isinstance(found, ClassPredictions)
            self._predictions[tau] = found
        return self._predictions[tau]

    def margins(self, tasks: Sequence[OneVsRest]) -> list[np.ndarray]:
        """Per task, y g(x) for each scored row, from the R of the folds that it is not in."""
        scored, known = self.held_out.scored, self._predictions.get(None)
        if known is not None and len(scored.detailed) == len(scored):
            for task in tasks:
                if task == self.task(task.code):
                    self._margins[task] = self._signs(task, scored.rows) * known.scores[:, task.code]
        if new := [task for task in dict.fromkeys(tasks) if task not in self._margins]:
            scores = scored.pool([own.g(fold.data, fold.test) for fold, own in self._without_each_fold(new)])
            for task, g in zip(new, scores.T, strict=True):
                self._margins[task] = self._signs(task, scored.rows) * g
        return [self._margins[task] for task in tasks]

    def triple(self, code: int, gamma: float | None = None, tau: float | None = None) -> Triple:
        task = self.task(code, tau)
        return self._triple(self.margins([task])[0], self.held_out.scored.codes == code, gamma, task.tau)

    def row(self, code: int, gamma: float | None, tau: float | None) -> dict[str, float]:
        """A class's errors at the default tau, and its triple."""
        found, at_tau = self.predictions(), self.predictions(tau)
        is_member = found.codes[self.held_out.scored.detailed] == code
        signs, estimate = np.where(is_member, 1, -1), found.against_the_rest(code).estimate
        wrong = errors(signs * found.scores[:, code])
        triple = self._triple(signs * at_tau.scores[:, code], is_member, gamma, self.task(code, tau).tau)
        sides = {"error_class": float(wrong[is_member].mean()), "error_rest": float(wrong[~is_member].mean())}
        return {"balanced_error": estimate.error, "low": estimate.low, "high": estimate.high, **sides, **asdict(triple)}

    def membership(self, task: OneVsRest) -> pd.Series:
        """By position in the dataset, from 0 to 1, in the R that is fitted on all rows."""
        if task not in self._members:
            rows = self.held_out.usable
            [found] = [self._even([task], rows)] if self.is_even else self._solve([task], self.finder, [rows])
            mass = np.ones(len(rows)) if self.is_even else self._mass
            weights = np.abs(found.own @ np.ones(1) + found.rest)
            self._members[task] = pd.Series(np.minimum(weights * task.tau * mass.sum() / mass, 1.0), found.items)
        return self._members[task]

    def _finder_on(self, data: Dataset) -> RepresentativeFinder:
        return RepresentativeFinder(data.block(self.candidates, self.candidates), self._mass)

    def _signs(self, task: OneVsRest, rows: np.ndarray) -> np.ndarray:
        return np.where((self._shuffled_codes if task.shuffled else self.target.codes)[rows] == task.code, 1.0, -1.0)

    def _triple(self, margins: np.ndarray, is_member: np.ndarray, gamma: float | None, tau: float) -> Triple:
        at = reported_gamma(margins, self.finder.gamma) if gamma is None else float(gamma)
        sides = margins[is_member], margins[~is_member]
        by_side = [measure(side, at) for measure in (epsilon, hinge) for side in sides]
        return Triple(epsilon(margins, at), at, tau, hinge(margins, at), *by_side)

    def _as_predictor(self, found: WeightedSet) -> ScoreFunction:
        sides = [-1.0, 1.0] if self.target.outputs == 2 else 1.0
        return ScoreFunction(lambda data, rows: found.g(data, rows) * sides, self._columns, len(found.items))

    @property
    def _columns(self) -> np.ndarray:
        return np.arange(self.target.outputs)

    def _without_each_fold(self, tasks: list[OneVsRest]) -> list[tuple[Fold, WeightedSet]]:
        folds = self.held_out.folds()
        with step(doing="Finding R without each fold"):
            if self.is_even:
                sets = [self._even(tasks, fold.train) for fold in folds]
            elif folds[0].data is self.held_out.data:  # the solver is quicker on many folds at once
                sets = self._solve(tasks, self.finder, [fold.train for fold in folds])
            else:
                sets = [self._solve(tasks, self.finder_of(fold), [fold.train])[0] for fold in each(folds)]
        return list(zip(folds, sets, strict=True))

    def _solve(
        self, tasks: list[OneVsRest], finder: RepresentativeFinder, trains: list[np.ndarray]
    ) -> list[WeightedSet]:
        """For each set of training rows."""
        signs, taus = np.array([self._signs(task, self.candidates) for task in tasks]), _taus(tasks)
        is_fitted = np.array([np.isin(self.candidates, train) for train in trains])
        weights, is_small = np.zeros((len(trains), *signs.shape)), np.zeros(len(tasks), dtype=bool)
        classes = self.target.outputs
        if classes >= _LEAST_CLASSES_FOR_SHORTLISTS and classes * len(self.candidates) ** 2 > _MOST_WORK:
            # A shortlist holds about twice its class, so it has no room for a larger R.
            is_small = np.array([task.tau <= min(1.5 * self._shares[task.code], 0.15) for task in tasks])
        if is_small.any():
            for number in each(range(len(trains))):
                rng, small = np.random.default_rng(self.held_out.seed + number), signs[is_small]
                weights[number, is_small] = shortlisted_weights(finder, small, is_fitted[number], taus[is_small], rng)
        if large := np.count_nonzero(~is_small):
            every = np.tile(signs[~is_small], (len(trains), 1)), is_fitted.repeat(large, axis=0)
            found = finder.find(*every, np.tile(taus[~is_small], len(trains)))
            weights[:, ~is_small] = found.reshape(len(trains), large, -1)
        return [WeightedSet(self.candidates, (own * signs).T, np.zeros(len(tasks))) for own in weights]

    def _even(self, tasks: list[OneVsRest], train: np.ndarray) -> WeightedSet:
        """The shuffled labels count as further classes."""
        classes = self.target.outputs
        codes = np.column_stack([self.target.codes[train], classes + self._shuffled_codes[train]])
        wanted = np.array([task.code + classes if task.shuffled else task.code for task in tasks])
        return even_set(train, codes, wanted, _taus(tasks))


def _taus(tasks: list[OneVsRest]) -> np.ndarray:
    return np.array([task.tau for task in tasks])
