"""A fitted landmark model: a `Rule` on an item's similarities to the landmarks, and the predictor that applies it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from simlearn.data import Dataset
from simlearn.data.sources.cells import batches
from simlearn.data.target import TIE
from simlearn.learn.calibration import class_scores
from simlearn.learn.learners import Scorer
from simlearn.learn.maps import FeatureMap, name_of, side_by_side
from simlearn.learn.uncertainty import Spread
from simlearn.learn.vote import Vote

# Pairs make the features many times as wide as the similarities.
_ROWS_AT_ONCE = 2_000


@dataclass(frozen=True, eq=False)
class Head:
    """The one-vs-rest tasks that share a feature map and a C, and their scorer."""

    tasks: np.ndarray
    features: FeatureMap
    scorer: Scorer
    C: float


def score_heads(heads: tuple[Head, ...], similarities: np.ndarray) -> np.ndarray:
    """Items x tasks."""
    scores = np.empty((similarities.shape[0], sum(len(head.tasks) for head in heads)))
    for start in range(0, len(scores), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        for head in heads:
            scores[rows, head.tasks] = head.scorer(head.features(similarities[rows]))
    return scores


@dataclass(frozen=True)
class TransferTrial:
    """How one transfer function did on validation rows: overall, and in each one-vs-rest task."""

    transfer: str
    score: float
    by_task: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Rule:
    """`landmarks` are positions in the dataset, and `classes` the target's codes of the classes that were seen."""

    landmarks: np.ndarray
    classes: np.ndarray
    heads: tuple[Head, ...]
    sampler: str
    learner: str
    trials: tuple[TransferTrial, ...] = ()
    far: float | None = None
    """In a sparse model, the similarity of an unlinked pair. It takes the similarities less this, as sparse rows."""
    temperature: float = 1.0
    spread: Spread | None = None
    """Only for a number. Its one score is the prediction, and `classes` is [0]."""

    @property
    def is_local(self) -> bool:
        """Then it takes one column per landmark: the weighted sum, if there are several similarities."""
        return self.far is not None or isinstance(self.heads[0].scorer, Vote)

    @property
    def task_heads(self) -> list[Head]:
        by_task = {int(task): head for head in self.heads for task in head.tasks}
        return [by_task[task] for task in sorted(by_task)]

    @property
    def transfers(self) -> list[str]:
        """The name of each task's transfer function."""
        return [name_of(head.features.kind) for head in self.task_heads]

    @property
    def choices(self) -> str:
        """What was used, in words."""
        Cs = dict.fromkeys(f"{head.C:.3g}" for head in self.heads if not np.isnan(head.C))
        used = f"sampler {self.sampler}; transfer {', '.join(dict.fromkeys(self.transfers))}"
        return f"{used}; C {', '.join(Cs)}" if Cs else used

    def features(self, similarities: np.ndarray) -> np.ndarray:
        return side_by_side([head.features for head in self.heads], similarities)

    def task_scores(self, similarities: np.ndarray) -> np.ndarray:
        return score_heads(self.heads, similarities)

    def answers(self, task_scores: np.ndarray) -> np.ndarray:
        """Items x classes; for a number, one column of predictions."""
        return class_scores(task_scores) if self.spread is None else task_scores.clip(self.spread.low, self.spread.high)

    def predict(self, similarities: np.ndarray) -> np.ndarray:
        answers = self.answers(self.task_scores(similarities))
        return self.classes[answers.argmax(axis=1)] if self.spread is None else answers[:, 0]

    def blocks(self, data: Dataset, rows: np.ndarray) -> Iterator[Any]:
        """What this rule takes of `rows`, a batch at a time."""
        if self.is_local:
            return local_blocks(data, rows, self.landmarks, self.far, len(self.classes))
        width = max(len(self.landmarks) * data.blend.width, len(self.classes))
        return (data.to_landmarks(rows[batch], self.landmarks) for batch in batches(len(rows), width, data.costly))


def local_blocks(
    data: Dataset, rows: np.ndarray, landmarks: np.ndarray, far: float | None, tasks: int
) -> Iterator[Any]:
    """The same for a vote or a sparse model. A batch's scores must fit in memory too."""
    if far is not None and data.links is not None and data.links.far == far:
        return (data.links.between(rows[batch], landmarks) for batch in batches(len(rows), tasks))
    width = max(len(landmarks), tasks)
    blocks = (data.block(rows[batch], landmarks) for batch in batches(len(rows), width, data.costly))
    return blocks if far is None else (as_links(block, far) for block in blocks)


def as_links(block: np.ndarray, far: float) -> sparse.csr_array:
    return sparse.csr_array(np.where(np.abs(block - far) > TIE, block - far, 0.0))


@dataclass(frozen=True, eq=False)
class LandmarkPredictor:
    """A rule, with the `rows` that it was fitted to, and the number of validation rows that calibrated it."""

    rule: Rule
    rows: np.ndarray
    calibrated_on: int = 0
    unit: float = 1.0

    @property
    def classes(self) -> np.ndarray:
        return self.rule.classes

    @property
    def comparisons(self) -> int:
        return len(self.rule.landmarks)

    @property
    def choices(self) -> str:
        return self.rule.choices

    def scores(self, data: Dataset, rows: np.ndarray) -> np.ndarray:
        data = data.fitted_on(self.rows)  # a mix, with the weights that the rule was fitted under
        scores = self.rule.answers(np.vstack([self.rule.task_scores(one) for one in self.rule.blocks(data, rows)]))
        if self.rule.spread is None:  # a model names one class even on a tie, and must be scored on that answer
            scores[np.arange(len(scores)), scores.argmax(axis=1)] += 10 * TIE
        return scores
