"""A model's own held-out accuracy: overall, for each class, and among the predictions that are confident enough."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.errors import name_some
from simlearn.learn.calibration import probabilities
from simlearn.learn.predictor import LandmarkPredictor, chunks
from simlearn.progress import Progress, each_with
from simlearn.results.notes import Note

Source = Literal["test", "nested", "validation"]

CONFIDENCES = np.arange(100) / 100
"""The values of `min_confidence` at which the accuracy is kept."""

_ITEMS_TO_JUDGE_A_CLASS = 5

_Answers = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Some held-out rows, the dataset's code of each one's prediction or its number, and its confidence."""


@dataclass(frozen=True, eq=False)
class HeldOut:
    """`items`, `recall` and `precision` have an entry per class; `answered` and `right` have one per `CONFIDENCES`.

    The last two are shares of all held-out items: those with at least that confidence, and those that are also right.
    """

    source: Source
    items: np.ndarray
    recall: np.ndarray
    precision: np.ndarray
    answered: np.ndarray
    right: np.ndarray
    majority: float
    """The accuracy of always guessing the largest class."""

    @property
    def accuracy(self) -> float:
        return float(self.right[0])

    @property
    def balanced_accuracy(self) -> float:
        return float(self.recall[self.items > 0].mean()) if self.items.any() else 0.0

    def per_class(self, classes: pd.Index) -> pd.DataFrame:
        return pd.DataFrame({"class": classes, "items": self.items, "recall": self.recall, "precision": self.precision})

    def by_confidence(self) -> pd.DataFrame:
        frame = pd.DataFrame({"min_confidence": CONFIDENCES, "answered": self.answered, "accuracy": self.right})
        frame = frame[frame["answered"] > 0]
        return frame.assign(accuracy=frame["accuracy"] / frame["answered"])


@dataclass(frozen=True)
class Errors:
    """The same for a number. `guess_mae` is that of guessing the training items' median."""

    source: Source
    items: int
    r2: float
    mae: float
    guess_mae: float


def on_test_rows(data: Dataset, predictor: LandmarkPredictor, test: np.ndarray) -> HeldOut | Errors:
    answers = [_answers(predictor, data, test)]
    if data.values is not None:
        return _errors("test", data.values, predictor, answers)
    return _summarise("test", data, predictor, answers, np.ones(len(data.classes)))


def on_validation_rows(data: Dataset, predictor: LandmarkPredictor) -> HeldOut | Errors:
    """These rows also chose the settings, which matters little where they are many."""
    rows, scores = np.concatenate([scored for _, scored in predictor.validation]), predictor.validation_scores
    assert scores is not None
    return _standing_for_all("validation", data, predictor, [(rows, *_best(predictor, predictor.rule.answers(scores)))])


def nested(
    data: Dataset,
    predictor: LandmarkPredictor,
    train: Callable[[np.ndarray, Progress], LandmarkPredictor],
    progress: Progress,
) -> HeldOut | Errors:
    """Each validation fold is predicted by a model that made all its choices without it."""
    answers = [
        _answers(train(rows, own), data, held) for (rows, held), own in each_with(predictor.validation, progress)
    ]
    return _standing_for_all("nested", data, predictor, answers)


def missed_classes(held: HeldOut, classes: Sequence[Any], is_weighted: bool) -> tuple[str, ...]:
    is_missed = (held.items >= _ITEMS_TO_JUDGE_A_CLASS) & (held.recall < 0.5)
    if not len(missed := sorted(np.flatnonzero(is_missed).tolist(), key=lambda place: held.recall[place])):
        return ()
    if len(missed) == 1:
        found, items = held.recall[missed[0]] * held.items[missed[0]], held.items[missed[0]]
        text = (
            f"The model mostly misses {str(classes[missed[0]])!r}: it finds {found:,.0f} of {items:,} held-out items."
        )
    else:
        text = f"The model mostly misses {len(missed):,} classes: {name_some(classes[place] for place in missed)}."
    if not is_weighted and 1.5 * held.items[missed].min() < held.items.max():
        text += ' To find more of a rare class, aim for equal classes (class_weight="balanced").'
    return (Note("missed_class", text),)


def _answers(predictor: LandmarkPredictor, data: Dataset, rows: np.ndarray) -> _Answers:
    each_chunk = [
        _best(predictor, predictor.scores(data, rows[own])) for own in chunks(len(rows), len(predictor.classes))
    ]
    codes, confidences = map(np.concatenate, zip(*each_chunk, strict=True))
    return rows, codes, confidences


def _best(predictor: LandmarkPredictor, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if predictor.rule.spread is not None:
        return scores[:, 0], np.full(len(scores), np.nan)
    return predictor.classes[scores.argmax(axis=1)], probabilities(scores, predictor.rule.temperature).max(axis=1)


def _standing_for_all(
    source: Source, data: Dataset, predictor: LandmarkPredictor, answers: list[_Answers]
) -> HeldOut | Errors:
    """A sample may hold more than its share of a rare class."""
    if data.values is not None:
        return _errors(source, data.values, predictor, answers)
    held = np.concatenate([rows for rows, _, _ in answers])
    sizes, seen = (np.bincount(data.codes[rows], minlength=len(data.classes)) for rows in (predictor.rows, held))
    return _summarise(source, data, predictor, answers, sizes / np.maximum(seen, 1))


def _errors(source: Source, values: np.ndarray, predictor: LandmarkPredictor, answers: list[_Answers]) -> Errors:
    rows, predicted, _ = map(np.concatenate, zip(*answers, strict=True))
    truth, guess = values[rows], np.median(values[predictor.rows])
    r2 = 1 - np.mean((truth - predicted) ** 2) / truth.var() if np.ptp(truth) else np.nan
    return Errors(
        source, len(rows), float(r2), float(np.abs(truth - predicted).mean()), float(np.abs(truth - guess).mean())
    )


def _summarise(
    source: Source, data: Dataset, predictor: LandmarkPredictor, answers: list[_Answers], by_class: np.ndarray
) -> HeldOut:
    rows, predicted, confidence = map(np.concatenate, zip(*answers, strict=True))
    truth = data.codes[rows]
    worth = by_class[truth]
    right = worth * (predicted == truth)

    def per_class(codes: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
        return np.bincount(codes, weights, len(data.classes))[predictor.classes]

    def at_least(weights: np.ndarray) -> np.ndarray:
        steps = np.searchsorted(CONFIDENCES, confidence, side="right") - 1
        return np.minimum(np.bincount(steps, weights, len(CONFIDENCES))[::-1].cumsum()[::-1] / worth.sum(), 1.0)

    with np.errstate(invalid="ignore"):
        recall = per_class(truth, 1.0 * (predicted == truth)) / per_class(truth, None)
        precision = per_class(predicted, right) / per_class(predicted, worth)
    majority = float(np.bincount(truth, worth).max() / worth.sum())
    return HeldOut(source, per_class(truth, None), recall, precision, at_least(worth), at_least(right), majority)
