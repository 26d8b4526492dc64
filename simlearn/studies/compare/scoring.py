"""Scoring each similarity of a comparison on the same folds and the same landmarks."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.evaluate.change import Mistakes
from simlearn.evaluate.cross_fit import cross_fit
from simlearn.evaluate.held_out import Fold, Holdout
from simlearn.evaluate.predictions import Evidence, Judged, Residuals, unadjusted
from simlearn.learn.landmark_method import train
from simlearn.learn.options import Recipe
from simlearn.learn.rule import Rule
from simlearn.progress import Progress, part
from simlearn.studies.goodness.result import Goodness
from simlearn.studies.goodness.study import GoodnessStudy

_UNEVEN_CLASSES = 1.5
_ROWS_FOR_SHARES = 200


@dataclass(frozen=True, eq=False)
class Predicted:
    """A model's answers for the scored rows, each from the folds that it is not in."""

    scores: np.ndarray
    """Scored rows x classes, or one column for a number."""
    mistakes: Mistakes
    """In plain accuracy, or in R²."""
    figures: dict[str, float]
    """Its accuracy and balanced accuracy. For a number, R² is under the first name, beside `mae`."""
    comparisons: float
    shares: np.ndarray
    """How much of the score's variation each of the similarities that stand side by side supplies."""

    @property
    def score(self) -> float:
        return self.figures["accuracy"]


@dataclass(frozen=True, eq=False)
class Checked:
    evidence: Judged
    one_vs_rest: Mistakes | None
    goodness: Goodness


@dataclass(frozen=True, eq=False)
class SimilarityScore:
    evidence: Judged
    one_vs_rest: Mistakes | None
    predicted: Predicted
    goodness: Goodness | None


@dataclass(frozen=True, eq=False)
class Scorer:
    holdout: Holdout
    cv: Any
    recipe: Recipe

    def check(self, data: Dataset, progress: Progress) -> Checked:
        study = GoodnessStudy(data, self.cv, self.holdout.seed, progress=part(progress, 0.0, 0.2))
        found = study.report(progress=part(progress, 0.2, 1.0))
        return Checked(study.evidence(), study.r.evidence().one_vs_rest if data.classes else None, found)

    def one(self, data: Dataset, progress: Progress, checked: Checked | None = None) -> SimilarityScore:
        """The verdict is that of the goodness check, which may be known already."""
        if checked is None:
            checked, progress = self.check(data, part(progress, 0.0, 0.4)), part(progress, 0.4, 1.0)
        return SimilarityScore(checked.evidence, checked.one_vs_rest, self.predict(data, progress), checked.goodness)

    def side_by_side(self, data: Dataset, progress: Progress) -> SimilarityScore:
        """Theorem 4 has no R, so the verdict is that of the classifier, with the classes weighted equally."""
        if data.values is not None:
            predicted = self.predict(data, progress)
            return SimilarityScore(Residuals(self.holdout.truth, predicted.scores[:, 0]), None, predicted, None)
        sizes = np.bincount(self.holdout.codes)
        is_uneven = sizes.max() > _UNEVEN_CLASSES * sizes.min()
        predicted = self.predict(data, part(progress, 0.0, 0.5 if is_uneven else 1.0))
        scores = (self.predict(data, part(progress, 0.5, 1.0), balanced=True) if is_uneven else predicted).scores
        # Only the class that is chosen scores above 0.
        threshold = np.partition(scores, -2, axis=1)[:, -2:].mean(axis=1, keepdims=True)
        found = Evidence.of(self.holdout, scores - threshold)
        return SimilarityScore(found, found.one_vs_rest, predicted, None)

    def predict(self, data: Dataset, progress: Progress, balanced: bool = False) -> Predicted:
        holdout = replace(self.holdout, data=data)
        holdout.training_splits()

        def score(fold: Fold, progress: Progress) -> tuple[np.ndarray, int, np.ndarray]:
            own, test = fold.data, fold.test
            class_weight = "balanced" if balanced else None
            predictor = train(own, fold.train, self.recipe, fold.seed, class_weight=class_weight, progress=progress)
            seen = predictor.scores(own, test)
            # A class that this fold never saw scores lowest.
            scores = np.repeat(seen.min(axis=1, keepdims=True) - 1, len(data.classes) or 1, axis=1)
            scores[:, predictor.classes] = seen
            shares = _shares(own, predictor.rule, test[:: 1 + len(test) // _ROWS_FOR_SHARES])
            return scores, predictor.comparisons * len(own.parts), shares

        by_fold, comparisons, shares = zip(*cross_fit(holdout, score, 1, progress), strict=True)
        return Predicted(*_judged(holdout, holdout.pool(by_fold)), float(np.mean(comparisons)), np.mean(shares, axis=0))


def _judged(holdout: Holdout, scores: np.ndarray) -> tuple[np.ndarray, Mistakes, dict[str, float]]:
    if holdout.data.values is not None:
        found = unadjusted(holdout, scores[:, 0])
        return scores, found.mistakes, {"accuracy": found.score, "mae": found.mae}
    scores, truth = scores[:, np.unique(holdout.data.codes[holdout.rows])], holdout.truth
    is_right, weights = pd.Series(scores.argmax(axis=1) == truth.codes), np.full(len(scores), 1 / len(scores))
    figures = {"accuracy": is_right.mean(), "balanced_accuracy": is_right.groupby(truth.codes).mean().mean()}
    return scores, Mistakes(weights * ~is_right.to_numpy(), weights, truth.groups, truth.scored_per_trained), figures


def _shares(data: Dataset, rule: Rule, rows: np.ndarray) -> np.ndarray:
    """The variance of the scores when one similarity varies and the others are held at their means, as shares."""
    if (width := data.blend.width) == 1:
        return np.ones(1)
    values = data.to_landmarks(rows, rule.landmarks)
    means = values.mean(axis=0)
    held, variances = np.tile(means, (len(rows), 1)), np.empty(width)
    for one in range(width):
        held[:, one::width] = values[:, one::width]
        variances[one] = rule.task_scores(held).var(axis=0).sum()
        held[:, one::width] = means[one::width]
    return variances / variances.sum() if variances.sum() > 1e-20 else np.full(width, 1 / width)
