"""A fitted landmark model, as a function of an item's similarities to its landmarks."""

from dataclasses import dataclass

import numpy as np

from simlearn.learn.calibration import Spread, class_scores
from simlearn.learn.learners import Scorer
from simlearn.learn.maps import FeatureMap, side_by_side
from simlearn.learn.transfers import name_of
from simlearn.learn.vote import Mean, Vote

_ROWS_AT_ONCE = 2_000


@dataclass(frozen=True, eq=False)
class Head:
    """The one-vs-rest tasks that share a feature map and a C, and their scorer."""

    tasks: np.ndarray
    features: FeatureMap
    scorer: Scorer
    C: float


@dataclass(frozen=True)
class Trial:
    """How one transfer function did on validation rows: overall, and in each one-vs-rest task."""

    transfer: str
    accuracy: float
    task_accuracies: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Rule:
    """`landmarks` are positions in the dataset, and `classes` its codes of the classes that were seen."""

    landmarks: np.ndarray
    classes: np.ndarray
    sampler: str
    heads: tuple[Head, ...]
    trials: tuple[Trial, ...] = ()
    temperature: float = 1.0
    learner: str = ""
    far: float | None = None
    """In a sparse model, the similarity of an unlinked pair. It takes the similarities less this, as sparse rows."""
    spread: Spread | None = None
    """Only for a number. Its one score is the prediction, and `classes` is [0]."""

    @property
    def is_local(self) -> bool:
        """Then it takes one column per landmark: the weighted sum, if there are several similarities."""
        return self.far is not None or isinstance(self.heads[0].scorer, Vote | Mean)

    def task_scores(self, similarities: np.ndarray) -> np.ndarray:
        return score_heads(self.heads, similarities)

    def answers(self, task_scores: np.ndarray) -> np.ndarray:
        """Items x classes; for a number, one column of predictions."""
        return class_scores(task_scores) if self.spread is None else task_scores.clip(self.spread.low, self.spread.high)

    def predict(self, similarities: np.ndarray) -> np.ndarray:
        answers = self.answers(self.task_scores(similarities))
        return self.classes[answers.argmax(axis=1)] if self.spread is None else answers[:, 0]

    def features(self, similarities: np.ndarray) -> np.ndarray:
        return side_by_side([head.features for head in self.heads], similarities)

    @property
    def task_heads(self) -> list[Head]:
        by_task = {int(task): head for head in self.heads for task in head.tasks}
        return [by_task[task] for task in sorted(by_task)]

    @property
    def transfers(self) -> list[str]:
        """The name of each task's transfer function."""
        return [name_of(head.features.shape) for head in self.task_heads]

    @property
    def choices(self) -> str:
        """What was used, in words."""
        Cs = dict.fromkeys(f"{head.C:.3g}" for head in self.heads if not np.isnan(head.C))
        used = f"sampler {self.sampler}; transfer {', '.join(dict.fromkeys(self.transfers))}"
        return f"{used}; C {', '.join(Cs)}" if Cs else used


def score_heads(heads: tuple[Head, ...], similarities: np.ndarray) -> np.ndarray:
    """Items x tasks."""
    scores = np.empty((similarities.shape[0], sum(len(head.tasks) for head in heads)))
    for start in range(0, len(scores), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        for head in heads:
            scores[rows, head.tasks] = head.scorer(head.features(similarities[rows]))
    return scores
