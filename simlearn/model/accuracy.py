"""What a model keeps of its held-out predictions: its score, each class's recall, and how confidence bears on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.errors import name_some
from simlearn.evaluate.confounders import batch_effect
from simlearn.evaluate.held_out import HeldOut, ScoredModel
from simlearn.evaluate.predictions import ClassPredictions, NumberPredictions, Predictions
from simlearn.learn.method import Guess
from simlearn.model.calibrating import Calibrated
from simlearn.results.notes import Note

ScoredOn = Literal["test", "nested", "validation"]
"""A fixed split's test side, or folds. Only older files hold the last: the folds that also chose the settings."""

CONFIDENCES = np.arange(100) / 100
"""The values of `min_confidence` at which the accuracy is kept."""

_ITEMS_TO_JUDGE_A_CLASS = 5


@dataclass(frozen=True, eq=False)
class ClassScores:
    """`items`, `recall` and `precision` have an entry per class; `answered` and `right` have one per `CONFIDENCES`.

    The last two are shares of all held-out items: those with at least that confidence, and those that are also right.
    """

    source: ScoredOn
    items: np.ndarray
    recall: np.ndarray
    precision: np.ndarray
    answered: np.ndarray
    right: np.ndarray
    majority: float
    """The accuracy of always guessing the largest class."""
    unseen_classes: int = 0
    """The classes of held-out items that the model lacks, and so never finds."""

    @property
    def accuracy(self) -> float:
        return float(self.right[0])

    @property
    def balanced_accuracy(self) -> float:
        return float(self.recall[self.items > 0].sum() * self.chance)

    @property
    def chance(self) -> float:
        return 1 / max(int(np.count_nonzero(self.items)) + self.unseen_classes, 1)

    def per_class(self, classes: pd.Index) -> pd.DataFrame:
        return pd.DataFrame({"class": classes, "items": self.items, "recall": self.recall, "precision": self.precision})

    def by_confidence(self) -> pd.DataFrame:
        frame = pd.DataFrame({"min_confidence": CONFIDENCES, "answered": self.answered, "accuracy": self.right})
        frame = frame[frame["answered"] > 0]
        return frame.assign(accuracy=frame["accuracy"] / frame["answered"])


@dataclass(frozen=True)
class NumberScores:
    """The same for a number. `guess_mae` is that of guessing the training items' median."""

    source: ScoredOn
    items: int
    r2: float
    mae: float
    guess_mae: float


@dataclass(frozen=True)
class StatedScore:
    """The balanced accuracy or R², as every study states it, with its 95% interval and what qualifies it."""

    score: float
    chance: float
    interval: tuple[float, float]
    remarks: tuple[str, ...]

    @classmethod
    def of(cls, found: Predictions, data: Dataset, on_random_folds: float | None) -> "StatedScore | None":
        if len(np.unique(found.scored.target.labels[found.scored.rows])) < 2:
            return None
        if_near = (
            () if on_random_folds is None or data.is_test is not None else (found.metric.if_near(on_random_folds),)
        )
        return cls(
            found.score, found.chance, found.interval, (*found.scored.conditions, *if_near, *batch_effect(data, found))
        )


def scores_of(model: ScoredModel, held_out: HeldOut, calibrated: Calibrated) -> ClassScores | NumberScores:
    found = model.predictions
    source: ScoredOn = "test" if held_out.is_fixed else "nested"
    if isinstance(found, NumberPredictions):
        r2 = found.score if np.ptp(found.values) else np.nan
        guessed = held_out.predictions([Guess(np.median)])[0].figures["mae"]
        return NumberScores(source, len(found.scored), r2, found.mae, guessed)
    assert isinstance(found, ClassPredictions)

    run, own = calibrated.scored, model.predictor.classes
    assert run is not None and calibrated.confidence is not None
    logits = calibrated.sharpness * run.scores(own)
    chances = calibrated.confidence(logits, run.placed.remoteness, calibrated.nearness.trust(run.placed))
    steps = np.searchsorted(CONFIDENCES, chances[np.arange(len(logits)), logits.argmax(axis=1)], side="right") - 1

    def at_least(weights: np.ndarray | None) -> np.ndarray:
        return np.bincount(steps, weights, len(CONFIDENCES))[::-1].cumsum()[::-1] / len(steps)

    right = np.append(found.accuracy, at_least(found.credit[run.places])[1:])  # on many items, the run is a sample
    items = found.confusion.sum(axis=1)
    per_class = items[own], found.recall[own], found.precision[own]
    unseen = int(np.count_nonzero(np.delete(items, own)))
    return ClassScores(source, *per_class, at_least(None), right, found.majority, unseen)


def missed_classes(scores: ClassScores, classes: Sequence[Any]) -> tuple[str, ...]:
    is_missed = (scores.items >= _ITEMS_TO_JUDGE_A_CLASS) & (scores.recall < 0.5)
    if not (missed := sorted(np.flatnonzero(is_missed).tolist(), key=lambda place: scores.recall[place])):
        return ()
    if len(missed) == 1:
        found, items = scores.recall[missed[0]] * scores.items[missed[0]], scores.items[missed[0]]
        text = (
            f"The model mostly misses {str(classes[missed[0]])!r}: it finds {found:,.0f} of {items:,} held-out items."
        )
    else:
        text = f"The model mostly misses {len(missed):,} classes: {name_some(classes[place] for place in missed)}."
    return (Note("missed_class", text),)
