"""What held-out scores prove. Every verdict comes from here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from simlearn.data.sources.cells import batches
from simlearn.evaluate.change import Mistakes
from simlearn.evaluate.class_pairs import merged_pairs, pair_errors
from simlearn.evaluate.held_out import Holdout, Truth
from simlearn.evaluate.intervals import Estimate, Verdict, balancing_weights, effective_size, skill_of, unexplained
from simlearn.learn.scoring import Classes, Numbers
from simlearn.progress import Progress, each_with, silent
from simlearn.results.metrics import ACCURACY, R2, Metric
from simlearn.theory.margins import TIE, credit, errors

Scorer = Callable[[np.ndarray], np.ndarray]
"""From positions in the dataset to their scores, rows x classes, or one column for a number."""

# Classes that merge cap the verdict at "weak" from this share of the classes.
_MERGED_SHARE = 0.2
_LEAST_MIXED_UP, _LEAST_MIX_UPS = 0.1, 3
_WIDEST_BLOCK = 500


class Judged:
    """Held-out answers, of classes or of a number, and the verdict that their mistakes give."""

    metric: ClassVar[Metric]
    truth: Truth

    @cached_property
    def mistakes(self) -> Mistakes:
        raise NotImplementedError

    @property
    def score(self) -> float:
        """In `metric`."""
        return 1 - self.mistakes.estimate.error

    @property
    def interval(self) -> tuple[float, float]:
        """For a method that learns from all the labels. A fold has fewer, so with a signal it scores a little low."""
        estimate = self.mistakes.estimate
        stretch = self.truth.shortfall if self.beats_chance() else 1.0
        return 1 - estimate.high, 1 - max(estimate.error - stretch * (estimate.error - estimate.low), 0.0)

    @property
    def chance(self) -> float:
        return self.truth.scoring.chance(self.truth.rows)

    @property
    def skill(self) -> float:
        return skill_of(self.score, self.chance)

    @property
    def verdict(self) -> Verdict:
        return self.mistakes.estimate.verdict

    def beats_chance(self, tries: int = 1) -> bool:
        return self.mistakes.estimate.beats_chance(tries)


@dataclass(frozen=True, eq=False)
class Evidence(Judged):
    """Each held-out item's answer from a fit that never saw its label, in the order of `holdout.scored`."""

    metric = ACCURACY

    truth: Truth
    named: np.ndarray
    """The class with the highest score, or -1 on a tie."""
    credit: np.ndarray
    """1 if that is its own, and a share of 1 if its own is among those that tie."""
    own: np.ndarray
    lead: np.ndarray
    """Its own class's score, and half of what that is above the best other."""
    scores: np.ndarray
    """Every class's score, for the items of `truth.detailed`."""

    @classmethod
    def gather(cls, holdout: Holdout, scorers: Sequence[Scorer | None], progress: Progress = silent) -> "Evidence":
        """With a scorer for each fold. A fold without one leaves its items tied."""
        count, classes = len(holdout.scored), len(holdout.classes)
        found = cls._tied(holdout.truth)
        slot = np.full(count, -1)
        slot[holdout.truth.detailed] = np.arange(len(holdout.truth.detailed))
        for done, (scorer, (_, test)) in enumerate(zip(scorers, holdout.splits, strict=True)):
            for band in () if scorer is None else batches(len(test), max(classes, _WIDEST_BLOCK)):
                progress((done + band.start / len(test)) / len(scorers), "Scoring the held-out items")
                assert scorer is not None
                at, codes = np.searchsorted(holdout.scored, test[band]), holdout.codes[test[band]]
                scores, each = np.array(scorer(holdout.rows[test[band]]), dtype=float), np.arange(len(at))
                found.scores[slot[at][slot[at] >= 0]] = scores[slot[at] >= 0]
                scores = found._classes.narrowed(scores, found.truth.rows[at], found.truth.rows)
                found.credit[at], found.own[at] = credit(scores, codes), scores[each, codes]
                best = scores.argmax(axis=1)
                first, scores[each, best] = scores[each, best], -np.inf
                second = scores.max(axis=1)
                found.named[at] = np.where(first - second <= TIE, -1, best)
                found.lead[at] = (found.own[at] - np.where(best == codes, second, first)) / 2
        return found

    @classmethod
    def of(cls, holdout: Holdout, scores: np.ndarray) -> "Evidence":
        """`scores` has a row for each of `holdout.scored`."""
        rows = holdout.rows[holdout.scored]
        return cls.gather(holdout, [lambda asked: scores[np.searchsorted(rows, asked)]] * len(holdout.splits))

    @classmethod
    def pooled(cls, each: Sequence["Evidence"], choice: np.ndarray, rescale: bool = True) -> "Evidence":
        """Each item's answer from the evidence that `choice` names for it, or a guess for -1.

        With `rescale`, a score becomes its lead over the best other class, on a scale that all folds share.
        """
        found, detailed = cls._tied(each[0].truth), each[0].truth.detailed
        for number in np.unique(choice[choice >= 0]):
            one, is_chosen = each[number], choice == number
            scores, unit = one.scores[is_chosen[detailed]], 1.0
            if rescale:
                second, first = np.partition(scores, -2, axis=1)[:, -2:].T[:, :, None]
                scores -= np.where(scores == first, second, first)
                unit = float(np.linalg.norm(scores)) / np.sqrt(max(scores.size, 1)) or 1.0
            found.scores[is_chosen[detailed]] = scores / unit
            found.named[is_chosen], found.credit[is_chosen] = one.named[is_chosen], one.credit[is_chosen]
            found.own[is_chosen], found.lead[is_chosen] = one.own[is_chosen] / unit, one.lead[is_chosen] / unit
        return found

    @classmethod
    def _tied(cls, truth: Truth) -> "Evidence":
        assert isinstance(truth.scoring, Classes)
        count, scores = len(truth.codes), np.zeros((len(truth.detailed), len(truth.classes)))
        return cls(
            truth, np.full(count, -1), truth.scoring.guesses(truth.rows), np.zeros(count), np.zeros(count), scores
        )

    @property
    def _classes(self) -> Classes:
        assert isinstance(self.truth.scoring, Classes)
        return self.truth.scoring

    @property
    def codes(self) -> np.ndarray:
        return self.truth.codes

    @property
    def classes(self) -> tuple[Any, ...]:
        return self.truth.classes

    @cached_property
    def mistakes(self) -> Mistakes:
        """Those in naming the class, with every class counting equally."""
        weights, truth = self._classes.weights(self.truth.rows), self.truth
        return Mistakes(weights * (1 - self.credit), weights, truth.groups, truth.scored_per_trained, 1 - self.chance)

    @property
    def verdict(self) -> Verdict:
        verdict, merging = self.mistakes.estimate.verdict, {*self.merged["class"], *self.merged["other_class"]}
        return "weak" if verdict == "good" and len(merging) >= _MERGED_SHARE * len(self.classes) else verdict

    def score_among(self, is_kept: np.ndarray) -> float:
        return (
            float(self._classes.weights(self.truth.rows[is_kept]) @ self.credit[is_kept]) if is_kept.any() else np.nan
        )

    @cached_property
    def confusion(self) -> np.ndarray:
        """Counts, classes x the class named, with a last column for ties."""
        width = len(self.classes) + 1
        return np.bincount(self.codes * width + self.named % width, minlength=width * (width - 1)).reshape(-1, width)

    @cached_property
    def recall(self) -> np.ndarray:
        weights = self.mistakes.weights
        return np.bincount(self.codes, weights * self.credit) / np.bincount(self.codes, weights)

    @property
    def precision(self) -> np.ndarray:
        """NaN for a class that is never named."""
        named = self.confusion[:, :-1].sum(axis=0)
        return self.confusion.diagonal() / np.where(named > 0, named, np.nan)

    @property
    def missed(self) -> list[Any]:
        """The classes of which no item is named right."""
        return [self.classes[code] for code in np.flatnonzero(self.confusion.diagonal() == 0)]

    @cached_property
    def auc(self) -> float:
        """The mean over the classes, each against the rest."""
        codes, areas = self.codes[self.truth.detailed], []
        weights = np.ones(len(codes)) if self._classes.strata is None else self.mistakes.weights[self.truth.detailed]
        for code, column in enumerate(np.ascontiguousarray(self.scores.T)):
            order = np.argsort(column)
            ranked, inside = column[order], column[codes == code]
            others = np.append(0.0, np.cumsum((weights * (codes != code))[order]))
            below = (
                others[np.searchsorted(ranked, inside - TIE)] + others[np.searchsorted(ranked, inside + TIE, "right")]
            )
            areas.append(np.average(below, weights=weights[codes == code]) / (2 * others[-1]))
        return float(np.mean(areas))

    @cached_property
    def pair_errors(self) -> np.ndarray:
        return pair_errors(self.scores, self.codes[self.truth.detailed])

    @cached_property
    def mixed_up(self) -> np.ndarray:
        """[a, b]: the share of each that is named as the other or left tied, averaged over the two."""
        shares = self.confusion / self.confusion.sum(axis=1, keepdims=True)
        shares = shares[:, :-1] + shares[:, -1:] / len(self.classes)
        return (shares + shares.T) / 2 * (1 - np.eye(len(shares)))

    @cached_property
    def merged(self) -> pd.DataFrame:
        """The pairs of classes that are not told apart, worst first. Two classes alone are the verdict's business."""
        # A class that is missed has a high error against every other, but is not confused with them.
        counts = self.confusion[:, :-1] + self.confusion[:, -1:] / len(self.classes)
        is_asked = (self.mixed_up >= _LEAST_MIXED_UP) & (counts + counts.T >= _LEAST_MIX_UPS) & (len(self.classes) > 2)
        codes, groups = self.codes[self.truth.detailed], self.truth.detailed_groups
        return merged_pairs(np.where(is_asked, self.pair_errors, 0.0), codes, groups, self.classes)

    def against_the_rest(self, code: int) -> Mistakes:
        """Those of the sign of one class's score, with the two sides counting equally."""
        is_member = self.codes[self.truth.detailed] == code
        weights, wrong = balancing_weights(is_member), errors(np.where(is_member, 1, -1) * self.scores[:, code])
        return Mistakes(weights * wrong, weights, self.truth.detailed_groups, self.truth.scored_per_trained)

    @cached_property
    def one_vs_rest(self) -> Mistakes:
        """The mean of `against_the_rest` over the classes: the balanced error of the papers' definition."""
        total = self.against_the_rest(0)
        for one in map(self.against_the_rest, range(1, len(self.classes))):
            total = replace(total, shares=total.shares + one.shares, weights=total.weights + one.weights)
        return replace(total, shares=total.shares / len(self.classes), weights=total.weights / len(self.classes))


@dataclass(frozen=True, eq=False, kw_only=True)
class SquaredErrors(Mistakes):
    """Each item's share of 1 - R², and `squares`, its share of the target's variance."""

    squares: np.ndarray

    @cached_property
    def estimate(self) -> Estimate:
        return unexplained(self.shares, self.squares, self.groups, effective_size(self.weights, self.groups))


@dataclass(frozen=True, eq=False)
class Residuals(Judged):
    """Each held-out item's prediction from a fit that never saw its value, in the order of `holdout.scored`."""

    metric = R2

    truth: Truth
    predicted: np.ndarray

    @classmethod
    def gather(cls, holdout: Holdout, scorers: Sequence[Scorer | None], progress: Progress = silent) -> "Residuals":
        """With a scorer for each fold. A fold without one leaves its items at NaN."""
        by_fold = []
        for (scorer, (_, test)), report in each_with(list(zip(scorers, holdout.splits, strict=True)), progress):
            report(0.0, "Scoring the held-out items")
            by_fold.append(np.full(len(test), np.nan) if scorer is None else scorer(holdout.rows[test])[:, 0])
        return cls(holdout.truth, holdout.pool(by_fold))

    @property
    def _numbers(self) -> Numbers:
        assert isinstance(self.truth.scoring, Numbers)
        return self.truth.scoring

    @property
    def values(self) -> np.ndarray:
        return self._numbers.values[self.truth.rows]

    @cached_property
    def residuals(self) -> np.ndarray:
        """True less predicted."""
        return self._numbers.residuals(self.predicted[:, None], self.truth.rows)

    @cached_property
    def mistakes(self) -> SquaredErrors:
        squares, truth = self._numbers.deviations(self.truth.rows) ** 2, self.truth
        weights, total = np.full(len(squares), 1 / len(squares)), squares.sum() or 1.0
        errors = self.residuals**2 / total
        return SquaredErrors(errors, weights, truth.groups, truth.scored_per_trained, 1.0, squares=squares / total)

    def score_among(self, is_kept: np.ndarray) -> float:
        if np.count_nonzero(is_kept) < 2:
            return np.nan
        return float(self._numbers.shares(self.predicted[is_kept, None], self.truth.rows[is_kept]).sum())

    @property
    def mae(self) -> float:
        return float(np.abs(self.residuals).mean())

    @property
    def spearman(self) -> float:
        """NaN where all predictions are the same."""
        values = self.values if self._numbers.strata is None else self._numbers.deviations(self.truth.rows)
        return float(pd.DataFrame({"true": values, "predicted": values - self.residuals}).corr("spearman").iloc[0, 1])


def guessed(holdout: Holdout, average: Callable[[np.ndarray], float] = np.mean) -> Residuals:
    """The answers of one who knows only the training items' average; with strata, only each stratum's mean."""
    values, is_plain = holdout.data.values, holdout.data.strata is None
    assert values is not None
    guesses = [np.full(len(test), is_plain * average(values[holdout.rows[train]])) for train, test in holdout.splits]
    return Residuals(holdout.truth, holdout.pool(guesses))


def unadjusted(holdout: Holdout, predicted: np.ndarray) -> Residuals:
    """A model's predictions of the scored rows. Its figures take no account of strata."""
    assert holdout.data.values is not None
    return Residuals(replace(holdout.truth, scoring=Numbers(holdout.data.values)), predicted)


def gather(holdout: Holdout, scorers: Sequence[Scorer | None], progress: Progress = silent) -> Evidence | Residuals:
    return (Evidence if holdout.data.values is None else Residuals).gather(holdout, scorers, progress)


def pooled(found: Sequence[Evidence | Residuals], choice: np.ndarray) -> Evidence | Residuals:
    """Each item's answer from the one that `choice` names for it. For -1, a tie of classes, or the last's number."""
    if numbers := [one.predicted for one in found if isinstance(one, Residuals)]:
        return Residuals(found[0].truth, np.array(numbers)[choice, np.arange(len(choice))])
    return Evidence.pooled([one for one in found if isinstance(one, Evidence)], choice)
