"""What every trained classifier offers a study, and the one place where rows are scored a chunk at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from scipy import sparse

from simlearn.data import Dataset
from simlearn.data.splits import Split
from simlearn.learn.rule import Rule

_ROUNDING = 1e-12
_MOST_ROWS = 20_000
_MOST_CELLS = 5_000_000
# Few enough that progress shows, and that the work can be stopped.
_MOST_COSTLY_ROWS = 100


class Predictor(Protocol):
    """A classifier that was trained on some rows of a dataset: on landmarks, or a baseline."""

    @property
    def classes(self) -> np.ndarray:
        """The dataset's codes of the classes that it saw."""

    @property
    def comparisons(self) -> int:
        """How many training items a new item is compared with."""

    def scores(self, data: Dataset, rows: np.ndarray) -> np.ndarray:
        """Rows x `classes`. The greatest score is the prediction. A number has one column: the prediction."""


def predict(predictor: Predictor, data: Dataset, rows: np.ndarray) -> np.ndarray:
    """The dataset's code of each row's predicted class, or its predicted number."""
    if data.values is not None:
        return predictor.scores(data, rows)[:, 0]
    each = chunks(len(rows), len(predictor.classes))
    return predictor.classes[np.concatenate([predictor.scores(data, rows[own]).argmax(axis=1) for own in each])]


def chunks(rows: int, columns: int, costly: bool = False) -> Iterator[slice]:
    """Slices of the rows, small enough that their similarities to the columns fit in memory."""
    step = min(_MOST_COSTLY_ROWS if costly else _MOST_ROWS, max(_MOST_CELLS // columns, 1))
    return (slice(start, start + step) for start in range(0, rows, step))


def rule_blocks(data: Dataset, rows: np.ndarray, rule: Rule) -> Iterator[Any]:
    """What `rule` takes of `rows`, a chunk at a time."""
    if rule.is_local:
        return summed_blocks(data, rows, rule.landmarks, rule.far, len(rule.classes))
    columns = max(len(rule.landmarks) * data.blend.width, len(rule.classes))
    return (data.to_landmarks(rows[chunk], rule.landmarks) for chunk in chunks(len(rows), columns, data.costly))


def summed_blocks(
    data: Dataset, rows: np.ndarray, landmarks: np.ndarray, far: float | None, tasks: int
) -> Iterator[Any]:
    """The same for a local model. A chunk's scores must fit in memory too."""
    if far is not None and data.links is not None and data.links.far == far:
        return (data.links.between(rows[chunk], landmarks) for chunk in chunks(len(rows), tasks))
    blocks = (
        data.block(rows[chunk], landmarks) for chunk in chunks(len(rows), max(len(landmarks), tasks), data.costly)
    )
    return blocks if far is None else (as_links(block, far) for block in blocks)


def as_links(block: np.ndarray, far: float) -> sparse.csr_array:
    return sparse.csr_array(np.where(np.abs(block - far) > _ROUNDING, block - far, 0.0))


@dataclass(frozen=True, eq=False)
class LandmarkPredictor:
    """A rule, with the dataset's `rows` that it was fitted to and the `validation` splits that calibrated it."""

    rule: Rule
    rows: np.ndarray
    validation: list[Split]
    validation_scores: np.ndarray | None = None
    notes: tuple[str, ...] = ()
    """What a limit on the landmarks costs."""

    @property
    def classes(self) -> np.ndarray:
        return self.rule.classes

    @property
    def comparisons(self) -> int:
        return len(self.rule.landmarks)

    def scores(self, data: Dataset, rows: np.ndarray) -> np.ndarray:
        data = data.fitted_on(self.rows)  # a mix, with the weights that the rule was fitted under
        blocks = rule_blocks(data, rows, self.rule)
        return self.rule.answers(np.vstack([self.rule.task_scores(block) for block in blocks]))
