"""A method's held-out predictions, pooled over the folds. Every score and every verdict is read off these."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.data.sources.cells import batches
from simlearn.data.target import TIE, Classes, Numbers, balancing_weights, credit
from simlearn.evaluate.class_pairs import merged_pairs, pair_errors
from simlearn.evaluate.intervals import Change, Errors, Estimate, SquaredErrors, Verdict, skill_of
from simlearn.evaluate.scored_rows import ScoredRows
from simlearn.learn.method import Predictor
from simlearn.progress import report
from simlearn.results.metrics import Metric
from simlearn.theory.margins import errors as sign_errors

# Classes that merge cap the verdict at "weak" from this share of the classes.
_MERGED_SHARE = 0.2
_LEAST_MIXED_UP, _LEAST_MIX_UPS = 0.1, 3

Columns = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class FoldAnswers:
    """What one predictor said of one fold's rows. It is small enough for a worker to hand back."""

    columns: Columns
    comparisons: int
    choices: str

    @classmethod
    def of(cls, scored: ScoredRows, number: int, predictor: Predictor, data: Dataset, detailed: bool) -> "FoldAnswers":
        """With `detailed`, every class's score is kept too. It is in the predictor's `unit`."""
        own, read = np.flatnonzero(scored.folds == number), _kind_of(scored).read
        is_kept, found = np.isin(own, scored.detailed) & detailed, []
        for batch in batches(len(own), scored.target.outputs):
            report(batch.start / len(own), "Scoring the held-out items")
            rows = scored.rows[own[batch]]
            given = predictor.scores(data, rows)
            # A class that this fold never saw scores lowest.
            scores = np.repeat(given.min(axis=1, keepdims=True) - 1.0, scored.target.outputs, axis=1)
            scores[:, predictor.classes] = given
            kept = scores[is_kept[batch]] / predictor.unit
            found.append({"scores": kept, **read(scored, rows, scores)})
        columns = {name: np.concatenate([one[name] for one in found]) for name in found[0]}
        return cls(columns, predictor.comparisons, predictor.choices)


@dataclass(frozen=True, eq=False, kw_only=True)
class Predictions(ABC):
    """Each scored row's answer from a fit that never saw its label, in the order of `scored`."""

    scored: ScoredRows
    predicted: np.ndarray
    """The class with the highest score, or -1 on a tie; or the number."""
    scores: np.ndarray
    """If asked for: every class's score, for the rows of `scored.detailed`."""
    comparisons: tuple[int, ...]
    choices: tuple[str, ...]
    """What each fold's predictor needed, and chose."""

    @staticmethod
    def pooled(scored: ScoredRows, by_fold: Sequence[FoldAnswers]) -> "Predictions":
        given = {name: [fold.columns[name] for fold in by_fold] for name in by_fold[0].columns}
        scores = given.pop("scores")
        return _kind_of(scored)(
            scored=scored,
            scores=scored.pool(scores, scored.detailed[: sum(map(len, scores))]),
            comparisons=tuple(fold.comparisons for fold in by_fold),
            choices=tuple(fold.choices for fold in by_fold),
            **{name: scored.pool(values) for name, values in given.items()},
        )

    @staticmethod
    @abstractmethod
    def read(scored: ScoredRows, rows: np.ndarray, scores: np.ndarray) -> Columns:
        """The fields that have a value per row, from the scores of some."""

    @abstractmethod
    def with_rows_of(self, other: Self, is_taken: np.ndarray) -> Self:
        """These predictions, but for the rows that are taken from `other`."""

    def on_one_scale(self, is_kept: np.ndarray) -> Self:
        """With scores that can stand beside another method's, judging by the rows that are kept."""
        return self

    @property
    @abstractmethod
    def held_out_errors(self) -> Errors:
        """What `errors` sum to, with all that its interval needs."""

    @abstractmethod
    def score_among(self, is_kept: np.ndarray) -> float:
        """NaN where too few are kept."""

    @property
    @abstractmethod
    def figures(self) -> dict[str, float]:
        """The score and its companion, under their names in tables."""

    @abstractmethod
    def figures_by_fold(self) -> pd.DataFrame:
        """The same for each fold. No score is ever their mean."""

    @property
    def errors(self) -> np.ndarray:
        """Each row's part of the error."""
        return self.held_out_errors.parts

    @property
    def estimate(self) -> Estimate:
        return self.held_out_errors.estimate

    @property
    def metric(self) -> Metric:
        return self.scored.target.metric

    @property
    def score(self) -> float:
        """The balanced accuracy, or R²."""
        return 1 - self.estimate.error

    @property
    def interval(self) -> tuple[float, float]:
        """For a method that learns from all the labels. A fold has fewer, so with a signal it scores a little low."""
        error, stretch = self.estimate.error, self.scored.final_per_trained if self.beats_chance() else 1.0
        return 1 - self.estimate.high, 1 - max(error - stretch * (error - self.estimate.low), 0.0)

    @cached_property
    def chance(self) -> float:
        return self.scored.target.chance(self.scored.rows)

    @property
    def sentence(self) -> str:
        """How every study states the score."""
        return " ".join([self.metric.sentence(self.score, self.chance), *self.scored.conditions])

    @property
    def skill(self) -> float:
        return skill_of(self.score, self.chance)

    @property
    def verdict(self) -> Verdict:
        return self.estimate.verdict

    def beats_chance(self, tries: int = 1) -> bool:
        return self.estimate.beats_chance(tries)

    def gain_over(self, other: "Predictions", tries: int = 1) -> Change:
        return self.held_out_errors.gain_over(other.held_out_errors, tries)


def row_by_row(options: Sequence[Predictions], choice: np.ndarray, rescale: bool = True) -> Any:
    """Each row's answer from the option that `choice` names for it. With `rescale`, all share one scale of scores."""
    found = options[0]
    for number in np.unique(choice):
        own = options[number].on_one_scale(choice == number) if rescale else options[number]
        found = found.with_rows_of(own, choice == number)
    return found


def _area_under_roc(is_member: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> float:
    """As scikit-learn's, whose import would take longer than the whole check. A tie counts a half."""
    levels = np.unique(scores, return_inverse=True)[1]
    own, others = np.bincount(levels, weights * is_member), np.bincount(levels, weights * ~is_member)
    return float(own @ (others.cumsum() - others / 2) / (own.sum() * others.sum()))


def _kind_of(scored: ScoredRows) -> type[Predictions]:
    return ClassPredictions if scored.target.classes else NumberPredictions


@dataclass(frozen=True, eq=False, kw_only=True)
class NumberPredictions(Predictions):
    @staticmethod
    def read(scored: ScoredRows, rows: np.ndarray, scores: np.ndarray) -> Columns:
        return {"predicted": scores[:, 0]}

    def with_rows_of(self, other: Self, is_taken: np.ndarray) -> Self:
        return replace(self, predicted=np.where(is_taken, other.predicted, self.predicted))

    @property
    def target(self) -> Numbers:
        assert isinstance(self.scored.target, Numbers)
        return self.scored.target

    @property
    def values(self) -> np.ndarray:
        return self.target.values[self.scored.rows]

    @cached_property
    def residuals(self) -> np.ndarray:
        return self.target.residuals(self.predicted, self.scored.rows)

    @cached_property
    def held_out_errors(self) -> SquaredErrors:
        scored, rows = self.scored, self.scored.rows
        parts, squares = self.target.errors(self.predicted[:, None], rows), self.target.guess_errors(rows)
        return SquaredErrors(
            parts, self.target.weights(rows), scored.groups, scored.scored_per_trained, squares=squares
        )

    def score_among(self, is_kept: np.ndarray) -> float:
        if np.count_nonzero(is_kept) < 2:
            return np.nan
        return 1 - float(self.target.errors(self.predicted[is_kept, None], self.scored.rows[is_kept]).sum())

    @property
    def mae(self) -> float:
        return float(np.abs(self.residuals).mean())

    @property
    def spearman(self) -> float:
        """NaN where all predictions are the same."""
        values = self.values if self.target.strata is None else self.target.deviations(self.scored.rows)
        return float(pd.DataFrame({"true": values, "predicted": values - self.residuals}).corr("spearman").iloc[0, 1])

    @property
    def figures(self) -> dict[str, float]:
        return {"r2": self.score, "mae": self.mae}

    def figures_by_fold(self) -> pd.DataFrame:
        """R² is against the variance of all rows, since one fold's own would be noisy."""
        by_row = pd.DataFrame({"r2": 1 - len(self.scored) * self.errors, "mae": np.abs(self.residuals)})
        return by_row.groupby(self.scored.folds).mean()

    def to_frame(self, ids: np.ndarray) -> pd.DataFrame:
        """With the dataset's `ids`."""
        table = {"label": self.values, "prediction": self.values - self.residuals, "residual": self.residuals}
        return pd.DataFrame({"id": ids[self.scored.rows], **table})


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassPredictions(Predictions):
    credit: np.ndarray
    """1 if the predicted class is the row's own, and a share of 1 if its own is among those that tie."""
    own_score: np.ndarray
    lead: np.ndarray
    """Half of what its own class scores above the best other: its margin."""

    @staticmethod
    def read(scored: ScoredRows, rows: np.ndarray, scores: np.ndarray) -> Columns:
        assert isinstance(scored.target, Classes)
        scores, codes = scored.target.narrowed(scores, rows, scored.rows), scored.target.codes[rows]
        top, own = scores.argmax(axis=1), scores[np.arange(len(rows)), codes]
        second, first = np.partition(scores, -2, axis=1)[:, -2:].T
        return {
            "predicted": np.where(first - second <= TIE, -1, top),
            "credit": credit(scores, codes),
            "own_score": own,
            "lead": (own - np.where(top == codes, second, first)) / 2,
        }

    def with_rows_of(self, other: Self, is_taken: np.ndarray) -> Self:
        per_row: dict[str, Any] = {
            name: np.where(is_taken, getattr(other, name), getattr(self, name))
            for name in ("predicted", "credit", "own_score", "lead")
        }
        return replace(
            self, scores=np.where(is_taken[self.scored.detailed, None], other.scores, self.scores), **per_row
        )

    def on_one_scale(self, is_kept: np.ndarray) -> Self:
        """A score becomes its lead over the best other class, in units of a typical one."""
        second, first = np.partition(self.scores, -2, axis=1)[:, -2:].T[:, :, None]
        leads = self.scores - np.where(self.scores == first, second, first)
        kept = leads[is_kept[self.scored.detailed]]
        unit = float(np.linalg.norm(kept)) / np.sqrt(max(kept.size, 1)) or 1.0
        return replace(self, scores=leads / unit, own_score=self.own_score / unit, lead=self.lead / unit)

    @property
    def codes(self) -> np.ndarray:
        return self.scored.codes

    @property
    def classes(self) -> tuple[Any, ...]:
        return self.scored.target.classes

    @cached_property
    def held_out_errors(self) -> Errors:
        scored, weights = self.scored, self.scored.target.weights(self.scored.rows)
        return Errors(weights * (1 - self.credit), weights, scored.groups, scored.scored_per_trained, 1 - self.chance)

    @cached_property
    def plain_errors(self) -> Errors:
        """With every item counting equally, not every class."""
        weights = np.full(len(self.scored), 1 / len(self.scored))
        return replace(
            self.held_out_errors, parts=weights * (1 - self.credit), weights=weights, chance=1 - self.majority
        )

    @property
    def accuracy(self) -> float:
        return float(self.credit.mean())

    @property
    def majority(self) -> float:
        """The accuracy of always guessing the largest class."""
        return float(np.bincount(self.codes).max() / len(self.codes))

    def score_among(self, is_kept: np.ndarray) -> float:
        if not is_kept.any():
            return np.nan
        return float(self.scored.target.weights(self.scored.rows[is_kept]) @ self.credit[is_kept])

    @property
    def figures(self) -> dict[str, float]:
        return {"accuracy": self.accuracy, "balanced_accuracy": self.score}

    def figures_by_fold(self) -> pd.DataFrame:
        """A class that a fold lacks counts with its recall over all folds: such classes are the rare, hard ones."""
        cells = np.unique(self.scored.folds, return_inverse=True)[1] * len(self.classes) + self.codes
        length = (cells.max() // len(self.classes) + 1) * len(self.classes)
        right, items = (np.bincount(cells, own, length).reshape(-1, len(self.classes)) for own in (self.credit, None))
        recalls = np.where(items > 0, right / np.maximum(items, 1), self.recall)[:, items.any(axis=0)]
        return pd.DataFrame({"accuracy": right.sum(1) / items.sum(1), "balanced_accuracy": recalls.mean(axis=1)})

    @property
    def verdict(self) -> Verdict:
        verdict, merging = self.estimate.verdict, {*self.merged["class"], *self.merged["other_class"]}
        return "weak" if verdict == "good" and len(merging) >= _MERGED_SHARE * len(self.classes) else verdict

    @cached_property
    def confusion(self) -> np.ndarray:
        """Counts, classes x the class predicted, with a last column for ties."""
        width = len(self.classes) + 1
        cells = self.codes * width + self.predicted % width
        return np.bincount(cells, minlength=width * (width - 1)).reshape(-1, width)

    @cached_property
    def recall(self) -> np.ndarray:
        """NaN for a class that is never held out."""
        weights, count = self.held_out_errors.weights, len(self.classes)
        totals = np.bincount(self.codes, weights, count)
        return np.bincount(self.codes, weights * self.credit, count) / np.where(totals > 0, totals, np.nan)

    @property
    def precision(self) -> np.ndarray:
        """NaN for a class that is never predicted."""
        totals = self.confusion[:, :-1].sum(axis=0)
        return self.confusion.diagonal() / np.where(totals > 0, totals, np.nan)

    @property
    def missed(self) -> list[Any]:
        """The classes of which no item is predicted right."""
        return [self.classes[code] for code in np.flatnonzero(self.confusion.diagonal() == 0)]

    # The rest need the detailed scores.

    @cached_property
    def auc(self) -> float:
        """The mean over the classes, each against the rest."""
        detailed, strata = self.scored.detailed, self.scored.target.strata
        weights = np.ones(len(detailed)) if strata is None else self.held_out_errors.weights[detailed]
        areas = [
            _area_under_roc(self.codes[detailed] == code, column, weights)
            for code, column in enumerate(np.round(self.scores / TIE).T)  # so that rounding breaks no tie
        ]
        return float(np.mean(areas))

    @cached_property
    def pair_errors(self) -> np.ndarray:
        return pair_errors(self.scores, self.codes[self.scored.detailed])

    @cached_property
    def mixed_up(self) -> np.ndarray:
        """[a, b]: the share of each that is taken for the other or left tied, averaged over the two."""
        shares = self.confusion / self.confusion.sum(axis=1, keepdims=True)
        shares = shares[:, :-1] + shares[:, -1:] / len(self.classes)
        return (shares + shares.T) / 2 * (1 - np.eye(len(shares)))

    @cached_property
    def merged(self) -> pd.DataFrame:
        """The pairs of classes that are not told apart, worst first. Two classes alone are the verdict's business."""
        # A class that is missed has a high error against every other, but is not confused with them.
        counts = self.confusion[:, :-1] + self.confusion[:, -1:] / len(self.classes)
        is_asked = (self.mixed_up >= _LEAST_MIXED_UP) & (counts + counts.T >= _LEAST_MIX_UPS) & (len(self.classes) > 2)
        codes, groups = self.codes[self.scored.detailed], self.scored.detailed_groups
        return merged_pairs(np.where(is_asked, self.pair_errors, 0.0), codes, groups, self.classes)

    def against_the_rest(self, code: int) -> Errors:
        """Those of the sign of one class's score, with the two sides counting equally."""
        is_member = self.codes[self.scored.detailed] == code
        weights, wrong = balancing_weights(is_member), sign_errors(np.where(is_member, 1, -1) * self.scores[:, code])
        return Errors(weights * wrong, weights, self.scored.detailed_groups, self.scored.scored_per_trained)

    @cached_property
    def one_vs_rest(self) -> Errors:
        """The mean of `against_the_rest` over the classes: the balanced error of the papers' definition."""
        total = self.against_the_rest(0)
        for one in map(self.against_the_rest, range(1, len(self.classes))):
            total = replace(total, parts=total.parts + one.parts, weights=total.weights + one.weights)
        return replace(total, parts=total.parts / len(self.classes), weights=total.weights / len(self.classes))
