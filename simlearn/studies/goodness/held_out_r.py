"""The set R fitted without each fold, and the score g(x) that it gives that fold's items."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.data.splits import population_weights, stratified_sample
from simlearn.errors import InputError
from simlearn.evaluate.cross_fit import cross_fit_together
from simlearn.evaluate.held_out import Fold, Holdout
from simlearn.evaluate.predictions import Evidence, Scorer
from simlearn.learn.scoring import Classes
from simlearn.progress import Progress, part, saying, silent
from simlearn.studies.goodness.r_votes import Votes, even_votes, shortlisted_weights
from simlearn.studies.goodness.triple import Triple
from simlearn.theory.margins import epsilon, errors, hinge, reported_gamma
from simlearn.theory.representatives import RepresentativeFinder

MOST_CANDIDATES = 3_000
# Past this many classes x candidates², small classes are solved on shortlists.
_MOST_WORK = 100_000_000
_LEAST_CLASSES_FOR_SHORTLISTS = 12


@dataclass(frozen=True)
class Task:
    """One class against the rest at one tau, under the true labels or shuffled ones."""

    code: int
    tau: float
    shuffled: bool = False


class HeldOutR:
    """One K and one set of folds, for every task that is asked of them. Fits are remembered."""

    def __init__(self, holdout: Holdout, most_candidates: int | None = None, focus: int | None = None) -> None:
        """A sample of candidates favours the class `focus`, if that is the only one wanted."""
        assert isinstance(holdout.scoring, Classes)
        self.holdout, self.scoring = holdout, holdout.scoring
        rng, usable = np.random.default_rng(holdout.seed), holdout.usable
        self._kinds = holdout.codes if focus is None else 1 * (holdout.codes == focus)
        self.candidates = usable[stratified_sample(self._kinds[usable], most_candidates or MOST_CANDIDATES, rng)]
        self.items = holdout.rows[self.candidates]
        """The candidates for R, as positions in the dataset."""
        if not all(np.isin(self.candidates, train).any() for train, _ in holdout.splits):
            raise InputError("A split has too few training rows, beside its test rows, to find R among them.")
        fitted = np.unique(np.concatenate([train for train, _ in holdout.splits]))
        # With strata, R is sought in a population where every stratum has as many of one class as of another.
        self._mass = np.ones(len(holdout.rows))
        if holdout.data.strata is not None:
            self._mass = len(holdout.rows) * self.scoring.weights(holdout.rows)
        sizes = np.bincount(holdout.codes[fitted], self._mass[fitted], len(holdout.classes))
        self._shares = sizes / sizes.sum()
        self._shuffled_codes = rng.permutation(holdout.codes)
        # A sample of a sparse similarity's items would lose the few links that matter.
        self.is_even = holdout.data.links is not None and len(self.candidates) < len(usable)
        self._own_finders: dict[int, RepresentativeFinder] = {}
        self._margins: dict[Task, np.ndarray] = {}
        self._evidence: dict[float | None, Evidence] = {}
        self._members: dict[Task, pd.Series] = {}

    @cached_property
    def finder(self) -> RepresentativeFinder:
        return self._finder_on(self.holdout.data)

    def finder_of(self, fold: Fold) -> RepresentativeFinder:
        """A similarity that was itself fitted to labels has a K for each fold."""
        if fold.data is not self.holdout.data and fold.number not in self._own_finders:
            self._own_finders[fold.number] = self._finder_on(fold.data)
        return self._own_finders.get(fold.number) or self.finder

    def among_candidates(self, rows: np.ndarray) -> np.ndarray:
        """From positions in the dataset to those in K, for the rows that are candidates."""
        return np.flatnonzero(np.isin(self.items, rows))

    def task(self, code: int, tau: float | None = None, shuffled: bool = False) -> Task:
        # Two classes are one task: swapping them flips both y and g.
        code = 1 if len(self.holdout.classes) == 2 else code
        return Task(code, self._default_tau(code) if tau is None else tau, shuffled)

    def margins(self, tasks: Sequence[Task], progress: Progress = silent) -> list[np.ndarray]:
        """Per task, y g(x) for each scored row, from the R of the folds that it is not in."""
        holdout = self.holdout
        for task in tasks:
            if (
                task == self.task(task.code)
                and None in self._evidence
                and len(holdout.truth.detailed) == len(holdout.scored)
            ):
                self._margins[task] = self._signs(task)[holdout.scored] * self._evidence[None].scores[:, task.code]
        if new := [task for task in dict.fromkeys(tasks) if task not in self._margins]:
            scorers = zip(self._scorers(new, progress), holdout.splits, strict=True)
            scores = holdout.pool([scorer(holdout.rows[test]) for scorer, (_, test) in scorers])
            for task, g in zip(new, scores.T, strict=True):
                self._margins[task] = self._signs(task)[holdout.scored] * g
        return [self._margins[task] for task in tasks]

    def evidence(self, tau: float | None = None, progress: Progress = silent) -> Evidence:
        """With the g of each class against the rest as its score."""
        if tau not in self._evidence:
            tasks = list(dict.fromkeys(self.task(code, tau) for code in range(len(self.holdout.classes))))
            scorers = self._scorers(tasks, part(progress, 0.0, 0.8))
            if len(tasks) == 1:
                scorers = [partial(_both_sides, scorer) for scorer in scorers]
            self._evidence[tau] = Evidence.gather(self.holdout, scorers, part(progress, 0.8, 1.0))
        return self._evidence[tau]

    def triple(self, code: int, gamma: float | None = None, tau: float | None = None) -> Triple:
        task = self.task(code, tau)
        return self._triple(self.margins([task])[0], self.holdout.codes[self.holdout.scored] == code, gamma, task.tau)

    def row(self, code: int, gamma: float | None, tau: float | None) -> dict[str, float]:
        """A class's errors at the default tau, and its triple."""
        found, at_tau = self.evidence(), self.evidence(tau)
        is_member = found.codes[self.holdout.truth.detailed] == code
        signs, estimate = np.where(is_member, 1, -1), found.against_the_rest(code).estimate
        wrong = errors(signs * found.scores[:, code])
        triple = self._triple(signs * at_tau.scores[:, code], is_member, gamma, self.task(code, tau).tau)
        sides = {"error_class": float(wrong[is_member].mean()), "error_rest": float(wrong[~is_member].mean())}
        return {"balanced_error": estimate.error, "low": estimate.low, "high": estimate.high, **sides, **asdict(triple)}

    def membership(self, task: Task) -> pd.Series:
        """By position in the dataset, from 0 to 1, in the R that is fitted on all rows."""
        if task not in self._members:
            rows = self.holdout.rows[self.holdout.usable]
            [votes] = self._fit([task], [Fold(-1, self.holdout.data, rows, rows[:0], self.holdout.seed)], silent)
            mass = np.ones(len(rows)) if self.is_even else self.finder.mass
            weights = np.abs(votes.own @ np.ones(1) + votes.rest)
            self._members[task] = pd.Series(np.minimum(weights * task.tau * mass.sum() / mass, 1.0), votes.items)
        return self._members[task]

    def _finder_on(self, data: Dataset) -> RepresentativeFinder:
        usable = self.holdout.usable
        mass = population_weights(self._kinds[usable], np.searchsorted(usable, self.candidates))
        return RepresentativeFinder(data.block(self.items, self.items), mass * self._mass[self.candidates])

    def _default_tau(self, code: int) -> float:
        """The smaller side's share."""
        return float(min(self._shares[code], 1 - self._shares[code]))

    def _signs(self, task: Task) -> np.ndarray:
        return np.where((self._shuffled_codes if task.shuffled else self.holdout.codes) == task.code, 1.0, -1.0)

    def _triple(self, margins: np.ndarray, is_member: np.ndarray, gamma: float | None, tau: float) -> Triple:
        at = reported_gamma(margins, self.finder.gamma) if gamma is None else float(gamma)
        by_side = [
            measure(side, at) for measure in (epsilon, hinge) for side in (margins[is_member], margins[~is_member])
        ]
        return Triple(epsilon(margins, at), at, tau, hinge(margins, at), *by_side)

    def _scorers(self, tasks: list[Task], progress: Progress) -> list[Scorer]:
        def fit(folds: list[Fold], progress: Progress) -> list[Scorer]:
            found = self._fit(tasks, folds, saying(progress, "Finding R without each fold"))
            return [partial(votes.g, fold.data) for votes, fold in zip(found, folds, strict=True)]

        return cross_fit_together(self.holdout, fit, progress)

    def _fit(self, tasks: list[Task], folds: list[Fold], progress: Progress) -> list[Votes]:
        """For each of the folds, which share one K."""
        holdout, taus = self.holdout, np.array([task.tau for task in tasks])
        if self.is_even:
            return [self._even(tasks, fold.train, taus) for fold in folds]
        finder = self.finder_of(folds[0])
        signs = np.array([self._signs(task)[self.candidates] for task in tasks])
        is_fitted = np.array([np.isin(self.items, fold.train) for fold in folds])
        weights, is_small = np.zeros((len(folds), *signs.shape)), np.zeros(len(tasks), dtype=bool)
        classes = len(holdout.classes)
        if classes >= _LEAST_CLASSES_FOR_SHORTLISTS and classes * len(self.items) ** 2 > _MOST_WORK:
            # A shortlist holds about twice its class, so it has no room for a larger R.
            is_small = np.array([task.tau <= min(1.5 * self._shares[task.code], 0.15) for task in tasks])
        for done, fold in enumerate(folds if is_small.any() else ()):
            rng, report = np.random.default_rng(fold.seed), part(progress, done / len(folds), (done + 1) / len(folds))
            found = shortlisted_weights(finder, signs[is_small], is_fitted[done], taus[is_small], rng, report)
            weights[done, is_small] = found
        if large := np.count_nonzero(~is_small):
            each = np.tile(signs[~is_small], (len(folds), 1)), is_fitted.repeat(large, axis=0)
            found = finder.find(*each, np.tile(taus[~is_small], len(folds)), progress)
            weights[:, ~is_small] = found.reshape(len(folds), large, -1)
        return [Votes(self.items, (own * signs).T, np.zeros(len(tasks))) for own in weights]

    def _even(self, tasks: list[Task], train: np.ndarray, taus: np.ndarray) -> Votes:
        """The shuffled labels count as further classes."""
        at, classes = np.searchsorted(self.holdout.rows, train), len(self.holdout.classes)
        codes = np.column_stack([self.holdout.codes[at], classes + self._shuffled_codes[at]])
        return even_votes(train, codes, np.array([task.code + classes * task.shuffled for task in tasks]), taus)


def _both_sides(scorer: Scorer, rows: np.ndarray) -> np.ndarray:
    return scorer(rows) * [-1.0, 1.0]
