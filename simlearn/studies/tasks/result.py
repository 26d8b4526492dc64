"""What sharing landmarks returns, and how the folds become one answer."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from simlearn.data.reading import counted
from simlearn.evaluate.intervals import Change, Direction, Errors, Estimate
from simlearn.results.plain import Result
from simlearn.studies.tasks.sharing import METHODS
from simlearn.studies.tasks.task_set import TaskSet, targets_of, weights_of

Entry = tuple[str, int]
"""A method and a count."""


@dataclass(frozen=True, eq=False)
class FoldScores:
    test: np.ndarray
    is_right: dict[Entry, np.ndarray]
    """[label column, test row]"""
    landmarks: dict[Entry, np.ndarray]


@dataclass(frozen=True, eq=False)
class SharedLandmarks(Result):
    """Held-out balanced accuracy against the landmarks kept over all tasks. Label columns count equally.

    Attributes
    ----------
    summary : str
        The answer, in plain sentences.
    n_landmarks : int
        The count that `summary`, the scores, `change` and `per_task` describe.
    balanced_accuracy, accuracy : dict
        By method: "joint", "alone", "alone, pooled" and "random".
    change : dict
        How "joint" did against each other method: "better", "worse" or "no real difference".
    chance_rate, majority_rate : float
        The balanced accuracy of guessing, and the accuracy of guessing the largest class.
    curves : DataFrame
        A row per method and count, with the balanced accuracy's 95% interval.
        `comparisons` counts the landmarks kept.
    per_task : DataFrame
        A row per label column, with each method's balanced accuracy; or per class, with its recall.
    notes : tuple of str
        Warnings, and any sampling that was done.
    """

    summary: str
    n_landmarks: int
    balanced_accuracy: dict[str, float]
    accuracy: dict[str, float]
    change: dict[str, Direction]
    chance_rate: float
    majority_rate: float
    curves: pd.DataFrame
    per_task: pd.DataFrame
    notes: tuple[str, ...]
    _tasks: TaskSet = field(repr=False)
    _folds: list[FoldScores] = field(repr=False)

    def at(self, n_landmarks: int) -> "SharedLandmarks":
        """The same curves, summarised at another count.

        Parameters
        ----------
        n_landmarks : int
            The summary describes the largest count tried that is within this.
        """
        counts = self.curves["n_landmarks"]
        count = int(max(counts[counts <= n_landmarks], default=counts.min()))
        return summarise_sharing(self._tasks, self._folds, count, self.notes)

    def to_frame(self) -> pd.DataFrame:
        """A copy of `curves`."""
        return self.curves.copy()


def summarise_sharing(tasks: TaskSet, folds: list[FoldScores], count: int, notes: tuple[str, ...]) -> SharedLandmarks:
    scored = np.concatenate([fold.test for fold in folds])
    codes = tasks.codes[:, scored]
    groups = None if tasks.together.groups is None else tasks.together.groups[scored]
    is_right = {entry: np.hstack([fold.is_right[entry] for fold in folds]) for entry in folds[0].is_right}
    majority_rate = float(np.mean([_majority_rate(own) for own in codes]))
    trained = max(np.count_nonzero(tasks.together.codes >= 0) - len(scored) / len(folds), 1)

    # Label columns count equally. An item's answers may all err together, so they are summed before any interval.
    shares = weights_of(tasks.codes, tasks.together.strata, scored) / len(codes)
    targets = targets_of(tasks.codes, tasks.together.strata)
    chance = float(np.mean([target.chance(scored[target.codes[scored] >= 0]) for target in targets]))
    weights = shares.sum(axis=0)
    by_item = {
        entry: Errors(weights - (shares * right).sum(axis=0), weights, groups, len(scored) / trained, 1 - chance)
        for entry, right in is_right.items()
    }
    errors = {entry: own.estimate for entry, own in by_item.items()}
    gains = {
        (method, n): by_item["joint", n].gain_over(own) for (method, n), own in by_item.items() if method != "joint"
    }

    entries = [entry for method in METHODS for entry in is_right if entry[0] == method]
    rows = [_row(entry, folds, errors[entry], gains.get(entry), codes, is_right[entry]) for entry in entries]
    accuracy = {method: 1 - errors[method, count].error for method in METHODS}
    changes = {method: gain for (method, n), gain in gains.items() if n == count}
    figures = _figures(tasks, count, accuracy)
    if any(errors[method, count].beats_chance(len(METHODS)) for method in METHODS):
        summary = f"{_finding(changes['alone'].direction, changes['alone, pooled'].direction)}: with {figures}"
    else:
        summary = f"No method is shown to beat guessing, which gets {chance:.1%}. With {figures}"
    return SharedLandmarks(
        summary=summary,
        n_landmarks=count,
        balanced_accuracy=accuracy,
        accuracy={method: _accuracy(codes, is_right[method, count]) for method in METHODS},
        change={method: change.direction for method, change in changes.items()},
        chance_rate=chance,
        majority_rate=majority_rate,
        curves=pd.DataFrame(rows),
        per_task=_per_task(tasks, codes, shares, {method: is_right[method, count] for method in METHODS}),
        notes=notes,
        _tasks=tasks,
        _folds=folds,
    )


def _row(
    entry: Entry, folds: list[FoldScores], error: Estimate, gain: Change | None, codes: np.ndarray, is_right: np.ndarray
) -> dict[str, Any]:
    return {
        "method": entry[0],
        "n_landmarks": entry[1],
        "comparisons": float(np.mean([len(fold.landmarks[entry]) for fold in folds])),
        "balanced_accuracy": 1 - error.error,
        "low": 1 - error.high,
        "high": 1 - error.low,
        "accuracy": _accuracy(codes, is_right),
        "joint_gain": gain.gain if gain else np.nan,
        "gain_low": gain.low if gain else np.nan,
        "gain_high": gain.high if gain else np.nan,
    }


def _accuracy(codes: np.ndarray, is_right: np.ndarray) -> float:
    return float(is_right.mean(axis=1, where=codes >= 0).mean())


def _majority_rate(codes: np.ndarray) -> float:
    sizes = np.bincount(codes[codes >= 0])
    return float(sizes.max() / sizes.sum())


def _per_task(tasks: TaskSet, codes: np.ndarray, weights: np.ndarray, is_right: dict[str, np.ndarray]) -> pd.DataFrame:
    def row(name: Any, column: int, is_in: np.ndarray) -> dict[str, Any]:
        shares = {
            method: float(np.average(right[column, is_in], weights=weights[column, is_in]))
            for method, right in is_right.items()
        }
        guessing = {} if tasks.is_by_class else {"largest_class": _majority_rate(codes[column])}
        return {"task": name, "items": int(is_in.sum()), **guessing, **shares}

    if tasks.is_by_class:
        return pd.DataFrame([row(tasks.data.classes[code], 0, codes[0] == code) for code in np.unique(codes)])
    return pd.DataFrame([row(name, column, codes[column] >= 0) for column, name in enumerate(tasks.names)])


def _finding(alone: Direction, pooled: Direction) -> str:
    """It must hold against both ways of learning alone, since the weaker one is too easy to beat."""
    if Direction.WORSE in (alone, pooled):
        return "Choosing landmarks jointly does worse than choosing them for each task"
    if alone == pooled == Direction.BETTER:
        return "Choosing landmarks jointly helps"
    if alone == Direction.BETTER:
        return "Sharing landmarks helps, but choosing them jointly is not shown to add to that"
    return "Choosing landmarks jointly makes no significant difference"


def _figures(tasks: TaskSet, count: int, accuracy: dict[str, float]) -> str:
    what, one = ("classes", "class") if tasks.is_by_class else ("tasks", "task")
    return (
        f"{counted(count, 'landmark')} for all {what}, the held-out balanced accuracy is {accuracy['joint']:.1%}. "
        f"Chosen {one} by {one}, they get {accuracy['alone']:.1%}, or {accuracy['alone, pooled']:.1%} if the {what} "
        f"then share them. Random landmarks get {accuracy['random']:.1%}."
    )
